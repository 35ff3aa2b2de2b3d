"""Find the best threshold, exactly, among all distinct scores."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from howgood.data.blocks import Array
from howgood.data.score_table import ScoreTable
from howgood.engine.settings import MAXIMIZABLE, Settings
from howgood.stats.ranking import Place, Ranking, Totals
from howgood.tasks.binary.metrics import FORMULAS
from howgood.tasks.binary.outcomes import Outcome

_DIGITS = 12
"""Merits equal to this many decimals are tied, so that rounding cannot pick the threshold."""
SLACK = 10.0**-_DIGITS


class Limit(NamedTuple):
    """The most of an amount ("rows" or "weight") that may be flagged, as a share of all of it."""

    amount: str
    share: float


class Choice(NamedTuple):
    """A threshold and its merit. None flags nobody."""

    merit: tuple[float, float]
    threshold: float | None
    detail: Any = None


@dataclass(frozen=True)
class Objective:
    """What makes a threshold better than another. One that breaks a constraint scores under -1."""

    settings: Settings
    limit: Limit | None = None

    @property
    def metric(self) -> str:
        rule = self.settings.rule
        if self.settings.maximize:
            return MAXIMIZABLE[self.settings.maximize]
        return {"cost": "cost", "min_recall": "precision", "min_precision": "recall"}[rule]

    def merits(self, outcome: Outcome) -> Array:
        settings = self.settings
        found: Any
        if settings.rule == "cost":
            found = outcome.saving / (outcome.at_stake or 1.0)
            if self.limit:
                amount, share = self.limit
                flagged = outcome.flagged[amount][False] + outcome.flagged[amount][True]
                found[flagged > share * sum(outcome.whole[amount]) * (1 + SLACK)] = -math.inf
            return np.asarray(found)
        # As arrays, so that an undefined value is NaN and not an error.
        table = outcome.table
        if settings.min_recall is not None:
            enough = table.tp >= settings.min_recall * table.positives * (1 - SLACK)
            found = np.where(enough, table.tp / table.flagged, -math.inf)
        elif settings.min_precision is not None:
            precision = table.tp / table.flagged
            enough = precision >= settings.min_precision * (1 - SLACK)
            found = np.where(enough, table.tp / table.positives, precision - 3)
        else:
            found = FORMULAS[self.metric](table)
        return np.asarray(np.fmax(found, -math.inf))

    def best(self, outcome: Outcome) -> tuple[tuple[float, float], int]:
        """The best merit among an outcome's, and its place. Of equals, the fewest flags."""
        merits = self.merits(outcome)
        near = np.flatnonzero(merits >= merits.max() - 2 * SLACK)
        rounded = merits[near].round(_DIGITS)
        near = near[rounded == rounded.max()]
        # At equal precision more recall is simply better.
        caught = outcome.flagged["rows"][True][near] * (self.settings.min_recall is not None)
        return (float(rounded.max()), float(caught.max())), int(near[caught.argmax()])

    def nobody(self, whole: Totals) -> Choice:
        none = {name: (np.zeros(1), np.zeros(1)) for name in whole}
        return Choice(self.best(Outcome(none, whole, self.settings))[0], None)

    def candidates(self, table: ScoreTable) -> Array:
        """Flagging more negatives alone never helps, except for a correlation below zero."""
        return np.arange(len(table.score)) if self.metric in ("mcc", "kappa") else table.steps


def amounts_of(whole: Totals) -> list[str]:
    return [name for name in whole if name != "square"]


def flagged_at(table: ScoreTable, place: Place, at: Array) -> dict[str, tuple[Array, Array]]:
    found: dict[str, tuple[Array, Array]] = {}
    for name in amounts_of(place.whole):
        negative, positive = place.above[name]
        found[name] = found.get(table.stored_as(name)) or (
            table.down_to(name, False, at) + negative,
            table.down_to(name, True, at) + positive,
        )
    return found


def first_best(choices: list[Choice]) -> Choice:
    return max(choices, key=lambda choice: choice.merit)


def best_threshold(ranking: Ranking, objective: Objective) -> Choice:
    def of_range(table: ScoreTable, place: Place) -> list[Choice]:
        at = objective.candidates(table)
        if not len(at):
            return []
        outcome = Outcome(flagged_at(table, place, at), place.whole, objective.settings)
        merit, index = objective.best(outcome)
        return [Choice(merit, float(table.score[at[index]]))]

    found = [choice for choices in ranking.collect(of_range) for choice in choices]
    return first_best([objective.nobody(ranking.whole), *found])

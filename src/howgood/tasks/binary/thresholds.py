"""Settle the threshold. The best is found exactly, among all distinct scores."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from howgood.data.blocks import Array
from howgood.data.rows import Model
from howgood.data.score_table import ScoreTable
from howgood.engine.settings import MAXIMIZABLE, Settings
from howgood.errors import InputError
from howgood.records import TieFill
from howgood.records.decisions import Rule
from howgood.stats.ranking import Place, Ranking, Totals, amounts_of, next_scores
from howgood.tasks.binary.metrics import FORMULAS
from howgood.tasks.binary.outcomes import Outcome
from howgood.wording import percent, quoted, threshold_text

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
    next_score: float | None = None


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
        return {"cost": "cost", "min_recall": "precision"}.get(rule, "recall")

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
        elif settings.min_specificity is not None:
            enough = table.tn >= settings.min_specificity * table.negatives * (1 - SLACK)
            found = np.where(enough, table.tp / table.positives, -math.inf)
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


def flagged_at(table: ScoreTable, place: Place, at: Array) -> dict[str, tuple[Array, Array]]:
    found: dict[str, tuple[Array, Array]] = {}
    for name in amounts_of(place.whole):
        negative, positive = place.above[name]
        found[name] = found.get(table.stored_as(name)) or (
            table.down_to(name, False, at) + negative,
            table.down_to(name, True, at) + positive,
        )
    return found


def best_threshold(ranking: Ranking, objective: Objective) -> Choice:
    def of_range(table: ScoreTable, place: Place) -> list[Choice]:
        at = objective.candidates(table)
        if not len(at):
            return []
        outcome = Outcome(flagged_at(table, place, at), place.whole, objective.settings)
        merit, index = objective.best(outcome)
        below = float(next_scores(table, place, at[index : index + 1])[0])
        return [Choice(merit, float(table.score[at[index]]), next_score=below)]

    return best_of([[objective.nobody(ranking.whole)], ranking.fold(of_range, best_of)])[0]


def best_of(parts: list[list[Choice]]) -> list[Choice]:
    """At each position, the first best choice among the parts that have any."""
    rivals = zip(*filter(None, parts), strict=True)
    return [max(each, key=lambda choice: choice.merit) for each in rivals]


DEFAULT_THRESHOLD = 0.5


@dataclass(frozen=True)
class OperatingPoint:
    """A threshold of None flags nobody, or under the rule "given" stands for the predictions."""

    rule: Rule
    threshold: float | None = None
    objective: Objective | None = None
    """Set where the truth had a say."""
    limit: Limit | None = None
    capacity: int | None = None
    tied: int = 0
    tied_score: float | None = None
    tie_fill: TieFill | None = None
    next_score: float | None = None
    """The highest unflagged score, where the threshold is the lowest flagged one."""

    @property
    def affordable(self) -> float:
        return self.limit.share if self.limit else 1.0


def choose_threshold(
    model: Model, settings: Settings, ranking: Ranking | None
) -> OperatingPoint | None:
    rule = settings.rule
    if rule == "default" or (model.score is None and settings.threshold_options == ["--cost-fp"]):
        if model.prediction:
            return OperatingPoint("given")
        if model.transform == "difference":
            return OperatingPoint("default", 0.0)
        return OperatingPoint("default", DEFAULT_THRESHOLD) if model.probabilities else None
    if model.score is None:
        raise InputError(
            f"{settings.threshold_options[0]} needs scores, but there are only predicted labels.",
            fix="Name a column of scores or probabilities with --score.",
        )
    if ranking is None or rule == "threshold":
        given = settings.threshold
        return OperatingPoint(rule, None if given is None else model.as_given(given))
    limit, capacity = _limit(settings, ranking.whole)
    if limit and rule == "capacity":
        return _fill(ranking, limit, capacity)
    if not all(ranking.whole["weight"]):
        raise InputError(
            f"{settings.threshold_options[-1]} needs both classes in the truth, but there is "
            "only one.",
            fix="Set the cut with --threshold or --capacity.",
        )
    objective = Objective(settings, limit)
    best = best_threshold(ranking, objective)
    threshold = _above_all(ranking) if best.threshold is None else best.threshold
    if settings.min_precision is not None and best.merit[0] < -1 and threshold is not None:
        whose = "" if model.name == "model" else f" of {quoted(model.name)}"
        raise InputError(
            f"No cut{whose} reaches a precision of {settings.min_precision:g}. "
            f"The best reachable is {math.floor((best.merit[0] + 3) * 1e4 + 1e-6) / 1e4:g}, at "
            f"the threshold {shown_threshold(model, threshold, best.next_score)}.",
            fix="Lower --min-precision to that or less.",
        )
    return OperatingPoint(rule, threshold, objective, limit, capacity, next_score=best.next_score)


def shown_threshold(model: Model, threshold: float, next_score: float | None = None) -> str:
    """On the user's scale."""
    below = None if next_score is None else model.as_given(next_score)
    return threshold_text(model.as_given(threshold), below)


def score_noun(model: Model) -> tuple[str, str]:
    """What a threshold is on, in the singular and the plural."""
    if model.transform == "difference":
        return "score difference", "score differences"
    return ("probability", "probabilities") if model.transform else ("score", "scores")


def _above_all(ranking: Ranking) -> float | None:
    return math.nextafter(ranking.highest, math.inf) if ranking.highest < math.inf else None


def _limit(settings: Settings, whole: Totals) -> tuple[Limit | None, int | None]:
    if settings.capacity is None:
        return None, None
    rows, share = round(sum(whole["rows"])), settings.capacity
    if isinstance(share, int):
        return Limit("rows", min(share / rows, 1.0)), share
    weight, squares = sum(whole["weight"]), sum(whole["square"])
    if weight**2 < squares * rows * (1 - SLACK):
        # With uneven weights it is a share of whom the rows stand for.
        return Limit("weight", float(share)), None
    capacity = math.floor(share * rows)
    if not capacity:
        raise InputError(
            f"--capacity {percent(float(share))} of {rows:,} rows is less than one row.",
            fix="Give a larger share, or a number of rows.",
        )
    return Limit("rows", capacity / rows), capacity


def _fill(ranking: Ranking, limit: Limit, capacity: int | None) -> OperatingPoint:
    """As many rows as fit, never parting a tie."""
    room = limit.share * sum(ranking.whole[limit.amount])
    stops = ranking.stops(rows=[room]) if limit.amount == "rows" else ranking.stops(weight=[room])
    used, rows = stops.both(limit.amount), stops.both("rows")
    last = int(np.searchsorted(used, room * (1 + SLACK), side="right")) - 1
    threshold = float(stops.score[last]) if last else _above_all(ranking)
    below = float(stops.next_score[last]) if last else None
    point = OperatingPoint("capacity", threshold, None, limit, capacity, next_score=below)
    spare = room - used[last]
    if last == len(used) - 1 or spare <= room * SLACK or rows[last + 1] - rows[last] == 1:
        return point

    tied, taken = rows[last + 1] - rows[last], spare / (used[last + 1] - used[last])
    tp, fp = (side[last] + taken * (side[last + 1] - side[last]) for side in (stops.tp, stops.fp))
    positives = ranking.whole["weight"][True]
    fill = TieFill(
        spare=min(round(taken * tied), round(tied) - 1),
        share_flagged=float((tp + fp) / sum(ranking.whole["weight"])),
        precision=float(tp / (tp + fp)),
        recall=float(tp / positives) if positives else None,
    )
    tied_score = float(stops.score[last + 1])
    # A share of the weight may leave less than a row to spare.
    worthwhile = fill if fill.spare else None
    return replace(point, tied=round(tied), tied_score=tied_score, tie_fill=worthwhile)


def rate_near(ranking: Ranking, flagged: float) -> float:
    """The share of positives among the rows just either side of a threshold."""
    rows = sum(ranking.whole["rows"])
    reach = max(5.0, min(flagged, rows - flagged) ** (2 / 3))
    ends = [max(flagged - reach, 0.0), min(flagged + reach, rows)]
    stops = ranking.stops(rows=ends)
    reached = stops.both("rows")
    first = np.searchsorted(reached, ends[0], side="right") - 1
    last = min(int(np.searchsorted(reached, ends[1])), len(reached) - 1)
    tp, fp = stops.tp[last] - stops.tp[first], stops.fp[last] - stops.fp[first]
    half_row = (tp + fp) / (reached[last] - reached[first]) / 2
    return float((tp + half_row) / (tp + fp + 2 * half_row))

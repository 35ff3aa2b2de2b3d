"""What a threshold flags, and what that costs."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from howgood.data.blocks import Array, Block, Column, length, row_weight, times
from howgood.data.dataset import Dataset
from howgood.data.rows import COSTS
from howgood.engine.settings import ByColumn, Settings
from howgood.stats.cells import Cells, tally_cells
from howgood.stats.ranking import Totals
from howgood.tasks.classification.counts import Counts, Stakes, cell_of


def cost_columns(settings: Settings) -> dict[str, Column]:
    """The weighted costs that differ from row to row, and so must be ranked with the scores."""

    def weighted(key: str) -> Column:
        return lambda block: times(block[key], row_weight(block))

    return {key: weighted(key) for key in COSTS if isinstance(getattr(settings, key), ByColumn)}


@dataclass(frozen=True)
class Outcome:
    """Each amount's (negative, positive) totals. `flagged` may hold arrays, a value a threshold."""

    flagged: dict[str, tuple[Any, Any]]
    whole: Totals
    settings: Settings

    def _priced(self, totals: dict[str, tuple[Any, Any]], key: str) -> Any:
        side = key != "cost_fp"
        if key in totals:
            return totals[key][side]
        return totals["weight"][side] * (getattr(self.settings, key) or 0.0)

    @property
    def rows_flagged(self) -> Any:
        return self.flagged["rows"][False] + self.flagged["rows"][True]

    @property
    def saving(self) -> Any:
        """How much less this costs than flagging nobody."""
        gained = self._priced(self.flagged, "cost_fn")
        if self.settings.benefit:
            gained = gained + self._priced(self.flagged, "benefit")
        return gained - self._priced(self.flagged, "cost_fp")

    @property
    def cost(self) -> Any:
        return self.cost_of_nobody - self.saving

    @property
    def cost_of_nobody(self) -> float:
        return float(self._priced(self.whole, "cost_fn"))

    @property
    def cost_of_everybody(self) -> float:
        return float(self._priced(self.whole, "cost_fp") - self._priced(self.whole, "benefit"))

    @property
    def at_stake(self) -> float:
        return float(sum(self._priced(self.whole, key) for key in COSTS))

    @property
    def table(self) -> Counts:
        (fp, tp), (negatives, positives) = self.flagged["weight"], self.whole["weight"]
        return Counts(
            negatives - fp, fp, positives - tp, tp, Stakes(beta=self.settings.beta or 1.0)
        )

    def counts(self, affordable: float = 1.0) -> Counts:
        """The table with its costs. `affordable` is the share of rows that may be flagged."""
        # Totals added in two orders differ by rounding, which must not leave a cell just off 0.
        cells = [
            float(each) if each > 1e-13 * sum(self.whole["weight"]) else 0.0
            for each in self.table[:4]
        ]
        tn, fp, fn, tp = cells
        stakes = self.table.stakes._replace(mostly_positive=fn + tp > tn + fp)
        if self.settings.priced:

            def unit(key: str, total: float, cell: float, of_class: float) -> float:
                price = getattr(self.settings, key) or 0.0
                if not isinstance(price, ByColumn):
                    return price
                return float(
                    total / cell if cell else self._priced(self.whole, key) / (of_class or 1)
                )

            nobody = self.cost_of_nobody
            at_random = nobody + affordable * (self.cost_of_everybody - nobody)
            stakes = stakes._replace(
                false_positive=unit("cost_fp", self._priced(self.flagged, "cost_fp"), fp, tn + fp),
                false_negative=unit(
                    "cost_fn", nobody - self._priced(self.flagged, "cost_fn"), fn, fn + tp
                ),
                benefit=unit("benefit", self._priced(self.flagged, "benefit"), tp, fn + tp),
                flagged_by_rule=affordable * (self.cost_of_everybody < nobody),
                cost_of_rule=min(nobody, at_random) / math.fsum(cells),
            )
        return Counts(tn, fp, fn, tp, stakes)


def pooled(outcomes: list[Outcome], repeats: int = 1) -> Outcome:
    """Outcomes on separate rows added up, and averaged over `repeats` such divisions."""

    def added(parts: list[dict[str, tuple[Any, Any]]]) -> Totals:
        return {
            name: (
                math.fsum(part[name][False] for part in parts) / repeats,
                math.fsum(part[name][True] for part in parts) / repeats,
            )
            for name in outcomes[0].flagged
        }

    flagged, whole = added([o.flagged for o in outcomes]), added([o.whole for o in outcomes])
    return Outcome(flagged, whole, outcomes[0].settings)


def flags_at(key: str, threshold: float | None) -> Column:
    """A threshold of None flags nobody."""
    if threshold is None:
        return lambda block: np.zeros(len(block[key]), bool)
    return lambda block: block[key] >= threshold


def outcome_of(data: Dataset, flags: Column, settings: Settings) -> tuple[Outcome, Cells]:
    cell = cell_of(flags)
    cells = tally_cells(data, cell, 4)
    by_cell = {"rows": cells.rows, "weight": cells.weight}
    for key, column in cost_columns(settings).items():
        by_cell[key] = _totals_by_cell(data, cell, column)
    flagged, whole = {}, {}
    for name, totals in by_cell.items():
        tn, fp, fn, tp = totals.tolist()
        flagged[name], whole[name] = (fp, tp), (tn + fp, fn + tp)
    return Outcome(flagged, whole, settings), cells


def _totals_by_cell(data: Dataset, cell: Column, column: Column) -> Array:
    return data.summed(lambda b: np.bincount(cell(b), column(b), 4))


def cost_at_random(share: float, settings: Settings) -> Column:
    """Each row's expected cost where this share of the rows is flagged at random."""
    nobody = cost_of_rows(lambda block: np.zeros(length(block), bool), settings)
    everybody = cost_of_rows(lambda block: np.ones(length(block), bool), settings)
    return lambda block: nobody(block) * (1 - share) + everybody(block) * share


def cost_of_rows(flags: Column, settings: Settings) -> Column:
    def cost(block: Block) -> Array:
        truth, flagged = block["truth"], flags(block)
        fp, fn, benefit = (block.get(key, getattr(settings, key) or 0.0) for key in COSTS)
        found: Array = (flagged > truth) * fp + (truth > flagged) * fn
        found -= (truth & flagged) * benefit
        return found

    return cost

"""A confusion table of two classes, and how the rows behind it were sampled.

Intervals are worked out as if for independent rows, on a table shrunk to its effective size.
Weights, groups, time and a fixed capacity change only that size.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from howgood.data.blocks import Array, Block, Column
from howgood.data.dataset import Dataset, Size
from howgood.stats.cells import Cells, Together, bearing

_HANDFUL = 5
_IS_RIGHT = np.array([True, False, False, True])


class Stakes(NamedTuple):
    """What mistakes are worth: beta, the mean cost of each outcome, and the rules to beat."""

    beta: float = 1.0
    false_positive: float = 0.0
    false_negative: float = 0.0
    benefit: float = 0.0
    flagged_by_rule: float = 0.0
    """The share of rows that the cheapest rule without a model flags."""
    mostly_positive: bool = False
    cost_of_rule: float = 0.0
    """Per row. The table cannot give it where costs differ from row to row."""


class Counts(NamedTuple):
    """A binary confusion table. The cells may be arrays, one value for each threshold."""

    tn: float
    fp: float
    fn: float
    tp: float
    stakes: Stakes = Stakes()

    def with_cells(self, cells: Iterable[Any]) -> "Counts":
        tn, fp, fn, tp = cells
        return Counts(tn, fp, fn, tp, self.stakes)

    @property
    def positives(self) -> float:
        return self.tp + self.fn

    @property
    def negatives(self) -> float:
        return self.tn + self.fp

    @property
    def flagged(self) -> float:
        return self.tp + self.fp

    @property
    def cleared(self) -> float:
        return self.tn + self.fn

    @property
    def total(self) -> float:
        return self.positives + self.negatives


Formula: TypeAlias = Callable[[Counts], Any]
"""It must also take complex cells, which is how its derivatives are found."""


def cell_of(flags: Column) -> Column:
    def cell(block: Block) -> Array:
        truth = block["truth"].view(np.uint8)
        found: Array = truth + truth
        found += flags(block).view(np.uint8)
        return found

    return cell


def gradient(value: Formula, counts: Counts) -> Array:
    """Derivatives by cell, exact to rounding, by the complex-step method."""
    step = 1e-30 * counts.total
    slopes = []
    for cell in range(4):
        moved: list[complex] = [*counts[:4]]
        moved[cell] += step * 1j
        slopes.append(complex(value(counts.with_cells(moved))).imag / step)
    return np.array(slopes)


@dataclass(frozen=True)
class Pinned:
    """The threshold holds `quantity` fixed, and `rate` of the rows near it are positive."""

    quantity: Formula
    rate: float

    def adjust(self, slopes: Array, counts: Counts) -> Array:
        """Add the effect of the threshold moving with each row, to keep the quantity fixed."""
        lowering = np.array([self.rate - 1, 1 - self.rate, -self.rate, self.rate])
        held = gradient(self.quantity, counts)
        pull = float(held @ lowering)
        return slopes - held * float(slopes @ lowering) / pull if pull else slopes


class Sampling(NamedTuple):
    per_row: float
    """How much weight carries as much information on a metric as one independent row."""
    degrees: float = math.inf


@dataclass(frozen=True)
class Table:
    counts: Counts
    cells: Cells
    data: Dataset
    together: Together | None = None
    """None where the rows are independent."""
    pinned: Pinned | None = None
    assumed: Counts | None = None
    """Counts to measure in place of the rows' own, such as those expected of new rows."""

    def could_be_luck(self, level: float) -> bool:
        """Whether a handful of true positives fail Fisher's exact test against random flags."""
        rows = self.cells.rows.tolist()
        if self.assumed:
            rows = [cell / self.assumed.total * sum(rows) for cell in self.assumed[:4]]
        tn, fp, fn, tp = map(round, rows)
        if not 0 < tp <= _HANDFUL:
            return False
        positives, negatives, flags = tp + fn, tn + fp, tp + fp
        hits, every = (
            range(max(flags - negatives, 0), tp),
            _log_choose(positives + negatives, flags),
        )
        ways = (_log_choose(positives, k) + _log_choose(negatives, flags - k) for k in hits)
        return 1 - math.fsum(math.exp(each - every) for each in ways) > (1 - level) / 2

    def sampling(self, formula: Formula) -> Sampling:
        if not self.data.weighted and self.together is None and self.pinned is None:
            return Sampling(1.0)
        # Half a row in each cell keeps this defined when a cell is empty.
        typical, degrees = self.cells.typical_weights(), self.data.size.degrees
        weight, square = self.cells.weight + typical / 2, self.cells.square + typical**2 / 2
        smoothed = self.counts.with_cells(weight.tolist())
        slopes = gradient(formula, smoothed)
        independent = float(slopes**2 @ weight)
        if not independent:
            return Sampling(float(square.sum() / weight.sum()), degrees)
        if self.pinned:
            slopes = self.pinned.adjust(slopes, smoothed)
        if self.data.stratified:
            by_class = (slopes * weight).reshape(2, 2).sum(1) / weight.reshape(2, 2).sum(1)
            # Not quite to 0, so that a figure of the classes' shares alone keeps a size.
            slopes = slopes - (1 - 1e-6) * by_class.repeat(2)
        growth, degrees = self._growth(slopes)
        return Sampling(float(slopes**2 @ square) / independent * growth, degrees)

    def _growth(self, slopes: Array) -> tuple[float, float]:
        """How many times the variance grows as rows move together, and its degrees of freedom."""
        used, size, growth = bearing(slopes), self.data.size, 1.0
        by_row = float(slopes**2 @ (self.cells.square * used))
        if self.together is None or not by_row:
            return growth, size.degrees
        if (products := self.together.products) is not None:
            worst = float(used @ products @ used) / float(self.cells.square[used].sum())
            rows = self.cells.rows
            evidence = min(rows[used & _IS_RIGHT].sum(), rows[used & ~_IS_RIGHT].sum())
            growth = clustering(float(slopes @ products @ slopes) / by_row, worst, evidence, size)
        variance, degrees = self.together.in_time(slopes, by_row, growth * by_row)
        return variance / by_row, degrees


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def clustering(seen: float, worst: float, evidence: float, size: Size) -> float:
    """The design effect of groups, drawn towards the worst case where few rows show it.

    With no mistakes at all, nothing shows that mistakes would not come a whole group at a time.
    """
    units = max(size.units, 2.0)
    seen = max(seen * units / (units - 1), 1.0)
    evidence /= seen
    return (
        (evidence * seen + max(worst, seen) / 2) / (evidence + 0.5) if evidence else max(worst, 1.0)
    )

"""The estimator for any formula of a two-class confusion table, and its paired test."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any

import numpy as np

from howgood.data.blocks import Array, Block, Column
from howgood.data.dataset import Dataset
from howgood.records import Difference
from howgood.stats.cells import Cells, Together, tally_cells
from howgood.stats.class_units import ClassUnits, unseen_share
from howgood.stats.contrast import mcnemar, paired_t, t_test
from howgood.stats.intervals import critical, wilson
from howgood.stats.measure import Bounds, Interval, Measure, Undefined, attempt, constant
from howgood.tasks.classification.counts import (
    Counts,
    Formula,
    Pinned,
    Sampling,
    Table,
    cell_of,
    gradient,
)

# The joint table's cells are 4 * truth + 2 * first's flag + second's flag.
_OF_FIRST = np.array([0, 0, 1, 1, 2, 2, 3, 3])
_OF_SECOND = np.array([0, 1, 0, 1, 2, 3, 2, 3])
_DISAGREE = _OF_FIRST != _OF_SECOND
_RIGHT_ALONE = {False: (1, 2), True: (6, 5)}
"""For each true class, the cells where only the first model is right, and only the second."""
_EXACT = Sampling(0.0)


@dataclass(frozen=True)
class Flags:
    """Which rows a model flags, and how its threshold came to be."""

    column: Column
    counts: Counts
    pinned: Pinned | None = None
    """A threshold that is set to meet a target moves with the rows, which changes the variance."""
    chosen: bool = False
    """The truth of these rows had a say."""
    _joint: dict[Column, tuple[Cells, Together]] = field(default_factory=dict)

    def slopes(self, formula: Formula) -> Array:
        slopes = gradient(formula, self.counts)
        return self.pinned.adjust(slopes, self.counts) if self.pinned else slopes

    def influence(self, formula: Formula) -> Column:
        return lambda block: self.slopes(formula).take(cell_of(self.column)(block))

    def joint(self, other: "Flags", data: Dataset) -> tuple[Cells, Together]:
        a, b = self.column, other.column

        def cell(block: Block) -> Array:
            found: Array = block["truth"] * np.uint8(4) + a(block) * np.uint8(2) + b(block)
            return found

        if b not in self._joint:
            self._joint[b] = tally_cells(data, cell, 8), Together.of(data, cell, 8)
        return self._joint[b]


@dataclass(frozen=True)
class JointTest:
    """The delta method, or McNemar's exact test where that applies."""

    flags: Flags
    formula: Formula
    counts: Counts
    """Those that were measured, which may be cross-fitted."""
    mcnemar_on: tuple[bool, ...]
    units: Callable[[], ClassUnits]

    def __call__(
        self, a: Measure, b: Measure, value: float, data: Dataset, level: float
    ) -> Difference | None:
        with suppress(Undefined):  # a cross-fitted value may have no slope on these rows
            if isinstance(b.test, JointTest):
                return self._against(b.test, value, data, level)
            return paired_t(a, b, value, data, level)
        return None

    def _against(self, other: "JointTest", value: float, data: Dataset, level: float) -> Difference:
        ours, theirs = self.flags, other.flags
        cells, together = ours.joint(theirs, data)
        # With no disagreement the models are one and the same here, as for any other metric.
        differ = cells.rows[_DISAGREE].any() or self.counts[:4] != other.counts[:4]
        slopes = ours.slopes(self.formula)[_OF_FIRST] - theirs.slopes(other.formula)[_OF_SECOND]
        slopes *= differ
        variance, degrees = together.variance(slopes, cells.square)
        # Half a row in each cell of disagreement, so that a handful is not taken as certain.
        variance += float(slopes**2 @ (_DISAGREE * cells.typical_weights() ** 2 / 2))
        if differ:
            variance += self._for_small_classes(other, value)
        if ours.chosen or theirs.chosen:
            # The flags are those of thresholds for all the rows; the folds' own differ by chance.
            variance += (value - self.formula(ours.counts) + other.formula(theirs.counts)) ** 2
        found = t_test(value, variance, degrees, level, data.method("paired delta method"))
        # McNemar's test needs equal, independent rows, and thresholds that they did not choose.
        if not (self.mcnemar_on and data.simple) or ours.chosen or ours.pinned or theirs.pinned:
            return found
        alone = cells.rows.take([_RIGHT_ALONE[truth] for truth in self.mcnemar_on]).sum(axis=0)
        return mcnemar(found, *alone.tolist())

    def _for_small_classes(self, other: "JointTest", value: float) -> float:
        """The variance that a class cannot show where it has few rows, groups or times."""
        units = self.units()
        unseen = unseen_share(units.net)
        if self.flags.chosen or other.flags.chosen:
            # The whole difference rests on those of its rows that lie near the threshold.
            return value**2 * min(2 * float(unseen.max()), 1.0)
        # The half rows allow for few rows, but not for rows that come together.
        if (unseen := np.maximum(unseen - unseen_share(units.rows), 0.0)).max() < 1e-12:
            return 0.0
        slopes = sum(gradient(x.formula, x.flags.counts) for x in (self, other)) / 2
        moved = slopes * np.subtract(self.flags.counts[:4], other.flags.counts[:4])
        return float(moved.reshape(2, 2).sum(axis=1) ** 2 @ unseen)


@dataclass(frozen=True)
class OfCounts:
    """The interval, the paired test and the search for a threshold all follow from `value`."""

    value: Formula
    baseline: Formula | float
    against: str
    proportion: Callable[[Counts], tuple[float, float]] | None = None
    """Hits and trials, where the metric is a proportion or a rising function of one."""
    from_proportion: Callable[[float], float] = float
    mcnemar_on: tuple[bool, ...] = ()
    """The true classes whose rows it counts as right or wrong, if it does nothing else."""
    remark: Callable[[Counts], str | None] = lambda _: None
    needs_hits: bool = False
    """It beats its baseline just where there are more true positives than chance would give."""

    def measure(self, summary: Any, bounds: Bounds) -> Measure:
        """`summary.table()` gives the `Table` and the `Flags`."""
        table, flags = summary.table()
        return self.of_flags(table, flags, bounds, lambda: summary.class_units)

    def of_flags(
        self, table: Table, flags: Flags, bounds: Bounds, units: Callable[[], ClassUnits]
    ) -> Measure:
        """With all that a paired test needs."""
        found = self.on(table, bounds)
        if found.value is None or found.baseline is None:
            return found
        baseline = found.baseline
        if callable(self.baseline):
            baseline = baseline._replace(influence=flags.influence(self.baseline))
        return found._replace(
            baseline=baseline,
            influence=flags.influence(self.value),
            test=JointTest(
                flags, self.value, table.assumed or table.counts, self.mcnemar_on, units
            ),
        )

    def on(self, table: Table, bounds: Bounds, least: Sampling = _EXACT) -> Measure:
        """The value and its baseline, with intervals for it and for their difference."""
        counts, value, rule = table.assumed or table.counts, self.value, self.baseline
        found = attempt(value, counts, attempt(rule, counts) if callable(rule) else constant(rule))
        if found.value is None or (table.data.grouped and not table.data.size.varies):
            return found._replace(remark=self.remark(counts))
        per_row, degrees = table.sampling(value)
        per_row, degrees = max(per_row, least.per_row), min(degrees, least.degrees)

        def interval(level: float) -> Bounds:
            z = critical(level, degrees)
            if self.proportion is None:
                low, high = _combined(value, counts, per_row, z)
                return max(low, bounds[0]), min(high, bounds[1])
            hits, trials = self.proportion(counts)
            low, high = wilson(hits / per_row, trials / per_row, z)
            return self.from_proportion(low), self.from_proportion(high)

        excess = self._excess(rule, table, degrees) if callable(rule) else None
        method = "Wilson" if self.proportion else "combined Wilson"
        method = table.data.method(method + ", at a fixed capacity" * bool(table.pinned))
        remark = self.remark(counts)
        return found._replace(remark=remark, method=method, interval=interval, excess=excess)

    def _excess(self, rule: Formula, table: Table, most_degrees: float) -> Interval:
        def formula(counts: Counts) -> Any:
            return self.value(counts) - rule(counts)

        @cache
        def interval(level: float) -> Bounds:
            counts, (per_row, degrees) = table.assumed or table.counts, table.sampling(formula)
            # The baseline's noise can hide streaks in the gain that the value itself shows.
            z = critical(level, min(degrees, most_degrees))
            low, high = _combined(formula, counts, per_row, z)
            # With a handful of hits Wilson's lower end is too high, so an exact test decides.
            lucky = low > 0 and self.needs_hits and table.could_be_luck(level)
            return 0.0 if lucky else low, high

        return interval


def _combined(formula: Formula, counts: Counts, per_row: float, z: float) -> Bounds:
    """Newcombe's square-and-add, on the table's three independent proportions."""
    value, down, up = formula(counts), 0.0, 0.0
    for ends in _at_the_ends(counts, per_row, z):
        changes = [0.0]
        for moved in ends:
            try:
                changes.append(formula(moved) - value)
            except Undefined:
                continue
        down, up = math.hypot(down, min(changes)), math.hypot(up, max(changes))
    return value - down, value + up


@lru_cache(maxsize=16)
def _at_the_ends(counts: Counts, per_row: float, z: float) -> list[list[Counts]]:
    """For each proportion, the tables where it alone is at either end of its interval."""
    pairs = [
        (counts.positives, counts.total),
        (counts.tp, counts.positives),
        (counts.fp, counts.negatives),
    ]
    shares, total = [hits / trials if trials else 0.5 for hits, trials in pairs], counts.total

    def table(index: int, end: float) -> Counts:
        rate, recall, false_rate = (end if i == index else shares[i] for i in range(3))
        positives, negatives = rate * total, (1 - rate) * total
        cells = negatives * (1 - false_rate), negatives * false_rate, positives * (1 - recall)
        return counts.with_cells([*cells, positives * recall])

    return [
        [table(index, end) for end in wilson(hits / per_row, trials / per_row, z)]
        for index, (hits, trials) in enumerate(pairs)
        if trials
    ]

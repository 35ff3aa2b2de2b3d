"""A confusion table of many classes, and the estimator for any formula of it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from howgood.data.blocks import Array, Block, Column
from howgood.data.dataset import Dataset
from howgood.records import Difference
from howgood.stats.cells import tally_cells
from howgood.stats.contrast import mcnemar, paired_t, t_test
from howgood.stats.gains import correlation, paired_by_ends
from howgood.stats.intervals import critical, symmetric, wilson
from howgood.stats.measure import Bounds, Measure, PairedTest, attempt
from howgood.stats.moments import spread_of
from howgood.stats.small_classes import ClassParts, PairedByClass
from howgood.tasks.classification.counts import clustering
from howgood.tasks.classification.summary import Predicted


class ClassCounts:
    """Rows are the truth."""

    def __init__(self, labels: tuple[str, ...], table: Array) -> None:
        self.labels, self.table = labels, table
        self.hits: Array = table.diagonal()
        self.actual: Array = table.sum(axis=1)
        self.predicted: Array = table.sum(axis=0)
        self.total = float(self.actual.sum())


class Slopes(NamedTuple):
    """A metric's derivative with respect to each class's hits, true rows and predicted rows."""

    hits: Array
    actual: Array
    predicted: Array

    def by_cell(self) -> Array:
        found: Array = self.actual[:, None] + self.predicted + np.diag(self.hits)
        return found

    def less(self, other: "Slopes") -> "Slopes":
        return Slopes(*map(np.subtract, self, other))

    def influence(self, predicted: Column) -> Column:
        def influence(block: Block) -> Array:
            truth, guess = block["truth"], predicted(block)
            found: Array = self.actual.take(truth) + self.predicted.take(guess)
            found += self.hits.take(truth) * (truth == guess)
            return found

        return influence


@dataclass(frozen=True)
class ClassTable:
    counts: ClassCounts
    predicted: Predicted
    data: Dataset

    @cached_property
    def smoothed(self) -> tuple[ClassCounts, Array]:
        """The table and its squared weights, with two right and two wrong rows shared out.

        A small class with no mistakes is then not taken to be certain (Price and Bonett 2004).
        """
        counts, cells, size = self.counts, self.predicted.cells, len(self.counts.labels)
        square = cells.square.reshape(size, size)
        present, seen = counts.actual > 0, counts.actual + counts.predicted > 0
        typical = np.divide(square.sum(axis=1), counts.actual, out=np.zeros(size), where=present)
        added = np.outer(present, seen) / max(seen.sum() - 1, 1)
        np.fill_diagonal(added, present)
        added *= min(2 / present.sum(), 0.5)
        table = counts.table + added * typical[:, None]
        return ClassCounts(counts.labels, table), square + added * typical[:, None] ** 2

    def growth(self, slopes: Slopes, least: float) -> tuple[float, float]:
        """How many times a variance grows as rows move together, and its degrees of freedom.

        One under `least` is too small to show that.
        """
        data, cells, seen, degrees = self.data, self.predicted.cells, 1.0, self.data.size.degrees
        if (by_row := float(slopes.by_cell().ravel() ** 2 @ cells.square)) > least:
            spread = spread_of(data, slopes.influence(self.predicted.column))
            seen, degrees = spread.second / by_row, spread.degrees
        if not data.grouped:
            return max(seen, 1.0), degrees
        right = float(cells.rows.reshape(self.counts.table.shape).trace())
        evidence = min(right, data.size.rows - right)
        return clustering(seen, data.size.rows_per_unit, evidence, data.size), degrees


@dataclass(frozen=True)
class OfClassCounts:
    value: Callable[[ClassCounts], float]
    slopes: Callable[[ClassCounts], Slopes]
    baseline: Callable[[ClassCounts], float]
    against: str
    is_accuracy: bool = False
    """The share of rows that are right has Wilson's own interval, and McNemar's test."""
    remark: Callable[[ClassCounts], str | None] = lambda _: None
    baseline_slopes: Callable[[ClassCounts], Slopes] | None = None
    """None where the baseline is the same on any rows."""
    by_class: Callable[[ClassTable, Array], ClassParts] | None = None
    """For an average over classes. It takes the units of each true class."""

    def measure(self, summary: Any, bounds: Bounds) -> Measure:
        of: ClassTable = summary.table
        counts, predicted, data = of.counts, of.predicted, of.data
        found = attempt(self.value, counts, attempt(self.baseline, counts))
        if (value := found.value) is None:
            return found
        found = found._replace(remark=self.remark(counts))
        if not data.size.varies:
            return found
        (table, square), slopes = of.smoothed, self.slopes(counts)
        influence = slopes.influence(predicted.column)
        test: PairedTest | None = _McNemar(predicted.column) if self.is_accuracy else None
        if by_class_of := self.by_class:
            test = PairedByClass(lambda: by_class_of(of, summary.units))
        found = found._replace(influence=influence, test=test)
        squared_slopes = self.slopes(table).by_cell() ** 2
        by_class = (squared_slopes * square).sum(axis=1)
        variance, growth = float(by_class.sum()), 1.0

        # Wilson's interval, for the number of rows that would give a proportion this variance.
        least = bounds[0] if value < 0.1 else 0.0
        span = 1 - least
        if self.is_accuracy:
            trials = counts.total * float((squared_slopes * table.table).sum()) / (variance or 1.0)
        else:
            share = (self.value(table) - least) / span
            trials = share * (1 - share) * span**2 / variance if variance else 0.0
        if trials <= 0:
            return found
        degrees = data.size.degrees
        if data.dependent:
            growth, degrees = of.growth(slopes, least=1e-12 * variance)
        trials /= growth
        hits = trials * max(value - least, 0.0) / span
        if not self.is_accuracy:
            # Welch: a variance that comes mostly from small classes is itself uncertain.
            rows = np.divide(
                table.actual**2, square.sum(axis=1), where=by_class > 0, out=0 * by_class
            )
            shares = by_class / variance
            degrees = min(degrees, 1 / float((shares**2 / np.maximum(rows / growth / 2, 2)).sum()))

        def interval(level: float) -> Bounds:
            low, high = wilson(hits, trials, critical(level, degrees))
            return least + span * low, least + span * high

        method = "Wilson" if self.is_accuracy else "Wilson on the delta-method size"
        found = found._replace(method=data.method(method), interval=interval)
        return self._paired(found, of, variance * growth)

    def _paired(self, found: Measure, of: ClassTable, variance: float) -> Measure:
        baseline, (table, square) = found.baseline, of.smoothed
        if not (self.baseline_slopes and baseline and (mark := baseline.value) is not None):
            return found
        ours, theirs = self.slopes(table), self.baseline_slopes(table)

        def spread(slopes: Slopes, unsmoothed: Slopes) -> tuple[float, float]:
            by_row = float((slopes.by_cell() ** 2 * square).sum())
            growth, degrees = 1.0, of.data.size.degrees
            if of.data.dependent and by_row > 1e-12 * variance:
                growth, degrees = of.growth(unsmoothed, least=1e-12 * by_row)
            return by_row * growth, degrees

        exact = self.baseline_slopes(of.counts)
        own, degrees = spread(theirs, exact)
        baseline = baseline._replace(
            interval=symmetric(mark, math.sqrt(own), degrees),
            influence=exact.influence(of.predicted.column),
        )

        def find() -> float:
            apart = spread(ours.less(theirs), self.slopes(of.counts).less(exact))[0]
            return correlation(variance, own, apart)

        return paired_by_ends(found, baseline, find)


@dataclass(frozen=True)
class _McNemar:
    predicted: Column

    def __call__(
        self, a: Measure, b: Measure, value: float, data: Dataset, level: float
    ) -> Difference | None:
        if not (isinstance(b.test, _McNemar) and data.simple):
            return paired_t(a, b, value, data, level)
        first, second = self.predicted, b.test.predicted

        def cell(block: Block) -> Array:
            ours, theirs, truth = first(block), second(block), block["truth"]
            right = (ours == truth) * np.uint8(2) + (theirs == truth)
            found: Array = (ours != theirs) * (1 + right)
            return found

        _, both_wrong, only_second, only_first = tally_cells(data, cell, 4).rows.tolist()
        rows, added = data.size.rows, bool(both_wrong + only_first + only_second)
        variance = (only_first + only_second + added - rows * value**2) / rows**2
        return mcnemar(t_test(value, variance, math.inf, level, ""), only_first, only_second)

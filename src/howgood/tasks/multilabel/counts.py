"""Each tag's hits, true rows and predicted rows, and the estimator for any formula of them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from howgood.data.blocks import Array, Block, row_count, row_weight, square
from howgood.data.dataset import Dataset
from howgood.data.ragged import Ragged
from howgood.stats.class_units import effective_units
from howgood.stats.measure import Bounds, Measure
from howgood.stats.shares import Bias, PairedMeans, Smooth, against, smooth_share
from howgood.stats.small_classes import ClassParts, PairedByClass, of_average

_SHARED_OUT = 1.0
_WORTH_AN_IMPORT = range(50_000, 2**31)


class Counts(NamedTuple):
    """By tag. `total` is of all the rows."""

    hits: Array
    actual: Array
    predicted: Array
    total: float

    @property
    def cells(self) -> Array:
        """Each tag's tn, fp, fn and tp. Rounding must not leave weight where there are no rows."""
        wrong, missed = self.predicted - self.hits, self.actual - self.hits
        found = np.array([self.total - self.actual - wrong, wrong, missed, self.hits]).T
        return np.where(found > 1e-13 * self.total, found, 0.0)


class Slopes(NamedTuple):
    """A formula's value, and its derivative by each of the `Counts`. A float serves every tag."""

    value: float
    hits: Array | float = 0.0
    actual: Array | float = 0.0
    predicted: Array | float = 0.0
    total: float = 0.0

    def by_cell(self, tags: int) -> Array:
        none = np.zeros(tags)
        both = none + self.hits + self.actual + self.predicted
        return np.array([none, none + self.predicted, none + self.actual, both]).T


Formula = Callable[[Counts], Slopes]


def tally(data: Dataset, keys: tuple[str, ...], tags: int) -> list[Array]:
    """For the rows, their weights and the squares of those: each column's totals by tag."""
    amounts = (row_count, row_weight, square) if data.weighted else (row_count,)

    def of_block(block: Block) -> list[list[Array]]:
        def by_tag(rows: Ragged, each: Array | None) -> Array:
            return np.bincount(rows.values, None if each is None else rows.repeated(each), tags)

        return [[by_tag(block[key], amount(block)) for key in keys] for amount in amounts]

    found = [*data.summed(of_block).astype(np.float64)]
    return found if data.weighted else found * 3


def in_both(first: Ragged, second: Ragged, tags: int) -> Ragged:
    ours, theirs = first.keys(tags), np.append(second.keys(tags), -1)
    return first.keeping(theirs.take(np.searchsorted(theirs[:-1], ours)) == ours)


def summed_by_row(rows: Ragged, by_tag: Array | float) -> Array | float:
    if not isinstance(by_tag, np.ndarray):
        return rows.sizes * by_tag if by_tag else 0.0
    if len(rows.values) not in _WORTH_AN_IMPORT:
        return rows.totals(by_tag.take(rows.values))
    from scipy.sparse import csr_array

    flags = np.ones(len(rows.values)), rows.values, rows.starts.astype(np.int32)
    found: Array = csr_array(flags, (len(rows), len(by_tag))) @ by_tag
    return found


@dataclass(frozen=True)
class TagTable:
    """`keys` are those of the hits, the truth and the prediction."""

    data: Dataset
    keys: tuple[str, str, str]
    rows: Counts
    weight: Counts
    square: Counts

    @staticmethod
    def of(data: Dataset, keys: tuple[str, str, str], tags: int) -> "TagTable":
        size = data.size
        each = zip(tally(data, keys, tags), (size.rows, size.weight, size.square), strict=True)
        return TagTable(data, keys, *(Counts(x[0], x[1], x[2], whole) for x, whole in each))

    def smooth(self, slopes: Slopes) -> Smooth:
        pairs, constant = [*zip(self.keys, slopes[1:4], strict=True)], slopes.total

        def influence(block: Block) -> Array:
            found = np.full(len(block["truth"]), constant)
            for key, by_tag in pairs:
                found += summed_by_row(block[key], by_tag)
            return found

        return Smooth(slopes.value, influence)

    @cached_property
    def _smoothed(self) -> tuple[Counts, Array]:
        """With a row or so shared out, so that a rare tag without mistakes is not certain."""
        counts, typical = self.weight, self.square.total / self.weight.total
        seen = counts.actual + counts.predicted > 0
        added = seen * min(_SHARED_OUT / max(seen.sum(), 1) ** 0.5, 0.5) * typical
        wrong, missed = added * (counts.predicted > 0), added * (counts.actual > 0)
        hits = np.minimum(wrong, missed)
        smoothed = Counts(
            counts.hits + hits,
            counts.actual + hits + missed,
            counts.predicted + hits + wrong,
            counts.total + 4 * float(added.max()),
        )
        return smoothed, self.square.cells + typical * np.array([0 * hits, wrong, missed, hits]).T

    def variance(self, slopes: Slopes) -> float:
        """Were the tags independent, as for the two below."""
        return float((slopes.by_cell(len(self.weight.hits)) ** 2 * self.square.cells).sum())

    def smoothed_variance(self, formula: Formula) -> float:
        smoothed, squares = self._smoothed
        return float((formula(smoothed).by_cell(len(squares)) ** 2 * squares).sum())

    def jackknife(self, on_actual: float) -> tuple[float, float]:
        """The bias and variance of a macro average, which slopes miss where tags are rare."""
        weight, squares = self.weight.cells[:, 1:], self.square.cells[:, 1:]
        typical = np.divide(squares, weight, out=np.zeros(weight.shape), where=weight > 0)
        rows = np.divide(weight, typical, out=np.zeros(weight.shape), where=typical > 0)
        in_top, in_bottom = np.array([0, 0, 1]), np.array([1 - on_actual, on_actual, 1])
        top, bottom = (weight @ each[:, None] for each in (in_top, in_bottom))
        defined = bottom > 0
        each = np.divide(top, bottom, out=np.zeros(top.shape), where=defined)
        left = bottom - typical * in_bottom
        # A tag that loses its last row leaves the average.
        moved = np.full(weight.shape, each[defined].mean())
        np.divide(top - typical * in_top, left, out=moved, where=left > 1e-9 * bottom)
        changes = (moved - each) * defined / np.count_nonzero(defined)
        # Precision and recall are unbiased for the tags that have them.
        bias = float((rows * changes).sum()) if 0 < on_actual < 1 else 0.0
        return bias, float((rows * changes**2).sum())

    def by_tag(self, on_actual: float, true_units: Array) -> ClassParts:
        c = self.weight
        bottom = on_actual * c.actual + (1 - on_actual) * c.predicted
        each = np.divide(c.hits, bottom, out=np.zeros(len(bottom)), where=bottom > 0)
        shares = (bottom > 0) / np.count_nonzero(bottom > 0)
        predicted = effective_units(c.predicted, self.square.predicted)
        return of_average(each, shares, on_actual, true_units, predicted)


@dataclass(frozen=True)
class OfTagCounts:
    value: Formula
    baseline: Formula
    against: str
    remark: Callable[[Counts, tuple[str, ...]], str | None] = lambda *_: None
    macro_of: float | None = None
    """For a macro average, the weight of the true rows in each tag's denominator."""

    def measure(self, summary: Any, bounds: Bounds) -> Measure:
        table: TagTable = summary.table
        slopes, data = self.value(table.weight), table.data
        bias, variance = (0.0, 0.0) if self.macro_of is None else table.jackknife(self.macro_of)
        variance = max(variance, table.smoothed_variance(self.value))
        unseen = max(variance - table.variance(slopes), 0.0)
        found = smooth_share(data, table.smooth(slopes), unseen, bias=Bias(bias, abs(bias)))
        found = found._replace(remark=self.remark(table.weight, summary.labels))
        if (on_actual := self.macro_of) is not None:
            test = PairedByClass(
                lambda: table.by_tag(on_actual, summary.units), PairedMeans(unseen)
            )
            found = found._replace(test=test)
        return against(found, table.smooth(self.baseline(table.weight)), data)

"""The measure of a mean of values from 0 to 1, such as a pass rate or a query's nDCG."""

import math
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array, Block, Column, row_count, square, total
from howgood.data.dataset import Dataset
from howgood.records import Difference
from howgood.stats.contrast import mcnemar, paired_spread, t_test, within
from howgood.stats.gains import combined, correlation
from howgood.stats.intervals import critical, symmetric, wilson
from howgood.stats.measure import Bounds, Measure, point
from howgood.stats.moments import Mean, blend, mean_of, spread_of

_ROUNDING = 1e-24
"""A variance of a mean below this is none."""


@dataclass(frozen=True, eq=False)
class Smooth:
    """A smooth function of means. Called on a block, it gives each row's influence."""

    value: float
    influence: Column

    def __call__(self, block: Block) -> Array:
        return self.influence(block)


class Bias(NamedTuple):
    """About how much too high a value is, and the standard error of that."""

    value: float
    error: float


_NO_BIAS = Bias(0.0, 0.0)


def of_share(data: Dataset, values: Column, *, all_or_none: bool = False) -> Measure:
    """For independent values that are `all_or_none`, the interval is Wilson's own."""
    mean, size = mean_of(data, values), data.size
    least = 0.0
    if data.weighted or data.dependent:
        # A few misses that happen to be light, or spread evenly, do not show that all would be.
        scatter = mean_of(data, lambda block: np.square(values(block) - mean.value)).value
        least = scatter * size.square / size.weight**2
    found = smooth_share(data, mean, least=least)
    if not (all_or_none and data.simple and data.size.varies):
        return found
    share, rows = found.value or 0.0, data.size.rows
    return found._replace(
        method=data.method("Wilson"),
        interval=lambda level: wilson(share * rows, rows, critical(level)),
        test=_McNemar(values),
    )


def smooth_share(
    data: Dataset,
    of: Mean | Smooth,
    unseen: float = 0.0,
    most_degrees: float = math.inf,
    bias: Bias = _NO_BIAS,
    least: float = 0.0,
) -> Measure:
    """Wilson's interval, for the number of trials that would give a proportion this variance.

    `unseen` is variance that these rows are too few to show, and the interval is moved against
    any `bias` of the value. The variance is never under `least`.
    """
    share, size = _as_share(of.value), data.size

    @cache
    def trials() -> tuple[float, float]:
        spread = spread_of(data, of)
        degrees = max(min(size.units - 1, spread.degrees, most_degrees), 1.0)
        variance = max(spread.second * size.bessel + unseen + bias.error**2, least)
        if unseen and not 0 < share < 1:
            return min(1 / math.sqrt(unseen), size.units), degrees
        # Values that are all alike do not show that others could not be 0 or 1.
        if variance < _ROUNDING or not 0 < share < 1:
            return size.units, degrees
        return share * (1 - share) / variance, degrees

    def interval(level: float) -> Bounds | None:
        if not size.varies:
            return None
        count, degrees = trials()
        centre = min(max(share - bias.value, 0.0), 1.0)
        return wilson(centre * count, count, critical(level, degrees))

    return point(share)._replace(
        method=data.method("Wilson on the effective size"),
        interval=interval,
        influence=of,
        test=PairedMeans(unseen, most_degrees),
    )


def against(found: Measure, baseline: Mean | Smooth, data: Dataset) -> Measure:
    """With a figure of the same rows as its baseline, paired."""
    ours, size = found.influence, data.size
    assert ours is not None

    @cache
    def variances() -> list[float]:
        if data.dependent:
            apart = blend((1.0, ours), (-1.0, baseline))
            return [spread_of(data, each).second * size.bessel for each in (ours, baseline, apart)]

        def of_block(block: Block) -> list[float]:
            first, second, squares = ours(block), baseline(block), square(block)
            return [total(each * each, squares) for each in (first, second, first - second)]

        return [float(each) * size.bessel for each in data.summed(of_block)]

    def interval(level: float) -> Bounds | None:
        degrees = max(size.units - 1, 1.0)
        return symmetric(baseline.value, math.sqrt(variances()[1]), degrees)(level)

    mark = point(_as_share(baseline.value))._replace(interval=interval, influence=baseline)
    paired = combined(found, mark, cache(lambda: correlation(*variances())))

    def excess(level: float) -> Bounds | None:
        return (ends := paired(level)) and (max(ends[0], -1.0), min(ends[1], 1.0))

    return found._replace(baseline=mark, excess=excess)


def _as_share(value: float) -> float:
    """Rounding must not move it off 1, or past either end."""
    return 1.0 if value > 1 - 1e-13 else max(value, 0.0)


@dataclass(frozen=True)
class PairedMeans:
    """A paired t test. A few units that agree do not show that all would, so one more abstains."""

    unseen: float = 0.0
    most_degrees: float = math.inf
    of_shares: bool = True

    def __call__(
        self, a: Measure, b: Measure, value: float, data: Dataset, level: float, unseen: float = 0.0
    ) -> Difference | None:
        """`unseen` is another reckoning of the two models' own, and the larger counts."""
        if (spread := paired_spread(a, b, data)) is None:
            return None
        size, other = data.size, b.test if isinstance(b.test, PairedMeans) else PairedMeans()
        variance = spread.second * size.bessel + (value / size.units) ** 2
        variance += max(self.unseen + other.unseen, unseen) * bool(spread.second or value)
        degrees = min(size.units - 1, spread.degrees, self.most_degrees, other.most_degrees)
        found = t_test(value, variance, max(degrees, 1.0), level, data.method("paired t"))
        return within(found) if self.of_shares else found


class _McNemar:
    def __init__(self, passed: Column) -> None:
        self.passed = passed

    def __call__(
        self, a: Measure, b: Measure, value: float, data: Dataset, level: float
    ) -> Difference | None:
        if not isinstance(b.test, _McNemar):
            return PairedMeans()(a, b, value, data, level)
        first, second = self.passed, b.test.passed

        def alone(block: Block) -> list[float]:
            apart = first(block) - second(block)
            return [total(each, row_count(block)) for each in (apart > 0, apart < 0)]

        ours, theirs = data.summed(alone).tolist()
        rows = data.size.rows
        # One more row of disagreement, so that none or a handful is not taken as certain.
        variance = (ours + theirs + 1 - rows * value**2) / rows**2
        return mcnemar(within(t_test(value, variance, math.inf, level, "")), ours, theirs)

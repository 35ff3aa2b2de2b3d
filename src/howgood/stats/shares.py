"""The measure of a mean of values from 0 to 1, such as a pass rate or a query's nDCG."""

import math
from functools import cache

import numpy as np

from howgood.data.blocks import Block, Column, row_count, total
from howgood.data.dataset import Dataset
from howgood.records import Difference
from howgood.stats.contrast import mcnemar, paired_spread, t_test
from howgood.stats.gains import correlation, paired_by_ends
from howgood.stats.intervals import critical, symmetric, wilson
from howgood.stats.measure import Bounds, Measure, point
from howgood.stats.moments import Mean, blend, mean_of, spread_of

_ROUNDING = 1e-24
"""A variance of a mean below this is none."""


def of_share(data: Dataset, values: Column, *, all_or_none: bool = False) -> Measure:
    """Wilson's interval, for the number of trials that would give a proportion this variance.

    For independent values that are `all_or_none`, that is Wilson's own.
    """
    mean, size = mean_of(data, values), data.size
    share, exact = min(mean.value, 1.0), all_or_none and data.simple

    @cache
    def trials() -> tuple[float, float]:
        if exact:
            return size.rows, math.inf
        spread = spread_of(data, mean)
        degrees = max(min(size.units - 1, spread.degrees), 1.0)
        # Values that are all alike do not show that others could not be 0 or 1.
        if spread.second < _ROUNDING or not 0 < share < 1:
            return size.units, degrees
        return share * (1 - share) / (spread.second * size.bessel), degrees

    def interval(level: float) -> Bounds | None:
        if not size.varies:
            return None
        count, degrees = trials()
        return wilson(share * count, count, critical(level, degrees))

    return point(share)._replace(
        method=data.method("Wilson" if exact else "Wilson on the effective size"),
        interval=interval,
        influence=mean,
        test=_McNemar(values) if exact else paired_means,
        perfect=1.0,
    )


def against(found: Measure, baseline: Mean, data: Dataset) -> Measure:
    """With a mean over the same rows as its baseline, paired."""
    ours, size = found.influence, data.size
    assert ours is not None

    @cache
    def variances() -> list[float]:
        apart = blend((1.0, ours), (-1.0, baseline))
        return [spread_of(data, each).second * size.bessel for each in (ours, baseline, apart)]

    def interval(level: float) -> Bounds | None:
        degrees = max(size.units - 1, 1.0)
        return symmetric(baseline.value, math.sqrt(variances()[1]), degrees)(level)

    mark = point(baseline.value)._replace(interval=interval, influence=baseline)
    return paired_by_ends(found, mark, lambda: correlation(*variances()))


def paired_means(
    a: Measure, b: Measure, value: float, data: Dataset, level: float
) -> Difference | None:
    """A paired t test. A few units that agree do not show that all would, so one more abstains."""
    if (spread := paired_spread(a, b, data)) is None:
        return None
    size = data.size
    variance = spread.second * size.bessel + (value / size.units) ** 2
    degrees = max(min(size.units - 1, spread.degrees), 1.0)
    return t_test(value, variance, degrees, level, data.method("paired t"))


class _McNemar:
    def __init__(self, passed: Column) -> None:
        self.passed = passed

    def __call__(
        self, a: Measure, b: Measure, value: float, data: Dataset, level: float
    ) -> Difference | None:
        if not isinstance(b.test, _McNemar):
            return paired_means(a, b, value, data, level)
        first, second = self.passed, b.test.passed

        def alone(block: Block) -> list[float]:
            apart = first(block) - second(block)
            return [total(each, row_count(block)) for each in (apart > 0, apart < 0)]

        ours, theirs = np.sum(data.collect(alone), axis=0).tolist()
        rows = data.size.rows
        # One more row of disagreement, so that none or a handful is not taken as certain.
        variance = (ours + theirs + 1 - rows * value**2) / rows**2
        return mcnemar(t_test(value, variance, math.inf, level, ""), ours, theirs)

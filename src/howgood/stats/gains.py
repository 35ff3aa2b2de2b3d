"""Intervals for a measure minus its baseline, which move together on the same rows."""

import math
from collections.abc import Callable
from functools import cache

from howgood.data.dataset import Dataset
from howgood.stats.means import blended_interval
from howgood.stats.measure import Bounds, Interval, Measure, no_influence
from howgood.stats.moments import blend


def paired_by_rows(found: Measure, baseline: Measure, data: Dataset) -> Measure:
    """With this baseline, paired through each row's influence on the two. It suits means."""
    ours, theirs = found.influence, baseline.influence
    if found.value is None or baseline.value is None or theirs is no_influence:
        return found._replace(baseline=baseline, excess=None)
    if ours is None or theirs is None:
        return found._replace(baseline=baseline, excess=lambda _: None)
    # A heavy tail threatens the side on which the model is worse.
    sign = -1 if found.direction > 0 else 1
    value = sign * (found.value - baseline.value)
    worse = blended_interval(value, blend((sign, ours), (-sign, theirs)), data, found.tail)

    def excess(level: float) -> Bounds | None:
        ends = worse(level)
        return ends if sign > 0 else ends and (-ends[1], -ends[0])

    return found._replace(baseline=baseline, excess=excess)


def correlation(ours: float, theirs: float, apart: float) -> float:
    """Of two estimates, from their variances and that of their difference."""
    # Rounding can leave a variance just below 0.
    both = 2 * math.sqrt(max(ours, 0)) * math.sqrt(max(theirs, 0))
    return min(max((ours + theirs - apart) / both, -1.0), 1.0) if both else 0.0


def paired_by_ends(found: Measure, baseline: Measure, find: Callable[[], float]) -> Measure:
    """With this baseline, paired by combining their intervals, given a way to their correlation."""
    return found._replace(baseline=baseline, excess=combined(found, baseline, cache(find)))


def combined(a: Measure, b: Measure, find_correlation: Callable[[], float]) -> Interval:
    """Newcombe's square-and-add for `a` minus `b`. Without an interval, `b` is exact."""

    def interval(level: float) -> Bounds | None:
        if a.value is None or b.value is None:
            return None
        ours, theirs = a.ends(level), b.ends(level) if b.interval else (b.value, b.value)
        if not (ours and theirs):
            return None
        r = find_correlation()

        def reach(first: float, second: float) -> float:
            if math.inf in (first, second):
                return math.inf
            return math.hypot(first - r * second, math.sqrt(1 - r * r) * second)

        value = a.value - b.value
        down = reach(a.value - ours[0], theirs[1] - b.value)
        return value - down, value + reach(ours[1] - a.value, b.value - theirs[0])

    return interval

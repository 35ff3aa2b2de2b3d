"""The difference between any two measures: of models, of segments, or of a model and baseline."""

import math
from collections.abc import Sequence
from functools import cache, partial
from statistics import NormalDist

from msgspec.structs import replace

from howgood.data.dataset import Dataset
from howgood.records import Difference
from howgood.stats.gains import combined
from howgood.stats.intervals import critical
from howgood.stats.measure import NO_INTERVAL, TOO_LARGE, Bounds, Measure
from howgood.stats.moments import Apart, Spread, spread_of

POWER = 0.8


def contrast(a: Measure, b: Measure, level: float, data: Dataset | None = None) -> Difference:
    """`a` minus `b`, paired on `data`. Without it they are independent, and there is no p-value."""
    if a.value is None or b.value is None:
        return Difference(reason=(a if a.value is None else b).reason)
    value, found = a.value - b.value, None
    if data is None:
        ends = combined(a, b, lambda: 0.0)(level)
        if ends and math.isfinite(ends[1] - ends[0]):
            found = Difference(value=value, low=ends[0], high=ends[1])
    elif data.size.varies:
        found = (a.test or paired_t)(a, b, value, data, level)
    return found or Difference(value=value, reason=NO_INTERVAL)


def paired_with(found: Measure, other: Measure, data: Dataset, widest: float) -> Measure:
    """With another model's measure as its baseline, tested as in a comparison."""

    @cache
    def excess(level: float) -> Bounds | None:
        apart = within(contrast(found, other, level, data), widest)
        return None if apart.low is None or apart.high is None else (apart.low, apart.high)

    return found._replace(baseline=other, excess=excess, matched=None)


def paired_spread(a: Measure, b: Measure, data: Dataset) -> Spread | None:
    """Of each unit's influence on the difference."""
    ours, theirs = a.influence, b.influence
    if ours is None or theirs is None:
        return None
    return spread_of(data, Apart(ours, theirs))


def paired_t(
    a: Measure,
    b: Measure,
    value: float,
    data: Dataset,
    level: float,
    *,
    of_ranks: bool = False,
    unseen: float = 0.0,
) -> Difference | None:
    """`unseen` is variance that the rows cannot show. With ranks, to see none is no certainty."""
    spread, size = paired_spread(a, b, data), data.size
    if spread is None or (of_ranks and value and not spread.second):
        return None
    degrees = max(min(size.units - 1, spread.degrees), 1)
    variance = spread.second * size.bessel + unseen
    return t_test(value, variance, degrees, level, data.method("paired t"))


paired_ranks = partial(paired_t, of_ranks=True)


def within(found: Difference, widest: float = 1.0) -> Difference:
    """With ends no further from 0 than a difference can be."""
    if found.low is None or found.high is None:
        return found
    return replace(found, low=max(found.low, -widest), high=min(found.high, widest))


def rows_to_settle(rows: int, difference: float, reach: float, level: float) -> int | None:
    """About how many rows would show a difference this large four times in five.

    `reach` is the present interval's half-width on the side that matters.
    """
    if not difference or not math.isfinite(reach / difference):
        return None
    z = critical(level)
    ratio = reach / difference * (z + NormalDist().inv_cdf(POWER)) / z
    needed = rows * max(ratio * ratio, 1.0)
    if needed > 1e15:
        return None
    unit = 10 ** max(math.floor(math.log10(needed)) - 1, 0)
    return int(math.ceil(needed / unit) * unit)


def t_test(value: float, variance: float, degrees: float, level: float, method: str) -> Difference:
    if not math.isfinite(variance):
        return Difference(value=value, reason=TOO_LARGE)
    error = math.sqrt(variance)
    if abs(value) <= 1e-13 * error or not value:
        p_value = 1.0
    elif not error:
        p_value = 0.0
    elif degrees == math.inf:
        p_value = math.erfc(abs(value) / error / math.sqrt(2))
    else:
        from scipy.special import stdtr

        p_value = float(2 * stdtr(degrees, -abs(value) / error))
    reach = critical(level, degrees) * error
    return Difference(
        value=value, low=value - reach, high=value + reach, p_uncorrected=p_value, method=method
    )


def mcnemar(found: Difference, only_first: float, only_second: float) -> Difference:
    """With the exact two-sided p-value, from the rows that just one of the models got right."""
    from scipy.special import betainc

    fewer, more = sorted([round(only_first), round(only_second)])
    p_value = min(float(2 * betainc(more, fewer + 1, 0.5)), 1.0) if more else 1.0
    return replace(found, p_uncorrected=p_value, method="exact McNemar")


def holm(p_values: Sequence[float]) -> list[float]:
    adjusted, running = [0.0] * len(p_values), 0.0
    for done, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        running = max(running, min((len(p_values) - done) * p_values[index], 1.0))
        adjusted[index] = running
    return adjusted

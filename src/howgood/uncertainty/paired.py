"""Tests of the difference between two models on the same rows."""

import math
from collections.abc import Sequence
from statistics import NormalDist

from howgood.records import Difference
from howgood.uncertainty.measure import critical

POWER = 0.8


def rows_to_settle(rows: int, gap: float, reach: float, level: float) -> int | None:
    """About how many rows would show a gap this large four times in five.

    `reach` is the present interval's half-width on the side that matters.
    """
    if not gap or not math.isfinite(reach / gap):
        return None
    z = critical(level)
    ratio = reach / gap * (z + NormalDist().inv_cdf(POWER)) / z
    needed = rows * max(ratio * ratio, 1.0)
    if needed > 1e15:
        return None
    unit = 10 ** max(math.floor(math.log10(needed)) - 1, 0)
    return int(math.ceil(needed / unit) * unit)


def t_test(value: float, variance: float, degrees: float, level: float, method: str) -> Difference:
    if not math.isfinite(variance):
        return Difference(value=value, reason="the numbers are too large to work with")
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


def mcnemar(only_first: float, only_second: float) -> float:
    """The exact two-sided p-value, from the rows that just one of the models got right."""
    from scipy.special import betainc

    fewer, more = sorted([round(only_first), round(only_second)])
    return min(float(2 * betainc(more, fewer + 1, 0.5)), 1.0) if more else 1.0


def holm(p_values: Sequence[float]) -> list[float]:
    adjusted, running = [0.0] * len(p_values), 0.0
    for done, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        running = max(running, min((len(p_values) - done) * p_values[index], 1.0))
        adjusted[index] = running
    return adjusted

"""Compare new rows with figures from a saved report, whose own rows are gone."""

import math

import numpy as np

from howgood.data.blocks import Array
from howgood.records import Change, Estimate
from howgood.stats.intervals import critical
from howgood.stats.measure import NO_INTERVAL, Measure
from howgood.stats.upward import inverted


def change_since(then: Estimate, its_level: float, now: Estimate, level: float) -> Change:
    """Newcombe's square-and-add of two intervals, with the p-value that agrees with it."""
    if then.value is None or now.value is None:
        whose, lacking = ("the reference", then) if then.value is None else ("these rows", now)
        return Change(then=then, reason=f"it has no value in {whose}: {lacking.reason}")
    value, z = now.value - then.value, critical(level)
    if then.low is None or then.high is None or now.low is None or now.high is None:
        return Change(value=value, then=then, reason=NO_INTERVAL)
    scale = z / critical(its_level)
    down = math.hypot(now.value - now.low, scale * (then.high - then.value))
    up = math.hypot(now.high - now.value, scale * (then.value - then.low))
    reach = down if value > 0 else up
    p_value = math.erfc(z * abs(value) / reach / math.sqrt(2)) if reach else float(not value)
    return Change(value=value, low=value - down, high=value + up, p_value=p_value, then=then)


def trials_behind(share: Estimate, level: float) -> float | None:
    """How many independent trials would give a share this Wilson interval."""
    if share.value is None or share.low is None or share.high is None:
        return None
    end = share.high if share.value < 0.5 else share.low
    if end == share.value or not 0 < end < 1:
        return None
    return critical(level) ** 2 * end * (1 - end) / (end - share.value) ** 2


def stability_index(then: Array, now: Array, trials: tuple[float, float]) -> tuple[Measure, float]:
    """The population stability index of two sets of shares, and how much of it chance would give.

    An empty bin counts as half a row of the larger sample.
    """
    then, now = (np.where(each > 0, each, 0.5 / max(trials)) for each in (then, now))
    logs = np.log(now / then)
    value, free = round(float((now - then) @ logs), 14), len(then) - 1
    # With few rows in a bin, the logarithm adds to what chance gives.
    unit = sum(1 / max(each - len(then), each / 2) for each in trials)

    def variance(shares: Array, slopes: Array) -> float:
        return float(shares @ (slopes - shares @ slopes) ** 2)

    by_slopes = variance(then, logs + now / then) / trials[0]
    by_slopes += variance(now, logs - then / now) / trials[1]
    per_point = by_slopes / value if value > 1e-12 else 4 * unit

    def moments(true: float) -> tuple[float, float]:
        return true + free * unit, 2 * free * unit**2 + true * per_point

    most = 2 * value + 100 * (per_point + free * unit)
    method = "noncentral chi-square, by test inversion"
    found = Measure(value, method=method, interval=lambda x: inverted(value, moments, most, x))
    return found, free * unit

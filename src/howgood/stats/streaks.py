"""The variance of a total over time, where rows share shocks and good or bad times come in runs."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array
from howgood.data.dataset import Size

_EVIDENCE = 2.0
"""In standard errors. On less, the rows are taken to be independent."""
_HINT = 1.5
"""Once there are streaks, this much is enough to look at longer ones."""
_FEWEST_COSINES = 3
_FEWEST_TO_TEST = 7
_PER_WINDOW = 0.5
"""Cosines to keep for each stretch as long as the rows' reach. It is from simulation."""


class Variance(NamedTuple):
    value: float
    degrees: float
    """Of freedom."""


def in_time(variance: float, by_row: float, totals: Array, weights: Array, size: Size) -> Variance:
    """Add what time brings to the `variance` of rows or groups.

    `totals` are the influences at each tick, and `by_row` is the sum of their rows' squares.
    """
    filled = weights > 0
    found = _long_run(totals[filled], weights[filled], by_row, windows_in(weights, size.reach))
    if found is None:
        return Variance(variance, size.degrees)
    whole = max(variance + found.value - by_row, found.value)
    return Variance(whole, min(size.degrees, found.degrees * (whole / found.value) ** 2))


def windows_in(weights: Array, reach: int) -> float | None:
    """How many stretches of time do not overlap, if neighbouring ticks are known to."""
    ticks = np.flatnonzero(weights)
    return float(ticks[-1] + 1 - ticks[0]) / reach if reach > 1 and len(ticks) else None


def _long_run(
    totals: Array, weights: Array, by_row: float, windows: float | None
) -> Variance | None:
    """None where nothing shows that rows at one time, or near in time, move together."""
    if len(totals) < 2:
        return None
    shares = weights / weights.sum()
    totals = totals - shares * totals.sum()
    squares, times = float(totals @ totals), 1 / float(shares @ shares)
    if not (0 < by_row < math.inf and 1e-12 * by_row < squares < math.inf):
        return None
    degrees = max(times - 1, 1.0)
    by_time = squares * (degrees + 1) / degrees
    powers = _cosine_powers(totals / math.sqrt(squares))
    cosines = _cosines_to_keep(powers)
    if windows is not None:
        most = cosines or int(_most_cosines(len(powers)))
        cosines = max(
            min(most, int(_PER_WINDOW * windows)), min(_FEWEST_COSINES, int(windows) - 1), 1
        )
    if cosines:
        slow = by_time * float(powers[:cosines].mean() / powers.mean())
        slow /= 1.0 if windows is None else _share_seen(shares, cosines)
        return Variance(max(slow, by_time, by_row), min(cosines, degrees))
    # Wilson and Hilferty's cube root makes a ratio of variances nearly normal.
    spread = 2 / (9 * degrees)
    shared = math.cbrt(by_time / by_row) > 1 - spread + _EVIDENCE * math.sqrt(spread)
    return Variance(by_time, degrees) if shared else None


def _share_seen(shares: Array, cosines: int) -> float:
    """Slow cosines weigh the ends most, and those have few rows where forecasts overlap."""
    waves = np.cos(
        np.pi * np.outer(range(1, cosines + 1), np.arange(len(shares)) + 0.5) / len(shares)
    )
    waves -= (waves @ shares)[:, None]
    return min(float(2 * np.mean(waves**2 @ shares**2) / (shares @ shares)), 1.0)


def _cosine_powers(series: Array) -> Array:
    """The squares of its cosine components, slowest first, up to a common factor."""
    spectrum = np.fft.rfft(np.concatenate([series, series[::-1]]))[1:-1]
    powers: Array = spectrum.real**2 + spectrum.imag**2
    return powers


@lru_cache(maxsize=64)
def _lag_one(count: int) -> Array:
    """Weights that turn this many powers into a correlation between neighbours."""
    return np.cos(np.pi * (np.arange(count) + 0.5) / count)


def _most_cosines(count: int) -> float:
    return float(0.4 * (count + 1) ** (2 / 3))


def _cosines_to_keep(powers: Array) -> int | None:
    """How many components are slower than the streaks; None where there are no streaks.

    Noise hides a slow drift from one time to the next, so ever slower halves are tested too.
    """
    count, keep, found = len(powers), _most_cosines(len(powers)), False
    while count >= _FEWEST_TO_TEST and (power := float(powers[:count].sum())) > 1e-12:
        r = float(powers[:count] @ _lag_one(count)) / power
        evidence = r * math.sqrt(count + 2)
        found |= evidence > _EVIDENCE
        if evidence > _HINT:
            keep = min(keep, count * (1 - r) / (4 * (1 + r)))
        count //= 2
    return max(int(keep), _FEWEST_COSINES) if found else None

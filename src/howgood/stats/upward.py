"""Intervals for figures that chance alone pushes up: a sum of sizes, and the largest of many gaps.

Each is found by inverting a test. An interval holds its value, so near 0 it can hardly be too low,
and the error rate which that leaves unspent goes to the other side.
"""

import math
from collections.abc import Callable
from functools import partial
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array
from howgood.stats.measure import Bounds

_NORMAL = NormalDist()
_STEPS = 44
_NEAR_THE_TOP = 2.2
_SLACK_KEPT = 0.75
"""Rates that are truly level still look apart, so only this much of a distance is believed."""


def last_true(holds: Callable[[float], bool], low: float, high: float) -> float:
    """Where a test that holds up to some point stops holding; `low` if it never does."""
    if not holds(low):
        return low
    for _ in range(_STEPS):
        middle = (low + high) / 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return high


def inverted(
    seen: float, moments: Callable[[float], tuple[float, float]], most: float, level: float
) -> Bounds:
    """`moments` gives the figure's mean and variance at a true value, which is under `most`."""
    alpha, by_chance = 1 - level, moments(0.0)[0]

    def chance_below(true: float, total: float) -> float:
        """By the gamma distribution with those moments (Wilson and Hilferty)."""
        mean, variance = moments(true)
        ninth = max(variance / (3 * mean) ** 2, 1e-30)
        return _NORMAL.cdf((math.cbrt(total / mean) - 1 + ninth) / math.sqrt(ninth))

    def too_low(true: float) -> bool:
        could_miss = chance_below(true, by_chance) <= alpha / 2
        spent = min(alpha / 2, chance_below(true, true)) * could_miss
        return 1 - chance_below(true, seen) < alpha - spent

    # A figure under what chance usually gives is luck, and no sign of a smaller true value.
    usual = max(seen, by_chance)
    high = last_true(lambda true: chance_below(true, usual) > alpha / 2, seen, most)
    return last_true(too_low, 0.0, seen), high


def sum_of_sizes(parts: Array, errors: Array, growth: float, level: float) -> Bounds:
    """For the sum of the absolute values of normal estimates.

    `errors` are as for independent rows, and the sum's variance is `growth` times theirs. That may
    come from each part's own, which adds to the bias, or from their moving together.
    """
    from scipy.special import ndtr

    seen, parts, errors = float(np.abs(parts).sum()), parts[errors > 0], errors[errors > 0]
    if not len(parts):
        return seen, seen
    shape = np.hypot(parts, errors)
    shape /= shape.sum()

    def moments(own: float, true: float) -> tuple[float, float]:
        means, spreads = true * shape, errors * math.sqrt(own)
        z = means / spreads
        sizes = spreads * math.sqrt(2 / math.pi) * np.exp(-z * z / 2) + means * (2 * ndtr(z) - 1)
        variance = float((spreads**2 - (sizes - means) * (sizes + means)).sum())
        return float(sizes.sum()), variance * growth / own

    most = seen + 10 * math.sqrt(growth) * float(errors.sum())
    ends = [x for own in {1.0, growth} for x in inverted(seen, partial(moments, own), most, level)]
    return min(ends), max(ends)


class Rates(NamedTuple):
    """Independent proportions, each worth so many independent trials."""

    values: Array
    trials: Array

    def reaches(self, tail: float) -> tuple[Array, Array]:
        """How far down and up Jeffreys' bounds go. Wilson's are too short far into the tails."""
        from scipy.special import betaincinv

        hits, misses = self.values * self.trials, (1 - self.values) * self.trials
        down = self.values - betaincinv(hits + 0.5, misses + 0.5, tail)
        up = betaincinv(hits + 0.5, misses + 0.5, 1 - tail) - self.values
        return np.maximum(down, 0), np.maximum(up, 0)

    def exceeds(self, scale: float, shift: float, tail: float, side: int) -> bool:
        """Whether some pair's lower (side -1) or upper bound on scale * a - b is over `shift`."""
        down, up = self.reaches(tail)
        first, second = (down, up) if side < 0 else (up, down)
        bounds = scale * self.values[:, None] - self.values
        bounds += side * np.hypot(scale * first[:, None], second)
        np.fill_diagonal(bounds, -math.inf)
        return bool(bounds.max() > shift)

    def contenders(self, scale: float, shift: float) -> float:
        """About how many ordered pairs could show the widest gap, were it just this wide."""
        from scipy.special import ndtr

        def fitted(top: float) -> Array:
            return np.clip(self.values, scale * top - shift, top)

        def pulls_up(top: float) -> bool:
            beyond = (self.values - fitted(top)) * self.trials
            return bool(beyond[beyond > 0].sum() + scale * beyond[beyond < 0].sum() > 0)

        rates = fitted(last_true(pulls_up, 0.0, 1.0))
        smoothed = (rates * self.trials + 0.5) / (self.trials + 1)
        errors = np.sqrt(smoothed * (1 - smoothed) / self.trials)
        slack = (shift - scale * rates[:, None] + rates) / np.hypot(scale * errors[:, None], errors)
        np.fill_diagonal(slack, math.inf)
        chances = ndtr(-_NEAR_THE_TOP - _SLACK_KEPT * np.maximum(slack, 0))
        return max(float(chances.sum() / ndtr(-_NEAR_THE_TOP)), 1.0)


def widest_gap(rates: Rates, level: float, *, relative: bool) -> Bounds:
    """For the highest rate minus the lowest or, if `relative`, for that over the highest.

    Each pair's bound is Newcombe's square-and-add. The lower end allows for the choice of the pair.
    """
    alpha, top = 1 - level, float(rates.values.max())
    seen = (top - float(rates.values.min())) / (top if relative else 1.0)

    def form(gap: float) -> tuple[float, float]:
        return (1 - gap, 0.0) if relative else (1.0, gap)

    def too_low(gap: float) -> bool:
        pairs = rates.contenders(*form(gap))
        return rates.exceeds(*form(gap), alpha * (1 - 0.4 / pairs) / pairs, -1)

    high = last_true(lambda gap: rates.exceeds(*form(gap), alpha / 2, 1), seen, 1.0)
    return last_true(too_low, 0.0, seen), high

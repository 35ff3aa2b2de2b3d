"""Confidence intervals in closed form."""

import math
from functools import lru_cache
from statistics import NormalDist

from howgood.data.dataset import Size
from howgood.stats.measure import Bounds, Interval
from howgood.stats.moments import Spread


@lru_cache(maxsize=256)
def critical(level: float, degrees: float = math.inf) -> float:
    """The two-sided critical value of Student's t, or of the normal distribution."""
    z = NormalDist().inv_cdf(0.5 + level / 2)
    if degrees > 500:
        # Fisher's expansion is good to 1e-10 here, and spares a large report the import of SciPy.
        terms = (
            (z**3 + z) / 4,
            (5 * z**5 + 16 * z**3 + 3 * z) / 96,
            (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
            (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
        )
        return z + sum(term / degrees**power for power, term in enumerate(terms, 1))
    from scipy.special import stdtrit

    return float(stdtrit(degrees, 0.5 + level / 2))


def symmetric(value: float, error: float, degrees: float) -> Interval:
    return lambda level: (value - (reach := critical(level, degrees) * error), value + reach)


def wilson(hits: float, trials: float, z: float) -> tuple[float, float]:
    """Wilson's score interval, with no continuity correction."""
    failures = max(trials - hits, 0.0)
    centre = (hits + z * z / 2) / (trials + z * z)
    reach = z * math.sqrt(hits * failures / trials + z * z / 4) / (trials + z * z)
    return (centre - reach if hits else 0.0), (min(centre + reach, 1.0) if failures else 1.0)


def of_ratio(top: tuple[float, float, float], bottom: tuple[float, float, float]) -> Bounds:
    """For independent estimates, each with its two ends (Donner and Zou 2012)."""

    def lowest(a: float, least: float, b: float, most: float) -> float:
        own, other = least * (2 * a - least), most * (2 * b - most)
        below = a * b + math.sqrt(max((a * b) ** 2 - own * other, 0.0))
        return own and (own / below if below else math.inf)

    (a, a_low, a_high), (b, b_low, b_high) = top, bottom
    inverse = lowest(b, b_low, a, a_high)
    return lowest(a, a_low, b, b_high), 1 / inverse if inverse else math.inf


def on_logit_scale(value: float, error: float, z: float) -> tuple[float, float]:
    """A symmetric interval for the logit of a value strictly between 0 and 1."""
    stretch = math.exp(min(z * error / (value * (1 - value)), 700))
    return value / (value + (1 - value) * stretch), value / (value + (1 - value) / stretch)


def hall(value: float, spread: Spread, size: Size, level: float, *, positive: bool) -> Bounds:
    """Hall's (1992) interval for a mean, with degrees of freedom cut down by heavy tails."""
    error, skew = math.sqrt(spread.second * size.bessel), 0.0
    degrees = upper_degrees = max(min(size.units - 1, spread.degrees), 1.0)
    if 1e-140 < spread.second < 1e140:
        skew = spread.third / spread.second**1.5
        # Satterthwaite: the variance of the variance says how many rows it really rests on.
        unevenness = spread.fourth / spread.second**2 - 1 / size.units
        if positive and unevenness > 0:
            upper_degrees = max(min(degrees, 2 / unevenness), 1.0)

    def untransformed(t: float) -> float:
        if abs(skew) < 1e-5:
            return t - skew * (t * t / 3 + 1 / 6)
        return 3 / skew * (math.cbrt(1 + skew * (t - skew / 6)) - 1)

    upper = critical(level, upper_degrees)
    low = value - error * untransformed(critical(level, degrees))
    high = value - error * untransformed(-upper)
    if positive and value:
        # A mean of losses is at least as uncertain upwards as its logarithm implies.
        high = max(high, value * math.exp(min(upper * error / value, 3)))
    return (max(low, 0.0) if positive else low), high

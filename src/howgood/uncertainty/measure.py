"""A measured metric, whose interval can be had at any level."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist
from typing import Any, TypeAlias

from howgood.data.blocks import Column
from howgood.data.dataset import Size
from howgood.metrics import Formula, Undefined
from howgood.records import Estimate

Interval: TypeAlias = Callable[[float], tuple[float, float] | None]

TOO_LARGE = "the numbers are too large to work with"


@dataclass(frozen=True)
class Measure:
    value: float | None = None
    baseline: float | None = None
    reason: str | None = None
    method: str | None = None
    interval: Interval | None = None
    influence: Column | None = None
    """Each row's pull on the value; differences of these give paired tests."""

    def bounds(self, level: float) -> tuple[float, float] | None:
        if self.value is None or self.interval is None:
            return None
        ends = self.interval(level)
        if ends is None or not (math.isfinite(ends[0]) and math.isfinite(ends[1])):
            return None
        return float(min(ends[0], self.value)), float(max(ends[1], self.value))

    def estimate(self, level: float) -> Estimate:
        if bounds := self.bounds(level):
            return Estimate(self.value, *bounds, self.method, self.baseline, self.reason)
        reason = self.reason or "these rows cannot give an interval"
        return Estimate(self.value, baseline=self.baseline, reason=reason)


def point(formula: Formula, summary: Any) -> Measure:
    """A formula's value and baseline, without an interval."""
    try:
        baseline: float | None = float(formula.baseline(summary))
    except Undefined:
        baseline = None
    if baseline is not None and not math.isfinite(baseline):
        baseline = None
    try:
        value = float(formula.value(summary))
    except Undefined as why:
        return Measure(baseline=baseline, reason=str(why))
    if not math.isfinite(value):
        return Measure(baseline=baseline, reason=TOO_LARGE)
    if 1 < abs(value) < 1 + 1e-14:  # rounding must not carry a correlation past 1
        value = float(round(value))
    return Measure(value + 0.0, baseline, formula.remark(summary) if formula.remark else None)


def freedom(size: Size) -> float:
    """Degrees of freedom for an interval built on groups; without groups, no limit."""
    return math.inf if size.groups is None else max(size.units - 1, 1.0)


def has_spread(size: Size) -> bool:
    """Whether there are two units, the least from which variation can be seen."""
    return (size.rows if size.groups is None else size.groups) > 1


def bessel(size: Size) -> float:
    units = max(size.units, 2.0)
    return units / (units - 1)


def named(method: str, size: Size, weighted: bool) -> str:
    return method + ", weighted" * weighted + ", by group" * (size.groups is not None)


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


def wilson(hits: float, trials: float, z: float) -> tuple[float, float]:
    """Wilson's score interval, with no continuity correction."""
    misses = max(trials - hits, 0.0)
    centre = (hits + z * z / 2) / (trials + z * z)
    reach = z * math.sqrt(hits * misses / trials + z * z / 4) / (trials + z * z)
    return (centre - reach if hits else 0.0), (min(centre + reach, 1.0) if misses else 1.0)


def on_logit_scale(value: float, error: float, z: float) -> tuple[float, float]:
    """A symmetric interval for the logit of a value strictly between 0 and 1."""
    stretch = math.exp(min(z * error / (value * (1 - value)), 700))
    return value / (value + (1 - value) * stretch), value / (value + (1 - value) / stretch)

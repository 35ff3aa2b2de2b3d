"""Scales with round ticks."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from howgood.engine.metric import Metric
from howgood.records import Estimate, Scale
from howgood.stats.grids import TENFOLD
from howgood.wording import magnitude, number, percent, significant

FARTHEST = 1e300
"""Past this, the length of an axis could overflow."""
_CORNER = 0.1
"""Figures within this much of either end of 0 to 1 get an axis of that part alone."""
_SCALES = {"log": "log scale", "logit": "stretched near 0 and 1"}


@dataclass(frozen=True)
class Axis:
    """`worded` ticks are not plain numbers, so no other ticks would make sense."""

    title: str
    low: float
    high: float
    ticks: tuple[tuple[float, str], ...]
    share: bool = False
    worded: bool = False
    scale: Scale = "linear"

    def within(self, value: float) -> float:
        return min(max(value, self.low), self.high)

    def place(self, value: float) -> float:
        """How far along the axis a value lies, from 0 to 1."""
        low, at, high = (_warped(x, self.scale) for x in (self.low, self.within(value), self.high))
        return (at - low) / (high - low)

    def value_at(self, place: float) -> float:
        low, high = _warped(self.low, self.scale), _warped(self.high, self.scale)
        at = low + place * (high - low)
        if self.scale == "linear":
            return at
        return math.exp(at) if self.scale == "log" else 1 / (1 + math.exp(-at))


def _warped(value: float, scale: Scale) -> float:
    if scale == "linear":
        return value
    return math.log(value if scale == "log" else value / (1 - value))


def spanning(title: str, values: Iterable[float | None], *, share: bool = False) -> Axis:
    """An axis with round ends that covers the values."""
    known = [min(max(v, -FARTHEST), FARTHEST) for v in values if v is not None]
    low, high = min(known, default=0.0), max(known, default=0.0)
    if high - low <= max(1e-12 * abs(high), 1 / FARTHEST):
        reach = abs(high) / 10 if abs(high) > 1 / FARTHEST else 1.0
        low, high = low - reach * bool(low), high + reach
    rough = (high - low) / 5
    power = magnitude(rough)
    digit = next(n for n in (1, 2, 5, 10) if 10.0**power * n >= rough * (1 - 1e-9))
    step = 10.0**power * digit
    counts = range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)
    ticks = [float(f"{count * digit}e{power}") for count in counts]
    labels = tick_labels(ticks, share=share)
    return Axis(title, ticks[0], ticks[-1], tuple(zip(ticks, labels, strict=True)), share)


def tick_labels(ticks: Sequence[float], *, share: bool) -> list[str]:
    """For evenly spaced ticks."""
    decimals = 1 - magnitude(ticks[1] - ticks[0]) if len(ticks) > 1 else 15
    if share:
        return [percent(round(tick, decimals), max(decimals - 2, 0), trim=True) for tick in ticks]
    return [number(tick, decimals, trim=True) for tick in ticks]


def exactly(title: str, low: float, high: float) -> Axis:
    """An axis with these very ends, unless that would leave it too few ticks."""
    axis = spanning(title, [low, high])
    inside = tuple(tick for tick in axis.ticks if low <= tick[0] <= high)
    return Axis(title, low, high, inside) if len(inside) > 2 else axis


def shares(title: str) -> Axis:
    return spanning(title, [0, 1], share=True)


def stretched(title: str, scale: Scale, low: float, high: float, *, share: bool = False) -> Axis:
    """An axis in tenfold steps that covers `low` to `high`. Its ends stand for all beyond them."""
    if scale == "linear":
        return spanning(title, [low, high], share=share)
    steps = TENFOLD[scale]
    first = min(max(bisect_right(steps, low) - 1, 0), len(steps) - 2)
    ticks = steps[first : max(bisect_left(steps, high), first + 1) + 1]
    labels = [percent(x) if share else significant(x, 12) for x in ticks]
    labels[0] = "≤" + labels[0]
    labels[-1] = "≥" * (scale == "logit" and ticks[-1] > 0.5) + labels[-1]
    named = tuple(zip(ticks, labels, strict=True))
    return Axis(f"{title}, {_SCALES[scale]}", ticks[0], ticks[-1], named, share, True, scale)


def of_gaps(title: str, values: Iterable[float | None], *, share: bool) -> Axis:
    """For gains and differences, which for a share are in points."""
    axis = spanning(title + ", in points" * share, values, share=share)
    ticks = tuple((at, text.removesuffix("%")) for at, text in axis.ticks)
    return replace(axis, ticks=ticks, worded=True)


def either_way(estimates: Iterable[Estimate], *, share: bool) -> Axis:
    """For differences: 0 in the middle, and words in place of signs."""
    far = max((abs(x) for x in reach_of(estimates) if x), default=0.01 if share else 1.0)
    axis = of_gaps("Difference", [-far, far], share=share)
    size = axis.ticks[-1][1]
    return replace(
        axis, ticks=((axis.low, f"{size} lower"), (0, "0"), (axis.high, f"{size} higher"))
    )


def reach_of(estimates: Iterable[Estimate]) -> list[float | None]:
    return [each for e in estimates for each in (e.value, e.low, e.high, e.baseline)]


def of_metric(metric: Metric, estimates: Iterable[Estimate], *, bars: bool = False) -> Axis:
    """From 0, and to 1 where that is perfect, so that a small difference looks small.

    Figures that would all huddle at one end get only that end. Bars always start at 0.
    """
    reach = [value for value in reach_of(estimates) if value is not None]
    low, high = min(reach, default=0.0), max(reach, default=1.0)
    ends = [0.0, 1.0]
    if metric.bounds[1] != 1 or (low >= 0 and 0 < high < _CORNER):
        ends = [0.0]
    elif 1 - _CORNER < low < 1 and not bars:
        ends = [1.0]
    return spanning(metric.title, [*ends, *reach], share=metric.share)

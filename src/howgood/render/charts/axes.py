"""Scales with round ticks."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from howgood.engine.metric import Metric
from howgood.records import Estimate

FARTHEST = 1e300
"""Past this, the length of an axis could overflow."""
_SUFFIXES = [(1e12, "T"), (1e9, "bn"), (1e6, "M"), (1e3, "k")]


@dataclass(frozen=True)
class Axis:
    """`named` ticks stand for categories, so no other ticks would make sense."""

    title: str
    low: float
    high: float
    ticks: tuple[tuple[float, str], ...]
    share: bool = False
    named: bool = False

    def place(self, value: float) -> float:
        """How far along the axis a value lies, from 0 to 1."""
        return (min(max(value, self.low), self.high) - self.low) / (self.high - self.low)


def spanning(title: str, values: Iterable[float | None], *, share: bool = False) -> Axis:
    """An axis with round ends that covers the values."""
    known = [min(max(v, -FARTHEST), FARTHEST) for v in values if v is not None]
    low, high = min(known, default=0.0), max(known, default=0.0)
    if high - low <= max(1e-12 * abs(high), 1 / FARTHEST):
        reach = abs(high) / 10 if abs(high) > 1 / FARTHEST else 1.0
        low, high = low - reach * bool(low), high + reach
    rough = (high - low) / 5
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * n for n in (1, 2, 5, 10) if unit * n >= rough * (1 - 1e-9))
    counts = range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)
    ticks = [float(f"{count * step:.15g}") for count in counts]
    labels = _labels(ticks, step, share)
    named = list(zip(ticks, labels, strict=True))
    if max(map(len, labels)) > 7:  # long labels would run into each other on a phone
        named = [named[0], named[-1]]
    return Axis(title, ticks[0], ticks[-1], tuple(named), share)


def exactly(title: str, low: float, high: float) -> Axis:
    """An axis with these very ends, unless that would leave it too few ticks."""
    axis = spanning(title, [low, high])
    inside = tuple(tick for tick in axis.ticks if low <= tick[0] <= high)
    return Axis(title, low, high, inside) if len(inside) > 2 else axis


def _labels(ticks: list[float], step: float, share: bool) -> list[str]:
    largest = max(map(abs, ticks))
    size, suffix = (0.01, "%") if share else (1.0, "")
    if not 1e-4 <= largest / size < 1e15:
        return [f"{tick / size:.14g}{suffix}" for tick in ticks]
    if largest >= 1e4 and not share:
        size, suffix = next((e for e in _SUFFIXES if e[0] <= min(largest, 10 * step)), (1.0, ""))
    decimals = max(0, -math.floor(math.log10(step / size) + 1e-9))
    return [f"{t / size:,.{decimals}f}{suffix}" if t or share else "0" for t in ticks]


def shares(title: str) -> Axis:
    return spanning(title, [0, 1], share=True)


def reach_of(estimates: Iterable[Estimate]) -> list[float | None]:
    return [each for e in estimates for each in (e.value, e.low, e.high, e.baseline)]


def of_metric(metric: Metric, estimates: Iterable[Estimate]) -> Axis:
    """From 0, and to 1 where that is perfect, so that a small difference looks small."""
    ends = [0.0, 1.0] if metric.bounds[1] == 1 else [0.0]
    return spanning(metric.title, [*ends, *reach_of(estimates)], share=metric.share)

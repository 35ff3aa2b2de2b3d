"""The estimator of ranking metrics, with intervals for ROC areas and average precision."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from howgood.data.blocks import Array, Column
from howgood.data.dataset import Dataset
from howgood.stats.intervals import critical, on_logit_scale, wilson
from howgood.stats.measure import Bounds, Measure
from howgood.stats.moments import spread_of
from howgood.stats.small_classes import ClassParts
from howgood.tasks.classification.areas import Areas

S = TypeVar("S")

FEW_FOR_DELONG = 30
FEW_FOR_INFLUENCE = 100
_NO_VARIANCE = 1e-28


@dataclass(frozen=True)
class OfRanks(Generic[S]):
    """A task sorts the scores only if some metric has this estimator."""

    of: Callable[[S], Measure]
    against: str = "a random order"

    def measure(self, summary: S, bounds: Bounds) -> Measure:
        return self.of(summary)


def _newcombe_variance(area: float, positives: float, negatives: float) -> float:
    shared = (positives + negatives) / 2 - 1
    stretch = 1 + max(shared, 0) * ((1 - area) / (2 - area) + area / (1 + area))
    return area * (1 - area) * stretch / (positives * negatives)


def _newcombe(area: float, sizes: list[tuple[float, float]], z: float) -> Bounds:
    """Newcombe's (2006) score interval, for the mean of areas with these class sizes."""

    def end(outside: float) -> float:
        inside = area
        for _ in range(48):
            tried = (inside + outside) / 2
            variance = sum(_newcombe_variance(tried, *each) for each in sizes) / len(sizes) ** 2
            if (tried - area) ** 2 <= z * z * variance:
                inside = tried
            else:
                outside = tried
        return inside

    return end(0.0), end(1.0)


def roc_measure(
    area: float, variance: float, degrees: float, sizes: list[tuple[float, float]], data: Dataset
) -> Measure:
    varies = variance > _NO_VARIANCE and 0 < area < 1
    few = min(map(min, sizes)) < FEW_FOR_DELONG - 1e-6

    def interval(level: float) -> Bounds:
        z = critical(level, degrees)
        ends = list(on_logit_scale(area, math.sqrt(variance), z)) if varies else []
        if few or not varies:
            ends += _newcombe(area, sizes, z)
        return min(ends), max(ends)

    method = "DeLong (logit)" + " joined with Newcombe" * few if varies else "Newcombe"
    return Measure(area, method=data.method(method), interval=interval)


def precision_measure(
    value: float, variance: float, degrees: float, positives: float, data: Dataset
) -> Measure:
    if not 0 < value < 1:
        method, error = "Wilson", 0.0
    elif positives < FEW_FOR_INFLUENCE - 1e-6 or variance <= _NO_VARIANCE:
        # Boyd's variance knows nothing of weights, groups or time, which can add to the real one.
        at_least = 0.0 if data.simple else variance
        method, error = "Boyd (logit)", math.sqrt(max(value * (1 - value) / positives, at_least))
    else:
        method, error = "influence function (logit)", math.sqrt(variance)

    def interval(level: float) -> Bounds:
        z = critical(level, degrees)
        return on_logit_scale(value, error, z) if error else wilson(value * positives, positives, z)

    return Measure(value, method=data.method(method), interval=interval)


def scatter_of_area(area: float, units: Array) -> Array:
    """A row's is 1/12 in a random order. Ranks seldom agree by chance, so a few need less of it."""
    return area * (1 - area) / 3 / units


def of_areas(by_class: dict[int, Areas], values: dict[int, float], units: Array) -> ClassParts:
    """For the mean of `values`. Each rests on its class's `units`, and on the other rows."""
    ranked, size, mean = [*by_class], len(units), float(np.mean([*values.values()]))
    each, shares = np.full(size, mean), np.zeros(size)
    each[ranked], shares[ranked] = [values[k] for k in ranked], 1 / len(ranked)
    fewer = np.full(size, np.inf)
    fewer[ranked] = np.minimum(units[ranked], [x.effective_negatives for x in by_class.values()])
    return ClassParts(each, shares, fewer, scatter_of_area(mean, fewer))


def design_effect(data: Dataset, influence: Column | None, by_row: float) -> tuple[float, float]:
    """How many times the variance grows as rows move together, and its degrees of freedom."""
    if not data.dependent or influence is None or by_row <= _NO_VARIANCE:
        return data.size.rows_per_unit if data.grouped else 1.0, data.size.degrees
    spread = spread_of(data, influence)
    # For independent rows, the n - 1 is in the influences already.
    bessel = data.size.bessel if data.grouped else 1.0
    return max(spread.second * bessel / by_row, 1.0), spread.degrees

"""Intervals for ROC areas and average precision."""

import math
from dataclasses import replace

from howgood.data.blocks import Column
from howgood.data.dataset import Dataset
from howgood.metrics import Metric
from howgood.summaries.areas import Areas
from howgood.summaries.class_areas import ClassAreas
from howgood.summaries.moments import spreads
from howgood.uncertainty.measure import (
    Measure,
    bessel,
    critical,
    freedom,
    has_spread,
    named,
    on_logit_scale,
    point,
    wilson,
)

FEW_FOR_DELONG = 30
FEW_FOR_INFLUENCE = 100
_NO_VARIANCE = 1e-28


def _newcombe_variance(area: float, positives: float, negatives: float) -> float:
    shared = (positives + negatives) / 2 - 1
    stretch = 1 + max(shared, 0) * ((1 - area) / (2 - area) + area / (1 + area))
    return area * (1 - area) * stretch / (positives * negatives)


def _newcombe(area: float, sizes: list[tuple[float, float]], z: float) -> tuple[float, float]:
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


def _with_roc_interval(
    measure: Measure, variance: float, sizes: list[tuple[float, float]], data: Dataset
) -> Measure:
    area, degrees = measure.value, freedom(data.size)
    assert area is not None
    varies = variance > _NO_VARIANCE and 0 < area < 1
    few = min(map(min, sizes)) < FEW_FOR_DELONG - 1e-6

    def interval(level: float) -> tuple[float, float]:
        z = critical(level, degrees)
        ends = list(on_logit_scale(area, math.sqrt(variance), z)) if varies else []
        if few or not varies:
            ends += _newcombe(area, sizes, z)
        return min(ends), max(ends)

    method = "DeLong (logit)" + " joined with Newcombe" * few if varies else "Newcombe"
    return replace(measure, method=named(method, data.size, data.weighted), interval=interval)


def _with_precision_interval(
    measure: Measure, variance: float, positives: float, data: Dataset
) -> Measure:
    value, degrees = measure.value, freedom(data.size)
    assert value is not None
    if not 0 < value < 1:
        method, error = "Wilson", 0.0
    elif positives < FEW_FOR_INFLUENCE - 1e-6 or variance <= _NO_VARIANCE:
        # Boyd's variance knows nothing of weights or groups, which can make the real one larger.
        at_least = 0.0 if data.size.simple else variance
        method, error = "Boyd (logit)", math.sqrt(max(value * (1 - value) / positives, at_least))
    else:
        method, error = "influence function (logit)", math.sqrt(variance)

    def interval(level: float) -> tuple[float, float]:
        z = critical(level, degrees)
        return on_logit_scale(value, error, z) if error else wilson(value * positives, positives, z)

    return replace(measure, method=named(method, data.size, data.weighted), interval=interval)


def _clustering(data: Dataset, influence: Column | None, by_row: float) -> float:
    if not data.grouped:
        return 1.0
    if influence is None or by_row <= _NO_VARIANCE:
        return data.size.rows_per_unit
    return max(spreads(data, [influence])[0].second * bessel(data.size) / by_row, 1.0)


def area_measures(
    metrics: list[Metric], areas: Areas, data: Dataset, influences: dict[str, Column]
) -> dict[str, Measure]:
    """`influences` are needed where rows are grouped or models are to be compared."""
    found = {}
    for metric in metrics:
        influence = influences.get(metric.name)
        measure = point(metric.tasks["binary"], areas)
        if areas.defined and has_spread(data.size):
            is_roc = metric.name == "roc_auc"
            by_row = areas.roc_variance if is_roc else areas.precision_variance
            growth = _clustering(data, influence, by_row)
            positives, negatives = (
                areas.effective_positives / growth,
                areas.effective_negatives / growth,
            )
            measure = replace(measure, influence=influence)
            if is_roc:
                measure = _with_roc_interval(
                    measure, by_row * growth, [(positives, negatives)], data
                )
            else:
                # Where negatives weigh more, each one near the top costs that much more.
                heavier = (areas.negatives / negatives) / (areas.positives / positives)
                positives /= 1 + max(heavier - 1, 0) * areas.precision / 3
                measure = _with_precision_interval(measure, by_row * growth, positives, data)
        found[metric.name] = measure
    return found


def class_area_measures(
    metrics: list[Metric], areas: ClassAreas, data: Dataset
) -> dict[str, Measure]:
    found = {}
    for metric in metrics:
        measure = point(metric.tasks["multiclass"], areas)
        if measure.value is not None and has_spread(data.size):
            is_macro = metric.name == "roc_auc_macro"
            influence = areas.macro_influence if is_macro else areas.hand_till_influence
            variance = spreads(data, [influence])[0].second * bessel(data.size)
            growth = data.size.rows_per_unit
            sizes = [
                (each.effective_positives / growth, each.effective_negatives / growth)
                for each in areas.by_class.values()
            ]
            measure = replace(measure, influence=influence)
            measure = _with_roc_interval(measure, variance, sizes, data)
        found[metric.name] = measure
    return found

"""Calibration as metrics, so that it can be gated, compared and split by segment."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from howgood.data.blocks import Array, Block, row_weight, square, sums_by, times
from howgood.engine.metric import Metric
from howgood.stats.intervals import critical
from howgood.stats.measure import Bounds, Measure, constant, point
from howgood.stats.moments import Mean
from howgood.stats.small_classes import ClassParts, PairedByClass
from howgood.stats.upward import sum_of_sizes
from howgood.tasks.classification.area_intervals import design_effect
from howgood.tasks.classification.calibration import exact_slope
from howgood.tasks.classification.summary import Classified

_EDGES = np.arange(1, 10) / 10
_OF_MANY = "Among many classes, p is that of the top class"


@dataclass(frozen=True)
class OfProbabilities:
    of: Callable[[Classified], Measure]
    against: str = "probabilities that mean what they say"

    def measure(self, summary: Classified, bounds: Bounds) -> Measure:
        summary.losses()  # undefined without probabilities
        return self.of(summary)


def _bin_of(probabilities: Array) -> Array:
    return np.searchsorted(_EDGES, probabilities)


def _calibration_error(summary: Classified) -> Measure:
    (key, happened), data, bins = summary.stated(), summary.data, len(_EDGES) + 1

    def totals(block: Block) -> Array:
        given, squares = block[key], square(block)
        codes, off = _bin_of(given), given - happened(block)
        amounts = (
            times(off, row_weight(block)),
            times(off * off, squares),
            times(given * (1 - given), squares),
        )
        return np.array([sums_by(codes, each, bins) for each in amounts])

    weight = data.size.weight
    parts, seen, modelled = data.summed(totals) / np.array([[weight], [weight**2], [weight**2]])
    found = point(float(np.abs(parts).sum()), constant(0.0))
    if found.value is None or not data.size.varies:
        return found
    signs, share = np.sign(parts), data.size.square / weight**2

    def signed(block: Block) -> Array:
        off: Array = block[key] - happened(block)
        off *= signs.take(_bin_of(block[key]))
        return off

    influence = Mean(signed, found.value, weight)
    by_row = float(seen.sum()) - found.value**2 * share
    growth, degrees = design_effect(data, influence, by_row)
    # A bin with few rows may show no surprise, though its probabilities expect some.
    variances = seen + np.maximum(modelled - seen, 0) / (2 + modelled / share**2)
    errors = np.sqrt(variances * max(1 - found.value**2 * share / variances.sum(), 0.0))

    def interval(level: float) -> Bounds:
        wider = (critical(level, degrees) / critical(level)) ** 2
        low, high = sum_of_sizes(parts, errors, growth * wider, level)
        return low, min(high, 1.0)

    method = data.method("test inversion, allowing for upward bias")
    return found._replace(method=method, interval=interval, influence=influence)


def _calibration_slope(summary: Classified) -> Measure:
    found = exact_slope(summary.data, summary.stated_ranking, summary.task.model)
    if (slope := found.value) is None:
        return found
    test = PairedByClass(lambda: ClassParts(slope, 1.0, summary.stated_units()))
    return found._replace(test=test)


CALIBRATION_SLOPE = Metric(
    name="calibration_slope", title="Calibration slope", better="one",
    bounds=(-math.inf, math.inf), on_request=True, symmetric=True,
    question="Are the probabilities too extreme, or too cautious?",
    formula="the slope of a logistic regression of the outcome on the log odds of the probability "
    f"p. {_OF_MANY}",
    example="Rows given 10% and 90% are cases 25% and 75% of the time: ln 3 / ln 9 = 0.5, too "
    "extreme.",
    misleads="It can be 1 while every probability is too high.",
    estimator=OfProbabilities(_calibration_slope),
)  # fmt: skip

CALIBRATION_ERROR = Metric(
    name="ece", title="Calibration error", better="lower", bounds=(0, 1), on_request=True,
    question="How far are the probabilities from how often things happen?",
    formula="in each of ten bins of the probability p (up to 0.1, up to 0.2 and so on), |mean p - "
    f"share that happened|, averaged by the bins' rows. {_OF_MANY}",
    example="60 rows are given 10% and 9 are cases; 40 are given 80% and 28 are: "
    "0.6 x 0.05 + 0.4 x 0.1 = 0.07.",
    misleads="Chance alone puts it above 0, more so on few rows, so read its interval. Where cases "
    "are rare it is small however wrong the probabilities are.",
    symmetric=True, never_leads="the base rate alone has none",
    estimator=OfProbabilities(_calibration_error, "always giving the base rate"),
)  # fmt: skip

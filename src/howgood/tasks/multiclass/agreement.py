"""Formulas on a confusion table of many classes, with their derivatives."""

import math
from collections.abc import Callable

import numpy as np

from howgood.data.blocks import Array
from howgood.stats.measure import Undefined, ratio
from howgood.tasks.classification.metrics import ALL_ONE_CLASS, MAJORITY, NEVER_PREDICTED, ONE_CLASS
from howgood.tasks.multiclass.counts import ClassCounts, OfClassCounts, Slopes
from howgood.wording import listed, quoted

RANDOM_CLASSES = "guessing each class as often at random"


def _accuracy_slopes(c: ClassCounts) -> Slopes:
    each = np.full(len(c.labels), 1 / c.total)
    return Slopes(each, -each * c.hits.sum() / c.total, 0 * each)


OF_ACCURACY = OfClassCounts(
    lambda c: min(float(c.hits.sum()) / c.total, 1.0),
    _accuracy_slopes,
    lambda c: float(c.actual.max()) / c.total,
    MAJORITY,
    is_accuracy=True,
)


def _excess(c: ClassCounts) -> tuple[float, Slopes]:
    """Agreement beyond chance, times the square of the total."""
    hits = float(c.hits.sum())
    slopes = Slopes(np.full(len(c.labels), c.total), hits - c.predicted, -c.actual)
    return hits * c.total - float((c.actual * c.predicted).sum()), slopes


def _unlike_pairs(first: Array, second: Array) -> float:
    return float((first * (second.sum() - second)).sum())


def mcc(c: ClassCounts) -> float:
    truths, guesses = _unlike_pairs(c.actual, c.actual), _unlike_pairs(c.predicted, c.predicted)
    if not truths:
        raise Undefined(ONE_CLASS)
    most = math.sqrt(truths) * math.sqrt(guesses)
    return float(ratio(_excess(c)[0], most, "every prediction is the same class", "model"))


def mcc_slopes(c: ClassCounts) -> Slopes:
    truths, guesses = _unlike_pairs(c.actual, c.actual), _unlike_pairs(c.predicted, c.predicted)
    top, bottom, value = _excess(c)[1], math.sqrt(truths * guesses), mcc(c)
    return Slopes(
        top.hits / bottom,
        top.actual / bottom - value * (c.total - c.actual) / truths,
        top.predicted / bottom - value * (c.total - c.predicted) / guesses,
    )


def kappa(c: ClassCounts) -> float:
    return float(ratio(_excess(c)[0], _unlike_pairs(c.actual, c.predicted), ALL_ONE_CLASS))


def kappa_slopes(c: ClassCounts) -> Slopes:
    top, bottom, value = _excess(c)[1], _unlike_pairs(c.actual, c.predicted), kappa(c)
    return Slopes(
        top.hits / bottom,
        (top.actual - value * (c.total - c.predicted)) / bottom,
        (top.predicted - value * (c.total - c.actual)) / bottom,
    )


def class_average(on_actual: float, weighted: bool, fewest: int = 1) -> OfClassCounts:
    """A mean over classes of hits / (a * actual + (1 - a) * predicted), where a is `on_actual`.

    An `on_actual` of 1 gives recall, 0 precision and 0.5 F1.
    """

    def parts(c: ClassCounts) -> tuple[Array, Array]:
        """Each class's inverse denominator and its share of the mean; 0 where undefined."""
        bottom = on_actual * c.actual + (1 - on_actual) * c.predicted
        defined = bottom > 0
        shares = defined * (c.actual if weighted else 1.0)
        if defined.sum() < fewest:
            raise Undefined(ONE_CLASS)
        shares = ratio(shares, float(shares.sum()), NEVER_PREDICTED)
        return np.divide(1, bottom, out=np.zeros(len(bottom)), where=defined), shares

    def mean_of(hits: Callable[[ClassCounts], Array]) -> Callable[[ClassCounts], float]:
        def mean(c: ClassCounts) -> float:
            inverse, shares = parts(c)
            value = float((hits(c) * inverse * shares).sum())
            return 1.0 if value > 1 - 1e-14 else value

        return mean

    value = mean_of(lambda c: c.hits)

    def slopes(c: ClassCounts) -> Slopes:
        inverse, shares = parts(c)
        each = c.hits * inverse
        through_bottom = -shares * each * inverse
        actual = on_actual * through_bottom
        if weighted:
            actual = actual + (inverse > 0) * (each - value(c)) / c.actual[inverse > 0].sum()
        return Slopes(shares * inverse, actual, (1 - on_actual) * through_bottom)

    def remark(c: ClassCounts) -> str | None:
        seen = c.actual if weighted else c.actual + c.predicted
        missing = [quoted(c.labels[k]) for k in np.flatnonzero((parts(c)[0] == 0) & (seen > 0))]
        why = "never in the truth" if on_actual else "never predicted"
        return f"leaves out {listed(missing, 20)}: {why}" if missing else None

    by_chance = mean_of(lambda c: c.actual * c.predicted / c.total)
    return OfClassCounts(value, slopes, by_chance, RANDOM_CLASSES, remark=remark)

"""The metrics of many classes."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from howgood.data.blocks import Array, Column
from howgood.engine.metric import Metric, by_name
from howgood.stats.class_units import effective_units
from howgood.stats.contrast import paired_ranks
from howgood.stats.gains import paired_by_rows
from howgood.stats.means import of_loss
from howgood.stats.measure import Bounds, Measure, Undefined, constant, point, ratio
from howgood.stats.moments import Mean, spread_of
from howgood.stats.small_classes import ClassParts, PairedByClass, of_average
from howgood.tasks.classification import metrics as shared
from howgood.tasks.classification.area_intervals import OfRanks, of_areas, roc_measure
from howgood.tasks.multiclass.counts import ClassCounts, ClassTable, OfClassCounts, Slopes
from howgood.tasks.multiclass.summary import ManyClasses
from howgood.wording import listed, quoted

RANDOM_CLASSES = "guessing each class as often at random"


def _accuracy_slopes(c: ClassCounts) -> Slopes:
    each = np.full(len(c.labels), 1 / c.total)
    return Slopes(each, -each * c.hits.sum() / c.total, 0 * each)


def _majority_slopes(c: ClassCounts) -> Slopes:
    commonest = np.arange(len(c.labels)) == (c.actual / c.total).round(12).argmax()
    return Slopes(0 * c.actual, (commonest - c.actual.max() / c.total) / c.total, 0 * c.actual)


OF_ACCURACY = OfClassCounts(
    lambda c: min(float(c.hits.sum()) / c.total, 1.0),
    _accuracy_slopes,
    lambda c: float(c.actual.max()) / c.total,
    shared.MAJORITY,
    is_accuracy=True,
    baseline_slopes=_majority_slopes,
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
        raise Undefined(shared.ONE_CLASS)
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
    return float(ratio(_excess(c)[0], _unlike_pairs(c.actual, c.predicted), shared.ALL_ONE_CLASS))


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
            raise Undefined(shared.ONE_CLASS)
        shares = ratio(shares, float(shares.sum()), shared.NEVER_PREDICTED)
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

    def chance_slopes(c: ClassCounts) -> Slopes:
        """The chain rule, through the hits that guessing would give."""
        actual, predicted = c.actual / c.total, c.predicted / c.total
        at = slopes(ClassCounts(c.labels, np.outer(c.actual, predicted)))
        on_actual = at.actual + at.hits * predicted - at.hits @ (actual * predicted)
        return Slopes(0 * actual, on_actual, at.predicted + at.hits * actual)

    def by_class(of: ClassTable, true_units: Array) -> ClassParts:
        c, (inverse, shares) = of.counts, parts(of.counts)
        # A weighted mean shows the scatter of its true classes, but not of the rarely predicted.
        units = true_units if not weighted else np.full(len(shares), np.inf)
        square = of.predicted.cells.square.reshape(c.table.shape).sum(axis=0)
        predicted = effective_units(c.predicted, square)
        return of_average(c.hits * inverse, shares, on_actual, units, predicted)

    return OfClassCounts(
        value,
        slopes,
        by_chance,
        RANDOM_CLASSES,
        remark=remark,
        baseline_slopes=chance_slopes,
        by_class=None if weighted and on_actual else by_class,
    )


def _mean_area(
    summary: ManyClasses, area: float, influence: Column, figures: Callable[[], ClassParts]
) -> Measure:
    areas, data = summary.areas(), summary.data
    found = Measure(area)
    if data.size.varies:
        spread, growth = spread_of(data, influence), data.size.rows_per_unit
        sizes = [
            (each.effective_positives / growth, each.effective_negatives / growth)
            for each in areas.by_class.values()
        ]
        found = roc_measure(area, spread.second * data.size.bessel, spread.degrees, sizes, data)
        found = found._replace(influence=influence)
    names = listed([quoted(label) for label in areas.left_out], 20)
    remark = f"leaves out {names}: no score, or never in the truth" if names else None
    test = PairedByClass(figures, paired_ranks)
    return found._replace(baseline=constant(0.5), remark=remark, test=test)


def _macro(summary: ManyClasses) -> Measure:
    areas = summary.areas()
    if not areas.by_class:
        why = "it needs two classes in the truth, and a score for one of them"
        return Measure(None, constant(0.5), Undefined(why))
    area = math.fsum(each.roc for each in areas.by_class.values()) / len(areas.by_class)
    each = {k: x.roc for k, x in areas.by_class.items()}
    return _mean_area(
        summary, area, areas.macro_influence, lambda: of_areas(areas.by_class, each, summary.units)
    )


ROC_AUC_MACRO = shared.roc_auc_macro(estimator=OfRanks(_macro))


def _hand_till(summary: ManyClasses) -> Measure:
    areas = summary.areas()
    if len(areas.by_class) < 2:
        why = "it needs two classes that are in the truth and have scores"
        return Measure(None, constant(0.5), Undefined(why))

    def figures() -> ClassParts:
        found = of_areas(
            areas.by_class, {k: areas.in_pairs[k] for k in areas.by_class}, summary.units
        )
        return found._replace(shares=2 * found.shares)  # each pair rests on both of its classes

    return _mean_area(summary, areas.hand_till, areas.hand_till_influence, figures)


ROC_AUC_HAND_TILL = Metric(
    name="roc_auc_hand_till", title="ROC-AUC (Hand-Till)", better="higher", bounds=(0, 1),
    question="How well do the scores tell each two classes apart?",
    formula="the mean over ordered pairs of classes of the ROC-AUC on those two classes' rows",
    example="Pairs with areas of 0.9, 0.9 and 0.6 give 0.8.",
    misleads="With many classes, one pair that cannot be told apart barely moves it.",
    estimator=OfRanks(_hand_till),
)  # fmt: skip


class _OfCostMatrix:
    against = "always answering the cheapest class"

    def measure(self, summary: ManyClasses, bounds: Bounds) -> Measure:
        counts, predicted = summary.table.counts, summary.predicted.column
        prices: np.ndarray = summary.task.settings.cost_matrix
        value = float((prices * counts.table).sum()) / counts.total
        mean = Mean(lambda block: prices[block["truth"], predicted(block)], value, counts.total)
        found = of_loss(mean, summary.data, positive=prices.min() >= 0)
        found = found._replace(perfect=float(counts.actual @ prices.min(axis=1)) / counts.total)
        of_rules = counts.actual @ prices / counts.total
        cheapest = prices[:, of_rules.argmin()]
        rule = Mean(lambda block: cheapest.take(block["truth"]), of_rules.min(), counts.total)
        return paired_by_rows(found, point(rule.value)._replace(influence=rule), summary.data)


METRICS = by_name(
    shared.accuracy(estimator=OF_ACCURACY),
    shared.balanced_accuracy(
        estimator=replace(
            class_average(1.0, weighted=False, fewest=2),
            baseline=lambda c: 1 / int((c.actual > 0).sum()),
            against="guessing",
            remark=lambda _: None,
            baseline_slopes=None,
        )
    ),
    shared.mcc(estimator=OfClassCounts(mcc, mcc_slopes, lambda c: 0, RANDOM_CLASSES)),
    shared.kappa(estimator=OfClassCounts(kappa, kappa_slopes, lambda c: 0, RANDOM_CLASSES)),
    shared.cost(estimator=_OfCostMatrix()),
    *shared.averages(OF_ACCURACY, class_average),
    ROC_AUC_MACRO,
    ROC_AUC_HAND_TILL,
    shared.LOG_LOSS,
    shared.BRIER,
)

"""The metrics of many classes."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from howgood.data.blocks import Column
from howgood.engine.metric import Metric, by_name
from howgood.stats.contrast import paired_t
from howgood.stats.losses import of_mean
from howgood.stats.measure import Bounds, Measure, Undefined, constant, point
from howgood.stats.moments import Mean, spread_of
from howgood.stats.units import bessel, has_spread
from howgood.tasks.classification import metrics as shared
from howgood.tasks.classification.area_intervals import OfRanks, roc_measure
from howgood.tasks.multiclass import agreement
from howgood.tasks.multiclass.agreement import OF_ACCURACY, RANDOM_CLASSES, class_average
from howgood.tasks.multiclass.counts import OfClassCounts
from howgood.tasks.multiclass.summary import ManyClasses
from howgood.wording import listed, quoted


def _mean_area(summary: ManyClasses, area: float, influence: Column) -> Measure:
    areas, data = summary.areas(), summary.data
    found = Measure(area)
    if has_spread(data.size):
        variance, growth = (
            spread_of(data, influence).second * bessel(data.size),
            data.size.rows_per_unit,
        )
        sizes = [
            (each.effective_positives / growth, each.effective_negatives / growth)
            for each in areas.by_class.values()
        ]
        found = replace(roc_measure(area, variance, sizes, data), influence=influence)
    names = listed([quoted(label) for label in areas.left_out], 20)
    remark = f"leaves out {names}: no score, or never in the truth" if names else None
    test = partial(paired_t, of_ranks=True)
    return replace(found, baseline=constant(0.5), remark=remark, test=test)


def _macro(summary: ManyClasses) -> Measure:
    areas = summary.areas()
    if not areas.by_class:
        why = "it needs two classes in the truth, and a score for one of them"
        return Measure(None, constant(0.5), Undefined(why))
    area = math.fsum(each.roc for each in areas.by_class.values()) / len(areas.by_class)
    return _mean_area(summary, area, areas.macro_influence)


ROC_AUC_MACRO = Metric(
    name="roc_auc_macro", title="ROC-AUC (macro)", better="higher", bounds=(0, 1),
    question="How well does each class's score set it apart from all the rest?",
    formula="the mean over classes of the ROC-AUC of that class against the rest",
    example="Classes with areas of 0.9, 0.8 and 0.7 give 0.8.",
    misleads="A large, easy class among the rest flatters every other class.",
    too_good=0.9999,
    estimator=OfRanks(_macro),
)  # fmt: skip


def _hand_till(summary: ManyClasses) -> Measure:
    areas = summary.areas()
    if len(areas.by_class) < 2:
        why = "it needs two classes that are in the truth and have scores"
        return Measure(None, constant(0.5), Undefined(why))
    return _mean_area(summary, areas.hand_till, areas.hand_till_influence)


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
        found = of_mean(value, mean, summary.data, positive=prices.min() >= 0)
        return replace(found, baseline=point((counts.actual @ prices).min() / counts.total))


METRICS = by_name(
    shared.accuracy(estimator=OF_ACCURACY),
    shared.balanced_accuracy(
        estimator=replace(
            class_average(1.0, weighted=False, fewest=2),
            baseline=lambda c: 1 / int((c.actual > 0).sum()),
            against="guessing",
            remark=lambda _: None,
        )
    ),
    shared.mcc(
        estimator=OfClassCounts(agreement.mcc, agreement.mcc_slopes, lambda c: 0, RANDOM_CLASSES)
    ),
    shared.kappa(
        estimator=OfClassCounts(
            agreement.kappa, agreement.kappa_slopes, lambda c: 0, RANDOM_CLASSES
        )
    ),
    shared.cost(estimator=_OfCostMatrix()),
    *shared.averages(OF_ACCURACY, class_average),
    ROC_AUC_MACRO,
    ROC_AUC_HAND_TILL,
    shared.LOG_LOSS,
    shared.BRIER,
)

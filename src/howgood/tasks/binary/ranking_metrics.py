"""The metrics of how well scores put the positives first."""

import math
from collections.abc import Callable

import numpy as np

from howgood.data.blocks import column_of, dot
from howgood.data.dataset import Dataset
from howgood.data.score_table import ScoreTable
from howgood.engine.metric import Metric
from howgood.records import Difference
from howgood.stats.cells import Together
from howgood.stats.contrast import paired_ranks, paired_spread, t_test
from howgood.stats.gains import correlation, paired_by_ends
from howgood.stats.intervals import critical, wilson
from howgood.stats.measure import Bounds, Measure, Undefined, constant
from howgood.stats.moments import Mean, blend
from howgood.stats.ranking import Place
from howgood.stats.small_classes import ClassParts, PairedByClass
from howgood.tasks.binary.summary import TwoClasses
from howgood.tasks.classification import area_intervals
from howgood.tasks.classification.area_intervals import (
    OfRanks,
    design_effect,
    roc_measure,
    scatter_of_area,
)
from howgood.tasks.classification.areas import Steps
from howgood.tasks.classification.metrics import NO_POSITIVES, ONE_CLASS

SAMPLE_SCORES = "Positives score 0.9 and 0.4, and negatives 0.6 and 0.2"


def _delong(
    a: Measure, b: Measure, value: float, data: Dataset, level: float, unseen: float = 0.0
) -> Difference | None:
    spread = paired_spread(a, b, data)
    if spread is None or (value and not spread.second):
        return None
    # For independent rows, DeLong's n - 1 is in the influences already.
    variance = spread.second * (data.size.bessel if data.grouped else 1.0) + unseen
    return t_test(value, variance, spread.degrees, level, data.method("paired DeLong"))


def _paired(
    summary: TwoClasses, area: float, test: Callable[..., Difference | None], scale: float = 1.0
) -> PairedByClass:
    """The whole of an area rests on either class. The metric is `scale` times as wide."""

    def figures() -> ClassParts:
        return ClassParts(area, scale, summary.units, scatter_of_area(area, summary.units))

    return PairedByClass(figures, test)


def _roc_auc(summary: TwoClasses) -> Measure:
    (areas, influence, _), data, chance = summary.areas(), summary.data, constant(0.5)
    if not areas.defined:
        return Measure(None, chance, Undefined(ONE_CLASS))
    if not data.size.varies:
        return Measure(areas.roc, chance)
    growth, degrees = design_effect(data, influence, areas.roc_variance)
    sizes = areas.effective_positives / growth, areas.effective_negatives / growth
    found = roc_measure(areas.roc, areas.roc_variance * growth, degrees, [sizes], data)
    test = _paired(summary, areas.roc, _delong)
    return found._replace(baseline=chance, influence=influence, test=test)


def gini(summary: TwoClasses) -> Measure:
    """The area from -1 to 1 in place of 0 to 1, with the same interval and the same test."""
    area = _roc_auc(summary)
    if area.value is None:
        return area._replace(baseline=constant(0.0))
    return area._replace(
        value=2 * area.value - 1,
        baseline=constant(0.0),
        test=_paired(summary, area.value, _delong, scale=2.0),
        interval=area.interval and area.interval_of(lambda end: 2 * end - 1),
        influence=area.influence and blend((2.0, area.influence)),
    )


ROC_AUC = Metric(
    name="roc_auc", title="ROC-AUC", better="higher", bounds=(0, 1),
    question="How often is a real case ranked ahead of a row that is not one?",
    formula="pairs of a positive and a negative in the right order / all such pairs; ties count "
    "half",
    example=f"{SAMPLE_SCORES}: 3 of the 4 pairs are in order, so 0.75.",
    misleads="It says nothing about any one threshold. With rare positives it can be high while "
    "most flags are false.",
    too_good=0.9999, symmetric=True,
    estimator=OfRanks(_roc_auc),
)  # fmt: skip


def _average_precision(summary: TwoClasses) -> Measure:
    (areas, _, influence), data = summary.areas(), summary.data
    rate = areas.positives / (areas.positives + areas.negatives)
    chance = Measure(rate, influence=Mean(column_of("truth"), rate, data.size.weight))
    if not areas.positives:
        return Measure(None, chance, Undefined(NO_POSITIVES))
    if not (areas.negatives and data.size.varies):
        return Measure(areas.precision if areas.negatives else 1.0, chance)
    by_row = areas.precision_variance
    if data.stratified:
        of_rate = float(np.square([rate, 1 - rate]) @ summary.by_class.square) / data.size.weight**2
        by_row, chance = max(by_row - areas.precision_with_rate**2 / of_rate, 0.0), constant(rate)
    growth, degrees = design_effect(data, influence, by_row)
    positives, negatives = areas.effective_positives / growth, areas.effective_negatives / growth
    # Where negatives weigh more, each one near the top costs that much more.
    heavier = (areas.negatives / negatives) / (areas.positives / positives)
    positives /= 1 + max(heavier - 1, 0) * areas.precision / 3
    variance = by_row * growth
    found = area_intervals.precision_measure(areas.precision, variance, degrees, positives, data)
    test = _paired(summary, areas.precision, paired_ranks)
    found = found._replace(influence=influence, test=test)
    if data.stratified:
        return _allowing_for_heavy_negatives(found, summary)._replace(baseline=chance)
    return _against_the_rate(found, variance, chance, summary)


def _allowing_for_heavy_negatives(found: Measure, summary: TwoClasses) -> Measure:
    """A sample's first negative comes late for all that it stands for, which flatters the top.

    The interval falls by what one more negative, above every row, would cost.
    """
    ranking, weight = summary.order, summary.by_class.weight
    extra, of_positive = summary.by_class.typical_weights().tolist()
    if ranking is None or extra <= of_positive:
        return found

    def lost(table: ScoreTable, place: Place) -> float:
        steps = Steps(table, place)
        flagged = steps.tp + steps.fp
        return dot(steps.gained * steps.tp, 1 / flagged - 1 / (flagged + extra - of_positive))

    fall = ranking.fold(lost, math.fsum) / float(weight[1])

    def interval(level: float) -> Bounds | None:
        ends, value = found.ends(level), found.value or 0.0
        kept = 1 - fall / value
        return ends and (ends[0] * kept, ends[1] * kept**0.5)

    return found._replace(interval=interval)


def _against_the_rate(
    found: Measure, variance: float, chance: Measure, summary: TwoClasses
) -> Measure:
    (areas, _, influence), data, rate = summary.areas(), summary.data, summary.shares[1]
    slopes = np.array([-rate, 1 - rate]) / data.size.weight
    known = summary.flagged and summary.flagged.table.together
    together = (
        known.by_truth() if known else Together.of(data, lambda b: b["truth"].view(np.uint8), 2)
    )
    of_rate = together.variance(slopes, summary.by_class.square)
    trials = float(rate * (1 - rate) / of_rate.value) if of_rate.value else 0.0
    if not trials:
        return found._replace(baseline=chance)

    def interval(level: float) -> Bounds:
        return wilson(rate * trials, trials, critical(level, of_rate.degrees))

    def find() -> float:
        apart = variance + of_rate.value - 2 * areas.precision_with_rate
        if data.dependent and influence and (spread := paired_spread(found, chance, data)):
            apart = spread.second * data.size.bessel
        return correlation(variance, of_rate.value, apart)

    return paired_by_ends(found, chance._replace(interval=interval), find)


AVERAGE_PRECISION = Metric(
    name="average_precision", title="Average precision", better="higher", bounds=(0, 1),
    question="Going down the list by score, how precise are the flags as each case is found?",
    formula="the mean, over the positives, of the precision at that positive's score",
    example=f"{SAMPLE_SCORES}: the positives come 1st and 3rd, so (1/1 + 2/3) / 2 = 0.83.",
    misleads="Its baseline is the share of positives, so it does not compare across data sets.",
    estimator=OfRanks(_average_precision),
)  # fmt: skip

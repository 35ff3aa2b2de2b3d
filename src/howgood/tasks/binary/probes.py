"""The metrics on which segments and times are judged."""

import math
from functools import partial

import numpy as np

from howgood.data.blocks import Array
from howgood.engine.metric import Metric
from howgood.engine.probe import Others, Probe, Series, against_chance, scaled_up
from howgood.engine.task import Evaluation
from howgood.stats.estimators import of_losses
from howgood.tasks.binary.metrics import RECALL, SPECIFICITY
from howgood.tasks.binary.ranking_metrics import ROC_AUC
from howgood.tasks.binary.summary import TwoClasses
from howgood.tasks.classification.area_intervals import OfRanks
from howgood.tasks.classification.probes import against_own_rule

_STEEPEST = 2.5
"""How far the log odds of catching a class may fall with those of the class: for calibrated
scores, about this much at a ROC-AUC of 0.68, and less at a higher one."""


def _log_odds(summary: TwoClasses, side: bool) -> list[float]:
    """Of a class, with their variance."""
    _, weight, square = summary.by_class
    if not weight.all():
        return [math.inf, 0.0]
    return [math.log(weight[int(side)] / weight[int(not side)]), float((square / weight**2).sum())]


def _where_rarer(own: Array, others: Others) -> float:
    """Where a class is rarer, honest scores lean away from it, so one threshold catches less."""
    if own[0] == math.inf:
        return others.mean
    odds, variances = others.traits.T
    # Segments of this class alone tell nothing of how much more often it comes.
    if not (mixed := np.isfinite(odds)).any():
        return 0.0
    rarer = np.maximum(odds - own[0] - np.sqrt(variances + own[1]), 0.0)[mixed]
    values, shares = others.values[mixed], others.shares[mixed]
    kept = np.exp(-_STEEPEST * rarer)
    return float(
        shares @ (values * kept / (1 - np.minimum(values, 0.999) * (1 - kept))) / shares.sum()
    )


def _mistakes_by_tick(evaluation: Evaluation[TwoClasses], side: bool) -> list[Series]:
    together = evaluation.summary.table()[0].together
    if together is None or together.by_tick is None:
        return []
    of_class = together.by_tick.reshape(-1, 2, 2)[:, int(side)]
    return [Series(of_class[:, int(not side)], of_class.sum(axis=1))]


def _of_class(metric: Metric, side: bool) -> Probe:
    return Probe(
        metric,
        least_difference=0.05,
        proportion=True,
        share=lambda summary: summary.shares[int(side)],
        traits=partial(_log_odds, side=side),
        expected=_where_rarer,
        series=partial(_mistakes_by_tick, side=side),
    )


def _of_probabilities(metric: Metric) -> Probe:
    """An honest loss grows with the baseline's, which is greatest where the classes are even."""
    loss = of_losses(metric.estimator)
    assert loss is not None
    return Probe(
        metric,
        least_ratio=1.15,
        least_units=29.5,
        traits=lambda summary: [np.nan_to_num(loss.baseline.losses(summary).mean(loss.loss).value)],
        expected=scaled_up,
    )


def probes(evaluation: Evaluation[TwoClasses], lead: str) -> list[Probe]:
    """Most leads move with a segment's share of positives, so others must show the cause."""
    task, measures = evaluation.task, evaluation.measures
    metric = task.metrics[lead]
    # Where ranking leads only because no cut was set, the default cut is reported, and judged too.
    unchosen = isinstance(metric.estimator, OfRanks) and not task.settings.lead
    ranking = Probe(ROC_AUC, 0.03, share=lambda summary: summary.shares[1])
    found = [
        each._replace(through_lead=not unchosen and each.metric is not metric)
        for each in (ranking, _of_class(RECALL, True), _of_class(SPECIFICITY, False))
    ]
    found += [_of_probabilities(metric)] if of_losses(metric.estimator) else []
    ranks = measures["roc_auc"].value is not None
    within = against_chance(ROC_AUC if ranks else task.metrics["balanced_accuracy"])
    found.append(against_own_rule(evaluation, lead) or within)
    return [each for each in found if measures[each.metric.name].value is not None]

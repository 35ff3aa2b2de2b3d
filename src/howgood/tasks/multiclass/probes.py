"""The metrics on which segments and times are judged."""

import math
from functools import partial

import numpy as np

from howgood.data.blocks import Array
from howgood.engine.metric import Metric
from howgood.engine.probe import Others, Probe, against_chance, scaled_up
from howgood.engine.task import Evaluation
from howgood.tasks.classification.area_intervals import OfRanks
from howgood.tasks.classification.probes import against_own_rule
from howgood.tasks.multiclass.summary import ManyClasses


def _classes_and_hits(summary: ManyClasses) -> list[float]:
    """The effective rows, each class's share of the weight, and the share that its hits have."""
    counts = summary.table.counts
    return [summary.data.size.units, *counts.actual / counts.total, *counts.hits / counts.total]


def _for_its_classes(own: Array, others: Others) -> float:
    """Accuracy falls where hard classes are commoner, and where no class is a safe guess."""
    mix, hits = np.split(own[1:], 2)
    mixes, their_hits = np.split(others.traits[:, 1:], 2, axis=1)
    seen = others.shares @ mixes
    by_class = np.where(seen > 0, mix * (others.shares @ their_hits) / seen, hits).sum()
    guessing = 1 - mixes.max(axis=1, keepdims=True)
    wrong = scaled_up(
        1 - mix.max(keepdims=True), Others(1 - others.values, others.shares, guessing)
    )
    return float(min(by_class, 1 - np.nan_to_num(wrong)))


def _for_another_mix(metric: Metric, own: Array, others: Others) -> float:
    """Any metric may move with the mix of classes, so the more that differs, the more is let by."""
    mix, mixes = np.split(own[1:], 2)[0], np.split(others.traits[:, 1:], 2, axis=1)[0]
    both = mix + mixes
    noise = np.sqrt(both / 2 * (1 / own[0] + 1 / others.traits[:, :1]))
    apart = np.maximum(np.abs(mix - mixes) - noise / 2, 0.0) / np.where(both > 0, both, 1.0)
    distance = float(others.shares @ (apart.sum(axis=1) / (both > 0).sum(axis=1)))
    if metric.direction > 0:
        return others.mean - 2 * distance
    return others.mean + abs(others.mean) * math.expm1(4 * distance)


def probes(evaluation: Evaluation[ManyClasses], lead: str) -> list[Probe]:
    metrics, traits = evaluation.task.metrics, _classes_and_hits
    metric, accuracy = metrics[lead], metrics["accuracy"]
    found = [Probe(accuracy, 0.03, proportion=True, traits=traits, expected=_for_its_classes)]
    if metric.estimator is not accuracy.estimator and evaluation.measures[lead].value is not None:
        own = Probe(
            metric, least_units=29.5, traits=traits, expected=partial(_for_another_mix, metric)
        )
        margin = (
            own._replace(least_difference=0.03)
            if metric.direction > 0
            else own._replace(least_ratio=1.15)
        )
        found = [found[0]._replace(through_lead=True), margin]
    # Kappa is 0 by chance in a segment of any size, but also for any model where it has one class.
    within = against_chance(metric if isinstance(metric.estimator, OfRanks) else metrics["kappa"])
    within = within._replace(share=lambda summary: float(np.count_nonzero(summary.shares) > 1))
    return [*found, against_own_rule(evaluation, lead) or within]

"""Classes that are grades, so that a near miss is better than a far one."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from howgood.data.blocks import Array, Block
from howgood.data.dataset import Dataset
from howgood.engine.metric import Metric, Needs
from howgood.engine.task import Evaluation
from howgood.stats.contrast import contrast
from howgood.stats.intervals import critical, on_logit_scale
from howgood.stats.measure import Bounds, Measure, Undefined, constant, point
from howgood.stats.moments import spread_of
from howgood.tasks.classification.metrics import ALL_ONE_CLASS
from howgood.tasks.multiclass.counts import ClassTable, OfClassCounts
from howgood.tasks.multiclass.metrics import RANDOM_CLASSES
from howgood.tasks.multiclass.order import whole_number_order
from howgood.tasks.multiclass.summary import ManyClasses
from howgood.wording import figures, quoted

_FEWEST_MISSES = 29.5
_ADDED = 0.5
"""Units of random guesses in the interval, so that to see no far miss does not rule one out."""


def distances(places: Sequence[int]) -> Array:
    """How many grades each cell of the confusion table is off."""
    return np.abs(np.subtract.outer(places, places))


def quadratic_kappa(of: ClassTable, places: Sequence[int]) -> Measure:
    counts, data, predicted = of.counts, of.data, of.predicted.column
    squared = distances(places) ** 2.0
    truths, guesses = counts.actual / counts.total, counts.predicted / counts.total
    of_truth, of_guess = squared @ guesses, truths @ squared
    seen, by_chance = float((squared * counts.table).sum()) / counts.total, float(truths @ of_truth)
    if not by_chance:
        return Measure(None, constant(0.0), Undefined(ALL_ONE_CLASS))
    if min(np.count_nonzero(truths), np.count_nonzero(guesses)) == 1:
        return constant(0.0)._replace(baseline=constant(0.0))
    share = seen / by_chance
    slopes = (share * (of_truth[:, None] + of_guess) - squared - seen) / by_chance
    of_random_guess, scale = float(truths @ slopes**2 @ guesses), 1 / counts.total

    def influence(block: Block) -> Array:
        found: Array = slopes[block["truth"], predicted(block)] * scale
        return found

    spread = cache(lambda: spread_of(data, influence))

    def interval(level: float) -> Bounds | None:
        """On Fisher's z scale, as for Lin's concordance, which this kappa equals."""
        if not data.size.varies:
            return None
        units = data.size.units
        variance = spread().second * data.size.bessel + of_random_guess * (_ADDED / units**2)
        centre = (share * units + _ADDED) / (units + _ADDED)
        t = critical(level, min(spread().degrees, max(units - 1, 1.0)))
        low, high = on_logit_scale(centre / 2, math.sqrt(variance) / 2, t)
        return 1 - 2 * high, 1 - 2 * low

    return point(1 - share, constant(0.0))._replace(
        method=data.method("delta method (Fisher's z)"), interval=interval, influence=influence
    )


class _OfGrades:
    against = RANDOM_CLASSES

    def measure(self, summary: ManyClasses, bounds: Bounds) -> Measure:
        places, remark = summary.task.settings.order
        return quadratic_kappa(summary.table, places)._replace(remark=remark)


KAPPA_QUADRATIC = Metric(
    name="kappa_quadratic", title="Quadratic kappa", better="higher", bounds=(-1, 1),
    question="How much closer to the true grade is it than chance, counting far misses for more?",
    formula="1 - mean squared distance in grades / the same for guessing each grade as often at "
    "random",
    example="Grades 1, 2 and 3 are predicted as 1, 3 and 3: 1 - (1/3) / (5/3) = 0.8.",
    misleads="It takes the steps between grades as equal, and rises with the spread of the true "
    "grades, so it does not compare across data sets.",
    needs=Needs("--order", "order", lambda settings: settings.order is not None),
    estimator=_OfGrades(),
)  # fmt: skip


def seem_ordered(summary: ManyClasses) -> bool:
    """Whether the classes are whole numbers, and the misses are far nearer than chance."""
    settings, counts = summary.task.settings, summary.table.counts
    if settings.order or settings.lead or settings.cost_matrix is not None:
        return False
    wrong = counts.table * ~np.eye(len(counts.labels), dtype=bool)
    if wrong.sum() / counts.total * summary.data.size.units < _FEWEST_MISSES:
        return False
    if not (order := whole_number_order(counts.labels)):
        return False
    by_chance = np.outer(wrong.sum(axis=1), wrong.sum(axis=0)) * ~np.eye(len(wrong), dtype=bool)
    squared = distances(order.places) ** 2.0
    seen, usual = ((squared * each).sum() / each.sum() for each in (wrong, by_chance))
    return bool(seen < 0.6 * usual)


def far_misses(
    winner: Evaluation[ManyClasses], rival: Evaluation[ManyClasses], lead: str, data: Dataset
) -> str | None:
    """Whole numbers may be grades, on which the model that is right more often may be the worse."""
    task, settings = winner.task, winner.task.settings
    blind_to_distance = isinstance(task.metrics[lead].estimator, OfClassCounts)
    if settings.order or settings.lead or not blind_to_distance:
        return None
    if not (order := whole_number_order(task.setup.classes)):
        return None
    ours, theirs = (quadratic_kappa(x.summary.table, order.places) for x in (winner, rival))
    if ours.value is None or theirs.value is None or ours.value >= theirs.value:
        return None
    high = contrast(ours, theirs, settings.confidence, data).high
    if high is None or high >= 0:
        return None
    worse, better = (
        figures(x.estimate(settings.confidence), share=False)[0] for x in (ours, theirs)
    )
    return (
        f"If the classes are grades, {quoted(rival.task.model.name)} is clearly closer (quadratic "
        f"kappa {better} against {worse}): pass --order numeric if they are, or --lead {lead} if "
        "not."
    )

"""Widen intervals where each held-out row also trained the models of the other folds.

A row's loss then depends on the other rows, and theirs on it. An interval from held-out rows counts
that once, and misses the covariance of the two directions. This is at most the variance that the
luck of training adds to the losses, so at worst the variance doubles.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from msgspec import structs
from scipy.special import stdtr, stdtrit

from howgood.data.dataset import Dataset
from howgood.engine.assessment import Assessment
from howgood.engine.metric import Metric
from howgood.records import Difference
from howgood.stats.contrast import contrast
from howgood.stats.estimators import of_losses
from howgood.stats.measure import Bounds, Measure
from howgood.stats.moments import Apart, spread_of
from howgood.validation.fit.fits import Run
from howgood.validation.fit.outputs import check_measure, check_metric, skill

_WIDENED = "widened for shared training rows"


def trains_both_ways(run: Run) -> bool:
    """Not so for a single hold-out or folds in time, where no row trains what tested it."""
    first, *rest = run.scheme.splits
    return any(
        np.isin(first.test, train).any() and np.isin(test, first.train).any()
        for train, test in rest
    )


def luck_of(run: Run) -> float:
    """The share of the skill seen in training that held-out rows do not bear out."""
    study = run.study
    # Less a standard error, or a score that is high by luck would narrow its own interval.
    ends = check_measure(study, run.held_out, with_units=True).bounds(0.68)
    if ends is None or run.in_training is None:
        return 1.0
    metric = check_metric(study, run.held_out)
    learned, kept = (skill(study, metric, value) for value in (run.in_training, ends[0]))
    # Fitted noise adds to R-squared in training and takes as much off it on held-out rows.
    lost = (learned - kept) / (2 if metric == "r2" else 1)
    return min(max(lost / learned, 0.0), 1.0) if learned > 0 else 1.0


def widened(found: Assessment[Any], run: Run, data: Dataset) -> Assessment[Any]:
    """`data` holds the columns that the measures' influences read."""
    if not trains_both_ways(run):
        return found
    luck, metrics = luck_of(run), found.task.metrics
    return _changed(found, lambda name, each: _widened(each, metrics[name], luck, data))


def with_wider_gains(found: Assessment[Any], run: Run) -> Assessment[Any]:
    """Once the baselines are settled. All of a paired gain's variance is owed to the model."""
    if not trains_both_ways(run):
        return found
    factor = math.sqrt(1 + luck_of(run))

    def wider(_: str, measure: Measure) -> Measure:
        plain, mark = measure.excess, measure.baseline.value if measure.baseline else None
        if plain is None or mark is None or measure.compared is None:
            return measure
        value = measure.compared - mark

        def excess(level: float) -> Bounds | None:
            ends = plain(level)
            return ends and (value + factor * (ends[0] - value), value + factor * (ends[1] - value))

        return measure._replace(excess=excess)

    return _changed(found, wider)


def _changed(found: Assessment[Any], change: Callable[[str, Measure], Measure]) -> Assessment[Any]:
    measures, expected = (
        {name: change(name, each) for name, each in some.items()}
        for some in (found.measures, found.expected)
    )
    return replace(found, measures=measures, expected=expected)


def _widened(measure: Measure, metric: Metric, luck: float, data: Dataset) -> Measure:
    @cache
    def factor() -> float:
        owed = _owed_to_model(measure, data) if of_losses(metric.estimator) else 1.0
        return math.sqrt(1 + luck * owed)

    def interval(level: float) -> Bounds | None:
        if (value := measure.value) is None or (ends := measure.ends(level)) is None:
            return None
        low, high = (value + factor() * (end - value) for end in ends)
        return max(low, metric.bounds[0]), min(high, metric.bounds[1])

    if measure.interval is None:
        return measure
    return measure._replace(interval=interval, method=f"{measure.method}, {_WIDENED}")


def for_comparison(found: Assessment[Any], run: Run) -> Assessment[Any]:
    """With paired tests at twice the variance: models may differ by the luck of training alone."""
    if not trains_both_ways(run):
        return found
    return _changed(found, lambda _, each: each._replace(test=_Doubled(each)))


@dataclass(frozen=True)
class _Doubled:
    plain: Measure

    def __call__(
        self, _: Measure, other: Measure, value: float, data: Dataset, level: float
    ) -> Difference | None:
        assert isinstance(other.test, _Doubled)
        found = contrast(self.plain, other.test.plain, level, data)
        if found.low is None or found.high is None:
            return found
        low, high = (value + math.sqrt(2) * (end - value) for end in (found.low, found.high))
        if p_value := found.p_uncorrected:
            # On few units the tails are Student's, and the test must agree with the interval.
            degrees = max(data.size.units - 1, 1.0)
            p_value = float(2 * stdtr(degrees, stdtrit(degrees, p_value / 2) / math.sqrt(2)))
        method = f"{found.method}, {_WIDENED}"
        return structs.replace(found, low=low, high=high, p_uncorrected=p_value, method=method)


def _owed_to_model(measure: Measure, data: Dataset) -> float:
    """The share of a loss's variance that a rule without a model would not have too."""
    ours, theirs = measure.influence, measure.baseline.influence if measure.baseline else None
    if ours is None or theirs is None:
        return 1.0
    beyond = spread_of(data, Apart(ours, theirs)).second
    whole = spread_of(data, ours).second
    return beyond / whole if beyond < whole else 1.0

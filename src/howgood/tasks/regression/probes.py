"""The metrics on which segments and times are judged."""

import math
from functools import partial

import numpy as np

from howgood.data.blocks import Array, Block, row_weight, total
from howgood.engine.probe import (
    Others,
    Probe,
    Series,
    against_fitted,
    against_picked,
    scaled_up,
    totals_by_tick,
)
from howgood.engine.task import Evaluation
from howgood.tasks.regression.metrics import MAE, MEDIAN_ABSOLUTE_ERROR, MSE, R2, RMSE
from howgood.tasks.regression.residuals import absolute, squared
from howgood.tasks.regression.summary import Amounts

_LEAST_RATIO = 1.15
_LEAST_UNITS = 9.5
_BREAKDOWN = 5.0
"""Errors have no ceiling, and an ordinary streak often costs a weak model its whole gain."""


def _size_and_spread(summary: Amounts, power: int) -> list[float]:
    """Of the truth: how far it lies from 0, and from its mean."""
    data, centre = summary.data, summary.of_mean.column(absolute)

    def of_block(block: Block) -> list[float]:
        distances = np.abs(block["truth"]), centre(block)
        return [total(x if power == 1 else x * x, row_weight(block)) for x in distances]

    return [float(each / data.size.weight) ** (1 / power) for each in data.summed(of_block)]


def _in_units_and_in_proportion(evaluation: Evaluation[Amounts]) -> list[Series]:
    """Busy times hide a breakdown in the first, and quiet times in the second."""
    data, residual = evaluation.data, evaluation.summary.of_model.column(absolute)
    losses, sizes = totals_by_tick(data, residual, lambda block: np.abs(block["truth"]))
    return [Series(losses, data.weight_by_tick), Series(losses, sizes)]


def _error_and_size(summary: Amounts) -> list[float]:
    return [math.sqrt(summary.of_model.mean(squared).value), _size_and_spread(summary, 2)[0]]


def _no_better_than_the_mean(own: Array, others: Others) -> float:
    """R-squared falls with the truth's spread, so the errors must be larger in proportion too."""
    error, size = others.shares @ others.traits
    return 0.0 if own[0] * size > _LEAST_RATIO * error * own[1] else -math.inf


def probes(evaluation: Evaluation[Amounts], lead: str) -> list[Probe]:
    metric = evaluation.task.metrics[lead]
    if evaluation.measures[lead].value is None or not metric.direction:
        metric = evaluation.task.metrics[MAE.name]
    # A score such as R-squared moves with the truth's spread, so the errors are judged instead.
    judged = RMSE if metric.name in (MSE.name, RMSE.name) or metric.direction > 0 else metric
    probe = Probe(judged, least_ratio=_LEAST_RATIO, least_units=_LEAST_UNITS, breakdown=_BREAKDOWN)
    if not judged.share:
        probe = probe._replace(
            traits=partial(_size_and_spread, power=2 if judged is RMSE else 1),
            expected=scaled_up,
            series=_in_units_and_in_proportion,
        )
    own = (
        against_picked(judged)
        if judged.name == MEDIAN_ABSOLUTE_ERROR.name
        else against_fitted(judged, 1)
    )
    # A model of means loses to each segment's median on MAE, without being any the worse.
    own = own if judged is RMSE else own._replace(excuse=against_fitted(RMSE, 1))
    of_r2 = Probe(
        R2,
        least_ratio=_LEAST_RATIO,
        least_units=_LEAST_UNITS,
        traits=_error_and_size,
        expected=_no_better_than_the_mean,
        series=lambda _: [],
    )
    return [probe, own, *[of_r2] * (metric.name == R2.name)]

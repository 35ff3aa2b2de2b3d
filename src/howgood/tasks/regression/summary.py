"""A model of amounts on some rows: its residuals, and those of the two constant baselines."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from howgood.data.blocks import column_of, row_weight, total
from howgood.data.dataset import Dataset
from howgood.data.rows import Block
from howgood.engine.task import Summary, Task
from howgood.records import ErrorProfile
from howgood.stats.estimators import Baseline, mean_losses
from howgood.stats.losses import Losses
from howgood.stats.measure import Bounds
from howgood.stats.quantiles import Quantiles
from howgood.tasks.regression.profile import error_profile
from howgood.tasks.regression.residuals import Residuals
from howgood.wording import number

MEAN = Baseline("always predicting the mean", lambda summary: summary.of_mean)
MEDIAN = Baseline("always predicting the median", lambda summary: summary.of_median)


@dataclass(frozen=True, kw_only=True)
class Amounts(Summary):
    key: str
    of_model: Losses[Residuals]
    of_mean: Losses[Residuals]
    of_median: Losses[Residuals]
    truth_range: Bounds
    prediction_range: Bounds

    def losses(self) -> Losses[Residuals]:
        return self.of_model

    def sameness(self) -> tuple[bool, str]:
        low, high = self.prediction_range
        return low == high, f"Every prediction is {number(low)}."

    @cached_property
    def profile(self) -> ErrorProfile | None:
        return error_profile(self) if self.task.in_full else None


def summarize(task: Task[Amounts], data: Dataset, key: str) -> Amounts:
    def of_block(block: Block) -> list[float]:
        truth, predicted = block["truth"], block[key]
        ends = [truth.min(), predicted.min(), truth.max(), predicted.max()]
        return [total(truth, row_weight(block)), *ends]

    def always(amount: float, baseline: Baseline) -> Losses[Residuals]:
        wanted = mean_losses(task.estimators, baseline)
        return Losses(data, lambda block: Residuals(block["truth"], amount), wanted, moments=False)

    sums, low, least, high, greatest = np.array(data.collect(of_block)).T
    truth_range = float(low.min()), float(high.max())
    # The mean of equal values is off by rounding, which must not pass for variation.
    mean = float(np.clip(sums.sum() / data.size.weight, *truth_range))
    return Amounts(
        task=task,
        data=data,
        key=key,
        of_model=Losses(
            data, lambda block: Residuals(block["truth"], block[key]), mean_losses(task.estimators)
        ),
        of_mean=always(mean, MEAN),
        of_median=always(Quantiles(data, column_of("truth")).median(), MEDIAN),
        truth_range=truth_range,
        prediction_range=(float(least.min()), float(greatest.max())),
    )

"""A model of amounts on some rows: its residuals, their shape, and the constant baselines."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from howgood.data import blocks
from howgood.data.blocks import Block, Column, row_weight, total
from howgood.data.dataset import Dataset, added, side_by_side
from howgood.engine.task import Summary, Task
from howgood.records import ErrorProfile
from howgood.stats.estimators import mean_losses
from howgood.stats.losses import Baseline, Losses
from howgood.stats.measure import Bounds, Measure, Undefined
from howgood.stats.moments import extremes, mean_of, widest
from howgood.stats.quantiles import Quantiles
from howgood.tasks.regression.bands import Bands
from howgood.tasks.regression.profile import error_profile, top_hundredth
from howgood.tasks.regression.rank_correlation import RankCorrelation, with_rank_correlation
from howgood.tasks.regression.residuals import Residuals, absolute, signed, unseen
from howgood.wording import number


def _mean(data: Dataset, _: int = 0) -> float:
    return mean_of(data, blocks.column_of("truth")).value


def _median(data: Dataset, _: int = 0) -> float:
    return Quantiles(data, blocks.column_of("truth")).median()


def _mean_of_logs(data: Dataset, _: int = 0) -> float:
    return float(np.expm1(mean_of(data, lambda block: np.log1p(block["truth"])).value))


MEAN = Baseline("always predicting the mean", lambda summary: summary.of_mean, _mean)
MEDIAN = Baseline("always predicting the median", lambda summary: summary.of_median, _median)
MEAN_OF_LOGS = Baseline(
    "always predicting the mean on the log scale", lambda summary: summary.of_logs, _mean_of_logs
)


@dataclass(frozen=True, kw_only=True)
class Amounts(Summary):
    key: str
    of_model: Losses[Residuals]
    rank_correlations: Mapping[str, Measure] = field(default_factory=dict)
    """By the key of the predictions, where a metric needs them."""

    def losses(self) -> Losses[Residuals]:
        return self.of_model

    @cached_property
    def _truths(self) -> tuple[float, Bounds]:
        """Their mean and their range, in one pass."""

        def of_block(block: Block) -> tuple[float, Bounds]:
            truth = block["truth"]
            return total(truth, row_weight(block)), (float(truth.min()), float(truth.max()))

        summed, span = self.data.fold(of_block, side_by_side(added, widest))
        return float(summed) / self.data.size.weight, span

    @property
    def truth_range(self) -> Bounds:
        return self._truths[1]

    @cached_property
    def prediction_range(self) -> Bounds:
        return extremes(self.data, blocks.column_of(self.key))

    @cached_property
    def bands(self) -> Bands:
        if not self.task.model.quantiles:
            raise Undefined("it needs predicted quantiles", "input")
        return Bands(self.data, self.task.model.quantiles, *self.usual_band())

    def usual_band(self) -> tuple[Column | None, Column | None]:
        """What the baseline's quantiles lie around, and what stretches them. None: 0, and 1."""
        return None, None

    @cached_property
    def of_mean(self) -> Losses[Residuals]:
        # The mean of equal values is off by rounding, which must not pass for variation.
        return self._always(float(np.clip(self._truths[0], *self.truth_range)))

    @cached_property
    def of_median(self) -> Losses[Residuals]:
        return self._always(_median(self.data))

    @cached_property
    def of_logs(self) -> Losses[Residuals]:
        return self._always(float(np.clip(_mean_of_logs(self.data), *self.truth_range)))

    def _always(self, amount: float) -> Losses[Residuals]:
        return Losses(self.data, lambda block: Residuals(block["truth"], amount))

    def sameness(self) -> tuple[bool, str]:
        low, high = self.prediction_range
        return low == high, f"Every prediction is {number(low)}."

    @cached_property
    def profile(self) -> ErrorProfile | None:
        return error_profile(self) if self.task.in_full else None


def with_rank_correlations(
    task: Task[Any], data: Dataset, estimators: Iterable[object], *keys: str
) -> tuple[Dataset, dict[str, Measure]]:
    found: dict[str, Measure] = {}
    if any(isinstance(each, RankCorrelation) for each in estimators):
        for key in dict.fromkeys(keys):
            data, found[key] = with_rank_correlation(data, key, task.key(f"ranks of {key}"))
    return data, found


def summarize(task: Task[Amounts], data: Dataset, key: str) -> Amounts:
    wanted = mean_losses(task.estimators) | {signed: None}
    data, correlations = with_rank_correlations(task, data, task.estimators, key)
    losses = Losses(data, lambda b: Residuals(b["truth"], b[key]), wanted, unseen=unseen)
    if task.in_full and not data.weighted:
        losses.quantiles(absolute).later.append(top_hundredth(data.size.rows)[1])
    return Amounts(task=task, rank_correlations=correlations, data=data, key=key, of_model=losses)

"""A forecast on some rows, beside the naive forecast to beat."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from howgood.data.blocks import Array, Block, Column, column_of, total
from howgood.data.dataset import Dataset
from howgood.records import Forecast
from howgood.stats.losses import Baseline, Loss, Losses
from howgood.stats.moments import mean_of
from howgood.tasks.regression.residuals import Residuals, squared, unseen
from howgood.tasks.regression.summary import Amounts

if TYPE_CHECKING:
    from howgood.tasks.forecast.task import Forecasting

NAIVE = Baseline("the best naive forecast", lambda summary: summary.of_naive, lambda *_: None)
_FAR_BETTER = 0.1
_LEAST_WIDTH = 0.01
_MANY_ROWS = 100_000


@dataclass(frozen=True, kw_only=True)
class Forecasts(Amounts):
    task: "Forecasting"
    naive: str
    """The baseline's key. Where some rows lack it, it is the model's own: see `matched`."""
    records: dict[str, Forecast] = field(default_factory=dict)
    """By lead metric."""

    @property
    def complete(self) -> bool:
        return self.naive != self.key

    @cached_property
    def matched(self) -> "Forecasts | None":
        """The same on the rows that have the naive forecast, if any do."""
        if self.complete or (naive := self.task.naive) not in self.data.keys:
            return self if self.complete else None
        rows = self.data.only(self.task.inputs).where(lambda block: ~np.isnan(block[naive or ""]))
        return self.task.summarize(rows) if rows.stored else None

    @property
    def rows_with_baseline(self) -> int:
        return self.matched.data.size.rows if self.matched else 0

    def losses(self) -> Losses[Residuals]:
        """On many rows, the pass over those that have the naive forecast serves for all too."""
        matched, own = self.matched, self.of_model
        if (
            not (self.complete or own.means or own.halves)
            and matched
            and self.data.stored >= _MANY_ROWS
        ):
            naive = self.task.naive or ""
            rest = self.data.only(self.task.inputs).where(lambda block: np.isnan(block[naive]))
            own.halves = (
                matched.of_model.beside_baselines(matched),
                losses_of(rest, self.key, own.together),
            )
        return own

    @cached_property
    def of_naive(self) -> Losses[Residuals]:
        return losses_of(self.data, self.naive) if self.complete else self.of_model

    @cached_property
    def as_model(self) -> Amounts:
        """The naive forecast, as if it were the model."""
        found = Amounts(
            task=self.task,
            data=self.data,
            key=self.naive,
            of_model=self.of_naive,
            rank_correlations=self.rank_correlations,
        )
        vars(found)["of_mean"] = self.of_mean
        return found

    def usual_band(self) -> tuple[Column | None, Column | None]:
        """The model's band shows which rows are harder; a band of one width would be too easy."""
        quantiles = self.task.model.quantiles
        low, high = quantiles[0][1], quantiles[-1][1]

        def width(block: Block) -> Array:
            found: Array = abs(block[high] - block[low])
            return found

        least = _LEAST_WIDTH * mean_of(self.data, width).value
        return column_of(self.naive), (lambda block: width(block) + least) if least else None

    def easily_perfect(self) -> str | None:
        if (both := self.matched) is None:
            return None
        ours, theirs = (each.mean(squared).value for each in (both.of_model, both.of_naive))
        if ours < _FAR_BETTER**2 * theirs:
            return None
        return "R-squared is nearly 1, but a naive forecast comes about as near."


def losses_of(
    data: Dataset, key: str, together: Mapping[Loss[Residuals], Baseline | None] = {}
) -> Losses[Residuals]:
    def view(block: Block) -> Residuals:
        return Residuals(block["truth"], block[key], block)

    return Losses(data, view, together, unseen=unseen if together else None)


def lacks_none(data: Dataset, key: str | None) -> bool:
    return key in data.keys and not data.fold(lambda b: total(np.isnan(b[key or ""]), None), any)

"""A model of amounts on some rows: its residuals, their shape, and the constant baselines."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from howgood.data import blocks
from howgood.data.blocks import Array, Block, Column, row_count, row_weight, sums_by, times, total
from howgood.data.dataset import Dataset
from howgood.engine.task import Summary, Task
from howgood.records import Density, ErrorProfile, Histogram, SizeBin
from howgood.stats.estimators import Baseline, Losses, mean_losses
from howgood.stats.grids import bin_of, merged_evenly, round_edges
from howgood.stats.intervals import symmetric
from howgood.stats.measure import Bounds, Measure, constant
from howgood.stats.moments import extremes
from howgood.stats.quantiles import NUDGE, Quantiles
from howgood.wording import number

_FINE_BINS = 2048
_SIZE_BINS = 5


class Residuals(NamedTuple):
    """What a loss sees of some rows. A baseline's prediction is one number."""

    truth: Array
    prediction: Array | float

    @property
    def residual(self) -> Array:
        """A new array, which NumPy reuses for an operator's result, though not for `np.abs`."""
        return self.prediction - self.truth


def signed(rows: Residuals) -> Array:
    return rows.residual


def absolute(rows: Residuals) -> Array:
    return abs(rows.residual)


def squared(rows: Residuals) -> Array:
    return rows.residual**2


def _mean(data: Dataset, _: int = 0) -> float:
    sums = data.collect(lambda block: total(block["truth"], row_weight(block)))
    return float(np.sum(sums)) / data.size.weight


def _median(data: Dataset, _: int = 0) -> float:
    return Quantiles(data, blocks.column_of("truth")).median()


MEAN = Baseline("always predicting the mean", lambda summary: summary.of_mean, _mean)
MEDIAN = Baseline("always predicting the median", lambda summary: summary.of_median, _median)


@dataclass(frozen=True, kw_only=True)
class Amounts(Summary):
    key: str
    of_model: Losses[Residuals]
    truth_range: Bounds
    prediction_range: Bounds

    def losses(self) -> Losses[Residuals]:
        return self.of_model

    @cached_property
    def of_mean(self) -> Losses[Residuals]:
        # The mean of equal values is off by rounding, which must not pass for variation.
        return self._always(float(np.clip(_mean(self.data), *self.truth_range)), MEAN)

    @cached_property
    def of_median(self) -> Losses[Residuals]:
        return self._always(_median(self.data), MEDIAN)

    def _always(self, amount: float, baseline: Baseline) -> Losses[Residuals]:
        wanted = mean_losses(self.task.estimators, baseline)
        return Losses(self.data, lambda b: Residuals(b["truth"], amount), wanted, moments=False)

    def sameness(self) -> tuple[bool, str]:
        low, high = self.prediction_range
        return low == high, f"Every prediction is {number(low)}."

    @cached_property
    def profile(self) -> ErrorProfile | None:
        return _profile(self) if self.task.in_full else None


def summarize(task: Task[Amounts], data: Dataset, key: str) -> Amounts:
    wanted = mean_losses(task.estimators)
    return Amounts(
        task=task,
        data=data,
        key=key,
        of_model=Losses(data, lambda block: Residuals(block["truth"], block[key]), wanted),
        truth_range=extremes(data, blocks.column_of("truth")),
        prediction_range=extremes(data, blocks.column_of(key)),
    )


def _profile(summary: Amounts) -> ErrorProfile | None:
    data, key, losses = summary.data, summary.key, summary.of_model
    error, weight_unit = losses.column(signed), summary.task.setup.weight_unit
    bias, mae, mse = (losses.mean(each).value for each in (signed, absolute, squared))
    low, high = summary.prediction_range
    widest = min(low, summary.truth_range[0]), max(high, summary.truth_range[1])
    if not math.isfinite(mse) or max(map(abs, widest)) > 1e150:
        return None
    rows = data.size.rows
    top_rows = math.ceil(rows / 100)
    sizes = Quantiles(data, losses.column(absolute), weighted=False)
    (least_top,) = sizes.at([(rows - top_rows + 1) / rows - NUDGE])
    grid, spans = round_edges(*widest, 40), round_edges(-least_top, least_top, 30)
    sides, bars = len(grid) - 1, len(spans) - 1

    def size_bin(block: Block) -> Array:
        return bin_of(block[key], low, high, _FINE_BINS)

    def of_block(block: Block) -> tuple[Array, ...]:
        found, weight, count = error(block), row_weight(block), row_count(block)
        cell = bin_of(block[key], grid[0], grid[-1], sides)
        cell *= sides
        cell += bin_of(block["truth"], grid[0], grid[-1], sides)
        density = sums_by(cell, weight, sides * sides)
        histogram = sums_by(bin_of(found, spans[0], spans[-1], bars), weight, bars)

        at = np.flatnonzero((found >= least_top) | (found <= -least_top))
        large = times(found[at] ** 2, None if weight is None else weight[at])
        beyond, counts = np.abs(found[at]) > least_top, None if count is None else count[at]
        top = [[total(side, counts), large[side].sum()] for side in (beyond, ~beyond)]

        found -= bias
        fine, squares = size_bin(block), blocks.square(block)
        amounts = [count, times(block[key], weight), times(found, weight)]
        amounts.append(times(found * found, squares))
        if "weight" in block:
            amounts += [weight, squares, times(found, squares)]
        by_size = [sums_by(fine, each, _FINE_BINS) for each in amounts]
        return density, histogram, np.array(top), np.array(by_size)

    density, histogram, top, fine = (
        np.sum(each, axis=0) for each in zip(*data.collect(of_block), strict=True)
    )
    (rows_beyond, loss_beyond), (rows_tied, loss_tied) = top.tolist()
    top_loss = loss_beyond + loss_tied * (top_rows - rows_beyond) / rows_tied
    filled = np.flatnonzero(density).tolist()
    return ErrorProfile(
        rmse_to_mae=math.sqrt(mse) / mae if mae else None,
        top_rows=top_rows,
        top_share=min(top_loss / (mse * data.size.weight), 1.0) if mse else None,
        by_size=_by_size(summary, fine, size_bin),
        histogram=Histogram(
            edges=tuple(spans.tolist()), counts={"error": tuple((histogram * weight_unit).tolist())}
        ),
        density=Density(
            edges=tuple(grid.tolist()),
            cells=tuple((*divmod(at, sides), float(density[at] * weight_unit)) for at in filled),
        ),
    )


def _by_size(summary: Amounts, fine: Array, size_bin: Column) -> tuple[SizeBin, ...]:
    """Residuals in `fine` are measured from the overall bias, to keep their variance accurate."""
    data, level = summary.data, summary.task.settings.confidence
    residual = summary.of_model.column(signed)
    starts = merged_evenly(fine[0], _SIZE_BINS)
    rows, predicted, first, second, *of_weights = np.add.reduceat(fine, starts, axis=1)
    weight, squares, first_squared = of_weights or (rows, rows, first)
    offset = first / weight
    variance = np.maximum(second - 2 * offset * first_squared + offset**2 * squares, 0)
    units, bias = weight**2 / squares, offset + summary.of_model.mean(signed).value
    if data.grouped:
        merged = np.searchsorted(starts, np.arange(_FINE_BINS), side="right") - 1

        def deviation(block: Block) -> tuple[Array, Array]:
            bins = merged.take(size_bin(block))
            return bins, times(residual(block) - bias.take(bins), row_weight(block))

        parts = data.group_totals(deviation, len(starts), lambda t: np.square(t).sum(axis=0))
        variance = np.maximum(variance, np.sum(parts, axis=0))
        units = np.minimum(units, data.size.units)

    def one(i: int) -> SizeBin:
        value, mean, degrees = float(bias[i]), float(predicted[i] / weight[i]), float(units[i]) - 1
        error = math.sqrt(variance[i] * units[i] / max(degrees, 0.5)) / weight[i]
        interval = symmetric(value, error, degrees) if degrees > 0.5 else None
        found = Measure(value, constant(0.0), method=data.method("t"), interval=interval)
        return SizeBin(
            rows=round(rows[i]), predicted=mean, actual=mean - value, bias=found.estimate(level)
        )

    return tuple(map(one, range(len(starts))))

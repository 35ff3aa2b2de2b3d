"""The shape of a regression's residuals, and their bias by the size of the prediction."""

import math
from typing import TYPE_CHECKING

import numpy as np

from howgood.data import blocks
from howgood.data.blocks import (
    TICKS,
    Array,
    Block,
    Column,
    row_count,
    row_weight,
    scatterer,
    times,
    total,
)
from howgood.data.dataset import added, side_by_side
from howgood.records import Density, ErrorProfile, Histogram, SizeBin
from howgood.stats.grids import bin_of, merged_evenly, round_edges
from howgood.stats.intervals import symmetric
from howgood.stats.measure import Measure, constant
from howgood.stats.quantiles import NUDGE, Quantiles
from howgood.stats.streaks import Variance, in_time
from howgood.tasks.regression.residuals import absolute, signed, squared

if TYPE_CHECKING:
    from howgood.tasks.regression.summary import Amounts

_FINE_BINS = 2048
_SIZE_BINS = 5
_WILD = 1e6


def top_hundredth(rows: int) -> tuple[int, float]:
    """How many rows that is, and the share of all up to the least of them."""
    top = math.ceil(rows / 100)
    return top, (rows - top + 1) / rows - NUDGE


def error_profile(summary: "Amounts") -> ErrorProfile | None:
    data, key, losses = summary.data, summary.key, summary.of_model
    error, weight_unit = losses.column(signed), summary.task.setup.weight_unit
    bias, mae, mse = (losses.mean(each).value for each in (signed, absolute, squared))
    low, high = summary.prediction_range
    widest = min(low, summary.truth_range[0]), max(high, summary.truth_range[1])
    if not math.isfinite(mse) or max(map(abs, widest)) > 1e150:
        return None
    top_rows, share = top_hundredth(data.size.rows)
    sizes = losses.quantiles(absolute)
    if data.weighted:
        sizes = Quantiles(data, sizes.values, weighted=False)
    (least_top,) = sizes.at([share])
    grid, spans = round_edges(*widest, 40), round_edges(-least_top, least_top, 30)
    sides, bars = len(grid) - 1, len(spans) - 1

    # One wild row may set the bias, and would then round the other rows' residuals away.
    centre = min(max(bias, -least_top), least_top)
    wild = max(map(abs, widest)) > _WILD * least_top

    def size_bin(block: Block) -> Array:
        return bin_of(block[key], low, high, _FINE_BINS)

    def of_block(block: Block) -> tuple[Array, ...]:
        found, weight, count = error(block), row_weight(block), row_count(block)
        cell = bin_of(block[key], grid[0], grid[-1], sides)
        cell *= sides
        cell += bin_of(block["truth"], grid[0], grid[-1], sides)
        density = scatterer(cell, sides * sides)(weight)
        histogram = scatterer(bin_of(found, spans[0], spans[-1], bars), bars)(weight)

        at = np.flatnonzero((found >= least_top) | (found <= -least_top))
        large = times(found[at] ** 2, None if weight is None else weight[at])
        beyond, counts = np.abs(found[at]) > least_top, None if count is None else count[at]
        top = [[total(side, counts), large[side].sum()] for side in (beyond, ~beyond)]

        found -= centre
        fine, squares = size_bin(block), blocks.square(block)
        amounts = [count, times(block[key], weight), times(found, weight)]
        amounts.append(times(found * found, squares))
        if "weight" in block:
            amounts += [weight, squares, times(found, squares)]
        amounts += [times(block["truth"], weight)] if wild else []
        by_size = [*map(scatterer(fine, _FINE_BINS), amounts)]
        return density, histogram, np.array(top), np.array(by_size)

    density, histogram, top, fine = data.fold(of_block, side_by_side(added))
    (rows_beyond, loss_beyond), (rows_tied, loss_tied) = top.tolist()
    top_loss = loss_beyond + loss_tied * (top_rows - rows_beyond) / rows_tied
    filled = np.flatnonzero(density).tolist()
    return ErrorProfile(
        rmse_to_mae=math.sqrt(mse) / mae if mae else None,
        top_rows=top_rows,
        top_share=min(top_loss / (mse * data.size.weight), 1.0) if mse else None,
        by_size=_by_size(summary, fine, size_bin, centre, wild),
        histogram=Histogram(
            edges=tuple(spans.tolist()), counts={"error": tuple((histogram * weight_unit).tolist())}
        ),
        density=Density(
            edges=tuple(grid.tolist()),
            cells=tuple((*divmod(at, sides), float(density[at] * weight_unit)) for at in filled),
        ),
    )


def _by_size(
    summary: "Amounts", fine: Array, size_bin: Column, centre: float, wild: bool
) -> tuple[SizeBin, ...]:
    """Residuals in `fine` are measured from the `centre`, to keep their variance accurate.

    Beside `wild` values, a prediction less its residual is no guide to the truth, which comes last.
    """
    data, level = summary.data, summary.task.settings.confidence
    residual = summary.of_model.column(signed)
    starts = merged_evenly(fine[0], _SIZE_BINS)
    rows, predicted, first, second, *of_weights = np.add.reduceat(fine, starts, axis=1)
    truths = of_weights.pop() if wild else None
    weight, squares, first_squared = of_weights or (rows, rows, first)
    offset = first / weight
    variance = np.maximum(second - 2 * offset * first_squared + offset**2 * squares, 0)
    units, bias = weight**2 / squares, offset + centre
    merged = np.searchsorted(starts, np.arange(_FINE_BINS), side="right") - 1
    count, by_row, by_tick = len(starts), variance, None

    def deviation(block: Block) -> tuple[Array, Array]:
        bins = merged.take(size_bin(block))
        return bins, times(residual(block) - bias.take(bins), row_weight(block))

    def at_ticks(block: Block) -> Array:
        slots = merged.take(size_bin(block)) * TICKS + block["tick"]
        amounts = times(residual(block), row_weight(block)), row_weight(block)
        return np.array([np.bincount(slots, each, count * TICKS) for each in amounts])

    if data.grouped:
        parts = data.group_totals(deviation, count, lambda t: np.square(t).sum(axis=0))
        variance = np.maximum(variance, np.sum(parts, axis=0))
        units = np.minimum(units, data.size.units)
    if data.timed:
        by_tick = data.summed(at_ticks).reshape(2, count, TICKS)

    def one(i: int) -> SizeBin:
        value, mean, degrees = float(bias[i]), float(predicted[i] / weight[i]), float(units[i]) - 1
        spread = Variance(float(variance[i] * units[i]) / max(degrees, 0.5), degrees)
        if by_tick is not None:
            spread = in_time(
                spread.value, float(by_row[i]), by_tick[0, i], by_tick[1, i], data.size
            )
        error, degrees = math.sqrt(spread.value) / weight[i], min(degrees, spread.degrees)
        interval = symmetric(value, error, degrees) if degrees > 0.5 else None
        found = Measure(value, constant(0.0), method=data.method("t"), interval=interval)
        actual = mean - value if truths is None else float(truths[i] / weight[i])
        return SizeBin(
            rows=round(rows[i]), predicted=mean, actual=actual, bias=found.estimate(level)
        )

    return tuple(map(one, range(len(starts))))

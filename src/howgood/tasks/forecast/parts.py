"""Mean errors by horizon or period, from each part's totals at each tick.

Series move together, so a part's rows at one time count as one. That also spares copying the rows.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from howgood.data.blocks import TICKS, Array, Block, Column, adder, column_of, row_weight, times
from howgood.data.dataset import Dataset
from howgood.data.local import LocalDataset
from howgood.engine.task import Evaluation, Part, measure
from howgood.stats.estimators import MeanOf, Transformed
from howgood.stats.losses import Loss, Losses
from howgood.tasks.forecast.metrics import OnMatchedRows
from howgood.tasks.regression.residuals import Residuals, absolute, signed, squared

_OF_RESIDUAL: dict[Loss[Residuals], Callable[[Array], Array]] = {
    signed: np.asarray,
    absolute: np.abs,
    squared: np.square,
}
_MANY_SERIES = 100
"""Fewer are evaluated row by row, which can see a heavy tail."""


def _loss_of(estimator: Any) -> Loss[Residuals] | None:
    inner = estimator.of if isinstance(estimator, OnMatchedRows) else None
    inner = inner.of if isinstance(inner, Transformed) else inner
    return inner.loss if isinstance(inner, MeanOf) and inner.loss in _OF_RESIDUAL else None


class _Given(Losses[Any]):
    """Losses that are columns already, under `whose` and the loss's name."""

    def __init__(self, data: Dataset, whose: str) -> None:
        super().__init__(data, lambda block: block)
        self.whose = whose

    def column(self, loss: Loss[Any]) -> Column:
        return column_of(self.whose + loss.__name__)


@dataclass(frozen=True)
class _Cells:
    """A summary with a row for each tick, so far as the estimators of means read one."""

    data: Dataset
    of_model: Losses[Any]
    of_naive: Losses[Any]
    complete: bool
    matched: "_Cells | None"

    def losses(self) -> Losses[Any]:
        return self.of_model


def parts_by_tick(
    found: Evaluation[Any], names: Sequence[str], code: Column, count: int
) -> list[Part | None] | None:
    """None unless there are many series, each metric is a mean loss, and only time ties rows."""
    task, data = found.summary.task, found.data
    metrics = [task.metrics[name] for name in names]
    losses = [loss for each in metrics if (loss := _loss_of(each.estimator))]
    plain = data.timed and not (data.grouped or found.rule) and len(losses) == len(names)
    if not (plain and task.naive and task.arranged.series >= _MANY_SERIES):
        return None
    sums = _sums(data, code, count, (found.summary.key, task.naive), losses)
    keys = [whose + loss.__name__ for loss in losses for whose in "01"]

    def cells(totals: Array, matched: _Cells | None, *, complete: bool) -> _Cells | None:
        ticks = np.flatnonzero(totals[0])
        rows, weight, reach, *of_losses = totals[:, ticks]
        block: Block = dict(zip(keys, of_losses / weight, strict=True))
        block |= {"truth": rows, "weight": weight, "tick": ticks, "reach": np.ceil(reach / rows)}
        ours = _Given(LocalDataset(block), "0")
        theirs = _Given(ours.data, "1") if complete else ours
        return _Cells(ours.data, ours, theirs, complete, matched) if len(ticks) else None

    def part(having: Array, lacking: Array) -> Part | None:
        summary: Any = cells(having, None, complete=True)
        if lacking[0].any():
            summary = cells(having + lacking, summary, complete=False)
        rows, without = round(having[0].sum()), round(lacking[0].sum())
        return summary and Part(rows + without, rows, summary.data, measure(summary, metrics))

    return [part(sums[:, index], sums[:, count + index]) for index in range(count)]


def _sums(
    data: Dataset, code: Column, count: int, keys: tuple[str, str], losses: list[Loss[Residuals]]
) -> Array:
    """Rows, weight, reach and losses, by part and tick. Rows without a baseline come last."""
    size = 2 * count * TICKS

    def of_block(block: Block) -> Array:
        cells = code(block).astype(np.int32)
        cells *= TICKS
        cells += block["tick"]
        ours, theirs = (block[key] - block["truth"] for key in keys)
        cells[lacking := np.flatnonzero(np.isnan(theirs))] += count * TICKS
        theirs[lacking] = 0
        add_up, weight = adder(cells, size), row_weight(block)
        sums = np.empty((3 + 2 * len(losses), size))
        sums[0] = add_up(None)
        sums[1] = sums[0] if weight is None else add_up(weight)
        sums[2] = add_up(block["reach"].astype(np.float64)) if "reach" in block else 0
        amounts = (_OF_RESIDUAL[loss](each) for loss in losses for each in (ours, theirs))
        for row, each in enumerate(amounts, 3):
            sums[row] = add_up(times(each, weight))
        return sums

    return data.summed(of_block).reshape(-1, 2 * count, TICKS)

"""Divide the rows' times into a few hundred ticks, so that any number of times costs the same."""

from typing import NamedTuple

import numpy as np

from howgood.data.blocks import TICKS, Array, Block, column_of, row_count
from howgood.data.dataset import Dataset
from howgood.stats.grids import bin_of
from howgood.stats.moments import extremes

_CELLS = 1 << 14
_STRAY_SHARE = 0.1


class _Grid(NamedTuple):
    """Equal cells of time, and the rows in each."""

    first: float
    last: float
    rows: Array

    @staticmethod
    def of(data: Dataset, first: float, last: float) -> "_Grid":
        def count(block: Block) -> Array:
            return np.bincount(bin_of(block["time"], first, last, _CELLS), row_count(block), _CELLS)

        return _Grid(first, last, data.summed(count))

    @property
    def filled(self) -> int:
        return int(np.count_nonzero(self.rows))

    def closer(self, data: Dataset) -> "_Grid":
        """Without stray times, such as a stand-in of 1970, that squeeze the rest together."""
        if self.filled >= TICKS:
            return self
        reached = np.cumsum(self.rows)
        low, high = np.searchsorted(
            reached, reached[-1] * np.array([_STRAY_SHARE, 1 - _STRAY_SHARE])
        )
        span, cell = high + 1 - low, (self.last - self.first) / _CELLS
        if span > _CELLS // 64:
            return self
        closer = _Grid.of(
            data, self.first + (low - span) * cell, self.first + (high + 1 + span) * cell
        )
        return closer.closer(data) if closer.filled > self.filled else self


class Clock(NamedTuple):
    """Gives the rows of one table their ticks. Gaps in time are closed up."""

    first: float = 0.0
    last: float = 0.0
    ticks: Array | None = None
    """For each cell; None where there are not two times."""

    @property
    def length(self) -> int:
        return 1 if self.ticks is None else int(self.ticks[-1]) + 1

    def at(self, times: Array) -> Array:
        assert self.ticks is not None
        return self.ticks.take(bin_of(times, self.first, self.last, _CELLS))

    def ticked(self, rows: Dataset) -> Dataset:
        if self.ticks is None:
            return rows
        return rows.derive(lambda block: {"tick": self.at(block["time"])})


def clock_for(data: Dataset) -> Clock:
    if "time" not in data.keys:
        return Clock()
    first, last = extremes(data, column_of("time"))
    if not 0 < last - first < np.inf:
        return Clock()
    grid = _Grid.of(data, first, last).closer(data)
    places = np.maximum(np.cumsum(grid.rows > 0) - 1, 0)
    ticks = (places * min(TICKS, grid.filled) // grid.filled).astype(np.int16)
    return Clock(grid.first, grid.last, ticks)

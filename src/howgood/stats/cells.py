"""Tallies of rows by cell, as of a confusion table."""

from typing import NamedTuple

import numpy as np

from howgood.data.blocks import TICKS, Array, Block, Column, row_count, row_weight, square, sums_by
from howgood.data.dataset import Dataset, Size
from howgood.stats.streaks import Variance, in_time

_FEW_CELLS = 8
_MANY_CELLS = 1 << 14


class Cells(NamedTuple):
    """Each cell's rows, their weight, and the sum of their squared weights."""

    rows: Array
    weight: Array
    square: Array

    def typical_weights(self) -> Array:
        """The weight of a typical row of each cell's true class, among two."""
        weight, square = (each.reshape(2, -1).sum(axis=1) for each in (self.weight, self.square))
        overall = np.full(2, square.sum() / weight.sum())
        return np.repeat(
            np.divide(square, weight, out=overall, where=weight > 0), len(self.weight) // 2
        )


def tally_cells(data: Dataset, cell: Column, cells: int) -> Cells:
    amounts = (row_count, row_weight, square) if data.weighted else (row_count,)

    def of_block(block: Block) -> Array:
        codes = cell(block)
        return np.array([_sums(codes, amount(block), cells) for amount in amounts], np.float64)

    def of_filled(block: Block) -> tuple[Array, Array]:
        filled, codes = np.unique(cell(block), return_inverse=True)
        return filled, np.array([sums_by(codes, amount(block), len(filled)) for amount in amounts])

    if cells <= _MANY_CELLS:
        totals = data.summed(of_block)
    else:
        filled, sums = data.fold(of_filled, added_by_code)
        totals = np.zeros((len(amounts), cells))
        totals[:, filled] = sums
    return Cells(*totals) if data.weighted else Cells(totals[0], totals[0], totals[0])


def added_by_code(parts: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    """Each part has some codes, and rows of totals with a column for each code."""
    codes, sums = (np.concatenate(each, axis=-1) for each in zip(*parts, strict=True))
    filled, places = np.unique(codes, return_inverse=True)
    return filled, np.array([sums_by(places, each, len(filled)) for each in sums])


def _sums(codes: Array, amounts: Array | None, cells: int) -> Array:
    if amounts is None and cells <= _FEW_CELLS:
        return np.array([np.count_nonzero(codes == code) for code in range(cells)])
    return sums_by(codes, amounts, cells)


class Together(NamedTuple):
    """How the rows of a table's cells move together, in groups and in time."""

    size: Size
    products: Array | None = None
    """For each two cells, the sum over groups of the product of the group's totals in them."""
    by_tick: Array | None = None
    """Each cell's weight at each tick."""

    @staticmethod
    def of(data: Dataset, cell: Column, cells: int) -> "Together":
        products = ticks = None
        if data.grouped:
            parts = data.group_totals(lambda b: (cell(b), row_weight(b)), cells, lambda t: t.T @ t)
            products = np.sum(parts, axis=0)
        if data.timed:
            ticks = data.summed(
                lambda b: sums_by(b["tick"] * cells + cell(b), row_weight(b), TICKS * cells)
            ).reshape(TICKS, cells)
        return Together(data.size, products, ticks)

    def turned(self) -> "Together":
        """With the cells in the opposite order."""
        products, ticks = self.products, self.by_tick
        return Together(
            self.size,
            None if products is None else products[::-1, ::-1],
            None if ticks is None else ticks[:, ::-1],
        )

    def by_truth(self) -> "Together":
        """Of a table of two classes, with each true class's cells as one."""
        products, ticks = self.products, self.by_tick
        return Together(
            self.size,
            None if products is None else products.reshape(2, 2, 2, 2).sum(axis=(1, 3)),
            None if ticks is None else ticks.reshape(-1, 2, 2).sum(axis=2),
        )

    def in_time(self, slopes: Array, by_row: float, variance: float) -> Variance:
        """Add what time brings to the variance of a sum with these slopes by cell."""
        if self.by_tick is None:
            return Variance(variance, self.size.degrees)
        weights = self.by_tick @ bearing(slopes)
        return in_time(variance, by_row, self.by_tick @ slopes, weights, self.size)

    def variance(self, slopes: Array, square: Array) -> Variance:
        """Of a sum with these slopes by cell. It is never below that of independent rows."""
        variance = by_row = float(slopes**2 @ square)
        if self.products is not None:
            variance = max(by_row, float(slopes @ self.products @ slopes) * self.size.bessel)
        return self.in_time(slopes, by_row, variance)


def bearing(slopes: Array) -> Array:
    """Which cells have an effect."""
    found: Array = np.abs(slopes) > 1e-9 * np.abs(slopes).max()
    return found

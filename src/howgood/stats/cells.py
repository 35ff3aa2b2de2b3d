"""Tallies of rows by cell, as of a confusion table."""

from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array, Block, Column, row_count, row_weight, square, sums_by
from howgood.data.dataset import Dataset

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

    def of_block(block: Block) -> tuple[Array | slice, list[Array]]:
        codes, size = cell(block), cells
        filled: Array | slice = slice(None)
        if cells > _MANY_CELLS:
            present, codes = np.unique(codes, return_inverse=True)
            filled, size = present, len(present)
        return filled, [_sums(codes, amount(block), size) for amount in amounts]

    totals = np.zeros((len(amounts), cells))
    for filled, sums in data.collect(of_block):
        totals[:, filled] += sums
    return Cells(*totals) if data.weighted else Cells(totals[0], totals[0], totals[0])


def _sums(codes: Array, amounts: Array | None, cells: int) -> Array:
    if amounts is None and cells <= _FEW_CELLS:
        return np.array([np.count_nonzero(codes == code) for code in range(cells)])
    return sums_by(codes.astype(np.intp, copy=False), amounts, cells)


def group_products(data: Dataset, cell: Column, cells: int) -> Array:
    """For each two cells, the sum over groups of the product of the group's totals in them."""
    parts = data.group_totals(
        lambda block: (cell(block), row_weight(block)), cells, lambda t: t.T @ t
    )
    products: Array = np.sum(parts, axis=0)
    return products

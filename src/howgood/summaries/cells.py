"""Tallies of rows by cell, and the confusion tables made from them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array, Column, row_count, row_weight, square, sums_by
from howgood.data.dataset import Dataset
from howgood.data.rows import Block

_FEW_CELLS = 8
_MANY_CELLS = 1 << 14


class Cells(NamedTuple):
    """Each cell's rows, their weight, and the sum of their squared weights."""

    rows: Array
    weight: Array
    square: Array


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


class Stakes(NamedTuple):
    """What mistakes are worth: beta, the mean cost of each outcome, and the cost to beat."""

    beta: float = 1.0
    false_alarm: float = 0.0
    miss: float = 0.0
    benefit: float = 0.0
    cost_to_beat: float = 0.0


class Counts(NamedTuple):
    """A binary confusion table. The cells may be arrays, one value for each cut."""

    tn: float
    fp: float
    fn: float
    tp: float
    stakes: Stakes = Stakes()

    @property
    def positives(self) -> float:
        return self.tp + self.fn

    @property
    def negatives(self) -> float:
        return self.tn + self.fp

    @property
    def flagged(self) -> float:
        return self.tp + self.fp

    @property
    def cleared(self) -> float:
        return self.tn + self.fn

    @property
    def total(self) -> float:
        return self.positives + self.negatives


@dataclass(frozen=True)
class ClassCounts:
    """A confusion table of any number of classes. Rows are the truth."""

    labels: tuple[str, ...]
    table: Array

    @cached_property
    def hits(self) -> Array:
        return self.table.diagonal()

    @cached_property
    def actual(self) -> Array:
        found: Array = self.table.sum(axis=1)
        return found

    @cached_property
    def predicted(self) -> Array:
        found: Array = self.table.sum(axis=0)
        return found

    @cached_property
    def total(self) -> float:
        return float(self.actual.sum())

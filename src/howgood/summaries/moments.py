"""Means over rows, and how far the sampled units move them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array, Column, dot, row_count, row_weight, times, total
from howgood.data.dataset import Dataset
from howgood.data.rows import Block


class Spread(NamedTuple):
    """Sums of the 2nd, 3rd and 4th powers of each unit's influence on an estimate."""

    second: float
    third: float
    fourth: float


@dataclass(frozen=True)
class Mean:
    """A mean over the rows. Called on a block, it gives each row's influence on that mean.

    `values` must return a new float array, which is changed in place.
    """

    values: Column
    value: float
    weight: float
    spread: Spread | None = None
    """Known where it could be had in the same pass as the mean."""

    def __call__(self, block: Block) -> Array:
        centred = self.values(block)
        centred -= self.value
        centred *= 1 / self.weight
        return centred


def block_moments(values: Array, block: Block) -> list[float]:
    """The values' total and, for independent rows, their number and central moments.

    The values are used up.
    """
    amounts = row_weight(block)
    summed = total(values, amounts)
    if "weight" in block or "group" in block:
        return [summed]
    rows = len(values) if amounts is None else float(amounts.sum())
    values -= summed / rows
    return [summed, rows, *_powers(values, amounts)]


def merged_mean(values: Column, moments: Sequence[Sequence[float]], data: Dataset) -> Mean:
    """The mean from each block's `block_moments`, which are shifted to the common centre."""
    sums, *central = np.array(moments).T
    weight = data.size.weight
    value = float(sums.sum()) / weight + 0.0
    if not central:
        return Mean(values, value, weight)
    rows, second, third, fourth = central
    gap = sums / rows - value
    fourth = fourth + 4 * gap * third + 6 * gap**2 * second + rows * gap**4
    third = third + 3 * gap * second + rows * gap**3
    second = second + rows * gap**2
    powers = (float(each.sum()) / weight**k for k, each in enumerate((second, third, fourth), 2))
    return Mean(values, value, weight, Spread(*powers))


def means(data: Dataset, columns: Sequence[Column]) -> list[Mean]:
    found = data.collect(lambda block: [block_moments(each(block), block) for each in columns])
    return [merged_mean(each, [part[i] for part in found], data) for i, each in enumerate(columns)]


def extremes(data: Dataset, values: Column) -> tuple[float, float]:
    """The least and the greatest value."""

    def ends(block: Block) -> tuple[float, float]:
        found = values(block)
        return float(found.min()), float(found.max())

    least, greatest = zip(*data.collect(ends), strict=True)
    return min(least), max(greatest)


def spreads(data: Dataset, influences: Sequence[Column]) -> list[Spread]:
    """An influence is an estimate's change for each unit of weight added to a row."""
    if data.grouped:
        return [_spread_of_groups(data, influence) for influence in influences]
    known = [each.spread if isinstance(each, Mean) else None for each in influences]
    unknown = [each for each, spread in zip(influences, known, strict=True) if spread is None]

    def of_block(block: Block) -> list[Spread]:
        weight, count = block.get("weight"), row_count(block)
        return [_powers(times(influence(block), weight), count) for influence in unknown]

    found = iter(np.sum(data.collect(of_block), axis=0).tolist() if unknown else ())
    return [spread or Spread(*next(found)) for spread in known]


def _spread_of_groups(data: Dataset, influence: Column) -> Spread:
    parts = data.group_totals(
        lambda block: (None, times(influence(block), row_weight(block))),
        1,
        lambda totals: _powers(totals[:, 0], None),
    )
    return Spread(*np.sum(parts, axis=0).tolist())


def _powers(values: Array, count: Array | None) -> Spread:
    squares = values * values
    counted = times(squares, count)
    return Spread(float(counted.sum()), dot(counted, values), dot(counted, squares))

"""Means over rows, and how far the sampled units move them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from howgood.inputs.predictions import Block
from howgood.summaries.blocks import Array, Column, dot, mass, row_count, times, total
from howgood.summaries.dataset import Dataset


class Spread(NamedTuple):
    """Sums of the 2nd, 3rd and 4th powers of each unit's influence on an estimate."""

    second: float
    third: float
    fourth: float


def means(data: Dataset, values: Callable[[Block], Sequence[Array]]) -> list[float]:
    def sums(block: Block) -> list[float]:
        amounts = mass(block)
        return [total(each, amounts) for each in values(block)]

    found: list[float] = (np.sum(data.collect(sums), axis=0) / data.size.mass).tolist()
    return found


def extremes(data: Dataset, values: Column) -> tuple[float, float]:
    """The least and the greatest value."""

    def ends(block: Block) -> tuple[float, float]:
        found = values(block)
        return float(found.min()), float(found.max())

    least, greatest = zip(*data.collect(ends), strict=True)
    return min(least), max(greatest)


def influence_on_mean(values: Column, mean: float, data: Dataset) -> Column:
    """`values` must return a new float array, which is changed in place."""
    scale = 1 / data.size.mass

    def influence(block: Block) -> Array:
        centred = values(block)
        centred -= mean
        centred *= scale
        return centred

    return influence


def spreads(data: Dataset, influences: Sequence[Column]) -> list[Spread]:
    """An influence is an estimate's change for each unit of weight added to a row."""
    if data.grouped:
        return [_spread_of_groups(data, influence) for influence in influences]
    if not influences:
        return []

    def of_block(block: Block) -> list[Spread]:
        weight, count = block.get("weight"), row_count(block)
        return [_powers(times(influence(block), weight), count) for influence in influences]

    return [Spread(*sums) for sums in np.sum(data.collect(of_block), axis=0).tolist()]


def _spread_of_groups(data: Dataset, influence: Column) -> Spread:
    parts = data.group_totals(
        lambda block: (None, times(influence(block), mass(block))),
        1,
        lambda totals: _powers(totals[:, 0], None),
    )
    return Spread(*np.sum(parts, axis=0).tolist())


def _powers(values: Array, count: Array | None) -> Spread:
    squares = values * values
    counted = times(squares, count)
    return Spread(float(counted.sum()), dot(counted, values), dot(counted, squares))

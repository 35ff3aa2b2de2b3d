"""Means over rows, and how far the sampled units move them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array, Block, Column, dot, row_count, row_weight, times, total
from howgood.data.dataset import Dataset


class Spread(NamedTuple):
    """Sums of the 2nd, 3rd and 4th powers of each unit's influence on an estimate."""

    second: float
    third: float
    fourth: float
    degrees: float = math.inf
    """Of freedom. Only groups and times limit them."""


@dataclass(frozen=True)
class Mean:
    """A mean over the rows. Called on a block, it gives each row's influence on that mean."""

    values: Column
    value: float
    weight: float
    spread: Spread | None = None
    """Known where it could be had in the same pass as the mean."""

    def __call__(self, block: Block) -> Array:
        centred: Array = self.values(block) - self.value
        centred *= 1 / self.weight
        return centred


def block_moments(values: Array, block: Block) -> list[float]:
    """The values' total and, for independent rows, their number and central moments."""
    amounts = row_weight(block)
    summed = total(values, amounts)
    if "weight" in block or "group" in block:
        return [summed]
    rows = len(values) if amounts is None else float(amounts.sum())
    # Rebinding frees the old array; with three alive, malloc returns and refetches their pages.
    values = values - summed / rows
    return [summed, rows, *_powers(values, amounts)]


def merged_mean(values: Column, moments: Sequence[Sequence[float]], data: Dataset) -> Mean:
    """The mean from each block's `block_moments`, which are shifted to the common centre."""
    sums, *central = np.array(moments).T
    weight = data.size.weight
    value = float(sums.sum()) / weight + 0.0
    if not central:
        return Mean(values, value, weight)
    rows, second, third, fourth = central
    shift = sums / rows - value
    fourth = fourth + 4 * shift * third + 6 * shift**2 * second + rows * shift**4
    third = third + 3 * shift * second + rows * shift**3
    second = second + rows * shift**2
    powers = (float(each.sum()) / weight**k for k, each in enumerate((second, third, fourth), 2))
    return Mean(values, value, weight, Spread(*powers))


def extremes(data: Dataset, values: Column) -> tuple[float, float]:
    """The least and the greatest value."""

    def ends(block: Block) -> tuple[float, float]:
        found = values(block)
        return float(found.min()), float(found.max())

    least, greatest = zip(*data.collect(ends), strict=True)
    return min(least), max(greatest)


def spread_of(data: Dataset, influence: Column) -> Spread:
    if isinstance(influence, Mean) and influence.spread:
        return influence.spread
    if data.grouped:
        parts = data.group_totals(
            lambda block: (None, times(influence(block), row_weight(block))),
            1,
            lambda totals: _powers(totals[:, 0], None),
        )
    else:
        parts = data.collect(
            lambda block: _powers(times(influence(block), block.get("weight")), row_count(block))
        )
    return Spread(*np.sum(parts, axis=0).tolist())._replace(degrees=data.size.degrees)


def _powers(values: Array, count: Array | None) -> tuple[float, float, float]:
    squares = values * values
    counted = times(squares, count)
    return float(counted.sum()), dot(counted, values), dot(counted, squares)

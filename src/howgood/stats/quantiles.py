"""Exact order statistics without a sort: a sample brackets them, and one pass finds them."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array, Block, Column, row_count, row_weight, sliced, total
from howgood.data.dataset import Dataset

_SMALL = 1 << 15
NUDGE = 1e-12
"""Sums of weights carry rounding error; shares this close count as equal."""

Amount = Callable[[Block], Array | None]


class Quantiles:
    """Each share's quantile is the least value with at least that share of the rows up to it.

    What a pass finds is kept, so nearby shares cost nothing more.
    """

    def __init__(self, data: Dataset, values: Column, *, weighted: bool = True) -> None:
        self.data, self.values = data, values
        self.amount: Amount = row_weight if weighted else row_count
        self.whole = data.size.weight if weighted else data.size.rows
        self.windows: list[_Window] = []

    def at(self, shares: Sequence[float]) -> list[float]:
        return [self._at(share) for share in shares]

    def median(self) -> float:
        return sum(half / 2 for half in self.at([0.5 - NUDGE, 0.5 + NUDGE]))

    def _at(self, share: float) -> float:
        widening = 1.0
        while True:
            for window in self.windows:
                if (found := window.value_at(share * self.whole)) is not None:
                    return found
            self.windows.append(self._window(self._bracket(share, widening)))
            widening *= 4  # an unlucky sample, or a few heavy weights: look more widely

    @cached_property
    def _sample(self) -> tuple[Array, Array, float]:
        """Some values in order, the share up to each, and how far off such a share may be."""
        values, amount, rows = self.values, self.amount, self.data.stored
        stride = max(1, round(rows / (2 * rows) ** (2 / 3)))
        thinned = self.data.collect(
            lambda block: _within(sliced(block, slice(0, None, stride)), values, amount)
        )
        sample, reached = _merged(thinned)
        return sample, reached / reached[-1], 2 / math.sqrt(rows / stride)

    def _bracket(self, share: float, widening: float) -> tuple[float, float]:
        if self.data.stored <= _SMALL:
            return -math.inf, math.inf
        sample, reached, margin = self._sample
        first, last = share - margin * widening, share + margin * widening
        low = sample[np.searchsorted(reached, first)] if first > 0 else -math.inf
        return low, sample[np.searchsorted(reached, last)] if last < 1 else math.inf

    def _window(self, bracket: tuple[float, float]) -> "_Window":
        values, amount = self.values, self.amount
        parts = self.data.collect(lambda block: _within(block, values, amount, bracket))
        return _Window(*_merged(parts), sum(part[2] for part in parts), bracket[1] == math.inf)


class _Window(NamedTuple):
    """The values in a bracket, the amount from its start up to each, and the amount below it."""

    values: Array
    reached: Array
    below: float
    to_the_top: bool

    def value_at(self, amount: float) -> float | None:
        at = int(np.searchsorted(self.reached, amount - self.below))
        if self.to_the_top:
            at = min(at, len(self.values) - 1)
        inside = (amount > self.below or not self.below) and 0 <= at < len(self.values)
        return float(self.values[at]) if inside else None


def _within(
    block: Block,
    values: Column,
    amount: Amount,
    bracket: tuple[float, float] = (-math.inf, math.inf),
) -> tuple[Array, Array, float]:
    """The distinct values in the bracket, the amount at each, and the amount below the bracket."""
    found, amounts = values(block), amount(block)
    under = found < bracket[0]
    inside = np.flatnonzero((found <= bracket[1]) > under)
    if amounts is None:
        distinct, sums = np.unique(found.take(inside), return_counts=True)
    else:
        distinct, index = np.unique(found.take(inside), return_inverse=True)
        sums = np.bincount(index, amounts.take(inside))
    return distinct, sums, total(under, amounts)


def _merged(parts: list[tuple[Array, Array, float]]) -> tuple[Array, Array]:
    """Values in order, and the amount up to and including each."""
    values = np.concatenate([part[0] for part in parts])
    amounts = np.concatenate([part[1] for part in parts]).astype(np.float64)
    if (amounts == 1).all():
        return np.sort(values), np.cumsum(amounts)
    order = np.argsort(values)
    return values[order], np.cumsum(amounts[order])

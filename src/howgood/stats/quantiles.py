"""Exact order statistics without a sort: a sample brackets them, and one pass finds them."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import (
    Array,
    Block,
    Column,
    row_count,
    row_weight,
    run_starts,
    sliced,
    total,
)
from howgood.data.dataset import Dataset, side_by_side

_SMALL = 1 << 15
_MOST_SAMPLED = 1 << 17
_MOST_GATHERED = 1 << 21
NUDGE = 1e-12
"""Sums of weights carry rounding error; shares this close count as equal."""

Amount = Callable[[Block], Array | None]
Bracket = tuple[float, float]
_ALL = -math.inf, math.inf


class Quantiles:
    """Each share's quantile is the least value with at least that share of the rows up to it.

    What a pass finds is kept, so nearby shares cost nothing more.
    """

    def __init__(self, data: Dataset, values: Column, *, weighted: bool = True) -> None:
        self.data, self.values = data, values
        self.later: list[float] = []
        """Shares that will be asked for, and may as well be found in the next pass."""
        self.amount: Amount = row_weight if weighted else row_count
        self.whole = data.size.weight if weighted else data.size.rows
        self.windows: list[_Window] = []

    def at(self, shares: Sequence[float]) -> list[float]:
        self._look_near(shares)
        return [self._at(share) for share in shares]

    def _look_near(self, shares: Sequence[float]) -> None:
        """One pass for all the shares that are not in a window yet."""
        if not (lacking := [x for x in shares if self._known(x) is None]):
            return
        brackets: list[Bracket] = []
        while self.later:
            lacking.append(self.later.pop())
        for low, high in sorted(self._bracket(share, 1.0) for share in lacking):
            if brackets and low <= brackets[-1][1]:
                low, high = brackets[-1][0], max(high, brackets.pop()[1])
            brackets.append((low, high))
        self.windows += self._windows(brackets)

    def median(self) -> float:
        return sum(half / 2 for half in self.at([0.5 - NUDGE, 0.5 + NUDGE]))

    def _known(self, share: float) -> float | None:
        found = (window.value_at(share * self.whole) for window in self.windows)
        return next((value for value in found if value is not None), None)

    def _at(self, share: float) -> float:
        widening = 1.0
        while (found := self._known(share)) is None:
            widening *= 4  # an unlucky sample, or a few heavy weights: look more widely
            self.windows += self._windows([self._bracket(share, widening)])
        return found

    @cached_property
    def _sample(self) -> tuple["_Window", float]:
        """Some of the values, and how far off the share up to one of them may be."""
        values, amount, rows = self.values, self.amount, self.data.stored
        stride = max(1, round(rows / min((2 * rows) ** (2 / 3), _MOST_SAMPLED)))

        def of_block(block: Block) -> _Found:
            some = sliced(block, slice(0, None, stride))
            return _Found(values(some), amount(some), 0.0)

        return _Window.of(self.data.fold(of_block, _merged)), 2 / math.sqrt(rows / stride)

    def _bracket(self, share: float, widening: float) -> Bracket:
        if self.data.stored <= _SMALL:
            return _ALL
        sample, margin = self._sample
        bracket = sample.around(share, margin * widening, _ALL)
        rows, closer = self.data.stored * 2 * margin * widening, 2 * widening / _MOST_SAMPLED**0.5
        # Among billions of rows, even so narrow a bracket holds too many to gather.
        while rows > _MOST_GATHERED and closer < 0.25:
            (sample,) = self._windows([bracket], math.ceil(rows / _MOST_SAMPLED))
            inner = (share * self.whole - sample.below) / sample.reached[-1]
            bracket, rows = sample.around(inner, closer, bracket), rows * 2 * closer
        return bracket

    def _windows(self, brackets: list[Bracket], stride: int = 1) -> list["_Window"]:
        values, amount = self.values, self.amount

        def of_block(block: Block) -> list[_Found]:
            found, amounts = values(block), amount(block)
            return [_within(found, amounts, bracket, stride) for bracket in brackets]

        found = self.data.fold(of_block, side_by_side(_merged))
        return [
            _Window.of(each, to_the_top=high == math.inf)
            for each, (_, high) in zip(found, brackets, strict=True)
        ]


class _Found(NamedTuple):
    """Values in a bracket, the amount at each (None: 1), and the amount below the bracket."""

    values: Array
    amounts: Array | None
    below: float


class _Window(NamedTuple):
    """The values in a bracket, the amount from its start up to each, and the amount below it."""

    values: Array
    reached: Array
    below: float
    to_the_top: bool

    @staticmethod
    def of(found: _Found, *, to_the_top: bool = False) -> "_Window":
        values, amounts, below = found
        reached = np.arange(1.0, len(values) + 1) if amounts is None else np.cumsum(amounts)
        return _Window(values, reached, below, to_the_top)

    def around(self, share: float, margin: float, ends: Bracket) -> Bracket:
        """The values so far on either side of a share of these, or else the `ends`."""
        first, last = share - margin, share + margin
        at = np.searchsorted(self.reached, np.multiply([first, last], self.reached[-1]))
        low, high = self.values.take(at, mode="clip").tolist()
        return low if first > 0 else ends[0], high if last < 1 else ends[1]

    def value_at(self, amount: float) -> float | None:
        at = int(np.searchsorted(self.reached, amount - self.below))
        if self.to_the_top:
            at = min(at, len(self.values) - 1)
        inside = (amount > self.below or not self.below) and 0 <= at < len(self.values)
        return float(self.values[at]) if inside else None


def _within(found: Array, amounts: Array | None, bracket: Bracket, stride: int) -> _Found:
    """With a `stride`, one in so many of the values stands for the rest."""
    under = found < bracket[0]
    inside, below = np.flatnonzero((found <= bracket[1]) > under), total(under, amounts)
    some = inside[::stride]
    amounts_of_some = None if amounts is None else amounts.take(some)
    if len(some) < len(inside):
        each = np.ones(len(some)) if amounts_of_some is None else amounts_of_some
        whole = len(inside) if amounts is None else amounts.take(inside).sum()
        amounts_of_some = each * (whole / each.sum())
    kept = _Found(found.take(some), amounts_of_some, below)
    return _merged([kept]) if len(some) > _SMALL else kept  # so many may well be tied


def _merged(parts: list[_Found]) -> _Found:
    """With each value once, in order."""
    values, below = np.concatenate([x.values for x in parts]), sum(x.below for x in parts)
    if all(part.amounts is None for part in parts):
        values.sort()
        if (changes := values[1:] != values[:-1]).all():
            return _Found(values, None, below)
        starts = run_starts(changes)
        return _Found(values[starts], np.diff(starts, append=float(len(values))), below)
    amounts = [np.ones(len(x.values)) if x.amounts is None else x.amounts for x in parts]
    distinct, places = np.unique(values, return_inverse=True)
    return _Found(distinct, np.bincount(places, np.concatenate(amounts)), below)

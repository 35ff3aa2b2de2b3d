"""Totals for each group of the rows in this process."""

from collections.abc import Callable
from functools import cached_property, reduce
from itertools import chain, pairwise
from operator import iadd
from typing import Any

import numpy as np

from howgood.data.blocks import Array, Block, Centred, Column, row_weight, scatterer, sliced, times
from howgood.data.dataset import Contribution
from howgood.threads import parallel_map, thread_count

_ROWS_A_GROUP = 5
"""Rows are added up in stretches this much longer than the totals, which each must clear."""
_FIT_IN_CACHE = 1 << 16
_PARTS_AT_ONCE = 8
_MOST_KEPT = 16


class Grouping:
    """`codes` has each row's place among the `count` totals. `parts` are the rows' blocks."""

    def __init__(self, groups: Array, parts: list[slice]) -> None:
        self.codes, self.parts = groups, parts
        self.count = int(max(parallel_map(lambda part: groups[part].max(), parts))) + 1
        if self.count > 4 * len(groups):
            present, self.codes = np.unique(groups, return_inverse=True)
            self.count = len(present)
        pairs = max(round(len(groups) / (2 * _ROWS_A_GROUP * self.count)), 1)
        cuts = np.linspace(0, len(parts), min(len(parts), 2 * pairs) + 1).round().astype(int)
        self._stretches = [parts[a:b] for a, b in pairwise(cuts)]
        self._spare: list[Array] = []

    def _room(self) -> Array:
        """For a stretch's amounts. It is used again, as fresh memory is slow to map."""
        try:
            return self._spare.pop()
        except IndexError:
            longest = max(parts[-1].stop - parts[0].start for parts in self._stretches)
            return np.empty(min(longest, len(self.codes)))

    @cached_property
    def _adders(self) -> list[Callable[..., Array]]:
        return parallel_map(
            lambda parts: scatterer(self.codes[parts[0].start : parts[-1].stop], self.count),
            self._stretches,
        )

    @cached_property
    def rows(self) -> Array:
        return self._counts(lambda part: np.ones(len(self.codes[part]), bool))

    def _sums(self, amounts: Callable[[slice], Any], kind: type = np.float64) -> Array:
        def of_stretch(index: int) -> Array:
            parts = self._stretches[index]
            first = parts[0].start
            room = self._room()
            found: Array = room.view(kind)[: min(parts[-1].stop, len(self.codes)) - first]
            for part in parts:
                found[part.start - first : part.stop - first] = amounts(part)
            sums = adders[index](found, kind)
            # A byte that overflowed would leave the total short.
            if kind is np.uint8 and sums.sum() != np.count_nonzero(found):
                sums = adders[index](found)
            self._spare.append(room)
            return sums

        adders, every = self._adders, range(len(self._stretches))
        step = len(every) if self.count <= _FIT_IN_CACHE else thread_count()
        each = chain.from_iterable(
            parallel_map(of_stretch, every[i : i + step]) for i in every[::step]
        )
        return reduce(iadd, each, next(each).astype(np.float64, copy=False))

    def _counts(self, flags: Callable[[slice], Array]) -> Array:
        """Many groups are small ones, whose counts fit in a byte each, and so in cache."""
        return self._sums(flags, np.uint8 if self.count > _FIT_IN_CACHE else np.float64)

    def of_column(self, rows: Block, column: Column, kept: dict[Column, Array]) -> Array:
        """Each group's weighted total. `kept` has some that were found before."""
        if (found := kept.get(column)) is not None:
            return found
        first = sliced(rows, slice(1))
        plain = row_weight(first) is None
        if plain and isinstance(column, Centred) and column.values(first).dtype == bool:
            flags = column.values
            found = self._counts(lambda part: flags(sliced(rows, part))) - column.centre * self.rows
        else:
            found = self._sums(lambda at: times(column(x := sliced(rows, at)), row_weight(x)))
        if len(kept) >= min(_MOST_KEPT, 2 * len(self.codes) // self.count):
            kept.clear()
        kept[column] = found
        return found

    def totals(self, rows: Block, add: Contribution, cells: int) -> Array:
        """A row of totals for each cell."""
        counting = add(sliced(rows, slice(1)))[1] is None
        if cells == 1:
            found = self.rows if counting else self._sums(lambda at: add(sliced(rows, at))[1])
            return found[None]

        def additions(part: slice) -> tuple[Array, Array | float]:
            cell, amount = add(sliced(rows, part))
            assert cell is not None
            slot = self.codes[part]
            if amount is None:
                # The first cell, which mostly holds most rows, is what the others leave.
                at = np.flatnonzero(cell != 0)
                slot, cell = slot.take(at), cell.take(at)
            return cell * np.intp(self.count) + slot, 1.0 if amount is None else amount

        # Threads work out the amounts, but one adds them up, in order: add.at holds the GIL anyway.
        totals = np.zeros((cells, self.count))
        for start in range(0, len(self.parts), _PARTS_AT_ONCE):
            for slot, amount in parallel_map(additions, self.parts[start : start + _PARTS_AT_ONCE]):
                np.add.at(totals.reshape(-1), slot, amount)
        if counting:
            np.subtract(self.rows, totals[1:].sum(axis=0), out=totals[0])
        return totals

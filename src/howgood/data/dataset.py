"""The few things that can be done with rows, wherever they are held.

All statistics are written against `Dataset`, so threads and a cluster give the same answers.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from functools import cached_property, reduce
from itertools import cycle
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from howgood.data.blocks import (
    Array,
    Block,
    Column,
    by_tick,
    length,
    row_count,
    row_weight,
    square,
    times,
)
from howgood.data.score_table import Entries, Marks, ScoreTable

T = TypeVar("T")

Merge: TypeAlias = Callable[[list[T]], T]
"""Makes one of some neighbouring results, in order. It may be given results of its own."""
Contribution: TypeAlias = Callable[[Block], tuple[Array | None, Array | None]]
"""Each row's cell (None: the only one) and the amount that it adds there (None: 1)."""
OfUnits: TypeAlias = Callable[[Block, list[Block]], tuple[Block, T]]
"""From some rows, and other rows of their units, to new columns or rows and a small result."""


class Size(NamedTuple):
    """How much data there is. `units` is Kish's effective number of rows, or of groups."""

    rows: int
    weight: float
    square: float
    units: float
    groups: int | None
    reach: int = 0
    """Rows fewer than so many ticks apart are known to move together."""
    heaviest_group: float = 0.0

    @property
    def rows_per_unit(self) -> float:
        return self.weight**2 / self.square / self.units

    @property
    def varies(self) -> bool:
        """Whether there are two units, the least from which variation can be seen."""
        return (self.rows if self.groups is None else self.groups) > 1

    @property
    def degrees(self) -> float:
        """Degrees of freedom for an interval built on groups; without groups, no limit."""
        return math.inf if self.groups is None else max(self.units - 1, 1.0)

    @property
    def bessel(self) -> float:
        return max(self.units, 2.0) / (max(self.units, 2.0) - 1)


class Ranges(ABC):
    """Score tables, highest scores first. No score is in two of them."""

    @abstractmethod
    def collect(self, work: Callable[[ScoreTable, Any], T], each: Sequence[Any] | None) -> list[T]:
        """Run `work` on every table, with that table's item of `each`."""

    def fold(
        self, work: Callable[[ScoreTable, Any], T], each: Sequence[Any] | None, merge: Merge[T]
    ) -> T:
        """The same, with the results merged where they are made."""
        return merge(self.collect(work, each))


class Dataset(ABC):
    """Rows, in blocks."""

    keys: frozenset[str]
    stored: int
    """How many rows are held, whatever their counts."""

    @abstractmethod
    def collect(self, work: Callable[[Block], T]) -> list[T]:
        """Run `work` on every block that has rows. To keep less than all its results, `fold`."""

    def fold(self, work: Callable[[Block], T], merge: Merge[T]) -> T:
        """The same, with the results merged where they are made."""
        return merge(self.collect(work))

    def summed(self, totals: Callable[[Block], Any]) -> Array:
        """Add up the number, or the array of numbers, that each block gives."""
        return np.asarray(self.fold(totals, added))

    def greatest(self, of_block: Callable[[Block], Any]) -> float:
        return float(self.fold(of_block, np.max))

    @abstractmethod
    def derive(self, work: Callable[[Block], Block]) -> "Dataset":
        """These rows, with the columns that `work` returns added or replaced."""

    @abstractmethod
    def derive_whole(self, work: Callable[[Block], Block]) -> "Dataset":
        """The same, where `work` should see as many rows at once as are held together."""

    @abstractmethod
    def only(self, keys: Collection[str]) -> "Dataset":
        """These rows, with those of the given columns that they have."""

    @abstractmethod
    def first_rows(self) -> "Dataset":
        """A block or a few, from the start."""

    @abstractmethod
    def where(self, keep: Column) -> "Dataset": ...

    @abstractmethod
    def extended(self, other: "Dataset") -> "Dataset":
        """These rows followed by the other's, which has the same columns."""

    @abstractmethod
    def segments(self, code: Column, count: int, work: Callable[["Dataset"], T]) -> list[T | None]:
        """Run `work` on the rows of each code from 0 up to `count`; None where there are none."""

    @abstractmethod
    def by_unit(
        self, key: str, others: Sequence["Dataset"], work: OfUnits[T]
    ) -> tuple["Dataset", list[T]]:
        """Run `work` on blocks that hold whole units, such as series, in order of their codes.

        It is also given the rows of these units in each of `others`, perhaps among further ones.
        The rows come back with the new columns, perhaps in another order.
        """

    @abstractmethod
    def per_unit(
        self, key: str, others: Sequence["Dataset"], work: OfUnits[T]
    ) -> tuple["Dataset", list[T]]:
        """Like `by_unit`, but `work` makes new rows, such as one for each unit.

        It also sees the units that only `others` have, so any of its blocks may be empty.
        """

    @abstractmethod
    def remade(self, work: Callable[[Block], Block]) -> "Dataset":
        """The rows that `work` makes of each block. They may keep its groups."""

    @abstractmethod
    def group_totals(self, add: Contribution, cells: int, work: Callable[[Array], T]) -> list[T]:
        """Run `work` on pieces of the matrix of totals, which has one row for each group."""

    def group_sums(
        self, parts: Sequence[tuple[float, Column]], work: Callable[[Array], T]
    ) -> list[T]:
        """Run `work` on pieces of each group's weighted total of a sum of multiples of columns.

        Equal columns have equal values, so their totals may be kept.
        """

        def add(block: Block) -> tuple[None, Array]:
            values = added([column(block) if x == 1 else column(block) * x for x, column in parts])
            return None, times(values, row_weight(block))

        return self.group_totals(add, 1, lambda totals: work(totals[:, 0]))

    @abstractmethod
    def with_group_hashes(self) -> "Dataset":
        """These rows with "group_hash", which depends only on the group's label."""

    @abstractmethod
    def rank(self, entries: Callable[[Block], Entries], *, traceable: bool) -> Ranges:
        """Sort the rows by score. Only traceable ranges can `mark` their rows."""

    @abstractmethod
    def mark(
        self, ranges: Ranges, work: Callable[[ScoreTable, Any], Marks], each: Sequence[Any]
    ) -> "Dataset":
        """These rows, with values that depend on rank added to the columns that `work` names."""

    @property
    def grouped(self) -> bool:
        return "group" in self.keys

    @property
    def dependent(self) -> bool:
        """Whether rows may move together, so that a variance needs each row's influence."""
        return self.grouped or self.timed

    @property
    def timed(self) -> bool:
        return "tick" in self.keys

    @property
    def stratified(self) -> bool:
        """Whether the two classes' shares are set, so that they add nothing to a variance."""
        return "stratum" in self.keys

    @property
    def simple(self) -> bool:
        """Whether the rows are independent and all weigh the same."""
        return not self.dependent and self.size.units > self.size.rows * (1 - 1e-12)

    @property
    def weighted(self) -> bool:
        return "weight" in self.keys

    def method(self, name: str) -> str:
        """A method's name, with what it allows for in these rows."""
        allowed = {"weighted": self.weighted, "by group": self.grouped, "in time": self.timed}
        return ", ".join([name, *(words for words, applies in allowed.items() if applies)])

    @cached_property
    def weight_by_tick(self) -> Array:
        return self.summed(lambda block: by_tick(block)(row_weight(block)))

    @cached_property
    def size(self) -> Size:
        if self.keys & {"weight", "count"}:
            rows, weight, squares = self.summed(_block_size).tolist()
        else:
            rows = weight = squares = float(self.stored)
        reach = int(self.greatest(lambda b: b["reach"].max())) if "reach" in self.keys else 0
        if not self.grouped:
            return Size(round(rows), weight, squares, weight**2 / squares, None, reach)
        parts = self.group_totals(lambda block: (None, row_weight(block)), 1, _group_sizes)
        groups, group_squares, _ = np.sum(parts, axis=0).tolist()
        units, heaviest = weight**2 / group_squares, max(part[2] for part in parts)
        return Size(round(rows), weight, squares, units, round(groups), reach, heaviest)


def added(parts: list[Any]) -> Any:
    return reduce(np.add, parts) if parts else 0.0


def side_by_side(*merges: Merge[Any]) -> Merge[Any]:
    """For results that are sequences: a merge for each position, or one for them all."""
    return lambda parts: [
        merge([*each]) for merge, each in zip(cycle(merges), zip(*parts, strict=True))
    ]


def _block_size(block: Block) -> list[float]:
    amounts = row_count(block), row_weight(block), square(block)
    return [length(block) if each is None else float(each.sum()) for each in amounts]


def _group_sizes(totals: Array) -> list[float]:
    heaviest = float(totals.max(initial=0))
    return [int(np.count_nonzero(totals)), float(np.square(totals).sum()), heaviest]

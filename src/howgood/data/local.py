"""Rows held in this process, worked on by threads."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from howgood.data.blocks import Array, Block, Column, joined, label_hashes, length, sliced, take
from howgood.data.by_group import Grouping
from howgood.data.dataset import Contribution, Dataset, OfUnits, Ranges, added
from howgood.data.rows import Predictions, Setup, at_position
from howgood.data.score_table import Entries, Marks, ScoreTable
from howgood.data.sorting import score_tables
from howgood.data.units import divided
from howgood.threads import parallel_map

T = TypeVar("T")

BLOCK_ROWS = 1 << 18


@dataclass(frozen=True)
class LocalRanges(Ranges):
    tables: list[ScoreTable]

    def collect(self, work: Callable[[ScoreTable, Any], T], each: Sequence[Any] | None) -> list[T]:
        items = zip(self.tables, each or [None] * len(self.tables), strict=True)
        return parallel_map(lambda pair: work(*pair), items)


class LocalDataset(Dataset):
    """`groups` holds the labels that the "group" column indexes."""

    def __init__(self, rows: Block, groups: Any = None) -> None:
        self.rows = rows
        self.groups = groups
        self.keys = frozenset(rows)
        self.stored = length(rows)
        self._sums_by_group: dict[Column, Array] = {}
        self._parts = [slice(at, at + BLOCK_ROWS) for at in range(0, self.stored, BLOCK_ROWS)]

    def _with(self, columns: Block) -> "LocalDataset":
        same_rows = LocalDataset({**self.rows, **columns}, self.groups)
        for known in ("size", "weight_by_tick", "grouping"):
            if known in vars(self) and not columns.keys() & {"group", "reach"}:
                vars(same_rows)[known] = vars(self)[known]
        return same_rows

    def collect(self, work: Callable[[Block], T]) -> list[T]:
        if len(self._parts) == 1:
            return [work(self.rows)]
        return parallel_map(lambda part: work(sliced(self.rows, part)), self._parts)

    def _columns(self, work: Callable[[Block], Block]) -> Block:
        if len(self._parts) <= 1:
            return work(self.rows)
        sample = work(sliced(self.rows, slice(1)))
        if not all(isinstance(values, np.ndarray) for values in sample.values()):
            return joined(self.collect(work))
        columns = {key: np.empty(self.stored, values.dtype) for key, values in sample.items()}

        def fill(part: slice) -> None:
            for key, values in work(sliced(self.rows, part)).items():
                columns[key][part] = values

        parallel_map(fill, self._parts)
        return columns

    def derive(self, work: Callable[[Block], Block]) -> Dataset:
        return self._with(self._columns(work))

    def derive_whole(self, work: Callable[[Block], Block]) -> Dataset:
        return self._with(work(self.rows))

    def only(self, keys: Collection[str]) -> Dataset:
        return LocalDataset({key: self.rows[key] for key in self.rows if key in keys}, self.groups)

    def first_rows(self) -> Dataset:
        return LocalDataset(sliced(self.rows, slice(BLOCK_ROWS)), self.groups)

    def where(self, keep: Column) -> Dataset:
        kept = self._columns(lambda block: {"keep": keep(block)})["keep"]
        if len(self._parts) <= 1:
            return LocalDataset(take(self.rows, np.flatnonzero(kept)), self.groups)
        ends = np.cumsum([0, *(np.count_nonzero(kept[part]) for part in self._parts)])
        arrays = {key: x for key, x in self.rows.items() if isinstance(x, np.ndarray)}
        found = {key: np.empty(ends[-1], values.dtype) for key, values in arrays.items()}

        def fill(index: int) -> None:
            at = np.flatnonzero(kept[part := self._parts[index]])
            for key, values in arrays.items():
                values[part].take(at, out=found[key][ends[index] : ends[index + 1]], mode="clip")

        parallel_map(fill, range(len(self._parts)))
        if rest := {key: column for key, column in self.rows.items() if key not in arrays}:
            found |= take(rest, np.flatnonzero(kept))
        return LocalDataset(found, self.groups)

    def extended(self, other: Dataset) -> Dataset:
        assert isinstance(other, LocalDataset)
        return LocalDataset(joined([self.rows, other.rows]), self.groups)

    def segments(self, code: Column, count: int, work: Callable[[Dataset], T]) -> list[T | None]:
        narrow = np.min_scalar_type(count)

        def arranged(block: Block) -> tuple[Block, Array]:
            # Rows are moved within a block, where they are in cache. A narrow type sorts by radix.
            codes = code(block).astype(narrow)
            order = np.argsort(codes, kind="stable")
            return take(block, order), np.searchsorted(codes.take(order), np.arange(count + 1))

        blocks = self.collect(arranged)

        def one(index: int) -> T | None:
            rows = joined([sliced(block, slice(*at[index : index + 2])) for block, at in blocks])
            return work(LocalDataset(rows, self.groups)) if length(rows) else None

        return parallel_map(one, range(count))

    def _over_units(
        self, key: str, others: Sequence[Dataset], work: Callable[[Any, Block, list[Block]], T]
    ) -> list[T]:
        """`work` is first given where its rows are among these."""
        given = [each.rows for each in (self, *others) if isinstance(each, LocalDataset)]
        count, finders = divided([block[key] for block in given], BLOCK_ROWS)

        def run(index: int) -> T:
            parts = [rows_of(index) for rows_of in finders]
            rows, *rest = (
                sliced(block, at) if isinstance(at, slice) else take(block, at)
                for block, at in zip(given, parts, strict=True)
            )
            return work(parts[0], rows, rest)

        return parallel_map(run, range(count))

    def by_unit(
        self, key: str, others: Sequence[Dataset], work: OfUnits[T]
    ) -> tuple[Dataset, list[T]]:
        columns: Block = {}

        def run(at: Any, rows: Block, rest: list[Block]) -> T:
            added, result = work(rows, rest)
            for name, values in added.items():
                if name not in columns:  # setdefault is atomic, so all threads write to one array
                    columns.setdefault(name, np.empty(self.stored, values.dtype))
                columns[name][at] = values
            return result

        results = self._over_units(key, others, run)
        return self._with(columns), results

    def per_unit(
        self, key: str, others: Sequence[Dataset], work: OfUnits[T]
    ) -> tuple["LocalDataset", list[T]]:
        found = self._over_units(key, others, lambda _, rows, rest: work(rows, rest))
        every = (each for each in (self, *others) if isinstance(each, LocalDataset))
        groups = next((each.groups for each in every if each.grouped), None)
        return LocalDataset(joined([rows for rows, _ in found]), groups), [x for _, x in found]

    def remade(self, work: Callable[[Block], Block]) -> Dataset:
        return LocalDataset(joined(self.collect(work)), self.groups)

    @cached_property
    def grouping(self) -> Grouping:
        return Grouping(self.rows["group"], self._parts)

    def group_totals(self, add: Contribution, cells: int, work: Callable[[Array], T]) -> list[T]:
        return [work(self.grouping.totals(self.rows, add, cells).T)]

    def group_sums(
        self, parts: Sequence[tuple[float, Column]], work: Callable[[Array], T]
    ) -> list[T]:
        of = partial(self.grouping.of_column, self.rows, kept=self._sums_by_group)
        return [work(added([of(column) * factor for factor, column in parts]))]

    def with_group_hashes(self) -> Dataset:
        return self._with({"group_hash": label_hashes(self.groups).take(self.rows["group"])})

    def rank(self, entries: Callable[[Block], Entries], *, traceable: bool) -> Ranges:
        return LocalRanges(score_tables(entries(self.rows), traceable=traceable))

    def mark(
        self, ranges: Ranges, work: Callable[[ScoreTable, Any], Marks], each: Sequence[Any]
    ) -> "LocalDataset":
        # A row's values lie side by side, so that sending them back misses the cache only once.
        records: dict[tuple[str, ...], Array] = {}

        def send_back(table: ScoreTable, context: Any) -> None:
            assert table.origin is not None
            marks = work(table, context)
            values = table.spread([*marks.values()])
            # setdefault is atomic, so all threads write to one array.
            target = records.setdefault(tuple(marks), np.empty((self.stored, len(marks))))
            target.view(values.dtype)[:, 0][table.origin.order] = values

        ranges.collect(send_back, each)
        ((keys, filled),) = records.items()
        columns = dict(zip(keys, filled.T, strict=True))

        def add_earlier(part: slice) -> None:
            for key in self.keys & columns.keys():
                columns[key][part] += self.rows[key][part]

        parallel_map(add_earlier, self._parts)
        return self._with(columns)


@dataclass(frozen=True)
class Loaded:
    """Validated rows, on this machine or on a cluster."""

    setup: Setup
    rows: Dataset
    unscored: Dataset | None = None
    unlabelled: Dataset | None = None
    """See `Predictions` for this and the rest."""
    series: Any = None
    locate: Callable[[int], str] = at_position
    history: "tuple[Loaded, ...]" = ()

    def changed(self, change: Callable[[Dataset], Dataset]) -> "Loaded":
        """With the same done to the scored and the unscored rows."""
        return replace(
            self, rows=change(self.rows), unscored=self.unscored and change(self.unscored)
        )

    @staticmethod
    def locally(predictions: Predictions) -> "Loaded":
        groups = predictions.groups
        unscored, unlabelled = (
            LocalDataset(block, groups) if block and length(block) else None
            for block in (predictions.unscored, predictions.unlabelled)
        )
        rows = LocalDataset(predictions.rows, groups)
        history = tuple(map(Loaded.locally, predictions.history))
        series, locate = predictions.series, predictions.locate
        return Loaded(predictions.setup, rows, unscored, unlabelled, series, locate, history)

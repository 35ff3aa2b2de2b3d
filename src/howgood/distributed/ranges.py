"""An exact ranking across workers: tally each partition, then shuffle the tallies by score range.

Rows never move. A score that half of them share travels as one entry from each partition.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, TypeVar

import numpy as np

from howgood.data.blocks import Array, Block, joined
from howgood.data.dataset import Merge, Ranges
from howgood.data.local import LocalDataset, LocalRanges
from howgood.data.score_table import Entries, Mark, Marks, ScoreTable, count_at_or_above
from howgood.data.sorting import score_tables
from howgood.distributed.cluster import Cluster
from howgood.distributed.shuffles import shuffle

T = TypeVar("T")
EntriesOf = Callable[[Block], Entries]
Marking = Callable[[ScoreTable, Any], Marks]

ENTRIES_PER_RANGE = 4_000_000
"""Or half as many, where they carry more than a score and a class."""
_SAMPLES_PER_RANGE = 200
_AMOUNT = "amount "
_ROWS = _AMOUNT + "rows"


@dataclass(frozen=True)
class _Range:
    tables: list[ScoreTable]
    origins: Block
    """If traceable, each entry's "home" partition and its "slot" there."""

    def __sizeof__(self) -> int:
        """Dask goes by this to decide what to spill."""
        arrays = list(self.origins.values())
        for table in self.tables:
            sides = [side for pair in table.sides.values() for side in pair]
            arrays += [table.score, table.steps, *sides, *(table.origin or ())]
        return sum(array.nbytes for array in arrays if array is not None)


class _Items:
    """Keeps Dask from looking inside a list, and rebuilding its tuples as plain ones."""

    def __init__(self, each: Sequence[Any]) -> None:
        self.each = each


def _tallied(entries: Entries, home: int, traceable: bool) -> Block:
    """One entry for each distinct score and class, descending. Its slot is 2 * place + class."""
    tables, pieces, passed = score_tables(entries, traceable=False), [], 0
    # Rows with nothing to carry sort so much quicker that a few ties are not worth counting.
    distinct = sum(len(table.score) for table in tables)
    bare = not (entries.amounts or traceable) and 2 * distinct > len(entries.score)
    for table in tables:
        negatives, positives = table.sides["rows"]
        if positives.dtype == bool:
            piece = {"score": table.score, "positive": positives}
            slots = 2 * np.arange(len(positives)) + positives if traceable else np.zeros(0, int)
            amounts = {x: np.add(*pair) for x, pair in table.sides.items() if x != "rows"}
        else:
            rows = np.stack([negatives, positives], axis=1).ravel()
            slots = np.repeat(np.arange(len(rows)), rows.astype(int)) if bare else rows.nonzero()[0]
            piece = {"score": table.score.take(slots >> 1), "positive": (slots & 1).astype(bool)}
            sides = {} if bare else table.sides
            amounts = {x: np.stack(pair, axis=1).take(slots) for x, pair in sides.items()}
        if traceable:
            piece |= {
                "home": np.full(len(piece["score"]), home, np.int32),
                "slot": slots + 2 * passed,
            }
        pieces.append(piece | {_AMOUNT + name: each for name, each in amounts.items()})
        passed += len(table.score)
    return _joined(pieces)


def _with_rows(tally: Block) -> Block:
    return {_ROWS: np.ones(len(tally["score"]))} | tally


def _joined(tallies: list[Block]) -> Block:
    counted = any(_ROWS in tally for tally in tallies)
    return joined([*map(_with_rows, tallies)] if counted else tallies)


def _sorted(block: Block, traceable: bool) -> _Range:
    if not len(block["score"]):
        return _Range([], {})
    amounts = {key.removeprefix(_AMOUNT): block[key] for key in block if key.startswith(_AMOUNT)}
    if "rows" in amounts and (amounts["rows"] == 1).all():
        del amounts["rows"]
    # The caller keeps a few numbers for each table.
    entries = Entries(block["score"], block["positive"], amounts)
    tables = score_tables(entries, traceable=traceable, whole=True)
    return _Range(tables, {key: block[key] for key in ("home", "slot") if traceable})


def _pivots(samples: Sequence[Array], count: int) -> Array:
    """The lowest score of each range but the last, descending."""
    sample = np.sort(np.concatenate(samples))
    return np.unique(sample[np.arange(1, count) * len(sample) // count])[::-1]


def _marks(table: ScoreTable, values: Block) -> Marks:
    return {key: Mark(each[:, 0], each[table.steps, 1]) for key, each in values.items()}


class ClusterRanges(Ranges):
    def __init__(
        self, cluster: Cluster, parts: list[Any], entries: EntriesOf, *, traceable: bool
    ) -> None:
        self.cluster, self.entries = cluster, entries
        tallies = cluster.each(
            lambda block, home: _tallied(entries(block), home, traceable), parts, range(len(parts))
        )
        stride = max(ENTRIES_PER_RANGE // _SAMPLES_PER_RANGE, 1)

        def described(tally: Block, start: int) -> tuple[int, frozenset[str], Array]:
            size = len(tally["score"])
            return (
                size,
                frozenset(tally),
                tally["score"][start % min(stride, size) :: stride].copy(),
            )

        starts = range(0, 7919 * len(tallies), 7919)
        sizes, keys, samples = zip(*cluster.gather(described, tallies, starts), strict=True)
        carried = frozenset[str]().union(*keys) - {"score", "positive"}
        count = -(-sum(sizes) * (2 if carried else 1) // ENTRIES_PER_RANGE)
        if count == 1:
            gathered = cluster.each(_joined, [tallies])
        else:
            pivots = _pivots(samples, count)

            def addressed(tally: Block) -> tuple[Array, Block]:
                ends = [0, *count_at_or_above(tally["score"], pivots), len(tally["score"])]
                places = np.arange(len(ends) - 1, dtype=np.min_scalar_type(len(ends)))
                columns = _with_rows(tally) if _ROWS in carried else tally
                return places.repeat(np.diff(ends)), columns

            gathered = shuffle(cluster, addressed, len(pivots) + 1, tallies)
        ranges = cluster.each(lambda block: _sorted(block, traceable), gathered)
        del tallies, gathered  # so that Dask can free each as soon as it has been used
        counts: list[int] = cluster.gather(lambda found: len(found.tables), ranges)
        self.ranges = [held for held, tables in zip(ranges, counts, strict=True) if tables]
        self.counts = [tables for tables in counts if tables]

    def _by_range(self, each: Sequence[Any] | None) -> list[_Items]:
        items = each or [None] * sum(self.counts)
        return [_Items(items[a:b]) for a, b in pairwise([0, *accumulate(self.counts)])]

    def collect(self, work: Callable[[ScoreTable, Any], T], each: Sequence[Any] | None) -> list[T]:
        found = self.cluster.gather(
            lambda held, items: LocalRanges(held.tables).collect(work, items.each),
            self.ranges,
            self._by_range(each),
        )
        return [result for results in found for result in results]

    def fold(
        self, work: Callable[[ScoreTable, Any], T], each: Sequence[Any] | None, merge: Merge[T]
    ) -> T:
        return self.cluster.fold(
            lambda held, items: LocalRanges(held.tables).fold(work, items.each, merge),
            merge,
            self.ranges,
            self._by_range(each),
        )

    def marked(self, parts: list[Any], work: Marking, each: Sequence[Any]) -> list[Any]:
        """The partitions, once each entry's marks have been sent back to its rows."""
        entries = self.entries

        def addressed(held: _Range, items: _Items) -> tuple[Array, Block]:
            home, rows = held.origins["home"], LocalDataset({"truth": held.origins["slot"]})
            return home, rows.mark(LocalRanges(held.tables), work, items.each).rows

        def at_home(block: Block, returned: Block) -> Block:
            rows, slots = LocalDataset(block), returned["truth"]
            tables = score_tables(entries(block)._replace(amounts={}), traceable=True)
            starts = [0, *accumulate(len(table.score) for table in tables)]
            values = {key: np.zeros((starts[-1], 2)) for key in returned if key != "truth"}
            for key, by_slot in values.items():
                by_slot.reshape(-1)[slots] = returned[key]
            by_table = [{key: values[key][a:b] for key in values} for a, b in pairwise(starts)]
            return rows.mark(LocalRanges(tables), _marks, by_table).rows

        returned = shuffle(self.cluster, addressed, len(parts), self.ranges, self._by_range(each))
        return self.cluster.each(at_home, parts, returned)

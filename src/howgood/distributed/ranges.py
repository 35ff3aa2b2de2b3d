"""An exact ranking across workers: tally each partition, then shuffle the tallies by score range.

Rows never move. A score that half of them share travels as one entry from each partition.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, TypeVar

import numpy as np

from howgood.data.blocks import Array, Block, joined
from howgood.data.dataset import Ranges
from howgood.data.local import LocalDataset, LocalRanges
from howgood.data.score_table import Entries, Mark, Marks, ScoreTable
from howgood.data.sorting import score_tables
from howgood.distributed.cluster import Cluster

T = TypeVar("T")
EntriesOf = Callable[[Block], Entries]
Marking = Callable[[ScoreTable, Any], Marks]

ENTRIES_PER_RANGE = 2_000_000
_SAMPLES_PER_RANGE = 200
_AMOUNT = "amount "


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
    """One entry for each distinct score and class. Its slot is 2 * place + class."""
    pieces, passed = [], 0
    for table in score_tables(entries, traceable=False):
        for side in (False, True):
            at = np.flatnonzero(table.side("rows", side))
            piece = {"score": table.score[at], "positive": np.full(len(at), side)}
            for name, sides in table.sides.items():
                piece[_AMOUNT + name] = sides[side][at].astype(np.float64)
            if traceable:
                piece["home"] = np.full(len(at), home, np.int32)
                piece["slot"] = 2 * (at + passed) + side
            pieces.append(piece)
        passed += len(table.score)
    return joined(pieces)


def _sorted(block: Block, traceable: bool) -> _Range:
    if not len(block["score"]):
        return _Range([], {})
    amounts = {key.removeprefix(_AMOUNT): block[key] for key in block if key.startswith(_AMOUNT)}
    if (amounts["rows"] == 1).all():
        del amounts["rows"]  # single rows sort quicker with nothing to carry
    tables = score_tables(Entries(block["score"], block["positive"], amounts), traceable=traceable)
    return _Range(tables, {key: block[key] for key in ("home", "slot") if traceable})


def _marks(table: ScoreTable, values: Block) -> Marks:
    return {key: Mark(each[:, 0].copy(), each[table.steps, 1]) for key, each in values.items()}


class ClusterRanges(Ranges):
    def __init__(
        self, cluster: Cluster, parts: list[Any], entries: EntriesOf, *, traceable: bool
    ) -> None:
        self.cluster, self.entries = cluster, entries
        tallies = cluster.each(
            lambda block, home: _tallied(entries(block), home, traceable), parts, range(len(parts))
        )
        size = sum(cluster.gather(lambda tally: len(tally["score"]), tallies))
        count = -(-size // ENTRIES_PER_RANGE)
        if count == 1:
            gathered = cluster.each(joined, [tallies])
        else:
            stride = max(size // (count * _SAMPLES_PER_RANGE), 1)
            samples = cluster.gather(
                lambda tally, start: tally["score"][start::stride].copy(),
                tallies,
                [i * 7919 % stride for i in range(len(tallies))],
            )
            sample = np.sort(np.concatenate(samples))
            pivots = np.unique(sample[np.arange(1, count) * len(sample) // count])

            def addressed(tally: Block) -> tuple[Array, Block]:
                score: Array = tally["score"]
                return len(pivots) - np.searchsorted(pivots, score, side="right"), tally

            gathered = cluster.shuffle(addressed, len(pivots) + 1, tallies)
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

        returned = self.cluster.shuffle(addressed, len(parts), self.ranges, self._by_range(each))
        return self.cluster.each(at_home, parts, returned)

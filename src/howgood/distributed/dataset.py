"""Rows held in partitions on Dask's workers. Within a partition, the work is the local kind."""

from collections.abc import Callable, Collection, Sequence
from operator import itemgetter
from typing import Any

import numpy as np
import pyarrow as pa

from howgood.data.blocks import Array, Block, Column, joined, length, take
from howgood.data.dataset import Contribution, Dataset, Merge, OfUnits, Ranges
from howgood.data.local import LocalDataset
from howgood.distributed.cluster import Cluster
from howgood.distributed.ranges import ClusterRanges, EntriesOf, Marking, T
from howgood.distributed.shuffles import shuffle
from howgood.errors import InputError

GROUPS_PER_TASK = 500_000
_SEGMENT = "segment"


class ClusterDataset(Dataset):
    """`parts` are futures of blocks, none of them empty."""

    def __init__(
        self, cluster: Cluster, parts: list[Any], sizes: list[int], keys: frozenset[str]
    ) -> None:
        self.cluster, self.parts, self.sizes = cluster, parts, sizes
        self.keys, self.stored = keys, sum(sizes)

    @staticmethod
    def of(cluster: Cluster, parts: list[Any]) -> "ClusterDataset":
        found = cluster.gather(lambda block: (length(block), frozenset(block)), parts)
        filled = [part for part, (size, _) in zip(parts, found, strict=True) if size]
        keys = next((keys for size, keys in found if size), frozenset[str]())
        return ClusterDataset(cluster, filled, [size for size, _ in found if size], keys)

    def _changed(self, change: Callable[[LocalDataset], Any]) -> "ClusterDataset":
        parts = self.cluster.each(lambda block: change(LocalDataset(block)).rows, self.parts)
        return ClusterDataset.of(self.cluster, parts)

    def collect(self, work: Callable[[Block], T]) -> list[T]:
        found = self.cluster.gather(lambda block: LocalDataset(block).collect(work), self.parts)
        return [result for results in found for result in results]

    def fold(self, work: Callable[[Block], T], merge: Merge[T]) -> T:
        return self.cluster.fold(lambda b: LocalDataset(b).fold(work, merge), merge, self.parts)

    def derive(self, work: Callable[[Block], Block]) -> Dataset:
        return self._changed(lambda rows: rows.derive(work))

    def derive_whole(self, work: Callable[[Block], Block]) -> Dataset:
        def derived(block: Block) -> Block | InputError:
            try:
                return block | work(block)
            except InputError as error:  # as a value, so that the worker does not log a crash
                return error.with_traceback(None)

        parts = self.cluster.each(derived, self.parts)
        self.cluster.gather(lambda found: found if isinstance(found, InputError) else None, parts)
        return ClusterDataset.of(self.cluster, parts)

    def only(self, keys: Collection[str]) -> Dataset:
        kept = self.keys.intersection({*keys, "group_hash"} if "group" in keys else keys)
        parts = self.cluster.each(lambda rows: {k: rows[k] for k in rows if k in kept}, self.parts)
        return ClusterDataset(self.cluster, parts, self.sizes, kept)

    def first_rows(self) -> Dataset:
        return ClusterDataset(self.cluster, self.parts[:1], self.sizes[:1], self.keys)

    def where(self, keep: Column) -> Dataset:
        return self._changed(lambda rows: rows.where(keep))

    def extended(self, other: Dataset) -> Dataset:
        assert isinstance(other, ClusterDataset)
        parts, sizes = self.parts + other.parts, self.sizes + other.sizes
        return ClusterDataset(self.cluster, parts, sizes, self.keys)

    def segments(self, code: Column, count: int, work: Callable[[Dataset], T]) -> list[T | None]:
        """A segment that fits one partition goes to one worker; a larger one stays spread out."""
        sizes = self.summed(lambda rows: np.bincount(code(rows), minlength=count))
        room = max(self.sizes)
        results: list[T | None] = [None] * count
        for index in np.flatnonzero(sizes > room).tolist():
            results[index] = work(self.where(_is(code, index)))
        small = (sizes > 0) & (sizes <= room)
        if not small.any():
            return results
        _, batch = np.unique((np.cumsum(sizes * small) - 1).clip(0) // room, return_inverse=True)

        def addressed(block: Block) -> tuple[Array, Block]:
            codes = code(block)
            at = np.flatnonzero(small.take(codes))
            columns = {key: values.take(at) for key, values in block.items()}
            return batch.take(codes[at]), columns | {_SEGMENT: codes[at]}

        def of_batch(block: Block) -> list[T | None]:
            if not length(block):
                return [None] * count
            return LocalDataset(_regrouped(block)).segments(itemgetter(_SEGMENT), count, work)

        batches = shuffle(self.cluster, addressed, int(batch.max()) + 1, self.parts)
        found = self.cluster.gather(of_batch, batches)
        for index in np.flatnonzero(small).tolist():
            results[index] = found[batch[index]][index]
        return results

    def by_unit(
        self, key: str, others: Sequence[Dataset], work: OfUnits[T]
    ) -> tuple[Dataset, list[T]]:
        def run(rows: LocalDataset, rest: list[LocalDataset]) -> tuple[Dataset, list[T]]:
            return rows.by_unit(key, rest, work) if rows.stored else (rows, [])

        return self._over_units(key, others, run)

    def per_unit(
        self, key: str, others: Sequence[Dataset], work: OfUnits[T]
    ) -> tuple[Dataset, list[T]]:
        return self._over_units(key, others, lambda rows, rest: rows.per_unit(key, rest, work))

    def remade(self, work: Callable[[Block], Block]) -> Dataset:
        return self._changed(lambda rows: rows.remade(work))

    def _over_units(
        self,
        key: str,
        others: Sequence[Dataset],
        run: Callable[[LocalDataset, list[LocalDataset]], tuple[Dataset, list[T]]],
    ) -> tuple[Dataset, list[T]]:
        """Each unit goes whole to one worker."""
        every = [each for each in (self, *others) if isinstance(each, ClusterDataset)]
        count = sum(len(each.parts) for each in every)

        def addressed(block: Block) -> tuple[Array, Block]:
            return block[key] % count, _for_travel(block)

        def of_partition(*blocks: Block) -> tuple[Block, list[T]]:
            rows, *rest = (LocalDataset(_arrived(block)) for block in blocks)
            found, results = run(rows, rest)
            assert isinstance(found, LocalDataset)
            return found.rows, results

        moved = [shuffle(self.cluster, addressed, count, each.parts) for each in every]
        done = self.cluster.each(of_partition, *moved)
        results = [result for some in self.cluster.gather(itemgetter(1), done) for result in some]
        return ClusterDataset.of(self.cluster, self.cluster.each(itemgetter(0), done)), results

    def group_totals(self, add: Contribution, cells: int, work: Callable[[Array], T]) -> list[T]:
        """Each partition adds up its own rows first, so a huge group moves as a few numbers."""

        def within_partition(block: Block) -> Block:
            rows = LocalDataset(block)
            (totals,) = rows.group_totals(add, cells, np.asarray)
            codes, count = rows.grouping.codes, rows.grouping.count
            hashes, present = np.zeros(count, np.uint64), np.zeros(count, bool)
            hashes[codes], present[codes] = block["group_hash"], True
            return {"hash": hashes[present]} | {str(i): totals[present, i] for i in range(cells)}

        def across_partitions(partial: Block) -> T:
            _, groups = np.unique(partial["hash"], return_inverse=True)
            return work(np.array([np.bincount(groups, partial[str(i)]) for i in range(cells)]).T)

        partials = self.cluster.each(within_partition, self.parts)
        if (size := self.stored) > GROUPS_PER_TASK:  # fewer rows cannot hold too many groups
            size = sum(self.cluster.gather(lambda each: len(each["hash"]), partials))
        tasks = -(-size // GROUPS_PER_TASK)
        if tasks == 1:
            return self.cluster.gather(lambda found: across_partitions(joined(found)), [partials])
        addressed = shuffle(
            self.cluster, lambda each: (each["hash"] % np.uint64(tasks), each), tasks, partials
        )
        return self.cluster.gather(across_partitions, addressed)

    def with_group_hashes(self) -> Dataset:
        return self

    def rank(self, entries: EntriesOf, *, traceable: bool) -> Ranges:
        return ClusterRanges(self.cluster, self.parts, entries, traceable=traceable)

    def mark(self, ranges: Ranges, work: Marking, each: Sequence[Any]) -> Dataset:
        assert isinstance(ranges, ClusterRanges)
        return ClusterDataset.of(self.cluster, ranges.marked(self.parts, work, each))


def _regrouped(block: Block) -> Block:
    """Each partition numbered its own groups."""
    if "group" not in block:
        return block
    return block | {"group": np.unique(block["group_hash"], return_inverse=True)[1]}


def _for_travel(block: Block) -> Block:
    """As NumPy columns whose types are the same in every partition."""
    columns = block | {"row": np.asarray(block["row"], np.int64)}
    if "group" in block:
        columns["group"] = block["group"].astype(np.int64)
    if "id" in block:
        columns["id"] = np.array(block["id"].cast(pa.large_string()).to_pylist(), object)
    return columns


def _arrived(block: Block) -> Block:
    """In the order of the input, whichever partition came first."""
    if "id" in block:
        block = block | {"id": pa.array(block["id"], pa.large_string())}
    return _regrouped(take(block, np.argsort(block["row"])))


def _is(code: Column, index: int) -> Column:
    return lambda block: code(block) == index

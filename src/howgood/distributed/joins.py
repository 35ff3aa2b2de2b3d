"""Join tables on workers: one shuffle brings each id's rows together, and one restores order."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from howgood.data.blocks import Array, Block, label_hashes
from howgood.data.ragged import Ragged
from howgood.distributed import sources
from howgood.distributed.cluster import Cluster
from howgood.distributed.partitions import JoinedTables
from howgood.distributed.pieces import packed, unpacked
from howgood.distributed.reading import Reading
from howgood.distributed.shuffles import shuffle
from howgood.errors import InputError
from howgood.inputs import Request, paths_in
from howgood.inputs.arrow import one_array, to_arrow, to_numpy
from howgood.inputs.columns.frames import Frame
from howgood.inputs.layout import ARRAY
from howgood.inputs.loading import Description
from howgood.inputs.read.join_shares import KEY, ROW, Combining, Share, Tables
from howgood.inputs.read.join_site import Site, Stretch, T
from howgood.inputs.read.joins import Joined, locator
from howgood.inputs.read.sources import Files

_ORDER = ARRAY + "order"
_HASHED_KEYS = 1 << 13


class ClusterSite(Site):
    """Stretches are futures. `connect` is first called when a cluster is needed.

    One that is `here` can read this process's copy of a pipe.
    """

    def __init__(self, connect: Callable[[], Cluster], *, here: bool) -> None:
        self.connect, self.here = connect, here

    def open(self, data: Any, request: Request) -> Files | Frame:
        if sources.is_dask_frame(data):
            self.connect()
        if not self.here and any(x == "-" or Path(x).is_fifo() for x in paths_in(data) or ()):
            raise InputError("Workers cannot read a pipe.", fix="Save the table to a file first.")
        return sources.opened(data, request)

    def read(self, source: Files | Frame, names: list[str]) -> tuple[list[Stretch], list[int]]:
        return Reading(self.connect(), source, names).kept()

    def each(self, work: Callable[..., Any], *arguments: Sequence[Any]) -> list[Stretch]:
        return self.connect().each(work, *arguments)

    def gather(self, work: Callable[..., T], *arguments: Sequence[Any]) -> list[T]:
        return self.connect().gather(work, *arguments)

    def shared_out(
        self, work: Callable[[Tables], Tables], stretches: list[Stretch]
    ) -> list[Stretch]:
        size = sum(self.gather(lambda tables: sum(x.nbytes for x in tables.values()), stretches))
        count = max(-(-size // sources.PARTITION_BYTES), 1)

        def addressed(tables: Tables) -> Iterable[tuple[int, pa.Table, Array]]:
            for side, table in work(tables).items():
                yield side, table, _shares_of(one_array(table[KEY]), count)

        return _shuffled(self.connect(), addressed, count, stretches, _by_side)


def _shares_of(keys: pa.Array, count: int) -> Array:
    """A few keys at a time, since hashing takes some 40 bytes for each byte of them."""
    shares = np.empty(len(keys), np.min_scalar_type(count))
    for start in range(0, len(keys), _HASHED_KEYS):
        some = slice(start, start + _HASHED_KEYS)
        shares[some] = label_hashes(keys[some]) % np.uint64(count)
    return shares


def in_order(cluster: Cluster, joined: Joined) -> tuple[JoinedTables, Description]:
    """The joined rows in consecutive partitions, in the order that one machine gives them."""
    shares, combining = joined.shares, joined.combining
    # Ids are shared out by their hashes, so any one share is a fair sample of the order.
    sizes = cluster.gather(lambda share: len(share.ids), shares)
    (cuts,) = cluster.gather(partial(_cuts, len(shares)), [shares[int(np.argmax(sizes))]])

    def addressed(share: Share) -> Iterable[tuple[int, pa.Table, Array]]:
        order = share.order()
        yield 0, _combined(combining, share, order), np.searchsorted(cuts, order, side="right")

    tables = _shuffled(cluster, addressed, len(cuts) + 1, shares, _sorted)
    starts = [*accumulate(cluster.gather(len, tables), initial=0)]
    # Only these are held for as long as a message may have to name a line.
    names = [f"{ROW}{side}" for side in range(len(joined.sides))]
    places = cluster.each(lambda table: table.select(names), tables)

    def rows_of(row: int) -> list[int | None]:
        at = int(np.searchsorted(starts, row, side="right")) - 1
        (found,) = cluster.gather(partial(_values_at, row - starts[at]), [places[at]])
        return list(found)

    described = Description(joined.layout, locator(joined.sides, combining, rows_of))
    return JoinedTables(cluster, tables, starts[:-1]), described


def _cuts(count: int, share: Share) -> Array:
    """Where each partition but the first starts. None is left empty."""
    order = share.order()
    return np.unique(order[np.arange(count) * len(order) // count])[1:]


def _combined(combining: Combining, share: Share, order: Array) -> pa.Table:
    rows = {f"{ROW}{side}": share.joined(side, ROW) for side in range(len(share.tables))}
    columns = combining.columns(share) | rows | {_ORDER: to_arrow(order)}
    return pa.Table.from_arrays([*columns.values()], names=[*columns])


def _values_at(row: int, table: pa.Table) -> list[int | None]:
    return [column[row].as_py() for column in table.columns]


def _by_side(tables: Tables) -> Tables:
    return {side: _sorted_by(ROW, table) for side, table in tables.items()}


def _sorted(tables: Tables) -> pa.Table:
    return _sorted_by(_ORDER, tables[0]).drop_columns([_ORDER])


def _sorted_by(name: str, table: pa.Table) -> pa.Table:
    # The rows come in runs that are in order, which a stable sort merges.
    return table.take(np.argsort(to_numpy(one_array(table[name])), kind="stable"))


def _shuffled(
    cluster: Cluster,
    addressed: Callable[[Any], Iterable[tuple[int, pa.Table, Array]]],
    count: int,
    parts: list[Any],
    arrived: Callable[[Tables], Any],
) -> list[Any]:
    """`addressed` gives numbered tables, each with its rows' destinations, below `count`.

    The rows for one destination travel as one cell of Arrow's bytes, so pandas changes no type.
    """

    def sent(part: Any) -> tuple[Array, Block]:
        numbers, starts, sink = [], [0], pa.BufferOutputStream()
        for number, table, destinations in addressed(part):
            small = destinations.astype(np.min_scalar_type(count))
            ends = np.bincount(small, minlength=count).cumsum()
            for rows in np.split(np.argsort(small, kind="stable"), ends[:-1]):
                sink.write(packed(table.take(rows)))
                starts.append(sink.tell())
            numbers += [number] * count
        cells = Ragged(np.array(starts), np.frombuffer(sink.getvalue(), np.uint8))
        pa.default_memory_pool().release_unused()
        return np.arange(len(numbers)) % count, {"table": np.array(numbers), "rows": cells}

    def received(block: Block) -> Any:
        cells, tables = block["rows"], defaultdict(list)
        for number, (start, end) in zip(block["table"], pairwise(cells.starts), strict=True):
            tables[int(number)].append(unpacked(pa.py_buffer(cells.values[start:end])))
        found = arrived({number: pa.concat_tables(tables.pop(number)) for number in [*tables]})
        pa.default_memory_pool().release_unused()
        return found

    return cluster.each(received, shuffle(cluster, sent, count, parts))

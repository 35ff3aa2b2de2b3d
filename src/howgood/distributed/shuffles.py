"""Move rows between the workers."""

from collections.abc import Callable, Sequence
from itertools import pairwise, product, starmap
from operator import getitem
from typing import Any, TypeAlias

import dask
import numpy as np

from howgood.data.blocks import Array, Block, joined, numeric, sliced, take
from howgood.data.ragged import Ragged
from howgood.distributed.cluster import Cluster

Addressed: TypeAlias = Callable[..., tuple[Array, Block]]
"""Gives each row's destination, and the rows as `numeric` columns."""

MOST_PAIRS = 20_000
"""Of a source and a destination. Up to so many, a task for each is quicker than Dask's shuffle."""
P2P_WORKER_BYTES = 4 << 30
_TO = "to"
_RAGGED = "\x1f ragged "


def shuffle(cluster: Cluster, work: Addressed, count: int, *arguments: Sequence[Any]) -> list[Any]:
    """Futures of the rows for each destination below `count`."""
    if len(arguments[0]) * count > MOST_PAIRS:
        return _as_frames(cluster, work, count, arguments)
    divided = cluster.each(lambda *given: _divided(*work(*given), count), *arguments)
    sources, places = zip(*product(divided, range(count)), strict=True)
    # First, or a source would be spilled whole and then read back for each of its pieces.
    pieces = cluster.client.map(getitem, sources, places, pure=False, key="piece", priority=1)
    return cluster.each(joined, [pieces[place::count] for place in range(count)])


def _divided(destination: Array, block: Block, count: int) -> list[Block]:
    destination, block = destination.astype(np.min_scalar_type(count)), numeric(block)
    if (destination[1:] < destination[:-1]).any():
        order = np.argsort(destination, kind="stable")
        destination, block = destination.take(order), take(block, order)
    ends = destination.searchsorted(np.arange(count + 1, dtype=destination.dtype))
    return [sliced(block, slice(start, stop)) for start, stop in pairwise(ends.tolist())]


def _as_frames(
    cluster: Cluster, work: Addressed, count: int, arguments: Sequence[Sequence[Any]]
) -> list[Any]:
    import dask.dataframe as dd  # with pandas, it takes longer than a small report
    import pandas as pd

    def as_frame(*given: Any) -> Any:
        destination, columns = work(*given)
        flat = dict(starmap(_flat, columns.items()))
        return pd.DataFrame({**flat, _TO: destination.astype(np.int32)}, copy=False)

    frames = cluster.each(as_frame, *arguments)
    (meta,) = cluster.gather(lambda frame: frame.iloc[:0].copy(), frames[:1])
    with dask.config.set({"dataframe.shuffle.method": _method(cluster)}):
        table = dd.from_delayed(frames, meta=meta, verify_meta=False)
        # With the divisions given, set_index is a plain shuffle that sends row i to partition i.
        placed = table.set_index(_TO, divisions=list(range(count + 1)))
        blocks = [dask.delayed(_as_block)(part) for part in placed.to_delayed()]
        assert len(blocks) == count
        return list(cluster.client.compute(blocks))


def _method(cluster: Cluster) -> str:
    """The peer-to-peer shuffle scales better, but its buffers of 1 GiB cannot be spilled."""
    workers = cluster.client.scheduler_info(n_workers=-1)["workers"].values()
    small = any(0 < (worker["memory_limit"] or 0) < P2P_WORKER_BYTES for worker in workers)
    return "tasks" if small else "p2p"


def _as_block(frame: Any) -> Block:
    block: Block = {}
    for name in frame.columns:
        key, ragged, dtype = name.partition(_RAGGED)
        values = np.ascontiguousarray(frame[name].to_numpy())
        block[key] = Ragged.from_bytes(values.tolist(), dtype) if ragged else values
    return block


def _flat(key: str, column: Any) -> tuple[str, Any]:
    """A ragged column travels as bytes, with its type in its name."""
    if not isinstance(column, Ragged):
        return key, column
    return key + _RAGGED + column.values.dtype.str, np.array(column.to_bytes(), object)

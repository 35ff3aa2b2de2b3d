"""Reach a Dask cluster, run work on it, and move rows between its workers."""

import logging
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import starmap
from typing import Any

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client, KilledWorker, LocalCluster, default_client
from distributed.protocol.pickle import dumps

from howgood.data.blocks import Block
from howgood.data.ragged import Ragged
from howgood.errors import InputError
from howgood.threads import on_this_thread, thread_count
from howgood.wording import quoted

CONNECT_SECONDS = 3
WORKER_SECONDS = 20
P2P_WORKER_BYTES = 4 << 30
_TO = "to"
_RAGGED = "\x1f ragged "


def _guarded(work: bytes, *arguments: Any) -> Any:
    with on_this_thread(), np.errstate(all="ignore"):
        return pickle.loads(work)(*arguments)


def _refusing(work: Callable[..., Any], *arguments: Any) -> Any:
    """Bad input comes back as a value, so that workers do not log it as a crash."""
    try:
        return work(*arguments)
    except InputError as error:
        return error.with_traceback(None)


class Cluster:
    """Results are futures, which Dask spills to disk and recomputes if their worker is lost."""

    def __init__(self, client: Client) -> None:
        self.client = client

    def each(self, work: Callable[..., Any], *arguments: Sequence[Any]) -> list[Any]:
        """Start `work` on each future, with the matching item of any further sequence."""
        if not arguments[0]:
            return []
        # As bytes, or the scheduler would unpickle it, and pickle it again for every task.
        run = partial(_guarded, dumps(work))
        return list(self.client.map(run, *arguments, pure=False, key="howgood"))

    def gather(self, work: Callable[..., Any], *arguments: Sequence[Any]) -> list[Any]:
        results = list(self.client.gather(self.each(partial(_refusing, work), *arguments)))
        for result in results:
            if isinstance(result, InputError):
                raise result
        return results

    def shuffle(
        self, work: Callable[..., tuple[Any, Block]], count: int, *arguments: Sequence[Any]
    ) -> list[Any]:
        """`work` gives each row's destination, below `count`, and the rows as `numeric` columns."""

        def as_frame(*given: Any) -> pd.DataFrame:
            destination, columns = work(*given)
            flat = dict(starmap(_flat, columns.items()))
            return pd.DataFrame({**flat, _TO: destination.astype(np.int32)}, copy=False)

        frames = self.each(as_frame, *arguments)
        (meta,) = self.gather(lambda frame: frame.iloc[:0].copy(), frames[:1])
        table = dd.from_delayed(frames, meta=meta, verify_meta=False)
        # With the divisions given, set_index is a plain shuffle that sends row i to partition i.
        placed = table.set_index(_TO, divisions=list(range(count + 1)))
        blocks = [dask.delayed(_as_block)(part) for part in placed.to_delayed()]
        assert len(blocks) == count
        return list(self.client.compute(blocks))


def _as_block(frame: pd.DataFrame) -> Block:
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


@contextmanager
def connected(scheduler: Any) -> Iterator[Cluster]:
    """`scheduler` is an address, "local", a Client, or None for any current client."""
    with ExitStack() as stack:
        if scheduler is None:
            try:
                scheduler = default_client()
            except ValueError:
                scheduler = "local"
        if isinstance(scheduler, Client):
            client = scheduler
        elif scheduler == "local":
            local = LocalCluster(
                n_workers=thread_count(),
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
                # A closing worker logs its own cut-off heartbeat as an error. Real failures reach
                # the caller as exceptions.
                silence_logs=logging.CRITICAL,
            )
            client = stack.enter_context(Client(stack.enter_context(local), set_as_default=False))
        else:
            client = stack.enter_context(_client_at(scheduler))
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise InputError(
                f"The Dask scheduler has had no worker for {WORKER_SECONDS} seconds.",
                fix="Start one with 'dask worker ADDRESS', or pass --scheduler local.",
            ) from error
        stack.enter_context(client.as_current())
        method = _shuffle_method(client)
        settings = {"dataframe.shuffle.method": method, "dataframe.convert-string": False}
        stack.enter_context(dask.config.set(settings))
        try:
            yield Cluster(client)
        except KilledWorker as error:
            raise InputError(
                "Workers kept dying on one part of the data, most likely for want of memory.",
                fix="Give each worker more memory, or save smaller files or row groups.",
            ) from error


def _shuffle_method(client: Client) -> str:
    """The peer-to-peer shuffle scales better, but its buffers of 1 GiB cannot be spilled."""
    workers = client.scheduler_info(n_workers=-1)["workers"].values()
    small = any(0 < (worker["memory_limit"] or 0) < P2P_WORKER_BYTES for worker in workers)
    return "tasks" if small else "p2p"


def _client_at(address: Any) -> Client:
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"No Dask scheduler answers at {quoted(str(address))}.",
            fix="Check the address, such as tcp://127.0.0.1:8786, or pass --scheduler local.",
        ) from error

"""Reach a Dask cluster, or start one in this process."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import dask
import psutil
from distributed import Client, KilledWorker, LocalCluster, default_client

from howgood.distributed.cluster import Cluster
from howgood.distributed.editions import check_editions
from howgood.errors import InputError
from howgood.inputs.read import memory
from howgood.threads import thread_count
from howgood.wording import quoted

CONNECT_SECONDS = 3
WORKER_SECONDS = 20
_HELD, _USED = 0.4, 0.6
"""The shares of free memory past which results are spilled: by their sizes, and by the system's."""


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
            client = _checked(scheduler)
        elif scheduler == "local":
            client = stack.enter_context(_in_this_process())
        else:
            client = _checked(stack.enter_context(_client_at(scheduler)))
        stack.enter_context(client.as_current())
        stack.enter_context(dask.config.set({"dataframe.convert-string": False}))
        try:
            yield Cluster(client)
        except KilledWorker as error:
            raise InputError(
                "Workers kept dying on one part of the data, most likely for want of memory.",
                fix="Give each worker more memory, or save smaller files or row groups.",
            ) from error


@contextmanager
def _in_this_process() -> Iterator[Client]:
    """One worker with a thread for each core, so that no rows are copied between processes."""
    used, free = psutil.Process().memory_info().rss, memory.available_bytes()
    settings = {
        "distributed.worker.memory.target": _HELD * free / (used + free),
        "distributed.worker.memory.spill": (used + _USED * free) / (used + free),
        # It would wait for ever, were the memory the caller's own.
        "distributed.worker.memory.pause": False,
        "distributed.worker.profile.enabled": False,
    }
    with (
        dask.config.set(settings),
        LocalCluster(
            n_workers=1,
            threads_per_worker=thread_count(),
            processes=False,
            # Dask's own choice for threads would have the worker listen on every interface.
            protocol="tcp://",
            host="127.0.0.1",
            memory_limit=used + free,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            # A closing worker logs its own cut-off heartbeat as an error. Real failures reach the
            # caller as exceptions.
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield _quiet(client)


def _quiet(client: Client) -> Client:
    """Its loop would print each wait that closing cuts short. Real failures reach the caller."""
    loop: Any = client.loop
    loop.asyncio_loop.set_exception_handler(lambda *_: None)
    return client


def _checked(client: Client) -> Client:
    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except TimeoutError as error:
        raise InputError(
            f"The Dask scheduler has had no worker for {WORKER_SECONDS} seconds.",
            fix="Start one with 'dask worker ADDRESS', or pass --scheduler local.",
        ) from error
    check_editions(client)
    return client


def _client_at(address: Any) -> Client:
    try:
        return _quiet(Client(address, timeout=CONNECT_SECONDS, set_as_default=False))
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"No Dask scheduler answers at {quoted(str(address))}.",
            fix="Check the address, such as tcp://127.0.0.1:8786, or pass --scheduler local.",
        ) from error

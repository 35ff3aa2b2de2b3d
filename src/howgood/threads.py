"""Run NumPy work on several cores. Work is divided the same way whatever their number."""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

import numpy as np

T = TypeVar("T")
U = TypeVar("U")

CONTROL_GROUPS = Path("/sys/fs/cgroup")

_worker = threading.local()


def thread_count() -> int:
    """The cores that this process may use, or HOWGOOD_THREADS where that is set."""
    if getattr(_worker, "busy", False):
        return 1
    asked = os.environ.get("HOWGOOD_THREADS", "")
    if asked.isdecimal() and int(asked) > 0:
        return int(asked)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _quota(CONTROL_GROUPS) or cores or 1)


@cache
def _quota(folder: Path) -> int | None:
    """The cores' worth of time that a container allows, under either version of cgroups."""
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):  # no such file, or "max"
            quota, period = (int(n) for name in names for n in (folder / name).read_text().split())
            if quota > 0:
                return math.ceil(quota / period)
    return None


@contextmanager
def on_this_thread() -> Iterator[None]:
    """For work that is already one of several running side by side."""
    before, _worker.busy = getattr(_worker, "busy", False), True
    try:
        yield
    finally:
        _worker.busy = before


@cache
def _reuse_temporaries() -> None:
    """Once so much has been freed, glibc keeps each block's arrays instead of remapping them."""
    np.empty(31 << 20, np.uint8)


def parallel_map(work: Callable[[T], U], items: Iterable[T]) -> list[U]:
    """Apply `work` to each item, in order. A call from inside another stays on its thread."""
    todo = list(items)
    if len(todo) > 1:
        _reuse_temporaries()
    if len(todo) < 2 or thread_count() == 1:
        return [work(item) for item in todo]
    float_errors, waiting = np.geterr(), deque(enumerate(todo))
    results: dict[int, U] = {}
    errors: dict[int, BaseException] = {}

    def run() -> None:
        with on_this_thread(), np.errstate(**float_errors), suppress(IndexError):
            while not errors:
                index, item = waiting.popleft()
                try:
                    results[index] = work(item)
                except BaseException as error:
                    errors[index] = error

    # The caller works too. Were it to wait on each result, it would keep taking the GIL to look.
    others = min(thread_count(), len(todo)) - 1
    with ThreadPoolExecutor(others) as pool:
        for _ in range(others):
            pool.submit(run)
        try:
            run()
        finally:
            waiting.clear()  # after an interrupt
    if errors:
        raise errors[min(errors)]
    return [results[index] for index in range(len(todo))]

"""Run work on a Dask cluster's workers, and merge its results there."""

import pickle
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from distributed import Client
from distributed.protocol.pickle import dumps

from howgood.data.dataset import Merge
from howgood.distributed.editions import own_edition, require_edition
from howgood.errors import InputError
from howgood.threads import on_this_thread

T = TypeVar("T")

MERGED_AT_ONCE = 32


def _guarded(edition: str, work: bytes, *arguments: Any) -> Any:
    require_edition(edition, {"A worker": own_edition()})  # it may have joined since the start
    pa.default_memory_pool().release_unused()  # or Dask would spill to make room for it
    with on_this_thread(), np.errstate(all="ignore"):
        return pickle.loads(work)(*arguments)


def _refusing(work: Callable[..., Any], *arguments: Any) -> Any:
    """Bad input comes back as a value, so that workers do not log it as a crash."""
    try:
        return work(*arguments)
    except InputError as error:
        return error.with_traceback(None)


def _without_faults(results: list[T]) -> list[T]:
    for result in results:
        if isinstance(result, InputError):
            raise result
    return results


class Cluster:
    """Results are futures, which Dask spills to disk and recomputes if their worker is lost."""

    def __init__(self, client: Client) -> None:
        self.client = client

    def each(self, work: Callable[..., Any], *arguments: Sequence[Any]) -> list[Any]:
        """Start `work` on each future, with the matching item of any further sequence."""
        if not arguments[0]:
            return []
        # As bytes, or the scheduler would unpickle it, and pickle it again for every task.
        run = partial(_guarded, own_edition(), dumps(work))
        return list(self.client.map(run, *arguments, pure=False, key="howgood"))

    def gather(self, work: Callable[..., Any], *arguments: Sequence[Any]) -> list[Any]:
        return self._results(self.each(partial(_refusing, work), *arguments))

    def fold(self, work: Callable[..., T], merge: Merge[T], *arguments: Sequence[Any]) -> T:
        """Workers merge the results, in order, so that only one is gathered."""
        found, most = self.each(partial(_refusing, work), *arguments), MERGED_AT_ONCE
        while len(found) > 1:
            runs = [found[start : start + most] for start in range(0, len(found), most)]
            found = self.each(partial(_refusing, lambda some: merge(_without_faults(some))), runs)
        return merge(self._results(found))

    def _results(self, futures: list[Any]) -> list[Any]:
        return _without_faults(list(self.client.gather(futures)))

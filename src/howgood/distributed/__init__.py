"""The same summaries on Dask. Nothing here imports Dask until a cluster is asked for."""

from contextlib import AbstractContextManager
from importlib.util import find_spec
from typing import Any

from howgood.data.loaded import Loaded
from howgood.errors import InputError
from howgood.inputs import Request

__all__ = ["on_cluster", "wants_cluster"]


def wants_cluster(data: Any, scheduler: Any) -> bool:
    return scheduler is not None or hasattr(type(data), "__dask_graph__")


def on_cluster(data: Any, request: Request, scheduler: Any) -> AbstractContextManager[Loaded]:
    """Read and validate the rows on the workers, and keep them there while the context lasts."""
    if not (find_spec("dask") and find_spec("distributed")):
        raise InputError(
            "--scheduler needs Dask, which is not installed.",
            fix="Install howgood with its dask extra: in a clone, pip install '.[dask]'.",
        )
    from howgood.distributed.loading import loaded_on_cluster

    return loaded_on_cluster(data, request, scheduler)

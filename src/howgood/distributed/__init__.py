"""The same summaries on Dask. Nothing here imports Dask until a cluster is asked for."""

from contextlib import AbstractContextManager, nullcontext
from importlib.util import find_spec
from typing import Any

from howgood.data.local import Loaded
from howgood.errors import InputError
from howgood.inputs import Request, load, paths_in


def is_for_a_cluster(scheduler: Any, *tables: Any) -> bool:
    """Tables that are all in this process's memory already are quicker to evaluate than to send."""
    in_files = scheduler is not None and any(map(paths_in, tables))
    return in_files or any(hasattr(type(table), "__dask_graph__") for table in tables)


def open_rows(data: Any, request: Request, scheduler: Any = None) -> AbstractContextManager[Loaded]:
    """The validated rows: on a cluster if the data or `scheduler` calls for one, or else here."""
    if not is_for_a_cluster(scheduler, data, request.truth_file, request.history):
        return nullcontext(Loaded.locally(load(data, request)))
    if not (find_spec("dask") and find_spec("distributed")):
        raise InputError(
            "--scheduler needs Dask, which is not installed.",
            fix="Install howgood with its dask extra: in a clone, pip install '.[dask]'.",
        )
    from howgood.distributed.loading import loaded_on_cluster

    return loaded_on_cluster(data, request, scheduler)

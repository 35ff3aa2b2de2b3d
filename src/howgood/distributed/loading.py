"""Load on a cluster, by the steps that `inputs.local` takes on one machine."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache, partial
from typing import Any

from howgood.data.local import Loaded
from howgood.distributed.connecting import connected
from howgood.distributed.joins import ClusterSite, in_order
from howgood.distributed.partitions import ClusterPartitions
from howgood.distributed.reading import Reading
from howgood.errors import InputError
from howgood.inputs import Request
from howgood.inputs.columns.frames import Frame, as_columns
from howgood.inputs.columns.training_loop import unpacked
from howgood.inputs.history import (
    divided_between,
    has_truths_apart,
    history_request,
    of_history,
    of_truth_file,
)
from howgood.inputs.loading import describe, load_partitions, read_as_needed
from howgood.inputs.read.bare_totals import refuse_bare_totals, refuse_joined_totals
from howgood.inputs.read.joins import Join, needs_join
from howgood.inputs.read.recognizing import recognized
from howgood.inputs.read.sources import Files


@contextmanager
def loaded_on_cluster(data: Any, request: Request, scheduler: Any) -> Iterator[Loaded]:
    request = replace(request, reading=replace(request.reading.checked(), progress=False))
    if data is None:
        raise _with_arrays()
    with ExitStack() as stack:
        # Faults in a file's header are found before a cluster is started for it.
        site = ClusterSite(
            cache(lambda: stack.enter_context(connected(scheduler))), here=scheduler == "local"
        )
        yield _load(site, data, recognized(data, unpacked(request)))


def _with_arrays() -> InputError:
    return InputError(
        "A table in partitions cannot be combined with arrays.",
        fix="Put every column in the table, and pass their names; or leave out the scheduler.",
    )


def _load(site: ClusterSite, data: Any, request: Request) -> Loaded:
    if has_truths_apart(request):
        return _with_truths_apart(site, data, request)
    if needs_join(data, request):
        loaded = read_as_needed(partial(_from_join, site, Join.of(data, request, site)), request)
    else:
        loaded = read_as_needed(partial(_from_one_table, site, site.open(data, request)), request)
    if request.history is None:
        return loaded
    with of_history():
        history = _load(site, request.history, history_request(loaded.setup))
    return replace(loaded, history=(history,))


def _with_truths_apart(site: ClusterSite, data: Any, request: Request) -> Loaded:
    with of_truth_file():
        source = site.open(request.truth_file, replace(request, file_models=()))
    request, of_truths = divided_between(request, source.header)
    loaded = _from_one_table(site, site.open(data, request), request)
    with of_truth_file():
        return replace(loaded, history=(_from_one_table(site, source, of_truths),))


def _from_join(site: ClusterSite, join: Join, request: Request) -> Loaded:
    joined = join.matched(request)
    tables, described = in_order(site.connect(), joined)
    del joined  # so that workers can let go of its shares
    loaded = load_partitions(ClusterPartitions(tables, described), described)
    refuse_joined_totals(loaded.rows, loaded.setup, join.sides, loaded.locate)
    return loaded


def _from_one_table(site: ClusterSite, source: Files | Frame, request: Request) -> Loaded:
    table = describe(source, request)
    if table.arrays:
        as_columns(table.arrays, table.layout.names)  # what is no array is refused as such
        raise _with_arrays()
    reading = Reading(site.connect(), source, table.layout.columns)
    loaded = load_partitions(ClusterPartitions(reading, table), table)
    if table.files:
        refuse_bare_totals(loaded.rows, loaded.setup, table.files)
    return loaded

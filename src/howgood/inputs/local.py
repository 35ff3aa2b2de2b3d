"""Load on this machine, where each part is held in memory and worked on by a thread."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa

from howgood.data.local import LocalDataset
from howgood.data.rows import Predictions
from howgood.inputs import collapse
from howgood.inputs.columns.frames import Frame, as_columns
from howgood.inputs.columns.training_loop import unpacked, with_notes
from howgood.inputs.encoding import encode_parts
from howgood.inputs.history import (
    divided_between,
    has_truths_apart,
    history_request,
    of_history,
    of_truth_file,
)
from howgood.inputs.infer.planning import Plan
from howgood.inputs.layout import Layout, Request
from howgood.inputs.loading import (
    Description,
    Partitions,
    T,
    describe,
    load_partitions,
    plan_for,
    read_as_needed,
)
from howgood.inputs.parse.chunks import Column
from howgood.inputs.parse.ids import grouped_by_id, ids_repeat, may_group_by_id
from howgood.inputs.parse.parts import Part, make_part, make_parts
from howgood.inputs.read import memory
from howgood.inputs.read.bare_totals import refuse_bare_totals, refuse_joined_totals
from howgood.inputs.read.join_site import Site
from howgood.inputs.read.joins import Join, locator, needs_join
from howgood.inputs.read.recognizing import recognized
from howgood.inputs.read.sources import Files, open_source
from howgood.threads import parallel_map


@dataclass(frozen=True)
class LocalPartitions(Partitions[Predictions]):
    """One part in each. `whole` has the columns that they are slices of, if any."""

    parts: list[Part]
    whole: Mapping[str, Column] = field(default_factory=dict)

    def each(self, work: Callable[[list[Part]], T], layout: Layout) -> list[T]:
        return parallel_map(lambda part: work([part]), self.parts)

    def each_placed(self, work: Callable[[list[Part], int], T], layout: Layout) -> list[T]:
        starts = accumulate((part.size for part in self.parts), initial=0)
        return parallel_map(lambda x: work([x[0]], x[1]), zip(self.parts, starts, strict=False))

    def encoded(self, plan: Plan) -> Predictions:
        return encode_parts(self.parts, plan, whole=self.whole)


def load(data: Any, request: Request) -> Predictions:
    """Read and validate the rows to evaluate.

    `data` is a path, "-", a folder, a list of paths, a dict of columns, or a pandas, Polars or
    Arrow table; or None where the request's columns are arrays. Bad input raises `InputError`.

    >>> load(None, Request(truth=[1, 0, 1], score=[0.9, 0.2, 0.4])).setup.task
    'binary'
    """
    request = unpacked(replace(request, reading=request.reading.checked()))
    request = recognized(data, request)
    if has_truths_apart(request):
        return _with_truths_apart(data, request)
    if needs_join(data, request):
        join = Join.of(data, request, Site())
        return with_history(read_as_needed(partial(_from_join, join), request), request)
    source = None if data is None else open_source(data, request)
    found = read_as_needed(lambda asked: _from_one_table(source, asked), request)
    if may_group_by_id(found.rows) and ids_repeat(found.rows["id"], found.setup.reading):
        found = grouped_by_id(found)
    return with_history(with_notes(found, request), request)


def _from_join(join: Join, request: Request) -> Predictions:
    joined = join.matched(request)
    (share,) = joined.shares
    locate = locator(joined.sides, joined.combining, share.rows_of)
    found = load_columns(joined.combining.columns(share), Description(joined.layout, locate))
    refuse_joined_totals(LocalDataset(found.rows), found.setup, join.sides, found.locate)
    return found


def _with_truths_apart(data: Any, request: Request) -> Predictions:
    with of_truth_file():
        source = open_source(request.truth_file, replace(request, file_models=()))
    request, of_truths = divided_between(request, source.header)
    found = _from_one_table(None if data is None else open_source(data, request), request)
    with of_truth_file():
        return replace(found, history=(_from_one_table(source, of_truths),))


def with_history(found: Predictions, request: Request) -> Predictions:
    if request.history is None:
        return found
    with of_history():
        return replace(found, history=(load(request.history, history_request(found.setup)),))


def _from_one_table(source: Files | Frame | None, request: Request) -> Predictions:
    table = describe(source, request, source.size if isinstance(source, Frame) else None)
    if table.files and not table.arrays:
        return replace(_from_files(table.files, table), locate=table.locate_row)
    named = [column for column in table.layout.columns if column not in table.arrays]
    given = {**(source.select(named) if source else {}), **table.arrays}
    names = table.layout.names
    return load_columns(as_columns({column: given[column] for column in names}, names), table)


def load_columns(columns: Mapping[str, Column], table: Description) -> Predictions:
    found = load_partitions(LocalPartitions(make_parts(columns, table.layout), columns), table)
    return replace(found, locate=table.locate_row)


def _from_files(files: Files, table: Description) -> Predictions:
    layout, parts = table.layout, None
    if collapse.only_labels(layout):
        first = [value for name in layout.columns for value in files.sample(name)]
        if len(set(first)) >= len(first) / 4:  # amounts, which cannot be counted as they pass
            _require_room(files, layout)
        outcome = _collapsed(files, table)
        if isinstance(outcome, Predictions):
            return outcome
        parts = outcome
    if parts is None:
        _require_room(files, layout)
        parts = list(files.batches(layout.columns, lambda batch: make_part(batch, layout)))
    predictions = load_partitions(LocalPartitions(parts), table)
    pa.default_memory_pool().release_unused()
    refuse_bare_totals(LocalDataset(predictions.rows), predictions.setup, files)
    return predictions


def _require_room(files: Files, layout: Layout) -> None:
    fix = "Add --scheduler local to work through them in parts, spilling to disk."
    memory.require_room(files.estimate_rows(), memory.bytes_per_row(layout), fix)


def _collapsed(files: Files, table: Description) -> Predictions | list[Part] | None:
    """A long file of labels as its distinct rows; else its parts, or None to read it again."""
    parts: list[Part] = []
    tally: collapse.Tally | None = collapse.Tally(table.layout)
    size, collapsing = 0, False
    for part in files.batches(table.layout.columns, lambda batch: make_part(batch, table.layout)):
        parts.append(part)
        size += part.size
        if tally and size > collapse.COLLAPSE_ROWS:
            if all(tally.add(part) for part in parts):
                parts, collapsing = [], True
            elif collapsing:
                return None
            else:
                tally = None
    if not (tally and collapsing):
        return parts
    part, layout, first_rows = tally.finish()
    counted = Description(layout, lambda _, row: files.locate(int(first_rows[row])), files)
    plan = plan_for(LocalPartitions([part]), counted)
    if not plan.setup.target.has_classes or any(model.score for model in plan.setup.models):
        return None
    predictions = encode_parts([part], plan)
    for block in (predictions.rows, predictions.unscored, predictions.unlabelled):
        if block is not None:
            block["row"] = first_rows[np.asarray(block["row"], np.int64)]
    return predictions

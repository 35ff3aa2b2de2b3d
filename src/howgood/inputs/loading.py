"""From files, frames or arrays to validated rows."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from howgood.data.rows import Predictions
from howgood.inputs import collapse
from howgood.inputs.columns.frames import Frame, as_column, check_aligned, check_lengths
from howgood.inputs.columns.roles import Roles, is_texts, wanted_names
from howgood.inputs.encoding import encode_parts
from howgood.inputs.infer.planning import Plan, settle
from howgood.inputs.layout import ARRAY, Layout, Locate, by_position
from howgood.inputs.parse.chunks import Column
from howgood.inputs.parse.parts import Part, make_part, make_parts
from howgood.inputs.parse.surveys import survey_parts
from howgood.inputs.read import memory
from howgood.inputs.read.formats.rows import totals_error
from howgood.inputs.read.joins import join
from howgood.inputs.read.repeats import may_repeat, refuse_repeats, refuse_same_truths
from howgood.inputs.read.sources import Files, checked, paths_in
from howgood.inputs.request import Request
from howgood.records import Source
from howgood.threads import parallel_map


def load(data: Any, request: Request) -> Predictions:
    """Read and validate the rows to evaluate.

    `data` is a path, "-", a folder, a list of paths, a dict of columns, or a pandas, Polars or
    Arrow table; or None where the request's columns are arrays. Bad input raises `InputError`.

    >>> load(None, Request(truth=[1, 0, 1], score=[0.9, 0.2, 0.4])).setup.task
    'binary'
    """
    request = replace(request, reading=checked(request.reading))
    paths = paths_in(data)
    file_per_model = is_file_per_model(paths, request)
    if file_per_model or request.truth_file is not None:
        return _from_columns(*join(data, request, file_per_model=file_per_model))
    if paths:
        return _from_files(Files(paths, request.reading, wanted_names(request)), request)
    frame = None if data is None else Frame(data)
    roles = (
        Roles(request, frame.header, frame.sample, frame.size) if frame else Roles(request, None)
    )
    layout = roles.layout()
    named = [column for column in layout.columns if not column.startswith(ARRAY)]
    given = (frame.select(named) if frame and named else {}) | roles.arrays
    return _from_columns(_converted(given, layout), layout, by_position)


def is_file_per_model(paths: list[str] | None, request: Request) -> bool:
    """Whether several files are each a model, rather than parts of a table that holds them all."""
    if not request.several_models or paths is None or len(paths) < 2:
        return False
    for given in (request.prediction, request.score):
        if is_texts(given) and sum("=" not in text for text in given) > 1:
            return False
    return request.id is not None or not any(
        (is_texts(given) or isinstance(given, Mapping)) and len(given) > 1
        for given in (request.prediction, request.score)
    )


def layout_of(files: Files, roles: Roles) -> Layout:
    layout = replace(roles.layout(), semicolons=files.semicolons)
    refuse_same_truths(files, layout)
    return _noted(layout, files)


def _noted(layout: Layout, files: Files) -> Layout:
    """Some notes on a file are known only once its end has been read."""
    return replace(layout, source=Source(files.paths, {}, tuple(files.notes)))


def _converted(given: Mapping[str, Any], layout: Layout) -> dict[str, Column]:
    names = {use.column: use.name for use in layout.fields.values()}
    columns = {column: as_column(given[column], names[column]) for column in layout.columns}
    check_lengths([(names[column], len(values)) for column, values in columns.items()])
    check_aligned([(names[column], given[column]) for column in columns])
    return columns


def _planned(parts: list[Part], layout: Layout, locate: Locate) -> Plan:
    return settle(layout, lambda asked: survey_parts(parts, asked), locate)


def _from_columns(columns: Mapping[str, Column], layout: Layout, locate: Locate) -> Predictions:
    parts = make_parts(columns, layout)
    return encode_parts(parts, _planned(parts, layout, locate), whole=columns)


def _from_files(files: Files, request: Request) -> Predictions:
    roles = Roles(request, files.header, files.sample, files=files.paths)
    layout = layout_of(files, roles)

    def locate(column: str, row: int) -> str:
        return by_position(column, row) if column.startswith(ARRAY) else files.locate(row)

    if roles.arrays:
        named = [column for column in layout.columns if column not in roles.arrays]
        table = files.table(named or files.header[:1])
        given = {name: table.column(name) for name in named} | roles.arrays
        return _from_columns(_converted(given, layout), _noted(layout, files), locate)
    parts = None
    if collapse.only_labels(layout) and not request.keep_rows:
        first = [value for name in layout.columns for value in files.sample(name)]
        if len(set(first)) >= len(first) / 4:  # amounts, which cannot be counted as they pass
            _require_room(files, layout)
        outcome = _collapsed(files, layout)
        if isinstance(outcome, Predictions):
            return outcome
        parts = outcome
    if parts is None:
        _require_room(files, layout)
        parts = list(files.batches(layout.columns, lambda table: make_part(table, layout)))
    if may_repeat(files, layout):
        ids = [part.ids for part in parts]
        owners = np.searchsorted(np.cumsum(files.sizes), np.cumsum([p.size for p in parts]))
        refuse_repeats(files, layout, owners.tolist(), lambda work: parallel_map(work, ids))
        del ids
    predictions = encode_parts(parts, _planned(parts, _noted(layout, files), locate))
    pa.default_memory_pool().release_unused()
    if files.readers[-1].format in ("csv", "xlsx"):
        _refuse_bare_totals(predictions, files)
    return predictions


def _require_room(files: Files, layout: Layout) -> None:
    fix = "Add --scheduler local to work through them in parts, spilling to disk."
    memory.require_room(files.estimate_rows(), memory.bytes_per_row(layout), fix)


def _collapsed(files: Files, layout: Layout) -> Predictions | list[Part] | None:
    """A long file of labels as its distinct rows; else its parts, or None to read it again."""
    parts: list[Part] = []
    tally: collapse.Tally | None = collapse.Tally(layout)
    size, collapsing = 0, False
    for part in files.batches(layout.columns, lambda table: make_part(table, layout)):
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
    part, counted, first_rows = tally.finish()
    counted = _noted(counted, files)
    plan = _planned([part], counted, lambda _, row: files.locate(int(first_rows[row])))
    if plan.setup.task == "regression" or any(model.score for model in plan.setup.models):
        return None
    predictions = encode_parts([part], plan)
    for block in (predictions.rows, predictions.unscored):
        if block is not None:
            block["row"] = first_rows[np.asarray(block["row"], np.int64)]
    return predictions


def _refuse_bare_totals(predictions: Predictions, files: Files) -> None:
    """A totals row with no label shows only in that its numbers are the sums of the rest."""
    rows, setup = predictions.rows, predictions.setup
    if setup.task != "regression" or len(rows["row"]) < 6:
        return
    ends = [-1, 0]
    with np.errstate(over="ignore", invalid="ignore"):
        for key in ("truth", *(model.prediction or "truth" for model in setup.models)):
            values, total = rows[key], rows[key].sum()
            ends = [at for at in ends if abs(2 * values[at] - total) < 1e-5 * abs(values[at])]
            if not ends or np.count_nonzero(values) <= 4:
                return
    place = files.locate(int(rows["row"][ends[0]]), name_file=True)
    raise totals_error(place, f"{rows['truth'][ends[0]]:g}")

"""A table read for fitting: its truth and side columns by the usual rules, and its features."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from howgood.errors import InputError
from howgood.fitting.copies import find_copies
from howgood.fitting.day_numbers import for_reader
from howgood.fitting.dealing import Deck
from howgood.fitting.features import (
    Feature,
    feature_names,
    names_in,
    ranks_of,
    read_feature,
    rows_of,
)
from howgood.fitting.targets import task_of, truth_column
from howgood.inputs import USUAL, Block, Predictions, Request, Setup, Table, read_table
from howgood.inputs.arrays import Frame, as_column, check_aligned, check_lengths, is_from
from howgood.inputs.arrow import as_text, one_array
from howgood.inputs.blocks import encode_parts
from howgood.inputs.labels import value_of
from howgood.inputs.names import columns_are, fitting
from howgood.inputs.parts import make_parts
from howgood.inputs.planning import settle
from howgood.inputs.roles import Roles, wanted_names
from howgood.inputs.surveys import survey_parts
from howgood.records import Task
from howgood.summaries.blocks import Array, take
from howgood.wording import listed, quoted, whole

MOST_COUNTED_ROWS = 2_000_000


@dataclass(frozen=True, kw_only=True)
class Study:
    """The rows that have a truth. A row with a count stands here that many times."""

    setup: Setup
    rows: Block
    groups: Any
    truth: Array
    """Class codes, or quantities."""
    labels: Array
    """What a model is told for each class code."""
    features: tuple[Feature, ...]
    others: tuple[Feature, ...]
    """The id, the ignored columns and a date index: no features, yet they can show a leak."""
    frame: Any
    """The features as the built-in models take them."""
    native: Any
    """The features as a user's model takes them."""
    deck: Deck
    is_training: Array | None
    """Which rows came from a table of training rows, if there was one."""

    @property
    def size(self) -> int:
        return len(self.truth)

    @property
    def weight(self) -> Array:
        found: Array = self.rows.get("weight", np.ones(self.size))
        return found

    @property
    def of_classes(self) -> bool:
        return self.setup.task != "regression"

    def named(self, role: str) -> str:
        return self.setup.source.columns.get(role, role)


def read_study(data: Any, train: Any, request: Request, features: Any, ignore: Any) -> Study:
    data, train = _collected(data), _collected(train)
    table = _table(data, request)
    if is_from("pandas", data, "DataFrame"):
        check_aligned([("the table", data), *vars(request).items()])
    tested = table.data.num_rows
    trained = None if train is None else _table(train, request)
    if trained is not None:
        table = _stacked(table, trained)
    found = _read_roles(table, request)
    if trained is not None:
        ignore = _settle_lacking(table, trained, features, ignore)
    setup, rows = found.setup, dict(found.rows)
    roles = {role: name for role, name in setup.source.columns.items() if role != "by"}
    names = feature_names(table, roles, features, ignore)
    if not names:
        raise InputError(
            "There are no features to learn from: every column has another role, or is ignored.",
            fix="Add columns to the table, or name some with --features.",
        )
    rows = _repeated(rows, roles.get("count", "count"))
    at = rows["row"]
    if train is not None:
        setup = _counting_only(setup, table, tested, int((at < tested).sum()))

    read = tuple(read_feature(table, name).take(at) for name in names)
    spoken_for = {*names, *(name for role, name in roles.items() if role != "id")}
    header = table.data.column_names
    others = [
        read_feature(table, name, strict=False).take(at)
        for name in header
        if name not in spoken_for and header.count(name) == 1
    ]
    if train is None and isinstance(index := getattr(data, "index", None), pd.DatetimeIndex):
        seconds = (index - index.min()).total_seconds().to_numpy()
        others.append(Feature.of_numbers(str(index.name or "index"), seconds[at], dates=True))
    truth = rows["truth"].astype(np.float64 if setup.task == "regression" else np.int64)
    group = ranks_of(as_text(found.groups))[rows["group"]] if "group" in rows else None
    strata = np.zeros(len(truth), np.int64) if setup.task == "regression" else truth
    native = _native([each for each in (data, train) if each is not None], names)
    return Study(
        setup=setup,
        rows=rows,
        groups=found.groups,
        truth=truth,
        labels=_labels(setup.classes),
        features=read,
        others=tuple(others),
        frame=_frame({each.name: each.folded for each in read}),
        native=_as_typed(read) if native is None else rows_of(native, at),
        deck=Deck.of(strata, find_copies(read, truth), group, rows.get("time")),
        is_training=None if train is None else at >= tested,
    )


def _collected(data: Any) -> Any:
    return data.collect() if is_from("polars", data, "LazyFrame") else data


def _is_matrix(data: Any) -> bool:
    return isinstance(data, np.ndarray) and data.ndim == 2


def _table(data: Any, request: Request) -> Table:
    if _is_matrix(data):
        data = {f"x{i}": column for i, column in enumerate(data.T)}
    return read_table(data, request.reading, wanted_names(request))


def _stacked(test: Table, train: Table) -> Table:
    """The test rows, then the training rows."""
    header, size, columns = test.data.column_names, test.data.num_rows, []
    for name, ours in zip(header, test.data.columns, strict=True):
        try:
            theirs = train.data.column(train.find(name))
        except InputError as error:
            raise InputError(f"The training table differs. {error.cause}", error.fix) from None
        both = [one_array(ours), one_array(theirs)]
        columns.append(pa.chunked_array(both if ours.type == theirs.type else map(_text, both)))

    def locate(row: int) -> str:
        return (
            test.locate(row) if row < size else f"{train.locate(row - size)} of the training rows"
        )

    return replace(test, data=pa.Table.from_arrays(columns, names=header), locate=locate)


def _settle_lacking(test: Table, train: Table, features: Any, ignore: Any) -> list[str]:
    """Refuse features that only the training table has, and give what is left to ignore."""
    header = train.data.column_names
    shared = {train.find(name) for name in test.data.column_names}
    lacking = [name for name in header if name and name not in shared]
    ignored = {name: set(fitting(header, name)) for name in names_in(ignore or (), header)}
    wanted = lacking if features is None else names_in(features, header)
    lost = {column for name in wanted for column in fitting(header, name)} - shared
    if lost := lost.difference(*ignored.values()):
        raise InputError(
            f"The test table lacks {listed([quoted(name) for name in sorted(lost)])}, which the "
            "training table has.",
            fix="Add that to the test table, or leave it out of the model with --ignore or "
            "--features.",
        )
    return [name for name, meant in ignored.items() if meant <= shared]


def _text(values: pa.Array) -> pa.Array:
    return as_text(values).cast(pa.large_string())


def _task(table: Table, request: Request) -> tuple[Any, Task]:
    found = truth_column(table, request.truth)
    if found is None:
        raise InputError(
            f"No column has a usual name for the truth ({', '.join(USUAL['truth'])}).",
            fix=f"Name it with --truth. {columns_are(table.data.column_names)}",
        )
    task = task_of(*found, request.task or (None if request.positive is None else "binary"))
    if task is None:
        raise InputError(
            f"It is unclear whether column {quoted(found[1])} holds classes or quantities: its "
            "values are whole numbers that often repeat.",
            fix="Pass --task multiclass or --task regression.",
        )
    return found[1] if request.truth is None else request.truth, task


def _read_roles(table: Table, request: Request) -> Predictions:
    """Read the truth and the side columns as `evaluate` does, before any time is spent fitting."""
    truth, task = _task(table, request)
    size = table.data.num_rows
    # The reader wants a model, so it gets a stand-in.
    stand_in = {
        "binary": {"score": np.zeros(size)},
        "multiclass": {"prediction": truth},
        "regression": {"prediction": np.zeros(size)},
    }[task]
    roles = Roles(replace(request, truth=truth, task=task, **stand_in), table.data.column_names)
    layout = replace(roles.layout(), source=table.source, semicolons=table.separator == ";")
    names = {use.column: use.name for use in layout.fields.values()}
    columns = {
        column: as_column(roles.arrays[column], names[column])
        if column in roles.arrays
        else table.data.column(column)
        for column in layout.columns
    }
    if time := layout.fields.get("time"):
        columns[time.column] = for_reader(columns[time.column], table.reading.date_format)
    check_lengths([("the table", size), *((names[c], len(v)) for c, v in columns.items())])
    parts = make_parts(columns, layout)
    plan = settle(layout, lambda asked: survey_parts(parts, asked), lambda _, i: table.locate(i))
    found = encode_parts(parts, plan)
    source, outputs = found.setup.source, found.setup.models[0]
    named = {role: name for role, name in source.columns.items() if role != "prediction"}
    setup = replace(found.setup, models=(), source=type(source)(source.files, named, source.notes))
    rows = {k: v for k, v in found.rows.items() if k not in (outputs.score, outputs.prediction)}
    return replace(found, setup=setup, rows=rows | {"row": np.asarray(rows["row"])})


def _repeated(rows: Block, name: str) -> Block:
    if "count" not in rows:
        return rows
    counts = rows.pop("count")
    if counts.sum() > max(MOST_COUNTED_ROWS, len(counts)):
        raise InputError(
            f"The counts in {quoted(name)} add up to {whole(counts.sum())} rows, and models are "
            f"fitted on at most {MOST_COUNTED_ROWS:,} repeated rows.",
            fix="Pass the column as --weight instead.",
        )
    return take(rows, np.repeat(np.arange(len(counts)), counts.astype(np.int64)))


def _counting_only(setup: Setup, table: Table, tested: int, used: int) -> Setup:
    """Training rows that came in a table of their own are not among the rows read."""
    counts = setup.source.columns.get("count")
    read = round(table.numbers(counts)[:tested].sum()) if counts else tested
    cause = " or ".join(cause for cause, rows in setup.left_out.items() if rows)
    return replace(setup, rows_read=read, rows_used=used, left_out={cause: read - used})


def _labels(classes: Sequence[str]) -> Array:
    """The classes as a model would have met them in a frame: whole numbers, or else text."""
    values = [value_of(name) for name in classes]
    if all(isinstance(v, int) and abs(v) < 2**63 for v in values):
        return np.array(values, np.int64)
    return np.array(classes, object)


def _native(tables: list[Any], names: list[str]) -> Any:
    """The features in the user's own types, where the tables have types that a model can take."""
    if all(map(_is_matrix, tables)):
        return np.concatenate(tables)[:, [int(name[1:]) for name in names]]
    if all(is_from("pandas", each, "DataFrame") for each in tables):
        labels = [Frame(tables[0]).labels[Frame(tables[0]).header.index(n)] for n in names]
        if all(set(labels) <= set(each.columns) for each in tables):
            return pd.concat([each[labels] for each in tables])
    if all(is_from("polars", each, "DataFrame") for each in tables):
        first, *rest = (each.select(names) for each in tables)
        if all(each.schema == first.schema for each in rest):
            return first.vstack(rest[0]) if rest else first
    return None


def _frame(columns: dict[str, Array]) -> Any:
    return pd.DataFrame({name: pd.Series(v, dtype=v.dtype) for name, v in columns.items()})


def _as_typed(features: Sequence[Feature]) -> Any:
    """A user's model may know its categories by their spelling, so these are not folded."""
    frame = _frame({each.name: each.values for each in features})
    dates = {f.name: pd.to_datetime(f.values, unit="s") for f in features if f.kind == "date"}
    return frame.assign(**dates)

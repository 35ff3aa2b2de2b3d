"""A table read for fitting: its truth and side columns by the usual rules, and its features."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from howgood.data.blocks import Array, Block, take
from howgood.data.local import Loaded
from howgood.data.rows import TWO_CLASSES, Predictions, Setup, Target
from howgood.errors import InputError
from howgood.inputs import Request, Table
from howgood.inputs.arrow import as_text, one_array
from howgood.inputs.columns.frames import as_column, check_aligned, check_lengths, is_from
from howgood.inputs.columns.names import fitting, no_usual
from howgood.inputs.columns.nested import dotted_names, holders
from howgood.inputs.columns.roles import Roles, wanted_names
from howgood.inputs.columns.to_act_on import names_in
from howgood.inputs.layout import TIME_ROLES
from howgood.inputs.loading import Description
from howgood.inputs.local import load_columns, with_history
from howgood.inputs.parse.groups import gather_ids, id_texts
from howgood.inputs.parse.ids import group_labels, grouped_by_id, ids_repeat, may_group_by_id
from howgood.inputs.parse.labels import value_of
from howgood.tasks.binary.arranging import class_weights
from howgood.tasks.forecast.arranging import has_one_row_each
from howgood.validation.features import Feature, feature_names, ranks_of, read_feature
from howgood.validation.native import native_features, table_of
from howgood.validation.splits.assignment import RowStructure
from howgood.validation.splits.copies import find_copies
from howgood.validation.splits.time_order import for_reader
from howgood.validation.targets import target_of, truth_column
from howgood.wording import listed, quoted, whole

MOST_COUNTED_ROWS = 2_000_000
_FEATURES_TOO = ("by", "series", "horizon")
"""A model may well know these of a row."""


@dataclass(frozen=True, kw_only=True)
class Study:
    """The rows that have a truth. A row with a count stands here that many times."""

    setup: Setup
    rows: Block
    groups: Any
    group_names: Any
    """Each row's group as it was typed, if there are groups."""
    read: Predictions
    """As the reader gave them, for their series, their history and where each row is."""
    truth: Array
    """Class codes, or amounts."""
    labels: Array
    """What a model is told for each class code."""
    features: tuple[Feature, ...]
    others: tuple[Feature, ...]
    """The id, the ignored columns and a date index: no features, yet they can show a leak."""
    frame: Any
    """The features as the built-in models take them."""
    native: Any
    """The features as a user's model takes them."""
    structure: RowStructure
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
        return self.setup.target.has_classes

    @property
    def placing(self) -> list[str]:
        """The columns that say of which series and time a row is. They can be no leak."""
        columns = self.setup.source.columns
        return [
            columns[role] for role in ("series", "time") if role in columns and not self.of_classes
        ]

    def named(self, role: str) -> str:
        return self.setup.source.columns.get(role, role)

    def at_prevalence(self, prevalence: float) -> "Study":
        """Reweighted before any fit, so that models and thresholds are made for that rate too."""
        if not self.setup.target.has_positive:
            return self  # the task refuses the option
        factors = class_weights(np.bincount(self.truth, self.weight, 2), prevalence)
        return replace(self, rows=self.rows | {"weight": self.weight * factors[self.truth]})


def read_study(data: Any, train: Any, request: Request, features: Any, ignore: Any) -> Study:
    data, train = _collected(data), _collected(train)
    table = _table(data, request, features)
    if is_from("pandas", data, "DataFrame"):
        check_aligned([("the table", data), *vars(request).items()])
    tested = table.data.num_rows
    trained = None if train is None else _table(train, request, features)
    if trained is not None:
        table = _stacked(table, trained)
    found, group_names = _read_roles(table, request, tested)
    if trained is not None:
        ignore = _settle_lacking(table, trained, features, ignore)
    setup, rows = found.setup, dict(found.rows)
    also = (*_FEATURES_TOO, *["time"] * (request.time is None))
    roles = {role: name for role, name in setup.source.columns.items() if role not in also}
    # A protected column is a feature only if it is named as one.
    roles |= {each.key: each.name for each in setup.protected}
    names = feature_names(table, roles, features, ignore)
    if not names:
        raise InputError(
            "There are no features to learn from: every column has another role, or is ignored.",
            fix="Add columns to the table, or name some with --features.",
        )
    if roles.get("baseline") in names:
        raise InputError(
            f"Column {quoted(roles['baseline'])} is the baseline, so it cannot be a feature too.",
            fix="Take it out of the features, or give --baseline a copy of it under another name.",
        )
    rows = _repeated(rows, roles.get("count", "count"))
    at = rows["row"]
    if train is not None:
        setup = _counting_only(setup, table, tested, int((at < tested).sum()))

    read = tuple(read_feature(table, name).take(at) for name in names)
    spoken_for = {*names, *(name for role, name in roles.items() if role != "id")}
    spoken_for |= holders(table.paths.values())
    header = table.data.column_names
    others = [
        read_feature(table, name, strict=False).take(at)
        for name in header
        if name not in spoken_for and header.count(name) == 1
    ]
    if train is None and isinstance(index := getattr(data, "index", None), pd.DatetimeIndex):
        seconds = (index - index.min()).total_seconds().to_numpy()
        others.append(Feature.of_numbers(str(index.name or "index"), seconds[at], dates=True))
    truth = rows["truth"].astype(np.int64 if setup.target.has_classes else np.float64)
    group = ranks_of(as_text(found.groups))[rows["group"]] if "group" in rows else None
    strata = truth if setup.target.has_classes else np.zeros(len(truth), np.int64)
    return Study(
        setup=setup,
        rows=rows,
        groups=found.groups,
        read=with_history(found, request),
        group_names=None if group is None else id_texts(one_array(group_names)).take(at),
        truth=truth,
        labels=_labels(setup.classes),
        features=read,
        others=tuple(others),
        frame=pd.DataFrame({f.name: pd.Series(f.folded, dtype=f.values.dtype) for f in read}),
        native=native_features([t for t in (data, train) if t is not None], table, read, at),
        structure=RowStructure.of(strata, find_copies(read, truth), group, rows.get("time")),
        is_training=None if train is None else at >= tested,
    )


def _collected(data: Any) -> Any:
    return data.collect() if is_from("polars", data, "LazyFrame") else data


def _table(data: Any, request: Request, features: Any) -> Table:
    dotted = [*dotted_names(request), *(x for x in names_in(features or (), ()) if "." in x)]
    return table_of(data, request.reading, [*wanted_names(request), *dotted])


def _stacked(test: Table, train: Table) -> Table:
    """The test rows, then the training rows."""
    header, size, columns, typed = test.data.column_names, test.data.num_rows, [], []
    train_header, index = train.data.column_names, test.index
    for name, ours in zip(header, test.data.columns, strict=True):
        try:
            # Only one of two saved frames may have kept its index.
            if name in index and not fitting(train_header, name):
                theirs = pa.nulls(train.data.num_rows, ours.type)
            else:
                theirs = train.data.column(train.find(name))
        except InputError as error:
            raise InputError(f"The training table differs. {error.cause}", error.fix) from None
        both = [one_array(ours), one_array(theirs)]
        if name in test.typed and train.typed.intersection(fitting(train_header, name)):
            with suppress(pa.ArrowException):  # types that no one type holds
                kinds = [pa.schema([(name, each.type)]) for each in both]
                kind = pa.unify_schemas(kinds, promote_options="permissive").types[0]
                both = [each.cast(kind) for each in both]
                typed.append(name)
        columns.append(pa.chunked_array(both if both[0].type == both[1].type else map(_text, both)))

    def locate(row: int) -> str:
        return (
            test.locate(row) if row < size else f"{train.locate(row - size)} of the training rows"
        )

    data = pa.Table.from_arrays(columns, names=header, metadata=test.data.schema.metadata)
    return replace(test, data=data, locate=locate, typed=frozenset(typed))


def _settle_lacking(test: Table, train: Table, features: Any, ignore: Any) -> list[str]:
    """Refuse features that only the training table has, and give what is left to ignore."""
    header = train.data.column_names
    shared = {column for name in test.data.column_names for column in fitting(header, name)}
    lacking = sorted({*header} - shared - train.index)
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


def _target(table: Table, request: Request) -> tuple[Any, Target]:
    found = truth_column(table, request.truth)
    if found is None:
        raise no_usual("truth", table.data.column_names)
    asked = request.target or (None if request.positive is None else TWO_CLASSES)
    if (target := target_of(*found, asked)) is None:
        raise InputError(
            f"It is unclear whether column {quoted(found[1])} holds classes or quantities: its "
            "values are whole numbers that often repeat.",
            fix="Pass --task multiclass or --task regression.",
        )
    return found[1] if request.truth is None else request.truth, target


def _read_roles(table: Table, request: Request, tested: int) -> tuple[Predictions, Any]:
    """Read the truth and the side columns as `evaluate` does. The groups come as typed, too."""
    truth, target = _target(table, request)
    size, header = table.data.num_rows, table.data.column_names
    roles = Roles(
        replace(request, truth=truth, target=target),
        header,
        claimed={*holders(table.paths.values())},
    )
    layout = roles.layout(models=[])
    layout = replace(layout, of_amounts=(), source=table.source, semicolons=table.separator == ";")
    names = layout.names
    columns = {
        column: as_column(roles.arrays[column], names[column])
        if column in roles.arrays
        else table.data.column(column)
        for column in layout.columns
    }
    for time in (layout.fields[key] for key in TIME_ROLES if key in layout.fields):
        columns[time.column] = for_reader(columns[time.column], table.reading.date_format)
    check_lengths([("the table", size), *((names[c], len(v)) for c, v in columns.items())])
    described = Description(layout, lambda _, row: table.locate(row))
    found = load_columns(columns, described)
    if any(x.optional and x.role != "by" for x in layout.fields.values()) and not _in_series(found):
        # Such a column is then only a feature, and time-leak looks at it.
        named = {key: x for key, x in layout.fields.items() if not x.optional or x.role == "by"}
        found = load_columns(columns, replace(described, layout=replace(layout, fields=named)))
    rows = found.rows | {"row": np.asarray(found.rows["row"])}
    found, reading = replace(found, rows=rows), found.setup.reading
    if may_group_by_id(rows):
        # Two tables may each number their own rows; group-leak reports the ids that they share.
        first = int(np.searchsorted(rows["row"], tested))
        if any(ids_repeat(ids, reading) for ids in (rows["id"][:first], rows["id"][first:])):
            ids = gather_ids([one_array(columns[layout.fields["id"].column])])
            return grouped_by_id(found), group_labels(ids, range(size), reading)
    return found, columns[layout.fields["group"].column] if "group" in rows else None


def _in_series(found: Predictions) -> bool:
    return "time" in found.rows and has_one_row_each(Loaded.locally(found))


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

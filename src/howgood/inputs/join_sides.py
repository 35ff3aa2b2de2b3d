"""The tables of a join, and which of them holds the column for each role."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from howgood.errors import InputError
from howgood.inputs import arrow
from howgood.inputs.arrays import Frame, as_column, check_aligned, check_lengths
from howgood.inputs.arrow import one_array, to_arrow, to_numpy
from howgood.inputs.inquiry import by_position
from howgood.inputs.layout import Layout, Outputs
from howgood.inputs.names import find_column, find_usual, fitting
from howgood.inputs.request import Request
from howgood.inputs.roles import Roles, is_given, wanted_names
from howgood.inputs.sources import Files, paths_in
from howgood.wording import quoted


@dataclass(eq=False)
class Side:
    """One of the tables to join."""

    source: Files | Frame
    shown: str
    columns: dict[str, pa.Array] = field(default_factory=dict)
    at: pa.Array = None
    """For each joined row, its position here, or null."""

    @classmethod
    def open(cls, data: Any, request: Request, name: str) -> "Side":
        if paths := paths_in(data):
            files = Files(paths, request.reading, wanted_names(request))
            return cls(
                files, files.readers[0].file.shown if paths == ["-"] else quoted(paths[0], 200)
            )
        return cls(Frame(data), name)

    def read(self, names: Sequence[str]) -> None:
        names = list(dict.fromkeys(names))
        if isinstance(self.source, Files):
            table = self.source.table(names)
            self.columns = {name: one_array(table.column(name)) for name in names}
            return
        given = self.source.select(names)
        check_aligned(given.items())
        for name, values in given.items():
            column = as_column(values, name)
            self.columns[name] = (
                to_arrow(column) if isinstance(column, np.ndarray) else one_array(column)
            )
        check_lengths([(name, len(column)) for name, column in self.columns.items()])

    def locate(self, row: int) -> str:
        if isinstance(self.source, Files):
            return self.source.locate(row, name_file=True)
        return f"{by_position('', row)} of {self.shown}"

    def joined(self, name: str) -> pa.Array:
        column = self.columns[name]
        if pa.types.is_string_view(column.type):
            column = column.cast(pa.large_string())
        return column.take(self.at)

    def check_keys(self, name: str, keys: pa.Array) -> None:
        if (empty := np.diff(arrow.text_bytes(keys)[0]) == 0).any():
            raise InputError(
                f"Column {quoted(name)} has no id at {self.locate(int(empty.argmax()))}.",
                fix="Give every row an id, since the tables are joined on it.",
            )
        codes = to_numpy(keys.dictionary_encode().indices)
        if (again := codes != np.arange(len(codes))).any():
            row = int(again.argmax())
            raise InputError(
                f"Column {quoted(name)} has the duplicate id {quoted(keys[row].as_py())}, at "
                f"{self.locate(int(codes[row]))} and at {self.locate(row)}.",
                fix="Keep one row for each id, since the tables are joined on it.",
            )


Homes = dict[str, list[tuple[Side, str]]]
"""For each joined column, the tables that hold it, with its name in each."""


def _truth_in(side: Side, request: Request) -> str | None:
    header = side.source.header
    if not isinstance(request.truth, str):
        return find_usual(header, "truth", [request.id])
    return (
        find_column(header, request.truth, "truth", side.shown)
        if fitting(header, request.truth)
        else None
    )


def joined_layout(
    sides: list[Side], truths: Side | None, request: Request, names: list[str] | None
) -> tuple[Layout, Homes]:
    holders = [(s, n) for s in ([truths] if truths else sides) if (n := _truth_in(s, request))]
    if not holders:
        side = truths or sides[0]
        if isinstance(request.truth, str):
            find_column(side.source.header, request.truth, "truth", side.shown)
        raise InputError(
            f"No column of {side.shown} has a usual name for the truth.", "Name it with --truth."
        )
    truth_side, truth = holders[0]
    header = list(sides[0].source.header)
    for side in [*sides[1:], *([truths] if truths else [])]:
        header += [name for name in side.source.header if not fitting(header, name)]

    def homes_of(name: str) -> list[tuple[Side, str]]:
        having = [s for s in (*sides, truths) if s and fitting(s.source.header, name)]
        return [(s, find_column(s.source.header, name, place=s.shown)) for s in having]

    def sample(name: str) -> list[str]:
        side, own = (truth_side, truth) if fitting([truth], name) else homes_of(name)[0]
        return side.source.sample(own)

    roles = Roles(
        replace(request, truth=request.truth if is_given(request.truth) else truth), header, sample
    )
    homes: Homes = {}
    models = None
    if names:
        models = [
            _file_model(s, name, roles, homes, sample(truth))
            for s, name in zip(sides, names, strict=True)
        ]
    layout = roles.layout(models)
    if roles.arrays:
        raise InputError(
            "Arrays cannot be joined on an id.", "Put them in the table, and pass their names."
        )
    homes[layout.fields["truth"].column] = holders
    for key, use in layout.fields.items():
        if use.column not in homes:
            found = homes_of(use.column)
            is_output = use.role in ("prediction", "score")
            homes[use.column] = found[:1] if is_output and key != "truth" else found
    return layout, homes


def _file_model(side: Side, name: str, roles: Roles, homes: Homes, truths: list[str]) -> Outputs:
    """Find one file's outputs, and add them to `roles` under keys and columns of their own."""
    request = replace(roles.request, several_models=False)
    own = Roles(request, side.source.header, side.source.sample)
    for role in ("truth", "id", "weight", "count", "group", "time"):
        given = getattr(request, role)
        if isinstance(given, str) and fitting(side.source.header, given):
            own.add(role, role, given)
    try:
        named = is_given(request.prediction) or is_given(request.score)
        model = own.named_model(name) if named else own.found_model(name, truths)
    except InputError as error:
        raise InputError(f"In {side.shown}: {error.cause}", error.fix) from None
    roles.arrays |= own.arrays
    keys = {key: f"{key}:{name}" for key in (*model.keys, *model.candidates)}
    for key, unique in keys.items():
        use = own.fields[key]
        roles.fields[unique] = replace(use, column=unique)
        roles.claimed.add(use.column)
        homes[unique] = [(side, use.column)]
    return replace(
        model,
        prediction=keys.get(model.prediction or ""),
        score=keys.get(model.score or ""),
        class_scores={label: keys[key] for label, key in model.class_scores.items()},
        candidates=tuple(keys[key] for key in model.candidates),
    )

"""Join tables on their ids: predictions with a truth file, or one file for each model."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howgood.data.blocks import Array
from howgood.errors import InputError
from howgood.inputs import arrow
from howgood.inputs.arrow import to_arrow, to_numpy
from howgood.inputs.columns.names import find_column
from howgood.inputs.layout import BASELINE, Field, Layout, Locate, Request, is_texts
from howgood.inputs.parse.chunks import Column, make_chunk
from howgood.inputs.parse.groups import fold_texts, id_texts, join_keys, without_exponents
from howgood.inputs.parse.lists import is_list
from howgood.inputs.read.join_sides import Holders, Side, joined_layout
from howgood.inputs.read.sources import Files, paths_in
from howgood.records import Source
from howgood.wording import plural, quoted

_ENDINGS = re.compile(r"(\.[a-z]+)?(\.(gz|bz2|xz|zst|lz4|zip))?$", re.I)
_IF_THEY_DIFFER = {
    "truth": "Errors on different targets do not compare. Give every model the same truth, or one "
    "--truth-file.",
    BASELINE: "Keep the column for --baseline in one table, and rename or remove it in the others.",
}


def needs_join(data: Any, request: Request) -> bool:
    if request.target and request.target.in_units:
        return False
    apart = request.truth_file is not None or request.model_column is not None
    return apart or _is_file_per_model(paths_in(data), request)


def _is_file_per_model(paths: list[str] | None, request: Request) -> bool:
    """Whether several files are each a model, rather than parts of a table that holds them all."""
    if not request.several_models or paths is None or len(paths) < 2:
        return False
    if request.model_column is not None:
        return False
    options = (request.prediction, request.score)
    if any(is_texts(given) and sum("=" not in text for text in given) > 1 for given in options):
        return False
    lists = [given for given in options if is_texts(given) or isinstance(given, Mapping)]
    return request.id is not None or all(len(given) < 2 for given in lists)


def model_names(paths: Sequence[str]) -> list[str]:
    """The shortest kind of name that tells the files apart."""
    bare = [_ENDINGS.sub("", Path(path).name) for path in paths]
    for names in (bare, [Path(path).name for path in paths], list(paths)):
        if len(set(names)) == len(names) and all(names):
            return names
    raise InputError("The same file is given twice.", fix="Name one file for each model.")


def join(data: Any, request: Request) -> tuple[dict[str, Column], Layout, Locate]:
    """The joined columns, their layout, and how to find a joined row in its own table."""
    if request.model_column is not None and (not isinstance(request.id, str) or data is None):
        raise InputError(
            "With --model-column, the models' rows are paired by a column of ids, but none was "
            "named.",
            fix="Name the table's column of ids with --id.",
        )
    if not isinstance(request.id, str) or data is None:
        raise InputError(
            "Tables are joined on a column of ids, but none was named.",
            fix="Name the column that they share with --id. If they have none, add one to each.",
        )
    paths = paths_in(data)
    per_model = paths if _is_file_per_model(paths, request) else None
    sides = [Side.open(one, request, "the predictions") for one in per_model or [data]]
    names = per_model and model_names(per_model)
    if request.model_column is not None:
        by_model = sides[0].by_model(request.model_column)
        names, sides = [*by_model], [*by_model.values()]
    truths = None
    if request.truth_file is not None:
        truths = Side.open(request.truth_file, request, "the truth table")
    everyone = [*sides, truths] if truths else sides
    ids = [find_column(s.source.header, request.id, "id", s.shown) for s in everyone]
    layout, homes = joined_layout(sides, truths, request, names)

    for side, name in zip(everyone, ids, strict=True):
        side.read([name, *(n for holders in homes.values() for s, n in holders if s is side)])
    all_ids = _match(everyone, ids)
    listing = {x.column for x in layout.fields.values() if x.tags == () or x.width}
    for use in layout.fields.values():
        for side, name in homes[use.column] if use.tags == () else ():
            side.columns[name] = _never_null(side.columns[name])
    for role in (role for role in _IF_THEY_DIFFER if role in layout.fields):
        for holders in map(homes.__getitem__, layout.fields[role].columns):
            for last in range(1, len(holders)):
                _require_same(role, holders[: last + 1], all_ids, layout)
    columns = {
        column: (_first_listed if column in listing else _first_present)(holders)
        for column, holders in homes.items()
    }
    columns[layout.fields["id"].column] = all_ids

    def locate(column: str, row: int) -> str:
        own = [side for side, _ in homes[column]]
        side = next(s for s in (*own, *everyone) if s.at[row].is_valid)
        lacks = "" if side in own else f", whose id is not in {own[0].shown}"
        return side.locate(side.at[row].as_py()) + lacks

    files = [*dict.fromkeys(s.source for s in everyone if isinstance(s.source, Files))]
    notes = [note for source in files for note in source.notes]
    notes.append(_join_note(everyone, request.id, all_ids))
    source = Source(tuple(p for source in files for p in source.paths), {}, tuple(notes))
    semicolons = any(source.semicolons for source in files)
    return columns, replace(layout, source=source, semicolons=semicolons), locate


def _match(sides: list[Side], names: list[str]) -> pa.Array:
    """Set each side's positions, and return every id once, in order of appearance."""
    named = list(zip(sides, names, strict=True))
    keys = without_exponents([join_keys(side.columns[name]) for side, name in named])
    for (side, name), texts in zip(named, keys, strict=True):
        side.check_keys(name, texts)
    encoded = pa.concat_arrays(keys).dictionary_encode()
    codes = np.split(to_numpy(encoded.indices), np.cumsum([len(k) for k in keys])[:-1])
    for side, own, texts in zip(sides, codes, keys, strict=True):
        if not len(own):
            raise InputError(f"{side.shown} has no rows.", fix="Check that it was saved in full.")
        if side is not sides[0] and own.min() >= len(keys[0]):
            raise InputError(
                f"{sides[0].shown} and {side.shown} share no id: one has ids like "
                f"{quoted(keys[0][0].as_py())}, the other like {quoted(texts[0].as_py())}.",
                fix="Check --id, and write the ids the same way in both.",
            )
        at = np.full(len(encoded.dictionary), -1)
        at[own] = np.arange(len(own))
        side.at = to_arrow(at, at < 0)
    return encoded.dictionary


def _first_present(holders: Holders) -> pa.Array:
    """Each row's value from the first table that has one."""
    columns = [side.joined(name) for side, name in holders]
    if len(columns) == 1:
        return columns[0]
    if len({column.type for column in columns}) > 1 or not pa.types.is_primitive(columns[0].type):
        texts = [id_texts(column) for column in columns]
        columns = [arrow.with_nulls(each, arrow.matches(each, "^$")) for each in texts]
    return pc.coalesce(*columns)


def _never_null(cells: pa.Array) -> pa.Array:
    """A cell without tags is empty, so that a null can stand for a row that its table lacks."""
    return pc.fill_null(cells, []) if is_list(cells.type) else id_texts(cells)


def _first_listed(holders: Holders) -> pa.Array:
    found, *rest = (side.joined(name) for side, name in holders)
    for other in rest:
        if other.type != found.type:
            found, other = (_printed(each) for each in (found, other))
        found = pc.if_else(found.is_valid(), found, other)
    return found


def _printed(cells: pa.Array) -> pa.Array:
    texts, absent = id_texts(cells), arrow.nulls(cells)
    return texts if absent is None else arrow.with_nulls(texts, absent)


def _comparable(column: pa.Array, role: str, layout: Layout) -> tuple[Array, Array, pa.Array]:
    """Where a column has a value, those values as numbers, and as folded text."""
    column = _printed(column) if is_list(column.type) else column
    chunk = make_chunk(column, Field("", layout.fields[role].name, role), layout.reading)
    filled = np.ones(len(column), bool) if chunk.missing is None else ~chunk.missing
    return filled, chunk.numbers(layout.reading.decimal), fold_texts(id_texts(column))


def _require_same(role: str, holders: Holders, ids: pa.Array, layout: Layout) -> None:
    """Hold the last table's column against that of each before it."""
    *earlier, (side, name) = holders
    filled, numbers, texts = _comparable(side.joined(name), role, layout)
    for first, first_name in earlier:
        has, first_numbers, first_texts = _comparable(first.joined(first_name), role, layout)
        same = to_numpy(pc.equal(texts, first_texts))
        if not (np.isnan(numbers[filled]).any() or np.isnan(first_numbers[has]).any()):
            # A fraction may have been saved in single precision; whole numbers must be equal.
            whole = (numbers == np.floor(numbers)) & (first_numbers == np.floor(first_numbers))
            close = np.isclose(numbers, first_numbers, rtol=1e-7, atol=0)
            same = same | np.where(whole, numbers == first_numbers, close)
        if (differs := filled & has & ~same).any():
            row = int(differs.argmax())
            raise InputError(
                f"The {role}s differ for {plural(differs.sum(), 'id')}: id "
                f"{quoted(ids[row].as_py())} has "
                f"{quoted(first_texts[row].as_py())} at {first.locate(first.at[row].as_py())}, "
                f"but {quoted(texts[row].as_py())} at {side.locate(side.at[row].as_py())}.",
                fix=_IF_THEY_DIFFER[role],
            )


def _join_note(sides: list[Side], name: str, ids: pa.Array) -> str:
    lacking = [
        f"{side.shown} lacks {side.at.null_count:,}, such as {quoted(arrow.first_text(ids, lost))}"
        for side in sides
        if (lost := arrow.nulls(side.at)) is not None
    ]
    rest = "; ".join(lacking) or "every row has a partner"
    return f"Joined on {quoted(name)}: of {plural(len(ids), 'id')}, {rest}."

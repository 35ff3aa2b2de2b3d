"""Make one row of all the rows of each example or query."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from msgspec import structs

from howgood.data.blocks import Array, Block, run_starts, take
from howgood.data.dataset import Dataset
from howgood.data.local import Loaded
from howgood.data.rows import MODEL, UNIT, Setup
from howgood.errors import InputError
from howgood.inputs.parse.series import merged_series
from howgood.stats.clock import clock_for
from howgood.wording import Unit, option, quoted

_OF_THE_TRUTHS = "of the truths: "


class Clash(NamedTuple):
    """Two rows of one unit that cannot both stand, by their positions in the input."""

    later: int
    earlier: int
    unit: int
    among_truths: bool = False
    text: str = ""


Clashes = dict[str, Clash]
"""The first of each kind."""


def first_clashes(found: Iterable[Clashes]) -> Clashes:
    first: Clashes = {}
    for clashes in found:
        first |= {kind: min(each, first.get(kind, each)) for kind, each in clashes.items()}
    return dict(sorted(first.items(), key=lambda each: each[1]))


def places_of(loaded: Loaded, clash: Clash) -> str:
    table = loaded.history[0] if clash.among_truths else loaded
    inside = " of the --truth-file" * clash.among_truths
    return f"{table.locate(clash.earlier)} and {table.locate(clash.later)}{inside}"


def unit_starts(block: Block) -> Array:
    """Of a block whose units each stand together."""
    codes = block[UNIT]
    return run_starts(codes[1:] != codes[:-1])[: len(codes)]


def side_keys(setup: Setup, data: Dataset) -> list[str]:
    """The columns that describe a unit as a whole."""
    keys = ["weight", "group", "group_hash", "time", *(each.key for each in setup.segments)]
    keys += [MODEL] * (len(setup.models) == 1)
    return [key for key in keys if key in data.keys]


def sides_of(block: Block, keys: Iterable[str], among_truths: bool) -> tuple[Block, Clashes]:
    """Each unit's value in these columns. Its time is its earliest."""
    starts, rows = unit_starts(block), np.asarray(block["row"], np.int64)
    found: Block = {UNIT: block[UNIT].take(starts), "row": rows.take(starts)}
    clashes, firsts = {}, None
    for key in filter(block.__contains__, keys):
        values = block[key]
        if key == "time":
            found[key] = np.minimum.reduceat(values, starts) if len(starts) else values
            continue
        if firsts is None:
            firsts = np.repeat(starts, np.diff(starts, append=len(rows)))
        found[key], own = values.take(starts), values.take(firsts)
        differ = np.flatnonzero((values != own) & ((values == values) | (own == own)))
        if len(differ) and key != "group_hash":
            at = differ[rows[differ].argmin()]
            clashes[key] = Clash(
                int(rows[at]), int(rows[firsts[at]]), block[UNIT][at], among_truths
            )
    return found, clashes


def with_truths(loaded: Loaded) -> Loaded:
    """With the units of a --truth-file numbered as the rows' own, and its columns in the setup."""
    if not loaded.history:
        return loaded
    truths = loaded.history[0]
    names, (_, codes) = merged_series([loaded.series, truths.series], exact=True)
    segments = {
        each.key: replace(each, key=_OF_THE_TRUTHS + each.key) for each in truths.setup.segments
    }
    renamed = {key: each.key for key, each in segments.items()}
    rows = truths.rows.derive(
        lambda b: {UNIT: codes.take(b[UNIT])} | {new: b[old] for old, new in renamed.items()}
    )
    rows = rows.only(rows.keys - renamed.keys())
    setup, ours, theirs = loaded.setup, loaded.setup.source, truths.setup.source
    columns = {role: name for role, name in theirs.columns.items() if role not in ours.columns}
    files = dict.fromkeys(ours.columns, ours.files) | dict.fromkeys(columns, theirs.files)
    if "by" in ours.columns and "by" in theirs.columns:
        columns["by"] = f"{ours.columns['by']}, {theirs.columns['by']}"
        files["by"] = ours.files + theirs.files
    source = structs.replace(
        ours,
        files=ours.files + theirs.files,
        columns=ours.columns | columns,
        notes=tuple(dict.fromkeys(ours.notes + theirs.notes)),
        column_files=files,
    )
    setup = replace(
        setup,
        source=source,
        segments=(*setup.segments, *segments.values()),
        time_is_dates=setup.time_is_dates or truths.setup.time_is_dates,
        weight_unit=setup.weight_unit * truths.setup.weight_unit,
    )
    return replace(loaded, setup=setup, series=names, history=(replace(truths, rows=rows),))


def settled_sides(loaded: Loaded, clashes: Mapping[str, Clash], unit: Unit) -> Setup:
    """Refuse a column that varies within a unit, unless it was only searched."""
    setup = loaded.setup
    segments, columns = {each.key: each for each in setup.segments}, setup.source.columns
    for key, clash in clashes.items():
        if key in segments and segments[key].searched:
            del segments[key]
            continue
        role = "model_column" if key == MODEL else "by" if key in segments else key
        name = quoted(segments[key].name if key in segments else columns.get(role, role))
        raise InputError(
            f"Column {name} differs within the {unit.one} {name_of(loaded, clash.unit)}, at "
            f"{places_of(loaded, clash)}.",
            fix="If it names several models, use `howgood compare`. If they are one, remove or "
            "rename that column."
            if key == MODEL
            else f"Each {unit.one} counts once, so it needs one value for {option(role)}.",
        )
    searched = ", ".join(each.name for each in segments.values())
    columns = columns | {"by": searched}
    unused = ["by"] * (not searched) + ["model_column"] * (len(setup.models) == 1)
    source = structs.replace(
        setup.source, columns={role: x for role, x in columns.items() if role not in unused}
    )
    return replace(setup, segments=tuple(segments.values()), source=source)


def name_of(loaded: Loaded, code: int) -> str:
    return quoted(str(loaded.series[int(code)].as_py()))


def named_and_ticked(units: Dataset, names: Any) -> Dataset:
    """The units' times are not those of their rows, so they get a clock of their own."""
    units = clock_for(units).ticked(units)
    return units.derive_whole(lambda block: take({"id": names}, block[UNIT]))


def with_left_out(setup: Setup, by_cause: Mapping[str, float]) -> Setup:
    more = {cause: round(rows) for cause, rows in by_cause.items() if rows}
    used = setup.rows_used - sum(more.values())
    return replace(setup, rows_used=used, left_out=setup.left_out | more)

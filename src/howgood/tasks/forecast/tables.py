"""Bring a table and its histories to one numbering of the series, and one kind of time."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from msgspec import structs

from howgood.data.blocks import Array, Block, length
from howgood.data.dataset import Dataset
from howgood.data.local import Loaded
from howgood.data.rows import Setup
from howgood.engine.calendar import unpacked, weeks_unpacked
from howgood.errors import InputError
from howgood.inputs.arrow import to_arrow
from howgood.inputs.layout import TIME_ROLES
from howgood.inputs.parse.series import merged_series
from howgood.records import Some
from howgood.wording import listed, natural, quoted

_Spelling: TypeAlias = Callable[[Array], Array | None]

_MOST_NAMED = 100
_IN_A_SENTENCE = 3


def noting(setup: Setup, note: str) -> Setup:
    return replace(setup, source=structs.replace(setup.source, notes=(*setup.source.notes, note)))


def names_of(names: Any, codes: Array) -> list[str]:
    return [] if names is None else names.take(to_arrow(codes.astype(np.int64))).to_pylist()


def some_of(names: Any, codes: Array) -> Some:
    """The first in the alphabet, so that the order of the rows changes nothing."""
    first = sorted(names_of(names, codes))[:_MOST_NAMED]
    return Some(count=len(codes), names=tuple(sorted(first, key=natural)))


def named(some: Some) -> str:
    names, more = [*map(quoted, some.names[:_IN_A_SENTENCE])], some.count - _IN_A_SENTENCE
    return listed([*names, *[f"{more:,} more"] * (more > 0)])


def one_series(block: Block) -> Block:
    return {"series": np.zeros(length(block), np.int8)}


def as_one_series(loaded: Loaded) -> Loaded:
    """Without a column of series that was found, and proved to be none."""
    if loaded.series is None:
        return loaded
    loaded = loaded.changed(lambda rows: rows.only(rows.keys - {"series"}))
    source = loaded.setup.source
    columns, files = (
        {k: v for k, v in x.items() if k != "series"} for x in (source.columns, source.column_files)
    )
    setup = replace(
        loaded.setup, source=structs.replace(source, columns=columns, column_files=files)
    )
    return replace(loaded, setup=setup, series=None)


def _spells(read: _Spelling, rows: Dataset) -> bool:
    keys = [key for key in TIME_ROLES if key in rows.keys]

    def spelled(values: Array) -> bool:
        values = values[~np.isnan(values)]
        # One value mostly shows that they are not, which spares a sort.
        return not len(values) or all(read(x) is not None for x in (values[:1], values))

    return rows.fold(lambda block: all(spelled(block[key]) for key in keys), all)


def _to_dates(read: _Spelling, block: Block) -> Block:
    found = {key: block[key].copy() for key in TIME_ROLES if key in block}
    for values in found.values():
        if (there := ~np.isnan(values)).any():
            values[there] = read(values[there])
    return found


def as_dates(loaded: Loaded) -> Loaded:
    """Numbers such as 202401, 202453 or 20240131 follow the calendar too."""
    if loaded.setup.time_is_dates:
        return loaded
    histories = [each.rows for each in loaded.history if not each.setup.time_is_dates]
    tables = [*filter(None, [loaded.rows, loaded.unscored]), *histories]
    for read in (unpacked, weeks_unpacked):
        if all(_spells(read, each) for each in tables):
            history = tuple(_dated(each, read) for each in loaded.history)
            return replace(_dated(loaded, read), history=history)
    return loaded


def _dated(loaded: Loaded, read: _Spelling) -> Loaded:
    if loaded.setup.time_is_dates:
        return loaded
    setup = replace(loaded.setup, time_is_dates=True)
    return replace(loaded, setup=setup).changed(lambda rows: rows.derive(partial(_to_dates, read)))


def histories_of(loaded: Loaded) -> tuple[Loaded, ...]:
    return tuple(_matched(each, loaded) for each in loaded.history)


def _matched(history: Loaded, loaded: Loaded) -> Loaded:
    """Its rows of the table's series."""
    dates = loaded.setup.time_is_dates
    history = as_dates(history) if dates else history
    if history.setup.time_is_dates != dates:
        kinds = ("dates", "plain numbers") if dates else ("plain numbers", "dates")
        raise InputError(
            f"The forecasts' times are {kinds[0]}, but the history's are {kinds[1]}.",
            fix="Write the times the same way in both.",
        )
    if loaded.series is None:
        return replace(history, rows=history.rows.derive(one_series))
    codes = merged_series([loaded.series, history.series])[1][1]
    shared: Array = codes < len(loaded.series)
    if not shared.any():
        ours, theirs = (quoted(each.series[0].as_py()) for each in (loaded, history))
        raise InputError(
            f"The history has none of the series: it has names like {theirs}, and the forecasts "
            f"like {ours}.",
            fix="Name the series the same way in both.",
        )
    rows = history.rows
    if not shared.all():
        rows = rows.where(lambda block: shared[block["series"]])
    if (codes != np.arange(len(codes))).any():
        rows = rows.derive(lambda block: {"series": codes.take(block["series"])})
    return replace(history, rows=rows)

"""The features as a user's own model takes them: in the types that the table holds."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from howgood.data.blocks import Array
from howgood.data.rows import ReadOptions
from howgood.inputs import Table, read_table
from howgood.inputs.arrow import as_text, one_array, take_rows
from howgood.inputs.columns.frames import Frame, is_from
from howgood.validation.features import Feature, rows_of

_OFFSET = r":\d\d(?:\.\d+)? ?(?P<zone>Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)\s*$"


def is_matrix(data: Any) -> bool:
    return isinstance(data, np.ndarray) and data.ndim == 2


def table_of(data: Any, reading: ReadOptions, needed: Iterable[str] = ()) -> Table:
    if is_matrix(data):
        data = {f"x{i}": column for i, column in enumerate(data.T)}
    return read_table(data, reading, needed)


def native_features(given: list[Any], table: Table, features: Sequence[Feature], at: Array) -> Any:
    """The rows `at` of the `given` tables, which `table` holds one after another."""
    names = [each.name for each in features]
    own = None if table.paths.keys() & names else _as_given(given, names)
    if own is not None:
        return rows_of(own, at)
    return pd.DataFrame({each.name: _column(table, each, at) for each in features})


def columns_from(native: Any, names: dict[str, str]) -> Any:
    """Some columns in this order, under the names that a model knows them by."""
    if isinstance(native, np.ndarray):
        return native
    if is_from("pandas", native, "DataFrame"):
        at = [*map(Frame(native).header.index, names)]
        return native.iloc[:, at].set_axis([*names.values()], axis=1)
    return native.select([*names]).rename(names)


def _as_given(tables: list[Any], names: list[str]) -> Any:
    if all(map(is_matrix, tables)):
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


def _column(table: Table, feature: Feature, at: Array) -> Any:
    """A model may know its categories by their spelling, so texts are not folded."""
    if feature.name in table.typed:
        rows = take_rows(table.data.select([feature.name]), at).column(0)
        stored = rows.to_pandas(date_as_object=False)
        return stored.mask(pd.isna(feature.values)) if table.reading.missing else stored
    if feature.kind != "date":
        return pd.Series(feature.values, dtype=feature.values.dtype)
    times = pd.Series(pd.to_datetime(feature.values, unit="s"))
    written = pc.extract_regex(as_text(one_array(table.data.column(feature.name))), _OFFSET)
    zones = pc.unique(pc.struct_field(written, "zone")).drop_null().to_pylist()
    if not zones:
        return times
    # As in pandas, offsets that differ can only be held as UTC.
    one = zones[0] if len(zones) == 1 and zones[0][0] in "+-" else "Z"
    return times.dt.tz_localize("UTC").dt.tz_convert(pd.Timestamp(f"2000-01-01T00:00{one}").tz)

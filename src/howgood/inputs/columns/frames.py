"""Take in arrays and frames that are already in memory, without changing them."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa

from howgood.errors import InputError
from howgood.inputs.arrow import strings, to_arrow
from howgood.inputs.columns.batches import with_batches_joined
from howgood.inputs.columns.names import find_column
from howgood.inputs.columns.nested import Holder, Path, field_at, find_paths, stored_in, value_at
from howgood.inputs.columns.tensors import as_array, is_tensor, widened
from howgood.inputs.parse.chunks import Column
from howgood.inputs.parse.labels import shown
from howgood.threads import parallel_map
from howgood.wording import quoted


def is_from(library: str, value: Any, *kinds: str) -> bool:
    """Whether a value is of one of a library's types. It cannot be unless that is imported."""
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, k) for k in kinds))


def is_frame(value: Any) -> bool:
    return (
        isinstance(value, pa.Table | pa.RecordBatch)
        or is_from("pandas", value, "DataFrame")
        or is_from("polars", value, "DataFrame", "LazyFrame")
    )


class Frame:
    """Named columns in memory, converted only when they are asked for.

    Nested fields that are `wanted` by a dotted name end the header.
    """

    def __init__(self, data: Any, wanted: Iterable[str] = ()) -> None:
        self.lazy = is_from("polars", data, "LazyFrame")
        if is_from("dask.dataframe", data, "DataFrame"):
            raise InputError(
                "The data is a Dask DataFrame, but this runs on one machine.",
                fix="Call .compute() on it, and pass the result.",
            )
        if isinstance(data, np.ndarray) and data.dtype.names:
            data = {name: data[name] for name in data.dtype.names}
        elif isinstance(data, Sequence) and data and all(isinstance(r, Mapping) for r in data):
            names = dict.fromkeys(name for record in data for name in record)
            data = {name: [record.get(name) for record in data] for name in names}
        elif not (is_frame(data) or isinstance(data, Mapping)):
            if not hasattr(data, "__arrow_c_stream__") or hasattr(data, "dtype"):
                raise InputError(
                    f"The data is a {type(data).__name__}, which is not a table.",
                    fix="Pass a path, a frame or a dict of columns; or pass arrays by keyword, "
                    "as in truth=y, score=p.",
                )
            data = pa.table(data)
        elif isinstance(data, dict):
            data = with_batches_joined(data)
        self.data = data
        if self.lazy:
            self.labels = data.collect_schema().names()
        elif isinstance(data, pa.Table | pa.RecordBatch):
            self.labels = data.column_names
        else:
            self.labels = list(data if isinstance(data, Mapping) else data.columns)
        self.header = [str(label) for label in self.labels]
        self.paths: dict[str, Path] = {}
        self.paths = find_paths(self.header, wanted, self._holder)
        self.header += self.paths

    def _holder(self, name: str) -> Holder:
        values = _records_in((self._collected([name], 0) if self.lazy else self).raw(name))
        return values if isinstance(values, list) else values.type

    @property
    def size(self) -> int | None:
        if self.lazy or not self.header:
            return None
        first = self.raw(self.header[0])
        return len(first) if hasattr(first, "__len__") else None

    def raw(self, name: str) -> Any:
        if path := self.paths.get(name):
            return field_of(self.raw(path[0]), path[1:])
        if self.lazy:
            return self.data.select(name).collect()[name]
        index = self.header.index(name)
        if is_from("pandas", self.data, "DataFrame"):
            return self.data.iloc[:, index]
        if isinstance(self.data, Mapping):
            return _as_cells(self.data[self.labels[index]])
        return self.data.column(index) if hasattr(self.data, "column") else self.data[name]

    def select(self, names: Sequence[str]) -> dict[str, Any]:
        # One collection for all columns: a lazy query may give its rows in another order each time.
        frame = self._collected(names) if self.lazy and names else self
        return {name: frame.raw(name) for name in names}

    def _collected(self, names: Sequence[str], rows: int | None = None) -> "Frame":
        query = self.data.select(stored_in(names, self.paths))
        return Frame((query if rows is None else query.head(rows)).collect(), names)

    def all_columns(self) -> dict[str, Any]:
        """Refused where two have the same name."""
        return self.select([find_column(self.header, name) for name in self.header])

    def sample(self, name: str) -> list[str]:
        """The first values of a column, as text."""
        values = (self._collected([name], 200) if self.lazy else self).raw(name)
        if is_from("pandas", values, "Series"):
            values = values.iloc[:200]
        elif isinstance(values, Sequence | np.ndarray) or is_from("polars", values, "Series"):
            values = values[:200]
        return sample_of(as_column(values, name))


def _records_in(column: Any) -> Any:
    """A column that may hold records, as an Arrow array or else a list."""
    if is_from("polars", column, "Series") and str(column.dtype) != "Object":
        return column.to_arrow()
    if hasattr(getattr(column, "dtype", None), "pyarrow_dtype"):
        return pa.array(column)
    if isinstance(column, pa.Array | pa.ChunkedArray):
        return column
    return list(column) if isinstance(column, Iterable) else []


def field_of(column: Any, keys: Path) -> Any:
    """A field of a column of structs or dicts. That of a pandas Series keeps its index."""
    records = _records_in(column)
    listed = isinstance(records, list)
    found: Any = [value_at(each, keys) for each in records] if listed else field_at(records, keys)
    if not is_from("pandas", column, "Series"):
        return found
    kind = object if listed else sys.modules["pandas"].ArrowDtype(found.type)
    return type(column)(found, index=column.index, dtype=kind)


def _as_cells(values: Any) -> Any:
    """In a dict of columns, the rows of a matrix or of a list of lists are lists in cells."""
    if type(values) is np.ndarray and values.ndim == 2 and values.shape[1] > 1:
        return np.fromiter(values, object, len(values))
    first = values[:200] if isinstance(values, list | tuple) else ()
    if any(isinstance(x, set) or (isinstance(x, list | tuple) and len(x) != 1) for x in first):
        return np.fromiter(values, object, len(values))
    return values


def sample_of(column: Column) -> list[str]:
    first = column[:200]
    values = first.tolist() if isinstance(first, np.ndarray) else first.to_pylist()
    return ["" if value is None else shown(value) for value in values]


def as_matrix(values: Any) -> Any:
    """The values as a two-dimensional array, if they are one with several columns."""
    if isinstance(values, list | tuple):
        if not values or not isinstance(values[0], list | tuple | np.ndarray):
            return None
        try:
            values = np.asarray(values)
        except ValueError:
            return None
    shape: Sequence[int] = getattr(values, "shape", ())
    if len(shape) != 2 or shape[1] < 2 or not hasattr(values, "__array__"):
        return None
    return values if np.ma.isMaskedArray(values) else np.asarray(values)


def as_column(values: Any, name: str) -> Column:
    """Plain numbers stay in NumPy, and anything else goes to Arrow."""
    if type(values) is np.ndarray:
        return _from_numpy(values, name)
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if is_frame(values):
        frame = Frame(values)
        if len(frame.header) != 1:
            raise _not_a_column(name, f"a table of {len(frame.header)} columns")
        return as_column(frame.raw(frame.header[0]), name)
    if is_from("polars", values, "Series"):
        if str(values.dtype) in ("Object", "Int128", "UInt128"):
            return _from_objects(values.to_list())
        return values.to_arrow()
    is_extension = is_from("pandas.api.extensions", values, "ExtensionArray")
    if is_extension or is_from("pandas", values, "Series", "Index", "Categorical"):
        if isinstance(values.dtype, np.dtype):
            return _from_numpy(values.to_numpy(), name)
        kinds = getattr(values.dtype, "categories", None)
        if kinds is not None and str(kinds.dtype).startswith(("period", "interval")):
            values = getattr(values, "array", values).rename_categories(str)
        if str(values.dtype).startswith(("period", "interval", "Sparse")):
            return _from_objects(list(values), by_type=str(values.dtype).startswith("Sparse"))
        return _from_objects(values)
    if isinstance(values, np.ma.MaskedArray):
        data = _flat(values.data, name)
        missing = np.ma.getmaskarray(values).reshape(len(data))
        if data.dtype.kind in "biuf" and data.itemsize <= 8 and data.dtype.isnative:
            return to_arrow(data, missing)
        return _from_objects([None if lost else v for v, lost in zip(data, missing, strict=True)])
    if is_tensor(values):
        return _from_numpy(as_array(values, name), name)
    array_like = isinstance(values, Sequence) or hasattr(values, "__array__")
    if isinstance(values, str | bytes) or not array_like:
        raise _not_a_column(name, f"a {type(values).__name__}")
    try:
        array = np.asarray(values)
    except (ValueError, TypeError, RuntimeError) as error:
        raise _not_a_column(name, f"not an array ({error})") from None
    if array.dtype.kind in "US" and isinstance(values, Sequence):
        # NumPy would turn a NaN among texts into the label "nan".
        array = np.asarray(values, object)
    return _from_numpy(array, name)


def as_columns(given: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, Column]:
    """Columns of the same rows. Messages call each by its entry in `names`, or else its key."""
    named = [(names.get(key, key), values) for key, values in given.items()]
    columns = [(name, as_column(values, name)) for name, values in named]
    check_lengths([(name, len(column)) for name, column in columns])
    check_aligned(named)
    return {key: column for key, (_, column) in zip(given, columns, strict=True)}


def _not_a_column(name: str, what: str) -> InputError:
    return InputError(
        f"{quoted(name)} is {what}.",
        fix="Pass a column's name, or one value for each row, in shape (n,) or (n, 1).",
    )


def _flat(array: Any, name: str) -> Any:
    if array.ndim == 2 and array.shape[1] == 1:
        return np.asarray(array)[:, 0]
    if array.ndim != 1:
        raise _not_a_column(name, f"an array of shape {array.shape}" if array.ndim else "one value")
    return array


def _from_numpy(array: Any, name: str) -> Column:
    array = widened(_flat(array, name))
    kind = array.dtype.kind
    if kind in "cV":
        raise _not_a_column(name, f"an array of {array.dtype}")
    if not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder("="))
    if kind in "biuf":
        return array if array.itemsize <= 8 else array.astype(np.float64)
    if kind in "Mm" and np.datetime_data(array.dtype)[0] not in ("s", "ms", "us", "ns"):
        array = array.astype(f"{kind}8[us]")
    return _from_objects(array.astype(object) if kind == "T" else array)


def _from_objects(values: Any, *, by_type: bool = True) -> Column:
    if by_type:
        with suppress(pa.ArrowException, OverflowError, UnicodeError, TypeError):
            return pa.array(values, from_pandas=True)
    import pandas as pd

    return strings(["" if pd.isna(value) is True else shown(value) for value in values])


def check_aligned(given: Iterable[tuple[str, Any]]) -> None:
    """Refuse pandas objects whose rows may not be the same rows."""
    indexed = [(n, v.index) for n, v in given if is_from("pandas", v, "Series", "DataFrame")]
    for name, index in indexed[1:]:
        first, expected = indexed[0]
        if len(index) == len(expected) and not index.equals(expected):
            raise InputError(
                f"The pandas indexes of {quoted(first)} and {quoted(name)} differ, so their rows "
                "may not belong together.",
                fix="Align them with reindex(), or pass .to_numpy() to pair them by position.",
            )


def check_lengths(lengths: Sequence[tuple[str, int]]) -> None:
    for (first, expected), (name, length) in product(lengths[:1], lengths):
        if length != expected:
            raise InputError(
                f"{quoted(first)} has {expected:,} rows, but {quoted(name)} has {length:,}.",
                fix="Pass columns of the same length, with one value for each row.",
            )


def columns_of(matrix: Any) -> list[Any]:
    """A matrix's columns. Those of a long one are made contiguous, in strips that stay in cache."""
    if type(matrix) is not np.ndarray or len(matrix) < 100_000 or matrix.flags.f_contiguous:
        return [matrix[:, i] for i in range(matrix.shape[1])]
    columns = np.empty(matrix.shape[::-1], matrix.dtype)
    strip = max(100_000 // matrix.shape[1], 64)

    def copy(start: int) -> None:
        columns[:, start : start + strip] = matrix[start : start + strip].T

    parallel_map(copy, range(0, len(matrix), strip))
    return list(columns)

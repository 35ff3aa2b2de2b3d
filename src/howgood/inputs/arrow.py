"""Move values between Python, NumPy and Arrow.

`pa.array`, `pa.scalar` and `to_numpy` import pandas, which takes longer than a small evaluation.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howgood.data.blocks import Array


def strings(texts: Sequence[str]) -> pa.Array:
    encoded = [text.encode(errors="replace") for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    return strings_in(b"".join(encoded), offsets).cast(pa.string())


def string_like(text: str, texts: pa.Array) -> pa.Scalar:
    """A scalar of the same type as `texts`."""
    return strings([text]).cast(texts.type)[0]


def to_arrow(values: Array, missing: Array | None = None) -> pa.Array:
    """Wrap numbers or booleans, with nulls at `missing`."""
    is_bool = values.dtype.kind == "b"
    data = np.packbits(values, bitorder="little") if is_bool else np.ascontiguousarray(values)
    valid = None if missing is None else pa.py_buffer(np.packbits(~missing, bitorder="little"))
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [valid, pa.py_buffer(data)])


def to_numpy(array: pa.Array) -> Array:
    """View numbers or unpack booleans. What stands at a null is arbitrary."""
    if pa.types.is_boolean(array.type):
        return _bits(array, 1)
    kind = "f" if pa.types.is_floating(array.type) else str(array.type)[0]
    dtype = np.dtype(f"{kind}{array.type.bit_width // 8}")
    if not len(array):
        return np.empty(0, dtype)
    return np.frombuffer(array.buffers()[1], dtype, len(array), array.offset * dtype.itemsize)


def nulls(array: pa.Array) -> Array | None:
    return ~_bits(array, 0) if array.null_count else None


def with_nulls(array: pa.Array, where: Array) -> pa.Array:
    return pc.if_else(to_arrow(where), pa.nulls(1, array.type)[0], array)


def _bits(array: pa.Array, buffer: int) -> Array:
    if not len(array):
        return np.empty(0, bool)
    first, skip = divmod(array.offset, 8)
    packed = np.frombuffer(array.buffers()[buffer], np.uint8)[first:]
    return np.unpackbits(packed, count=skip + len(array), bitorder="little")[skip:].view(bool)


def text_bytes(texts: pa.Array) -> tuple[Array, Array]:
    """Where each text starts (and the last ends), and the bytes that those offsets index."""
    _, offsets, data = texts.buffers()
    width = 8 if pa.types.is_large_string(texts.type) else 4
    if not len(texts):
        return np.zeros(1, np.int32), np.empty(0, np.uint8)
    starts = np.frombuffer(offsets, f"i{width}", len(texts) + 1, texts.offset * width)
    return starts, np.frombuffer(data or b"", np.uint8)


def bytes_of(texts: pa.Array) -> Array:
    """The texts end to end."""
    starts, data = text_bytes(texts)
    return data[starts[0] : starts[-1]]


def strings_in(data: bytes | Array, starts: Array) -> pa.Array:
    """The reverse of `text_bytes`. Nothing is copied, or checked."""
    kind = pa.large_string() if starts.itemsize == 8 else pa.string()
    buffers = [None, pa.py_buffer(starts), pa.py_buffer(data)]
    return pa.Array.from_buffers(kind, len(starts) - 1, buffers)


def swapped(texts: pa.Array, old: str, new: str) -> pa.Array:
    """With one ASCII character for another: many times quicker than `replace_substring`."""
    starts, data = text_bytes(texts)[0], bytes_of(texts)
    changes = (data == ord(old)).view(np.uint8)
    changes *= np.uint8(ord(old) ^ ord(new))
    changes ^= data
    found = strings_in(changes, starts - starts[0] if starts[0] else starts)
    if (missing := nulls(texts)) is None:
        return found
    valid = to_arrow(~missing).buffers()[1]
    return pa.Array.from_buffers(found.type, len(found), [valid, *found.buffers()[1:]])


def is_ascii(texts: pa.Array) -> bool:
    return bool(bytes_of(texts).max(initial=0) < 128)


def one_array(column: Array | pa.Array | pa.ChunkedArray) -> pa.Array:
    if not isinstance(column, pa.ChunkedArray):
        return to_arrow(column) if isinstance(column, np.ndarray) else column
    if column.num_chunks < 2:
        return column.chunk(0) if column.num_chunks else pa.nulls(0, column.type)
    if pa.types.is_string(column.type):
        column = column.cast(pa.large_string())
    return column.combine_chunks()


def take_rows(table: pa.Table | pa.RecordBatch, rows: Array) -> Any:
    """Some rows of a table. Arrow cannot take from the views of text that Polars writes."""
    plain = pa.schema([f.with_type(_without_views(f.type)) for f in table.schema])
    if plain.types == table.schema.types:
        return table.take(rows)
    return table.cast(plain).take(rows).cast(table.schema)


def take_values(values: pa.Array, at: pa.Array) -> pa.Array:
    """Some values of a column, with any views of text as plain text."""
    plain = _without_views(values.type)
    return (values if plain == values.type else values.cast(plain)).take(at)


def gathered(pieces: list[pa.Array]) -> pa.Array:
    """Stretches of one column end to end; as text, if files store it in different types."""
    if len({piece.type for piece in pieces}) > 1:
        pieces = [as_text(piece).cast(pa.large_string()) for piece in pieces]
    return one_array(pa.chunked_array([x.cast(_without_views(x.type)) for x in pieces]))


def _without_views(kind: pa.DataType) -> pa.DataType:
    def inner(field: pa.Field) -> pa.Field:
        return field.with_type(_without_views(field.type))

    if pa.types.is_struct(kind):
        return pa.struct(map(inner, kind))
    if pa.types.is_fixed_size_list(kind):
        return pa.list_(inner(kind.value_field), kind.list_size)
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return (pa.list_ if pa.types.is_list(kind) else pa.large_list)(inner(kind.value_field))
    if pa.types.is_string_view(kind):
        return pa.large_string()
    return pa.large_binary() if pa.types.is_binary_view(kind) else kind


def is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def as_text(array: pa.Array) -> pa.Array:
    """Any plain column as text, with "" for a null."""
    if not is_text(array.type):
        array = array.cast(pa.large_string())
    return pc.coalesce(array, string_like("", array)) if array.null_count else array


def matches(texts: pa.Array, pattern: str) -> Array:
    return to_numpy(pc.match_substring_regex(texts, pattern))


def all_match(texts: pa.Array, pattern: str) -> bool:
    """The first few mostly settle it."""
    return all(matches(some, pattern).all() for some in (texts[:8], texts))


def first_text(texts: pa.Array, where: Array) -> str:
    return str(texts[int(where.argmax())].as_py())

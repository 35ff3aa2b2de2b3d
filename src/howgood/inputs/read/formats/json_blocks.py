"""Read a block of JSON Lines with pyarrow, into the very cells that `json_values` would give.

Nothing is refused here. What pyarrow cannot be trusted with raises `NotVouchedFor`, and the caller
then reads those lines in Python.
"""

import json

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.json import ParseOptions, ReadOptions, read_json

from howgood.data.blocks import Array
from howgood.inputs import arrow
from howgood.inputs.arrow import as_text, one_array, string_like, to_arrow
from howgood.inputs.columns.nested import Path, field_at
from howgood.inputs.read.formats.json_bytes import JsonBytes
from howgood.inputs.read.formats.json_shapes import Shape
from howgood.inputs.read.formats.json_values import IN_STRICT_JSON

_CELLS_PER_BYTE = 8
"""pyarrow keeps a cell for each key that an object lacks, so rare keys could fill the memory."""


class NotVouchedFor(Exception):
    """The lines may well be valid, but pyarrow alone cannot show what they hold."""


class JsonBlock:
    """Whole lines, each an object of the given shape."""

    def __init__(self, block: bytes, shape: Shape) -> None:
        self.bytes, self.shape = JsonBytes(block), shape
        # pyarrow takes no notice of line ends.
        rows = self.bytes.count_records()
        if not rows or (
            shape.keys.total() * self.bytes.count_objects() > _CELLS_PER_BYTE * len(block)
        ):
            raise NotVouchedFor
        table = _parsed(block, shape)
        if table is None and (finite := self.bytes.made_finite()) is not None:
            table = _parsed(finite, shape)
        if table is None or table.num_rows != rows:
            raise NotVouchedFor
        self.table, self.rows = table, rows

    def field(self, path: Path) -> pa.Array | None:
        """As pyarrow read it, or None where the shape has no such field."""
        example = self.shape.example
        for key in path:
            if not isinstance(example, dict) or key not in example:
                return None
            example = example[key]
        return field_at(one_array(self.table.column(path[0])), path[1:])

    def cells(self, path: Path, decimal: str | None) -> pa.Array:
        values = self.field(path)
        if values is None or values.null_count == self.rows:
            return as_text(pa.nulls(self.rows, pa.string()))
        if values.type in (pa.string(), pa.bool_()):
            return as_text(values.cast(pa.string()))
        if values.type == pa.list_(pa.string()):
            return as_text(_printed(values))
        kind = values.type
        while pa.types.is_list(kind):
            kind = kind.value_type
        if kind not in (pa.float64(), pa.bool_()):
            raise NotVouchedFor
        texts = self._written(path, values)
        if pa.types.is_list(values.type):
            texts = _respaced(texts)
        elif decimal == ",":
            texts = arrow.swapped(texts, ".", ",")
        if (absent := arrow.nulls(values)) is not None:
            texts = as_text(texts.take(to_arrow(np.cumsum(~absent) - 1, absent)))
        return texts

    def _written(self, path: Path, values: pa.Array) -> pa.Array:
        """The text of each value that is not null."""
        texts = self.bytes.written(path, key_recurs=self.shape.keys[path[-1]] > 1)
        if values.null_count:
            texts = texts.filter(pc.not_equal(texts, string_like("null", texts)))
        if len(texts) != self.rows - values.null_count:
            raise NotVouchedFor
        return texts


def _parsed(block: bytes | Array, shape: Shape) -> pa.Table | None:
    """Some versions of pyarrow take any bytes for text, and Inf or -NaN for a number."""
    try:
        arrow.strings_in(block, np.array([0, len(block)], np.int32)).validate(full=True)
        table = read_json(
            pa.BufferReader(pa.py_buffer(block)),
            ReadOptions(use_threads=False, block_size=len(block) + 1),
            ParseOptions(explicit_schema=shape.schema, unexpected_field_behavior="error"),
        )
    except pa.ArrowInvalid:
        return None
    return table if all(_is_finite(one_array(column)) for column in table.columns) else None


def _is_finite(values: pa.Array) -> bool:
    if pa.types.is_struct(values.type):
        return all(_is_finite(values.field(i)) for i in range(values.type.num_fields))
    if pa.types.is_list(values.type):
        return _is_finite(values.values)
    return values.type != pa.float64() or bool(pc.all(pc.is_finite(values), min_count=0).as_py())


def _printed(lists: pa.Array) -> pa.Array:
    """Lists of strings as `json.dumps` prints them. Each different string is printed once."""
    coded = lists.values.dictionary_encode(null_encoding="encode")
    items = arrow.strings([*map(json.dumps, coded.dictionary.to_pylist())]).take(coded.indices)
    printed = pa.ListArray.from_arrays(lists.offsets, items, mask=lists.is_null())
    opening, comma, closing, nothing = arrow.strings(["[", ", ", "]", ""])
    return pc.binary_join_element_wise(opening, pc.binary_join(printed, comma), closing, nothing)


def _respaced(lists: pa.Array) -> pa.Array:
    """Lists without strings as `json.dumps` prints them, but in strict JSON."""
    data = arrow.bytes_of(lists)
    spaces, commas = data[1:] == ord(" "), data[:-1] == ord(",")
    if (data == ord("\t")).any() or not np.array_equal(spaces, commas):
        for old, new in ((" ", ""), ("\t", ""), (",", ", ")):
            if (data == ord(old)).any():
                lists = pc.replace_substring(lists, old, new)
    for word, strict in IN_STRICT_JSON.items():
        if (data == ord(word.lstrip("-")[0])).any():
            lists = pc.replace_substring(lists, word, strict)
    return lists

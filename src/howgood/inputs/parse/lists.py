"""Lists in cells, whether stored as lists or printed as JSON, Python or NumPy print them."""

import csv
import json
import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howgood.data.blocks import Array
from howgood.inputs import arrow
from howgood.inputs.arrow import to_arrow, to_numpy

_NUMBER = r"[-+]?(?:(?:\d++\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf(?:inity)?|nan)|true|false|null|none"
_IS_NUMBER = re.compile(_NUMBER, re.I)
_QUOTED = re.compile(r"""(?<!\\)(?:'((?:[^'\\]|\\.)*+)'|"((?:[^"\\]|\\.)*+)")""")
_BRACKETS = ("[]", "()", "{}")


def is_list(kind: pa.DataType) -> bool:
    kinds = pa.types.is_list, pa.types.is_large_list, pa.types.is_fixed_size_list
    return any(test(kind) for test in kinds)


def printed_items(text: str) -> list[str] | None:
    """The items of a printed list, tuple or set; None if the text is no such thing."""
    text = re.sub(r"(?s)^frozenset\((.*)\)$", r"\1", text.strip()) or "{}" * bool(text.strip())
    if text in ("set()", "{}"):
        return []
    if text[:1] + text[-1:] not in _BRACKETS:
        return None
    with suppress(ValueError, RecursionError):
        found = json.loads(text, parse_int=str, parse_float=str, parse_constant=str)
        flat = isinstance(found, list) and not any(isinstance(x, list | dict) for x in found)
        return [x if isinstance(x, str) else json.dumps(x) for x in found] if flat else None
    inner, outside = text[1:-1], _QUOTED.sub("", text[1:-1])
    if not outside.strip(", \r\n"):
        return [re.sub(r"\\(['\"\\])", r"\1", a or b) for a, b in _QUOTED.findall(inner)]
    if re.search(r"[\[\]{}]", outside) or re.search(r"^[^(]*\)|^\s*:", outside):
        return None
    if not all(map(_IS_NUMBER.fullmatch, items := inner.split())):
        # PostgreSQL and Spark put only some items in quotes, or none.
        line = " ".join(inner.splitlines())
        try:
            items = next(csv.reader([line], skipinitialspace=True, escapechar="\\"))
        except csv.Error:  # an item of over 128 KB
            return None
    return [item.strip() for item in items if item.strip()]


def is_nested(text: str) -> bool:
    """Whether a cell holds an object, or lists inside a list."""
    return bool(re.match(r"""\s*(\{\s*(['"]).*?\2\s*:|\[\s*[\[{])""", text))


def lists_in(sample: Sequence[str]) -> list[list[str]] | None:
    """The first cells that are not empty, if most of them are lists."""
    filled = [text for text in sample if text.strip()]
    lists = [found for text in filled if (found := printed_items(text)) is not None]
    return lists if 2 * len(lists) > len(filled) else None


def width_of(sample: Sequence[str]) -> int:
    """How many numbers the first cells mostly hold; 0 unless they are lists of numbers."""
    lists = lists_in(sample[:20]) or ()
    sizes = [len(items) for items in lists if items and all(map(_IS_NUMBER.fullmatch, items))]
    return max(sizes, key=sizes.count, default=0)


def items_of(cells: pa.Array, width: int) -> list[pa.Array]:
    """A column for each place. A cell that does not fit stands whole in them, and so is refused."""
    lists = cells if is_list(cells.type) else _split(arrow.as_text(cells))
    sizes = pc.list_value_length(lists)
    absent = arrow.nulls(sizes)
    filled = np.ones(len(cells), bool) if absent is None else ~absent
    fits = filled & (to_numpy(sizes) == width)
    values = (lists if fits.all() else lists.filter(to_arrow(fits))).flatten()
    if not is_list(cells.type):
        with suppress(pa.ArrowInvalid):  # the few that are no numbers are named later
            values = values.cast(pa.float64())
    firsts = (np.cumsum(fits) - 1) * width
    columns = [values.take(to_arrow(firsts + i, ~fits)) for i in range(width)]
    if not (misfits := filled & ~fits).any():
        return columns
    return [_beside(column, cells, misfits) for column in columns]


def _split(texts: pa.Array) -> pa.Array:
    inner = pc.ascii_trim(texts, "[]() \t\r\n")
    if (arrow.bytes_of(inner) == ord('"')).any():
        inner = pc.replace_substring(inner, '"', "")
    if (empty := np.diff(arrow.text_bytes(inner)[0]) == 0).any():
        inner = arrow.with_nulls(inner, empty)
    if (arrow.bytes_of(inner) == ord("\v")).any():  # which parts no numbers here
        return pc.split_pattern_regex(inner, r"[,\s]+")
    return pc.ascii_split_whitespace(arrow.swapped(inner, ",", " "))


def _beside(column: pa.Array, cells: pa.Array, misfits: Array) -> pa.Array:
    whole = [str(cell) for cell in cells.filter(to_arrow(misfits)).to_pylist()]
    texts = column.cast(pa.large_string())
    return pc.replace_with_mask(texts, to_arrow(misfits), arrow.strings(whole).cast(texts.type))

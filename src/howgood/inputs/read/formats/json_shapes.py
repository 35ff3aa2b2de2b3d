"""The keys and types that a file's records have shown, as a schema for pyarrow.

Left to infer one, pyarrow turns date-like labels into timestamps, and sets no limit on the depth
or on the number of keys. Told to ignore a field, it does not see a key that is there twice.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import pyarrow as pa

from howgood.inputs.columns.nested import values_by_key
from howgood.inputs.read.formats.json_values import Number, Record

_MOST_FIELDS = 2_000
_MOST_DEPTH = 32


class Shape:
    """Never changed once made, so threads can share it."""

    def __init__(self, example: Record) -> None:
        self.example = example
        """One record with every key, and one item in each list."""
        self.keys = Counter(_keys_in(example))
        """At how many places each key stands."""
        if self.keys.total() > _MOST_FIELDS:
            raise ValueError("too many keys")
        self.schema = pa.schema(_type_of(example))

    def widened(self, records: Sequence[Record]) -> "Shape":
        """With room for these records; or for them alone; or as it is, if they fit no schema."""
        for each in ([self.example, *records], records):
            with suppress(ValueError):  # which includes a key that is not Unicode
                return Shape(_example_of(each, _MOST_DEPTH))
        return self


def _example_of(values: Sequence[Any], depth: int) -> Any:
    kinds = {*map(type, values)} - {type(None)}
    if len(kinds) > 1 or not depth:
        raise ValueError("no one type")
    if dict in kinds:
        if len(fields := values_by_key(values)) > _MOST_FIELDS:
            raise ValueError("too many keys")
        return {key: _example_of(own, depth - 1) for key, own in fields.items()}
    if list in kinds:
        return [_example_of([item for items in values for item in items or ()], depth - 1)]
    return kinds.pop()() if kinds else None


def _type_of(example: Any) -> pa.DataType:
    if isinstance(example, dict):
        return pa.struct([(key, _type_of(value)) for key, value in example.items()])
    if isinstance(example, list):
        return pa.list_(_type_of(example[0]))
    if isinstance(example, str):
        return pa.float64() if isinstance(example, Number) else pa.string()
    return pa.bool_()  # as good as any for a field that was always null


def _keys_in(example: Any) -> Iterator[str]:
    if isinstance(example, list):
        yield from _keys_in(example[0])
    elif isinstance(example, dict):
        for key, value in example.items():
            yield key
            yield from _keys_in(value)

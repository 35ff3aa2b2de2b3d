"""Give the pieces of a table the types that one machine finds when it holds all their rows."""

from contextlib import suppress
from typing import NamedTuple

import pyarrow as pa

from howgood.inputs.arrow import one_array, strings, take_values
from howgood.inputs.parse.labels import shown
from howgood.inputs.read.sources import as_any_text

_TEXT = pa.large_string()


class Stored(NamedTuple):
    """How one piece holds its columns."""

    schema: pa.Schema
    not_text: frozenset[str]
    """The columns of bytes that are not all UTF-8, such as ids that are hashes."""

    @staticmethod
    def of(table: pa.Table) -> "Stored":
        names = table.column_names
        return Stored(table.schema, frozenset(x for x in names if _are_raw_bytes(table[x])))


class Common(NamedTuple):
    """The types for all pieces."""

    types: dict[str, pa.DataType]
    in_hex: frozenset[str]
    of_files: bool


def _are_raw_bytes(column: pa.ChunkedArray) -> bool:
    if "binary" not in str(kind := _plain(column.type)) or pa.types.is_nested(kind):
        return False
    with suppress(pa.ArrowInvalid):
        column.cast(kind).cast(_TEXT)
        return False
    return True


def _plain(kind: pa.DataType) -> pa.DataType:
    """A dictionary would travel whole with each few rows of it, and so would a view's buffers."""
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return take_values(pa.nulls(0, kind), pa.nulls(0, pa.int64())).type


def common_schema(pieces: list[Stored], *, of_files: bool) -> Common:
    """Files that differ give text. A frame's partitions differ where Arrow typed their objects."""
    types = {}
    for name in pieces[0].schema.names:
        kinds = [*dict.fromkeys(piece.schema.field(name).type for piece in pieces)]
        types[name] = _plain(kinds[0]) if len(kinds) == 1 else _TEXT
        if len(kinds) > 1 and not of_files:
            with suppress(pa.ArrowException):
                schemas = [pa.schema([(name, _plain(kind))]) for kind in kinds]
                types[name] = pa.unify_schemas(schemas, promote_options="permissive").types[0]
    in_hex = frozenset(x for piece in pieces for x in piece.not_text if types[x] != _TEXT)
    return Common(types, in_hex, of_files)


def conformed(common: Common, table: pa.Table) -> pa.Table:
    """Each column as one array, in its common type."""

    def column(name: str, kind: pa.DataType) -> pa.Array:
        values = one_array(table[name])
        if pa.types.is_dictionary(values.type):
            values = take_values(values.dictionary, values.indices)
        if name in common.in_hex:  # as `id_texts` writes a column that has any such value
            texts = [(each or b"").hex() for each in values.cast(kind).to_pylist()]
            return strings(texts).cast(_TEXT)
        if kind == _TEXT and _plain(values.type) not in (_TEXT, pa.string(), pa.null()):
            if common.of_files:
                return as_any_text(values)
            return strings(["" if x is None else shown(x) for x in values.to_pylist()]).cast(_TEXT)
        return values.cast(kind, safe=False)

    columns = [column(name, kind) for name, kind in common.types.items()]
    return pa.Table.from_arrays(columns, names=[*common.types])

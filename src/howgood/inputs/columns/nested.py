"""Dotted names, such as `result.correct`, which reach into objects and structs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from howgood.inputs.columns.names import fitting
from howgood.inputs.layout import SIDE_ROLES, Request
from howgood.inputs.limits import MAX_COLUMNS

Path: TypeAlias = tuple[str, ...]
"""A column's name, and then the keys that lead to a field inside it."""
Holder: TypeAlias = pa.DataType | list[Any]
"""What shows the fields of a column: its type, or its values."""

_ROLES = (
    *("truth", "prediction", "score", "quantile", "outcome", "query", "model_column", *SIDE_ROLES),
    *("by", "required_by", "protected", "keep"),
)


def dotted_names(request: Request) -> list[str]:
    """The texts in a request that may be dotted names."""

    def texts(given: Any) -> list[str]:
        if isinstance(given, str):
            return [given, given.rpartition("=")[2], *given.split(",")] if "." in given else []
        given = [*given.values()] if isinstance(given, Mapping) else given
        few = isinstance(given, list | tuple) and 0 < len(given) <= MAX_COLUMNS
        if not (few and isinstance(given[0], str | Mapping)):
            return []
        return [text for each in given for text in texts(each)]

    both = ((getattr(request, role), request.inherited.get(role)) for role in _ROLES)
    return [*dict.fromkeys(text for pair in both for given in pair for text in texts(given))]


def find_paths(
    header: Sequence[str], wanted: Iterable[str], holder: Callable[[str], Holder]
) -> dict[str, Path]:
    """The nested fields that were asked for, by their full names. A real column's name wins."""
    found: dict[str, Path] = {}
    for name in wanted:
        if "." in name and (path := _path(header, holder, name)) and path[1:]:
            found.setdefault(".".join(path), path)
    return found


def _path(keys: Sequence[str], holder: Callable[[str], Holder], name: str) -> Path:
    """A key may have a dot of its own, so the longest that fits is tried first."""
    if fits := fitting(keys, name):
        return (fits[0],) if len(fits) == 1 else ()
    for at in reversed([i for i, char in enumerate(name) if char == "."]):
        if len(fits := fitting(keys, name[:at])) == 1:
            inner = _fields(holder(fits[0]))
            if rest := _path([*inner], inner.__getitem__, name[at + 1 :]):
                return fits[0], *rest
    return ()


def _fields(holder: Holder) -> dict[str, Holder]:
    if not isinstance(holder, list):
        return {each.name: each.type for each in holder} if pa.types.is_struct(holder) else {}
    return dict(values_by_key(holder))


def values_by_key(records: Iterable[Any]) -> dict[str, list[Any]]:
    found: dict[str, list[Any]] = {}
    for record in records:
        for key, value in record.items() if isinstance(record, Mapping) else ():
            if isinstance(key, str):
                found.setdefault(key, []).append(value)
    return found


def value_at(value: Any, keys: Path) -> Any:
    """None where the value has no such field."""
    for key in keys:
        value = value.get(key) if type(value) is dict or isinstance(value, Mapping) else None
    return value


def field_at(structs: Any, keys: Path) -> Any:
    """Of an Arrow column. It is null wherever a struct around it is."""
    for key in keys:
        structs = pc.struct_field(structs, [structs.type.get_field_index(key)])
    return structs


def stored_in(names: Iterable[str], paths: Mapping[str, Path]) -> list[str]:
    """The columns to read for these names."""
    return [*dict.fromkeys(paths.get(name, (name,))[0] for name in names)]


def holders(paths: Iterable[Path]) -> frozenset[str]:
    """The columns that names reach into. Whole, they would give away what was named."""
    return frozenset(path[0] for path in paths)

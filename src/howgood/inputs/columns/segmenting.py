"""The columns to report by, and the bins that the user set for them."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from howgood.errors import InputError, suggest
from howgood.inputs.columns.frames import is_frame
from howgood.inputs.columns.names import fitting, is_id_name
from howgood.inputs.layout import is_given
from howgood.inputs.limits import MAX_BINS
from howgood.wording import quoted

if TYPE_CHECKING:
    from howgood.inputs.columns.roles import Roles

_FORM = "Write it like --bins age=25,60: rising numbers, each of which starts a new bin."


def add_segments(roles: "Roles") -> None:
    request, header, search = roles.request, roles.header or (), False
    for name, column in _named(roles, request.by, "by"):
        if isinstance(column, str) and column == "auto" and "auto" not in header:
            search = True
        else:
            _add(roles, name, column, "by")
    for name in request.required_by:
        if not fitting([use.name for use in roles.fields.values() if use.role == "by"], name):
            _add(roles, "", name, "by")
    taken = roles.taken()
    for name, column in _named(roles, request.protected, "protected"):
        _add(roles, name, column, "protected")
    for column in header if search else ():
        free = column not in taken and header.count(column) == 1 and not is_id_name(column)
        if free and not _is_reached_into(roles, column, taken):
            roles.add(f"by{len(roles.fields)}", "by", column, optional=True)
    _add_bins(roles)


def _is_reached_into(roles: "Roles", column: str, taken: set[str]) -> bool:
    """As text, objects that hold the truth would make segments of its classes."""
    named = any(name.startswith(f"{column}.") for name in taken)
    return named and any(text.startswith("{") for text in roles.first_values(column))


def _named(roles: "Roles", given: Any, role: str) -> list[tuple[str, Any]]:
    if isinstance(given, Mapping):
        return [(str(name), column) for name, column in given.items()]
    if isinstance(given, str) or roles.are_names(given):
        return [("", name) for name in dict.fromkeys([given] if isinstance(given, str) else given)]
    if is_frame(given):
        return [(name or role, column) for name, column in roles.items(given)]
    if not is_given(given) or (isinstance(given, list) and not given):
        return []
    name = getattr(given, "name", None)
    return [(name if isinstance(name, str) and name else role, given)]


def _add(roles: "Roles", name: str, column: Any, purpose: str) -> None:
    key = roles.add(f"by{len(roles.fields)}", purpose, column, name)
    use = roles.fields[key]
    protected = purpose == "protected"
    roles.fields[key] = replace(use, role="by", name=name or use.name, protected=protected)


def _add_bins(roles: "Roles") -> None:
    segments = {key: use for key, use in roles.fields.items() if use.role == "by"}
    names = [*dict.fromkeys(use.name for use in segments.values())]
    for name, uppers in roles.request.inherited.get("uppers", {}).items():
        for key in (key for key, use in segments.items() if fitting([use.name], name)):
            roles.fields[key] = segments[key] = replace(segments[key], uppers=uppers)
    asked = read_bins(roles.request.bins)
    for name, edges in (read_bins(roles.request.inherited.get("bins")) | asked).items():
        if not (meant := fitting(names, name)) and name in asked:
            raise InputError(
                f"--bins names {quoted(name)}, which is not a column of --by or --protected.",
                fix=f"{suggest(name, names)}Add it to one of those, or leave it out.",
            )
        for key, use in segments.items():
            if use.name in meant:
                roles.fields[key] = replace(use, edges=edges, optional=False)


def read_bins(given: Any) -> dict[str, tuple[float, ...]]:
    """From texts such as "age=25,60", or a mapping of columns to numbers."""
    if isinstance(given, Mapping):
        return {str(name): _edges(str(name), values) for name, values in given.items()}
    found: dict[str, tuple[float, ...]] = {}
    for text in map(str, given if isinstance(given, list | tuple) else [given] * is_given(given)):
        name, _, values = text.rpartition("=")
        if not name.strip() or name.strip() in found:
            why = "repeats a column" if name.strip() else "names no column"
            raise InputError(f"--bins {quoted(text)} {why}.", fix=_FORM)
        found[name.strip()] = _edges(name.strip(), values)
    return found


def _edges(name: str, given: Any) -> tuple[float, ...]:
    listed = given.split(",") if isinstance(given, str) else given
    values = [*listed] if isinstance(listed, Iterable) else [listed]
    try:
        edges = tuple(map(float, values))
    except (TypeError, ValueError):
        edges = ()
    if not (edges and all(map(math.isfinite, edges)) and all(a < b for a, b in pairwise(edges))):
        typed = quoted(",".join(map(str, values)))
        raise InputError(f"The bins of {quoted(name)} cannot be {typed}.", fix=_FORM)
    if len(edges) >= MAX_BINS:
        raise InputError(f"{quoted(name)} has over {MAX_BINS} bins, the limit.", fix="Give fewer.")
    return edges

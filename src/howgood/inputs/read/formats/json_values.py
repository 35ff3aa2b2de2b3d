"""JSON values in Python, and their text in a cell. This defines what a JSON file means."""

import json
from collections import Counter
from typing import Any, TypeAlias

from howgood.wording import quoted

Record: TypeAlias = dict[str, Any]

IN_STRICT_JSON = {"NaN": "null", "-Infinity": "-1e999", "Infinity": "1e999"}
"""What Python writes for the numbers that JSON lacks, and how a list in a cell has them."""


class Number(str):
    """A JSON number as it was written."""

    __slots__ = ()


def _object(pairs: list[tuple[str, Any]]) -> Record:
    record = dict(pairs)
    if len(record) < len(pairs):
        counts = Counter(key for key, _ in pairs)
        twice = next(key for key, count in counts.items() if count > 1)
        raise ValueError(f"the key {quoted(twice)} is there twice")
    return record


decode = json.JSONDecoder(
    parse_float=Number, parse_int=Number, parse_constant=Number, object_pairs_hook=_object
).decode


def cell_text(value: Any, decimal: str | None) -> str:
    if type(value) is str:
        return value
    if isinstance(value, Number):
        # --decimal describes numbers in quotes. A JSON number has no such doubt.
        return value.replace(".", decimal or ".")
    try:
        return "" if value is None else _as_json(value)
    except RecursionError:
        return json.dumps(value)  # nested hundreds deep, so no list of scores or tags


def _as_json(value: Any) -> str:
    """A list or an object, with its numbers as they were written."""
    if isinstance(value, Number):
        return IN_STRICT_JSON.get(value, value)
    if isinstance(value, list):
        return f"[{', '.join(map(_as_json, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{json.dumps(k)}: {_as_json(v)}' for k, v in value.items())}}}"
    return json.dumps(value)

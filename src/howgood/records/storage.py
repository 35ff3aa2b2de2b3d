"""Reports as strict, versioned JSON."""

import json
from typing import Any, TypeVar

import msgspec

from howgood.errors import InputError
from howgood.records import SCHEMA, ApplicationRecord, ComparisonRecord, Record, ReportRecord

R = TypeVar("R", bound=Record)


def _encoded(record: Record) -> bytes:
    try:
        return msgspec.json.encode(record)
    except UnicodeEncodeError:
        # Python leaves the bytes of a path or an argument undecoded where the locale lacks them.
        text = json.dumps(msgspec.to_builtins(record), ensure_ascii=False)
        return text.encode(errors="surrogateescape").decode(errors="replace").encode()


def to_json(record: Record) -> str:
    return msgspec.json.format(_encoded(record), indent=1).decode() + "\n"


def to_dict(record: Record) -> dict[str, Any]:
    """Exactly what the JSON holds, with lists in place of tuples."""
    found: dict[str, Any] = msgspec.json.decode(_encoded(record))
    return found


def parsed(content: bytes | bytearray, name: str) -> dict[str, Any]:
    """A saved report's fields. Migrations from older formats belong here."""
    try:
        saved = msgspec.json.decode(content)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise _not_a_report(name, str(error)) from error
    if not isinstance(saved, dict) or type(saved.get("schema")) is not int:
        raise _not_a_report(name, "it has no schema number")
    if saved["schema"] != SCHEMA:
        raise InputError(
            f"{name} is in format {saved['schema']}, and this howgood reads format {SCHEMA}.",
            fix="Upgrade howgood.",
        )
    return saved


def from_dict(saved: dict[str, Any], kind: type[R], name: str) -> R:
    try:
        return msgspec.convert(saved, kind)
    except msgspec.ValidationError as error:
        raise _not_a_report(name, str(error)) from error


def _not_a_report(name: str, why: str) -> InputError:
    return InputError(
        f"{name} is not a howgood report: {why}.", fix="Save one with --output report.json."
    )


def json_schema() -> dict[str, Any]:
    """The JSON Schema of a saved report, comparison or application."""
    references, definitions = msgspec.json.schema_components(
        [ReportRecord, ComparisonRecord, ApplicationRecord]
    )
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"howgood report, format {SCHEMA}",
        "anyOf": list(references),
        "$defs": definitions,
    }

"""From the keywords that were given to what the library takes, and what a report records."""

import math
import os
from collections.abc import Collection, Mapping
from dataclasses import fields
from typing import Any

from howgood.data.rows import COSTS, ReadOptions
from howgood.engine.catalog import target_for, task_for
from howgood.engine.check import refuse_unknown_codes
from howgood.engine.settings import ByColumn, Settings, read_settings
from howgood.inputs import Request

_UNRECORDED = ("data", "output", "flagged", "predictions", "progress", "scheduler")
_SWITCHES = ("on_value", "fitted")


def read_options(options: Mapping[str, Any]) -> ReadOptions:
    names = {field.name for field in fields(ReadOptions)}
    return ReadOptions(**{name: value for name, value in options.items() if name in names})


def request_of(options: Mapping[str, Any], settings: Settings, *, several_models: bool) -> Request:
    amounts = {
        key for key in (*COSTS, "horizon") if not isinstance(getattr(settings, key), ByColumn)
    }
    names = {field.name for field in fields(Request)} - amounts
    columns = {name: value for name, value in options.items() if name in names}
    target, reading = target_for(task_for(options)), read_options(options)
    return Request(**columns, target=target, several_models=several_models, reading=reading)


def settings_of(options: Mapping[str, Any]) -> Settings:
    settings = read_settings(options)
    refuse_unknown_codes(settings.accept)
    return settings


def described(options: Mapping[str, Any], arrays: Collection[str]) -> dict[str, Any]:
    """The options that shaped a result, as JSON values. Data is named by its type, never kept.

    `arrays` are the roles that were given as values. Any other list of texts is a list of names.
    """

    def plain(name: str, value: Any) -> Any:
        if name in arrays:
            return f"<{type(value).__name__}>"
        if hasattr(value, "item") and getattr(value, "ndim", 1) == 0:
            value = value.item()
        if isinstance(value, list | tuple) and all(isinstance(v, str | os.PathLike) for v in value):
            return [os.fspath(each) for each in value]
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
            return value
        return str(value) if isinstance(value, float) else f"<{type(value).__name__}>"

    return {
        name: plain(name, value)
        for name, value in options.items()
        if name not in _UNRECORDED and (name not in _SWITCHES or value)
    }

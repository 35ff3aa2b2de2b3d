"""From the keywords that were given to what the library takes, and what a report records."""

import math
import os
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from howgood.data.rows import COSTS, ReadOptions, Setup
from howgood.engine.catalog import target_for, task_for
from howgood.engine.check import refuse_unknown_codes
from howgood.engine.rules import columns_in
from howgood.engine.settings import ByColumn, Settings, read_settings
from howgood.inputs import Request

_UNRECORDED = ("data", "output", "flagged", "predictions", "progress", "scheduler")
_SWITCHES = ("on_value", "fitted", "lower_is_positive")


def read_options(options: Mapping[str, Any]) -> ReadOptions:
    names = {field.name for field in fields(ReadOptions)}
    return ReadOptions(**{name: value for name, value in options.items() if name in names})


def request_of(
    options: Mapping[str, Any],
    settings: Settings,
    *,
    several_models: bool,
    inherited: Mapping[str, Any] = {},
) -> Request:
    amounts = {
        key for key in (*COSTS, "horizon") if not isinstance(getattr(settings, key), ByColumn)
    }
    names = {field.name for field in fields(Request)} - amounts
    columns = {name: value for name, value in options.items() if name in names}
    target, reading = target_for(task_for(options)), read_options(options)
    if "truth_file" in options and "id" in inherited:  # a join needs it before any header is read
        columns.setdefault("id", inherited["id"])
    return Request(
        **columns,
        required_by=columns_in(settings.require),
        target=target,
        several_models=several_models,
        inherited=inherited,
        reading=reading,
    )


def settings_of(options: Mapping[str, Any]) -> Settings:
    settings = read_settings(options)
    refuse_unknown_codes(settings.accept)
    return settings


def described(options: Mapping[str, Any], setup: Setup) -> dict[str, Any]:
    """The options that shaped a result, as JSON values. Data is named by its type, never kept.

    A list of texts is a list of names, unless that role was given as values.
    """
    binned = {x.name: x.edges for x in (*setup.segments, *setup.protected) if x.edges}
    if bins := [f"{name}={','.join(f'{x:.15g}' for x in own)}" for name, own in binned.items()]:
        options = {**options, "bins": bins}

    def plain(name: str, value: Any) -> Any:
        if name in setup.arrays:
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

"""The keywords that the Python functions take."""

import math
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields
from typing import Any, Literal, TypeAlias, TypedDict

from howgood.analysis.outcomes import PRICES
from howgood.analysis.settings import CostColumn, Settings, read_settings
from howgood.checks import refuse_unknown_codes
from howgood.errors import InputError, suggest
from howgood.inputs import ReadOptions, Request
from howgood.paths import PathLike

Column: TypeAlias = Any
"""A column's name, or an array, list or Series."""

_UNRECORDED = ("output", "flagged", "predictions", "progress", "scheduler")
_SWITCHES = ("on_value", "fitted")


class Reading(TypedDict, total=False):
    missing: str | Sequence[str] | None
    decimal: Literal[".", ","] | None
    encoding: str | None
    separator: str | None
    quote: Literal['"', "none"] | None
    sheet: str | None
    date_format: str | None
    progress: bool


class Judging(TypedDict, total=False):
    threshold: float | str | None
    capacity: int | str | None
    cost_fp: float | Column
    cost_fn: float | Column
    benefit: float | Column
    cost_matrix: Any
    min_recall: float | str | None
    min_precision: float | str | None
    maximize: str | None
    beta: float | None
    problem: str | None
    lead: str | None
    require: str | Sequence[str] | None
    on_value: bool
    accept: str | Sequence[str] | None
    confidence: float | str | None
    metrics: Sequence[str] | None
    action: str | None
    case: str | None
    misses: int | None
    seed: int | None
    output: PathLike | Sequence[PathLike] | None


class Columns(TypedDict, total=False):
    truth: Column
    positive: Any
    task: Literal["binary", "multiclass", "regression"] | None
    weight: Column
    count: Column
    id: Column
    group: Column
    time: Column
    by: Column | Sequence[str] | Mapping[str, Column]


class CompareOptions(Columns, Reading, Judging, total=False):
    prediction: Column
    score: Column
    truth_file: Any
    scheduler: Any


class EvaluateOptions(CompareOptions, total=False):
    flagged: PathLike | None


def given(options: Mapping[str, Any], known: Collection[str]) -> dict[str, Any]:
    """The options that are not None. An unknown one is refused, with a suggestion."""
    for name in options:
        if name not in known:
            raise InputError(
                f"There is no option {name!r}.",
                fix=f"{suggest(name, known)}The options are {', '.join(sorted(known))}.",
            )
    return {name: value for name, value in options.items() if value is not None}


def read_options(options: Mapping[str, Any]) -> ReadOptions:
    return ReadOptions(
        **{f.name: options[f.name] for f in fields(ReadOptions) if f.name in options}
    )


def request_of(options: Mapping[str, Any], settings: Settings, *, several_models: bool) -> Request:
    names = (*Columns.__annotations__, "prediction", "score", "truth_file")
    priced = [key for key in PRICES if isinstance(getattr(settings, key), CostColumn)]
    columns = {name: options[name] for name in (*names, *priced) if name in options}
    return Request(**columns, several_models=several_models, reading=read_options(options))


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

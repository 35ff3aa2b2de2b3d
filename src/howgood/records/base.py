"""What every record shares."""

import math
from typing import Any, Literal, NoReturn, TypeAlias

import msgspec
from msgspec.structs import force_setattr

TaskName: TypeAlias = Literal[
    "binary", "multiclass", "regression", "forecast", "outcome", "multilabel", "retrieval"
]

Transform: TypeAlias = Literal["sigmoid", "softmax", "difference"]
"""What was made of a model's scores before they were ranked and cut."""

WITHIN_FOLDS = "ranks within folds"
"""An estimate's method starts with this where each row was ranked within its own fold."""

Threshold: TypeAlias = float | Literal["inf", "-inf"]
"""Strict JSON has no infinity, so an infinite threshold is text. `float()` reads either."""


def as_threshold(threshold: float) -> Threshold:
    if math.isfinite(threshold):
        return float(threshold)
    return "inf" if threshold > 0 else "-inf"


class FrozenDict(dict[Any, Any]):
    """A dict that cannot be changed."""

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("A report cannot be changed; to_dict() gives a copy that can.")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenDict, (dict(self),)


def _frozen(mapping: dict[Any, Any]) -> FrozenDict:
    return FrozenDict({k: _frozen(v) if type(v) is dict else v for k, v in mapping.items()})


class Record(msgspec.Struct, frozen=True):
    """A frozen record whose mappings are frozen too."""

    def __post_init__(self) -> None:
        for name in self.__struct_fields__:
            if type(value := getattr(self, name)) is dict:
                force_setattr(self, name, _frozen(value))


class Gain(msgspec.Struct, frozen=True):
    """How much better a figure is than its baseline, paired on the same rows."""

    value: float
    low: float | None = None
    high: float | None = None


class Estimate(msgspec.Struct, frozen=True):
    """A figure with its interval and its baseline. `reason` says why a part is null or partial."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    method: str | None = None
    baseline: float | None = None
    reason: str | None = None
    gain: Gain | None = None


class Source(Record, frozen=True):
    """Where the rows came from. `columns` maps roles to names; `notes` says how they were read.

    In a join, `column_files` maps each role to its own files. Otherwise all come from `files`.
    """

    files: tuple[str, ...] = ()
    columns: dict[str, str] = {}
    notes: tuple[str, ...] = ()
    column_files: dict[str, tuple[str, ...]] = {}

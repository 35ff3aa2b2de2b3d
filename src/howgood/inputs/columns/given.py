"""The columns that a request holds as values, however they are nested in it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from howgood.inputs.columns.batches import Pieces
from howgood.inputs.layout import SIDE_ROLES, Request

OUTPUTS = ("prediction", "score")
_OF_EACH_MODEL = (*OUTPUTS, "outcome")
_ROLES = (*_OF_EACH_MODEL, "quantile", "query", "model_column", *SIDE_ROLES, "by", "protected")


def _are_models(request: Request, role: str, given: Any) -> bool:
    """In a comparison, a list of arrays has one for each model."""
    is_list = request.several_models and role in _OF_EACH_MODEL and isinstance(given, list | tuple)
    return is_list and bool(given) and (isinstance(given[0], Pieces) or _is_array(given[0]))


def _is_array(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str)


def with_each(request: Request, change: Callable[[Any, str], Any]) -> Request:
    """With `change`, which also takes the role, applied to every column but the truth."""

    def changed(given: Any, role: str) -> Any:
        if isinstance(given, Mapping):
            return {name: changed(each, role) for name, each in given.items()}
        return change(given, role)

    found: dict[str, Any] = {}
    for role in _ROLES:
        if _are_models(request, role, given := getattr(request, role)):
            found[role] = [changed(each, role) for each in given]
        elif given is not None:
            found[role] = changed(given, role)
    return replace(request, **found)


def of_models(request: Request, *roles: str) -> list[Any]:
    """What each model has in these roles. Class scores by name stay one mapping."""
    found: list[Any] = []
    for role in roles:
        given = getattr(request, role)
        if request.several_models and isinstance(given, Mapping):
            found += given.values()
        elif given is not None:
            found += given if _are_models(request, role, given) else [given]
    return found


def noting(request: Request, note: str) -> Request:
    return replace(request, notes=(*request.notes, note))

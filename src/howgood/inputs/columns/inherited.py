"""Columns that a reference report used."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from howgood.inputs.columns.names import fitting
from howgood.inputs.columns.patterns import matching
from howgood.inputs.layout import Request, is_given

_OF_BINS = ("bins", "uppers")


def with_inherited(request: Request, header: Sequence[str]) -> Request:
    """With those of a reference's columns that the table has, in the roles that are still free."""

    def has(text: str) -> bool:
        if matching(header, text):
            return True
        return bool(text == "auto" or fitting(header, text) or fitting(header, text.split("=")[-1]))

    found: dict[str, Any] = {}
    for role, given in request.inherited.items():
        if role in _OF_BINS or is_given(getattr(request, role)):
            continue
        if isinstance(given, str):
            found |= {role: given} if has(given) else {}
        elif (some := [*filter(has, given)]) and (some == given or role in ("by", "protected")):
            found[role] = some
    bins = {role: given for role, given in request.inherited.items() if role in _OF_BINS}
    return replace(request, inherited=bins, **found)

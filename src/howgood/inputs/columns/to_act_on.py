"""The columns of rows that have no truth yet, and are to be listed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from howgood.data.rows import FEATURE, KEPT, TWO_CLASSES
from howgood.errors import InputError
from howgood.inputs.columns.advice import refuse_shared_columns
from howgood.inputs.columns.names import columns_are, find_column, find_usual, fitting
from howgood.inputs.layout import KNOWN, Layout, Outputs, is_given

if TYPE_CHECKING:
    from howgood.inputs.columns.roles import Roles


def names_in(given: Any, header: Sequence[str]) -> list[str]:
    """Column names, given one by one or separated by commas."""
    texts = [given] if isinstance(given, str) else [str(each) for each in given]
    return [name for text in texts for name in ([text] if text in header else text.split(","))]


def layout_to_act_on(roles: "Roles") -> Layout:
    """A truth column, if the table has one, shows only which rows are done with."""
    request, header = roles.request, roles.header or ()
    for name in request.to_score_from:
        key = roles.add(FEATURE + name, "keep", name)
        roles.fields[key] = replace(roles.fields[key], optional=True)
    if not request.to_score_from:
        _add_score(roles)
    for role in ("id", "count"):
        if is_given(given := getattr(request, role)):
            roles.add(role, role, given)
    refuse_shared_columns(roles.fields.values(), header)
    if isinstance(request.truth, str) and fitting(header, request.truth):
        roles.add(KNOWN, KNOWN, request.truth, optional=True)
    for name in names_in(request.keep or (), header):
        column = find_column(header, name, "keep")
        roles.add(KEPT + column, "keep", column)
    models = () if request.to_score_from else (Outputs("model", score="score"),)
    return Layout(fields=roles.fields, models=models, target=TWO_CLASSES, reading=request.reading)


def _add_score(roles: "Roles") -> None:
    given, header = roles.request.score, roles.header or ()
    score = given if is_given(given) else find_usual(header, "score")
    if score is None:
        raise InputError(
            "No column has a usual name for scores.",
            fix=f"Name it with --score or, if these are features, pass --train. "
            f"{columns_are(header)}",
        )
    roles.add("score", "score", score)

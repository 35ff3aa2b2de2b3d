"""The columns of each model's prediction and scores, named or found."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from howgood.errors import InputError
from howgood.inputs.columns import frames, names
from howgood.inputs.columns.advice import refusal
from howgood.inputs.columns.candidates import likely_classes, may_be_class_scores
from howgood.inputs.columns.names import NoColumn, find_usual, fitting
from howgood.inputs.columns.series import forecast_columns
from howgood.inputs.layout import Outputs, is_texts
from howgood.inputs.parse.labels import value_of
from howgood.inputs.parse.lists import width_of
from howgood.wording import listed, quoted

if TYPE_CHECKING:
    from howgood.inputs.columns.roles import Roles


def _are_vectors(sample: list[str]) -> bool:
    """Whether values are lists or records, stored or printed, as Spark ML's probabilities are."""
    filled = [text for text in sample if text.strip()]
    return bool(filled) and all(re.match(r"\s*(\[|\{|\(\d+, ?\[)", text) for text in filled)


def whose(roles: "Roles", model: str) -> str:
    return f"{model} " if roles.request.several_models else ""


def named_model(roles: "Roles", name: str) -> Outputs:
    predicted = roles.items(roles.request.prediction)
    if len(predicted) > 1:
        raise InputError(
            f"There are {len(predicted)} predictions, but one model has one.",
            fix="Name one --prediction, or use `howgood compare` for several models.",
        )
    return model_of(roles, name, predicted[0][1] if predicted else None, roles.request.score)


def model_of(roles: "Roles", name: str, prediction: Any, score: Any) -> Outputs:
    number, owner = f"{len(roles.fields)}{roles.suffix}", whose(roles, name)
    model = Outputs(name)
    if prediction is not None:
        key = roles.add(f"prediction{number}", "prediction", prediction, f"{owner}prediction")
        model = replace(model, prediction=key)
    items = roles.items(score, "score")
    if len(items) == 1 and items[0][0] is None:
        matrix = frames.as_matrix(items[0][1])
        if matrix is None:
            key = roles.add(f"score{number}", "score", items[0][1], f"{owner}score")
            return _with_lists(roles, replace(model, score=key), roles.head(items[0][1]))
        items = [(str(i), column) for i, column in enumerate(frames.columns_of(matrix))]
        model = replace(model, positional=True)
    labels = [label for label, _ in items if label is not None]
    if len(set(labels)) < len(items):
        raise InputError(
            f"There are {len(items)} scores, but they do not each have a class of their own.",
            fix="Write each as --score LABEL=COLUMN, or use `howgood compare`.",
        )
    keys = {
        label: roles.add(f"score{number}.{i}", "score", column, f"{owner}score {label}")
        for i, (label, (_, column)) in enumerate(zip(labels, items, strict=True))
    }
    for key in keys.values() if isinstance(score, str) and len(keys) > 1 else ():
        roles.fields[key] = replace(roles.fields[key], given_as=score)
    return replace(model, class_scores=keys)


def _with_lists(roles: "Roles", model: Outputs, first: list[str]) -> Outputs:
    """A list in a cell holds the scores of the classes from 0 on."""
    if not (model.score and (width := width_of(first))):
        return model
    use = roles.fields.pop(model.score)
    keys = {str(i): f"{model.score}.item {i}" for i in range(width)}
    for i, key in enumerate(keys.values()):
        roles.fields[key] = replace(use, width=width, item=i, given_as=use.name)
    if width == 1:
        return replace(model, score=keys["0"])
    return replace(model, score=None, class_scores=keys, positional=True)


def each_model(roles: "Roles", given: Any) -> list[tuple[str, Any]]:
    is_list = isinstance(given, list | tuple) and given and not is_texts(given)
    are_arrays = is_list and hasattr(given[0], "__len__")
    items = [(None, one) for one in given] if are_arrays else roles.items(given)
    found = [(name or _default_name(roles, x, i), x) for i, (name, x) in enumerate(items, 1)]
    called = [name for name, _ in found]
    if twice := next((name for name in called if called.count(name) > 1), None):
        raise InputError(
            f"Two models are named {quoted(twice)}.",
            fix="Give each its own name, as in --score NAME=COLUMN.",
        )
    return found


def _default_name(roles: "Roles", column: Any, number: int) -> str:
    if not isinstance(column, str):
        return f"model {number}"
    return next(iter(fitting(roles.header or (), column)), column)


def several_models(roles: "Roles") -> list[Outputs]:
    return [model_of(roles, *each) for each in outputs_by_model(roles)]


def outputs_by_model(roles: "Roles") -> list[tuple[str, Any, Any]]:
    """Each model's name, prediction and score."""
    predicted = each_model(roles, roles.request.prediction)
    scored = each_model(roles, roles.request.score)
    by_name = dict(predicted)
    if len(predicted) == len(scored) > 1 and not by_name.keys() & dict(scored).keys():
        both = [(n, p, s) for (_, p), (n, s) in zip(predicted, scored, strict=True)]
    else:
        both = [(name, p, None) for name, p in predicted if name not in dict(scored)]
        both += [(name, by_name.get(name), s) for name, s in scored]
    return both


def found_model(roles: "Roles", name: str, truths: Sequence[str] | None = None) -> Outputs:
    """The outputs that have usual names. `truths` is a sample of a truth held elsewhere."""
    header, taken, number = roles.header or (), roles.taken(), f"{len(roles.fields)}{roles.suffix}"
    keys: dict[str, str | None] = {}
    vectors, listing = None, []
    for role in ("prediction", "score"):
        column = find_usual(header, role, taken)
        listing = roles.first_values(column) if column and role == "score" else []
        of_prediction = keys.get("prediction") and _are_vectors(listing)
        if of_prediction and not _counts_from_0(roles, width_of(listing), truths):
            vectors, column = column, None
        keys[role] = roles.add(f"{role}{number}", role, column) if column else None
    if keys["score"] and width_of(listing):
        listed_scores = Outputs(name, keys["prediction"], keys["score"], found=True)
        return _with_lists(roles, listed_scores, listing)
    candidates = tuple(
        roles.add(f"score{number}.{i}", "score", column, optional=True)
        for i, column in enumerate(_candidates(roles, truths))
    )
    model = Outputs(name, keys["prediction"], keys["score"], candidates=candidates, found=True)
    if model.keys:
        return replace(model, vectors=vectors)
    if roles.header is None:
        raise InputError("There is nothing to evaluate.", "Pass prediction= or score=.")
    if len(forecasts := forecast_columns(roles)) > 1:
        raise NoColumn(
            f"Columns {listed([*map(quoted, forecasts)])} could each be the prediction.",
            fix="Name one with --prediction, or use `howgood compare` for them all.",
        )
    if forecasts:
        key = roles.add(f"prediction{number}", "prediction", forecasts[0])
        return replace(model, prediction=key)
    fault = names.no_usual("outputs", header, roles.place)
    if not candidates:
        raise fault
    unread: dict[str, list[str]] = {column: [] for column in roles.free()}
    lacking = refusal({"outputs": fault}, roles.request, roles.files, {}, unread)
    return replace(model, lacking=lacking)


def _counts_from_0(roles: "Roles", classes: int, truths: Sequence[str] | None) -> bool:
    if truths is None and "truth" in roles.fields:
        truths = roles.first_values(roles.fields["truth"].column)
    values = {value_of(text) for text in truths or () if text.strip()}
    return 0 in values and values <= {*range(classes)}


def _candidates(roles: "Roles", truths: Sequence[str] | None) -> list[str]:
    free = roles.free()
    if not free or ((target := roles.request.target) and not target.has_classes):
        return []
    if truths is None and "truth" in roles.fields:
        truths = roles.first_values(roles.fields["truth"].column)
    elif truths is None:  # any column may yet be named as the truth
        truths = [text for sample in roles.free_samples().values() for text in sample]
    classes = likely_classes({*truths, "1", "yes", str(roles.request.positive)})
    return may_be_class_scores(free, classes, roles.first_values)

"""The columns of examples' outcomes and of queries' results, of which many rows make one unit."""

from dataclasses import replace
from numbers import Real
from typing import TYPE_CHECKING, Any

from howgood.data.rows import CHECKED, GRADE, MODEL, UNIT
from howgood.errors import InputError
from howgood.inputs.columns.names import NoColumn, columns_are, find_usual, fitting, name_key
from howgood.inputs.columns.outputs import each_model, whose
from howgood.inputs.layout import BASELINE, OF_FILE, Field, Layout, Outputs, is_given
from howgood.inputs.parse.labels import value_of
from howgood.wording import listed, option, quoted

if TYPE_CHECKING:
    from howgood.inputs.columns.roles import Roles

RULE = "rule"
"""The key of a baseline whose gaps mean something, so that they cost no row."""
_USUAL = {
    "outcome": ("outcome", "correct", "is_correct", "passed", "success", "reward"),
    "query": ("query", "query_id", "qid", "topic", "topic_id"),
    "id": ("document", "document_id", "doc", "doc_id", "docid", "docno", "corpus_id"),
    "truth": ("grade", "relevance", "relevant", "rel"),
    "model_column": ("model", "model_name", "model_id"),
}
_FOR_OTHER_TASKS = ("quantile", "series", "cutoff", "horizon", "history")


def _usual(roles: "Roles", keyword: str) -> str | None:
    found = [x for x in roles.free() if name_key(x).replace("-", "_") in _USUAL[keyword]]
    if len(found) > 1 and keyword != "model_column":
        raise NoColumn(
            f"Columns {listed([*map(quoted, found)])} could each be the {keyword}.",
            fix=f"Name one with {option(keyword)}.",
        )
    return found[0] if found else None


def other_task(roles: "Roles") -> str:
    """A hint for a table without a truth."""
    for keyword, what in (("query", "the results of queries"), ("outcome", "examples' outcomes")):
        if found := [x for x in roles.free() if name_key(x) in _USUAL[keyword]]:
            return f"If these are {what}, pass {option(keyword)} {quoted(found[0])}. "
    return ""


def _needed(roles: "Roles", keyword: str, what: str) -> Any:
    given = getattr(roles.request, keyword)
    if (found := given if is_given(given) else _usual(roles, keyword)) is None:
        raise NoColumn(
            f"No column is known to hold {what}.",
            fix=f"Name it with {option(keyword)}. {columns_are(roles.header or ())}"
            if roles.header
            else f"Pass {keyword}=.",
        )
    return found


def _add(roles: "Roles", key: str, role: str, keyword: str, given: Any, name: str = "") -> str:
    roles.add(key, keyword, given, name)
    roles.fields[key] = replace(roles.fields[key], role=role, keyword=keyword)
    return key


def _add_sides(roles: "Roles", *keys: str) -> None:
    for key in keys:
        if is_given(given := getattr(roles.request, key)):
            roles.add(key, key, given)


def _add_models(roles: "Roles", outputs: int) -> None:
    """The column that names each row's model, where the outputs alone do not tell them apart."""
    request = roles.request
    if request.file_models:
        roles.fields[MODEL] = Field(OF_FILE, "file", MODEL)
    elif request.model_column is not None:
        _add(roles, MODEL, MODEL, "model_column", request.model_column)
    elif outputs == 1 and (usual := _usual(roles, "model_column")):
        _add(roles, MODEL, MODEL, "model_column", usual)
        roles.fields[MODEL] = replace(roles.fields[MODEL], optional=not request.several_models)
    if MODEL not in roles.fields or roles.fields[MODEL].optional:
        return
    if outputs > 1:
        raise InputError(
            f"With --model-column each row is of one model, but {outputs} columns hold outputs.",
            fix="Name one of them, or leave out --model-column.",
        )
    if "id" not in roles.fields:
        raise InputError(
            "The models' rows are paired by their ids, but no column of ids was named.",
            fix=f"Name it with --id. {columns_are(roles.header or ())}",
        )


def _outputs(roles: "Roles", given: Any, keyword: str) -> list[tuple[str, Any]]:
    if roles.request.several_models:
        return each_model(roles, given)
    if len(items := roles.items(given)) > 1:
        raise InputError(
            f"There are {len(items)} columns for {option(keyword)}, but one model has one.",
            fix="Name one, or use `howgood compare` for several models.",
        )
    return [("model", items[0][1])]


def _mark(roles: "Roles") -> float | None:
    """The baseline, if it is a number and no column."""
    given = roles.request.baseline
    if isinstance(given, str) and not fitting(roles.header or (), given):
        given = value_of(given)
    return float(given) if isinstance(given, Real) and not isinstance(given, bool) else None


def layout_of_outcomes(roles: "Roles") -> Layout:
    roles.refuse_given("prediction", "score", "query", *_FOR_OTHER_TASKS)
    request, models = roles.request, []
    _add_sides(roles, "id", "weight", "count", "group", "time")
    if (request.truth_file is not None or request.truth_only) and not isinstance(request.id, str):
        raise InputError(
            "The checked truths meet the outcomes by their ids, but no such column was found.",
            fix="Name the column that both tables have with --id.",
        )
    if "id" in roles.fields:
        roles.fields[UNIT] = replace(roles.fields["id"], role=UNIT, keyword="id")
    if request.truth_only:
        given = request.truth or find_usual(roles.header or (), "truth", roles.taken())
        _add(roles, CHECKED, "truth", "truth", given or _needed(roles, "truth", "the truth"))
        return roles.finished(())
    if is_given(request.truth):
        _add(roles, CHECKED, "truth", "truth", request.truth)
    if (mark := _mark(roles)) is None:
        _add_sides(roles, BASELINE)
    for name, given in _outputs(roles, _needed(roles, "outcome", "the outcomes"), "outcome"):
        key, called = f"outcome{len(roles.fields)}", f"{whose(roles, name)}outcome"
        models.append(Outputs(name, _add(roles, key, "prediction", "outcome", given, called)))
    is_judged = is_given(request.truth) or request.truth_file is not None
    _add_models(roles, len(models))
    several = len(models) > 1 or BASELINE in roles.fields
    if is_judged and (several or (request.truth_file is not None and request.several_models)):
        raise InputError(
            "The truth corrects a judge's marks of one model's answers, but several models' "
            "outcomes stand beside it.",
            fix="Put the models one under another, each with its own checked rows, and compare "
            "them with --model-column. A --baseline can be a number.",
        )
    if not (roles.fields.keys() & {"id", "group"}) and (found := _example_ids(roles)):
        # Should these repeat, they make groups: that leaves the mean as it is.
        roles.add("id", "id", found[0])
    in_percent = mark is not None and "%" in str(request.baseline)
    return replace(roles.finished(models), mark=mark, mark_in_percent=in_percent)


def _example_ids(roles: "Roles") -> list[str]:
    names = (f"{word}_id" for word in ("example", "question", "problem", "doc", "prompt", "task"))
    return [column for name in (*names, "id") for column in fitting(roles.free(), name)]


def layout_of_queries(roles: "Roles") -> Layout:
    roles.refuse_given("outcome", "count", "positive", *_FOR_OTHER_TASKS)
    request, models, header = roles.request, [], roles.header or ()
    if is_given(request.prediction) and is_given(request.score):
        roles.refuse_given("prediction")
    _add_sides(roles, "id", "weight", "group", "time")
    if is_given(request.truth):
        _add(roles, GRADE, "truth", "truth", request.truth)
    if is_given(request.baseline):
        _add(roles, RULE, "score", BASELINE, request.baseline)
    scores = request.score if is_given(request.score) else request.prediction
    for name, given in _outputs(roles, scores, "score") if is_given(scores) else ():
        key, called = f"score{len(roles.fields)}", f"{whose(roles, name)}score"
        models.append(Outputs(name, score=roles.add(key, "score", given, called)))
    _add(roles, UNIT, UNIT, "query", _needed(roles, "query", "each row's query"))
    if request.truth_only or request.truth_file is not None:
        if "id" not in roles.fields:
            roles.add("id", "id", _needed(roles, "id", "the documents' ids"))
    elif "id" not in roles.fields and (usual := _usual(roles, "id")):
        roles.add("id", "id", usual)
    if GRADE not in roles.fields and request.truth_file is None:
        # BEIR's judgments call the grade a score.
        usual = find_usual(header, "truth", roles.taken()) or _usual(roles, "truth")
        usual = usual or (find_usual(header, "score") if request.truth_only else None)
        if usual is None:
            raise NoColumn(
                "There are no judgments of which documents are relevant.",
                fix="Name the column of grades with --truth, or pass qrels as --truth-file. "
                + (columns_are(header) if header else ""),
            )
        _add(roles, GRADE, "truth", "truth", usual)
    if request.truth_only:
        return roles.finished(())
    if not models:
        if (usual := find_usual(header, "score", roles.taken())) is None:
            raise NoColumn(
                "No column is known to hold the scores.",
                fix="Name it with --score; for ranks, add --lower-is-positive. "
                + (columns_are(header) if header else ""),
            )
        models = [Outputs("model", score=roles.add("score", "score", usual))]
    _add_models(roles, len(models))
    if RULE in roles.fields and MODEL in roles.fields and not roles.fields[MODEL].optional:
        raise InputError(
            "Where the models stand one under another, no column can be the baseline of them all.",
            fix="Leave out --baseline, and make it one of the models.",
        )
    return roles.finished(models)

"""Open a reference report, and take from it the settings that the call leaves out."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from howgood.api.results import load
from howgood.data.rows import COSTS, Model, Setup
from howgood.engine.binning import uppers_in
from howgood.engine.catalog import TASKS
from howgood.engine.names import same_name
from howgood.engine.settings import THRESHOLD_OPTIONS
from howgood.errors import InputError
from howgood.inputs import fitting
from howgood.inputs.columns.names import NoColumn, usual_role
from howgood.records import ComparisonRecord, ReportRecord
from howgood.wording import listed, option, quoted, with_article

_AS_GIVEN = (
    *("positive", "task", "order", "beta", "prevalence", "lower_is_positive", "horizon", "season"),
    *("problem", "lead", "action", "case", "confidence", "missing", "logits", "tags", "filter"),
)
_COLUMNS = (
    "truth",
    "weight",
    "count",
    "id",
    "group",
    "time",
    "series",
    "cutoff",
    "baseline",
    "outcome",
    "query",
)
_OUTPUTS = ("prediction", "score", "quantile")
_OF_ROLES = re.compile(r"usual name|no column|--task|--positive|positive class|for two classes")


def open_reference(given: Any) -> ReportRecord:
    is_path = isinstance(given, str | os.PathLike)
    found = load(given) if is_path else given
    if not isinstance(found, ReportRecord):
        name = quoted(os.fspath(given), 200) if is_path else "The reference"
        what = "a comparison of models" if isinstance(found, ComparisonRecord) else "no evaluation"
        raise InputError(
            f"{name} is {what}, so it cannot serve as a reference.",
            fix="Give a report on one model, from evaluate or validate with --output report.json.",
        )
    if unknown := [name for name in found.metrics if name not in TASKS[found.task].metrics]:
        raise InputError(
            f"The reference has the metric {quoted(unknown[0])}, which this howgood lacks.",
            fix="Upgrade howgood.",
        )
    return found


def _recorded(reference: ReportRecord, *names: str) -> dict[str, Any]:
    """Values that were passed in Python are recorded only by their type, as in "<list>"."""
    found = {name: reference.options[name] for name in names if name in reference.options}
    return {name: x for name, x in found.items() if not str(x).startswith("<")}


def inherited_options(reference: ReportRecord, asked: Mapping[str, Any]) -> dict[str, Any]:
    """The call's options over the reference's. Its gates and accepted checks are never taken."""
    if asked.get("lower_is_positive") and not reference.lower_is_positive:
        raise InputError(
            "The reference flags high scores, and --lower-is-positive low ones.",
            fix="Leave that out, or give a reference on the same scores.",
        )
    taken = _recorded(reference, *_AS_GIVEN) | _cut(reference, asked)
    if "positive" in reference.options:
        taken["positive"] = reference.positive
    if reference.options.get("by") in ("auto", ["auto"]):
        taken["by"] = "auto"
    if "metrics" in asked or asked.keys() & {"lead", "problem"}:
        taken = {name: x for name, x in taken.items() if name not in ("lead", "problem")}
    task = TASKS[reference.task]
    if not task.target.is_single:  # the rows alone do not show these tasks
        taken["task"] = task.name
    if also := [
        x for x in reference.metrics if task.metrics[x].on_request and "metrics" not in asked
    ]:
        own = asked.get("also", ())
        asked = {**asked, "also": [*also, *([own] if isinstance(own, str) else own)]}
    # A switch is False where it was left out, but logits=False was typed.
    left_out = {name for name in taken if asked.get(name) is False} - {"logits"}
    given = {name: x for name, x in asked.items() if name not in left_out}
    return taken | given


def _cut(reference: ReportRecord, asked: Mapping[str, Any]) -> dict[str, Any]:
    """A threshold that the reference chose stays where it is; a capacity is filled anew."""
    decision, costs = reference.decision, _recorded(reference, *COSTS)
    costs = costs if costs.keys() >= {"cost_fp", "cost_fn"} else {}
    if own := [name for name in THRESHOLD_OPTIONS if name in asked]:
        return costs if own == ["threshold"] else {}
    if decision is None or decision.rule in ("default", "given"):
        return costs
    if decision.rule != "threshold" and (capacity := _recorded(reference, "capacity")):
        return costs | capacity
    nobody = "-inf" if reference.lower_is_positive else "inf"
    return costs | {"threshold": nobody if decision.threshold is None else decision.threshold}


def _columns(reference: ReportRecord) -> dict[str, str]:
    """A model that was taken out of a comparison lists the other models' columns too."""
    own, columns = f" ({reference.name})", reference.source.columns
    if not any(role.endswith(own) for role in columns):
        return columns
    mine = (x for x in columns if x.endswith(own) or not x.startswith((*_OUTPUTS, "outcome")))
    return {role.removesuffix(own): columns[role] for role in mine}


def inherited_columns(reference: ReportRecord, asked: Mapping[str, Any]) -> dict[str, Any]:
    """See `Request.inherited`."""
    columns = _columns(reference)
    found: dict[str, Any] = {role: columns[role] for role in _COLUMNS if role in columns}
    if found.get("group") == found.get("id"):  # ids that repeat show that by themselves
        found.pop("group", None)
    for role in () if asked.keys() & {*_OUTPUTS} else _OUTPUTS:
        start = f"{role} "
        each = [
            f"{x.removeprefix(start)}={name}" for x, name in columns.items() if x.startswith(start)
        ]
        found |= {role: own} if (own := columns.get(role) or each) else {}
    found |= {"by": [*reference.slices], "protected": [*reference.fairness]}
    found["uppers"] = {name: uppers_in(own) for name, own in reference.slices.items()}
    found["uppers"] |= {name: uppers_in(own.groups) for name, own in reference.fairness.items()}
    return found | _recorded(reference, "bins")


def score_column(reference: ReportRecord) -> str | None:
    """That of the positive class."""
    columns = _columns(reference)
    by_class = {x[6:]: name for x, name in columns.items() if x.startswith("score ")}
    return columns.get("score") or by_class.get(same_name(reference.positive or "", by_class) or "")


def refuse_other_scale(reference: ReportRecord | None, model: Model) -> None:
    """The reference's threshold and its bins of scores mean nothing on another scale."""
    if not (reference and model.score and (reference.transform or model.transform)):
        return
    cut = reference.decision and reference.decision.rule != "given"
    losses = (reference.metrics.get(name) for name in ("log_loss", "brier"))
    by_default = reference.decision and reference.decision.rule == "default"
    chances = reference.net_benefit or by_default or any(x and x.value is not None for x in losses)
    then = _scale(reference.transform, bool(chances))
    if (cut or reference.curves) and then != (now := _scale(model.transform, model.probabilities)):
        raise InputError(
            f"The reference's thresholds are on {then}, but here they would be on {now}.",
            fix="Give the same kind of scores, with --logits or --no-logits as they need, or save "
            "a new reference.",
        )


def _scale(transform: str | None, probabilities: bool) -> str:
    if transform == "difference":
        return "the difference of two scores"
    return "probabilities" if transform or probabilities else "a score as given"


def refuse_two_scores(reference: ReportRecord) -> None:
    """`apply` reads one column of scores."""
    if reference.transform in ("softmax", "difference"):
        raise InputError(
            "The reference's cut rests on the scores of both classes, and apply reads one column.",
            fix="Save the positive class's score less the other's as a column, in both tables. "
            "Make the reference from that, with --logits if they are logits.",
        )


def refuse_stand_ins(names: Mapping[str, Any], setup: Setup, asked: Mapping[str, Any]) -> None:
    """A column with a usual name stands in only for another such."""
    for role in ("truth", "score", "prediction"):
        then, now = names.get(role), setup.source.columns.get(role)
        free = role not in asked and isinstance(then, str) and not usual_role(then)
        if free and now and not fitting([now], str(then)):
            raise InputError(
                f"The reference's {role} is the column {quoted(str(then))}, which these rows lack.",
                fix=f"If {quoted(now)} holds the same thing, pass {option(role)} {quoted(now)}.",
            )


@contextmanager
def beside(reference: ReportRecord | None) -> Iterator[None]:
    """A refusal of the rows may be owed to what was taken from the reference, so it names that."""
    try:
        yield
    except InputError as error:
        about_columns = isinstance(error, NoColumn) or _OF_ROLES.search(str(error))
        if reference is None or not about_columns or "reference" in error.cause:
            raise
        roles = [x for x in reference.source.columns.items() if x[0] in ("truth", *_OUTPUTS)]
        facts = [f"the positive class {quoted(reference.positive)}"] if reference.positive else []
        facts += [f"the {role} {quoted(name)}" for role, name in roles]
        said = f"The reference is of {with_article(reference.task)} task"
        said += f"{', with ' * bool(facts)}{listed(facts)}."
        if "usual name for the truth" in error.cause:
            said += " For rows without a truth yet, use `howgood apply`."
        raise InputError(error.cause, f"{said} {error.fix}") from None

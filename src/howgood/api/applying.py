"""`apply`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from msgspec import structs

from howgood.api.inheriting import (
    beside,
    inherited_options,
    open_reference,
    refuse_stand_ins,
    refuse_two_scores,
    score_column,
)
from howgood.api.keywords import given, with_options
from howgood.api.options import described, read_options, settings_of
from howgood.api.results import Application, Report
from howgood.api.saving import Destinations
from howgood.api.types import Client, Column, Folds, Label, Model, Number, OneOrMore, Table
from howgood.api.validating import study_of, validated
from howgood.data.local import Loaded
from howgood.distributed import is_for_a_cluster, open_rows
from howgood.engine.gates import refuse_unless_of_a_list
from howgood.engine.rules import parse_rule
from howgood.engine.settings import Settings, whole_option
from howgood.errors import InputError
from howgood.inputs import Request
from howgood.paths import PathLike
from howgood.records import ReportRecord
from howgood.tasks.binary.applying import applied, refuse_other_tasks, still_open
from howgood.wording import option

if TYPE_CHECKING:
    from howgood.validation.refit import Refit

_FOR_TRAINING = (
    *("positive", "features", "ignore", "model", "folds", "weight", "group", "time", "prevalence"),
    *("cost_fp", "cost_fn", "benefit", "min_recall", "min_precision", "min_specificity"),
    *("maximize", "seed"),
)
_OF_THE_LIST = (
    *("data", "train", "id", "count", "keep", "top", "require", "on_value", "flagged", "output"),
    *("scheduler", "config"),
)


@with_options
def apply(
    data: Table | None = None,
    *,
    reference: PathLike | Report | None = None,
    score: Column | None = None,
    id: Column | None = None,
    count: Column | None = None,
    keep: OneOrMore[str] | None = None,
    scheduler: str | Client | None = None,
    train: Table | None = None,
    truth: Column | None = None,
    positive: Label | None = None,
    weight: Column | None = None,
    group: Column | None = None,
    time: Column | None = None,
    features: OneOrMore[str] | None = None,
    ignore: OneOrMore[str] | None = None,
    model: Model | None = None,
    folds: Folds | None = None,
    threshold: Number | None = None,
    capacity: int | str | None = None,
    cost_fp: float | Column | None = None,
    cost_fn: float | Column | None = None,
    benefit: float | Column | None = None,
    min_recall: Number | None = None,
    min_precision: Number | None = None,
    min_specificity: Number | None = None,
    maximize: str | None = None,
    action: str | None = None,
    case: str | None = None,
    require: OneOrMore[str] | None = None,
    on_value: bool = False,
    accept: OneOrMore[str] | None = None,
    confidence: Number | None = None,
    prevalence: Number | None = None,
    seed: int | None = None,
    output: OneOrMore[PathLike] | None = None,
    top: int | None = None,
    flagged: PathLike | None = None,
    progress: bool = False,
    missing: OneOrMore[str] | None = None,
    decimal: Literal[".", ","] | None = None,
    separator: str | None = None,
    quote: Literal['"', "none"] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    date_format: str | None = None,
    config: PathLike | None = None,
) -> Application:
    """Which of these new rows should I act on, and what can I expect of them?

    Returns an `Application`, whose `table` is the list.

    >>> from howgood import evaluate
    >>> may = evaluate(truth=[1, 0, 1, 0], score=[0.9, 0.6, 0.4, 0.2], capacity=2)
    >>> apply({"id": ["a", "b", "c"], "score": [0.3, 0.8, 0.7]}, reference=may, id="id").table["id"]
    ['b', 'c']
    """
    asked = given(locals())
    _refuse_misuse(asked)
    destinations, most = Destinations(data, asked), whole_option("top", asked.get("top", 10), 1000)
    for rule in (settings := _settings(asked)).require:
        refuse_unless_of_a_list(parse_rule(rule, "binary"))
    on_cluster = is_for_a_cluster(scheduler, data)
    scoring = _trained(asked, settings) if reference is None else _as_scored(asked)
    with scoring as (loaded, earlier, refit, options):
        recorded = described(asked, loaded.setup)
        found = applied(loaded, earlier, _settings(options), most, recorded)
        table = None if on_cluster and flagged is None else found.table()
        rows = table() if table and flagged is not None else {}
    record = found.record
    if refit:
        record = structs.replace(record, validation=ReportRecord(**structs.asdict(earlier)))
    result = Application.of(record, table, refit)
    destinations.write(result, flagged=rows)
    return result


def _settings(options: Mapping[str, Any]) -> Settings:
    """The new rows are as they come, whatever rate the training rows were brought to."""
    return settings_of({name: x for name, x in options.items() if name != "prevalence"})


def _refuse_misuse(asked: Mapping[str, Any]) -> None:
    if ("reference" in asked) == ("train" in asked):
        raise InputError(
            "apply needs one of --reference and --train" + ", not both" * ("train" in asked) + ".",
            fix="For new scores, name a saved report with --reference. For new features, name a "
            "table of past rows with --train.",
        )
    if "reference" in asked and (misfits := [name for name in _FOR_TRAINING if name in asked]):
        raise InputError(
            f"{option(misfits[0])} needs rows with a truth, so it is for --train.",
            fix="Give it to evaluate when you save the reference.",
        )
    if "train" in asked and "score" in asked:
        raise InputError("With --train, the model gives the scores.", fix="Leave out --score.")
    if "train" in asked and "data" not in asked:
        raise InputError("There are no new rows.", fix="Pass their table as the first argument.")


def _request(options: Mapping[str, Any], **more: Any) -> Request:
    roles: dict[str, Any] = {
        role: options.get(role) for role in ("score", "id", "count", "keep", "truth")
    }
    return Request(**roles | more, to_act_on=True, reading=read_options(options))


Scored = tuple[Loaded, ReportRecord, "Refit | None", Mapping[str, Any]]


@contextmanager
def _as_scored(asked: Mapping[str, Any]) -> Iterator[Scored]:
    earlier = open_reference(asked["reference"])
    refuse_other_tasks(earlier.task, "the reference")
    refuse_two_scores(earlier)
    taken = inherited_options(earlier, {})
    options: dict[str, Any] = {
        x: taken[x] for x in ("action", "case", "confidence", "missing") if x in taken
    }
    options |= asked
    columns = {
        x: name for x, name in earlier.source.columns.items() if x in ("truth", "id", "count")
    }
    columns |= {"score": name} if (name := score_column(earlier)) else {}
    request = _request(options, inherited=columns)
    with ExitStack() as stack:
        with beside(earlier):
            loaded = stack.enter_context(
                open_rows(asked.get("data"), request, asked.get("scheduler"))
            )
        refuse_stand_ins({"score": columns.get("score")}, loaded.setup, asked)
        yield loaded, earlier, None, options


@contextmanager
def _trained(asked: Mapping[str, Any], settings: Settings) -> Iterator[Scored]:
    from howgood.validation.new_rows import on_a_cluster, on_this_machine
    from howgood.validation.refit import Refit

    data, scheduler = asked["data"], asked.get("scheduler")
    shared = {x: asked[x] for x in ("id", "count") if isinstance(asked.get(x), str)}
    options = {name: value for name, value in asked.items() if name not in _OF_THE_LIST}
    if isinstance(settings.capacity, int):
        del options["capacity"]  # it is of the new rows, which are yet to be counted
    study = study_of(asked["train"], options, shared)
    refuse_other_tasks(study.setup.task, "the training table")
    request = _request(asked, truth=study.setup.source.columns.get("truth"), count=None)
    request = replace(request, inherited={x: shared[x] for x in shared.keys() & {"count"}})
    reading = on_a_cluster if is_for_a_cluster(scheduler, data) else on_this_machine
    with reading(data, request, study, partial(open_rows, scheduler=scheduler)) as (rows, scored):
        if isinstance(settings.capacity, int):
            # The same share of the held-out rows as of the new ones.
            share = min(
                Decimal(settings.capacity) / still_open(rows)[0].setup.rows_used, Decimal(1)
            )
            options["capacity"] = f"{100 * max(share, Decimal('1.01') / study.size):.6g}%"
        # The result names no past row, and new ones only as far as `top` says.
        result, runs, _ = validated(study, options | {"misses": 0}, keep_fits=True)
        if not isinstance(result, Report):
            raise InputError("apply takes one model.", fix="Compare them with validate first.")
        refit = Refit(runs[0], fit=True)
        yield scored(refit), result, refit, asked

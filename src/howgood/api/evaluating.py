"""`evaluate` and `compare`."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any, Literal

from msgspec import structs

from howgood.api.inheriting import (
    beside,
    inherited_columns,
    inherited_options,
    open_reference,
    refuse_other_scale,
    refuse_stand_ins,
)
from howgood.api.keywords import given, with_options
from howgood.api.options import described, request_of, settings_of
from howgood.api.results import Comparison, Report
from howgood.api.saving import Destinations
from howgood.api.types import (
    Client,
    Column,
    Edges,
    Label,
    Number,
    OneOrMore,
    Quantiles,
    Table,
    TaskName,
)
from howgood.distributed import open_rows
from howgood.engine.assessment import assess
from howgood.engine.comparison import comparison_of
from howgood.engine.report import report_on
from howgood.errors import InputError
from howgood.paths import PathLike
from howgood.tasks.binary.flagged import flagged_table, left_off


@with_options
def evaluate(
    data: Table | None = None,
    *,
    truth: Column | None = None,
    positive: Label | None = None,
    task: TaskName | None = None,
    order: OneOrMore[Label] | None = None,
    weight: Column | None = None,
    count: Column | None = None,
    id: Column | None = None,
    group: Column | None = None,
    time: Column | None = None,
    by: OneOrMore[Column] | None = None,
    protected: OneOrMore[Column] | None = None,
    bins: OneOrMore[str] | Edges | None = None,
    prediction: OneOrMore[Column] | None = None,
    score: OneOrMore[Column] | None = None,
    quantile: OneOrMore[str] | Quantiles | None = None,
    logits: bool | None = None,
    baseline: Column | Number | None = None,
    truth_file: Table | None = None,
    scheduler: str | Client | None = None,
    series: Column | None = None,
    horizon: int | Column | None = None,
    cutoff: Column | None = None,
    season: int | None = None,
    history: Table | None = None,
    outcome: OneOrMore[Column] | None = None,
    query: Column | None = None,
    tags: str | None = None,
    lower_is_positive: bool = False,
    threshold: Number | None = None,
    capacity: int | str | None = None,
    cost_fp: float | Column | None = None,
    cost_fn: float | Column | None = None,
    benefit: float | Column | None = None,
    cost_matrix: Table | None = None,
    min_recall: Number | None = None,
    min_precision: Number | None = None,
    min_specificity: Number | None = None,
    maximize: str | None = None,
    action: str | None = None,
    case: str | None = None,
    reference: PathLike | Report | None = None,
    problem: str | None = None,
    lead: str | None = None,
    require: OneOrMore[str] | None = None,
    on_value: bool = False,
    accept: OneOrMore[str] | None = None,
    beta: float | None = None,
    confidence: Number | None = None,
    metrics: OneOrMore[str] | None = None,
    also: OneOrMore[str] | None = None,
    prevalence: Number | None = None,
    seed: int | None = None,
    output: OneOrMore[PathLike] | None = None,
    misses: int | None = None,
    flagged: PathLike | None = None,
    progress: bool = False,
    missing: OneOrMore[str] | None = None,
    decimal: Literal[".", ","] | None = None,
    separator: str | None = None,
    quote: Literal['"', "none"] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    filter: str | None = None,
    date_format: str | None = None,
    config: PathLike | None = None,
) -> Report:
    """How good is this model, and where should I cut?

    Returns a `Report`. Bad input raises `InputError`.

    >>> report = evaluate(truth=[1, 0, 1, 0], score=[0.9, 0.6, 0.4, 0.2])
    >>> report.metrics["roc_auc"].value
    0.75
    """
    asked = given(locals())
    destinations, earlier = Destinations(data, asked), None
    columns: dict[str, Any] = {}
    if reference is not None:
        earlier = open_reference(reference)
        columns, asked = inherited_columns(earlier, asked), inherited_options(earlier, asked)
    settings = settings_of(asked)
    with ExitStack() as stack:
        with beside(earlier):
            request = request_of(asked, settings, several_models=False, inherited=columns)
            loaded = stack.enter_context(open_rows(data, request, scheduler))
        (found,) = assess(loaded, settings, earlier)
        refuse_stand_ins(columns, loaded.setup, asked)
        refuse_other_scale(earlier, found.task.model)
        record = report_on(found, described(asked, loaded.setup))
        if flagged is not None:
            record = structs.replace(record, notes=(*record.notes, *left_off(loaded.setup)))
        report = Report.of(record)
        rows = {} if flagged is None else flagged_table(found)
    destinations.write(report, flagged=rows)
    return report


@with_options
def compare(
    data: Table | None = None,
    *,
    truth: Column | None = None,
    positive: Label | None = None,
    task: TaskName | None = None,
    order: OneOrMore[Label] | None = None,
    weight: Column | None = None,
    count: Column | None = None,
    id: Column | None = None,
    group: Column | None = None,
    time: Column | None = None,
    by: OneOrMore[Column] | None = None,
    protected: OneOrMore[Column] | None = None,
    bins: OneOrMore[str] | Edges | None = None,
    prediction: OneOrMore[Column] | None = None,
    score: OneOrMore[Column] | None = None,
    model_column: Column | None = None,
    quantile: OneOrMore[str] | Quantiles | None = None,
    logits: bool | None = None,
    baseline: Column | Number | None = None,
    truth_file: Table | None = None,
    scheduler: str | Client | None = None,
    series: Column | None = None,
    horizon: int | Column | None = None,
    cutoff: Column | None = None,
    season: int | None = None,
    history: Table | None = None,
    outcome: OneOrMore[Column] | None = None,
    query: Column | None = None,
    tags: str | None = None,
    lower_is_positive: bool = False,
    threshold: Number | None = None,
    capacity: int | str | None = None,
    cost_fp: float | Column | None = None,
    cost_fn: float | Column | None = None,
    benefit: float | Column | None = None,
    cost_matrix: Table | None = None,
    min_recall: Number | None = None,
    min_precision: Number | None = None,
    min_specificity: Number | None = None,
    maximize: str | None = None,
    action: str | None = None,
    case: str | None = None,
    problem: str | None = None,
    lead: str | None = None,
    require: OneOrMore[str] | None = None,
    on_value: bool = False,
    accept: OneOrMore[str] | None = None,
    beta: float | None = None,
    confidence: Number | None = None,
    metrics: OneOrMore[str] | None = None,
    also: OneOrMore[str] | None = None,
    prevalence: Number | None = None,
    seed: int | None = None,
    output: OneOrMore[PathLike] | None = None,
    misses: int | None = None,
    progress: bool = False,
    missing: OneOrMore[str] | None = None,
    decimal: Literal[".", ","] | None = None,
    separator: str | None = None,
    quote: Literal['"', "none"] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    filter: str | None = None,
    date_format: str | None = None,
    config: PathLike | None = None,
) -> Comparison:
    """Is one model really better than another?

    Returns a `Comparison`: a report on each model, and a paired test of each difference.

    >>> both = compare(truth=[1, 0, 1, 0], score={"a": [0.9, 0.6, 0.4, 0.2], "b": [0.8, 0, 1, 0]})
    >>> both.pairs[0].metrics["roc_auc"].value
    -0.25
    """
    asked = given(locals())
    settings, destinations = settings_of(asked), Destinations(data, asked)
    with open_rows(data, request_of(asked, settings, several_models=True), scheduler) as loaded:
        if len(loaded.setup.models) < 2:
            raise InputError(
                "There is only one model to compare.",
                fix="Repeat --score or --prediction, or give a file for each model, with --id.",
            )
        models, options = assess(loaded, settings), described(asked, loaded.setup)
        comparison = Comparison.of(comparison_of(models, [report_on(x, options) for x in models]))
    destinations.write(comparison)
    return comparison

"""`split`, `validate` and `scorer`. scikit-learn and pandas are imported when one is called."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Literal

from msgspec import structs

from howgood.api.keywords import given, with_options
from howgood.api.options import described, read_options, request_of, settings_of
from howgood.api.results import Comparison, Report
from howgood.api.saving import Destinations
from howgood.api.types import Column, Edges, Folds, Label, Model, Number, OneOrMore, Table, TaskName
from howgood.data.rows import COSTS
from howgood.engine.catalog import METRICS
from howgood.engine.metric import canonical
from howgood.engine.settings import ByColumn, read_settings
from howgood.errors import InputError, suggest
from howgood.inputs import USUAL, check_aligned, is_frame, is_from, paths_in, read_table
from howgood.inputs.columns.to_act_on import names_in
from howgood.inputs.parse.ids import id_groups_note
from howgood.outputs import spelling_for
from howgood.paths import PathLike
from howgood.records import ComparisonRecord
from howgood.tasks.binary.flagged import flagged_table
from howgood.wording import option

if TYPE_CHECKING:
    from howgood.engine.assessment import Assessment
    from howgood.validation.fit.fits import Run
    from howgood.validation.splits.splitting import Summary
    from howgood.validation.study import Study


class Sides(tuple[Any, ...]):
    """The training, perhaps validation, and test tables. `summary` is what the command prints."""

    summary: Summary


@with_options
def split(
    data: Table,
    *,
    truth: Column | None = None,
    task: TaskName | None = None,
    id: Column | None = None,
    group: Column | None = None,
    time: Column | None = None,
    features: OneOrMore[str] | None = None,
    ignore: OneOrMore[str] | None = None,
    test_size: Number | None = None,
    validation_size: Number | None = None,
    gap: Number | timedelta | None = None,
    seed: int | None = None,
    train: PathLike | None = None,
    validation: PathLike | None = None,
    test: PathLike | None = None,
    overwrite: bool = False,
    progress: bool = False,
    missing: OneOrMore[str] | None = None,
    decimal: Literal[".", ","] | None = None,
    separator: str | None = None,
    quote: Literal['"', "none"] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    date_format: str | None = None,
    config: PathLike | None = None,
) -> Sides:
    """How do I hold out test rows without a leak?

    Returns (train, test), or (train, validation, test) given a `validation_size`, in the type of
    `data`; for a file, as Arrow tables of the values as typed.

    >>> train, test = split({"x": list(range(10)), "truth": [0, 1] * 5})
    >>> sorted(test["truth"])
    [0, 1]
    """
    asked = given(locals())
    return split_table(data, asked, write=bool(asked.keys() & {"train", "validation", "test"}))


def split_table(data: Any, asked: dict[str, Any], *, write: bool) -> Sides:
    from howgood.validation.splits.id_groups import explaining_id_groups, with_id_groups
    from howgood.validation.splits.split_files import write_sides
    from howgood.validation.splits.splitting import divide

    if write and paths_in(data) is None:
        raise InputError(
            "Only a file's sides are written as files.", fix="Save the tables that split returns."
        )
    lazy = is_from("polars", data, "LazyFrame")
    data = data.collect() if lazy else data
    roles = {role: asked[role] for role in ("truth", "id", "group", "time") if role in asked}
    check_aligned([("the table", data), *roles.items()])
    needed = [*(name for name in roles.values() if isinstance(name, str)), *USUAL["truth"]]
    needed += [name for name in names_in(asked.get("features") or (), ()) if "." in name]
    table = read_table(data, read_options(asked), needed)
    grouped, options, notes = with_id_groups(table, asked)
    with explaining_id_groups(notes):
        rows, summary = divide(grouped, options)
    summary = structs.replace(summary, notes=(*summary.notes, *notes))
    if write:
        paths = write_sides(table, needed, rows, asked)
        written = {side: structs.replace(summary.sides[side], file=paths[side]) for side in paths}
        summary = structs.replace(summary, sides=written)
    parts = (_some_rows(data, table.stored, at) for at in rows.values())
    sides = Sides(part.lazy() if lazy else part for part in parts)
    sides.summary = summary
    return sides


def _some_rows(data: Any, as_arrow: Any, rows: Any) -> Any:
    from howgood.validation.features import rows_of

    if isinstance(data, Mapping):
        return {
            name: rows_of(values, rows)
            if hasattr(values, "shape")
            else values.take(rows)
            if hasattr(values, "take")
            else [values[i] for i in rows]
            for name, values in data.items()
        }
    if isinstance(data, Sequence) and paths_in(data) is None:
        return [data[i] for i in rows]
    return rows_of(data if is_frame(data) or hasattr(data, "dtype") else as_arrow, rows)


@with_options
def validate(
    data: Table,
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
    baseline: Column | None = None,
    features: OneOrMore[str] | None = None,
    ignore: OneOrMore[str] | None = None,
    model: OneOrMore[Model] | Mapping[str, Model] | None = None,
    folds: Folds | None = None,
    test_size: Number | None = None,
    gap: Number | timedelta | None = None,
    train: Table | None = None,
    fitted: bool = False,
    series: Column | None = None,
    horizon: int | Column | None = None,
    cutoff: Column | None = None,
    season: int | None = None,
    history: Table | None = None,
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
    predictions: PathLike | None = None,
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
) -> Report | Comparison:
    """How will a model trained on this data do on new rows?

    Returns a `Report`, or a `Comparison` of several models. Your estimator is never changed:
    a report's `model` is a copy, refitted on all the rows.

    >>> table = {"x": [i % 7 + i / 100 for i in range(70)], "truth": [i % 7 > 3 for i in range(70)]}
    >>> len(validate(table).folds)
    5
    """
    asked = given(locals())
    destinations = Destinations(data, asked)
    settings_of(asked)  # faults in the options show before scikit-learn is loaded

    from howgood.validation.saving import predictions_table, refuse_list_of_history

    study = study_of(data, asked)
    if flagged is not None:
        refuse_list_of_history(study)
    result, runs, assessments = validated(study, asked)
    tables = {}
    if predictions is not None:
        tables["predictions"] = predictions_table(runs, spelling_for(predictions))
    if flagged is not None:
        tables["flagged"] = flagged_table(assessments[0])
    destinations.write(result, **tables)
    return result


def study_of(data: Any, asked: Mapping[str, Any], inherited: Mapping[str, Any] = {}) -> Study:
    from howgood.validation.fit.models import fitted_on
    from howgood.validation.study import read_study

    settings, features = settings_of(asked), asked.get("features")
    request = request_of(asked, settings, several_models=False, inherited=inherited)
    if features is None and asked.get("fitted"):
        features = fitted_on(asked.get("model"))
    study = read_study(data, asked.get("train"), request, features, asked.get("ignore"))
    return study.at_prevalence(settings.prevalence) if settings.prevalence else study


def validated(
    study: Study, asked: dict[str, Any], *, keep_fits: bool = False
) -> tuple[Report | Comparison, list[Run], list[Assessment[Any]]]:
    from howgood.validation.refit import Refit
    from howgood.validation.running import run_validation
    from howgood.validation.splits.id_groups import explaining_id_groups

    recorded = described(asked, study.setup)
    for name in recorded.keys() & {"features", "ignore"}:
        recorded[name] = asked[name] if isinstance(asked[name], str) else [*map(str, asked[name])]
    by_id = "group" not in asked and "group" in study.rows
    with explaining_id_groups([id_groups_note(study.setup.source.columns.get("id"))] * by_id):
        record, runs, assessments = run_validation(
            study, settings_of(asked), asked, recorded, keep_fits=keep_fits
        )
    refits = [Refit(run, fit=not asked.get("fitted")) for run in runs]
    if isinstance(record, ComparisonRecord):
        return Comparison.of(record, refits), runs, assessments
    return Report.of(record, refits[0]), runs, assessments


@with_options
def scorer(
    metric: str,
    *,
    positive: Label | None = None,
    order: OneOrMore[Label] | None = None,
    threshold: Number | None = None,
    capacity: int | str | None = None,
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    benefit: float | None = None,
    min_recall: Number | None = None,
    min_precision: Number | None = None,
    min_specificity: Number | None = None,
    maximize: str | None = None,
    beta: float | None = None,
    seed: int | None = None,
) -> Callable[..., float]:
    """A metric as `scoring=` for GridSearchCV and its like. Losses are negated.

    An undefined value is NaN, which a search ranks last.

    >>> from sklearn.dummy import DummyRegressor
    >>> scorer("mae")(DummyRegressor().fit([[0], [0]], [1, 3]), [[0], [0]], [1, 3])
    -1.0
    """
    asked = given(locals())

    from howgood.validation.scorers import Rating, Scorer

    settings, name = read_settings(asked), canonical(str(metric))
    if name not in METRICS:
        raise InputError(
            f"There is no metric called {metric!r}.",
            fix=f"{suggest(name, METRICS)}The choices are {', '.join(METRICS)}.",
        )
    if (needs := METRICS[name].needs) and not needs.given(settings):
        raise InputError(f"{name} needs {needs.keywords}.", fix="Add that.")
    for price in COSTS:
        if isinstance(getattr(settings, price), ByColumn):
            raise InputError(
                f"A scorer sees no side columns, so {option(price)} cannot be a column.",
                fix="Give one number.",
            )
    sets_threshold = bool(asked.keys() - {"metric", "positive", "order", "beta", "seed"})
    return Scorer(Rating(name, settings, positive, sets_threshold))

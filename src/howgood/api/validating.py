"""`split`, `validate` and `scorer`. scikit-learn and pandas are imported when one is called."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Unpack

from msgspec import structs

from howgood.analysis.flagged import flagged_table
from howgood.analysis.outcomes import PRICES
from howgood.analysis.settings import CostColumn, flag, read_settings
from howgood.api.options import (
    Column,
    Columns,
    Judging,
    Reading,
    described,
    given,
    read_options,
    request_of,
    settings_of,
)
from howgood.api.saving import Destinations
from howgood.errors import InputError, suggest
from howgood.inputs import USUAL, read_table
from howgood.inputs.arrays import check_aligned, is_frame, is_from
from howgood.inputs.sources import paths_in
from howgood.metrics import METRICS, canonical
from howgood.outputs import spelling_for
from howgood.paths import PathLike
from howgood.records import ComparisonRecord
from howgood.results import Comparison, Report

if TYPE_CHECKING:
    from howgood.validation.splits.splitting import Summary

_SCORER_OPTIONS = (
    "positive", "threshold", "capacity", "cost_fp", "cost_fn", "benefit", "min_recall",
    "min_precision", "maximize", "beta", "seed",
)  # fmt: skip


class Holding(Reading, total=False):
    features: str | Sequence[str] | None
    ignore: str | Sequence[str] | None
    test_size: float | str | None
    gap: Any


class SplitOptions(Holding, total=False):
    truth: Column
    task: Literal["binary", "multiclass", "regression"] | None
    id: Column
    group: Column
    time: Column
    validation_size: float | str | None
    seed: int | None
    train: PathLike | None
    validation: PathLike | None
    test: PathLike | None
    overwrite: bool


class ValidateOptions(Columns, Holding, Judging, total=False):
    model: Any
    folds: Any
    train: Any
    fitted: bool
    predictions: PathLike | None
    flagged: PathLike | None


class Sides(tuple[Any, ...]):
    """The training, perhaps validation, and test tables. `summary` is what the command prints."""

    summary: "Summary"


def split(data: Any, **options: Unpack[SplitOptions]) -> Sides:
    """How do I hold out test rows without a leak?

    Returns (train, test), or (train, validation, test) given a `validation_size`, in the type of
    `data`; for a file, as Arrow tables of the values as typed. Naming `train` or `test` also
    writes a file's sides.

    >>> train, test = split({"x": list(range(10)), "truth": [0, 1] * 5})
    >>> sorted(test["truth"])
    [0, 1]
    """
    asked = given(options, SplitOptions.__annotations__)
    return split_table(data, asked, write=bool(asked.keys() & {"train", "validation", "test"}))


def split_table(data: Any, asked: dict[str, Any], *, write: bool) -> Sides:
    from howgood.validation.splits import split_files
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
    table = read_table(data, read_options(asked), needed)
    division = divide(table, asked)
    summary = division.summary
    if write:
        paths = {
            side: os.fspath(asked.get(side) or split_files.default_path(table, side))
            for side in division.rows
        }
        split_files.check_paths(table, paths, overwrite=bool(asked.get("overwrite")))
        split_files.write_sides(table, needed, division.rows, paths)
        written = {side: structs.replace(summary.sides[side], file=paths[side]) for side in paths}
        summary = structs.replace(summary, sides=written)
    parts = (_some_rows(data, table.data, rows) for rows in division.rows.values())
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


def validate(data: Any, **options: Unpack[ValidateOptions]) -> Report | Comparison:
    """How will a model trained on this data do on new rows?

    `model` is "linear" (the default), "trees", "module:name" or any scikit-learn estimator, which
    is never changed. A list or mapping of them gives a `Comparison`. `folds` is a number or a
    scikit-learn splitter. The other keywords are the options of `howgood validate`.

    >>> table = {"x": [i % 7 + i / 100 for i in range(70)], "truth": [i % 7 > 3 for i in range(70)]}
    >>> len(validate(table).folds)
    5
    """
    asked = given(options, ValidateOptions.__annotations__)
    settings, destinations = settings_of(asked), Destinations(data, asked)

    from howgood.validation.fit.models import fitted_on
    from howgood.validation.running import run_validation
    from howgood.validation.saving import predictions_table
    from howgood.validation.study import read_study

    request = request_of(asked, settings, several_models=False)
    features = asked.get("features")
    if features is None and asked.get("fitted"):
        features = fitted_on(asked.get("model"))
    study = read_study(data, asked.get("train"), request, features, asked.get("ignore"))
    recorded = described(asked, study.setup.arrays)
    for name in recorded.keys() & {"features", "ignore"}:
        recorded[name] = asked[name] if isinstance(asked[name], str) else [*map(str, asked[name])]
    done = run_validation(study, settings, asked, recorded)
    record, tables = done.result, {}
    result = Comparison.of(record) if isinstance(record, ComparisonRecord) else Report.of(record)
    if "predictions" in asked:
        spelled = spelling_for(asked["predictions"])
        tables["predictions"] = predictions_table(study, done.runs, spelled)
    if "flagged" in asked:
        tables["flagged"] = flagged_table(done.findings[0].figures)
    destinations.write(result, **tables)
    return result


def scorer(metric: str, **options: Any) -> Callable[..., float]:
    """A metric as `scoring=` for GridSearchCV and its like. Losses are negated.

    The keywords are `positive` and those that set a cut, such as `capacity="10%"` or
    `cost_fp=1, cost_fn=8`. An undefined value is NaN, which a search ranks last.

    >>> from sklearn.dummy import DummyRegressor
    >>> scorer("mae")(DummyRegressor().fit([[0], [0]], [1, 3]), [[0], [0]], [1, 3])
    -1.0
    """
    from howgood.validation.scorers import Rating, Scorer

    asked = given(options, _SCORER_OPTIONS)
    settings, name = read_settings(asked), canonical(str(metric))
    if name not in METRICS:
        raise InputError(
            f"There is no metric called {metric!r}.",
            fix=f"{suggest(name, METRICS)}The choices are {', '.join(METRICS)}.",
        )
    if (name == "cost" and not settings.priced) or (name == "fbeta" and settings.beta is None):
        needs = "cost_fp and cost_fn" if name == "cost" else "beta"
        raise InputError(f"{name} needs {needs}.", fix="Add that.")
    for price in PRICES:
        if isinstance(getattr(settings, price), CostColumn):
            raise InputError(
                f"A scorer sees no side columns, so {flag(price)} cannot be a column.",
                fix="Give one number.",
            )
    sets_cut = bool(asked.keys() - {"positive", "beta", "seed"})
    return Scorer(Rating(name, settings, asked.get("positive"), sets_cut))

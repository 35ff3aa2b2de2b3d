"""`evaluate` and `compare`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Unpack

from howgood.analysis.flagged import flagged_table
from howgood.api.options import (
    CompareOptions,
    EvaluateOptions,
    described,
    given,
    request_of,
    settings_of,
)
from howgood.api.saving import Destinations
from howgood.data.loaded import Loaded
from howgood.distributed import on_cluster, wants_cluster
from howgood.errors import InputError
from howgood.inputs import Request, load
from howgood.report.building import comparison_of, find, report_on
from howgood.results import Comparison, Report


def evaluate(data: Any = None, **options: Unpack[EvaluateOptions]) -> Report:
    """How good is this model, and where should I cut?

    `data` is a path, a list of paths, or a pandas, Polars, Arrow or Dask table. The keywords are
    the options of `howgood evaluate`. A column is a name in `data`, or an array. Bad input raises
    `InputError`.

    >>> report = evaluate(truth=[1, 0, 1, 0], score=[0.9, 0.6, 0.4, 0.2])
    >>> report.metrics["roc_auc"].value
    0.75
    """
    asked = given(options, EvaluateOptions.__annotations__)
    settings, destinations = settings_of(asked), Destinations(data, asked)
    with _loaded(data, request_of(asked, settings, several_models=False), asked) as loaded:
        (findings,) = find(loaded, settings, asked.get("cost_matrix"))
        report = Report.of(report_on(findings, described(asked, loaded.setup.arrays)))
        flagged = flagged_table(findings.figures) if "flagged" in asked else {}
    destinations.write(report, flagged=flagged)
    return report


def compare(data: Any = None, **options: Unpack[CompareOptions]) -> Comparison:
    """Is one model really better than another?

    The models are several columns (`score=["old", "new"]`), named arrays, or several files joined
    on `id`. The other keywords are those of `evaluate`.

    >>> both = compare(truth=[1, 0, 1, 0], score={"a": [0.9, 0.6, 0.4, 0.2], "b": [0.8, 0, 1, 0]})
    >>> both.pairs[0].metrics["roc_auc"].value
    -0.25
    """
    asked = given(options, CompareOptions.__annotations__)
    settings, destinations = settings_of(asked), Destinations(data, asked)
    with _loaded(data, request_of(asked, settings, several_models=True), asked) as loaded:
        if len(loaded.setup.models) < 2:
            raise InputError(
                "There is only one model to compare.",
                fix="Repeat --score or --prediction, or give a file for each model, with --id.",
            )
        findings = find(loaded, settings, asked.get("cost_matrix"))
        comparison = Comparison.of(comparison_of(findings, described(asked, loaded.setup.arrays)))
    destinations.write(comparison)
    return comparison


@contextmanager
def _loaded(data: Any, request: Request, asked: Mapping[str, Any]) -> Iterator[Loaded]:
    if wants_cluster(data, asked.get("scheduler")):
        with on_cluster(data, request, asked.get("scheduler")) as loaded:
            yield loaded
    else:
        yield Loaded.locally(load(data, request))

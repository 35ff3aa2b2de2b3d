"""The part of a report that only a forecast has."""

from typing import Any

from howgood.engine.task import Evaluation
from howgood.records import Forecast, Naive, Trace
from howgood.tasks.forecast.arranging import Arranged
from howgood.tasks.forecast.by_series import ranking_of, totals_of
from howgood.tasks.forecast.horizons import horizons, stops_at
from howgood.tasks.forecast.naive import NAMES
from howgood.tasks.forecast.traces import trace_of

_OF_SQUARES = ("mse", "rmse", "r2")


def forecast_of(found: Evaluation[Any], lead: str) -> Forecast:
    """Worked out once, since the verdict's sentences are read from it too."""
    summary = found.summary
    if lead not in summary.records:
        summary.records[lead] = _record(found, lead)
    record: Forecast = summary.records[lead]
    return record


def _record(found: Evaluation[Any], lead: str) -> Forecast:
    task, key = found.summary.task, found.summary.key
    arranged: Arranged = task.arranged
    errors = arranged.errors
    rival = (
        found.rule.evaluation.summary.key
        if found.rule and lead in found.rule.measures
        else task.naive
    )
    by_horizon = horizons(found, lead) if task.in_full else ()
    series, shown = None, {0: "only"}
    if arranged.names is not None and task.in_full:
        power = 2 if lead in _OF_SQUARES else 1
        totals = totals_of(found.data, len(arranged.names), key, rival, power)
        series, largest, worst = ranking_of(totals, arranged.names, power)
        shown = {worst: "worst"} | {largest: "largest" if series.count > 1 else "only"}
    traces: list[Trace] = []
    if task.in_full and task.settings.misses:  # without misses, a report holds no row
        whys: Any = sorted(shown.items(), key=lambda each: each[1])
        traces = [trace_of(found, code, rival, why) for code, why in whys]
    return Forecast(
        baseline=task.naive,
        baselines={x: errors.mae(x) if x in arranged.naive else None for x in NAMES},
        naive={
            x: Naive(
                words=arranged.words(x), rows=errors.rows_with(x), model_mae=errors.mae(key, x)
            )
            for x in arranged.naive
        },
        step=arranged.step.words,
        unit=arranged.step.unit,
        season=arranged.season,
        horizon=arranged.horizon,
        horizons=by_horizon,
        stops_at=stops_at(by_horizon, task.metrics[lead]),
        series=series if series and series.count > 1 else None,
        too_short=arranged.too_short,
        flat=arranged.flat,
        traces=tuple(traces),
    )

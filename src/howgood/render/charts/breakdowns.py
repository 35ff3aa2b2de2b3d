"""One metric by segment, by period and by fold."""

from collections.abc import Mapping
from dataclasses import replace

from howgood.engine.binning import MISSING
from howgood.engine.catalog import find_metric
from howgood.engine.metric import Metric
from howgood.errors import InputError, suggest
from howgood.records import Estimate, ReportRecord, Slice
from howgood.render.charts.axes import Axis, of_metric
from howgood.render.charts.shapes import GUIDE, Dot, Dots, Graph, Line, Mark, Range, Ranges, lacking
from howgood.render.charts.words import joined, ranged, spread
from howgood.wording import listed, plural, quoted


def metric_of(report: ReportRecord, name: str | None) -> Metric:
    metric = find_metric(name or report.verdict.lead_metric, report.task)
    if metric.name not in report.metrics:
        raise lacking(f"chart of {metric.name}", "it was not measured")
    return metric


def not_cross_fitted(report: ReportRecord, metric: Metric) -> str:
    expected = report.decision and report.decision.expected
    note = "These describe the cut on these rows; they are not cross-fitted."
    return note * (metric.name in (expected or {}))


def column_of(report: ReportRecord, column: str | None) -> str:
    if not report.slices:
        raise lacking("chart of segments", "the report has none", "Name a column with --by.")
    if column is not None and column not in report.slices:
        raise InputError(
            f"The report has no segments by {quoted(column)}.",
            fix=f"{suggest(column, report.slices)}It has {listed([*map(quoted, report.slices)])}.",
        )
    return next(iter(report.slices)) if column is None else column


def foremost(parts: Mapping[str, Slice], most: int) -> list[str]:
    """The weak segments, then the largest, in the report's order."""
    kept = set(sorted(parts, key=lambda label: (not parts[label].weak, -parts[label].rows))[:most])
    return [label for label in parts if label in kept]


def segment(label: str, metric: Metric, part: Slice) -> Range:
    tag = "weak, " * part.weak + plural(part.rows, "row")
    row = ranged(label, metric, part.metrics.get(metric.name, Estimate()), tag)
    return row._replace(weak=part.weak)


def segments(report: ReportRecord, column: str | None, name: str | None, most: int) -> Ranges:
    column, metric = column_of(report, column), metric_of(report, name)
    parts = report.slices[column]
    estimates = {label: part.metrics.get(metric.name, Estimate()) for label, part in parts.items()}
    shown = foremost(parts, most)
    weak = [quoted(label) for label, part in parts.items() if part.weak]
    note = joined(
        f"The weak-segment check marks {listed(weak)}." * bool(weak),
        f"Shown: {most} of {len(parts):,} segments, any weak ones and then the largest."
        * (len(parts) > most),
        not_cross_fitted(report, metric),
    )
    # The sentence may name a segment that the chart has no room for.
    over_all = replace(metric, title=f"Over all {len(parts):,} segments, {metric.spoken}")
    return Ranges(
        f"{metric.title} by {column}",
        spread(over_all if len(parts) > most else metric, estimates, "segment"),
        of_metric(metric, (estimates[label] for label in shown)),
        [segment(label, metric, parts[label]) for label in shown],
        note=note,
    )


def dated(report: ReportRecord) -> dict[str, Estimate]:
    found = {each.label: each.estimate for each in report.periods if each.label != MISSING}
    if not found:
        raise lacking("trend", "the report has no periods", "Name a column of times with --time.")
    return found


def dots_of(estimates: Mapping[str, Estimate]) -> list[Dot]:
    found = enumerate(estimates.values())
    return [Dot(i, e.value, e.low, e.high) for i, e in found if e.value is not None]


def trend(report: ReportRecord) -> Graph:
    estimates, metric = dated(report), metric_of(report, None)
    dots, periods = dots_of(estimates), enumerate(estimates.values())
    ticks = tuple((float(i), label) for i, label in enumerate(estimates))
    baselines = [(i, each.baseline) for i, each in periods if each.baseline is not None]
    marks: list[Mark] = [
        Line("Baseline", baselines, GUIDE),
        Line(report.name, [(dot.x, dot.y) for dot in dots]),
        Dots(f"Periods, with {100 * report.confidence:g}% intervals", dots),
    ]
    weak = [each.label for each in report.periods if each.weak]
    if marked := [dot for dot in dots if ticks[int(dot.x)][1] in weak]:
        marks.append(Dots("Weak", marked, 1))
    undated = sum(each.rows for each in report.periods if each.label == MISSING)
    return Graph(
        f"{metric.title} over time",
        spread(metric, estimates, "period"),
        Axis("Period", -0.5, len(ticks) - 0.5, ticks, named=True),
        of_metric(metric, estimates.values()),
        marks,
        joined(
            f"The weak-period check marks {listed([*map(quoted, weak)])}." * bool(weak),
            f"Not drawn: {plural(undated, 'row')} with no time." * bool(undated),
            not_cross_fitted(report, metric),
        ),
    )


def folds(report: ReportRecord, name: str | None, most: int) -> Ranges:
    if not report.folds:
        raise lacking("chart of folds", "this report was not made by validate")
    metric = metric_of(report, name)
    estimates = {
        f"fold {fold.number}": Estimate(
            fold.metrics.get(metric.name), baseline=fold.train_metrics.get(metric.name)
        )
        for fold in report.folds
    }
    return Ranges(
        f"Held-out {metric.spoken} by fold",
        spread(metric, estimates, "fold"),
        of_metric(metric, estimates.values()),
        [ranged(label, metric, estimate) for label, estimate in estimates.items()][:most],
        baseline="On its training rows",
        note=joined(
            "The spread of the folds is not a confidence interval." * (len(estimates) > 1),
            f"Shown: the first {most} of {len(estimates):,} folds." * (len(estimates) > most),
        ),
    )

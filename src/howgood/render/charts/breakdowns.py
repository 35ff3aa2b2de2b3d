"""One metric by segment and by fold."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from howgood.engine.catalog import TASKS, find_metric, unit_of
from howgood.engine.metric import Metric
from howgood.errors import InputError, suggest
from howgood.records import Estimate, ReportRecord, Slice
from howgood.render.charts.axes import of_metric
from howgood.render.charts.shapes import Range, Ranges, lacking
from howgood.render.charts.words import at_the_cut, joined, ranged, signed, spread
from howgood.wording import Unit, listed, quoted, whole


def metric_of(report: ReportRecord, name: str | None) -> Metric:
    metric = find_metric(name or report.verdict.lead_metric, report.task)
    if metric.name not in report.metrics:
        raise lacking(f"chart of {metric.name}", "it was not measured")
    return metric


def beside_lead(report: ReportRecord) -> list[str]:
    """The metrics that segments and periods show besides the lead."""
    names = TASKS[report.task].beside_lead
    return [x for x in names if x in report.metrics and x != report.verdict.lead_metric]


def column_of(report: ReportRecord, column: str | None) -> str:
    if not report.slices:
        raise lacking("chart of segments", "the report has none", "Name a column with --by.")
    if column is not None and column not in report.slices:
        raise InputError(
            f"The report has no segments by {quoted(column)}.",
            fix=f"{suggest(column, report.slices)}It has {listed([*map(quoted, report.slices)])}.",
        )
    return next(iter(report.slices)) if column is None else column


def foremost(parts: Mapping[str, Slice], most: int, metrics: Sequence[Metric]) -> list[str]:
    """The weak segments, those that lean furthest either way, then the largest.

    Leaning is by any of the metrics that is best at 0. They keep the report's order.
    """
    leaning = set()
    for name in (metric.name for metric in metrics if metric.better == "zero"):
        estimates = {label: part.metrics.get(name, Estimate()) for label, part in parts.items()}
        high = {label: x.low for label, x in estimates.items() if x.low and x.low > 0}
        low = {label: -x.high for label, x in estimates.items() if x.high and x.high < 0}
        leaning |= {max(side, key=side.__getitem__) for side in (high, low) if side}
    ranked = sorted(parts, key=lambda x: (not parts[x].weak, x not in leaning, -parts[x].rows))
    kept = set(ranked[:most])
    return [label for label in parts if label in kept]


def segment(label: str, metric: Metric, part: Slice, unit: Unit) -> Range:
    tag = "weak, " * part.weak + unit.counted(part.rows)
    row = ranged(label, metric, part.metrics.get(metric.name, Estimate()), tag)
    return row._replace(weak=part.weak)


def segments(report: ReportRecord, column: str | None, name: str | None, most: int) -> Ranges:
    column, metric = column_of(report, column), metric_of(report, name)
    parts = report.slices[column]
    estimates = {label: part.metrics.get(metric.name, Estimate()) for label, part in parts.items()}
    shown = foremost(parts, most, [metric])
    weak = [quoted(label) for label, part in parts.items() if part.weak]
    note = joined(
        f"The weak-segment check marks {listed(weak)}." * bool(weak),
        f"Shown: {most} of {whole(len(parts))} segments, any that stand out and then the largest."
        * (len(parts) > most),
        signed(metric),
        at_the_cut(report, metric.name),
    )
    # The sentence may name a segment that the chart has no room for.
    over_all = replace(metric, title=f"Over all {whole(len(parts))} segments, {metric.spoken}")
    return Ranges(
        f"{metric.title} by {column}",
        spread(over_all if len(parts) > most else metric, estimates, "segment"),
        of_metric(metric, (estimates[label] for label in shown)),
        [segment(label, metric, parts[label], unit_of(report)) for label in shown],
        note=note,
    )


def folds(report: ReportRecord, name: str | None, most: int) -> Ranges:
    return folds_of({"": report}, name, most)


def folds_of(reports: Mapping[str, ReportRecord], name: str | None, most: int) -> Ranges:
    """Each key starts the labels of its report's folds."""
    first = next(iter(reports.values()))
    if not first.folds:
        raise lacking("chart of folds", "this report was not made by validate")
    metric = metric_of(first, name)
    estimates = {
        f"{whose}fold {fold.number}": Estimate(
            fold.metrics.get(metric.name), baseline=fold.train_metrics.get(metric.name)
        )
        for whose, report in reports.items()
        for fold in report.folds
    }
    return Ranges(
        f"Held-out {metric.spoken} by fold",
        spread(metric, estimates, "fold", named=str),
        of_metric(metric, estimates.values()),
        [ranged(label, metric, estimate) for label, estimate in estimates.items()][:most],
        baseline="On its training rows",
        note=joined(
            "The spread of the folds is not a confidence interval." * (len(first.folds) > 1),
            f"Shown: the first {most} of {whole(len(estimates))} folds." * (len(estimates) > most),
        ),
    )

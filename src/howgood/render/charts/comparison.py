"""Several models on one chart, and the differences between them."""

from dataclasses import replace

from howgood.engine.catalog import METRICS
from howgood.engine.gates import judged
from howgood.engine.metric import Metric
from howgood.records import ComparisonRecord, Estimate, Pair, ReportRecord
from howgood.render.charts import breakdowns
from howgood.render.charts.axes import of_metric, reach_of, spanning
from howgood.render.charts.shapes import SERIES, Graph, Line, Range, Ranges
from howgood.render.charts.words import joined, ranged, spread
from howgood.wording import figures, quoted, whole

_FAVOURS = {"higher": "Above 0 favours the first.", "lower": "Below 0 favours the first."}


def first_of(comparison: ComparisonRecord) -> ReportRecord:
    return next(iter(comparison.models.values()))


def leading(comparison: ComparisonRecord) -> tuple[dict[str, ReportRecord], str]:
    """As many models as a chart can show, in the order given, and a note if that is not all."""
    models, metric = comparison.models, METRICS[comparison.verdict.lead_metric]
    if len(models) <= SERIES:
        return dict(models), ""

    def shortfall(name: str) -> tuple[bool, float]:
        value = judged(models[name], metric.name).value
        return value is None, metric.loss(value or 0.0)

    kept = sorted(models, key=shortfall)[:SERIES]
    note = f"Shown: the {SERIES} of {len(models):,} models with the best {metric.spoken}."
    return {name: report for name, report in models.items() if name in kept}, note


def models(comparison: ComparisonRecord, name: str | None) -> Ranges:
    metric, (shown, note) = breakdowns.metric_of(first_of(comparison), name), leading(comparison)
    estimates = {model: judged(report, metric.name) for model, report in comparison.models.items()}
    return Ranges(
        metric.title,
        spread(metric, estimates, "model"),
        of_metric(metric, (estimates[model] for model in shown)),
        [ranged(model, metric, estimates[model]) for model in shown],
        note=note,
    )


def _difference(pair: Pair, metric: Metric) -> Range:
    found = pair.metrics[metric.name]
    estimate = Estimate(found.value, found.low, found.high, baseline=0.0)
    value, interval, _ = figures(estimate, share=metric.share)
    if metric.share:  # a difference of two percentages is in points
        value = value.replace("%", " points")
        interval = interval.replace("%", "")
        interval = interval if " to " in interval else interval.replace("-", " to ", 1)
    outcome = "no test" if found.p_value is None else "cannot tell"
    tag = outcome if found.winner is None else f"{quoted(found.winner, 30)} is better"
    return Range(f"{pair.first} minus {pair.second}", estimate, value or "none", interval, tag)


def _of_one_pair(pair: Pair, metric: Metric) -> str:
    found, shown = pair.metrics[metric.name], _difference(pair, metric)
    if found.value is None:
        return f"The difference has no value{f': {found.reason}' if found.reason else ''}."
    size = shown.value + f" (likely {shown.interval})" * bool(shown.interval)
    if found.winner is not None:
        return f"The difference is {size}, and the paired test favours {quoted(found.winner)}."
    if found.p_value is None:
        return f"The difference is {size}, and there is no test of it."
    return f"The difference is {size}, and the paired test names no winner."


def differences(comparison: ComparisonRecord, name: str | None, most: int) -> Ranges:
    metric, pairs = breakdowns.metric_of(first_of(comparison), name), list(comparison.pairs)
    note = _FAVOURS.get(metric.better, "")
    if len(pairs) == 1:
        sentence = _of_one_pair(pairs[0], metric)
    else:
        clear = sum(pair.metrics[metric.name].winner is not None for pair in pairs)
        sentence = f"The paired tests name a winner in {whole(clear)} of {len(pairs):,} pairs."
        note = joined(note, "The tests allow for the number of pairs; the intervals do not.")
    if len(pairs) > most:
        shown, winner = leading(comparison)[0], comparison.verdict.winner
        pairs.sort(
            key=lambda p: (winner not in (p.first, p.second), -len({p.first, p.second} & {*shown}))
        )
        note = joined(note, f"Shown: {most} pairs, those of the leading models first.")
    rows = [_difference(pair, metric) for pair in pairs[:most]]
    reach = [abs(value) for value in reach_of(row.estimate for row in rows) if value]
    far = max(reach, default=0.01 if metric.share else 1.0)
    title = "First minus second" + ", in points" * metric.share
    axis = spanning(title, [-far, far], share=metric.share)
    return Ranges(
        f"Difference in {metric.spoken}", sentence, axis, rows, baseline="No difference", note=note
    )


def segments(
    comparison: ComparisonRecord, column: str | None, name: str | None, most: int
) -> Ranges:
    first, (shown, note) = first_of(comparison), leading(comparison)
    column, metric = breakdowns.column_of(first, column), breakdowns.metric_of(first, name)
    parts = {model: report.slices.get(column, {}) for model, report in shown.items()}
    weak = {label: part for each in parts.values() for label, part in each.items() if part.weak}
    labels = breakdowns.foremost(first.slices[column] | weak, max(most // len(shown), 1))
    cells = {(label, model): part for model, each in parts.items() for label, part in each.items()}
    rows = [
        breakdowns.segment(f"{label}: {model}", metric, part)
        for label in labels
        for model in shown
        if (part := cells.get((label, model)))
    ]
    total = len(first.slices[column])
    return Ranges(
        f"{metric.title} by {column}",
        spread(metric, {row.label: row.estimate for row in rows}, "line shown"),
        of_metric(metric, (row.estimate for row in rows)),
        rows,
        note=joined(
            note,
            f"The chart and its sentence cover {len(labels)} of {total:,} segments."
            * (len(labels) < total),
            breakdowns.not_cross_fitted(first, metric),
        ),
    )


def trend(comparison: ComparisonRecord) -> Graph:
    first, (shown, note) = first_of(comparison), leading(comparison)
    graph, metric = breakdowns.trend(first), breakdowns.metric_of(first, None)
    periods = {model: breakdowns.dated(report) for model, report in comparison.models.items()}
    marks = [
        Line(model, [(dot.x, dot.y) for dot in breakdowns.dots_of(periods[model])], i)
        for i, model in enumerate(shown)
    ]
    last = list(breakdowns.dated(first))[-1]
    latest = {model: each.get(last, Estimate()) for model, each in periods.items()}
    titled = replace(metric, title=f"In the last period, {metric.spoken}")
    return replace(
        graph,
        sentence=spread(titled, latest, "model"),
        y=of_metric(metric, (Estimate(y) for line in marks for _, y in line.points)),
        marks=marks,
        note=joined(note, graph.note),
    )

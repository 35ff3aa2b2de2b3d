"""Several models on one chart, and the differences between them. The better one comes first."""

from dataclasses import replace
from itertools import combinations

from howgood.engine.catalog import METRICS, unit_of
from howgood.engine.findings import (
    difference_between,
    extreme_differences,
    filled_difference,
    judged,
    ranking_of,
    shifted,
    was_tested,
)
from howgood.engine.metric import Metric
from howgood.records import ComparisonRecord, Estimate, ReportRecord, Result
from howgood.render.charts import breakdowns, time
from howgood.render.charts.axes import either_way, of_metric
from howgood.render.charts.shapes import SERIES, Graph, Range, Ranges
from howgood.render.charts.words import CUT, FILLED, at_the_cut, joined, ranged, signed, spread
from howgood.render.room import clipped_apart
from howgood.render.sections.base import reports_in
from howgood.wording import differing, likely_differing, quoted, whole

UNCORRECTED = "The tests allow for the number of pairs (Holm); the intervals do not."
NO_WINNER = "The verdict says why there is no winner."
_ENDS = ("worst", "best")


def first_of(comparison: ComparisonRecord) -> ReportRecord:
    return next(iter(comparison.models.values()))


def names_of(result: Result) -> dict[str, str]:
    """Each model's name for a table or a chart."""
    return clipped_apart(reports_in(result), 30)


def against(names: dict[str, str], ours: str, theirs: str) -> str:
    return f"'{names[ours]}' against '{names[theirs]}'"


def in_order(comparison: ComparisonRecord) -> dict[str, ReportRecord]:
    return {each.model: comparison.models[each.model] for each in ranking_of(comparison)}


def leading(
    comparison: ComparisonRecord, most: int = SERIES
) -> tuple[dict[str, ReportRecord], str]:
    """As many models as a chart can show, and a note if that is not all."""
    models, metric = in_order(comparison), METRICS[comparison.verdict.lead_metric]
    note = f"Shown: the {most} of {whole(len(models))} models with the best {metric.spoken}."
    return dict([*models.items()][:most]), note * (len(models) > most)


def cut_note(comparison: ComparisonRecord, name: str, *, on_rows: bool = True) -> str:
    notes = (at_the_cut(report, name, on_rows=on_rows) for report in comparison.models.values())
    return max(notes, key=len)


def models(comparison: ComparisonRecord, name: str | None, most: int) -> Ranges:
    metric = breakdowns.metric_of(first_of(comparison), name)
    shown, note = leading(comparison, most)
    estimates = {model: judged(report, metric.name) for model, report in comparison.models.items()}
    return Ranges(
        metric.title,
        spread(metric, estimates, "model"),
        of_metric(metric, (estimates[model] for model in shown)),
        [ranged(model, metric, estimates[model]) for model in shown],
        note=joined(note, cut_note(comparison, metric.name, on_rows=False)),
    )


def _difference(
    comparison: ComparisonRecord, names: dict[str, str], metric: Metric, ours: str, theirs: str
) -> Range:
    found = difference_between(comparison, metric.name, ours, theirs)
    value, interval = differing(shifted(found), share=metric.share)
    outcome = "cannot tell" if was_tested(found) else "no test"
    tag = outcome if found.winner is None else f"'{names[found.winner]}' is better"
    return Range(against(names, ours, theirs), shifted(found), value or "none", interval, tag)


def _supposing(comparison: ComparisonRecord, metric: Metric, ours: str, theirs: str) -> list[Range]:
    """The difference had the spare places been filled, or the unscored rows gone either way."""
    name, cases = metric.name, {}
    if full := filled_difference(comparison, name, ours, theirs):
        cases[f"With the {FILLED}"] = full
    if name == comparison.verdict.lead_metric and not comparison.verdict.winner:
        ends = extreme_differences(comparison, name, ours, theirs)
        cases |= {f"With the unscored rows, at {x}": y for x, y in zip(_ENDS, ends, strict=False)}
    return [
        Range(label, estimate, *differing(estimate, share=metric.share))
        for label, estimate in cases.items()
        if estimate.value is not None
    ]


def _of_one_pair(comparison: ComparisonRecord, metric: Metric, ours: str, theirs: str) -> str:
    found = difference_between(comparison, metric.name, ours, theirs)
    if found.value is None:
        return f"The difference has no value{f': {found.reason}' if found.reason else ''}."
    size = likely_differing(shifted(found), share=metric.share)
    outcome = "the paired test names no winner" if was_tested(found) else "there is no test of it"
    if found.winner is not None:
        outcome = f"the paired test favours {quoted(found.winner)}"
    sentence = f"For {quoted(ours)} it is {size}, and {outcome}."
    if full := filled_difference(comparison, metric.name, ours, theirs):
        size = likely_differing(full, share=metric.share)
        sentence = f"With the {FILLED} it is {size} for {quoted(ours)}; at {CUT}, {outcome}."
    leads = metric.name == comparison.verdict.lead_metric
    return joined(
        sentence, NO_WINNER * bool(leads and found.winner and not comparison.verdict.winner)
    )


def differences(
    comparison: ComparisonRecord, name: str | None, most: int, *, every_pair: bool = False
) -> Ranges:
    """The best model against each of the others, and then any other pairs."""
    metric, order = breakdowns.metric_of(first_of(comparison), name), [*in_order(comparison)]
    pairs = [*combinations(order, 2)][: None if every_pair else len(order) - 1]
    names = names_of(comparison)
    rows = [_difference(comparison, names, metric, *pair) for pair in pairs[:most]]
    note, cut = metric.which_way, cut_note(comparison, metric.name, on_rows=False)
    if len(order) == 2:
        sentence = _of_one_pair(comparison, metric, *order)
        rows[0] = rows[0]._replace(tag=f"at {CUT}, " * bool(cut) + rows[0].tag)
        rows += _supposing(comparison, metric, *order)
    else:
        tests = (difference_between(comparison, metric.name, order[0], x) for x in order[1:])
        beaten, others = sum(each.winner == order[0] for each in tests), len(order) - 1
        count = {0: "none", others: "each"}.get(beaten) or whole(beaten)
        sentence = (
            f"On {metric.spoken}, {quoted(order[0])} is clearly better than {count} of the other "
            f"{whole(others)} models."
        )
        shown = f"Shown: the first {most} of {whole(len(pairs))} pairs, by rank."
        note = joined(note, cut, UNCORRECTED, shown * (len(pairs) > most))
    axis = either_way((row.estimate for row in rows), share=metric.share)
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
    labels = breakdowns.foremost(first.slices[column] | weak, max(most // len(shown), 1), [metric])
    names, places = names_of(comparison), clipped_apart(labels, 30)
    cells = {(label, model): part for model, each in parts.items() for label, part in each.items()}
    rows = [
        breakdowns.segment(f"'{names[model]}' in '{places[label]}'", metric, part, unit_of(first))
        for label in labels
        for model in shown
        if (part := cells.get((label, model)))
    ]
    total, estimates = len(first.slices[column]), {row.label: row.estimate for row in rows}
    return Ranges(
        f"{metric.title} by {column}",
        spread(metric, estimates, "line shown", named=str),
        of_metric(metric, estimates.values()),
        rows,
        note=joined(
            note,
            f"The chart and its sentence cover {len(labels)} of {whole(total)} segments."
            * (len(labels) < total),
            signed(metric),
            cut_note(comparison, metric.name),
        ),
    )


def trend(comparison: ComparisonRecord, name: str | None = None) -> Graph:
    first, (shown, note) = first_of(comparison), leading(comparison)
    metric, timeline = breakdowns.metric_of(first, name), time.Timeline(time.dated(first))
    periods = {
        x: time.by_period(report, metric).values() for x, report in comparison.models.items()
    }
    y = of_metric(metric, (Estimate(each.value) for model in shown for each in periods[model]))
    marks = timeline.shading(y)
    for i, model in enumerate(shown):
        marks += timeline.lines(model, [each.value for each in periods[model]], i)
    latest = {model: [*each][-1] for model, each in periods.items()}
    titled = replace(metric, title=f"In the last period, {metric.spoken}")
    note = joined(
        note, signed(metric), timeline.note, time.undated(first), cut_note(comparison, metric.name)
    )
    sentence = spread(titled, latest, "model")
    return Graph(f"{metric.title} over time", sentence, timeline.axis, y, marks, note)


def folds(comparison: ComparisonRecord, name: str | None, most: int) -> Ranges:
    """Every fold of as many models as fit."""
    count = max(most // (len(first_of(comparison).folds) or 1), 1)
    shown, note = leading(comparison, count)
    names = names_of(comparison)
    chart = breakdowns.folds_of({f"'{names[x]}', ": r for x, r in shown.items()}, name, most)
    return replace(chart, note=joined(note, chart.note))

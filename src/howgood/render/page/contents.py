"""What goes on the page, and in what order."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import Generic, NamedTuple, TypeVar

from howgood.errors import InputError
from howgood.records import ComparisonRecord, ReportRecord, Result
from howgood.render.charts import breakdowns, comparison
from howgood.render.charts.shapes import Chart
from howgood.render.page.provenance import file_names, provenance
from howgood.render.page.summary import cards_of, findings_of, reports_in
from howgood.render.room import Room, first_lines, first_sections, left_out
from howgood.render.sections.base import Section, assumptions, level_text
from howgood.render.sections.of_result import sections
from howgood.render.views import VIEWS
from howgood.wording import listed, number, percent, plural, quoted

T = TypeVar("T")

_SEGMENTS = 20


class Some(NamedTuple, Generic[T]):
    """The first of a list, and a line about the rest if there are more."""

    shown: Sequence[T]
    rest: list[str]


def _some(found: Sequence[T], most: int, noun: str) -> Some[T]:
    return Some(found[:most], left_out(len(found) - most, noun))


def _applicable(makers: Iterable[Callable[[], Chart]], skipped: int = 0) -> Some[Chart]:
    charts = []
    for make in makers:
        with suppress(InputError):
            charts.append(make())
    return Some(charts, left_out(skipped, "column"))


def _segments(chart: Callable[..., Chart], result: Result, room: Room) -> Some[Chart]:
    """A chart for each column. Those with a weak segment come first."""
    reports, most = [*reports_in(result).values()], min(room.bars, _SEGMENTS)
    weak = {c for r in reports for c, parts in r.slices.items() for p in parts.values() if p.weak}
    columns = sorted(reports[0].slices, key=lambda column: column not in weak)
    makers = (partial(chart, result, column, None, most) for column in columns[: room.columns])
    return _applicable(makers, len(columns) - room.columns)


def _report_charts(report: ReportRecord, room: Room) -> dict[str, Some[Chart]]:
    folds = partial(breakdowns.folds, report, None, min(room.bars, _SEGMENTS))
    return {
        "Charts": _applicable([*VIEWS[report.task].charts(report, room), folds]),
        "Segments": _segments(breakdowns.segments, report, room),
        "Trend": _applicable([partial(breakdowns.trend, report)]),
    }


def _comparison_charts(result: ComparisonRecord, room: Room) -> dict[str, Some[Chart]]:
    most, verdict = min(room.bars, _SEGMENTS), result.verdict
    names = list(dict.fromkeys([verdict.lead_metric, *verdict.headline]))[:4]
    return {
        "Differences": _applicable(partial(comparison.differences, result, n, most) for n in names),
        "Charts": _applicable(VIEWS[result.task].overlays(result)),
        "Segments": _segments(comparison.segments, result, room),
        "Trend": _applicable([partial(comparison.trend, result)]),
    }


def _decision(report: ReportRecord, found: list[Section]) -> list[str]:
    decision = report.decision
    if decision is None:
        return []
    lines = [line for section in found if section.kind == "decision" for line in section.lines]
    if fill := decision.tie_fill:
        recall = "" if fill.recall is None else f" and a recall of {percent(fill.recall)}"
        lines.append(
            f"Filling {plural(fill.spare, 'spare place')} at random from the tied rows would give "
            f"a precision of {percent(fill.precision)}{recall}, on average."
        )
    if any(each.value is not None for each in (decision.expected or {}).values()):
        cost = decision.expected_cost
        lines.append(
            "This cut was chosen on these rows, which can flatter it, so the verdict and the "
            "figures marked cross-fitted use cuts chosen on other rows."
            + ("" if cost is None else f" Cross-fitted, the total cost is {number(cost)}.")
        )
    return lines


def _tables(found: list[Section], room: Room) -> list[Section]:
    """The page has its own place for sentences, and draws the confusion matrix."""
    tables = (each for each in found if each.rows and each.kind != "confusion")
    titled = [replace(each, title=each.caption or each.title or each.header[0]) for each in tables]
    return first_sections(titled, room)


def contents_of(result: Result, room: Room) -> SimpleNamespace:
    """What the templates know as `page`."""
    found = list(sections(result, everything=True))
    stops, labels, note = None, [], ""
    if isinstance(result, ReportRecord):
        subject = "A model" if result.name == "model" else f"Model {quoted(result.name)}"
        charts = _report_charts(result, room)
        decision, stops = _decision(result, found), VIEWS[result.task].explorer(result)
        labels = list(result.scores.counts) if result.scores else []
        if result.decision and result.decision.tie_fill:
            note = "These are for the cut itself, with the spare places left empty."
    else:
        subject = f"Models {listed([quoted(name, 30) for name in result.models], 4)}"
        charts, note = _comparison_charts(result, room), comparison.leading(result)[1]
        made = {name: report.decision for name, report in result.models.items()}
        decision = [f"{quoted(name)}: {each.description}" for name, each in made.items() if each]
    validation = next(iter(reports_in(result).values())).validation
    held_out = f" Validation: {validation.scheme}." if validation else ""
    rules = sorted(result.requirements, key=lambda r: (r.status == "passed", r.status != "failed"))
    return SimpleNamespace(
        result=result,
        subject=f"{subject} on {file_names(result, 2) or plural(result.rows.used, 'row')}",
        level=level_text(result),
        assumptions=assumptions(result) + held_out,
        alerts=_some(findings_of(result, "failed", brief=True), min(room.rows, 8), "failure"),
        requirements=_some(rules, room.rows, "requirement"),
        cards=cards_of(result),
        cards_note=note,
        decision=first_lines(decision, room),
        stops=stops,
        labels=labels,
        charts={title: some for title, some in charts.items() if some.shown},
        checks={
            status: _some(findings_of(result, status), room.rows, "line")
            for status in ("failed", "passed", "not_checked")
        },
        tables=_tables(found, room),
        provenance={title: first_lines(lines, room) for title, lines in provenance(result).items()},
    )

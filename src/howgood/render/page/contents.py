"""What goes on the page, and in what order."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import Generic, NamedTuple, TypeVar

from howgood.errors import InputError
from howgood.records import ApplicationRecord, ComparisonRecord, Document, ReportRecord, Result
from howgood.render.charts import breakdowns, comparison, grounds, time, watching
from howgood.render.charts.shapes import Chart, fitted
from howgood.render.charts.words import of_scored
from howgood.render.outline import fitted_headings
from howgood.render.page.provenance import file_names, provenance
from howgood.render.page.summary import cards_of, cards_of_list, note_on
from howgood.render.room import Room, first_lines, first_sections, left_out
from howgood.render.sections.base import Section, assumptions, interval_heading, reports_in
from howgood.render.sections.checks import findings_of
from howgood.render.sections.comparison import cuts_of
from howgood.render.sections.headings import MODELS_NAMED, requirements_of, unmerged, unmet
from howgood.render.sections.of_result import sections
from howgood.render.views import VIEWS
from howgood.wording import listed, percent, plural, quoted, whole

T = TypeVar("T")

_SEGMENTS = 20
_FIRST = "What decides"
"""The one chart that stands on the first screen, under no heading."""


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
            charts.append(fitted(make()))
    return Some(charts, left_out(skipped, "column"))


def _breakdowns(
    result: Result, room: Room, by_segment: Callable[..., Chart], by_period: Callable[..., Chart]
) -> dict[str, Some[Chart]]:
    """The lead metric, and what stands beside it. Columns with a weak segment come first."""
    reports, most = [*reports_in(result).values()], min(room.bars, _SEGMENTS)
    weak = {c for r in reports for c, parts in r.slices.items() for p in parts.values() if p.weak}
    columns = sorted(reports[0].slices, key=lambda column: column not in weak)
    names = [None, *breakdowns.beside_lead(reports[0])]
    makers = (
        partial(by_segment, result, x, y, most) for x in columns[: room.columns] for y in names
    )
    return {
        "Segments": _applicable(makers, len(columns) - room.columns),
        "Trend": _applicable(partial(by_period, result, name) for name in names),
    }


def _report_charts(report: ReportRecord, room: Room) -> dict[str, Some[Chart]]:
    folds = partial(breakdowns.folds, report, None, min(room.bars, _SEGMENTS))
    return {
        _FIRST: _applicable([partial(grounds.grounds, report)]),
        "Change": _applicable(partial(x, report) for x in (watching.changes, watching.drift)),
        "Charts": _applicable([*VIEWS[report.task].charts(report, room), folds]),
        **{x: _applicable(own) for x, own in VIEWS[report.task].more_charts(report, room).items()},
        **_breakdowns(report, room, breakdowns.segments, time.trend),
    }


def _comparison_charts(result: ComparisonRecord, room: Room) -> dict[str, Some[Chart]]:
    """Of two models, the difference decides. Of more, the ranking does, which is a table."""
    lead, two = result.verdict.lead_metric, len(result.models) == 2
    names = [name for name in result.verdict.headline[:4] if name != lead] if two else [lead]
    differences = partial(comparison.differences, result, most=min(room.bars, 30))
    folds = partial(comparison.folds, result, None, min(room.bars, 30))
    return {
        _FIRST: _applicable([partial(differences, lead)] * two),
        "Differences": _applicable(partial(differences, name) for name in names),
        "Charts": _applicable([*VIEWS[result.task].overlays(result), folds]),
        **_breakdowns(result, room, comparison.segments, comparison.trend),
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
        lines.append(
            "This cut was chosen on these rows, which can flatter it, so the verdict and the "
            "figures marked cross-fitted use cuts chosen on other rows."
        )
    return lines


def _tables(found: Iterable[Section], room: Room) -> list[Section]:
    titled = [replace(x, title=x.caption or x.title or x.header[0]) for x in found if x.rows]
    return first_sections(titled, room)


def contents_of(result: Document, room: Room) -> SimpleNamespace:
    """What the templates know as `page`."""
    found, in_brief = list(sections(result, everything=True)), requirements_of(result, False)
    page = SimpleNamespace(
        result=result,
        headings=fitted_headings(result, room),
        assumptions=assumptions(result),
        interval=interval_heading(result),
        alerts=_some(findings_of(result, "failed", brief=True), min(room.rows, 8), "failure"),
        passed=_some([] if unmet(result) else in_brief, room.rows, "requirement"),
        requirements=first_lines(unmerged(result), room),
        checks={
            status: _some(findings_of(result, status), room.rows, "line")
            for status in ("failed", "passed", "not_checked")
        },
        provenance={title: first_lines(lines, room) for title, lines in provenance(result).items()},
        grounds=[],
        decision=[],
        stops=None,
    )
    if isinstance(result, ApplicationRecord):
        subject, ranking = "A list", [each for each in found if each.kind == "ranking"]
        charts = {"Change": _applicable([partial(watching.drift, result)])}
        page.cards, page.cards_note = cards_of_list(result), ""
    else:
        subject, charts, ranking = _of_models(page, result, found, room)
    page.subject = f"{subject} on {file_names(result, 2) or plural(result.rows.used, 'row')}"
    page.ranking = _tables(ranking, room)
    page.charts = {title: some for title, some in charts.items() if some.shown}
    page.tables = _tables((x for x in found if x.kind != "drawn" and x not in ranking), room)
    return page


def _of_models(
    page: SimpleNamespace, result: Result, found: list[Section], room: Room
) -> tuple[str, dict[str, Some[Chart]], list[Section]]:
    """Fill in what rests on rows with a truth, and give the subject, the charts and any ranking."""
    ranking = []
    if isinstance(result, ReportRecord):
        subject = "A model" if result.name == "model" else f"Model {quoted(result.name)}"
        charts = _report_charts(result, room)
        decision, page.stops = _decision(result, found), VIEWS[result.task].explorer(result)
        page.labels = list(result.scores.counts) if result.scores else []
        page.stop_count = whole(len(page.stops["flagged"])) if page.stops else ""
        page.of_scored = of_scored(result)
    else:
        subject = f"Models {listed([*map(quoted, comparison.names_of(result).values())], 4)}"
        charts, several = _comparison_charts(result, room), len(result.models) > 2
        ranking = [each for each in found if each.kind == "ranking" and several]
        decision = cuts_of(comparison.leading(result, MODELS_NAMED)[0])
        if decision and len(result.models) > MODELS_NAMED:
            decision.append("The tables have the other models' cuts.")
    if validation := next(iter(reports_in(result).values())).validation:
        page.assumptions += f" Validation: {validation.scheme}."
    page.grounds, page.decision = charts.pop(_FIRST).shown, first_lines(decision, room)
    page.cards = cards_of(result)
    page.cards_note = note_on(result, page.cards)
    return subject, charts, ranking

"""The tables and charts of examples' outcomes."""

from collections.abc import Iterator
from functools import partial

from howgood.records import ComparisonRecord, Estimate, Outcomes, ReportRecord
from howgood.render.charts.axes import reach_of, spanning
from howgood.render.charts.shapes import Graph, Ranges, lacking
from howgood.render.charts.words import ranged
from howgood.render.room import Room
from howgood.render.sections.base import Section, cells, differing_rows, interval_heading
from howgood.render.views import Charts, Views
from howgood.tasks.outcome.metrics import MEAN
from howgood.tasks.units import spread
from howgood.wording import likely, number, plural, whole


class OutcomeViews(Views):
    def sections(self, report: ReportRecord, everything: bool) -> Iterator[Section]:
        found, header = _outcomes(report), ["Value", interval_heading(report)]
        if rows := [[k.capitalize(), *cells(k, x)[:2]] for k, x in found.by_trials.items()]:
            yield Section(header=["With more tries", *header], rows=rows, kind="drawn")
        if found.judge:
            rows = [[name, *cells(MEAN.name, x)[:2]] for name, x in _readings(report).items()]
            yield Section(header=["Mean outcome by", *header], rows=rows, kind="drawn")

    def details(self, report: ReportRecord) -> Iterator[Section]:
        found = _outcomes(report)
        columns = 3 if found.trials[1] > 1 else 2
        rows = [[x.id, number(x.value), whole(x.trials)][:columns] for x in found.worst]
        if rows:
            header = ["Example", "Judge's mark" if found.judge else "Outcome", "Trials"][:columns]
            yield Section("Worst examples", header=header, rows=rows)

    def between(self, comparison: ComparisonRecord, everything: bool) -> Iterator[Section]:
        if everything:
            yield from differing_rows(comparison, None, "Each model's mean over its trials.")

    def charts(self, report: ReportRecord, room: Room) -> Charts:
        return [partial(each, report) for each in (judge, examples, tries)]


def _outcomes(report: ReportRecord) -> Outcomes:
    if report.outcomes is None:
        raise lacking("chart of outcomes", f"this is a {report.task} task")
    return report.outcomes


def _readings(report: ReportRecord) -> dict[str, Estimate]:
    if (found := _outcomes(report).judge) is None:
        raise lacking("chart of the judge", "no row has a checked truth", "Name one with --truth.")
    both = {"Both together": report.metrics[MEAN.name]} if MEAN.name in report.metrics else {}
    return {"The judge alone": found.marks, "The checked rows alone": found.checked_alone, **both}


def examples(report: ReportRecord) -> Graph:
    found = _outcomes(report)
    measured = "Judge's mark" if found.judge else "Pass rate" if found.pass_or_fail else "Outcome"
    return spread.histogram(report, found.histogram, measured, found.pass_or_fail)


def tries(report: ReportRecord) -> Ranges:
    return spread.rising("Pass rate with K tries", _outcomes(report).by_trials)


def judge(report: ReportRecord) -> Ranges:
    readings, found = _readings(report), _outcomes(report).judge
    assert found
    return Ranges(
        "The judge, and its correction",
        f"The judge's marks average {likely(found.marks, share=False)}, and the truth of "
        f"{plural(found.checked, 'checked row')} {likely(found.checked_alone, share=False)}.",
        spanning(MEAN.title, reach_of(readings.values())),
        [ranged(name, MEAN, each) for name, each in readings.items()],
    )

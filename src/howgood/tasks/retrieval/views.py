"""The tables and charts of ranked results."""

from collections.abc import Iterator
from functools import partial

from howgood.engine.catalog import METRICS
from howgood.records import ComparisonRecord, ReportRecord, Retrieval
from howgood.render.charts.shapes import Graph, Ranges, lacking
from howgood.render.room import Room
from howgood.render.sections.base import (
    Section,
    cells,
    differing_rows,
    interval_heading,
    with_interval,
)
from howgood.render.views import Charts, Views
from howgood.tasks.units import spread
from howgood.wording import whole, with_article

_IN_BRIEF = 3
_SHARE = "precision@10"
"""A metric that is written as the unjudged share is."""


class RetrievalViews(Views):
    def sections(self, report: ReportRecord, everything: bool) -> Iterator[Section]:
        found, lead = _results(report), METRICS[report.verdict.lead_metric]
        if found.unjudged.value:
            rows = [[f"In the top {found.depth}", *cells(_SHARE, found.unjudged)[:2]]]
            header = ["Unjudged results", "Share", interval_heading(report)]
            yield Section(header=header, rows=rows)
        rows = [
            [
                each.id,
                lead.shown(each.value),
                whole(each.results),
                whole(each.relevant),
                "none" if each.first is None else whole(each.first),
            ]
            for each in found.worst[: None if everything else _IN_BRIEF]
        ]
        if rows:
            header = ["Query", lead.title, "Results", "Relevant", "First found at"]
            yield Section("Worst queries", header=header, rows=rows)

    def between(self, comparison: ComparisonRecord, everything: bool) -> Iterator[Section]:
        note = f"Each model's {METRICS[comparison.verdict.lead_metric].spoken}."
        yield from differing_rows(comparison, None if everything else _IN_BRIEF, note)
        shares = {name: _results(report) for name, report in comparison.models.items()}
        if any(each.unjudged.value for each in shares.values()):
            rows = [[name, with_interval(_SHARE, x.unjudged)] for name, x in shares.items()]
            header = ["Model", f"Unjudged in the top {next(iter(shares.values())).depth}"]
            note = "They count as not relevant, which may wrong the model that has more of them."
            yield Section(header=header, rows=rows, footnotes=[note], caption="Unjudged results")

    def charts(self, report: ReportRecord, room: Room) -> Charts:
        return [partial(queries, report), partial(depths, report)]


def _results(report: ReportRecord) -> Retrieval:
    if report.retrieval is None:
        raise lacking("chart of queries", f"this is {with_article(report.task)} task")
    return report.retrieval


def queries(report: ReportRecord) -> Graph:
    lead = METRICS[report.verdict.lead_metric]
    return spread.histogram(report, _results(report).histogram, lead.title, lead.share)


def depths(report: ReportRecord) -> Ranges:
    return spread.rising("Recall down to rank K", _results(report).by_depth)

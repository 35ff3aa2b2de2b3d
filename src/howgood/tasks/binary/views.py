"""The tables and charts of a model of two classes."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from howgood.records import ComparisonRecord, ReportRecord
from howgood.render.room import Room
from howgood.render.sections.base import Section, differing_rows, worst_rows
from howgood.render.views import Charts
from howgood.tasks.binary import ranking_charts, score_charts
from howgood.tasks.binary.explorer import stops_of
from howgood.tasks.classification import confusions
from howgood.tasks.classification import views as shared
from howgood.wording import number, percent, quoted, significant, threshold_text, whole


class BinaryViews(shared.ClassificationViews):
    def details(self, report: ReportRecord) -> Iterator[Section]:
        yield from confusions.each_class(report)
        yield from _by_threshold(report)
        yield from shared.calibration_of(report, "Calibration")
        yield from worst_rows(report, "Most confident mistakes", "Error", 3)

    def between(self, comparison: ComparisonRecord, everything: bool) -> Iterator[Section]:
        if everything:
            note = f"Each model's probability of {quoted(comparison.positive or '')}."
            yield from differing_rows(comparison, None, note)

    def charts(self, report: ReportRecord, room: Room) -> Charts:
        priced = report.curves is not None and report.curves.cost is not None
        of_scores = (
            ranking_charts.roc,
            ranking_charts.precision_recall,
            ranking_charts.gain,
            score_charts.cost if priced else score_charts.thresholds,
            score_charts.scores,
            shared.calibration,
        )
        matrix = partial(confusions.matrix, report, room.classes)
        return [matrix, *(partial(x, report) for x in of_scores)]

    def overlays(self, comparison: ComparisonRecord) -> Charts:
        curves = (ranking_charts.rocs, ranking_charts.precision_recalls, ranking_charts.gains)
        return [partial(chart, comparison) for chart in curves]

    def explorer(self, report: ReportRecord) -> dict[str, Any] | None:
        return stops_of(report)


def _by_threshold(report: ReportRecord) -> Iterator[Section]:
    if curves := report.thresholds:
        chosen = {report.decision.threshold: report.decision.next_score} if report.decision else {}
        rows = [
            [
                threshold_text(threshold, chosen.get(threshold)),
                whole(curves.flagged[i]),
                percent(curves.precision[i]),
                percent(curves.recall[i]) if curves.recall else "none",
                *([number(curves.cost[i])] if curves.cost else []),
            ]
            for i, threshold in enumerate(curves.threshold)
        ]
        header = ["Threshold", "Rows flagged", "Precision", "Recall", *["Cost"] * bool(curves.cost)]
        yield Section(header=header, rows=rows, caption="Round thresholds")
    if report.deciles:
        header = ["Tenth, by score", "Case rate", "Lift", "Cases reached so far"]
        rows = [
            [str(d.decile), percent(d.rate), number(d.lift, 1), percent(d.gain)]
            for d in report.deciles
        ]
        yield Section(header=header, rows=rows, caption="Lift by tenth")
    if report.net_benefit:
        rows = [
            [
                number(each.threshold),
                *(significant(100 * x, 2) for x in (each.model, each.everybody)),
            ]
            for each in report.net_benefit
            if each.threshold in (0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
        ]
        header = ["Net benefit per 100 rows, at", "Model", "Flagging everybody"]
        yield Section(header=header, rows=rows, caption="Net benefit")

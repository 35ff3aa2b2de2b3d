"""The tables and charts of a model of two classes."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from howgood.records import ComparisonRecord, Curves, ReportRecord
from howgood.render.room import Room
from howgood.render.sections.base import Section, worst_rows
from howgood.render.views import Charts
from howgood.tasks.binary import overlays, ranking_charts, score_charts
from howgood.tasks.binary.explorer import stops_of
from howgood.tasks.classification.charts import calibration, confusion
from howgood.tasks.classification.views import ClassificationViews, calibration_of, classes_of
from howgood.wording import number, percent, threshold_text, whole


class BinaryViews(ClassificationViews):
    def details(self, report: ReportRecord) -> Iterator[Section]:
        yield from classes_of(report)
        yield from _by_threshold(report)
        yield from calibration_of(report, "Calibration")
        yield from worst_rows(report, "Most confident mistakes", "Error", 3)

    def charts(self, report: ReportRecord, room: Room) -> Charts:
        priced = report.curves is not None and report.curves.cost is not None
        of_scores = (
            ranking_charts.roc,
            ranking_charts.precision_recall,
            ranking_charts.gain,
            score_charts.cost if priced else score_charts.thresholds,
            score_charts.scores,
            calibration,
        )
        return [partial(confusion, report, room.classes), *(partial(x, report) for x in of_scores)]

    def overlays(self, comparison: ComparisonRecord) -> Charts:
        curves = (overlays.roc, overlays.precision_recall, overlays.gain)
        return [partial(chart, comparison) for chart in curves]

    def explorer(self, report: ReportRecord) -> dict[str, Any] | None:
        return stops_of(report)


def _threshold_rows(curves: Curves) -> list[list[str]]:
    return [
        [
            threshold_text(threshold),
            whole(curves.flagged[i]),
            percent(curves.precision[i]),
            percent(curves.recall[i]) if curves.recall else "none",
            *([number(curves.cost[i])] if curves.cost else []),
        ]
        for i, threshold in enumerate(curves.threshold)
    ]


def _by_threshold(report: ReportRecord) -> Iterator[Section]:
    if curves := report.thresholds:
        header = ["Threshold", "Rows flagged", "Precision", "Recall", *["Cost"] * bool(curves.cost)]
        yield Section(header=header, rows=_threshold_rows(curves), caption="Round thresholds")
    if report.deciles:
        header = ["Tenth, by score", "Case rate", "Lift", "Cases reached so far"]
        rows = [
            [str(d.decile), percent(d.rate), f"{d.lift:.1f}", percent(d.gain)]
            for d in report.deciles
        ]
        yield Section(header=header, rows=rows, caption="Lift by tenth")
    if report.net_benefit:
        rows = [
            [f"{each.threshold:g}", number(100 * each.model, 1), number(100 * each.everybody, 1)]
            for each in report.net_benefit
            if each.threshold in (0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
        ]
        header = ["Net benefit per 100 rows, at", "Model", "Flagging everybody"]
        yield Section(header=header, rows=rows, caption="Net benefit")

"""The tables and charts of a model of two classes."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from howgood.records import ComparisonRecord, Curves, ReportRecord
from howgood.render.room import Room
from howgood.render.sections.base import Section, worst_rows
from howgood.render.views import Charts
from howgood.tasks.binary import ranking_charts, score_charts
from howgood.tasks.binary.ranking_charts import stop_of
from howgood.tasks.classification import views as shared
from howgood.wording import number, percent, threshold_text, whole


class BinaryViews(shared.ClassificationViews):
    def details(self, report: ReportRecord) -> Iterator[Section]:
        yield from shared.classes_of(report)
        yield from _by_threshold(report)
        yield from shared.calibration_of(report, "Calibration")
        yield from worst_rows(report, "Most confident mistakes", "Error", 3)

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
        matrix = partial(shared.confusion, report, room.classes)
        return [matrix, *(partial(x, report) for x in of_scores)]

    def overlays(self, comparison: ComparisonRecord) -> Charts:
        curves = (ranking_charts.rocs, ranking_charts.precision_recalls, ranking_charts.gains)
        return [partial(chart, comparison) for chart in curves]

    def explorer(self, report: ReportRecord) -> dict[str, Any] | None:
        return _stops(report)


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


def _compact(values: Sequence[float]) -> list[float]:
    return [int(value) if value == int(value) and abs(value) < 1e15 else value for value in values]


def _stops(report: ReportRecord) -> dict[str, Any] | None:
    """Stop 0 flags nobody. No label is among the data: the page's markup holds those."""
    curves, at = report.curves, stop_of(report)
    if curves is None or report.scores is None:
        return None
    if at is None:
        shares = curves.share_flagged
        start = min(range(len(shares)), key=lambda i: abs(shares[i] - 0.1))
    else:
        start = at
    costs = report.decision.costs if report.decision else None
    reported = report.decision.threshold if report.decision and at is not None else None
    return {
        "threshold": [None, *map(threshold_text, curves.threshold)],
        "flagged": [0, *curves.flagged],
        "tp": _compact([0, *curves.tp]),
        "fp": _compact([0, *curves.fp]),
        "cost": _compact([costs.nobody, *curves.cost]) if costs and curves.cost else None,
        "complete": curves.complete,
        "weighted": report.rows.weighted,
        "start": start + 1,
        "reported": None if reported is None else threshold_text(reported),
        "own": at is not None,
    }

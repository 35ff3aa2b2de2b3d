"""The tables and charts of a model of two classes."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

from howgood.engine.figures import TESTED_RATES
from howgood.records import ComparisonRecord, ReportRecord
from howgood.render.room import Room
from howgood.render.sections.base import Section, differing_rows, worst_rows
from howgood.render.views import Charts
from howgood.tasks.binary import fairness_views, ranking_charts, score_charts
from howgood.tasks.binary.explorer import stops_of
from howgood.tasks.classification import confusions
from howgood.tasks.classification import views as shared
from howgood.wording import apart, number, percent, quoted, significant, threshold_text, whole


class BinaryViews(shared.ClassificationViews):
    def sections(self, report: ReportRecord, everything: bool) -> Iterator[Section]:
        yield from super().sections(report, everything)
        yield from fairness_views.tables(report, everything)

    def more_charts(self, report: ReportRecord, room: Room) -> dict[str, Charts]:
        chart, most = fairness_views.by_group, min(room.bars, 20)
        pairs = product([*report.fairness][: room.columns], TESTED_RATES)
        return {"Groups": [partial(chart, report, *pair, most) for pair in pairs]}

    def details(self, report: ReportRecord) -> Iterator[Section]:
        yield from confusions.each_class(report)
        yield from _by_threshold(report)
        yield from shared.calibration_of(report, "Calibration")
        yield from worst_rows(report, "Most confident mistakes", "Error", 3)

    def between(self, comparison: ComparisonRecord, everything: bool) -> Iterator[Section]:
        yield from fairness_views.between(comparison)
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
    yield from _deciles(report)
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


def _deciles(report: ReportRecord) -> Iterator[Section]:
    if not report.deciles:
        return
    ends = [float(d.threshold) for d in report.deciles if d.threshold is not None]
    texts = apart(*ends) if ends and all(map(math.isfinite, ends)) else ()
    reach = ["Up to score" if report.lower_is_positive else "Down to score"] * bool(texts)
    header = ["Decile", *reach, "Cases", "Case rate", "Lift", "Cumulative gain", "Cumulative lift"]
    rows = [
        [
            str(d.decile),
            *texts[i : i + 1],
            number(round(d.cases, 1), 1, trim=True) if d.cases >= 1 else number(d.cases),
            percent(d.rate),
            number(d.lift, 1),
            percent(d.gain),
            number(d.cumulative_lift, 1),
        ]
        for i, d in enumerate(report.deciles)
    ]
    note = (
        f"Each is a tenth of the rows, {ranking_charts.first_end(report)} scores first. Lift is "
        "its case rate over that of all rows, and cumulative gain the share of all cases reached."
    )
    yield Section(header=header, rows=rows, footnotes=[note], caption="Lift by decile")

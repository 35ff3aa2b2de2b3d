"""The first screen's figures."""

from dataclasses import replace
from typing import NamedTuple

from howgood.engine.catalog import METRICS, TASKS, baseline_of
from howgood.engine.metric import Metric
from howgood.records import ApplicationRecord, ReportRecord, Result
from howgood.render.charts import comparison
from howgood.render.charts.axes import Axis, of_metric
from howgood.render.charts.shapes import Range
from howgood.render.charts.words import joined, of_scored, ranged, readings
from howgood.render.sections.base import reports_in
from howgood.wording import figures, quoted, suffixes_in

_MODELS = 4


class Card(NamedTuple):
    """A headline metric: a row for each model, and two where a capacity falls inside a tie."""

    metric: Metric
    leads: bool
    cross_fitted: bool
    axis: Axis
    rows: list[Range]
    baseline: str
    reason: str


def _shown(result: Result) -> tuple[dict[str, ReportRecord], str]:
    if isinstance(result, ReportRecord):
        return reports_in(result), ""
    return comparison.leading(result, _MODELS)


def cards_of(result: Result) -> list[Card]:
    names, reports = result.verdict.headline[:4] or (result.verdict.lead_metric,), _shown(result)[0]
    return [_card(TASKS[result.task].metrics[name], result, reports) for name in names]


def note_on(result: Result, cards: list[Card]) -> str:
    ends = [card.axis.ticks[end][1] for card in cards for end in (0, -1)]
    rows = [f"{row.value} {row.interval}" for card in cards for row in card.rows]
    return joined(
        _shown(result)[1],
        of_scored(next(iter(reports_in(result).values()))),
        "A failed check voids these figures." * (result.verdict.level == "untrustworthy"),
        suffixes_in([*ends, *rows]),
    )


def _card(metric: Metric, result: Result, reports: dict[str, ReportRecord]) -> Card:
    names = comparison.names_of(result)
    rows = [
        ranged(names[model], metric, estimate, reading)
        for model, report in reports.items()
        for reading, estimate in readings(report, metric.name).items()
    ]
    baselines = {row.estimate.baseline for row in rows}
    shared = figures(rows[0].estimate, share=metric.share)[2] if len(baselines) == 1 else ""
    against = baseline_of(next(iter(reports.values())), metric.name)
    reasons = {
        f"{quoted(row.label)}: {why}." if row.label else f"{why[0].upper()}{why[1:]}.": None
        for row in rows
        if (why := row.estimate.reason)
    }
    return Card(
        metric=metric,
        leads=metric.name == result.verdict.lead_metric,
        cross_fitted=any(
            metric.name in (r.decision.expected or {}) for r in reports.values() if r.decision
        ),
        axis=of_metric(metric, (row.estimate for row in rows)),
        rows=rows,
        baseline="" if baselines == {None} else f"Baseline {shared}".strip() + f": {against}",
        reason=" ".join(reasons),
    )


def cards_of_list(found: ApplicationRecord) -> list[Card]:
    scored = " with a score" * ("no prediction" in found.rows.left_out_by_cause)
    asks = {
        "precision": "Of the rows on the list, how many should be real cases?",
        "recall": f"Of the real cases{scored}, how many should be on the list?",
    }
    cards = []
    for name, question in asks.items():
        metric, estimate = METRICS[name], found.expected[name]
        baseline = figures(estimate, share=True)[2]
        cards.append(
            Card(
                metric=replace(metric, title=f"Expected {metric.spoken}", question=question),
                leads=False,
                cross_fitted=False,
                axis=of_metric(metric, [estimate]),
                rows=[ranged("", metric, estimate)],
                baseline=baseline and f"Baseline {baseline}: as many rows at random",
                reason=f"Not known, because {estimate.reason}." if estimate.reason else "",
            )
        )
    return cards

"""The first screen's figures, and the checks."""

from typing import NamedTuple

from howgood.engine.catalog import TASKS, baseline_of
from howgood.engine.gates import judged
from howgood.engine.metric import Metric
from howgood.records import ReportRecord, Result
from howgood.render.charts import comparison
from howgood.render.charts.axes import Axis, of_metric
from howgood.render.charts.shapes import Range
from howgood.render.charts.words import ranged
from howgood.wording import figures, gained, listed


class Card(NamedTuple):
    """A headline metric: one row for a report, and one for each model in a comparison."""

    metric: Metric
    leads: bool
    cross_fitted: bool
    axis: Axis
    rows: list[Range]
    baseline: str
    reason: str


class Finding(NamedTuple):
    code: str
    models: str
    text: str


def reports_in(result: Result) -> dict[str, ReportRecord]:
    return {"": result} if isinstance(result, ReportRecord) else result.models


def cards_of(result: Result) -> list[Card]:
    reports = {"": result} if isinstance(result, ReportRecord) else comparison.leading(result)[0]
    names = result.verdict.headline[:4] or (result.verdict.lead_metric,)
    return [_card(TASKS[result.task].metrics[name], result, reports) for name in names]


def _card(metric: Metric, result: Result, reports: dict[str, ReportRecord]) -> Card:
    estimates = {model: judged(report, metric.name) for model, report in reports.items()}
    first, against = (
        next(iter(estimates.values())),
        baseline_of(next(iter(reports.values())), metric.name),
    )
    baselines = {estimate.baseline for estimate in estimates.values()}
    shared = figures(first, share=metric.share)[2] if len(baselines) == 1 else ""
    reasons = [
        f"{model}: {e.reason}." if model else f"{e.reason[0].upper()}{e.reason[1:]}."
        for model, e in estimates.items()
        if e.reason
    ]
    if len(estimates) == 1 and first.gain and metric.name == result.verdict.lead_metric:
        reasons.insert(0, f"That is {gained(first.gain, share=metric.share)}.")
    return Card(
        metric=metric,
        leads=metric.name == result.verdict.lead_metric,
        cross_fitted=any(
            metric.name in (r.decision.expected or {}) for r in reports.values() if r.decision
        ),
        axis=of_metric(metric, estimates.values()),
        rows=[ranged(model, metric, estimate) for model, estimate in estimates.items()],
        baseline="" if baselines == {None} else f"Baseline {shared}".strip() + f": {against}",
        reason=" ".join(reasons),
    )


def findings_of(result: Result, status: str, *, brief: bool = False) -> list[Finding]:
    """Checks of one status, those that void the figures first. Models that agree share a line."""
    found: dict[tuple[bool, str, str], list[str]] = {}
    for model, report in reports_in(result).items():
        for code, check in report.checks.items():
            if check.status == status:
                text = (brief and check.finding) or check.message
                found.setdefault((check.voids, code, text), []).append(model)
    codes = list(dict.fromkeys(code for _, code, _ in found))
    order = sorted(found, key=lambda key: (not key[0], codes.index(key[1])))
    return [Finding(key[1], listed(found[key]), key[2]) for key in order]

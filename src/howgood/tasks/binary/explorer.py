"""The data of the page's threshold explorer."""

from collections.abc import Sequence
from typing import Any

from howgood.records import Curves, ReportRecord
from howgood.tasks.binary.ranking_charts import stop_of
from howgood.wording import threshold_text


def stops_of(report: ReportRecord) -> dict[str, Any] | None:
    """Stop 0 flags nobody. No label is among the data: the page's markup holds those."""
    curves, decision, at = report.curves, report.decision, stop_of(report)
    if curves is None or report.scores is None:
        return None
    shares = curves.share_flagged
    start = min(range(len(shares)), key=lambda i: abs(shares[i] - 0.1)) if at is None else at
    costs, reported = decision and decision.costs, None
    if decision and decision.threshold is not None and at is not None:
        reported = threshold_text(decision.threshold, decision.next_score)
    return {
        "score": [None, *curves.threshold],
        "threshold": [None, *_shortest(curves, "inf" if report.lower_is_positive else "-inf")],
        "flagged": [0, *curves.flagged],
        "tp": _compact([0, *curves.tp]),
        "fp": _compact([0, *curves.fp]),
        "cost": _compact([costs.nobody, *curves.cost]) if costs and curves.cost else None,
        "sign": -1 if report.lower_is_positive else 1,
        "complete": curves.complete,
        "weighted": report.rows.weighted,
        "start": start + 1,
        "reported": reported,
        "own": at is not None,
        "typed": _as_typed(report),
    }


def _shortest(curves: Curves, end: str) -> list[str]:
    below = [*curves.threshold[1:], end] if curves.complete else curves.next_score
    return [threshold_text(x, below[i] if below else None) for i, x in enumerate(curves.threshold)]


def _as_typed(report: ReportRecord) -> dict[str, str]:
    """The report's own settings, for the boxes. A price may be the name of a column."""
    typed = {"capacity": str(report.options.get("capacity", ""))}
    if costs := report.decision and report.decision.costs:
        prices = {"alarm": costs.false_alarm, "miss": costs.miss, "benefit": costs.benefit or ""}
        typed |= {k: x if isinstance(x, str) else threshold_text(x) for k, x in prices.items()}
    return typed


def _compact(values: Sequence[float]) -> list[float]:
    return [int(value) if value == int(value) and abs(value) < 1e15 else value for value in values]

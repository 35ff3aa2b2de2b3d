"""What the threshold explorer is given: real cuts and their exact counts."""

from collections.abc import Sequence
from typing import Any

from howgood.records import ReportRecord
from howgood.tasks.binary.ranking_charts import stop_of
from howgood.wording import threshold_text


def _compact(values: Sequence[float]) -> list[float]:
    return [int(value) if value == int(value) and abs(value) < 1e15 else value for value in values]


def stops_of(report: ReportRecord) -> dict[str, Any] | None:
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

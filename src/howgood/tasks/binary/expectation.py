"""What to expect of a list, from how often the reference's rows were cases on each side of it."""

import math
from typing import NamedTuple

import numpy as np

from howgood.engine.drift import independent_rows
from howgood.engine.findings import judged
from howgood.records import Estimate, ReportRecord
from howgood.stats.intervals import critical, of_ratio, wilson
from howgood.stats.shift import trials_behind

_METHOD = "Wilson, for the reference's rows and this list's own luck"


class _Rate(NamedTuple):
    """The share of some of the reference's rows that were cases, and the trials behind it."""

    share: float
    trials: float
    on_rows: float | None = None
    """At the very threshold, where `share` is of those that other rows chose."""


def _at_its_own_cut(reference: ReportRecord) -> list[_Rate] | None:
    """These allow for any groups and times, and for a threshold that was chosen on its rows."""
    found: list[_Rate] = []
    for name in ("precision", "npv"):
        estimate = judged(reference, name) if name in reference.metrics else Estimate()
        if estimate.value is None or not (trials := trials_behind(estimate, reference.confidence)):
            if reference.confusion is None:
                return None
            (tn, fp), (fn, tp) = reference.confusion.counts
            return _of_counts(reference, (tp, fp), (fn, tn)) if tp + fp else None
        shares = estimate.value, reference.metrics[name].value or 0.0
        share, on_rows = (1 - x if name == "npv" else x for x in shares)
        found.append(_Rate(share, trials, on_rows))
    return found


def _on_its_curves(reference: ReportRecord, threshold: float) -> list[_Rate] | str:
    curves, sign = reference.curves, -1 if reference.lower_is_positive else 1
    if curves is None:
        return "the reference holds no curves to read this cut from"
    scores = sign * np.array(curves.threshold, float)
    at = int(np.count_nonzero(scores >= sign * threshold)) - 1
    if at < 0:
        return "no row with a known outcome reached this cut"
    place = float(at)
    if not curves.complete and at + 1 < len(scores) and np.isfinite(scores[at] - scores[at + 1]):
        start = scores[at] if curves.next_score is None else sign * float(curves.next_score[at])
        if start > max(sign * threshold, scores[at + 1]):  # among the thresholds thinned out
            place += (start - sign * threshold) / (start - scores[at + 1])
    tp, fp = (float(np.interp(place, range(len(scores)), x)) for x in (curves.tp, curves.fp))
    return _of_counts(reference, (tp, fp), (curves.tp[-1] - tp, curves.fp[-1] - fp))


def _of_counts(reference: ReportRecord, *sides: tuple[float, float]) -> list[_Rate]:
    """Each side has its positives and its negatives."""
    per_weight = independent_rows(reference) / sum(map(sum, sides))
    return [_Rate(a / (a + b) if a + b > 0 else 0.0, (a + b) * per_weight) for a, b in sides]


def expected_of(
    reference: ReportRecord, threshold: float | None, flagged: int, rows: int, level: float
) -> dict[str, Estimate]:
    """The intervals are for this very list, which has luck of its own besides the reference's."""
    own, seen = reference.decision, None
    if threshold is None or not flagged:
        return unknown("nothing is flagged")
    if own and own.rule not in ("given", "capacity") and own.threshold is not None:
        seen = _at_its_own_cut(reference) if float(own.threshold) == threshold else None
    if isinstance(rates := seen or _on_its_curves(reference, threshold), str):
        return unknown(rates)
    # Weights are the reference's alone, but rows that moved together there will here too.
    together = reference.rows.groups or "time" in reference.source.columns
    worth = independent_rows(reference) / reference.rows.used if together else 1.0
    if together and seen and own and own.flagged:
        worth = min(worth, seen[0].trials / own.flagged)

    def cases_among(size: int, rate: _Rate) -> tuple[float, float, float]:
        if not (size and rate.trials > 0):
            return 0.0, 0.0, size
        trials = 1 / (1 / rate.trials + 1 / max(size * worth, 1.0))
        shares = rate.share, rate.share if rate.on_rows is None else rate.on_rows
        ends = [end for x in shares for end in wilson(x * trials, trials, critical(level))]
        return size * rate.share, size * min(ends), size * max(ends)

    listed, left = cases_among(flagged, rates[0]), cases_among(rows - flagged, rates[1])
    base_rate = (listed[0] + left[0]) / rows
    value, low, high = (count / flagged for count in listed)
    recall = Estimate(reason="no row with a known outcome was a case")
    if base_rate:
        ends = (1.0 if x == math.inf else x / (1 + x) for x in of_ratio(listed, left))
        least, most = ends if rows > flagged else (1.0, 1.0)
        recall = Estimate(listed[0] / (base_rate * rows), least, most, _METHOD, flagged / rows)
    return {
        "precision": Estimate(value, low, high, _METHOD, base_rate),
        "recall": recall,
        "cases": Estimate(*listed, _METHOD, base_rate * flagged),
    }


def unknown(why: str) -> dict[str, Estimate]:
    return dict.fromkeys(("precision", "recall", "cases"), Estimate(reason=why))

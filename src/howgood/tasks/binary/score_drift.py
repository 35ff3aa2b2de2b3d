"""Bins of scores, read off a saved report's curves."""

import numpy as np

from howgood.data.rows import Model
from howgood.engine.output_bins import OutputBins
from howgood.records import ReportRecord
from howgood.stats.ranking import TENTHS
from howgood.tasks.binary.outcomes import flags_at
from howgood.wording import apart

NO_CURVES = "The reference holds no scores: it was saved with --metrics, or of labels alone."


def score_bins(reference: ReportRecord, model: Model) -> OutputBins | str:
    """At the reference's own thresholds nearest each tenth, where its shares are exact."""
    curves, key = reference.curves, model.score or ""
    if curves is None:
        return NO_CURVES
    scores, reached = (
        model.as_given(np.array(curves.threshold, float)),
        np.array(curves.share_flagged),
    )
    usable = np.flatnonzero(np.isfinite(scores[:-1]))
    if not len(usable):
        return "The reference's scores do not vary."
    at = np.unique(usable[np.abs(reached[usable] - TENTHS[:-1, None]).round(12).argmin(axis=1)])
    starts = scores[at]
    if (below := curves.threshold[1:] if curves.complete else curves.next_score) is not None:
        # Halfway to the next score, so that rounding does not move a whole tie across an edge.
        halfway = starts / 2 + model.as_given(np.array(below, float))[at] / 2
        starts = np.where(np.isfinite(halfway) & (halfway > starts - abs(starts)), halfway, starts)
    rising, shares = starts[::-1], np.diff([0, *reached[at], 1])[::-1].tolist()
    step = -1 if model.lower_is_positive else 1
    ends, last = apart(*model.as_given(rising)[::step]), len(rising) * model.lower_is_positive
    flags = None
    if (cut := reference.decision) and cut.threshold is not None and cut.rule != "given":
        threshold = model.as_given(float(cut.threshold))
        then = float(reached[scores >= threshold].max(initial=0.0))
        flags = then, flags_at(key, threshold)
    return OutputBins.between(
        "scores",
        ends,
        shares[::step],
        lambda block: last + step * rising.searchsorted(block[key], "right"),
    )._replace(flags=flags)

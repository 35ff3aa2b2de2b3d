"""Curves, the threshold table, deciles, net benefit and the scores' distribution, in one pass."""

import math
from dataclasses import dataclass

import numpy as np

from howgood.analysis.cuts import DEFAULT_THRESHOLD
from howgood.analysis.figures import Figures
from howgood.analysis.grids import round_edges
from howgood.analysis.objectives import SLACK
from howgood.analysis.outcomes import Outcome
from howgood.data.blocks import Array
from howgood.records import Curves, Decile, Histogram, NetBenefit, Threshold, as_threshold
from howgood.summaries.moments import extremes
from howgood.summaries.ranking import Ranking, Stops
from howgood.uncertainty.measure import critical

EVERY_CUT_UP_TO = 1000
_TENTHS = np.arange(1, 11) / 10
_NET_BENEFIT_AT = np.array([1, 2, 3, 4, *range(5, 100, 5)]) / 100


@dataclass(frozen=True)
class Tradeoffs:
    curves: Curves
    thresholds: Curves
    deciles: tuple[Decile, ...]
    net_benefit: tuple[NetBenefit, ...]
    scores: Histogram
    near_best: tuple[Threshold, Threshold] | None
    cost_at_default: float | None
    best_balanced: tuple[float, float] | None
    """The highest balanced accuracy on the curve, and its threshold."""


def outline(
    ranking: Ranking, thresholds: Array, marked: list[float], around: float | None = None
) -> tuple[Stops, Array]:
    """Stops that answer for `thresholds`, and which of them to draw.

    Those drawn are spread over the rows and the positives, are closer at the top of the list and
    `around` a number of rows, and include the `marked` thresholds.
    """
    if ranking.distinct <= EVERY_CUT_UP_TO:
        stops = ranking.stops(every=True)
        return stops, np.arange(1, len(stops.score))
    rows, positives = sum(ranking.whole["rows"]), ranking.whole["weight"][True]
    offsets = np.geomspace(1, rows, 60)
    nearby = [] if around is None else [around - offsets, around + offsets]
    by_rows = np.concatenate([np.linspace(0, rows, 201), offsets, *nearby]).round().clip(1, rows)
    by_positives = np.linspace(0, positives, 151)[1:] * (1 - SLACK)
    stops = ranking.stops(
        thresholds=np.concatenate([thresholds, marked]),
        rows=by_rows,
        positives=by_positives,
        weight=_TENTHS * sum(ranking.whole["weight"]),
    )
    drawn = np.concatenate(
        [
            np.searchsorted(stops.both("rows"), by_rows),
            np.searchsorted(stops.tp, by_positives),
            stops.at_threshold(marked),
        ]
    )
    return stops, np.unique(drawn.clip(1, len(stops.score) - 1))


def tradeoffs(figures: Figures) -> Tradeoffs:
    ranking, cut, job = figures.ranking, figures.cut, figures.job
    assert ranking is not None
    probabilities = job.model.probabilities
    edges = _histogram_edges(figures)
    marked = [DEFAULT_THRESHOLD] * probabilities
    if cut and cut.threshold is not None:
        marked.append(cut.threshold)
    around = figures.outcome.rows_flagged if figures.outcome and cut and cut.objective else None
    stops, drawn = outline(ranking, np.concatenate([edges, _NET_BENEFIT_AT]), marked, around)

    stops = stops.scaled(job.setup.weight_unit)
    whole = {name: (float(neg[-1]), float(pos[-1])) for name, (neg, pos) in stops.sides.items()}

    def outcome(at: Array) -> Outcome:
        flagged = {name: (neg[at], pos[at]) for name, (neg, pos) in stops.sides.items()}
        return Outcome(flagged, whole, job.settings)

    listed = np.unique([*edges[:: 2 if len(edges) > 12 else 1].tolist(), *marked])[::-1]
    listed = listed[stops.at_threshold(listed) > 0]
    at_default = outcome(stops.at_threshold([DEFAULT_THRESHOLD]))
    return Tradeoffs(
        curves=_curves(stops.score[drawn], outcome(drawn), ranking.distinct <= EVERY_CUT_UP_TO),
        thresholds=_curves(listed, outcome(stops.at_threshold(listed)), False),
        deciles=_deciles(stops),
        net_benefit=_net_benefit(stops) if probabilities else (),
        scores=_histogram(stops, edges, job.setup.classes),
        near_best=_near_best(figures, stops.score[drawn], outcome(drawn)),
        cost_at_default=float(at_default.cost[0])
        if probabilities and job.settings.priced
        else None,
        best_balanced=_best_balanced(stops.score[drawn], outcome(drawn)),
    )


def _curves(thresholds: Array, outcome: Outcome, complete: bool) -> Curves:
    (fp, tp), (negatives, positives) = outcome.flagged["weight"], outcome.whole["weight"]

    def shares(part: Array, whole: Array | float) -> tuple[float, ...]:
        return tuple(np.minimum(part / whole, 1.0).tolist())

    return Curves(
        threshold=tuple(map(as_threshold, thresholds.tolist())),
        flagged=tuple(outcome.rows_flagged.round().astype(np.int64).tolist()),
        tp=tuple(tp.tolist()),
        fp=tuple(fp.tolist()),
        precision=shares(tp, tp + fp),
        recall=shares(tp, positives) if positives else None,
        false_positive_rate=shares(fp, negatives) if negatives else None,
        share_flagged=shares(tp + fp, positives + negatives),
        cost=tuple(outcome.cost.tolist()) if outcome.settings.priced else None,
        complete=complete,
    )


def _deciles(stops: Stops) -> tuple[Decile, ...]:
    """A tie that straddles two tenths is shared between them in proportion."""
    weight, positives = stops.both("weight"), float(stops.tp[-1])
    if not positives or stops.both("rows")[-1] < 10:
        return ()
    reached = np.interp(_TENTHS * weight[-1], weight, stops.tp)
    return tuple(
        Decile(
            decile=number,
            cases=found,
            rate=min(10 * found / float(weight[-1]), 1.0),
            lift=10 * found / positives,
            gain=so_far / positives,
            cumulative_lift=10 * so_far / positives / number,
        )
        for number, found, so_far in zip(
            range(1, 11), np.diff(reached, prepend=0).tolist(), reached.tolist(), strict=True
        )
    )


def _net_benefit(stops: Stops) -> tuple[NetBenefit, ...]:
    at, odds = stops.at_threshold(_NET_BENEFIT_AT), _NET_BENEFIT_AT / (1 - _NET_BENEFIT_AT)
    weight = stops.tp[-1] + stops.fp[-1]
    model = (stops.tp[at] - stops.fp[at] * odds) / weight
    everybody = (stops.tp[-1] - stops.fp[-1] * odds) / weight
    rows = zip(_NET_BENEFIT_AT.tolist(), model.tolist(), everybody.tolist(), strict=True)
    return tuple(NetBenefit(threshold=t, model=m, everybody=e) for t, m, e in rows)


def _histogram_edges(figures: Figures) -> Array:
    ranking, key = figures.ranking, figures.job.model.score
    assert ranking is not None
    assert key is not None
    low, high = ranking.lowest, ranking.highest
    if figures.job.model.probabilities:
        return round_edges(0.0, 1.0 if high > 0.4 or not high else high, 20)
    if not math.isfinite(high - low):
        finite = figures.data.only({"truth", key}).where(lambda block: np.abs(block[key]) < 1e300)
        low, high = extremes(finite, lambda block: block[key]) if finite.stored else (0.0, 1.0)
    return round_edges(low, high, 20)


def _histogram(stops: Stops, edges: Array, labels: tuple[str, ...]) -> Histogram:
    at = np.concatenate([[len(stops.score) - 1], stops.at_threshold(edges[1:-1]), [0]])
    counts = [tuple((side[at[:-1]] - side[at[1:]]).tolist()) for side in (stops.fp, stops.tp)]
    return Histogram(edges=tuple(edges.tolist()), counts=dict(zip(labels, counts, strict=True)))


def _near_best(
    figures: Figures, thresholds: Array, outcome: Outcome
) -> tuple[Threshold, Threshold] | None:
    """The unbroken run of cuts, around the best, that are within one standard error of it."""
    cut = figures.cut
    if cut is None or cut.objective is None or cut.threshold not in thresholds:
        return None
    measure = figures.measures.get(cut.objective.metric)
    if measure is None or (ends := measure.bounds(0.95)) is None:
        return None
    error = (ends[1] - ends[0]) / (2 * critical(0.95))
    if cut.rule == "cost":
        error *= sum(outcome.whole["weight"]) / (outcome.at_stake or 1.0)
    merits = cut.objective.merits(outcome)
    best = int(np.flatnonzero(thresholds == cut.threshold)[0])
    worse = np.flatnonzero(merits < merits[best] - error)
    first = worse[worse < best].max(initial=-1) + 1
    last = worse[worse > best].min(initial=len(merits)) - 1
    return as_threshold(thresholds[last]), as_threshold(thresholds[first])


def _best_balanced(thresholds: Array, outcome: Outcome) -> tuple[float, float] | None:
    (fp, tp), (negatives, positives) = outcome.flagged["weight"], outcome.whole["weight"]
    if not (negatives and positives):
        return None
    balanced = (0.5 + (tp / positives - fp / negatives) / 2).round(12)
    return float(balanced.max()), float(thresholds[balanced.argmax()])

"""Curves, the threshold table, deciles, net benefit and the scores' distribution, in one pass."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from howgood.data.blocks import Array, Block
from howgood.data.dataset import Dataset
from howgood.data.rows import Model
from howgood.engine.task import Task
from howgood.engine.worst_rows import Hint
from howgood.records import Curves, Decile, Histogram, NetBenefit, Scale, Threshold, as_threshold
from howgood.stats.intervals import critical
from howgood.stats.measure import Measure
from howgood.stats.ranking import EVERY_THRESHOLD_UP_TO, TENTHS, Ranking, Stops, outline
from howgood.tasks.binary.flags import Flagged
from howgood.tasks.binary.outcomes import Outcome
from howgood.tasks.binary.score_bins import score_edges
from howgood.tasks.binary.thresholds import DEFAULT_THRESHOLD, OperatingPoint

_NET_BENEFIT_AT = np.array([1, 2, 3, 4, *range(5, 100, 5)]) / 100


@dataclass(frozen=True)
class Tradeoffs:
    tables: dict[str, Any]
    """As the report names them."""
    cost_at_default: float | None
    drawn: Array
    """The thresholds of the curves."""
    outcome: Outcome
    """At each of those."""
    model: Model

    def best_balanced_accuracy(self) -> float:
        (fp, tp), (negatives, positives) = (
            self.outcome.flagged["weight"],
            self.outcome.whole["weight"],
        )
        return float((0.5 + (tp / positives - fp / negatives) / 2).round(12).max())

    def most_mistaken(self, most: int) -> Hint:
        """Where the `most` highest negatives and lowest positives are, among probabilities."""
        (fp, tp), positives = self.outcome.flagged["rows"], self.outcome.whole["rows"][True]
        high = self.drawn[fp >= most].max(initial=-math.inf)
        # Probabilities this close to each other may be equally far from 1, once rounded.
        low = self.drawn[positives - tp >= most].min(initial=math.inf) + 1e-15
        key = self.model.score or ""

        def among(block: Block) -> Array:
            score, truth = block[key], block["truth"]
            found: Array = ((score >= high) > truth) | ((score <= low) & truth)
            return found

        if not self.tables["curves"].complete:
            return Hint(among, math.inf)
        lowest = self.drawn[tp == positives].max()
        return Hint(among, max(self.drawn[fp > 0].max(initial=0.0), 1 - lowest))

    def near_best(
        self, point: OperatingPoint, measures: Mapping[str, Measure]
    ) -> tuple[Threshold, Threshold] | None:
        """The unbroken run of thresholds, around the best, within one standard error of it."""
        thresholds, outcome = self.drawn, self.outcome
        if point.objective is None or point.threshold not in thresholds:
            return None
        measure = measures.get(point.objective.metric)
        if measure is None or (ends := measure.bounds(0.95)) is None:
            return None
        error = (ends[1] - ends[0]) / (2 * critical(0.95))
        if point.rule == "cost":
            error *= sum(outcome.whole["weight"]) / (outcome.at_stake or 1.0)
        merits = point.objective.merits(outcome)
        best = int(np.flatnonzero(thresholds == point.threshold)[0])
        worse = np.flatnonzero(merits < merits[best] - error)
        first = worse[worse < best].max(initial=-1) + 1
        last = worse[worse > best].min(initial=len(merits)) - 1
        low, high = sorted(self.model.as_given(thresholds[[last, first]]))
        return as_threshold(low), as_threshold(high)


def tradeoffs(
    task: Task[Any], data: Dataset, ranking: Ranking, flagged: Flagged | None
) -> Tradeoffs:
    probabilities, as_given = task.model.probabilities, task.model.as_given
    edges, scale = score_edges(data, ranking, task.model)
    marked = [DEFAULT_THRESHOLD] * probabilities
    if flagged and flagged.point.threshold is not None:
        marked.append(flagged.point.threshold)
    around = flagged.outcome.rows_flagged if flagged and flagged.point.objective else None
    stops, drawn = outline(ranking, np.concatenate([edges, _NET_BENEFIT_AT]), marked, around)

    stops = stops.scaled(task.setup.weight_unit)
    whole = {name: (float(neg[-1]), float(pos[-1])) for name, (neg, pos) in stops.sides.items()}

    def outcome(at: Array) -> Outcome:
        flagged = {name: (neg[at], pos[at]) for name, (neg, pos) in stops.sides.items()}
        return Outcome(flagged, whole, task.settings)

    listed = np.unique([*edges[:: 2 if len(edges) > 12 else 1].tolist(), *marked])[::-1]
    listed = listed[stops.at_threshold(listed) > 0]
    at_default = outcome(stops.at_threshold([DEFAULT_THRESHOLD]))
    complete = ranking.distinct <= EVERY_THRESHOLD_UP_TO
    below = None if complete else as_given(stops.next_score[drawn])
    tables = {
        "curves": _curves(as_given(stops.score[drawn]), outcome(drawn), complete, below),
        "thresholds": _curves(as_given(listed), outcome(stops.at_threshold(listed)), False),
        "deciles": _deciles(stops, task.model),
        "net_benefit": _net_benefit(stops) if probabilities else (),
        "scores": _histogram(stops, edges, scale, task),
    }
    cost = float(at_default.cost[0]) if probabilities and task.settings.priced else None
    return Tradeoffs(tables, cost, stops.score[drawn], outcome(drawn), task.model)


def _recorded(thresholds: Array) -> tuple[Threshold, ...]:
    listed = thresholds.tolist()
    return tuple(listed if np.isfinite(thresholds).all() else map(as_threshold, listed))


def _curves(
    thresholds: Array, outcome: Outcome, complete: bool, below: Array | None = None
) -> Curves:
    (fp, tp), (negatives, positives) = outcome.flagged["weight"], outcome.whole["weight"]

    def shares(part: Array, whole: Array | float) -> tuple[float, ...]:
        return tuple(np.minimum(part / whole, 1.0).tolist())

    return Curves(
        threshold=_recorded(thresholds),
        flagged=tuple(outcome.rows_flagged.round().astype(np.int64).tolist()),
        tp=tuple(tp.tolist()),
        fp=tuple(fp.tolist()),
        precision=shares(tp, tp + fp),
        recall=shares(tp, positives) if positives else None,
        false_positive_rate=shares(fp, negatives) if negatives else None,
        share_flagged=shares(tp + fp, positives + negatives),
        cost=tuple(outcome.cost.tolist()) if outcome.settings.priced else None,
        complete=complete,
        next_score=None if below is None else _recorded(below),
    )


def _deciles(stops: Stops, model: Model) -> tuple[Decile, ...]:
    """A tie that straddles two tenths is shared between them in proportion."""
    weight, positives = stops.both("weight"), float(stops.tp[-1])
    if not positives or stops.both("rows")[-1] < 10:
        return ()
    reached = np.interp(TENTHS * weight[-1], weight, stops.tp)
    ends = model.as_given(stops.score[np.searchsorted(weight, TENTHS * weight[-1] * (1 - 1e-12))])
    return tuple(
        Decile(
            decile=number,
            cases=found,
            rate=min(10 * found / float(weight[-1]), 1.0),
            lift=10 * found / positives,
            gain=so_far / positives,
            cumulative_lift=10 * so_far / positives / number,
            threshold=as_threshold(ends[number - 1]),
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


def _histogram(stops: Stops, edges: Array, scale: Scale, task: Task[Any]) -> Histogram:
    at = np.concatenate([[len(stops.score) - 1], stops.at_threshold(edges[1:-1]), [0]])
    counts = [tuple((side[at[:-1]] - side[at[1:]]).tolist()) for side in (stops.fp, stops.tp)]
    step = -1 if task.model.lower_is_positive else 1
    by_class = {x: each[::step] for x, each in zip(task.setup.classes, counts, strict=True)}
    return Histogram(
        edges=tuple(task.model.as_given(edges[::step]).tolist()), counts=by_class, scale=scale
    )

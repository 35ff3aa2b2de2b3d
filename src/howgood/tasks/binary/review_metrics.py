"""The figures that reviewers of credit and clinical models ask for. Each is reported on request."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any

import numpy as np

from howgood.data.blocks import column_of
from howgood.engine.metric import Metric
from howgood.engine.settings import Settings
from howgood.stats.intervals import critical, of_ratio, wilson
from howgood.stats.measure import Bounds, Measure, Undefined, constant, point, ratio
from howgood.stats.moments import Mean, blend, mean_of, spread_of
from howgood.stats.ranking import Ranking
from howgood.tasks.binary.flags import flag
from howgood.tasks.binary.outcomes import flags_at
from howgood.tasks.binary.ranking_metrics import SAMPLE_SCORES, gini
from howgood.tasks.binary.summary import TwoClasses
from howgood.tasks.binary.thresholds import Objective, OperatingPoint, best_threshold
from howgood.tasks.classification.area_intervals import OfRanks
from howgood.tasks.classification.calibration_metrics import (
    CALIBRATION_ERROR,
    CALIBRATION_SLOPE,
    OfProbabilities,
)
from howgood.tasks.classification.counts import Counts, Table
from howgood.tasks.classification.metrics import ONE_CLASS, RANDOM_FLAGS, SAMPLE
from howgood.tasks.classification.of_counts import OfCounts

_NORMAL = NormalDist()
_OVERSHOOT = 0.5826
"""Of a random walk, in steps, by which its maximum falls short of a continuous one's (Siegmund)."""

GINI = Metric(
    name="gini", title="Gini", better="higher", bounds=(-1, 1), on_request=True,
    question="How far is the ranking on the way from random to perfect?",
    formula="2 x ROC-AUC - 1",
    example=f"{SAMPLE_SCORES}: 2 x 0.75 - 1 = 0.5.",
    misleads="It is ROC-AUC on another scale, so it adds nothing to it.",
    symmetric=True, eponym=True,
    estimator=OfRanks(gini),
)  # fmt: skip


def _separation(c: Counts) -> Any:
    return c.tp / c.positives - c.fp / c.negatives


_SEPARATION = OfCounts(_separation, 0.0, RANDOM_FLAGS)


def _luck_of_the_best(value: float, variance: float, step: float) -> float:
    """How much the best of all thresholds gains by chance, if the scores are roughly binormal.

    Near the best, the separation is a parabola plus a random walk that gathers `variance` over the
    whole list, in steps of this share of it. Groeneboom (1989) gives the mean of its maximum.
    """
    half = _NORMAL.inv_cdf((1 + min(max(value, 1e-6), 1 - 1e-9)) / 2)
    curved = 0.996 * math.cbrt(variance * variance * _NORMAL.pdf(half) / (2 * half))
    flat = math.sqrt(math.pi / 8 * variance)
    return max((curved**-6 + flat**-6) ** (-1 / 6) - _OVERSHOOT * math.sqrt(variance * step), 0.0)


def _step_at(ranking: Ranking, threshold: float, below: float) -> float:
    """The share of each class that shares one score, on either side of a threshold."""
    stops = ranking.stops(thresholds=[threshold, below])
    at = int(stops.at_threshold([threshold])[0])
    after = min(at + 1, len(stops.score) - 1)
    shares = [(side[after] - side[at - 1]) / side[-1] for side in (stops.tp, stops.fp)]
    return float(sum(shares) / 4)


def _kolmogorov_smirnov(summary: TwoClasses) -> Measure:
    ranking, data, chance = summary.order, summary.data, constant(0.0)
    if not (summary.areas().areas.defined and ranking):
        return Measure(None, chance, Undefined(ONE_CLASS))
    best = best_threshold(ranking, Objective(Settings(maximize="youden")))
    threshold, below = best.threshold, best.next_score
    if threshold is None or below is None:  # no threshold helps, so the middle one stands in
        stops = ranking.stops(rows=[half := data.size.rows / 2])
        at = int(np.searchsorted(stops.both("rows"), half))
        threshold, below = float(stops.score[at]), float(stops.next_score[at])
    cut = OperatingPoint("threshold", threshold)
    there = flag(data, flags_at(ranking.key, threshold), cut, Settings(), None)
    flags = replace(there.flags, chosen=True)
    found = _SEPARATION.of_flags(there.table, flags, (-1, 1), lambda: summary.class_units)
    value, counts = max(found.value or 0.0, 0.0), there.table.counts
    variance = there.table.sampling(_separation).per_row / counts.positives / counts.negatives
    luck = _luck_of_the_best(value, variance * counts.total, _step_at(ranking, threshold, below))

    def interval(level: float) -> Bounds | None:
        ends = found.ends(level)
        return ends and (max(ends[0] - luck, 0.0), min(ends[1] - luck * (ends[1] < 1), 1.0))

    method = data.method("combined Wilson, less the luck of the best threshold")
    return found._replace(value=value, method=method, interval=found.interval and interval)


KS = Metric(
    name="ks", title="KS statistic", better="higher", bounds=(0, 1), on_request=True,
    question="At the best cut, how much more of the cases than of the other rows is flagged?",
    formula="the largest recall minus false positive rate at any threshold (Kolmogorov-Smirnov). "
    "A gap in the wrong direction does not count",
    example=f"{SAMPLE_SCORES}: a cut at 0.9 gives 1/2 - 0 = 0.5.",
    misleads="It describes one threshold, which may be far from yours. As the best of many it is a "
    "little high, which the interval allows for.",
    symmetric=True,
    estimator=OfRanks(_kolmogorov_smirnov),
)  # fmt: skip


@dataclass(frozen=True)
class _LikelihoodRatio(OfCounts):
    """A ratio's interval is far from symmetric, so it is not combined on the ratio's own scale."""

    rows: Callable[[Counts], tuple[float, float]] = lambda c: (c.tp, c.fp)

    def on(self, table: Table, bounds: Bounds, *_: Any) -> Measure:
        found, counts = super().on(table, bounds), table.assumed or table.counts
        if found.interval is None:
            return found
        per_row, degrees = table.sampling(self.value)
        hits, wholes = np.array(self.rows(counts)), np.array([counts.positives, counts.negatives])
        # Each class's rows have a weight of their own; together they keep the ratio's variance.
        each = table.cells.typical_weights()[::-2]
        variances = 1 / (hits + each / 2) - 1 / (wholes + each)
        each *= per_row * variances.sum() / (variances @ each)
        sides = np.array([hits / wholes, hits / each, wholes / each]).T.tolist()

        def interval(level: float) -> Bounds:
            z = critical(level, degrees)
            top, bottom = ((rate, *wilson(x, n, z)) for rate, x, n in sides)
            return of_ratio(top, bottom)

        return found._replace(interval=interval)


def _likelihood_ratio(rows: Callable[[Counts], tuple[Any, Any]], when_zero: str) -> OfCounts:
    def value(c: Counts) -> Any:
        of_positives, of_negatives = rows(c)
        top = ratio(of_positives, c.positives, ONE_CLASS)
        return ratio(top, ratio(of_negatives, c.negatives, ONE_CLASS), when_zero)

    return _LikelihoodRatio(value, 1.0, RANDOM_FLAGS, rows=rows)


LR_POSITIVE = Metric(
    name="lr_positive", title="Positive likelihood ratio", better="higher", bounds=(0, math.inf),
    on_request=True,
    question="By how much does a flag multiply the odds of a real case?",
    formula="recall / (1 - specificity)",
    example=f"{SAMPLE}: (8 / 10) / (4 / 90) = 18.",
    misleads="Flagging only a few sure rows makes it large. Without a false positive it has no "
    "value.",
    estimator=_likelihood_ratio(lambda c: (c.tp, c.fp), "there is no false positive"),
)  # fmt: skip

LR_NEGATIVE = Metric(
    name="lr_negative", title="Negative likelihood ratio", better="lower", bounds=(0, math.inf),
    on_request=True,
    question="By how much does the lack of a flag multiply the odds of a real case?",
    formula="(1 - recall) / specificity",
    example=f"{SAMPLE}: (2 / 10) / (86 / 90) = 0.21.",
    misleads="Flagging nearly every row makes it small.",
    estimator=_likelihood_ratio(lambda c: (c.fn, c.tn), "every negative row was flagged"),
)  # fmt: skip


def _observed_over_expected(summary: Any) -> Measure:
    data, rate, ideal = summary.data, float(summary.shares[1]), constant(1.0)
    expected = mean_of(data, column_of(summary.task.model.score))
    if not expected.value:
        return Measure(None, ideal, Undefined("every probability is 0"))
    found = point(rate / expected.value, ideal)
    if found.value is None or not data.size.varies:
        return found
    observed = Mean(lambda block: block["truth"] * 1.0, rate, data.size.weight)
    influence = blend((1 / expected.value, observed), (-found.value / expected.value, expected))
    spread = spread_of(data, influence)
    variance = spread.second * data.size.bessel * expected.value**2
    # As a share of so many trials, which keeps the skew of a count of rare cases.
    trials = rate * (1 - rate) / variance if variance and 0 < rate < 1 else data.size.units

    def interval(level: float) -> Bounds:
        low, high = wilson(rate * trials, trials, critical(level, spread.degrees))
        return low / expected.value, high / expected.value

    return found._replace(method=data.method("Wilson"), interval=interval, influence=influence)


OBSERVED_OVER_EXPECTED = Metric(
    name="oe_ratio", title="Observed over expected", better="one", bounds=(0, math.inf),
    on_request=True,
    question="Were there as many real cases as the probabilities add up to?",
    formula="the number of positives / the sum of the probabilities",
    example="The probabilities add up to 80, and there are 100 cases: 1.25, so they are too low.",
    misleads="Too high for some rows and too low for others cancel out.",
    estimator=OfProbabilities(_observed_over_expected),
)  # fmt: skip

FOR_REVIEWS = (
    GINI,
    KS,
    LR_POSITIVE,
    LR_NEGATIVE,
    OBSERVED_OVER_EXPECTED,
    CALIBRATION_SLOPE,
    CALIBRATION_ERROR,
)

"""The areas under the ROC and precision-recall curves, with each row's influence on them.

Both influences are constant for the negatives between two positives, so the work grows with the
number of positives, not of rows.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array, dot
from howgood.data.dataset import Dataset
from howgood.data.score_table import Mark, Marks, ScoreTable
from howgood.stats.ranking import Place, Ranking


class Steps:
    """The counts at each score of a range that has a positive."""

    def __init__(self, table: ScoreTable, place: Place, amount: str = "weight") -> None:
        self.table = table
        self.positives_above = place.above[amount][True]
        self.negatives, self.positives = place.whole[amount]
        self.gained = table.at_steps(amount, True)
        self.tied = table.at_steps(amount, False)
        self.tp = table.down_to(amount, True, table.steps) + self.positives_above
        self.fp = table.down_to(amount, False, table.steps) + place.above[amount][False]

    def roc(self) -> "Levels":
        """The share of the other class that each row is rightly ordered against."""
        between = np.concatenate([[self.positives_above], self.tp]) / self.positives
        beaten = (self.negatives - self.fp + 0.5 * self.tied) / self.negatives
        return Levels(beaten, 0.5 * (between[1:] + between[:-1]), between)

    def precision(self) -> tuple["Levels", float, float, float]:
        """Influences on the sum of precisions, that sum, and what this range adds higher up."""
        flagged = self.tp + self.fp
        precision = self.tp / flagged
        pull = self.gained / flagged
        lowered = pull * precision
        gain, loss = _from_below(pull - lowered), _from_below(-lowered)
        levels = Levels(precision + gain[:-1], loss[:-1], loss)
        return levels, dot(self.gained, precision), float(gain[0]), float(loss[0])


class Levels(NamedTuple):
    """A value for each step's positives, its tied negatives, and the negatives between steps."""

    positive: Array
    tied: Array
    between: Array

    def mark(self, shifts: tuple[float, float], scales: tuple[float, float]) -> Mark:
        """(value + shift) * scale for each side, negatives first."""
        tied, between = ((x + shifts[False]) * scales[False] for x in (self.tied, self.between))
        return Mark(tied, (self.positive + shifts[True]) * scales[True], between)


def _from_below(values: Array) -> Array:
    sums = np.zeros(len(values) + 1)
    np.cumsum(values[::-1], out=sums[-2::-1] if len(values) else sums[:0])
    return sums


class _Scatter(NamedTuple):
    """Sums of w², w² d and w² d², where d is a value's distance from `centre`."""

    centre: float
    weight: float
    first: float
    second: float

    def about(self, point: float) -> float:
        shift = self.centre - point
        return self.second + 2 * shift * self.first + shift * shift * self.weight

    def beyond(self, point: float) -> float:
        return self.first + (self.centre - point) * self.weight


def _scatter(values: Array, squares: Array, centre: float) -> _Scatter:
    distance = values - centre
    weighted = distance * squares
    return _Scatter(centre, float(squares.sum()), float(weighted.sum()), dot(weighted, distance))


class _Part(NamedTuple):
    """One range's share of one area."""

    area: float
    negatives: list[_Scatter]
    positives: _Scatter
    gain: float = 0.0
    loss: float = 0.0


def _parts(table: ScoreTable, place: Place, with_precision: bool) -> list[_Part]:
    steps = Steps(table, place)
    gained, tied, through = steps.gained, steps.tied, steps.fp - place.above["weight"][False]
    if table.stored_as("square") != table.stored_as("weight"):
        gained, tied = table.at_steps("square", True), table.at_steps("square", False)
        through = table.down_to("square", False, table.steps)
    all_negatives = table.side("square", False)
    last = np.count_nonzero(all_negatives) if all_negatives.dtype == bool else all_negatives.sum()
    between = np.diff(through, prepend=0.0, append=last)
    any_tied = bool(tied.any())
    if any_tied:
        between[:-1] -= tied

    def scatters(levels: Levels) -> tuple[list[_Scatter], _Scatter]:
        centre = float(levels.between[len(between) // 2])
        negatives = [_scatter(levels.between, between, centre)]
        if any_tied:
            negatives.append(_scatter(levels.tied, tied, centre))
        centre = float(levels.positive[len(gained) // 2]) if len(gained) else 0.0
        return negatives, _scatter(levels.positive, gained, centre)

    roc = steps.roc()
    parts = [_Part(dot(steps.gained, roc.positive), *scatters(roc))]
    if with_precision:
        levels, area, gain, loss = steps.precision()
        parts.append(_Part(area, *scatters(levels), gain, loss))
    return parts


@dataclass(frozen=True)
class Areas:
    """Both areas, and their variances for independent rows. Sizes are Kish's effective ones."""

    positives: float
    negatives: float
    effective_positives: float = 0.0
    effective_negatives: float = 0.0
    roc: float = math.nan
    roc_variance: float = math.nan
    precision: float = math.nan
    precision_variance: float = math.nan
    precision_with_rate: float = math.nan
    """Its covariance with the share of positives."""
    below: tuple[tuple[float, float], ...] = ()
    """For each range, what the lower ranges add to the influence of its negatives and positives."""
    precision_bias: float = 0.0
    """About how much too high it is, as each positive counts in its own precision."""

    @property
    def defined(self) -> bool:
        return self.positives > 0 and self.negatives > 0

    @property
    def roc_scales(self) -> tuple[float, float]:
        """From a placement's deviation to an influence, with DeLong's n - 1 for each class."""
        return (
            math.sqrt(_bessel(self.effective_negatives)) / self.negatives,
            math.sqrt(_bessel(self.effective_positives)) / self.positives,
        )


def _bessel(size: float) -> float:
    return size / (size - 1) if size > 1.5 else 1.0


def areas_of(ranking: Ranking, *, with_precision: bool) -> Areas:
    negatives, positives = ranking.whole["weight"]
    if not (positives and negatives):
        return Areas(
            positives, negatives, positives**2 / ranking.whole["square"][True] if positives else 0.0
        )
    sizes = (
        positives**2 / ranking.whole["square"][True],
        negatives**2 / ranking.whole["square"][False],
    )
    rocs, *rest = zip(
        *ranking.collect(lambda table, place: _parts(table, place, with_precision)), strict=True
    )
    roc = _share(sum(part.area for part in rocs), positives)
    negative_scale, positive_scale = Areas(positives, negatives, *sizes).roc_scales
    roc_variance = sum(
        positive_scale**2 * part.positives.about(roc)
        + negative_scale**2 * sum(each.about(roc) for each in part.negatives)
        for part in rocs
    )
    roc_variance = max(roc_variance, 0.0)  # rounding may take it below
    if not with_precision:
        return Areas(positives, negatives, *sizes, roc, roc_variance)

    precision = _share(sum(part.area for part in rest[0]), positives)
    gain = loss = variance = covariance = 0.0
    rate = positives / (positives + negatives)
    below = []
    for part in reversed(rest[0]):
        below.append((loss, gain))
        variance += part.positives.about(precision - gain)
        variance += sum(each.about(-loss) for each in part.negatives)
        covariance += part.positives.beyond(precision - gain) * (1 - rate)
        covariance -= sum(each.beyond(-loss) for each in part.negatives) * rate
        gain, loss = gain + part.gain, loss + part.loss
    return Areas(
        positives,
        negatives,
        *sizes,
        roc,
        roc_variance,
        precision,
        max(variance, 0.0) / positives**2,
        covariance / positives / (positives + negatives),
        tuple(below[::-1]),
        gain / sizes[0],
    )


def _share(part: float, whole: float) -> float:
    """Sums of weights in two orders differ by rounding, which must not spoil an exact 0 or 1."""
    share = part / whole
    return 1.0 if share > 1 - 1e-14 else 0.0 if share < 1e-14 else share


def with_influences(data: Dataset, ranking: Ranking, areas: Areas, keys: list[str]) -> Dataset:
    """Add each row's influence on the ROC area and, given a second key, on average precision."""

    def marks(table: ScoreTable, context: tuple[Place, tuple[float, float]]) -> Marks:
        place, (loss, gain) = context
        steps = Steps(table, place)
        found = {keys[0]: steps.roc().mark((-areas.roc, -areas.roc), areas.roc_scales)}
        if len(keys) > 1:
            shifts, scale = (loss, gain - areas.precision), 1 / areas.positives
            found[keys[1]] = steps.precision()[0].mark(shifts, (scale, scale))
        return found

    below = areas.below or [(0.0, 0.0)] * len(ranking.places)
    return data.mark(ranking.ranges, marks, list(zip(ranking.places, below, strict=True)))

"""Do the probabilities mean what they say?

The logistic fits run on a few hundred narrow bins of the sorted scores, each standing in as two
points with the bin's own mean and variance of the logit. That spares a pass over the rows for each
Newton step, and agrees with a fit on the rows to about five digits.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array, Block, Column, dot, row_weight, total
from howgood.data.dataset import Dataset, added
from howgood.data.rows import Model
from howgood.data.score_table import ScoreTable, count_at_or_above
from howgood.records import Calibration, CalibrationBin
from howgood.stats.grids import merged_by_thirds, merged_evenly
from howgood.stats.intervals import critical, symmetric, wilson
from howgood.stats.measure import Measure, Undefined, constant
from howgood.stats.ranking import RARE, Ranking, outline
from howgood.tasks.classification.area_intervals import design_effect
from howgood.wording import plural

_LOGITS = 2 * np.sinh(np.arange(-420, 230) / 64)
_GRID = np.concatenate([[5e-324, 1.0], 1 / (1 + np.exp(-_LOGITS))])
_CURVE_BINS = 10


class _Bins(NamedTuple):
    """Totals by bin, highest first. The first bin holds just the 1s, and the last just the 0s."""

    rows_of_negatives: Array
    rows_of_positives: Array
    negatives: Array
    positives: Array
    square_of_negatives: Array
    square_of_positives: Array
    predicted: Array
    logit: Array
    logit_squared: Array
    logit_of_positives: Array


@dataclass(frozen=True)
class Calibrated:
    intercept: Measure
    slope: Measure
    curve: list[tuple[int, float, Measure]]
    """Rows, the mean probability and the observed rate, lowest probabilities first."""
    drawn: list[tuple[int, float, Measure]]
    """The same or, where positives are rare, bins that narrow towards the top."""

    def record(self, level: float) -> Calibration:
        curve = tuple(
            CalibrationBin(rows=rows, predicted=predicted, observed=observed.estimate(level))
            for rows, predicted, observed in self.drawn
        )
        intercept, slope = self.intercept.estimate(level), self.slope.estimate(level)
        return Calibration(intercept=intercept, slope=slope, curve=curve)


def _unfitted(ideal: float, why: str) -> Measure:
    return Measure(None, constant(ideal), Undefined(why))


def _logit(probability: Array) -> Array:
    odds = 1 - probability
    np.divide(probability, odds, out=odds)
    logit: Array = np.log(odds, out=odds)
    return logit


def _expit(logit: Array) -> Array:
    """Its argument is used up."""
    found: Array = np.negative(logit, out=logit)
    np.exp(found, out=found)
    found += 1
    return np.reciprocal(found, out=found)


def _bin_totals(table: ScoreTable, edges: Array) -> Array:
    bounds = np.concatenate([[0], count_at_or_above(table.score, edges), [len(table.score)]])
    filled = np.flatnonzero(np.diff(bounds))
    starts, ends = bounds[filled], bounds[filled + 1]

    def sums(amount: str, side: bool) -> Array:
        values = table.side(amount, side)
        if values.dtype == bool:
            return np.diff(table.down_to(amount, side, ends - 1), prepend=0)
        return np.add.reduceat(values, starts)

    names = [table.stored_as(amount) for amount in ("rows", "weight", "square")]
    counted = {name: [sums(name, False), sums(name, True)] for name in set(names)}
    logit = _logit(table.score)
    logit[: bounds[1]] = logit[bounds[-2] :] = 0
    predicted, weighted = table.score, logit
    if table.side("weight", True).dtype != bool:
        weight = table.side("weight", False) + table.side("weight", True)
        predicted, weighted = predicted * weight, logit * weight
    moments = [np.add.reduceat(each, starts) for each in (predicted, weighted, weighted * logit)]

    totals = np.zeros((len(_Bins._fields), len(edges) + 1))
    totals[:-1, filled] = [*(side for name in names for side in counted[name]), *moments]
    totals[-1, 0] = dot(logit.take(table.steps), table.at_steps("weight", True))
    return totals


def calibrate(data: Dataset, ranking: Ranking, marks: Array, model: Model) -> Calibrated:
    """`marks` are scores spread over the rows, so that bins are narrow where the rows are."""
    bins, fit, why = _binned(data, ranking, marks, model)
    growth = None
    if why:
        intercept, slope = _unfitted(0.0, why), _unfitted(1.0, why)
    else:
        (intercept, growth), slope = fit.intercept(), fit.slope()
    rows, growth = (
        bins.rows_of_positives + bins.rows_of_negatives,
        growth or design_effect(data, None, 0),
    )
    drawn = curve = _curve(bins, merged_evenly(rows, _CURVE_BINS), data, *growth)
    if bins.positives.sum() < RARE * (bins.positives + bins.negatives).sum():
        drawn = _curve(bins, merged_by_thirds(rows, _CURVE_BINS), data, *growth)
    return Calibrated(intercept, slope, curve, drawn)


def exact_slope(data: Dataset, ranking: Ranking, model: Model) -> Measure:
    """The fit on the bins, finished on the rows."""
    stops, drawn = outline(ranking, np.zeros(0), [])
    _, fit, why = _binned(data, ranking, stops.score[drawn], model)
    return _unfitted(1.0, why) if why else fit.slope(steps_on_rows=2)


def _binned(
    data: Dataset, ranking: Ranking, marks: Array, model: Model
) -> tuple[_Bins, "_Fit", str]:
    """With the reason that nothing can be fitted, if so."""
    edges = np.unique(np.concatenate([_GRID, marks[marks > 0]]))[::-1]
    totals = ranking.fold(lambda table, _: _bin_totals(table, edges), added)
    bins = _Bins(*totals)
    inner = _Bins(*totals[:, 1:-1][:, (bins.positives + bins.negatives)[1:-1] > 0])
    fit = _Fit(data, inner, float(bins.logit_of_positives[0]), ranking)
    if wrong := bins.rows_of_negatives[0] + bins.rows_of_positives[-1]:
        what = "a probability too near 0 to fit" if model.log_odds else "probability 0"
        return bins, fit, f"{plural(wrong, 'row')} gave {what} to what happened"
    if not (inner.positives.any() and inner.negatives.any()):
        return bins, fit, "it needs both outcomes among probabilities between 0 and 1"
    return bins, fit, ""


class _Fit:
    def __init__(self, data: Dataset, bins: _Bins, logit_of_positives: float, of: Ranking) -> None:
        self.data, self.bins, self.key, self.positive = data, bins, of.key, of.positive
        weight = bins.positives + bins.negatives
        self.means = bins.logit / weight
        spread = np.sqrt(np.maximum(bins.logit_squared / weight - self.means**2, 0))
        self.points = np.concatenate([self.means - spread, self.means + spread])
        self.weights = np.concatenate([weight, weight]) / 2
        self.positives, self.logit_of_positives = float(bins.positives.sum()), logit_of_positives

    def intercept(self) -> tuple[Measure, tuple[float, float] | None]:
        ones = np.ones((1, len(self.points)))
        found = self._newton(ones, np.array([self.positives]), self.points, np.zeros(1))
        if found is None:
            return _unfitted(0.0, "the fit did not converge"), None
        (shift,), inverse = found
        return self._measure(shift, 0.0, (shift, 1.0), (float(inverse[0, 0]), 0.0))

    def slope(self, steps_on_rows: int = 0) -> Measure:
        positives = np.flatnonzero(self.bins.positives)
        negatives = np.flatnonzero(self.bins.negatives)
        if len(self.means) == 1:
            return _unfitted(1.0, "the probabilities do not vary")
        if positives[-1] <= negatives[0] or negatives[-1] <= positives[0]:
            return _unfitted(1.0, "one cut separates the two outcomes, ties apart")
        weight = float(self.weights.sum())
        centre = dot(self.points, self.weights) / weight
        scale = math.sqrt(dot((self.points - centre) ** 2, self.weights) / weight)
        design = np.array([np.ones(len(self.points)), (self.points - centre) / scale])
        observed = np.array(
            [self.positives, (self.logit_of_positives - centre * self.positives) / scale]
        )
        start = np.array([math.log(self.positives / float(self.bins.negatives.sum())), 0.0])
        found = self._newton(design, observed, 0 * self.points, start)
        if found is None:
            return _unfitted(1.0, "the fit did not converge")
        (level, tilt), inverse = found
        for _ in range(steps_on_rows):
            line = level - tilt / scale * centre, tilt / scale
            plain, by_logit = self._residuals(line)
            step = inverse @ [plain, (by_logit - centre * plain) / scale]
            level, tilt = level + float(step[0]), tilt + float(step[1])
        slope = tilt / scale
        on_logit = float(inverse[1, 1]) / scale**2
        pull = float(inverse[1, 0]) / scale - centre * on_logit, on_logit
        return self._measure(slope, 1.0, (level - slope * centre, slope), pull)[0]

    def _residuals(self, line: tuple[float, float]) -> Array:
        """Their sum over the rows, plain and times the logit."""
        plain, by_logit = (_on_slope(self.key, self.positive, line, x) for x in ((1, 0), (0, 1)))
        return self.data.summed(lambda b: [total(x(b), row_weight(b)) for x in (plain, by_logit)])

    def _newton(
        self, design: Array, observed: Array, offset: Array, start: Array
    ) -> tuple[list[float], Array] | None:
        """The maximum-likelihood coefficients, and the inverse of the information there."""
        weighted = design * self.weights
        coefficients, reach = start, 2.0
        last = np.zeros(len(start))
        for _ in range(200):
            fitted = _expit(offset + np.einsum("i,ij->j", coefficients, design))
            information = np.einsum("ij,kj->ik", weighted * (fitted * (1 - fitted)), design)
            if not np.linalg.det(information) > 0:
                return None
            inverse = np.linalg.inv(information)
            step = inverse @ (observed - np.einsum("ij,j->i", weighted, fitted))
            size = float(np.abs(step).max())
            if size < 1e-9:
                return (coefficients + step).tolist(), inverse
            # Far from the answer a full step overshoots: lengthen it only while the course holds.
            reach *= 1.5 if step @ last >= 0 else 0.4
            coefficients, last = coefficients + step * min(1.0, reach / size), step
        return None

    def _measure(
        self, value: float, ideal: float, line: tuple[float, float], pull: tuple[float, float]
    ) -> tuple[Measure, tuple[float, float]]:
        """A row's influence is its residual from `line` times `pull`, both linear in its logit."""
        data, bins, size = self.data, self.bins, self.data.size
        fitted = _expit(line[0] + line[1] * self.means)
        pulls = (pull[0] + pull[1] * self.means) ** 2
        seen = bins.square_of_positives * (1 - fitted) ** 2 + bins.square_of_negatives * fitted**2
        of_positive = float(bins.square_of_positives.sum() / bins.positives.sum())
        of_negative = float(bins.square_of_negatives.sum() / bins.negatives.sum())
        # Where the classes' shares are set, a row's weight is that of its outcome.
        typical = (
            of_positive * (1 - fitted) + of_negative * fitted
            if data.stratified
            else min(of_positive, of_negative)
        )
        modelled = typical * (bins.positives + bins.negatives) * fitted * (1 - fitted)
        # The sandwich runs low on few rows, and the model's own variance is wrong if it misfits.
        by_row = dot(pulls, seen)
        variance = max(by_row, dot(pulls, modelled))
        influence = _influence(self.key, self.positive, line, pull)
        growth, degrees = design_effect(data, influence, by_row)
        interval = symmetric(value, math.sqrt(variance * growth), degrees) if size.varies else None
        found = Measure(value, constant(ideal), method=data.method("Wald"), interval=interval)
        return found._replace(influence=influence), (growth, degrees)


def _influence(
    key: str, positive: Column, line: tuple[float, float], pull: tuple[float, float]
) -> Column:
    def on_intercept(block: Block) -> Array:
        # Shifting a logit multiplies the odds, which needs no logarithm.
        fitted: Array = block[key] * np.exp(line[0])
        whole = 1 - block[key]
        whole += fitted
        fitted /= whole
        fitted -= positive(block)
        fitted *= -pull[0]
        return fitted

    return _on_slope(key, positive, line, pull) if pull[1] else on_intercept


def _on_slope(
    key: str, positive: Column, line: tuple[float, float], pull: tuple[float, float]
) -> Column:
    def on_slope(block: Block) -> Array:
        logit = _logit(block[key])
        certain = np.isinf(logit)
        fitted = _expit(logit * line[1] + line[0])
        residual: Array = np.subtract(positive(block), fitted, out=fitted)
        logit *= pull[1]
        logit += pull[0]
        residual *= logit
        residual[certain] = 0
        return residual

    return on_slope


def _curve(
    bins: _Bins, starts: Array, data: Dataset, growth: float, degrees: float
) -> list[tuple[int, float, Measure]]:
    merged = _Bins(*np.add.reduceat(np.array(bins), starts, axis=1))
    size, method = data.size, data.method("Wilson")

    def rate(positives: float, weight: float, square: float) -> Measure:
        per_row = growth * square / weight

        def interval(level: float) -> tuple[float, float] | None:
            z = critical(level, degrees)
            return wilson(positives / per_row, weight / per_row, z) if size.varies else None

        return Measure(positives / weight, method=method, interval=interval)

    columns = (
        merged.rows_of_positives + merged.rows_of_negatives,
        merged.positives,
        merged.positives + merged.negatives,
        merged.square_of_positives + merged.square_of_negatives,
        merged.predicted,
    )
    return [
        (round(rows), min(predicted / weight, 1.0), rate(positives, weight, square))
        for rows, positives, weight, square, predicted in np.array(columns).T[::-1].tolist()
    ]

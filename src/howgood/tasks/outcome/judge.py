"""Correct a judge's marks by a few checked rows: prediction-powered inference (PPI++)."""

import math
from dataclasses import dataclass

import numpy as np

from howgood.data.blocks import (
    Array,
    Block,
    Column,
    column_of,
    row_count,
    row_weight,
    square,
    total,
)
from howgood.data.dataset import Dataset
from howgood.stats.intervals import symmetric
from howgood.stats.measure import Measure, Undefined, point
from howgood.stats.moments import Mean, blend, mean_of, spread_of
from howgood.stats.shares import PairedMeans, Smooth, smooth_share
from howgood.tasks.outcome.arranging import Keys, Scale

_UNSEEN_MISTAKES = 0.7
"""A judge that agrees with every checked row may yet err on others."""


@dataclass(frozen=True)
class Checked:
    """The checked rows of one model. Means are over them, but for `marks`."""

    data: Dataset
    keys: Keys
    scale: Scale
    marks: Mean
    rows: int
    units: float
    """How many independent examples they are worth."""
    weight: float
    truth: float
    mark: float
    product: float
    too_high: int
    too_low: int

    @staticmethod
    def of(data: Dataset, keys: Keys, scale: Scale) -> "Checked":
        def of_block(block: Block) -> list[float]:
            share, weight, count = block[keys.checked], row_weight(block), row_count(block)
            return [
                total(share * block[keys.trials], count),
                total(share * share, square(block)),
                total(share, weight),
                *(total(block[key], count) for key in (keys.too_high, keys.too_low)),
                *(total(block[key], weight) for key in (keys.truth, keys.mark, keys.product)),
            ]

        rows, squares, weight, high, low, *sums = data.summed(of_block).tolist()
        truth, mark, product = (each / (weight or 1) for each in sums)
        units, marks = weight**2 / (squares or 1), mean_of(data, column_of(keys.value))
        counts = round(high), round(low)
        return Checked(
            data, keys, scale, marks, round(rows), units, weight, truth, mark, product, *counts
        )

    def _over_checked(self, key: str, mean: float) -> Column:
        share, weight = self.keys.checked, self.weight
        return lambda block: (block[key] - mean * block[share]) / weight

    @property
    def marks_variance(self) -> float:
        """Of one trial's mark. Beyond pass and fail, only that of the examples' means is known."""
        key, mean = self.keys.value, self.marks.value
        if self.scale.pass_or_fail:
            return mean * (1 - mean)

        def squared(block: Block) -> Array:
            return np.asarray(np.square(block[key] - mean))

        return mean_of(self.data, squared).value

    @property
    def trust(self) -> float:
        """The slope of the truth on the marks, from 0 (the judge is of no help) to 1."""
        variance, together = self.marks_variance, self.product - self.truth * self.mark
        if variance <= 1e-24 * self.marks.value**2:
            return 0.0
        return min(max(together / variance, 0.0), 1.0)

    @property
    def selection(self) -> Smooth:
        """How much higher the marks of the checked rows are than those of all."""
        influence = blend((1.0, self._over_checked(self.keys.mark, self.mark)), (-1.0, self.marks))
        return Smooth(self.mark - self.marks.value, influence)

    def corrected(self, trust: float) -> Measure:
        """With a trust of 0, that is the mean of the checked truths alone."""
        if not self.rows:
            raise Undefined("none of these rows has a checked truth")
        selection, data = self.selection, self.data
        truths = self._over_checked(self.keys.truth, self.truth)
        value = self.truth - trust * selection.value
        found = Smooth(value, blend((1.0, truths), (-trust, selection)))
        if self.rows < 2 or not data.size.varies:
            return point(value)
        degrees = max(self.units - 1 - bool(trust), 1.0)
        spread = spread_of(data, found)
        # The checked rows are far fewer than the rows, whose n - 1 is the one allowed for.
        unseen = spread.second * max(self.units / degrees - data.size.bessel, 0.0)
        if self.scale.is_share:
            unchecked = 1 - self.weight / data.size.weight
            unseen += _UNSEEN_MISTAKES * (trust * unchecked / self.units) ** 2
            certain = not 0 < value < 1
            measure = smooth_share(data, found, self.units**-2 if certain else unseen, degrees)
        else:
            error = math.sqrt(spread.second * data.size.bessel + unseen)
            interval = symmetric(value, error, min(degrees, spread.degrees))
            measure = point(value)._replace(
                method=data.method("t"),
                interval=interval,
                influence=found,
                test=PairedMeans(unseen, degrees, of_shares=False),
            )
        return measure.by("prediction-powered") if trust else measure

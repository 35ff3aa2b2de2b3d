"""What a comparison must allow for where a class has only a few rows, groups or times.

Influences show how a class's rows scatter about their own mean, and a lone row shows nothing. So a
small class's rows are taken to scatter about no difference at all, as in McNemar's test.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from howgood.data.blocks import Array
from howgood.data.dataset import Dataset
from howgood.records import Difference
from howgood.stats.class_units import unseen_share
from howgood.stats.contrast import paired_t
from howgood.stats.measure import Measure

_ROUNDING = 1e-12


class ClassParts(NamedTuple):
    """Each class's own figure, its share in a metric, and the units that the figure rests on."""

    values: Array | float
    shares: Array | float
    units: Array
    scatter: Array | float = 0.0
    """The variance to expect of one more unit of the class."""


def of_average(
    each: Array, shares: Array, on_actual: float, true_units: Array, predicted_units: Array
) -> ClassParts:
    """For a mean of precisions, F1s or recalls. A class that it leaves out is given the mean."""
    mean = float(each @ shares)
    each = np.where(shares > 0, each, mean)
    if on_actual == 1:
        return ClassParts(each, shares, true_units, mean * (1 - mean))
    # Precision and F1 show their scatter in the other classes' rows.
    return ClassParts(each, shares, np.minimum(true_units, predicted_units))


@dataclass(frozen=True)
class PairedByClass:
    """A paired test that also takes the variance which small classes cannot show."""

    figures: Callable[[], ClassParts]
    test: Callable[..., Difference | None] = paired_t

    def __call__(
        self, a: Measure, b: Measure, value: float, data: Dataset, level: float
    ) -> Difference | None:
        if not isinstance(b.test, PairedByClass):
            return self.test(a, b, value, data, level)
        ours, theirs, b = self.figures(), b.test.figures(), b._replace(test=b.test.test)
        units = np.minimum(ours.units, theirs.units)
        unseen, apart = unseen_share(units), np.subtract(ours.values, theirs.values)
        if unseen.max() < _ROUNDING or np.abs(apart).max() < _ROUNDING:
            return self.test(a, b, value, data, level)
        unseen *= np.maximum(ours.shares, theirs.shares) ** 2
        # A few rows may agree by chance, so one class gets one more, with unrelated mistakes.
        one_more = np.max((ours.scatter + theirs.scatter) * unseen / units)
        found = self.test(
            a, b, value, data, level, unseen=float(np.sum(apart**2 * unseen) + one_more)
        )
        if found is None or found.method is None:
            return found
        return replace(found, method=f"{found.method}, for small classes")

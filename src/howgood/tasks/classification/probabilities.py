"""Probabilities set against the truth, as a per-row loss sees them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array


class Probabilities(NamedTuple):
    """With a truth of booleans, the one column is the positive class's. Else each class has one."""

    truth: Array
    columns: Sequence[Array | float]

    def of_truth(self) -> Array:
        """The probability that each row gave to its true class."""
        if self.truth.dtype == bool:
            # |p - 0| for a positive and |p - 1| for a negative, without a branch.
            given: Array = self.columns[0] - ~self.truth
            return np.abs(given, out=given)
        given = np.zeros(len(self.truth))
        for k, column in enumerate(self.columns):
            given += column * (self.truth == k)
        return given

    def residuals(self) -> Iterator[Array]:
        """For each column, the probability minus the outcome."""
        for k, column in enumerate(self.columns):
            yield column - (self.truth if self.truth.dtype == bool else self.truth == k)

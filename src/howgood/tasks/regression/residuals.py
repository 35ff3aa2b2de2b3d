"""The losses of predicted amounts."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array, Block
from howgood.stats.losses import Loss, Losses
from howgood.stats.tails import is_lopsided

_UNSEEN = 6.0


class Residuals(NamedTuple):
    """What a loss sees of some rows. A baseline's prediction is one number."""

    truth: Array
    prediction: Array | float
    block: Block | None = None
    """For a loss that reads other columns."""

    @property
    def residual(self) -> Array:
        """A new array, which NumPy reuses for an operator's result, though not for `np.abs`."""
        return self.prediction - self.truth


def signed(rows: Residuals) -> Array:
    return rows.residual


def absolute(rows: Residuals) -> Array:
    return abs(rows.residual)


def squared(rows: Residuals) -> Array:
    return rows.residual**2


def squared_on_logs(rows: Residuals) -> Array:
    found: Array = (np.log1p(rows.prediction) - np.log1p(rows.truth)) ** 2
    return found


def unseen(losses: Losses[Residuals], loss: Loss[Residuals]) -> Callable[[], float]:
    """A few dozen skewed residuals may hold no large one, yet show that there are some."""
    if loss is squared_on_logs:  # the logarithm has drawn that tail in
        return lambda: 0.0
    multiple = _UNSEEN**2 if loss is squared else _UNSEEN
    return lambda: multiple * is_lopsided(losses.data, losses.mean(signed))

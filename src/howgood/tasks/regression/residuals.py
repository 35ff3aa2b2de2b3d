"""The losses of predicted amounts."""

from collections.abc import Callable
from typing import NamedTuple

from howgood.data.blocks import Array
from howgood.stats.losses import Loss, Losses
from howgood.stats.tails import is_lopsided

_UNSEEN = 6.0


class Residuals(NamedTuple):
    """What a loss sees of some rows. A baseline's prediction is one number."""

    truth: Array
    prediction: Array | float
    per_unit: Array | float = 0.0
    """What turns a row's residual into its own natural units; 0 where it has none."""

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


def unseen(losses: Losses[Residuals], loss: Loss[Residuals]) -> Callable[[], float]:
    """A few dozen skewed residuals may hold no large one, yet show that there are some."""
    data, bias = losses.data, losses.mean(signed)
    multiple = _UNSEEN**2 if loss is squared else _UNSEEN
    return lambda: multiple * is_lopsided(data, bias)

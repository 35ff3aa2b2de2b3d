"""The losses of predicted amounts."""

from typing import NamedTuple

from howgood.data.blocks import Array


class Residuals(NamedTuple):
    """What a loss sees of some rows. A baseline's prediction is one number."""

    truth: Array
    prediction: Array | float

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

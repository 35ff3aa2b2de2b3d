"""Predicted amounts set against the truth, as a per-row loss sees them."""

import numpy as np

from howgood.data.blocks import Array


class Residuals:
    """A residual is the prediction minus the truth. A baseline's prediction is one number."""

    def __init__(self, truth: Array, prediction: Array | float) -> None:
        self.truth, self.prediction = truth, prediction
        self.residual: Array = prediction - truth


def signed(rows: Residuals) -> Array:
    return rows.residual


def absolute(rows: Residuals) -> Array:
    return np.abs(rows.residual)


def squared(rows: Residuals) -> Array:
    return np.square(rows.residual)

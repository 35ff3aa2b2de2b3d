"""Ask a fitted model about some rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from howgood.data.blocks import Array
from howgood.errors import InputError
from howgood.inputs import fold, value_of
from howgood.validation.fit.models import explained
from howgood.validation.fit.outputs import Outputs
from howgood.validation.fit.parts import has_pairwise_margins
from howgood.wording import listed, quoted


@dataclass(frozen=True)
class Asker:
    """It holds no rows, so it can be sent to a worker. `advice` is for when the model fails."""

    name: str
    built_in: bool
    classes: tuple[str, ...]
    advice: str

    @contextmanager
    def trying(self, doing: str) -> Iterator[None]:
        try:
            yield
        except (InputError, MemoryError):
            raise
        except Exception as error:  # a user's model may raise anything
            raise InputError(
                f"The model {quoted(self.name)} failed to {doing}: {explained(error)}.",
                fix=self.advice,
            ) from error

    def of(self, estimator: Any, features: Any, rows: Array) -> Outputs:
        if not self.classes:
            amounts = np.asarray(estimator.predict(features), np.float64).reshape(len(rows))
            self._require(np.isfinite(amounts))
            return Outputs(rows, amounts)
        raw, probabilities = class_scores(estimator, features)
        scores = None
        if raw is not None:
            self._require(~np.isnan(raw.max(axis=1)))
            # A class that was not among the training rows gets the lowest possible score.
            scores = np.full((len(rows), len(self.classes)), 0.0 if probabilities else -np.inf)
            scores[:, self._codes(estimator.classes_)] = raw
            if self.built_in:
                return Outputs(rows, scores.argmax(axis=1), scores, probabilities)
        labels = np.asarray(estimator.predict(features)).reshape(len(rows))
        return Outputs(rows, self._codes(labels), scores, probabilities)

    def _require(self, usable: Array) -> None:
        if not usable.all():
            raise InputError(
                f"The model {quoted(self.name)} gave NaN or an infinite prediction for "
                f"{np.count_nonzero(~usable):,} of {len(usable):,} rows.",
                fix="Check how it handles gaps and extreme values.",
            )

    def _codes(self, labels: Any) -> Array:
        classes = self.classes
        known: dict[Any, int] = {value_of(name): k for k, name in enumerate(classes)}
        spelled = {fold(name): k for k, name in enumerate(classes)}
        different, at = np.unique(np.asarray(labels).astype(str), return_inverse=True)
        codes = [spelled.get(fold(t), known.get(value_of(t), -1)) for t in different.tolist()]
        if -1 in codes:
            raise InputError(
                f"The model {quoted(self.name)} has the class "
                f"{quoted(str(different[codes.index(-1)]))}, but the truth has only "
                f"{listed([quoted(name) for name in classes])}.",
                fix="Write the truth with the model's labels, or name a --train table.",
            )
        found: Array = np.array(codes)[at]
        return found


def class_scores(estimator: Any, features: Any) -> tuple[Array | None, bool]:
    """A column for each of `classes_`, if the model has scores, and whether as probabilities."""
    if hasattr(estimator, "classes_") and hasattr(estimator, "predict_proba"):
        # A sum of shares can pass 1 by a rounding error, which no probability may.
        scores = np.asarray(estimator.predict_proba(features), np.float64)
        scores = np.where((scores > 1) & (scores < 1 + 1e-9), 1.0, scores)
        return scores, not ((scores < 0) | (scores > 1)).any()
    if hasattr(estimator, "classes_") and hasattr(estimator, "decision_function"):
        scores = np.asarray(estimator.decision_function(features), np.float64)
        scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        by_pairs = len(estimator.classes_) > 2 and has_pairwise_margins(estimator)
        if scores.shape[1] == len(estimator.classes_) and not by_pairs:
            return scores, False
    return None, False

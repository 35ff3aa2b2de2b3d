"""Any metric as a scorer for scikit-learn's searches."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.metrics import make_scorer

from howgood.data.local import Loaded
from howgood.data.rows import AMOUNTS, MANY_CLASSES, TWO_CLASSES
from howgood.engine.catalog import METRICS
from howgood.engine.posing import pose
from howgood.engine.settings import Settings
from howgood.errors import InputError
from howgood.inputs import Request, load, pair_of, value_of
from howgood.tasks.binary.metrics import FORMULAS
from howgood.tasks.classification.logits import with_scores_settled
from howgood.validation.fit.predicting import class_scores
from howgood.wording import listed, quoted


class Scorer:
    """scikit-learn's scorer of predicted labels, which sees a whole model's outputs when called.

    `make_scorer` supplies all that searches ask of a scorer: routing, weights, and the function of
    labels by which a threshold is tuned. It shows that function one response and no class names,
    which is too little for scores, so a call goes to the model itself.
    """

    def __init__(self, rating: "Rating") -> None:
        named = {} if rating.positive is None else {"pos_label": rating.positive}
        self.rating = rating
        self.made = make_scorer(_of_labels, rating=rating, **named)

    def __getattr__(self, name: str) -> Any:
        if name == "made" or name.startswith("__"):  # as when it is being copied or unpickled
            raise AttributeError(name)
        return getattr(self.made, name)

    def __repr__(self) -> str:
        return f"howgood.scorer({self.rating.metric!r})"

    def set_score_request(self, **requests: Any) -> "Scorer":
        self.made.set_score_request(**requests)
        return self

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        return self.rating.of(y, self.rating.outputs(estimator, X), sample_weight)


def _of_labels(
    y_true: Any, y_pred: Any, *, rating: "Rating", sample_weight: Any = None, pos_label: Any = None
) -> float:
    """The rating of one threshold. Tuning would pick a NaN as the best, so it becomes the worst."""
    if any(option != "--cost-fp" for option in rating.settings.threshold_options):
        raise InputError(
            "A scorer that sets its own cut cannot judge the cuts that are being tuned.",
            fix="Give it only positive, beta and costs.",
        )
    positive = rating.positive_of(np.union1d(y_true, y_pred).tolist())
    outputs = {"prediction": y_pred, "target": TWO_CLASSES, "positive": positive}
    found = rating.of(y_true, outputs, sample_weight)
    return METRICS[rating.metric].bounds[0] if math.isnan(found) else found


@dataclass(frozen=True)
class Rating:
    """Greater is always better: a loss is negated, and so is the size of a bias."""

    metric: str
    settings: Settings
    positive: Any = None
    sets_threshold: bool = False

    def of(self, truth: Any, outputs: dict[str, Any], weight: Any) -> float:
        weight = None if weight is None else np.asarray(weight)
        request = Request(truth=np.asarray(truth), weight=weight, **outputs)
        loaded = Loaded.locally(load(None, request))
        if loaded.unscored is not None:
            return math.nan  # leaving out the rows that a model fails on would reward it
        # What is not from predict_proba is from decision_function, whose scores are margins.
        loaded = with_scores_settled(loaded, Settings(logits=False))
        (task,) = pose(loaded.setup, replace(self.settings, metrics=(self.metric,)))
        with np.errstate(all="ignore"):
            found = task.asking(task.shown).evaluate(loaded.rows).judged[self.metric]
        if not found.available:
            raise InputError(
                f"{self.metric} cannot score this model: {found.reason}.",
                fix="Choose another metric, or a model with predict_proba.",
            )
        return math.nan if found.value is None else -METRICS[self.metric].loss(found.value)

    def outputs(self, estimator: Any, features: Any) -> dict[str, Any]:
        outputs: dict[str, Any] = {"prediction": estimator.predict(features)}
        if not is_classifier(estimator):
            return outputs | {"target": AMOUNTS}
        labels = estimator.classes_.tolist()
        scores, _ = class_scores(estimator, features)
        if scores is not None:
            outputs["score"] = dict(zip(map(str, labels), scores.T, strict=True))
        if len(labels) > 2 or self.settings.order is not None:
            return outputs | {"target": MANY_CLASSES, "positive": self.positive}
        return outputs | {"target": TWO_CLASSES, "positive": self.positive_of(labels)}

    def positive_of(self, labels: list[Any]) -> Any:
        if self.positive is not None or pair_of(map(value_of, labels)):
            return self.positive
        metric, moved = self.metric, self.sets_threshold
        if METRICS[metric].symmetric and not (moved and metric in FORMULAS):
            return labels[-1]
        raise InputError(
            f"The labels are {listed([quoted(str(label)) for label in labels])}, and "
            f"{metric}{' at this cut' * moved} depends on which is the positive one.",
            fix=f"Name the class that you want to find: scorer({metric!r}, positive=...).",
        )

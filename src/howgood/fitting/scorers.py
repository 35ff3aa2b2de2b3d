"""Any metric as a scorer for scikit-learn's searches."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from howgood.analysis.figures import UNAVAILABLE, Job, wanted_metrics
from howgood.analysis.measuring import measure, refuse_misfits
from howgood.analysis.settings import Settings
from howgood.errors import InputError
from howgood.fitting.fits import class_scores
from howgood.inputs import Request, load
from howgood.inputs.labels import pair_of, value_of
from howgood.metrics import METRICS
from howgood.report.building import Loaded
from howgood.wording import listed, quoted

# These are the same whichever class is positive; the second set, only at the default cut.
_EVEN = ("roc_auc", "log_loss", "brier")
_EVEN_UNCUT = ("accuracy", "balanced_accuracy", "mcc", "kappa")


@dataclass(frozen=True)
class Scorer:
    """Greater is always better: a loss is negated, and so is the size of a bias."""

    metric: str
    settings: Settings
    positive: Any = None
    sets_cut: bool = False

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        weight = None if sample_weight is None else np.asarray(sample_weight)
        request = Request(truth=np.asarray(y), weight=weight, **self._outputs(estimator, X))
        loaded = Loaded.locally(load(None, request))
        setup, settings = loaded.setup, replace(self.settings, metrics=(self.metric,))
        if loaded.unscored is not None:
            return math.nan  # leaving out the rows that a model fails on would reward it
        refuse_misfits(setup.task, settings)
        job = Job(setup, setup.models[0], settings, wanted_metrics(setup.task, settings))
        with np.errstate(all="ignore"):
            found = measure(loaded.rows, job).judged[self.metric]
        if found.reason in UNAVAILABLE:
            raise InputError(
                f"{self.metric} cannot score this model: {found.reason}.",
                fix="Choose another metric, or a model with predict_proba.",
            )
        if found.value is None:
            return math.nan
        signed = {"higher": found.value, "lower": -found.value, "zero": -abs(found.value)}
        return signed[METRICS[self.metric].better]

    def _outputs(self, estimator: Any, features: Any) -> dict[str, Any]:
        outputs: dict[str, Any] = {"prediction": estimator.predict(features)}
        if not is_classifier(estimator):
            return outputs | {"task": "regression"}
        labels = estimator.classes_.tolist()
        scores, _ = class_scores(estimator, features)
        if scores is not None:
            outputs["score"] = dict(zip(map(str, labels), scores.T, strict=True))
        if len(labels) > 2:
            return outputs | {"task": "multiclass", "positive": self.positive}
        return outputs | {"task": "binary", "positive": self._positive_of(labels)}

    def _positive_of(self, labels: list[Any]) -> Any:
        if self.positive is not None or pair_of(map(value_of, labels)):
            return self.positive
        if self.metric in _EVEN or (self.metric in _EVEN_UNCUT and not self.sets_cut):
            return labels[-1]
        raise InputError(
            f"The labels are {listed([quoted(str(label)) for label in labels])}, and "
            f"{self.metric}{' at this cut' * self.sets_cut} depends on which is the positive one.",
            fix=f"Name the class that you want to find: scorer({self.metric!r}, positive=...).",
        )

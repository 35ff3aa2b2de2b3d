"""What a fitted model says about some rows, and the metrics of that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from howgood.data.blocks import Array, Block, take
from howgood.data.local import LocalDataset
from howgood.data.rows import COSTS, Model, Setup
from howgood.engine.settings import Settings
from howgood.engine.task import Task
from howgood.stats.clock import clock_for
from howgood.stats.measure import Measure
from howgood.tasks.binary.task import Binary
from howgood.tasks.binary.thresholds import DEFAULT_THRESHOLD
from howgood.tasks.multiclass.task import Multiclass
from howgood.tasks.regression.task import Regression
from howgood.validation.study import Study

_MEASURED = ("truth", "weight", *COSTS)
_UNITS = ("group", "time")


@dataclass(frozen=True)
class Outputs:
    rows: Array
    """Positions in the study."""
    prediction: Array
    """Class codes, or quantities."""
    scores: Array | None = None
    """A column for each class."""
    probabilities: bool = False

    def where(self, chosen: Array) -> "Outputs":
        scores = None if self.scores is None else self.scores[chosen]
        return Outputs(self.rows[chosen], self.prediction[chosen], scores, self.probabilities)

    def only(self, rows: Array) -> "Outputs":
        return self.where(np.isin(self.rows, rows))

    @property
    def decides_for_itself(self) -> bool:
        """Whether the predictions say more than that the likeliest class wins."""
        if self.scores is None or not self.probabilities:
            return True
        chosen = self.scores[np.arange(len(self.rows)), self.prediction]
        if self.scores.shape[1] == 2:
            return bool((chosen < DEFAULT_THRESHOLD - 1e-6).any())
        return bool((chosen < self.scores.max(axis=1)).any())


def pooled(parts: Sequence[Outputs]) -> Outputs:
    """The folds' outputs in row order. A row that was held out several times counts once."""
    rows = np.concatenate([part.rows for part in parts])
    scores = [part.scores for part in parts if part.scores is not None]
    joined = Outputs(
        rows,
        np.concatenate([part.prediction for part in parts]),
        np.concatenate(scores) if len(scores) == len(parts) else None,
        all(part.probabilities for part in parts),
    )
    return joined.where(np.unique(rows, return_index=True)[1])


def model_for(name: str, outputs: Outputs, setup: Setup) -> Model:
    """Where these outputs are to stand in a block."""
    prediction = f"prediction of {name}" if outputs.decides_for_itself else None
    model = Model(name=name, prediction=prediction, probabilities=outputs.probabilities)
    if outputs.scores is None:
        return model
    if setup.target.has_positive:
        return replace(model, score=f"score of {name}")
    return replace(model, class_scores=tuple(f"score {k} of {name}" for k in setup.classes))


def columns_of(model: Model, outputs: Outputs, setup: Setup) -> Block:
    columns: Block = {}
    if model.prediction:
        columns[model.prediction] = outputs.prediction.astype(setup.target.dtype)
    keys = ["", model.score] if model.score else model.class_scores
    for k, key in enumerate(keys):
        if key and outputs.scores is not None:
            columns[key] = np.ascontiguousarray(outputs.scores[:, k])
    return columns


def dataset_of(
    study: Study, model: Model, outputs: Outputs, *, with_units: bool = False
) -> LocalDataset:
    """Groups and times matter just to intervals, so they come only `with_units`."""
    keys = _MEASURED + _UNITS * with_units
    rows = take({key: study.rows[key] for key in keys if key in study.rows}, outputs.rows)
    return LocalDataset(rows | columns_of(model, outputs, study.setup), study.groups)


def measures_of(
    kind: type[Task[Any]],
    study: Study,
    outputs: Outputs,
    metrics: Sequence[str],
    *,
    with_units: bool = False,
) -> Mapping[str, Measure]:
    """Some metrics of the outputs, at the default threshold."""
    model = model_for("model", outputs, study.setup)
    task = kind(setup=study.setup, model=model, settings=Settings())
    data = dataset_of(study, model, outputs, with_units=with_units)
    return task.asking(metrics).evaluate(clock_for(data).ticked(data)).measures


def check_metric(study: Study, outputs: Outputs) -> str:
    """The metric that the checks go by. It needs no threshold, so options cannot sway them."""
    if not study.of_classes:
        return "r2"
    if outputs.scores is None:
        return "balanced_accuracy"
    return "roc_auc" if study.setup.target.has_positive else "roc_auc_macro"


def check_measure(study: Study, outputs: Outputs, *, with_units: bool = False) -> Measure:
    metric = check_metric(study, outputs)
    # The user's task need not have that metric.
    of_classes = Binary if study.setup.target.has_positive else Multiclass
    kind = of_classes if study.of_classes else Regression
    return measures_of(kind, study, outputs, [metric], with_units=with_units)[metric]


def skill(study: Study, metric: str, value: float) -> float:
    """That metric's value on a scale from 0 for chance to 1 for perfect."""
    chance = {"r2": 0.0, "balanced_accuracy": 1 / max(len(study.labels), 2)}.get(metric, 0.5)
    return (value - chance) / (1 - chance)

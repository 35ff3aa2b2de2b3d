"""The task of many classes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from howgood.data.blocks import Array, Block, Column, column_of, length
from howgood.data.dataset import Dataset
from howgood.data.local import Loaded
from howgood.data.rows import MANY_CLASSES, Setup
from howgood.engine.metric import by_name
from howgood.engine.settings import Settings
from howgood.engine.task import Evaluation, Options
from howgood.records import ClassFigures, Confusion, Decision
from howgood.stats.cells import tally_cells
from howgood.stats.clock import Clock
from howgood.stats.estimators import mean_losses
from howgood.stats.losses import Losses
from howgood.tasks.classification.area_intervals import OfRanks
from howgood.tasks.classification.calibration_metrics import CALIBRATION_ERROR, CALIBRATION_SLOPE
from howgood.tasks.classification.logits import with_scores_settled
from howgood.tasks.classification.summary import Predicted, Probabilities, true_classes
from howgood.tasks.classification.task import Classification, class_table, mistakes, of_groups
from howgood.tasks.multiclass.areas import class_areas_of
from howgood.tasks.multiclass.cost_matrix import read_cost_matrix
from howgood.tasks.multiclass.counts import ClassCounts, ClassTable
from howgood.tasks.multiclass.grades import KAPPA_QUADRATIC, far_misses
from howgood.tasks.multiclass.metrics import METRICS
from howgood.tasks.multiclass.order import read_order
from howgood.tasks.multiclass.probes import probes
from howgood.tasks.multiclass.sentences import of_classes
from howgood.tasks.multiclass.summary import ManyClasses
from howgood.tasks.multiclass.top_k import NOWHERE, AmongTop, place_of_truth, top_k_accuracy

_RARE_AND_COSTLY = ("cost", "f1_macro", "roc_auc_macro")


@dataclass(frozen=True, kw_only=True)
class Multiclass(Classification[ManyClasses]):
    name = "multiclass"
    target = MANY_CLASSES
    metrics = by_name(
        *METRICS.values(), top_k_accuracy(5), KAPPA_QUADRATIC, CALIBRATION_SLOPE, CALIBRATION_ERROR
    )
    headline = (
        "kappa_quadratic",
        "accuracy",
        "f1_macro",
        "balanced_accuracy",
        "roc_auc_macro",
        "mcc",
    )
    grounds = ("roc_auc_macro", "mcc", "balanced_accuracy", "accuracy")
    problems = {
        "screening": ("recall_macro",),
        "spam": ("precision_macro",),
        "fraud": _RARE_AND_COSTLY,
        "loan-default": _RARE_AND_COSTLY,
        "balanced": ("accuracy", "f1_macro"),
        "ranking": ("roc_auc_macro",),
    }
    options = Options(
        ("cost_matrix", "order", "logits"),
        "many classes",
        fix="For two classes, give --cost-fp and --cost-fn.",
        instead={"cost_fp": "For many classes, give --cost-matrix."},
    )
    probes = staticmethod(probes)
    sentences = staticmethod(of_classes)
    objection = staticmethod(far_misses)

    @classmethod
    def arrange(cls, loaded: Loaded, settings: Settings, clock: Clock) -> Loaded:
        return with_scores_settled(loaded, settings) if loaded.setup.task == cls.name else loaded

    @classmethod
    def prepare(cls, setup: Setup, settings: Settings) -> Settings:
        if settings.order is not None:
            settings = replace(settings, order=read_order(settings.order, setup.classes))
        if settings.cost_matrix is None:
            return settings
        return replace(settings, cost_matrix=read_cost_matrix(settings.cost_matrix, setup))

    def summarize(self, data: Dataset) -> ManyClasses:
        keys, labels, size = self.model.class_scores, self.setup.classes, len(self.setup.classes)
        key, probabilities, ranked = self.model.prediction or self.key("choice"), None, None
        odds, place = self.model.log_odds, self.key("place")
        if keys:
            data = data.derive(partial(_top_class, keys, self.key("choice"), self.key("top")))
        placed = keys and any(isinstance(each, AmongTop) for each in self.estimators)
        if placed and place not in data.keys:
            data = data.derive(lambda block: {place: place_of_truth(odds or keys, block)})
        cells = tally_cells(data, lambda b: b["truth"] * np.int64(size) + b[key], size**2)
        predicted = Predicted(column_of(key), cells)
        counts = ClassCounts(labels, cells.weight.reshape(size, size))
        if keys and self.model.probabilities:
            view = partial(_probabilities, keys, odds)
            probabilities = Losses(data, view, mean_losses(self.estimators))
        if keys and self.model.margins and any(isinstance(x, OfRanks) for x in self.estimators):
            ranked, data = class_areas_of(
                data, odds or keys, labels, counts.actual, self.key("area")
            )
        return ManyClasses(
            task=self,
            data=data,
            by_class=true_classes(cells, size),
            predicted=predicted,
            probabilities=probabilities,
            table=ClassTable(counts, predicted, data),
            ranked=ranked,
            place=place if placed else None,
        )

    @property
    def inputs(self) -> set[str]:
        return super().inputs | {self.key("place")}

    def extended(
        self, data: Dataset, unscored: Dataset, outputs: Callable[[Block], Block]
    ) -> Evaluation[ManyClasses]:
        """Made-up scores leave a wrong row's true class tied for second, where it is to be last."""
        place, key = self.key("place"), self.model.prediction or ""

        def with_place(block: Block) -> Block:
            made = outputs(block)
            return made | {
                place: np.where(made[key] == block["truth"], 0, NOWHERE).astype(np.int32)
            }

        return super().extended(data, unscored, with_place if place in data.keys else outputs)

    def lead(
        self, models: Sequence[Evaluation[ManyClasses]], offered: list[str]
    ) -> tuple[str, str]:
        if self.settings.order and "cost" not in self.shown:
            return (
                "kappa_quadratic",
                "the classes are grades, so a far miss is worse than a near one",
            )
        return super().lead(models, offered)

    def comparable_output(self) -> Column | None:
        keys = self.model.class_scores

        def of_true_class(block: Block) -> Array:
            return Probabilities(block["truth"], [block[k] if k else 0.0 for k in keys]).of_truth()

        return of_true_class if keys and self.model.probabilities else None

    def classes(self, evaluation: Evaluation[ManyClasses]) -> dict[str, ClassFigures]:
        summary = evaluation.summary
        by_group = partial(of_groups, summary.data, summary.predicted.column)
        return class_table(summary, summary.predicted, by_group, {})

    def details(self, evaluation: Evaluation[ManyClasses]) -> dict[str, Any]:
        summary, keys = evaluation.summary, self.model.class_scores
        found, predicted = super().details(evaluation), summary.predicted.column
        if order := self.settings.order:
            found |= _by_grade(found["confusion"], found["classes"], np.argsort(order.places))

        def its_score(block: Block) -> Array:
            guesses, scores = predicted(block), np.full(length(block), -np.inf)
            for k, key in enumerate(keys):
                if key:
                    at = np.flatnonzero(guesses == k)
                    scores[at] = block[key][at]
            return scores

        if keys:
            signed = not self.model.probabilities
            found["misses"] = mistakes(evaluation, predicted, its_score, signed=signed)
        if cost := evaluation.measures.get("cost"):
            found["decision"] = Decision(
                threshold=None,
                flagged=None,
                cost=(cost.value or 0.0) * (summary.data.size.weight * self.setup.weight_unit),
                rule="given",
                description="The predicted classes, priced by the cost matrix.",
            )
        return found


def _by_grade(confusion: Confusion, classes: dict[str, Any], rising: Array) -> dict[str, Any]:
    """The tables with their classes from the lowest grade to the highest."""
    labels = tuple(confusion.labels[k] for k in rising)
    counts = tuple(tuple(confusion.counts[i][j] for j in rising) for i in rising)
    return {
        "confusion": Confusion(labels=labels, counts=counts),
        "classes": {label: classes[label] for label in labels if classes},
    }


def _probabilities(keys: tuple[str, ...], odds: tuple[str, ...], block: Block) -> Probabilities:
    columns = [block.get(key, 0.0) for key in keys]
    return Probabilities(block["truth"], columns, [block.get(key, -np.inf) for key in odds])


def _top_class(keys: tuple[str, ...], choice_key: str, top_key: str, block: Block) -> Block:
    """Each row's class with the highest score, and that score."""
    first = next(k for k, key in enumerate(keys) if key)
    top, choice = np.full(length(block), -np.inf), np.full(length(block), first, np.int32)
    for k, key in enumerate(keys):
        if key:
            # Classes come in order, so a maximum moves `choice` on; the first of equals keeps it.
            np.maximum(choice, (block[key] > top) * np.int32(k), out=choice)
            np.maximum(top, block[key], out=top)
    return {choice_key: choice, top_key: top}

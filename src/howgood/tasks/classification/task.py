"""What the tasks of two classes and of many do alike."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from howgood.data.blocks import Array, Block, Column, column_of
from howgood.data.dataset import Dataset
from howgood.engine.names import same_name
from howgood.engine.output_bins import OutputBins
from howgood.engine.task import Evaluation, Task
from howgood.engine.worst_rows import Hint, worst_rows
from howgood.records import ClassFigures, ConfusedPair, Confusion, Miss, ReportRecord
from howgood.stats.cells import Cells, Together
from howgood.stats.measure import Measure, Undefined
from howgood.tasks.classification.counts import Counts, Table, cell_of
from howgood.tasks.classification.metrics import OF_F1, OF_PRECISION, OF_RECALL
from howgood.tasks.classification.summary import Classified, Predicted
from howgood.wording import percent

C = TypeVar("C", bound=Classified, covariant=True)

_ASSUMED = "assumed prediction"
_PAIRS = 10
_DRIFT_CLASSES = 20


@dataclass(frozen=True, kw_only=True)
class Classification(Task[C]):
    def lead(self, models: Sequence[Evaluation[C]], offered: list[str]) -> tuple[str, str]:
        if "cost" in self.shown:
            return "cost", "you gave the costs of the mistakes"
        even = "accuracy", "the classes are of similar size"
        return self.in_place_of(models[0], "accuracy") or even

    def in_place_of(self, evaluation: Evaluation[C], lead: str) -> tuple[str, str] | None:
        if lead != "accuracy" or not evaluation.summary.imbalanced:
            return None
        largest = percent(float(evaluation.summary.shares.max()))
        why = f"the classes are uneven (the largest has {largest} of the rows)"
        return "balanced_accuracy", f"{why}, so accuracy would flatter"

    def assuming(self, evaluation: Evaluation[C], unscored: Dataset, right: bool) -> Evaluation[C]:
        data, model, classes = evaluation.data, self.model, len(self.setup.classes)
        if predicted := evaluation.summary.predicted:
            data = data.derive(lambda block: {_ASSUMED: predicted.column(block)})
            model = replace(model, prediction=_ASSUMED)
        low, high = (0.0, 1.0) if model.probabilities else (-np.inf, np.inf)
        keys = ("", model.score) if model.score else model.class_scores
        of_odds = ("", *model.log_odds) if model.score else model.log_odds

        def outputs(block: Block) -> Block:
            truth = block["truth"]
            answer = truth if right else ((truth + 1) % classes).astype(truth.dtype)
            scores = {key: np.where(answer == k, high, low) for k, key in enumerate(keys) if key}
            odds = {x: np.where(answer == k, np.inf, -np.inf) for k, x in enumerate(of_odds) if x}
            return scores | odds | {_ASSUMED: answer}

        return replace(self, model=model).extended(data, unscored, outputs)

    def output_bins(self, evaluation: Evaluation[C], reference: ReportRecord) -> OutputBins | str:
        """The classes that the reference predicted most, and then all others."""
        predicted, table = evaluation.summary.predicted, reference.confusion
        if not (predicted and table):
            return "The reference and these rows have no outputs of the same kind."
        shares = np.sum(table.counts, axis=0) / np.sum(table.counts)
        most = np.sort(np.argsort(-shares, kind="stable")[:_DRIFT_CLASSES])
        labels, column = [table.labels[k] for k in most if shares[k]], predicted.column
        same = table.labels if self.target.has_positive else self.setup.classes
        names = (same_name(name, labels) for name in same)
        places = np.array([len(labels) if x is None else labels.index(x) for x in names])
        then = [share for share in shares[most].tolist() if share]
        if places.max() == len(labels) or sum(then) < 1 - 1e-9:
            labels, then = [*labels, "any other class"], [*then, max(round(1 - sum(then), 12), 0)]
        return OutputBins("predicted classes", labels, then, lambda b: places.take(column(b)))

    def details(self, evaluation: Evaluation[C]) -> dict[str, Any]:
        summary, labels = evaluation.summary, self.setup.classes
        found: dict[str, Any] = {"classes": self.classes(evaluation)}
        found["transform"] = self.model.transform
        if summary.calibrated:
            found["calibration"] = summary.calibrated.record(self.settings.confidence)
        if summary.predicted:
            table = summary.predicted.cells.weight.reshape(len(labels), -1) * self.setup.weight_unit
            counts = (table if summary.data.weighted else table.round().astype(int)).tolist()
            found["confusion"] = Confusion(labels=labels, counts=tuple(map(tuple, counts)))
            found["confused"] = _confused_pairs(labels, table)
        return found


def mistakes(
    evaluation: Evaluation[Classified],
    predicted: Column,
    error: Column,
    *,
    signed: bool = False,
    hint: Hint | None = None,
) -> tuple[Miss, ...]:
    """The most confident mistakes: by the size of `error` or, if it is `signed`, by its value."""
    labels, probabilities = evaluation.summary.labels, evaluation.task.model.probabilities

    def badness(block: Block) -> Array:
        size: Array = error(block)
        size = np.asarray(np.arctan(size) + 2) if signed else np.abs(size, out=size)
        if not probabilities:
            # A mistake at the threshold is still a mistake, and an infinite score times 0 is NaN.
            np.clip(size, 1e-300, 1e300, out=size)
        size *= predicted(block) != block["truth"]
        return size

    def describe(rows: Block) -> tuple[list[str], list[str], Array]:
        truths, guesses = (
            [labels[k] for k in x.tolist()] for x in (rows["truth"], predicted(rows))
        )
        return truths, guesses, error(rows)

    return worst_rows(evaluation, badness, describe, hint)


def _confused_pairs(labels: tuple[str, ...], table: Array) -> tuple[ConfusedPair, ...]:
    wrong = table * ~np.eye(len(labels), dtype=bool)
    filled = np.flatnonzero(wrong)
    sizes = (wrong.ravel()[filled] / table.sum()).round(13)
    return tuple(
        ConfusedPair(
            truth=labels[row],
            prediction=labels[column],
            count=float(table[row, column]),
            share=float(table[row, column] / table[row].sum()),
        )
        for row, column in (
            divmod(at, len(labels)) for at in filled[np.argsort(-sizes, kind="stable")[:_PAIRS]]
        )
    )


_PER_CLASS = {
    "precision": (OF_PRECISION, "it was never predicted"),
    "recall": (OF_RECALL, "it is never in the truth"),
    "f1": (OF_F1, "it is in neither the truth nor the predictions"),
}


def class_table(
    summary: Classified,
    predicted: Predicted,
    by_group: Callable[[int], tuple[Dataset, Together | None]],
    known: Mapping[int, Mapping[str, Measure]],
) -> dict[str, ClassFigures]:
    """`by_group` gives a class's rows and `Table.together`. Classes may be `known` already."""
    task, data, labels = summary.task, summary.data, summary.labels
    against_rest = [_against_rest(each.reshape(len(labels), -1)) for each in predicted.cells]
    found = {}
    for k, label in enumerate(labels if task.in_full or task.gates_classes else ()):
        cells = Cells(*(each[k] for each in against_rest))
        counts = Counts(*cells.weight.tolist())
        rows, together = by_group(k) if data.dependent and cells.rows[1:].any() else (data, None)
        measures = known.get(k, {})
        if not measures.keys() >= _PER_CLASS.keys():
            measures = measures_of_class(Table(counts, cells, rows, together))
        precision, recall, f1 = (measures[x].estimate(task.settings.confidence) for x in _PER_CLASS)
        support = counts.positives * task.setup.weight_unit
        support = support if data.weighted else round(support)
        found[label] = ClassFigures(precision=precision, recall=recall, f1=f1, support=support)
    return found


def measures_of_class(table: Table) -> dict[str, Measure]:
    found = {}
    for name, (estimator, why) in _PER_CLASS.items():
        measure = estimator.on(table, (0, 1))
        found[name] = measure._replace(undefined=measure.undefined and Undefined(why), direction=1)
    return found


def _against_rest(table: Array) -> Array:
    """Each class's tn, fp, fn and tp."""
    tp = table.diagonal()
    wrong = table - np.diag(tp)
    fp, fn = wrong.sum(axis=0), wrong.sum(axis=1)
    tn = table.sum() - tp - fp - fn
    # Rounding must not leave weight in a cell that has no rows.
    return np.array([np.where(tn > 1e-13 * table.sum(), tn, 0), fp, fn, tp]).T


def of_groups(data: Dataset, predicted: Column, k: int) -> tuple[Dataset, Together]:
    def as_two_classes(block: Block) -> Block:
        return {"truth": block["truth"] == k, "named": predicted(block) == k}

    # Rows that neither are this class nor were called it have no bearing on these three metrics.
    involved = (
        data.derive(as_two_classes)
        .only({"truth", "named", "group", "tick", "weight", "count"})
        .where(lambda block: block["truth"] | block["named"])
    )
    return involved, Together.of(involved, cell_of(column_of("named")), 4)

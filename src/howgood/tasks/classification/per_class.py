"""Precision, recall and F1 for each class against the rest."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from howgood.data.blocks import Array, Column, column_of
from howgood.data.dataset import Dataset
from howgood.data.rows import Block
from howgood.records import ClassFigures
from howgood.stats.cells import Cells, group_products
from howgood.stats.measure import Measure, Undefined
from howgood.tasks.classification.counts import Counts, Table, cell_of
from howgood.tasks.classification.metrics import OF_F1, OF_PRECISION, OF_RECALL
from howgood.tasks.classification.summary import Classified, Predicted

_PER_CLASS = {
    "precision": (OF_PRECISION, "it was never predicted"),
    "recall": (OF_RECALL, "it is never in the truth"),
    "f1": (OF_F1, "it is in neither the truth nor the predictions"),
}


def class_table(
    summary: Classified,
    predicted: Predicted,
    by_group: Callable[[int], tuple[Dataset, Array | None]],
    known: Mapping[int, Mapping[str, Measure]],
) -> dict[str, ClassFigures]:
    """`by_group` gives a class's rows and `Table.products`. Classes may be `known` already."""
    task, data, labels = summary.task, summary.data, summary.labels
    against_rest = [_against_rest(each.reshape(len(labels), -1)) for each in predicted.cells]
    found = {}
    for k, label in enumerate(labels if task.in_full else ()):
        cells = Cells(*(each[k] for each in against_rest))
        counts = Counts(*cells.weight.tolist())
        rows, products = by_group(k) if data.grouped and cells.rows[1:].any() else (data, None)
        measures = known.get(k) or _measures(Table(counts, cells, rows, products))
        precision, recall, f1 = (measures[x].estimate(task.settings.confidence) for x in _PER_CLASS)
        support = counts.positives * task.setup.weight_unit
        support = support if data.weighted else round(support)
        found[label] = ClassFigures(precision=precision, recall=recall, f1=f1, support=support)
    return found


def _measures(table: Table) -> dict[str, Measure]:
    found = {}
    for name, (estimator, why) in _PER_CLASS.items():
        measure = estimator.on(table, (0, 1))
        found[name] = replace(measure, undefined=measure.undefined and Undefined(why))
    return found


def _against_rest(table: Array) -> Array:
    """Each class's tn, fp, fn and tp."""
    tp = table.diagonal()
    wrong = table - np.diag(tp)
    fp, fn = wrong.sum(axis=0), wrong.sum(axis=1)
    return np.array([np.maximum(table.sum() - tp - fp - fn, 0), fp, fn, tp]).T


def of_groups(data: Dataset, predicted: Column, k: int) -> tuple[Dataset, Array]:
    def as_two_classes(block: Block) -> Block:
        return {"truth": block["truth"] == k, "named": predicted(block) == k}

    # Rows that neither are this class nor were called it have no bearing on these three metrics.
    involved = (
        data.derive(as_two_classes)
        .only({"truth", "named", "group", "weight", "count"})
        .where(lambda block: block["truth"] | block["named"])
    )
    return involved, group_products(involved, cell_of(column_of("named")), 4)

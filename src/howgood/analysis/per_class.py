"""Precision, recall and F1 for each class against the rest."""

import numpy as np

from howgood.analysis.figures import Figures
from howgood.analysis.outcomes import cell_of
from howgood.data.blocks import Array, column_of
from howgood.data.dataset import Dataset
from howgood.data.rows import Block
from howgood.metrics import METRICS
from howgood.records import ClassFigures
from howgood.summaries.cells import Cells, Counts, group_products
from howgood.uncertainty.counts import Design, count_measure
from howgood.uncertainty.measure import Measure

_NAMES = ("precision", "recall", "f1")
_REASONS = {"precision": "it was never predicted", "recall": "it is never in the truth"}


def class_table(figures: Figures) -> dict[str, ClassFigures]:
    if figures.cells is None:
        return {}
    labels, level = figures.job.setup.classes, figures.job.settings.confidence
    against_rest = [_against_rest(each.reshape(len(labels), -1)) for each in figures.cells]
    table = {}
    for k, label in enumerate(labels):
        cells = Cells(*(each[k] for each in against_rest))
        counts = Counts(*cells.weight.tolist())
        if figures.task == "binary" and k == 1 and figures.measures.keys() >= {*_NAMES}:
            measures = figures.measures
        else:
            design = _design(figures, k, cells)
            measures = {name: _measure(name, counts, design) for name in _NAMES}
        precision, recall, f1 = (measures[name].estimate(level) for name in _NAMES)
        support = counts.positives * figures.job.setup.weight_unit
        support = support if figures.data.weighted else round(support)
        table[label] = ClassFigures(precision=precision, recall=recall, f1=f1, support=support)
    return table


def _measure(name: str, counts: Counts, design: Design) -> Measure:
    per_row = design.weight_per_row(METRICS[name].tasks["binary"], counts)
    measure = count_measure(METRICS[name], counts, design, per_row)
    if measure.value is None:
        why = _REASONS.get(name, "it is in neither the truth nor the predictions")
        return Measure(None, measure.baseline, why)
    return measure


def _against_rest(table: Array) -> Array:
    """Each class's tn, fp, fn and tp."""
    tp = table.diagonal()
    wrong = table - np.diag(tp)
    fp, fn = wrong.sum(axis=0), wrong.sum(axis=1)
    return np.array([np.maximum(table.sum() - tp - fp - fn, 0), fp, fn, tp]).T


def _design(figures: Figures, k: int, cells: Cells) -> Design:
    data, predicted = figures.data, figures.predicted
    assert predicted is not None
    if not data.grouped or not cells.rows[1:].any():
        return Design(cells, data.size, data.weighted)
    if figures.design and figures.design.products is not None:
        products = figures.design.products
        return Design(cells, data.size, data.weighted, products if k else products[::-1, ::-1])

    def as_two_classes(block: Block) -> Block:
        return {"truth": block["truth"] == k, "named": predicted(block) == k}

    # Rows that neither are this class nor were called it have no bearing on these three metrics.
    involved: Dataset = (
        data.derive(as_two_classes)
        .only({"truth", "named", "group", "weight", "count"})
        .where(lambda block: block["truth"] | block["named"])
    )
    products = group_products(involved, cell_of(column_of("named")), 4)
    return Design(cells, involved.size, data.weighted, products)

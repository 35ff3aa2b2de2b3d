"""Intervals for the metrics of a confusion table of many classes."""

from dataclasses import replace

import numpy as np

from howgood.data.blocks import Array, Column
from howgood.data.dataset import Dataset
from howgood.data.rows import Block
from howgood.metrics import Formula, Metric, Slopes
from howgood.summaries.cells import Cells, ClassCounts
from howgood.summaries.moments import spreads
from howgood.uncertainty.counts import clustering
from howgood.uncertainty.measure import Measure, critical, freedom, has_spread, named, point, wilson


def class_measures(
    metrics: list[Metric], counts: ClassCounts, cells: Cells, data: Dataset, key: str
) -> dict[str, Measure]:
    """`key` names the column of predicted classes."""
    by_formula: dict[int, Measure] = {}
    smoothed = _smoothed(counts, cells)
    for metric in metrics:
        formula = metric.tasks["multiclass"]
        if id(formula) not in by_formula:
            measure = point(formula, counts)
            if measure.value is not None and has_spread(data.size):
                measure = _with_interval(measure, metric, counts, cells, smoothed, data, key)
            by_formula[id(formula)] = measure
    return {metric.name: by_formula[id(metric.tasks["multiclass"])] for metric in metrics}


def _smoothed(counts: ClassCounts, cells: Cells) -> tuple[ClassCounts, Array]:
    """The table and its squared weights, with two right and two wrong rows shared out.

    A small class with no mistakes is then not taken to be certain (Price and Bonett 2004).
    """
    size = len(counts.labels)
    square = cells.square.reshape(size, size)
    present, seen = counts.actual > 0, counts.actual + counts.predicted > 0
    typical = np.divide(square.sum(axis=1), counts.actual, out=np.zeros(size), where=present)
    added = np.outer(present, seen) / max(seen.sum() - 1, 1)
    np.fill_diagonal(added, present)
    added *= min(2 / present.sum(), 0.5)
    table = counts.table + added * typical[:, None]
    return ClassCounts(counts.labels, table), square + added * typical[:, None] ** 2


def _by_cell(slopes: Slopes) -> Array:
    found: Array = slopes.actual[:, None] + slopes.predicted + np.diag(slopes.hits)
    return found


def _influence(slopes: Slopes, key: str) -> Column:
    def influence(block: Block) -> Array:
        truth, predicted = block["truth"], block[key]
        found: Array = slopes.actual.take(truth) + slopes.predicted.take(predicted)
        found += slopes.hits.take(truth) * (truth == predicted)
        return found

    return influence


def _with_interval(
    measure: Measure,
    metric: Metric,
    counts: ClassCounts,
    cells: Cells,
    smoothed: tuple[ClassCounts, Array],
    data: Dataset,
    key: str,
) -> Measure:
    formula: Formula = metric.tasks["multiclass"]
    assert formula.slopes is not None
    assert measure.value is not None
    table, square = smoothed
    slopes = formula.slopes(counts)
    influence = _influence(slopes, key)
    squared_slopes = _by_cell(formula.slopes(table)) ** 2
    by_class = (squared_slopes * square).sum(axis=1)
    variance, growth = float(by_class.sum()), 1.0

    # Wilson's interval, for the number of rows that would give a proportion this variance.
    least = metric.bounds[0] if measure.value < 0.1 else 0.0
    span = 1 - least
    if formula.proportion:
        trials = counts.total * float((squared_slopes * table.table).sum()) / (variance or 1.0)
    else:
        share = (formula.value(table) - least) / span
        trials = share * (1 - share) * span**2 / variance if variance else 0.0
    if trials <= 0:
        return replace(measure, influence=influence)
    if data.grouped:
        by_row = float(_by_cell(slopes).ravel() ** 2 @ cells.square)
        seen = spreads(data, [influence])[0].second / by_row if by_row > 1e-12 * variance else 1.0
        right = float(cells.rows.reshape(counts.table.shape).trace())
        evidence = min(right, data.size.rows - right)
        growth = clustering(seen, data.size.rows_per_unit, evidence, data.size)
    trials /= growth
    hits, degrees = trials * max(measure.value - least, 0.0) / span, freedom(data.size)
    if not formula.proportion:
        # Welch: a variance that comes mostly from small classes is itself uncertain.
        rows = np.divide(table.actual**2, square.sum(axis=1), where=by_class > 0, out=0 * by_class)
        shares = by_class / variance
        degrees = min(degrees, 1 / float((shares**2 / np.maximum(rows / growth / 2, 2)).sum()))

    def interval(level: float) -> tuple[float, float]:
        low, high = wilson(hits, trials, critical(level, degrees))
        return least + span * low, least + span * high

    method = "Wilson" if formula.proportion else "Wilson on the delta-method size"
    method = named(method, data.size, data.weighted)
    return replace(measure, method=method, interval=interval, influence=influence)

"""Measure a model of many classes."""

from typing import NamedTuple

import numpy as np

from howgood.analysis.figures import NO_SCORES, NOT_A_DISTRIBUTION, Figures, Job, unavailable
from howgood.data.blocks import Array, Column, column_of
from howgood.data.dataset import Dataset
from howgood.data.rows import Block
from howgood.metrics import METRICS
from howgood.summaries.cells import Cells, ClassCounts, tally_cells
from howgood.summaries.class_areas import class_areas_of
from howgood.summaries.losses import Forecasts, class_outputs
from howgood.summaries.moments import Mean
from howgood.uncertainty.areas import class_area_measures
from howgood.uncertainty.classes import class_measures
from howgood.uncertainty.means import forecast_measures, of_mean, with_hall
from howgood.uncertainty.measure import Measure, point


class PricedClasses(NamedTuple):
    """Costs per row: of the predictions, and of the cheapest single answer."""

    mean: float
    cheapest_constant: float


def predicted_key(job: Job) -> str:
    return job.model.prediction or job.key("choice")


def measure_multiclass(data: Dataset, job: Job) -> Figures:
    model, labels = job.model, job.setup.classes
    size, key = len(labels), predicted_key(job)
    if model.class_scores:
        data = data.derive(
            lambda block: {
                job.key(name): values
                for name, values in class_outputs(block, model.class_scores).items()
            }
        )

    def cell(block: Block) -> Array:
        found: Array = block["truth"] * np.int64(size) + block[key]
        return found

    cells = tally_cells(data, cell, size * size)
    counts = ClassCounts(labels, cells.weight.reshape(size, size))
    figures = Figures(job, data, cells=cells, predicted=column_of(key))
    figures.class_cells = Cells(*(each.reshape(size, size).sum(axis=1) for each in cells))
    of_labels = [metric for metric in job.needing("labels") if metric.name != "cost"]
    figures.measures |= class_measures(of_labels, counts, cells, data, key)
    if "cost" in job.metrics:
        figures.measures |= _cost(figures, counts, cell)

    of_ranks, of_probabilities = job.needing("ranks"), job.needing("probabilities")
    if not model.class_scores:
        figures.measures |= unavailable(of_ranks + of_probabilities, NO_SCORES)
        return figures
    if not model.probabilities:
        figures.measures |= unavailable(of_probabilities, NOT_A_DISTRIBUTION)
    elif of_probabilities:
        squared, halved = job.key("squared"), 0.5 if size == 2 else 1.0
        forecasts = Forecasts(
            data, figures.class_shares, column_of(job.key("given")), lambda b: b[squared] * halved
        )
        figures.measures |= forecast_measures(of_probabilities, forecasts)
    if of_ranks:
        figures.class_areas, figures.data = class_areas_of(
            data, model.class_scores, labels, counts.actual, job.key("area")
        )
        figures.measures |= class_area_measures(of_ranks, figures.class_areas, figures.data)
    return figures


def _cost(figures: Figures, counts: ClassCounts, cell: Column) -> dict[str, Measure]:
    matrix = figures.job.settings.cost_matrix
    assert matrix is not None
    prices = np.array(
        [[matrix[truth, guess] for guess in counts.labels] for truth in counts.labels]
    )
    priced = PricedClasses(
        float((prices * counts.table).sum()) / counts.total,
        float((counts.actual @ prices).min()) / counts.total,
    )
    measure = point(METRICS["cost"].tasks["multiclass"], priced)
    measure = of_mean(
        measure, Mean(lambda block: prices.take(cell(block)), priced.mean, counts.total)
    )
    return with_hall({"cost": measure}, figures.data, signed=("cost",) * bool(prices.min() < 0))

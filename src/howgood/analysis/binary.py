"""Measure a model of two classes."""

from dataclasses import replace

import numpy as np

from howgood.analysis.crossfit import cross_fitted
from howgood.analysis.cuts import choose_threshold, needs_ranking, rate_near
from howgood.analysis.figures import (
    NO_CUT,
    NO_PROBABILITIES,
    NO_SCORES,
    Figures,
    Job,
    unavailable,
)
from howgood.analysis.outcomes import cell_of, cost_columns, cost_of_rows, flags_at, outcome_of
from howgood.data.blocks import column_of
from howgood.data.dataset import Dataset
from howgood.data.local import LocalDataset
from howgood.metrics import Metric
from howgood.summaries.areas import areas_of, with_influences
from howgood.summaries.cells import Cells, Counts, group_products, tally_cells
from howgood.summaries.losses import binary_forecasts
from howgood.summaries.moments import Mean, spreads
from howgood.summaries.ranking import Ranking, entries_of
from howgood.uncertainty.areas import area_measures
from howgood.uncertainty.counts import Design, Pinned, count_measure, gradient
from howgood.uncertainty.means import forecast_measures
from howgood.uncertainty.measure import Measure, bessel

CANNOT_CROSS_FIT = "the rows cannot be divided into folds to test the cut on"


def measure_binary(data: Dataset, job: Job) -> Figures:
    figures, model = Figures(job, data), job.model
    of_ranks, of_probabilities = job.needing("ranks"), job.needing("probabilities")
    if model.score and (of_ranks or (job.cut is None and needs_ranking(job.settings))):
        figures.ranking = rank(data, job, traceable=bool(of_ranks) and (job.paired or data.grouped))
    _measure_labels(figures)
    if model.score is None:
        figures.measures |= unavailable(of_ranks + of_probabilities, NO_SCORES)
        return figures
    if not model.probabilities:
        figures.measures |= unavailable(of_probabilities, NO_PROBABILITIES)
    elif of_probabilities:
        forecasts = binary_forecasts(
            _by_score(figures), model.score, float(figures.class_shares[1])
        )
        figures.measures |= forecast_measures(of_probabilities, forecasts)
    if of_ranks:
        _measure_ranks(figures, of_ranks)
    return figures


def _by_score(figures: Figures) -> Dataset:
    """Where few scores are shared by many plain rows, a table of counts that stands for them."""
    data, ranking, key = figures.data, figures.ranking, figures.job.model.score
    if ranking is None or key is None or data.weighted or data.grouped:
        return data
    if ranking.distinct > min(data.stored // 10, 100_000):
        return data
    stops = ranking.stops(every=True)
    count = np.diff(stops.sides["rows"]).ravel()
    at = np.flatnonzero(count)
    score = stops.score[1:].take(at % ranking.distinct)
    return LocalDataset({"truth": at >= ranking.distinct, key: score, "count": count[at]})


def rank(data: Dataset, job: Job, *, traceable: bool = False) -> Ranking:
    assert job.model.score is not None
    costs = {} if job.cut else cost_columns(job.settings)
    return Ranking(
        data, entries_of(job.model.score, column_of("truth"), costs), traceable=traceable
    )


def _measure_ranks(figures: Figures, metrics: list[Metric]) -> None:
    job, ranking = figures.job, figures.ranking
    assert ranking is not None
    names = ["roc_auc", *(m.name for m in metrics if m.name == "average_precision")]
    areas = areas_of(ranking, with_precision=len(names) > 1)
    influences = {}
    if areas.defined and (job.paired or figures.data.grouped):
        figures.data = with_influences(figures.data, ranking, areas, [job.key(n) for n in names])
        influences = {name: column_of(job.key(name)) for name in names}
    figures.measures |= area_measures(metrics, areas, figures.data, influences)


def _measure_labels(figures: Figures) -> None:
    data, job, ranking = figures.data, figures.job, figures.ranking
    model, settings, metrics = job.model, job.settings, job.needing("labels")
    cut = figures.cut = job.cut or choose_threshold(model, settings, ranking)
    if cut is None:
        figures.class_cells = tally_cells(data, lambda block: block["truth"].view(np.uint8), 2)
        figures.measures |= unavailable(metrics, NO_CUT)
        return

    if cut.rule == "given":
        assert model.prediction is not None
        flags = column_of(model.prediction)
    else:
        assert model.score is not None
        flags = flags_at(model.score, cut.threshold)
    outcome, cells = outcome_of(data, flags, settings)
    counts = Counts(*cells.weight.tolist(), outcome.counts(cut.affordable).stakes)  # type: ignore[call-arg]
    figures.predicted, figures.outcome, figures.cells, figures.counts = (
        flags,
        outcome,
        cells,
        counts,
    )
    figures.class_cells = Cells(*(each.reshape(2, 2).sum(axis=1) for each in cells))
    if not metrics:
        return

    pinned = None
    if job.cut is None and ranking and cut.rule == "capacity" and _moves_freely(figures):
        pinned = Pinned(lambda c: c.flagged / c.total, rate_near(ranking, outcome.rows_flagged))
    products = group_products(data, cell_of(flags), 4) if data.grouped else None
    design = figures.design = Design(cells, data.size, data.weighted, products, pinned)
    per_row = {metric.name: _weight_per_row(metric, figures) for metric in metrics}

    def measures(table: Counts) -> dict[str, Measure]:
        return {m.name: count_measure(m, table, design, per_row[m.name]) for m in metrics}

    figures.measures |= measures(counts)
    if job.cut is None and cut.tie_fill:
        flagged = cut.tie_fill.share_flagged * counts.total
        tp = min(flagged * cut.tie_fill.precision, counts.positives)
        fp = min(flagged - tp, counts.negatives)
        figures.filled = measures(
            Counts(counts.negatives - fp, fp, counts.positives - tp, tp, counts.stakes)
        )
    if job.cut is None and cut.objective:
        assert model.score is not None
        assert ranking is not None
        held_out = cross_fitted(data, model.score, ranking, cut.objective, lambda d: rank(d, job))
        if held_out is None:
            figures.expected = unavailable(metrics, CANNOT_CROSS_FIT)
        else:
            figures.expected_counts = held_out.counts(cut.affordable)
            figures.expected = {
                name: replace(each, method=each.method and f"cross-fitted; {each.method}")
                for name, each in measures(figures.expected_counts).items()
            }


def _moves_freely(figures: Figures) -> bool:
    """Whether other rows would move the cut. At the edge of a large tie it stays where it is."""
    assert figures.cut is not None
    assert figures.outcome is not None
    assert figures.ranking is not None
    flagged, rows = figures.outcome.rows_flagged, figures.data.size.rows
    if not 0 < flagged < rows:
        return False
    reached = figures.ranking.stops(rows=[flagged]).both("rows")
    at = int(np.searchsorted(reached, flagged))
    return bool((reached[at + 1] - reached[at - 1]) / 2 <= max(flagged**0.5, 1))


def _weight_per_row(metric: Metric, figures: Figures) -> float:
    design, counts, data = figures.design, figures.counts, figures.data
    assert design is not None
    assert counts is not None
    assert figures.predicted is not None
    formula = metric.tasks["binary"]
    per_row = design.weight_per_row(formula, counts)
    if metric.name == "cost" and cost_columns(figures.job.settings):
        # Costs that differ from row to row vary more than the table of counts shows.
        costs = cost_of_rows(figures.predicted, figures.job.settings)
        by_rows = spreads(data, [Mean(costs, formula.value(counts), data.size.weight)])[0].second
        by_cells = float(gradient(formula.value, counts) ** 2 @ design.cells.weight)
        if by_cells:
            per_row = max(per_row, by_rows * bessel(data.size) / by_cells)
    return per_row

"""Paired differences between models, corrected for the number of pairs."""

import math
from itertools import combinations

import numpy as np
from msgspec.structs import replace

from howgood.analysis.cuts import rate_near
from howgood.analysis.figures import Figures
from howgood.analysis.outcomes import cost_columns, cost_of_rows
from howgood.data.blocks import Array, Column
from howgood.data.dataset import Dataset
from howgood.data.rows import Block
from howgood.metrics import METRICS, Undefined
from howgood.records import Difference, Pair
from howgood.summaries.cells import group_products, tally_cells
from howgood.summaries.moments import Mean, spreads
from howgood.uncertainty.counts import Pinned, gradient, typical_weights
from howgood.uncertainty.measure import bessel, freedom, has_spread, named
from howgood.uncertainty.paired import holm, mcnemar, rows_to_settle, t_test

# The joint table's cells are 4 * truth + 2 * first's flag + second's flag.
_OF_FIRST = np.array([0, 0, 1, 1, 2, 2, 3, 3])
_OF_SECOND = np.array([0, 1, 0, 1, 2, 3, 2, 3])
_DISAGREE = _OF_FIRST != _OF_SECOND
_RIGHT_ALONE = {"accuracy": ([1, 6], [2, 5]), "recall": ([6], [5]), "specificity": ([1], [2])}


def pairs_of(models: list[Figures]) -> tuple[Pair, ...]:
    data, level = models[-1].data, models[0].job.settings.confidence
    couples = list(combinations(models, 2))
    found = [_differences(first, second, data) for first, second in couples]
    for name in models[0].job.metrics:
        tested = [i for i, each in enumerate(found) if each[name].p_uncorrected is not None]
        corrected = holm([found[i][name].p_uncorrected or 0.0 for i in tested])
        for i, p_value in zip(tested, corrected, strict=True):
            difference = replace(found[i][name], p_value=p_value)
            found[i][name] = _decided(difference, name, *couples[i], data.size.rows, level)
    return tuple(
        Pair(first=first.job.model.name, second=second.job.model.name, metrics=metrics)
        for (first, second), metrics in zip(couples, found, strict=True)
    )


def _decided(
    difference: Difference, name: str, first: Figures, second: Figures, rows: int, level: float
) -> Difference:
    a, b = first.judged[name].value, second.judged[name].value
    assert a is not None
    assert b is not None
    assert difference.p_value is not None
    assert difference.high is not None
    metric = METRICS[name]
    if metric.better == "zero" and a * b < 0:
        return replace(difference, reason="the two are biased in opposite directions")
    if difference.p_value >= 1 - level:
        needed = rows_to_settle(rows, a - b, difference.high - (a - b), level)
        return replace(difference, rows_needed=needed)
    better = first if metric.beats(a, b) else second if metric.beats(b, a) else None
    return replace(difference, winner=better.job.model.name if better else None)


def _differences(first: Figures, second: Figures, data: Dataset) -> dict[str, Difference]:
    job, size = first.job, data.size
    level, found, gaps = job.settings.confidence, {}, {}
    for name in job.metrics:
        a, b = first.judged[name], second.judged[name]
        if a.value is None or b.value is None:
            lacking, why = (first, a.reason) if a.value is None else (second, b.reason)
            found[name] = Difference(reason=f"{lacking.job.model.name}: {why}")
        else:
            gaps[name] = a.value - b.value
            found[name] = Difference(value=gaps[name], reason="these rows cannot give an interval")
    if not has_spread(size):
        return found

    influences = {name: _influence(first, second, name) for name in gaps}
    by_rows = {name: influence for name, influence in influences.items() if influence}
    for name, spread in zip(by_rows, spreads(data, list(by_rows.values())), strict=True):
        variance, degrees, method = spread.second * bessel(size), max(size.units - 1, 1), "paired t"
        if name == "roc_auc":
            method, degrees = "paired DeLong", freedom(size)
            variance = variance if data.grouped else spread.second
        if not variance and METRICS[name].tasks[first.task].needs == "ranks" and gaps[name]:
            continue  # no variation was seen, which does not make the gap certain
        found[name] = t_test(
            gaps[name], variance, degrees, level, named(method, size, data.weighted)
        )

    if first.task == "binary":
        on_table = [
            m.name for m in job.needing("labels") if m.name in gaps and m.name not in by_rows
        ]
        found |= _from_joint_table(first, second, data, {name: gaps[name] for name in on_table})
    elif first.task == "multiclass":
        found |= _accuracies(first, second, data, gaps)
    return found


def _influence(first: Figures, second: Figures, name: str) -> Column | None:
    a, b = (_own_influence(figures, name) for figures in (first, second))
    return (lambda block: a(block) - b(block)) if a and b else None


def _own_influence(figures: Figures, name: str) -> Column | None:
    measure, settings = figures.measures[name], figures.job.settings
    if (
        name == "cost"
        and cost_columns(settings)
        and figures.predicted
        and measure.value is not None
    ):
        costs = cost_of_rows(figures.predicted, settings)
        return Mean(costs, measure.value, figures.data.size.weight)
    return measure.influence


def _pinned(figures: Figures) -> Pinned | None:
    """A cut that is set to meet a target moves with the rows, which changes the variance."""
    assert figures.design is not None
    cut, ranking, outcome = figures.cut, figures.ranking, figures.outcome
    if cut and ranking and outcome and cut.rule in ("min_recall", "min_precision"):
        held = METRICS[cut.rule.removeprefix("min_")].tasks["binary"].value
        return Pinned(held, rate_near(ranking, outcome.rows_flagged))
    return figures.design.pinned


def _independent(first: Figures, data: Dataset) -> bool:
    """McNemar's test needs equal, independent rows, and a cut that they did not choose."""
    return data.size.simple and first.expected is None


def _from_joint_table(
    first: Figures, second: Figures, data: Dataset, gaps: dict[str, float]
) -> dict[str, Difference]:
    a, b, size = first.predicted, second.predicted, data.size
    if not gaps or a is None or b is None:
        return {}

    def cell(block: Block) -> Array:
        found: Array = block["truth"] * np.uint8(4) + a(block) * np.uint8(2) + b(block)
        return found

    cells = tally_cells(data, cell, 8)
    products = group_products(data, cell, 8) * bessel(size) if data.grouped else None
    # Half a row in each cell of disagreement, so that a handful of them is not taken as certain.
    # With none at all the models are one and the same on these rows, as for any other metric.
    differ = cells.rows[_DISAGREE].any() or any(gaps.values())
    added = _DISAGREE * typical_weights(cells) ** 2 / 2
    pins = [_pinned(first), _pinned(second)]
    found = {}
    for name, gap in gaps.items():
        try:
            ours, theirs = (
                _slopes(each, name, pin) for each, pin in zip((first, second), pins, strict=True)
            )
        except Undefined:
            continue
        slopes = (ours[_OF_FIRST] - theirs[_OF_SECOND]) * differ
        variance = float(slopes**2 @ cells.square)
        if products is not None:
            variance = max(variance, float(slopes @ products @ slopes))
        variance += float(slopes**2 @ added)
        method = named("paired delta method", size, data.weighted)
        found[name] = t_test(gap, variance, freedom(size), first.job.settings.confidence, method)
        if name in _RIGHT_ALONE and _independent(first, data) and not any(pins):
            p_value = mcnemar(*(float(cells.rows[each].sum()) for each in _RIGHT_ALONE[name]))
            found[name] = replace(found[name], p_uncorrected=p_value, method="exact McNemar")
    return found


def _slopes(figures: Figures, name: str, pinned: Pinned | None) -> Array:
    assert figures.counts is not None
    slopes = gradient(METRICS[name].tasks["binary"].value, figures.counts)
    return pinned.adjust(slopes, figures.counts) if pinned else slopes


def _accuracies(
    first: Figures, second: Figures, data: Dataset, gaps: dict[str, float]
) -> dict[str, Difference]:
    """McNemar's test for accuracy among many classes, and for the micro averages that equal it."""
    a, b = first.predicted, second.predicted
    names = [name for name in gaps if METRICS[name].tasks["multiclass"].proportion]
    if not (names and a and b and _independent(first, data)):
        return {}

    def cell(block: Block) -> Array:
        ours, theirs, truth = a(block), b(block), block["truth"]
        found: Array = (ours != theirs) * (1 + (ours == truth) * np.uint8(2) + (theirs == truth))
        return found

    _, both_wrong, only_second, only_first = tally_cells(data, cell, 4).rows.tolist()
    rows, gap = data.size.rows, gaps[names[0]]
    added = bool(both_wrong + only_first + only_second)
    variance = (only_first + only_second + added - rows * gap**2) / rows**2
    found = t_test(gap, variance, math.inf, first.job.settings.confidence, "exact McNemar")
    return dict.fromkeys(names, replace(found, p_uncorrected=mcnemar(only_first, only_second)))

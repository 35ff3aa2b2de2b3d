"""Metrics by segment, and the searches for weak segments and for a result that pooling made."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, TypeVar

import numpy as np

from howgood.data.dataset import Dataset
from howgood.data.rows import Segmenting
from howgood.engine.binning import Bins, bins_of
from howgood.engine.pooling import Pooling, Standing, can_be_judged, pooling_of, standing_of
from howgood.engine.probe import Probe
from howgood.engine.task import Evaluation, Task
from howgood.engine.weakness import (
    SIGNIFICANCE,
    Samples,
    Weakness,
    comparable,
    reaches,
    samples_of,
    weaknesses,
)
from howgood.records import Estimate, Slice
from howgood.stats.measure import Measure
from howgood.stats.moments import extremes

T = TypeVar("T")

_OUTPUT = re.compile(r"(^|[\W_])(score|proba?|probability|pred|prediction)($|[\W_])", re.I)


class Segments(NamedTuple):
    slices: dict[str, dict[str, Slice]]
    weaknesses: list[tuple[str, Weakness]]
    """With their columns, the clearest first."""
    compared: int
    """How many segments could be set against the others."""
    poolings: dict[str, Pooling | None]
    """For each column whose segments could be set against their own baselines."""
    bins: dict[str, Bins]


class _Result(NamedTuple):
    rows: int
    estimates: dict[str, Estimate]
    samples: Samples
    standing: Standing | None


def each_segment(
    task: Task[Any], data: Dataset, key: str, bins: Bins, read: Callable[[Evaluation[Any]], T]
) -> dict[str, T]:
    """Evaluate the rows of each bin of the column `key`."""
    found = task.by_code(data, key, bins.code, len(bins.labels), read)
    return {label: each for label, each in zip(bins.labels, found, strict=True) if each is not None}


def _is_model_output(column: Segmenting, data: Dataset) -> bool:
    if not (column.searched and column.labels is None and _OUTPUT.search(column.name)):
        return False
    key = column.key
    low, high = extremes(data, lambda block: np.nan_to_num(block[key]))
    return low >= 0 and high <= 1


def segments(evaluation: Evaluation[Any], lead: str, *, for_others: bool = False) -> Segments:
    """The bins may be `for_others` too: see `bins_of`."""
    data = evaluation.data
    # Within a band of another model's scores, any model has little left to rank.
    columns = [x for x in evaluation.task.setup.segments if not _is_model_output(x, data)]
    if not columns:
        return Segments({}, [], 0, {}, {})
    task = evaluation.task.decided(evaluation)
    every = task.probes(evaluation, lead)
    probes = [each for each in every if not each.flattery]
    alone = next((each for each in every if each.flattery), None)
    needed = [each.metric.name for probe in every for each in (probe, probe.excuse) if each]
    task = task.asking(task.shown, needed)
    bins = [bins_of(data, column, for_others=for_others) for column in columns]
    # Bonferroni over every one-sided look that may be taken.
    looks = max(sum(len(each.labels) - 1 for each in bins) * len(probes), 2)
    strict, by_column = 1 - 2 * SIGNIFICANCE / looks, 1 - SIGNIFICANCE / len(columns)

    def read(found: Evaluation[Any]) -> _Result:
        samples = samples_of(found, probes, lead, strict)
        own = found
        if alone and found.data.timed and found.data.size.groups == 1:
            # A segment that is one group still shows, over time, how much it varies.
            own = task.alone().evaluate(found.data.only(task.inputs - {"group"}))
        standing = alone and standing_of(own, alone, by_column)
        return _Result(found.data.size.rows, task.estimates(found.measures), samples, standing)

    @cache
    def overall(name: str) -> Measure:
        if name in evaluation.usual:
            return evaluation.usual[name]
        return task.alone().asking([name]).evaluate(data.only(task.inputs)).measures[name]

    def whole(probe: Probe) -> float:
        return reaches(overall(probe.metric.name), probe.metric, strict)[1]

    wholes = [whole(probe) if data.dependent else None for probe in probes]
    slices, weak, compared, poolings = {}, [], 0, {}
    for column, each in zip(columns, bins, strict=True):
        results = each_segment(task, data, column.key, each, read)
        samples = {label: result.samples for label, result in results.items()}
        found = weaknesses(samples, probes, task.metrics[lead], wholes)
        weak += [(column.name, weakness) for weakness in found]
        compared += comparable(samples)
        slices[column.name] = {label: _slice(label, x, found) for label, x in results.items()}
        standings = {label: x.standing for label, x in results.items() if x.standing}
        # Amounts that nobody named may well follow from the truth, or predict it.
        unnamed = column.searched and column.labels is None
        if alone and not unnamed and can_be_judged(standings, data.size.weight):
            poolings[column.name] = pooling_of(
                standings,
                alone,
                lambda: overall(alone.metric.name),
                by_column,
                dependent=data.dependent,
            )
    weak.sort(key=lambda pair: -round(pair[1].strength, 9))
    return Segments(
        slices,
        weak,
        compared,
        poolings,
        {x.name: own for x, own in zip(columns, bins, strict=True)},
    )


def _slice(label: str, result: _Result, found: list[Weakness]) -> Slice:
    names = tuple(weakness.metric.name for weakness in found if weakness.label == label)
    return Slice(rows=result.rows, metrics=result.estimates, weak=bool(names), weak_on=names)

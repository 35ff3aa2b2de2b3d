"""Metrics by segment and by period, and the search for segments that do worse than the rest."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from howgood.data.blocks import Array
from howgood.data.dataset import Dataset
from howgood.data.rows import Segmenting
from howgood.engine.binning import Bins, bins_of
from howgood.engine.metric import Metric
from howgood.engine.probe import Probe
from howgood.engine.task import Evaluation, Task
from howgood.records import Estimate, Period, Slice
from howgood.stats.contrast import contrast
from howgood.stats.intervals import critical
from howgood.stats.measure import Measure
from howgood.stats.moments import extremes

SIGNIFICANCE = 0.05
_NUMERIC_BINS = 5
_PERIODS = 8
_OUTPUT = re.compile(r"(^|[\W_])(score|proba?|probability|pred|prediction)($|[\W_])", re.I)


class Sample(NamedTuple):
    """A segment's value on one metric, how far it may be off either way, and its weight."""

    value: float
    down: float
    up: float
    weight: float

    def measure(self) -> Measure:
        ends = self.value - self.down, self.value + self.up
        return Measure(self.value, interval=lambda _: ends)


class Weakness(NamedTuple):
    column: str
    label: str
    rows: int
    metric: Metric
    value: float
    others: float
    strength: float


class Segments(NamedTuple):
    slices: dict[str, dict[str, Slice]]
    weaknesses: list[Weakness]
    compared: int
    """How many segments could be set against the others."""


class _Result(NamedTuple):
    rows: int
    estimates: dict[str, Estimate]
    samples: dict[str, Sample]
    weight: float


def _each_segment(
    task: Task[Any], data: Dataset, key: str, bins: Bins, probes: Sequence[Probe], level: float
) -> dict[str, _Result]:
    def one(rows: Dataset) -> _Result:
        found = task.evaluate(rows)
        samples = {p.metric.name: sample for p in probes if (sample := _sample(found, p, level))}
        return _Result(rows.size.rows, task.estimates(found.measures), samples, rows.size.weight)

    results = data.only({*task.inputs, key}).segments(bins.code, len(bins.labels), one)
    return {label: result for label, result in zip(bins.labels, results, strict=True) if result}


def _is_model_output(column: Segmenting, data: Dataset) -> bool:
    if not (column.searched and column.labels is None and _OUTPUT.search(column.name)):
        return False
    key = column.key
    low, high = extremes(data, lambda block: np.nan_to_num(block[key]))
    return low >= 0 and high <= 1


def segments(evaluation: Evaluation[Any], lead: str) -> Segments:
    task, data = evaluation.task.decided(evaluation), evaluation.data
    probes = task.probes(evaluation, lead)
    probes = [each for each in probes if evaluation.measures[each.metric.name].value is not None]
    # Within a band of another model's scores, any model has little left to rank.
    columns = [each for each in task.setup.segments if not _is_model_output(each, data)]
    bins = [bins_of(data, column, _NUMERIC_BINS) for column in columns]
    # Bonferroni over every one-sided look that may be taken.
    looks = max(sum(len(each.labels) - 1 for each in bins) * len(probes), 2)
    strict = 1 - 2 * SIGNIFICANCE / looks
    slices, weaknesses, compared = {}, [], 0
    for column, each in zip(columns, bins, strict=True):
        results = _each_segment(task, data, column.key, each, probes, strict)
        found = [weak for p in probes for weak in _weaknesses(column.name, p, results, strict)]
        comparable = sum(bool(result.samples) for result in results.values())
        compared += comparable if comparable > 1 else 0
        weaknesses += found
        weak = {weakness.label for weakness in found}
        slices[column.name] = {
            label: Slice(rows=result.rows, metrics=result.estimates, weak=label in weak)
            for label, result in results.items()
        }
    weaknesses.sort(key=lambda weakness: -round(weakness.strength, 9))
    return Segments(slices, weaknesses, compared)


def periods(evaluation: Evaluation[Any], lead: str) -> tuple[Period, ...]:
    task, data = evaluation.task, evaluation.data
    if "time" not in data.keys:
        return ()
    column = Segmenting(name="time", key="time", labels=None, dates=task.setup.time_is_dates)
    task, bins = task.decided(evaluation).asking([lead]), bins_of(data, column, _PERIODS)
    return tuple(
        Period(label=label, rows=result.rows, estimate=result.estimates[lead])
        for label, result in _each_segment(task, data, "time", bins, [], 0).items()
    )


def _sample(evaluation: Evaluation[Any], probe: Probe, level: float) -> Sample | None:
    found, size = evaluation.measures[probe.metric.name], evaluation.data.size
    ends = _exact_bounds(found, level) if probe.metric.share else found.bounds(level)
    if found.value is None or ends is None or size.units < probe.least_units:
        return None
    weight = size.weight * probe.share(evaluation.summary)
    return Sample(found.value, found.value - ends[0], ends[1] - found.value, weight)


def _exact_bounds(measure: Measure, level: float) -> tuple[float, float] | None:
    """Clopper-Pearson bounds on the effective counts: far out, Wilson's are too tight."""
    from scipy.special import betaincinv

    share, ends = measure.value, measure.bounds(0.95)
    if share is None or ends is None:
        return None
    far = ends[share < 0.5]
    trials = critical(0.95) ** 2 * far * (1 - far) / (share - far) ** 2
    hits, failures, tail = trials * share, trials * (1 - share), (1 - level) / 2
    low = float(betaincinv(hits, failures + 1, tail)) if hits else 0.0
    return low, float(betaincinv(hits + 1, failures, 1 - tail)) if failures else 1.0


def _pooled(samples: Array) -> Sample:
    """The weighted mean of independent samples, which are the columns."""
    value, down, up, weight = samples
    shares = weight / weight.sum()
    down, up = (float(np.linalg.norm(shares * each)) for each in (down, up))
    return Sample(float(shares @ value), down, up, float(weight.sum()))


def _weaknesses(
    column: str, probe: Probe, results: dict[str, _Result], level: float
) -> list[Weakness]:
    metric, found = probe.metric, []
    samples = {x: r.samples[metric.name] for x, r in results.items() if metric.name in r.samples}
    if len(samples) < 2:
        return []
    table, weight = np.array([*samples.values()]).T, sum(each.weight for each in results.values())
    for i, (label, own) in enumerate(samples.items()):
        rest, rows = _pooled(np.delete(table, i, axis=1)), results[label]
        worse, better = (own, rest) if metric.better == "higher" else (rest, own)
        least = contrast(better.measure(), worse.measure(), level).low or 0.0
        shortfall = better.value - worse.value
        needed = max(probe.least_difference, (probe.least_ratio - 1) * rest.value)
        if least <= 0 or shortfall < needed:
            continue
        rate, others = own.weight / rows.weight, weight - rows.weight
        if probe.follows_share and rate * others < 0.8 * rest.weight:
            continue
        strength = shortfall / (shortfall - least) if least < shortfall else math.inf
        found.append(Weakness(column, label, rows.rows, metric, own.value, rest.value, strength))
    return found

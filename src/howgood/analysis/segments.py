"""Metrics by segment and by period, and the search for segments that do worse than the rest."""

import math
import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from howgood.analysis.binning import Bins, bins_of
from howgood.analysis.figures import Figures, Job
from howgood.analysis.measuring import measure
from howgood.data.dataset import Dataset
from howgood.data.rows import Segmenting
from howgood.metrics import METRICS
from howgood.records import Estimate, Period, Slice
from howgood.summaries.moments import extremes
from howgood.uncertainty.measure import Measure, critical

FALSE_ALARM_RATE = 0.05
_NUMERIC_BINS = 5
_PERIODS = 8
_LEAST_GAP = {"roc_auc": 0.03, "recall": 0.05, "specificity": 0.05, "accuracy": 0.03}
_LEAST_RATIO = 1.15
_OUTPUT = re.compile(r"(^|[\W_])(score|proba?|probability|pred|prediction)($|[\W_])", re.I)


class Sample(NamedTuple):
    """A segment's value on one metric, how far it may be off either way, and its weight."""

    value: float
    down: float
    up: float
    weight: float


class Weakness(NamedTuple):
    column: str
    label: str
    rows: int
    metric: str
    value: float
    others: float
    strength: float


@dataclass(frozen=True)
class Segments:
    slices: dict[str, dict[str, Slice]]
    weaknesses: list[Weakness]
    compared: int
    """How many segments could be set against the others."""


class _Result(NamedTuple):
    rows: int
    estimates: dict[str, Estimate]
    samples: dict[str, Sample]
    weight: float


def _tested_metrics(figures: Figures) -> list[str]:
    """Metrics that do not move with a segment's class balance, or else the plainest one."""
    measured = {name for name, each in figures.measures.items() if each.value is not None}
    names = {
        "binary": ["roc_auc" if "roc_auc" in measured else "specificity", "recall"],
        "multiclass": ["accuracy"],
        "regression": ["mae"],
    }[figures.task]
    return [name for name in names if name in measured]


def _each_segment(
    figures: Figures, key: str, bins: Bins, job: Job, tested: list[str], strict: float
) -> dict[str, _Result]:
    job = replace(job, paired=False, cut=figures.cut)

    def one(rows: Dataset) -> _Result:
        found = measure(rows, job)
        samples = {name: _sample(found, name, strict) for name in tested}
        kept = {name: sample for name, sample in samples.items() if sample}
        return _Result(rows.size.rows, found.estimates(found.measures), kept, rows.size.weight)

    results = figures.data.only({*job.inputs, key}).segments(bins.code, len(bins.labels), one)
    return {label: result for label, result in zip(bins.labels, results, strict=True) if result}


def _is_model_output(column: Segmenting, figures: Figures) -> bool:
    if not (column.searched and column.labels is None and _OUTPUT.search(column.name)):
        return False
    key = column.key
    low, high = extremes(figures.data, lambda block: np.nan_to_num(block[key]))
    return low >= 0 and high <= 1


def segments(figures: Figures) -> Segments:
    tested = _tested_metrics(figures)
    # Within a band of another model's scores, any model has little left to rank.
    columns = [each for each in figures.job.setup.segments if not _is_model_output(each, figures)]
    bins = [bins_of(figures.data, column, _NUMERIC_BINS) for column in columns]
    # Bonferroni over every one-sided look that may be taken.
    looks = max(sum(len(each.labels) - 1 for each in bins) * len(tested), 2)
    strict = 1 - 2 * FALSE_ALARM_RATE / looks
    slices, weaknesses, compared = {}, [], 0
    for column, each in zip(columns, bins, strict=True):
        results = _each_segment(figures, column.key, each, figures.job, tested, strict)
        found = [weak for name in tested for weak in _weaknesses(column.name, name, results)]
        if "roc_auc" in tested:
            found = [weak for weak in found if not _follows_base_rate(weak, results)]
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


def _follows_base_rate(weak: Weakness, results: dict[str, _Result]) -> bool:
    """Where cases are rarer, honest scores are lower, so one cut for all catches fewer of them."""
    if weak.metric != "recall":
        return False
    cases = {
        label: r.samples["recall"].weight for label, r in results.items() if "recall" in r.samples
    }
    ours, own_weight = cases.pop(weak.label), results[weak.label].weight
    other_weight = sum(result.weight for result in results.values()) - own_weight
    return ours / own_weight < 0.8 * sum(cases.values()) / other_weight


def periods(figures: Figures, lead: str) -> tuple[Period, ...]:
    if "time" not in figures.data.keys:
        return ()
    job = replace(figures.job, metrics=(lead,), unshown=())
    column = Segmenting(name="time", key="time", labels=None, dates=job.setup.time_is_dates)
    results = _each_segment(figures, "time", bins_of(figures.data, column, _PERIODS), job, [], 0)
    return tuple(
        Period(label=label, rows=result.rows, estimate=result.estimates[lead])
        for label, result in results.items()
    )


def _sample(figures: Figures, name: str, level: float) -> Sample | None:
    found = figures.measures[name]
    ends = _exact_bounds(found, level) if METRICS[name].share else found.bounds(level)
    if found.value is None or ends is None or (name == "mae" and figures.data.size.units < 9.5):
        return None
    weight = figures.data.size.weight
    if figures.task == "binary":
        weight *= float(figures.class_shares[int(name != "specificity")])
    return Sample(found.value, found.value - ends[0], ends[1] - found.value, weight)


def _exact_bounds(measure: Measure, level: float) -> tuple[float, float] | None:
    """Clopper-Pearson bounds on the effective counts: far out, Wilson's are too tight."""
    from scipy.special import betaincinv

    share, ends = measure.value, measure.bounds(0.95)
    if share is None or ends is None:
        return None
    far = ends[share < 0.5]
    trials = critical(0.95) ** 2 * far * (1 - far) / (share - far) ** 2
    hits, misses, tail = trials * share, trials * (1 - share), (1 - level) / 2
    low = float(betaincinv(hits, misses + 1, tail)) if hits else 0.0
    return low, float(betaincinv(hits + 1, misses, 1 - tail)) if misses else 1.0


def _weaknesses(column: str, name: str, results: dict[str, _Result]) -> list[Weakness]:
    labels = [label for label, result in results.items() if name in result.samples]
    if len(labels) < 2:
        return []
    value, down, up, weight = np.array([results[label].samples[name] for label in labels]).T
    sign = 1 if METRICS[name].better == "higher" else -1
    towards_better, towards_worse = (up, down)[::sign]
    found = []
    for i, label in enumerate(labels):
        shares = np.delete(weight, i) / np.delete(weight, i).sum()
        others = float(shares @ np.delete(value, i))
        doubt = math.hypot(towards_better[i], np.linalg.norm(shares * np.delete(towards_worse, i)))
        gap = sign * (others - float(value[i]))
        if gap > doubt and gap >= _LEAST_GAP.get(name, (_LEAST_RATIO - 1) * others):
            strength = gap / doubt if doubt else math.inf
            rows = results[label].rows
            found.append(Weakness(column, label, rows, name, float(value[i]), others, strength))
    return found

"""Whether some rows are served worse than the others, and not merely different."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from howgood.data.blocks import Array
from howgood.engine.metric import Metric
from howgood.engine.probe import Others, Probe
from howgood.engine.task import Evaluation
from howgood.stats.intervals import critical
from howgood.stats.measure import Measure

SIGNIFICANCE = 0.05
_LEAD_LEVEL = 0.9
_LEAST_OF_A_PROPORTION = 0.01


class Sample(NamedTuple):
    """A segment's value on one metric, and how much better or worse it may be (NaN: unknown)."""

    value: float
    better: float
    worse: float
    weight: float
    gain: float
    traits: Sequence[float]


class Samples(NamedTuple):
    """One segment's, for each probe in order and for the lead."""

    probed: list[Sample | None]
    lead: Sample | None


class Weakness(NamedTuple):
    label: str
    metric: Metric
    value: float
    others: float
    """The weighted mean of the other segments' values."""
    averaged: bool
    """Whether there are several."""
    expected: float
    useless: bool
    """Whether under a quarter of the others' gain is left."""
    strength: float


def reaches(measure: Measure | None, metric: Metric, level: float) -> tuple[float, float]:
    """How much better and how much worse than its value a measure may be."""
    if measure is None or measure.value is None or not (ends := measure.ends(level)):
        return math.nan, math.nan
    down, up = measure.value - ends[0], ends[1] - measure.value
    return (up, down) if metric.direction > 0 else (down, up)


def reach_of_mean(shares: Array, each: Array, whole: float | None) -> float:
    """The reach of a mean of segments. Where they may share groups or times, it is at least that
    of the `whole`, short of what it would be if they all moved as one."""
    apart, as_one = float(np.linalg.norm(shares * each)), float(shares @ each)
    if whole is None:
        return apart
    return max(apart, whole) if whole < as_one else as_one


def _exact(measure: Measure, level: float) -> tuple[float, float] | None:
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


def _sample(found: Evaluation[Any], probe: Probe, level: float) -> Sample | None:
    metric, size, measure = probe.metric, found.data.size, found.usual[probe.metric.name]
    if measure.value is None:
        return None
    mark = measure.baseline.value if measure.baseline else None
    gain = math.nan if mark is None else metric.loss(mark) - metric.loss(measure.value)
    bounded = measure._replace(interval=lambda at: _exact(measure, at))
    bounded = bounded if probe.proportion else measure
    better, worse = reaches(bounded if size.units >= probe.least_units else None, metric, level)
    weight = size.weight * probe.share(found.summary)
    return Sample(measure.value, better, worse, weight, gain, probe.traits(found.summary))


def samples_of(found: Evaluation[Any], probes: Sequence[Probe], lead: str, level: float) -> Samples:
    probed = [_sample(found, probe, level) for probe in probes]
    # Rows that some probe cannot judge, such as those of one class, say nothing on the lead.
    if not (all(probed) and any(probe.through_lead for probe in probes)):
        return Samples(probed, None)
    return Samples(probed, _sample(found, Probe(found.task.metrics[lead]), _LEAD_LEVEL))


class _Table:
    """The segments that have a value on one metric."""

    def __init__(self, samples: Mapping[str, Sample | None]) -> None:
        self.samples = {label: each for label, each in samples.items() if each}
        figures = np.array([each[:5] for each in self.samples.values()]).reshape(-1, 5)
        self.values, _, self.worse, self.weights, self.gains = figures.T
        self.traits = np.array([each.traits for each in self.samples.values()])
        self.places = {label: at for at, label in enumerate(self.samples)}

    def all_but(self, label: str) -> Array:
        found: Array = np.arange(len(self.places)) != self.places.get(label, -1)
        return found

    def others(self, at: Array) -> Others:
        return Others(self.values[at], self.weights[at] / self.weights[at].sum(), self.traits[at])


def _lead_suffers(table: _Table, label: str, metric: Metric) -> bool:
    """It is clearly worse than elsewhere, or has lost half of its gain."""
    own, at = table.samples.get(label), table.all_but(label)
    if own is None or not at.any():
        return True
    rest = table.others(at)
    reach = reach_of_mean(rest.shares, np.nan_to_num(table.worse[at]), None)
    if metric.loss(own.value) - metric.loss(rest.mean) > math.hypot(own.better, reach):
        return True
    return bool(2 * own.gain < rest.shares @ table.gains[at])


def _needed(probe: Probe, expected: float) -> float:
    room = abs(probe.metric.perfect - expected)
    if probe.proportion:  # where mistakes are rare, twice as many is enough
        return max(min(probe.least_difference, room), _LEAST_OF_A_PROPORTION)
    return max(probe.least_difference, (probe.least_ratio - 1) * room if room < math.inf else 0.0)


def _on_probe(probe: Probe, table: _Table, whole: float | None) -> Iterator[Weakness]:
    metric, loss = probe.metric, probe.metric.loss
    for label, own in table.samples.items():
        every = table.all_but(label)
        at = every & ~np.isnan(table.worse)
        if not at.any() or not loss(own.value) > loss(others := table.others(every).mean):
            continue
        rest = table.others(at)
        expected = max(probe.expected(np.array(own.traits), rest), rest.mean, others, key=loss)
        reach = reach_of_mean(rest.shares, table.worse[at], whole)
        if metric.direction < 0 and rest.mean > 0:
            reach *= expected / rest.mean
        shortfall, noise = loss(own.value) - loss(expected), math.hypot(own.better, reach)
        if shortfall > noise and shortfall >= _needed(probe, expected):
            strength = shortfall / noise if noise else math.inf
            useless = bool(4 * own.gain < rest.shares @ table.gains[at])
            several = len(every) > 2
            yield Weakness(label, metric, own.value, others, several, expected, useless, strength)


def weaknesses(
    parts: Mapping[str, Samples],
    probes: Sequence[Probe],
    lead: Metric,
    wholes: Sequence[float | None],
) -> list[Weakness]:
    """`wholes` are for `reach_of_mean`, one for each probe."""
    of_lead = _Table({label: part.lead for label, part in parts.items()})
    return [
        found
        for i, (probe, whole) in enumerate(zip(probes, wholes, strict=True))
        for found in _on_probe(probe, _Table({x: p.probed[i] for x, p in parts.items()}), whole)
        if not probe.through_lead or _lead_suffers(of_lead, found.label, lead)
    ]


def comparable(parts: Mapping[str, Samples]) -> int:
    """How many segments have an interval on some metric on which another has one too."""
    known = np.array([[bool(x and x.better >= 0) for x in p.probed] for p in parts.values()], bool)
    return int(known[:, known.sum(axis=0) > 1].any(axis=1).sum())

"""The lead metric by period, and the search for times at which the model broke down."""

from collections.abc import Mapping
from itertools import pairwise
from operator import itemgetter
from statistics import median_low
from typing import Any, NamedTuple

import numpy as np
from msgspec import structs

from howgood.data.blocks import TICKS, Array, Block, row_count
from howgood.data.dataset import Dataset
from howgood.data.rows import Segmenting
from howgood.engine.binning import Bins, bins_of, moment
from howgood.engine.probe import Probe, Series
from howgood.engine.segments import each_segment
from howgood.engine.stretches import Stretch, can_be_searched, stretches
from howgood.engine.task import Evaluation, Part
from howgood.engine.weakness import SIGNIFICANCE, Samples, Weakness, samples_of, weaknesses
from howgood.records import Period
from howgood.stats.measure import Measure
from howgood.stats.moments import extremes, of_rows
from howgood.stats.streaks import windows_in

_ON_ROWS = 0.998
"""The level at which a stretch's own rows must bear the search out."""
_REST = "the rest"


class Breakdown(NamedTuple):
    """A stretch of time in which the model is weak."""

    first: str
    last: str
    rows: int
    weakness: Weakness
    alone: bool
    """Whether it was set against all the other rows."""
    ticks: Stretch


class Periods(NamedTuple):
    records: tuple[Period, ...] = ()
    breakdowns: list[Breakdown] | None = None
    """The clearest first; None where there could be no search."""


def periods(evaluation: Evaluation[Any], lead: str) -> Periods:
    task, data = evaluation.task, evaluation.data
    if "time" not in data.keys:
        return Periods()
    column = Segmenting(name="time", key="time", labels=None, dates=task.setup.time_is_dates)
    bins = bins_of(data, column, timeline=True)
    found = _breakdowns(evaluation, lead) if data.timed else None
    weak = _holding(data, bins, found) if found else set()
    records = _records(evaluation, lead, bins)
    return Periods(tuple(structs.replace(x, weak=x.label in weak) for x in records), found)


def _records(evaluation: Evaluation[Any], lead: str, bins: Bins) -> list[Period]:
    beside = [x for x in evaluation.task.beside_lead if x in evaluation.task.shown and x != lead]
    task, level = evaluation.task, evaluation.task.settings.confidence

    def read(part: Part) -> Period:
        measures = _unless_too_brief(part)
        own, *others = (measures[name].estimate(level) for name in (lead, *beside))
        return Period(
            label="", rows=part.rows, estimate=own, beside=dict(zip(beside, others, strict=True))
        )

    found = task.in_parts(evaluation, [lead, *beside], "time", bins.code, len(bins.labels), read)
    parts = {label: each for label, each in zip(bins.labels, found, strict=True) if each}
    spans = {x: span for x, span in zip(bins.labels, bins.spans, strict=False) if x in parts}
    after_gaps = _after_gaps(spans)

    def placed(label: str, period: Period) -> Period:
        start, end = spans.get(label, (None, None))
        gap = label in after_gaps
        return structs.replace(period, label=label, start=start, end=end, after_gap=gap)

    return [placed(*each) for each in parts.items()]


def _unless_too_brief(found: Part) -> Mapping[str, Measure]:
    """A period that is not twice as long as its rows' reach cannot show how they vary."""
    data = found.data
    if data.size.reach < 2 or (windows_in(data.weight_by_tick, data.size.reach) or 2) >= 2:
        return found.measures
    return {name: each._replace(interval=None) for name, each in found.measures.items()}


def _after_gaps(spans: dict[str, tuple[float, float]]) -> set[str]:
    """Periods should touch. Single times should be about as far apart as they usually are."""
    distances = {label: spans[label][0] - spans[before][1] for before, label in pairwise(spans)}
    single = distances and all(start == end for start, end in spans.values())
    usual = 1.5 * median_low(distances.values()) if single else 0.0
    return {label for label, distance in distances.items() if distance > usual}


def _series(evaluation: Evaluation[Any], probe: Probe) -> list[Series]:
    if probe.series:
        return probe.series(evaluation)
    data, metric, measure = evaluation.data, probe.metric, evaluation.measures[probe.metric.name]
    if measure.value is None or measure.influence is None:
        return []
    if (totals := of_rows(data, measure.influence).by_tick) is None:
        return []
    moves = totals * data.size.weight * metric.direction
    loss = abs(metric.perfect_for(measure) - measure.value)
    return [Series(loss * data.weight_by_tick - moves, data.weight_by_tick)]


def _breakdowns(evaluation: Evaluation[Any], lead: str) -> list[Breakdown] | None:
    """Totals by tick point to stretches; only then are any rows measured again."""
    probes = [each for each in evaluation.task.probes(evaluation, lead) if not each.flattery]
    searches = [
        (p, each) for p in probes for each in _series(evaluation, p) if can_be_searched(each)
    ]
    if not searches:
        return None
    found = [
        breakdown
        for probe, series in searches
        if (suspects := stretches(series, SIGNIFICANCE / len(searches), probe.breakdown))
        for breakdown in _borne_out(evaluation, lead, probes, probe, suspects)
    ]
    distinct: list[Breakdown] = []
    for each in sorted(found, key=lambda each: -round(each.weakness.strength, 9)):
        if all(
            each.ticks.last < x.ticks.first or x.ticks.last < each.ticks.first for x in distinct
        ):
            distinct.append(each)
    return distinct


def _borne_out(
    evaluation: Evaluation[Any], lead: str, probes: list[Probe], by: Probe, suspects: list[Stretch]
) -> list[Breakdown]:
    """Judge each as a segment, whose loss must also pass what a streak would explain."""
    task, data = evaluation.task.decided(evaluation).alone(), evaluation.data
    task = task.asking([lead], [each.metric.name for each in probes])
    probes = [each._replace(least_units=0.0) for each in probes]
    places = _places(suspects)
    bins = Bins(lambda block: places.take(block["place"]), [*map(str, suspects), _REST])

    def read(found: Evaluation[Any]) -> tuple[int, Samples]:
        return found.data.size.rows, samples_of(found, probes, lead, _ON_ROWS)

    # The search has allowed for time, so only groups are left to allow for.
    rows = data.derive(lambda block: {"place": block["tick"]})
    rows = rows.only(rows.keys - {"tick"})
    parts, found = each_segment(task, rows, "place", bins, read), []
    perfect = by.metric.perfect_for(evaluation.measures.get(by.metric.name, Measure()))
    dates = task.setup.time_is_dates
    for stretch in suspects:
        pair = {label: parts[label][1] for label in (str(stretch), _REST)}
        for each in weaknesses(pair, probes, task.metrics[lead], [None] * len(probes)):
            ordinary = stretch.if_useless if each.useless else stretch.ordinary
            beyond = abs(perfect - each.value) > ordinary * abs(perfect - each.expected)
            if each.label != _REST and each.metric is by.metric and beyond:
                first, last = (moment(x, dates=dates) for x in _ends(data, stretch))
                count = parts[each.label][0]
                found.append(Breakdown(first, last, count, each, len(suspects) == 1, stretch))
    return found


def _places(suspects: list[Stretch]) -> Array:
    """For each tick, which stretch it is in; one past the last where it is in none."""
    places = np.full(TICKS, len(suspects), np.uint8)
    for index, stretch in enumerate(suspects):
        places[stretch.first : stretch.last + 1] = index
    return places


def _ends(data: Dataset, stretch: Stretch) -> tuple[float, float]:
    inside = data.only({"truth", "time", "tick"}).where(
        lambda block: (block["tick"] >= stretch.first) & (block["tick"] <= stretch.last)
    )
    return extremes(inside, itemgetter("time"))


def _holding(data: Dataset, bins: Bins, found: list[Breakdown]) -> set[str]:
    """The periods that lie mostly in a breakdown, or hold a quarter of one."""
    places, shape = _places([each.ticks for each in found]), (len(found) + 1, len(bins.labels))

    def tally(block: Block) -> Array:
        cells = places.take(block["tick"]).astype(np.intp) * shape[1] + bins.code(block)
        return np.bincount(cells, row_count(block), shape[0] * shape[1])

    rows = data.summed(tally).reshape(shape)
    inside = rows[:-1]
    weak = (4 * inside >= inside.sum(axis=1, keepdims=True)).any(axis=0)
    weak |= 2 * inside.sum(axis=0) > rows.sum(axis=0)
    return {bins.labels[index] for index in np.flatnonzero(weak)}

"""Rows ranked by score, and the counts at any threshold."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np

from howgood.data.blocks import Array, Block, Column, row_count, row_weight, square, total
from howgood.data.dataset import Dataset, Merge
from howgood.data.score_table import Entries, ScoreTable, count_at_or_above
from howgood.stats.quantiles import NUDGE

T = TypeVar("T")

RARE = 0.02 - 1e-12
"""Under this share of positives, all that matters happens at the very top of a ranking.

It is a little under the round share, so that rounding does not decide at a prevalence of just that.
"""
_STRETCH = 1 << 11

Totals = dict[str, tuple[float, float]]
"""Each amount's (negative, positive) total."""


def amounts_of(whole: Totals) -> list[str]:
    return [name for name in whole if name != "square"]


class Extent(NamedTuple):
    distinct: int
    highest: float
    lowest: float
    totals: Totals


class Place(NamedTuple):
    """What a range needs to know of the others."""

    above: Totals
    whole: Totals
    next_score: float
    """The highest of the range below."""


@dataclass(frozen=True)
class Stops:
    """Some thresholds, highest first, with each amount's totals at or above them.

    The first flags nobody, and the last everybody. `next_score` is the highest left unflagged.
    """

    score: Array
    next_score: Array
    sides: dict[str, tuple[Array, Array]]

    def both(self, amount: str) -> Array:
        return np.add(*self.sides[amount])

    @property
    def tp(self) -> Array:
        return self.sides["weight"][True]

    @property
    def fp(self) -> Array:
        return self.sides["weight"][False]

    def scaled(self, weight_unit: float) -> "Stops":
        """With every weighted amount multiplied by the unit."""
        weighted = {name: (a * weight_unit, b * weight_unit) for name, (a, b) in self.sides.items()}
        return Stops(self.score, self.next_score, weighted | {"rows": self.sides["rows"]})

    def at_threshold(self, thresholds: Any) -> Array:
        """The stops that flag the same rows as these thresholds."""
        return np.searchsorted(-self.score[1:], -np.asarray(thresholds), side="right")


class Ranking:
    """One sort of the rows, from which every ranking metric, curve and threshold follows."""

    def __init__(
        self,
        data: Dataset,
        key: str,
        positive: Column,
        extra: Mapping[str, Column] = {},
        *,
        traceable: bool = False,
    ) -> None:
        """`extra` are amounts that go with the scores, besides the rows and their weights."""

        def entries(block: Block) -> Entries:
            amounts = {"rows": row_count(block)}
            if "weight" in block:
                amounts |= {"weight": row_weight(block), "square": square(block)}
            amounts |= {name: column(block) for name, column in extra.items()}
            carried = {name: amount for name, amount in amounts.items() if amount is not None}
            return Entries(block[key], positive(block), carried)

        self.key, self.positive = key, positive
        self.ranges = data.rank(entries, traceable=traceable)
        self.extents = self.ranges.collect(_extent, None)
        running = dict.fromkeys(self.extents[0].totals, (0.0, 0.0))
        above = []
        for extent in self.extents:
            above.append(running)
            running = {
                name: (running[name][False] + negative, running[name][True] + positive)
                for name, (negative, positive) in extent.totals.items()
            }
        self.whole: Totals = running
        below = [*(extent.highest for extent in self.extents[1:]), -math.inf]
        self.places = [Place(a, running, b) for a, b in zip(above, below, strict=True)]
        self.distinct = sum(extent.distinct for extent in self.extents)
        self.highest, self.lowest = self.extents[0].highest, self.extents[-1].lowest

    def collect(self, work: Callable[[ScoreTable, Place], T]) -> list[T]:
        return self.ranges.collect(work, self.places)

    def fold(self, work: Callable[[ScoreTable, Place], T], merge: Merge[T]) -> T:
        return self.ranges.fold(work, self.places, merge)

    def stops(
        self,
        *,
        thresholds: Sequence[float] | Array = (),
        rows: Sequence[float] | Array = (),
        weight: Sequence[float] | Array = (),
        positives: Sequence[float] | Array = (),
        every: bool = False,
    ) -> Stops:
        """The stops at these thresholds, and on either side of where these totals are reached.

        Others come with them, depending on how the scores were divided: look up, do not list.
        """
        wanted = [np.asarray(each, np.float64) for each in (thresholds, rows, weight, positives)]
        names = amounts_of(self.whole)

        def of_range(table: ScoreTable, place: Place) -> Array:
            at = np.arange(len(table.score)) if every else _places(table, place, *wanted)
            sides = [
                table.down_to(name, side, at) + place.above[name][side]
                for name in names
                for side in (False, True)
            ]
            return np.array([table.score[at], next_scores(table, place, at), *sides])

        nobody = np.array([[math.inf], [self.highest], *[[0.0]] * (2 * len(names))])
        found = np.concatenate([nobody, *self.collect(of_range)], axis=1)
        sides = {name: (found[2 * i + 2], found[2 * i + 3]) for i, name in enumerate(names)}
        return Stops(found[0], found[1], sides)


def _extent(table: ScoreTable, _: None) -> Extent:
    totals = {name: (total(a, None), total(b, None)) for name, (a, b) in table.sides.items()}
    totals |= {name: totals[table.stored_as(name)] for name in ("weight", "square")}
    return Extent(len(table.score), float(table.score[0]), float(table.score[-1]), totals)


def next_scores(table: ScoreTable, place: Place, at: Array) -> Array:
    last = len(table.score) - 1
    return np.where(at < last, table.score.take(at + 1, mode="clip"), place.next_score)


def _reaching(amounts: Array, targets: Array) -> Array:
    """Where the running total first reaches each target. Only the stretches that matter are run."""
    starts = np.arange(0, len(amounts), _STRETCH)
    before = np.concatenate([[0.0], np.cumsum(np.add.reduceat(amounts, starts))])
    stretches = (np.searchsorted(before, targets) - 1).clip(0, len(starts) - 1)
    found = np.zeros(len(targets), np.int64)
    for stretch in np.unique(stretches).tolist():
        running = before[stretch] + np.cumsum(amounts[starts[stretch] :][:_STRETCH])
        inside = stretches == stretch
        found[inside] = starts[stretch] + np.searchsorted(running, targets[inside])
    return found


def _places(
    table: ScoreTable, place: Place, thresholds: Array, rows: Array, weight: Array, positives: Array
) -> Array:
    last = len(table.score) - 1
    found = [np.array([last]), count_at_or_above(table.score, thresholds) - 1]
    for amount, targets in (("rows", rows), ("weight", weight)):
        if len(targets):
            negative, positive = table.side(amount, False), table.side(amount, True)
            left = targets - sum(place.above[amount])
            if positive.dtype == bool:
                found.append(np.ceil(left).astype(np.int64) - 1)
            else:
                found.append(_reaching(negative + positive, left))
    if len(positives) and len(table.steps):
        reached = table.down_to("weight", True, table.steps) + place.above["weight"][True]
        found.append(table.steps.take(np.searchsorted(reached, positives), mode="clip"))
    near = np.concatenate(found)[:, None] + np.array([-1, 0, 1])
    return np.unique(near.clip(0, last))


EVERY_THRESHOLD_UP_TO = 1000
TENTHS = np.arange(1, 11) / 10


def outline(
    ranking: Ranking, thresholds: Array, marked: list[float], around: float | None = None
) -> tuple[Stops, Array]:
    """Stops that answer for `thresholds`, and which of them to draw.

    Those drawn are spread over the rows and the positives, are closer at the top of the list and
    `around` a number of rows, and include the `marked` thresholds.
    """
    if ranking.distinct <= EVERY_THRESHOLD_UP_TO:
        stops = ranking.stops(every=True)
        return stops, np.arange(1, len(stops.score))
    rows, positives = sum(ranking.whole["rows"]), ranking.whole["weight"][True]
    offsets = np.geomspace(1, rows, 60)
    nearby = [] if around is None else [around - offsets, around + offsets]
    by_rows = np.concatenate([np.linspace(0, rows, 201), offsets, *nearby]).round().clip(1, rows)
    by_positives = np.linspace(0, positives, 151)[1:] * (1 - NUDGE)
    stops = ranking.stops(
        thresholds=np.concatenate([thresholds, marked]),
        rows=by_rows,
        positives=by_positives,
        weight=TENTHS * sum(ranking.whole["weight"]),
    )
    drawn = np.concatenate(
        [
            np.searchsorted(stops.both("rows"), by_rows),
            np.searchsorted(stops.tp, by_positives),
            stops.at_threshold(marked),
        ]
    )
    return stops, np.unique(drawn.clip(1, len(stops.score) - 1))

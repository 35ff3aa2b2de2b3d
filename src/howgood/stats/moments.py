"""Means over rows, and how far the sampled units move them."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import (
    Array,
    Block,
    Centred,
    Column,
    by_tick,
    dot,
    row_count,
    row_weight,
    sums_by,
    times,
    total,
)
from howgood.data.dataset import Dataset, added, side_by_side
from howgood.stats.streaks import in_time

_ROWS_WITHOUT_SKEW = 100_000
_TICKS_AS_ROWS = 100
_EVEN = 1e-3


class Spread(NamedTuple):
    """Sums of the 2nd, 3rd and 4th powers of each unit's influence on an estimate."""

    second: float
    third: float
    fourth: float
    degrees: float = math.inf
    """Of freedom. Only groups and times limit them."""
    largest: float | None = None
    """The greatest influence, where the same pass found it."""

    @property
    def even(self) -> bool:
        """Whether so many units share the variance that no one of them matters."""
        return self.fourth <= _EVEN * self.second * self.second


class OfRows(NamedTuple):
    """The spread of an influence as if the rows were independent, and its total at each tick."""

    spread: Spread
    by_tick: Array | None = None


@dataclass(frozen=True, eq=False)
class Mean:
    """A mean over the rows. Called on a block, it gives each row's influence on that mean."""

    values: Column
    value: float
    weight: float
    of_rows: OfRows | None = None
    """Known where it could be had in the same pass as the mean."""
    rival: "Rival | None" = field(default=None, repr=False)
    by_tick: Array | None = field(default=None, repr=False)
    """Its influence's totals, where the same pass gave them."""
    same_as: "Blend | None" = field(default=None, repr=False)
    """Its influence, from one that other means share."""

    def __call__(self, block: Block) -> Array:
        centred: Array = self.values(block) - self.value
        centred *= 1 / self.weight
        return centred


class Rival(NamedTuple):
    """A baseline's mean, with what the model's pass found of its influences."""

    mean: Mean
    second: float
    product: float
    """Of its influence and the model's, summed over the rows."""


@dataclass(frozen=True)
class Blend:
    """The influence on a sum of multiples of estimates."""

    parts: tuple[tuple[float, Column], ...]

    def __call__(self, block: Block) -> Array:
        (factor, first), *rest = terms_of(self)
        found: Array = first(block) * factor
        for factor, other in rest:
            found += other(block) * factor
        return found

    @property
    def value(self) -> float:
        """The sum itself, so far as it is made of means."""
        return sum(factor * each.value for factor, each in self.parts if isinstance(each, Mean))


def blend(*parts: tuple[float, Column]) -> Blend:
    flat = (
        (factor * inner, each)
        for factor, part in parts
        for inner, each in (part.parts if isinstance(part, Blend) else [(1.0, part)])
    )
    return Blend(tuple(flat))


@dataclass(frozen=True)
class Apart:
    """The influence on a difference. It is exactly 0 where the two are the same."""

    first: Column
    second: Column

    def __call__(self, block: Block) -> Array:
        apart: Array = self.first(block) - self.second(block)
        return apart


def terms_of(influence: Column, factor: float = 1.0) -> list[tuple[float, Column]]:
    """The columns that an influence is a sum of multiples of."""
    match influence:
        case Blend(parts) | Mean(same_as=Blend(parts)):
            return [term for inner, part in parts for term in terms_of(part, factor * inner)]
        case Mean(values, value, weight):
            return [(factor / weight, Centred(values, value))]
        case Apart(first, second):
            terms = terms_of(first, factor) + terms_of(second, -factor)
            if len(terms) == 2:  # more would not cancel exactly
                return terms
    return [(factor, influence)]


def mean_of(data: Dataset, values: Column) -> Mean:
    summed = data.summed(lambda block: total(values(block), row_weight(block)))
    return Mean(values, float(summed) / data.size.weight, data.size.weight)


def spread_of(data: Dataset, influence: Column) -> Spread:
    """Allows for weights, groups, time and set shares of the classes."""
    if data.stratified:
        return _spread_of(data, _within_classes(data, influence))._replace(largest=None)
    return _spread_of(data, influence)


def _spread_of(data: Dataset, influence: Column) -> Spread:
    if data.grouped:
        parts = data.group_sums(terms_of(influence), lambda totals: powers(totals, None))
        spread = Spread(*np.sum(parts, axis=0).tolist())._replace(degrees=data.size.degrees)
        if not data.timed:
            return spread
    rows = of_rows(data, influence)
    spread = spread if data.grouped else rows.spread
    if rows.by_tick is None or not spread.second:
        return spread
    weights, size = data.weight_by_tick, data.size
    found = in_time(spread.second, rows.spread.second, rows.by_tick, weights, size)
    scale = found.value / spread.second
    if not scale > 1:
        return spread._replace(degrees=found.degrees)
    # It is as skewed as the ticks' totals would be, were they so many times fewer and independent.
    second, third, _ = powers(rows.by_tick, None)
    growth = found.value / second
    most = found.value * math.sqrt(found.value)  # as if one unit held all the variance
    third = min(max(third * growth * growth, -most), most)
    return Spread(found.value, third, spread.fourth * scale * scale, found.degrees, spread.largest)


def _within_classes(data: Dataset, influence: Column) -> Column:
    def of_block(block: Block) -> list[Array]:
        side, weight = block["stratum"].view(np.uint8), row_weight(block)
        return [sums_by(side, each, 2) for each in (times(influence(block), weight), weight)]

    means = np.divide(*data.summed(of_block))
    return lambda block: influence(block) - means.take(block["stratum"].view(np.uint8))


def of_rows(data: Dataset, influence: Column) -> OfRows:
    if known := _known(influence, data) or _by_ticks_alone(influence, data):
        return known

    def of_block(block: Block) -> tuple[Array, float]:
        values, count = times(influence(block), block.get("weight")), row_count(block)
        ticks = by_tick(block)(times(values, count)) if "tick" in block else ()
        return np.concatenate([powers(values, count), ticks]), float(values.max())

    sums, largest = data.fold(of_block, side_by_side(added, np.max))
    second, third, fourth = sums[:3].tolist()
    return OfRows(
        Spread(second, third, fourth, largest=float(largest)), sums[3:] if data.timed else None
    )


def _known(influence: Column, data: Dataset) -> OfRows | None:
    """Without a pass: a mean's, or that of its blend with its rival where skew is negligible."""
    if isinstance(influence, Mean):
        return influence.of_rows
    if not isinstance(influence, Blend) or data.size.rows < _ROWS_WITHOUT_SKEW:
        return None
    match influence.parts:
        case (ours, Mean(of_rows=OfRows() as own, rival=Rival() as rival)), (theirs, other):
            if other is not rival.mean or not own.spread.even:
                return None
            apart = ours * ours * own.spread.second + theirs * theirs * rival.second
            second = apart + 2 * ours * theirs * rival.product
            if not second > 1e-5 * apart:  # the two are so alike that rounding is all that is left
                return None
            return OfRows(Spread(second, 0.0, 0.0), _blended_ticks(influence))
    return None


def _blended_ticks(influence: Blend) -> Array | None:
    ticks = [each.by_tick if isinstance(each, Mean) else None for _, each in influence.parts]
    if any(each is None for each in ticks):
        return None
    return np.asarray(np.array([factor for factor, _ in influence.parts]) @ np.array(ticks))


def _by_ticks_alone(influence: Column, data: Dataset) -> OfRows | None:
    """Among so many rows and times, little is lost by taking each tick as one row."""
    if not isinstance(influence, Blend) or data.size.rows < _ROWS_WITHOUT_SKEW or not data.timed:
        return None
    own = [each.of_rows for _, each in influence.parts if isinstance(each, Mean) and each.of_rows]
    ticks = _blended_ticks(influence)
    if ticks is None or np.count_nonzero(data.weight_by_tick) < _TICKS_AS_ROWS:
        return None
    even = all(each.spread.even for each in own)
    return OfRows(Spread(float(ticks @ ticks), 0.0, 0.0), ticks) if even else None


def extremes(data: Dataset, values: Column) -> tuple[float, float]:
    """The least and the greatest value."""

    def ends(block: Block) -> tuple[float, float]:
        found = values(block)
        return float(found.min()), float(found.max())

    return data.fold(ends, widest)


def widest(spans: list[tuple[float, float]]) -> tuple[float, float]:
    least, greatest = zip(*spans, strict=True)
    return float(np.min(least)), float(np.max(greatest))


def powers(values: Array, count: Array | None) -> tuple[float, float, float]:
    squares = values * values
    counted = times(squares, count)
    return float(counted.sum()), dot(counted, values), dot(counted, squares)

"""Heavy tails: a sample usually lacks the rare large losses, so a mean must allow for one more."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array, Block, Column, largest, row_count, times, total
from howgood.data.dataset import Dataset
from howgood.stats.intervals import critical
from howgood.stats.moments import Mean, Spread, spread_of, terms_of

_MOST_IN_A_TAIL = 200
_STEEPEST = 1.5
_STRONG_SKEW = 0.7


class Tail(NamedTuple):
    steepness: float
    """The logarithm of how many times the largest loss the next may be, by Hill's estimate."""
    endless: bool
    """Whether they clearly grow too fast to have a mean, and one holds most of the variance."""
    largest: float
    """The greatest influence of a unit."""


def _largest_influences(data: Dataset, influence: Column, most: int) -> tuple[Array, int]:
    """Those of the rows or groups, greatest first, and how many are above 0."""

    def top(values: Array, count: Array | None = None) -> tuple[Array, float]:
        above, at = total(values > 0, count), largest(values, most, -math.inf)
        at = at[np.argsort(-values[at])[:most]]
        repeats = 1 if count is None else np.minimum(count[at], most).astype(np.intp)
        return np.repeat(values[at], repeats)[:most], above

    def of_rows(block: Block) -> tuple[Array, float]:
        return top(times(influence(block), block.get("weight")), row_count(block))

    def merged(parts: list[tuple[Array, float]]) -> tuple[Array, float]:
        values, above = zip(*parts, strict=True)
        return np.sort(np.concatenate(values))[::-1][:most], sum(above)

    if data.grouped:
        parts = data.group_sums(terms_of(influence), lambda totals: top(totals[totals != 0]))
    else:
        parts = [data.fold(of_rows, merged)]
    values, above = merged(parts)
    return values, round(above)


def largest_influence(data: Dataset, influence: Column) -> float:
    if data.grouped:
        return float(_largest_influences(data, influence, 1)[0].max(initial=0.0))
    return data.greatest(lambda rows: times(influence(rows), rows.get("weight")).max())


def is_lopsided(data: Dataset, mean: Mean) -> bool:
    """Whether the values are clearly and strongly skewed."""
    spread, units = spread_of(data, mean), data.size.units
    if not 1e-140 < spread.second < 1e140:
        return False
    skew = abs(spread.third) / spread.second**1.5 * math.sqrt(units)
    return bool(skew > max(_STRONG_SKEW, 1.7 * math.sqrt(6 / units)))


def tail_of(data: Dataset, loss: Mean, spread: Spread, least: Callable[[], float]) -> Tail | None:
    """None where one more large loss could not matter. It is at `least` so many times the mean."""
    if spread.even or not 1e-140 < spread.second < 1e140:
        return None
    if math.sqrt(spread.second) < 1e-10 * abs(loss.value):  # the losses differ by rounding alone
        return None
    units = data.size.units
    most = min(round(math.sqrt(units)), _MOST_IN_A_TAIL)
    influences, above = _largest_influences(data, loss, most + 1)
    # The jackknife's pseudo-values, which for plain rows are the losses themselves.
    losses = loss.value + units * influences
    if not len(losses) or losses[0] <= 0:
        return None
    logs = np.log(losses[losses > 1e-9 * losses[0]])

    def hill(count: int) -> float:
        count = min(count, len(logs) - 1)
        return float(logs[:count].mean() - logs[count]) if count > 0 else 0.0

    # Where most losses are next to nothing, only those above the mean say how the tail runs.
    steepness = min(hill(round(math.sqrt(8 * above))), _STEEPEST)
    if (floor := least() * loss.value) > losses[0]:
        steepness = max(steepness, math.log(floor / losses[0]))
    clearly = 1 + 3 / math.sqrt(most)
    endless = units >= 10 and min(hill(most), hill(math.ceil(most / 3))) > clearly
    greatest = float(influences[0])
    return Tail(steepness, endless and 2 * greatest * greatest > spread.second, greatest)


def reach_with(unseen: float, spread: Spread, units: float, level: float) -> float:
    """How far above the mean its bound is, given one more unit that far above it.

    The Bayesian bootstrap's first three moments are fitted by a Pearson III curve.
    """
    count = units + 1
    shift = unseen / count
    seen = spread.second * units * units
    second = seen + units * shift * shift + (unseen - shift) * (unseen - shift)
    error = math.sqrt(second / (count * (count + 1)))
    if not 1e-90 < error < 1e90:
        return 0.0
    third = spread.third * units**3 - 3 * shift * seen - units * shift**3 + (unseen - shift) ** 3
    skew, z = 2 * third / (count * (count + 1) * (count + 2)) / error**3, critical(level)
    if abs(skew := min(max(skew, -2.0), 2.0)) > 1e-5:
        z = 2 / skew * ((1 + skew * z / 6 - skew * skew / 36) ** 3 - 1)
    return shift + error * z

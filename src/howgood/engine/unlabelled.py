"""Whether the rows without a truth got other outputs than the rest.

Outputs are compared by the share of each side that falls in a class, or below a quantile. Shares
are bounded, so heavy tails and infinite scores do no harm, and a change of spread shows too.
"""

import math
from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array, Block, Column, column_of, row_weight, sums_by
from howgood.data.dataset import Dataset
from howgood.data.rows import Model, Setup
from howgood.stats.intervals import critical
from howgood.stats.moments import Mean, spread_of
from howgood.stats.quantiles import NUDGE, Quantiles
from howgood.wording import percent, quoted

FALSE_ALARMS = 0.03
LEAST_EFFECT = 0.2
"""Cohen's h, his "small" effect: 50% against 60%, or 2% against 6%."""
LEAST_GAP = 0.02
_CUTS = (0.1, 0.3, 0.5, 0.7, 0.9)


class _Reading(NamedTuple):
    """One output as codes from 0. Those of numbers are in order, and have no `classes`."""

    noun: str
    code: Column
    codes: int
    classes: tuple[str, ...] = ()
    ends: tuple[str, str] = ("low", "high")

    @property
    def tests(self) -> int:
        return len(self.classes) or self.codes // 2

    def shares(self, data: Dataset) -> Array:
        """Of each class, or up to each code."""
        code, codes = self.code, self.codes
        sums = data.summed(lambda rows: sums_by(code(rows), row_weight(rows), codes))
        shares: Array = (sums if self.classes else np.cumsum(sums)) / sums.sum()
        return shares.round(12)

    def within(self, at: int) -> Column:
        code, inside = self.code, np.equal if self.classes else np.less_equal
        return lambda block: inside(code(block), at).astype(np.float64)

    def in_words(self, at: int, theirs: float, ours: float) -> str:
        if self.classes:
            where = f"are predicted as {quoted(self.classes[at])}"
        elif theirs > ours:
            where = f"have a {self.noun} in a {self.ends[0]} range"
        else:
            where, theirs, ours = (
                f"have a {self.noun} in a {self.ends[1]} range",
                1 - theirs,
                1 - ours,
            )
        return f"{percent(theirs)} {where}, against {percent(ours)} of the rest"


def with_outputs(unlabelled: Dataset, model: Model) -> Dataset:
    keys = model.keys
    own = unlabelled.only({"truth", "weight", "count", "group", *keys})
    return own.where(lambda rows: ~reduce(np.logical_or, (np.isnan(rows[k]) for k in keys)))


def difference(rest: Dataset, unlabelled: Dataset, model: Model, setup: Setup) -> str | None:
    """The widest gap that is both large and beyond chance, in words."""
    found = _widest_gap(rest, unlabelled, model, setup)
    if found and rest.weighted and not unlabelled.weighted:
        # The weights may undo how rows were picked for a truth, or have nothing to do with that.
        return _widest_gap(rest.only(rest.keys - {"weight"}), unlabelled, model, setup)
    return found and f"{found}, by weight" if rest.weighted else found


def _widest_gap(rest: Dataset, unlabelled: Dataset, model: Model, setup: Setup) -> str | None:
    readings = list(_readings(rest, model, setup))
    level = 1 - FALSE_ALARMS / sum(each.tests for each in readings)
    gaps = []
    for reading in readings:
        theirs, ours = reading.shares(unlabelled), reading.shares(rest)
        large = (np.abs(theirs - ours) >= LEAST_GAP) & (_effect(theirs, ours) >= LEAST_EFFECT)
        gaps += [(reading, at, theirs[at], ours[at]) for at in np.flatnonzero(large)[::-1].tolist()]
    for reading, at, theirs, ours in sorted(gaps, key=lambda gap: -round(abs(gap[2] - gap[3]), 9)):
        if _beyond_chance(rest, unlabelled, reading.within(at), theirs, ours, level):
            return reading.in_words(at, float(theirs), float(ours))
    return None


def _readings(rest: Dataset, model: Model, setup: Setup) -> Iterator[_Reading]:
    classes, key = setup.classes, model.prediction
    if model.score:
        found = _by_quantile("score", column_of(model.score), rest)
        yield found._replace(ends=found.ends[::-1]) if model.lower_is_positive else found
    if key and not classes:
        yield _by_quantile("prediction", column_of(key), rest)
    elif key:
        yield _Reading("", lambda rows: rows[key].astype(np.intp), len(classes), classes)
    if scored := {at: key for at, key in enumerate(model.class_scores) if key}:
        places = np.array([*scored])

        def scores(block: Block) -> Array:
            return np.array([block[key] for key in scored.values()])

        yield _by_quantile("top score", lambda rows: scores(rows).max(axis=0), rest)
        if not key:
            yield _Reading("", lambda rows: places[scores(rows).argmax(0)], len(classes), classes)


def _by_quantile(noun: str, values: Column, rest: Dataset) -> _Reading:
    """A value that equals a cut has a code of its own, as many may be tied there."""
    cuts = set(Quantiles(rest, values).at([share - NUDGE for share in _CUTS]))

    def code(block: Block) -> Array:
        found = values(block)
        codes = np.zeros(len(found), np.uint8)
        for cut in cuts:
            codes += found >= cut
            codes += found > cut
        return codes

    return _Reading(noun, code, 2 * len(cuts) + 1)


def _effect(first: Array, second: Array) -> Array:
    angles: Array = 2 * np.abs(np.arcsin(np.sqrt(first)) - np.arcsin(np.sqrt(second)))
    return angles


def _beyond_chance(
    rest: Dataset, unlabelled: Dataset, within: Column, theirs: Array, ours: Array, level: float
) -> bool:
    """How far rows move together is learnt from the rest: the others may lack a group or a time."""
    size, other = rest.size, unlabelled.size
    spread = spread_of(rest, Mean(within, float(ours), size.weight))
    alone, other_alone = (each.square / each.weight**2 for each in (size, other))
    # These variances are in units of one row's, so that they hold at any share.
    seen = 1 / size.units
    if 0 < ours < 1 and size.varies:
        seen = spread.second * size.bessel / float(ours * (1 - ours))
    fewer = size.units / other.units if other.groups else size.rows / other.rows
    variance = alone + other_alone + max(seen - alone, 0.0) * (1 + fewer)
    pooled = (ours * other_alone + theirs * alone) / (alone + other_alone)
    # Near a share of 0, the first overstates a rise and the second a fall.
    gap = min(abs(theirs - ours) / np.sqrt(pooled * (1 - pooled)), _effect(theirs, ours))
    return bool(gap > critical(level, spread.degrees) * math.sqrt(variance))

"""One range of scores, tallied by distinct score."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from howgood.data.blocks import Array, run_starts

_STRIDE = 1 << 7
_STANDS_IN = {"square": "weight", "weight": "rows"}


class Entries(NamedTuple):
    """Scores to be ranked, and the amounts that each carries.

    Left out, "rows" is 1, "weight" is "rows" and "square" is "weight".
    """

    score: Array
    positive: Array
    amounts: dict[str, Array]


class Mark(NamedTuple):
    """A value for the negatives at every score, and for the positives at scores that have any."""

    negative: Array
    positive: Array
    between: Array | None = None
    """If given, for each run of scores without positives; `negative` is then for the others."""


Marks: TypeAlias = dict[str, Mark]


class Origin(NamedTuple):
    """Where the sorted entries came from. `runs` counts the entries at each score, if any tie."""

    order: Array
    positive: Array
    runs: Array | None


@dataclass(frozen=True)
class ScoreTable:
    """Distinct scores, descending. `sides` holds each amount's (negative, positive) totals."""

    score: Array
    sides: dict[str, tuple[Array, Array]]
    origin: Origin | None = None
    steps: Array = field(init=False)
    """Positions of the scores that have a positive. Every ranking metric changes only there."""

    def __post_init__(self) -> None:
        found = self.sides["rows"][True]
        object.__setattr__(
            self, "steps", np.flatnonzero(found if found.dtype == bool else found > 0)
        )

    def stored_as(self, amount: str) -> str:
        while amount not in self.sides:
            amount = _STANDS_IN[amount]
        return amount

    def side(self, amount: str, positive: bool) -> Array:
        return self.sides[self.stored_as(amount)][positive]

    def down_to(self, amount: str, positive: bool, places: Array) -> Array:
        """The total from the top of this table down to each place, that place included.

        The places ascend.
        """
        values = self.side(amount, positive)
        if values.dtype == bool:
            # One row a score, so the positions of the positives give every count.
            if places is self.steps:
                found = np.arange(1.0, len(places) + 1)
            else:
                found = np.searchsorted(self.steps, places, side="right").astype(np.float64)
            return found if positive else places - found + 1
        if positive and places is self.steps:
            return np.cumsum(values.take(places))
        if 0 < 4 * len(places) < len(values):
            # Plain sums are several times quicker than a running one.
            starts = np.concatenate([[0], places[:-1] + 1])
            return np.cumsum(np.add.reduceat(values[: places[-1] + 1], starts))
        return np.cumsum(values).take(places)

    def at_steps(self, amount: str, positive: bool) -> Array:
        values = self.side(amount, positive)
        if values.dtype == bool:
            return np.full(len(self.steps), float(positive))
        return values.take(self.steps)

    def spread(self, marks: Sequence[Mark]) -> Array:
        """For each entry, in sorted order, the values of these marks as one item."""
        assert self.origin is not None
        negative, positive, between = (_as_items(each) for each in zip(*marks, strict=True))
        runs, values = self.origin.runs, negative
        if len(between):
            values = np.repeat(between, np.diff(self.steps, prepend=0, append=len(self.score)))
        if runs is None:
            values[self.steps] = positive
            return values
        if len(between):
            values[self.steps] = negative
        values = np.repeat(values, runs)
        at = np.flatnonzero(self.origin.positive)
        step_of_entry = np.searchsorted(np.cumsum(runs).take(self.steps), at, side="right")
        values[at] = positive.take(step_of_entry)
        return values


def _as_items(columns: Sequence[Array | None]) -> Array:
    """Side by side, so that each row of them moves in one step."""
    item = np.complex128 if len(columns) == 2 else np.dtype((np.void, 8 * len(columns)))
    filled = [np.zeros(0) if each is None else each for each in columns]
    return np.stack(filled, axis=1, dtype=np.float64).view(item)[:, 0]


def count_at_or_above(score: Array, thresholds: Array) -> Array:
    """How many of some descending scores are at or above each threshold."""
    if len(score) <= 16 * _STRIDE:
        return len(score) - np.searchsorted(score[::-1], thresholds)
    # Most thresholds lie outside their range, and searchsorted would copy them all to reverse them.
    found = np.where(thresholds <= score[0], len(score), 0)
    inside = np.flatnonzero((thresholds <= score[0]) & (thresholds > score[-1]))
    wanted, firsts = thresholds[inside], score[::_STRIDE]
    start = (len(firsts) - 1 - np.searchsorted(firsts[::-1], wanted)) * _STRIDE
    near = score.take(start[:, None] + np.arange(_STRIDE), mode="clip")
    found[inside] = start + (near >= wanted[:, None]).sum(axis=1)
    return found


def tally(entries: Entries, order: Array | None = None) -> ScoreTable:
    """Tally entries that are already in descending order. Their amounts are used up."""
    score, positive, amounts = entries
    sides = {}
    for name, amount in amounts.items():
        of_positives = amount * positive
        sides[name] = (np.subtract(amount, of_positives, out=amount), of_positives)
    # Comparing, not subtracting, sees that equal infinities are tied.
    changes = score[1:] != score[:-1]
    runs = None
    if changes.all():
        sides.setdefault("rows", (~positive, positive))
    else:
        starts = run_starts(changes)
        runs = np.diff(starts, append=len(score))
        score = score.take(starts)
        for name, (first, second) in sides.items():
            sides[name] = (np.add.reduceat(first, starts), np.add.reduceat(second, starts))
        if "rows" not in sides:
            positives = _true_in_runs(positive, starts)
            sides["rows"] = (runs - positives, positives)
    return ScoreTable(score, sides, None if order is None else Origin(order, positive, runs))


def _true_in_runs(flags: Array, starts: Array) -> Array:
    """Whichever is shorter, the runs or the true flags, is looked up in the other."""
    at = np.flatnonzero(flags)
    if len(starts) < len(at):
        return np.diff(np.searchsorted(at, starts), append=len(at)).astype(np.float64)
    runs = np.searchsorted(starts, at, side="right") - 1
    return np.bincount(runs, minlength=len(starts)).astype(np.float64)

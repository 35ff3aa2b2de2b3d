"""The truths of some whole series, and what was known of them at any cutoff."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array, Block, run_starts

_ON_A_STEP = 0.1
"""A cutoff this near a step, as a share of one, is on it: months differ in length."""


class Origins(NamedTuple):
    """Where forecasts start from, for each run of rows that share that."""

    last: Array
    """The place of the last truth known then; before the series' start where there is none."""
    seen: Array
    """How many truths were known."""
    on_time: Array | bool
    """Whether the last is of the last step known, and not of an earlier one."""
    ahead: Array | int
    """For each row."""
    runs: Array | None = None
    """Their lengths; None where each row is one."""

    def by_row(self, values: Array) -> Array:
        return values if self.runs is None else np.repeat(values, self.runs)


def _last_up_to(values: Array, limits: Array, guess: Array) -> Array:
    """`searchsorted(values, limits, "right") - 1`, which is quick where the guess is right."""
    wrong = values.take(guess, mode="clip") > limits
    wrong |= values.take(guess + 1, mode="clip") <= limits
    if len(at := np.flatnonzero(wrong)):
        guess[at] = np.searchsorted(values, limits[at], side="right") - 1
    return guess


class Known:
    """Each truth once, in order of series and time. Of several, that of the first block is kept."""

    def __init__(self, blocks: Sequence[Block], step: float) -> None:
        series, time, truth = (
            np.concatenate([block[key] for block in blocks]) if blocks[1:] else blocks[0][key]
            for key in ("series", "time", "truth")
        )
        self.step, self.lowest, self.earliest = step, int(series.min()), float(time.min())
        # One integer holds the series and, as finely as is left room for, the time.
        self._bits = 62 - (int(series.max()) - self.lowest).bit_length()
        spare = self._bits - 1 - math.frexp(float(time.max()) - self.earliest)[1]
        self._scale = math.ldexp(1.0, min(spare, 1000))
        self.keys = self._key(series, time)
        self.given, self.places = truth, np.arange(len(truth))
        """For each row of the blocks: its truth, and that truth's place."""
        self.sources = self.places
        """For each place, the row that it is from."""
        if not (self.keys[1:] > self.keys[:-1]).all():
            order = np.argsort(self.keys, kind="stable")
            self.keys, self.places, ranks = self.keys.take(order), np.empty_like(order), self.places
            if not (is_new := np.concatenate([[True], self.keys[1:] != self.keys[:-1]])).all():
                self.keys, ranks = self.keys.compress(is_new), np.cumsum(is_new) - 1
            self.places[order] = ranks
            self.sources = order if len(order) == len(self.keys) else order.compress(is_new)
            series, time, truth = (each.take(self.sources) for each in (series, time, truth))
        self.series, self.time, self.truth = series, time, truth
        self.starts = run_starts(series[1:] != series[:-1])
        self.lengths = np.diff(self.starts, append=len(series))
        self.start = np.repeat(self.starts, self.lengths)
        """For each place, the first of its series."""
        # Each spacing is rounded by itself, so months and changes of the clocks add up to nothing.
        spacings = np.empty(len(time))
        np.subtract(time[1:], time[:-1], out=spacings[1:])
        spacings[self.starts] = step
        self.gapless = bool(spacings.max() / step < 1.5)
        """Then a step is a place, and nothing need be searched for."""
        self.steps = np.arange(len(time))
        if not self.gapless:
            spacings /= step
            self.steps = np.cumsum(np.clip(np.rint(spacings), 1, 1e12).astype(np.int64))

    def _key(self, series: Array, time: Array) -> Array:
        offsets = time - self.earliest
        offsets *= self._scale
        keys: Array = np.subtract(series, self.lowest, dtype=np.int64)
        keys <<= self._bits
        keys += np.maximum(offsets, -1, out=offsets).astype(np.int64)
        return keys

    def by_steps(self, places: Array, ahead: Array | int) -> Origins:
        if self.gapless:
            last = np.maximum(places - ahead, -1)
            return Origins(last, last + 1 - self.start.take(places), True, ahead)
        wanted = self.steps.take(places) - ahead
        last = _last_up_to(self.steps, wanted, places - ahead)
        return Origins(
            last, last + 1 - self.start.take(places), self.steps.take(last) == wanted, ahead
        )

    def by_cutoffs(self, places: Array, rows: Block) -> Origins:
        """The rows of one cutoff mostly stand together, and then it is looked up once."""
        series, cutoff = rows["series"], rows["cutoff"]
        firsts = run_starts((cutoff[1:] != cutoff[:-1]) | (series[1:] != series[:-1]))
        runs, cutoff, own = np.diff(firsts, append=len(places)), cutoff[firsts], places[firsts]
        guess = own - np.minimum((self.time.take(own) - cutoff) / self.step + 0.5, 1e12).astype(int)
        last = _last_up_to(self.keys, self._key(series[firsts], cutoff), guess)
        following = self.steps.take(last + 1)
        count = last + 1 - self.start.take(own)
        gap = np.where(count > 0, following - self.steps.take(last), 1e12)
        to_next = np.ceil((self.time.take(last + 1) - cutoff) / self.step - _ON_A_STEP)
        to_next = np.clip(to_next, 1, gap).astype(np.int64)
        ahead = self.steps.take(places) - np.repeat(following - to_next, runs)
        return Origins(last, count, to_next == gap, ahead, runs)

    def earlier(self, places: Array, steps: Array | int) -> tuple[Array, Array]:
        """The places exactly so many steps before these, and whether the series has them."""
        found: Array = places - steps
        if self.gapless:
            exists = found >= self.start.take(places)
            return np.maximum(found, 0, out=found), exists
        wanted, found = self.steps.take(places) - steps, np.maximum(found, 0)
        if len(at := np.flatnonzero(self.steps.take(found) != wanted)):
            found[at] = np.searchsorted(self.steps, wanted[at])
            found[at[self.steps.take(found[at]) != wanted[at]]] = -1
        return found, found >= self.start.take(places)

    def running_means(self) -> Array:
        """For each place, the mean of its series up to there."""
        first = np.repeat(self.truth[self.starts], self.lengths)
        sums: Array = self.truth - first
        # Each series starts the sum afresh, or a huge one would swamp the digits of the next.
        sums[self.starts[1:]] = -np.add.reduceat(sums, self.starts)[:-1]
        np.cumsum(sums, out=sums)
        sums -= np.repeat(sums[self.starts], self.lengths)
        sums /= np.arange(1, len(sums) + 1) - self.start
        sums += first
        return sums

    def mean_changes(self, up_to: Array, lag: int) -> Array:
        """For each series, the mean absolute change over `lag` steps up to a place; or NaN."""
        counts = np.maximum(up_to + 1 - self.starts, 0)
        which = np.repeat(np.arange(len(counts)), counts)
        places = np.arange(len(which)) + np.repeat(self.starts - np.cumsum(counts) + counts, counts)
        before, exists = self.earlier(places, lag)
        changes = np.where(exists, abs(self.truth.take(places) - self.truth.take(before)), 0.0)
        sums, pairs = (np.bincount(which, each, len(counts)) for each in (changes, exists))
        found: Array = sums / pairs
        return found

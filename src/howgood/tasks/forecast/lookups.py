"""Give each row the naive forecasts that could have been made at its cutoff."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array, Block, length, run_starts, total
from howgood.stats.clock import Clock
from howgood.tasks.forecast.faults import Fault, disagreeing, late_cutoff, made_twice, misfit
from howgood.tasks.forecast.known import Known, Origins

AHEAD, TOO_EARLY = "steps ahead", "before the first forecast"
"""Keys of the columns that are added, besides each naive forecast's name."""


class Seen(NamedTuple):
    """What a block showed."""

    faults: list[Fault]
    nearest: int = 0
    furthest: int = 0
    series: Array = np.zeros(0, np.int32)
    scales: Array = np.zeros(0)
    """For MASE: 0 for a series that is flat, and NaN for one that is too short."""
    noise: float = 0.0
    """The sum, over the rows, of 1 over the number of truths that the known mean rests on."""


@dataclass(frozen=True, kw_only=True)
class Lookups:
    """Called on some whole series, and the rows of those series in the other tables."""

    step: float
    clock: Clock
    horizon: int | None
    season: int | None
    """The one to try, which need not be the one that was named."""
    lag: int
    """Of the changes that MASE divides by."""
    histories: int
    """So many of the other tables, the first, have every truth of the times that they span."""

    def __call__(self, rows: Block, others: list[Block]) -> tuple[Block, Seen]:
        if "cutoff" in rows and (fault := late_cutoff(rows)):
            return {}, Seen([fault])
        known, blocks = self._known(rows, others)
        places = known.places[-length(rows) :]
        if fault := disagreeing(known, blocks) or made_twice(known, places, rows):
            return {}, Seen([fault])
        origins = self._origins(known, places, rows)
        if fault := misfit(rows, origins.ahead):
            return {}, Seen([fault])
        columns, noise = self._naive(known, places, origins, rows, others)
        nearest, furthest = int(np.min(origins.ahead)), int(np.max(origins.ahead))
        series, scales = self._scales(known, places, origins, rows)
        return columns, Seen([], nearest, furthest, series, scales, noise)

    def of_unscored(self, rows: Block, others: list[Block]) -> tuple[Block, None]:
        """The last of the others has the scored rows. A row that lacks a cutoff is one step on."""
        if "cutoff" in rows:
            usual = rows["time"] - self.step / 2
            rows = rows | {"cutoff": np.where(rows["cutoff"] < rows["time"], rows["cutoff"], usual)}
        if "horizon" in rows:
            rows = rows | {"horizon": np.where(rows["horizon"] >= 1, rows["horizon"], 1.0)}
        known, _ = self._known(rows, others)
        places = known.places[-length(rows) :]
        origins = self._origins(known, places, rows)
        columns = self._naive(known, places, origins, rows, others)[0]
        scored, count = others[-1], int(known.series[-1]) + 1 - known.lowest
        firsts = np.full(count, np.inf)
        np.minimum.at(firsts, scored["series"] - known.lowest, scored["time"])
        own = rows["series"] - known.lowest
        early = (rows["time"] < firsts[own]) & (firsts[own] < np.inf)
        return columns | {TOO_EARLY: early}, None

    def _known(self, rows: Block, others: list[Block]) -> tuple[Known, list[Block]]:
        blocks = [*others, rows]
        return Known([block for block in blocks if length(block)], self.step), blocks

    def _origins(self, known: Known, places: Array, rows: Block) -> Origins:
        if "cutoff" in rows:
            return known.by_cutoffs(places, rows)
        ahead = rows["horizon"].astype(np.int64) if "horizon" in rows else self.horizon or 1
        return known.by_steps(places, ahead)

    def _naive(
        self, known: Known, places: Array, origins: Origins, rows: Block, others: list[Block]
    ) -> tuple[Block, float]:
        last, ahead = origins.last, origins.ahead
        some = recent = origins.seen > 0
        if "cutoff" in rows or "horizon" in rows:
            # A backtest may skip times that the model knew, so an older truth would be unfair.
            recent = some & (origins.on_time | self._spanned(known, last, others))
        columns = {
            "last_value": origins.by_row(_only_where(recent, known.truth.take(last))),
            "mean": origins.by_row(_only_where(some, known.running_means().take(last))),
        }
        if self.season:
            before, exists = known.earlier(
                places, (ahead + (self.season - 1)) // self.season * self.season
            )
            columns["last_season"] = _only_where(exists, known.truth.take(before))
        if not isinstance(ahead, int):
            columns[AHEAD] = np.minimum(ahead, 2**31 - 1).astype(np.int32)
        if "tick" in rows and (self.horizon or 0) + (AHEAD in columns) * 2 > 1:
            if origins.runs is None:
                origin = rows["time"] - (ahead - 0.25) * self.step
            else:
                origin = rows["cutoff"][np.cumsum(origins.runs) - 1]
            ticks = self.clock.at(origin) - (origin < self.clock.first)
            columns["reach"] = rows["tick"] - origins.by_row(ticks)
        return columns, total(some / np.maximum(origins.seen, 1), origins.runs)

    def _spanned(self, known: Known, last: Array, others: list[Block]) -> Array | bool:
        """Whether a history has the truth after this one, so that none between was skipped."""
        if not (size := sum(map(length, others[: self.histories]))):
            return False
        found: Array = known.sources.take(last + 1) < size
        return found

    def _scales(
        self, known: Known, places: Array, origins: Origins, rows: Block
    ) -> tuple[Array, Array]:
        """The rows' series, and how much each changed up to its first cutoff."""
        series = rows["series"]
        starts = run_starts(series[1:] != series[:-1])
        which = np.searchsorted(known.starts, places[starts], side="right") - 1
        up_to = np.full(len(known.starts), -1)
        up_to[which] = np.minimum.reduceat(origins.by_row(origins.last), starts)
        return series[starts], known.mean_changes(up_to, self.lag)[which]


def _only_where(exists: Array, values: Array) -> Array:
    values[np.flatnonzero(~exists)] = np.nan
    return values

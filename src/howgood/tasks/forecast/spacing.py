"""The step between the times of a series, and whether they keep to it."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from howgood.data.blocks import Array, Block, column_of, label_hashes
from howgood.data.dataset import Dataset
from howgood.stats.quantiles import Quantiles
from howgood.wording import plural, significant

FEWEST_GAPS = 3
DAY = 86_400.0
MONTH = 365.2425 / 12 * DAY
_UNITS = {"year": 12 * MONTH, "quarter": 3 * MONTH, "month": MONTH, "week": 7 * DAY, "day": DAY}
_UNITS |= {"hour": 3600.0, "minute": 60.0, "second": 1.0}
_USUAL_SEASONS = {"quarter": 4, "month": 12, "week": 52, "day": 7, "hour": 24}
_SLACK = 0.125
"""Spacings this near count as one, as do days of 23 hours or months of 28 days."""
_SAMPLED = 40_000
"""About so many rows settle the step."""
_FEWEST_SERIES = 20


class Step(NamedTuple):
    """Its length is in seconds for dates. A month's is the mean of the calendar's."""

    length: float
    dates: bool

    @property
    def in_units(self) -> tuple[float, str]:
        """So many of the largest unit that fits, as in (15, "minute")."""
        for unit, seconds in _UNITS.items() if self.dates else ():
            count = self.length / seconds
            if abs(count - round(count)) < 1e-9 * count:
                return round(count), unit
        return self.length, "second" * self.dates

    @property
    def unit(self) -> str:
        """What a number of steps is counted in."""
        count, unit = self.in_units
        return unit if count == 1 and unit else "step"

    @property
    def words(self) -> str:
        count, unit = self.in_units
        return (
            plural(count, unit)
            if unit and count % 1 == 0
            else f"{significant(count)} {unit}s"
            if unit
            else significant(count)
        )

    @property
    def usual_season(self) -> int | None:
        return _USUAL_SEASONS.get(self.unit)


class Spacing(NamedTuple):
    step: Step
    gaps: int
    """How many spacings were seen, between neighbouring times of one series."""
    even: float
    """The share of those that are one step."""
    repeated: float
    """The share of the rows whose series and time another row had already."""
    sample: Block
    """The series and times that were looked at, in order."""
    of_histories: Sequence[Block] = ()
    by_cutoffs: bool = False
    """The step is from each cutoff to its only time."""

    @property
    def regular(self) -> bool:
        return self.gaps >= FEWEST_GAPS and self.even > 0.5


def spacing_of(
    rows: Dataset, others: Sequence[Dataset], histories: int, names: Any, *, dates: bool
) -> Spacing:
    """From some of the series, picked by their `names`, and of long ones the earliest times.

    The first of the `others` are histories.
    """
    kept, latest = _sample(rows, names)

    def of_block(block: Block) -> Block:
        inside = None if kept is None else kept.take(block["series"])
        if latest < math.inf:
            inside = (block["time"] <= latest) & (True if inside is None else inside)
        at: Any = slice(None) if inside is None else np.flatnonzero(inside)
        found = {key: block[key][at] for key in ("series", "time")}
        found["rows"] = block["count"][at] if "count" in block else np.ones(len(found["time"]))
        lead = found["time"] - block["cutoff"][at] if "cutoff" in block else np.zeros(0)
        return _distinct([found]) | {"lead": lead[lead > 0]}

    parts, more = rows.collect(of_block), [_distinct(x.collect(of_block)) for x in others]
    own, leads = _distinct(parts), np.concatenate([part["lead"] for part in parts])
    gaps = _gaps([own, *more])
    length = _commonest(gaps if len(gaps) else leads, dates=dates)
    one_lead = bool(len(leads) and leads.max() < leads.min() * (1 + _SLACK))
    if one_lead and leads.max() < length * (1 - 2 * _SLACK):
        # Each cutoff is a time of the series too, of which the table has only every so many.
        known = _gaps(more) if more else leads
        length = _commonest(known if len(known) else leads, dates=dates)
    by_cutoffs = one_lead and abs(leads.max() / length - 1) <= _SLACK
    found = _at(Step(length, dates), own, gaps)
    return found._replace(of_histories=more[:histories], by_cutoffs=by_cutoffs)


def spacing_in(sample: Block, *, dates: bool) -> Spacing:
    """Of one table alone."""
    gaps = gaps_in(sample)
    return _at(Step(_commonest(gaps, dates=dates), dates), sample, gaps)


def _at(step: Step, sample: Block, gaps: Array) -> Spacing:
    even = float(np.mean(np.abs(gaps / step.length - 1) <= _SLACK)) if len(gaps) else 0.0
    repeated = 1 - len(sample["rows"]) / max(float(sample["rows"].sum()), 1.0)
    return Spacing(step, len(gaps), even, repeated, sample)


def _sample(rows: Dataset, names: Any) -> tuple[Array | None, float]:
    """Which series to look at (None: all), and up to what time."""
    size, kept = float(rows.size.rows), None
    count = 1 if names is None else len(names)
    if (wanted := max(math.ceil(count * _SAMPLED / size), _FEWEST_SERIES)) < count:
        hashes = label_hashes(names)
        kept, size = hashes <= np.partition(hashes, wanted)[wanted], size * wanted / count
    if size <= 4 * _SAMPLED:
        return kept, math.inf
    return kept, Quantiles(rows, column_of("time"), weighted=False).at([_SAMPLED / size])[0]


def _distinct(parts: Sequence[Block]) -> Block:
    """Each series and time once, in order, with its number of rows."""
    series, time, rows = (np.concatenate([x[k] for x in parts]) for k in ("series", "time", "rows"))
    order = np.lexsort((time, series))
    series, time = series[order], time[order]
    starts = np.flatnonzero(np.r_[True, (np.diff(series) != 0) | (np.diff(time) != 0)][: len(time)])
    return {
        "series": series[starts],
        "time": time[starts],
        "rows": np.add.reduceat(rows[order], starts),
    }


def _gaps(parts: Sequence[Block]) -> Array:
    return gaps_in(_distinct(parts))


def gaps_in(rows: Block) -> Array:
    return np.asarray(np.diff(rows["time"])[np.diff(rows["series"]) == 0])


def _commonest(gaps: Array, *, dates: bool) -> float:
    """The shortest, if several are as common."""
    if not len(gaps):
        return DAY if dates else 1.0
    lengths, counts = np.unique(gaps, return_counts=True)
    reached = np.r_[0, np.cumsum(counts)]
    low = np.searchsorted(lengths, lengths * (1 - _SLACK))
    high = np.searchsorted(lengths, lengths * (1 + _SLACK), side="right")
    near = slice(low[best := int((reached[high] - reached[low]).argmax())], high[best])
    lengths, counts = lengths[near], counts[near]
    exact, mean = float(lengths[counts.argmax()]), float(lengths @ counts / counts.sum())
    months, days = round(mean / MONTH), exact / DAY
    by_days = counts.max() >= 0.9 * counts.sum() and (days % 7 == 0 or days % 30 == 0)
    if dates and months and abs(exact - months * MONTH) < 3 * DAY and not by_days:
        return months * MONTH
    if dates and round(days) and abs(days - round(days)) * 24 <= 1 + 1e-9:  # the clocks changed
        return round(days) * DAY
    if 2 * counts.max() >= counts.sum():
        return exact
    return float(f"{mean:.2g}") if not dates or mean < 60 else round(mean / 60) * 60.0

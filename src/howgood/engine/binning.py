"""Turn a column of labels, numbers or dates into a few named segments."""

from datetime import date
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array, Block, Column, column_of
from howgood.data.dataset import Dataset
from howgood.data.rows import Segmenting
from howgood.stats.moments import extremes
from howgood.stats.quantiles import NUDGE, Quantiles

MISSING = "(missing)"
_MOST_PERIODS = 16
_DAY = 86_400


class Bins(NamedTuple):
    """The last label is that of the missing values."""

    code: Column
    labels: list[str]


def bins_of(data: Dataset, column: Segmenting, numeric_bins: int) -> Bins:
    key = column.key
    if column.labels is not None:
        last = len(column.labels)
        missing = (
            MISSING + " " * (MISSING in column.labels) + "(empty)" * (MISSING in column.labels)
        )
        return Bins(lambda b: np.where(b[key] < 0, last, b[key]), [*column.labels, missing])

    known = data.only({"truth", "count", key}).where(lambda block: np.isfinite(block[key]))
    if not known.stored:
        uppers, labels = np.zeros(0), ["any"]
    elif column.dates:
        uppers, labels = _calendar(*extremes(known, column_of(key)))
    else:
        uppers, labels = _ranges(known, key, numeric_bins)

    def code(block: Block) -> Array:
        values = block[key]
        return np.where(np.isnan(values), len(labels), np.searchsorted(uppers, values))

    return Bins(code, [*labels, MISSING])


def _plain(value: float) -> str:
    return f"{value:.15g}"


def _ranges(data: Dataset, key: str, count: int) -> tuple[Array, list[str]]:
    """Each bin's upper end but the last's, and the labels."""
    seen = data.collect(lambda block: np.unique(block[key][:4096])[: _MOST_PERIODS + 1])
    if len(np.unique(np.concatenate(seen))) <= _MOST_PERIODS:
        seen = data.collect(lambda block: np.unique(block[key])[: _MOST_PERIODS + 1])
        distinct = np.unique(np.concatenate(seen))
        if len(distinct) <= _MOST_PERIODS and len(set(map(_plain, distinct))) == len(distinct):
            return distinct[:-1], [_plain(value) for value in distinct.tolist()]

    shares = [step / count - NUDGE for step in range(1, count)]
    exact = sorted(set(Quantiles(data, column_of(key), weighted=False).at(shares)))
    spacing = min(np.diff(exact), default=0.0)
    for digits in range(2, 16):
        ends = [float(f"{value:.{digits}g}") for value in exact]
        if np.abs(np.subtract(ends, exact)).max() <= spacing / 10:
            break
    ends = sorted(set(ends))
    inner = [f"over {_plain(low)} to {_plain(high)}" for low, high in pairwise(ends)]
    return np.array(ends), [f"up to {_plain(ends[0])}", *inner, f"over {_plain(ends[-1])}"]


def _calendar(first: float, last: float) -> tuple[Array, list[str]]:
    """The shortest calendar unit that gives no more than a chart can show."""
    ends = np.floor([first, last]).astype("datetime64[s]")
    for unit, step in [("h", 1), ("h", 6), ("D", 1), ("D", 7), ("M", 1), ("M", 3), ("Y", 1)]:
        if unit == "h" and first % _DAY == 0 == last % _DAY:
            continue
        low, high = ends.astype(f"datetime64[{unit}]").astype(np.int64).tolist()
        low -= (low - 4 * (step == 7)) % step  # weeks start on Monday; day 0 was a Thursday
        if (high - low) // step < _MOST_PERIODS:
            break
    else:
        step = (high - low) // _MOST_PERIODS + 1
    starts = np.arange(low, high + 1, step).astype(f"datetime64[{unit}]")
    uppers = np.nextafter(starts[1:].astype("datetime64[s]").astype(np.float64), -np.inf)
    return uppers, [_period_label(start, unit, step) for start in starts]


def _period_label(start: np.datetime64, unit: str, step: int) -> str:
    if unit == "h":
        return f"{start}:00".replace("T", " ")
    if step == 1:
        return str(start)
    if unit == "D":
        return f"week of {start}"
    if unit == "M":
        first_day = date.fromisoformat(f"{start}-01")
        return f"{first_day.year} Q{(first_day.month + 2) // 3}"
    return f"{start} to {start + np.timedelta64(step - 1, 'Y')}"

"""Divide dates into hours, days, weeks, months, quarters or years."""

from collections.abc import Sequence
from datetime import date
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array

MOST_PERIODS = 16
_DAY = 86_400


class Division(NamedTuple):
    uppers: Array
    """Each bin's upper end but the last's."""
    labels: list[str]
    spans: Sequence[tuple[float, float]]


def calendar(span: tuple[float, float], few: Array | None) -> Division:
    """The shortest calendar unit that gives no more than a chart can show. Dates are in seconds."""
    first, last = span
    ends = np.floor([first, last]).astype("datetime64[s]")
    dates = ends if few is None else np.floor(few).astype("datetime64[s]")
    months = few is not None and len(few) > 1 and (dates == dates.astype("datetime64[M]")).all()
    for unit, step in [("h", 1), ("h", 6), ("D", 1), ("D", 7), ("M", 1), ("M", 3), ("Y", 1)]:
        if (unit == "h" and first % _DAY == 0 == last % _DAY) or (unit == "D" and months):
            continue
        low, high = ends.astype(f"datetime64[{unit}]").astype(np.int64).tolist()
        low -= (low - 4 * (step == 7)) % step  # weeks start on Monday; day 0 was a Thursday
        if (high - low) // step < MOST_PERIODS:
            break
    else:
        step = (high - low) // MOST_PERIODS + 1
    edges = np.arange(low, high + 1 + step, step).astype(f"datetime64[{unit}]")
    seconds = edges.astype("datetime64[s]").astype(np.float64)
    labels = [_period_label(start, unit, step) for start in edges[:-1]]
    return Division(np.nextafter(seconds[1:-1], -np.inf), labels, [*pairwise(seconds.tolist())])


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


def unpacked(numbers: Array) -> Array | None:
    """The dates that numbers such as 202401 or 20240131 spell, if they all spell one."""
    as_days = numbers if numbers.max() > 1e6 else numbers * 100 + 1
    if not (as_days.min() >= 19000101 and as_days.max() <= 21001231 and (numbers % 1 == 0).all()):
        return None
    year, rest = np.divmod(as_days.astype(np.int64), 10_000)
    months = ((year - 1970) * 12 + rest // 100 - 1).astype("datetime64[M]")
    seconds = (
        (months.astype("datetime64[D]") + (rest % 100 - 1))
        .astype("datetime64[s]")
        .astype(np.float64)
    )
    return seconds if (packed(seconds) == as_days).all() else None


def weeks_unpacked(numbers: Array) -> Array | None:
    """The Mondays of the ISO weeks that numbers such as 202452 spell, if they all spell one."""
    if not (numbers.min() >= 190001 and numbers.max() <= 210053 and (numbers % 1 == 0).all()):
        return None
    year, week = np.divmod(numbers.astype(np.int64), 100)
    years = (year - 1970).astype("datetime64[Y]")
    fourth = years.astype("datetime64[D]").astype(np.int64) + 3  # is always in week 1
    mondays = fourth - (fourth + 3) % 7 + 7 * (week - 1)
    thursdays = (mondays + 3).astype("datetime64[D]")
    return mondays * float(_DAY) if (thursdays.astype("datetime64[Y]") == years).all() else None


def packed(seconds: Array) -> Array:
    """Dates as numbers such as 20240131."""
    days = np.floor(seconds).astype("datetime64[s]").astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    year, month = np.divmod(months.astype(np.int64), 12)
    found: Array = (year + 1970) * 10_000 + (month + 1) * 100 + (days - months).astype(np.int64) + 1
    return found

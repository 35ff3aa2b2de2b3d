"""Assign rows to sides in time order, with a gap between them."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from howgood.data.blocks import Array
from howgood.engine.settings import as_number
from howgood.errors import InputError
from howgood.validation.features import codes_of

LEFT_OUT = -1
_SECONDS = {"s": 1, "min": 60, "h": 3600, "d": 86_400, "w": 604_800}
_UNITS = r"(s)(?:ec|econds?)?|(min)(?:utes?)?|(h)(?:ours?)?|(d)(?:ays?)?|(w)(?:eeks?)?"
_DAY_FORMAT = "%Y%m%d"
"""Of day numbers, such as 20200321. They sort well, but do not subtract."""


def periods(time: Array, shares: Sequence[float]) -> Array:
    """Each row's period. A timestamp is never divided; there must be one for each period."""
    codes = codes_of(time)
    reached, edges = np.cumsum(np.bincount(codes)), [-1]
    for done, share in enumerate(np.cumsum(shares)[:-1], 1):
        nearest = int(np.abs(reached - share * len(time)).argmin())
        edges.append(min(max(nearest, edges[-1] + 1), len(reached) - 1 - (len(shares) - done)))
    return np.searchsorted(edges[1:], codes)


def separated(side: Array, time: Array, gap: float, group: Array | None, seed: int) -> Array:
    """Leave out rows within `gap` before the next side, and keep each group to one side."""
    side, sides = side.copy(), int(side.max()) + 1
    starts = [time[side == later].min() for later in range(1, sides)]
    for earlier, start in enumerate(starts):
        side[(side <= earlier) & (time >= start - gap)] = LEFT_OUT
    if group is None:
        return side
    present = np.zeros((int(group.max()) + 1, sides), bool)
    present[group[side >= 0], side[side >= 0]] = True
    # A group that spans sides goes to each of them in turn, so all lose about the same share.
    shuffled = np.random.default_rng(seed).permutation(len(present))
    chosen, spans = np.full(len(present), LEFT_OUT), present @ (1 << np.arange(sides))
    for span in np.unique(spans[spans > 0]):
        alike = shuffled[spans[shuffled] == span]
        chosen[alike] = np.resize(np.flatnonzero(present[alike[0]]), len(alike))
    return np.where(side == chosen[group], side, LEFT_OUT)


def read_gap(typed: Any, time: Array | None, *, dates: bool) -> float:
    """A gap in the units of the time column: seconds, for dates."""
    if typed is None:
        return 0.0
    if time is None:
        raise InputError("--gap needs --time.", fix="Name the column that puts the rows in order.")
    if not dates and as_number(typed) != 0 and _are_day_numbers(time):
        raise InputError(
            f"--time holds numbers such as {time[0]:.0f}, which look like dates, so --gap would "
            "not be in days.",
            fix=f"Pass --date-format '{_DAY_FORMAT}' to read them as dates.",
        )
    value, unit = as_number(typed), _SECONDS["d"] if dates else 1
    if dates and hasattr(typed, "total_seconds"):
        value, unit = typed.total_seconds(), 1
    elif dates and (match := re.fullmatch(rf"([\d.]+) ?(?:{_UNITS})", str(typed).strip().lower())):
        value, unit = as_number(match[1]), _SECONDS[next(filter(None, match.groups()[1:]))]
    if value is None or not 0 <= value < np.inf or str(typed).strip().endswith("%"):
        example = "days, or a span such as 12h or 2w" if dates else "the time column's own units"
        raise InputError(f"--gap cannot be {typed!r}.", fix=f"Give a number of {example}.")
    return value * unit


def _are_day_numbers(values: Array) -> bool:
    found = np.unique(values)
    if not len(found) or not ((found >= 17e6) & (found < 22e6) & (found == found.round())).all():
        return False
    texts = found.astype(np.int64).astype(str)
    return bool(pd.to_datetime(texts, format=_DAY_FORMAT, errors="coerce").notna().all())


def for_reader(column: Any, date_format: str | None) -> Any:
    """Day numbers as text if their format was given, since the reader applies it only to text."""
    if date_format != _DAY_FORMAT:
        return column
    values = np.asarray(column)
    if values.dtype.kind not in "iuf" or not _are_day_numbers(values):
        return column
    return pa.array(values.astype(np.int64)).cast(pa.string())

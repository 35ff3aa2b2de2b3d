"""Deal rows to sides: at random by class, or in time order, with groups and copies kept whole.

scikit-learn's StratifiedGroupKFold makes only equal parts, and loops over every group.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from howgood.data.blocks import Array
from howgood.engine.settings import as_number, number_option
from howgood.errors import InputError
from howgood.validation.splits.copies import Copies, combined, linked
from howgood.validation.splits.day_numbers import FORMAT, are_day_numbers

LEFT_OUT = -1
_SECONDS = {"s": 1, "min": 60, "h": 3600, "d": 86_400, "w": 604_800}
_UNITS = r"(s)(?:ec|econds?)?|(min)(?:utes?)?|(h)(?:ours?)?|(d)(?:ays?)?|(w)(?:eeks?)?"


@dataclass(frozen=True, kw_only=True)
class Deck:
    """What dealing needs to know about each row."""

    strata: Array
    """Codes from 0: the class, or all 0."""
    order: Array
    """A rank that depends on the row's values, and not on its place in the table."""
    copies: Copies
    group: Array | None = None
    time: Array | None = None

    @staticmethod
    def of(strata: Array, copies: Copies, group: Array | None, time: Array | None) -> "Deck":
        keys = [key for key in (copies.record, group, time) if key is not None]
        order = np.lexsort(keys).argsort()
        return Deck(strata=strata, order=order, copies=copies, group=group, time=time)


def deal_units(units: Array, strata: Array, shares: Sequence[float], seed: int) -> Array:
    """Each row's side. Units stay whole, and each side gets its share of each class."""
    rng, share = np.random.default_rng(seed), np.asarray(shares)
    units = np.unique(units, return_inverse=True)[1]
    count, classes = int(units.max()) + 1, int(strata.max()) + 1
    held = np.bincount(units * classes + strata, minlength=count * classes).reshape(count, classes)
    kinds = combined(held.T, count)
    shuffled = rng.permutation(count)
    shuffled = shuffled[np.argsort(kinds[shuffled], kind="stable")]

    # Units with the same rows of each class are interchangeable, so most are dealt in bulk.
    side, have, rest = np.empty(count, np.int64), np.zeros((len(share), classes)), []
    for alike in np.split(shuffled, np.cumsum(np.bincount(kinds))[:-1]):
        each = np.floor(len(alike) * share).astype(np.int64)
        each *= each.all()
        side[alike[: each.sum()]] = np.repeat(np.arange(len(share)), each)
        have += np.outer(each, held[alike[0]])
        rest.append(alike[each.sum() :])

    # The others go, roughly the largest first, where they add least to the sum of have^2 / due.
    left = np.concatenate(rest)
    left = left[np.argsort(-held[left].sum(axis=1) * rng.uniform(0.6, 1.4, len(left)))]
    due = np.outer(share, np.maximum(held.sum(axis=0), 1))
    to_come = (held[left] > 0).sum(axis=0)
    for unit in left:
        rows = held[unit]
        cost = (rows * (2 * have + rows) / due).sum(axis=1)
        cost += 0.01 * rows.sum() * (2 * have.sum(axis=1) + rows.sum()) / due.sum(axis=1)
        last_chance = (rows > 0) & (to_come <= (have == 0).sum(axis=0))
        side[unit] = np.lexsort((cost, -((have == 0) & last_chance).sum(axis=1)))[0]
        have[side[unit]] += rows
        to_come -= rows > 0
    found: Array = side[units]
    return found


def _faults(side: Array, strata: Array, shares: Sequence[float]) -> int:
    """How many sides lack a class, or are far from their size."""
    classes = int(strata.max()) + 1
    have = np.bincount(side * classes + strata, minlength=len(shares) * classes)
    sizes, due = have.reshape(-1, classes).sum(axis=1), len(side) * np.asarray(shares)
    return int((have == 0).sum() + (np.abs(sizes - due) > 0.5 * due + 3).sum())


def deal(deck: Deck, shares: Sequence[float], seed: int) -> Array:
    """Each row's side. Identical rows are parted only where the classes or the sizes need that."""
    base = deck.order if deck.group is None else deck.group
    loose = deal_units(base, deck.strata, shares, seed)
    pattern = deck.copies.pattern
    if deck.copies.categories or pattern.max() == len(pattern) - 1:
        return loose
    sizes = np.bincount(pattern)[pattern]
    in_class = np.bincount(cell := combined([pattern, deck.strata], len(pattern)))[cell]
    crowding = in_class > min(shares) * np.bincount(deck.strata)[deck.strata]
    for parted in (np.zeros(len(pattern), bool), crowding | (sizes > min(shares) * len(sizes))):
        units = linked(base, np.where(parted, len(pattern) + deck.order, pattern))
        side = deal_units(units, deck.strata, shares, seed)
        if _faults(side, deck.strata, shares) <= _faults(loose, deck.strata, shares):
            return side
    return loose


def periods(time: Array, shares: Sequence[float]) -> Array:
    """Each row's period. A timestamp is never divided; there must be one for each period."""
    codes = np.unique(time, return_inverse=True)[1]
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
    if not dates and as_number(typed) != 0 and are_day_numbers(time):
        raise InputError(
            f"--time holds numbers such as {time[0]:.0f}, which look like dates, so --gap would "
            "not be in days.",
            fix=f"Pass --date-format '{FORMAT}' to read them as dates.",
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


def share_option(keyword: str, typed: Any) -> float:
    return number_option(keyword, typed, 1e-9, 1 - 1e-9, "a share such as 0.2 or 20%")

"""Assign rows to sides at random, by class, with groups and copies kept whole.

scikit-learn's StratifiedGroupKFold makes only equal parts, and loops over every group.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from howgood.data.blocks import Array
from howgood.engine.settings import number_option
from howgood.validation.features import codes_of
from howgood.validation.splits.copies import Copies, combined, linked


@dataclass(frozen=True)
class RowStructure:
    """What a split needs to know about each row."""

    strata: Array
    """Codes from 0: the class, or all 0."""
    order: Array
    """A rank that depends on the row's values, and not on its place in the table."""
    copies: Copies
    group: Array | None
    time: Array | None

    @classmethod
    def of(cls, strata: Array, copies: Copies, group: Array | None, time: Array | None) -> Self:
        keys = [key for key in (copies.record, group, time) if key is not None]
        return cls(strata, np.lexsort(keys).argsort(), copies, group, time)

    def take(self, rows: Array) -> "RowStructure":
        pattern, record = self.copies.pattern[rows], self.copies.record[rows]
        return RowStructure(
            strata=codes_of(self.strata[rows]),
            order=codes_of(self.order[rows]),
            copies=replace(self.copies, pattern=codes_of(pattern), record=codes_of(record)),
            group=None if self.group is None else codes_of(self.group[rows]),
            time=None if self.time is None else self.time[rows],
        )


def assign_units(units: Array, strata: Array, shares: Sequence[float], seed: int) -> Array:
    """Each row's side. Units stay whole, and each side gets its share of each class."""
    rng, share = np.random.default_rng(seed), np.asarray(shares)
    units = codes_of(units)
    count, classes = int(units.max()) + 1, int(strata.max()) + 1
    held = np.bincount(units * classes + strata, minlength=count * classes).reshape(count, classes)
    kinds = combined(held.T, count)
    shuffled = rng.permutation(count)
    shuffled = shuffled[np.argsort(kinds[shuffled], kind="stable")]

    # Units with the same rows of each class are interchangeable, so most are assigned in bulk.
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


def assign_sides(structure: RowStructure, shares: Sequence[float], seed: int) -> Array:
    """Each row's side. Identical rows are parted only where the classes or the sizes need that."""
    base = structure.order if structure.group is None else structure.group
    loose = assign_units(base, structure.strata, shares, seed)
    pattern = structure.copies.pattern
    if structure.copies.categories or pattern.max() == len(pattern) - 1:
        return loose
    sizes = np.bincount(pattern)[pattern]
    in_class = np.bincount(cell := combined([pattern, structure.strata], len(pattern)))[cell]
    crowding = in_class > min(shares) * np.bincount(structure.strata)[structure.strata]
    for parted in (np.zeros(len(pattern), bool), crowding | (sizes > min(shares) * len(sizes))):
        units = linked(base, np.where(parted, len(pattern) + structure.order, pattern))
        side = assign_units(units, structure.strata, shares, seed)
        if _faults(side, structure.strata, shares) <= _faults(loose, structure.strata, shares):
            return side
    return loose


def share_option(keyword: str, typed: Any) -> float:
    return number_option(keyword, typed, 1e-9, 1 - 1e-9, "a share such as 0.2 or 20%")

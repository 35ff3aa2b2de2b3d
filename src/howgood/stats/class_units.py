"""How many rows, groups and times hold each true class or tag."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import TICKS, Array, Block, length, row_weight, take
from howgood.data.dataset import Dataset
from howgood.data.ragged import Ragged

ENOUGH_UNITS = 30
_MOST_CELLS = 256
_MOST_TOTALS = 1 << 22


def effective_units(weight: Array, square: Array) -> Array:
    """Kish's number. Nothing rests on a class without rows, so it counts as endless."""
    found: Array = np.divide(weight**2, square, out=np.full(len(weight), np.inf), where=square > 0)
    return found


def unseen_share(units: Array | float) -> Array:
    """Of a class's squared difference, what adds to a variance: all for one unit, fading to 0."""
    found: Array = (ENOUGH_UNITS / np.clip(units, 1.0, ENOUGH_UNITS) - 1) / (ENOUGH_UNITS - 1)
    return found


class Holders(NamedTuple):
    """The effective number of groups, or of ticks. It is exact below `ENOUGH_UNITS`."""

    by_class: Array
    in_all: float = math.inf


class ClassUnits(NamedTuple):
    rows: Array
    groups: Holders | None = None
    ticks: Holders | None = None

    @property
    def net(self) -> Array:
        """What each counts as in a test, given that Student's t allows for few units in all."""
        kinds = self.groups or Holders(self.rows), self.ticks
        shares = [unseen_share(x.by_class) - unseen_share(x.in_all) for x in kinds if x]
        found: Array = ENOUGH_UNITS / (np.max(shares, axis=0).clip(0) * (ENOUGH_UNITS - 1) + 1)
        return found


def class_units(data: Dataset, weight: Array, square: Array) -> ClassUnits:
    """From each class's sums of weights and of their squares."""
    rows, size, groups, ticks = effective_units(weight, square), data.size, None, None

    def in_steps(squares: Callable[[int, int], Array], step: int) -> Array:
        firsts = range(0, len(weight), step)
        found = [squares(first, min(step, len(weight) - first)) for first in firsts]
        return effective_units(weight, np.concatenate(found))

    if size.groups:
        groups = Holders(rows, size.units)
        if weight[weight > 0].min(initial=math.inf) < ENOUGH_UNITS * size.heaviest_group:
            step = min(max(_MOST_TOTALS // size.groups, 1), _MOST_CELLS)
            groups = Holders(in_steps(partial(_by_group, data.remade(_members)), step), size.units)
    if data.timed:
        in_all = size.weight**2 / float(np.square(data.weight_by_tick).sum())
        ticks = Holders(in_steps(partial(_by_tick, data), _MOST_CELLS), in_all)
    return ClassUnits(rows, groups, ticks)


def _members(block: Block) -> Block:
    """A row for each class or tag of each row."""
    truth, weight = block["truth"], row_weight(block)
    rows: Block = {key: block[key] for key in ("group", "group_hash", "tick") if key in block}
    rows["weight"] = np.ones(length(block)) if weight is None else weight
    if isinstance(truth, Ragged):
        return {"truth": truth.values.astype(np.intp)} | take(rows, truth.owners)
    return {"truth": truth.astype(np.intp)} | rows


def _among(first: int, count: int, members: Block) -> tuple[Array, Array]:
    """Each row's place among these classes, and its weight: 0 if it is in another."""
    cell = members["truth"] - first
    return cell.clip(0, count - 1), members["weight"] * ((cell >= 0) & (cell < count))


def _by_group(members: Dataset, first: int, count: int) -> Array:
    add = partial(_among, first, count)
    parts = members.group_totals(add, count, lambda totals: np.square(totals).sum(axis=0))
    return np.asarray(np.sum(parts, axis=0))


def _by_tick(data: Dataset, first: int, count: int) -> Array:
    def of_block(block: Block) -> Array:
        members = _members(block)
        cell, weight = _among(first, count, members)
        return np.bincount(cell * TICKS + members["tick"], weight, count * TICKS)

    return np.asarray(np.square(data.summed(of_block).reshape(count, TICKS)).sum(axis=1))

"""What a comparison must allow for where a class has only a few rows or groups.

Influences show how a class's rows scatter about their own mean, and a lone row shows nothing. So a
small class's rows are taken to scatter about no difference at all, as in McNemar's test.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from howgood.data.blocks import Array, Block, length, row_weight, take
from howgood.data.dataset import Dataset
from howgood.data.ragged import Ragged
from howgood.records import Difference
from howgood.stats.contrast import paired_t, within
from howgood.stats.measure import Measure

ENOUGH_UNITS = 30
_ROUNDING = 1e-12
_MOST_CELLS = 256
_MOST_TOTALS = 1 << 22


def effective_rows(weight: Array, square: Array) -> Array:
    """Kish's number. Nothing rests on a class without rows, so it counts as endless."""
    found: Array = np.divide(weight**2, square, out=np.full(len(weight), np.inf), where=square > 0)
    return found


def units_by_class(data: Dataset, weight: Array, square: Array) -> Array:
    """The effective groups, or else rows, of each true class or tag. Exact below `ENOUGH_UNITS`."""
    present = np.flatnonzero(weight)
    if not (weight[present] < ENOUGH_UNITS * data.size.heaviest_group).any():
        return effective_rows(weight, square)
    members, classes = data.remade(_members), len(weight)
    step = min(max(_MOST_TOTALS // (data.size.groups or 1), 1), _MOST_CELLS)
    parts = [_squares_by_group(members, k, min(step, classes - k)) for k in range(0, classes, step)]
    return effective_rows(weight, np.concatenate(parts))


def _members(block: Block) -> Block:
    """A row for each class or tag of each row."""
    truth, weight = block["truth"], row_weight(block)
    rows: Block = {key: block[key] for key in ("group", "group_hash") if key in block}
    rows["weight"] = np.ones(length(block)) if weight is None else weight
    if isinstance(truth, Ragged):
        return {"truth": truth.values.astype(np.intp)} | take(rows, truth.owners)
    return {"truth": truth.astype(np.intp)} | rows


def _squares_by_group(members: Dataset, first: int, count: int) -> Array:
    def add(block: Block) -> tuple[Array, Array]:
        cell = block["truth"] - first
        return cell.clip(0, count - 1), block["weight"] * ((cell >= 0) & (cell < count))

    parts = members.group_totals(add, count, lambda totals: np.square(totals).sum(axis=0))
    return np.asarray(np.sum(parts, axis=0))


def unseen_share(units: Array | float) -> Array:
    """Of a class's squared difference, what adds to a variance: all for one unit, fading to 0."""
    units = np.clip(units, 1.0, ENOUGH_UNITS)
    found: Array = (ENOUGH_UNITS / units - 1) / (ENOUGH_UNITS - 1)
    return found


def scatter_of_average(mean: float, on_actual: float) -> float:
    """That of recall. Precision and F1 show theirs in the other classes' rows."""
    return mean * (1 - mean) if on_actual == 1 else 0.0


class ClassFigures(NamedTuple):
    """Each class's own figure, its share in a metric, and the units that the figure rests on."""

    values: Array | float
    shares: Array | float
    units: Array
    scatter: Array | float = 0.0
    """The variance to expect of one more unit of the class."""


@dataclass(frozen=True)
class PairedByClass:
    """A paired test that also takes the variance which small classes cannot show."""

    figures: Callable[[], ClassFigures]
    test: Callable[..., Difference | None] = paired_t
    widest: float = 1.0
    """The most by which two values of the metric can differ."""

    def __call__(
        self, a: Measure, b: Measure, value: float, data: Dataset, level: float
    ) -> Difference | None:
        assert isinstance(b.test, PairedByClass)
        ours, theirs = self.figures(), b.test.figures()
        units = np.minimum(ours.units, theirs.units)
        # With few groups in all, Student's t makes that much of the allowance already.
        allowed = unseen_share(data.size.units) if data.grouped else 0.0
        unseen = np.maximum(unseen_share(units) - allowed, 0.0)
        apart = np.subtract(ours.values, theirs.values)
        if unseen.max() < _ROUNDING or np.abs(apart).max() < _ROUNDING:
            return self.test(a, b, value, data, level)
        unseen *= np.maximum(ours.shares, theirs.shares) ** 2
        # A few rows may agree by chance, so one class gets one more, with unrelated mistakes.
        one_more = np.max((ours.scatter + theirs.scatter) * unseen / units)
        found = self.test(
            a, b, value, data, level, unseen=float(np.sum(apart**2 * unseen) + one_more)
        )
        if found is None or found.method is None:
            return found
        return within(replace(found, method=f"{found.method}, for small classes"), self.widest)

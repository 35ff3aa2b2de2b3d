"""The means of per-row losses, and of their baselines' losses, in one pass."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Generic, NamedTuple, Self, TypeAlias, TypeVar

import numpy as np

from howgood.data.blocks import (
    TICKS,
    Array,
    Block,
    Column,
    by_tick,
    dot,
    length,
    row_weight,
    times,
    total,
)
from howgood.data.dataset import Dataset, added, side_by_side
from howgood.stats.means import of_loss
from howgood.stats.measure import Measure
from howgood.stats.moments import Mean, OfRows, Rival, Spread, blend, powers
from howgood.stats.quantiles import Quantiles

R = TypeVar("R")
Loss: TypeAlias = Callable[[R], Array]
"""Each row's loss, from a task's view of a block. It must not change the view's arrays."""


class Baseline(NamedTuple):
    """A rule without a model, which gives every row one answer."""

    against: str
    losses: Callable[[Any], "Losses[Any]"]
    """On the rows of a summary, which keeps them."""
    learn: Callable[[Dataset, int], Any]
    """Its answer, from training rows and the number of classes."""


class Line(NamedTuple):
    """A loss as `start + slope * column`. Losses with the same column share the work on it."""

    column: Column
    slope: float = 1.0
    start: float = 0.0


class Losses(Generic[R]):
    """Each mean is worked out once. Those `together` share one pass, with their baselines'.

    Losses that may have a tail of values far beyond any in the sample have `unseen`, which gives
    what `of_loss` takes.
    """

    def __init__(
        self,
        data: Dataset,
        view: Callable[[Block], R],
        together: Mapping[Loss[R], Baseline | None] = {},
        *,
        unseen: "Callable[[Losses[R], Loss[R]], Callable[[], float]] | None" = None,
    ) -> None:
        self.data, self.view, self.together, self.unseen = data, view, together, unseen
        self.means: dict[Loss[R], Mean] = {}
        self.halves: tuple[Losses[R], ...] = ()
        """The same losses on parts that make up these rows, whose passes then serve for them."""
        self._sums: dict[Loss[R], _Sums] = {}
        self._quantiles: dict[Loss[R], Quantiles] = {}
        self._rivals: dict[Loss[R], Losses[Any]] = {}
        self._measures: dict[tuple[Loss[R], bool], Measure] = {}

    def beside_baselines(self, summary: Any) -> Self:
        if not self.means:
            self._rivals = {x: rule.losses(summary) for x, rule in self.together.items() if rule}
        return self

    def column(self, loss: Loss[R]) -> Column:
        view = self.view
        return lambda block: loss(view(block))

    def quantiles(self, loss: Loss[R]) -> Quantiles:
        return self._quantiles.setdefault(loss, Quantiles(self.data, self.column(loss)))

    def line(self, loss: Loss[R]) -> Line:
        return Line(self.column(loss))

    def mean(self, loss: Loss[R]) -> Mean:
        if loss not in self.means and self.halves:
            for half in self.halves:
                half.mean(loss)
            sums = _merged([half._sums[loss] for half in self.halves])
            self.means[loss] = self._mean(loss, None, sums)
        if loss not in self.means:
            todo = [x for x in dict.fromkeys([loss, *self.together]) if x not in self.means]
            lines = {x: self._rivals[x].line(x) for x in todo if x in self._rivals}
            columns = [(self.column(x), lines[x].column if x in lines else None) for x in todo]
            found = self.data.fold(partial(_of_block, columns), side_by_side(_merged))
            for each, sums in zip(todo, found, strict=True):
                self._sums[each], self.means[each] = sums, self._mean(each, lines.get(each), sums)
        return self.means[loss]

    def measure(self, loss: Loss[R], *, positive: bool) -> Measure:
        if (loss, positive) not in self._measures:
            mean, unseen = self.mean(loss), self.unseen(self, loss) if self.unseen else None
            self._measures[loss, positive] = of_loss(
                mean, self.data, positive=positive, unseen=unseen
            )
        return self._measures[loss, positive]

    def _mean(self, loss: Loss[R], line: Line | None, sums: "_Sums") -> Mean:
        weight, theirs = self.data.size.weight, None
        value, centre = sums.total / weight + 0.0, sums.of_rival / weight
        own_ticks = their_ticks = None
        if sums.by_tick is not None:
            centred = sums.by_tick - np.outer([value, centre], self.data.weight_by_tick)
            own_ticks, their_ticks = centred / weight
        if line:
            rival, level = self._rivals[loss], line.start + line.slope * centre
            their_ticks = None if their_ticks is None else their_ticks * line.slope
            theirs = Mean(rival.column(loss), level, weight, by_tick=their_ticks)
            if (line.slope, line.start) != (1, 0):
                shared = blend((line.slope, Mean(line.column, centre, weight)))
                theirs = replace(theirs, same_as=shared)
            theirs = rival.means.setdefault(loss, theirs)
        if sums.central is None:
            return Mean(self.column(loss), value, weight)
        _, *central, rival_squares, product = sums.central
        moments = (each / weight**k for k, each in enumerate(central, 2))
        paired = None
        if line and theirs:
            scale = line.slope / weight
            second = (rival_squares - weight * centre * centre) * scale * scale
            paired = Rival(theirs, second, product * scale / weight)
        of_rows = OfRows(Spread(*moments), own_ticks)
        return Mean(self.column(loss), value, weight, of_rows, paired, own_ticks)


class _Central(NamedTuple):
    """Sums over some rows, with the loss measured from its mean in them."""

    rows: float
    second: float
    third: float
    fourth: float
    rival_squares: float
    product: float
    """Of the loss and the rival's column."""


class _Sums(NamedTuple):
    """The totals of the model's loss, and of the rival's column."""

    total: float
    of_rival: float
    central: _Central | None = None
    by_tick: Array | None = None
    """These two only for rows without weights or groups."""


def _merged(parts: list[_Sums]) -> _Sums:
    """Each part's central moments are shifted to the common centre."""
    if len(parts) == 1:
        return parts[0]
    totals, of_rivals = np.array([part[:2] for part in parts]).T
    found = _Sums(float(totals.sum()), float(of_rivals.sum()))
    if parts[0].central is None:
        return found
    rows, second, third, fourth, rival_squares, product = np.array([x.central for x in parts]).T
    shift = totals / rows - found.total / rows.sum()
    fourth = fourth + 4 * shift * third + 6 * shift**2 * second + rows * shift**4
    third = third + 3 * shift * second + rows * shift**3
    second, product = second + rows * shift**2, product + shift * of_rivals
    central = np.sum([rows, second, third, fourth, rival_squares, product], axis=1).tolist()
    ticks = None if parts[0].by_tick is None else added([part.by_tick for part in parts])
    return found._replace(central=_Central(*central), by_tick=ticks)


class _Rival(NamedTuple):
    """A baseline's column on some rows, times their counts."""

    counted: Array | None = None
    total: float = 0.0
    squares: float = 0.0
    by_tick: Array = np.zeros(TICKS)


def _of_block(columns: list[tuple[Column, Column | None]], block: Block) -> list[_Sums]:
    plain, amounts = not ("weight" in block or "group" in block), row_weight(block)
    add_up = by_tick(block) if plain and "tick" in block else None
    rows = length(block) if amounts is None else float(amounts.sum())
    found, last, theirs = [], None, _Rival()
    for column, rival in columns:
        if rival is not last:
            theirs = _Rival() if rival is None else _rival(rival(block), amounts, add_up, plain)
        ours, last = column(block), rival
        summed, central, ticks = total(ours, amounts), None, None
        if add_up:
            ticks = np.array([add_up(times(ours, amounts)), theirs.by_tick])
        if plain:
            ours = ours - summed / rows
            product = 0.0 if theirs.counted is None else dot(theirs.counted, ours)
            central = _Central(rows, *powers(ours, amounts), theirs.squares, product)
        found.append(_Sums(summed, theirs.total, central, ticks))
    return found


def _rival(
    values: Array, amounts: Array | None, add_up: Callable[[Array], Array] | None, plain: bool
) -> _Rival:
    summed = total(values, amounts)
    if not plain:
        return _Rival(total=summed)
    counted = times(values.astype(np.float64, copy=False), amounts)
    found = _Rival(counted, summed, summed if values.dtype == bool else dot(counted, values))
    return found._replace(by_tick=add_up(counted)) if add_up else found

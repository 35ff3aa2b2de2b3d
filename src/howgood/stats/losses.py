"""The means of per-row losses, and of their baselines' losses, in one pass."""

from collections.abc import Callable, Mapping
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
from howgood.data.dataset import Dataset
from howgood.stats.means import of_loss
from howgood.stats.measure import Measure
from howgood.stats.moments import Mean, OfRows, Rival, Spread, pieces, powers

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
        self._sums: dict[Loss[R], list[_Sums]] = {}
        self._rivals: dict[Loss[R], Losses[Any]] = {}
        self._measures: dict[tuple[Loss[R], bool], Measure] = {}

    def beside_baselines(self, summary: Any) -> Self:
        if not self.means:
            self._rivals = {x: rule.losses(summary) for x, rule in self.together.items() if rule}
        return self

    def column(self, loss: Loss[R]) -> Column:
        view = self.view
        return lambda block: loss(view(block))

    def line(self, loss: Loss[R]) -> Line:
        return Line(self.column(loss))

    def mean(self, loss: Loss[R]) -> Mean:
        if loss not in self.means and self.halves:
            for half in self.halves:
                half.mean(loss)
            parts = [part for half in self.halves for part in half._sums[loss]]
            self.means[loss] = self._merged(loss, None, parts)
        if loss not in self.means:
            todo = [x for x in dict.fromkeys([loss, *self.together]) if x not in self.means]
            lines = {x: self._rivals[x].line(x) for x in todo if x in self._rivals}
            columns = [(self.column(x), lines[x].column if x in lines else None) for x in todo]
            found = self.data.collect(lambda block: _of_block(block, columns))
            for i, each in enumerate(todo):
                self._sums[each] = [part[i] for part in found]
                self.means[each] = self._merged(each, lines.get(each), self._sums[each])
        return self.means[loss]

    def measure(self, loss: Loss[R], *, positive: bool) -> Measure:
        if (loss, positive) not in self._measures:
            mean, unseen = self.mean(loss), self.unseen(self, loss) if self.unseen else None
            self._measures[loss, positive] = of_loss(
                mean, self.data, positive=positive, unseen=unseen
            )
        return self._measures[loss, positive]

    def _merged(self, loss: Loss[R], line: Line | None, parts: list["_Sums"]) -> Mean:
        """Each piece's central moments are shifted to the common centre."""
        data, weight, theirs = self.data, self.data.size.weight, None
        sums, of_line, *central = np.array([row for part in parts for row in part.pieces]).T
        value, centre = float(sums.sum()) / weight + 0.0, float(of_line.sum()) / weight
        own_ticks = their_ticks = None
        if central and data.timed:
            ticks = sum(part.by_tick for part in parts)
            own_ticks, their_ticks = (
                ticks - np.outer([value, centre], data.weight_by_tick)
            ) / weight
        if line:
            rival, level = self._rivals[loss], line.start + line.slope * centre
            their_ticks = None if their_ticks is None else their_ticks * line.slope
            theirs = Mean(rival.column(loss), level, weight, by_tick=their_ticks)
            theirs = rival.means.setdefault(loss, theirs)
        if not central:
            return Mean(self.column(loss), value, weight)
        rows, second, third, fourth, line_squares, product = central
        shift = sums / rows - value
        fourth = fourth + 4 * shift * third + 6 * shift**2 * second + rows * shift**4
        third = third + 3 * shift * second + rows * shift**3
        second = second + rows * shift**2
        moments = (float(x.sum()) / weight**k for k, x in enumerate((second, third, fourth), 2))
        paired = None
        if line and theirs:
            scale = line.slope / weight
            paired = Rival(
                theirs,
                (float(line_squares.sum()) - weight * centre * centre) * scale * scale,
                float(product.sum() + shift @ of_line) * scale / weight,
            )
        of_rows = OfRows(Spread(*moments), own_ticks)
        return Mean(self.column(loss), value, weight, of_rows, paired, own_ticks)


class _Sums(NamedTuple):
    pieces: list[list[float]]
    by_tick: Any
    """The totals of the model's loss, and of the rival's column."""


class _Rival(NamedTuple):
    """A baseline's column on some rows, times their counts."""

    counted: Array | None = None
    total: float = 0.0
    squares: float = 0.0
    by_tick: Array | float = 0.0


def _of_block(block: Block, columns: list[tuple[Column, Column | None]]) -> list[_Sums]:
    """Totals and, for rows without weights or groups, their number and their moments."""
    plain, timed = not ("weight" in block or "group" in block), "tick" in block
    found = [_Sums([], np.zeros((2, TICKS)) if plain and timed else None) for _ in columns]
    for piece in pieces(block):
        amounts, add_up = row_weight(piece), by_tick(piece) if plain and timed else None
        rows, last, theirs = (
            length(piece) if amounts is None else float(amounts.sum()),
            None,
            _Rival(),
        )
        for (column, rival), (sums, ticks) in zip(columns, found, strict=True):
            if rival is not last:
                last, theirs = (
                    rival,
                    _Rival() if rival is None else _rival(rival(piece), amounts, add_up),
                )
            ours = column(piece)
            sums.append([summed := total(ours, amounts), theirs.total])
            if add_up:
                ticks[0] += add_up(times(ours, amounts))
                ticks[1] += theirs.by_tick
            if plain:
                ours = ours - summed / rows
                product = 0.0 if theirs.counted is None else dot(theirs.counted, ours)
                sums[-1] += [rows, *powers(ours, amounts), theirs.squares, product]
    return found


def _rival(values: Array, amounts: Array | None, add_up: Callable[[Array], Array] | None) -> _Rival:
    summed, counted = total(values, amounts), times(values.astype(np.float64, copy=False), amounts)
    squares = summed if values.dtype == bool else dot(counted, values)
    return _Rival(counted, summed, squares, add_up(counted) if add_up else 0.0)

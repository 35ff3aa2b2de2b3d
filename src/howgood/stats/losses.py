"""The means of per-row losses, and of their baselines' losses, in one pass."""

from collections.abc import Callable, Mapping
from typing import Any, Generic, NamedTuple, Self, TypeAlias, TypeVar

import numpy as np

from howgood.data.blocks import Array, Block, Column, by_tick, dot, row_weight, times, total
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


class Losses(Generic[R]):
    """Each mean is worked out once. Those `together` share one pass, with their baselines'.

    Losses that are `open_ended` may have a tail of values far beyond any in the sample.
    """

    def __init__(
        self,
        data: Dataset,
        view: Callable[[Block], R],
        together: Mapping[Loss[R], Baseline | None] = {},
        *,
        open_ended: bool = False,
    ) -> None:
        self.data, self.view, self.together, self.open_ended = data, view, together, open_ended
        self.means: dict[Loss[R], Mean] = {}
        self._rivals: dict[Loss[R], Losses[Any]] = {}
        self._measures: dict[tuple[Loss[R], bool], Measure] = {}

    def beside_baselines(self, summary: Any) -> Self:
        if not self.means:
            self._rivals = {x: rule.losses(summary) for x, rule in self.together.items() if rule}
        return self

    def column(self, loss: Loss[R]) -> Column:
        view = self.view
        return lambda block: loss(view(block))

    def mean(self, loss: Loss[R]) -> Mean:
        if loss not in self.means:
            todo = [x for x in dict.fromkeys([loss, *self.together]) if x not in self.means]
            rivals = [self._rivals.get(each) for each in todo]
            columns = [
                (self.column(each), rival.column(each) if rival else None)
                for each, rival in zip(todo, rivals, strict=True)
            ]
            found = self.data.collect(lambda block: _of_block(block, columns))
            for i, (each, rival) in enumerate(zip(todo, rivals, strict=True)):
                self.means[each] = self._merged(each, rival, [part[i] for part in found])
        return self.means[loss]

    def measure(self, loss: Loss[R], *, positive: bool) -> Measure:
        if (loss, positive) not in self._measures:
            self._measures[loss, positive] = of_loss(
                self.mean(loss), self.data, positive=positive, open_ended=self.open_ended
            )
        return self._measures[loss, positive]

    def _merged(self, loss: Loss[R], rival: "Losses[Any] | None", parts: list["_Sums"]) -> Mean:
        """Each piece's central moments are shifted to the common centre."""
        data, weight = self.data, self.data.size.weight
        sums, rival_sums, *central = np.array([row for part in parts for row in part.pieces]).T
        value, theirs = float(sums.sum()) / weight + 0.0, None
        if rival:
            theirs = Mean(rival.column(loss), float(rival_sums.sum()) / weight + 0.0, weight)
            theirs = rival.means.setdefault(loss, theirs)
        if not central:
            return Mean(self.column(loss), value, weight)
        rows, second, third, fourth, rival_squares, product = central
        shift = sums / rows - value
        fourth = fourth + 4 * shift * third + 6 * shift**2 * second + rows * shift**4
        third = third + 3 * shift * second + rows * shift**3
        second = second + rows * shift**2
        spread = Spread(
            *(float(x.sum()) / weight**k for k, x in enumerate((second, third, fourth), 2))
        )
        ticks: Any = [None, None]
        if data.timed:
            centres = [value, theirs.value if theirs else 0.0]
            ticks = sum(part.by_tick for part in parts) - np.outer(centres, data.weight_by_tick)
            ticks /= weight
        paired = None
        if theirs:
            second = float(rival_squares.sum()) - weight * theirs.value * theirs.value
            product = float(product.sum() + shift @ rival_sums)
            paired = Rival(theirs, second / weight**2, product / weight**2, ticks[1])
        return Mean(self.column(loss), value, weight, OfRows(spread, ticks[0]), paired)


class _Sums(NamedTuple):
    pieces: list[list[float]]
    by_tick: Any
    """The model's totals and the rival's."""


def _of_block(block: Block, columns: list[tuple[Column, Column | None]]) -> list[_Sums]:
    """Totals and, for rows without weights or groups, their number and their moments."""
    plain, timed = not ("weight" in block or "group" in block), "tick" in block
    found: list[list[list[float]]] = [[] for _ in columns]
    ticks: list[Any] = [0.0] * len(columns)
    for piece in pieces(block):
        amounts, add_up = row_weight(piece), by_tick(piece) if plain and timed else None
        for i, (column, rival) in enumerate(columns):
            ours, theirs = column(piece), rival(piece) if rival else None
            sums = [total(ours, amounts), 0.0 if theirs is None else total(theirs, amounts)]
            if add_up:
                both = ours, ours if theirs is None else theirs
                ticks[i] += np.array([add_up(times(each, amounts)) for each in both])
            if plain:
                rows = len(ours) if amounts is None else float(amounts.sum())
                ours = ours - sums[0] / rows
                sums += [rows, *powers(ours, amounts), 0.0, 0.0]
                if theirs is not None:
                    counted = times(theirs, amounts)
                    sums[-2:] = dot(counted, theirs), dot(counted, ours)
            found[i].append(sums)
    return [*map(_Sums, found, ticks)]

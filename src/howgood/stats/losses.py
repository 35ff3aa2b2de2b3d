"""The per-row losses of one way of predicting: a model's, or a baseline's."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from typing import Generic, TypeAlias, TypeVar

from howgood.data.blocks import Array, Column, row_weight, total
from howgood.data.dataset import Dataset
from howgood.data.rows import Block
from howgood.stats.intervals import hall
from howgood.stats.measure import Measure, point
from howgood.stats.moments import Mean, block_moments, merged_mean, spread_of
from howgood.stats.quantiles import Quantiles
from howgood.stats.units import named

R = TypeVar("R")
Loss: TypeAlias = Callable[[R], Array]
"""Each row's loss, from a task's view of a block. It must not change the view's arrays."""


class Losses(Generic[R]):
    """Each figure is worked out once. The means of those `together` share one pass.

    Without `moments` that pass is quicker, and an interval would take another.
    """

    def __init__(
        self,
        data: Dataset,
        view: Callable[[Block], R],
        together: Iterable[Loss[R]] = (),
        *,
        moments: bool = True,
    ) -> None:
        self.data, self.view, self.together, self.moments = data, view, list(together), moments
        self._means: dict[Loss[R], Mean] = {}
        self._measures: dict[tuple[Loss[R], bool], Measure] = {}
        self._quantiles: dict[Loss[R], Quantiles] = {}

    def column(self, loss: Loss[R]) -> Column:
        view = self.view
        return lambda block: loss(view(block))

    def mean(self, loss: Loss[R]) -> Mean:
        if loss not in self._means:
            view, moments = self.view, self.moments
            todo = [x for x in dict.fromkeys([loss, *self.together]) if x not in self._means]

            def of_block(block: Block) -> list[list[float]]:
                rows = view(block)
                if moments:
                    return [block_moments(each(rows), block) for each in todo]
                return [[total(each(rows), row_weight(block))] for each in todo]

            found = zip(*self.data.collect(of_block), strict=True)
            for each, parts in zip(todo, found, strict=True):
                self._means[each] = merged_mean(self.column(each), parts, self.data)
        return self._means[loss]

    def measure(self, loss: Loss[R], *, positive: bool) -> Measure:
        if (loss, positive) not in self._measures:
            mean = self.mean(loss)
            self._measures[loss, positive] = of_mean(mean.value, mean, self.data, positive=positive)
        return self._measures[loss, positive]

    def quantiles(self, loss: Loss[R]) -> Quantiles:
        return self._quantiles.setdefault(loss, Quantiles(self.data, self.column(loss)))


def of_mean(value: float, influence: Column, data: Dataset, *, positive: bool) -> Measure:
    """A mean, or the like, with Hall's interval. Its spread is found when first needed."""
    measure = point(value)
    if measure.value is None:
        return measure
    fitted = cache(lambda: hall(value, spread_of(data, influence), data.size, positive=positive))
    method = named("Hall's skew-corrected t", data)
    return replace(measure, method=method, interval=lambda x: fitted()(x), influence=influence)

"""How a metric is measured, and the stock estimators that need only a per-row loss."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Generic, NamedTuple, Protocol, TypeAlias, TypeVar

from howgood.data.blocks import Array, Block, Column, row_weight, total
from howgood.data.dataset import Dataset
from howgood.stats.intervals import critical, hall
from howgood.stats.measure import Bounds, Measure, Undefined, constant, point
from howgood.stats.moments import Mean, block_moments, merged_mean, spread_of
from howgood.stats.quantiles import Quantiles

R = TypeVar("R")
S = TypeVar("S", contravariant=True)
Loss: TypeAlias = Callable[[R], Array]
"""Each row's loss, from a task's view of a block. It must not change the view's arrays."""


class Losses(Generic[R]):
    """Each figure is worked out once. The means of those `together` share one pass.

    A baseline needs no interval, and is quicker without the `moments` for one.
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


def of_mean(value: float, influence: Column, data: Dataset, *, positive: bool) -> Measure:
    """A mean, or the like, with Hall's interval. Its spread is found when first needed."""
    measure = point(value)
    if measure.value is None:
        return measure
    fitted = cache(lambda: hall(value, spread_of(data, influence), data.size, positive=positive))
    method = data.method("Hall's skew-corrected t")
    return measure._replace(method=method, interval=lambda x: fitted()(x), influence=influence)


class Estimator(Protocol[S]):
    """Measures one metric from a task's summary of the rows."""

    @property
    def against(self) -> str:
        """The baseline in words, fit to follow "better than"."""

    def measure(self, summary: S, bounds: Bounds, /) -> Measure:
        """`bounds` are the metric's range. It may raise `Undefined`."""


class HasLosses(Protocol[R]):
    def losses(self) -> Losses[R]: ...


class Baseline(NamedTuple):
    """A rule without a model, which gives every row one answer."""

    against: str
    losses: Callable[[Any], Losses[Any]]
    """On the rows of a summary."""
    learn: Callable[[Dataset, int], Any]
    """Its answer, from training rows and the number of classes."""


@dataclass(frozen=True)
class OfLosses(ABC, Generic[R]):
    """A statistic of a per-row loss. The same statistic of the baseline's loss is its baseline."""

    loss: Loss[R]
    baseline: Baseline
    by_construction: float | None = field(default=None, kw_only=True)
    """What the baseline scores on any rows, if that is known."""

    @property
    def against(self) -> str:
        return self.baseline.against

    @abstractmethod
    def of(self, losses: Losses[R], summary: HasLosses[R], bounds: Bounds) -> Measure: ...

    def measure(self, summary: HasLosses[R], bounds: Bounds) -> Measure:
        found = self.of(summary.losses(), summary, bounds)
        if self.by_construction is not None:
            return found._replace(baseline=constant(self.by_construction))
        naive = self.of(self.baseline.losses(summary), summary, bounds)
        return found._replace(baseline=Measure(naive.value, influence=naive.influence))


@dataclass(frozen=True)
class MeanOf(OfLosses[R]):
    amend: Callable[[Measure, Any], Measure] = lambda measure, _: measure
    """Changes the model's measure, given the summary, as in saying why it has no value."""

    def of(self, losses: Losses[R], summary: HasLosses[R], bounds: Bounds) -> Measure:
        return losses.measure(self.loss, positive=bounds[0] >= 0)

    def measure(self, summary: HasLosses[R], bounds: Bounds) -> Measure:
        return self.amend(super().measure(summary, bounds), summary)


@dataclass(frozen=True)
class RatioOf(OfLosses[R]):
    """The mean loss as a multiple of the baseline's."""

    when_zero: str
    """Why the baseline may have no loss at all."""

    def of(self, losses: Losses[R], summary: HasLosses[R], bounds: Bounds) -> Measure:
        top, bottom = losses.mean(self.loss), self.baseline.losses(summary).mean(self.loss)
        if not bottom.value:
            return Measure(undefined=Undefined(self.when_zero))
        share, scale = top.value / bottom.value, 1 / (bottom.value * top.weight)

        def influence(block: Block) -> Array:
            found: Array = bottom.values(block) * -share
            found += top.values(block)
            found *= scale
            return found

        return of_mean(share, influence, losses.data, positive=True)


@dataclass(frozen=True)
class MedianOf(OfLosses[R]):
    def of(self, losses: Losses[R], summary: HasLosses[R], bounds: Bounds) -> Measure:
        """Woodruff's interval: the quantiles at the ends of an interval for the share below."""
        data, size, loss = losses.data, losses.data.size, self.loss
        quantiles = Quantiles(data, losses.column(loss))
        measure = point(median := quantiles.median())
        if measure.value is None:
            return measure

        def is_above(rows: R) -> Array:
            return (loss(rows) > median) * 1.0

        variance = 0.25 * size.square / size.weight**2
        if data.grouped and losses.moments:
            variance = max(variance, spread_of(data, losses.mean(is_above)).second * size.bessel)

        def interval(level: float) -> Bounds | None:
            reach = critical(level, size.degrees) * math.sqrt(variance)
            if reach >= 0.5 or not size.varies:
                return None
            half_row = 2 * variance
            low, high = quantiles.at([0.5 - reach + half_row, min(0.5 + reach + half_row, 1.0)])
            return low, high

        measure = measure._replace(interval=interval)
        ends = measure.bounds(0.95)
        if ends is None:
            return measure
        # The interval's width shows how thinly the losses lie about their median.
        sparsity = (ends[1] - ends[0]) / (2 * critical(0.95, size.degrees) * math.sqrt(variance))
        above, scale = losses.column(is_above), sparsity / size.weight
        return measure._replace(
            method=data.method("order statistics"),
            influence=lambda block: (above(block) - 0.5) * scale,
        )


@dataclass(frozen=True)
class Transformed(Generic[S]):
    """A monotone function of an estimator that is never negative. `slope` is its derivative."""

    of: Estimator[S]
    convert: Callable[[float], float]
    slope: Callable[[float], float]

    @property
    def against(self) -> str:
        return self.of.against

    def measure(self, summary: S, bounds: Bounds) -> Measure:
        return self._converted(self.of.measure(summary, (0, math.inf)))

    def _converted(self, inner: Measure) -> Measure:
        baseline, influence = inner.baseline and self._converted(inner.baseline), inner.influence
        if inner.value is None:
            return inner._replace(baseline=baseline)
        slope = self.slope(inner.value)
        return point(self.convert(inner.value), baseline)._replace(
            method=inner.method,
            interval=inner.interval and inner.interval_of(self.convert),
            influence=influence and (lambda block: influence(block) * slope),
        )


def of_losses(estimator: Estimator[Any]) -> OfLosses[Any] | None:
    inner = estimator.of if isinstance(estimator, Transformed) else estimator
    return inner if isinstance(inner, OfLosses) else None


def mean_losses(
    estimators: Iterable[Estimator[Any]], of: Baseline | None = None
) -> list[Loss[Any]]:
    """The losses whose means these will ask for: the model's, or those `of` one baseline."""
    means = [each for each in map(of_losses, estimators) if isinstance(each, MeanOf | RatioOf)]
    if of:
        means = [x for x in means if x.against == of.against and x.by_construction is None]
    return [each.loss for each in means]

"""How a metric is measured, and the stock estimators that need only a per-row loss."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

from howgood.data.dataset import Dataset
from howgood.stats.gains import paired_by_rows
from howgood.stats.losses import Baseline, Loss, Losses
from howgood.stats.means import blended_interval
from howgood.stats.measure import Bounds, Measure, Undefined, constant, point
from howgood.stats.medians import paired_medians
from howgood.stats.moments import blend

R = TypeVar("R")
S = TypeVar("S", contravariant=True)


class Estimator(Protocol[S]):
    """Measures one metric from a task's summary of the rows."""

    @property
    def against(self) -> str:
        """The baseline in words, fit to follow "better than". Empty if it has none of its own."""

    def measure(self, summary: S, bounds: Bounds, /) -> Measure:
        """`bounds` are the metric's range. It may raise `Undefined`."""


class HasLosses(Protocol[R]):
    @property
    def data(self) -> Dataset: ...

    def losses(self) -> Losses[R]: ...


@dataclass(frozen=True)
class OfLosses(ABC, Generic[R]):
    """A statistic of a per-row loss. The same statistic of the baseline's loss is its baseline."""

    loss: Loss[R]
    baseline: Baseline

    @property
    def against(self) -> str:
        return self.baseline.against

    @abstractmethod
    def measure(self, summary: HasLosses[R], bounds: Bounds) -> Measure: ...


@dataclass(frozen=True)
class MeanOf(OfLosses[R]):
    amend: Callable[[Measure, Any], Measure] = lambda measure, _: measure
    """Changes the model's measure, given the summary, as in saying why it has no value."""
    by_construction: float | None = field(default=None, kw_only=True)
    """What the baseline scores on any rows, if that is known."""

    def measure(self, summary: HasLosses[R], bounds: Bounds) -> Measure:
        losses = summary.losses().beside_baselines(summary)
        found = losses.measure(self.loss, positive=bounds[0] >= 0)
        if self.by_construction is None:
            naive = self.baseline.losses(summary).mean(self.loss)
            baseline = point(naive.value)._replace(influence=naive)
        else:
            baseline = constant(self.by_construction)
        return self.amend(paired_by_rows(found, baseline, summary.data), summary)


@dataclass(frozen=True)
class RatioOf(OfLosses[R]):
    """The mean loss as a multiple of the baseline's."""

    when_zero: str
    """Why the baseline may have no loss at all."""

    def measure(self, summary: HasLosses[R], bounds: Bounds) -> Measure:
        losses, itself = summary.losses().beside_baselines(summary), constant(1.0)
        top, bottom = losses.mean(self.loss), self.baseline.losses(summary).mean(self.loss)
        if not bottom.value:
            return Measure(None, itself, Undefined(self.when_zero))
        share, own = top.value / bottom.value, losses.measure(self.loss, positive=True)
        found = point(share, itself)
        if found.value is None:
            return found
        influence = blend((1 / bottom.value, top), (-share / bottom.value, bottom))
        interval = blended_interval(share, influence, losses.data, own.tail, positive=True)
        return found._replace(
            method=own.method, interval=interval, influence=influence, tail=own.tail
        )


@dataclass(frozen=True)
class MedianOf(OfLosses[R]):
    def measure(self, summary: HasLosses[R], bounds: Bounds) -> Measure:
        ours, theirs = summary.losses(), self.baseline.losses(summary)
        return paired_medians(summary.data, ours.quantiles(self.loss), theirs.quantiles(self.loss))


@dataclass(frozen=True)
class Transformed(Generic[S]):
    """A monotone function of an estimator that is never negative. `slope` is its derivative."""

    of: Estimator[S]
    convert: Callable[[float], float]
    slope: Callable[[float], float]

    @property
    def against(self) -> str:
        return self.of.against

    def measure(self, summary: Any, bounds: Bounds) -> Measure:
        inner = self.of.measure(summary, (0, math.inf))
        found, baseline = self._converted(inner), inner.baseline and self._converted(inner.baseline)
        if baseline and inner.excess:
            return paired_by_rows(found, baseline, summary.data)
        return found._replace(baseline=baseline)

    def _converted(self, inner: Measure) -> Measure:
        if inner.value is None:
            return inner
        slope = self.slope(inner.value)
        return point(self.convert(inner.value))._replace(
            method=inner.method,
            interval=inner.interval and inner.interval_of(self.convert),
            influence=inner.influence and blend((slope, inner.influence)),
            direction=1 if slope < 0 else -1,
            tail=inner.tail,
        )


def of_losses(estimator: Estimator[Any]) -> OfLosses[Any] | None:
    inner = estimator.of if isinstance(estimator, Transformed) else estimator
    return inner if isinstance(inner, OfLosses) else None


def mean_losses(estimators: Iterable[Estimator[Any]]) -> dict[Loss[Any], Baseline | None]:
    """The losses whose means these will ask for, each with any baseline that is measured on it."""
    found: dict[Loss[Any], Baseline | None] = {}
    for each in map(of_losses, estimators):
        if isinstance(each, MeanOf) and each.by_construction is not None:
            found.setdefault(each.loss, None)
        elif isinstance(each, MeanOf | RatioOf):
            found[each.loss] = each.baseline
    return found

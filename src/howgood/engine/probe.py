"""What a task asks of the searches in segments and in time."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from howgood.data.blocks import Array, Block, Column, by_tick, row_weight, times
from howgood.data.dataset import Dataset
from howgood.engine.metric import Metric


class Others(NamedTuple):
    """The segments that one is set against, a row for each."""

    values: Array
    shares: Array
    traits: Array

    @property
    def mean(self) -> float:
        """Rounding must not move it off values that are all the same."""
        return float(min(max(self.shares @ self.values, self.values.min()), self.values.max()))


class Series(NamedTuple):
    """For each tick, a total of losses that are 0 at best, and what it is to be divided by."""

    losses: Array
    weights: Array


class Probe(NamedTuple):
    """A metric on which each segment is set against the rest, or against its own baseline.

    It may be sent to a worker.
    """

    metric: Metric
    least_difference: float = 0.0
    least_ratio: float = 1.0
    """Of the distances from perfect."""
    least_units: float = 0.0
    proportion: bool = False
    share: Callable[[Any], float] = lambda _: 1.0
    """The part of a summary's weight that the metric rests on."""
    traits: Callable[[Any], Sequence[float]] = lambda _: ()
    """What in a summary's rows makes the metric harder or easier, whatever the model."""
    expected: Callable[[Array, Others], float] = lambda _, others: others.mean
    """The worst that a model as good as in the others might score, given a segment's traits."""
    through_lead: bool = False
    """It counts only where the lead metric suffers too."""
    series: Callable[[Any], list[Series]] | None = None
    """From an evaluation with times. By default it follows from the metric's influence."""
    breakdown: float = 1.75
    """The multiple of its loss that streaks seldom reach while also taking away the whole gain."""
    flattery: Callable[[float], float] | None = None
    """Makes this a probe against own baselines. From a segment's units: the share by which its
    baseline's loss would grow on other rows."""
    by_chance: bool = False
    """That baseline is chance, so to match it is to know nothing but the segment."""
    excuse: "Probe | None" = None
    """Another such probe. A model that holds its own on that was just made for another metric."""


def against_chance(metric: Metric) -> Probe:
    return Probe(metric, flattery=lambda _: 0.0, by_chance=True)


def against_fitted(metric: Metric, parameters: int) -> Probe:
    """For a baseline that is a smooth fit, such as a mean."""
    return Probe(metric, flattery=lambda units: (parameters + 1) / (units - 1))


def against_picked(metric: Metric) -> Probe:
    """For a baseline that is the luckiest of a few answers, such as the commonest class."""
    return Probe(metric, flattery=lambda units: 2 / (units - 1) ** 0.5)


def scaled_up(own: Array, others: Others) -> float:
    """The others' loss, had it grown in step with whichever trait is the most larger here."""
    smaller = np.divide(others.traits, own, out=np.ones_like(others.traits), where=own > 0)
    return float(others.mean / (others.shares @ smaller.min(axis=1, initial=1.0)))


def totals_by_tick(data: Dataset, *columns: Column) -> Array:
    def of_block(block: Block) -> list[Array]:
        add_up, weight = by_tick(block), row_weight(block)
        return [add_up(times(column(block), weight)) for column in columns]

    return data.summed(of_block)

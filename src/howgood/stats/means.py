"""The measure of a mean, or of a smooth function of means."""

import math
from collections.abc import Callable
from functools import cache
from typing import TypeAlias

from howgood.data.dataset import Dataset
from howgood.stats.intervals import hall
from howgood.stats.measure import Bounds, Interval, Measure, point
from howgood.stats.moments import Blend, Mean, Spread, spread_of
from howgood.stats.tails import Tail, largest_influence, reach_with, tail_of

FindTail: TypeAlias = Callable[[], Tail | None]


def of_loss(
    loss: Mean, data: Dataset, *, positive: bool, unseen: Callable[[], float] | None = None
) -> Measure:
    """A mean with Hall's interval. Its spread is found when first needed.

    A loss that may have a heavy tail has `unseen`: the least multiple of its mean to allow for.
    """
    measure = point(loss.value)
    if measure.value is None:
        return measure
    spread = cache(lambda: spread_of(data, loss))
    tail = cache(lambda: tail_of(data, loss, spread(), unseen)) if positive and unseen else None
    return measure._replace(
        method=data.method("Hall's skew-corrected t"),
        interval=_interval(loss.value, loss, data, spread, tail, positive=positive),
        influence=loss,
        tail=tail,
    )


def blended_interval(
    value: float, influence: Blend, data: Dataset, tail: FindTail | None, *, positive: bool = False
) -> Interval:
    """Of a function of means that rises with a loss, its first part, which may have a `tail`."""
    # To cut the degrees of freedom as well would be too wide on normal errors.
    spread = cache(lambda: spread_of(data, influence)._replace(fourth=0.0))
    return _interval(value, influence, data, spread, tail, positive=positive)


def _interval(
    value: float,
    influence: Mean | Blend,
    data: Dataset,
    spread: Callable[[], Spread],
    find_tail: FindTail | None,
    *,
    positive: bool,
) -> Interval:
    units = data.size.units

    @cache
    def unseen() -> float | None:
        """How far above the mean a unit would be that outdid the worst, as the tail suggests."""
        if not (tail := find_tail and find_tail()):
            return None
        largest = own = tail.largest
        if isinstance(influence, Blend):
            largest = spread().largest or largest_influence(data, influence)
            own *= influence.parts[0][0]
        # Where the truth itself has such a tail, the baseline's losses cancel the model's.
        if tail.endless and 2 * largest > own:
            return math.inf
        return (influence.value + units * largest) * math.exp(tail.steepness) - influence.value

    @cache
    def interval(level: float) -> Bounds | None:
        if not data.size.varies:
            return None
        low, high = hall(value, spread(), data.size, level, positive=positive)
        if (beyond := unseen()) is None:
            return low, high
        if beyond == math.inf:
            return low, beyond
        return low, max(high, value + reach_with(beyond, spread(), units, level))

    return interval

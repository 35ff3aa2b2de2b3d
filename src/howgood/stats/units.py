"""What the sampled units, rows or groups, mean for an interval."""

import math

from howgood.data.dataset import Dataset, Size


def freedom(size: Size) -> float:
    """Degrees of freedom for an interval built on groups; without groups, no limit."""
    return math.inf if size.groups is None else max(size.units - 1, 1.0)


def has_spread(size: Size) -> bool:
    """Whether there are two units, the least from which variation can be seen."""
    return (size.rows if size.groups is None else size.groups) > 1


def bessel(size: Size) -> float:
    units = max(size.units, 2.0)
    return units / (units - 1)


def named(method: str, data: Dataset) -> str:
    return method + ", weighted" * data.weighted + ", by group" * data.grouped

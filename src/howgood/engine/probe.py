"""What a task asks of the search for weak segments."""

from collections.abc import Callable
from typing import Any, NamedTuple

from howgood.engine.metric import Metric


class Probe(NamedTuple):
    """A metric on which each segment is set against the rest."""

    metric: Metric
    least_difference: float = 0.0
    least_ratio: float = 1.0
    least_units: float = 0.0
    share: Callable[[Any], float] = lambda _: 1.0
    """The part of a summary's weight that the metric rests on."""
    follows_share: bool = False
    """An honest model does worse on it where that part is smaller."""

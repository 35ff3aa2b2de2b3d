"""Round scores at which to divide a histogram and a table of thresholds."""

import math

import numpy as np

from howgood.data.blocks import Array
from howgood.data.dataset import Dataset
from howgood.data.rows import Model
from howgood.records import Scale
from howgood.stats.grids import TENFOLD, round_edges
from howgood.stats.moments import extremes
from howgood.stats.ranking import RARE, Ranking

_STEPS = [float(f"{digit}e{power}") for power in range(-9, 16) for digit in (1, 2, 5)]
_UNLIKELY = [step for step in _STEPS if step <= 0.2]
_BY_ODDS = [*_UNLIKELY, 0.35, 0.5, 0.65, *(round(1 - step, 9) for step in reversed(_UNLIKELY))]
_FEWEST_EDGES = 8


def score_edges(data: Dataset, ranking: Ranking, model: Model) -> tuple[Array, Scale]:
    """Even steps, unless one class is so rare that they would put nearly all rows in one bin."""
    key, low, high = ranking.key, ranking.lowest, ranking.highest
    probabilities = model.probabilities
    rarest = min(ranking.whole["weight"]) / sum(ranking.whole["weight"])
    if 0 < rarest < RARE and probabilities:
        edges = _covering(_BY_ODDS, "logit", max(low, rarest / 100), min(high, 1 - rarest / 100))
        if len(edges) >= _FEWEST_EDGES:
            return edges, "logit"
    elif 0 < rarest < RARE and 0 <= low < high < _STEPS[-1] and not model.lower_is_positive:
        stops = ranking.stops(rows=[half := sum(ranking.whole["rows"]) / 2])
        median = float(stops.score[np.searchsorted(stops.both("rows"), half)])
        edges = _covering(_STEPS, "log", max(low, median / 10, high / 1e6), high)
        if median < high / 50 and len(edges) >= _FEWEST_EDGES:
            return edges, "log"
    if probabilities:
        return round_edges(0.0, 1.0 if high > 0.4 or not high else high, 20), "linear"
    if not math.isfinite(high - low):
        finite = data.only({"truth", key}).where(lambda block: np.abs(block[key]) < 1e300)
        low, high = extremes(finite, lambda block: block[key]) if finite.stored else (0.0, 1.0)
    return round_edges(low, high, 20), "linear"


def _covering(steps: list[float], scale: Scale, low: float, high: float) -> Array:
    """From a tenfold step to a tenfold step, where an axis on that scale ends."""
    tenfold = [x for x in steps if x in TENFOLD[scale]]
    first = max((x for x in tenfold if x <= low), default=tenfold[0])
    last = min((x for x in tenfold if x >= high), default=tenfold[-1])
    return np.array([x for x in steps if first <= x <= last])

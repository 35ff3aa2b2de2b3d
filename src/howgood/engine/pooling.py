"""Whether a model owes its overall result only to telling segments apart (Simpson's paradox)."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from howgood.engine.metric import Metric
from howgood.engine.probe import Probe
from howgood.engine.task import Evaluation
from howgood.engine.weakness import reach_of_mean, reaches
from howgood.stats.intervals import critical
from howgood.stats.measure import Measure

_SMALL_SHARE = 0.1
_NEXT_TO_NOTHING = 1 / 3
"""Of the gain over all the rows."""


class Standing(NamedTuple):
    """A segment against its own baseline."""

    value: float
    baseline: float
    weight: float
    fair_gain: float
    """Had the baseline been fitted on other rows."""
    gain_reach: float
    value_reach: float
    excused_by: float
    """The fair gain on the probe's excuse; NaN where it has none."""


class Pooling(NamedTuple):
    """Weighted means over the segments that could be judged."""

    metric: Metric
    value: float
    baseline: float
    segments: int
    ahead: int
    """In how many the model's value is better than the baseline."""
    apart_from: str | None
    worse: bool
    """Clearly so; otherwise it is just no better."""


def standing_of(found: Evaluation[Any], probe: Probe, level: float) -> Standing | None:
    metric, size, measure = probe.metric, found.data.size, found.usual[probe.metric.name]
    gain, units = measure.gain(level), size.units if size.varies else size.weight**2 / size.square
    if not (gain and probe.flattery and units > 1.5) or measure.value is None:
        return None
    mark = measure.value - metric.direction * gain.value
    perfect = metric.perfect_for(measure)
    # Where the truth never varies, the segment gives it away, and no model could do better.
    if (room := abs(perfect - mark)) <= 1e-12 * abs(gain.value):
        return None
    flattery = probe.flattery(units)
    reach = math.nan if gain.high is None else (gain.high - gain.value) * (1 + flattery)
    weight, fair = size.weight * probe.share(found.summary), gain.value + flattery * room
    own = reaches(measure, metric, level)[0]
    excuse = standing_of(found, probe.excuse, level) if probe.excuse else None
    excused_by = excuse.fair_gain if excuse else math.nan
    return Standing(measure.value, mark, weight, fair, reach, own, excused_by) if weight else None


def can_be_judged(standings: Mapping[str, Standing], weight: float) -> bool:
    """`weight` is that of all the rows, half of which must be in these segments."""
    return len(standings) > 1 and 2 * sum(x.weight for x in standings.values()) > weight * 0.999


def _mean_gain(parts: list[Standing], whole: float | None, level: float) -> tuple[float, float]:
    _, _, weights, gains, of_gains, of_values, _ = np.array(parts).T
    shares, known = weights / weights.sum(), np.isfinite(of_gains)
    gain = float(shares @ gains)
    degrees = max(1 / float(shares @ shares) - 1, 1.0)
    deviations = shares * (gains - gain) * math.sqrt(1 + 1 / degrees)
    # Segments with no interval, such as those of one group, show their noise by how they differ.
    between = critical(level, degrees) * float(np.linalg.norm(deviations[~known]))
    shares, of_gains = shares[known], of_gains[known]
    if whole is not None and (apart := reach_of_mean(shares, of_values[known], None)):
        whole *= reach_of_mean(shares, of_gains, None) / apart
    return gain, math.hypot(between, reach_of_mean(shares, of_gains, whole))


def pooling_of(
    standings: Mapping[str, Standing],
    probe: Probe,
    overall: Callable[[], Measure],
    level: float,
    *,
    dependent: bool,
) -> Pooling | None:
    """None where the model holds its own within the segments."""
    metric = probe.metric
    whole = reaches(overall(), metric, level)[0] if dependent else None
    # One small segment with large amounts must not make up for all the others.
    best = max(standings, key=lambda x: standings[x].weight * standings[x].fair_gain)
    share = standings[best].weight / sum(each.weight for each in standings.values())
    small = len(standings) > 2 and share < _SMALL_SHARE + 1e-9
    for left_out in (None, best) if small else (None,):
        parts = [each for label, each in standings.items() if label != left_out]
        gain, reach = _mean_gain(parts, whole, level)
        worse = idle = gain + reach < 0
        if probe.by_chance and not (worse or left_out) and gain <= reach:
            pooled = overall().gain(level)
            idle = bool(pooled and gain + reach < _NEXT_TO_NOTHING * pooled.value)
        if idle and not sum(each.weight * each.excused_by for each in parts) >= 0:
            values, marks, weights = np.array(parts).T[:3]
            value, mark = (float(np.average(each, weights=weights)) for each in (values, marks))
            ahead = sum(metric.beats(each.value, each.baseline) for each in parts)
            return Pooling(metric, value, mark, len(parts), ahead, left_out, worse)
    return None

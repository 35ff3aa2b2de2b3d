"""The lead metric by how far ahead the rows were forecast."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from howgood.data.blocks import Array, Block
from howgood.engine.levels import level_of_estimate
from howgood.engine.metric import Metric
from howgood.engine.task import Evaluation, Part
from howgood.records import Estimate, Forecast, Gain, Horizon
from howgood.tasks.forecast.lookups import AHEAD
from howgood.wording import plural

MOST_HORIZONS = 30
_SELECTED = 1.25
"""Widens the margin for a fall, since the step was picked to show one."""


def horizons(evaluation: Evaluation[Any], lead: str) -> tuple[Horizon, ...]:
    """Each step, or runs of equal length if they are many. None where all rows have one."""
    nearest, furthest = evaluation.task.setup.arranged.horizon or (1, 1)
    if nearest == furthest:
        return ()
    width = -(-(furthest + 1 - nearest) // MOST_HORIZONS)
    firsts = range(nearest, furthest + 1, width)
    task, level = evaluation.task, evaluation.task.settings.confidence

    def code(block: Block) -> Array:
        return np.asarray((block[AHEAD] - nearest) // width, np.uint8)

    def read(part: Part) -> tuple[int, Estimate]:
        measure = part.measures[lead]
        return part.matched if measure.matched else part.rows, measure.on_matched_rows().estimate(
            level
        )

    parts = task.in_parts(evaluation, [lead], AHEAD, code, len(firsts), read)
    return tuple(
        Horizon(first=first, last=min(first + width - 1, furthest), rows=part[0], estimate=part[1])
        for first, part in zip(firsts, parts, strict=True)
        if part
    )


def _clear(found: Sequence[Horizon], metric: Metric) -> dict[int, bool]:
    """By each horizon's first step, where it has a baseline."""
    levels = {x.first: level_of_estimate(metric, x.estimate) for x in found if x.estimate.gain}
    return {first: level == "beats_baseline" for first, level in levels.items()}


def stops_at(found: Sequence[Horizon], metric: Metric) -> int | None:
    """Where the gains fall, if the last of them, taken together, are unclear and really lower.

    It is no earlier than the step that best parts the clear gains from the rest.
    """
    clear = _clear(found, metric)
    margins = np.cumsum([1 if each else -1 for each in clear.values()])
    if not len(margins) or margins.max() <= 0:
        return None
    gains = [each.estimate.gain for each in found if each.estimate.gain]
    earliest = len(margins) - int(margins[::-1].argmax())
    for start in range(earliest, len(margins)):
        (near, near_reach), (far, far_reach) = _pooled(gains[:start]), _pooled(gains[start:])
        fell = far <= 0 or near - far > _SELECTED * math.hypot(near_reach, far_reach)
        if fell and far <= far_reach and margins[start - 1] > 0:
            while start > earliest and gains[start - 1].value < near / 2:
                start -= 1
            return [*clear][start]
    return None


def _pooled(gains: Sequence[Gain]) -> tuple[float, float]:
    """Their mean, and how far its interval would reach below that if they were independent."""
    reaches = [math.inf if each.low is None else each.value - each.low for each in gains]
    return sum(each.value for each in gains) / len(gains), math.hypot(*reaches) / len(gains)


def stopping(record: Forecast, metric: Metric) -> str:
    """A clause, with the model as its subject, that is true of every horizon from there on."""
    later = [
        x for first, x in _clear(record.horizons, metric).items() if first >= (record.stops_at or 0)
    ]
    since = f"from {plural(record.stops_at or 0, record.unit)} ahead it"
    if any(later):
        return f"{since} clearly beats the baseline at only {sum(later)} of {len(later)} horizons"
    return f"{since} no longer clearly beats the baseline"


def worse_up_to(found: Sequence[Horizon]) -> int | None:
    """The last of the first steps, if the model is clearly worse at those and not at all."""
    judged = [each for each in found if each.estimate.gain]
    worse = [bool(x.estimate.gain and (x.estimate.gain.high or 0) < 0) for x in judged]
    return judged[worse.index(False) - 1].last if worse and worse[0] and not all(worse) else None

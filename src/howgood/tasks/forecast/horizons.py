"""The lead metric by how far ahead the rows were forecast."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from howgood.data.blocks import Array, Block
from howgood.engine.levels import level_of_estimate
from howgood.engine.metric import Metric
from howgood.engine.task import Evaluation, Part
from howgood.records import Estimate, Horizon
from howgood.tasks.forecast.lookups import AHEAD

MOST_HORIZONS = 30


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


def stops_at(found: Sequence[Horizon], metric: Metric) -> int | None:
    judged = [each for each in found if each.estimate.gain]
    clear = [level_of_estimate(metric, each.estimate) == "beats_baseline" for each in judged]
    if not any(clear) or clear[-1]:
        return None
    return judged[len(clear) - clear[::-1].index(True)].first


def worse_up_to(found: Sequence[Horizon]) -> int | None:
    """The last of the first steps, if the model is clearly worse at those and not at all."""
    judged = [each for each in found if each.estimate.gain]
    worse = [bool(x.estimate.gain and (x.estimate.gain.high or 0) < 0) for x in judged]
    return judged[worse.index(False) - 1].last if worse and worse[0] and not all(worse) else None

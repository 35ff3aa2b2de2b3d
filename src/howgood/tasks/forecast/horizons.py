"""The lead metric by how far ahead the rows were forecast."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from howgood.engine.binning import Bins
from howgood.engine.levels import level_of_estimate
from howgood.engine.metric import Metric
from howgood.engine.segments import each_segment
from howgood.engine.task import Evaluation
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
    bins = Bins(
        lambda block: ((block[AHEAD] - nearest) // width).astype(np.uint8), [*map(str, firsts)]
    )
    task = evaluation.task.decided(evaluation).asking([lead])

    def read(found: Evaluation[Any]) -> tuple[int, Estimate]:
        measure = found.measures[lead]
        rows = (found.summary.matched if measure.matched else found).data.size.rows
        return rows, found.task.claim(found, lead).measure.estimate(task.settings.confidence)

    parts = each_segment(task, evaluation.data, AHEAD, bins, read)
    return tuple(
        Horizon(first=int(x), last=min(int(x) + width - 1, furthest), rows=rows, estimate=estimate)
        for x, (rows, estimate) in parts.items()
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

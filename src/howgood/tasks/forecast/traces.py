"""The last times of one series, for a picture of the truth beside its forecasts."""

import math
from typing import Any, Literal

import numpy as np

from howgood.data.blocks import Block, joined, take
from howgood.engine.task import Evaluation
from howgood.records import Trace
from howgood.tasks.forecast.lookups import AHEAD
from howgood.tasks.forecast.tables import names_of

MOST_TIMES = 150


def trace_of(
    found: Evaluation[Any], code: int, rival: str | None, why: Literal["only", "largest", "worst"]
) -> Trace:
    arranged, model = found.task.setup.arranged, found.task.model
    band = [key for _, key in model.quantiles[:1] + model.quantiles[-1:] if model.quantiles[1:]]
    wanted = {"time", "truth", "cutoff", AHEAD, model.prediction, rival, *band} & found.data.keys

    def latest(block: Block) -> Block:
        at = np.flatnonzero(block["series"] == code)
        if len(at) > 4 * MOST_TIMES:
            times = np.unique(block["time"][at])
            at = at[block["time"][at] >= times[-MOST_TIMES - 1 :][0]]
        return {key: block[key][at] for key in wanted if key}

    rows = joined(found.data.collect(latest))
    nearness: Any = -rows["cutoff"] if "cutoff" in rows else rows.get(AHEAD, rows["time"])
    order = np.lexsort((nearness, rows["time"]))
    firsts = np.unique(rows["time"][order], return_index=True)[1]
    several = bool((np.diff(firsts, append=len(order))[-MOST_TIMES:] > 1).any())
    rows = take(rows, order[firsts[-MOST_TIMES:]])
    low, high = (tuple(rows[key].tolist()) for key in band) if band else ((), ())
    baseline = rows[rival].tolist() if rival else [math.nan] * len(rows["time"])
    gaps = np.flatnonzero(np.diff(rows["time"]) > 1.5 * arranged.step.length) + 1
    return Trace(
        series=next(iter(names_of(arranged.names, np.array([code]))), None),
        why=why,
        dates=arranged.step.dates,
        time=tuple(rows["time"].tolist()),
        after_gap=tuple(gaps.tolist()),
        truth=tuple(rows["truth"].tolist()),
        forecast=tuple(rows[found.summary.key].tolist()),
        baseline=tuple(each if math.isfinite(each) else None for each in baseline),
        low=low,
        high=high,
        of_several=several,
        cut_short=len(firsts) > MOST_TIMES,
    )

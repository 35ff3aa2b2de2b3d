"""Everything that is worked out about each model, before any judgement."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from howgood.data.loaded import Loaded
from howgood.engine.lead import Lead, choose_lead
from howgood.engine.posing import pose
from howgood.engine.segments import Segments, periods, segments
from howgood.engine.settings import Settings
from howgood.engine.task import Evaluation, S
from howgood.engine.unscored import Extremes, with_unscored
from howgood.records import Period


@dataclass(frozen=True, kw_only=True)
class Assessment(Evaluation[S]):
    """The evaluation of all the rows, with those of their parts."""

    lead: Lead
    segments: Segments
    periods: tuple[Period, ...]
    unscored: Extremes | None


# Undefined values are found by their NaN or infinity, and reported with a reason.
@np.errstate(all="ignore")
def assess(loaded: Loaded, settings: Settings) -> list[Assessment[Any]]:
    """One for each model. The last one's rows hold the working columns of them all."""
    models: list[Evaluation[Any]] = []
    for task in pose(loaded.setup, settings):
        models.append(task.evaluate(models[-1].data if models else loaded.rows))
    lead = choose_lead(models)
    return [
        Assessment(
            **vars(each),
            lead=lead,
            segments=segments(each),
            periods=periods(each, lead.metric),
            unscored=with_unscored(each, loaded.unscored) if loaded.unscored else None,
        )
        for each in models
    ]

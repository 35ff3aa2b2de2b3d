"""Everything that is worked out about each model, before any judgement."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from howgood.data.dataset import Dataset
from howgood.data.local import Loaded
from howgood.engine.catalog import TASKS
from howgood.engine.drift import Drifted, drift_of
from howgood.engine.lead import Lead, choose_lead
from howgood.engine.periods import Periods, periods
from howgood.engine.posing import pose
from howgood.engine.reference import refuse_unlike
from howgood.engine.segments import Segments, segments
from howgood.engine.settings import Settings
from howgood.engine.task import Evaluation, S, Task
from howgood.engine.unscored import Extremes, with_unscored
from howgood.records import ReportRecord
from howgood.stats.clock import clock_for


@dataclass(frozen=True, kw_only=True)
class Assessment(Evaluation[S]):
    """The evaluation of all the rows, with those of their parts."""

    lead: Lead
    segments: Segments
    periods: Periods
    unscored: Extremes | None
    unlabelled: Dataset | None
    """Rows with outputs but no truth."""
    reference: ReportRecord | None = None
    drifted: Drifted | None = None


def _evaluated(tasks: list[Task[Any]], rows: Dataset) -> list[Evaluation[Any]]:
    models: list[Evaluation[Any]] = []
    for task in tasks:
        models.append(task.evaluate(models[-1].data if models else rows))
    return models


# Undefined values are found by their NaN or infinity, and reported with a reason.
@np.errstate(all="ignore")
def assess(
    loaded: Loaded, settings: Settings, reference: ReportRecord | None = None
) -> list[Assessment[Any]]:
    """One for each model. The last one's rows hold the working columns of them all."""
    clock = clock_for(loaded.rows)
    loaded = loaded.changed(clock.ticked)
    for kind in TASKS.values():
        loaded = kind.arrange(loaded, settings, clock)
    if reference:
        setup = loaded.setup
        refuse_unlike(
            reference, setup.task, setup.classes[1] if setup.target.has_positive else None
        )
    models, unscored = _evaluated(pose(loaded.setup, settings), loaded.rows), loaded.unscored
    lead = choose_lead(models, reference)
    tasks = [each.task.led_by(each, lead.metric) for each in models]
    if any(task is not each.task for task, each in zip(tasks, models, strict=True)):
        models = _evaluated(tasks, loaded.rows)

    def assessed(each: Evaluation[Any]) -> Assessment[Any]:
        task, parts = each.task, segments(each, lead.metric, for_others=bool(unscored))
        drifted = None
        if reference:
            bins = task.output_bins(each, reference)
            drifted = drift_of(each.data, [bins], reference, settings.confidence)
        return Assessment(
            **vars(each),
            lead=lead,
            segments=parts,
            periods=periods(each, lead.metric),
            unscored=with_unscored(each, unscored, parts.bins) if unscored else None,
            unlabelled=loaded.unlabelled,
            reference=reference,
            drifted=drifted,
        )

    return [*map(assessed, models)]

"""Everything that is worked out about each model, before any judgement."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from howgood.data.dataset import Dataset
from howgood.data.local import Loaded
from howgood.engine.catalog import TASKS
from howgood.engine.lead import Lead, choose_lead
from howgood.engine.periods import Periods, periods
from howgood.engine.posing import pose
from howgood.engine.segments import Segments, segments
from howgood.engine.settings import Settings
from howgood.engine.task import Evaluation, S, Task
from howgood.records import Unscored
from howgood.stats.clock import clock_for
from howgood.stats.measure import Measure


class Extremes(NamedTuple):
    """The measures had the rows without a prediction all been wrong, or all right."""

    data: Dataset
    """Those rows."""
    worst: dict[str, Measure]
    best: dict[str, Measure]

    def record(self, level: float) -> Unscored:
        worst, best = (
            {name: measure.estimate(level) for name, measure in each.items()}
            for each in (self.worst, self.best)
        )
        return Unscored(rows=self.data.size.rows, worst=worst, best=best)


def _with_unscored(evaluation: Evaluation[Any], unscored: Dataset) -> Extremes:
    task = evaluation.task
    task = task.decided(evaluation).alone().asking([*task.shown, *task.witnesses.values()])

    def assuming(right: bool) -> dict[str, Measure]:
        found = task.assuming(evaluation, unscored, right).measures
        return {name: _as_expected(name, measure, evaluation) for name, measure in found.items()}

    return Extremes(unscored, assuming(False), assuming(True))


def _as_expected(name: str, measure: Measure, evaluation: Evaluation[Any]) -> Measure:
    """Take off what deciding on these same rows added, and let go of the made-up rows."""
    honest, flattered = evaluation.judged[name].value, evaluation.measures[name].value
    least, most = evaluation.task.metrics[name].bounds

    def moved(value: float) -> float:
        if honest is None or flattered is None or honest == flattered:
            return value
        return float(min(max(value + honest - flattered, least), most))

    level = evaluation.task.settings.confidence
    value = None if measure.value is None else moved(measure.value)
    # The user's baseline stays as it is on the scored rows.
    paired = (
        evaluation.judged[name] if evaluation.rule and name in evaluation.rule.measures else measure
    )
    ends, baseline = measure.interval_of(moved)(level), paired.baseline
    excess = paired.excess(level) if paired.excess else None
    if excess and value is not None and paired.value is not None:
        excess = excess[0] + value - paired.value, excess[1] + value - paired.value
    tail = measure.tail and measure.tail()
    return measure._replace(
        value=value,
        baseline=baseline and Measure(baseline.value),
        interval=measure.interval and (lambda _: ends),
        excess=paired.excess and (lambda _: excess),
        tail=lambda: tail,
        influence=None,
        matched=paired.matched and Measure(paired.matched.value),
        test=None,
    )


@dataclass(frozen=True, kw_only=True)
class Assessment(Evaluation[S]):
    """The evaluation of all the rows, with those of their parts."""

    lead: Lead
    segments: Segments
    periods: Periods
    unscored: Extremes | None
    unlabelled: Dataset | None
    """Rows with outputs but no truth."""


def _evaluated(tasks: list[Task[Any]], rows: Dataset) -> list[Evaluation[Any]]:
    models: list[Evaluation[Any]] = []
    for task in tasks:
        models.append(task.evaluate(models[-1].data if models else rows))
    return models


# Undefined values are found by their NaN or infinity, and reported with a reason.
@np.errstate(all="ignore")
def assess(loaded: Loaded, settings: Settings) -> list[Assessment[Any]]:
    """One for each model. The last one's rows hold the working columns of them all."""
    clock = clock_for(loaded.rows)
    loaded = loaded.changed(clock.ticked)
    for kind in TASKS.values():
        loaded = kind.arrange(loaded, settings, clock)
    models, unscored = _evaluated(pose(loaded.setup, settings), loaded.rows), loaded.unscored
    lead = choose_lead(models)
    tasks = [each.task.led_by(each, lead.metric) for each in models]
    if any(task is not each.task for task, each in zip(tasks, models, strict=True)):
        models = _evaluated(tasks, loaded.rows)
    return [
        Assessment(
            **vars(each),
            lead=lead,
            segments=segments(each, lead.metric),
            periods=periods(each, lead.metric),
            unscored=_with_unscored(each, unscored) if unscored else None,
            unlabelled=loaded.unlabelled,
        )
        for each in models
    ]

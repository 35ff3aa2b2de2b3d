"""What the metrics would be, had the rows without a prediction all been wrong, or all right."""

from dataclasses import replace
from typing import Any, NamedTuple

from howgood.data.dataset import Dataset
from howgood.engine.task import Evaluation
from howgood.records import Unscored
from howgood.stats.measure import Measure


class Extremes(NamedTuple):
    rows: int
    worst: dict[str, Measure]
    best: dict[str, Measure]

    def record(self, level: float) -> Unscored:
        worst, best = (
            {name: measure.estimate(level) for name, measure in each.items()}
            for each in (self.worst, self.best)
        )
        return Unscored(rows=self.rows, worst=worst, best=best)


def with_unscored(evaluation: Evaluation[Any], unscored: Dataset) -> Extremes:
    task = evaluation.task
    task = task.decided(evaluation).asking([*task.shown, *task.witnesses.values()])

    def assuming(right: bool) -> dict[str, Measure]:
        found = task.assuming(evaluation, unscored, right).measures
        return {name: _as_expected(name, measure, evaluation) for name, measure in found.items()}

    return Extremes(unscored.size.rows, assuming(False), assuming(True))


def _as_expected(name: str, measure: Measure, evaluation: Evaluation[Any]) -> Measure:
    """Take off what making a decision on these same rows added."""
    honest, flattered = evaluation.judged[name].value, evaluation.measures[name].value
    if honest is None or flattered is None or honest == flattered or measure.value is None:
        return measure
    least, most = evaluation.task.metrics[name].bounds

    def shifted(value: float) -> float:
        return float(min(max(value + honest - flattered, least), most))

    return replace(measure, value=shifted(measure.value), interval=measure.interval_of(shifted))

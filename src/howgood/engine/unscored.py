"""What the rows without a prediction could do to the figures of all rows, a segment or a class."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from howgood.data.blocks import Column, row_count, sums_by
from howgood.data.dataset import Dataset
from howgood.engine.binning import Bins
from howgood.engine.findings import figures_of_class
from howgood.engine.names import same_name
from howgood.engine.task import Evaluation
from howgood.records import Unscored
from howgood.stats.measure import Measure


class Extremes(NamedTuple):
    """The measures had the rows without a prediction all been wrong, or all right."""

    data: Dataset
    """Those rows."""
    worst: dict[str, Measure]
    best: dict[str, Measure]
    classes: dict[str, Unscored]
    segments: dict[str, dict[str, Unscored]]

    def record(self, level: float) -> Unscored:
        worst, best = (
            {name: measure.estimate(level) for name, measure in each.items()}
            for each in (self.worst, self.best)
        )
        rows = self.data.size.rows
        return Unscored(
            rows=rows, worst=worst, best=best, classes=self.classes, segments=self.segments
        )


def with_unscored(
    evaluation: Evaluation[Any], unscored: Dataset, bins: Mapping[str, Bins]
) -> Extremes:
    """`bins` are those of the columns that the rows are reported by."""
    task = evaluation.task
    task = task.decided(evaluation).alone().asking([*task.shown, *task.witnesses.values()])
    classes = []

    def assuming(right: bool) -> dict[str, Measure]:
        found = task.assuming(evaluation, unscored, right)
        classes.append(found.task.classes(found) if task.gates_classes else {})
        return {name: _as_expected(name, each, evaluation) for name, each in found.measures.items()}

    worst, best, rows = assuming(False), assuming(True), unscored.size.rows
    by_class = {
        label: Unscored(rows=rows, worst=figures_of_class(low), best=figures_of_class(high))
        for (label, low), high in zip(classes[0].items(), classes[1].values(), strict=True)
    }
    by_segment = {name: _by_segment(evaluation, unscored, name, x) for name, x in bins.items()}
    return Extremes(unscored, worst, best, by_class, by_segment)


def _by_segment(
    evaluation: Evaluation[Any], unscored: Dataset, column: str, bins: Bins
) -> dict[str, Unscored]:
    """They are always counted, and weighed where a requirement names the column."""
    code, count, task = bins.code, len(bins.labels), evaluation.task.decided(evaluation)
    rows = unscored.summed(lambda b: sums_by(code(b), row_count(b), count))
    found = {}
    for at in np.flatnonzero(rows).tolist():
        label, inside = bins.labels[at], _is(code, at)
        found[label] = Unscored(rows=round(rows[at]), worst={}, best={})
        if same_name(column, task.gates_columns) and (own := evaluation.data.where(inside)).stored:
            extremes = with_unscored(
                task.evaluate(own.only(task.inputs)), unscored.where(inside), {}
            )
            found[label] = extremes._replace(classes={}).record(task.settings.confidence)
    return found


def _is(code: Column, at: int) -> Column:
    return lambda block: code(block) == at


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

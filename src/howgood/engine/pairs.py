"""Paired differences between models, corrected for the number of pairs."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

from msgspec.structs import replace

from howgood.data.dataset import Dataset
from howgood.engine.task import Evaluation
from howgood.records import Difference, Pair
from howgood.stats.contrast import contrast, holm, rows_to_settle


def pairs_of(models: Sequence[Evaluation[Any]]) -> tuple[Pair, ...]:
    couples = list(combinations(models, 2))
    found = [_differences(first, second, models[-1].data) for first, second in couples]
    for name in models[0].task.shown:
        tested = {i: p for i, x in enumerate(found) if (p := x[name].p_uncorrected) is not None}
        for i, p_value in zip(tested, holm([*tested.values()]), strict=True):
            found[i][name] = _decided(found[i][name], p_value, name, *couples[i])
    return tuple(
        Pair(first=first.task.model.name, second=second.task.model.name, metrics=metrics)
        for (first, second), metrics in zip(couples, found, strict=True)
    )


def _differences(
    first: Evaluation[Any], second: Evaluation[Any], data: Dataset
) -> dict[str, Difference]:
    found = {}
    for name in first.task.shown:
        a, b = first.judged[name], second.judged[name]
        found[name] = difference = contrast(a, b, first.task.settings.confidence, data)
        if difference.value is None:
            lacking = (first if a.value is None else second).task.model.name
            found[name] = replace(difference, reason=f"{lacking}: {difference.reason}")
    return found


def _decided(
    found: Difference, p_value: float, name: str, first: Evaluation[Any], second: Evaluation[Any]
) -> Difference:
    metric, level = first.task.metrics[name], first.task.settings.confidence
    a, b = first.judged[name].value, second.judged[name].value
    found = replace(found, p_value=p_value)
    if a is None or b is None or found.high is None:
        return found
    if metric.better == "zero" and a * b < 0:
        return replace(found, reason="the two are biased in opposite directions")
    if p_value >= 1 - level:
        needed = rows_to_settle(first.data.size.rows, a - b, found.high - (a - b), level)
        return replace(found, rows_needed=needed)
    better = first if metric.beats(a, b) else second if metric.beats(b, a) else None
    return replace(found, winner=better.task.model.name if better else None)

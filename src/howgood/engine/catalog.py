"""The tasks and metrics by name, as a saved report refers to them.

`howgood.tasks` fills these in, so nothing here imports a task.
"""

from collections import ChainMap
from typing import Any

from howgood.engine.metric import Metric, canonical
from howgood.engine.task import Task
from howgood.errors import InputError, suggest

TASKS: dict[str, type[Task[Any]]] = {}
METRICS: ChainMap[str, Metric] = ChainMap()
"""For their prose, which tasks share. The estimator is that of any one task."""


def add_task(task: type[Task[Any]]) -> str:
    TASKS[task.name] = task
    METRICS.maps.insert(0, task.metrics)  # a ChainMap lists its last map first
    return task.name


def find_metric(typed: str, task: str) -> Metric:
    """The metric that a user means, or an error that lists those of the task."""
    name, known = canonical(typed), TASKS[task].metrics
    if name in known:
        return known[name]
    cause = f"{name} is not a metric for a {task} task." if name in METRICS else None
    raise InputError(
        cause or f"There is no metric called {typed!r}.",
        fix=f"{suggest(name, known)}The choices are {', '.join(known)}.",
    )

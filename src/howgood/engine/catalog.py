"""The tasks and metrics by name, as a saved report refers to them.

`howgood.tasks` fills these in, so nothing here imports a task.
"""

from collections import ChainMap
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from howgood.data.rows import Target
from howgood.engine.figures import FIGURES, source_of
from howgood.engine.metric import Metric, canonical
from howgood.engine.task import Task
from howgood.errors import InputError, suggest
from howgood.records import Document, ReportRecord
from howgood.wording import Unit, option, quoted, with_article

TASKS: dict[str, type[Task[Any]]] = {}
METRICS: ChainMap[str, Metric] = ChainMap()
"""For their prose, which tasks share. The estimator is that of any one task."""


def add_task(task: type[Task[Any]]) -> str:
    for name, metric in task.metrics.items():
        known = METRICS.get(name, metric)
        if replace(known, estimator=metric.estimator, on_request=metric.on_request) != metric:
            raise ValueError(f"{task.name} gives the metric {name} another meaning.")
    TASKS[task.name] = task
    METRICS.maps.insert(0, task.metrics)  # a ChainMap lists its last map first
    return task.name


def find_metric(typed: str, task: str, others: Iterable[str] = ()) -> Metric:
    """The metric that a user means, or an error that lists the task's and may suggest `others`."""
    name, known = canonical(typed), TASKS[task].metrics
    if name in known:
        return known[name]
    cause = f"{name} is not a metric for {with_article(task)} task." if name in METRICS else None
    if name in FIGURES:
        raise InputError(
            f"{name} is no metric of its own: {source_of(FIGURES[name])} reports it.",
            fix="Add that in its place.",
        )
    raise InputError(
        cause or f"There is no metric called {typed!r}.",
        fix=f"{suggest(name, [*known, *others])}The choices are {', '.join(known.choices)}.",
    )


def baseline_of(report: ReportRecord, name: str) -> str:
    """A metric's baseline in words."""
    own = report.against.get(name) or report.usual_baselines.get(name)
    return own or TASKS[report.task].metrics[name].estimator.against


def unit_of(result: Document) -> Unit:
    return TASKS[result.task].unit


def task_for(options: Mapping[str, Any]) -> object:
    """The task that was named, or that an option of its own implies."""
    named = options.get("task")
    for name, kind in TASKS.items():
        if own := [each for each in kind.options.implying if each in options]:
            if named is not None and named != name and target_for(named):
                raise InputError(
                    f"{option(own[0])} is for {kind.options.purpose}, but --task is {named}.",
                    fix="Leave out one of them.",
                )
            return name
    return named


def target_for(task: object) -> Target | None:
    """What the reader is to expect of the truth under --task. None leaves it to be inferred."""
    if task is None:
        return None
    if not isinstance(task, str) or task not in TASKS:
        raise InputError(
            f"There is no task {quoted(str(task))}.",
            fix=f"{suggest(str(task), TASKS)}The tasks are {', '.join(TASKS)}.",
        )
    return replace(TASKS[task].target, task=TASKS[task].name)

"""Which metric leads, and why."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from howgood.engine.catalog import find_metric
from howgood.engine.problems import find_problem
from howgood.engine.task import Evaluation
from howgood.errors import InputError


class Lead(NamedTuple):
    metric: str
    why: str
    headline: tuple[str, ...]


def choose_lead(models: Sequence[Evaluation[Any]]) -> Lead:
    """One lead for all the models, which share their rows and settings."""
    task, settings = models[0].task, models[0].task.settings
    offered = [name for name in task.shown if all(m.measures[name].available for m in models)]
    preferred: tuple[str, ...] = ()
    if settings.lead:
        choices, why = [find_metric(settings.lead, task.name).name], "you chose it with --lead"
    elif settings.problem:
        problem = find_problem(settings.problem, type(task))
        preferred = task.problems[problem.name]
        # A metric that needs other options, such as cost, has the rest in line behind it.
        choices = [*preferred] if task.metrics[preferred[0]].needs else [preferred[0]]
        why = f"for the {problem.name} problem, {problem.why}"
        if better := task.in_place_of(models[0], choices[0]):
            choices, why = [better[0]], better[1]
    elif settings.metrics:
        choices = [x for x in task.shown if task.metrics[x].better != "zero"] or [*task.shown]
        offered, why = offered or choices, "it is the first metric that you asked for"
    else:
        *choices, why = task.lead(models, offered)
    lead = next((name for name in choices if name in offered), None)
    if lead is None or (settings.lead and task.metrics[lead].better == "zero"):
        raise _cannot_lead(choices, models)
    shown = [name for name in (lead, *preferred, *task.headline) if name in offered]
    title = task.metrics[lead].title
    return Lead(lead, f"{title} leads because {why}.", tuple(dict.fromkeys(shown))[:5])


def _cannot_lead(choices: list[str], models: Sequence[Evaluation[Any]]) -> InputError:
    name = next((each for each in choices if each in models[0].measures), choices[0])
    metric = models[0].task.metrics[name]
    measures = [each.measures[name] for each in models if name in each.measures]
    why = next(
        (each.reason for each in measures if not each.available), f"it needs {metric.lacking}"
    )
    if metric.better == "zero":
        why = "no model can beat its baseline of 0"
    return InputError(f"{name} cannot lead: {why}.", fix="Change that, or choose another --lead.")

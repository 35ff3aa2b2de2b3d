"""Pose the task for each model, or refuse what was asked."""

from collections.abc import Iterable
from typing import Any

from howgood.data.rows import Model, Setup
from howgood.engine.catalog import TASKS, find_metric
from howgood.engine.lead import find_problem
from howgood.engine.rules import Rule, parse_rule
from howgood.engine.settings import Settings
from howgood.engine.task import Task
from howgood.errors import InputError
from howgood.wording import option, with_article


def pose(setup: Setup, settings: Settings) -> list[Task[Any]]:
    kind, paired = TASKS[setup.task], len(setup.models) > 1
    names = [model.name for model in setup.models] * paired
    columns = [each.name for each in setup.segments]
    rules = [parse_rule(rule, kind.name, names, columns) for rule in settings.require]
    required = [name for rule in rules for name in _needed_by(rule, kind)]
    settings = kind.prepare(setup, settings)
    _refuse_misfits(kind, settings)
    if settings.problem:
        find_problem(settings.problem, kind)
    shown = _wanted(kind, settings, required)
    if setup.baseline:
        shown += [kind.counterparts[name] for name in shown if name in kind.counterparts]

    def posed(model: Model, rule: Task[Any] | None = None) -> Task[Any]:
        task = kind(
            setup=setup,
            model=model,
            settings=settings,
            paired=paired,
            rule=rule,
            gates_columns=tuple(x.column for x in rules if x.column and x.part and not x.of_class),
            gates_classes=any(each.of_class for each in rules),
        )
        return task.asking(shown, kind.grounds)

    rule = posed(setup.baseline) if setup.baseline else None
    return [posed(model, rule) for model in setup.models]


def _needed_by(rule: Rule, kind: type[Task[Any]]) -> Iterable[str]:
    name = rule.metric.name
    if rule.of_class:
        return filter(None, kind.by_class.get(name, ()))
    return [name] * (name in kind.metrics)


def _refuse_misfits(kind: type[Task[Any]], settings: Settings) -> None:
    """An option that this task cannot honour is an error, never ignored."""
    for other in TASKS.values():
        if misfits := [
            x for x in settings.given(other.options.names) if x not in kind.options.names
        ]:
            offers = [
                kind.options.instead[name] for name in misfits if name in kind.options.instead
            ]
            uses = [x.options.purpose for x in TASKS.values() if misfits[0] in x.options.names]
            raise InputError(
                f"{option(misfits[0])} is for {' or '.join(dict.fromkeys(uses))}, but this is "
                f"{with_article(kind.name)} task.",
                fix=offers[0] if offers else other.options.fix,
            )


def _wanted(kind: type[Task[Any]], settings: Settings, required: Iterable[str]) -> list[str]:
    """Those of `--metrics`, or else the task's usual ones; and any that another option names."""
    usual = [
        name
        for name, metric in kind.metrics.items()
        if (metric.needs.given(settings) if metric.needs else not metric.on_request)
    ]
    named = [
        *(settings.metrics or usual),
        *settings.also,
        *required,
        *filter(None, [settings.lead]),
    ]
    asked = [find_metric(name, kind.name) for name in named]
    for metric in asked:
        if metric.needs and not metric.needs.given(settings):
            raise InputError(f"{metric.name} needs {metric.needs.options}.", fix="Add that.")
    return [metric.name for metric in asked]

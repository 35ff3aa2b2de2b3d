"""What a verdict adds where the user named the baseline, so that it is not misread."""

from typing import Any

from howgood.engine.assessment import Assessment
from howgood.engine.levels import is_trade, level_of
from howgood.engine.metric import Metric
from howgood.records import Gain, Level
from howgood.wording import plural, whole

_FEW_GAPS = 0.01


def scope(found: Assessment[Any]) -> list[str]:
    setup = found.task.setup
    if (gaps := setup.left_out.get("no baseline", 0)) < _FEW_GAPS * setup.rows_used:
        return []
    rows = plural(setup.rows_used, "row")
    return [f"This is about only the {rows} with a baseline, and not the {whole(gaps)} without."]


def traded_for(found: Assessment[Any], gain: Gain | None) -> Metric | None:
    """The metric on which the model and the rule rank the other way round, as recall does with
    precision where one of them flags more."""
    task, name = found.task, found.lead.metric
    other = task.counterparts.get(name, "")
    if not (found.rule and {name, other} <= found.rule.measures.keys()):
        return None
    estimate = task.claim(found, other).measure.estimate(task.settings.confidence)
    return task.metrics[other] if is_trade(gain, estimate) else None


def caveats(found: Assessment[Any], level: Level) -> list[str]:
    """The most telling first."""
    task, name, rule = found.task, found.lead.metric, found.rule
    metric = task.metrics[name]
    if rule is None:
        return []
    if name not in rule.measures:
        remedy = task.common_ground(found, rule)
        remedy = f"; to judge by that, {remedy}" if remedy else ""
        return [f"It is not set against {rule.words}, which has no {metric.spoken}{remedy}."]
    said = task.caveats(found, rule.evaluation, name)
    if level != "beats_baseline" or not task.against(name):
        return said
    usual = task.claim(rule.usual, name).measure
    if (alone := level_of(metric, usual, task.settings.confidence)) != level:
        how = "is no better than" if alone == "no_better" else "does not clearly beat"
        return [f"Even so, it {how} {task.against(name)}."]
    if objection := task.objection(found, rule.evaluation, name, found.data):
        return [objection]
    theirs = rule.evaluation
    own = level_of(metric, theirs.task.claim(theirs, name).measure, task.settings.confidence)
    if own == "no_better":
        return [f"That baseline is itself no better than {task.against(name)}."]
    return said

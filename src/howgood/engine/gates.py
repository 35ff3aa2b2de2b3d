"""Requirements such as 'recall>=0.8'. They are parsed, never run as code."""

import math
import operator
import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, TypeAlias

from msgspec.structs import replace

from howgood.engine.catalog import TASKS, baseline_of, find_metric
from howgood.engine.findings import (
    deciding,
    difference_between,
    extreme_differences,
    extremes,
    filled,
    judged,
    shifted,
    too_easy,
    too_hard,
    traded_on,
)
from howgood.engine.levels import compared
from howgood.engine.metric import Metric
from howgood.engine.settings import as_number
from howgood.errors import InputError, suggest
from howgood.records import ComparisonRecord, Estimate, ReportRecord, Requirement
from howgood.stats.contrast import rows_to_settle
from howgood.wording import (
    figures,
    gained,
    likely,
    likely_differing,
    listed,
    option,
    plural,
    printable,
    quoted,
    whole,
)

Status: TypeAlias = Literal["passed", "failed", "inconclusive"]

_TESTS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_RULE = re.compile(r"(?:(?P<model>.+):)?(?P<metric>[^<>=:]+)(?P<test>[<>]=?)(?P<bound>[^<>=]+)")
_FORMS = "Write it like 'recall>=0.8', 'mae<baseline' or, in compare, 'new:roc_auc>=old-0.01'."
_AT_THE_CUT = " at the cut itself, with the spare places left empty,"
BASELINE = "baseline"


class Rule(NamedTuple):
    """`metric` of `model` (None: of each) against `margin` plus any `reference`."""

    text: str
    model: str | None
    metric: Metric
    test: str
    reference: str | None
    margin: float
    against_model: bool
    """A model that is named "baseline" takes that word's place."""

    @property
    def against_baseline(self) -> bool:
        return self.reference is not None and not self.against_model


def parse_rule(text: str, task: str, models: Sequence[str] = ()) -> Rule:
    found = _RULE.fullmatch(text.replace("≥", ">=").replace("≤", "<=").strip())
    if found is None or len(text) > 500:
        raise InputError(f"The requirement {quoted(text)} cannot be read.", fix=_FORMS)
    metric, bound = find_metric(found["metric"], task), found["bound"].strip()
    model = found["model"] and found["model"].strip()
    if model and model not in models:
        raise InputError(
            f"The requirement {quoted(text)} names no model that is being compared.",
            fix=suggest(model, models) + _FORMS,
        )
    reference, amount = None, bound
    if as_number(bound) is None:
        for name in sorted([BASELINE, *models], key=len, reverse=True):
            rest = bound.removeprefix(name).replace(" ", "")
            if bound.startswith(name) and rest[:1] in ("", "+", "-"):
                reference, amount = name, rest or "0"
                break
    margin = as_number(amount)
    if margin is None or not math.isfinite(margin) or (model and model == reference):
        raise InputError(
            f"In the requirement {quoted(text)}, {quoted(bound)} is not a number, the baseline "
            "or another model.",
            fix=suggest(bound, [BASELINE, *models]) + _FORMS,
        )
    bare = not amount.endswith("%")
    if not bare and not (metric.share or metric.bounds[1] == 1):
        raise InputError(
            f"{metric.name} is not a share, so {quoted(text)} cannot use a percentage.",
            fix="Give the amount in the metric's own units.",
        )
    if reference is None and not metric.bounds[0] <= margin <= metric.bounds[1]:
        raise InputError(
            f"{metric.name} lies between {metric.bounds[0]:g} and {metric.bounds[1]:g}, so "
            f"{quoted(text)} tests nothing.",
            fix="Write a share as 0.8 or as 80%.",
        )
    width = metric.bounds[1] - metric.bounds[0]
    # MAPE and R-squared have an open end, but 5 is as likely to be a slip for 5% there.
    in_hundredths = metric.share or (reference and metric.bounds[1] == 1)
    if (reference and abs(margin) >= width) or (in_hundredths and bare and abs(margin) > 1):
        size = f"{abs(margin):g}"
        why = f"spans the whole range of {metric.name}"
        raise InputError(
            f"In {quoted(text)}, {amount.lstrip('+-')} "
            f"{why if abs(margin) >= width else f'means {abs(margin):,.0%}'}.",
            fix=f"For {size} in a hundred, write {size}% or {abs(margin) / 100:g}."
            + f" If {abs(margin):.0%} is meant, write that." * (abs(margin) < width),
        )
    if reference and not metric.direction:
        best, low, high = ("0", -1, 1) if metric.better == "zero" else ("its level", 0.75, 0.85)
        raise InputError(
            f"{metric.name} is best at {best}, so {quoted(text)} could pass a worse model.",
            fix=f"Bound it on both sides: '{metric.name}>={low}' and '{metric.name}<={high}'.",
        )
    return Rule(text, model, metric, found["test"], reference, margin, reference in models)


def _meets(value: float, rule: Rule, bound: float) -> bool:
    # 0.3 - 0.1 is not 0.2 in floating point, and that must not decide a release.
    value = bound if math.isclose(value, bound, rel_tol=1e-12) else value
    return bool(_TESTS[rule.test](value, bound))


def _bound(rule: Rule, estimate: Estimate) -> float | None:
    if not rule.against_baseline:
        return rule.margin
    return None if estimate.baseline is None else estimate.baseline + rule.margin


def _value(rule: Rule, estimate: Estimate) -> float | None:
    return compared(rule.metric, estimate) if rule.against_baseline else estimate.value


def _ends(rule: Rule, estimate: Estimate) -> tuple[float | None, float | None]:
    """Against the baseline: the value's ends if that stood still, which follow from the gain.

    Reports from before there were gains have only the value's own interval.
    """
    gain, mark, sign = estimate.gain, estimate.baseline, rule.metric.direction
    if not rule.against_baseline or gain is None or mark is None:
        return estimate.low, estimate.high
    low, high = (None if end is None else mark + sign * end for end in (gain.low, gain.high))
    return (low, high) if sign > 0 else (high, low)


def _status(rule: Rule, estimate: Estimate, on_value: bool) -> Status:
    bound, (low, high) = _bound(rule, estimate), _ends(rule, estimate)
    if (value := _value(rule, estimate)) is None or bound is None:
        return "failed"
    if on_value:
        return "passed" if _meets(value, rule, bound) else "failed"
    low, high = -math.inf if low is None else low, math.inf if high is None else high
    return ("failed", "inconclusive", "passed")[
        _meets(low, rule, bound) + _meets(high, rule, bound)
    ]


def _witness_objects(rule: Rule, report: ReportRecord) -> bool:
    """To beat the baseline, a metric that barely sees unscored rows needs one that does, too."""
    witness = TASKS[report.task].witnesses.get(rule.metric.name)
    worst = report.unscored.worst.get(witness or "") if report.unscored else None
    to_beat = rule.against_baseline and rule.metric.direction * rule.margin >= 0
    return bool(to_beat and worst and not (worst.gain and (worst.gain.low or 0) > 0))


def _doubt(report: ReportRecord, name: str) -> str | None:
    """Why a gain would not show that the model beats its baseline."""
    if doubt := too_easy(report):
        return doubt
    other, gain = traded_on(report, name), deciding(report, name).gain
    paid = other and gain and gain.value > 0
    return f"it pays for that with a worse {other.spoken}" if other and paid else None


def _judge(
    rule: Rule,
    report: ReportRecord,
    subject: str,
    estimate: Estimate,
    with_unscored: Iterable[Estimate],
    on_value: bool,
) -> Requirement:
    status, needed = _status(rule, estimate, on_value), None
    bound, share, value = _bound(rule, estimate), rule.metric.share, _value(rule, estimate)
    # With the bound as the baseline, the digits show which side of it each end is on.
    shown = (likely_differing if rule.against_model else likely)(
        replace(estimate, baseline=bound), share=share
    )
    baseline = figures(estimate, share=share)[2]
    if value != estimate.value:
        shown, _, baseline = figures(Estimate(value, baseline=estimate.baseline), share=share)
        shown += " on the rows with a baseline"
    if estimate.value is None:
        message = f"{subject} has no value: {estimate.reason}."
    else:
        usual = "baseline" in report.options and rule.metric.name not in report.against
        which = f" (not yours, which cannot give it, but {baseline_of(report, rule.metric.name)})"
        against = f", and its baseline{which * usual} is {baseline or 'undefined'}"
        against += f": {gained(estimate.gain, share=share)}" if estimate.gain else ""
        message = f"{subject} is {shown}{against * rule.against_baseline}."
    target = f"min_{rule.metric.name}"
    if status == "inconclusive" and report.decision and report.decision.rule == target:
        message += f" The cut aims at {option(target)}, so set that further from the requirement."
    elif status == "inconclusive" and value is not None and bound is not None:
        end = _ends(rule, estimate)[bound >= value]
        if end is not None:
            distance, reach = abs(bound - value), abs(end - value)
            needed = rows_to_settle(report.rows.used, distance, reach, report.confidence)
        if needed:
            message += f" If that holds, about {whole(needed)} rows would settle it."
    overturned = any(_status(rule, extreme, on_value) != status for extreme in with_unscored)
    overturned |= status == "passed" and not on_value and _witness_objects(rule, report)
    if report.unscored and overturned and estimate.value is not None and status != "inconclusive":
        status, rows = "inconclusive", plural(report.unscored.rows, "row")
        message += f" The {rows} with no prediction could overturn that."
    if rule.against_baseline and status == "passed" and (doubt := _doubt(report, rule.metric.name)):
        status, message = "inconclusive", f"{message} But {doubt}."
    elif rule.against_baseline and status == "failed" and (excuse := too_hard(report)):
        status, message = "inconclusive", f"{message} But {excuse}."
    return Requirement(
        rule=rule.text, status=status, message=printable(message), rows_needed=needed
    )


def _unless_void(found: Requirement, reports: Iterable[ReportRecord]) -> Requirement:
    """Figures that cannot be trusted meet no requirement, whatever they are."""
    codes = {code: 0 for each in reports for code, check in each.checks.items() if check.voids}
    if not codes:
        return found
    options = " ".join(f"--accept {code}" for code in codes)
    message = (
        f"The figures cannot be trusted, because {listed([*codes])} failed. If you have looked "
        f"and they are sound, pass {options}."
    )
    return replace(found, status="failed", message=printable(message), rows_needed=None)


def _judge_alone(rule: Rule, report: ReportRecord, subject: str, on_value: bool) -> Requirement:
    """Against the baseline a rule rests on the same figure as the level; else on the cut itself."""
    name = rule.metric.name
    estimate = judged(report, name)
    if (full := filled(report, name)) and rule.against_baseline:
        subject, estimate = f"{subject}, with the spare places filled,", full
    elif full:
        subject += _AT_THE_CUT
    return _judge(rule, report, subject, estimate, extremes(report, name), on_value)


def check_report(report: ReportRecord, rule: Rule, on_value: bool) -> Requirement:
    return _unless_void(_judge_alone(rule, report, rule.metric.title, on_value), [report])


def check_comparison(comparison: ComparisonRecord, rule: Rule, on_value: bool) -> list[Requirement]:
    """A rule that names no model applies to each, except the one that it is measured against."""
    name, found = rule.metric.name, []
    for model, report in comparison.models.items():
        if rule.model not in (None, model) or (rule.against_model and model == rule.reference):
            continue
        subject = f"The {rule.metric.spoken} of {quoted(model)}"
        if rule.against_model and rule.reference:
            judged(report, name)  # refuses a metric that was not measured
            subject += f", against that of {quoted(rule.reference)},"
            if any(filled(comparison.models[each], name) for each in (model, rule.reference)):
                subject += _AT_THE_CUT
            estimate = shifted(difference_between(comparison, name, model, rule.reference))
            ends = extreme_differences(comparison, name, model, rule.reference)
            result = _judge(rule, report, subject, estimate, ends, on_value)
        else:
            result = _judge_alone(rule, report, subject, on_value)
        found.append(_unless_void(replace(result, model=model), comparison.models.values()))
    return found

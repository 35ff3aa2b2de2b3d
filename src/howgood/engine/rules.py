"""Requirements such as 'recall>=0.8'. They are parsed, never run as code."""

import math
import operator
import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, TypeAlias

from howgood.engine.catalog import METRICS, TASKS, find_metric
from howgood.engine.figures import FIGURES, PSI
from howgood.engine.levels import compared
from howgood.engine.metric import Figure, canonical
from howgood.engine.settings import as_number
from howgood.errors import InputError, suggest
from howgood.records import Estimate
from howgood.wording import listed, quoted

Status: TypeAlias = Literal["passed", "failed", "inconclusive"]
WORST_FIRST: tuple[Status, ...] = ("failed", "inconclusive", "passed")

BASELINE, REFERENCE, CLASS, EVERY = "baseline", "reference", "class", "*"
OF_A_CLASS = ("precision", "recall", "f1")
_TESTS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_RULE = re.compile(
    r"(?:(?P<model>.+?):)??(?P<metric>[^<>=:\[]+)(?:\[(?P<column>[^=]+)(?:=(?P<part>.*))?\]\s*)?"
    r"(?P<test>[<>]=?)(?P<bound>[^<>=]+)"
)
_FORMS = (
    "Write it like 'recall>=0.8', 'recall[plan=*]>=0.6', 'mae<baseline', 'f1>=reference-0.02' or, "
    "in compare, 'new:roc_auc>=old-0.01'."
)


class Rule(NamedTuple):
    """`metric` of `model` (None: of each) against `margin` plus any `rival`.

    It is about the `part` of a `column`, where it names those.
    """

    text: str
    model: str | None
    metric: Figure
    test: str
    rival: str | None
    margin: float
    against_model: bool
    """A model that is named "baseline" or "reference" takes that word's place."""
    column: str | None = None
    part: str | None = None
    of_class: bool = False

    @property
    def against_baseline(self) -> bool:
        return self.rival == BASELINE and not self.against_model

    @property
    def against_reference(self) -> bool:
        return self.rival == REFERENCE and not self.against_model


def _read(text: str) -> re.Match[str]:
    plain = text.replace("≥", ">=").replace("≤", "<=").strip()
    if len(text) > 500 or (found := _RULE.fullmatch(plain)) is None:
        raise InputError(f"The requirement {quoted(text)} cannot be read.", fix=_FORMS)
    return found


def columns_in(rules: Iterable[str]) -> tuple[str, ...]:
    """Those whose segments the rules are about."""
    named = [x["column"].strip() for x in map(_read, rules) if x["part"] is not None]
    return tuple(dict.fromkeys(name for name in named if name.casefold() != CLASS))


def parse_rule(
    text: str, task: str, models: Sequence[str] = (), segmented: Iterable[str] = ()
) -> Rule:
    """A column that the report is `segmented` by takes the place of the word "class"."""
    found = _read(text)
    model, column, part = (found[x] and found[x].strip() for x in ("model", "column", "part"))
    of_class = (column or "").casefold() == CLASS and CLASS not in map(str.casefold, segmented)
    metric = _figure(text, found["metric"], task, column, part, of_class)
    if model and model not in models:
        raise InputError(
            f"The requirement {quoted(text)} names no model that is being compared.",
            fix=suggest(model, models) + _FORMS,
        )
    rival, amount = _rival(bound := found["bound"].strip(), models)
    margin = as_number(amount)
    if margin is None or not math.isfinite(margin) or (model and model == rival):
        raise InputError(
            f"In the requirement {quoted(text)}, {quoted(bound)} is not a number, the baseline, "
            "the reference or another model.",
            fix=suggest(bound, [BASELINE, REFERENCE, *models]) + _FORMS,
        )
    if rival and (metric.name in FIGURES or (column and rival in models)):
        raise InputError(
            f"The requirement {quoted(text)} cannot be set against {quoted(rival)}.",
            fix="Set it against a number.",
        )
    _refuse_slips(text, metric, rival, amount, margin)
    return Rule(
        text, model, metric, found["test"], rival, margin, rival in models, column, part, of_class
    )


def _figure(
    text: str, typed: str, task: str, column: str | None, part: str | None, of_class: bool
) -> Figure:
    name = canonical(typed)
    if name in FIGURES:
        if part is not None or (column and name == PSI.name):
            raise InputError(
                f"{name} is about all the rows, so {quoted(text)} cannot name a segment.",
                fix="Leave that out." if name == PSI.name else f"Write {name}[{column}].",
            )
        return FIGURES[name]
    if column and part is None:
        raise InputError(
            f"The requirement {quoted(text)} names no segment of {quoted(column)}.",
            fix=f"Write [{column}=VALUE], or [{column}=*] for every one.",
        )
    if not of_class:
        return find_metric(typed, task, FIGURES)
    has_classes = TASKS[task].target.has_classes or TASKS[task].target.has_tags
    if not has_classes or name not in OF_A_CLASS:
        lacks = f"A class has no {name}" if has_classes else "There are no classes"
        raise InputError(
            f"{lacks}, so {quoted(text)} cannot be judged.",
            fix=f"A class has {listed(OF_A_CLASS)}. For a column called class, add --by class.",
        )
    return METRICS[name]


def _rival(bound: str, models: Sequence[str]) -> tuple[str | None, str]:
    """What the bound is relative to, and the amount."""
    if as_number(bound) is None:
        for name in sorted([BASELINE, REFERENCE, *models], key=len, reverse=True):
            rest = bound.removeprefix(name).replace(" ", "")
            if bound.startswith(name) and rest[:1] in ("", "+", "-"):
                return name, rest or "0"
    return None, bound


def _refuse_slips(text: str, metric: Figure, rival: str | None, amount: str, margin: float) -> None:
    bare = not amount.endswith("%")
    if not bare and not (metric.share or metric.bounds[1] == 1):
        raise InputError(
            f"{metric.name} is not a share, so {quoted(text)} cannot use a percentage.",
            fix="Give the amount in the metric's own units.",
        )
    if rival is None and not metric.bounds[0] <= margin <= metric.bounds[1]:
        raise InputError(
            f"{metric.name} lies between {metric.bounds[0]:g} and {metric.bounds[1]:g}, so "
            f"{quoted(text)} tests nothing.",
            fix="Write a share as 0.8 or as 80%.",
        )
    width = metric.span
    # MAPE and R-squared have an open end, but 5 is as likely to be a slip for 5% there.
    in_hundredths = metric.share or (rival and metric.bounds[1] == 1)
    if (rival and abs(margin) >= width) or (in_hundredths and bare and abs(margin) > 1):
        size = f"{abs(margin):g}"
        why = f"spans the whole range of {metric.name}"
        raise InputError(
            f"In {quoted(text)}, {amount.lstrip('+-')} "
            f"{why if abs(margin) >= width else f'means {abs(margin):,.0%}'}.",
            fix=f"For {size} in a hundred, write {size}% or {abs(margin) / 100:g}."
            + f" If {abs(margin):.0%} is meant, write that." * (abs(margin) < width),
        )
    if rival and not metric.direction:
        ideals = {"zero": ("0", -1, 1), "one": ("1", 0.8, 1.25)}
        best, low, high = ideals.get(metric.better, ("its level", 0.75, 0.85))
        raise InputError(
            f"{metric.name} is best at {best}, so {quoted(text)} could pass a worse model.",
            fix=f"Bound it on both sides: '{metric.name}>={low}' and '{metric.name}<={high}'.",
        )


def _meets(value: float, rule: Rule, bound: float) -> bool:
    # 0.3 - 0.1 is not 0.2 in floating point, and that must not decide a release.
    value = bound if math.isclose(value, bound, rel_tol=1e-12) else value
    return bool(_TESTS[rule.test](value, bound))


def bound_of(rule: Rule, estimate: Estimate) -> float | None:
    if not rule.against_baseline:
        return rule.margin
    return None if estimate.baseline is None else estimate.baseline + rule.margin


def value_of(rule: Rule, estimate: Estimate) -> float | None:
    return compared(rule.metric, estimate) if rule.against_baseline else estimate.value


def ends_of(rule: Rule, estimate: Estimate) -> tuple[float | None, float | None]:
    """Against the baseline: the value's ends if that stood still, which follow from the gain.

    Reports from before there were gains have only the value's own interval.
    """
    gain, mark, sign = estimate.gain, estimate.baseline, rule.metric.direction
    if not rule.against_baseline or gain is None or mark is None:
        return estimate.low, estimate.high
    low, high = (None if end is None else mark + sign * end for end in (gain.low, gain.high))
    return (low, high) if sign > 0 else (high, low)


def status_of(rule: Rule, estimate: Estimate, on_value: bool) -> Status:
    bound, (low, high) = bound_of(rule, estimate), ends_of(rule, estimate)
    if (value := value_of(rule, estimate)) is None or bound is None:
        return "failed"
    if on_value:
        return "passed" if _meets(value, rule, bound) else "failed"
    low, high = -math.inf if low is None else low, math.inf if high is None else high
    return WORST_FIRST[_meets(low, rule, bound) + _meets(high, rule, bound)]

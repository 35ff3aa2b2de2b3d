"""The record of where the threshold is, why, and what it costs."""

from typing import NamedTuple

from msgspec.structs import replace

from howgood.data.rows import Model
from howgood.engine.assessment import Assessment
from howgood.engine.settings import ByColumn, Price, Settings
from howgood.engine.task import Evaluation
from howgood.records import Costs, Decision, Threshold, as_threshold
from howgood.stats.measure import Measure
from howgood.tasks.binary.flags import Flagged
from howgood.tasks.binary.summary import TwoClasses
from howgood.tasks.binary.thresholds import OperatingPoint, score_noun, shown_threshold
from howgood.wording import percent, plural, whole


def _price(price: Price | None) -> float | str:
    return price.name if isinstance(price, ByColumn) else price or 0.0


class Priced(NamedTuple):
    """The total cost on these rows, that of the alternatives, and that expected of new rows."""

    cost: float
    costs: Costs
    expected: float | None


def priced(evaluation: Evaluation[TwoClasses], flagged: Flagged) -> Priced:
    outcome, affordable = flagged.outcome, flagged.point.affordable
    settings, unit = evaluation.task.settings, evaluation.task.setup.weight_unit
    tradeoffs = evaluation.summary.tradeoffs
    per_row = evaluation.expected.get("cost", Measure()).value
    nobody, everybody = outcome.cost_of_nobody * unit, outcome.cost_of_everybody * unit
    costs = Costs(
        nobody=nobody,
        everybody=everybody,
        at_random=nobody + affordable * (everybody - nobody) if affordable < 1 else None,
        default_cut=tradeoffs.cost_at_default if tradeoffs else None,
        false_alarm=_price(settings.cost_fp),
        miss=_price(settings.cost_fn),
        benefit=_price(settings.benefit),
    )
    expected = None if per_row is None else per_row * (evaluation.data.size.weight * unit)
    return Priced(float(outcome.cost) * unit, costs, expected)


def recorded(model: Model, score: float | None) -> Threshold | None:
    return None if score is None else as_threshold(model.as_given(score))


def decision_of(evaluation: Evaluation[TwoClasses], flagged: Flagged) -> Decision | None:
    task, summary, expected = evaluation.task, evaluation.summary, evaluation.expected
    point, outcome, settings = flagged.point, flagged.outcome, task.settings
    if point.rule == "given" and not settings.priced:
        return None
    cost, costs, expected_cost = priced(evaluation, flagged) if settings.priced else (None,) * 3
    tradeoffs, filled = summary.tradeoffs, task.estimates(evaluation.against_rule(summary.filled))
    earlier = evaluation.reference if isinstance(evaluation, Assessment) else None
    theirs = earlier and earlier.decision and earlier.decision.threshold
    is_theirs = isinstance(theirs, float) and theirs == settings.threshold
    why = "the reference's cut" * is_theirs
    return Decision(
        threshold=recorded(task.model, point.threshold),
        flagged=round(outcome.rows_flagged),
        tied_at_cut=point.tied,
        cost=cost,
        expected=task.estimates(expected) if expected else None,
        rule=point.rule,
        description=described(point, outcome.rows_flagged, task.model, settings, why),
        capacity=point.capacity,
        tie_fill=point.tie_fill and replace(point.tie_fill, metrics=filled),
        costs=costs,
        expected_cost=expected_cost,
        near_best=tradeoffs.near_best(point, evaluation.measures) if tradeoffs else None,
        capacity_share=point.affordable if point.limit and not point.capacity else None,
        next_score=recorded(task.model, point.next_score),
    )


def described(
    point: OperatingPoint, rows: float, model: Model, settings: Settings, why: str = ""
) -> str:
    """`rows` are flagged. `why` stands in for the usual reason for the rule."""
    flagged = plural(rows, "row")
    if point.rule == "given":
        return f"The given predictions flag {flagged}."
    capacity = whole(point.capacity) if point.capacity else percent(point.affordable)
    target = settings.floor[1] if settings.floor else 0
    why = (
        why
        or {
            "default": "the default cut",
            "threshold": "the cut that you set",
            "capacity": f"the most that fit a capacity of {capacity}",
            "cost": "the cheapest cut" + f" within a capacity of {capacity}" * bool(point.limit),
            "min_recall": f"the most precise cut with a recall of {target:g} or more",
            "min_precision": f"the best recall at a precision of {target:g} or more",
            "min_specificity": f"the best recall at a specificity of {target:g} or more",
            "maximize": f"the cut with the best {settings.maximize}",
        }[point.rule]
    )
    chosen = point.rule not in ("default", "threshold")
    if point.threshold is None or (chosen and not rows):
        why = f"no cut fits a capacity of {capacity}" if point.rule == "capacity" else why
        return f"Flag nobody: {why}."
    threshold = shown_threshold(model, point.threshold, point.next_score)
    side = "below" if model.lower_is_positive else "above"
    return f"Flag {score_noun(model)[1]} of {threshold} and {side} ({flagged}): {why}."

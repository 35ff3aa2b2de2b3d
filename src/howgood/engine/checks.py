"""The checks that apply to every task."""

import math
from collections.abc import Sequence
from typing import Any

from msgspec import structs

from howgood.data.rows import MANY_UNLABELLED
from howgood.engine.assessment import Assessment
from howgood.engine.check import CheckInfo, failed, not_checked, passed
from howgood.engine.drift import LARGE_FACTOR, LARGE_PSI, judged_drift
from howgood.engine.unlabelled import difference, with_outputs
from howgood.records import Check
from howgood.stats.class_units import ClassUnits
from howgood.wording import ROWS, Unit, figures, percent, plural, quoted, whole

ENOUGH_ROWS = 30
ENOUGH_IN_EACH_OF_MANY = 10
ENOUGH_GROUPS = 20
_STRETCHES = "stretch of time", "stretches of time"
NEEDS_SCORES = "It needs ranked scores."


def worth(rows: float, effective: float, unit: Unit = ROWS) -> str:
    fewer = f", worth about {whole(effective)} once weighted" * (round(effective) < round(rows))
    return f"{'only ' * bool(rows)}{unit.counted(rows)}{fewer}"


@CheckInfo(
    code="constant-score",
    question="Does the model give every row the same answer?",
    rule="Fails when all scores, or all of a regression's predictions, are equal.",
    example="A join failed, the features were all empty, and every row got 0.3.",
    misleads="Scores that differ only by noise pass; the baselines catch those.",
)
def constant_score(found: Assessment[Any]) -> Check:
    if found.data.size.rows < 2:
        return not_checked("It needs two rows.")
    if (sameness := found.summary.sameness()) is None:
        return not_checked(NEEDS_SCORES)
    constant, saw = sameness
    if not constant:
        return passed("The model's outputs vary from row to row.")
    return failed(
        saw,
        "Such a model cannot tell any row from another.",
        "Check that this is the right column, and that the model was fitted and fed its features.",
    )


def crowded(units: ClassUnits, noun: str, labels: Sequence[str]) -> str | None:
    """Few groups or times in all are allowed for, but not a class that keeps to a few of them."""
    for held, words in (units.groups, ["group"]), (units.ticks, _STRETCHES):
        if held is None:
            continue
        k = int(held.by_class.round(6).argmin())
        if held.by_class[k].round(6) < round(min(ENOUGH_IN_EACH_OF_MANY, held.in_all / 2) - 0.5, 6):
            few = plural(held.by_class[k], *words)
            return f"The rows of the {noun} {quoted(labels[k])} crowd into about {few}."
    return None


@CheckInfo(
    code="few-cases",
    question="Are there enough rows for the figures to mean much?",
    rule=f"Fails under {ENOUGH_ROWS} rows in either of two classes, {ENOUGH_IN_EACH_OF_MANY} in "
    f"any of many, {ENOUGH_ROWS} in all, or {ENOUGH_GROUPS} groups. Also fails where a class or "
    f"tag lies in under {ENOUGH_IN_EACH_OF_MANY} groups or times, and under half of them. "
    "Uneven weights count as fewer.",
    example="With 8 positives, one more catch moves recall by 12 points.",
    misleads="Enough rows for a rough figure may be far too few to compare two good models.",
)
def few_cases(found: Assessment[Any]) -> Check:
    size, saw, unit = found.data.size, found.summary.scarcity(), found.task.unit
    if saw is None and round(size.weight**2 / size.square) < ENOUGH_ROWS:
        saw = f"The data has {worth(size.rows, size.weight**2 / size.square, unit)}."
    if saw is None and size.groups is not None and size.groups < ENOUGH_GROUPS:
        saw = f"The {unit.many} come from only {plural(size.groups, 'group')}."
    saw = saw or found.summary.crowding()
    if saw is None:
        return passed(f"There are enough {unit.many} for the intervals to be relied on.")
    if size.groups == 1:
        return failed(
            saw,
            "One group cannot show how another would differ, so there are no intervals.",
            "To judge new rows of this same group, leave out --group, or the --id that repeats.",
        )
    return failed(
        saw,
        "With so few, the figures can swing widely and their intervals are rough.",
        "Read the intervals and not the values, and gather more if you can.",
    )


@CheckInfo(
    code="missing-rows",
    question="Could the rows that lack a prediction, or a truth, change the result?",
    rule="Fails when counting those without a prediction as mistakes moves the lead metric outside "
    "its interval. In a regression, a mistake is the largest residual seen. Also fails when "
    f"{MANY_UNLABELLED:.0%} of the rows have no truth, and their outputs differ from the rest "
    "beyond chance and by as much as 60% does from 50%.",
    example="150 of 200 positives got no score: recall is 80% on the rest, but 20% on all.",
    misleads="Rows that never reached the file cannot be counted, and rows without a truth may "
    "differ in ways that their scores do not show.",
    urgency=3,
)
def missing_rows(found: Assessment[Any]) -> Check:
    parts = [check for check in (_without_prediction(found), _without_truth(found)) if check]
    parts.sort(key=lambda check: ("failed", "not_checked", "passed").index(check.status))
    return structs.replace(parts[0], message=" ".join(check.message for check in parts))


def _without_truth(found: Assessment[Any]) -> Check | None:
    setup, model = found.task.setup, found.task.model
    if not (count := setup.left_out.get("no truth")):
        return None
    rows = f"{plural(count, 'row')} ({percent(setup.unlabelled_share)}) had no truth"
    if setup.unlabelled_share < MANY_UNLABELLED:
        return passed(f"{rows}; under a tenth are not compared with the rest.")
    if not setup.target.is_single:
        return not_checked(f"{rows}, and were not compared with the rest.")
    scored = found.unlabelled and with_outputs(found.unlabelled, model)
    if not (scored and scored.stored):
        return not_checked(f"{rows}, nor a usable prediction to compare with the rest.")
    them = (
        "them" if scored.size.rows == count else f"the {whole(scored.size.rows)} with a prediction"
    )
    if (gap := difference(found.data, scored, model, setup)) is None:
        return passed(f"{rows}; no large, clear difference from the rest shows among {them}.")
    return failed(
        f"{rows}, and are not like the others: among {them}, {gap}.",
        "The figures describe only the rows whose outcome is known, and may not hold for these.",
        "Wait until the outcomes are in, or evaluate a period in which they all are.",
    )


def _without_prediction(found: Assessment[Any]) -> Check:
    unscored, name = found.unscored, found.lead.metric
    if unscored is None:
        return passed(found.task.unit.all_scored)
    metric = found.task.metrics[name]
    seen = found.judged[name].estimate(found.task.settings.confidence)
    unit, worst = found.task.unit, unscored.worst[name].value
    rows = unit.counted(unscored.data.size.rows)
    lacking = f"{rows} had {unit.lacking}"
    if seen.low is None or seen.high is None:
        return not_checked(f"{lacking}, but {metric.spoken} has no interval.")
    if worst is not None and seen.low <= worst <= seen.high:
        return passed(f"{lacking}, which could not move {metric.spoken} much.")
    value = figures(seen, share=metric.share)[0]
    if not found.task.setup.target.in_units:
        lacking = f"{rows} had a truth but {unit.lacking}"
    whose = " from one model or another" * found.task.paired
    moved = "without bound" if worst is None else f"from {value} to {metric.shown(worst)}"
    return failed(
        f"{lacking}{whose}, and counted as mistakes would move {metric.spoken} {moved}.",
        "If those are the hard ones, the figures flatter the model.",
        "Score them, or give them the answer that they would get in use.",
    )


@CheckInfo(
    code="score-drift",
    question="Have the model's outputs shifted since the reference? It needs no truth.",
    rule=f"Fails when PSI, less what chance alone would give, is {LARGE_PSI:g} or more, or when "
    f"the share of rows that reach the reference's threshold has changed by a factor of "
    f"{LARGE_FACTOR}. Either must also be beyond chance at 99%. Without scores it goes by the "
    "predicted classes or amounts.",
    example="A feature now arrives empty, and twice as many rows reach the cut.",
    misleads="A model can get worse while its outputs stay put, and stay good while they move.",
    otherwise="It needs --reference.",
)
def score_drift(found: Assessment[Any]) -> Check | None:
    return judged_drift(found.drifted) if found.drifted else None


@CheckInfo(
    code="too-good",
    question="Is the result so near perfect that the answer may have leaked into the model?",
    rule="Fails at a ROC-AUC or R-squared of 0.9999, or without scores an accuracy and balanced "
    "accuracy of 99.9%, on at least 50 rows of which 20 are outside the largest class (in a "
    "regression, on 20 rows). A forecast must also have under a tenth of the naive one's RMSE.",
    example="'Date of cancellation' was a feature in a model of who will cancel.",
    misleads="Some tasks are truly this easy, and most leaks are smaller than this.",
    urgency=4,
)
def too_good(found: Assessment[Any]) -> Check:
    judged = [
        (metric.too_good, value, metric)
        for metric in found.task.measured
        if metric.too_good and (value := found.measures[metric.name].value) is not None
    ]
    if not any(metric.too_good for metric in found.task.metrics.values()):
        return not_checked("No result of this kind is suspect by itself.")
    if not (judged and found.summary.could_show_a_leak()):
        return not_checked(
            "There are too few rows, or classes, for a perfect result to be suspect."
        )
    perfect = [(limit, value, metric) for limit, value, metric in judged if value >= limit]
    if not perfect:
        return passed("The result is not suspiciously close to perfect.")
    if reason := found.summary.easily_perfect():
        return passed(reason)
    _, value, metric = max(perfect, key=lambda each: each[0])
    shown = percent(value) if metric.share else f"{math.floor(value * 1e5) / 1e5:g}"
    rows = found.task.unit.counted(found.data.size.rows)
    return failed(
        f"{metric.title} is {shown} on {rows}, which is suspiciously good.",
        "Usually the model was tested on its training rows, or a feature gives the answer away.",
        "Run 'howgood validate' on the data to look for a leak.",
    )

"""Checks on how the model does in parts of the rows."""

from typing import Any

from howgood.engine.assessment import Assessment
from howgood.engine.check import CheckInfo, failed, not_checked, passed
from howgood.engine.periods import Breakdown
from howgood.engine.stretches import FEWEST_TIMES
from howgood.engine.weakness import Weakness
from howgood.records import Check
from howgood.wording import listed, quoted

_NO_SEGMENTS = "No segments were asked for; see --by."
_OVERSTATED = "The overall figures overstate how well it serves those rows."


def _against(weakness: Weakness) -> str:
    metric, others = weakness.metric, "an average of " * weakness.averaged
    others += metric.shown(weakness.others)
    return f"{metric.spoken} is {metric.shown(weakness.value)}, against {others}"


@CheckInfo(
    code="weak-segment",
    question="Does the model do clearly worse on some segment than on the others?",
    rule="Sets each segment of --by against the others, with Bonferroni's correction at 5%. For "
    "amounts, the lead's error (RMSE for R-squared) must be 15% more than their size and spread "
    "explain. For two classes, ROC-AUC must be 3 points lower, recall or specificity 5 (or the "
    "mistakes double), or a leading loss 15% higher, beyond what the share of positives explains; "
    "for many, accuracy or the lead, beyond what the mix of classes explains. The lead must suffer "
    "too, except in a segment of one class, or where ranking leads without --lead.",
    example="ROC-AUC is 0.55 for customers in their first month, and 0.85 for the rest.",
    misleads="A small segment can be weak and pass, as can one whose amounts are much larger or "
    "whose positives are much rarer.",
    urgency=2,
)
def weak_segment(assessment: Assessment[Any]) -> Check:
    found = assessment.segments
    if not found.slices:
        return not_checked(_NO_SEGMENTS)
    if not found.compared:
        return not_checked("No two segments have enough rows to be compared.")
    if not found.weaknesses:
        return passed(
            f"None of the {found.compared:,} segments is clearly worse than the rest, allowing "
            "for how their truths differ."
        )
    column, worst = found.weaknesses[0]
    others = {f"{quoted(name)} = {quoted(each.label)}": 0 for name, each in found.weaknesses}
    also = f" Also weak: {listed(list(others)[1:], 3)}." if len(others) > 1 else ""
    rows = assessment.task.unit.counted(found.slices[column][worst.label].rows)
    return failed(
        f"Where {quoted(column)} is {quoted(worst.label)} ({rows}), {_against(worst)} in the other "
        "segments.",
        f"{_OVERSTATED}{also}",
        "Look at what sets them apart before relying on it there.",
    )


def _when(found: Breakdown) -> str:
    return found.first if found.first == found.last else f"from {found.first} to {found.last}"


@CheckInfo(
    code="weak-period",
    question="Did the model do clearly worse for a stretch of time?",
    rule="Searches --time, in up to 128 steps, for up to three stretches whose loss is beyond the "
    f"streaks and shocks of the other times; it needs {FEWEST_TIMES} times. Each must then be "
    "weak as a segment would be. The periods that hold it are marked.",
    example="ROC-AUC is 0.50 for the two weeks in which a feed was down, and 0.83 otherwise.",
    misleads="A slow decline, or a fault that keeps coming back, can pass for ordinary streaks.",
    urgency=2,
)
def weak_period(assessment: Assessment[Any]) -> Check:
    records, found = assessment.periods
    if not records:
        return not_checked("No times were given; see --time.")
    if found is None:
        return not_checked(f"It needs figures at {FEWEST_TIMES} or more separate times.")
    if not found:
        return passed("No stretch of time is clearly worse than the usual ups and downs explain.")
    worst, *others = found
    rest = "at other times" if worst.alone else "outside the worst stretches"
    also = f" Also weak: {listed([*map(_when, others)], 3)}." if others else ""
    return failed(
        f"Where the time is {_when(worst)} ({assessment.task.unit.counted(worst.rows)}), "
        f"{_against(worst.weakness)} {rest}.",
        f"{_OVERSTATED}{also}",
        "Find out what changed then, and whether it can happen again.",
    )


@CheckInfo(
    code="pooled-segments",
    question="Does the model look good only because the segments differ from each other?",
    rule="Averages the gain over each segment's own baseline, less what that baseline owes to "
    "being fitted on the same rows. Fails where it is clearly below 0, with or without one "
    "small segment. A regression must lose on RMSE too. Where the baseline is chance, as for "
    "ROC-AUC, it also fails where the gain may be 0 and is clearly under a third of that over "
    "all the rows. The level is then at best inconclusive.",
    example="A model beats the median of all stores by knowing which are large, but in each store "
    "it is worse than that store's median.",
    misleads="No model can beat a column that is known only after the outcome; --accept the check "
    "there. The ranges of numbers and dates that --by auto finds are not judged.",
    urgency=3,
)
def pooled_segments(assessment: Assessment[Any]) -> Check:
    segments = assessment.segments
    if not segments.slices:
        return not_checked(_NO_SEGMENTS)
    if not segments.poolings:
        return not_checked(
            "Too few rows are in segments that have a baseline of their own to beat."
        )
    found = [(column, each) for column, each in segments.poolings.items() if each]
    if not found:
        columns = listed([*map(quoted, segments.poolings)])
        return passed(
            f"By {columns}, the model is not clearly worse than the segments' own baselines."
        )
    (column, first), *others = sorted(found, key=lambda pair: not pair[1].worse)
    metric, count = first.metric, len(segments.slices[column])
    which = f"{first.segments:,} of " * (first.segments < count) + f"the {count:,} segments"
    aside = "" if first.apart_from is None else f" (leaving out {quoted(first.apart_from)})"
    also = f" The same holds by {listed([quoted(x) for x, _ in others], 3)}." if others else ""
    return failed(
        f"Within {which} of {quoted(column)}{aside}, it is "
        f"{'worse' if first.worse else 'not clearly better'} than their own baselines "
        f"({assessment.task.against(metric.name)}): "
        f"{metric.spoken} averages {metric.shown(first.value)}, against "
        f"{metric.shown(first.baseline)}.",
        f"It is ahead in {first.ahead or 'none'} of them; the overall figures also give credit for "
        f"merely telling segments apart.{also}",
        "Use each segment's own baseline as the rule to beat.",
        limits=True,
    )

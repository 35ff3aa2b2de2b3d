"""Checks on how the model does in parts of the rows."""

from typing import Any

from howgood.engine.assessment import Assessment
from howgood.engine.check import CheckInfo, failed, not_checked, passed
from howgood.records import Check
from howgood.wording import listed, plural, quoted


@CheckInfo(
    code="weak-segment",
    question="Does the model do clearly worse on some segment than on the others?",
    rule="Sets each segment of --by against the others on ROC-AUC (or specificity) and recall, "
    "on accuracy for many classes, or on MAE, with Bonferroni's correction at 5%. The difference "
    "must be 3 points of ROC-AUC or accuracy, 5 of recall or specificity, or 15% of MAE. With "
    "scores, a lower recall where positives are also rarer is expected, and passes.",
    example="ROC-AUC is 0.55 for customers in their first month, and 0.85 for the rest.",
    misleads="A small segment can be weak and pass. Errors are larger where the target is larger.",
    urgency=2,
)
def weak_segment(assessment: Assessment[Any]) -> Check:
    found = assessment.segments
    if not found.slices:
        return not_checked("No segments were asked for; see --by.")
    if not found.compared:
        return not_checked("No two segments have enough rows to be compared.")
    if not found.weaknesses:
        return passed(f"None of the {found.compared:,} segments is clearly worse than the rest.")
    worst = found.weaknesses[0]
    others = {f"{quoted(each.column)} = {quoted(each.label)}": 0 for each in found.weaknesses}
    also = f" Also weak: {listed(list(others)[1:], 3)}." if len(others) > 1 else ""
    return failed(
        f"Where {quoted(worst.column)} is {quoted(worst.label)} ({plural(worst.rows, 'row')}), "
        f"{worst.metric.spoken} is {worst.metric.shown(worst.value)}, against "
        f"{worst.metric.shown(worst.others)} in the other segments.",
        f"The overall figures overstate how well it serves those rows.{also}",
        "Look at what sets them apart before relying on it there.",
    )

"""Checks that one column of scores is what it is taken for."""

from howgood.engine.check import CheckInfo, failed, not_checked, passed
from howgood.engine.task import Evaluation
from howgood.records import Check
from howgood.tasks.binary.default_cut import wastes_ranking
from howgood.tasks.binary.summary import TwoClasses
from howgood.tasks.binary.thresholds import DEFAULT_THRESHOLD
from howgood.wording import percent, quoted


@CheckInfo(
    code="score-is-confidence",
    question="Is the score the chance of the positive class, or confidence in the prediction?",
    rule="Fails when no probability is under 0.5 and some row predicted negative outscores one "
    "predicted positive, unless the scores rank well, also among those predicted negative. "
    "Without predictions: when none is under 0.5, some are over 0.9, under "
    "60% of rows are positive, and the scores rank no better than chance.",
    example="A row predicted 'ok' with score 0.95 is 95% sure of 'ok', not of 'fraud'.",
    misleads="Without a prediction column it is an inference from the range of the scores.",
    needs=TwoClasses,
    otherwise="It needs two classes and probabilities.",
)
def score_is_confidence(found: Evaluation[TwoClasses]) -> Check | None:
    if not (found.summary.ranking and found.task.model.probabilities):
        return None
    if not found.summary.is_confidence(found.measures):
        return passed("The scores do not look like confidence in the predicted label.")
    positive = quoted(found.task.setup.classes[True])
    given = found.task.model.prediction
    clue = "even for rows predicted negative" if given else "though many rows are negative"
    return failed(
        f"No score is under 0.5, {clue}, so they look like confidence in the predicted label.",
        f"Every metric of the scores takes them for the chance of {positive}.",
        "Use 1 minus the score where the prediction is negative.",
        voids=True,
    )


@CheckInfo(
    code="default-threshold",
    question="Is the usual cut of 0.5 wasting scores that rank well?",
    rule="Fails when the threshold is 0.5, it gets under 30% of one class right, the scores rank "
    "better than chance, and another threshold's balanced accuracy is at least 10 points higher. "
    "Predictions that are just the scores cut at 0.5 count too. Unless an option set that cut, a "
    "ranking metric then leads.",
    example="With 2% fraud, few honest probabilities reach 0.5, so almost nothing is flagged.",
    misleads="0.5 is right if both mistakes truly cost the same, however few rows it flags.",
    needs=TwoClasses,
    otherwise="The cut is not the default of 0.5 on probabilities.",
)
def default_threshold(found: Evaluation[TwoClasses]) -> Check | None:
    flagged, wasted = found.summary.flagged, wastes_ranking(found)
    if not (flagged and found.task.model.probabilities):
        return None
    point, counts = flagged.point, flagged.table.counts
    if point.rule == "given":
        if not wasted:
            return not_checked("The prediction column decides which rows are flagged.")
    elif point.rule not in ("default", "threshold") or point.threshold != DEFAULT_THRESHOLD:
        return None
    if not (found.summary.tradeoffs and counts.positives and counts.negatives):
        return not_checked("It needs the full report, and both classes in the truth.")
    if not wasted:
        return passed("The cut of 0.5 does not throw away a useful ranking.")
    recall, specificity = counts.tp / counts.positives, counts.tn / counts.negatives
    if recall < specificity:
        saw = f"At the cut of 0.5 it catches {percent(recall)} of the cases"
    else:
        saw = (
            f"At the cut of 0.5 it flags {percent(1 - specificity)} of the rows that are not cases"
        )
    return failed(
        f"{saw}, though the scores rank better than chance.",
        "The label metrics judge that cut more than the model.",
        "Choose a cut with --capacity, --cost-fp and --cost-fn, or --min-recall.",
    )

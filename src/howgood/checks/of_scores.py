"""Checks that the scores are what they are taken for."""

import math

import numpy as np

from howgood.analysis.cuts import DEFAULT_THRESHOLD
from howgood.analysis.figures import Figures
from howgood.analysis.findings import Findings
from howgood.analysis.problems import hard_labels
from howgood.checks.registry import check, failed, not_checked, passed
from howgood.data.blocks import row_weight, times
from howgood.data.rows import Block
from howgood.metrics import METRICS
from howgood.records import Check
from howgood.wording import figures as written
from howgood.wording import number, percent, quoted, threshold_text

_NEEDS_SCORES = "It needs ranked scores."
_STRICT = 0.99


def _is_confidence(figures: Figures) -> bool:
    model, ranking = figures.job.model, figures.ranking
    if not (ranking and model.score and model.probabilities):
        return False
    if ranking.lowest < 0.5 or ranking.distinct < 2:
        return False
    if model.prediction is None:
        area = figures.measures.get("roc_auc")
        ends = area and area.bounds(0.95)
        enough = min(ranking.whole["rows"]) >= 10 and ranking.highest > 0.9
        return bool(ends and ends[0] <= 0.5 and enough and figures.class_shares[1] < 0.6)
    score, prediction = model.score, model.prediction

    def of_block(block: Block) -> list[float]:
        flags, scores = block[prediction], block[score]
        weighted = times(scores, row_weight(block))
        sums = [weighted[~flags & (block["truth"] == side)].sum() for side in (False, True)]
        return [scores[~flags].max(initial=0), scores[flags].min(initial=math.inf), *sums]

    cleared, flagged, of_negatives, of_positives = np.array(figures.data.collect(of_block)).T
    counts, area = figures.counts, figures.measures.get("roc_auc")
    ranks_well = area is not None and (area.value or 0) > 0.7
    # Confidence is lower where the prediction is wrong, while a missed case's chance is higher.
    if ranks_well and counts and of_positives.sum() * counts.tn > of_negatives.sum() * counts.fn:
        return False
    return bool(cleared.max() > flagged.min())


@check(
    "score-is-confidence",
    question="Is the score the chance of the positive class, or confidence in the prediction?",
    rule="Fails when no probability is under 0.5 and some row predicted negative outscores one "
    "predicted positive, unless the scores rank well, also among those predicted negative. "
    "Without predictions: when none is under 0.5, some are over 0.9, under "
    "60% of rows are positive, and the scores rank no better than chance.",
    example="A row predicted 'ok' with score 0.95 is 95% sure of 'ok', not of 'fraud'.",
    misleads="Without a prediction column it is an inference from the range of the scores.",
)
def score_is_confidence(findings: Findings) -> Check:
    figures = findings.figures
    if not (figures.ranking and figures.job.model.probabilities):
        return not_checked("It needs two classes and probabilities.")
    if not _is_confidence(figures):
        return passed("The scores do not look like confidence in the predicted label.")
    positive = quoted(figures.job.setup.classes[True])
    given = figures.job.model.prediction
    clue = "even for rows predicted negative" if given else "though many rows are negative"
    return failed(
        f"No score is under 0.5, {clue}, so they look like confidence in the predicted label.",
        f"Every metric of the scores takes them for the chance of {positive}.",
        "Use 1 minus the score where the prediction is negative.",
        voids=True,
    )


@check(
    "reversed-score",
    question="Do high scores point to the wrong class?",
    rule="Fails when ROC-AUC is under 0.45 with its 99% interval wholly under 0.5, or the "
    "predictions' Matthews correlation is under -0.1 with its interval wholly under 0.",
    example="The score is for 'stays', but 'leaves' is positive: ROC-AUC 0.06, not 0.94.",
    misleads="With few rows, a reversed score cannot be told from a useless one.",
)
def reversed_score(findings: Findings) -> Check:
    figures = findings.figures
    remedies = {
        "roc_auc": "Check --positive, and that the column scores that class.",
        "roc_auc_macro": "Check that each column scores the class that it is matched to.",
    }
    if figures.job.model.prediction and (figures.cut is None or figures.cut.rule == "given"):
        remedies["mcc"] = "Check that both columns code the classes the same way."
    usable = [n for n in remedies if n in figures.measures and figures.measures[n].interval]
    if not usable:
        return not_checked("It needs outputs that vary, and two classes in the truth.")
    is_confidence = _is_confidence(figures)
    for name in [name for name in usable if name == "mcc" or not is_confidence]:
        measure, (chance, margin) = (
            figures.measures[name],
            (0, 0.1) if name == "mcc" else (0.5, 0.05),
        )
        ends = measure.bounds(_STRICT)
        if ends and ends[1] < chance and (measure.value or 0) < chance - margin:
            value = written(measure.estimate(0.95), share=False)[0]
            what = "predictions" if name == "mcc" else "scores"
            return failed(
                f"The {what} point the wrong way: {METRICS[name].spoken} is {value}, worse than "
                "chance.",
                "That usually means that the classes are swapped or shifted.",
                remedies[name],
                voids=True,
            )
    if is_confidence:
        return not_checked("The scores look like confidence, which has no direction.")
    return passed("The model is not clearly worse than chance.")


@check(
    "labels-as-scores",
    question="Are the scores really just yes-or-no decisions?",
    rule="Fails when the only scores are 0 and 1 (or -1 and 1, 1 and 2, or 0 and 100).",
    example="predict() was saved for predict_proba(), so ROC-AUC is just balanced accuracy.",
    misleads="A fully grown decision tree truly gives only 0 and 1; its ROC-AUC is as limited.",
)
def labels_as_scores(findings: Findings) -> Check:
    figures = findings.figures
    if not (figures.ranking or figures.class_areas):
        return not_checked(_NEEDS_SCORES)
    if not hard_labels(figures):
        return passed("The scores are not just yes-or-no decisions.")
    return failed(
        "The scores take only two values, so they are decisions and not a ranking.",
        "ROC-AUC and the other score metrics then describe one cut, not the model behind it.",
        "Pass probabilities as --score, or this column as --prediction.",
    )


@check(
    "constant-score",
    question="Does the model give every row the same answer?",
    rule="Fails when all scores, or all of a regression's predictions, are equal.",
    example="A join failed, the features were all empty, and every row got 0.3.",
    misleads="Scores that differ only by noise pass; the baselines catch those.",
)
def constant_score(findings: Findings) -> Check:
    figures = findings.figures
    if figures.data.size.rows < 2:
        return not_checked("It needs two rows.")
    if figures.errors:
        low, high = figures.errors.prediction_range
        constant, saw = low == high, f"Every prediction is {number(low)}."
    elif figures.ranking:
        constant = figures.ranking.distinct == 1
        saw = f"Every score is {threshold_text(figures.ranking.highest)}."
    elif figures.class_areas:
        constant, saw = figures.class_areas.distinct == 1, "Every row has the same scores."
    else:
        return not_checked(_NEEDS_SCORES)
    if not constant:
        return passed("The model's outputs vary from row to row.")
    return failed(
        saw,
        "Such a model cannot tell any row from another.",
        "Check that this is the right column, and that the model was fitted and fed its features.",
    )


@check(
    "default-threshold",
    question="Is the usual cut of 0.5 wasting scores that rank well?",
    rule="Fails when the cut is 0.5, it gets under 30% of one class right, the scores rank better "
    "than chance, and another cut's balanced accuracy is at least 10 points higher.",
    example="With 2% fraud, few honest probabilities reach 0.5, so almost nothing is flagged.",
    misleads="0.5 is right if both mistakes truly cost the same, however few rows it flags.",
)
def default_threshold(findings: Findings) -> Check:
    figures, tradeoffs = findings.figures, findings.tradeoffs
    cut, counts = figures.cut, figures.counts
    at_default = cut and cut.rule in ("default", "threshold") and cut.threshold == DEFAULT_THRESHOLD
    if not (at_default and figures.job.model.probabilities):
        return not_checked("The cut is not the default of 0.5 on probabilities.")
    if not (tradeoffs and tradeoffs.best_balanced and counts):
        return not_checked("It needs the full report, and both classes in the truth.")
    recall, specificity = counts.tp / counts.positives, counts.tn / counts.negatives
    ends = figures.measures["roc_auc"].bounds(0.95)
    gain = tradeoffs.best_balanced[0] - (recall + specificity) / 2
    if min(recall, specificity) >= 0.3 or gain < 0.1 or not ends or ends[0] <= 0.5:
        return passed("The cut of 0.5 does not throw away a useful ranking.")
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

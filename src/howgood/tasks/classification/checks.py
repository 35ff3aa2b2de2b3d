"""Checks on a model of any number of classes."""

import numpy as np

from howgood.engine.check import CheckInfo, failed, not_checked, passed
from howgood.engine.checks import NEEDS_SCORES
from howgood.engine.task import Evaluation
from howgood.records import Check
from howgood.stats.measure import Measure
from howgood.tasks.classification.summary import Classified
from howgood.wording import figures, listed, number, percent, quoted

_STRICT = 0.99


@CheckInfo(
    code="reversed-score",
    question="Do high scores point to the wrong class?",
    rule="Fails when ROC-AUC is under 0.45 with its 99% interval wholly under 0.5, or the "
    "predictions' Matthews correlation is under -0.1 with its interval wholly under 0. Among many "
    "classes it also fails when two or more are each mostly taken for one other, so that matching "
    "them anew would at least double their right answers, by more than chance allows.",
    example="The score is for 'stays', but 'leaves' is positive: ROC-AUC 0.06, not 0.94.",
    misleads="With few rows, a reversed score cannot be told from a useless one.",
    needs=Classified,
    otherwise="It needs outputs that vary, and two classes in the truth.",
)
def reversed_score(found: Evaluation[Classified]) -> Check | None:
    measures, predicted = found.measures, found.summary.predicted
    remedies = {
        "roc_auc": "Check --positive, and that the column scores that class. "
        + (
            "If higher scores mean that class, leave out --lower-is-positive."
            if found.task.model.lower_is_positive
            else "If lower scores mean that class, pass --lower-is-positive."
        ),
        "roc_auc_macro": "Check that each column scores the class that it is matched to.",
    }
    model = found.task.model
    if (model.prediction or not model.margins) and predicted and predicted.rule == "given":
        remedies["mcc"] = "Check that both columns code the classes the same way."
    usable = [name for name in remedies if name in measures and measures[name].interval]
    if not usable:
        return None
    is_confidence = found.summary.is_confidence(measures)
    for name in [name for name in usable if name == "mcc" or not is_confidence]:
        measure, metric = measures[name], found.task.metrics[name]
        chance, margin = (0, 0.1) if name == "mcc" else (0.5, 0.05)
        ends = measure.bounds(_STRICT)
        if ends and ends[1] < chance and (measure.value or 0) < chance - margin:
            value = figures(measure.estimate(0.95), share=False)[0]
            what = "predictions" if name == "mcc" else "scores"
            return failed(
                f"The {what} point the wrong way: {metric.spoken} is {value}, worse than chance.",
                "That usually means that the classes are swapped or shifted.",
                remedies[name],
                voids=True,
            )
    if is_confidence:
        return not_checked("The scores look like confidence, which has no direction.")
    return passed("The model is not clearly worse than chance.")


@CheckInfo(
    code="labels-as-scores",
    question="Are the scores really just yes-or-no decisions?",
    rule="Fails when the only scores are 0 and 1 (or -1 and 1, 1 and 2, or 0 and 100).",
    example="predict() was saved for predict_proba(), so ROC-AUC is just balanced accuracy.",
    misleads="A fully grown decision tree truly gives only 0 and 1; its ROC-AUC is as limited.",
    needs=Classified,
    otherwise=NEEDS_SCORES,
)
def labels_as_scores(found: Evaluation[Classified]) -> Check | None:
    if (only_labels := found.summary.only_labels()) is None:
        return None
    if not only_labels:
        return passed("The scores are not just yes-or-no decisions.")
    return failed(
        "The scores take only two values, so they are decisions and not a ranking.",
        "ROC-AUC and the other score metrics then describe one cut, not the model behind it.",
        "Pass probabilities as --score, or this column as --prediction.",
    )


@CheckInfo(
    code="accuracy-trap",
    question="Does accuracy look good only because one class is common?",
    rule="Fails when one class has 70% of the rows or more, accuracy is at least 70%, and under "
    "30% of the rarer rows are recognised. A threshold set by capacity, cost or a target passes "
    "if it beats chance.",
    example="With 2% fraud, a model that never flags is 98% accurate and finds nothing.",
    misleads="Passing does not make accuracy a good guide on uneven classes.",
    needs=Classified,
    otherwise="It needs predicted classes, and two classes in the truth.",
)
def accuracy_trap(found: Evaluation[Classified]) -> Check | None:
    predicted, shares, labels = found.summary.predicted, found.summary.shares, found.summary.labels
    if predicted is None or np.count_nonzero(shares) < 2:
        return None
    right = (
        predicted.cells.weight.reshape(len(labels), -1).diagonal() / predicted.cells.weight.sum()
    )
    common, accuracy = int(shares.argmax()), float(right.sum())
    of_rare = float(np.delete(right, common).sum() / np.delete(shares, common).sum())
    on_purpose = predicted.rule not in ("default", "threshold", "given")
    useful = on_purpose and of_rare + right[common] / shares[common] > 1
    if min(shares[common], accuracy) < 0.7 or of_rare >= 0.3 or useful:
        return passed("Accuracy is not hiding a failure on the rarer rows.")
    subject = "With the spare places left empty, accuracy" if predicted.spare else "Accuracy"
    return failed(
        f"{subject} is {percent(accuracy)}, but always answering {quoted(labels[common])} scores "
        f"{percent(float(shares[common]))}, and the model gets {percent(of_rare)} of the rarer "
        "rows right.",
        "Accuracy here mostly reflects the common class.",
        "Judge it by recall and precision, or by balanced accuracy.",
    )


def _clearly_outside(
    measure: Measure, ideal: float, tolerance: tuple[float, float], level: float
) -> bool:
    ends = measure.bounds(level)
    if ends is None or measure.value is None:
        return False
    return not (ends[0] <= ideal <= ends[1] or tolerance[0] <= measure.value <= tolerance[1])


@CheckInfo(
    code="miscalibrated",
    question="When the model says 30%, does it happen about 30% of the time?",
    rule="Fails when the calibration intercept is beyond 0.25 either way, the slope is outside 0.8 "
    "to 1.25, or a tenth of the rows is over 10 points off; each must be too far off for chance.",
    example="A model trained on rebalanced classes says 50% for rows of which 10% are positives.",
    misleads="It matters only if the scores are read as chances. Ranking is not affected.",
    needs=Classified,
    otherwise="It needs the full report, and probabilities.",
)
def miscalibrated(evaluation: Evaluation[Classified]) -> Check | None:
    found, cells = evaluation.summary.calibrated, evaluation.summary.by_class
    if found is None:
        return None
    if cells.rows.sum() - cells.rows.max() < 10 or cells.rows.sum() < 40:
        return not_checked("There are too few rows to judge the probabilities.")
    off = [
        (predicted, observed.value or 0.0)
        for _, predicted, observed in found.curve
        if _clearly_outside(observed, predicted, (predicted - 0.1, predicted + 0.1), 0.9995)
    ]
    faults = []
    if _clearly_outside(found.slope, 1, (0.8, 1.25), 0.998):
        slope = found.slope.value or 0
        manner = "reversed" if slope < 0 else "too extreme" if slope < 1 else "too cautious"
        faults.append(f"{manner} (slope {number(slope, 2)}, ideally 1)")
    if _clearly_outside(found.intercept, 0, (-0.25, 0.25), 0.998):
        intercept = found.intercept.value or 0
        direction = "low" if intercept > 0 else "high"
        faults.append(f"too {direction} (intercept {number(intercept, 2)}, ideally 0)")
    if off and not faults:
        said, happened = max(off, key=lambda pair: round(abs(pair[0] - pair[1]), 9))
        faults.append(f"off: what is given {percent(said)} happens {percent(happened)} of the time")
    if not faults:
        return passed("The probabilities are not clearly off from what happened.")
    whose = "The top class's" if evaluation.task.model.class_scores else "The"
    return failed(
        f"{whose} probabilities are {listed(faults)}.",
        "They should not be read as chances, however well they rank.",
        "Recalibrate them on held-out rows, or use only their order.",
    )

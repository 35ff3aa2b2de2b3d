"""Metrics of predicted labels."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from howgood.metrics import agreement
from howgood.metrics.agreement import MAJORITY, ONE_CLASS, RANDOM_CLASSES, SAME_ANSWER
from howgood.metrics.registry import Formula, Metric, define, ratio
from howgood.summaries.cells import Counts

RANDOM_FLAGS = "flagging as many rows at random"
EVERYONE = "flagging everyone"
NO_POSITIVES = "the truth has no positive rows"
NO_FLAGS = "nothing was flagged"
NOTHING_POSITIVE = "there are no positive rows and nothing was flagged"
SAMPLE = "Of 100 rows, 10 are real cases; the model flags 12 and 8 of those are right"


def _proportion(
    parts: Callable[[Counts], tuple[float, float]],
    reason: str,
    baseline: Callable[[Counts], float],
    against: str,
) -> Formula:
    return Formula("labels", lambda c: ratio(*parts(c), reason), baseline, against, parts)


def _fbeta(c: Counts, beta: float) -> Any:
    return ratio((1 + beta**2) * c.tp, beta**2 * c.positives + c.flagged, NOTHING_POSITIVE)


def _all_flagged(c: Counts) -> Counts:
    return Counts(0.0, c.negatives, 0.0, c.positives, c.stakes)


def _mcc(c: Counts) -> Any:
    truths, guesses = c.positives * c.negatives, c.flagged * c.cleared
    reason = ONE_CLASS if isinstance(truths, float) and not truths else SAME_ANSWER
    return ratio(c.tp * c.tn - c.fp * c.fn, (truths * guesses) ** 0.5, reason)


def _kappa(c: Counts) -> Any:
    by_chance = c.positives * c.cleared + c.negatives * c.flagged
    reason = "the truth and the predictions are all one class"
    return ratio(2 * (c.tp * c.tn - c.fp * c.fn), by_chance, reason)


def _cost(c: Counts) -> float:
    stakes = c.stakes
    return (c.fp * stakes.false_alarm + c.fn * stakes.miss - c.tp * stakes.benefit) / c.total


BINARY_ACCURACY = _proportion(
    lambda c: (c.tp + c.tn, c.total),
    "there are no rows",
    lambda c: max(c.positives, c.negatives) / c.total,
    MAJORITY,
)

define(Metric(
    name="accuracy", title="Accuracy", better="higher", bounds=(0, 1), share=True,
    question="What share of the predictions is right?",
    formula="right predictions / all rows",
    example=f"{SAMPLE}: 94 rows are right, so 94%.",
    misleads="When one class is rare. With 2% fraud, never flagging anything scores 98%.",
    tasks={"binary": BINARY_ACCURACY, "multiclass": agreement.ACCURACY},
))  # fmt: skip
define(Metric(
    name="precision", title="Precision", better="higher", bounds=(0, 1), share=True,
    question="Of the rows flagged, how many were real cases?",
    formula="TP / (TP + FP)",
    example=f"{SAMPLE}: 8 / 12 = 67%.",
    misleads="It ignores the cases missed: one safe flag scores 100%. It falls when cases are "
    "rarer in use than in the test rows.",
    tasks={"binary": _proportion(
        lambda c: (c.tp, c.flagged), NO_FLAGS, lambda c: c.positives / c.total, RANDOM_FLAGS
    )},
))  # fmt: skip
define(Metric(
    name="recall", title="Recall", better="higher", bounds=(0, 1), share=True,
    question="Of the real cases, how many were caught?",
    formula="TP / (TP + FN)",
    example=f"{SAMPLE}: 8 / 10 = 80%.",
    misleads="It ignores false alarms: flagging everyone scores 100%. Read it against its "
    "baseline, the share of rows flagged.",
    tasks={"binary": _proportion(
        lambda c: (c.tp, c.positives), NO_POSITIVES, lambda c: c.flagged / c.total, RANDOM_FLAGS
    )},
))  # fmt: skip
define(Metric(
    name="f1", title="F1", better="higher", bounds=(0, 1), share=False,
    question="Are precision and recall both high?",
    formula="2 TP / (2 TP + FP + FN)",
    example=f"{SAMPLE}: 16 / 22 = 0.73.",
    misleads="It treats a miss and a false alarm as equally bad, and is high for free when the "
    "positive class is the common one.",
    tasks={"binary": Formula(
        "labels", lambda c: _fbeta(c, 1.0), lambda c: _fbeta(_all_flagged(c), 1.0), EVERYONE,
        proportion=lambda c: (c.tp, c.tp + c.fp + c.fn),
        from_proportion=lambda share: 2 * share / (1 + share),
    )},
))  # fmt: skip
define(Metric(
    name="fbeta", title="F-beta", better="higher", bounds=(0, 1), share=False, optional="--beta",
    question="Are precision and recall both high, when recall matters beta times as much?",
    formula="(1 + b^2) TP / ((1 + b^2) TP + FP + b^2 FN)",
    example=f"{SAMPLE}: with beta 2, 40 / 52 = 0.77.",
    misleads="Beta is a guess at the costs. If you know them, give --cost-fp and --cost-fn.",
    tasks={"binary": Formula(
        "labels", lambda c: _fbeta(c, c.stakes.beta),
        lambda c: _fbeta(_all_flagged(c), c.stakes.beta), EVERYONE,
    )},
))  # fmt: skip
define(Metric(
    name="specificity", title="Specificity", better="higher", bounds=(0, 1), share=True,
    question="Of the rows that are not cases, how many were left alone?",
    formula="TN / (TN + FP)",
    example=f"{SAMPLE}: 86 / 90 = 96%.",
    misleads="When cases are rare, 99% can still mean that most flags are false alarms.",
    tasks={"binary": _proportion(
        lambda c: (c.tn, c.negatives), "the truth has no negative rows",
        lambda c: c.cleared / c.total, RANDOM_FLAGS,
    )},
))  # fmt: skip
define(Metric(
    name="npv", title="Negative predictive value", better="higher", bounds=(0, 1), share=True,
    question="Of the rows left alone, how many really were not cases?",
    formula="TN / (TN + FN)",
    example=f"{SAMPLE}: 86 / 88 = 98%.",
    misleads="When cases are rare it is near 100% for any model.",
    tasks={"binary": _proportion(
        lambda c: (c.tn, c.cleared), "every row was flagged",
        lambda c: c.negatives / c.total, RANDOM_FLAGS,
    )},
))  # fmt: skip
define(Metric(
    name="balanced_accuracy", title="Balanced accuracy", better="higher", bounds=(0, 1), share=True,
    question="How often is the model right, if every class counts the same?",
    formula="the mean of each true class's recall",
    example=f"{SAMPLE}: (8 / 10 + 86 / 90) / 2 = 88%.",
    misleads="A class with a handful of rows moves it as much as one with thousands, and it "
    "hides how many flags are false.",
    tasks={
        "binary": Formula(
            "labels",
            lambda c: (ratio(c.tp, c.positives, ONE_CLASS)
            + ratio(c.tn, c.negatives, ONE_CLASS)) / 2,
            lambda c: 0.5, "guessing",
        ),
        "multiclass": replace(
            agreement.class_average(1.0, weighted=False, fewest=2),
            baseline=lambda c: 1 / int((c.actual > 0).sum()), against="guessing", remark=None,
        ),
    },
))  # fmt: skip
define(Metric(
    name="mcc", title="Matthews correlation", better="higher", bounds=(-1, 1), share=False,
    question="How strongly do the predictions go with the truth?",
    formula="(TP TN - FP FN) / sqrt((TP + FP)(TP + FN)(TN + FP)(TN + FN))",
    example=f"{SAMPLE}: 0.70.",
    misleads="It has no meaning in counts or money, and it shifts with the class balance.",
    tasks={
        "binary": Formula("labels", _mcc, lambda c: 0.0, RANDOM_FLAGS),
        "multiclass": Formula(
            "labels", agreement.mcc, lambda c: 0.0, RANDOM_CLASSES, slopes=agreement.mcc_slopes
        ),
    },
))  # fmt: skip
define(Metric(
    name="kappa", title="Cohen's kappa", better="higher", bounds=(-1, 1), share=False,
    question="How much of the way from chance agreement to perfect agreement does it get?",
    formula="(accuracy - accuracy by chance) / (1 - accuracy by chance)",
    example=f"{SAMPLE}: (0.94 - 0.804) / (1 - 0.804) = 0.69.",
    misleads="It depends on the class balance, so it does not compare across data sets.",
    tasks={
        "binary": Formula("labels", _kappa, lambda c: 0.0, RANDOM_FLAGS),
        "multiclass": Formula(
            "labels", agreement.kappa, lambda c: 0.0, RANDOM_CLASSES, slopes=agreement.kappa_slopes
        ),
    },
))  # fmt: skip
define(Metric(
    name="cost", title="Cost per row", better="lower", bounds=(-math.inf, math.inf), share=False,
    optional="--cost-fp and --cost-fn (or --cost-matrix)",
    question="What do the model's decisions cost, on average, for each row?",
    formula="(cost of false alarms + cost of misses - benefit of cases caught) / all rows",
    example=f"{SAMPLE}: at 10 a false alarm and 80 a miss, (40 + 160) / 100 = 2.",
    misleads="It is only as good as the costs, and assumes that acting on a case always works.",
    tasks={
        "binary": Formula(
            "labels", _cost, lambda c: c.stakes.cost_to_beat, "the cheapest rule without a model"
        ),
        "multiclass": Formula(
            "labels", lambda priced: priced.mean, lambda priced: priced.cheapest_constant,
            "always answering the cheapest class",
        ),
    },
))  # fmt: skip

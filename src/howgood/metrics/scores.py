"""Metrics of scores: how they rank the rows, and how good they are as probabilities."""

import math

import numpy as np

from howgood.metrics.agreement import ONE_CLASS
from howgood.metrics.labels import NO_POSITIVES
from howgood.metrics.registry import Formula, Metric, Undefined, define
from howgood.summaries.areas import Areas
from howgood.summaries.class_areas import ClassAreas
from howgood.summaries.losses import Forecasts
from howgood.wording import listed, plural, quoted

RANDOM_ORDER = "a random order"
BASE_RATE = "giving every row the base rate"


def _roc_auc(areas: Areas) -> float:
    if not areas.defined:
        raise Undefined(ONE_CLASS)
    return areas.roc


def _average_precision(areas: Areas) -> float:
    if not areas.positives:
        raise Undefined(NO_POSITIVES)
    return areas.precision if areas.negatives else 1.0


def _macro(areas: ClassAreas) -> float:
    if not areas.by_class:
        raise Undefined("it needs two classes in the truth, and a score for one of them")
    return math.fsum(each.roc for each in areas.by_class.values()) / len(areas.by_class)


def _hand_till(areas: ClassAreas) -> float:
    if len(areas.by_class) < 2:
        raise Undefined("it needs two classes that are in the truth and have scores")
    return areas.hand_till


def _left_out(areas: ClassAreas) -> str | None:
    names = listed([quoted(label) for label in areas.left_out], 20)
    return f"leaves out {names}: no score, or never in the truth" if names else None


def _log_loss(forecasts: Forecasts) -> float:
    if math.isfinite(loss := forecasts.means["log_loss"].value):
        return loss
    rows, rest = forecasts.ruled_out()
    over_rest = "" if rest is None else f"; over the rest it is {rest:.4g}"
    raise Undefined(f"{plural(rows, 'row')} gave the true class probability 0{over_rest}")


def _entropy(forecasts: Forecasts) -> float:
    shares = forecasts.shares[forecasts.shares > 0]
    return float(-(shares * np.log(shares)).sum()) + 0.0


def _base_rate_brier(forecasts: Forecasts) -> float:
    summed = float((forecasts.shares * (1 - forecasts.shares)).sum())
    return summed / 2 if len(forecasts.shares) == 2 else summed


_LOG_LOSS = Formula("probabilities", _log_loss, _entropy, BASE_RATE)
_BRIER = Formula("probabilities", lambda f: f.means["brier"].value, _base_rate_brier, BASE_RATE)
_SAMPLE = "Cases score 0.9 and 0.4, and other rows 0.6 and 0.2"

define(Metric(
    name="roc_auc", title="ROC-AUC", better="higher", bounds=(0, 1), share=False,
    question="How often does a real case score higher than a row that is not one?",
    formula="pairs of a case and a non-case in the right order / all such pairs; ties count half",
    example=f"{_SAMPLE}: 3 of the 4 pairs are in order, so 0.75.",
    misleads="It says nothing about any one cut. With rare cases it can be high while most "
    "flags are false.",
    tasks={"binary": Formula("ranks", _roc_auc, lambda areas: 0.5, RANDOM_ORDER)},
))  # fmt: skip
define(Metric(
    name="average_precision", title="Average precision", better="higher", bounds=(0, 1),
    share=False,
    question="Going down the list by score, how precise are the flags as each case is found?",
    formula="the mean, over the real cases, of the precision at that case's score",
    example=f"{_SAMPLE}: the cases come 1st and 3rd, so (1/1 + 2/3) / 2 = 0.83.",
    misleads="Its baseline is the share of cases, so it does not compare across data sets.",
    tasks={"binary": Formula(
        "ranks", _average_precision, lambda a: a.positives / (a.positives + a.negatives),
        RANDOM_ORDER
    )},
))  # fmt: skip
define(Metric(
    name="roc_auc_macro", title="ROC-AUC (macro)", better="higher", bounds=(0, 1), share=False,
    question="How well does each class's score set it apart from all the rest?",
    formula="the mean over classes of the ROC-AUC of that class against the rest",
    example="Classes with areas of 0.9, 0.8 and 0.7 give 0.8.",
    misleads="A large, easy class among the rest flatters every other class.",
    tasks={"multiclass": Formula("ranks", _macro, lambda a: 0.5, RANDOM_ORDER, remark=_left_out)},
))  # fmt: skip
define(Metric(
    name="roc_auc_hand_till", title="ROC-AUC (Hand-Till)", better="higher", bounds=(0, 1),
    share=False,
    question="How well do the scores tell each two classes apart?",
    formula="the mean over ordered pairs of classes of the ROC-AUC on those two classes' rows",
    example="Pairs with areas of 0.9, 0.9 and 0.6 give 0.8.",
    misleads="With many classes, one pair that cannot be told apart barely moves it.",
    tasks={
        "multiclass": Formula("ranks", _hand_till, lambda a: 0.5, RANDOM_ORDER, remark=_left_out)
    },
))  # fmt: skip
define(Metric(
    name="log_loss", title="Log loss", better="lower", bounds=(0, math.inf), share=False,
    question="How surprised are the probabilities by what happened?",
    formula="the mean of -ln(probability given to the true class)",
    example="Probabilities of 0.9 and 0.5 for the true classes: (0.105 + 0.693) / 2 = 0.40.",
    misleads="A few confident mistakes dominate it, and a single probability of 0 for the true "
    "class makes it infinite.",
    tasks={"binary": _LOG_LOSS, "multiclass": _LOG_LOSS},
))  # fmt: skip
define(Metric(
    name="brier", title="Brier score", better="lower", bounds=(0, 2), share=False,
    question="How far are the probabilities from what happened?",
    formula="the mean of (probability - outcome)^2, summed over the classes if there are over two",
    example="A case given 0.9 and a non-case given 0.5: (0.01 + 0.25) / 2 = 0.13.",
    misleads="With rare cases it is tiny for any model. Read it against its baseline.",
    tasks={"binary": _BRIER, "multiclass": _BRIER},
))  # fmt: skip

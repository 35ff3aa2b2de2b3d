"""Metrics of predicted amounts."""

import math
from collections.abc import Callable

from howgood.metrics.registry import Formula, Metric, Undefined, define, ratio
from howgood.records import Task
from howgood.summaries.losses import Errors
from howgood.wording import plural

MEAN = "always predicting the mean"
MEDIAN = "always predicting the median"
_SAMPLE = "Truths of 10, 20 and 30 are predicted as 11, 18 and 36"
_POSITIVE = (0, math.inf)


def _of_errors(
    value: Callable[[Errors], float], baseline: Callable[[Errors], float], against: str
) -> dict[Task, Formula]:
    return {"regression": Formula("errors", value, baseline, against)}


def _mape(errors: Errors) -> float:
    if zeros := errors.zero_truths:
        raise Undefined(f"the truth is 0 in {plural(zeros, 'row')}")
    return errors.mape


define(Metric(
    name="mae", title="Mean absolute error", better="lower", bounds=_POSITIVE, share=False,
    question="How far off is a prediction, on average, in the target's units?",
    formula="the mean of |prediction - truth|",
    example=f"{_SAMPLE}: (1 + 2 + 6) / 3 = 3.",
    misleads="It hides rare, very large misses, and treats too high and too low alike.",
    tasks=_of_errors(lambda e: e.mae, lambda e: e.mae_of_median, MEDIAN),
))  # fmt: skip
define(Metric(
    name="mse", title="Mean squared error", better="lower", bounds=_POSITIVE, share=False,
    question="How large are the squared misses, on average?",
    formula="the mean of (prediction - truth)^2",
    example=f"{_SAMPLE}: (1 + 4 + 36) / 3 = 13.7.",
    misleads="It is in squared units, and a few rows can make up most of it.",
    tasks=_of_errors(lambda e: e.mse, lambda e: e.truth_variance, MEAN),
))  # fmt: skip
define(Metric(
    name="rmse", title="Root mean squared error", better="lower", bounds=_POSITIVE, share=False,
    question="How far off is a prediction, when large misses count for much more?",
    formula="sqrt(the mean of (prediction - truth)^2)",
    example=f"{_SAMPLE}: sqrt(41 / 3) = 3.7.",
    misleads="A few rows can make up most of it, so it is not the typical miss.",
    tasks=_of_errors(lambda e: math.sqrt(e.mse), lambda e: math.sqrt(e.truth_variance), MEAN),
))  # fmt: skip
define(Metric(
    name="r2", title="R-squared", better="higher", bounds=(-math.inf, 1), share=False,
    question="How much of the variation in the truth does the model account for?",
    formula="1 - mean squared error / variance of the truth",
    example=f"{_SAMPLE}: 1 - 41 / 200 = 0.795.",
    misleads="It rises with the spread of the truth, so it does not compare across data sets. "
    "Below 0 means worse than the mean.",
    tasks=_of_errors(
        lambda e: 1 - ratio(e.mse, e.truth_variance, "the truth is the same in every row"),
        lambda e: 0.0, MEAN,
    ),
))  # fmt: skip
define(Metric(
    name="mape", title="Mean absolute % error", better="lower", bounds=_POSITIVE, share=True,
    question="How far off is a prediction, as a share of the true value?",
    formula="the mean of |prediction - truth| / |truth|",
    example=f"{_SAMPLE}: (0.1 + 0.1 + 0.2) / 3 = 0.133.",
    misleads="Truths near 0 blow it up, and it favours predicting too low.",
    tasks=_of_errors(_mape, lambda e: e.mape_of_median, MEDIAN),
))  # fmt: skip
define(Metric(
    name="median_absolute_error", title="Median absolute error", better="lower", bounds=_POSITIVE,
    share=False,
    question="Within what distance do half of the predictions fall?",
    formula="the median of |prediction - truth|",
    example=f"{_SAMPLE}: the middle of 1, 2 and 6 is 2.",
    misleads="The worse half of the predictions can be as bad as they like.",
    tasks=_of_errors(lambda e: e.misses.median(), lambda e: e.median_miss_of_median, MEDIAN),
))  # fmt: skip
define(Metric(
    name="bias", title="Bias", better="zero", bounds=(-math.inf, math.inf), share=False,
    question="Do the predictions run too high or too low?",
    formula="the mean of (prediction - truth)",
    example=f"{_SAMPLE}: (1 - 2 + 6) / 3 = 1.7 too high.",
    misleads="Misses in opposite directions cancel, so a useless model can have none.",
    tasks=_of_errors(lambda e: e.bias, lambda e: 0.0, MEAN),
))  # fmt: skip

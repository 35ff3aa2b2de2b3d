"""The metrics of predicted amounts."""

import math

from howgood.data.blocks import Block, row_count, total
from howgood.engine.metric import Metric, Needs, by_name
from howgood.stats.estimators import Estimator, MeanOf, MedianOf, RatioOf, Transformed
from howgood.stats.measure import Measure, Undefined
from howgood.tasks.regression import bands
from howgood.tasks.regression.rank_correlation import RankCorrelation
from howgood.tasks.regression.residuals import absolute, signed, squared, squared_on_logs
from howgood.tasks.regression.summary import MEAN, MEAN_OF_LOGS, MEDIAN, Amounts
from howgood.wording import plural

_SAMPLE = "Truths of 10, 20 and 30 are predicted as 11, 18 and 36"
_POSITIVE = (0, math.inf)

MAE = Metric(
    name="mae", title="Mean absolute error", better="lower", bounds=_POSITIVE,
    question="How far off is a prediction, on average, in the target's units?",
    formula="the mean of |prediction - truth|",
    example=f"{_SAMPLE}: (1 + 2 + 6) / 3 = 3.",
    misleads="It hides rare, very large residuals, and treats too high and too low alike.",
    estimator=MeanOf(absolute, MEDIAN),
)  # fmt: skip

MSE = Metric(
    name="mse", title="Mean squared error", better="lower", bounds=_POSITIVE,
    question="How large are the squared misses, on average?",
    formula="the mean of (prediction - truth)^2",
    example=f"{_SAMPLE}: (1 + 4 + 36) / 3 = 13.7.",
    misleads="It is in squared units, and a few rows can make up most of it.",
    estimator=MeanOf(squared, MEAN),
)  # fmt: skip


def _root_of(squares: Estimator[Amounts]) -> Transformed[Amounts]:
    return Transformed(squares, math.sqrt, lambda mean: mean and 0.5 / math.sqrt(mean))


RMSE = Metric(
    name="rmse", title="Root mean squared error", better="lower", bounds=_POSITIVE,
    question="How far off is a prediction, when large misses count for much more?",
    formula="sqrt(the mean of (prediction - truth)^2)",
    example=f"{_SAMPLE}: sqrt(41 / 3) = 3.7.",
    misleads="A few rows can make up most of it, so it is not the typical residual.",
    estimator=_root_of(MSE.estimator),
)  # fmt: skip

R2 = Metric(
    name="r2", title="R-squared", better="higher", bounds=(-math.inf, 1),
    question="How much of the variation in the truth does the model account for?",
    formula="1 - mean squared error / variance of the truth",
    example=f"{_SAMPLE}: 1 - 41 / 200 = 0.795.",
    misleads="It rises with the spread of the truth, so it does not compare across data sets. "
    "Below 0 means worse than the mean.",
    too_good=0.9999,
    estimator=Transformed(
        RatioOf(squared, MEAN, "the truth is the same in every row"),
        lambda unexplained: 1 - unexplained, lambda _: -1.0,
    ),
)  # fmt: skip


def _naming_zeros(measure: Measure, summary: Amounts) -> Measure:
    if measure.value is not None:
        return measure
    zeros = summary.data.summed(lambda block: total(block["truth"] == 0, row_count(block))).item()
    why = Undefined(f"the truth is 0 in {plural(zeros, 'row')}")
    return measure._replace(undefined=why) if zeros else measure


MAPE = Metric(
    name="mape", title="Mean absolute % error", better="lower", bounds=_POSITIVE, share=True,
    question="How far off is a prediction, as a share of the true value?",
    formula="the mean of |prediction - truth| / |truth|",
    example=f"{_SAMPLE}: (0.1 + 0.1 + 0.2) / 3 = 0.133.",
    misleads="Truths near 0 blow it up, and it favours predicting too low.",
    estimator=MeanOf(lambda rows: abs(rows.residual / rows.truth), MEDIAN, _naming_zeros),
)  # fmt: skip

MEDIAN_ABSOLUTE_ERROR = Metric(
    name="median_absolute_error", title="Median absolute error", better="lower", bounds=_POSITIVE,
    question="Within what distance do half of the predictions fall?",
    formula="the median of |prediction - truth|",
    example=f"{_SAMPLE}: the middle of 1, 2 and 6 is 2.",
    misleads="The worse half of the predictions can be as bad as they like.",
    estimator=MedianOf(absolute, MEDIAN),
)  # fmt: skip

BIAS = Metric(
    name="bias", title="Bias", better="zero", bounds=(-math.inf, math.inf),
    question="Do the predictions run too high or too low?",
    formula="the mean of (prediction - truth)",
    example=f"{_SAMPLE}: (1 - 2 + 6) / 3 = 1.7 too high.",
    misleads="Misses in opposite directions cancel, so a useless model can have none.",
    estimator=MeanOf(signed, MEAN, by_construction=0.0),
)  # fmt: skip


def _naming_negatives(measure: Measure, summary: Amounts) -> Measure:
    if measure.value is not None:
        return measure
    key = summary.key

    def without_a_logarithm(block: Block) -> float:
        return total((block["truth"] <= -1) | (block[key] <= -1), row_count(block))

    rows = plural(summary.data.summed(without_a_logarithm).item(), "row")
    return measure._replace(undefined=Undefined(f"a value is -1 or less in {rows}"))


RMSLE = Metric(
    name="rmsle", title="Root mean squared log error", better="lower", bounds=_POSITIVE,
    on_request=True,
    question="By what factor is a prediction off, roughly?",
    formula="sqrt(the mean of (ln(1 + prediction) - ln(1 + truth))^2)",
    example=f"{_SAMPLE}: the logarithms differ by 0.09, 0.10 and 0.18, so 0.13.",
    misleads="It forgives large misses on large amounts, and because of the 1 it changes with the "
    "units.",
    estimator=_root_of(MeanOf(squared_on_logs, MEAN_OF_LOGS, _naming_negatives)),
)  # fmt: skip

SPEARMAN = Metric(
    name="spearman", title="Spearman correlation", better="higher", bounds=(-1, 1),
    on_request=True, eponym=True,
    question="Do the predictions put the rows in the right order?",
    formula="the correlation of the ranks of the predictions and the truths; ties share a rank",
    example=f"{_SAMPLE}: the order is the same, so 1.",
    misleads="Predictions that are all ten times too large still score 1.",
    estimator=RankCorrelation(),
)  # fmt: skip

_NO_SCORER = "predicted quantiles, which a scorer does not see"
_QUANTILES = Needs("--quantile", _NO_SCORER, lambda settings: bool(settings.quantiles))
_BAND = Needs("two or more of --quantile", _NO_SCORER, lambda settings: len(settings.quantiles) > 1)
_BANDED = "Truths of 10, 20 and 30 get the 80% bands 8 to 12, 21 to 25 and 26 to 36"

PINBALL = Metric(
    name="pinball", title="Pinball loss", better="lower", bounds=_POSITIVE, needs=_QUANTILES,
    question="How good are the predicted quantiles, both in where they lie and how tightly?",
    formula="the mean, over rows and quantiles q, of q times how far the truth is above the "
    "predicted quantile, or 1 - q times how far it is below",
    example="The 0.9 quantile is given as 12. A truth of 10 costs 0.1 x 2, and one of 14 costs "
    "0.9 x 2.",
    misleads="It compares only between models with the same levels: outer ones cost less.",
    estimator=bands.Pinball(),
)  # fmt: skip

COVERAGE = Metric(
    name="coverage", title="Coverage", better="stated", bounds=(0, 1), share=True, needs=_BAND,
    question="How often is the truth inside the predicted band?",
    formula="the share of the truths from the lowest predicted quantile to the highest, ends "
    "included",
    example=f"{_BANDED}: 2 of 3 are inside.",
    misleads="A band that is wide enough covers everything, so read its width too. A band can be "
    "right on average, yet too narrow wherever it matters.",
    estimator=bands.Coverage(),
)  # fmt: skip

WIDTH = Metric(
    name="width", title="Band width", better="lower", bounds=(-math.inf, math.inf), needs=_BAND,
    question="How wide is the predicted band, in the target's units?",
    formula="the mean of the highest predicted quantile minus the lowest",
    example=f"{_BANDED}: (4 + 4 + 10) / 3 = 6.",
    misleads="Any band can be narrowed by covering less, so read its coverage first.",
    estimator=bands.Width(), never_leads="any band can be narrowed by covering less",
)  # fmt: skip

METRICS = by_name(
    MAE, MSE, RMSE, R2, MAPE, MEDIAN_ABSOLUTE_ERROR, BIAS, RMSLE, SPEARMAN, PINBALL, COVERAGE, WIDTH
)

"""The check that predictions are on the truth's scale."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array, Block, Column, column_of, row_weight, total
from howgood.data.dataset import Dataset
from howgood.engine.check import CheckInfo, failed, passed
from howgood.engine.task import Evaluation
from howgood.records import Check
from howgood.stats.intervals import critical
from howgood.stats.quantiles import Quantiles
from howgood.stats.signs import sign_test
from howgood.tasks.regression.residuals import absolute, signed, squared
from howgood.tasks.regression.summary import Amounts
from howgood.wording import significant

_LEVEL = 0.99
_PER_PARAMETER = 1.15
"""How many times closer a mend must come for each number that is fitted to these rows."""


class Mend(NamedTuple):
    """A way back to the truth's scale."""

    apply: Callable[[Array], Array]
    seems: str
    remedy: str
    parameters: int = 0


class Scales(NamedTuple):
    truth_mean: float
    truth_deviation: float
    prediction_mean: float
    ratio: float | None
    """Of the predictions' mean to the truth's, where that is well away from 0."""


@CheckInfo(
    code="off-scale",
    question="Do the predictions follow the truth, but on another scale?",
    rule="Looks only where the means differ by a factor of 1.5 or a standard deviation, or the "
    "ranges differ greatly. Fails when the predictions clearly rise with the truth, and undoing a "
    "logarithm, a root, standardising, a factor or an offset brings most rows closer and halves "
    "the typical miss. Where predictions are far too small, a tenth off is enough.",
    example="The model was trained on log prices, and predicts 12.1 for a house of 180,000.",
    misleads="It cannot tell a slip in the units from a model that is truly that far off, so it "
    "voids nothing. On a narrow range, a factor and an offset look alike.",
    needs=Amounts,
    otherwise="It needs a regression whose truth and predictions both vary.",
    urgency=5,
)
def off_scale(found: Evaluation[Amounts]) -> Check | None:
    summary = found.summary
    scales = _scales(summary)
    mse = summary.of_model.mean(squared).value
    if summary.sameness()[0] or not (0 < scales.truth_deviation < math.inf and mse < math.inf):
        return None
    mend = _best_mend(summary, scales) if _is_far_off(summary, scales) else None
    if mend is None:
        return passed("The predictions do not seem to be on another scale than the truth.")
    key = summary.key
    (mended,) = _means(found.data, [lambda block: abs(mend.apply(block[key]) - block["truth"])])
    mae = summary.of_model.mean(absolute).value
    left = f"about {significant(mended)}" if mended > 1e-9 * scales.truth_deviation else "nothing"
    gain = f"; undoing that would cut the average miss to {left}" * (mended < 0.9 * mae)
    return failed(
        f"The predictions follow the truth, but {mend.seems}{gain}.",
        "The figures then measure the gap between the scales more than the model.",
        mend.remedy,
    )


def _means(data: Dataset, columns: Sequence[Column]) -> list[float]:
    def of_block(block: Block) -> list[float]:
        with np.errstate(all="ignore"):
            return [total(column(block), row_weight(block)) for column in columns]

    means: list[float] = (data.summed(of_block) / data.size.weight).tolist()
    return means


def _scales(summary: Amounts) -> Scales:
    """From figures that the report has worked out anyway."""
    of_mean, (low, high) = summary.of_mean, summary.truth_range
    mean = float(of_mean.view({"truth": np.zeros(0)}).prediction)  # the baseline's one answer
    deviation = math.sqrt(of_mean.mean(squared).value)
    predicted = mean + summary.of_model.mean(signed).value
    has_level = low >= 0 or high <= 0 or abs(mean) > deviation / 2
    return Scales(mean, deviation, predicted, predicted / mean if has_level and mean else None)


def _is_far_off(summary: Amounts, scales: Scales) -> bool:
    (low, high), (least, most) = summary.truth_range, summary.prediction_range
    reach = (most - least) / (high - low)
    if reach > 2 or abs(scales.prediction_mean - scales.truth_mean) > scales.truth_deviation:
        return True
    # A weak model's predictions are narrow too, so that counts only where the mean is no guide.
    return reach < 1 / 8 if scales.ratio is None else not 1 / 1.5 < scales.ratio < 1.5


def _best_mend(summary: Amounts, scales: Scales) -> Mend | None:
    data, key = summary.data, summary.key
    if not _rises_with_truth(data, key):
        return None

    def root_miss(apply: Callable[[Array], Array]) -> Column:
        """The root keeps a few huge amounts from settling the matter."""
        return lambda block: np.sqrt(abs(apply(block[key]) - block["truth"]))

    mends = [*_usual_mends(summary, scales), *_fitted_mends(summary, scales)]
    as_given = root_miss(np.positive)
    now, *after = _means(data, [as_given, *(root_miss(each.apply) for each in mends)])
    left = {mend: (miss / now) ** 2 for mend, miss in zip(mends, after, strict=True) if miss < now}
    if not left:
        return None
    # Several mends may be exact, but for rounding; the simplest of them is named.
    best = min(left, key=lambda x: max(round(left[x], 9), 1e-9) * _PER_PARAMETER**x.parameters)
    # Predictions that are too small miss by at most the truth, which a weak model cannot halve.
    too_small = scales.ratio is not None and scales.ratio < 1 / (3 if best.parameters else 1.5)
    if left[best] > (0.9 if too_small else 0.5):
        return None
    mended = root_miss(best.apply)
    closer = sign_test(data, lambda block: np.sign(as_given(block) - mended(block)))
    return best if closer > critical(_LEVEL) else None


def _rises_with_truth(data: Dataset, key: str) -> bool:
    """Whether the two are mostly on the same side of their medians, which no scale changes."""

    def side(name: str) -> Column:
        median = Quantiles(data, column_of(name)).median()
        (lean,) = _means(data, [lambda block: np.sign(block[name] - median)])
        return lambda block: np.sign(block[name] - median) - lean

    truth, prediction = side("truth"), side(key)
    return sign_test(data, lambda block: truth(block) * prediction(block)) > critical(_LEVEL)


def _usual_mends(summary: Amounts, scales: Scales) -> Iterator[Mend]:
    least, most = summary.prediction_range
    mean, deviation = scales.truth_mean, scales.truth_deviation
    if most < 300:  # beyond that a power overflows
        natural = "seem to be its natural logarithm", "Apply exp to them, or expm1 after log1p."
        yield Mend(np.exp, *natural)
        yield Mend(np.expm1, *natural)
        yield Mend(lambda x: 10**x, "seem to be its base-10 logarithm", "Raise 10 to their power.")
        yield Mend(np.exp2, "seem to be its base-2 logarithm", "Raise 2 to their power.")
    if least > -1:
        seems = "the truth seems to be their natural logarithm"
        remedy = "Undo the truth's logarithm, or apply the same log or log1p to them."
        yield Mend(np.log1p, seems, remedy)
    if least > 0:
        yield Mend(np.log, seems, remedy)
        remedy = "Undo the truth's logarithm, or apply log10 to them."
        yield Mend(np.log10, "the truth seems to be their base-10 logarithm", remedy)
    if least >= 0:
        yield Mend(np.square, "seem to be its square root", "Square them.")
    if abs(scales.prediction_mean) < 0.5:
        remedy = "Apply the inverse_transform of the scaler that the truth was given in training."
        yield Mend(lambda x: mean + deviation * x, "seem to be standardised", remedy)


def _fitted_mends(summary: Amounts, scales: Scales) -> Iterator[Mend]:
    key, mean = summary.key, scales.truth_mean
    # Taking the bias from the truth's mean loses the digits of predictions that are far smaller.
    (predicted,) = _means(summary.data, [column_of(key)])
    variance, covariance = _means(
        summary.data,
        [
            lambda block: (block[key] - predicted) ** 2,
            lambda block: (block[key] - predicted) * (block["truth"] - mean),
        ],
    )
    units, gap = "Check that both columns are in the same units.", predicted - mean
    seems = (
        f"seem to be about {significant(abs(gap))} too {'high' if gap > 0 else 'low'} throughout"
    )
    remedy = "Check for a mean or a trend that was taken off and not put back, and the units."
    yield Mend(lambda x: x - gap, seems, remedy, 1)
    if not (variance and 0 < (slope := covariance / variance) < math.inf):
        return
    if (factor := 1 / slope if scales.ratio is None else predicted / mean) > 0:
        times = significant(max(factor, 1 / factor))
        seems = f"seem to be about {times} times too {'large' if factor > 1 else 'small'}"
        yield Mend(lambda x: x / factor, seems, units, 1)
    start = mean - slope * predicted
    line = f"{significant(slope)} times the prediction {'plus' if start > 0 else 'minus'}"
    seems = f"on another scale: the truth is about {line} {significant(abs(start))}"
    yield Mend(lambda x: start + slope * x, seems, f"Undo any scaling of the target. {units}", 2)

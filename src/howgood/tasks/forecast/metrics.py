"""Every metric of amounts, set against the naive forecast, and the two that series add."""

import math
from dataclasses import dataclass, replace
from typing import Any

from howgood.data.blocks import Array
from howgood.engine.metric import Metric, by_name
from howgood.stats.estimators import Estimator, MeanOf, MedianOf, Transformed, of_losses
from howgood.stats.gains import paired_by_rows
from howgood.stats.losses import Baseline, Loss, Losses
from howgood.stats.means import blended_interval
from howgood.stats.measure import Bounds, Measure, Undefined, point
from howgood.stats.moments import Blend, Mean, blend, mean_of
from howgood.tasks.forecast.arranging import Arranged
from howgood.tasks.forecast.summary import NAIVE, Forecasts
from howgood.tasks.forecast.tables import named
from howgood.tasks.regression import bands, metrics
from howgood.tasks.regression.residuals import Residuals, absolute, squared
from howgood.wording import plural


@dataclass(frozen=True)
class OnMatchedRows:
    """The value is of all the rows; the baseline and the gain, of those that have a baseline."""

    of: Estimator[Forecasts]

    @property
    def against(self) -> str:
        return self.of.against

    def measure(self, summary: Forecasts, bounds: Bounds) -> Measure:
        found = self.of.measure(summary, bounds)
        if summary.complete:
            return found
        try:
            matched = summary.matched and self.of.measure(summary.matched, bounds)
        except Undefined:
            matched = None
        if not matched or found.value is None:
            return found._replace(baseline=None, excess=None)
        return found._replace(baseline=matched.baseline, excess=matched.excess, matched=matched)


@dataclass(frozen=True)
class AsModel:
    """Measures the naive forecast as it does the model, for an estimator that takes no other."""

    of: Estimator[Any]
    against: str = NAIVE.against

    def measure(self, summary: Forecasts, bounds: Bounds) -> Measure:
        ours = self.of.measure(summary, bounds)
        theirs = self.of.measure(summary.as_model, bounds) if summary.complete else ours
        return paired_by_rows(ours, theirs._replace(baseline=None), summary.data)


@dataclass(frozen=True)
class OfSquares(Transformed[Any]):
    """Its gain is that in MSE, rescaled, so the two are clear or unclear together.

    The variance of a series that wanders is so uncertain that it would swamp any gain in R-squared.
    """

    def measure(self, summary: Any, bounds: Bounds) -> Measure:
        found = super().measure(summary, bounds)
        squares = MeanOf(squared, NAIVE).measure(summary, (0, math.inf))
        ours, theirs = _over_baseline(found), _over_baseline(squares)
        if not (ours and theirs and (plain := squares.excess)):
            return found

        def excess(level: float) -> Bounds | None:
            ends = plain(level)
            scaled = ends and [end * ours / theirs for end in ends]
            return (min(scaled), max(scaled)) if scaled else None

        return found._replace(excess=excess)


def _over_baseline(found: Measure) -> float:
    mark = found.baseline.value if found.baseline else None
    return 0.0 if found.value is None or mark is None else found.value - mark


def _per_amount(summary: Forecasts, loss: Loss[Residuals], bottom: Mean | float) -> Measure:
    """A mean loss over a mean amount, or over a number, that is the same for any model."""
    losses, data = summary.losses().beside_baselines(summary), summary.data
    amount = bottom.value if isinstance(bottom, Mean) else bottom

    def of(whose: Losses[Residuals]) -> tuple[Measure, Blend]:
        top = whose.mean(loss)
        share = top.value / amount
        moved = [(-share / amount, bottom)] if isinstance(bottom, Mean) else []
        influence = blend((1 / amount, top), *moved)
        return point(share)._replace(influence=influence), influence

    own, (found, influence) = losses.measure(loss, positive=True), of(losses)
    if found.value is not None:
        interval = blended_interval(found.value, influence, data, own.tail, positive=True)
        found = found._replace(method=own.method, interval=interval, tail=own.tail)
    return paired_by_rows(found, of(summary.of_naive)[0], data)


def size(rows: Residuals) -> Array:
    return abs(rows.truth)


@dataclass(frozen=True)
class OfTotal:
    against: str = NAIVE.against

    def losses(self, arranged: Arranged) -> dict[Loss[Residuals], Baseline | None]:
        return {absolute: NAIVE, size: None}

    def measure(self, summary: Forecasts, bounds: Bounds) -> Measure:
        if not (total := summary.losses().beside_baselines(summary).mean(size)).value:
            raise Undefined("the truth is 0 in every row")
        return _per_amount(summary, absolute, total)


@dataclass(frozen=True)
class Scaled:
    against: str = NAIVE.against

    def losses(self, arranged: Arranged) -> dict[Loss[Residuals], Baseline | None]:
        return {arranged.scaled: NAIVE} if arranged.per_unit.any() else {}

    def measure(self, summary: Forecasts, bounds: Bounds) -> Measure:
        arranged, lacking = summary.task.arranged, _without_scale(summary)
        having: Array = arranged.per_unit > 0
        if "series" not in summary.data.keys or not having.any():
            raise Undefined(lacking or "it needs each row's series", "input")
        share = mean_of(summary.data, lambda b: having[b["series"]] * 1.0) if lacking else 1.0
        if isinstance(share, Mean) and not share.value:
            raise Undefined(lacking)
        return _per_amount(summary, arranged.scaled, share)._replace(remark=lacking or None)


def _without_scale(summary: Forecasts) -> str:
    found = summary.task.arranged
    if not (found.too_short.count or found.flat.count):
        return ""
    needed = "two values a season apart" if found.season else "two values in a row"
    faults = {f"no {needed}": found.too_short, "no change": found.flat}
    if found.series == 1:
        fault = next(why for why, some in faults.items() if some.count)
        said = f"the series has {fault} up to its first cutoff"
    else:
        parts = [
            f"{plural(some.count, 'series', 'series')} with {why} ({named(some)})"
            for why, some in faults.items()
            if some.count
        ]
        said = f"it leaves out {' and '.join(parts)} up to the first cutoff"
        if found.too_short.count == found.series:
            said = f"none of the {found.series:,} series has {needed} up to its first cutoff"
    return said + "; pass --history" * (found.too_short.count > 0 and not found.has_history)


def _beside_naive(estimator: Estimator[Any]) -> Estimator[Any]:
    if isinstance(estimator, Transformed):
        if (inner := of_losses(estimator)) and inner.loss is not squared:
            return replace(estimator, of=_beside_naive(estimator.of))
        return OfSquares(_beside_naive(estimator.of), estimator.convert, estimator.slope)
    if isinstance(estimator, MeanOf):
        return replace(estimator, baseline=NAIVE, by_construction=None)
    if isinstance(estimator, MedianOf):
        return replace(estimator, baseline=NAIVE)
    if isinstance(estimator, bands.Pinball | bands.Width):
        return replace(estimator, against=f"{NAIVE.against}, {WITH_A_BAND}")
    return AsModel(estimator)


WITH_A_BAND = "with a band fitted to its errors"
_SAMPLE = "Truths of 10, 20 and 30 are forecast as 11, 18 and 36"

WAPE = Metric(
    name="wape", title="Weighted absolute % error", better="lower", bounds=(0, math.inf),
    share=True,
    question="How large are the misses in all, as a share of the total amount?",
    formula="the sum of |prediction - truth| / the sum of |truth|",
    example=f"{_SAMPLE}: (1 + 2 + 6) / 60 = 0.15.",
    misleads="The largest series make up most of it. It means little where 0 is arbitrary, as for "
    "temperatures.",
    estimator=OnMatchedRows(OfTotal()),
)  # fmt: skip

MASE = Metric(
    name="mase", title="Mean absolute scaled error", better="lower", bounds=(0, math.inf),
    question="How large are the misses, beside how much each series used to change?",
    formula="the mean of |prediction - truth| / the series' mean absolute change over one season "
    "(or step), up to its first cutoff",
    example=f"{_SAMPLE}, in a series that used to change by 4 a step: 3 / 4 = 0.75.",
    misleads="Under 1 does not mean better than a naive forecast, nor over 1 worse: further ahead "
    "is harder. A series that was nearly flat can make up most of it.",
    estimator=OnMatchedRows(Scaled()),
)  # fmt: skip


def _of_forecasts(metric: Metric) -> Metric:
    if metric.better == "stated":  # its baseline is the level that the model states
        return metric
    return replace(metric, estimator=OnMatchedRows(_beside_naive(metric.estimator)))


METRICS = by_name(*map(_of_forecasts, metrics.METRICS.values()), WAPE, MASE)

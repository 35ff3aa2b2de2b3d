"""Every metric of amounts, set against the naive forecast, and the two that series add."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from howgood.data.blocks import Array
from howgood.engine.metric import Metric, by_name
from howgood.stats.estimators import Estimator, MeanOf, MedianOf, Transformed
from howgood.stats.gains import paired_by_rows
from howgood.stats.losses import Loss, Losses
from howgood.stats.means import blended_interval
from howgood.stats.measure import Bounds, Measure, Undefined, point
from howgood.stats.moments import blend, mean_of
from howgood.tasks.forecast.summary import NAIVE, Forecasts
from howgood.tasks.forecast.tables import named
from howgood.tasks.regression import bands, metrics
from howgood.tasks.regression.residuals import Residuals, absolute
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
class PerAmount:
    """A total loss over the total of an amount that is the same for any model."""

    loss: Loss[Residuals]
    amount: Loss[Residuals]
    lacking: Callable[[Forecasts], str]
    """What the amount leaves out, which is the reason where it is 0 throughout."""
    against: str = NAIVE.against

    def measure(self, summary: Forecasts, bounds: Bounds) -> Measure:
        losses, data = summary.losses().beside_baselines(summary), summary.data
        bottom = mean_of(data, losses.column(self.amount))
        if not bottom.value:
            raise Undefined(self.lacking(summary) or "the truth is 0 in every row")

        def of(whose: Losses[Residuals]) -> Measure:
            top = whose.mean(self.loss)
            share = top.value / bottom.value
            parts = (1 / bottom.value, top), (-share / bottom.value, bottom)
            same_for_all = self.amount is has_unit and not self.lacking(summary)
            return point(share)._replace(influence=blend(*parts[: 2 - same_for_all]))

        own, found = losses.measure(self.loss, positive=True), of(losses)
        if found.value is not None:
            influence: Any = found.influence
            interval = blended_interval(found.value, influence, data, own.tail, positive=True)
            remark = self.lacking(summary) or None
            found = found._replace(
                method=own.method, interval=interval, tail=own.tail, remark=remark
            )
        return paired_by_rows(found, of(summary.of_naive), data)


def scaled(rows: Residuals) -> Array:
    found: Array = abs(rows.residual) * rows.per_unit
    return found


def has_unit(rows: Residuals) -> Array:
    return np.where(rows.per_unit, np.ones_like(rows.truth), 0.0)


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
        return replace(estimator, of=_beside_naive(estimator.of))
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
    estimator=OnMatchedRows(PerAmount(absolute, lambda rows: abs(rows.truth), lambda _: "")),
)  # fmt: skip

MASE = Metric(
    name="mase", title="Mean absolute scaled error", better="lower", bounds=(0, math.inf),
    question="How large are the misses, beside how much each series used to change?",
    formula="the mean of |prediction - truth| / the series' mean absolute change over one season "
    "(or step), up to its first cutoff",
    example=f"{_SAMPLE}, in a series that used to change by 4 a step: 3 / 4 = 0.75.",
    misleads="Under 1 does not mean better than a naive forecast, nor over 1 worse: further ahead "
    "is harder. A series that was nearly flat can make up most of it.",
    estimator=OnMatchedRows(PerAmount(scaled, has_unit, _without_scale)),
)  # fmt: skip


def _of_forecasts(metric: Metric) -> Metric:
    if metric.better == "stated":  # its baseline is the level that the model states
        return metric
    return replace(metric, estimator=OnMatchedRows(_beside_naive(metric.estimator)))


METRICS = by_name(*map(_of_forecasts, metrics.METRICS.values()), WAPE, MASE)

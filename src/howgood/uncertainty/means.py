"""Intervals for means of losses, and for the regression metrics built on them."""

import math
from collections.abc import Callable
from dataclasses import replace

from howgood.data.blocks import Array
from howgood.data.dataset import Dataset, Size
from howgood.data.rows import Block
from howgood.metrics import Metric
from howgood.summaries.losses import Errors, Forecasts
from howgood.summaries.moments import Mean, Spread, means, spreads
from howgood.uncertainty.measure import (
    Interval,
    Measure,
    bessel,
    critical,
    freedom,
    has_spread,
    named,
    point,
    wilson,
)

HALL = "Hall's skew-corrected t"


def hall(value: float, spread: Spread, size: Size, *, positive: bool) -> Interval:
    """Hall's (1992) interval for a mean, with degrees of freedom cut down by heavy tails."""
    error = math.sqrt(spread.second * bessel(size))
    skew, degrees = 0.0, max(size.units - 1, 1.0)
    if 1e-140 < spread.second < 1e140:
        skew = spread.third / spread.second**1.5
        # Satterthwaite: the variance of the variance says how many rows it really rests on.
        unevenness = spread.fourth / spread.second**2 - 1 / size.units
        if positive and unevenness > 0:
            degrees = max(min(degrees, 2 / unevenness), 1.0)

    def untransformed(t: float) -> float:
        if abs(skew) < 1e-5:
            return t - skew * (t * t / 3 + 1 / 6)
        return 3 / skew * (math.cbrt(1 + skew * (t - skew / 6)) - 1)

    def interval(level: float) -> tuple[float, float] | None:
        if not has_spread(size):
            return None
        low = value - error * untransformed(critical(level, max(size.units - 1, 1.0)))
        high = value - error * untransformed(-critical(level, degrees))
        if positive and value:
            # A mean of losses is at least as uncertain upwards as its logarithm implies.
            high = max(high, value * math.exp(min(critical(level, degrees) * error / value, 3)))
        return (max(low, 0.0) if positive else low), high

    return interval


def with_hall(
    measures: dict[str, Measure], data: Dataset, signed: tuple[str, ...] = ()
) -> dict[str, Measure]:
    """Give an interval to each measure that has an influence, in one pass over the rows."""
    ready = {name: each for name, each in measures.items() if each.influence is not None}
    found = spreads(data, [each.influence for each in ready.values() if each.influence])
    method = named(HALL, data.size, data.weighted)
    done = dict(measures)
    for (name, each), spread in zip(ready.items(), found, strict=True):
        assert each.value is not None
        interval = hall(each.value, spread, data.size, positive=name not in signed)
        done[name] = replace(each, method=method, interval=interval)
    return done


def of_mean(measure: Measure, mean: Mean) -> Measure:
    return measure if measure.value is None else replace(measure, influence=mean)


def forecast_measures(metrics: list[Metric], forecasts: Forecasts) -> dict[str, Measure]:
    data = forecasts.data
    measures = {
        metric.name: of_mean(point(metric.tasks["binary"], forecasts), forecasts.means[metric.name])
        for metric in metrics
    }
    measures = with_hall(measures, data)
    most = 1.0 if len(forecasts.shares) == 2 else 2.0
    units = data.size.units

    def bounded(measure: Measure) -> Interval:
        def interval(level: float) -> tuple[float, float] | None:
            if measure.value == 0:  # no loss seen does not mean that none can happen
                return 0.0, most * wilson(0, units, critical(level))[1]
            ends = measure.bounds(level)
            return ends and (ends[0], min(ends[1], most))

        return interval

    if "brier" in measures:
        measures["brier"] = replace(measures["brier"], interval=bounded(measures["brier"]))
    if "log_loss" in measures and measures["log_loss"].value == 0:
        reason = "every row was certain and right, which sets no bound on the loss"
        measures["log_loss"] = replace(measures["log_loss"], interval=None, reason=reason)
    return measures


def _mapped(
    measure: Measure, source: Measure, convert: Callable[[float], float], slope: float
) -> Measure:
    """A measure that is a monotone function of another."""
    inner = source.influence
    if measure.value is None or inner is None:
        return measure

    def interval(level: float) -> tuple[float, float] | None:
        ends = source.bounds(level)
        return ends and (min(map(convert, ends)), max(map(convert, ends)))

    return replace(
        measure, method=source.method, interval=interval, influence=lambda b: inner(b) * slope
    )


def error_measures(metrics: list[Metric], errors: Errors) -> dict[str, Measure]:
    data = errors.data
    found = {metric.name: point(metric.tasks["regression"], errors) for metric in metrics}
    plain = {
        name: of_mean(found[name], mean) for name, mean in errors.means.items() if name in found
    }
    if "rmse" in found and "mse" not in found and math.isfinite(errors.mse):
        plain["mse"] = of_mean(Measure(errors.mse), errors.means["mse"])
    if "r2" in found and found["r2"].value is not None:
        plain["unexplained"] = _unexplained(errors)
    plain = with_hall(plain, data, signed=("bias",))

    if "rmse" in found and "mse" in plain:
        slope = 0.5 / math.sqrt(errors.mse) if errors.mse else 0.0
        plain["rmse"] = _mapped(found["rmse"], plain["mse"], math.sqrt, slope)
    if "unexplained" in plain:
        plain["r2"] = _mapped(found["r2"], plain["unexplained"], lambda share: 1 - share, -1.0)
    if "median_absolute_error" in found:
        plain["median_absolute_error"] = _of_median(found["median_absolute_error"], errors)
    return {name: plain.get(name, measure) for name, measure in found.items()}


def _unexplained(errors: Errors) -> Measure:
    share, mean, squared = errors.mse / errors.truth_variance, errors.mean_truth, errors.squared
    scale = 1 / (errors.truth_variance * errors.data.size.weight)

    def influence(block: Block) -> Array:
        found: Array = block["truth"] - mean
        found *= found
        found *= -share
        found += squared(block)
        found *= scale
        return found

    return Measure(share, influence=influence)


def _of_median(measure: Measure, errors: Errors) -> Measure:
    """Woodruff's interval: the quantiles at the ends of an interval for the share below."""
    data, miss, median = errors.data, errors.miss, measure.value
    if median is None:
        return measure
    size = data.size

    def above(block: Block) -> Array:
        found: Array = (miss(block) > median) * 1.0
        return found

    variance = 0.25 * size.square / size.weight**2
    if data.grouped:
        seen = spreads(data, means(data, [above]))[0].second
        variance = max(variance, seen * bessel(size))

    def interval(level: float) -> tuple[float, float] | None:
        reach = critical(level, freedom(size)) * math.sqrt(variance)
        if reach >= 0.5 or not has_spread(size):
            return None
        half_row = 2 * variance
        low, high = errors.misses.at([0.5 - reach + half_row, min(0.5 + reach + half_row, 1.0)])
        return low, high

    measure = replace(measure, interval=interval)
    ends = measure.bounds(0.95)
    if ends is None:
        return measure
    # The interval's width shows how thinly the misses lie about their median.
    sparsity = (ends[1] - ends[0]) / (2 * critical(0.95, freedom(size)) * math.sqrt(variance))
    scale = sparsity / size.weight
    return replace(
        measure,
        method=named("order statistics", size, data.weighted),
        influence=lambda block: (above(block) - 0.5) * scale,
    )

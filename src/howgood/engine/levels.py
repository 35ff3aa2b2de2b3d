"""Whether a measure beats its baseline, and by enough to matter."""

from howgood.engine.metric import Figure, Metric
from howgood.records import Estimate, Gain, Level
from howgood.stats.measure import Measure


def level_of(metric: Metric, measure: Measure, confidence: float) -> Level:
    baseline = measure.baseline
    if baseline is None and measure.value is not None and not metric.estimator.against:
        return "measured"
    if baseline is None or (mark := baseline.value) is None:
        return "inconclusive"
    if measure.compared is None:
        own_doing = measure.undefined and measure.undefined.cause == "model"
        return "no_better" if own_doing else "inconclusive"
    return _by_gain(metric, measure.compared, mark, measure.gain(confidence))


def level_of_estimate(metric: Metric, estimate: Estimate) -> Level:
    """The same from a record, before any doubt that the verdict adds."""
    if (value := compared(metric, estimate)) is None or estimate.baseline is None:
        return "inconclusive"
    return _by_gain(metric, value, estimate.baseline, estimate.gain)


def compared(metric: Figure, estimate: Estimate) -> float | None:
    """The value on the rows that the baseline has, which are mostly all of them."""
    value, mark, gain = estimate.value, estimate.baseline, estimate.gain
    if value is None or mark is None or gain is None:
        return value
    return (
        value
        if gain.value == metric.direction * (value - mark)
        else mark + metric.direction * gain.value
    )


def _by_gain(metric: Metric, value: float, mark: float, gain: Gain | None) -> Level:
    if not metric.beats(value, mark):
        return "no_better"
    clear = gain and gain.low is not None and metric.beats(mark + metric.direction * gain.low, mark)
    return "beats_baseline" if clear else "inconclusive"


def looks_clear(metric: Metric, estimate: Estimate) -> bool:
    """What a reader would conclude from the value's own interval."""
    mark, worst = estimate.baseline, estimate.low if metric.better == "higher" else estimate.high
    return mark is not None and worst is not None and metric.beats(worst, mark)


def is_slight(metric: Metric, measure: Measure) -> bool:
    """Whether the gain is under a twentieth of the way to perfect, and a fifth of the baseline."""
    value = measure.compared
    if value is None or not measure.baseline or (mark := measure.baseline.value) is None:
        return False
    perfect = metric.perfect_for(measure)
    return abs(value - mark) * (1 + 1e-9) < min(abs(perfect - mark) / 20, abs(mark) / 5)


def is_trade(gain: Gain | None, of_counterpart: Estimate | None) -> bool:
    """Whether a gain was clearly paid for on the other metric of a pair, or a loss repaid there."""
    if not (gain and of_counterpart and (other := of_counterpart.gain)):
        return False
    return (other.high or 0) < 0 if gain.value > 0 else (other.low or 0) > 0

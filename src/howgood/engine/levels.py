"""Whether a measure beats its baseline, and by enough to matter."""

from howgood.engine.metric import Metric
from howgood.records import Estimate, Gain, Level
from howgood.stats.measure import Measure


def level_of(metric: Metric, measure: Measure, confidence: float) -> Level:
    baseline = measure.baseline
    if baseline is None or (mark := baseline.value) is None:
        return "inconclusive"
    if measure.value is None:
        own_doing = measure.undefined and measure.undefined.cause == "model"
        return "no_better" if own_doing else "inconclusive"
    if not metric.beats(measure.value, mark):
        return "no_better"
    gain = measure.gain(confidence)
    clear = gain and gain.low is not None and metric.beats(mark + metric.direction * gain.low, mark)
    return "beats_baseline" if clear else "inconclusive"


def is_slight(metric: Metric, measure: Measure) -> bool:
    """Whether the gain is under a twentieth of the way to perfect, and a fifth of the baseline."""
    if measure.value is None or not measure.baseline or (mark := measure.baseline.value) is None:
        return False
    perfect = metric.perfect if measure.perfect is None else measure.perfect
    return abs(measure.value - mark) * (1 + 1e-9) < min(abs(perfect - mark) / 20, abs(mark) / 5)


def is_trade(gain: Gain | None, of_counterpart: Estimate | None) -> bool:
    """Whether a gain was clearly paid for on the other metric of a pair, or a loss repaid there."""
    if not (gain and of_counterpart and (other := of_counterpart.gain)):
        return False
    return (other.high or 0) < 0 if gain.value > 0 else (other.low or 0) > 0

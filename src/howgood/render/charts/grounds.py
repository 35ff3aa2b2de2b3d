"""The gain that a report's level rests on."""

from howgood.engine.catalog import METRICS, TASKS, baseline_of, unit_of
from howgood.engine.findings import deciding, filled, judged, too_easy, too_hard, traded_on
from howgood.engine.levels import level_of_estimate, looks_clear
from howgood.engine.metric import Metric
from howgood.records import Estimate, Gain, ReportRecord
from howgood.render.charts.axes import of_gaps, reach_of
from howgood.render.charts.shapes import Range, Ranges, lacking
from howgood.render.charts.words import FILLED, joined
from howgood.wording import gain_figures

TITLE = "What the verdict rests on"


def _word_for(metric: Metric) -> str:
    """A "gain in error" would read as more of it."""
    return "Reduction" if metric.better == "lower" else "Gain"


def _row(metric: Metric, gain: Gain, tag: str = "") -> Range:
    label = f"{_word_for(metric)} in {metric.spoken}"
    beside_zero = Estimate(gain.value, gain.low, gain.high, baseline=0.0)
    return Range(label, beside_zero, *gain_figures(gain, share=metric.share), tag)


def surprising(report: ReportRecord) -> bool:
    """Whether the lead's own interval, beside its baseline, suggests another level."""
    name, level = report.verdict.lead_metric, report.verdict.level
    metric, estimate = METRICS[name], deciding(report, name)
    if level == "untrustworthy" or estimate.gain is None:
        return False
    beats = level == "beats_baseline"
    return beats != looks_clear(metric, estimate) or level != level_of_estimate(metric, estimate)


def grounds(report: ReportRecord) -> Ranges:
    name, level = report.verdict.lead_metric, report.verdict.level
    metric, estimate = METRICS[name], deciding(report, name)
    if level == "untrustworthy" or estimate.gain is None:
        raise lacking("chart of the gain", "the verdict does not rest on one")
    crossed = judged(report, name) is not report.metrics[name]
    tag = FILLED if filled(report, name) else "cross-fitted" * crossed
    rows, doubt = [_row(metric, estimate.gain, tag)], ""
    alone = level_of_estimate(metric, estimate)
    if alone != level:
        doubt, more = _reservation(report, metric)
        rows += more
    over = f"gain over {baseline_of(report, name)}"
    why = "it has no lower bound" if estimate.gain.low is None else "its interval reaches 0"
    said = {
        "beats_baseline": f"The {over} is clear: its whole interval is above 0.",
        "no_better": f"On these {unit_of(report).many} there is no {over}.",
        "inconclusive": f"The {over} is not clear: {why}.",
    }[alone]
    if (alone == "beats_baseline") != looks_clear(metric, estimate):
        said += f" That decides, and not the interval of the {metric.spoken} itself."
    reach = [0.0, *reach_of(row.estimate for row in rows)]
    axis = of_gaps(_word_for(metric), reach, share=metric.share)
    return Ranges(TITLE, joined(said, doubt), axis, rows, baseline="No gain")


def _reservation(report: ReportRecord, metric: Metric) -> tuple[str, list[Range]]:
    """What keeps the gain from settling the level, and the figures that show it."""
    behind = level_of_estimate(metric, deciding(report, metric.name)) == "no_better"
    if doubt := (too_hard if behind else too_easy)(report):
        return f"But {doubt}.", []
    if (other := traded_on(report, metric.name)) and (gain := deciding(report, other.name).gain):
        return f"But {other.spoken} goes the other way.", [_row(other, gain)]
    if report.unscored is None:
        return "", []
    witness = TASKS[report.task].witnesses.get(metric.name, "")
    cases = [
        (metric.name, report.unscored.worst, "with them, at worst"),
        (metric.name, report.unscored.best, "with them, at best"),
        (witness, report.unscored.worst, "with them, at worst"),
    ]
    rows = [
        _row(METRICS[name], gain, tag)
        for name, estimates, tag in cases
        if (gain := estimates.get(name, Estimate()).gain)
    ]
    unscored = unit_of(report).unscored(report.unscored.rows)
    return f"But the {unscored} could overturn that.", rows

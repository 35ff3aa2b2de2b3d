"""Phrases that several charts use."""

from collections.abc import Mapping

from howgood.engine.metric import Metric
from howgood.records import Estimate, ReportRecord
from howgood.render.charts.shapes import Range
from howgood.wording import figures, likely, quoted


def ranged(label: str, metric: Metric, estimate: Estimate, tag: str = "") -> Range:
    value, interval, _ = figures(estimate, share=metric.share)
    return Range(label, estimate, value or "none", interval, tag)


def by_weight(report: ReportRecord) -> str:
    return "Counts and shares are weighted." * report.rows.weighted


def joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def spread(metric: Metric, estimates: Mapping[str, Estimate], noun: str) -> str:
    """The lowest and the highest value, with no claim that they really differ."""
    values = {name: e.value for name, e in estimates.items() if e.value is not None}
    if not values:
        return f"{metric.title} has no value for any {noun}."
    lowest, highest = min(values, key=values.__getitem__), max(values, key=values.__getitem__)
    low, high = (likely(estimates[name], share=metric.share) for name in (lowest, highest))
    if len(values) == 1:
        return f"{metric.title} is {low} for {quoted(lowest)}, the only {noun} with a value."
    if values[lowest] == values[highest]:
        same = figures(estimates[lowest], share=metric.share)[0]
        rest = " that has a value" * (len(values) < len(estimates))
        return f"{metric.title} is {same} for every {noun}{rest}."
    return f"{metric.title} runs from {low} for {quoted(lowest)} to {high} for {quoted(highest)}."

"""Phrases that several charts use."""

from collections.abc import Callable, Mapping

from howgood.engine.catalog import unit_of
from howgood.engine.findings import filled, judged
from howgood.engine.metric import Metric
from howgood.records import Estimate, ReportRecord
from howgood.render.charts.shapes import Range
from howgood.wording import figures, likely, quoted

FILLED, CUT = "spare places filled", "the cut itself"
LEFT_EMPTY = f"These describe {CUT}, with the spare places left empty."


def readings(report: ReportRecord, name: str) -> dict[str, Estimate]:
    """A metric's figures by label, the deciding one first. A capacity inside a tie gives two."""
    if full := filled(report, name):
        return {FILLED: full, CUT: judged(report, name)}
    return {"": judged(report, name)}


def at_the_cut(report: ReportRecord, name: str, *, on_rows: bool = True) -> str:
    """Says how a figure differs from the verdict's. One `on_rows` is not cross-fitted."""
    if filled(report, name):
        return LEFT_EMPTY
    crossed = name in ((report.decision and report.decision.expected) or {})
    return "These describe the cut on these rows; they are not cross-fitted." * (
        crossed and on_rows
    )


def ranged(label: str, metric: Metric, estimate: Estimate, tag: str = "") -> Range:
    value, interval, _ = figures(estimate, share=metric.share)
    return Range(label, estimate, value or "none", interval, tag)


def signed(metric: Metric) -> str:
    """What a sign means, for a metric that is best at 0."""
    return f"{metric.title} is {metric.formula}." * (metric.better == "zero")


def of_scored(report: ReportRecord) -> str:
    rows = unit_of(report).unscored(report.unscored.rows) if report.unscored else ""
    return rows and f"These leave out the {rows}."


def by_weight(report: ReportRecord) -> str:
    return "Counts and shares are weighted." * report.rows.weighted


def joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def spread(
    metric: Metric,
    estimates: Mapping[str, Estimate],
    noun: str,
    named: Callable[[str], str] = quoted,
) -> str:
    """The lowest and the highest value, with no claim that they really differ."""
    values = {name: e.value for name, e in estimates.items() if e.value is not None}
    if not values:
        return f"{metric.title} has no value for any {noun}."
    lowest, highest = min(values, key=values.__getitem__), max(values, key=values.__getitem__)
    low, high = (likely(estimates[name], share=metric.share) for name in (lowest, highest))
    if len(values) == 1:
        return f"{metric.title} is {low} for {named(lowest)}, the only {noun} with a value."
    if values[lowest] == values[highest]:
        same = figures(estimates[lowest], share=metric.share)[0]
        rest = " that has a value" * (len(values) < len(estimates))
        return f"{metric.title} is {same} for every {noun}{rest}."
    return f"{metric.title} runs from {low} for {named(lowest)} to {high} for {named(highest)}."

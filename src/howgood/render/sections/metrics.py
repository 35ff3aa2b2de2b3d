"""One model's metrics, and their gains over the baseline."""

from collections.abc import Iterator

from howgood.engine.catalog import METRICS, baseline_of
from howgood.records import ReportRecord
from howgood.render.charts import grounds
from howgood.render.charts.words import of_scored, readings
from howgood.render.sections.base import Section, cells, interval_heading
from howgood.wording import gain_figures, listed, suffixes_in


def _title(name: str, reading: str, mark: str = "") -> str:
    return METRICS[name].title + mark + f", {reading}" * bool(reading)


def metrics(report: ReportRecord, everything: bool) -> Section:
    names = list(report.metrics if everything else report.verdict.headline)
    expected = report.decision.expected if report.decision else None
    header = ["Metric", "Value", interval_heading(report), "Baseline"]
    rows = []
    reasons: dict[str, dict[str, None]] = {}
    for name in names:
        for i, (reading, estimate) in enumerate(readings(report, name).items()):
            lead = " (leads)" * (name == report.verdict.lead_metric and not i)
            rows.append([_title(name, reading, lead), *cells(name, estimate)])
            if expected:
                rows[-1].append(cells(name, report.metrics[name])[0] if name in expected else "")
            if estimate.reason:
                reasons.setdefault(estimate.reason, {})[name] = None
    notes = [f"{', '.join(names)}: {reason}." for reason, names in reasons.items()]
    if expected:
        header.append("On these rows")
        notes.insert(0, "Values are cross-fitted: a cut flatters the rows that it was chosen on.")
    if own := [name for name in names if name in report.against]:
        which = listed([METRICS[x].spoken for x in own], 20)
        if own == names:
            which = "every metric" + " above" * (report.quantiles is not None)
        notes.insert(0, f"Set against {report.against[own[0]]}: {which}.")
    if everything or "problem" in report.options:
        notes.insert(0, report.verdict.why)
    notes += [of_scored(report), suffixes_in(cell for row in rows for cell in row[1:])]
    if not any(baseline_of(report, name) for name in names):
        header, rows = header[:-1], [row[:-1] for row in rows]
    return Section(header=header, rows=rows, footnotes=notes, caption="Every metric")


def what_decides(report: ReportRecord) -> Iterator[Section]:
    """Only where the table of metrics would leave a reader with another verdict."""
    if grounds.surprising(report):
        chart = grounds.grounds(report)
        rows = [[x.label + f", {x.tag}" * bool(x.tag), x.value, x.interval] for x in chart.rows]
        header = [chart.title, "Value", interval_heading(report)]
        yield Section(header=header, rows=rows, footnotes=[chart.sentence], kind="drawn")


def gains(report: ReportRecord) -> Iterator[Section]:
    rows = [
        [_title(name, reading), *gain_figures(estimate.gain, share=METRICS[name].share)]
        for name in report.metrics
        for reading, estimate in readings(report, name).items()
        if estimate.gain
    ]
    if rows:
        header = ["Metric", "Gain", interval_heading(report)]
        note = "A gain is how much better a figure is than its baseline, on the same rows."
        yield Section(header=header, rows=rows, footnotes=[note], caption="Gains over the baseline")

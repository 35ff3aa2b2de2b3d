"""A model's change since a reference, and the shift in its outputs."""

from msgspec.structs import replace

from howgood.engine.catalog import METRICS
from howgood.engine.findings import judged, shifted
from howgood.engine.metric import Figure
from howgood.records import ApplicationRecord, Change, Drift, Estimate, Reference, ReportRecord
from howgood.render.charts.axes import either_way, spanning
from howgood.render.charts.shapes import Range, Ranges, lacking
from howgood.wording import differing, figures, likely_differing, percent, small_index


def way_of(metric: Figure, change: Change) -> str:
    """ "better" or "worse"; "higher" or "lower" where neither is; empty if it is not clear."""
    if change.low is None or change.high is None or change.low <= 0 <= change.high:
        return ""
    if change.caveat or not metric.direction:
        return "higher" if change.low > 0 else "lower"
    return "better" if metric.direction * change.low > 0 else "worse"


def reference_of(report: ReportRecord, chart: str) -> Reference:
    if report.reference is None:
        raise lacking(chart, "the report has no reference", "Name one with --reference.")
    return report.reference


def then_and_now(report: ReportRecord, name: str) -> tuple[str, str]:
    """With the same digits, so that they can be read together; empty where there is no value."""
    then, now = reference_of(report, "change").metrics[name].then, judged(report, name)
    if then.value is None or now.value is None:
        first, second = (figures(x, share=METRICS[name].share)[0] for x in (then, now))
        return first, second
    return figures(replace(then, baseline=now.value), share=METRICS[name].share)[::2]


def in_a_sentence(report: ReportRecord, name: str) -> str:
    change, metric = reference_of(report, "change").metrics[name], METRICS[name]
    if change.value is None:
        return f"{metric.title} cannot be compared: {change.reason}."
    then, now = then_and_now(report, name)
    difference = likely_differing(shifted(change), share=metric.share)
    return f"{metric.title} is {now}, against {then} in the reference: {difference}."


def changes(report: ReportRecord) -> Ranges:
    """Metrics that run up to 1 share a scale. Any other lead stands alone."""
    found = reference_of(report, "chart of changes")
    lead, known = (
        found.lead_metric,
        [x for x, own in found.metrics.items() if own.value is not None],
    )
    if lead not in known:
        raise lacking("chart of changes", "the lead metric cannot be compared")
    on_one_scale = [x for x in report.verdict.headline if x in known and METRICS[x].bounds[1] == 1]
    names = [*dict.fromkeys([lead, *(on_one_scale if METRICS[lead].bounds[1] == 1 else ())])]
    rows = []
    for metric in (METRICS[name] for name in names):
        change = found.metrics[metric.name]
        way, texts = way_of(metric, change), differing(shifted(change), share=metric.share)
        rows.append(
            Range(metric.title, shifted(change), *texts, way and f"clearly {way}", way == "worse")
        )
    axis = either_way((x.estimate for x in rows), share=all(METRICS[x].share for x in names))
    title = "Change since the reference"
    return Ranges(title, in_a_sentence(report, lead), axis, rows, baseline="No change")


def drift_in(result: ReportRecord | ApplicationRecord) -> Drift | None:
    if isinstance(result, ApplicationRecord):
        return result.drift
    return result.reference.drift if result.reference else None


def drift(result: ReportRecord | ApplicationRecord) -> Ranges:
    if (found := drift_in(result)) is None:
        raise lacking("chart of drift", "there are no outputs of a reference to set these against")
    rows = [
        Range(x.label, Estimate(x.now, baseline=x.then), percent(x.now), f"was {percent(x.then)}")
        for x in found.bins
    ]
    reach = [0.0, *(share for each in found.bins for share in (each.then, each.now))]
    return Ranges(
        f"Share of rows by {found.of}",
        f"The population stability index is {small_index(found.psi)}.",
        spanning("Share of rows", reach, share=True),
        rows,
        bars=True,
        baseline="In the reference",
    )

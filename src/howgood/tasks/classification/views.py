"""The tables and charts of any model of classes."""

from collections.abc import Iterator

from howgood.records import ReportRecord
from howgood.render.charts.axes import spanning, stretched
from howgood.render.charts.shapes import GUIDE, Dot, Dots, Graph, Line, lacking
from howgood.render.charts.words import by_weight
from howgood.render.sections.base import (
    Section,
    cells,
    cut_in_words,
    interval_heading,
    with_interval,
)
from howgood.render.views import Views
from howgood.tasks.classification import confusions
from howgood.wording import likely, number, percent, plural, rough_thresholds, whole


class ClassificationViews(Views):
    def sections(self, report: ReportRecord, everything: bool) -> Iterator[Section]:
        yield from _decision(report)
        yield from confusions.tables(report, everything)


def _decision(report: ReportRecord) -> Iterator[Section]:
    decision = report.decision
    if decision is None:
        return
    lines = [cut_in_words(decision)]
    if decision.near_best and decision.near_best[0] != decision.near_best[1]:
        low, high = rough_thresholds(*map(float, decision.near_best))
        lines.append(f"Cuts from about {low} to {high} do about as well.")
    if decision.cost is not None:
        lines.append(f"The total cost on these rows is {number(decision.cost)}.")
    if decision.costs and decision.capacity:
        usual = decision.costs.default_cut
        lines.append(
            f"With no capacity, flagging everybody would cost {number(decision.costs.everybody)}"
            + ("." if usual is None else f", and a cut at 0.5 {number(usual)}.")
        )
    yield Section(lines=[" ".join(lines)], kind="decision")


def calibration_of(report: ReportRecord, title: str) -> Iterator[Section]:
    found = report.calibration
    if found is None:
        return
    fits = [
        f"{title} {with_interval('bias', fit)}, ideally {ideal}."
        if fit.value is not None
        else f"{title}: {fit.reason}."
        for title, fit, ideal in [("Intercept", found.intercept, 0), ("Slope", found.slope, 1)]
    ]
    rows = [
        [percent(b.predicted), whole(b.rows), *cells("precision", b.observed)[:2]]
        for b in found.curve
    ]
    header = ["Predicted", "Rows", "Happened", interval_heading(report)]
    yield Section(title, [" ".join(fits)], header, rows)


def calibration(report: ReportRecord) -> Graph:
    found = report.calibration.curve if report.calibration else ()
    known = [(each, each.observed.value) for each in found if each.observed.value is not None]
    if not known:
        raise lacking("calibration curve", "it needs a full report on probabilities")
    dots = [Dot(b.predicted, value, b.observed.low, b.observed.high) for b, value in known]
    worst, _ = max(known, key=lambda pair: abs(pair[0].predicted - pair[1]))
    many = report.positive is None
    which = "In the bin where the two differ most" if len(known) > 1 else "In the only bin"
    reach = [0.0, *(value for dot in dots for value in dot)]
    titles = [
        "Probability given" + " to the top class" * many,
        "How often it was right" if many else "Share of real cases",
    ]
    x, y = (spanning(title, reach, share=True) for title in titles)
    rates = sorted(dot.y for dot in dots)
    middle = rates[len(rates) // 2]
    if (middle < x.high / 10 or middle > 0.98) and any(0 < rate < 1 for rate in rates):
        # Half the dots would lie along one edge.
        inside = [each for each in reach if each and 0 < each < 1]
        low, high = max(min(inside), x.high / 1e5), min(max(inside), 1 - 1e-5)
        # Room for 0 and 1 themselves, which this scale cannot reach.
        low, high = low / 2, (1 + high) / 2 if 1 in reach else high
        x, y = (stretched(title, "logit", low, high, share=True) for title in titles)
    return Graph(
        "Calibration",
        f"{which} ({plural(worst.rows, 'row')}), the model says {percent(worst.predicted)} on "
        f"average, and {likely(worst.observed, share=True)} "
        f"{'are right' if many else 'are real cases'}.",
        x,
        y,
        [
            Line("Perfect calibration", [(x.low, x.low), (x.high, x.high)], GUIDE),
            Dots(f"Bins of rows, with {interval_heading(report)}s", dots),
        ],
        by_weight(report),
    )

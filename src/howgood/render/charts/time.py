"""A metric over time, on an axis that keeps the distances between periods."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from howgood.engine.binning import MISSING, moment
from howgood.engine.calendar import calendar
from howgood.engine.metric import Metric
from howgood.records import Estimate, Period, ReportRecord
from howgood.render.charts.axes import Axis, exactly, of_metric
from howgood.render.charts.breakdowns import metric_of
from howgood.render.charts.shapes import GUIDE, Box, Boxes, Dot, Dots, Graph, Line, Mark, lacking
from howgood.render.charts.words import at_the_cut, joined, signed, spread
from howgood.wording import listed, plural, quoted


def of_moments(first: float, last: float, *, dates: bool) -> Axis:
    """An axis of times, with a tick where each period of the calendar starts."""
    if not dates:
        axis = exactly("Time", first, last)
        # Without commas: they may be years.
        ticks = tuple((at, moment(at, dates=False)) for at, _ in axis.ticks)
        return Axis("Time", axis.low, axis.high, ticks, worded=True)
    _, labels, spans = calendar((first, last), None)
    starts = zip((start for start, _ in spans), labels, strict=True)
    inside = [(at, x.removeprefix("week of ").split(" to ")[0]) for at, x in starts if at >= first]
    middle = (first + last) / 2
    return Axis(
        "Time", first, last, tuple(inside or [(middle, moment(middle, dates=True))]), worded=True
    )


def dated(report: ReportRecord) -> list[Period]:
    found = [each for each in report.periods if each.label != MISSING]
    if not found:
        raise lacking("trend", "the report has no periods", "Name a column of times with --time.")
    return found


def undated(report: ReportRecord) -> str:
    rows = sum(each.rows for each in report.periods if each.label == MISSING)
    return f"Not drawn: {plural(rows, 'row')} with no time." * bool(rows)


def by_period(report: ReportRecord, metric: Metric) -> dict[str, Estimate]:
    if metric.name == report.verdict.lead_metric:
        return {each.label: each.estimate for each in dated(report)}
    if metric.name not in dated(report)[0].beside:
        raise lacking(f"trend of {metric.name}", "it is not measured by period", "Use --lead.")
    return {each.label: each.beside[metric.name] for each in dated(report)}


class Timeline:
    """Where the periods lie. If a saved report does not say, they are spaced evenly."""

    def __init__(self, periods: Sequence[Period]) -> None:
        self.periods = periods
        spans = [(x.start, x.end) for x in periods if x.start is not None and x.end is not None]
        self.true = bool(spans)
        spans = spans or [(i, i + 1) for i in range(len(periods))]
        self.middles = [start / 2 + end / 2 for start, end in spans]
        # A period of a single time still needs some room on either side.
        room = min((b - a for a, b in pairwise(self.middles)), default=abs(spans[0][0]) or 1) / 2
        self.spans = [(a, b) if a < b else (a - room, b + room) for a, b in spans]

    @property
    def axis(self) -> Axis:
        ticks = tuple(zip(self.middles, (each.label for each in self.periods), strict=True))
        return Axis("Period", self.spans[0][0], self.spans[-1][1], ticks, worded=True)

    @property
    def gaps(self) -> list[int]:
        return [i for i, each in enumerate(self.periods) if each.after_gap]

    def shading(self, y: Axis) -> list[Mark]:
        boxes = [
            Box(self.spans[i - 1][1], self.spans[i][0], y.low, y.high, 0.15) for i in self.gaps
        ]
        return [Boxes("No rows", boxes, GUIDE)] if boxes else []

    @property
    def note(self) -> str:
        labels = [quoted(each.label) for each in self.periods]
        gaps = [f"between {labels[i - 1]} and {labels[i]}" for i in self.gaps]
        if not self.true:
            return "The periods are spaced evenly, whatever time lies between them."
        return f"There are no rows {listed(gaps, 3)}." * bool(gaps)

    def lines(self, label: str, values: Sequence[float | None], series: int) -> list[Mark]:
        """A line breaks at a gap, and at a period without a value."""
        runs: list[list[tuple[float, float]]] = [[]]
        for period, x, y in zip(self.periods, self.middles, values, strict=True):
            if period.after_gap or y is None:
                runs.append([])
            if y is not None:
                runs[-1].append((x, y))
        return [Line(label * (not i), run, series) for i, run in enumerate(filter(None, runs))]

    def dots(self, estimates: Mapping[str, Estimate], *, weak: bool = False) -> list[Dot]:
        return [
            Dot(x, e.value, e.low, e.high)
            for period, x, e in zip(self.periods, self.middles, estimates.values(), strict=True)
            if e.value is not None and (period.weak or not weak)
        ]


def trend(report: ReportRecord, name: str | None = None) -> Graph:
    metric, timeline = metric_of(report, name), Timeline(dated(report))
    estimates = by_period(report, metric)
    y, shown = of_metric(metric, estimates.values()), estimates.values()
    marks = [
        *timeline.shading(y),
        *timeline.lines("Baseline", [each.baseline for each in shown], GUIDE),
        *timeline.lines(report.name, [each.value for each in shown], 0),
        Dots("Periods, with their intervals", timeline.dots(estimates)),
    ]
    weak = [quoted(each.label) for each in timeline.periods if each.weak]
    if marked := timeline.dots(estimates, weak=True):
        marks.append(Dots("Weak", marked, 1))
    note = joined(
        f"The weak-period check marks {listed(weak)}." * bool(weak),
        signed(metric),
        timeline.note,
        undated(report),
        at_the_cut(report, metric.name),
    )
    sentence = spread(metric, estimates, "period")
    return Graph(f"{metric.title} over time", sentence, timeline.axis, y, marks, note)

"""The pictures of a forecast: over time, by horizon and by series."""

from collections.abc import Sequence
from itertools import pairwise

from howgood.engine.catalog import METRICS
from howgood.errors import suggest
from howgood.records import (
    ComparisonRecord,
    Estimate,
    Forecast,
    Horizon,
    ReportRecord,
    Series,
    Trace,
)
from howgood.render.charts.axes import Axis, of_metric, spanning
from howgood.render.charts.comparison import first_of, leading
from howgood.render.charts.shapes import (
    GUIDE,
    Box,
    Boxes,
    Dot,
    Dots,
    Graph,
    Line,
    Mark,
    Range,
    Ranges,
    lacking,
)
from howgood.render.charts.time import of_moments
from howgood.render.charts.words import joined, spread
from howgood.tasks.forecast.horizons import stopping
from howgood.tasks.forecast.sentences import relative
from howgood.wording import listed, percent, plural, quoted, whole, with_article

_WORST_DRAWN = -1.0
"""A series whose error is many times its baseline's would flatten all the other bars."""
_WHY = {
    "only": "",
    "largest": "This is the series with the most of the baseline's error.",
    "worst": "This is the series in which the model does worst beside the baseline.",
}


def steps_in_words(first: int, last: int) -> str:
    return whole(first) if first == last else f"{whole(first)} to {whole(last)}"


def gain_in_words(series: Series) -> str:
    """The model's error beside the baseline's."""
    if series.gain is None:
        return "larger" if series.value else "the same"
    return (
        relative(1 - series.gain).removesuffix(" that of").removesuffix(" than").removesuffix(" as")
    )


def rival_of(report: ReportRecord) -> str:
    """In words, the forecast that each time and series is set against."""
    if own := report.against.get(report.verdict.lead_metric):
        return own
    found = report.forecast
    return found.naive[found.baseline].words if found and found.baseline else "a naive forecast"


def _forecast(report: ReportRecord, chart: str) -> Forecast:
    if report.forecast is None:
        raise lacking(chart, f"it needs a forecast, and this is {with_article(report.task)} task")
    if report.options.get("metrics"):
        raise lacking(chart, "only some metrics were asked for", "Leave out --metrics.")
    return report.forecast


def _trace(report: ReportRecord, series: str | None) -> Trace:
    chart = "chart over time"
    if not (traces := _forecast(report, chart).traces):
        raise lacking(chart, "the report holds no rows", "Leave out --misses 0.")
    if found := [each for each in traces if series in (None, each.series)]:
        return found[0]
    held = [each.series for each in traces if each.series]
    why = f"the report holds only {listed([*map(quoted, held)]) or 'one series, without a name'}"
    raise lacking(chart, why, f"{suggest(series or '', held)}Evaluate that series by itself.")


def _lines(label: str, trace: Trace, values: Sequence[float | None], series: int) -> list[Mark]:
    """A line breaks where it has no value, or where a time is missing."""
    runs: list[list[tuple[float, float]]] = [[]]
    for place, (x, y) in enumerate(zip(trace.time, values, strict=True)):
        if y is None or place in trace.after_gap:
            runs.append([])
        if y is not None:
            runs[-1].append((x, y))
    return [Line(label * (not i), run, series) for i, run in enumerate(filter(None, runs))]


def over_time(report: ReportRecord, series: str | None = None) -> Graph:
    trace = _trace(report, series)
    half = min((b - a for a, b in pairwise(trace.time)), default=1.0) / 2
    x = of_moments(trace.time[0] - half, trace.time[-1] + half, dates=trace.dates)
    drawn = [*trace.truth, *trace.forecast, *trace.baseline, *trace.low, *trace.high]
    marks: list[Mark] = []
    if trace.low and report.quantiles:
        level = percent(report.quantiles.levels[-1] - report.quantiles.levels[0], 4, trim=True)
        ends = zip(trace.time, trace.low, trace.high, strict=True)
        boxes = [Box(at - half, at + half, min(a, b), max(a, b), 0.2) for at, a, b in ends]
        marks.append(Boxes(f"{level} band", boxes))
    marks += _lines("Baseline", trace, trace.baseline, GUIDE)
    marks += _lines("Forecast", trace, trace.forecast, 0)
    marks += _lines("Truth", trace, trace.truth, 1)
    pairs = [
        each
        for each in zip(trace.truth, trace.forecast, trace.baseline, strict=True)
        if each[2] is not None
    ]
    nearer = sum(abs(ours - truth) < abs((theirs or 0.0) - truth) for truth, ours, theirs in pairs)
    sentence = "No baseline can be made for these times."
    if pairs:
        having = " that have both" * (len(pairs) < len(trace.time))
        sentence = (
            f"The forecast is nearer the truth than {rival_of(report)} at {whole(nearer)} of the "
            f"{plural(len(pairs), 'time')} shown{having}."
        )
    note = joined(
        _WHY[trace.why],
        f"Shown: the last {plural(len(trace.time), 'time')}." * trace.cut_short,
        "Of several forecasts of one time, the last that was made is drawn." * trace.of_several,
    )
    title = "Truth and forecast" + (f": {quoted(trace.series, 40)}" if trace.series else "")
    y = spanning(report.source.columns.get("truth", "Truth"), drawn)
    return Graph(title, sentence, x, y, marks, note)


def _horizons(report: ReportRecord) -> tuple[Forecast, Axis, list[float]]:
    found = _forecast(report, "chart by horizon")
    if not found.horizons:
        fix = "Give a column as --horizon or --cutoff."
        raise lacking("chart by horizon", "all rows were forecast as far ahead", fix)
    middles = [(each.first + each.last) / 2 for each in found.horizons]
    low, high = found.horizons[0].first, found.horizons[-1].last
    title = f"{found.unit.capitalize()}s ahead"
    ticks = {
        at: text for at, text in spanning("", [low, high]).ticks if low <= at <= high and not at % 1
    }
    ticks = {low: whole(low)} | ticks
    return found, Axis(title, low - 0.5, high + 0.5, tuple(ticks.items()), worded=True), middles


def _points(middles: list[float], values: Sequence[float | None]) -> list[tuple[float, float]]:
    return [(x, y) for x, y in zip(middles, values, strict=True) if y is not None]


def _by_steps(found: Forecast) -> dict[str, Estimate]:
    def label(each: Horizon) -> str:
        return f"{steps_in_words(each.first, each.last)} {found.unit}{'s' * (each.last > 1)} ahead"

    return {label(each): each.estimate for each in found.horizons}


def by_horizon(report: ReportRecord) -> Graph:
    found, x, middles = _horizons(report)
    metric, estimates = METRICS[report.verdict.lead_metric], _by_steps(found)
    shown = estimates.values()
    dots = [
        Dot(at, e.value, e.low, e.high)
        for at, e in zip(middles, shown, strict=True)
        if e.value is not None
    ]
    y = of_metric(metric, shown)
    marks: list[Line | Dots] = [
        Line("Baseline", _points(middles, [each.baseline for each in shown]), GUIDE),
        Line(report.name, _points(middles, [each.value for each in shown])),
        Dots("Horizons, with their intervals", dots),
    ]
    note = ""
    if found.stops_at:
        since = Line(
            "The clear gain ends", [(found.stops_at - 0.5, end) for end in (y.low, y.high)], 1
        )
        marks.insert(0, since)
        note = f"{stopping(found, metric).capitalize()}."
    marks = [each for each in marks if each.points]
    return Graph(
        f"{metric.title} by horizon", spread(metric, estimates, "horizon", str), x, y, marks, note
    )


def models_by_horizon(comparison: ComparisonRecord) -> Graph:
    found, x, middles = _horizons(first_of(comparison))
    (shown, note), metric = leading(comparison), METRICS[comparison.verdict.lead_metric]
    each = {
        model: [*_by_steps(one.forecast).values()] for model, one in shown.items() if one.forecast
    }
    best = next(iter(each))
    lines = [Line("Baseline", _points(middles, [e.baseline for e in each[best]]), GUIDE)]
    lines += [
        Line(model, _points(middles, [e.value for e in own]), i)
        for i, (model, own) in enumerate(each.items())
    ]
    y = of_metric(
        metric, (Estimate(e.value, baseline=e.baseline) for own in each.values() for e in own)
    )
    sentence = f"For {quoted(best)}: " + spread(
        metric, dict(zip(_by_steps(found), each[best], strict=True)), "horizon", str
    )
    return Graph(f"{metric.title} by horizon", sentence, x, y, [x for x in lines if x.points], note)


def by_series(report: ReportRecord, most: int) -> Ranges:
    found = _forecast(report, "chart by series").series
    if found is None or not found.ranked:
        raise lacking(
            "chart by series", "no two series have a baseline", "Name them with --series."
        )
    ranked, half = found.ranked[::-1], most // 2
    shown = ranked if len(ranked) <= most else ranked[:half] + ranked[-half:]
    gains = [
        max(x.gain, _WORST_DRAWN) if x.gain is not None else _WORST_DRAWN * bool(x.value)
        for x in shown
    ]
    rows = [
        Range(each.name, Estimate(gain, baseline=0.0), gain_in_words(each), weak=gain < 0)
        for each, gain in zip(shown, gains, strict=True)
    ]
    spoken = METRICS[found.metric].spoken
    note = joined(
        f"Shown: the best and the worst {half} of {whole(found.judged)}."
        * (len(shown) < found.judged),
        "A bar ends at twice the baseline's error." * (min(gains) <= _WORST_DRAWN),
        "With few rows in a series, much of its gain or loss is luck.",
    )
    return Ranges(
        "Series ranked by gain",
        f"The {spoken} is smaller than the baseline's in {whole(found.ahead)} of "
        f"{whole(found.judged)} series.",
        spanning("Share of the baseline's error that is removed", [0, *gains], share=True),
        rows,
        bars=True,
        baseline="No gain",
        note=note,
    )

"""The tables of a forecast."""

from collections.abc import Iterator
from functools import partial

from howgood.engine.catalog import METRICS, baseline_of
from howgood.records import BySeries, ComparisonRecord, Forecast, ReportRecord
from howgood.render.charts.comparison import leading, names_of
from howgood.render.room import Room
from howgood.render.sections.base import Section, cells, interval_heading, with_interval
from howgood.render.views import Charts
from howgood.tasks.forecast import charts
from howgood.tasks.forecast.charts import gain_in_words, rival_of, steps_in_words
from howgood.tasks.forecast.tables import named
from howgood.tasks.regression.views import RegressionViews
from howgood.wording import apart, gain_figures, whole

_HORIZONS_IN_BRIEF = 6
_WORST_IN_BRIEF = 3


class ForecastViews(RegressionViews):
    periods_in_brief = False

    def sections(self, report: ReportRecord, everything: bool) -> Iterator[Section]:
        yield from super().sections(report, everything)
        if found := report.forecast:
            yield _naive(report, found)
            yield from _by_horizon(report, found, everything)
            if found.series:
                yield _by_series(report, found.series, everything)

    def charts(self, report: ReportRecord, room: Room) -> Charts:
        traces = report.forecast.traces if report.forecast else ()
        return [
            *(partial(charts.over_time, report, each.series) for each in traces),
            partial(charts.by_horizon, report),
            partial(charts.by_series, report, min(room.bars, 20)),
            *super().charts(report, room),
        ]

    def between(self, comparison: ComparisonRecord, everything: bool) -> Iterator[Section]:
        yield from _models(comparison)
        yield from _models_by_horizon(comparison) if everything else ()
        yield from super().between(comparison, everything)

    def overlays(self, comparison: ComparisonRecord) -> Charts:
        return [partial(charts.models_by_horizon, comparison)]


def _timing(found: Forecast) -> str:
    season = f", and a season is {whole(found.season)}" if found.season else ""
    step = (
        f"A step is {found.step}"
        if found.step[-1].isalpha()
        else f"The time goes in steps of {found.step}"
    )
    if found.horizon is None:
        return f"{step}{season}. No horizon was given, so one step is assumed."
    steps = f"{steps_in_words(*found.horizon)} step{'s' * (found.horizon[1] > 1)}"
    return f"{step}{season}. The forecasts are {steps} ahead."


def _naive(report: ReportRecord, found: Forecast) -> Section:
    rows = []
    for name, naive in found.naive.items():
        pair = found.baselines[name], naive.model_mae
        shown = apart(*(x for x in pair if x is not None)) if None not in pair else ["none", ""]
        words = naive.words[0].upper() + naive.words[1:] + " (best)" * (name == found.baseline)
        rows.append([words, whole(naive.rows), *shown])
    best = found.naive[found.baseline] if found.baseline else None
    notes = [_timing(found)]
    if best and best.rows < report.rows.used and len(report.against) < len(report.metrics):
        notes.append(
            "The model's values are of all rows; baselines and gains, of the best's "
            f"{whole(best.rows)}."
        )
    known = {name: mae for name, mae in found.baselines.items() if mae is not None}
    if known and min(known.values()) < known.get(found.baseline or "mean", 0) * (1 - 1e-9):
        spoken = METRICS[report.verdict.lead_metric].spoken
        notes.append(f"The best has the best {spoken} on the rows that it shares with each other.")
    header = ["Naive forecast", "Rows", "Its MAE", "The model's"]
    return Section(header=header, rows=rows, footnotes=notes, caption="Naive forecasts")


def _by_horizon(report: ReportRecord, found: Forecast, everything: bool) -> Iterator[Section]:
    lead, shown = report.verdict.lead_metric, [*found.horizons]
    if not everything and len(shown) > _HORIZONS_IN_BRIEF:
        last = len(shown) - 1
        places = {round(i * last / (_HORIZONS_IN_BRIEF - 1)) for i in range(_HORIZONS_IN_BRIEF)}
        shown = [x for i, x in enumerate(shown) if i in places or x.first == found.stops_at]
    rows = []
    for each in shown:
        value, _, baseline = cells(lead, each.estimate)
        gain = each.estimate.gain
        gained = gain_figures(gain, share=METRICS[lead].share) if gain else ("", "")
        rows.append(
            [steps_in_words(each.first, each.last), whole(each.rows), value, baseline, *gained]
        )
    if rows:
        ahead = f"{found.unit.capitalize()}s ahead"
        header = [ahead, "Rows", METRICS[lead].title, "Baseline", "Gain", interval_heading(report)]
        hidden = len(found.horizons) - len(shown)
        notes = [f"--all shows the other {whole(hidden)}." * bool(hidden)]
        yield Section(header=header, rows=rows, footnotes=notes, caption="By horizon")


def _by_series(report: ReportRecord, found: BySeries, everything: bool) -> Section:
    shown = found.ranked if everything else found.ranked[:_WORST_IN_BRIEF]
    rows = [
        [each.name, whole(each.rows), *apart(each.value, each.baseline), gain_in_words(each)]
        for each in shown
    ]
    against = rival_of(report)
    notes = [
        f"Ahead of {against} in {whole(found.ahead)} of {whole(found.judged)} series"
        f"{', some perhaps by luck' * bool(found.ahead)}." * bool(found.judged),
        f"Too short for a baseline, so not judged: {whole(found.unjudged.count)} series "
        f"({named(found.unjudged)})." * bool(found.unjudged.count),
        f"Listed: the worst {len(shown) // 2} and the best."
        * (everything and len(shown) < found.judged),
    ]
    title = "Series, worst first" if everything else "Worst series"
    header = [title, "Rows", METRICS[found.metric].title, "Baseline", "The model's is"]
    if not rows:
        return Section(lines=[*filter(None, notes)])
    return Section(header=header, rows=rows, footnotes=notes, caption="By series")


def _models(comparison: ComparisonRecord) -> Iterator[Section]:
    shown, note = leading(comparison, 8)
    names, lead = names_of(comparison), comparison.verdict.lead_metric
    rows, first = [], next(iter(shown.values()))
    for model, report in shown.items():
        gain, found = report.metrics[lead].gain, report.forecast
        value, interval = gain_figures(gain, share=METRICS[lead].share) if gain else ("none", "")
        series = found.series if found else None
        ahead = [f"{whole(series.ahead)} of {whole(series.judged)}"] if series else []
        rows.append([names[model], value, interval, *ahead])
    header = ["Model", "Gain", interval_heading(comparison), "Series ahead"][: len(rows[0])]
    notes = [f"The gain is in {METRICS[lead].spoken}, over {baseline_of(first, lead)}.", note]
    notes += [_timing(first.forecast)] if first.forecast else []
    yield Section(header=header, rows=rows, footnotes=notes, caption="Against the baseline")


def _models_by_horizon(comparison: ComparisonRecord) -> Iterator[Section]:
    (shown, note), names = leading(comparison, 3), names_of(comparison)
    found = [report.forecast for report in shown.values() if report.forecast]
    lead = comparison.verdict.lead_metric
    rows = [
        [
            steps_in_words(each[0].first, each[0].last),
            *(with_interval(lead, x.estimate) for x in each),
        ]
        for each in zip(*(one.horizons for one in found), strict=True)
    ]
    if rows:
        header = [f"{found[0].unit.capitalize()}s ahead", *(names[model] for model in shown)]
        yield Section(
            METRICS[lead].title + " by horizon", header=header, rows=rows, footnotes=[note]
        )

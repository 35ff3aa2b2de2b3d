"""The tables and charts of a model of amounts."""

from collections.abc import Iterator
from functools import partial

from howgood.engine.catalog import METRICS, TASKS, baseline_of
from howgood.records import ComparisonRecord, ErrorProfile, Estimate, ReportRecord, SizeBin
from howgood.render.charts.axes import exactly, reach_of, spanning
from howgood.render.charts.shapes import (
    GUIDE,
    Box,
    Boxes,
    Graph,
    Line,
    Mark,
    Range,
    Ranges,
    lacking,
)
from howgood.render.charts.words import by_weight, joined, ranged
from howgood.render.room import Room
from howgood.render.sections.base import (
    Section,
    cells,
    differing_rows,
    interval_heading,
    worst_rows,
)
from howgood.render.views import Charts, Views
from howgood.wording import (
    apart,
    decimals_for,
    likely,
    listed,
    magnitude,
    number,
    percent,
    plural,
    quoted,
    whole,
    with_article,
)

_ERROR = "Prediction minus truth"
_OF_QUANTILES = ("pinball", "coverage", "width")


class RegressionViews(Views):
    def sections(self, report: ReportRecord, everything: bool) -> Iterator[Section]:
        yield from _quantiles(report, everything)

    def details(self, report: ReportRecord) -> Iterator[Section]:
        yield from worst_rows(report, "Largest misses", "Error", 1)
        yield from _by_size(report)

    def between(self, comparison: ComparisonRecord, everything: bool) -> Iterator[Section]:
        yield from differing_rows(comparison, None if everything else 3, "")

    def charts(self, report: ReportRecord, room: Room) -> Charts:
        return [
            partial(predicted_actual, report),
            partial(errors, report),
            partial(bias, report),
            partial(misses, report, min(room.bars, 10)),
        ]


def _quantiles(report: ReportRecord, everything: bool) -> Iterator[Section]:
    if (found := report.quantiles) is None:
        return
    header = ["Value", interval_heading(report), "Baseline"]
    names = [x for x in _OF_QUANTILES if x in report.metrics and x not in report.verdict.headline]
    levels = [percent(level, 4, trim=True) for level in found.levels]
    if names and not everything:
        rows = [[METRICS[x].title, *cells(x, report.metrics[x])] for x in names]
        usual = f"Set against {baseline_of(report, 'pinball')}." if report.against else ""
        header = [f"Quantiles {listed(levels, 3)}", *header]
        yield Section(header=header, rows=rows, footnotes=[usual * ("pinball" in names)])
    if everything:
        rows = [[x, *cells("coverage", e)[:2]] for x, e in zip(levels, found.below, strict=True)]
        header = ["Quantile", "Truths at or below it", header[1]]
        yield Section(header=header, rows=rows, caption="Each quantile")


def _by_size(report: ReportRecord) -> Iterator[Section]:
    if (errors := report.errors) and errors.top_share is not None and errors.rmse_to_mae:
        line = (
            f"The largest 1% of the misses ({plural(errors.top_rows, 'row')}) hold "
            f"{percent(errors.top_share)} of the squared error. RMSE is "
            f"{number(errors.rmse_to_mae, 2)} times MAE; normal errors give 1.25."
        )
        rows = [[_means(b)[0], whole(b.rows), *cells("bias", b.bias)[:2]] for b in errors.by_size]
        header = ["Mean prediction", "Rows", "Bias", interval_heading(report)]
        yield Section(
            lines=[line], header=header, rows=rows, caption="Errors by size of prediction"
        )


def _require_amounts(report: ReportRecord, chart: str) -> None:
    if (target := TASKS[report.task].target).has_classes or not target.is_single:
        raise lacking(chart, f"it needs a regression, and this is {with_article(report.task)} task")


def _profile(report: ReportRecord, chart: str) -> ErrorProfile:
    _require_amounts(report, chart)
    if report.errors is None and report.options.get("metrics"):
        raise lacking(chart, "only some metrics were asked for", "Leave out --metrics.")
    if report.errors is None:
        raise lacking(chart, "the report holds no profile of the errors")
    return report.errors


def _means(part: SizeBin) -> list[str]:
    """Mean prediction and truth, to three digits or as far as the bias between them is known."""
    size, known = max(abs(part.predicted), abs(part.actual)), decimals_for(part.bias, share=False)
    if known is None or not size:
        return apart(part.predicted, part.actual)
    decimals = max(known, 2 - magnitude(size))
    return [number(part.predicted, decimals), number(part.actual, decimals)]


def predicted_actual(report: ReportRecord) -> Graph:
    profile = _profile(report, "chart of predicted against actual")
    edges, cells = profile.density.edges, profile.density.cells
    fullest = max(count for *_, count in cells)
    # By the square root, and never too faint to see, so that a lone outlier still shows.
    boxes = [
        Box(edges[i], edges[i + 1], edges[j], edges[j + 1], 0.2 + 0.8 * (count / fullest) ** 0.5)
        for i, j, count in cells
    ]
    low, high = (_means(profile.by_size[i]) for i in (0, -1))
    sentence = f"The predictions average {low[0]}, against an actual {low[1]}."
    if len(profile.by_size) > 1:
        sentence = (
            f"The lowest predictions average {low[0]} against an actual {low[1]}, and the "
            f"highest {high[0]} against {high[1]}."
        )
    x, y = (exactly(title, edges[0], edges[-1]) for title in ("Predicted", "Actual"))
    marks: list[Mark] = [
        Boxes("Rows (stronger colour, more rows)", boxes),
        Line("Perfect prediction", [(x.low, x.low), (x.high, x.high)], GUIDE),
    ]
    return Graph("Predicted against actual", sentence, x, y, marks, by_weight(report))


def errors(report: ReportRecord) -> Graph:
    histogram = _profile(report, "chart of errors").histogram
    edges, counts = histogram.edges, histogram.counts["error"]
    heights = [count / sum(counts) for count in counts]
    boxes = [Box(a, b, 0, top) for a, b, top in zip(edges, edges[1:], heights, strict=False) if top]
    clauses = [
        f"the {METRICS[name].spoken} is {likely(found, share=False)}"
        for name in ("median_absolute_error", "bias")
        if (found := report.metrics.get(name)) and found.value is not None
    ]
    y = spanning("Share of the rows", [0, *heights], share=True)
    return Graph(
        "Errors",
        "; ".join(filter(None, ["Above 0 the prediction was too high", " and ".join(clauses)]))
        + ".",
        spanning(_ERROR, [edges[0], edges[-1]]),
        y,
        [Boxes("Rows", boxes), Line("No error", [(0, 0), (0, y.high)], GUIDE)],
        joined("The end bins also hold any errors beyond them.", by_weight(report)),
    )


def bias(report: ReportRecord) -> Ranges:
    bins = _profile(report, "chart of bias").by_size
    worst = max(bins, key=lambda each: abs(each.bias.value or 0))
    where = f"furthest from 0 where predictions average {_means(worst)[0]}: "
    differ = len({abs(each.bias.value or 0) for each in bins}) > 1
    size = likely(worst.bias, share=False)
    return Ranges(
        "Bias by size of prediction",
        f"The mean error is {where}{size}."
        if differ
        else f"Where predictions average {_means(worst)[0]}, the mean error is {size}.",
        spanning(_ERROR, [0, *reach_of(each.bias for each in bins)]),
        [ranged(f"around {_means(b)[0]}", METRICS["bias"], b.bias) for b in bins],
        baseline="No bias",
    )


def misses(report: ReportRecord, most: int) -> Ranges:
    _require_amounts(report, "chart of misses")
    if not report.misses:
        raise lacking("chart of misses", "the report lists none")
    shown, first = report.misses[:most], report.misses[0]
    guess, truth = apart(float(first.prediction), float(first.truth))
    return Ranges(
        "Largest misses",
        f"No miss is larger than {quoted(first.id)}, predicted as {guess} when it was {truth}.",
        spanning(_ERROR, [0, *(miss.error for miss in shown)]),
        [
            Range(m.id, Estimate(m.error), "too large" if m.error is None else number(m.error))
            for m in shown
        ],
        bars=True,
    )

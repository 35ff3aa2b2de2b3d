"""How well scores put the positives first: the ROC, precision-recall and gain curves."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from howgood.engine.catalog import METRICS, baseline_of
from howgood.records import WITHIN_FOLDS, ComparisonRecord, Curves, Estimate, ReportRecord
from howgood.render.charts.axes import Axis, shares, spanning, stretched
from howgood.render.charts.comparison import leading
from howgood.render.charts.shapes import GUIDE, Dot, Dots, Graph, Line, Mark, lacking
from howgood.render.charts.words import by_weight, joined, spread
from howgood.stats.ranking import RARE
from howgood.wording import figures, likely, percent, with_article

AT_THRESHOLD = "The report's cut"
_CHANCE = Line("Random order", [(0, 0), (1, 1)], GUIDE)


def first_end(report: ReportRecord) -> str:
    """Which scores top the list."""
    return "lowest" if report.lower_is_positive else "highest"


def curves_of(report: ReportRecord, chart: str) -> Curves:
    if report.positive is None:
        raise lacking(chart, f"it needs two classes, and this is {with_article(report.task)} task")
    if report.curves is None and report.options.get("metrics"):
        raise lacking(chart, "only some metrics were asked for", "Leave out --metrics.")
    if report.curves is None:
        raise lacking(chart, "the report holds no scores", "Name a column of them with --score.")
    return report.curves


def recall_of(report: ReportRecord, chart: str) -> tuple[Curves, Sequence[float]]:
    curves = curves_of(report, chart)
    if curves.recall is None:
        raise lacking(chart, "the truth has no positive rows")
    return curves, curves.recall


def stop_of(report: ReportRecord) -> int | None:
    """Where on the curves the report's threshold lies; -1 where it flags nobody."""
    decision, curves = report.decision, report.curves
    if decision is None or curves is None or decision.rule == "given":
        return None
    if decision.flagged == 0:
        return -1
    return curves.flagged.index(decision.flagged) if decision.flagged in curves.flagged else None


def _if_rare(curves: Curves, title: str) -> Axis:
    """An axis for shares that matter at about the size of the base rate."""
    base_rate = curves.precision[-1]
    if 0 < base_rate < RARE:
        return stretched(title, "log", base_rate / 10, 1, share=True)
    return shares(title)


def of_precision(curves: Curves, title: str) -> Axis:
    """Only the top where precision is always high, and stretched where it is mostly low."""
    recall = curves.recall or ()
    if 0.9 < min(curves.precision) < 1:
        return spanning(title, [min(curves.precision), 1], share=True)
    halfway = next((i for i, caught in enumerate(recall) if caught >= 0.5), -1)
    return _if_rare(curves, title) if curves.precision[halfway] < 0.1 else shares(title)


def note_on(report: ReportRecord) -> str:
    """`validate` may rank rows within their folds, and then the areas are not the curves'."""
    method = report.metrics.get("roc_auc", Estimate()).method or ""
    apart = "The curve pools all folds' scores; ROC-AUC and average precision rank within folds."
    return joined(apart * method.startswith(WITHIN_FOLDS), by_weight(report))


def _marks(
    report: ReportRecord, guide: Line, line: Line, x: Sequence[float], y: Sequence[float]
) -> list[Mark]:
    at = stop_of(report)
    dots = [] if at is None or at < 0 else [Dots(AT_THRESHOLD, [Dot(x[at], y[at])])]
    return [guide, line, *dots]


def roc(report: ReportRecord) -> Graph:
    curves, recall = recall_of(report, "ROC curve")
    false_rate = curves.false_positive_rate
    if false_rate is None:
        raise lacking("ROC curve", "the truth has no negative rows")
    area, at = report.metrics.get("roc_auc"), stop_of(report)
    clauses = []
    if area and area.value is not None:
        baseline = figures(area, share=False)[2]
        title, rival = METRICS["roc_auc"].title, baseline_of(report, "roc_auc")
        clauses.append(f"{title} is {likely(area, share=False)}, against {baseline} for {rival}")
    if at is not None and at >= 0:
        clauses.append(
            f"on these rows the cut catches {percent(recall[at])} of the real cases and flags "
            f"{percent(false_rate[at])} of the rest"
        )
    sentence = "; ".join(clauses) or "each point is one cut"
    line = Line(report.name, [(0, 0), *zip(false_rate, recall, strict=True)])
    return Graph(
        "ROC curve",
        f"{sentence[0].upper()}{sentence[1:]}.",
        _if_rare(curves, "Other rows flagged (false positive rate)"),
        shares("Real cases caught (recall)"),
        _marks(report, _CHANCE, line, false_rate, recall),
        note_on(report),
    )


def precision_recall(report: ReportRecord) -> Graph:
    curves, recall = recall_of(report, "precision-recall curve")
    precision, base_rate = curves.precision, curves.precision[-1]
    # Steps, as average precision counts them: a straight line between thresholds would flatter.
    points = [
        point
        for before, after, level in zip([0.0, *recall], recall, precision, strict=False)
        for point in ((before, level), (after, level))
    ]
    at = next(i for i, caught in enumerate(recall) if caught >= 0.5)
    guide = Line("Random order", [(0, base_rate), (1, base_rate)], GUIDE)
    return Graph(
        "Precision and recall",
        f"At one cut that catches {percent(recall[at])} of the real cases, "
        f"{percent(precision[at])} of the flags are right; of random flags, "
        f"{percent(base_rate)} would be.",
        shares("Real cases caught (recall)"),
        of_precision(curves, "Flags that are right (precision)"),
        _marks(report, guide, Line(report.name, points), recall, precision),
        note_on(report),
    )


def gain(report: ReportRecord) -> Graph:
    curves, recall = recall_of(report, "gain curve")
    flagged = curves.share_flagged
    if len(flagged) == 1:
        sentence = "Every row has the same score, so the scores put no row ahead of another."
    else:
        near = min(0.2, 5 * curves.precision[-1])
        at = min(range(len(flagged) - 1), key=lambda i: abs(flagged[i] - near))
        sentence = (
            f"The {first_end(report)}-scoring {percent(flagged[at])} of the rows hold "
            f"{percent(recall[at])} of the real cases, where as many picked at random would hold "
            f"{percent(flagged[at])}."
        )
    line = Line(report.name, [(0, 0), *zip(flagged, recall, strict=True)])
    return Graph(
        "Cases reached (gain curve)",
        sentence,
        _if_rare(curves, f"Rows flagged, {first_end(report)} scores first"),
        shares("Real cases caught (recall)"),
        _marks(report, _CHANCE, line, flagged, recall),
        note_on(report),
    )


def _overlaid(
    comparison: ComparisonRecord, chart: Callable[[ReportRecord], Graph], name: str
) -> Graph:
    shown, note = leading(comparison)
    graphs = [chart(report) for report in shown.values()]
    lines = [[mark for mark in graph.marks if isinstance(mark, Line)] for graph in graphs]
    marks: list[Mark] = [line for line in lines[0] if line.series == GUIDE]
    marks += [replace(each[-1], series=i) for i, each in enumerate(lines)]
    estimates = {model: r.metrics.get(name, Estimate()) for model, r in comparison.models.items()}
    return replace(
        graphs[0],
        sentence=spread(METRICS[name], estimates, "model"),
        y=min((x.y for x in graphs if x.y.scale == graphs[0].y.scale), key=lambda y: y.low),
        marks=marks,
        note=joined(note, graphs[0].note),
    )


def rocs(comparison: ComparisonRecord) -> Graph:
    return _overlaid(comparison, roc, "roc_auc")


def precision_recalls(comparison: ComparisonRecord) -> Graph:
    return _overlaid(comparison, precision_recall, "average_precision")


def gains(comparison: ComparisonRecord) -> Graph:
    graph = _overlaid(comparison, gain, "roc_auc")
    reached = {
        name: Estimate(report.deciles[1].gain)
        for name, report in comparison.models.items()
        if report.deciles
    }
    if not reached:
        return replace(graph, sentence="A higher curve finds more real cases with as many flags.")
    end = first_end(next(iter(comparison.models.values())))
    metric = replace(METRICS["recall"], title=f"Recall in the {end}-scoring 20% of the rows")
    return replace(graph, sentence=spread(metric, reached, "model"))

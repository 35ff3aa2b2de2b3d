"""Several models' curves on one chart."""

from collections.abc import Callable
from dataclasses import replace

from howgood.engine.catalog import METRICS
from howgood.records import ComparisonRecord, Estimate, ReportRecord
from howgood.render.charts.comparison import leading
from howgood.render.charts.shapes import GUIDE, Graph, Line, Mark
from howgood.render.charts.words import joined, spread
from howgood.tasks.binary import ranking_charts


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
        marks=marks,
        note=joined(note, graphs[0].note),
    )


def roc(comparison: ComparisonRecord) -> Graph:
    return _overlaid(comparison, ranking_charts.roc, "roc_auc")


def precision_recall(comparison: ComparisonRecord) -> Graph:
    return _overlaid(comparison, ranking_charts.precision_recall, "average_precision")


def gain(comparison: ComparisonRecord) -> Graph:
    graph = _overlaid(comparison, ranking_charts.gain, "roc_auc")
    reached = {
        name: Estimate(report.deciles[1].gain)
        for name, report in comparison.models.items()
        if report.deciles
    }
    if not reached:
        return replace(graph, sentence="A higher curve finds more real cases with as many flags.")
    metric = replace(METRICS["recall"], title="Recall in the highest-scoring 20% of the rows")
    return replace(graph, sentence=spread(metric, reached, "model"))

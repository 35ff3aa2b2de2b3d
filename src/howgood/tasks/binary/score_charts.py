"""Charts along the score: what each threshold gives and costs, and where scores fall."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import groupby

from howgood.records import Curves, Decision, ReportRecord
from howgood.render.charts.axes import FARTHEST, Axis, shares, spanning, stretched
from howgood.render.charts.shapes import GUIDE, Box, Boxes, Dot, Dots, Graph, Line, Mark, lacking
from howgood.render.charts.words import by_weight, joined
from howgood.tasks.binary.ranking_charts import (
    AT_THRESHOLD,
    curves_of,
    of_precision,
    recall_of,
    stop_of,
)
from howgood.tasks.binary.thresholds import SLACK
from howgood.wording import apart, listed, number, percent, plural, quoted, threshold_text


def _along(curves: Curves, values: Sequence[float], chart: str) -> list[tuple[float, float]]:
    """A value holds from its threshold down to the next, where every one is known."""
    points: list[tuple[float, float]] = []
    for threshold, value in zip(map(float, curves.threshold), values, strict=False):
        if abs(threshold) <= FARTHEST:
            if points and curves.complete:
                points.append((threshold, points[-1][1]))
            points.append((threshold, value))
    if not points:
        raise lacking(chart, "no threshold can be drawn")
    return points


def _threshold_marks(report: ReportRecord, curves: Curves, *series: Sequence[float]) -> list[Mark]:
    at = stop_of(report)
    if at is None or at < 0 or abs(threshold := float(curves.threshold[at])) > FARTHEST:
        return []
    return [Dots(AT_THRESHOLD, [Dot(threshold, values[at]) for values in series])]


def _thresholds(report: ReportRecord, points: Sequence[tuple[float, float]]) -> Axis:
    """Over the points, on the histogram's scale. A stretched one ends where that does."""
    (low, high), scores = sorted([points[-1][0], points[0][0]]), report.scores
    if scores is None or scores.scale == "linear":
        return spanning("Threshold", [low, high])
    low, high = (min(max(end, scores.edges[0]), scores.edges[-1]) for end in (low, high))
    return stretched("Threshold", scores.scale, low, high)


def thresholds(report: ReportRecord) -> Graph:
    chart = "chart of thresholds"
    curves, recall = recall_of(report, chart)
    precision = curves.precision
    right, caught = _along(curves, precision, chart), _along(curves, recall, chart)
    sentence = f"Flagging every row catches every real case at {percent(precision[-1])} precision"
    if len(recall) > 1:
        sentence += (
            f"; flagging only the top {plural(curves.flagged[0], 'row')} catches "
            f"{percent(recall[0])} at {percent(precision[0])} precision"
        )
    y = of_precision(curves, "Precision, recall")
    y = shares(y.title) if y.scale == "linear" else y  # recall always runs from 0 to 1
    marks = [Line("Precision", right), Line("Recall", caught, 1)]
    return Graph(
        "Precision and recall by threshold",
        f"{sentence}.",
        _thresholds(report, right),
        y,
        [*marks, *_threshold_marks(report, curves, precision, recall)],
        by_weight(report),
    )


def _fitting(curves: Curves, decision: Decision) -> int:
    """How many of the thresholds, from the highest, keep within any capacity."""
    if decision.capacity is not None:
        return bisect_right(curves.flagged, decision.capacity)
    return bisect_right(curves.share_flagged, (decision.capacity_share or 1) * (1 + SLACK))


def cost(report: ReportRecord) -> Graph:
    curves, decision = curves_of(report, "cost curve"), report.decision
    if curves.cost is None or not decision or not decision.costs or decision.cost is None:
        raise lacking("cost curve", "no costs were given", "Give --cost-fp and --cost-fn.")
    costs, fitting = decision.costs, _fitting(curves, decision)
    points = _along(curves, curves.cost[:fitting], "cost curve")
    rules = {"flagging nobody": costs.nobody}
    if costs.at_random is not None:
        rules["filling the capacity at random"] = costs.at_random
    elif fitting == len(curves.cost):
        rules["flagging everybody"] = costs.everybody
    rule, totals = min(rules, key=rules.__getitem__), [total for _, total in points]
    # The dearest cuts can cost so much that the dip, which is the point, would not show.
    limit = max(rules[rule] + max(abs(rules[rule]) / 4, rules[rule] - min(totals)), decision.cost)
    y = spanning("Total cost", [0, rules[rule], min(totals), min(limit, max(totals))])
    runs = [[*run] for fits, run in groupby(points, lambda point: point[1] <= y.high) if fits]
    x = _thresholds(report, [point for run in runs for point in run] or points)
    subject = "the given predictions cost" if decision.rule == "given" else "the report's cut costs"
    own, *theirs = apart(decision.cost, *rules.values())
    against = listed([f"{total} for {name}" for name, total in zip(rules, theirs, strict=True)])
    left_out = ["exceed the capacity"] * (fitting < len(curves.cost))
    left_out += [f"cost over {number(y.high)}"] * (max(totals) > y.high)
    note = joined(
        f"Cuts that {' or '.join(left_out)} are not drawn." * bool(left_out),
        "Costs are weighted." * report.rows.weighted,
    )
    marks = [
        Line(rule.capitalize(), [(x.low, rules[rule]), (x.high, rules[rule])], GUIDE),
        *(Line(report.name * (not i), run) for i, run in enumerate(runs)),
        *_threshold_marks(report, curves, curves.cost),
    ]
    sentence = f"On these rows {subject} {own}, against {against}."
    return Graph("Cost by threshold", sentence, x, y, marks, note)


def scores(report: ReportRecord) -> Graph:
    curves = curves_of(report, "chart of scores")
    if report.scores is None:
        raise lacking("chart of scores", "the report holds no histogram of them")
    edges = report.scores.edges
    totals = {label: sum(counts) for label, counts in report.scores.counts.items()}
    counts = {label: each for label, each in report.scores.counts.items() if totals[label]}
    heights = {label: [count / totals[label] for count in counts[label]] for label in counts}

    marks: list[Mark] = []
    for label, tops in heights.items():
        bins = list(zip(edges, edges[1:], tops, strict=False))
        if label == report.positive:
            outline = [point for a, b, top in bins for point in ((a, top), (b, top))]
            marks.append(Line(f"Truly {label}", [(edges[0], 0), *outline, (edges[-1], 0)]))
        else:
            boxes = [Box(a, b, 0, top, 0.45) for a, b, top in bins if top]
            marks.append(Boxes(f"Truly {label}", boxes, GUIDE))

    def above(at: int) -> dict[str, float]:
        flagged = slice(at) if report.lower_is_positive else slice(at, None)
        return {label: sum(counts[label][flagged]) / totals[label] for label in reversed(counts)}

    def telling(at: int) -> tuple[float, float]:
        found = above(at).values()
        return round(max(found) - min(found), 9), -abs(at - len(edges) / 2)

    at = max(range(1, len(edges) - 1), key=telling)
    parts = [f"{percent(share)} of class {quoted(label)}" for label, share in above(at).items()]
    ends = [float(each) for each in curves.threshold]
    beyond = max(ends) > edges[-1] or min(ends) < edges[0]
    more = "less" if report.lower_is_positive else "more"
    return Graph(
        "Scores of each class",
        f"A score of {threshold_text(edges[at])} or {more} goes to {' and '.join(parts)}.",
        stretched("Score", report.scores.scale, edges[0], edges[-1]),
        spanning("Share of the class", [0, *map(max, heights.values())], share=True),
        marks,
        joined("The end bins also hold the scores beyond them." * beyond, by_weight(report)),
    )

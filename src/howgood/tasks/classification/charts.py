"""The confusion matrix, each class's figures, and calibration."""

from collections.abc import Sequence

from howgood.engine.catalog import METRICS
from howgood.records import Confusion, Estimate, ReportRecord
from howgood.render.charts.axes import of_metric, spanning
from howgood.render.charts.shapes import (
    GUIDE,
    Cell,
    Dot,
    Dots,
    Graph,
    Line,
    Matrix,
    Ranges,
    lacking,
)
from howgood.render.charts.words import by_weight, joined, ranged, spread
from howgood.render.sections.base import amount
from howgood.wording import likely, percent, plural, quoted

_COUNTS_UP_TO = 12
_OUTCOMES = (("rightly left", "false alarms"), ("missed", "caught"))
PER_CLASS = ("recall", "precision", "f1")


def confusion(report: ReportRecord, most: int) -> Matrix:
    found, weighted = report.confusion, report.rows.weighted
    if found is None:
        why = "a regression has no classes" if report.task == "regression" else "no cut was set"
        fix = "Set one with --threshold or --capacity." * (report.task == "binary")
        raise lacking("confusion matrix", why, fix)
    shown, size = _most_mistaken(found, most), len(found.labels)
    others = sorted(set(range(size)) - set(shown))
    dense = len(shown) > _COUNTS_UP_TO

    def cells(row: Sequence[float]) -> list[Cell]:
        total = sum(row) or 1
        counts = [row[i] for i in shown] + [sum(row[i] for i in others)] * bool(others)
        return [_cell(amount(count, weighted), count / total, dense) for count in counts]

    labels = [found.labels[i] for i in shown]
    note = joined(
        f"Shown: the {len(shown)} of {size:,} classes with the most mistakes." * bool(others),
        "Cells are percentages of the true class; a dot is under 1%."
        if dense
        else "Shading is the share of the true class.",
        by_weight(report),
    )
    return Matrix(
        "Confusion matrix",
        _two_classes(found, weighted) if report.task == "binary" else _many_classes(report),
        labels,
        labels + ["(any other)"] * bool(others),
        [cells(found.counts[i]) for i in shown],
        dense,
        note,
        _OUTCOMES if report.task == "binary" else (),
    )


def _cell(count: str, share: float, dense: bool) -> Cell:
    if not dense:
        return Cell(count, share, count)
    if share < 0.01:
        return Cell(count, share, "·" if share else "")
    return Cell(count, share, str(min(round(100 * share), 100 if share == 1 else 99)))


def _most_mistaken(found: Confusion, most: int) -> list[int]:
    wrong = [sum(row) - row[i] for i, row in enumerate(found.counts)]
    return sorted(sorted(range(len(wrong)), key=lambda i: -wrong[i])[:most])


def _two_classes(found: Confusion, weighted: bool) -> str:
    (tn, fp), (fn, tp) = found.counts

    def part(count: float, total: float, noun: str) -> str:
        if weighted:
            return f"{percent(count / total)} of the {noun}s"
        return f"{amount(count, False)} of {plural(total, noun)}"

    clauses = [f"catches {part(tp, tp + fn, 'real case')}"] if tp + fn else []
    if tn + fp:
        clauses.append(f"wrongly flags {part(fp, tn + fp, 'other row')}")
    return f"On these rows the model {' and '.join(clauses)}."


def _many_classes(report: ReportRecord) -> str:
    if not report.confused:
        return "Every row is given its true class."
    pair = report.confused[0]
    rows = "" if report.rows.weighted else f"{plural(pair.count, 'row')}, "
    return (
        f"No mistake is more common than taking {quoted(pair.truth)} for "
        f"{quoted(pair.prediction)}: {rows}{percent(pair.share)} of that class."
    )


def classes(report: ReportRecord, name: str, most: int) -> Ranges:
    if name not in PER_CLASS:
        raise lacking(f"{name} by class", "it is not measured", "Use recall, precision or f1.")
    if not report.classes:
        raise lacking("chart of classes", "it needs a full report on predicted classes")
    metric = METRICS[name]
    estimates: dict[str, Estimate] = {k: getattr(v, name) for k, v in report.classes.items()}
    labels, note = list(estimates), ""
    if len(labels) > _COUNTS_UP_TO:
        labels.sort(key=lambda label: (estimates[label].value is None, estimates[label].value))
    if len(labels) > most:
        labels, note = labels[:most], f"Shown: the lowest {most} of {len(labels):,} classes."
    return Ranges(
        f"{metric.title} by class",
        spread(metric, estimates, "class"),
        of_metric(metric, estimates.values()),
        [ranged(label, metric, estimates[label]) for label in labels],
        bars=True,
        note=note,
    )


def calibration(report: ReportRecord) -> Graph:
    found = report.calibration.curve if report.calibration else ()
    known = [(each, each.observed.value) for each in found if each.observed.value is not None]
    if not known:
        raise lacking("calibration curve", "it needs a full report on probabilities")
    dots = [Dot(b.predicted, value, b.observed.low, b.observed.high) for b, value in known]
    worst, _ = max(known, key=lambda pair: abs(pair[0].predicted - pair[1]))
    many = report.task == "multiclass"
    which = "In the bin furthest from the diagonal" if len(known) > 1 else "In the only bin"
    reach = [0.0, *(value for dot in dots for value in dot)]
    x = spanning("Probability given" + " to the top class" * many, reach, share=True)
    y = spanning("How often it was right" if many else "Share of real cases", reach, share=True)
    return Graph(
        "Calibration",
        f"{which} ({plural(worst.rows, 'row')}), the model says {percent(worst.predicted)} on "
        f"average, and {likely(worst.observed, share=True)} "
        f"{'are right' if many else 'are real cases'}.",
        x,
        y,
        [
            Line("Perfect calibration", [(0, 0), (x.high, x.high)], GUIDE),
            Dots(f"Bins of rows, with {100 * report.confidence:g}% intervals", dots),
        ],
        by_weight(report),
    )

"""The tables and charts of any model of classes."""

from collections.abc import Iterator, Sequence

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
from howgood.render.sections.base import Section, amount, cells, interval_heading, with_interval
from howgood.render.views import Views
from howgood.wording import likely, number, percent, plural, quoted, whole

_MATRIX_CLASSES = 8


class ClassificationViews(Views):
    def sections(self, report: ReportRecord, everything: bool) -> Iterator[Section]:
        yield from _decision(report)
        yield from _confusion(report, everything)


def _decision(report: ReportRecord) -> Iterator[Section]:
    decision = report.decision
    if decision is None:
        return
    lines = [decision.description]
    if decision.tied_at_cut:
        lines.append(f"The next {whole(decision.tied_at_cut)} rows are tied and do not all fit.")
    if decision.near_best and decision.near_best[0] != decision.near_best[1]:
        low, high = (number(float(end)) for end in decision.near_best)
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


def _confusion(report: ReportRecord, everything: bool) -> Iterator[Section]:
    confusion, weighted = report.confusion, report.rows.weighted
    if confusion is None:
        return
    if len(confusion.labels) <= _MATRIX_CLASSES:
        two = len(confusion.labels) == 2
        yield Section(
            kind="confusion",
            header=[
                ("" if two else "Truth \\ predicted") + " (weighted)" * weighted,
                *(f"Predicted {label}" if two else label for label in confusion.labels),
            ],
            rows=[
                [f"Truly {label}" if two else label, *(amount(count, weighted) for count in row)]
                for label, row in zip(confusion.labels, confusion.counts, strict=True)
            ],
        )
    if len(confusion.labels) > _MATRIX_CLASSES or (everything and len(confusion.labels) > 2):
        pairs = report.confused if everything else report.confused[:5]
        rows = [[p.truth, p.prediction, amount(p.count, weighted), percent(p.share)] for p in pairs]
        if rows:
            header = ["Truth", "Predicted", "Rows", "Of that class"]
            yield Section("Most confused classes", header=header, rows=rows, text_columns=2)


def classes_of(report: ReportRecord) -> Iterator[Section]:
    names = ("precision", "recall", "f1")
    rows = [
        [
            label,
            amount(row.support, report.rows.weighted),
            *(with_interval(name, getattr(row, name)) for name in names),
        ]
        for label, row in report.classes.items()
    ]
    if rows:
        yield Section(
            header=["Class", "Support", "Precision", "Recall", "F1"],
            rows=rows,
            caption="Each class",
        )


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


_COUNTS_UP_TO = 12
_OUTCOMES = (("rightly left", "false alarms"), ("missed", "caught"))
PER_CLASS = ("recall", "precision", "f1")


def confusion(report: ReportRecord, most: int) -> Matrix:
    found, weighted, two = report.confusion, report.rows.weighted, report.positive is not None
    if found is None:
        why = "no cut was set" if two else f"a {report.task} has no classes"
        raise lacking("confusion matrix", why, "Set one with --threshold or --capacity." * two)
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
        _two_classes(found, weighted) if two else _many_classes(report),
        labels,
        labels + ["(any other)"] * bool(others),
        [cells(found.counts[i]) for i in shown],
        dense,
        note,
        _OUTCOMES if two else (),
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
    many = report.positive is None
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

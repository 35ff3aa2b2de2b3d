"""Which classes are taken for which: the matrix, and the tables and charts by class."""

from collections.abc import Iterator, Sequence

from howgood.engine.catalog import METRICS
from howgood.engine.settings import as_number
from howgood.records import Confusion, Estimate, ReportRecord
from howgood.render.charts.axes import of_metric
from howgood.render.charts.shapes import Cell, Matrix, Ranges, lacking
from howgood.render.charts.words import LEFT_EMPTY, at_the_cut, by_weight, joined, ranged, spread
from howgood.render.room import clipped_apart
from howgood.render.sections.base import Section, amount, with_interval
from howgood.wording import natural, percent, plural, quoted, whole

PER_CLASS = ("recall", "precision", "f1")
_MATRIX_CLASSES = 8
_COUNTS_UP_TO = 12
_CLASSES_IN_FULL, _CLASSES_IN_BRIEF, _PAIRS_IN_BRIEF = 25, 5, 3
_OUTCOMES = (("rightly left", "false alarms"), ("missed", "caught"))


def _in_order(report: ReportRecord, labels: Sequence[str]) -> list[int]:
    """Two classes, grades and numbers have an order already. Of the rest, 2 comes before 10."""
    places = list(range(len(labels)))
    numbers = all(as_number(label.replace(",", ".")) is not None for label in labels)
    if numbers or report.positive is not None or "order" in report.options:
        return places
    return sorted(places, key=lambda i: natural(labels[i]))


def _weakest_first(found: Confusion) -> list[int]:
    """By recall. Of equals, the one that the verdict names comes first; absent classes last."""

    def recall(i: int) -> float:
        return round(found.counts[i][i] / total, 12) if (total := sum(found.counts[i])) else 2.0

    return sorted(range(len(found.labels)), key=recall)


def _taken_for(found: Confusion, i: int) -> int | None:
    """The commonest wrong answer for a class."""
    wrong = [*found.counts[i][:i], 0, *found.counts[i][i + 1 :]]
    return wrong.index(most) if (most := max(wrong)) else None


def _mistaken(found: Confusion, i: int) -> tuple[str, str]:
    """That answer, and the share of the class that gets it."""
    if (j := _taken_for(found, i)) is None:
        return "", ""
    return found.labels[j], percent(found.counts[i][j] / sum(found.counts[i]))


def tables(report: ReportRecord, everything: bool) -> Iterator[Section]:
    found, weighted = report.confusion, report.rows.weighted
    if found is None:
        return
    many = len(found.labels) > _MATRIX_CLASSES
    if many:
        yield from _weakest(report, found, _CLASSES_IN_FULL if everything else _CLASSES_IN_BRIEF)
    else:
        yield _as_table(report, found)
    if many or (everything and len(found.labels) > 2):
        pairs = report.confused if everything else report.confused[:_PAIRS_IN_BRIEF]
        rows = [[p.truth, p.prediction, amount(p.count, weighted), percent(p.share)] for p in pairs]
        if rows:
            header = ["Truth", "Predicted", "Rows", "Of that class"]
            yield Section("Most confused classes", header=header, rows=rows, text_columns=2)


def _as_table(report: ReportRecord, found: Confusion) -> Section:
    two, weighted = len(found.labels) == 2, report.rows.weighted
    order, labels = _in_order(report, found.labels), [*clipped_apart(found.labels, 30).values()]
    corner = ("" if two else "Truth \\ predicted") + " (weighted)" * weighted
    return Section(
        kind="drawn",
        header=[corner, *("Predicted " * two + labels[j] for j in order)],
        rows=[
            ["Truly " * two + labels[i], *(amount(found.counts[i][j], weighted) for j in order)]
            for i in order
        ],
        footnotes=[_cut_note(report)],
    )


def _cut_note(report: ReportRecord) -> str:
    """Only for a tie: a table of counts is plainly of these rows."""
    return LEFT_EMPTY * bool(report.decision and report.decision.tie_fill)


def _weakest(report: ReportRecord, found: Confusion, most: int) -> Iterator[Section]:
    def row(i: int) -> list[str]:
        label, total, (other, share) = found.labels[i], sum(found.counts[i]), _mistaken(found, i)
        own = report.classes.get(label)
        recall = with_interval("recall", own.recall) if own else percent(found.counts[i][i] / total)
        return [label, other, share, amount(total, report.rows.weighted), recall]

    if erring := [i for i in _weakest_first(found)[:most] if _taken_for(found, i) is not None]:
        header = ["Class", "Most often taken for", "How often", "Rows", "Recall"]
        yield Section("Weakest classes", header=header, rows=[*map(row, erring)], text_columns=2)


def each_class(report: ReportRecord) -> Iterator[Section]:
    names, labels = ("precision", "recall", "f1"), [*report.classes]
    rows = [
        [
            label,
            amount(report.classes[label].support, report.rows.weighted),
            *(with_interval(name, getattr(report.classes[label], name)) for name in names),
        ]
        for label in (labels[i] for i in _in_order(report, labels))
    ]
    if rows:
        header = ["Class", "Support", "Precision", "Recall", "F1"]
        note = at_the_cut(report, "recall")
        yield Section(header=header, rows=rows, footnotes=[note], caption="Each class")


def matrix(report: ReportRecord, most: int) -> Matrix:
    """Past `most` classes: the weakest, with a column for what each is taken for."""
    found, weighted, two = report.confusion, report.rows.weighted, report.positive is not None
    if found is None:
        why = "no cut was set" if two else f"the {report.task} task has no one class for each row"
        raise lacking("confusion matrix", why, "Set one with --threshold or --capacity." * two)
    order = _in_order(report, found.labels)
    rows = order if len(order) <= most else _weakest_first(found)[: most // 2]
    mistaken = {_taken_for(found, i) for i in rows} - {*rows}
    columns = [*rows, *(j for j in order if j in mistaken)]
    others, dense = sorted({*order} - {*columns}), len(columns) > _COUNTS_UP_TO

    labels = [*clipped_apart(found.labels, 20 if dense else 40).values()]

    def cells(row: Sequence[float]) -> list[Cell]:
        total = sum(row) or 1
        counts = [row[j] for j in columns] + [sum(row[j] for j in others)] * bool(others)
        return [_cell(amount(count, weighted), count / total, dense) for count in counts]

    note = joined(
        f"Shown: the {len(rows)} of {whole(len(order))} classes with the lowest recall, the "
        "weakest first, and the class that each is most often taken for."
        * (len(rows) < len(order)),
        "Cells are percentages of the true class; a dot is under 1%."
        if dense
        else "Shading is the share of the true class.",
        _cut_note(report),
        by_weight(report),
    )
    return Matrix(
        "Confusion matrix",
        _two_classes(found, weighted) if two else _many_classes(report),
        [labels[i] for i in rows],
        [labels[j] for j in columns] + ["(any other)"] * bool(others),
        [cells(found.counts[i]) for i in rows],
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


def by_class(report: ReportRecord, name: str, most: int) -> Ranges:
    if name not in PER_CLASS:
        raise lacking(f"{name} by class", "it is not measured", "Use recall, precision or f1.")
    if not (report.classes and (found := report.confusion)):
        fix = "For tags, use plot.tags()." * bool(report.tags)
        raise lacking("chart of classes", "it needs a full report on predicted classes", fix)
    metric, labels = METRICS[name], found.labels
    estimates: dict[str, Estimate] = {x: getattr(report.classes[x], name) for x in labels}
    order, values = _in_order(report, labels), [each.value for each in estimates.values()]
    if len(labels) > _COUNTS_UP_TO:
        order = sorted(range(len(labels)), key=lambda i: (values[i] is None, values[i] or 0))

    short = clipped_apart(labels, 24)

    def tag(i: int) -> str:
        other = _mistaken(found, i)[0] if name == "recall" and len(labels) > 2 else ""
        return other and f"taken for {quoted(short[other])}"

    return Ranges(
        f"{metric.title} by class",
        spread(metric, estimates, "class"),
        of_metric(metric, estimates.values(), bars=True),
        [ranged(labels[i], metric, estimates[labels[i]], tag(i)) for i in order[:most]],
        bars=True,
        note=joined(
            f"Shown: the lowest {most} of {whole(len(labels))} classes." * (len(labels) > most),
            "In brackets is each one's commonest mistake." * any(map(tag, order[:most])),
            at_the_cut(report, name),
        ),
    )

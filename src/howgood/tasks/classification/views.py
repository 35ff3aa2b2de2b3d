"""The tables and charts of any model of classes."""

from collections.abc import Iterator

from howgood.records import ReportRecord
from howgood.render.sections.base import Section, amount, cells, interval_heading, ranged
from howgood.render.views import Views
from howgood.wording import number, percent, whole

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
            *(ranged(name, getattr(row, name)) for name in names),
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
        f"{title} {ranged('bias', fit)}, ideally {ideal}."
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

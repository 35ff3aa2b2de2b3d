"""The tables that only the full report shows."""

from collections.abc import Iterator

from howgood.records import (
    Curves,
    ReportRecord,
)
from howgood.render.sections.base import Section, amount, cells, interval_heading, ranged
from howgood.wording import number, percent, plural, threshold_text, whole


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
        yield Section(header=["Class", "Support", "Precision", "Recall", "F1"], rows=rows)


def _threshold_rows(cuts: Curves) -> list[list[str]]:
    return [
        [
            threshold_text(threshold),
            whole(cuts.flagged[i]),
            percent(cuts.precision[i]),
            percent(cuts.recall[i]) if cuts.recall else "none",
            *([number(cuts.cost[i])] if cuts.cost else []),
        ]
        for i, threshold in enumerate(cuts.threshold)
    ]


def cuts_of(report: ReportRecord) -> Iterator[Section]:
    if cuts := report.thresholds:
        header = ["Threshold", "Rows flagged", "Precision", "Recall", *["Cost"] * bool(cuts.cost)]
        yield Section(header=header, rows=_threshold_rows(cuts))
    if report.deciles:
        header = ["Tenth, by score", "Case rate", "Lift", "Cases reached so far"]
        rows = [
            [str(d.decile), percent(d.rate), f"{d.lift:.1f}", percent(d.gain)]
            for d in report.deciles
        ]
        yield Section(header=header, rows=rows)
    if report.net_benefit:
        rows = [
            [f"{each.threshold:g}", number(100 * each.model, 1), number(100 * each.everybody, 1)]
            for each in report.net_benefit
            if each.threshold in (0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
        ]
        yield Section(
            header=["Net benefit per 100 rows, at", "Model", "Flagging everybody"], rows=rows
        )


def calibration_of(report: ReportRecord) -> Iterator[Section]:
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
    title = "Calibration" + " of the top class's probability" * (report.task == "multiclass")
    yield Section(title, [" ".join(fits)], header, rows)


def misses_of(report: ReportRecord) -> Iterator[Section]:
    def shown(value: float | str | None) -> str:
        return "" if value is None else value if isinstance(value, str) else number(value)

    if report.misses:
        amounts = report.task == "regression"
        rows = [[m.id, shown(m.truth), shown(m.prediction), shown(m.error)] for m in report.misses]
        header = [
            "Id",
            "Truth",
            "Predicted",
            "Its score" if report.task == "multiclass" else "Error",
        ]
        title = "Largest misses" if amounts else "Most confident mistakes"
        yield Section(title, header=header, rows=rows, text_columns=1 if amounts else 3)
    if (errors := report.errors) and errors.top_share is not None and errors.rmse_to_mae:
        line = (
            f"The largest 1% of the misses ({plural(errors.top_rows, 'row')}) hold "
            f"{percent(errors.top_share)} of the squared error. RMSE is {errors.rmse_to_mae:.2f} "
            "times MAE; normal errors give 1.25."
        )
        rows = [
            [number(b.predicted), whole(b.rows), *cells("bias", b.bias)[:2]] for b in errors.by_size
        ]
        header = ["Mean prediction", "Rows", "Bias", interval_heading(report)]
        yield Section(lines=[line], header=header, rows=rows)


def other_checks(report: ReportRecord) -> Iterator[Section]:
    if passed := [code for code, check in report.checks.items() if check.status == "passed"]:
        yield Section("Passed checks", [", ".join(passed)])
    skipped = [
        f"{code}: {c.message}" for code, c in report.checks.items() if c.status == "not_checked"
    ]
    if skipped:
        yield Section("Not checked", skipped)

"""The sections of one model's report."""

from collections.abc import Iterator

from howgood.analysis.gates import judged
from howgood.metrics import METRICS
from howgood.records import (
    ReportRecord,
)
from howgood.render.sections.base import (
    Section,
    amount,
    cells,
    interval_heading,
    ranged,
    requirements,
)
from howgood.render.sections.details import (
    calibration_of,
    classes_of,
    cuts_of,
    misses_of,
    other_checks,
)
from howgood.wording import listed, number, percent, plural, quoted, whole

_MATRIX_CLASSES = 8
_SHORT_LIST = 8


def failed_checks(report: ReportRecord, title: str = "Failed checks") -> Iterator[Section]:
    failed = {code: check for code, check in report.checks.items() if check.status == "failed"}
    codes = sorted(failed, key=lambda code: not failed[code].voids)
    if codes:
        yield Section(title, [f"{code}: {failed[code].message}" for code in codes], warning=True)


def report_sections(report: ReportRecord, everything: bool) -> Iterator[Section]:
    yield from failed_checks(report)
    yield from requirements(report.requirements)
    yield _metrics(report, everything)
    yield from _decision(report, everything)
    yield from _confusion(report, everything)
    yield from _validation(report, everything)
    yield from segments_of(report, everything)
    if everything:
        yield from classes_of(report)
        yield from cuts_of(report)
        yield from calibration_of(report)
        yield from misses_of(report)
        yield from other_checks(report)


def _metrics(report: ReportRecord, everything: bool) -> Section:
    names = list(report.metrics if everything else report.verdict.headline)
    expected = report.decision.expected if report.decision else None
    header = ["Metric", "Value", interval_heading(report), "Baseline"]
    rows = []
    reasons: dict[str, list[str]] = {}
    for name in names:
        estimate = judged(report, name)
        lead = " (leads)" * (name == report.verdict.lead_metric)
        rows.append([METRICS[name].title + lead, *cells(name, estimate)])
        if expected:
            rows[-1].append(cells(name, report.metrics[name])[0] if name in expected else "")
        if estimate.reason:
            reasons.setdefault(estimate.reason, []).append(name)
    notes = [f"{', '.join(names)}: {reason}." for reason, names in reasons.items()]
    if expected:
        header.append("On these rows")
        notes.insert(0, "Values are cross-fitted: a cut flatters the rows that it was chosen on.")
    if fill := report.decision and report.decision.tie_fill:
        header.append("With tie filled")
        for name, row in zip(names, rows, strict=True):
            row.append(cells(name, fill.metrics[name])[0] if name in fill.metrics else "")
    if everything or report.options.keys() & {"problem"}:
        notes.insert(0, report.verdict.why)
    return Section(header=header, rows=rows, footnotes=notes)


def _decision(report: ReportRecord, everything: bool) -> Iterator[Section]:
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
    yield Section(lines=[" ".join(lines)])


def _confusion(report: ReportRecord, everything: bool) -> Iterator[Section]:
    confusion, weighted = report.confusion, report.rows.weighted
    if confusion is None:
        return
    if len(confusion.labels) <= _MATRIX_CLASSES:
        two = len(confusion.labels) == 2
        yield Section(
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


def _plain(name: str, value: float | None) -> str:
    if value is None:
        return "none"
    return percent(value, 1) if METRICS[name].share else number(value)


def _validation(report: ReportRecord, everything: bool) -> Iterator[Section]:
    found, lead = report.validation, report.verdict.lead_metric
    if found is None:
        return
    lines = [
        f"Model {quoted(found.model)} on {plural(len(found.features), 'feature')}: {found.scheme}."
    ]
    if found.train.get(lead) is not None:
        lines.append(
            f"{METRICS[lead].title} is {_plain(lead, found.train[lead])} on training rows and "
            f"{_plain(lead, found.test.get(lead))} on held-out rows."
        )
    rows = [
        [
            str(fold.number),
            whole(fold.train_rows),
            whole(fold.test_rows),
            _plain(lead, fold.train_metrics.get(lead)),
            _plain(lead, fold.metrics.get(lead)),
        ]
        for fold in (report.folds if everything else ())
    ]
    header = ["Fold", "Training rows", "Held-out rows", "On training", "On held-out"]
    features = [f"Features: {', '.join(found.features)}."] * everything
    yield Section(lines=[" ".join(lines)], header=header, rows=rows, footnotes=features)


def segments_of(report: ReportRecord, everything: bool) -> Iterator[Section]:
    names = report.verdict.headline[:2]
    titles = [METRICS[name].title for name in names]
    searched = report.options.get("by") in ("auto", ["auto"])
    for column, parts in report.slices.items():
        labels = list(parts)
        if not everything and (searched or len(labels) > _SHORT_LIST):
            by_size = sorted(parts, key=lambda label: (not parts[label].weak, -parts[label].rows))
            labels = [x for x in by_size if parts[x].weak or not searched][:_SHORT_LIST]
        rows = [
            [
                label + " (weak)" * parts[label].weak,
                whole(parts[label].rows),
                *(ranged(name, parts[label].metrics[name]) for name in names),
            ]
            for label in labels
        ]
        more = [f"--all shows the other {len(parts) - len(labels):,}."] * (len(parts) > len(labels))
        if report.decision and report.decision.expected:
            more.append("Segments describe these rows at the chosen cut, and are not cross-fitted.")
        if rows:
            yield Section(header=[f"By {column}", "Rows", *titles], rows=rows, footnotes=more)
    if searched and not everything and report.slices:
        yield Section(
            lines=[f"Searched {listed([quoted(c) for c in report.slices])} for weak segments."]
        )
    if report.periods:
        lead = report.verdict.lead_metric
        rows = [[p.label, whole(p.rows), *cells(lead, p.estimate)] for p in report.periods]
        header = ["Period", "Rows", METRICS[lead].title, interval_heading(report), "Baseline"]
        yield Section(header=header, rows=rows)

"""The sections of one model's report."""

from collections.abc import Iterator

from howgood.engine.catalog import METRICS
from howgood.engine.gates import judged
from howgood.records import ReportRecord
from howgood.render.sections.base import (
    Section,
    cells,
    interval_heading,
    requirements,
    with_interval,
)
from howgood.render.views import VIEWS
from howgood.wording import listed, number, percent, plural, quoted, whole

_SHORT_LIST = 8


def report_sections(report: ReportRecord, everything: bool) -> Iterator[Section]:
    failed = {code: check for code, check in report.checks.items() if check.status == "failed"}
    if codes := sorted(failed, key=lambda code: not failed[code].voids):
        yield Section("Failed checks", [f"{c}: {failed[c].message}" for c in codes], warning=True)
    yield from requirements(report.requirements)
    yield _metrics(report, everything)
    yield from VIEWS[report.task].sections(report, everything)
    yield from _validation(report, everything)
    yield from segments_of(report, everything)
    if everything:
        yield from VIEWS[report.task].details(report)
        yield from _other_checks(report)


def _other_checks(report: ReportRecord) -> Iterator[Section]:
    if passed := [code for code, check in report.checks.items() if check.status == "passed"]:
        yield Section("Passed checks", [", ".join(passed)])
    skipped = [
        f"{code}: {c.message}" for code, c in report.checks.items() if c.status == "not_checked"
    ]
    if skipped:
        yield Section("Not checked", skipped)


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
    return Section(header=header, rows=rows, footnotes=notes, caption="Every metric")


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
    yield Section(
        lines=[" ".join(lines)], header=header, rows=rows, footnotes=features, caption="Each fold"
    )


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
                *(with_interval(name, parts[label].metrics[name]) for name in names),
            ]
            for label in labels
        ]
        more = [f"--all shows the other {len(parts) - len(labels):,}."] * (len(parts) > len(labels))
        if report.decision and report.decision.expected:
            more.append("Segments describe these rows at the chosen cut, and are not cross-fitted.")
        if rows:
            by = f"By {column}"
            yield Section(header=[by, "Rows", *titles], rows=rows, footnotes=more, caption=by)
    if searched and not everything and report.slices:
        yield Section(
            lines=[f"Searched {listed([quoted(c) for c in report.slices])} for weak segments."]
        )
    if report.periods:
        lead = report.verdict.lead_metric
        rows = [[p.label, whole(p.rows), *cells(lead, p.estimate)] for p in report.periods]
        header = ["Period", "Rows", METRICS[lead].title, interval_heading(report), "Baseline"]
        yield Section(header=header, rows=rows, caption="Each period")

"""A model beside its reference."""

from collections.abc import Iterator

from howgood.engine.catalog import METRICS
from howgood.engine.findings import shifted
from howgood.records import ApplicationRecord, ReportRecord
from howgood.render.charts.watching import drift_in, then_and_now, way_of
from howgood.render.sections.base import Section, interval_heading
from howgood.wording import differing, listed, percent, plural, quoted, small_index


def changes(report: ReportRecord, everything: bool) -> Iterator[Section]:
    if (found := report.reference) is None:
        return
    wanted = found.metrics if everything else [found.lead_metric, *report.verdict.headline]
    rows, reasons = [], dict[str, list[str]]()
    for name in dict.fromkeys(x for x in wanted if x in found.metrics):
        change, metric = found.metrics[name], METRICS[name]
        values = [text or "none" for text in then_and_now(report, name)]
        way = way_of(metric, change)
        texts = differing(shifted(change), share=metric.share)
        rows.append([metric.title + f" ({way})" * bool(way), *values, *texts])
        if change.reason:
            reasons.setdefault(change.reason, []).append(name)
    whose = quoted(found.file, 200) if found.file else "The reference"
    notes = [
        f"{whose} has {plural(found.rows, 'row')}, taken as separate from these.",
        f"Its figures are void, because {listed(found.voided_by)} failed." * bool(found.voided_by),
        *(f"{', '.join(names)}: {reason}." for reason, names in reasons.items()),
        *found.notes,
        *(
            []
            if report.checks["score-drift"].status == "failed"
            else [report.checks["score-drift"].message]
        ),
    ]
    header = ["Since the reference", "Then", "Now", "Change", interval_heading(report)]
    if rows:
        yield Section(header=header, rows=rows, footnotes=notes)
    else:
        yield Section(lines=[*filter(None, notes)])
    if everything:
        yield from drift(report)


def drift(result: ReportRecord | ApplicationRecord) -> Iterator[Section]:
    if found := drift_in(result):
        yield Section(
            header=[f"Share of rows, by {found.of}", "Then", "Now"],
            rows=[[x.label, percent(x.then, 1), percent(x.now, 1)] for x in found.bins],
            footnotes=[f"PSI is {small_index(found.psi)}."],
        )

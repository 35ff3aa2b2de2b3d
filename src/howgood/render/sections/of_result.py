"""The sections of a report, a comparison or an application, in order."""

from collections.abc import Iterator

from howgood.records import ApplicationRecord, Document, ReportRecord
from howgood.render.sections import breakdowns, checks, metrics, watching
from howgood.render.sections.application import of_list
from howgood.render.sections.base import Section
from howgood.render.sections.comparison import of_models
from howgood.render.sections.headings import requirement_line, requirements_of, unmet
from howgood.render.views import VIEWS


def sections(result: Document, everything: bool) -> Iterator[Section]:
    """All that follows the headings."""
    yield from checks.failed_checks(result, everything)
    if result.requirements and not unmet(result):
        yield Section("Requirements", [*map(requirement_line, requirements_of(result, everything))])
    if isinstance(result, ReportRecord):
        yield from _of_report(result, everything)
    elif isinstance(result, ApplicationRecord):
        yield from of_list(result, everything)
    else:
        yield from of_models(result, everything)
    if notes := [*result.source.notes, *result.notes]:
        yield Section(lines=notes)


def _of_report(report: ReportRecord, everything: bool) -> Iterator[Section]:
    yield from metrics.what_decides(report)
    yield metrics.metrics(report, everything)
    yield from watching.changes(report, everything)
    yield from VIEWS[report.task].sections(report, everything)
    yield from breakdowns.folds(report, everything)
    yield from breakdowns.segments(report, everything)
    yield from breakdowns.periods(report, everything)
    if everything:
        yield from metrics.gains(report)
        yield from VIEWS[report.task].details(report)
        yield from checks.other_checks(report)

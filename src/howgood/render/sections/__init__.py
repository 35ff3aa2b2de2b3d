"""A result as sections of sentences and plain tables, for the terminal, Markdown and the page."""

from collections.abc import Iterator

from howgood.records import ComparisonRecord, ReportRecord
from howgood.render.sections.base import Section, amount, assumptions, interval_heading, level_text
from howgood.render.sections.columns import columns_used
from howgood.render.sections.of_comparison import comparison_sections
from howgood.render.sections.of_report import report_sections

__all__ = [
    "Section",
    "amount",
    "assumptions",
    "columns_used",
    "interval_heading",
    "level_text",
    "sections",
]


def sections(result: ReportRecord | ComparisonRecord, everything: bool) -> Iterator[Section]:
    if isinstance(result, ReportRecord):
        yield from report_sections(result, everything)
    else:
        yield from comparison_sections(result, everything)
    if notes := [*result.source.notes, *result.notes]:
        yield Section(lines=notes)

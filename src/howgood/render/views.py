"""What a task adds to every form of a report."""

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from howgood.records import ComparisonRecord, ReportRecord
from howgood.render.charts.shapes import Chart
from howgood.render.room import Room
from howgood.render.sections.base import Section

Charts: TypeAlias = list[Callable[[], Chart]]
"""One that raises InputError does not apply, and is left out."""


class Views:
    """They read only the record, so a saved report shows as it did. The default adds nothing."""

    periods_in_brief = True
    """Whether the brief forms list the periods even though none is weak."""

    def sections(self, report: ReportRecord, everything: bool) -> Iterable[Section]:
        """Those that follow the metrics."""
        return ()

    def details(self, report: ReportRecord) -> Iterable[Section]:
        """Those that only the full report shows."""
        return ()

    def charts(self, report: ReportRecord, room: Room) -> Charts:
        return []

    def more_charts(self, report: ReportRecord, room: Room) -> dict[str, Charts]:
        """Those that get a heading of their own on the page."""
        return {}

    def between(self, comparison: ComparisonRecord, everything: bool) -> Iterable[Section]:
        """Those that follow the differences between models."""
        return ()

    def overlays(self, comparison: ComparisonRecord) -> Charts:
        """Charts with a line for each model."""
        return []

    def explorer(self, report: ReportRecord) -> dict[str, Any] | None:
        """The data for the page's threshold explorer."""
        return None


VIEWS: dict[str, Views] = {}
"""By task. `howgood.tasks` fills it in."""

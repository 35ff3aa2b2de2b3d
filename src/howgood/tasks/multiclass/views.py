"""The tables and charts of a model of many classes."""

from collections.abc import Iterator
from functools import partial

from howgood.records import ComparisonRecord, ReportRecord
from howgood.render.room import Room
from howgood.render.sections.base import Section, differing_rows, worst_rows
from howgood.render.views import Charts
from howgood.tasks.classification import confusions
from howgood.tasks.classification import views as shared


class MulticlassViews(shared.ClassificationViews):
    def details(self, report: ReportRecord) -> Iterator[Section]:
        yield from confusions.each_class(report)
        yield from shared.calibration_of(report, "Calibration of the top class's probability")
        yield from worst_rows(report, "Most confident mistakes", "Its score", 3)

    def between(self, comparison: ComparisonRecord, everything: bool) -> Iterator[Section]:
        if everything:
            yield from differing_rows(
                comparison, None, "Each model's probability of the true class."
            )

    def charts(self, report: ReportRecord, room: Room) -> Charts:
        most = min(room.bars, 20)
        return [
            partial(confusions.matrix, report, room.classes),
            partial(confusions.by_class, report, "recall", most),
            partial(confusions.by_class, report, "precision", most),
            partial(shared.calibration, report),
        ]

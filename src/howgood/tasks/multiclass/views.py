"""The tables and charts of a model of many classes."""

from collections.abc import Iterator
from functools import partial

from howgood.records import ReportRecord
from howgood.render.room import Room
from howgood.render.sections.base import Section, worst_rows
from howgood.render.views import Charts
from howgood.tasks.classification import views as shared


class MulticlassViews(shared.ClassificationViews):
    def details(self, report: ReportRecord) -> Iterator[Section]:
        yield from shared.classes_of(report)
        yield from shared.calibration_of(report, "Calibration of the top class's probability")
        yield from worst_rows(report, "Most confident mistakes", "Its score", 3)

    def charts(self, report: ReportRecord, room: Room) -> Charts:
        return [
            partial(shared.confusion, report, room.classes),
            partial(shared.classes, report, "recall", room.bars),
            partial(shared.classes, report, "precision", room.bars),
            partial(shared.calibration, report),
        ]

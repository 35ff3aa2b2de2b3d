"""The tables and charts of a model of many classes."""

from collections.abc import Iterator
from functools import partial

from howgood.records import ReportRecord
from howgood.render.room import Room
from howgood.render.sections.base import Section, worst_rows
from howgood.render.views import Charts
from howgood.tasks.classification import charts
from howgood.tasks.classification.views import ClassificationViews, calibration_of, classes_of


class MulticlassViews(ClassificationViews):
    def details(self, report: ReportRecord) -> Iterator[Section]:
        yield from classes_of(report)
        yield from calibration_of(report, "Calibration of the top class's probability")
        yield from worst_rows(report, "Most confident mistakes", "Its score", 3)

    def charts(self, report: ReportRecord, room: Room) -> Charts:
        return [
            partial(charts.confusion, report, room.classes),
            partial(charts.classes, report, "recall", room.bars),
            partial(charts.classes, report, "precision", room.bars),
            partial(charts.calibration, report),
        ]

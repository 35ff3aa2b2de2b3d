"""The tables and charts of a model of amounts."""

from collections.abc import Iterator
from functools import partial

from howgood.records import ReportRecord
from howgood.render.room import Room
from howgood.render.sections.base import Section, cells, interval_heading, worst_rows
from howgood.render.views import Charts, Views
from howgood.tasks.regression import charts
from howgood.wording import number, percent, plural, whole


class RegressionViews(Views):
    def details(self, report: ReportRecord) -> Iterator[Section]:
        yield from worst_rows(report, "Largest misses", "Error", 1)
        yield from _by_size(report)

    def charts(self, report: ReportRecord, room: Room) -> Charts:
        return [
            partial(charts.predicted_actual, report),
            partial(charts.errors, report),
            partial(charts.bias, report),
            partial(charts.misses, report, min(room.bars, 10)),
        ]


def _by_size(report: ReportRecord) -> Iterator[Section]:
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
        yield Section(
            lines=[line], header=header, rows=rows, caption="Errors by size of prediction"
        )

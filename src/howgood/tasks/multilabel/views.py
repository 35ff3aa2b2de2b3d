"""The tables and charts of tags. Each lists the weakest first."""

from collections.abc import Iterator
from functools import partial

from howgood.engine.catalog import METRICS
from howgood.records import Estimate, ReportRecord, Tags
from howgood.render.charts.axes import of_metric
from howgood.render.charts.shapes import Ranges, lacking
from howgood.render.charts.words import by_weight, ranged, spread
from howgood.render.room import Room
from howgood.render.sections.base import Section, amount, with_interval
from howgood.render.views import Charts, Views
from howgood.wording import listed, number, plural, quoted, whole, with_article

_AT_THE_CUT = ("f1", "precision", "recall")
_IN_BRIEF, _IN_FULL = 5, 100


class MultilabelViews(Views):
    def sections(self, report: ReportRecord, everything: bool) -> Iterator[Section]:
        found = _tags(report)
        line = f"{plural(found.count, 'tag')}; a row has {number(found.per_row)} on average"
        if found.predicted_per_row is not None:
            line += f", and is given {number(found.predicted_per_row)}"
        notes = [f"{line}."]
        if found.without_positives:
            names = listed([*map(quoted, found.without_positives)], _IN_FULL if everything else 5)
            notes.append(f"Without positives, and so without figures of their own: {names}.")
        if report.decision:
            yield Section(lines=[report.decision.description], kind="decision")
        yield _weakest(report, found, _IN_FULL if everything else _IN_BRIEF, notes)

    def details(self, report: ReportRecord) -> Iterator[Section]:
        rows = [
            [
                each.id,
                str(each.truth) or "(none)",
                str(each.prediction) or "(none)",
                whole(each.error or 0),
            ]
            for each in report.misses
        ]
        if rows:
            header = ["Id", "Truth", "Predicted", "Mistakes"]
            yield Section("Rows with the most mistakes", header=header, rows=rows, text_columns=3)

    def charts(self, report: ReportRecord, room: Room) -> Charts:
        return [partial(by_tag, report, x, min(room.bars, 20)) for x in ("f1", "recall", "roc_auc")]


def _tags(report: ReportRecord) -> Tags:
    if report.tags is None:
        raise lacking("chart of tags", f"this is {with_article(report.task)} task")
    return report.tags


def _weakest(report: ReportRecord, found: Tags, most: int, notes: list[str]) -> Section:
    header = ["Tag", "Support", *(METRICS[name].title for name in _AT_THE_CUT)]
    rows = [
        [
            tag,
            amount(own.support, report.rows.weighted),
            *(with_interval(name, getattr(own, name)) for name in _AT_THE_CUT),
        ]
        for tag, own in [each for each in report.classes.items() if each[1].support][:most]
    ]
    if not report.classes:
        header = ["Tag", METRICS["roc_auc"].title]
        rows = [[tag, with_interval("roc_auc", x)] for tag, x in [*found.roc_auc.items()][:most]]
    if not rows:
        return Section(lines=notes)
    more = found.count - len(found.without_positives) - len(rows)
    where = "--all shows more." if most < _IN_FULL else f"The JSON has the other {whole(more)}."
    return Section(
        "Weakest tags",
        header=header,
        rows=rows,
        footnotes=[*notes, by_weight(report), where * (more > 0)],
    )


def by_tag(report: ReportRecord, name: str, most: int) -> Ranges:
    found: dict[str, Estimate] = _tags(report).roc_auc
    if name in _AT_THE_CUT:
        found = {tag: getattr(own, name) for tag, own in report.classes.items()}
    elif name != "roc_auc":
        raise lacking(
            f"{name} by tag", "it is not measured", "Use f1, precision, recall or roc_auc."
        )
    if not (found := {tag: each for tag, each in found.items() if each.value is not None}):
        raise lacking(f"{name} by tag", "no tag has one in this report")
    metric, shown = METRICS[name], sorted(found, key=lambda tag: round(found[tag].value or 0, 12))
    return Ranges(
        f"{metric.title} by tag",
        spread(metric, found, "tag"),
        of_metric(metric, (found[tag] for tag in shown[:most]), bars=name in _AT_THE_CUT),
        [ranged(tag, metric, found[tag]) for tag in shown[:most]],
        bars=name in _AT_THE_CUT,
        note=f"Shown: the lowest {most} of {whole(len(found))} tags." * (len(found) > most),
    )

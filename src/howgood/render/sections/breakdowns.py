"""One model by segment, by period and by fold."""

from collections.abc import Iterator

from howgood.engine.catalog import METRICS, unit_of
from howgood.records import ReportRecord
from howgood.render.charts.breakdowns import beside_lead, foremost
from howgood.render.charts.words import at_the_cut
from howgood.render.sections.base import Section, cells, interval_heading, with_interval
from howgood.render.views import VIEWS
from howgood.wording import listed, number, percent, plural, quoted, whole

_SHORT_LIST = 8


def segments(report: ReportRecord, everything: bool) -> Iterator[Section]:
    searched, beside = report.options.get("by") in ("auto", ["auto"]), beside_lead(report)
    lead, *others = report.verdict.headline or [report.verdict.lead_metric]
    for column, parts in report.slices.items():
        blamed = [name for part in parts.values() for name in part.weak_on if name in part.metrics]
        second = others[:1] if everything or not beside else []
        names = list(dict.fromkeys([lead, *beside, *second, *blamed]))
        labels = list(parts)
        if not everything:
            labels = foremost(parts, _SHORT_LIST, [METRICS[name] for name in beside])
            labels = [label for label in labels if parts[label].weak or not searched]
        rows = [
            [
                label + " (weak)" * parts[label].weak,
                whole(parts[label].rows),
                *(with_interval(name, parts[label].metrics[name]) for name in names),
            ]
            for label in labels
        ]
        hidden = len(parts) - len(labels)
        notes = [f"--all shows the other {whole(hidden)}." * bool(hidden), *_notes(report, names)]
        if rows:
            header = [f"By {column}", _units(report), *(METRICS[name].title for name in names)]
            yield Section(header=header, rows=rows, footnotes=notes, caption=header[0])
    if searched and not everything and report.slices:
        columns = listed([quoted(column) for column in report.slices])
        yield Section(lines=[f"Searched {columns} for weak segments."])


def _units(report: ReportRecord) -> str:
    return unit_of(report).many.capitalize()


def _notes(report: ReportRecord, names: list[str]) -> list[str]:
    return list(dict.fromkeys(at_the_cut(report, name) for name in names))


def periods(report: ReportRecord, everything: bool) -> Iterator[Section]:
    wanted = everything or VIEWS[report.task].periods_in_brief
    if not any(wanted or each.weak for each in report.periods):
        return
    lead, beside = report.verdict.lead_metric, [*report.periods[0].beside]
    header = ["Period", _units(report), METRICS[lead].title, interval_heading(report), "Baseline"]
    header += [METRICS[name].title for name in beside]
    rows = []
    for each in report.periods:
        if each.after_gap:
            rows.append(["(gap)", "0", *[""] * (len(header) - 2)])
        others = (with_interval(name, each.beside[name]) for name in beside)
        label = each.label + " (weak)" * each.weak
        rows.append([label, whole(each.rows), *cells(lead, each.estimate), *others])
    yield Section(header=header, rows=rows, footnotes=_notes(report, [lead]), caption="Each period")


def without_interval(name: str, value: float | None) -> str:
    if value is None:
        return "none"
    metric = METRICS[name]
    if metric.share:
        return percent(value, 1)
    return number(value, 3 if metric.bounds[1] == 1 and 0.1 <= abs(value) <= 0.999 else None)


def folds(report: ReportRecord, everything: bool) -> Iterator[Section]:
    found, lead = report.validation, report.verdict.lead_metric
    if found is None:
        return
    features = plural(len(found.features), "feature")
    line = f"Model {quoted(found.model)} on {features}: {found.scheme}."
    if found.train.get(lead) is not None:
        train, test = (without_interval(lead, each.get(lead)) for each in (found.train, found.test))
        line += f" {METRICS[lead].title} is {train} on training rows and {test} on held-out rows."
    rows = [
        [
            str(fold.number),
            whole(fold.train_rows),
            whole(fold.test_rows),
            without_interval(lead, fold.train_metrics.get(lead)),
            without_interval(lead, fold.metrics.get(lead)),
        ]
        for fold in (report.folds if everything else ())
    ]
    header = ["Fold", "Training rows", "Held-out rows", "On training", "On held-out"]
    notes = [f"Features: {', '.join(found.features)}."] * everything
    yield Section(lines=[line], header=header, rows=rows, footnotes=notes, caption="Each fold")

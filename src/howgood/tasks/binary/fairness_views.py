"""The tables and charts of protected groups. They say what was measured, and no more."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from howgood.engine.figures import OF_PROTECTED, TESTED_RATES
from howgood.engine.names import same_name
from howgood.errors import InputError, suggest
from howgood.records import ComparisonRecord, Estimate, Fairness, ReportRecord
from howgood.render.charts.axes import reach_of, spanning
from howgood.render.charts.shapes import Range, Ranges, lacking
from howgood.render.charts.words import at_the_cut, by_weight, joined, of_scored
from howgood.render.sections.base import Section, interval_heading
from howgood.wording import figures, in_points, listed, plural, quoted, side_by_side, whole

RATES = {
    "flag_rate": "Flag rate",
    "recall": "Recall",
    "false_positive_rate": "False positive rate",
    "pass_rate": "Pass rate",
    "precision": "Precision",
    "base_rate": "Case rate",
}
_SHORT_LIST = 10
_LIMITS = "These are differences on these rows. They do not show why, or what is fair or lawful."


def _values(found: Fairness, rate: str) -> dict[str, Estimate]:
    every = {x: getattr(own, rate) for x, own in found.groups.items() if x != found.unknown}
    return {label: each for label, each in every.items() if each.value is not None}


def _ends(found: Fairness, rate: str) -> list[str]:
    """The groups with the lowest and the highest value."""
    values = _values(found, rate)
    return [pick(values, key=lambda x: values[x].value or 0.0) for pick in (min, max) if values]


def _shown(found: Fairness, rates: Iterable[str], most: int) -> list[str]:
    """The groups at the ends of these rates and then the largest, in their own order."""
    ends = {label for rate in rates for label in _ends(found, rate)}
    kept = sorted(found.groups, key=lambda x: (x not in ends, -found.groups[x].rows))[:most]
    return [label for label in found.groups if label in kept]


def _range_of(found: Fairness, rate: str) -> str:
    values, title = _values(found, rate), RATES[rate]
    if len(values) < 2:
        return f"{title} has a value in fewer than two groups."
    lowest, highest = _ends(found, rate)
    low, high = side_by_side(values[lowest], values[highest], share=True)
    if values[lowest].value == values[highest].value:
        return f"{title} is {low} in every group."
    return f"{title} runs from {low} for {quoted(lowest)} to {high} for {quoted(highest)}."


def _finding(found: Fairness, column: str) -> str:
    names = [RATES[rate].lower() for rate in TESTED_RATES]
    by = f"Between the groups of {quoted(column)}"
    if len(_values(found, "flag_rate")) < 2:
        return f"{quoted(column)} has fewer than two groups, so there is nothing to compare."
    if not found.clear:
        return (
            f"{by}, {listed(names)}, tested together, differ by no more than chance could explain. "
            "The intervals show how large a difference could still be."
        )
    clear = listed([RATES[rate].lower() for rate in found.clear])
    return (
        f"{by}, {clear} {'differ' if found.clear[1:] else 'differs'} by more than chance explains."
    )


def _with_interval(estimate: Estimate) -> str:
    value, interval, _ = figures(estimate, share=True)
    return _in_one_cell(value or "none", interval)


def _figure(rate: str, found: Fairness, *, with_unscored: bool = False) -> tuple[str, str]:
    figure = OF_PROTECTED[rate]
    estimate = found.with_unscored[figure.name] if with_unscored else getattr(found, figure.name)
    value, interval = in_points(replace(estimate, baseline=None), share=figure.share)
    return value or "none", interval


def _in_one_cell(value: str, interval: str) -> str:
    return f"{value} ({interval})" if interval else value


def _of_unscored(found: Fairness) -> str:
    if not found.with_unscored:
        return ""
    ratio = _in_one_cell(*_figure("flag_rate", found, with_unscored=True))
    return (
        "That is among the rows with a prediction; counting the others as not flagged, the flag "
        f"rate ratio is {ratio}."
    )


def tables(report: ReportRecord, everything: bool) -> Iterator[Section]:
    for column, found in report.fairness.items():
        labels = [*found.groups] if everything else _shown(found, TESTED_RATES, _SHORT_LIST)
        hidden = len(found.groups) - len(labels)
        for rates in [TESTED_RATES, *[[*RATES][3:]] * everything]:
            rows = [
                [label, whole(own.rows), *(_with_interval(getattr(own, x)) for x in rates)]
                for label, own in ((label, found.groups[label]) for label in labels)
            ]
            first = rates is TESTED_RATES
            yield Section(
                lines=[joined(_finding(found, column), _of_unscored(found))] * first,
                header=[f"By {column}", "Rows", *(RATES[rate] for rate in rates)],
                rows=rows,
                footnotes=[f"--all shows the other {whole(hidden)}." * bool(hidden)],
                caption=f"{'Rates' if first else 'More rates'} by {column}",
            )
        yield _gaps(report, column, found)


def _gaps(report: ReportRecord, column: str, found: Fairness) -> Section:
    rows = [[figure.title, *_figure(rate, found)] for rate, figure in OF_PROTECTED.items()]
    reasons = [
        f"{figure.title}: {why}."
        for figure in OF_PROTECTED.values()
        if (why := getattr(found, figure.name).reason)
    ]
    notes = [
        "A ratio is the lowest group's rate over the highest's, and a gap the highest minus the "
        "lowest. Chance alone sets groups apart, which the intervals allow for.",
        *reasons,
        f"The rows of {quoted(found.unknown)} are in none of these." if found.unknown else "",
        joined(at_the_cut(report, "recall"), of_scored(report), by_weight(report)),
        _LIMITS,
    ]
    header = [f"Across {column}", "Value", interval_heading(report)]
    if found.with_unscored:
        header.append("With the unscored rows")
        for row, rate in zip(rows, OF_PROTECTED, strict=True):
            row.append(_in_one_cell(*_figure(rate, found, with_unscored=True)))
    return Section(
        header=header, rows=rows, footnotes=notes, caption=f"Ratios and gaps by {column}"
    )


def between(comparison: ComparisonRecord) -> Iterator[Section]:
    first = next(iter(comparison.models.values()))
    for column in first.fairness:
        rows = [
            [model, *(_in_one_cell(*_figure(x, own)) for x in OF_PROTECTED)]
            for model, own in ((x, each.fairness[column]) for x, each in comparison.models.items())
        ]
        header = [f"Across {column}", *(figure.title for figure in OF_PROTECTED.values())]
        note = "Each model has its own cut; the models are not tested against each other."
        yield Section(header=header, rows=rows, footnotes=[note, of_scored(first), _LIMITS])


def by_group(report: ReportRecord, column: str | None, rate: str, most: int) -> Ranges:
    if not report.fairness:
        raise lacking("chart of groups", "the report has none", "Name a column with --protected.")
    name = same_name(next(iter(report.fairness)) if column is None else column, report.fairness)
    if name is None or rate not in RATES:
        typed, known = (column or "", report.fairness) if name is None else (rate, RATES)
        raise InputError(
            f"The report has no rates for {quoted(typed)}.",
            fix=f"{suggest(typed, known)}It has {listed([*map(quoted, known)], 8)}.",
        )
    found, rows = report.fairness[name], []
    for label in _shown(found, [rate], most):
        own = found.groups[label]
        value, interval, _ = figures(getattr(own, rate), share=True)
        rows.append(
            Range(label, getattr(own, rate), value or "none", interval, plural(own.rows, "row"))
        )
    clear = "more than" if rate in found.clear else "no more than"
    tested = rate in TESTED_RATES and len(_values(found, rate)) > 1
    return Ranges(
        f"{RATES[rate]} by {name}",
        joined(
            _range_of(found, rate), f"The groups differ by {clear} chance could explain." * tested
        ),
        spanning(RATES[rate], [0, *reach_of(row.estimate for row in rows)], share=True),
        rows,
        note=joined(
            f"Shown: {most} of {whole(len(found.groups))} groups." * (len(found.groups) > most),
            at_the_cut(report, "recall"),
            joined(_of_unscored(found), _LIMITS) * (rate == TESTED_RATES[0]),
        ),
    )

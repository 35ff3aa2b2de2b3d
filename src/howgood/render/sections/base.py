"""A section, and the pieces that reports and comparisons share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from howgood.engine.catalog import METRICS, unit_of
from howgood.records import (
    ComparisonRecord,
    Decision,
    Disagreement,
    Document,
    Estimate,
    Miss,
    ReportRecord,
    Result,
)
from howgood.wording import apart, figures, listed, number, percent, plural, quoted, whole


@dataclass(frozen=True)
class Section:
    """Users' text is as they gave it: each renderer makes it safe for its own medium."""

    title: str = ""
    lines: Sequence[str] = ()
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    text_columns: int = 1
    """How many of the first columns hold text; the rest hold numbers."""
    footnotes: Sequence[str] = ()
    warning: bool = False
    caption: str = ""
    """A table's name on the page, where that is not its title or first header."""
    marked: Sequence[int] = ()
    """The rows to stress."""
    kind: Literal["plain", "decision", "ranking", "drawn"] = "plain"
    """The page has places of its own for a decision and a ranking, and a chart for the drawn."""

    def __post_init__(self) -> None:
        """A note that does not apply is given as empty text."""
        object.__setattr__(self, "footnotes", [*filter(None, self.footnotes)])


def reports_in(result: Result) -> dict[str, ReportRecord]:
    return {"": result} if isinstance(result, ReportRecord) else result.models


def assumptions(result: Document) -> str:
    """The task, the positive class and the rows: always shown."""
    rows = result.rows
    task = result.task.capitalize()
    if result.positive is not None:
        task += f", positive class {quoted(result.positive)}"
    used = plural(rows.used, "row") + ", weighted" * rows.weighted
    if rows.units and rows.units != rows.used:
        used += f", of {unit_of(result).counted(rows.units)}"
    if rows.groups:
        used += f", in {plural(rows.groups, 'group')}"
    if rows.left_out:
        causes = [f"{whole(count)} with {cause}" for cause, count in rows.left_out_by_cause.items()]
        used += f"; left out {listed(causes) or whole(rows.left_out)}"
    return f"{task}. {used}."


def interval_heading(result: Document) -> str:
    return f"{percent(result.confidence, 4, trim=True)} interval"


def cells(name: str, estimate: Estimate) -> list[str]:
    value, interval, baseline = figures(estimate, share=METRICS[name].share)
    return [value or "none", interval, baseline]


def with_interval(name: str, estimate: Estimate) -> str:
    """For a table without the baseline, where digits that only it calls for would puzzle."""
    value, interval, _ = cells(name, replace(estimate, baseline=None))
    return f"{value} ({interval})" if interval else value


def cut_in_words(decision: Decision) -> str:
    tied = f" The next {whole(decision.tied_at_cut)} rows are tied and do not all fit."
    return decision.description + tied * bool(decision.tied_at_cut)


def amount(value: float, weighted: bool) -> str:
    return number(value) if weighted else whole(value)


def worst_rows(
    report: ReportRecord, title: str, error: str, text_columns: int
) -> Iterator[Section]:
    def row(miss: Miss) -> list[str]:
        if isinstance(miss.truth, str) or isinstance(miss.prediction, str):
            # The worst of these are all nearly 1.
            size = "" if miss.error is None else apart(miss.error, -1, 1)[0]
            return [miss.id, str(miss.truth), str(miss.prediction), size]
        size = "" if miss.error is None else number(miss.error)
        return [miss.id, *apart(miss.truth, miss.prediction), size]

    if rows := [*map(row, report.misses)]:
        header = ["Id", "Truth", "Predicted", error]
        yield Section(title, header=header, rows=rows, text_columns=text_columns)


def differing_rows(comparison: ComparisonRecord, most: int | None, note: str) -> Iterator[Section]:
    """`note` says what the models' outputs are."""

    def row(found: Disagreement) -> list[str]:
        if found.truth == "":
            return [found.id, *apart(*found.outputs.values())]
        if isinstance(found.truth, str):
            return [found.id, found.truth, *apart(*found.outputs.values())]
        return [found.id, *apart(found.truth, *found.outputs.values())]

    if found := comparison.disagreements[:most]:
        units, has_truth = unit_of(comparison).many.capitalize(), found[0].truth != ""
        yield Section(
            f"{units} where the {'two leading ' * (len(comparison.models) > 2)}models differ most",
            header=["Id", *["Truth"] * has_truth, *map(quoted, found[0].outputs)],
            rows=[*map(row, found)],
            text_columns=1 + (has_truth and isinstance(found[0].truth, str)),
            footnotes=[note],
        )

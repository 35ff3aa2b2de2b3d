"""A section, and the pieces that reports and comparisons share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from howgood.engine.catalog import METRICS
from howgood.records import Estimate, Level, ReportRecord, Result
from howgood.wording import figures, listed, number, plural, quoted, whole

LEVELS: dict[Level, str] = {
    "beats_baseline": "Beats the baseline",
    "inconclusive": "Inconclusive",
    "no_better": "No better than the baseline",
    "untrustworthy": "Untrustworthy",
}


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
    kind: Literal["plain", "decision", "confusion"] = "plain"
    """The page has places of its own for the last two."""


def level_text(result: Result) -> str:
    verdict = result.verdict
    if verdict.level == "untrustworthy":
        return LEVELS[verdict.level]
    if not isinstance(result, ReportRecord):
        return f"Winner: {quoted(verdict.winner)}" if verdict.winner else "No clear winner"
    if verdict.level != "beats_baseline":
        return LEVELS[verdict.level]
    beats = "Barely beats" if verdict.barely else "Beats"
    if "baseline" in result.options and verdict.lead_metric not in result.against:
        return f"{beats} the usual baseline; not set against yours"
    return f"{beats} the baseline"


def assumptions(result: Result) -> str:
    """The task, the positive class and the rows: always shown."""
    rows = result.rows
    task = result.task.capitalize()
    if result.positive is not None:
        task += f", positive class {quoted(result.positive)}"
    used = plural(rows.used, "row") + ", weighted" * rows.weighted
    if rows.groups:
        used += f", in {plural(rows.groups, 'group')}"
    if rows.left_out:
        causes = [f"{whole(count)} with {cause}" for cause, count in rows.left_out_by_cause.items()]
        used += f"; left out {listed(causes) or whole(rows.left_out)}"
    return f"{task}. {used}."


def interval_heading(result: Result) -> str:
    return f"{100 * result.confidence:g}% interval"


def cells(name: str, estimate: Estimate) -> list[str]:
    value, interval, baseline = figures(estimate, share=METRICS[name].share)
    return [value or "none", interval, baseline]


def with_interval(name: str, estimate: Estimate) -> str:
    value, interval, _ = cells(name, estimate)
    return f"{value} ({interval})" if interval else value


def amount(value: float, weighted: bool) -> str:
    return number(value) if weighted else whole(value)


def worst_rows(
    report: ReportRecord, title: str, error: str, text_columns: int
) -> Iterator[Section]:
    def shown(value: float | str | None) -> str:
        return "" if value is None else value if isinstance(value, str) else number(value)

    if rows := [[m.id, shown(m.truth), shown(m.prediction), shown(m.error)] for m in report.misses]:
        header = ["Id", "Truth", "Predicted", error]
        yield Section(title, header=header, rows=rows, text_columns=text_columns)

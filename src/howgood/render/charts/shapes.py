"""The three kinds of chart. Users' text is as they gave it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from howgood.errors import InputError
from howgood.records import Estimate
from howgood.render.charts.axes import Axis
from howgood.render.room import clipped, clipped_apart

GUIDE = -1
"""The series of whatever is there for reference. Models count from 0."""
SERIES = 6
"""How many series can be told apart by both colour and dashes."""
_STEPS = 60
_LABEL = 40


@dataclass(frozen=True)
class Line:
    label: str
    points: Sequence[tuple[float, float]]
    series: int = 0


class Dot(NamedTuple):
    x: float
    y: float
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Dots:
    label: str
    points: Sequence[Dot]
    series: int = 0


class Box(NamedTuple):
    left: float
    right: float
    bottom: float
    top: float
    opacity: float = 0.6


@dataclass(frozen=True)
class Boxes:
    label: str
    boxes: Sequence[Box]
    series: int = 0


Mark: TypeAlias = Line | Dots | Boxes


@dataclass(frozen=True)
class Graph:
    """Marks on two axes, drawn in order. A mark without a label stays out of the legend."""

    title: str
    sentence: str
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    note: str = ""

    def traced(self, line: Line) -> list[tuple[float, float]]:
        """A line's points within the axes. What is straight between two bends on a log scale."""
        x, y, points = self.x, self.y, [*line.points]
        if (x.scale, y.scale) != ("linear", "linear"):
            steps, points = [x.value_at(i / _STEPS) for i in range(_STEPS + 1)], points[:1]
            for (x0, y0), (x1, y1) in pairwise(line.points):
                inside = sorted(
                    (at for at in steps if min(x0, x1) < at < max(x0, x1)), reverse=x1 < x0
                )
                points += [(at, y0 + (y1 - y0) * (at - x0) / (x1 - x0)) for at in inside]
                points.append((x1, y1))
        return [(x.within(a), y.within(b)) for a, b in points]


class Range(NamedTuple):
    """One estimate, with its value and its interval as text."""

    label: str
    estimate: Estimate
    value: str
    interval: str = ""
    tag: str = ""
    weak: bool = False


@dataclass(frozen=True)
class Ranges:
    """Estimates one under another on one scale, as dots or as bars from 0."""

    title: str
    sentence: str
    axis: Axis
    rows: Sequence[Range]
    bars: bool = False
    baseline: str = "Baseline"
    note: str = ""


class Cell(NamedTuple):
    """`share` is the cell's part of its row."""

    amount: str
    share: float
    text: str


@dataclass(frozen=True)
class Matrix:
    """Rows are the truth, and the first columns are the same classes.

    A `dense` matrix has no room for counts, and shows percentages.
    """

    title: str
    sentence: str
    truths: Sequence[str]
    predictions: Sequence[str]
    cells: Sequence[Sequence[Cell]]
    dense: bool
    note: str = ""
    outcomes: Sequence[Sequence[str]] = ()
    """What each cell is called, where one class is positive."""


Chart: TypeAlias = Graph | Ranges | Matrix


def fitted(chart: Chart) -> Chart:
    """With its long labels shortened, yet still different from one another."""
    if isinstance(chart, Ranges):
        short = clipped_apart([row.label for row in chart.rows], 2 * _LABEL)
        return replace(chart, rows=[row._replace(label=short[row.label]) for row in chart.rows])
    if isinstance(chart, Graph):
        short = clipped_apart(
            [x.label for x in chart.marks if x.label and x.series != GUIDE], _LABEL
        )
        marks = [
            replace(x, label=short.get(x.label, clipped(x.label, _LABEL))) for x in chart.marks
        ]
        return replace(chart, marks=marks)
    return chart


def lacking(chart: str, why: str, fix: str = "") -> InputError:
    return InputError(f"There is no {chart}: {why}.", fix=fix)

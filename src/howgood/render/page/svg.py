"""Coordinates and sizes for the page's charts.

Text and dots are placed in percentages and keep their size at any width. Lines and boxes lie in
a 1000 by 1000 drawing that stretches.
"""

import math
from collections.abc import Sequence

from howgood.render.charts.axes import Axis
from howgood.render.charts.shapes import Box, Chart, Graph, Line, Matrix

_SIDE = 1000
_WIDTHS = {"small": 250, "medium": 400, "large": 680}
"""The least width of a chart, in pixels, at each size that page.css knows."""
_LETTER = 7.7  # a digit of DejaVu Sans, the widest of the likely fonts
_LEFT_OF_ANCHOR = {"start": 0.0, "middle": 0.5, "end": 1.0}


def across(axis: Axis, value: float) -> str:
    return f"{round(100 * axis.place(value), 1):g}%"


def down(axis: Axis, value: float) -> str:
    return f"{round(100 - 100 * axis.place(value), 1):g}%"


def _point(graph: Graph, x: float, y: float) -> tuple[int, int]:
    return round(_SIDE * graph.x.place(x)), round(_SIDE * (1 - graph.y.place(y)))


def path(graph: Graph, line: Line) -> str:
    """Points that add nothing to a level or upright run are dropped."""
    kept: list[tuple[int, int]] = []
    for point in (_point(graph, x, y) for x, y in graph.traced(line)):
        if len(kept) > 1 and _on_the_way(kept[-2], kept[-1], point):
            kept.pop()
        kept.append(point)
    # A lone point needs a step of no length to be drawn at all.
    return "M" + " ".join(f"{x},{y}" for x, y in kept) + "h0" if kept else ""


def _on_the_way(a: tuple[int, int], b: tuple[int, int], c: tuple[int, int]) -> bool:
    straight = a[0] == b[0] == c[0] or a[1] == b[1] == c[1]
    return a == b or (straight and min(a, c) <= b <= max(a, c))


def layers(graph: Graph, boxes: Sequence[Box]) -> dict[float, str]:
    """One path for each opacity, which is far smaller than an element for each box."""
    found: dict[float, str] = {}
    for box in boxes:
        left, top = _point(graph, box.left, box.top)
        right, bottom = _point(graph, box.right, box.bottom)
        opacity = round(box.opacity * 20) / 20
        found[opacity] = found.get(opacity, "") + f"M{left},{top}H{right}V{bottom}H{left}z"
    return found


def gutter(axis: Axis) -> int:
    """The room, in characters, that an upright axis's labels need."""
    return max(len(text) for _, text in axis.ticks) + 2


def anchor(axis: Axis, value: float) -> str:
    """A long label at either end turns inwards, so that it stays on the page."""
    place = axis.place(value)
    long = max(len(text) for _, text in axis.ticks) > 7
    return "middle" if not long or 0.15 < place < 0.85 else "start" if place < 0.5 else "end"


def spaced(graph: Graph) -> list[tuple[float, str, str]]:
    """Each tick along the foot, with a class for every size of chart that has no room for it."""
    axis, beside = graph.x, _LETTER * gutter(graph.y)
    fitting = {size: _fitting(axis, pixels - beside) for size, pixels in _WIDTHS.items()}
    return [
        (at, text, " ".join(f"not-{size}" for size, kept in fitting.items() if at not in kept))
        for at, text in axis.ticks
    ]


def _fitting(axis: Axis, pixels: float) -> set[float]:
    kept, taken = set(), -math.inf
    for at, text in axis.ticks:
        width = _LETTER * len(text)
        left = pixels * axis.place(at) - width * _LEFT_OF_ANCHOR[anchor(axis, at)]
        if left >= taken + _LETTER:
            kept.add(at)
            taken = left + width
    return kept


def few_ticks(axis: Axis) -> list[tuple[float, str]]:
    """The ends and 0, for a scale that may be narrow. An end gives way to a 0 that is near it."""
    first, last = axis.ticks[0], axis.ticks[-1]
    zero = [tick for tick in axis.ticks[1:-1] if tick[0] == 0]
    if zero and not 0.3 < axis.place(0) < 0.7:
        return [*zero, last] if axis.place(0) < 0.5 else [first, *zero]
    # Between labels as long as "0.05 higher" there is no room for it.
    return [first, *zero * (len(last[1]) < 9), last]


def widths(charts: Sequence[Chart], all_wide: bool) -> list[str]:
    """Charts stand two abreast. A large matrix takes a whole row, and so does an odd one out."""
    found = ["wide" * (all_wide or (isinstance(c, Matrix) and len(c.truths) > 6)) for c in charts]
    if found.count("") % 2:
        found[-1] = "wide aside" if isinstance(charts[-1], Graph) else "wide"
    return found


def shade(share: float) -> int:
    """One of six steps; 0 only for an empty cell. explorer.js does the same."""
    return sum(share > step for step in (0, 0.05, 0.2, 0.5, 0.8))

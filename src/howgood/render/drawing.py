"""Draw a chart's description with Matplotlib, in the user's own style and colour cycle."""

import textwrap
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis as Scale
from matplotlib.axis import XAxis
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.ticker import Formatter, MaxNLocator, NullLocator

from howgood.render.charts.axes import Axis, tick_labels
from howgood.render.charts.shapes import (
    GUIDE,
    Boxes,
    Chart,
    Dots,
    Graph,
    Line,
    Matrix,
    Range,
    Ranges,
    fitted,
)
from howgood.render.room import clipped
from howgood.wording import isolated

# Without these, "$5 to $10" would be set as mathematics.
_AS_TYPED: dict[str, Any] = {"parse_math": False, "usetex": False}
_DASHES: list[Any] = ["-", (0, (5, 2)), (0, (1, 1.5)), (0, (6, 2, 1, 2)), (0, (9, 3)), (0, (3, 3))]
_GREY = "0.5"
_LABELLED = "howgood-legend"


def _fenced(text: str) -> str:
    """With left-to-right marks alone: Matplotlib before 3.11 draws an isolate as a box."""
    return isolated(text).replace("\u2068", "").replace("\u2069", "")


def draw(chart: Chart, ax: Axes | None) -> Axes:
    chart = fitted(chart)
    if ax is None:
        from matplotlib import pyplot  # only now, because it chooses a backend

        _, ax = pyplot.subplots(figsize=_size(chart), layout="constrained")
    if isinstance(chart, Graph):
        _graph(chart, ax)
    elif isinstance(chart, Ranges):
        _ranges(chart, ax)
    else:
        _matrix(chart, ax)
    ax.set_title(_fenced(clipped(chart.title, 60)), **_AS_TYPED)
    if chart.note:  # it may say what was left out, so it travels with the picture
        ax.annotate(
            _fenced(textwrap.fill(clipped(chart.note, 400), 70)), (0.5, 0), (0, -4),
            xycoords=ax.xaxis.label, textcoords="offset points", ha="center", va="top",
            fontsize="small", color=_GREY, **_AS_TYPED,
        )  # fmt: skip
    return ax


def _size(chart: Chart) -> tuple[float, float]:
    if isinstance(chart, Ranges):
        return 7.0, 2.3 + sum(0.28 + 0.16 * _row_label(x).count("\n") for x in chart.rows)
    if isinstance(chart, Matrix):
        cell = 0.2 if chart.dense else 0.5
        across, down = (max(4.5, 2.5 + cell * len(x)) for x in (chart.predictions, chart.truths))
        return across + 0.5, down
    return 6.0, 4.8


class _InOurNotation(Formatter):
    def __init__(self, *, share: bool) -> None:
        self.share = share

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.format_ticks([x])[0]

    def format_ticks(self, values: list[float]) -> list[str]:
        return tick_labels([*map(float, values)], share=self.share)


def _scale(scale: Scale, axis: Axis) -> None:
    scale.set_label_text(axis.title, **_AS_TYPED)
    if axis.worded:
        places, labels = zip(*axis.ticks, strict=True)
        long = isinstance(scale, XAxis) and sum(map(len, labels)) > 30
        turned: dict[str, Any] = {"rotation": 45, "ha": "right"} if long else {}
        scale.set_ticks(places, labels, **turned, **_AS_TYPED)
        scale.set_minor_locator(NullLocator())
    else:
        scale.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        scale.set_major_formatter(_InOurNotation(share=axis.share))


def _limits(axis: Axis) -> tuple[float, float]:
    return axis.value_at(-0.02), axis.value_at(1.02)


def _label(artist: Artist, label: str) -> None:
    if label:
        artist.set(label=_fenced(label), gid=_LABELLED)


def _legend(ax: Axes, **placing: Any) -> None:
    """Ours and the user's own entries. Matplotlib alone would drop a model named `_new`."""
    entries = dict(zip(*reversed(ax.get_legend_handles_labels()), strict=True))
    entries |= {str(a.get_label()): a for a in ax.get_children() if a.get_gid() == _LABELLED}
    if entries:
        legend = ax.legend(list(entries.values()), ["-"] * len(entries), **placing)
        for text, label in zip(legend.get_texts(), entries, strict=True):
            text.set_text(label)
            if entries[label].get_gid() == _LABELLED:
                text.set(**_AS_TYPED)


def _graph(graph: Graph, ax: Axes) -> None:
    colours: dict[int, Any] = {GUIDE: _GREY}

    def plot(mark: Line | Dots, **style: Any) -> None:
        points = graph.traced(mark) if isinstance(mark, Line) else mark.points
        x, y = [graph.x.within(p[0]) for p in points], [graph.y.within(p[1]) for p in points]
        (line,) = ax.plot(x, y, color=colours.get(mark.series), **style)
        colours[mark.series] = line.get_color()
        _label(line, mark.label)

    for mark in graph.marks:
        if isinstance(mark, Boxes):
            colour = colours.get(mark.series, "C0")
            boxes = PolyCollection(
                [[(a, c), (b, c), (b, d), (a, d)] for a, b, c, d, _ in mark.boxes],
                facecolors=[to_rgba(colour, box.opacity) for box in mark.boxes],
                linewidths=0,
            )
            _label(ax.add_collection(boxes), mark.label)
        elif isinstance(mark, Dots):
            plot(mark, linestyle="none", marker="o")
            for x, _, low, high in mark.points:
                if low is not None and high is not None:
                    ends = graph.y.within(low), graph.y.within(high)
                    ax.vlines(graph.x.within(x), *ends, color=colours[mark.series], linewidth=1)
        elif mark.series == GUIDE:
            plot(mark, linestyle=(0, (3, 3)), linewidth=1, marker="_" * (len(mark.points) == 1))
        else:
            plot(mark, linestyle=_DASHES[mark.series], marker="." * (len(mark.points) == 1))
    ax.set(xscale=graph.x.scale, yscale=graph.y.scale)
    ax.set(xlim=_limits(graph.x), ylim=_limits(graph.y))
    _scale(ax.xaxis, graph.x)
    _scale(ax.yaxis, graph.y)
    _legend(ax, fontsize="small")


def _row_label(row: Range) -> str:
    label = row.label + f" ({row.tag})" * bool(row.tag)
    label += ": no value" * (row.estimate.value is None)
    return "\n".join(map(_fenced, textwrap.wrap(label, 50)))


def _ranges(chart: Ranges, ax: Axes) -> None:
    estimates = list(enumerate(row.estimate for row in chart.rows))
    values = {i: e.value for i, e in estimates if e.value is not None}
    if chart.bars:
        ax.barh(list(values), list(values.values()), height=0.6, color="C0", alpha=0.5)
    else:
        ax.plot(list(values.values()), list(values), "o", color="C0", zorder=3)
    for i, estimate in estimates:
        if estimate.low is not None and estimate.high is not None:
            ax.hlines(i, estimate.low, estimate.high, color="C0")
    if baselines := {i: e.baseline for i, e in estimates if e.baseline is not None}:
        (ticks,) = ax.plot([*baselines.values()], [*baselines], "|", color=_GREY, ms=14, mew=2)
        _label(ticks, chart.baseline)
    labels = [*map(_row_label, chart.rows)]
    ax.set_yticks(range(len(labels)), labels, **_AS_TYPED)
    # The spare line at the top is for the legend.
    ax.set(xlim=_limits(chart.axis), ylim=(len(labels) - 0.4, -1.5 if baselines else -0.6))
    _scale(ax.xaxis, chart.axis)
    _legend(ax, fontsize="small", loc="upper right", borderaxespad=0.2)


def _matrix(matrix: Matrix, ax: Axes) -> None:
    shares = [[cell.share for cell in row] for row in matrix.cells]
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    size = "x-small" if matrix.dense else "medium"
    for i, row in enumerate(matrix.cells):
        for j, cell in enumerate(row):
            if cell.text:
                colour = "white" if cell.share > 0.6 else "black"
                ax.text(
                    j, i, cell.text, ha="center", va="center", color=colour, fontsize=size,
                    in_layout=False,
                )  # fmt: skip
    truths, guesses = [*map(_fenced, matrix.truths)], [*map(_fenced, matrix.predictions)]
    turned = 90 if len(guesses) * max(map(len, guesses)) > 36 else 0
    ax.set_xticks(range(len(guesses)), guesses, rotation=turned, fontsize=size, **_AS_TYPED)
    ax.set_yticks(range(len(truths)), truths, fontsize=size, **_AS_TYPED)
    ax.set(xlabel="Predicted", ylabel="Truth")
    ax.grid(False)

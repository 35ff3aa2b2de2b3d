"""Draw a chart's description with Matplotlib, in the user's own style and colour cycle."""

import textwrap
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis as Scale
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.ticker import MaxNLocator

from howgood.render.charts.axes import Axis
from howgood.render.charts.shapes import GUIDE, Boxes, Chart, Dots, Graph, Line, Matrix, Ranges
from howgood.render.room import clipped

# Without these, "$5 to $10" would be set as mathematics.
_AS_TYPED: dict[str, Any] = {"parse_math": False, "usetex": False}
_DASHES: list[Any] = ["-", (0, (5, 2)), (0, (1, 1.5)), (0, (6, 2, 1, 2)), (0, (9, 3)), (0, (3, 3))]
_GREY = "0.5"
_LABELLED = "howgood-legend"
_LABEL = 40


def draw(chart: Chart, ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot  # only now, because it chooses a backend

        _, ax = pyplot.subplots(figsize=_size(chart), layout="constrained")
    if isinstance(chart, Graph):
        _graph(chart, ax)
    elif isinstance(chart, Ranges):
        _ranges(chart, ax)
    else:
        _matrix(chart, ax)
    ax.set_title(clipped(chart.title, 60), **_AS_TYPED)
    if chart.note:  # it may say what was left out, so it travels with the picture
        ax.annotate(
            textwrap.fill(clipped(chart.note, 400), 70), (0.5, 0), (0, -4),
            xycoords=ax.xaxis.label, textcoords="offset points", ha="center", va="top",
            fontsize="small", color=_GREY, **_AS_TYPED,
        )  # fmt: skip
    return ax


def _size(chart: Chart) -> tuple[float, float]:
    if isinstance(chart, Ranges):
        return 7.0, 2.3 + 0.28 * len(chart.rows)
    if isinstance(chart, Matrix):
        side = max(4.5, 2.5 + len(chart.truths) * (0.2 if chart.dense else 0.5))
        return side + 0.5, side
    return 6.0, 4.8


def _scale(scale: Scale, axis: Axis) -> None:
    scale.set_label_text(axis.title, **_AS_TYPED)
    if axis.named:
        places, labels = zip(*axis.ticks, strict=True)
        scale.set_ticks(places, labels, rotation=45, ha="right", **_AS_TYPED)
        return
    scale.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    if axis.share:
        scale.set_major_formatter(lambda share, _: f"{round(100 * share, 10):g}%")


def _limits(axis: Axis) -> tuple[float, float]:
    margin = (axis.high - axis.low) / 50
    return axis.low - margin, axis.high + margin


def _label(artist: Artist, label: str) -> None:
    if label:
        artist.set(label=clipped(label, _LABEL), gid=_LABELLED)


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
        x, y = [point[0] for point in mark.points], [point[1] for point in mark.points]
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
                    ax.vlines(x, low, high, color=colours[mark.series], linewidth=1)
        elif mark.series == GUIDE:
            plot(mark, linestyle=(0, (3, 3)), linewidth=1)
        else:
            plot(mark, linestyle=_DASHES[mark.series], marker="." * (len(mark.points) == 1))
    ax.set(xlim=_limits(graph.x), ylim=_limits(graph.y))
    _scale(ax.xaxis, graph.x)
    _scale(ax.yaxis, graph.y)
    _legend(ax, fontsize="small")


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
    labels = [
        clipped(row.label, _LABEL)
        + f" ({row.tag})" * bool(row.tag)
        + ": no value" * (row.estimate.value is None)
        for row in chart.rows
    ]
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
    truths = [clipped(label, 24) for label in matrix.truths]
    guesses = [clipped(label, 24) for label in matrix.predictions]
    turned = 90 if len(guesses) * max(map(len, guesses)) > 36 else 0
    ax.set_xticks(range(len(guesses)), guesses, rotation=turned, fontsize=size, **_AS_TYPED)
    ax.set_yticks(range(len(truths)), truths, fontsize=size, **_AS_TYPED)
    ax.set(xlabel="Predicted", ylabel="Truth")
    ax.grid(False)

"""How the units' own values are spread, and how that is shown."""

from collections.abc import Mapping

import numpy as np

from howgood.data.blocks import Column, row_weight
from howgood.data.dataset import Dataset
from howgood.engine.catalog import METRICS, unit_of
from howgood.records import Estimate, Histogram, ReportRecord
from howgood.render.charts.axes import shares, spanning
from howgood.render.charts.shapes import Box, Boxes, Graph, Ranges, lacking
from howgood.render.charts.words import by_weight, ranged
from howgood.stats.measure import Bounds
from howgood.wording import likely, number, percent, quoted

_BINS = 10
_UNITS = "units"


def histogram_of(data: Dataset, values: Column, ends: Bounds) -> Histogram | None:
    low, high = ends
    if not 0 < high - low < np.inf:
        return None

    def bins(found: np.ndarray) -> np.ndarray:
        # A value on an edge, such as 0.3, belongs above it whatever its rounding.
        places = np.floor((found - low) / (high - low) * _BINS + 1e-9)
        return np.asarray(places.clip(0, _BINS - 1), np.intp)

    counts = data.summed(lambda block: np.bincount(bins(values(block)), row_weight(block), _BINS))
    edges = tuple(float(f"{edge:.12g}") for edge in np.linspace(low, high, _BINS + 1))
    return Histogram(edges=edges, counts={_UNITS: tuple(map(float, counts))})


def histogram(report: ReportRecord, found: Histogram | None, measured: str, share: bool) -> Graph:
    unit = unit_of(report)
    if found is None:
        raise lacking(f"chart of the {unit.many}", "it needs a full report, on values that differ")
    edges, counts = found.edges, found.counts[_UNITS]
    heights = [count / sum(counts) for count in counts]
    boxes = [Box(a, b, 0, top) for a, b, top in zip(edges, edges[1:], heights, strict=False) if top]
    low, high = (percent(x) if share else number(x) for x in (edges[1], edges[-2]))
    return Graph(
        f"{measured} of each {unit.one}",
        f"{percent(heights[0])} of the {unit.many} score under {low}, and {percent(heights[-1])} "
        f"score {high} or more.",
        spanning(measured, [edges[0], edges[-1]], share=share),
        spanning(f"Share of the {unit.many}", [0, *heights], share=True),
        [Boxes(unit.many.capitalize(), boxes)],
        by_weight(report),
    )


def rising(title: str, found: Mapping[str, Estimate]) -> Ranges:
    """One family of metrics, such as recall@K, as K grows."""
    if len(found) < 2:
        raise lacking(f"chart {quoted(title)}", "it needs a full report, and more than one K")
    first, *_, last = found
    low, high = (likely(found[name], share=True) for name in (first, last))
    sentence = f"{METRICS[first].title} is {low}, and {METRICS[last].spoken} is {high}."
    rows = [ranged(METRICS[name].title, METRICS[name], each) for name, each in found.items()]
    return Ranges(title, sentence, shares(title), rows)

"""The median of a per-row loss, beside that of a baseline's loss."""

import math

import numpy as np

from howgood.data.blocks import Array, Block
from howgood.data.dataset import Dataset
from howgood.stats.cells import Together, tally_cells
from howgood.stats.gains import correlation, paired_by_ends
from howgood.stats.intervals import critical
from howgood.stats.measure import Bounds, Measure, point
from howgood.stats.quantiles import Quantiles
from howgood.stats.streaks import Variance

_ABOVE = np.array([[0.0, 0.0, 1.0, 1.0], [0.0, 1.0, 0.0, 1.0]])
"""For the model and for the baseline, the cells where its loss is above its median."""


def paired_medians(data: Dataset, first: Quantiles, second: Quantiles) -> Measure:
    both, ours, theirs, size = [first, second], first.values, second.values, data.size
    medians = [each.median() for each in both]
    if not all(map(math.isfinite, medians)):
        return point(medians[0], point(medians[1]))

    def cell(block: Block) -> Array:
        found: Array = (ours(block) > medians[0]).view(np.uint8)
        if theirs is ours:
            return found * np.uint8(3)
        found += found
        found += (theirs(block) > medians[1]).view(np.uint8)
        return found

    cells, together = tally_cells(data, cell, 4), Together.of(data, cell, 4)
    slopes = (_ABOVE - (_ABOVE @ cells.weight)[:, None] / size.weight) / size.weight
    own, other, apart = (
        together.variance(x, cells.square) for x in (*slopes, slopes[0] - slopes[1])
    )
    found, baseline = map(_of_median, both, medians, (own, other))
    return paired_by_ends(found, baseline, lambda: correlation(own.value, other.value, apart.value))


def _of_median(quantiles: Quantiles, median: float, of_share: Variance) -> Measure:
    """Woodruff's interval: the quantiles at the ends of an interval for the share below."""
    data, size, values = quantiles.data, quantiles.data.size, quantiles.values
    variance = 0.25 * size.square / size.weight**2
    variance = max(variance, of_share.value) if data.dependent else variance

    def interval(level: float) -> Bounds | None:
        reach = critical(level, of_share.degrees) * math.sqrt(variance)
        if reach >= 0.5 or not size.varies:
            return None
        half_row = 2 * variance
        low, high = quantiles.at([0.5 - reach + half_row, min(0.5 + reach + half_row, 1.0)])
        return low, high

    measure = point(median)._replace(interval=interval)
    ends = measure.bounds(0.95)
    if ends is None:
        return measure
    # The interval's width shows how thinly the losses lie about their median.
    sparsity = (ends[1] - ends[0]) / (2 * critical(0.95, of_share.degrees) * math.sqrt(variance))
    scale = sparsity / size.weight
    return measure._replace(
        method=data.method("order statistics"),
        influence=lambda block: ((values(block) > median) - 0.5) * scale,
    )

"""A test of whether bounded votes, one from each row, lean to the positive side."""

import math

from howgood.data.blocks import Block, Column, row_weight, square, total
from howgood.data.dataset import Dataset
from howgood.stats.intervals import critical
from howgood.stats.moments import spread_of

_LEVEL = 0.99


def sign_test(data: Dataset, votes: Column) -> float:
    """The votes' total in standard errors. Dependent rows can only bring it nearer to 0."""

    def of_block(block: Block) -> list[float]:
        found = votes(block)
        return [total(found, row_weight(block)), total(found * found, square(block))]

    margin, variance = data.summed(of_block).tolist()
    if data.dependent:
        mean = margin / data.size.weight
        spread = spread_of(data, lambda block: votes(block) - mean)
        few_units = critical(_LEVEL, spread.degrees) / critical(_LEVEL)
        # A few units that agree do not show that all would, so one more is taken to abstain.
        between = spread.second * data.size.bessel + (margin / data.size.units) ** 2
        variance = max(variance, between * few_units**2)
    return float(margin / math.sqrt(variance)) if variance and data.size.varies else 0.0

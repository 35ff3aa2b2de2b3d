"""Exact order statistics without a sort: a sample brackets them, and one pass finds them."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from howgood.inputs.predictions import Block
from howgood.summaries.blocks import Array, Column, length, mass, row_count, sliced, total
from howgood.summaries.dataset import Dataset

_SMALL = 1 << 15
NUDGE = 1e-12
"""Sums of weights carry rounding error; shares this close count as equal."""

Amount = Callable[[Block], Array | None]


def quantiles(
    data: Dataset, values: Column, shares: Sequence[float], *, weighted: bool = True
) -> list[float]:
    """For each share, the least value with at least that share of the rows at or below it."""
    amount: Amount = mass if weighted else row_count
    whole = data.size.mass if weighted else data.size.rows
    stride = max(1, round(data.stored / (2 * data.stored) ** (2 / 3)))
    if data.stored <= _SMALL:
        sample, reached, margin = np.zeros(1), np.ones(1), 1.0
    else:
        thinned = data.collect(
            lambda block: _within(sliced(block, slice(0, None, stride)), values, amount)
        )
        sample, reached = _merged(thinned)
        reached /= reached[-1]
        margin = 2.5 / math.sqrt(data.stored / stride)

    found: dict[float, float] = {}
    while wanted := sorted(set(shares) - found.keys()):
        for cluster in np.split(wanted, np.flatnonzero(np.diff(wanted) > 2 * margin) + 1):
            first, last = cluster[0] - margin, cluster[-1] + margin
            low = sample[np.searchsorted(reached, first)] if first > 0 else -math.inf
            high = sample[np.searchsorted(reached, last)] if last < 1 else math.inf
            found |= _select(data, values, amount, (low, high), cluster, whole)
        margin *= 4  # an unlucky sample, or a few heavy weights: look more widely
    return [found[share] for share in shares]


def median_shares() -> list[float]:
    """The mean of the quantiles at these shares is the median."""
    return [0.5 - NUDGE, 0.5 + NUDGE]


def _select(
    data: Dataset,
    values: Column,
    amount: Amount,
    bracket: tuple[float, float],
    shares: Array,
    whole: float,
) -> dict[float, float]:
    parts = data.collect(lambda block: _within(block, values, amount, bracket))
    below = sum(part[2] for part in parts)
    distinct, reached = _merged(parts)
    found = {}
    for share in shares.tolist():
        at = int(np.searchsorted(reached, share * whole - below))
        past_low = share * whole > below or below == 0
        if past_low and (at < len(distinct) or bracket[1] == math.inf) and len(distinct):
            found[share] = float(distinct[min(at, len(distinct) - 1)])
    return found


def _within(
    block: Block,
    values: Column,
    amount: Amount,
    bracket: tuple[float, float] = (-math.inf, math.inf),
) -> tuple[Array, Array, float]:
    """The distinct values in the bracket, the amount at each, and the amount below the bracket."""
    found, amounts = values(block), amount(block)
    assert len(found) == length(block)
    under = found < bracket[0]
    inside = np.flatnonzero((found <= bracket[1]) > under)
    if amounts is None:
        distinct, sums = np.unique(found.take(inside), return_counts=True)
    else:
        distinct, index = np.unique(found.take(inside), return_inverse=True)
        sums = np.bincount(index, amounts.take(inside))
    return distinct, sums, total(under, amounts)


def _merged(parts: list[tuple[Array, Array, float]]) -> tuple[Array, Array]:
    """Values in order, and the amount up to and including each."""
    values = np.concatenate([part[0] for part in parts])
    amounts = np.concatenate([part[1] for part in parts]).astype(np.float64)
    if (amounts == 1).all():
        return np.sort(values), np.cumsum(amounts)
    order = np.argsort(values)
    return values[order], np.cumsum(amounts[order])

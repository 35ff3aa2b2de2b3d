"""Each series against its own baseline, and whether a few large ones carry the total."""

import math
from typing import Any, NamedTuple

import numpy as np

from howgood.data.blocks import Array, Block, adder, length, row_weight, times
from howgood.data.dataset import Dataset
from howgood.records import BySeries, Series, Some
from howgood.stats.cells import added_by_code
from howgood.tasks.forecast.tables import names_of, some_of

_FROM_EACH_END = 50
_FEW = 0.2
"""Series carry the total if this share of them, or just one of three or more, holds over half."""
_LEAST_TIMES_THEIR_SHARE = 2.0


class Totals(NamedTuple):
    """For each series, on the rows that have the baseline."""

    present: Array
    rows: Array
    weight: Array
    ours: Array
    theirs: Array


def totals_of(data: Dataset, count: int, ours: str, theirs: str | None, power: int) -> Totals:
    """`ours` and `theirs` are the keys of the forecasts, and `power` that of their errors."""

    def of_block(block: Block) -> tuple[Array, Array]:
        series, weight = block["series"], row_weight(block)
        lowest, highest = int(series.min()), int(series.max())
        if highest - lowest < length(block):
            codes, places = np.arange(lowest, highest + 1), series - lowest
        else:
            codes, places = np.unique(series, return_inverse=True)
        add_up, sums = adder(places, len(codes)), np.zeros((5, len(codes)))
        sums[0] = add_up(None)
        if theirs is None:
            return codes, sums
        errors = [abs(block[key] - block["truth"]) for key in (ours, theirs)]
        lacking = np.flatnonzero(np.isnan(errors[1]))
        sums[1] = sums[0] - np.bincount(places[lacking], minlength=len(codes))
        amounts = [times(each if power == 1 else each * each, weight) for each in errors]
        for row, each in enumerate([weight if weight is None else weight.copy(), *amounts], 2):
            if each is not None:
                each[lacking] = 0
            sums[row] = sums[1] if each is None else add_up(each)
        return codes, sums

    codes, sums = data.fold(of_block, added_by_code)
    return Totals(*(np.bincount(codes, each, count) for each in sums))


class Ranking(NamedTuple):
    record: BySeries
    largest: int
    worst: int
    """Codes of series."""


def ranking_of(totals: Totals, names: Any, power: int) -> Ranking:
    judged = np.flatnonzero((totals.rows > 0) & np.isfinite(totals.ours + totals.theirs))
    ours, theirs = ((x[judged] / totals.weight[judged]) ** (1 / power) for x in totals[3:])
    gains = np.where(theirs > 0, 1 - ours / theirs, np.where(ours > 0, -np.inf, 0.0))
    # Names break ties, so that neither the order of the rows nor rounding does.
    alphabet = np.argsort(np.argsort(names_of(names, judged), kind="stable"))
    order = np.lexsort((alphabet, gains.round(9)))
    sizes = totals.theirs[judged]
    by_size = np.lexsort((alphabet, -(sizes / (sizes.sum() or 1)).round(12)))
    ends = (
        order
        if len(order) <= 2 * _FROM_EACH_END
        else np.r_[order[:_FROM_EACH_END], order[-_FROM_EACH_END:]]
    )
    ranked = tuple(
        Series(
            name=name,
            rows=round(totals.rows[judged[i]]),
            value=float(ours[i]),
            baseline=float(theirs[i]),
            gain=float(gains[i]) if theirs[i] and math.isfinite(gains[i]) else None,
        )
        for i, name in zip(ends.tolist(), names_of(names, judged[ends]), strict=True)
    )
    present = np.flatnonzero(totals.present)
    record = BySeries(
        metric="mae" if power == 1 else "rmse",
        count=len(present),
        judged=len(judged),
        ahead=int(np.count_nonzero(gains > 1e-12)),
        unjudged=some_of(names, np.setdiff1d(present, judged)),
        ranked=ranked,
        **_carrying(totals, judged[by_size], names, power),
    )
    if not len(judged):
        first = int(present[np.argmin(names_of(names, present))])
        return Ranking(record, first, first)
    return Ranking(record, int(judged[by_size[0]]), int(judged[order[0]]))


def _carrying(totals: Totals, by_size: Array, names: Any, power: int) -> dict[str, Any]:
    reached, count = np.cumsum(totals.theirs[by_size]), len(by_size)
    if count < 3 or not reached[-1]:
        return {}
    few = int(np.searchsorted(reached, reached[-1] * (0.5 + 1e-9))) + 1
    share = float(reached[few - 1] / reached[-1])
    if few > max(_FEW * count, 1) or share < _LEAST_TIMES_THEIR_SHARE * few / count:
        return {}
    ours, theirs = (float(each[by_size[few:]].sum()) for each in totals[3:])
    return {
        "largest": Some(count=few, names=tuple(names_of(names, by_size[: min(few, 100)]))),
        "largest_share": share,
        "gain_of_rest": 1 - (ours / theirs) ** (1 / power) if theirs else None,
    }

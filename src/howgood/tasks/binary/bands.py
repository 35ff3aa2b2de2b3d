"""Influences on the areas by band of score, which spares tracing a sort back to its rows.

They serve only to find how much time widens an interval. No value is binned.
"""

import numpy as np

from howgood.data.blocks import Array, Block, Column, column_of
from howgood.data.dataset import Dataset
from howgood.data.local import LocalDataset
from howgood.stats.cells import Together
from howgood.stats.moments import Mean, OfRows, Spread, powers
from howgood.stats.ranking import Ranking
from howgood.tasks.classification.areas import areas_of, with_influences

FEWEST_ROWS = 50_000
_SHARES = (np.arange(1, 16) + 1e-7) / 16


def banded_influences(
    data: Dataset, ranking: Ranking, key: str, count: int
) -> tuple[Dataset, list[Column]]:
    """The rows with their bands under `key`, and the influences on the first `count` areas."""
    by_weight = _SHARES * sum(ranking.whole["weight"])
    by_positives = _SHARES * ranking.whole["weight"][True]
    stops = ranking.stops(weight=by_weight, positives=by_positives)
    reached = (
        np.searchsorted(stops.both("weight"), by_weight),
        np.searchsorted(stops.tp, by_positives),
    )
    at = np.unique(np.concatenate([[0, len(stops.score) - 1], *reached]))
    edges, score = stops.score[at[1:-1]].tolist(), ranking.key

    def of_block(block: Block) -> Array:
        # So few comparisons are quicker than a binary search.
        cells = np.zeros(len(block[score]), np.uint8)
        for edge in edges:
            cells += (block[score] < edge).view(np.uint8)
        cells += cells
        cells += block["truth"].view(np.uint8)
        return cells

    rows, weight = (np.diff(np.array(stops.sides[x])[:, at]).T.ravel() for x in ("rows", "weight"))
    filled = np.flatnonzero(rows)
    bands = {"truth": filled % 2 == 1, "band": -(filled // 2.0), "count": rows[filled]}
    few: Dataset = LocalDataset(
        bands | {"weight": np.maximum(weight[filled] / rows[filled], 1e-100)}
    )
    ranked, names = Ranking(few, "band", column_of("truth"), traceable=True), ["roc", "precision"]
    few = with_influences(few, ranked, areas_of(ranked, with_precision=count > 1), names[:count])

    data = data.derive(lambda block: {key: of_block(block)})
    # One tally serves every use of the influences, unless rows of a band differ in weight.
    by_tick = None if data.weighted else Together.of(data, column_of(key), len(rows)).by_tick

    def influence(name: str) -> Column:
        by_cell, known = np.zeros(len(rows)), None
        (by_cell[filled],) = few.collect(column_of(name))
        if by_tick is not None:
            known = OfRows(Spread(*powers(by_cell, rows)), by_tick @ by_cell)
        return Mean(lambda block: np.take(by_cell, np.asarray(block[key])), 0.0, 1.0, known)

    return data, [*map(influence, names[:count])]

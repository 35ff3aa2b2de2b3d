"""What shows how a result varies, where there are too few stretches of time to do so."""

from collections.abc import Sequence

import numpy as np

from howgood.data.blocks import TICKS, Array, Block
from howgood.data.dataset import Dataset

FEWEST_WINDOWS = 3
"""Stretches of time that do not overlap, each as long as the furthest horizon."""
_MOVING_TOGETHER = 2.5
"""How many times more than by chance the errors at one time lean one way."""


def move_together(rows: Dataset, keys: Sequence[str], series: int) -> bool:
    """By the signs of each model's errors, so that no series counts for more by being large."""

    def leanings(block: Block) -> Array:
        ticks = block.get("tick", np.zeros(len(block["truth"]), np.intp))
        signs = [np.sign(block[key] - block["truth"]) for key in keys]
        return np.array([np.bincount(ticks, each, TICKS) for each in (None, *signs)])

    counts, *sums = rows.summed(leanings)
    # A series' several forecasts of one time may all lean one way.
    by_chance = counts @ np.maximum(counts / series, 1)
    return any(each @ each > _MOVING_TOGETHER * by_chance for each in sums)


def by_series(rows: Dataset) -> Dataset:
    """With the series as the units, in place of the times. The user's own groups stay."""

    def as_groups(block: Block) -> Block:
        return {"group": block["series"], "group_hash": block["series"].astype(np.uint64)}

    rows = rows.only(rows.keys - {"tick", "reach"})
    return rows if rows.grouped else rows.derive(as_groups)

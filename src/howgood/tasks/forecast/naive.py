"""The naive forecasts: what they are called, and which is the one to beat."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple, get_args

import numpy as np

from howgood.data.blocks import Array, Block, dot, length, row_weight
from howgood.data.dataset import Dataset
from howgood.records import NaiveName
from howgood.tasks.forecast.spacing import Step
from howgood.wording import whole

NAMES: tuple[NaiveName, ...] = get_args(NaiveName)
_FEWEST_ROWS = 3
"""On fewer, a naive forecast is the one to beat only if there is no other."""
_LAST_CYCLE = {
    ("month", 12): ("last year's month", "year"),
    ("quarter", 4): ("last year's quarter", "year"),
    ("week", 52): ("last year's week", "year"),
    ("day", 7): ("last week's day", "week"),
    ("hour", 24): ("yesterday's hour", "day"),
    ("hour", 168): ("last week's hour", "week"),
}


def in_words(name: NaiveName, step: Step, season: int | None, furthest: int | None) -> str:
    """Fit to follow "better than". `furthest` is None where no horizon was given."""
    if name == "mean":
        return "predicting the mean of the known values"
    if name == "last_value":
        return f"repeating the {'last known' if furthest else 'previous'} value"
    if (step.unit, season) not in _LAST_CYCLE:
        return f"repeating the last known cycle of {whole(season or 1)} {step.unit}s"
    last, cycle = _LAST_CYCLE[step.unit, season or 1]
    within = (furthest or 1) <= (season or 1)
    return (
        f"repeating {last}" if within else f"repeating that {step.unit} of the last known {cycle}"
    )


class Errors(NamedTuple):
    """The absolute errors of some columns, on the rows that each two of them have."""

    keys: list[str]
    sums: Array
    weights: Array
    rows: list[int]

    def mae(self, key: str, beside: str | None = None) -> float | None:
        at = self.keys.index(key), self.keys.index(beside or key)
        found = float(self.sums[at] / self.weights[at]) if self.weights[at] else np.nan
        return found if np.isfinite(found) else None

    def share_without(self, key: str, other: str) -> float:
        """The share of a column's errors that is in the rows which lack the other."""
        own = self.sums[self.keys.index(key)]
        whole, beside = own[self.keys.index(key)], own[self.keys.index(other)]
        return float(1 - beside / whole) if 0 < whole < np.inf else 0.0

    def rows_with(self, key: str) -> int:
        return self.rows[self.keys.index(key)] if key in self.keys else 0


def errors_of(data: Dataset, keys: Sequence[str]) -> Errors:
    """One pass. A column is NaN where it has no forecast."""

    def of_block(block: Block) -> Array:
        weight, count = row_weight(block), len(keys)
        errors = [abs(block[key] - block["truth"]) for key in keys]
        lacking = [np.flatnonzero(np.isnan(each)) for each in errors]
        for each, at in zip(errors, lacking, strict=True):
            each[at] = 0
        found = np.zeros((3, count, count))
        whole_weight = length(block) if weight is None else weight.sum()
        for i, each in enumerate(errors):
            found[0, i] = each.sum() if weight is None else dot(each, weight)
            found[1:, i] = [[whole_weight], [length(block) - len(lacking[i])]]
            found[1, i] -= len(lacking[i]) if weight is None else weight[lacking[i]].sum()
            for j, at in enumerate(lacking):
                if len(at) and i != j:
                    # Most rows have both, so the few that lack one are taken off.
                    there = ~np.isnan(block[keys[i]][at]) * (1.0 if weight is None else weight[at])
                    found[:2, i, j] -= dot(each[at], there), there.sum()
                    found[2, i, j] -= np.count_nonzero(there)
        return found

    sums, weights, rows = data.summed(of_block)
    counts = [round(each) for each in rows.diagonal().tolist()]
    return Errors([*keys], np.maximum(sums, 0), np.where(rows > 0, weights, 0), counts)


def best_of(
    names: Sequence[NaiveName], errors: Errors, loss: Callable[[NaiveName, NaiveName], float | None]
) -> NaiveName | None:
    """`loss` is that of the first on the rows that both have, since some rows are harder."""

    def better(best: NaiveName, name: NaiveName) -> NaiveName:
        ours, theirs = loss(name, best), loss(best, name)
        if ours is None or theirs is None:
            return max(best, name, key=errors.rows_with)
        return name if ours < theirs - 1e-9 * abs(theirs) else best

    having = [name for name in names if errors.rows_with(name)]
    enough = [name for name in having if errors.rows_with(name) >= _FEWEST_ROWS]
    return reduce(better, enough or having) if having else None

"""Spearman's correlation of the predictions with the truth, with each row's influence on it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from howgood.data.blocks import Array, Block, column_of, length, row_weight, times
from howgood.data.dataset import Dataset
from howgood.data.score_table import Mark, Marks, ScoreTable
from howgood.stats.intervals import critical
from howgood.stats.measure import Bounds, Measure, Undefined, constant, point
from howgood.stats.moments import mean_of, spread_of
from howgood.stats.ranking import Place, Ranking

_TRUTH, _OWN = "rank of the truth", "rank of the prediction"
_TIED, _PULL = ", tied", ", pull"
_OTHER = "other rank"


@dataclass(frozen=True)
class RankCorrelation:
    """A task ranks its rows only if some metric has this estimator."""

    against: str = "a random order"

    def measure(self, summary: Any, bounds: Bounds) -> Measure:
        found: Measure = summary.rank_correlations[summary.key]
        return found


def _ranked(data: Dataset, key: str, name: str, other: str | None) -> tuple[Dataset, int]:
    """Add each row's mid-rank, from -0.5 to 0.5, and the share of the rows that are tied with it.

    Given the `other` column's ranks, also what a row does to their products by lifting the ranks
    above it.
    """
    extra = {_OTHER: lambda b: times(b[other] * 1.0, row_weight(b))} if other else {}
    ranking = Ranking(data, key, lambda b: np.zeros(length(b), bool), extra, traceable=True)

    def marks(table: ScoreTable, place: Place) -> Marks:
        whole = place.whole["weight"][False]

        def halfway(amount: str) -> Array:
            own = table.side(amount, False)
            found: Array = (np.cumsum(own) - own / 2 + place.above[amount][False]) / whole
            return found

        found = {name: 0.5 - halfway("weight"), name + _TIED: table.side("weight", False) / whole}
        found |= {name + _PULL: halfway(_OTHER)} if other else {}
        return {column: Mark(values, np.zeros(0)) for column, values in found.items()}

    return data.mark(ranking.ranges, marks, ranking.places), ranking.distinct


def with_rank_correlation(data: Dataset, key: str, onto: str) -> tuple[Dataset, Measure]:
    """The rows gain the influences, under the key `onto`."""
    kept, chance = data.keys | {onto}, constant(0.0)
    rows, truths = _ranked(data, "truth", "first", None)
    rows, predictions = _ranked(rows, key, _OWN, "first")
    if truths < 2:
        return data, Measure(None, chance, Undefined("the truth is the same in every row"))
    if predictions < 2:
        return data, Measure(None, chance, Undefined("every prediction is the same", "model"))
    rows, weight = _ranked(rows, "truth", _TRUTH, _OWN)[0], data.size.weight
    both = mean_of(rows, lambda block: block[_OWN] * block[_TRUTH]).value
    cubes = {x: _mean_square(rows, x + _TIED) for x in (_OWN, _TRUTH)}
    scale = math.sqrt(_mean_square(rows, _OWN) * _mean_square(rows, _TRUTH))
    value = min(max(both / scale, -1.0), 1.0)

    def influence(block: Block) -> Block:
        found = block[_OWN] * block[_TRUTH] + block[_OWN + _PULL] + block[_TRUTH + _PULL]
        found = (found - 3 * both) / scale
        for name, cube in cubes.items():  # a larger tie leaves the ranks less spread
            found += 1.5 * value * (block[name + _TIED] ** 2 - cube) / (1 - cube)
        return {onto: found / weight}

    data = rows.derive(influence).only(kept)
    return data, _with_interval(point(round(value, 14), chance), data, onto)


def _mean_square(data: Dataset, key: str) -> float:
    return mean_of(data, lambda block: block[key] ** 2).value


def _with_interval(found: Measure, data: Dataset, key: str) -> Measure:
    units, value = data.size.units, found.value or 0.0
    if not data.size.varies or data.size.rows < 5:
        return found
    spread, fewer = spread_of(data, column_of(key)), max(units - 3, 1.0)
    if abs(value) == 1:  # as if one pair were swapped, with Bonett and Wright's variance
        value, error = value * (1 - min(max(12 / units**3, 1e-14), 0.5)), math.sqrt(1.5 / fewer)
    else:
        error = math.sqrt(spread.second * max(units / fewer, 1.0)) / (1 - value * value)

    def interval(level: float) -> Bounds:
        reach = critical(level, spread.degrees) * error
        return math.tanh(math.atanh(value) - reach), math.tanh(math.atanh(value) + reach)

    method = data.method("influence function (Fisher's z)")
    return found._replace(method=method, interval=interval, influence=column_of(key))

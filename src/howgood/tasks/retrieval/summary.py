"""One model's results on some queries."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from howgood.data.blocks import Array, Block, Column, column_of, total
from howgood.data.dataset import Dataset
from howgood.engine.task import Summary, Task
from howgood.stats.measure import Bounds, Measure, Undefined
from howgood.stats.moments import mean_of
from howgood.stats.shares import against, of_share
from howgood.tasks.retrieval.formulas import Lists
from howgood.tasks.retrieval.ranking import DEEPEST, Keys

Formula = Callable[[Lists, float], Array]
_USUAL_DEPTH = 10


@dataclass(frozen=True)
class OfQueries:
    """The mean of a value for each query, from its results down to a depth."""

    name: str
    value: Formula
    at_random: Formula
    depth: float
    against = "a random order of the same results"

    def column(self, keys: Keys, *, other_ties: bool = False) -> Column:
        return lambda block: self.value(Lists.of(block, keys, other_ties=other_ties), self.depth)

    def baseline(self, keys: Keys) -> Column:
        return lambda block: self.at_random(Lists.of(block, keys), self.depth)

    def measure(self, summary: "Queries", bounds: Bounds) -> Measure:
        return summary.measured(*summary.columns(self))

    @property
    def top(self) -> int:
        """How many results are its top ones."""
        return int(min(self.depth, DEEPEST)) if self.depth < np.inf else _USUAL_DEPTH


@dataclass(frozen=True, kw_only=True)
class Queries(Summary):
    keys: Keys

    def columns(self, of: OfQueries) -> tuple[Column, Column]:
        """Each query's value, and that of a random order."""
        value, baseline = _keys_for(self.task, of)
        if value in self.data.keys:
            return column_of(value), column_of(baseline)
        return of.column(self.keys), of.baseline(self.keys)

    def measured(self, values: Column, at_random: Column) -> Measure:
        return against(of_share(self.data, values), mean_of(self.data, at_random), self.data)

    def with_other_ties(self, of: OfQueries) -> Measure:
        found = self.measured(of.column(self.keys, other_ties=True), self.columns(of)[1])
        return found._replace(direction=1)

    def unjudged(self, depth: int) -> Measure:
        """The mean share of a query's first results that have no judgment."""
        keys = self.keys

        def share(block: Block) -> Array:
            ranks = block[keys.unjudged]
            shown = np.minimum(block[keys.results], depth)
            return np.asarray(ranks.totals(ranks.values <= depth) / shown)

        rows = self.data.where(lambda b: b[keys.results] > 0) if self.without_results else self.data
        if not rows.stored:
            return Measure(undefined=Undefined("no query has a result"))
        return of_share(rows, share)

    @cached_property
    def _counts(self) -> list[int]:
        keys = self.keys

        def of_block(block: Block) -> list[float]:
            results, levels = block[keys.results], block[keys.levels]
            kinds = results == 0, block["truth"] == 0, levels > 1, levels < results
            return [total(each, None) for each in kinds]

        return [round(each) for each in self.data.summed(of_block)]

    @property
    def without_results(self) -> int:
        return self._counts[0]

    @property
    def without_relevant(self) -> int:
        return self._counts[1]

    @property
    def has_ties(self) -> bool:
        return bool(self._counts[3])

    def sameness(self) -> tuple[bool, str]:
        saw = "Within each query, every result has the same score."
        return self.has_ties and not self._counts[2], saw


def _keys_for(task: Task[Queries], of: OfQueries) -> tuple[str, str]:
    return task.key(of.name), task.key(f"{of.name} at random")


def summarize(task: Task[Queries], data: Dataset) -> Queries:
    """Each query's values are worked out once."""
    keys, columns = Keys.of(task.model), dict[str, Column]()
    for each in task.estimators:
        assert isinstance(each, OfQueries)
        columns |= zip(_keys_for(task, each), (each.column(keys), each.baseline(keys)), strict=True)
    data = data.derive(lambda block: {key: column(block) for key, column in columns.items()})
    return Queries(task=task, data=data, keys=keys)

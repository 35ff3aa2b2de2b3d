"""The estimator for any formula of a two-class confusion table."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Protocol

from howgood.stats.intervals import critical, wilson
from howgood.stats.measure import Bounds, Measure, Undefined, attempt
from howgood.stats.units import freedom, has_spread, named
from howgood.tasks.classification.counts import Counts, Formula, Table
from howgood.tasks.classification.joint import Flags, JointTest


class HasTable(Protocol):
    def table(self) -> tuple[Table, Flags]: ...


@dataclass(frozen=True)
class OfCounts:
    """The interval, the paired test and the search for a threshold all follow from `value`."""

    value: Formula
    baseline: Formula
    against: str
    proportion: Callable[[Counts], tuple[float, float]] | None = None
    """Hits and trials, where the metric is a proportion or a rising function of one."""
    from_proportion: Callable[[float], float] = float
    mcnemar_on: tuple[bool, ...] = ()
    """The true classes whose rows it counts as right or wrong, if it does nothing else."""
    remark: Callable[[Counts], str | None] = lambda _: None

    def measure(self, summary: HasTable, bounds: Bounds) -> Measure:
        table, flags = summary.table()
        found = self.on(table, bounds)
        if found.value is None or found.baseline is None:
            return found
        return replace(
            found,
            baseline=replace(found.baseline, influence=flags.influence(self.baseline)),
            influence=flags.influence(self.value),
            test=JointTest(flags, self.value, table.assumed or table.counts, self.mcnemar_on),
        )

    def on(self, table: Table, bounds: Bounds, least_per_row: float = 0.0) -> Measure:
        """The value, baseline and interval."""
        counts, size = table.assumed or table.counts, table.data.size
        found = attempt(self.value, counts, attempt(self.baseline, counts))
        if found.value is None or (table.products is not None and not has_spread(size)):
            return replace(found, remark=self.remark(counts))
        per_row = max(table.weight_per_row(self.value), least_per_row)

        def interval(level: float) -> Bounds:
            z = critical(level, freedom(size))
            if self.proportion is None:
                low, high = _combined(self.value, counts, per_row, z)
                return max(low, bounds[0]), min(high, bounds[1])
            hits, trials = self.proportion(counts)
            low, high = wilson(hits / per_row, trials / per_row, z)
            return self.from_proportion(low), self.from_proportion(high)

        method = "Wilson" if self.proportion else "combined Wilson"
        method = named(method + ", at a fixed capacity" * bool(table.pinned), table.data)
        return replace(found, remark=self.remark(counts), method=method, interval=interval)


def _combined(formula: Formula, counts: Counts, per_row: float, z: float) -> Bounds:
    """Newcombe's square-and-add, on the table's three independent proportions."""
    pairs = [
        (counts.positives, counts.total),
        (counts.tp, counts.positives),
        (counts.fp, counts.negatives),
    ]
    shares = [hits / trials if trials else 0.5 for hits, trials in pairs]
    value, total = formula(counts), counts.total
    down = up = 0.0
    for index, (hits, trials) in enumerate(pairs):
        changes = [0.0]
        for end in wilson(hits / per_row, trials / per_row, z) if trials else ():
            rate, recall, false_rate = (end if i == index else shares[i] for i in range(3))
            positives, negatives = rate * total, (1 - rate) * total
            cells = negatives * (1 - false_rate), negatives * false_rate, positives * (1 - recall)
            with suppress(Undefined):
                changes.append(formula(counts.with_cells([*cells, positives * recall])) - value)
        down, up = math.hypot(down, min(changes)), math.hypot(up, max(changes))
    return value - down, value + up

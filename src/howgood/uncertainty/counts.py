"""Intervals for the metrics of a binary confusion table.

Each is worked out as if for independent rows, on a table shrunk to its effective size. Weights,
groups and a fixed capacity change only that size.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from howgood.data.blocks import Array
from howgood.data.dataset import Size
from howgood.metrics import Formula, Metric, Undefined
from howgood.summaries.cells import Cells, Counts
from howgood.uncertainty.measure import Measure, critical, freedom, has_spread, named, point, wilson

_IS_RIGHT = np.array([True, False, False, True])


def gradient(value: Callable[[Counts], float], counts: Counts) -> Array:
    """Derivatives by cell, exact to rounding, by the complex-step method."""
    step = 1e-30 * counts.total
    slopes = []
    for cell in range(4):
        moved: list[complex] = [*counts[:4]]
        moved[cell] += step * 1j
        slopes.append(complex(value(Counts(*moved, counts.stakes))).imag / step)  # type: ignore[arg-type,call-arg]
    return np.array(slopes)


@dataclass(frozen=True)
class Pinned:
    """The cut was set to hold `quantity` fixed, and `rate` of the rows near it are positive."""

    quantity: Callable[[Counts], float]
    rate: float

    def adjust(self, slopes: Array, counts: Counts) -> Array:
        """Add the effect of the cut moving, as each row arrives, to keep the quantity fixed."""
        lowering = np.array([self.rate - 1, 1 - self.rate, -self.rate, self.rate])
        held = gradient(self.quantity, counts)
        pull = float(held @ lowering)
        return slopes - held * float(slopes @ lowering) / pull if pull else slopes


def typical_weights(cells: Cells) -> Array:
    """The weight of a typical row of each cell's true class."""
    weight, square = (each.reshape(2, -1).sum(axis=1) for each in (cells.weight, cells.square))
    overall = np.full(2, square.sum() / weight.sum())
    return np.repeat(
        np.divide(square, weight, out=overall, where=weight > 0), len(cells.weight) // 2
    )


@dataclass(frozen=True)
class Design:
    """How the rows behind a confusion table were sampled."""

    cells: Cells
    size: Size
    weighted: bool
    products: Array | None = None
    pinned: Pinned | None = None

    def weight_per_row(self, formula: Formula, counts: Counts) -> float:
        """How much weight carries as much information on this metric as one independent row."""
        if not self.weighted and self.products is None and self.pinned is None:
            return 1.0
        # Half a row in each cell keeps this defined when a cell is empty.
        typical = typical_weights(self.cells)
        weight, square = self.cells.weight + typical / 2, self.cells.square + typical**2 / 2
        smoothed = Counts(*weight.tolist(), counts.stakes)  # type: ignore[call-arg]
        slopes = gradient(formula.value, smoothed)
        independent = float(slopes**2 @ weight)
        if not independent:
            return float(square.sum() / weight.sum())
        if self.pinned:
            slopes = self.pinned.adjust(slopes, smoothed)
        return float(slopes**2 @ square) / independent * self._clustering(slopes)

    def _clustering(self, slopes: Array) -> float:
        """How many times the variance grows because rows come in groups."""
        if self.products is None:
            return 1.0
        used = np.abs(slopes) > 1e-9 * np.abs(slopes).max()
        by_row = float(slopes**2 @ (self.cells.square * used))
        if not by_row:
            return 1.0
        worst = float(used @ self.products @ used) / float(self.cells.square[used].sum())
        rows = self.cells.rows
        evidence = min(rows[used & _IS_RIGHT].sum(), rows[used & ~_IS_RIGHT].sum())
        return clustering(
            float(slopes @ self.products @ slopes) / by_row, worst, evidence, self.size
        )


def clustering(seen: float, worst: float, evidence: float, size: Size) -> float:
    """The design effect of groups, drawn towards the worst case where few rows show it.

    With no mistakes at all, nothing shows that mistakes would not come a whole group at a time.
    """
    units = max(size.units, 2.0)
    seen = max(seen * units / (units - 1), 1.0)
    evidence /= seen
    return (
        (evidence * seen + max(worst, seen) / 2) / (evidence + 0.5) if evidence else max(worst, 1.0)
    )


def count_measure(metric: Metric, counts: Counts, design: Design, per_row: float) -> Measure:
    formula, (least, most) = metric.tasks["binary"], metric.bounds
    measure = point(formula, counts)
    if measure.value is None or (design.products is not None and not has_spread(design.size)):
        return measure
    degrees = freedom(design.size)

    def interval(level: float) -> tuple[float, float]:
        z = critical(level, degrees)
        if formula.proportion is None:
            low, high = _combined(formula, counts, per_row, z)
            return max(low, least), min(high, most)
        hits, trials = formula.proportion(counts)
        low, high = wilson(hits / per_row, trials / per_row, z)
        convert = formula.from_proportion or float
        return convert(low), convert(high)

    method = "Wilson" if formula.proportion else "combined Wilson"
    method += ", at a fixed capacity" * (design.pinned is not None)
    return replace(measure, method=named(method, design.size, design.weighted), interval=interval)


def _combined(formula: Formula, counts: Counts, per_row: float, z: float) -> tuple[float, float]:
    """Newcombe's square-and-add, on the table's three independent proportions."""
    pairs = [
        (counts.positives, counts.total),
        (counts.tp, counts.positives),
        (counts.fp, counts.negatives),
    ]
    shares = [hits / trials if trials else 0.5 for hits, trials in pairs]
    value, total = formula.value(counts), counts.total
    down = up = 0.0
    for index, (hits, trials) in enumerate(pairs):
        changes = [0.0]
        for end in wilson(hits / per_row, trials / per_row, z) if trials else ():
            rate, recall, false_rate = (end if i == index else shares[i] for i in range(3))
            positives, negatives = rate * total, (1 - rate) * total
            cells = negatives * (1 - false_rate), negatives * false_rate, positives * (1 - recall)
            with suppress(Undefined):
                changes.append(
                    formula.value(Counts(*cells, positives * recall, counts.stakes)) - value
                )
        down, up = math.hypot(down, min(changes)), math.hypot(up, max(changes))
    return value - down, value + up

"""Find stretches of time whose losses stand out from the ups and downs of the other times."""

import math
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array
from howgood.engine.probe import Series
from howgood.stats.intervals import critical

FEWEST_TIMES = 3
_MOST_STEPS = 128
_MOST_STRETCHES = 3
_LEAST_OF_SEVERAL = 2.0
"""Each stretch that is set aside makes the rest look calmer, so several must be this much worse."""
_CAUTION = 2.4
"""Taking out the worst run leaves too calm a rest. This factor on its noise is from simulation."""


class Stretch(NamedTuple):
    first: int
    last: int
    """Ticks, both included."""
    ordinary: float
    """How many times the loss of the other times an ordinary streak this long may reach."""
    if_useless: float
    """The same, of a streak that also leaves the model no gain, as few do."""


def can_be_searched(series: Series) -> bool:
    return bool(np.count_nonzero(series.weights) >= FEWEST_TIMES and np.isfinite(series).all())


def stretches(series: Series, significance: float, breakdown: float) -> list[Stretch]:
    """The worst first. A second breakdown would hide the first, so a few are set aside in turn.

    `breakdown` is the least multiple of the usual loss that may count as one.
    """
    ticks = np.flatnonzero(series.weights > 0)
    steps = min(len(ticks), _MOST_STEPS)
    starts = np.arange(steps + 1) * len(ticks) // steps
    losses, weights = (np.add.reduceat(each[ticks], starts[:-1]) for each in series)
    if not losses.sum() > 0:
        return []
    losses, weights = losses / losses.sum(), weights / weights.sum()
    runs: list[slice] = []
    found: list[Stretch] = []
    rest = np.ones(steps, bool)
    while len(runs) < _MOST_STRETCHES and (run := _worst_run(losses, weights, rest)):
        rest[run] = False
        runs.append(run)
        usual = max(float(losses[rest].sum() / weights[rest].sum()), 0.0)
        least, suspects = _LEAST_OF_SEVERAL if len(runs) > 1 else 1.0, []
        for each in runs:
            reach = _reach(losses, weights, rest, each, significance)
            # The cube root of a mean of losses is nearly normal.
            usually, at_most = (max((1 + x * reach / 3) ** 3, least) for x in (1, _CAUTION))
            if rest.sum() < FEWEST_TIMES:  # two times say too little of how others may vary
                at_most = math.inf
            limit = min(max(usually, breakdown), at_most)
            if losses[each].sum() / weights[each].sum() > usual * limit:
                first, last = ticks[[starts[each.start], starts[each.stop] - 1]].tolist()
                suspects.append(Stretch(first, last, at_most, limit))
        found = suspects if len(suspects) == len(runs) else found
    return found


def _worst_run(losses: Array, weights: Array, rest: Array) -> slice | None:
    """The run of remaining steps that most stands out, and leaves enough to compare it with."""

    def between(values: Array) -> Array:
        reached = np.concatenate([[0.0], np.cumsum(values)])
        found: Array = reached - reached[:, None]
        return found

    weight, steps = weights[rest].sum(), between(np.ones(len(rest)))
    inside, excess = between(weights), between(losses - weights * losses[rest].sum() / weight)
    longest = rest.sum() - max(FEWEST_TIMES - 1, len(rest) // 4)
    allowed = (steps > 0) & (steps <= longest) & (between(~rest) == 0) & (excess > 1e-9)
    if not allowed.any():
        return None
    merits = np.where(allowed, excess * excess / (inside * (weight - inside)), -1.0)
    return slice(*divmod(int(merits.round(10).argmax()), len(merits)))


def _reach(losses: Array, weights: Array, rest: Array, run: slice, significance: float) -> float:
    """How far a run's loss may pass the usual, as a share, if the steps are an AR(1) process."""
    count, length = int(rest.sum()), run.stop - run.start
    usual, typical = losses[rest].sum() / weights[rest].sum(), weights[rest].mean()
    if not usual > 1e-12:
        return 0.0
    deviations = rest * (losses / weights / usual - 1) * np.sqrt(weights / typical)
    if (squares := float(deviations @ deviations)) < 1e-18:
        return 0.0
    seen = float(deviations[1:] @ deviations[:-1]) / squares
    # A short series understates how alike its neighbours are.
    alike = min(max(seen + (1 + 3 * seen) / count, 0.0), 0.95)

    def of_mean(steps: int) -> float:
        lags = np.arange(1, steps)
        return (1 + 2 * float((1 - lags / steps) @ alike**lags)) / steps

    lighter = max(typical / weights[run].mean(), 1.0)
    variance = squares / count / (1 - of_mean(count)) * (of_mean(length) * lighter + of_mean(count))
    degrees = max((count - 1) * (1 - alike**2) / (1 + alike**2), 2.0)
    return critical(1 - 2 * significance / len(rest), degrees) * math.sqrt(variance)

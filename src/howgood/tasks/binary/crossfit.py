"""What a threshold chosen with the truth does on rows that had no say in it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from howgood.data.blocks import Array, Block, Column, column_of, mix
from howgood.data.dataset import Dataset
from howgood.data.score_table import ScoreTable
from howgood.stats.quantiles import NUDGE, Quantiles
from howgood.stats.ranking import Place, Ranking, Totals, amounts_of
from howgood.tasks.binary.outcomes import Outcome, cost_columns, flags_at, outcome_of, pooled
from howgood.tasks.binary.thresholds import Choice, Objective, best_of, best_threshold, flagged_at

FOLDS = 5
_PERIOD = 10_000
_REPEATS = 10
_REPEATED_UP_TO = 20_000


def cross_fitted(data: Dataset, ranking: Ranking, objective: Objective) -> Outcome | None:
    """The pooled outcome on held-out folds; None where the rows cannot be divided."""
    if data.keys & {"group", "time"}:
        return _by_blocks(data, ranking.key, objective)
    if min(ranking.whole["rows"]) < 2:
        return None
    return _by_rank(ranking, objective)


@dataclass(frozen=True)
class _Dealer:
    """Deals one class's rows into folds by their in a shuffled pattern that repeats.

    Ranks do not depend on the order of the input, and a row with a count is dealt as that many.
    """

    dealt: Array
    """For each repeat and fold, how many of the first k ranks are in it."""

    @staticmethod
    def of(rows: float, repeats: int, salt: int) -> "_Dealer":
        period = int(min(rows, _PERIOD))
        draws = mix(np.arange(repeats * period, dtype=np.uint64) + np.uint64(salt + 1 << 24))
        folds = draws.reshape(repeats, period).argsort(axis=1) % FOLDS
        inside = (folds[:, None, :] == np.arange(FOLDS)[:, None]).reshape(-1, period)
        return _Dealer(np.pad(np.cumsum(inside, axis=1, dtype=np.float64), ((0, 0), (1, 0))))

    def held(self, ranks: Array) -> Iterator[Array]:
        period = self.dealt.shape[1] - 1
        rounds = np.floor(ranks / period)
        rest = (ranks - rounds * period).astype(np.intp)
        return (rounds * pattern[-1] + pattern.take(rest) for pattern in self.dealt)


def _held_within(
    table: ScoreTable, place: Place, dealer: _Dealer, name: str, side: bool, at: Array
) -> Iterator[Array]:
    """For each fold, its part of an amount from the top of this table down to each place."""
    above = place.above["rows"][side]
    before = dealer.held(np.array([above]))
    if table.stored_as(name) == "rows":
        held = dealer.held(table.down_to("rows", side, at) + above)
        return (through - start for through, start in zip(held, before, strict=True))
    # Rows with the same class and score cannot be told apart, so they share their weight evenly.
    rows = table.side("rows", side).astype(np.float64)
    each = table.side(name, side) / np.maximum(rows, 1)
    held = dealer.held(np.cumsum(rows) + above)
    return (
        np.cumsum(np.diff(through, prepend=start) * each).take(at)
        for through, start in zip(held, before, strict=True)
    )


def _by_rank(ranking: Ranking, objective: Objective) -> Outcome:
    settings, whole = objective.settings, ranking.whole
    repeats = _REPEATS if sum(whole["rows"]) <= _REPEATED_UP_TO else 1
    dealers = [
        _Dealer.of(whole["rows"][side], repeats, 2 * settings.seed + side) for side in (0, 1)
    ]
    names = amounts_of(whole)

    def held_by_fold(table: ScoreTable, place: Place, at: Array) -> Iterator[list[list[Array]]]:
        """Indexed by amount, then side."""
        stored = list(dict.fromkeys(map(table.stored_as, names)))
        streams = [
            _held_within(table, place, dealers[side], name, side, at)
            for name, side in product(stored, (False, True))
        ]
        for found in zip(*streams, strict=True):
            yield [[*found[2 * stored.index(table.stored_as(name)) :][:2]] for name in names]

    def range_totals(table: ScoreTable, place: Place) -> Array:
        return np.array(list(held_by_fold(table, place, np.array([len(table.score) - 1]))))[..., 0]

    def as_totals(values: Array) -> Totals:
        return {name: (a, b) for name, (a, b) in zip(names, values.tolist(), strict=True)}

    by_range = np.array(ranking.collect(range_totals))  # range, fold, amount, side
    held_whole = by_range.sum(axis=0)
    trained_on = [
        as_totals(np.array([whole[name] for name in names]) - held) for held in held_whole
    ]

    def choices(table: ScoreTable, context: tuple[Place, Array]) -> list[Choice]:
        place, held_above = context
        at = objective.candidates(table)
        if not len(at):
            return []
        flagged, found = flagged_at(table, place, at), []
        for held, above, totals in zip(
            held_by_fold(table, place, at), held_above, trained_on, strict=True
        ):
            trained: dict[str, tuple[Array, Array]] = {}
            for name, within, start in zip(names, held, above, strict=True):
                trained[name] = trained.get(table.stored_as(name)) or (
                    flagged[name][False] - within[False] - start[0],
                    flagged[name][True] - within[True] - start[1],
                )
            merit, index = objective.best(Outcome(trained, totals, settings))
            caught = above + [[side[index] for side in within] for within in held]
            found.append(Choice(merit, float(table.score[at[index]]), caught))
        return found

    held_above = np.cumsum(by_range, axis=0) - by_range
    found = ranking.ranges.fold(choices, [*zip(ranking.places, held_above, strict=True)], best_of)
    found = best_of([[*map(objective.nobody, trained_on)], found])
    outcomes = []
    for held, best in zip(held_whole, found, strict=True):
        caught = 0 * held if best.threshold is None else best.detail
        outcomes.append(Outcome(as_totals(caught), as_totals(held), settings))
    return pooled(outcomes, repeats)


def _fifths(data: Dataset, values: Column) -> Column:
    """Blocks of about equal size that never part equal values."""
    shares = [fold / FOLDS - NUDGE for fold in range(1, FOLDS)]
    edges = np.array(Quantiles(data, values, weighted=False).at(shares))
    return lambda block: np.searchsorted(edges, values(block))


def _by_blocks(data: Dataset, key: str, objective: Objective) -> Outcome | None:
    """Choose on other groups and on earlier times only."""
    settings = objective.settings
    by_time = _fifths(data, column_of("time")) if "time" in data.keys else None
    by_group = None
    if data.grouped:
        data, salt = data.with_group_hashes(), np.uint64(settings.seed)
        by_group = _fifths(data, lambda block: mix(block["group_hash"] + salt).astype(np.float64))

    def rows_of(period: int, fold: int, *, held: bool) -> Dataset:
        def keep(block: Block) -> Array:
            kept = np.ones(len(block["truth"]), bool)
            if by_time:
                kept &= by_time(block) == period if held else by_time(block) < period
            if by_group:
                kept &= (by_group(block) == fold) == held
            return kept

        return data.where(keep)

    outcomes = []
    for period, fold in product(
        range(1, FOLDS) if by_time else [0], range(FOLDS if by_group else 1)
    ):
        train, test = rows_of(period, fold, held=False), rows_of(period, fold, held=True)
        if train.stored and test.stored:
            ranking = Ranking(train, key, column_of("truth"), cost_columns(settings))
            threshold = (
                best_threshold(ranking, objective).threshold
                if ranking.whole["weight"][True]
                else None
            )
            outcomes.append(outcome_of(test, flags_at(key, threshold), settings)[0])
    return pooled(outcomes) if outcomes else None

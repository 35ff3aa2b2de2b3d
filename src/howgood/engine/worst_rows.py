"""The rows that a model gets most wrong."""

import heapq
import math
from collections.abc import Callable
from itertools import chain, count, groupby, repeat
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from howgood.data.blocks import Array, Block, Column, largest, take
from howgood.data.dataset import Dataset
from howgood.engine.task import Evaluation, Task
from howgood.records import Miss

T = TypeVar("T")

_Candidate: TypeAlias = tuple[float, Any, Block, int]
"""A row's size negated, what breaks a tie, and its place among a few rows."""
Describe = Callable[[Block], tuple[list[Any], list[Any], Array]]
"""The truths, the predictions and the errors of some rows, as a report gives them."""


class Hint(NamedTuple):
    """What is known of the largest rows, where the rows are held in their given order."""

    among: Column
    """Marks some rows that include them."""
    ceiling: float
    """No row is larger."""


def row_names(block: Block) -> list[str]:
    """Ids as text; without them, positions in the input counted from 1."""
    if "id" in block:
        return ["" if name is None else str(name) for name in block["id"].to_pylist()]
    return [f"row {position + 1}" for position in np.asarray(block["row"]).tolist()]


def worst_rows(
    of: Evaluation[Any], badness: Column, describe: Describe, hint: Hint | None = None
) -> tuple[Miss, ...]:
    """A badness of 0 or less is no mistake."""

    def misses(rows: Block, ids: list[str]) -> list[Miss]:
        return [
            Miss(id=name, truth=truth, prediction=guess, error=_finite(error))
            for name, truth, guess, error in zip(ids, *describe(rows), strict=True)
        ]

    return foremost_rows(of.data, of.task, badness, misses, hint)


def foremost_rows(
    data: Dataset,
    task: Task[Any],
    size: Column,
    records: Callable[[Block, list[str]], list[T]],
    hint: Hint | None = None,
) -> tuple[T, ...]:
    """The records of as many rows as `--misses` asks for, those with the largest size above 0."""
    most = task.settings.misses
    if not (most and task.in_full):
        return ()

    def of_block(block: Block) -> list[_Candidate]:
        block = take(block, np.flatnonzero(hint.among(block))) if hint else block
        values = size(block)
        at = largest(values, most)
        # Ids break ties, so that the order of the rows does not.
        if "id" in block:
            ties = zip((-values[at]).tolist(), row_names(take(block, at)), at.tolist(), strict=True)
            at = np.array([place for *_, place in heapq.nsmallest(most, ties)], np.intp)
        else:
            at = at[np.argsort(-values[at], kind="stable")[:most]]
        rows = take(block, at)
        order = row_names(rows) if "id" in block else np.asarray(rows["row"]).tolist()
        return [*zip((-values[at]).tolist(), order, repeat(rows), count())]

    def foremost(parts: list[list[_Candidate]]) -> list[_Candidate]:
        return sorted(chain(*parts), key=itemgetter(0, 1))[:most]

    # Where many rows share the largest size, the first of them will do.
    quick = hint and hint.ceiling < math.inf and "id" not in data.keys
    best = data.first_rows().fold(of_block, foremost) if quick else []
    if not (hint and len(best) == most and -best[-1][0] >= hint.ceiling):
        best = data.fold(of_block, foremost)
    found: list[T] = []
    for _, run in groupby(best, lambda each: id(each[2])):
        _, _, (block, *_), places = zip(*run, strict=True)
        rows = take(block, np.array(places))
        found += records(rows, row_names(rows))
    return tuple(found)


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None

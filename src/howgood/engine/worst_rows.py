"""The rows that a model gets most wrong."""

import heapq
import itertools
import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from howgood.data.blocks import Array, Block, Column, largest, take
from howgood.data.dataset import Dataset
from howgood.engine.task import Evaluation, Task
from howgood.records import Miss

T = TypeVar("T")

Describe = Callable[[Block], tuple[list[Any], list[Any], Array]]
"""The truths, the predictions and the errors of some rows, as a report gives them."""


def row_names(block: Block) -> list[str]:
    """Ids as text; without them, positions in the input counted from 1."""
    if "id" in block:
        return ["" if name is None else str(name) for name in block["id"].to_pylist()]
    return [f"row {position + 1}" for position in np.asarray(block["row"]).tolist()]


def worst_rows(
    of: Evaluation[Any], badness: Column, describe: Describe, among: Column | None = None
) -> tuple[Miss, ...]:
    """A badness of 0 or less is no mistake."""

    def misses(rows: Block, ids: list[str]) -> list[Miss]:
        return [
            Miss(id=name, truth=truth, prediction=guess, error=_finite(error))
            for name, truth, guess, error in zip(ids, *describe(rows), strict=True)
        ]

    return foremost_rows(of.data, of.task, badness, misses, among)


def foremost_rows(
    data: Dataset,
    task: Task[Any],
    size: Column,
    records: Callable[[Block, list[str]], list[T]],
    among: Column | None = None,
) -> tuple[T, ...]:
    """The records of as many rows as `--misses` asks for, those with the largest size above 0.

    `among` marks rows that are known to include them, which saves sizing up the rest.
    """
    most = task.settings.misses
    if not (most and task.in_full):
        return ()

    def of_block(block: Block) -> list[tuple[float, Any, T]]:
        block = take(block, np.flatnonzero(among(block))) if among else block
        values = size(block)
        at = largest(values, most)
        if "id" not in block:
            at = at[np.argsort(-values[at], kind="stable")[:most]]
        rows = take(block, at)
        names = row_names(rows)
        # Ids break ties, so that the order of the rows does not.
        order = names if "id" in block else np.asarray(rows["row"]).tolist()
        kept = heapq.nsmallest(most, zip((-values[at]).tolist(), order, itertools.count()))
        places = [i for *_, i in kept]
        made = records(take(rows, np.array(places, np.intp)), [names[i] for i in places])
        return [(value, tie, record) for (value, tie, _), record in zip(kept, made, strict=True)]

    def foremost(parts: list[list[tuple[float, Any, T]]]) -> list[tuple[float, Any, T]]:
        return sorted(itertools.chain(*parts), key=lambda each: each[:2])[:most]

    return tuple(row for *_, row in data.fold(of_block, foremost))


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None

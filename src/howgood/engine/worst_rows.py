"""The rows that a model gets most wrong."""

import heapq
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from howgood.data.blocks import Array, Block, Column, take
from howgood.engine.task import Evaluation
from howgood.records import Miss

_STRIDES = 256

Candidate = tuple[float, tuple[Any, ...], Miss]


def row_names(block: Block) -> list[str]:
    """Ids as text; without them, positions in the input counted from 1."""
    if "id" in block:
        return ["" if name is None else str(name) for name in block["id"].to_pylist()]
    return [f"row {position + 1}" for position in np.asarray(block["row"]).tolist()]


def worst_rows(
    evaluation: Evaluation[Any], badness: Column, describe: Callable[[Block, str], Miss]
) -> tuple[Miss, ...]:
    """A badness of 0 or less is no mistake. `describe` takes a block of one row, and its name."""
    most = evaluation.task.settings.misses
    if not (most and evaluation.task.in_full):
        return ()

    def of_block(block: Block) -> list[Candidate]:
        values = badness(block)
        at = _largest(values, most)
        if "id" not in block:
            at = at[np.argsort(-values[at], kind="stable")[:most]]
        rows = take(block, at)
        names = row_names(rows)
        # Ids break ties, so that the order of the rows does not.
        order = names if "id" in block else np.asarray(rows["row"]).tolist()
        keys = heapq.nsmallest(
            most, zip((-values[at]).tolist(), order, range(len(at)), strict=True)
        )
        return [
            (value, (tie,), describe(take(rows, np.array([i])), names[i])) for value, tie, i in keys
        ]

    found = [candidate for part in evaluation.data.collect(of_block) for candidate in part]
    return tuple(miss for *_, miss in sorted(found, key=lambda each: each[:2])[:most])


def _largest(values: Array, most: int) -> Array:
    """Positions of the `most` largest values above 0, and of any tied with the last of them."""
    floor = 0.0
    if len(values) >= _STRIDES * most * 4:
        # The k-th largest of many maxima is a cheap lower bound on the k-th largest value.
        width = len(values) // _STRIDES
        maxima = values[: width * _STRIDES].reshape(_STRIDES, width).max(axis=0)
        floor = float(np.partition(maxima, -most)[-most])
    at = np.flatnonzero(values >= floor if floor > 0 else values > 0)
    if len(at) > most:
        at = at[values[at] >= np.partition(values[at], -most)[-most]]
    return at


def finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None

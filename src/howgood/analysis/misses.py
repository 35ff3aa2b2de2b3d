"""The rows that a model gets most wrong, and the classes that it mixes up."""

import heapq
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from howgood.analysis.figures import Figures
from howgood.data.blocks import Array, Column, take
from howgood.data.rows import Block
from howgood.records import ConfusedPair, Miss

_STRIDES = 256
_PAIRS = 10

Candidate = tuple[float, tuple[Any, ...], Miss]


def row_names(block: Block) -> list[str]:
    """Ids as text; without them, positions in the input counted from 1."""
    if "id" in block:
        return ["" if name is None else str(name) for name in block["id"].to_pylist()]
    return [f"row {position + 1}" for position in np.asarray(block["row"]).tolist()]


def worst_rows(figures: Figures) -> tuple[Miss, ...]:
    most, described = figures.job.settings.misses, _describing(figures)
    if not most or described is None:
        return ()
    badness, describe = described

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
        return [(value, (tie,), describe(rows, i, names[i])) for value, tie, i in keys]

    found = [candidate for part in figures.data.collect(of_block) for candidate in part]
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


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def _describing(figures: Figures) -> tuple[Column, Callable[[Block, int, str], Miss]] | None:
    """How bad each row is (0 or less: not a mistake), and how to describe one."""
    job, predicted, cut = figures.job, figures.predicted, figures.cut
    labels, model = job.setup.classes, job.model
    if figures.errors:
        key = figures.errors.key

        def amounts(rows: Block, i: int, name: str) -> Miss:
            truth, guess = float(rows["truth"][i]), float(rows[key][i])
            return Miss(id=name, truth=truth, prediction=guess, error=_finite(guess - truth))

        return figures.errors.miss, amounts
    if predicted is None:
        return None

    error: Column
    if model.class_scores:
        keys = model.class_scores

        def error(block: Block) -> Array:
            guesses, scores = predicted(block), np.full(len(block["truth"]), -np.inf)
            for k, key in enumerate(keys):
                if key:
                    at = np.flatnonzero(guesses == k)
                    scores[at] = block[key][at]
            return scores

    elif model.score and model.probabilities:
        score = model.score
        error = lambda block: block[score] - block["truth"]  # noqa: E731
    elif model.score and cut and cut.threshold is not None and math.isfinite(cut.threshold):
        score, threshold = model.score, cut.threshold
        error = lambda block: block[score] - threshold  # noqa: E731
    else:
        return None
    signed = bool(model.class_scores) and not model.probabilities

    def badness(block: Block) -> Array:
        size: Array = error(block)
        size = np.asarray(np.arctan(size) + 2) if signed else np.abs(size, out=size)
        if not model.probabilities:
            # A mistake right at the cut is still a mistake, and an infinite score times 0 is NaN.
            np.clip(size, 1e-300, 1e300, out=size)
        size *= predicted(block) != block["truth"]
        return size

    def classes(rows: Block, i: int, name: str) -> Miss:
        row = take(rows, np.array([i]))
        truth, guess = labels[int(row["truth"][0])], labels[int(predicted(row)[0])]
        return Miss(id=name, truth=truth, prediction=guess, error=_finite(error(row)[0]))

    return badness, classes


def confused_pairs(labels: tuple[str, ...], table: Array) -> tuple[ConfusedPair, ...]:
    wrong = table * ~np.eye(len(labels), dtype=bool)
    filled = np.flatnonzero(wrong)
    sizes = (wrong.ravel()[filled] / table.sum()).round(13)
    return tuple(
        ConfusedPair(
            truth=labels[row],
            prediction=labels[column],
            count=float(table[row, column]),
            share=float(table[row, column] / table[row].sum()),
        )
        for row, column in (
            divmod(at, len(labels)) for at in filled[np.argsort(-sizes, kind="stable")[:_PAIRS]]
        )
    )

"""Find held-out rows that were interpolated between others, as SMOTE makes them, or served for it.

Such a row and its two parents lie on one straight line, to within rounding. Where natural rows
do so by chance, more of them nearly do. Where they do so by design, as derived columns make them,
the lines are few, or every class has them.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array
from howgood.engine.check import failed
from howgood.records import Check
from howgood.validation.features import Feature
from howgood.validation.study import Study
from howgood.wording import quoted, whole

_FIRST_LOOK, _SAMPLE = 25, 100
"""Rows of each class. The rest of the sample is looked at only if the first rows give cause."""
_CLOSE = 32
_RANKS = np.r_[1 : _CLOSE + 1, np.geomspace(36, 400, 12).astype(int)]
"""The neighbours that may share a row's line. The far ones show whether it is really a curve."""
_APART = 6.0
"""Rows that are closer than this many roundings show no direction."""
_LEAST_VALUES, _LEAST_ROWS, _LEAST_LINES = 20, 6, 5
_LEAST_SHARE = 0.1
"""A few real rows may be blends of others."""
_MOST_CELLS = 1 << 22


class _Lines(NamedTuple):
    """What some rows of one class show."""

    rows: int
    nearly: int
    """Rows that are mostly just off the lines through two others."""
    directions: Array
    """The line of each row that is mostly on them."""

    @property
    def found(self) -> int:
        return len(self.directions)

    @property
    def beyond_chance(self) -> bool:
        parallel = np.abs(self.directions @ self.directions.T) > 0.995
        lines = (1 / parallel.sum(axis=1)).sum()
        least = max(_LEAST_ROWS, _LEAST_SHARE * self.rows, 2 * self.nearly)
        return bool(self.found >= least and lines >= _LEAST_LINES)


def interpolated(study: Study, held_out: Array, seed: int) -> Check | None:
    """The failed check, if there are such rows. They void the figures whatever the model."""
    if not study.of_classes:
        return None
    record = study.structure.copies.record
    rows = np.unique(record, return_index=True)[1]
    rows = np.random.default_rng(seed).permutation(rows)
    # Held-out rows come first, so that a class's first rows are its sample.
    is_held = np.isin(record[rows], record[held_out])
    rows = np.concatenate([rows[is_held], rows[~is_held]])
    held = np.bincount(study.truth[rows[: is_held.sum()]])
    classes = {k: rows[study.truth[rows] == k] for k in np.flatnonzero(held >= _LEAST_ROWS)}
    for values, steps, scales in _views(study):
        seen = {k: _of_class(values[at], held[k], steps, scales) for k, at in classes.items()}
        least = min((each.found / each.rows for each in seen.values()), default=0.0)
        for k, each in seen.items():
            # Oversampling leaves the largest class as it is.
            if each.beyond_chance and each.found / each.rows > 4 * least:
                return failed(
                    f"Of {whole(each.rows)} held-out rows examined in the class "
                    f"{quoted(study.setup.classes[k])}, {whole(each.found)} lie on a straight line "
                    "with two other rows, as when SMOTE interpolates rows before the split.",
                    "The model is then tested on made-up rows, or on those that its training rows "
                    "were made from.",
                    "Test on the table as it was before oversampling. Oversample only the training "
                    "rows: inside the model's pipeline, or in the table for --train.",
                    voids=True,
                )
    return None


def _views(study: Study) -> Iterator[tuple[Array, Array, Array]]:
    """Columns that may have been interpolated, their rounding, and scales to find neighbours on."""
    amounts = [
        each
        for each in study.features
        if each.kind == "number" and each.distinct >= _LEAST_VALUES
        if np.isfinite(each.values).all() and not (each.names_rows or each.named_as_id)
    ]
    # Whole numbers may be codes of categories, which SMOTE-NC does not interpolate.
    fractions = [each for each in amounts if not each.is_whole]
    for columns in [amounts] + [fractions] * (len(fractions) < len(amounts)):
        if len(columns) > 1:
            values = np.column_stack([each.values for each in columns])
            steps = np.array([_step(each) for each in columns])
            yield values, steps, np.ones(len(columns))
            yield values, steps, np.array([np.unique(each.values).std() for each in columns])


def _step(feature: Feature) -> float:
    """What the values were rounded to, in decimals, significant digits or single precision."""
    values = np.unique(feature.values)
    sizes = np.sort(np.abs(values))
    large = sizes[np.linspace(0.9 * (len(sizes) - 1), len(sizes) - 1, 20).astype(int)]
    powers = 10.0 ** (np.floor(np.log10(large[0])) - np.arange(8))
    multiples = large / powers[:, None]
    fitting = powers[(np.abs(multiples - multiples.round()) < 1e-3).all(axis=1)]
    step = max(fitting.max(initial=0.0), np.diff(values).min(), 2e-7 * large[0])
    # A column of integers has its fractions cut off, which errs more than rounding.
    return float(step) * (1.5 if feature.is_whole else 1.0)


def _of_class(values: Array, held: int, steps: Array, scales: Array) -> _Lines:
    found = _lines(values, min(held, _FIRST_LOOK), steps, scales)
    return _lines(values, min(held, _SAMPLE), steps, scales) if found.found > 1 else found


def _neighbours(points: Array, count: int) -> Iterator[Array]:
    """For each of the first rows, the rows at `_RANKS` in distance from it."""
    points = points - points.mean(axis=0)
    lengths, ranks = np.einsum("ij,ij->i", points, points), _RANKS[len(points) > _RANKS]
    for some in np.array_split(points[:count], min(count * len(points) // _MOST_CELLS + 1, count)):
        for distances in lengths - 2 * some @ points.T:
            nearest = np.argpartition(distances, ranks[-1])[: ranks[-1] + 1]
            yield nearest[np.argsort(distances[nearest])[ranks]]


def _lines(values: Array, count: int, steps: Array, scales: Array) -> _Lines:
    spread, nearly, directions = values.std(axis=0) + steps, 0, []
    for row, others in enumerate(_neighbours(values / scales, count)):
        offsets = (values[others] - values[row]) / steps
        on_line, near_line = _in_line(offsets)
        if on_line.sum() > near_line.sum():
            direction = offsets[on_line.any(axis=1)][-1] * steps / spread
            directions.append(direction / np.linalg.norm(direction))
        nearly += near_line.sum() > 2 * on_line.sum()
    return _Lines(count, int(nearly), np.reshape(directions, (-1, len(steps))))


def _in_line(offsets: Array) -> tuple[Array, Array]:
    """Which pairs are in line with the origin, and which nearly: by chance, twice as many."""
    # Rounding three rows adds a variance of at most a sixth of a squared step in each column.
    heights = _squared_heights(offsets / np.sqrt(offsets.shape[1] / 6))
    still = (np.abs(offsets) <= _APART / 2) * 1.0
    moving = offsets.shape[1] - still @ still.T
    # Any rows that differ in one column alone are in line.
    heights[moving < 2] = np.inf
    close = offsets[:_CLOSE]
    rank = (np.linalg.svd(close, compute_uv=False) > 2 * np.sqrt(len(close))).sum()
    # The reach that triples the room around a line, in as many dimensions as these rows fill.
    reach = np.maximum(3 ** (1 / np.maximum(np.minimum(moving, rank) - 1, 1)), 1.3)
    return heights <= 1, (heights > 1) & (heights <= reach**2)


def _squared_heights(offsets: Array) -> Array:
    """Of the triangle that each pair makes with the origin; infinite if two corners are close."""
    products = offsets @ offsets.T
    first, second = np.diag(products)[:, None], np.diag(products)
    third = first + second - 2 * products
    longest = np.maximum(np.maximum(first, second), third)
    apart = np.minimum(np.minimum(first, second), third) > _APART**2
    return np.where(apart, (first * second - products**2) / np.maximum(longest, 1), np.inf)

"""Rows with identical features, and whether that is by nature or by copying."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from howgood.data.blocks import Array
from howgood.validation.features import Feature, codes_of

FEW_PATTERNS = 40
_FILLED = 4
"""Features are crowded when their values allow at most this many times the patterns seen."""


def combined(columns: Iterable[Array], size: int) -> Array:
    """One code from 0 for each different combination of the columns' codes."""
    found = np.zeros(size, np.int64)
    for codes in columns:
        found = codes_of(found * (int(codes.max()) + 1) + codes)
        if found.max() == size - 1:
            break
    return found


@dataclass(frozen=True)
class Copies:
    pattern: Array
    """The same code for rows with identical features."""
    record: Array
    """The same code for rows with identical features and truth."""
    natural: bool
    """The features allow so few patterns that new rows will repeat them too."""
    categories: bool
    """Each pattern is a whole category: held out, the model could learn nothing about it."""
    by_chance: bool
    """Whether two different rows might well have the same features."""


def find_copies(features: Sequence[Feature], truth: Array) -> Copies:
    size = len(truth)
    telling = [each for each in features if not each.names_rows]
    pattern = combined((f.codes for f in telling), size) if telling else np.arange(size)
    record = combined([pattern, codes_of(truth)], size)
    patterns = int(pattern.max()) + 1
    possible = math.prod(each.distinct for each in telling)
    crowded = bool(telling) and possible <= _FILLED * patterns
    # In a table that was repeated whole, every count is a multiple of the number of repeats.
    repeated = patterns > FEW_PATTERNS and np.gcd.reduce(np.bincount(record)) > 1
    natural = bool(crowded and not repeated)
    one_text = [each.kind for each in telling if each.distinct > 1] == ["text"]
    categories = natural and size >= 4 * patterns and (patterns <= FEW_PATTERNS or one_text)
    return Copies(pattern, record, natural, categories, possible < 1000 * size**2)


def linked(first: Array, second: Array) -> Array:
    """One code for each set of rows that share a code in either column, directly or not."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    shift = int(first.max()) + 1
    nodes = shift + int(second.max()) + 1
    edges = coo_array((np.ones(len(first)), (first, second + shift)), shape=(nodes, nodes))
    sets = connected_components(edges, directed=False)[1]
    return codes_of(sets[first])

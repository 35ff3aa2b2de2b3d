"""Divide rows into parts that each hold some whole units, such as series."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from howgood.data.blocks import Array
from howgood.threads import parallel_map

Finder: TypeAlias = Callable[[int], slice | Array]
"""From a part's number to its rows: unit by unit, and otherwise in the order that they have."""


def divided(columns: Sequence[Array], size: int) -> tuple[int, list[Finder]]:
    """The same parts for several columns of codes. Of the first, each has about `size` rows."""
    codes, stride = columns[0], 1
    if not _in_order(codes):
        stride = min(size, 101)  # a prime, so that it seldom falls in with a cycle of the codes
        codes = np.sort(codes[::stride])
    firsts = np.unique(codes[:: size // stride])[1:]
    return len(firsts) + 1, [_finder(each, firsts, size) for each in columns]


def _in_order(codes: Array) -> bool:
    return bool((codes[1:] >= codes[:-1]).all())


def _finder(codes: Array, firsts: Array, size: int) -> Finder:
    if _in_order(codes):
        edges = [0, *codes.searchsorted(firsts.astype(codes.dtype)).tolist(), len(codes)]
        return lambda part: slice(edges[part], edges[part + 1])
    part_of = _narrow(firsts.searchsorted(np.arange(int(codes.max()) + 1), "right"))

    def split(start: int) -> list[Array]:
        parts = part_of.take(codes[start : start + size])
        order = (parts.argsort(kind="stable") + start).astype(np.min_scalar_type(len(codes)))
        return np.split(order, np.bincount(parts, minlength=len(firsts) + 1).cumsum()[:-1])

    pieces = parallel_map(split, range(0, len(codes), size))

    def rows(part: int) -> Array:
        at = np.concatenate([each[part] for each in pieces], dtype=np.intp)
        return at.take(_narrow(codes.take(at)).argsort(kind="stable"))

    return rows


def _narrow(codes: Array) -> Array:
    """A narrow type sorts by radix."""
    return codes.astype(np.min_scalar_type(codes.max(initial=0)))

"""A list of arrays, which may be the batches of a loop or have one array for each row."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from howgood.data.blocks import Array
from howgood.errors import InputError
from howgood.inputs.columns.tensors import as_array, is_tensor, widened
from howgood.wording import quoted

JOIN = "join them with np.concatenate or torch.cat"


@dataclass(frozen=True, eq=False)
class Pieces:
    given: Sequence[Any]
    name: str

    def __len__(self) -> int:
        return len(self.given)

    @property
    def plain(self) -> bool:
        """Whether they are Python's own lists."""
        return isinstance(self.given[0], list | tuple)

    @cached_property
    def arrays(self) -> Any:
        """One array if they all have one shape, or else a list. Empty if they are no arrays."""
        if self.plain or isinstance(self.given[0], np.ndarray):
            with suppress(ValueError, TypeError, RuntimeError):
                return widened(np.asarray(self.given))
        try:
            found = [as_array(each, self.name) for each in self.given]
        except InputError:
            if self.plain:
                return []
            raise
        if len(found) > 1 and found[-1].ndim < found[0].ndim:
            # squeeze() takes the first axis from a last batch of one row.
            squeezed = found[-1].shape == found[0].shape[1:] and not self.plain
            found[-1] = found[-1][None] if squeezed else found[-1]
        if len({each.ndim for each in found}) > 1:
            return []
        return np.stack(found) if len({each.shape for each in found}) == 1 else found

    @property
    def even(self) -> bool:
        return isinstance(self.arrays, np.ndarray)

    @property
    def ndim(self) -> int:
        """Of each piece; -1 where they are not arrays of one kind."""
        return int(np.ndim(self.arrays[0])) if len(self.arrays) else -1

    @cached_property
    def sizes(self) -> list[int]:
        if self.ndim < 1:
            return []
        return [self.arrays.shape[1]] * len(self) if self.even else [*map(len, self.arrays)]

    @property
    def numeric(self) -> bool:
        arrays = [self.arrays] if self.even else self.arrays
        return self.ndim > 0 and all(each.dtype.kind in "biuf" for each in arrays)

    def are_rows(self, rows: int) -> bool:
        """Whether there is one for each row, as opposed to batches of one row."""
        return len(self) == rows and (self.ndim < 2 or sum(self.sizes) != rows)

    def blocks(self, rows: int) -> list[Array]:
        """Arrays whose first axes make up the rows."""
        if self.are_rows(rows):
            return [self.arrays] if self.even else [each[None] for each in self.arrays]
        return [self.joined()] if self.even else self.arrays

    def joined(self) -> Any:
        """As batches, one after another."""
        if self.plain and not self.numeric:
            return [*chain.from_iterable(self.given)]
        if self.even:
            return self.arrays.reshape(sum(self.sizes), *self.arrays.shape[2:])
        filled = [each for each in self.arrays if len(each)]
        if len({each.shape[1:] for each in filled}) != 1:
            shapes = [*dict.fromkeys(str(tuple(np.shape(each))) for each in self.given)][:3]
            raise InputError(
                f"The batches of {quoted(self.name)} do not fit together: their shapes include "
                f"{', '.join(shapes)}.",
                fix="Give every batch one value, or the same number of scores, for each row.",
            )
        return np.concatenate(filled)

    def by_row(self) -> Any:
        """With one for each row. Python's lists stay as they are, since they may hold tags."""
        return self.given if self.plain or self.ndim < 0 else self.arrays


def held(value: Any, name: str) -> Any:
    """A tensor as an array, a list of arrays as `Pieces`, and anything else as it is."""
    if not (isinstance(value, list | tuple) and value):
        if type(value) in (np.ndarray, np.matrix):
            return widened(np.asarray(value))
        return as_array(value, name) if is_tensor(value) else value
    first = value[0]
    is_array = type(first) is np.ndarray or is_tensor(first)
    if not (is_array or isinstance(first, list | tuple)):
        return value
    pieces = Pieces(value, name)
    return pieces.arrays if is_array and not len(first.shape) and pieces.ndim == 0 else pieces


def fitted(value: Any, rows: int) -> Any:
    """`Pieces` as a column or a matrix of this many rows, as far as they can be."""
    if not isinstance(value, Pieces):
        return value
    if value.plain and (len(value) == rows or sum(value.sizes) != rows):
        return value.given
    return value.by_row() if value.are_rows(rows) else value.joined()


def only_0_and_1(values: Array) -> bool:
    return values.dtype.kind in "biuf" and bool(((values == 0) | (values == 1)).all())


def with_batches_joined(table: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """A dict of columns, some of which may be lists of batches. A Python list is a cell."""
    lists = {k: x for k, x in table.items() if isinstance(x, list | tuple)}
    found = {k: own for k, x in lists.items() if (own := held(x, str(k))) is not x}
    pieces = {k: x for k, x in found.items() if isinstance(x, Pieces) and not x.plain}
    table = {**table, **{k: x for k, x in found.items() if not isinstance(x, Pieces)}}
    if not pieces:
        return table
    flat = [len(x) for k, x in table.items() if not isinstance(found.get(k), Pieces) and _sized(x)]
    rows = flat[0] if flat else _rows_in([*pieces.values()])
    batched = {k: x for k, x in found.items() if isinstance(x, Pieces)}
    return {**table, **{k: fitted(x, rows) for k, x in batched.items()}}


def _sized(value: Any) -> bool:
    return hasattr(value, "__len__") and getattr(value, "shape", None) != ()


def _rows_in(columns: list[Pieces]) -> int:
    """Where every column is a list of arrays, they are batches if their sizes agree."""
    first = columns[0]
    if any(each.sizes != first.sizes for each in columns) or not first.sizes:
        return len(first)
    vectors = all(each.even and each.ndim == 1 for each in columns) and first.sizes[0] > 1
    if vectors and any(only_0_and_1(each.arrays) for each in columns):
        raise InputError(
            f"Each column is a list of {len(first):,} arrays of {first.sizes[0]:,} values, which "
            "could be batches of rows, or each one row's tags.",
            fix=f"For batches, {JOIN}. For tags, pass matrices as truth= and score=.",
        )
    return sum(first.sizes)

"""A column with any number of values in each row, such as its tags."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Array: TypeAlias = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Ragged:
    """Row i holds `values[starts[i] : starts[i + 1]]`. The first start is 0."""

    starts: _Array
    values: _Array

    @staticmethod
    def of_sizes(sizes: _Array, values: _Array) -> "Ragged":
        starts = np.zeros(len(sizes) + 1, np.int64)
        np.cumsum(sizes, out=starts[1:])
        return Ragged(starts, values)

    @staticmethod
    def of_owners(owners: _Array, values: _Array, rows: int) -> "Ragged":
        """`owners` are the values' rows, in order."""
        return Ragged.of_sizes(np.bincount(owners, minlength=rows), values)

    @staticmethod
    def of_flags(flags: _Array) -> "Ragged":
        """The places of the true cells in each row of a matrix."""
        rows, width = flags.shape
        owners, places = np.divmod(
            np.flatnonzero(flags).astype(np.min_scalar_type(flags.size)), width
        )
        return Ragged.of_owners(owners, places.astype(np.int32), rows)

    @staticmethod
    def of_columns(flags: Iterable[_Array], rows: int) -> "Ragged":
        """The same from a matrix's columns, which need not all be held at once."""
        found = [np.flatnonzero(each) << 32 | place for place, each in enumerate(flags)]
        keys = np.concatenate(found)
        keys.sort()
        return Ragged.of_owners(keys >> 32, keys.astype(np.int32), rows)

    @staticmethod
    def joined(parts: Sequence["Ragged"]) -> "Ragged":
        sizes = np.concatenate([each.sizes for each in parts])
        return Ragged.of_sizes(sizes, np.concatenate([each.values for each in parts]))

    @staticmethod
    def from_bytes(rows: Sequence[bytes], dtype: str) -> "Ragged":
        values = np.frombuffer(b"".join(rows), dtype)
        sizes = np.fromiter(map(len, rows), np.int64, len(rows)) // values.itemsize
        return Ragged.of_sizes(sizes, values)

    def to_bytes(self) -> list[bytes]:
        whole, ends = self.values.tobytes(), (self.starts * self.values.itemsize).tolist()
        return [whole[start:end] for start, end in pairwise(ends)]

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __sizeof__(self) -> int:
        """Dask goes by this to decide what to spill."""
        return self.starts.nbytes + self.values.nbytes

    def __getitem__(self, rows: slice | _Array) -> "Ragged":
        """A stretch of the rows, or those that a mask picks."""
        if not isinstance(rows, slice):
            return self.take(np.flatnonzero(rows))
        first, last, _ = rows.indices(len(self))
        starts = self.starts[first : max(first, last) + 1]
        return Ragged(starts - starts[0], self.values[starts[0] : starts[-1]])

    def take(self, positions: _Array) -> "Ragged":
        firsts = self.starts.take(positions)
        sizes = self.starts.take(positions + 1) - firsts
        at = np.repeat(firsts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
        return Ragged.of_sizes(sizes, self.values.take(at))

    @property
    def sizes(self) -> _Array:
        return np.diff(self.starts)

    @cached_property
    def owners(self) -> _Array:
        """Each value's row."""
        return self.repeated(np.arange(len(self)))

    @property
    def places(self) -> _Array:
        """Each value's place in its row, from 1."""
        found: _Array = np.arange(1, len(self.values) + 1) - self.repeated(self.starts[:-1])
        return found

    def repeated(self, of_rows: _Array) -> _Array:
        """For each value, that of its row."""
        return np.repeat(of_rows, self.sizes)

    def totals(self, amounts: _Array) -> _Array:
        """Each row's sum of these amounts, of which there is one for each value."""
        sums, filled = np.zeros(len(self)), np.flatnonzero(self.starts[1:] > self.starts[:-1])
        if len(filled):
            sums[filled] = np.add.reduceat(amounts, self.starts.take(filled), dtype=np.float64)
        return sums

    def keeping(self, keep: _Array) -> "Ragged":
        """The same rows, with the values that a mask picks."""
        at = np.flatnonzero(keep)
        return Ragged(np.searchsorted(at, self.starts), self.values.take(at))

    def keys(self, width: int) -> _Array:
        """A number for each value, from its row and itself. Values must be from 0 to `width`."""
        found: _Array = self.repeated(np.arange(len(self)) * width) + self.values
        return found

    def as_sets(self, width: int) -> "Ragged":
        """With each row's values in order, and none of them twice."""
        keys = self.keys(width)
        if (keys[1:] > keys[:-1]).all():
            return self
        keys.sort()
        owners, values = np.divmod(keys[np.diff(keys, prepend=-1) > 0], width)
        return Ragged.of_owners(owners, values.astype(np.int32), len(self))

"""Small operations on one block of rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from operator import itemgetter
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from howgood.data.ragged import Ragged

Array: TypeAlias = NDArray[Any]
Block: TypeAlias = dict[str, Any]
"""Columns of equal length, with no missing values. Arrays are contiguous, and may be the user's.

truth      bool (binary; True is positive), int32 index into the classes, or finite float64;
           a `Ragged` of tags; or, for outcomes and queries, only a stand-in that gives the length
row        position in the input, from 0: a `range`, or int64 where rows were left out
weight     float64 sampling weight above 0; optional, as are all below
count      float64 whole number above 0: how many rows this one stands for
group      integer index into `Predictions.groups`
time       float64: seconds since 1970 for dates, else the numbers as given
tick       int16 under TICKS: the stretch of time, in order; added where rows are to be assessed
reach      int16: over how many ticks a row's error was made, as a forecast's is
series     int32 index into `Predictions.series`
unit       the same, of an example or a query
model      int32 index into the models, where each row is of one
cutoff     as time, and horizon: float64 whole steps; NaN only where there is no prediction
id         pyarrow array, as are the kept columns
stratum    the truth again, where the classes' shares are set and not sampled
cost_fp, cost_fn, benefit    float64, finite, 0 or more

`Model` and `Segmenting` name the other keys.
"""
Column: TypeAlias = Callable[[Block], Array]
"""Works out one value for each row of a block."""

TICKS = 512
_LONGEST_DOT = 8192
_DOT_PIECE = 256
_MANY_ROWS = 4096
_STRIDES = 256
_WORTH_A_MATRIX = 1 << 16
_SHORTEST_CYCLE = 64


@dataclass(frozen=True)
class Centred:
    """A column less a number. Two of them are equal if both of these are."""

    values: Column
    centre: float

    def __call__(self, block: Block) -> Array:
        centred: Array = self.values(block) - self.centre
        return centred


def length(block: Block) -> int:
    return len(block["truth"])


def row_weight(block: Block) -> Array | None:
    """What each row counts for in a metric; None where every row counts once."""
    weight, count = block.get("weight"), block.get("count")
    return count if weight is None else times(weight, count)


def square(block: Block) -> Array | None:
    """The sum of squared weights of the rows that each row stands for."""
    weight, count = block.get("weight"), block.get("count")
    return count if weight is None else times(weight * weight, count)


def row_count(block: Block) -> Array | None:
    return block.get("count")


def dot(first: Array, second: Array) -> float:
    # On longer vectors BLAS would start threads of its own, whose number changes the rounding.
    if len(first) <= _LONGEST_DOT:
        return float(np.vecdot(first, second))
    # NumPy lets other threads run only where there are over 500 pieces, so they are short.
    whole = len(first) - len(first) % _DOT_PIECE
    pieces = np.vecdot(
        first[:whole].reshape(-1, _DOT_PIECE), second[:whole].reshape(-1, _DOT_PIECE)
    )
    return float(pieces.sum()) + (dot(first[whole:], second[whole:]) if whole < len(first) else 0.0)


def sums_by(codes: Array, amounts: Array | None, size: int) -> Array:
    """Like `np.bincount`, without its pass to check the codes."""
    sums = np.zeros(size)
    np.add.at(sums, codes, 1.0 if amounts is None else amounts)
    return sums


def scatterer(codes: Array, size: int) -> Callable[..., Array]:
    """Adds up any amounts by these codes, like `sums_by`. On many rows, threads can share the work.

    Its sums are of float64, or of the `kind` that it is given. It imports SciPy, which the plain
    report on two classes does without.
    """
    if len(codes) < _WORTH_A_MATRIX or size >= 2**31:
        return lambda amounts, kind=None: sums_by(codes, amounts, size)
    from scipy.sparse import csr_array

    if codes.view(f"u{codes.itemsize}").max() >= size:  # SciPy does not look
        raise IndexError(f"A code is outside 0 to {size - 1}.")
    places, ends = codes.astype(np.int32, copy=False), np.array([0, len(codes)], np.int32)

    def sums(amounts: Array | None, kind: type = np.float64) -> Array:
        # A matrix adds up its repeated entries, and unlike NumPy it releases the GIL meanwhile.
        each: Array = (_ones(len(codes)) if amounts is None else amounts).astype(kind, copy=False)
        found: Array = csr_array((each, places, ends), shape=(1, size)).toarray()[0]
        return found

    return sums


def _ones(count: int) -> Array:
    return _many_ones()[:count] if count <= len(_many_ones()) else np.ones(count)


@cache
def _many_ones() -> Array:
    return np.ones(1 << 18)


def by_tick(block: Block) -> Callable[[Array | None], Array]:
    """Adds up any amounts of these rows for each tick."""
    return adder(block["tick"], TICKS)


def run_starts(changes: Array) -> Array:
    """The first row of each run, given whether each later row differs from the one before."""
    return np.concatenate([[0], np.flatnonzero(changes) + 1])


def adder(codes: Array, size: int) -> Callable[[Array | None], Array]:
    """Adds up any amounts by these codes, like `np.bincount`, but using any order in them."""
    changes = codes[1:] != codes[:-1]
    if np.count_nonzero(changes) <= len(codes) // 16:
        # Rows in order come in long runs, on which bincount is at its slowest.
        starts = run_starts(changes)

        def of_runs(amounts: Array | None) -> Array:
            if amounts is None:
                return np.bincount(codes[starts], np.diff(starts, append=len(codes)), size)
            return np.bincount(codes[starts], np.add.reduceat(amounts, starts), size)

        return of_runs
    if not (cycle := _cycle_of(codes)):
        return scatterer(codes, size)
    whole, rest = divmod(len(codes), cycle)

    def of_cycles(amounts: Array | None) -> Array:
        if amounts is None:
            return np.bincount(codes[:cycle], whole + (np.arange(cycle) < rest), size)
        sums = amounts[: whole * cycle].reshape(whole, cycle).sum(axis=0, dtype=np.float64)
        sums[:rest] += amounts[whole * cycle :]
        return np.bincount(codes[:cycle], sums, size)

    return of_cycles


def _cycle_of(codes: Array) -> int:
    """After how many rows they repeat, as the times of one series after another do; or 0."""
    if len(codes) < _MANY_ROWS:
        return 0
    head = codes[:_SHORTEST_CYCLE]
    again = np.flatnonzero(codes[len(head) : len(codes) // 8] == head[0])
    found = again[:_SHORTEST_CYCLE] + len(head)
    alike = found[(codes[found[:, None] + np.arange(len(head))] == head).all(axis=1)]
    return next((x for x in alike[:4].tolist() if np.array_equal(codes[x:], codes[:-x])), 0)


def total(values: Array, amounts: Array | None) -> float:
    """The sum of `values`, each taken `amounts` times."""
    if amounts is not None:
        return dot(values.astype(np.float64, copy=False), amounts)
    return float(np.count_nonzero(values) if values.dtype == bool else values.sum())


def largest(values: Array, most: int, above: float = 0.0) -> Array:
    """Positions of the `most` largest values `above` a limit, and of any tied with the last."""
    floor = above
    if len(values) >= _STRIDES * most * 4:
        # The k-th largest of many maxima is a cheap lower bound on the k-th largest value.
        width = len(values) // _STRIDES
        maxima = values[: width * _STRIDES].reshape(_STRIDES, width).max(axis=0)
        floor = float(np.partition(maxima, -most)[-most])
    at = np.flatnonzero(values >= floor if floor > above else values > above)
    if len(at) > most:
        at = at[values[at] >= np.partition(values[at], -most)[-most]]
    return at


def times(values: Array, amounts: Array | None) -> Array:
    return values if amounts is None else values * amounts


def take(block: Block, positions: Array) -> Block:
    return {key: _take(column, positions) for key, column in block.items()}


def _take(column: Any, positions: Array) -> Any:
    if isinstance(column, range):
        return column.start + positions * column.step
    if isinstance(column, np.ndarray) and not column.flags.c_contiguous:
        return column[positions]  # take would first copy it all
    if isinstance(column, np.ndarray | Ragged):
        return column.take(positions)
    import pyarrow as pa

    # Given a NumPy array, pyarrow would import pandas to look at it.
    places = pa.py_buffer(np.ascontiguousarray(positions, np.int64))
    return column.take(pa.Array.from_buffers(pa.int64(), len(positions), [None, places]))


def sliced(block: Block, part: slice) -> Block:
    return {key: column[part] for key, column in block.items()}


def numeric(block: Block) -> Block:
    """Without its positions and its text."""
    return {key: each for key, each in block.items() if isinstance(each, np.ndarray | Ragged)}


def joined(blocks: list[Block]) -> Block:
    """Blocks end to end, with the `numeric` columns of the first."""
    return {
        key: (Ragged.joined if isinstance(first, Ragged) else np.concatenate)(
            [block[key] for block in blocks]
        )
        for key, first in numeric(blocks[0]).items()
    }


@cache
def column_of(key: str) -> Column:
    """One object for each key, so that what is worked out for a column can be found again."""
    return itemgetter(key)


def mix(keys: Array) -> Array:
    """Scramble 64-bit keys (the SplitMix64 finaliser)."""
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    mixed: Array = keys ^ (keys >> np.uint64(31))
    return mixed


def label_hashes(labels: Any) -> Array:
    """A 64-bit hash of each label's text, the same in every process and any order of rows."""
    import pyarrow as pa

    text = labels.cast(pa.large_string())
    if isinstance(text, pa.ChunkedArray):
        text = text.combine_chunks()
    if len(text) == 0:
        return np.zeros(0, np.uint64)
    _, offset_bytes, content = text.buffers()
    offsets = np.frombuffer(offset_bytes, np.int64)[text.offset : text.offset + len(text) + 1]
    letters = np.frombuffer(content or b"", np.uint8)[offsets[0] : offsets[-1]]
    offsets = offsets - offsets[0]
    places = np.arange(len(letters)) - np.repeat(offsets[:-1], np.diff(offsets))
    running = np.zeros(len(letters) + 1, np.uint64)
    np.cumsum(mix((places * 256 + letters + 1).astype(np.uint64)), out=running[1:])
    return mix(np.diff(running[offsets]))

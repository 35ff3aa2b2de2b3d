"""Sort scores once, on several threads, as 64-bit keys.

Sorting values is several times quicker than sorting indices, so whatever must travel with a score
is packed into its key.
"""

from itertools import pairwise

import numpy as np

from howgood.data.blocks import Array
from howgood.data.score_table import Entries, ScoreTable, tally
from howgood.threads import parallel_map, thread_count

RANGE_ROWS = 1 << 18
"""Small enough that a pass over one range stays in the processor's cache."""

_ONE = np.uint64(1)
_SIGN = np.uint64(1 << 63)


def score_tables(entries: Entries, *, traceable: bool) -> list[ScoreTable]:
    """Tables of descending score ranges."""
    score, positive, amounts = entries
    if amounts or traceable:
        return _tables_with_order(entries, traceable)
    if min(parallel_map(lambda part: score[part].min(), _slices(len(score)))) >= 0:
        return _tables_of_one_sign(score, positive, negative=False)
    below_zero = score < 0

    def one_sign(negative: bool) -> list[ScoreTable]:
        keep = below_zero if negative else ~below_zero
        return _tables_of_one_sign(score.compress(keep), positive.compress(keep), negative)

    return [table for tables in parallel_map(one_sign, [False, True]) for table in tables]


def _tables_of_one_sign(score: Array, positive: Array, negative: bool) -> list[ScoreTable]:
    """With the sign known, its bit is free to carry the class."""
    keys = np.empty(len(score), np.uint64)

    def pack(part: slice) -> None:
        piece = np.left_shift(score[part].view(np.uint64), _ONE, out=keys[part])
        piece |= positive[part].view(np.uint8)
        if not negative:
            np.invert(piece, out=piece)

    def unpack(part: slice) -> ScoreTable:
        piece = keys[part]
        if not negative:
            np.invert(piece, out=piece)
        is_positive = (piece.astype(np.uint8) & 1).view(bool)
        piece >>= _ONE
        if negative:
            piece |= _SIGN
        return tally(Entries(piece.view(np.float64), is_positive, {}))

    parallel_map(pack, _slices(len(keys)))
    _sort(keys)
    return parallel_map(unpack, _ranges(keys, _ONE))


def _tables_with_order(entries: Entries, traceable: bool) -> list[ScoreTable]:
    """Keys hold the score's leading bits, the row's position and the class."""
    score, positive, amounts = entries
    keys = np.empty(len(score), np.uint64)
    parts = _slices(len(keys))
    low_bits = len(keys).bit_length() + 1
    low = np.uint64((1 << low_bits) - 1)

    ends = np.array(parallel_map(lambda part: (score[part].max(), score[part].min()), parts))
    first, last = _descending(np.array([ends.max(), ends.min()]))
    unused_bits = np.uint64(min(64 - int(last - first).bit_length(), 63))

    def pack(part: slice) -> None:
        piece = np.subtract(_descending(score[part]), first, out=keys[part])
        piece <<= unused_bits
        piece &= ~low
        piece |= np.arange(2 * part.start, 2 * part.stop, 2, dtype=np.uint64)
        piece |= positive[part].view(np.uint8)

    def unpack(part: slice) -> ScoreTable:
        piece = keys[part]
        order = ((piece & low) >> _ONE).view(np.int64)
        ranked = score.take(order, mode="wrap")
        is_positive = (piece.astype(np.uint8) & 1).view(bool)
        if len(unsure := _unsure(piece, ranked, low)):
            exact = unsure[np.argsort(-ranked[unsure])]
            for column in (order, ranked, is_positive):
                column[unsure] = column[exact]
        carried = {name: amount.take(order, mode="wrap") for name, amount in amounts.items()}
        return tally(Entries(ranked, is_positive, carried), order if traceable else None)

    parallel_map(pack, parts)
    _sort(keys)
    return parallel_map(unpack, _ranges(keys, low))


def _unsure(keys: Array, ranked: Array, low: np.uint64) -> Array:
    """Places whose scores differ only in bits that the keys dropped, and are out of order."""
    prefixes = np.unique(keys[np.flatnonzero(ranked[1:] > ranked[:-1])] & ~low)
    starts = np.searchsorted(keys, prefixes)
    sizes = np.searchsorted(keys, prefixes | low, side="right") - starts
    places: Array = np.repeat(starts - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
    return places


def _descending(score: Array) -> Array:
    """Unsigned integers that rise as the scores fall."""
    bits = (score + 0.0).view(np.int64)  # adding 0 makes -0.0 equal to 0.0
    flip = (~(bits >> 63)).view(np.uint64)
    flip >>= _ONE
    flip ^= bits.view(np.uint64)
    return flip


def _sort(keys: Array) -> None:
    def halves(piece: Array) -> tuple[Array, Array]:
        piece.partition(len(piece) // 2)
        return piece[: len(piece) // 2], piece[len(piece) // 2 :]

    pieces = [keys]
    while len(pieces) < thread_count() and len(pieces[0]) > RANGE_ROWS:
        pieces = [half for pair in parallel_map(halves, pieces) for half in pair]
    parallel_map(np.ndarray.sort, pieces)


def _slices(rows: int) -> list[slice]:
    return [slice(start, min(start + RANGE_ROWS, rows)) for start in range(0, rows, RANGE_ROWS)]


def _ranges(keys: Array, low: np.uint64) -> list[slice]:
    """Slices of sorted keys that never part keys equal above their `low` bits."""
    ends = np.searchsorted(keys, keys[RANGE_ROWS - 1 :: RANGE_ROWS] | low, side="right")
    return [slice(*pair) for pair in pairwise(sorted({0, *ends.tolist(), len(keys)}))]

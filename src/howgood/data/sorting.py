"""Sort scores once, on several threads, as 64-bit keys.

Sorting values is several times quicker than sorting indices, so whatever must travel with a score
is packed into its key.
"""

from itertools import chain, pairwise

import numpy as np

from howgood.data.blocks import Array, run_starts
from howgood.data.score_table import Entries, ScoreTable, tally
from howgood.threads import parallel_map, thread_count

RANGE_ROWS = 1 << 18
"""Small enough that a pass over one range stays in the processor's cache."""

_SAMPLED = 1 << 13
_ONE = np.uint64(1)
_SIGN = np.uint64(1 << 63)


def score_tables(entries: Entries, *, traceable: bool, whole: bool = False) -> list[ScoreTable]:
    """Tables of descending score ranges; if `whole`, as few as can be."""
    score, positive, amounts = entries
    size = max(len(score), 1) if whole else RANGE_ROWS
    if amounts or traceable:
        return _tables_with_order(entries, size, traceable)
    if len(score) > RANGE_ROWS and _mostly_tied(score):
        return _tables_with_order(_counted(entries), size, traceable=False)
    if min(parallel_map(lambda part: score[part].min(), _slices(len(score)))) >= 0:
        return _tables_of_one_sign(score, positive, size, negative=False)
    below_zero = score < 0

    def one_sign(negative: bool) -> list[ScoreTable]:
        keep = below_zero if negative else ~below_zero
        return _tables_of_one_sign(score.compress(keep), positive.compress(keep), size, negative)

    return [table for tables in parallel_map(one_sign, [False, True]) for table in tables]


def _mostly_tied(score: Array) -> bool:
    sample = score[:: max(len(score) // _SAMPLED, 1)]
    return len(np.unique(sample)) <= len(sample) // 2


def _counted(entries: Entries) -> Entries:
    """An entry for each distinct score and class in each stretch of rows, found in cache."""

    def of_one_sign(score: Array, positive: Array, sign: float) -> tuple[Array, Array, Array]:
        keys = score.view(np.uint64) << _ONE
        keys |= positive.view(np.uint8)
        keys.sort()
        starts = run_starts(keys[1:] != keys[:-1])[: len(keys)]
        rows, keys = np.diff(starts, append=float(len(keys))), keys.take(starts)
        return (keys >> _ONE).view(np.float64) * sign, (keys & _ONE).astype(bool), rows

    def of_part(part: slice) -> list[tuple[Array, Array, Array]]:
        score, positive = entries.score[part], entries.positive[part]
        if score.min() >= 0:
            return [of_one_sign(score, positive, 1.0)]
        sides = (np.flatnonzero(score >= 0), 1.0), (np.flatnonzero(score < 0), -1.0)
        return [of_one_sign(score.take(at), positive.take(at), sign) for at, sign in sides]

    found = chain(*parallel_map(of_part, _slices(len(entries.score))))
    score, positive, rows = map(np.concatenate, zip(*found, strict=True))
    return Entries(score, positive, {"rows": rows})


def _tables_of_one_sign(
    score: Array, positive: Array, size: int, negative: bool
) -> list[ScoreTable]:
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
    return parallel_map(unpack, _ranges(keys, _ONE, size))


def _tables_with_order(entries: Entries, size: int, traceable: bool) -> list[ScoreTable]:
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
        if ends.min() > 0:  # their bits are in order as they are
            piece = np.subtract(
                ends.max().view(np.uint64), score[part].view(np.uint64), out=keys[part]
            )
        else:
            piece = np.subtract(_descending(score[part]), first, out=keys[part])
        piece <<= unused_bits
        piece &= ~low
        place = np.arange(2 * part.start, 2 * part.stop, 2, dtype=np.min_scalar_type(low))
        place |= positive[part].view(np.uint8)
        piece |= place

    def unpack(part: slice) -> ScoreTable:
        piece = keys[part]
        order = (piece & low).view(np.int64)
        order >>= 1
        ranked = score.take(order, mode="wrap")
        is_positive = (piece.astype(np.uint8) & 1).view(bool)
        if len(unsure := _unsure(piece, ranked, low)):
            exact = unsure[np.argsort(-ranked[unsure])]
            for column in (order, ranked, is_positive):
                column[unsure] = column[exact]
        carried = {name: amount.take(order, mode="wrap") for name, amount in amounts.items()}
        if not traceable:
            return tally(Entries(ranked, is_positive, carried))
        piece.view(np.int64)[:] = order  # the keys are spent, and their memory is mapped already
        return tally(Entries(ranked, is_positive, carried), piece.view(np.int64))

    parallel_map(pack, parts)
    _sort(keys)
    return parallel_map(unpack, _ranges(keys, low, size))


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


def _ranges(keys: Array, low: np.uint64, size: int) -> list[slice]:
    """Slices of sorted keys that never part keys equal above their `low` bits."""
    ends = np.searchsorted(keys, keys[size - 1 :: size] | low, side="right")
    return [slice(*pair) for pair in pairwise(sorted({0, *ends.tolist(), len(keys)}))]

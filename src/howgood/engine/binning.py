"""Turn a column of labels, numbers or dates into a few named segments."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array, Block, Column, column_of, row_count
from howgood.data.dataset import Dataset
from howgood.data.rows import Segmenting
from howgood.engine.calendar import MOST_PERIODS, Division, calendar, packed, unpacked
from howgood.stats.grids import bin_of, round_edges
from howgood.stats.moments import extremes
from howgood.stats.quantiles import NUDGE, Quantiles
from howgood.wording import as_read, significant
from howgood.wording.numbers import SUFFIXES

MISSING = "(missing)"
MANY_ROWS = 1_000_000
_CELLS = 4096
_AMOUNT_BINS, _TIME_BINS = 5, 8
_SLIVERS = 64
_END = rf"(-?\d+(?:\.\d+)?(?:e[-+]?\d+|[{''.join(SUFFIXES)}])?)"
_RANGE = re.compile(f"up to {_END}|over {_END}(?: to {_END})?")


class Bins(NamedTuple):
    """The last label is that of the missing values, and has no span."""

    code: Column
    labels: list[str]
    spans: Sequence[tuple[float, float]] = ()


def bins_of(
    data: Dataset, column: Segmenting, *, timeline: bool = False, for_others: bool = False
) -> Bins:
    """Numbers go into bins of as many rows each or, on a `timeline`, of one width if they allow.

    Bins that are `for_others` too expect missing values, even if these rows have none.
    """
    key = column.key
    if column.edges:
        return _as_set(key, column.edges)
    if column.labels is not None:
        last = len(column.labels)
        missing = (
            MISSING + " " * (MISSING in column.labels) + "(empty)" * (MISSING in column.labels)
        )
        narrow = np.min_scalar_type(last)
        labels = [*column.labels, missing]
        return Bins(lambda b: np.where(b[key] < 0, last, b[key]).astype(narrow), labels)

    known = data.only({"truth", "count", key})
    ends = extremes(known, column_of(key))
    if not (complete := bool(np.isfinite(ends).all())):
        known = known.where(lambda block: np.isfinite(block[key]))
    if column.uppers:
        edges = [-np.inf, *map(as_read, column.uppers), np.inf]
        uppers, labels, spans = _ranges(edges, [*column.uppers])
    elif not known.stored:
        uppers, labels, spans = Division(np.zeros(0), ["any"], ())
    else:
        span = ends if complete else extremes(known, column_of(key))
        divide = _of_times if timeline else _of_amounts
        few = _few_values(known, key)
        uppers, labels, spans = (
            calendar(span, few) if column.dates else divide(known, key, span, few)
        )

    def of_block(block: Block) -> Array:
        # So few comparisons are quicker than a binary search, whose branches cannot be foreseen.
        values = block[key]
        codes = np.zeros(len(values), np.uint8)
        for upper in uppers:
            codes += (values > upper).view(np.uint8)
        if for_others or not complete:
            codes[np.isnan(values)] = len(labels)
        return codes

    return Bins(of_block, [*labels, MISSING], spans)


def _as_set(key: str, edges: tuple[float, ...]) -> Bins:
    ends = [*map(_plain, edges)]
    inner = [f"{low} to under {high}" for low, high in pairwise(ends)]
    labels = [f"under {ends[0]}", *inner, f"{ends[-1]} and over", MISSING]
    # NaN sorts after infinity, into the last bin.
    starts = np.array([*edges, np.nan])

    def code(block: Block) -> Array:
        return np.asarray(starts.searchsorted(block[key], "right"), np.uint8)

    return Bins(code, labels)


def moment(value: float, *, dates: bool) -> str:
    """A time as it stands in a sentence."""
    if not dates:
        return _plain(value)
    return str(np.datetime64(int(value // 1), "s")).removesuffix("T00:00:00").replace("T", " ")


def _quantiles(data: Dataset, key: str, count: int, span: tuple[float, float]) -> list[float]:
    """On many rows, one histogram places them well enough, unless its cells are crowded there."""
    shares = [step / count - NUDGE for step in range(1, count)]
    low, high = span
    if data.size.rows >= MANY_ROWS and 1e-290 < high - low < np.inf:

        def tally(piece: Block) -> Array:
            return np.bincount(bin_of(piece[key], low, high, _CELLS), row_count(piece), _CELLS)

        rows = data.summed(tally)
        cells = np.searchsorted(np.cumsum(rows), np.multiply(shares, data.size.rows))
        if rows[cells].max() < data.size.rows / count / 10:
            return [float(low + (high - low) * ((cell + 1) / _CELLS)) for cell in cells]
    return Quantiles(data, column_of(key), weighted=False).at(shares)


def _plain(value: float) -> str:
    return f"{value:.15g}"


def _few_values(data: Dataset, key: str) -> Array | None:
    """The distinct values, if a chart could show them all."""

    def first_few(parts: list[Array]) -> Array:
        return np.unique(np.concatenate(parts))[: MOST_PERIODS + 1]

    def among(rows: slice) -> Array:
        return data.fold(lambda block: first_few([block[key][rows]]), first_few)

    if len(among(slice(4096))) > MOST_PERIODS:
        return None
    distinct = among(slice(None))
    return distinct if len(distinct) <= MOST_PERIODS else None


def _even_steps(data: Dataset, key: str, span: tuple[float, float]) -> Division | None:
    """Bins of one round width, unless the rows crowd into a few of them."""
    edges = round_edges(*span, MOST_PERIODS - 4).tolist()
    count = (len(edges) - 1) * _SLIVERS
    low, high = edges[0], edges[-1]

    def tally(piece: Block) -> Array:
        # From the top down, because a bin holds its upper edge.
        return np.bincount(bin_of(piece[key], high, low, count), row_count(piece), count)

    slivers = data.summed(tally)[::-1].reshape(-1, _SLIVERS)
    rows = slivers.sum(axis=1)
    if np.count_nonzero(rows) < 5 or 2 * rows.max() >= rows.sum():
        return None
    # Beside an empty bin, or at an end, a span reaches only as far as its rows do.
    around, width, spans = [0, *rows, 0], (high - low) / count, []
    for i, (start, end) in enumerate(pairwise(edges)):
        first, last = ((side > 0).argmax() * width for side in (slivers[i], slivers[i, ::-1]))
        spans.append(
            (float(start + first * (not around[i])), float(end - last * (not around[i + 2])))
        )
    return _ranges(edges, [*map(_plain, edges[1:-1])])._replace(spans=spans)


def _round_quantiles(data: Dataset, key: str, count: int, span: tuple[float, float]) -> list[float]:
    """Edges from the lowest value to the highest, with about as many rows between each two."""
    exact = sorted(set(_quantiles(data, key, count, span)))
    spacing = min(np.diff(exact), default=0.0)
    for digits in range(2, 16):
        ends = [float(f"{value:.{digits}g}") for value in exact]
        if np.abs(np.subtract(ends, exact)).max() <= spacing / 10:
            break
    return [float(span[0]), *sorted(set(ends)), float(span[1])]


def _ranges(edges: list[float], ends: list[str]) -> Division:
    """`ends` are the inner edges as text."""
    inner = [f"over {low} to {high}" for low, high in pairwise(ends)]
    labels = [f"up to {ends[0]}", *inner, f"over {ends[-1]}"]
    return Division(np.array(edges[1:-1]), labels, [*pairwise(edges)])


def uppers_in(labels: Iterable[str]) -> tuple[str, ...]:
    """The inner edges, if these are labels that `_ranges` made."""
    found = [_RANGE.fullmatch(label) for label in labels if label != MISSING]
    ends = {end for each in found if each for end in each.groups() if end}
    return tuple(sorted(ends, key=as_read)) if all(found) else ()


def _each(few: Array | None) -> Division | None:
    if few is None or len(labels := [*map(_plain, few.tolist())]) > len({*labels}):
        return None
    return Division(few[:-1], labels, [(value, value) for value in few.tolist()])


def _of_amounts(data: Dataset, key: str, span: tuple[float, float], few: Array | None) -> Division:
    if each := _each(few):
        return each
    edges = _round_quantiles(data, key, _AMOUNT_BINS, span)
    short = {end: significant(end, 4) for end in edges[1:-1]}
    if any(as_read(text) != end for end, text in short.items()):
        short = {}
    # With a suffix where they all can have one, but never with commas: they may be years.
    return _ranges(
        edges, [_plain(x) if short.get(x, "0")[-1].isdigit() else short[x] for x in edges[1:-1]]
    )


def _of_times(data: Dataset, key: str, span: tuple[float, float], few: Array | None) -> Division:
    """Numbers that spell dates are placed as dates, or December would lie far from January."""
    if (each := _each(few)) and few is not None:
        dates = unpacked(few)
        return each if dates is None else each._replace(spans=[(x, x) for x in dates.tolist()])
    ends = unpacked(np.array(span))
    if ends is not None and data.fold(
        lambda block: unpacked(np.unique(block[key])) is not None, all
    ):
        found = calendar((ends[0], ends[1]), None)
        return found._replace(uppers=packed(found.uppers) // (1 if span[1] > 1e6 else 100))
    if steps := _even_steps(data, key, span):
        return steps
    edges = _round_quantiles(data, key, _TIME_BINS, span)
    return _ranges(edges, [*map(_plain, edges[1:-1])])

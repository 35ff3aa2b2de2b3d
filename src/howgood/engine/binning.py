"""Turn a column of labels, numbers or dates into a few named segments."""

from collections.abc import Sequence
from datetime import date
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array, Block, Column, column_of, row_count
from howgood.data.dataset import Dataset
from howgood.data.rows import Segmenting
from howgood.stats.grids import bin_of, round_edges
from howgood.stats.moments import extremes, pieces, summed
from howgood.stats.quantiles import NUDGE, Quantiles
from howgood.wording import significant

MISSING = "(missing)"
MANY_ROWS = 1_000_000
_CELLS = 4096
_MOST_PERIODS = 16
_SLIVERS = 64
_DAY = 86_400


class Bins(NamedTuple):
    """The last label is that of the missing values, and has no span."""

    code: Column
    labels: list[str]
    spans: Sequence[tuple[float, float]] = ()


class _Division(NamedTuple):
    uppers: Array
    """Each bin's upper end but the last's."""
    labels: list[str]
    spans: Sequence[tuple[float, float]]


def bins_of(data: Dataset, column: Segmenting, count: int, *, evenly: bool = False) -> Bins:
    """Numbers go into `count` bins of as many rows or, if `evenly` and they allow, of one width."""
    key = column.key
    if column.labels is not None:
        last = len(column.labels)
        missing = (
            MISSING + " " * (MISSING in column.labels) + "(empty)" * (MISSING in column.labels)
        )
        narrow = np.min_scalar_type(last)
        labels = [*column.labels, missing]
        return Bins(lambda b: np.where(b[key] < 0, last, b[key]).astype(narrow), labels)

    known = data.only({"truth", "count", key})
    ends = np.array(known.collect(lambda block: (block[key].min(), block[key].max())))
    if not (complete := bool(np.isfinite(ends).all())):
        known = known.where(lambda block: np.isfinite(block[key]))
    if not known.stored:
        uppers, labels, spans = _Division(np.zeros(0), ["any"], ())
    else:
        span = (ends.min(), ends.max()) if complete else extremes(known, column_of(key))
        few = _few_values(known, key)
        if column.dates:
            uppers, labels, spans = _calendar(span, few)
        elif few is not None and len(names := [*map(_plain, few.tolist())]) == len({*names}):
            uppers, labels, spans = few[:-1], names, [(x, x) for x in few.tolist()]
        else:
            steps = _even_steps(known, key, span) if evenly else None
            uppers, labels, spans = steps or _ranges(_round_quantiles(known, key, count, span))

    def of_piece(block: Block) -> Array:
        # So few comparisons are quicker than a binary search, whose branches cannot be foreseen.
        values = block[key]
        codes = np.zeros(len(values), np.uint8)
        for upper in uppers:
            codes += (values > upper).view(np.uint8)
        if not complete:
            codes[np.isnan(values)] = len(labels)
        return codes

    return Bins(lambda b: np.concatenate([*map(of_piece, pieces(b))]), [*labels, MISSING], spans)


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

        rows = summed(data, tally)
        cells = np.searchsorted(np.cumsum(rows), np.multiply(shares, data.size.rows))
        if rows[cells].max() < data.size.rows / count / 10:
            return [float(low + (high - low) * ((cell + 1) / _CELLS)) for cell in cells]
    return Quantiles(data, column_of(key), weighted=False).at(shares)


def _plain(value: float) -> str:
    return f"{value:.15g}"


def _few_values(data: Dataset, key: str) -> Array | None:
    """The distinct values, if a chart could show them all."""

    def among(rows: slice) -> Array:
        seen = data.collect(lambda block: np.unique(block[key][rows])[: _MOST_PERIODS + 1])
        return np.unique(np.concatenate(seen))

    if len(among(slice(4096))) > _MOST_PERIODS:
        return None
    distinct = among(slice(None))
    return distinct if len(distinct) <= _MOST_PERIODS else None


def _even_steps(data: Dataset, key: str, span: tuple[float, float]) -> _Division | None:
    """Bins of one round width, unless the rows crowd into a few of them."""
    edges = round_edges(*span, _MOST_PERIODS - 4).tolist()
    count = (len(edges) - 1) * _SLIVERS
    low, high = edges[0], edges[-1]

    def tally(piece: Block) -> Array:
        # From the top down, because a bin holds its upper edge.
        return np.bincount(bin_of(piece[key], high, low, count), row_count(piece), count)

    slivers = summed(data, tally)[::-1].reshape(-1, _SLIVERS)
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
    return _ranges(edges)._replace(spans=spans)


def _round_quantiles(data: Dataset, key: str, count: int, span: tuple[float, float]) -> list[float]:
    """Edges from the lowest value to the highest, with about as many rows between each two."""
    exact = sorted(set(_quantiles(data, key, count, span)))
    spacing = min(np.diff(exact), default=0.0)
    for digits in range(2, 16):
        ends = [float(f"{value:.{digits}g}") for value in exact]
        if np.abs(np.subtract(ends, exact)).max() <= spacing / 10:
            break
    return [float(span[0]), *sorted(set(ends)), float(span[1])]


def _ranges(edges: list[float]) -> _Division:
    ends = [*map(_exactly, edges[1:-1])]
    inner = [f"over {low} to {high}" for low, high in pairwise(ends)]
    labels = [f"up to {ends[0]}", *inner, f"over {ends[-1]}"]
    return _Division(np.array(edges[1:-1]), labels, [*pairwise(edges)])


def _exactly(value: float) -> str:
    """With a suffix where that is shorter, but never with commas: it may be a year."""
    short = significant(value, 15)
    return _plain(value) if short[-1].isdigit() else short


def _calendar(span: tuple[float, float], few: Array | None) -> _Division:
    """The shortest calendar unit that gives no more than a chart can show."""
    first, last = span
    ends = np.floor([first, last]).astype("datetime64[s]")
    dates = ends if few is None else np.floor(few).astype("datetime64[s]")
    months = few is not None and len(few) > 1 and (dates == dates.astype("datetime64[M]")).all()
    for unit, step in [("h", 1), ("h", 6), ("D", 1), ("D", 7), ("M", 1), ("M", 3), ("Y", 1)]:
        if (unit == "h" and first % _DAY == 0 == last % _DAY) or (unit == "D" and months):
            continue
        low, high = ends.astype(f"datetime64[{unit}]").astype(np.int64).tolist()
        low -= (low - 4 * (step == 7)) % step  # weeks start on Monday; day 0 was a Thursday
        if (high - low) // step < _MOST_PERIODS:
            break
    else:
        step = (high - low) // _MOST_PERIODS + 1
    edges = np.arange(low, high + 1 + step, step).astype(f"datetime64[{unit}]")
    seconds = edges.astype("datetime64[s]").astype(np.float64)
    labels = [_period_label(start, unit, step) for start in edges[:-1]]
    return _Division(np.nextafter(seconds[1:-1], -np.inf), labels, [*pairwise(seconds.tolist())])


def _period_label(start: np.datetime64, unit: str, step: int) -> str:
    if unit == "h":
        return f"{start}:00".replace("T", " ")
    if step == 1:
        return str(start)
    if unit == "D":
        return f"week of {start}"
    if unit == "M":
        first_day = date.fromisoformat(f"{start}-01")
        return f"{first_day.year} Q{(first_day.month + 2) // 3}"
    return f"{start} to {start + np.timedelta64(step - 1, 'Y')}"

"""Round edges for histograms and axes."""

import math

import numpy as np

from howgood.data.blocks import Array

_UNLIKELY = [float(f"1e{power}") for power in range(-10, 0)]
TENFOLD = {
    "log": [*_UNLIKELY, *(10.0**power for power in range(17))],
    "logit": [*_UNLIKELY, 0.5, *(round(1 - each, 10) for each in reversed(_UNLIKELY))],
}
"""Where an axis on each stretched scale has its ticks, and a histogram on it may end."""


def round_edges(low: float, high: float, bins: int) -> Array:
    """At most `bins` + 2 equal bins, with round edges, that cover `low` to `high`."""
    if not high - low > 1e-9 * max(abs(low), abs(high), 1e-290):
        reach = max(abs(low) * 0.01, 1e-290) if low else 0.5
        low, high = low - reach, high + reach
    rough = high / bins - low / bins
    exponent = math.floor(math.log10(rough))
    digits = next(
        d for d in (10, 20, 25, 50, 100) if d * 10.0 ** (exponent - 1) >= rough * (1 - 1e-9)
    )
    step = digits * 10.0 ** (exponent - 1)
    steps = range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)
    return np.array([float(f"{count * digits}e{exponent - 1}") for count in steps])


def bin_of(values: Array, low: float, high: float, bins: int) -> Array:
    """Each value's bin among equal ones, from `low`; the outer bins take whatever lies beyond."""
    places = values - low
    places *= bins / (high - low) if high != low else 0.0
    return np.clip(places, 0, bins - 1, out=places).astype(np.int32)


def merged_evenly(rows: Array, most: int, least_rows: int = 20) -> Array:
    """Starts of up to `most` runs of bins that hold about equal numbers of rows."""
    count = int(max(1, min(most, rows.sum() // least_rows)))
    return _starts(rows, rows.sum() * np.arange(1, count) / count)


def merged_by_thirds(rows: Array, most: int, least_rows: int = 20) -> Array:
    """The same, where the runs end at a third of the rows, a ninth, and so on."""
    ends = rows.sum() / 3.0 ** np.arange(1, most)
    return _starts(rows, ends[ends >= least_rows])


def _starts(rows: Array, totals: Array) -> Array:
    reached = np.cumsum(rows)
    ends = np.searchsorted(reached, totals)
    ends = ends[reached[ends] < reached[-1]]
    return np.unique(np.concatenate([[0], ends + 1]))

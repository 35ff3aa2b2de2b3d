"""A stretch of rows, and which of them can be used."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from howgood.data.blocks import Array
from howgood.inputs.arrow import one_array
from howgood.inputs.layout import BASELINE, NAMING_ROLES, Layout
from howgood.inputs.parse.chunks import Chunk, Column, Numeric, either, make_chunk, rows_in
from howgood.inputs.parse.lists import items_of
from howgood.inputs.parse.series import as_series
from howgood.inputs.parse.tags import Tagged, tags_of
from howgood.threads import parallel_map

PART_ROWS = 1 << 18


@dataclass(slots=True)
class Part:
    """The chunks of the same rows, by their field's key."""

    size: int
    chunks: dict[str, Chunk] = field(default_factory=dict)
    ids: pa.Array | None = None
    kept: dict[str, pa.Array] = field(default_factory=dict)
    tags: dict[str, Tagged] = field(default_factory=dict)
    """The chunks of these fields only count each row's tags."""


@dataclass(slots=True)
class Faults:
    """Masks of the rows that cannot be used, each including the one before. None: no such row."""

    weightless: Array | None
    no_truth: Array | None
    unused: Array | None


class Unlabelled(NamedTuple):
    """The rows without a truth, out of all that have a weight. Both honour counts."""

    rows: int = 0
    out_of: int = 0
    lacking: frozenset[str] = frozenset()
    """The fields that one of them has no value in."""

    @staticmethod
    def of(part: Part, faults: Faults, counts: Array | None) -> "Unlabelled":
        read = part.size if counts is None else int(counts.sum())
        rows = lacking_truth(part, faults)
        lacking = frozenset(
            key
            for key, chunk in part.chunks.items()
            if rows is not None and chunk.missing is not None and (chunk.missing & rows).any()
        )
        return Unlabelled(rows_in(rows, counts), read - rows_in(faults.weightless, counts), lacking)

    def merge(self, other: "Unlabelled") -> "Unlabelled":
        rows, out_of = self.rows + other.rows, self.out_of + other.out_of
        return Unlabelled(rows, out_of, self.lacking | other.lacking)


def make_part(columns: Mapping[str, Column] | pa.Table, layout: Layout) -> Part:
    part = Part(len(columns[layout.columns[0]]))
    items: dict[str, list[pa.Array]] = {}
    for key, use in layout.fields.items():
        if use.tags is not None:
            found = part.tags[key] = tags_of(columns, use, layout.reading)
            part.chunks[key] = Numeric(found.rows.sizes, found.missing)
        elif use.item is not None:
            if use.column not in items:
                items[use.column] = items_of(one_array(columns[use.column]), use.width)
            part.chunks[key] = make_chunk(items[use.column][use.item], use, layout.reading)
        elif use.role == "id":
            part.ids = one_array(columns[use.column])
        elif use.role == "keep":
            part.kept[key] = one_array(columns[use.column])
        elif use.role in NAMING_ROLES:
            part.chunks[key] = make_chunk(as_series(columns[use.column]), use, layout.reading)
        else:
            part.chunks[key] = make_chunk(columns[use.column], use, layout.reading)
    return part


def make_parts(columns: Mapping[str, Column] | pa.Table, layout: Layout) -> list[Part]:
    """Divide whole columns into parts that fit a core's cache."""
    names = layout.columns

    def part_at(start: int) -> Part:
        return make_part({name: columns[name][start : start + PART_ROWS] for name in names}, layout)

    return parallel_map(part_at, range(0, len(columns[names[0]]), PART_ROWS) or [0])


def find_faults(part: Part, layout: Layout) -> Faults:
    weightless = None
    for key in ("weight", "count"):
        if key in layout.fields:
            zero = part.chunks[key].numbers(layout.fields[key].decimal) == 0
            weightless = either(weightless, zero if zero.any() else None)
    unused = no_truth = weightless
    if "truth" in layout.fields:
        unused = no_truth = either(weightless, part.chunks["truth"].missing)
    # An example or a query is judged as a whole, gaps and all.
    for key in () if layout.in_units else layout.outputs:
        unused = either(unused, part.chunks[key].missing)
    return Faults(weightless, no_truth, unused)


def lacking_truth(part: Part, faults: Faults) -> Array | None:
    """The rows without a truth, those of weight 0 apart."""
    missing = part.chunks["truth"].missing if "truth" in part.chunks else None
    if missing is not None and faults.weightless is not None:
        missing = missing & ~faults.weightless
    return missing if missing is not None and missing.any() else None


def lacking_baseline(part: Part, faults: Faults) -> Array | None:
    """The rows that lack nothing else. Surveys keep them, so that no inference is changed."""
    missing = part.chunks[BASELINE].missing if BASELINE in part.chunks else None
    return missing if missing is None or faults.unused is None else missing & ~faults.unused


def without(chunk: Chunk, rows: Array | None) -> Chunk:
    return chunk if rows is None else chunk.take(~rows)


def repeats(part: Part, layout: Layout) -> Array | None:
    """How many rows each one stands for. A row that is left out may lack its count."""
    if "count" not in layout.fields:
        return None
    counts = part.chunks["count"].numbers(layout.fields["count"].decimal)
    return np.where(np.abs(counts) < 2.0**63, counts, 1.0)

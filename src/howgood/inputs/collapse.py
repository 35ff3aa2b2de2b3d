"""Keep a long file of labels in flat memory, as its distinct rows and how often each occurs."""

import math
from dataclasses import replace

import numpy as np

from howgood.data.blocks import Array
from howgood.inputs.arrow import strings, to_arrow
from howgood.inputs.layout import ARRAY, Field, Layout
from howgood.inputs.parse.chunks import Numeric, Text, too_varied
from howgood.inputs.parse.labels import shown
from howgood.inputs.parse.parts import Part, make_part

COLLAPSE_ROWS = 1_000_000
"""Shorter files keep every row."""
_BASE = 1 << 12
_MOST_FIELDS = 5


def only_labels(layout: Layout) -> bool:
    roles = {use.role for use in layout.fields.values()}
    few = len(layout.fields) <= _MOST_FIELDS
    return few and layout.may_have_classes and roles == {"truth", "prediction"}


class Tally:
    """Distinct rows, each packed into one integer whose digits are its labels' codes."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.codes: dict[str, dict[str, int]] = {key: {"": 0} for key in layout.fields}
        self.packed = self.counts = self.first_rows = np.empty(0, np.int64)
        self.size = 0

    def add(self, part: Part) -> bool:
        """Count a part's rows. False if it holds too many values for labels, or fractions."""
        local = np.zeros(part.size, np.uint8)
        lookups = []
        for key, known in self.codes.items():
            chunk = part.chunks[key]
            if isinstance(chunk, Text):
                if chunk.codes is None:
                    return False
            elif chunk.dates or too_varied(chunk.values):
                return False
            labels, rows = chunk.coded()
            if any(isinstance(label, float) and not label.is_integer() for label in labels):
                return False
            lookup = [known.setdefault(shown(label), len(known)) for label in labels]
            if len(known) > _BASE or len(lookup) >= _BASE:
                return False
            if isinstance(chunk, Numeric) and chunk.missing is not None:
                rows = np.where(chunk.missing, len(lookup), rows.astype(np.int64))
            lookups.append(np.array([*lookup, 0], np.int64))
            # The narrowest integers that hold every combination are the quickest to count.
            kind = np.min_scalar_type(math.prod(map(len, lookups)))
            local = local.astype(kind) * len(lookups[-1]) + rows.astype(kind)
        distinct, first, counts = _distinct(local)
        distinct, packed = distinct.astype(np.int64), np.zeros(len(distinct), np.int64)
        for place, lookup_array in enumerate(reversed(lookups)):
            distinct, digit = np.divmod(distinct, len(lookup_array))
            packed += lookup_array[digit] * _BASE**place
        self._merge(packed, first + self.size, counts)
        self.size += part.size
        return True

    def _merge(self, packed: Array, first: Array, counts: Array) -> None:
        self.packed, at = np.unique(np.concatenate([self.packed, packed]), return_inverse=True)
        self.counts = np.bincount(at, np.concatenate([self.counts, counts])).astype(np.int64)
        firsts = np.full(len(self.packed), np.iinfo(np.int64).max)
        np.minimum.at(firsts, at, np.concatenate([self.first_rows, first]))
        self.first_rows = firsts

    def finish(self) -> tuple[Part, Layout, Array]:
        """The distinct rows, a layout that has their counts, and where each first occurs."""
        order = np.argsort(self.first_rows)
        packed = self.packed[order]
        columns = {ARRAY: self.counts[order]}
        for key in reversed(self.codes):
            packed, digit = np.divmod(packed, _BASE)
            texts = strings(list(self.codes[key]))
            columns[self.layout.fields[key].column] = texts.take(to_arrow(digit))
        count = Field(ARRAY, "count", "count", decimal=".")
        layout = replace(self.layout, fields=self.layout.fields | {"count": count})
        return make_part(columns, layout), layout, self.first_rows[order]


def _distinct(values: Array) -> tuple[Array, Array, Array]:
    """The distinct values, the first position of each, and its count."""
    if not len(values) or values.max() >= 16:
        return np.unique(values, return_index=True, return_counts=True)
    masks = [values == value for value in range(values.max() + 1)]
    counts = np.array([np.count_nonzero(mask) for mask in masks])
    distinct = np.flatnonzero(counts)
    return distinct, np.array([masks[value].argmax() for value in distinct]), counts[distinct]

"""Match the rows of a share of the ids. Every table's rows with those ids are in the share."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howgood.data.blocks import Array
from howgood.inputs import arrow
from howgood.inputs.arrow import one_array, to_arrow, to_numpy
from howgood.inputs.layout import ARRAY
from howgood.inputs.parse.groups import id_texts
from howgood.inputs.parse.lists import is_list

KEY = ARRAY + "key"
ROW = ARRAY + "row"
"""The columns that hold a row's id as it is matched, and its position in its own table."""
_ROW_BITS = 48

Tables: TypeAlias = dict[int, pa.Table]
"""Some rows of each side, in order, by the side's number."""
Held: TypeAlias = tuple[int, str]
"""A side's number, and a column's name there."""


class Cited(NamedTuple):
    """An id and where it stands. Of the examples from several shares, the least comes first."""

    place: int
    key: str
    earlier: int = -1
    """Where it stood before, if it is a duplicate."""


class Matching(NamedTuple):
    """How one side's ids stand in one share."""

    rows: int
    lacking: int
    meets_first_side: bool
    first: Cited | None
    empty: Cited | None
    duplicate: Cited | None
    """These three are placed by their rows in this side, and `lacked` by the joined order."""
    lacked: Cited | None


@dataclass(frozen=True)
class Share:
    """Its joined rows are in order of appearance, side after side."""

    tables: list[pa.Table]
    ids: pa.Array
    at: list[pa.Array]
    """For each side and joined row, the position in `tables`, or null."""
    matchings: list[Matching]

    @staticmethod
    def of(given: Tables) -> "Share":
        tables = [given[side] for side in range(len(given))]
        keys = [one_array(table[KEY]) for table in tables]
        encoded = pa.concat_arrays(keys).dictionary_encode()
        codes = np.split(to_numpy(encoded.indices), np.cumsum([len(k) for k in keys])[:-1])
        share = Share([table.drop_columns([KEY]) for table in tables], encoded.dictionary, [], [])
        for own in codes:
            at = np.full(len(share.ids), -1)
            at[own] = np.arange(len(own))
            share.at.append(to_arrow(at, at < 0))
        in_first = len(share.ids) - share.at[0].null_count
        share.matchings.extend(
            share._matching(side, keys[side], own, in_first) for side, own in enumerate(codes)
        )
        return share

    def __sizeof__(self) -> int:
        """By which a worker knows when to spill it."""
        return sum(each.nbytes for each in (*self.tables, self.ids, *self.at))

    def _matching(self, side: int, keys: pa.Array, codes: Array, in_first: int) -> Matching:
        rows, at = self.tables[side][ROW], self.at[side]

        def cited(index: int) -> Cited:
            return Cited(rows[index].as_py(), keys[index].as_py())

        empty = np.diff(arrow.text_bytes(keys)[0]) == 0
        duplicate = lacked = None
        if len(at) - at.null_count < len(codes):
            own = to_numpy(to_arrow(codes).dictionary_encode().indices)
            again = int((own != np.arange(len(own))).argmax())
            duplicate = cited(again)._replace(earlier=rows[int(own[again])].as_py())
        if (lost := arrow.nulls(at)) is not None:
            lacked = self.cited(int(lost.argmax()))
        return Matching(
            rows=len(codes),
            lacking=at.null_count,
            meets_first_side=bool(codes.min(initial=in_first) < in_first),
            first=cited(0) if len(codes) else None,
            empty=cited(int(empty.argmax())) if empty.any() else None,
            duplicate=duplicate,
            lacked=lacked,
        )

    def joined(self, side: int, name: str) -> pa.Array:
        return arrow.take_values(one_array(self.tables[side][name]), self.at[side])

    def rows_of(self, row: int) -> list[int | None]:
        """A joined row's position in each side's own table."""
        places = (at[row].as_py() for at in self.at)
        pairs = zip(self.tables, places, strict=True)
        return [None if at is None else table[ROW][at].as_py() for table, at in pairs]

    def cited(self, row: int) -> Cited:
        side, at = next(each for each in enumerate(self.rows_of(row)) if each[1] is not None)
        return Cited((side << _ROW_BITS) + (at or 0), self.ids[row].as_py())

    def order(self) -> Array:
        """Rising numbers, by which the joined rows of all shares are put in one order."""
        order = np.empty(len(self.ids), np.int64)
        for side in reversed(range(len(self.tables))):
            rows = self.joined(side, ROW)
            held = to_numpy(rows.is_valid())
            order[held] = to_numpy(rows)[held] + (side << _ROW_BITS)
        return order


@dataclass(frozen=True)
class Combining:
    """Where each joined column comes from."""

    id: str
    homes: Mapping[str, Sequence[Held]]
    listing: Collection[str]
    """The columns with a list in each cell."""

    def columns(self, share: Share) -> dict[str, pa.Array]:
        def combined(column: str) -> pa.Array:
            held = [share.joined(*each) for each in self.homes[column]]
            return (_first_listed if column in self.listing else _first_present)(held)

        return {x: share.ids if x == self.id else combined(x) for x in self.homes}


def _first_present(columns: list[pa.Array]) -> pa.Array:
    """Each row's value from the first table that has one."""
    if len(columns) == 1:
        return columns[0]
    if len({column.type for column in columns}) > 1 or not pa.types.is_primitive(columns[0].type):
        texts = [id_texts(column) for column in columns]
        columns = [arrow.with_nulls(each, arrow.matches(each, "^$")) for each in texts]
    return pc.coalesce(*columns)


def _first_listed(columns: list[pa.Array]) -> pa.Array:
    found, *rest = columns
    for other in rest:
        if other.type != found.type:
            found, other = (printed(each) for each in (found, other))
        found = pc.if_else(found.is_valid(), found, other)
    return found


def never_null(cells: pa.Array) -> pa.Array:
    """A cell without tags is empty, so that a null can stand for a row that its table lacks."""
    return pc.fill_null(cells, []) if is_list(cells.type) else id_texts(cells)


def printed(cells: pa.Array) -> pa.Array:
    texts, absent = id_texts(cells), arrow.nulls(cells)
    return texts if absent is None else arrow.with_nulls(texts, absent)

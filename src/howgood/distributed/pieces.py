"""The stretches of a table that one worker reads at a time."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from howgood.inputs.arrow import one_array
from howgood.inputs.columns.frames import Frame, as_columns, field_of
from howgood.inputs.columns.nested import Path
from howgood.inputs.read.formats.columnar import Parquet
from howgood.inputs.read.sources import Files, Select


class Piece(ABC):
    """It travels to a worker, and so holds no rows itself."""

    @abstractmethod
    def read(self, content: Any) -> pa.Table:
        """The needed columns. `content` is what Dask has made for it, if it is of a frame."""

    @property
    def notes(self) -> Sequence[str]:
        """Its reader's, as far as reading this piece has added to them."""
        return ()


@dataclass(frozen=True)
class WholeFile(Piece):
    one: Files
    names: list[str]

    def read(self, content: Any) -> pa.Table:
        return self.one.table(self.names)

    @property
    def notes(self) -> Sequence[str]:
        return self.one.readers[0].notes


@dataclass(frozen=True)
class RowGroups(Piece):
    reader: Parquet
    stored: list[int]
    select: Select
    groups: list[int]

    def read(self, content: Any) -> pa.Table:
        return self.select(self.reader.read_stretch(self.groups, self.stored))


@dataclass(frozen=True)
class Partition(Piece):
    """Of a Dask DataFrame. It is told the `paths`, since no row of its own need have a key."""

    names: list[str]
    paths: Mapping[str, Path]

    def read(self, content: Any) -> pa.Table:
        stored, ways = Frame(content), {name: self.paths.get(name, (name,)) for name in self.names}
        given = {
            name: field_of(stored.raw(way[0]), way[1:]) if way[1:] else stored.raw(name)
            for name, way in ways.items()
        }
        return table_of(given)


class Sent(Piece):
    """Rows from the caller's memory, which come `packed`."""

    def read(self, content: Any) -> pa.Table:
        return unpacked(content)


def table_of(given: Mapping[str, Any]) -> pa.Table:
    columns = as_columns(given, {})
    return pa.Table.from_arrays([*map(one_array, columns.values())], names=[*columns])


def packed(table: pa.Table) -> bytes:
    """Unlike a pickle, this holds only a slice's own rows."""
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())


def unpacked(content: bytes | pa.Buffer) -> pa.Table:
    return pa.ipc.open_stream(content, options=pa.ipc.IpcReadOptions(use_threads=False)).read_all()

"""Open files or a frame, and divide them into pieces."""

import sys
from functools import partial
from typing import Any

import dask
import pyarrow as pa

from howgood.distributed import text_blocks
from howgood.distributed.pieces import (
    Partition,
    Piece,
    RowGroups,
    Sent,
    WholeFile,
    packed,
    table_of,
)
from howgood.errors import InputError
from howgood.inputs import Request
from howgood.inputs.columns.frames import Frame
from howgood.inputs.columns.names import fitting
from howgood.inputs.columns.nested import dotted_names, stored_in
from howgood.inputs.read.formats.columnar import Parquet
from howgood.inputs.read.formats.delimited import Delimited
from howgood.inputs.read.sources import Files, open_source

PARTITION_BYTES = 1 << 25
_HEAD_ROWS = 1000


class DaskFrame(Frame):
    """The first rows of a Dask DataFrame, which describe the `whole`."""

    def __init__(self, whole: Any, wanted: list[str]) -> None:
        import pandas as pd

        self.whole, self._partitions = whole, whole.to_delayed()
        heads: list[pd.DataFrame] = []
        while sum(map(len, heads)) < _HEAD_ROWS and len(heads) < len(self._partitions):
            # Twice as many each time, as a filter may have left most of them empty.
            some = self._partitions[len(heads) : 2 * len(heads) + 1]
            heads += dask.compute(*map(dask.delayed(_head), some))
        filled = [head for head in heads if len(head)] or heads[:1]
        super().__init__(pd.concat(filled, ignore_index=True), wanted)
        if unseen := [name for name in wanted if self._may_come_later(name)]:
            paths_of = dask.delayed(partial(_paths_of, unseen))
            for paths in dask.compute(*map(paths_of, self._partitions)):
                self.header += [name for name in paths if name not in self.paths]
                self.paths = paths | self.paths

    def _may_come_later(self, name: str) -> bool:
        """Whether a dotted name reaches into a column whose first rows lack that key."""
        starts = (name[:at] for at, char in enumerate(name) if char == ".")
        return not fitting(self.header, name) and any(fitting(self.header, x) for x in starts)

    def partitions(self, names: list[str]) -> list[Any]:
        """With only the columns that hold these, where Dask can tell those by their labels."""
        if {*map(type, self.labels)} != {str} or len({*self.labels}) < len(self.labels):
            return [*self._partitions]
        return [*self.whole[stored_in(names, self.paths)].to_delayed()]


def _head(partition: Any) -> Any:
    return partition.iloc[:_HEAD_ROWS].reset_index(drop=True)


def _paths_of(wanted: list[str], partition: Any) -> dict[str, tuple[str, ...]]:
    return Frame(partition, wanted).paths


def is_dask_frame(data: Any) -> bool:
    """Without importing `dask.dataframe`, which takes longer than a small report."""
    module = sys.modules.get("dask.dataframe")
    return module is not None and isinstance(data, module.DataFrame)


def opened(data: Any, request: Request) -> Files | Frame:
    if is_dask_frame(data):
        return DaskFrame(data, dotted_names(request))
    source = open_source(data, request)
    for reader in source.readers if isinstance(source, Files) else ():
        reader.file.path = reader.file.path.resolve()  # workers have their own working folder
    return source


def pieces_of_frame(frame: Frame, names: list[str]) -> tuple[list[Piece], list[Any]]:
    """The pieces, and the content of each, as Dask is yet to make it."""
    if isinstance(frame, DaskFrame):
        contents = frame.partitions(names)
        return [Partition(names, frame.paths)] * len(contents), contents
    table: pa.Table = table_of(frame.select(names))
    rows = max(len(table) * PARTITION_BYTES // max(table.nbytes, 1), 1)
    slices = [packed(table.slice(start, rows)) for start in range(0, len(table), rows) or [0]]
    return [Sent()] * len(slices), [dask.delayed(each, traverse=False) for each in slices]


def pieces_of_file(one: Files, names: list[str]) -> list[Piece]:
    (reader,) = one.readers
    try:
        if isinstance(reader, Parquet) and not reader.file.compression:
            stored, select = one.selecting(0, names)
            return [RowGroups(reader, stored, select, x) for x in reader.stretches(PARTITION_BYTES)]
        if isinstance(reader, Delimited) and text_blocks.can_be_divided(reader):
            stored, select = one.selecting(0, names)
            reader.peek_count()
            spans = text_blocks.line_spans(reader, PARTITION_BYTES)
            return [text_blocks.TextBlock(reader, stored, select, *span) for span in spans]
    except InputError:
        pass  # reading meets the fault again, after those of earlier files, as on one machine
    return [WholeFile(one, names)]

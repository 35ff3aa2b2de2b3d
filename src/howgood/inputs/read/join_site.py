"""Where the work of a join is done."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import pyarrow as pa

from howgood.inputs.arrow import one_array
from howgood.inputs.columns.frames import Frame, as_columns
from howgood.inputs.layout import Request
from howgood.inputs.read.join_shares import Tables
from howgood.inputs.read.sources import Files, open_source

T = TypeVar("T")
Stretch = Any
"""Some rows: here the values themselves, and on a cluster what stands for them."""

_TOO_LARGE = "Add --scheduler local to join the tables in parts, spilling to disk."


class Site:
    """This machine, where a table is one stretch and all ids are one share."""

    def open(self, data: Any, request: Request) -> Files | Frame:
        return open_source(data, request)

    def read(self, source: Files | Frame, names: list[str]) -> tuple[list[Stretch], list[int]]:
        """These columns as consecutive tables of one schema, and the row that each starts at."""
        if isinstance(source, Files):
            return [source.table(names, _TOO_LARGE)], [0]
        columns = as_columns(source.select(names), {})
        return [pa.Table.from_arrays([*map(one_array, columns.values())], names=names)], [0]

    def each(self, work: Callable[..., Any], *arguments: Sequence[Any]) -> list[Stretch]:
        """The results stay where they were made."""
        return self.gather(work, *arguments)

    def gather(self, work: Callable[..., T], *arguments: Sequence[Any]) -> list[T]:
        return [work(*given) for given in zip(*arguments, strict=True)]

    def shared_out(
        self, work: Callable[[Tables], Tables], stretches: list[Stretch]
    ) -> list[Stretch]:
        """What `work` makes of the stretches, regrouped so that rows with one key are together."""
        return [{side: table for each in stretches for side, table in work(each).items()}]

"""The steps from a table to validated rows, the same on one machine and on a cluster.

`describe` reads the head of the table, and the caller divides its rows into `Partitions`.
`load_partitions` surveys them, settles one plan for them all, and has them encoded by it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, Generic, TypeVar

from howgood.data.rows import SOME_AMOUNTS
from howgood.inputs.columns.frames import Frame
from howgood.inputs.columns.roles import Roles
from howgood.inputs.infer.inquiry import Inquiry
from howgood.inputs.infer.of_amounts import AmountsAfterAll
from howgood.inputs.infer.planning import Plan, settle
from howgood.inputs.layout import ARRAY, OF_FILE, Layout, Locate, Request, by_position
from howgood.inputs.parse.parts import Part
from howgood.inputs.parse.surveys import Survey, survey_parts
from howgood.inputs.read.repeats import refuse_same_ids, refuse_same_truths
from howgood.inputs.read.sources import Files
from howgood.records import Source

T = TypeVar("T")
Rows = TypeVar("Rows")


class Partitions(ABC, Generic[Rows]):
    """Consecutive stretches of a table's rows, wherever they are held."""

    @abstractmethod
    def each(self, work: Callable[[list[Part]], T], layout: Layout) -> list[T]:
        """Run `work` on each partition's parts, which hold at least the layout's fields."""

    @abstractmethod
    def each_placed(self, work: Callable[[list[Part], int], T], layout: Layout) -> list[T]:
        """The same, with the position of the partition's first row. Only after a survey."""

    @abstractmethod
    def encoded(self, plan: Plan) -> Rows:
        """The validated rows. Nothing more is asked of the partitions after this."""

    def survey(self, layout: Layout) -> Survey:
        return reduce(Survey.merge, self.each(lambda parts: survey_parts(parts, layout), layout))


@dataclass(frozen=True)
class Description:
    """What is known of a table before its rows are read."""

    layout: Layout
    locate: Locate = by_position
    files: Files | None = None
    arrays: Mapping[str, Any] = field(default_factory=dict)
    """The columns that were passed beside the table."""

    def locate_row(self, row: int) -> str:
        fields = self.layout.fields
        return self.locate(fields.get("time", next(iter(fields.values()))).column, row)


def read_as_needed(read: Callable[[Request], T], request: Request) -> T:
    """Again, and with the columns that amounts need, should the first rows have misled."""
    try:
        return read(request)
    except AmountsAfterAll:
        return read(replace(request, target=SOME_AMOUNTS))


def describe(
    source: Files | Frame | None, request: Request, size: int | None = None
) -> Description:
    """`size` is the number of rows, where that is known without reading them."""
    if not isinstance(source, Files):
        roles = (
            Roles(request, source.header, source.sample, size) if source else Roles(request, None)
        )
        return Description(roles.layout(), arrays=roles.arrays)

    def locate(column: str, row: int) -> str:
        return by_position(column, row) if column.startswith(ARRAY) else source.locate(row)

    header = [name for name in source.header if name != OF_FILE]
    roles = Roles(request, header, source.sample, files=source.paths)
    layout = replace(roles.layout(), semicolons=source.semicolons, source=Source(source.paths))
    if {*header} <= {use.column for use in layout.fields.values() if use.tags == ()}:
        for reader in source.readers:
            reader.keep_empty_rows()
    refuse_same_truths(source, layout)
    return Description(layout, locate, source, roles.arrays)


def plan_for(partitions: Partitions[Any], table: Description) -> Plan:
    ask = Inquiry(table.layout, partitions.survey, table.locate)
    if table.files:
        # Some notes on a file are known only now that a survey has reached its end.
        ask.notes += table.files.notes
    if table.files and not table.arrays:
        refuse_same_ids(table.files, table.layout, partitions.each_placed)
    return settle(ask)


def load_partitions(partitions: Partitions[Rows], table: Description) -> Rows:
    return partitions.encoded(plan_for(partitions, table))

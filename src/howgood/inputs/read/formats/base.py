"""What the readers of all formats share."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

import pyarrow as pa

from howgood.errors import InputError
from howgood.inputs.columns.nested import Holder, Path, find_paths
from howgood.inputs.limits import MAX_COLUMNS
from howgood.inputs.read.formats.files import File
from howgood.threads import thread_count

T = TypeVar("T")
U = TypeVar("U")

SAMPLE_ROWS = 200


class Reader(ABC):
    """One file's table. Columns are asked for by their position in `header`."""

    format: str
    separator: str | None = None
    schema: pa.Schema | None = None
    """The columns' types, in a format that stores them."""
    paths: Mapping[str, Path] = {}
    """The nested fields that were asked for. They end the header."""

    def __init__(self, file: File, header: Sequence[str], notes: Sequence[str] = ()) -> None:
        if len(header) > MAX_COLUMNS:
            raise InputError(
                f"{file.shown} has {len(header):,} columns, and the limit is {MAX_COLUMNS:,}.",
                fix="Save only the columns that are needed, with one row for each case.",
            )
        self.file = file
        self.header = list(header)
        self.notes = list(notes)

    def reach(self, wanted: Iterable[str]) -> None:
        """Add to the header the nested fields that dotted names ask for."""
        self.paths = find_paths(self.header, wanted, self._holder)
        self.header += self.paths

    def _holder(self, name: str) -> Holder:
        return [] if self.schema is None else self.schema.field(name).type

    def _path(self, column: int) -> Path:
        return self.paths.get(self.header[column], (self.header[column],))

    @abstractmethod
    def batches(self, columns: Sequence[int], work: Callable[[pa.Table], T]) -> Iterator[T]:
        """Apply `work` to each batch of these columns, on several threads, in order."""

    @abstractmethod
    def sample(self, column: int) -> list[str]:
        """A column's first values, as text."""

    @abstractmethod
    def estimate_rows(self) -> int:
        """About how many rows there are, without reading them."""

    def keep_empty_rows(self) -> None:  # noqa: B027
        """Where every cell lists tags, a row of empty cells is one without any."""

    def locate(self, row: int) -> str:
        """Where the user finds the row at this position."""
        return f"row {row + 1}"


def pipelined(work: Callable[[T], U], items: Iterable[T]) -> Iterator[U]:
    """Like `parallel_map`, but holding only a few items at a time."""
    stream = iter(items)
    first = list(islice(stream, 2))
    threads = min(thread_count(), 16)
    if len(first) < 2 or threads == 1:
        yield from map(work, chain(first, stream))
        return
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[U]] = deque(pool.submit(work, item) for item in first)
        first.clear()
        for item in stream:
            running.append(pool.submit(work, item))
            if len(running) > threads + 1:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def table_of(columns: Sequence[pa.Array]) -> pa.Table:
    return pa.Table.from_arrays(columns, names=[str(i) for i in range(len(columns))])

"""Read Parquet and Arrow files."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from howgood.inputs.arrow import is_text
from howgood.inputs.columns.frames import sample_of
from howgood.inputs.columns.nested import field_at
from howgood.inputs.parse.parts import PART_ROWS
from howgood.inputs.read.formats.base import SAMPLE_ROWS, Reader, T, pipelined, table_of
from howgood.inputs.read.formats.files import File
from howgood.threads import thread_count


def _source(file: File) -> Any:
    if file.compression is None:
        return pa.OSFile(str(file.path))
    return pa.BufferReader(file.whole(2))


class _Columnar(Reader):
    schema: pa.Schema

    def reach(self, wanted: Iterable[str]) -> None:
        super().reach(wanted)
        for name, (column, *keys) in self.paths.items():
            kind = field_at(pa.nulls(0, self.schema.field(column).type), (*keys,)).type
            self.schema = self.schema.append(pa.field(name, kind))

    def _taken(self, table: Any, column: int) -> Any:
        """A column or a nested field, from a table or batch that holds it under its own name."""
        path = self._path(column)
        return field_at(table.column(path[0]), path[1:])


class Parquet(_Columnar):
    format = "parquet"
    as_stored = False
    """Keep each column's own type, where repeated texts would be quicker as a dictionary."""

    def __init__(self, file: File) -> None:
        self.file = file
        with self._opened() as opened:
            self.rows, self.schema = int(opened.metadata.num_rows), opened.schema_arrow
        super().__init__(file, self.schema.names)

    @contextmanager
    def _opened(self, dictionaries: Sequence[str] = ()) -> Iterator[Any]:
        import pyarrow.parquet

        with self.file.guarded(), _source(self.file) as source:
            yield pyarrow.parquet.ParquetFile(
                source,
                read_dictionary=dictionaries,
                pre_buffer=False,
                buffer_size=1 << 20,
                page_checksum_verification=True,
                # Spark's timestamps are microseconds. As nanoseconds, year 9999 would wrap round.
                coerce_int96_timestamp_unit="us",
            )

    def _first(self, name: str) -> pa.Array:
        with self._opened() as opened:
            for batch in opened.iter_batches(SAMPLE_ROWS, columns=[name]):
                return self._taken(batch, self.header.index(name))
        return pa.nulls(0)

    def sample(self, column: int) -> list[str]:
        return sample_of(self._first(self.header[column]))

    def estimate_rows(self) -> int:
        return self.rows

    def stretches(self, size: int) -> list[list[int]]:
        """The row groups, in runs of about this many bytes unpacked. There is at least one run."""
        runs: list[list[int]] = [[]]
        held = 0
        with self._opened() as opened:
            metadata = opened.metadata
        for index in range(metadata.num_row_groups):
            group = metadata.row_group(index)
            # A column of few values takes far more room in memory than its encoding does.
            own = max(group.total_byte_size, 16 * group.num_rows)
            if held and held + own > size:
                runs.append([])
                held = 0
            runs[-1].append(index)
            held += own
        return runs

    def read_stretch(self, groups: Sequence[int], columns: Sequence[int]) -> pa.Table:
        names = [self.header[i] for i in columns]
        with self._opened() as opened:
            table = opened.read_row_groups(groups, names, use_threads=False)
        return table_of([self._taken(table, i) for i in columns])

    def _read(self, columns: Sequence[int]) -> Iterator[pa.Table]:
        names = [self.header[i] for i in columns]
        is_long = self.rows > PART_ROWS and not self.as_stored
        texts = [self.header[i] for i in columns if is_long and is_text(self.schema.types[i])]
        repeated = [name for name in texts if len(pc.unique(self._first(name))) < SAMPLE_ROWS / 2]
        done, threads = 0, thread_count() > 1
        with self._opened(repeated) as opened:
            for batch in opened.iter_batches(PART_ROWS, columns=names, use_threads=threads):
                done += batch.num_rows
                self.file.bytes_read = self.file.size * done // max(self.rows, 1)
                yield table_of([self._taken(batch, i) for i in columns])
        if not done:
            yield table_of([pa.nulls(0, self.schema.types[i]) for i in columns])

    def batches(self, columns: Sequence[int], work: Callable[[pa.Table], T]) -> Iterator[T]:
        return pipelined(work, self._read(columns))


class Arrow(_Columnar):
    """Arrow's file format, which is also Feather's, or its stream format."""

    format = "arrow"

    def __init__(self, file: File, *, stream: bool) -> None:
        self.stream = stream
        with file.guarded(), _source(file) as source:
            self.schema = (pa.ipc.open_stream if stream else pa.ipc.open_file)(source).schema
        super().__init__(file, self.schema.names)

    def _read(self, columns: Sequence[int]) -> Iterator[pa.Table]:
        paths = [*map(self._path, columns)]
        stored = [
            self.header.index(p[0]) if p[1:] else i for i, p in zip(columns, paths, strict=True)
        ]
        order = sorted({*stored})
        options = pa.ipc.IpcReadOptions(included_fields=order)
        yield table_of([pa.nulls(0, self.schema.types[i]) for i in columns])
        with self.file.guarded(), _source(self.file) as source:
            if self.stream:
                batches = pa.ipc.open_stream(source, options=options)
            else:
                opened = pa.ipc.open_file(source, options=options)
                batches = map(opened.get_batch, range(opened.num_record_batches))
            for batch in batches:
                batch.validate(full=True)
                held = [batch.column(order.index(i)) for i in stored]
                table = table_of(
                    [field_at(x, path[1:]) for x, path in zip(held, paths, strict=True)]
                )
                for start in range(0, table.num_rows, PART_ROWS):
                    yield table.slice(start, PART_ROWS)

    def batches(self, columns: Sequence[int], work: Callable[[pa.Table], T]) -> Iterator[T]:
        return pipelined(work, self._read(columns))

    def sample(self, column: int) -> list[str]:
        return next((sample_of(t.column(0)) for t in self._read([column]) if len(t)), [])

    def estimate_rows(self) -> int:
        if self.stream:
            return sum(map(len, self._read([0])))
        with self.file.guarded(), _source(self.file) as source:
            opened = pa.ipc.open_file(source, options=pa.ipc.IpcReadOptions(included_fields=[0]))
            count = opened.num_record_batches
            return int(count and count * opened.get_batch(0).num_rows)

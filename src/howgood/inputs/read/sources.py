"""Files and folders as one table."""

import codecs
import copy
import os
import re
import sys
import time
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import accumulate
from typing import Any

import pyarrow as pa

from howgood.data.rows import ReadOptions
from howgood.errors import InputError
from howgood.inputs.arrow import as_text, one_array, strings
from howgood.inputs.columns.frames import Frame
from howgood.inputs.columns.names import find_column, fitting, name_key
from howgood.inputs.columns.nested import dotted_names
from howgood.inputs.columns.roles import wanted_names
from howgood.inputs.layout import OF_FILE, Request
from howgood.inputs.parse.groups import id_texts
from howgood.inputs.read.folders import list_parts
from howgood.inputs.read.formats.base import Reader, T
from howgood.inputs.read.formats.columnar import Arrow, Parquet
from howgood.inputs.read.formats.delimited import Delimited
from howgood.inputs.read.formats.files import File
from howgood.inputs.read.formats.lm_eval import LmEvalLog, is_lm_eval
from howgood.inputs.read.formats.printouts import refuse_fence
from howgood.inputs.read.formats.records import Records
from howgood.inputs.read.formats.trec import Trec, trec_kind
from howgood.inputs.read.formats.western import refuse_foreign_text
from howgood.inputs.read.formats.workbook import Workbook, is_workbook
from howgood.inputs.read.memory import require_room
from howgood.paths import located
from howgood.wording import listed, quoted

Select = Callable[[pa.Table], pa.Table]
_TEXT_CELL_BYTES = 16
_TOO_LARGE = "Work on a sample of the rows, or on a machine with more memory."
PATIENCE = 1.0
"""Seconds before a bar is worth showing."""


def paths_in(data: Any) -> list[str] | None:
    """The paths as the user typed them, or None if the data is not in files."""
    given = data if isinstance(data, list | tuple) else [data]
    if given and all(isinstance(path, str | os.PathLike) for path in given):
        return [os.fspath(path) for path in given]
    return None


def open_reader(name: str, reading: ReadOptions, wanted: Collection[str]) -> Reader:
    """Choose the reader by the file's first bytes, whatever its name."""
    file = File(name)
    if file.compression == "zip" and is_workbook(file):
        return Workbook(file, reading, wanted)
    head = file.head()
    if not head.strip():
        raise InputError(f"{file.shown} is empty.", fix="Check that it was saved in full.")
    if head.startswith(b"PAR1\x15") or (head.startswith(b"PAR1") and b"\0" in head):
        return Parquet(file)
    if head.startswith((b"ARROW1\0", b"\xff\xff\xff\xff")):
        return Arrow(file, stream=not head.startswith(b"ARROW1"))
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(
            f"{file.shown} is an old xls workbook, or one locked with a password.",
            fix="Save it as xlsx or CSV.",
        )
    encoding = file.find_encoding(head, reading.encoding)
    start = codecs.decode(head[:4096], encoding, "ignore").lstrip("\ufeff \t\r\n")
    refuse_fence(start.partition("\n")[0].encode(), file.shown, "the first line")
    if kind := trec_kind(start):
        return Trec(file, encoding, kind, reading.decimal)
    if start.startswith("{") and is_lm_eval(
        codecs.decode(head, encoding, "ignore").lstrip("\ufeff")
    ):
        return LmEvalLog(file, encoding, reading.decimal, array=False, chosen=reading.filter)
    if re.match(r'(?://.*\s*+)*+(\{\s*["}]|\[\s*\{)', start):
        return Records(file, encoding, reading.decimal, array=start.startswith("["))
    return Delimited(file, encoding, reading, wanted)


class Files:
    """The rows of several files, one after another. Their columns are matched by name."""

    def __init__(
        self,
        paths: Sequence[str],
        reading: ReadOptions,
        wanted: Collection[str],
        models: Sequence[str] = (),
    ) -> None:
        """`models` name the paths, in the column `OF_FILE`."""
        self.paths = tuple(paths)
        self.reading = reading
        listings = [list_parts(path) for path in paths]
        parts = [
            (name, constants | ({OF_FILE: models[index]} if models else {}))
            for index, listing in enumerate(listings)
            for name, constants in listing.parts
        ]
        skipped = listed([quoted(name, 200) for each in listings for name in each.skipped], 3)
        self.remarks = [f"Skipped {skipped}: not named like a part of a table."] * bool(skipped)
        """Notes that are not on the way that one file is written."""
        seen: set[str] = set()
        for name, _ in parts:
            if (real := os.path.realpath(located(name))) in seen:
                raise InputError(
                    f"{quoted(name, 200)} is given twice, so its rows would count twice.",
                    fix="Name each file once.",
                )
            seen.add(real)
        keys = {name_key(name) for name in wanted}
        self.readers = [open_reader(name, self.reading, keys) for name, _ in parts]
        for reader in self.readers:
            reader.reach(wanted)
        self.constants = [constants for _, constants in parts]
        self.header = self._header(0)
        self.sizes: list[int] = []
        """The rows of each file, as far as they have been read."""

    def _header(self, index: int) -> list[str]:
        own = self.readers[index].header
        return own + [name for name in self.constants[index] if not fitting(own, name)]

    @property
    def semicolons(self) -> bool:
        return any(reader.separator == ";" for reader in self.readers)

    @property
    def notes(self) -> list[str]:
        """How each file was read, where that was not plain UTF-8 with commas."""
        ways: dict[str, list[str]] = {}
        for reader in self.readers:
            if reader.notes:
                ways.setdefault(", ".join(reader.notes), []).append(reader.file.shown)
        return [f"Read {listed(files, 3)} {way}." for way, files in ways.items()] + self.remarks

    def sample(self, name: str) -> list[str]:
        if name not in self.readers[0].header:
            return [constants.get(name, "") for constants in self.constants]
        samples = (r.sample(r.header.index(name)) for r in self.readers if name in r.header)
        return next(filter(None, samples), [])

    def only(self, index: int) -> "Files":
        """One of the files, so that a worker is not sent the details of them all."""
        one = copy.copy(self)
        one.readers, one.constants = [self.readers[index]], [self.constants[index]]
        one.header = self._header(index)
        return one

    def selecting(self, index: int, names: Sequence[str]) -> tuple[list[int], Select]:
        """The positions to read from one file, and what makes them the table that was asked for."""
        reader, constants, header = self.readers[index], self.constants[index], self._header(index)
        if header == self.header and list(names) == header:
            found = list(range(len(header)))
        else:
            found = [header.index(find_column(header, n, place=reader.file.shown)) for n in names]
        stored = [i for i in dict.fromkeys(found) if i < len(reader.header)] or [0]

        def select(table: pa.Table) -> pa.Table:
            for i in set(stored).intersection(found) if reader.file.guessed_western else ():
                refuse_foreign_text(reader.file, header[i], table.column(stored.index(i)))
            columns = [
                table.column(stored.index(i))
                if i < len(reader.header)
                else pa.repeat(strings([constants[header[i]]])[0], table.num_rows)
                for i in found
            ]
            return pa.Table.from_arrays(columns, names=list(names))

        return stored, select

    def batches(self, names: Sequence[str], work: Callable[[pa.Table], T]) -> Iterator[T]:
        """Apply `work` to each batch of the named columns, in order. There is at least one."""
        self.sizes, done = [], 0
        total = sum(reader.file.size for reader in self.readers)
        with _progress_bar(self.reading.progress, total) as show:
            for index, reader in enumerate(self.readers):
                stored, select = self.selecting(index, names)

                def sized(table: pa.Table, select: Select = select) -> tuple[int, T]:
                    return table.num_rows, work(select(table))

                self.sizes.append(0)
                for size, result in reader.batches(stored, sized):
                    self.sizes[-1] += size
                    show(done + reader.file.bytes_read)
                    if size:
                        yield result
                done += reader.file.size
        if not any(self.sizes):
            yield work(pa.Table.from_arrays([strings([])] * len(names), names=list(names)))

    def table(self, names: Sequence[str], if_too_large: str = _TOO_LARGE) -> pa.Table:
        """The named columns in full. One whose type differs between files becomes text."""
        require_room(self.estimate_rows(), _TEXT_CELL_BYTES * (len(names) + 1), if_too_large)
        batches = list(self.batches(names, lambda table: table))
        columns = []
        for index in range(len(names)):
            pieces = [piece for batch in batches for piece in batch.column(index).chunks]
            if len({piece.type for piece in pieces}) > 1:
                pieces = [as_any_text(one_array(piece)) for piece in pieces]
            columns.append(pa.chunked_array(pieces, pieces[0].type if pieces else pa.string()))
        return pa.Table.from_arrays(columns, names=list(names))

    def select(self, names: Sequence[str]) -> dict[str, pa.ChunkedArray]:
        """The columns of `table` by name. With no names, the files must still be readable."""
        table = self.table(names or self.header[:1])
        return {name: table.column(name) for name in names}

    def locate(self, row: int, *, name_file: bool = False) -> str:
        """Where the user finds the row at this position, once the files have been read."""
        index = bisect_right(list(accumulate(self.sizes[:-1])), row)
        reader, several = self.readers[index], name_file or len(self.readers) > 1
        place = reader.locate(row - sum(self.sizes[:index]))
        return f"{place} of {reader.file.shown}" if several else place

    def estimate_rows(self) -> int:
        """About how many rows there are, from the sizes and first lines of the largest files."""
        largest = sorted(self.readers, key=lambda reader: -reader.file.size)[:4]
        share = sum(r.file.size for r in largest) / sum(r.file.size for r in self.readers)
        return round(sum(reader.estimate_rows() for reader in largest) / share)


def as_any_text(values: pa.Array) -> pa.Array:
    """A stretch of a column whose type differs between files. Each value is written alone."""
    if pa.types.is_nested(values.type):
        return id_texts(values)
    try:
        return as_text(values).cast(pa.large_string())
    except pa.ArrowInvalid:  # bytes that are not UTF-8
        texts = [(each or b"").decode(errors="backslashreplace") for each in values.to_pylist()]
        return strings(texts).cast(pa.large_string())


@contextmanager
def _progress_bar(wanted: bool, total: int) -> Iterator[Callable[[int], None]]:
    """Show a long read's progress on a terminal: give a function to call with the bytes read."""
    wanted = wanted and sys.stderr is not None and sys.stderr.isatty()
    started = time.monotonic()
    bar: Any = None

    def update(done: int) -> None:
        nonlocal bar
        if bar is None and wanted and time.monotonic() - started >= PATIENCE:
            from rich.console import Console
            from rich.progress import Progress

            bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            stack.enter_context(bar)
            bar.add_task("Reading", total=total)
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done)

    with ExitStack() as stack:
        yield update


def open_source(data: Any, request: Request) -> Files | Frame:
    paths = paths_in(data)
    dotted = dotted_names(request)
    if not paths:
        return Frame(data, dotted)
    return Files(paths, request.reading, [*wanted_names(request), *dotted], request.file_models)

"""Files and folders as one table."""

import codecs
import copy
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa

from howgood.errors import InputError
from howgood.inputs.arrow import as_text, one_array, strings
from howgood.inputs.formats.base import Reader, T
from howgood.inputs.formats.columnar import Arrow, Parquet
from howgood.inputs.formats.delimited import Delimited
from howgood.inputs.formats.files import File
from howgood.inputs.formats.records import Records
from howgood.inputs.formats.workbook import Workbook, is_workbook
from howgood.inputs.names import find_column, fitting, name_key
from howgood.inputs.progress import reading_progress
from howgood.inputs.request import ReadOptions
from howgood.wording import listed, quoted

_PART = re.compile(
    r"(.*\.(csv|tsv|tab|jsonl?|ndjson|parquet|pq|arrows?|feather|ipc|xlsx)|part-[^.]*(\..*txt)?)"
    r"(\.(gz|bz2|xz|zst|lz4|zip))?",
    re.I,
)
_LOGS = {"_delta_log": "a Delta Lake", ".hoodie": "a Hudi"}
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


def paths_in(data: Any) -> list[str] | None:
    """The paths as the user typed them, or None if the data is not in files."""
    given = data if isinstance(data, list | tuple) else [data]
    if given and all(isinstance(path, str | os.PathLike) for path in given):
        return [os.fspath(path) for path in given]
    return None


def checked(reading: ReadOptions) -> ReadOptions:
    """The options in their plain forms."""
    if reading.decimal not in (None, ".", ","):
        raise InputError(
            f"{quoted(str(reading.decimal))} is not a decimal mark.",
            fix="Pass --decimal '.' or --decimal ','.",
        )
    if reading.separator is not None:
        mark = _SEPARATOR_NAMES.get(reading.separator, reading.separator)
        if len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0':
            raise InputError(
                f"{quoted(mark)} cannot separate columns.",
                fix="Pass one character as --separator, or the word tab.",
            )
        reading = replace(reading, separator=mark)
    missing: Any = reading.missing
    if missing is not None:
        spellings = missing if isinstance(missing, list | tuple | set) else [missing]
        reading = replace(reading, missing=tuple(map(str, spellings)))
    return reading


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
    if re.match(r'(?:(?://|```).*\s*+)*+(\{\s*["}]|\[\s*\{)', start):
        return Records(file, encoding, reading.decimal, array=start.startswith("["))
    return Delimited(file, encoding, reading.separator, wanted)


def list_parts(path: str) -> list[tuple[str, dict[str, str]]]:
    """A folder's files, each with the columns that folder names such as `fold=3` give it."""
    if path == "-" or not os.path.isdir(path):
        return [(path, {})]
    parts = []
    entries = sorted(Path(path).rglob("*"))
    _refuse_versioned(path, entries)
    for file in entries:
        steps = file.relative_to(path).parts
        # Spark leaves _SUCCESS and checksums beside the parts, and Excel its lock files.
        hidden = any(step.startswith((".", "_", "~$")) and "=" not in step for step in steps)
        if not hidden and _PART.fullmatch(file.name) and file.is_file() and file.stat().st_size:
            pairs = [step.split("=", 1) for step in steps[:-1] if "=" in step]
            keys = {k: unquote(v).replace("__HIVE_DEFAULT_PARTITION__", "") for k, v in pairs}
            parts.append((str(file), keys))
    if not parts:
        raise InputError(
            f"The folder {quoted(path, 200)} holds no CSV, Parquet, Arrow, JSON or xlsx file.",
            fix="Name the files themselves.",
        )
    return parts


def _refuse_versioned(path: str, entries: list[Path]) -> None:
    """Such a table keeps the files of its earlier versions, and only its log tells them apart."""
    above, folder = [], Path(path).resolve()
    # A partition, or Iceberg's data folder, has the log above it.
    while "=" in folder.name or folder.name == "data":
        iceberg, folder = folder.name == "data", folder.parent
        above += [log for name in _LOGS if not iceberg and (log := folder / name).is_dir()]
        above += folder.glob("metadata/*.metadata.json")
    for entry in (*entries, *above):
        iceberg = ".metadata.json" in entry.name and entry.parent.name == "metadata"
        if kind := "an Iceberg" if iceberg else _LOGS.get(entry.name):
            raise InputError(
                f"The folder {quoted(path, 200)} holds files of {kind} table, which may include "
                "rows that were since removed or replaced.",
                fix="Export the table's current version as plain Parquet or CSV, and pass that.",
            )


class Files:
    """The rows of several files, one after another. Their columns are matched by name."""

    def __init__(self, paths: Sequence[str], reading: ReadOptions, wanted: Iterable[str]) -> None:
        self.paths = tuple(paths)
        self.reading = checked(reading)
        parts = [part for path in paths for part in list_parts(path)]
        seen: set[str] = set()
        for name, _ in parts:
            if (real := os.path.realpath(name)) in seen:
                raise InputError(
                    f"{quoted(name, 200)} is given twice, so its rows would count twice.",
                    fix="Name each file once.",
                )
            seen.add(real)
        keys = {name_key(name) for name in wanted}
        self.readers = [open_reader(name, self.reading, keys) for name, _ in parts]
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
        return [f"Read {listed(files, 3)} {way}." for way, files in ways.items()]

    def sample(self, name: str) -> list[str]:
        if name not in self.readers[0].header:
            return [constants.get(name, "") for constants in self.constants]
        samples = (r.sample(r.header.index(name)) for r in self.readers if name in r.header)
        return next(filter(None, samples), [])

    def only(self, index: int) -> "Files":
        """One of the files, so that a worker is not sent the details of them all."""
        one = copy.copy(self)
        one.readers, one.constants = [self.readers[index]], [self.constants[index]]
        return one

    def selecting(
        self, index: int, names: Sequence[str]
    ) -> tuple[list[int], Callable[[pa.Table], pa.Table]]:
        """The positions to read from one file, and what makes them the table that was asked for."""
        reader, constants, header = self.readers[index], self.constants[index], self._header(index)
        if header == self.header and list(names) == header:
            found = list(range(len(header)))
        else:
            found = [header.index(find_column(header, n, place=reader.file.shown)) for n in names]
        stored = [i for i in dict.fromkeys(found) if i < len(reader.header)] or [0]

        def select(table: pa.Table) -> pa.Table:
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
        with reading_progress(self.reading.progress, total) as show:
            for index, reader in enumerate(self.readers):
                stored, select = self.selecting(index, names)

                def sized(table: pa.Table, select: Any = select) -> tuple[int, T]:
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

    def table(self, names: Sequence[str]) -> pa.Table:
        """The named columns in full. One whose type differs between files becomes text."""
        batches = list(self.batches(names, lambda table: table))
        columns = []
        for index in range(len(names)):
            pieces = [piece for batch in batches for piece in batch.column(index).chunks]
            if len({piece.type for piece in pieces}) > 1:
                pieces = [as_text(one_array(piece)).cast(pa.large_string()) for piece in pieces]
            columns.append(pa.chunked_array(pieces, pieces[0].type if pieces else pa.string()))
        return pa.Table.from_arrays(columns, names=list(names))

    def read_block(
        self, index: int, block: bytes, names: Sequence[str], *, first: bool, last: bool
    ) -> pa.Table:
        """The named columns of a block of whole lines from one delimited, `splittable` file."""
        reader = self.readers[index]
        if not isinstance(reader, Delimited):
            raise TypeError(f"{reader.file.name} is not a delimited file.")
        stored, select = self.selecting(index, names)
        return select(reader.read_block(block, stored, first=first, last=last))

    def locate(self, row: int, *, name_file: bool = False) -> str:
        """Where the user finds the row at this position."""
        for index, reader in enumerate(self.readers[:-1]):
            size = self.sizes[index] if index < len(self.sizes) else sum(reader.batches([0], len))
            if row < size:
                break
            row -= size
        else:
            reader = self.readers[-1]
        several = name_file or len(self.readers) > 1
        return reader.locate(row) + (f" of {reader.file.shown}" if several else "")


def estimate_rows(data: Any, reading: ReadOptions | None = None) -> int:
    """About how many rows these files and folders hold, from their sizes and first lines."""
    reading = checked(reading or ReadOptions())
    names = [name for path in paths_in(data) or () for name, _ in list_parts(path)]
    # Reading a pipe would use it up.
    sizes = {name: os.path.getsize(name) for name in names if name != "-" and os.path.isfile(name)}
    largest = sorted(sizes, key=lambda name: -sizes[name])[:4]
    rows = sum(_rows_in(name, reading) for name in largest)
    return round(rows * sum(sizes.values()) / max(sum(sizes[name] for name in largest), 1))


def _rows_in(name: str, reading: ReadOptions) -> int:
    file = File(name)
    if file.compression == "zip" and is_workbook(file):
        # Counting means reading it all. A packed row of a few cells takes about this much.
        return file.size // 30
    head = file.head()
    if head.startswith((b"PAR1", b"ARROW1", b"\xff\xff\xff\xff")):
        return open_reader(name, reading, ()).estimate_rows()
    return file.estimate_lines("utf-8")

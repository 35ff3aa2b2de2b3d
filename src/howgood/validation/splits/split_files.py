"""Write the sides of a split in the input's own format, all of them or none."""

import codecs
import csv
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pyarrow as pa

from howgood.data.blocks import Array
from howgood.errors import InputError
from howgood.inputs import Table
from howgood.inputs.arrow import take_rows
from howgood.inputs.read.folders import with_parts
from howgood.inputs.read.formats.records import Records
from howgood.inputs.read.formats.workbook import Workbook
from howgood.inputs.read.sources import Files
from howgood.outputs import check_destinations, whole_file
from howgood.paths import located
from howgood.wording import quoted

_SUFFIXES = {
    "csv": (".csv", ".tsv", ".txt"),
    "jsonl": (".jsonl", ".ndjson", ".json"),
    "xlsx": (".xlsx",),
    "parquet": (".parquet", ".pq"),
    "arrow": (".arrow", ".feather", ".ipc"),
}
_PACKED = (".gz", ".bz2", ".xz", ".zst", ".lz4", ".zip")


def _default_path(table: Table, side: str) -> str:
    """`data.csv` gives `data_train.csv`, in the current directory."""
    first = table.source.files[0]
    path = Path("split" if first == "-" else located(first).resolve().name)
    path = path.with_suffix("") if path.suffix.lower() in _PACKED else path
    usual = _SUFFIXES[table.format]
    return f"{path.stem}_{side}{path.suffix if path.suffix.lower() in usual else usual[0]}"


def write_sides(
    table: Table, needed: Sequence[str], rows: Mapping[str, Array], options: Mapping[str, Any]
) -> dict[str, str]:
    """Returns the path that each side went to."""
    paths = {side: os.fspath(options.get(side) or _default_path(table, side)) for side in rows}
    sources = with_parts(table.source.files)
    check_destinations(paths.values(), sources)
    for path in paths.values():
        suffix = Path(path).suffix.lower()
        named = next((kind for kind, usual in _SUFFIXES.items() if suffix in usual), None)
        if suffix in _PACKED or named not in (None, table.format):
            raise InputError(
                f"{quoted(path, 200)} would hold plain {table.format}, the format of the input.",
                fix=f"End the name with {_SUFFIXES[table.format][0]}.",
            )
        if os.path.lexists(located(path)) and not options.get("overwrite"):
            raise InputError(
                f"{quoted(path, 200)} exists already.",
                fix="Pass --overwrite to replace it, or name other files with --train and --test.",
            )
    write = _writer(table, needed)
    # Every draft is complete before any takes its place.
    with ExitStack() as stack:
        for side, path in paths.items():
            write(rows[side], stack.enter_context(whole_file(path, sources)))
    return paths


def _writer(table: Table, needed: Sequence[str]) -> Callable[[Array, Path], None]:
    if table.format == "csv":
        return lambda rows, path: _write_csv(table, rows, path)
    if table.format == "parquet":
        from pyarrow.parquet import write_table

        return lambda rows, path: write_table(take_rows(table.stored, rows), path)
    if table.format == "arrow":
        from pyarrow.feather import write_feather

        return lambda rows, path: write_feather(take_rows(table.stored, rows), str(path))
    # The table holds these formats' values as text, so their types are fetched from the files.
    if not all(each.is_file() or each.is_dir() for each in map(located, table.source.files)):
        raise InputError(f"{table.format} cannot be split from a pipe.", "Save it as a file first.")
    readers: list[Any] = Files(table.source.files, table.reading, needed).readers
    if any((r.format, r.header) != (table.format, readers[0].header) for r in readers) or (
        len(readers[0].header) != table.data.num_columns
    ):
        raise InputError("The files differ in format or columns.", fix="Join them into one first.")
    if table.format == "xlsx":
        cells = [row for reader in readers for row in _cells(reader)]
        return lambda rows, path: _write_sheet(readers[0], [cells[i] for i in rows], path)
    records = [text for reader in readers for text in _records(reader)]

    def write(rows: Array, path: Path) -> None:
        chosen = [records[i] for i in rows]
        text = "[\n" + ",\n".join(chosen) + "\n]" if readers[0].array else "\n".join(chosen)
        path.write_text(text + "\n", encoding="utf-8", newline="")

    return write


def _write_csv(table: Table, rows: Array, path: Path) -> None:
    encoding, first, ending = table.encoding or "utf-8", located(table.source.files[0]), "\n"
    if first.is_file():
        with first.open("rb") as source:
            head = source.read(1 << 16)
        # A spreadsheet needs the byte order mark to read UTF-8 as such.
        encoding = "utf-8-sig" if head.startswith(codecs.BOM_UTF8) else encoding
        ending = "\r\n" if head.split(b"\n")[0].endswith(b"\r") else "\n"

    with path.open("w", encoding=encoding, newline="") as file:

        class Lines:
            """The csv module quotes a lone CR or LF only if it is in the line ending."""

            def write(self, line: str) -> None:
                file.write(line[:-2] + ending)

        bare: Any = {"quoting": csv.QUOTE_NONE, "quotechar": None}
        quoting = bare if table.reading.quote == "none" else {}
        writer = csv.writer(Lines(), delimiter=table.separator or ",", **quoting)
        writer.writerow(table.data.column_names)
        try:
            for batch in table.data.take(rows).to_batches(1 << 16):
                writer.writerows(zip(*map(pa.Array.to_pylist, batch.columns), strict=True))
        except UnicodeError as error:
            raise InputError(
                f"The rows cannot all be written as {encoding}, the first file's encoding.",
                fix="Save the files in one encoding first.",
            ) from error


def _records(reader: Records) -> Iterator[str]:
    """Each JSON object as it was written."""
    text = reader.text().decode()
    decoder, between, at = json.JSONDecoder(parse_int=str), re.compile(r"[\s,\[\]\ufeff]*"), 0
    while (found := between.match(text, at)) and found.end() < len(text):
        at = decoder.raw_decode(text, found.end())[1]
        yield text[found.end() : at]


def _cells(reader: Workbook) -> list[list[tuple[Any, str]]]:
    """The value and number format of each cell in the table's rows."""
    from howgood.inputs.read.formats.sheets import filled_rows, number_format, opened_book

    lines, blank = set(reader.lines), (None, "General")
    with opened_book(reader.file) as book:
        sheet = book[reader.sheet]
        rows = [
            {cell.column: (cell.value, number_format(sheet, cell)) for cell in cells}
            for line, cells in filled_rows(sheet)
            if line in lines
        ]
    return [[row.get(column, blank) for column in reader.columns] for row in rows]


def _write_sheet(reader: Workbook, rows: list[list[tuple[Any, str]]], path: Path) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet(reader.sheet)

    def cell(value: Any, number_format: str) -> Any:
        made = WriteOnlyCell(sheet, value)
        made.number_format = number_format
        if made.data_type == "f":  # text that starts with "=" must not become a formula
            made.data_type = "s"
        return made

    for row in [[(name, "General") for name in reader.header], *rows]:
        sheet.append([cell(*each) for each in row])
    book.save(path)

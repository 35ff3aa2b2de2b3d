"""Read one sheet of an xlsx workbook."""

import datetime
import warnings
import zipfile
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice
from typing import Any

import pyarrow as pa

from howgood.errors import InputError, suggest
from howgood.inputs.arrow import strings
from howgood.inputs.formats.base import SAMPLE_ROWS, Reader, T, table_of
from howgood.inputs.formats.files import File
from howgood.inputs.formats.rows import (
    find_header,
    find_totals,
    header_fit,
    leading_totals,
    totals_error,
)
from howgood.inputs.inquiry import shown
from howgood.inputs.limits import HEADER_LINES, MAX_WORKBOOK_BYTES
from howgood.inputs.names import fitting
from howgood.inputs.request import ReadOptions
from howgood.wording import listed, quoted


def is_workbook(file: File) -> bool:
    """Whether a zip file is one; refuses one that would unpack to more than the limit."""
    with file.guarded(), zipfile.ZipFile(file.path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return False
        size = sum(member.file_size for member in archive.infolist())
    if size > MAX_WORKBOOK_BYTES:
        raise InputError(
            f"{file.shown} unpacks to {size >> 20:,} MB, and the limit for a workbook is "
            f"{MAX_WORKBOOK_BYTES >> 20:,} MB.",
            fix="Save the sheet as CSV.",
        )
    return True


class Workbook(Reader):
    format = "xlsx"

    def __init__(self, file: File, reading: ReadOptions, wanted: Collection[str]) -> None:
        import openpyxl

        self.file, self.decimal = file, reading.decimal or "."
        try:
            with file.path.open("rb") as stream, warnings.catch_warnings():
                # openpyxl warns of styles and extensions, which do not touch the values.
                warnings.simplefilter("ignore")
                book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
                sheet = self._choose(book.worksheets, reading.sheet, wanted)
                rows = [
                    (n, row)
                    for n, row in enumerate(self._rows(sheet), 1)
                    if any(map(str.strip, row))
                ]
        except InputError:
            raise
        except Exception as error:  # openpyxl lets through whatever its XML parser raises.
            raise file.damaged(error) from None
        at = find_header([row for _, row in rows[:HEADER_LINES]], wanted)
        if at is None:
            raise InputError(
                f"Sheet {quoted(sheet.title)} of {file.shown} is empty.", "Name another --sheet."
            )
        self.sheet = str(sheet.title)
        self.lines = [line for line, _ in rows[at + 1 :]]
        self.rows = [row for _, row in rows[at + 1 :]]
        width = max(len(row) for _, row in rows[at:])
        header = [name.strip() for name in rows[at][1]]
        notes = [f"from sheet {quoted(self.sheet)}"]
        notes += [f"from its header at row {rows[at][0]}"] if at else []
        super().__init__(file, header + [""] * (width - len(header)), notes)
        head = [row + [""] * (width - len(row)) for row in self.rows[:SAMPLE_ROWS]]
        if label := leading_totals(self.header, head):
            raise totals_error(self.locate(0), label)
        tail = [row + [""] * (width - len(row)) for row in self.rows[-SAMPLE_ROWS:]]
        if totals := find_totals(tail):
            raise totals_error(self.locate(len(self.rows) - len(tail) + totals[0]), totals[1])

    def _text(self, value: Any) -> str:
        if value is None or isinstance(value, str):
            return value or ""
        if isinstance(value, bool):
            return str(value).upper()
        if isinstance(value, datetime.datetime):
            return value.isoformat(" ").removesuffix(" 00:00:00")
        # --decimal describes the cells that hold text. A stored number has no such doubt.
        return shown(value).replace(".", self.decimal) if isinstance(value, float) else str(value)

    def _rows(self, sheet: Any) -> Iterator[list[str]]:
        # Some writers record a wrong size, which would cut the sheet short.
        sheet.reset_dimensions()
        for cells in sheet.iter_rows(values_only=True):
            row = [self._text(cell) for cell in cells]
            while row and not row[-1]:
                row.pop()
            yield row

    def _choose(self, sheets: list[Any], name: str | None, wanted: Collection[str]) -> Any:
        titles = [sheet.title for sheet in sheets]
        if name is not None:
            if fits := fitting(titles, str(name)):
                return sheets[titles.index(fits[0])]
            raise InputError(
                f"There is no sheet {quoted(str(name))} in {self.file.shown}.",
                fix=f"{suggest(str(name), titles)}It has {listed([*map(quoted, titles)], 12)}.",
            )
        sheets = [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets
        scores = []
        for sheet in sheets:
            rows = [row for row in islice(self._rows(sheet), HEADER_LINES) if row]
            fit = max((header_fit(row, wanted) for row in rows), default=-1)
            scores.append(min(fit, 2))
        best = [sheet for sheet, score in zip(sheets, scores, strict=True) if score == max(scores)]
        if len(best) > 1 and max(scores) > 0:
            raise InputError(
                f"Sheets {listed([quoted(sheet.title) for sheet in best])} of {self.file.shown} "
                "could each hold the table.",
                fix="Name one with --sheet.",
            )
        return best[0]

    def _column(self, column: int, rows: Sequence[list[str]]) -> list[str]:
        return [row[column] if column < len(row) else "" for row in rows]

    def batches(self, columns: Sequence[int], work: Callable[[pa.Table], T]) -> Iterator[T]:
        yield work(table_of([strings(self._column(i, self.rows)) for i in columns]))

    def sample(self, column: int) -> list[str]:
        return self._column(column, self.rows[:SAMPLE_ROWS])

    def estimate_rows(self) -> int:
        return len(self.rows)

    def locate(self, row: int) -> str:
        return f"line {self.lines[row]} of sheet {quoted(self.sheet)}"

"""Read one sheet of an xlsx workbook."""

import datetime
import re
import zipfile
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice
from typing import Any, TypeAlias

import pyarrow as pa

from howgood.data.rows import ReadOptions
from howgood.errors import InputError, suggest
from howgood.inputs.arrow import strings
from howgood.inputs.columns.names import fitting
from howgood.inputs.limits import HEADER_LINES, MAX_WORKBOOK_BYTES
from howgood.inputs.parse.labels import shown
from howgood.inputs.read.formats.base import SAMPLE_ROWS, Reader, T, table_of
from howgood.inputs.read.formats.files import File
from howgood.inputs.read.formats.headers import find_header, header_fit
from howgood.inputs.read.formats.totals import find_totals, leading_totals, totals_error
from howgood.wording import listed, quoted

# A workbook spells control characters, and the underscore of a text that looks like one, this way.
_ESCAPED = re.compile(r"_x(00[01][0-9A-Fa-f]|005[Ff])_")

_Formulas: TypeAlias = dict[int, Any]
"""The saved value of each formula in a column, by line."""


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
    """Columns in which no cell holds anything are left out."""

    format = "xlsx"

    def __init__(self, file: File, reading: ReadOptions, wanted: Collection[str]) -> None:
        from howgood.inputs.read.formats.sheets import awaits_calculation, opened_book

        self.file, self.decimal = file, reading.decimal or "."
        self._formulas: dict[int, _Formulas] = {}
        self._awaits_calculation = awaits_calculation(file)
        with opened_book(file) as book:
            sheet = self._choose(book.worksheets, reading.sheet, wanted)
            filled = list(self._rows(sheet, self._formulas))
        self.columns = sorted({column for _, texts in filled for column in texts})
        """The sheet's own number for each column."""
        rows = [(line, [texts.get(c, "") for c in self.columns]) for line, texts in filled]
        at = find_header([row for _, row in rows[:HEADER_LINES]], wanted)
        if at is None:
            raise InputError(
                f"Sheet {quoted(sheet.title)} of {file.shown} is empty.", "Name another --sheet."
            )
        self.sheet = str(sheet.title)
        self.lines = [line for line, _ in rows[at + 1 :]]
        self.rows = [row for _, row in rows[at + 1 :]]
        notes = [f"from sheet {quoted(self.sheet)}"]
        notes += [f"from its header at row {rows[at][0]}"] if at else []
        super().__init__(file, [name.strip() for name in rows[at][1]], notes)
        self._header_line = rows[at][0]
        if label := leading_totals(self.header, self.rows[:SAMPLE_ROWS]):
            raise totals_error(self.locate(0), label)
        tail = self.rows[-SAMPLE_ROWS:]
        if totals := find_totals(tail):
            raise totals_error(self.locate(len(self.rows) - len(tail) + totals[0]), totals[1])

    def _text(self, value: Any) -> str:
        if value is None or isinstance(value, str):
            return _ESCAPED.sub(lambda code: chr(int(code[1], 16)), value or "")
        if isinstance(value, bool):
            return str(value).upper()
        if isinstance(value, datetime.datetime):
            return value.isoformat(" ").removesuffix(" 00:00:00")
        # --decimal describes the cells that hold text. A stored number has no such doubt.
        return shown(value).replace(".", self.decimal) if isinstance(value, float) else str(value)

    def _rows(
        self, sheet: Any, formulas: dict[int, _Formulas]
    ) -> Iterator[tuple[int, dict[int, str]]]:
        """Each row that is not blank, as texts by column. Its formulas are noted in `formulas`."""
        from howgood.inputs.read.formats.sheets import filled_rows

        for line, cells in filled_rows(sheet):
            texts = {}
            for cell in cells:
                if cell.is_formula:
                    formulas.setdefault(cell.column, {})[line] = cell.value
                if (text := self._text(cell.value)) or cell.value is None:
                    texts[cell.column] = text
            if any(map(str.strip, texts.values())):
                yield line, texts

    def _require_calculated(self, column: int) -> None:
        formulas = self._formulas.get(self.columns[column], {})
        saved = {line: value for line, value in formulas.items() if line > self._header_line}
        # XlsxWriter saves 0 for every formula.
        stand_ins = self._awaits_calculation and all(value == 0 for value in saved.values())
        if line := next((n for n, value in saved.items() if value is None or stand_ins), None):
            raise InputError(
                f"Column {quoted(self.header[column])} has a formula that was never calculated, "
                f"at line {line} of sheet {quoted(self.sheet)} in {self.file.shown}.",
                fix="Open the workbook in a spreadsheet program, recalculate it and save it; or "
                "write values in place of formulas.",
            )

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
            rows = [[*row.values()] for _, row in islice(self._rows(sheet, {}), HEADER_LINES)]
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

    def batches(self, columns: Sequence[int], work: Callable[[pa.Table], T]) -> Iterator[T]:
        for column in columns:
            self._require_calculated(column)
        yield work(table_of([strings([row[i] for row in self.rows]) for i in columns]))

    def keep_empty_rows(self) -> None:
        filled = dict(zip(self.lines, self.rows, strict=True))
        self.lines = [*range(self._header_line + 1, max(filled, default=0) + 1)]
        self.rows = [filled.get(line, [""] * len(self.header)) for line in self.lines]

    def sample(self, column: int) -> list[str]:
        return [row[column] for row in self.rows[:SAMPLE_ROWS]]

    def estimate_rows(self) -> int:
        return len(self.rows)

    def locate(self, row: int) -> str:
        return f"line {self.lines[row]} of sheet {quoted(self.sheet)}"

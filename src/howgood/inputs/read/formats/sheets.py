"""The cells of a worksheet that hold something.

openpyxl's public rows are filled out to the last formatted cell, which may be 16,384 columns away,
and they do not tell a formula without a value from an empty cell. Its parser has both facts.
"""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import openpyxl
from openpyxl.worksheet._reader import FORMULA_TAG, VALUE_TAG, WorkSheetParser

from howgood.errors import InputError
from howgood.inputs.read.formats.files import File


class Cell(NamedTuple):
    column: int
    value: Any
    style: int
    is_formula: bool


@contextmanager
def opened_book(file: File) -> Iterator[Any]:
    try:
        with file.path.open("rb") as stream, warnings.catch_warnings():
            # openpyxl warns of styles and extensions, which do not touch the values.
            warnings.simplefilter("ignore")
            yield openpyxl.load_workbook(stream, read_only=True, data_only=True)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # openpyxl lets through whatever its XML parser raises.
        raise file.damaged(error) from None


def awaits_calculation(file: File) -> bool:
    """Whether the program that wrote the file left its formulas to whoever opens it."""
    with file.guarded(), zipfile.ZipFile(file.path) as archive:
        return bool(re.search(rb'fullCalcOnLoad="(1|true)"', archive.read("xl/workbook.xml")))


class _Parser(WorkSheetParser):  # type: ignore[misc]
    def parse_cell(self, element: Any) -> Cell:
        cell, is_formula = super().parse_cell(element), element.find(FORMULA_TAG) is not None
        value = cell["value"]
        if value is None and element.get("t") == "str" and element.find(VALUE_TAG) is not None:
            value = ""
        return Cell(cell["column"], value, cell["style_id"] or 0, is_formula)


def filled_rows(sheet: Any) -> Iterator[tuple[int, list[Cell]]]:
    """Each row's number, and its cells that have a value or a formula."""
    book = sheet.parent
    with sheet._get_source() as source:
        parser = _Parser(
            source,
            sheet._shared_strings,
            data_only=True,
            epoch=book.epoch,
            date_formats=book._date_formats,
            timedelta_formats=book._timedelta_formats,
        )
        for line, cells in parser.parse():
            yield line, [cell for cell in cells if cell.value is not None or cell.is_formula]


def number_format(sheet: Any, cell: Cell) -> str:
    found = openpyxl.cell.read_only.ReadOnlyCell(sheet, 1, cell.column, None, style_id=cell.style)
    return str(found.number_format or "General")

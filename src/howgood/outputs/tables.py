"""Write a table of rows in the format that its name says."""

import csv
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from howgood.errors import InputError
from howgood.paths import PathLike
from howgood.wording import quoted

_SEPARATORS = {"": ",", ".csv": ",", ".txt": ",", ".tsv": "\t", ".tab": "\t"}
_PARQUET = (".parquet", ".pq")


def spreadsheet_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    risky = text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(("=", "+", "-", "@"))
    is_number = text.removeprefix("-").replace(".", "", 1).isdecimal()
    return f"'{text}" if risky and not is_number else text


def _suffix(path: PathLike) -> str:
    return Path(path).suffix.lower()


def check_table_name(path: PathLike) -> None:
    if _suffix(path) not in (*_SEPARATORS, *_PARQUET):
        raise InputError(
            f"Rows cannot be saved as {quoted(os.fspath(path), 200)}.",
            fix="End the name with .csv, .tsv or .parquet.",
        )


def spelling_for(path: PathLike) -> Callable[[str], str]:
    """How a text is written in a table of this name."""
    return str if _suffix(path) in _PARQUET else spreadsheet_text


def write_table(columns: Mapping[str, Sequence[Any]], path: Path, name: PathLike) -> None:
    """Write to `path` in the format of `name`, which may be a link to a file of another name."""
    if _suffix(name) in _PARQUET:
        import pyarrow.parquet

        pyarrow.parquet.write_table(pyarrow.table(dict(columns)), path)
        return
    cells = (
        [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in (title, *values)]
        for title, values in columns.items()
    )
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=_SEPARATORS[_suffix(name)]).writerows(zip(*cells, strict=True))

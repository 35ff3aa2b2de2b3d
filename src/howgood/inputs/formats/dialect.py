"""How a delimited file is written, and how a block of its rows is parsed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.csv

from howgood.inputs.arrow import matches, one_array, text_bytes

_QUOTED = rb'"[^"]*+(?:""[^"]*+)*+"'
_END = rb"(?:\r\n|\n|\r)"


class BadRow(Exception):
    """A row of a block that cannot be parsed. The reader knows its line, and words the error."""

    def __init__(self, offset: int, cells: int | None = None) -> None:
        super().__init__(offset, cells)
        self.offset = offset
        self.cells = cells
        """How many it has; None if the fault is in its encoding."""


def _may_escape(block: bytes, table: pa.Table) -> bool:
    """Whether a value that is needed may have had a backslash before a quote, and be garbled."""
    if b"\\" not in block or b'\\"' not in block:
        return False
    return any(matches(one_array(column), r"\\").any() for column in table.columns)


@dataclass(frozen=True)
class Dialect:
    """pyarrow parses the rows. The patterns here find what it passes over in silence."""

    encoding: str
    separator: str
    width: int = 0
    """The cells in each row."""
    padded: bool = False
    """Spaces stand between a separator and an opening quote."""

    @cached_property
    def _cell(self) -> bytes:
        mark = re.escape(self.separator.encode())
        space = b"" if self.separator == " " else b" *+"
        lead = space if self.padded else b""
        return rb'(?:%s%s%s|(?!%s")[^%s\r\n]*+)' % (lead, _QUOTED, space, lead, mark)

    @cached_property
    def _row(self) -> re.Pattern[bytes]:
        mark = re.escape(self.separator.encode())
        return re.compile(b"%s(?:%s%s)*+%s" % (self._cell, mark, self._cell, _END))

    @cached_property
    def _blank(self) -> bytes:
        return rb'(?:[ \t\x1a%s]|""(?!"))*+[\r\n]' % re.escape(self.separator.encode())

    def rows(self, block: bytes) -> Iterator[tuple[int, bytes]]:
        """Each row that is not blank, with its offset, up to the first with a broken quote."""
        at, blank = 0, re.compile(self._blank)
        while match := self._row.match(block, at):
            if not blank.match(block, at):
                yield at, match[0]
            at = match.end()

    def cells(self, row: bytes) -> list[str]:
        mark = re.escape(self.separator.encode())
        found = re.findall(rb"(%s)(?:%s|%s)" % (self._cell, mark, _END), row)
        texts = [cell.decode(errors="replace") for cell in found]
        bare = [text.strip(" ") if self.padded else text.rstrip(" ") for text in texts]
        return [
            quoted[1:-1].replace('""', '"') if quoted.startswith('"') else text
            for text, quoted in zip(texts, bare, strict=True)
        ]

    def parse(self, block: bytes, columns: Sequence[int]) -> tuple[pa.Table, int]:
        """Read a block's rows as text, and say where they end: a quote may still be open there."""
        quotes = b'"' in block
        try:
            table = self._read(block, columns)
        except pa.ArrowInvalid:
            pass
        else:
            closed = not quotes or self._one_row_a_line(block, table.num_rows)
            if closed and quotes and _may_escape(block, table):
                closed = False
            if closed and not self._has_blank_rows(block, table):
                return table, len(block)
        whole = re.compile(b"(?:%s)*+" % self._row.pattern).match(block) if quotes else None
        end = whole.end() if whole else len(block)
        try:
            return self._read(b"".join(row for _, row in self.rows(block[:end])), columns), end
        except pa.ArrowInvalid:
            raise self._first_fault(block[:end], columns) from None

    def _read(self, block: bytes, columns: Sequence[int]) -> pa.Table:
        if self.padded:
            mark = re.escape(self.separator.encode())
            block = re.sub(rb"(?<![^%s\r\n]) *(%s)" % (mark, _QUOTED), rb"\1", block)
        names = [str(i) for i in range(self.width)]
        wanted = [names[i] for i in columns]
        return pyarrow.csv.read_csv(
            pa.BufferReader(block or b"\n"),
            pyarrow.csv.ReadOptions(
                use_threads=False, block_size=len(block) + 2, column_names=names
            ),
            pyarrow.csv.ParseOptions(delimiter=self.separator, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(
                include_columns=wanted, column_types=dict.fromkeys(wanted, pa.string())
            ),
        )

    def _one_row_a_line(self, block: bytes, rows: int) -> bool:
        """Whether no quote can have swallowed a line."""
        data = np.frombuffer(block, np.uint8)
        feeds = data == ord("\n")
        lines = np.count_nonzero(feeds)
        if b"\r" in block:
            lines += np.count_nonzero((data[:-1] == ord("\r")) & ~feeds[1:]) + block.endswith(b"\r")
        last = max(block.rfind(b"\n", 0, -1), block.rfind(b"\r", 0, -2)) + 1
        return bool(lines == rows and self._row.fullmatch(block, last))

    def _has_blank_rows(self, block: bytes, table: pa.Table) -> bool:
        """Whether a row may hold nothing but separators. Such a row is no case at all."""
        blank = np.ones(table.num_rows, bool)
        for column in table.columns:
            starts, data = text_bytes(one_array(column))
            empty = starts[1:] == starts[:-1]
            if len(data) and data.min() <= ord(" "):
                empty |= data.take(starts[:-1], mode="clip") <= ord(" ")
            blank &= empty
            if not blank.any():
                return False
        return bool(
            re.match(self._blank, block) or re.search(rb"(?:\n|\r(?!\n))" + self._blank, block)
        )

    def _first_fault(self, block: bytes, columns: Sequence[int]) -> BadRow:
        for offset, row in self.rows(block):
            cells = len(self.cells(row)) if b'"' in row else row.count(self.separator.encode()) + 1
            if cells != self.width:
                return BadRow(offset, cells)
            if not row.isascii():
                try:
                    row.decode()
                except UnicodeDecodeError:
                    if any("\ufffd" in self.cells(row)[i] for i in columns):
                        return BadRow(offset)
        return BadRow(0)

"""How a delimited file is written, and how a block of its rows is parsed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow.csv import ConvertOptions, ParseOptions, ReadOptions, read_csv

from howgood.inputs.arrow import matches, one_array, text_bytes
from howgood.inputs.parse.numbers import NUMBER_LIKE

_QUOTED = rb'"[^"]*+(?:""[^"]*+)*+"'
_ESCAPED = rb'"(?:[^"\\]++|\\[\s\S])*+"'
_WITH_EXPONENT = re.compile(NUMBER_LIKE.pattern + r"(?:e[-+]?\d+)?", re.I)
_END = rb"(?:\r\n|\n|\r)"


@dataclass(eq=False)
class BadRow(Exception):
    """A row of a block that cannot be parsed. The reader knows its line, and words the error."""

    offset: int
    cells: int | None = None
    """How many it has; None if the fault is in its encoding."""
    swallowed: int = 0
    """How many lines that could be rows of their own its quotes span."""


def _repeats(pattern: bytes, block: bytes) -> int:
    """Where the run of matches at the start of a block ends."""
    found = re.match(b"(?:%s)*+" % pattern, block)
    return found.end() if found else 0


def _doubled(quoted: bytes) -> bytes:
    """A value in quotes, with each inner quote doubled and no longer after a backslash."""
    return re.sub(rb'\\(["\\])', lambda found: b'""' if found[1] == b'"' else b"\\", quoted)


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
    quote: str | None = None
    """What the user said of quotes, as in howgood's own `ReadOptions`."""
    backslashes: bool = False
    """A quote inside a value follows a backslash, as Spark and R write it."""
    empty_rows: bool = False
    """A row of bare separators is data."""

    @property
    def _quoted(self) -> bytes:
        return _ESCAPED if self.backslashes else _QUOTED

    @cached_property
    def _mark(self) -> bytes:
        return re.escape(self.separator.encode())

    @cached_property
    def _cell(self) -> bytes:
        if self.quote == "none":
            return rb"[^%s\r\n]*+" % self._mark
        space = b"" if self.separator == " " else b" *+"
        lead = space if self.padded else b""
        return rb'(?:%s%s%s|(?!%s")[^%s\r\n]*+)' % (lead, self._quoted, space, lead, self._mark)

    @cached_property
    def _row(self) -> re.Pattern[bytes]:
        return re.compile(b"%s(?:%s%s)*+%s" % (self._cell, self._mark, self._cell, _END))

    @cached_property
    def _blank(self) -> bytes:
        if self.empty_rows:
            return rb"(?:(?!%s)[ \t\x1a])*+[\r\n]" % self._mark
        return rb'(?:[ \t\x1a%s]|""(?!"))*+[\r\n]' % self._mark

    def suited(self, block: bytes) -> "Dialect":
        """This dialect, or the one with backslashes if that makes sense of more of the block."""
        if self.backslashes or b'\\"' not in block:
            return self
        return max(self, replace(self, backslashes=True), key=lambda each: each._reach(block))

    def _reach(self, block: bytes) -> tuple[int, int]:
        """How far the rows have the right number of cells, and how far their quotes are closed."""
        full = b"%s(?:%s%s){%d}%s" % (self._cell, self._mark, self._cell, self.width - 1, _END)
        return _repeats(b"%s|%s" % (full, self._blank), block), _repeats(self._row.pattern, block)

    def rows(self, block: bytes) -> Iterator[tuple[int, bytes]]:
        """Each row that is not blank, with its offset, up to the first with a broken quote."""
        at, blank = 0, re.compile(self._blank)
        while match := self._row.match(block, at):
            if not blank.match(block, at):
                yield at, match[0]
            at = match.end()

    def cells(self, row: bytes) -> list[str]:
        # No cell starts after a quote, and to try each in a long run of them would take minutes.
        found = re.findall(rb'(?<!")(%s)(?:%s|%s)' % (self._cell, self._mark, _END), row)
        if self.backslashes:
            found = [_doubled(cell) if cell.lstrip(b" ")[:1] == b'"' else cell for cell in found]
        texts = [cell.decode(errors="replace") for cell in found]
        if self.quote == "none":
            return texts
        bare = [text.strip(" ") if self.padded else text.rstrip(" ") for text in texts]
        return [
            quoted[1:-1].replace('""', '"') if quoted.startswith('"') else text
            for text, quoted in zip(texts, bare, strict=True)
        ]

    def parse(self, block: bytes, columns: Sequence[int]) -> tuple[pa.Table, int]:
        """Read a block's rows as text, and say where they end: a quote may still be open there."""
        quotes = self.quote != "none" and b'"' in block
        try:
            table = self._read(block, columns)
        except pa.ArrowInvalid:
            pass
        else:
            closed = not quotes or self._one_row_a_line(block, table.num_rows)
            if closed and quotes and not self.backslashes and _may_escape(block, table):
                closed = False
            if closed and not self._has_blank_rows(block, table):
                return table, len(block)
        if quotes and (suited := self.suited(block)) is not self:
            return suited.parse(block, columns)
        end = _repeats(self._row.pattern, block) if quotes else len(block)
        rows = list(self.rows(block[:end]))
        try:
            table = self._read(b"".join(row for _, row in rows), columns)
        except pa.ArrowInvalid:
            raise self._first_fault(block[:end], columns) from None
        if quotes and self.quote is None and self.width > 1:
            self._refuse_swallowed(rows, table, columns)
        return table, end

    def _refuse_swallowed(
        self, rows: list[tuple[int, bytes]], table: pa.Table, columns: Sequence[int]
    ) -> None:
        """Two bare quotes, such as ditto marks, enclose the rows between them as one value."""
        mark = self.separator.encode()

        @cache
        def values(index: int) -> tuple[set[str], bool]:
            texts = table.column(index).to_pylist()
            return set(texts), all(_WITH_EXPONENT.fullmatch(text) for text in texts[:20] if text)

        def like_rows(lines: list[list[bytes]]) -> bool:
            """Whether lines of the right width also hold such values as the other rows do."""
            found = False
            for cells, (index, column) in product(lines[:-1], enumerate(columns)):
                text, (known, numeric) = cells[column].decode(errors="replace"), values(index)
                if text.strip() and '"' not in text:
                    if numeric and text not in known and not _WITH_EXPONENT.fullmatch(text):
                        return False
                    found |= numeric or text in known
            return found

        for offset, row in rows:
            if row.count(mark) < 2 * (self.width - 1):
                continue
            lines = [line.split(mark) for line in row.splitlines() if line.strip()]
            whole = len(lines) > 1 and all(len(cells) == self.width for cells in lines)
            # Text holds commas by chance, but hardly tabs.
            if whole and (self.separator == "\t" or like_rows(lines[:4])):
                raise BadRow(offset, self.width, len(lines))

    def _read(self, block: bytes, columns: Sequence[int]) -> pa.Table:
        if self.padded or self.backslashes:
            value = rb"(?<![^%s\r\n])%s(%s)" % (self._mark, b" *" * self.padded, self._quoted)
            plain: Any = (lambda found: _doubled(found[1])) if self.backslashes else rb"\1"
            block = re.sub(value, plain, block)
        names = [str(i) for i in range(self.width)]
        wanted = [names[i] for i in columns]
        quote, types = self.quote != "none" and '"', dict.fromkeys(wanted, pa.string())
        return read_csv(
            pa.BufferReader(block or b"\n"),
            ReadOptions(use_threads=False, block_size=len(block) + 2, column_names=names),
            ParseOptions(delimiter=self.separator, quote_char=quote, newlines_in_values=True),
            ConvertOptions(include_columns=wanted, column_types=types),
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
        """Whether a row may hold nothing but separators. Such a row is not data."""
        blank = np.ones(table.num_rows, bool)
        for column in table.columns:
            starts, data = text_bytes(one_array(column))
            empty = starts[1:] == starts[:-1]
            if len(data) and data.min() <= ord(" "):
                empty |= data.take(starts[:-1], mode="clip") <= ord(" ")
            blank &= empty
            if not blank.any():
                return False
        after_line = rb"(?:\n|\r(?!\n))" + self._blank
        return bool(re.match(self._blank, block) or re.search(after_line, block))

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

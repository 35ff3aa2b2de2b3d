"""Divide a CSV file between its rows, so that workers can parse it side by side."""

import codecs
import copy
import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import pyarrow as pa

from howgood.distributed.pieces import Piece
from howgood.inputs.limits import MAX_ROW_BYTES
from howgood.inputs.read.formats.delimited import Delimited
from howgood.inputs.read.sources import Select

LAST_BYTES = 1 << 17
"""The last block holds at least this, and so all that the reader searches for a totals row."""
_LINE_END = re.compile(rb"\n|\r(?=[^\n])")
_STEP = 1 << 12


class Ending(NamedTuple):
    """Where in the file a block's last whole row ends, if any does, and whether more follows."""

    end: int | None
    in_quotes: bool


@dataclass(frozen=True)
class TextBlock(Piece):
    """Read straight from the file: Dask's own reader takes a path for a pattern or a URL."""

    reader: Delimited
    stored: list[int]
    select: Select
    start: int
    stop: int

    def _bytes(self) -> bytes:
        with self.reader.file.guarded(), self.reader.file.path.open("rb") as stream:
            stream.seek(self.start)
            return stream.read(self.stop - self.start)

    def read(self, content: Any) -> pa.Table:
        reader, block, last = self.reader, self._bytes(), self.stop == self.reader.file.size
        if _has_long_line(block):
            raise reader.file.too_long()
        if not last:  # a count of rows is a fault anywhere but at the end
            reader = copy.copy(reader)
            reader.stated = None
        try:
            table = reader.read_block(block, self.stored, first=not self.start, last=last)
        except UnicodeError as error:
            raise reader.file.damaged(error) from None
        return self.select(table)

    def endings(self) -> tuple[Ending, Ending]:
        """If the block starts with a row, and if it starts inside a quoted value."""
        reader, encoding = self.reader, self.reader.dialect.encoding
        try:
            text = self._bytes().decode(encoding, "surrogateescape")
        except UnicodeError:  # it is refused when it is read
            return Ending(self.stop, False), Ending(self.stop, False)
        block = text.encode(errors="surrogateescape")
        if not self.start:
            block = block.removeprefix(codecs.BOM_UTF8)[reader.start :]

        def ending(opening: bytes) -> Ending:
            # The line that is added is a row only if every quote before it is closed.
            whole, end = opening + block + b"0\n", 0
            for offset, row in reader.dialect.suited(whole).rows(whole):
                end = offset + len(row)
            if end == len(whole):
                return Ending(self.stop, False)
            rest = (
                whole[end:-2].decode(errors="surrogateescape").encode(encoding, "surrogateescape")
            )
            return Ending(self.stop - len(rest) if end else None, True)

        return ending(b""), ending(b'"')


def _has_long_line(block: bytes) -> bool:
    start = 0
    while (stop := start + MAX_ROW_BYTES + 1) <= len(block):
        end = block.rfind(b"\n", start, stop)
        if end < 0 and (end := block.rfind(b"\r", start, stop)) < 0:
            return True
        start = end + 1
    return False


def can_be_divided(reader: Delimited) -> bool:
    """Some encodings have a line feed of their own, or read a byte by the shifts before it."""
    encoding = reader.dialect.encoding
    shifts = encoding.startswith(("iso2022", "utf-7", "hz"))
    return reader.splittable and not shifts and "\n".encode(encoding) == b"\n"


def line_spans(reader: Delimited, size: int) -> list[tuple[int, int]]:
    """Blocks of about this many bytes, each of whole lines. The first holds all the header."""
    file, cuts = reader.file, [0]
    at = max(size, 4 * reader.start)  # a character may take 4 bytes here for 1 in UTF-8
    with file.guarded(), file.path.open("rb") as stream:
        while at < file.size - LAST_BYTES:
            stream.seek(at)
            if not (found := _LINE_END.search(stream.read(_STEP + 1))):
                at += _STEP
                continue
            if at + found.end() < file.size - LAST_BYTES:
                cuts.append(at + found.end())
            at += found.end() + size
    return [*pairwise([*cuts, file.size])]


def row_spans(
    blocks: list[TextBlock], endings: list[tuple[Ending, Ending]]
) -> list[tuple[int, int]]:
    """One file's blocks, with each cut that lies inside quotes moved back to its row's start."""
    cuts, in_quotes = [0], False
    for block, both in zip(blocks[:-1], endings, strict=False):
        end, in_quotes = both[in_quotes]
        cuts += [] if end is None else [end]
        if block.stop - cuts[-1] > MAX_ROW_BYTES:  # a quote that is never closed
            return [(each.start, each.stop) for each in blocks]
    return [*pairwise([*cuts, blocks[-1].stop])]

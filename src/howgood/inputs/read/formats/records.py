"""Read JSON Lines, or one JSON array of objects.

Values are kept as they were written. pyarrow reads the lines that have the shape of those before
them. Python reads the rest, learns their shape, and words every refusal.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice

import pyarrow as pa

from howgood.errors import InputError
from howgood.inputs.arrow import strings
from howgood.inputs.columns.nested import Path, find_paths, value_at
from howgood.inputs.read.formats.base import SAMPLE_ROWS, Reader, T, pipelined, table_of
from howgood.inputs.read.formats.files import File, count_lines, encoding_note
from howgood.inputs.read.formats.json_blocks import JsonBlock, NotVouchedFor
from howgood.inputs.read.formats.json_shapes import Shape
from howgood.inputs.read.formats.json_values import Record, cell_text, decode
from howgood.inputs.read.formats.printouts import refuse_fence
from howgood.wording import quoted

_BATCH_ROWS = 1 << 15
_HEADER_ROWS = 10_000
_PIECE_BYTES = 1 << 16
"""How much is read in Python for the sake of one unusual line."""
_PATIENCE = 4
"""After this many such pieces in a row, so is the rest of their block."""
_PARSED_GROWTH = 12
"""About how many times larger short records are in memory than as text."""


class Records(Reader):
    format = "jsonl"

    def __init__(self, file: File, encoding: str, decimal: str | None, *, array: bool) -> None:
        self.file, self.encoding, self.decimal, self.array = file, encoding, decimal, array
        self.shape = Shape({})
        """Only a guess at what pyarrow will find, so threads may overwrite each other's."""
        telling = self._telling_records()
        self.first = telling[:SAMPLE_ROWS]
        # Spark leaves out the key of a null, so no one record need have them all.
        keys = dict.fromkeys(key for record in telling for key in record)
        super().__init__(file, list(keys), encoding_note(encoding))

    def _telling_records(self) -> list[Record]:
        """A sample, and all of the first records that may have a key that none before them had."""
        found: list[Record] = []
        shape, seen = Shape({}), 0
        for offset, text in self._texts(_PIECE_BYTES):
            if seen < SAMPLE_ROWS or (rows := self._count_quickly(text, shape)) is None:
                new = [record for _, record in islice(self._in(text, offset), _HEADER_ROWS - seen)]
                found, rows = found + new, len(new)
                self.shape = shape = shape if self.array else shape.widened(new)
            if (seen := seen + rows) >= _HEADER_ROWS:
                return found
        self._check_whole()
        return found

    def reach(self, wanted: Iterable[str]) -> None:
        records = cache(self._telling_records)
        self.paths = find_paths(self.header, wanted, lambda key: [x.get(key) for x in records()])
        self.header += self.paths

    def text(self) -> bytes:
        """The whole file as UTF-8. An array may stand on one line of any length."""
        if not self.array:
            return b"".join(self.file.blocks(self.encoding))
        whole = self.file.whole(_PARSED_GROWTH).decode(self.encoding, "surrogateescape")
        return whole.encode(errors="surrogateescape")

    def _texts(self, size: int | None = None) -> Iterator[tuple[int, bytes]]:
        """Blocks of whole lines, or the whole array, each after its offset."""
        offset = 0
        for text in [self.text()] if self.array else self.file.blocks(self.encoding, size):
            yield offset, text
            offset += len(text)

    def _place(self, offset: int, index: int) -> str:
        """Where the user finds the line that is `index` lines after this offset."""
        for _, text in self._texts() if offset else ():
            index += count_lines(text[:offset])
            if (offset := offset - len(text)) <= 0:
                break
        return f"line {index + 1}"

    def _record_place(self, offset: int, index: int) -> str:
        return f"record {index + 1}" if self.array else self._place(offset, index)

    def _in(self, text: bytes, offset: int) -> Iterator[tuple[int, Record]]:
        """Each record, after the index of its line or its place in the array."""
        for line, written in enumerate([text] if self.array else text.splitlines()):
            if not written.strip():
                continue
            try:
                value = decode(written.decode().removeprefix("\ufeff"))
            except (ValueError, RecursionError) as error:
                place = self._place(offset, line + getattr(error, "lineno", 1) - 1)
                refuse_fence(written, self.file.shown, place)
                raise InputError(
                    f"In {self.file.shown}, {place} is not valid JSON: "
                    f"{getattr(error, 'msg', error)}.",
                    fix="Write one whole object on each line, in UTF-8 or the --encoding named.",
                ) from None
            for index, record in enumerate(value) if self.array else [(line, value)]:
                if not isinstance(record, dict):
                    raise InputError(
                        f"In {self.file.shown}, {self._record_place(offset, index)} is not a "
                        "JSON object.",
                        fix='Write each row as an object, such as {"truth": 1, "score": 0.9}.',
                    )
                yield index, record

    def _check_whole(self) -> None:
        """Refuse what shows only once every record has been read."""

    def _count_rows(self, block: JsonBlock) -> int:
        return block.rows

    def _count_quickly(self, text: bytes, shape: Shape) -> int | None:
        try:
            return None if self.array else self._count_rows(JsonBlock(text, shape))
        except NotVouchedFor:
            return None

    def _of_block(self, block: JsonBlock, paths: Sequence[Path]) -> pa.Table:
        return table_of([block.cells(path, self.decimal) for path in paths])

    def _of_records(self, records: Sequence[Record], paths: Sequence[Path]) -> pa.Table:
        return table_of([strings(self._cells(records, path)) for path in paths])

    def _cells(self, records: Sequence[Record], path: Path) -> list[str]:
        try:
            if path[1:]:
                return [cell_text(value_at(record, path), self.decimal) for record in records]
            return [cell_text(record.get(path[0]), self.decimal) for record in records]
        except RecursionError:
            raise InputError(
                f"In {self.file.shown}, {quoted('.'.join(path))} has a value that is nested "
                "hundreds of levels deep.",
                fix="Give it one number, text or plain list in each record.",
            ) from None

    def _table(self, text: bytes, offset: int, paths: Sequence[Path]) -> pa.Table:
        """Narrow down on the lines that pyarrow cannot read, and leave it the others."""
        tables, pending, misses = [], [(offset, text)], 0
        while pending:
            at, piece = pending.pop()
            if misses < _PATIENCE:
                with suppress(NotVouchedFor):
                    tables.append(self._of_block(JsonBlock(piece, self.shape), paths))
                    misses = 0
                    continue
            if len(parts := [*_divided(piece, at)]) > 1:
                pending += reversed(parts)
                continue
            records = [record for _, record in self._in(piece, at)]
            tables.append(self._of_records(records, paths))
            if (misses := misses + 1) < _PATIENCE:
                self.shape = self.shape.widened(records)
        return pa.concat_tables(tables).combine_chunks()

    def batches(self, columns: Sequence[int], work: Callable[[pa.Table], T]) -> Iterator[T]:
        paths = [self._path(column) for column in columns if self.header]
        if self.array:
            records = (record for _, record in self._in(self.text(), 0))
            while batch := list(islice(records, _BATCH_ROWS)):
                yield work(self._of_records(batch, paths))
            return
        yield from pipelined(lambda at: work(self._table(at[1], at[0], paths)), self._texts())
        self._check_whole()

    def sample(self, column: int) -> list[str]:
        return self._cells(self.first, self._path(column))

    def estimate_rows(self) -> int:
        if self.array:
            return self.text().count(b"{")
        return self.file.estimate_lines(self.encoding)

    def locate(self, row: int) -> str:
        for offset, text in self._texts(16 * _PIECE_BYTES):
            if (rows := self._count_quickly(text, self.shape)) is not None and rows <= row:
                row -= rows
                continue
            for index, _ in self._in(text, offset):
                if (row := row - 1) < 0:
                    return self._record_place(offset, index)
        return "the last line"


def _divided(text: bytes, offset: int) -> Iterator[tuple[int, bytes]]:
    """Up to eight stretches of whole lines, each after its offset."""
    start, size = 0, max(len(text) // 8, _PIECE_BYTES)
    while start < len(text):
        end = text.find(b"\n", start + size) + 1 or len(text)
        yield offset + start, text[start:end]
        start = end

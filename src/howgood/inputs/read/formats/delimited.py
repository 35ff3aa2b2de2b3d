"""Read CSV and its relatives."""

import codecs
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NoReturn

import pyarrow as pa

from howgood.data.rows import ReadOptions
from howgood.errors import InputError
from howgood.inputs.limits import HEADER_LINES, MAX_COLUMNS, MAX_ROW_BYTES
from howgood.inputs.read.formats import printouts
from howgood.inputs.read.formats.base import SAMPLE_ROWS, Reader, T, pipelined
from howgood.inputs.read.formats.dialect import BadRow, Dialect
from howgood.inputs.read.formats.files import File, count_lines, encoding_note
from howgood.inputs.read.formats.headers import find_separator, header_line
from howgood.inputs.read.formats.printouts import is_rule, split_footer, stated_count
from howgood.inputs.read.formats.totals import find_totals, leading_totals, totals_error
from howgood.wording import plural, quoted

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_LINE = re.compile(rb"[^\r\n]*(?:\r\n|\n|\r)")
_BARE_QUOTES = "If a quote is an ordinary character in this file, pass --quote none."
_HEAD_BYTES = 1 << 18
_TAIL_BYTES = 1 << 16


class Delimited(Reader):
    """A delimited text file. It is picklable, so that workers can parse blocks of it."""

    format = "csv"
    stated: int | None = None
    """The count of rows on the last line, once that has been seen."""

    def __init__(self, file: File, encoding: str, reading: ReadOptions, wanted: Collection[str]):
        head, separator = b"", reading.separator
        for block in file.blocks(encoding, _HEAD_BYTES):
            head += block
            if len(head) > MAX_ROW_BYTES or count_lines(head) > HEADER_LINES:
                break
        lines = [match[0] for match in islice(_LINE.finditer(head), HEADER_LINES)]
        texts = [line.decode(errors="replace") for line in lines]
        at, marks = header_line(texts, wanted, separator)
        if at is None:
            raise InputError(f"{file.shown} is empty.", fix="Check that it was saved in full.")
        separator = separator or find_separator(file, texts[at:], marks)
        above = sum(map(len, lines[:at]))
        may_pad = separator != " " and reading.quote != "none"
        padded = may_pad and bool(re.search(rf'{re.escape(separator)} +"', "".join(texts[at:])))
        dialect = Dialect(encoding, separator, padded=padded, quote=reading.quote)
        dialect = replace(dialect, width=len(dialect.cells(lines[at])) or 1).suited(head[above:])
        rows = list(islice(dialect.rows(head[above:]), SAMPLE_ROWS + 1))
        if not rows or rows[0][0]:
            raise _open_quote(file, at + 1, lines[at], header=True)
        super().__init__(file, dialect.cells(rows[0][1]), encoding_note(encoding))
        self.separator = separator
        self.start = above + len(rows[0][1])
        """Where the rows begin, in the text as UTF-8."""
        if len(rows) > 1 and is_rule(rows[1][1].decode(errors="replace"), separator, self.header):
            offset, rule = rows.pop(1)
            self.start = above + offset + len(rule)
            self.notes.append("without the rule under its header")
        if len(rows) > 1 and stated_count(rows[-1][1]) is not None:
            rows.pop()
        self.first_line = count_lines(head[: self.start]) + 1
        few = rows[1 : 2 + 5 * MAX_COLUMNS // len(self.header)]
        self.first_rows = [dialect.cells(row) for _, row in few]
        self.header = [name.strip() for name in self._fit_header([row for _, row in few])]
        self.dialect = replace(dialect, width=len(self.header))
        if separator != ",":
            spoken = _SEPARATORS.get(separator, quoted(separator))
            self.notes.append(f"with {spoken} between columns")
        if dialect.backslashes:
            self.notes.append("with a backslash before each quote inside a value")
        if any(text.strip() for text in texts[:at]):
            self.notes.append(f"from its header at line {at + 1}")
        if label := leading_totals(self.header, self.first_rows):
            line = count_lines(head[: above + rows[1][0]]) + 1
            raise totals_error(f"line {line} of {file.shown}", label)

    def _fit_header(self, raw: list[bytes]) -> list[str]:
        """Allow for rows that are all wider or narrower than the header in a harmless way."""
        header, rows = self.header, self.first_rows
        widths = {len(row) for row in rows}
        if len(widths) != 1 or (width := widths.pop()) == len(header):
            return header
        if width < len(header):
            return header if any(name.strip() for name in header[width:]) else header[:width]
        names = [row[0] for row in rows]
        counted = len(rows) > 3 and names == [str(i + 1) for i in range(len(rows))]
        in_quotes = all(row.startswith(b'"') and not row.startswith(b'""') for row in raw)
        if not any(cell.strip() for row in rows for cell in row[len(header) :]):
            return header + [""] * (width - len(header))
        # R's write.table gives its row names no header.
        named = in_quotes and len(set(names)) == len(names) > 2
        if width == len(header) + 1 and (named or (counted and self.separator != ",")):
            self.notes.append("with row names in its first column")
            return ["", *header]
        return header

    def keep_empty_rows(self) -> None:
        self.dialect = replace(self.dialect, empty_rows=True)

    def sample(self, column: int) -> list[str]:
        return [row[column] for row in self.first_rows if column < len(row)]

    def estimate_rows(self) -> int:
        return max(self.file.estimate_lines(self.dialect.encoding) - self.first_line + 1, 0)

    def _blocks(self) -> Iterator[bytes]:
        """The text of the rows. A count of them is held back, for as long as nothing follows."""
        skip, held, count = self.start, b"", None
        for whole in self.file.blocks(self.dialect.encoding):
            block, skip = whole[skip:], max(skip - len(whole), 0)
            if held and block.isspace():
                held += block
            elif block:
                block = held + block
                rows, count = split_footer(block)
                held = block[len(rows) :]
                if rows:
                    yield rows
        self.stated = count

    def peek_count(self) -> None:
        """Look for a count of rows at the end of a `splittable` file, without reading the rest."""
        with self.file.guarded(), self.file.path.open("rb") as stream:
            stream.seek(max(self.file.size - printouts.END_BYTES, 0))
            self.stated = split_footer(stream.read())[1]

    def check_count(self, rows: int) -> None:
        """Hold the rows that were read against the file's own count, if it has one."""
        if self.stated is None:
            return
        if self.stated != rows:
            raise InputError(
                f"The last line of {self.file.shown} says that it has "
                f"{plural(self.stated, 'row')}, but it has {rows:,}.",
                "Export it again. If rows were changed on purpose, or are blank, remove that line.",
            )
        if (note := "without the count of rows on its last line") not in self.notes:
            self.notes.append(note)

    def _parsed(
        self, columns: Sequence[int], work: Callable[[pa.Table], T]
    ) -> Iterator[tuple[int, bytes, T]]:
        """Each block of whole rows with its offset and its result.

        Blocks are parsed side by side, as if each began with a row. Where the one before ends
        inside quotes, that result is dropped and the block is parsed again with the open row.
        """

        def attempt(block: bytes) -> tuple[bytes, tuple[T, int] | BadRow]:
            try:
                table, end = self.dialect.parse(block, columns)
            except BadRow as fault:
                return block, fault
            return block, (work(table), end)

        offset, rest = 0, b""
        for block, outcome in pipelined(attempt, self._blocks()):
            if rest:
                block, outcome = attempt(rest + block)
            if isinstance(outcome, BadRow):
                line, text = self._line(offset + outcome.offset), _text_at(block, outcome.offset)
                self._refuse_row(outcome, f"line {line} ({text})", block)
            result, end = outcome
            yield offset, block[:end], result
            offset, rest = offset + end, block[end:]
            if len(rest) > MAX_ROW_BYTES:
                break
        if rest:
            raise _open_quote(self.file, self._line(offset), rest)

    def batches(self, columns: Sequence[int], work: Callable[[pa.Table], T]) -> Iterator[T]:
        tail, end, rows = b"", 0, 0
        for offset, block, (size, result) in self._parsed(columns, lambda t: (len(t), work(t))):
            rows += size
            tail, end = (tail + block[-_TAIL_BYTES:])[-_TAIL_BYTES:], offset + len(block)
            yield result
        self.check_count(rows)
        if totals := self._totals(tail, whole=len(tail) == end):
            line = self._line(end - len(tail) + totals[0])
            raise totals_error(f"line {line} of {self.file.shown}", totals[1])

    def _totals(self, tail: bytes, *, whole: bool) -> tuple[int, str] | None:
        """The offset and label of a totals row at the end of `tail`."""
        partial = None if whole else _LINE.match(tail)
        start = partial.end() if partial else 0
        dialect = self.dialect.suited(tail[start:])
        rows = list(dialect.rows(tail[start:]))[-SAMPLE_ROWS:]
        found = find_totals([dialect.cells(row) for _, row in rows])
        return found and (start + rows[found[0]][0], found[1])

    def _line(self, offset: int) -> int:
        """The line at this many bytes into the rows."""
        line = self.first_line
        for block in self._blocks():
            line += count_lines(block[:offset])
            if (offset := offset - len(block)) <= 0:
                break
        return line

    def locate(self, row: int) -> str:
        for offset, block, size in self._parsed([0], len) if self.header else ():
            if row < size:
                at, _ = next(islice(self.dialect.suited(block).rows(block), row, None), (0, b""))
                return f"line {self._line(offset + at)}"
            row -= size
        return "the last line"

    def _refuse_row(self, fault: BadRow, place: str, block: bytes) -> NoReturn:
        if fault.cells is None:
            raise InputError(
                f"In {self.file.shown}, {place} is not {self.dialect.encoding} text.",
                fix="Name the file's --encoding, such as cp1252, or save it as UTF-8.",
            )
        if fault.swallowed:
            raise InputError(
                f"In {self.file.shown}, {place} has a quote that would join {fault.swallowed:,} "
                "lines into one row, though each looks like a row of its own.",
                fix=f"{_BARE_QUOTES} If that value does span those lines, pass --quote '\"'.",
            )
        line = _line_at(block, fault.offset)
        printouts.refuse_fence(line, self.file.shown, place)
        if stated_count(line) is not None:
            raise InputError(
                f"In {self.file.shown}, {place} is a count of rows, and more lines follow it.",
                fix="Remove it and any other messages, and keep one query's result in each file.",
            )
        fix = f"Put quotes around any value that holds {quoted(self.dialect.separator)}."
        if fault.cells < self.dialect.width:
            fix = "Complete or remove that line; the file may have been cut off."
        bare = line.count(self.dialect.separator.encode()) + 1 == self.dialect.width
        raise InputError(
            f"In {self.file.shown}, {place} has {plural(fault.cells, 'field')}, but the header "
            f"has {self.dialect.width}.",
            fix=f"{fix} {_BARE_QUOTES}" if bare and b'"' in line else fix,
        )

    @property
    def splittable(self) -> bool:
        """Whether the file's bytes can be split at any line feed, for `read_block`."""
        wide = self.dialect.encoding.startswith(("utf-16", "utf-32"))
        return self.file.compression is None and not wide

    def read_block(
        self, block: bytes, columns: Sequence[int], *, first: bool, last: bool
    ) -> pa.Table:
        """Parse whole lines of the file's own bytes. The `first` block holds the header."""
        if (encoding := self.dialect.encoding) != "utf-8":
            block = block.decode(encoding, "surrogateescape").encode(errors="surrogateescape")
        if first:
            block = block.removeprefix(codecs.BOM_UTF8)[self.start :]
        if block and not block.endswith((b"\n", b"\r")):
            block += b"\n"
        if self.stated is not None:
            block = split_footer(block)[0]
        try:
            table, end = self.dialect.parse(block, columns)
        except BadRow as fault:
            self._refuse_row(fault, f"the line {_text_at(block, fault.offset)}", block)
        if end < len(block):
            raise InputError(
                f"In {self.file.shown}, the line {_text_at(block, end)} opens a quote that its "
                "block does not close.",
                fix="Close the quote. If values span lines, save the table as Parquet.",
            )
        tail = block[-_TAIL_BYTES:]
        if last and (totals := self._totals(tail, whole=len(tail) == len(block))):
            raise totals_error(f"the end of {self.file.shown}", totals[1])
        return table


def _line_at(block: bytes, offset: int) -> bytes:
    return block[offset : offset + _TAIL_BYTES].splitlines()[0]


def _text_at(block: bytes, offset: int) -> str:
    return quoted(_line_at(block, offset)[:200].decode(errors="replace"))


def _open_quote(file: File, line: int, rest: bytes, *, header: bool = False) -> InputError:
    text, place = _line_at(rest, 0), f"In {file.shown}, line {line} ({_text_at(rest, 0)})"
    if header and text.count(b'"') % 2 == 0:
        return InputError(
            f"{place} has text after a closing quote, where a separator should be.",
            fix='Name the mark between its columns with --separator, or write an inner quote "".',
        )
    return InputError(
        f"In {file.shown}, line {line} has a quote that is not closed where its value ends.",
        fix=f'Close the quote, and write a quote inside a value as "". {_BARE_QUOTES}',
    )

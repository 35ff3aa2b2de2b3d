"""Read a TREC run or its judgments (qrels): fields set apart by any spaces, and no header."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howgood.errors import InputError
from howgood.inputs.arrow import string_like, strings_in, to_arrow, to_numpy
from howgood.inputs.read.formats.base import SAMPLE_ROWS, Reader, T, pipelined, table_of
from howgood.inputs.read.formats.files import File, encoding_note

RUN = {"query": 0, "document": 2, "score": 4}
QRELS = {"query": 0, "document": 2, "grade": 3}
"""The places of the fields that are read. As for trec_eval, a run's ranks play no part."""
_FIELDS = {"run": 6, "qrels": 4}
_LINES = {
    "run": re.compile(r"[^\s,;]+\s+(?:[Qq]\d+|\d+)\s+\S+\s+-?\d+\s+[-+.\d]\S*\s+\S+"),
    "qrels": re.compile(r"[^\s,;]+\s+(?:[Qq]\d+|\d+|\d\.5)\s+\S+\s+-?\d+(?:\.0+)?"),
}


def trec_kind(start: str) -> str | None:
    """ "run" or "qrels", by a file's first line that is no comment."""
    lines = (line.strip() for line in start.splitlines())
    first = next((line for line in lines if line and not line.startswith("#")), "")
    return next((kind for kind, line in _LINES.items() if line.fullmatch(first)), None)


class Trec(Reader):
    format = "trec"

    def __init__(self, file: File, encoding: str, kind: str, decimal: str | None) -> None:
        self.encoding, self.kind, self.decimal = encoding, kind, decimal
        self.places = RUN if kind == "run" else QRELS
        what = "as a TREC run" if kind == "run" else "as TREC judgments"
        super().__init__(file, [*self.places], [what, *encoding_note(encoding)])

    def _lines(self) -> Iterator[tuple[int, list[bytes]]]:
        blocks = self.file.blocks(self.encoding)
        for number, line in enumerate((x for block in blocks for x in block.splitlines()), 1):
            if (fields := line.split()) and not fields[0].startswith(b"#"):
                yield number, fields

    def _table(self, block: bytes, columns: Sequence[int]) -> pa.Table:
        whole = strings_in(block, np.array([0, len(block)], np.int64))
        try:
            whole.validate(full=True)
        except pa.ArrowInvalid:
            raise InputError(
                f"{self.file.shown} is not all {self.encoding} text.", "Name its --encoding."
            ) from None
        lines = pc.split_pattern(whole, "\n" if b"\n" in block else "\r").flatten()
        lines = pc.ascii_trim_whitespace(lines)
        skipped = pc.or_(pc.equal(lines, string_like("", lines)), pc.starts_with(lines, "#"))
        fields = pc.ascii_split_whitespace(lines.filter(pc.invert(skipped)))
        width = _FIELDS[self.kind]
        if (to_numpy(pc.list_value_length(fields)) != width).any():
            number, odd = next(each for each in self._lines() if len(each[1]) != width)
            raise InputError(
                f"In {self.file.shown}, line {number} has {len(odd)} fields, and the lines of "
                f"TREC {self.kind} files have {width}.",
                fix="Correct or remove it. An id cannot hold a space.",
            )
        firsts, flat = np.arange(len(fields)) * width, fields.flatten()
        found = {x: flat.take(to_arrow(firsts + self.places[x])) for x in self._names(columns)}
        if self.decimal == "," and "score" in found:  # that describes another file
            found["score"] = pc.replace_substring(found["score"], ".", ",")
        return table_of([*found.values()])

    def _names(self, columns: Sequence[int]) -> list[str]:
        return [self.header[i] for i in columns]

    def batches(self, columns: Sequence[int], work: Callable[[pa.Table], T]) -> Iterator[T]:
        blocks = self.file.blocks(self.encoding)
        return pipelined(lambda block: work(self._table(block, columns)), blocks)

    def sample(self, column: int) -> list[str]:
        at, first = self.places[self.header[column]], islice(self._lines(), SAMPLE_ROWS)
        return [fields[at].decode(errors="replace") for _, fields in first if at < len(fields)]

    def estimate_rows(self) -> int:
        return self.file.estimate_lines(self.encoding)

    def locate(self, row: int) -> str:
        return f"line {next(islice(self._lines(), row, None))[0]}"

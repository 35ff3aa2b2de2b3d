"""Read JSON Lines, or one JSON array of objects.

Values are kept as they were written: pyarrow's reader would turn date-like labels into
timestamps, and refuse a column that holds both 1 and "1".
"""

import json
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

import pyarrow as pa

from howgood.errors import InputError
from howgood.inputs.arrow import strings
from howgood.inputs.columns.nested import Holder, value_at
from howgood.inputs.read.formats.base import SAMPLE_ROWS, Reader, T, table_of
from howgood.inputs.read.formats.files import File, encoding_note
from howgood.inputs.read.formats.printouts import refuse_fence
from howgood.wording import quoted

_BATCH_ROWS = 1 << 15
_HEADER_ROWS = 10_000
_LIST, _OBJECT = b"[{"
_IN_STRICT_JSON = {"NaN": "null", "Infinity": "1e999", "-Infinity": "-1e999"}
_PARSED_GROWTH = 12
"""About how many times larger short records are in memory than as text."""


class _Number(str):
    """A JSON number as it was written."""

    __slots__ = ()


def _as_json(value: Any) -> str:
    """A list or an object, with its numbers as they were written."""
    if isinstance(value, _Number):
        return _IN_STRICT_JSON.get(value, value)
    if isinstance(value, list):
        return f"[{', '.join(map(_as_json, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{json.dumps(k)}: {_as_json(v)}' for k, v in value.items())}}}"
    return json.dumps(value)


class Records(Reader):
    format = "jsonl"

    def __init__(self, file: File, encoding: str, decimal: str | None, *, array: bool) -> None:
        self.file, self.encoding, self.decimal, self.array = file, encoding, decimal, array
        first = [record for _, record in islice(self._records(), _HEADER_ROWS)]
        self.first = first[:SAMPLE_ROWS]
        # Spark leaves out the key of a null, so no one record need have them all.
        keys = dict.fromkeys(key for record in first for key in record)
        super().__init__(file, list(keys), encoding_note(encoding))

    def _object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        record = dict(pairs)
        if len(record) < len(pairs):
            keys = [key for key, _ in pairs]
            twice = next(key for key in keys if keys.count(key) > 1)
            raise ValueError(f"the key {quoted(twice)} is there twice")
        return record

    def text(self) -> bytes:
        """The whole file as UTF-8. An array may stand on one line of any length."""
        if not self.array:
            return b"".join(self.file.blocks(self.encoding))
        whole = self.file.whole(_PARSED_GROWTH).decode(self.encoding, "surrogateescape")
        return whole.encode(errors="surrogateescape")

    def _decoder(self, whole: type[str]) -> Callable[[str], Any]:
        return json.JSONDecoder(
            parse_float=_Number,
            parse_int=whole,
            parse_constant=whole,
            object_pairs_hook=self._object,
        ).decode

    def _records(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each record, after the place where the user finds it."""
        # Only inside a list or an object must 1 differ from "1", and telling them apart is slow.
        flat, nested = self._decoder(str), self._decoder(_Number)
        lines = (line for block in self.file.blocks(self.encoding) for line in block.splitlines())
        for line, text in enumerate([self.text()] if self.array else lines, 1):
            if not text.strip():
                continue
            try:
                decode = nested if _LIST in text or text.rfind(_OBJECT) > 0 else flat
                value = decode(text.decode().removeprefix("\ufeff"))
            except (ValueError, RecursionError) as error:
                refuse_fence(text, self.file.shown, f"line {line}")
                line += getattr(error, "lineno", 1) - 1
                raise InputError(
                    f"In {self.file.shown}, line {line} is not valid JSON: "
                    f"{getattr(error, 'msg', error)}.",
                    fix="Write one whole object on each line, in UTF-8 or the --encoding named.",
                ) from None
            for index, record in enumerate(value, 1) if self.array else [(line, value)]:
                place = f"record {index}" if self.array else f"line {line}"
                if not isinstance(record, dict):
                    raise InputError(
                        f"In {self.file.shown}, {place} is not a JSON object.",
                        fix='Write each row as an object, such as {"truth": 1, "score": 0.9}.',
                    )
                yield place, record

    def _text(self, value: Any) -> str:
        if type(value) is str:
            return value
        if isinstance(value, _Number):
            # --decimal describes numbers in quotes. A JSON number has no such doubt.
            return value.replace(".", self.decimal or ".")
        try:
            return "" if value is None else _as_json(value)
        except RecursionError:
            return json.dumps(value)  # nested hundreds deep, so no list of scores or tags

    def _holder(self, name: str) -> Holder:
        return [record.get(name) for _, record in islice(self._records(), _HEADER_ROWS)]

    def _column(self, records: Sequence[dict[str, Any]], column: int) -> list[str]:
        key = self.header[column]
        if path := self.paths.get(key):
            return [self._text(value_at(record, path)) for record in records]
        return [self._text(record.get(key)) for record in records]

    def batches(self, columns: Sequence[int], work: Callable[[pa.Table], T]) -> Iterator[T]:
        records = (record for _, record in self._records())
        while batch := list(islice(records, _BATCH_ROWS)):
            yield work(table_of([strings(self._column(batch, i)) for i in columns]))

    def sample(self, column: int) -> list[str]:
        return self._column(self.first, column)

    def estimate_rows(self) -> int:
        if self.array:
            return self.text().count(b"{")
        return self.file.estimate_lines(self.encoding)

    def locate(self, row: int) -> str:
        return next(islice(self._records(), row, None))[0]

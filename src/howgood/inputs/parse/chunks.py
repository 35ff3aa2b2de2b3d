"""A stretch of one column, held compactly but with nothing yet assumed about it."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howgood.data.blocks import Array
from howgood.data.rows import MODEL, ReadOptions
from howgood.errors import InputError
from howgood.inputs import arrow
from howgood.inputs.arrow import to_arrow, to_numpy
from howgood.inputs.layout import BASELINE, KNOWN, NAMING_ROLES, TIME_ROLES, Field, Label
from howgood.inputs.limits import MAX_CLASSES
from howgood.inputs.parse.dates import PER_SECOND, in_seconds, seconds
from howgood.inputs.parse.numbers import Spelling, comma_numbers, parse_numbers, plain_numbers
from howgood.wording import printable, quoted

Column: TypeAlias = Array | pa.Array | pa.ChunkedArray

USUAL_MISSING = ("na", "n/a", "nan", "null", "<na>", "\\n")
LABEL_ROLES = ("truth", "prediction", BASELINE, "by", MODEL)
_SAMPLE = MAX_CLASSES * 5 // 4


@dataclass(slots=True)
class Numeric:
    """Numbers, booleans, or dates as seconds."""

    values: Array
    missing: Array | None = None
    dates: bool = False
    spelling: Spelling = field(default_factory=dict)
    """How the numbers were written, if they came as text."""
    per_second: int = 0
    """Where the values are timestamps as they were stored, so that they are not copied twice."""
    span: tuple[Any, Any] | None = None
    """The least and the greatest value, where they were found while the values were in cache."""

    def take(self, rows: Array) -> "Numeric":
        missing = _take_mask(self.missing, rows)
        return replace(self, values=self.values[rows], missing=missing, span=None)

    def numbers(self, decimal: str | None) -> Array:
        values = (
            self.values.astype(np.float64, copy=False)
            if not self.per_second
            else in_seconds(self.values, self.per_second)
        )
        return values if self.missing is None else np.where(self.missing, np.nan, values)

    def coded(self) -> tuple[list[Label], Array]:
        """Labels, some of them perhaps unused, and each row's index among them."""
        values = self.values
        if values.dtype.kind == "b":
            return ["False", "True"], values.view(np.uint8)
        if self.missing is not None:
            filled = values[~self.missing]
            values = np.where(self.missing, filled[0] if len(filled) else 0, values)
        if len(values):
            low, high = values.min().item(), values.max().item()
            if high - low <= 2 * MAX_CLASSES and abs(low) < 2**52:
                whole = values.astype(np.intp, copy=False)
                if values.dtype.kind != "f" or (whole == values).all():
                    codes = whole - int(low) if low else whole
                    return list(range(int(low), int(high) + 1)), codes
        distinct, codes = np.unique(values, return_inverse=True)
        if values.dtype == np.float32:
            # 0.1 stays 0.1, and does not become 0.10000000149.
            return [float(str(value)) for value in distinct], codes
        return distinct.tolist(), codes


@dataclass(slots=True)
class Text:
    """Text with "" for a null. With `codes`, `texts` is a dictionary, not all of it in use."""

    texts: pa.Array
    codes: Array | None = None
    missing: Array | None = None
    with_commas: Array | None = None
    """Without `codes`, the values if every comma is decimal, where that was quick to work out."""
    _totals: Array | None = None

    def take(self, rows: Array) -> "Text":
        missing = _take_mask(self.missing, rows)
        if self.codes is None:
            values = None if self.with_commas is None else self.with_commas[rows]
            return Text(self.texts.filter(to_arrow(rows)), None, missing, values)
        return Text(self.texts, self.codes[rows], missing)

    def totals(self) -> Array:
        """With `codes`, the rows that have each text."""
        if self._totals is None:
            codes, size = np.asarray(self.codes), len(self.texts)
            if size <= 8:
                self._totals = np.array([np.count_nonzero(codes == i) for i in range(size)], int)
            else:
                self._totals = np.bincount(codes, minlength=size)
        return self._totals

    def numbers(self, decimal: str | None) -> Array:
        values = self.with_commas if decimal == "," else None
        values = parse_numbers(self.texts, decimal)[0] if values is None else values
        values = values if self.codes is None else values.take(self.codes)
        return values if self.missing is None else np.where(self.missing, np.nan, values)

    def coded(self) -> tuple[list[Label], Array]:
        if self.codes is not None:
            return self.texts.to_pylist(), self.codes
        encoded = self.texts.dictionary_encode()
        return encoded.dictionary.to_pylist(), to_numpy(encoded.indices)


Chunk: TypeAlias = Numeric | Text


def _take_mask(missing: Array | None, rows: Array) -> Array | None:
    return None if missing is None else _any(missing[rows])


def _any(mask: Array) -> Array | None:
    return mask if mask.any() else None


def either(first: Array | None, second: Array | None) -> Array | None:
    """The union of two masks, where None is an empty one."""
    if first is None or second is None:
        return second if first is None else first
    union: Array = first | second
    return union


def rows_in(mask: Array | None, counts: Array | None = None) -> int:
    if mask is None:
        return 0
    return int(np.count_nonzero(mask) if counts is None else counts[mask].sum())


def too_varied(values: Column) -> bool:
    """Whether the first values alone are more than a column of labels may hold."""
    if len(values) <= MAX_CLASSES:
        return False
    unique = np.unique if isinstance(values, np.ndarray) else pc.unique
    return len(unique(values[:64])) > 32 and len(unique(values[:_SAMPLE])) > MAX_CLASSES


def make_chunk(column: Column, use: Field, reading: ReadOptions) -> Chunk:
    """Take in a column's values, and mark the missing ones."""
    if isinstance(column, np.ndarray):
        chunk: Chunk = _numeric(column, role=use.role)
    else:
        try:
            chunk = _from_arrow(arrow.one_array(column), use, reading)
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
            if use.optional:
                return _numeric(np.full(len(column), np.nan))
            raise InputError(
                f"Column {quoted(use.name)} holds {printable(str(column.type))} values.",
                fix="Give it one number, date or text for each row.",
            ) from None
    if reading.missing and (codes := _missing_codes(reading.missing)):
        chunk.missing = either(chunk.missing, _any(np.isin(chunk.numbers(reading.decimal), codes)))
    return chunk


def _missing_codes(spellings: tuple[str, ...]) -> list[float]:
    """Codes such as -999, which are missing values however they are written or stored."""
    codes = []
    for text in spellings:
        with suppress(ValueError):
            codes.append(float(text))
    return codes


def _numeric(values: Array, missing: Array | None = None, *, role: str = "") -> Numeric:
    kind, labels = values.dtype.kind, role in LABEL_ROLES
    if kind == "f" and values.itemsize not in (4, 8):
        values = values.astype(np.float64)
    if not len(values) or not (kind == "f" or (kind == "i" and (labels or role == "group"))):
        return Numeric(values, missing)
    if np.isnan(low := values.min()):
        return Numeric(values, either(missing, np.isnan(values)))
    high = values.max()
    # Labels such as 0 and 1 often take 8 bytes each, and wait here until all rows are read.
    if kind == "i" and labels and len(values) > _SAMPLE and low >= -128 and high <= 127:
        values = values.astype(np.int8, copy=False)
    return Numeric(values, missing, span=(low, high))


def _from_arrow(array: pa.Array, use: Field, reading: ReadOptions) -> Chunk:
    kind, types = array.type, pa.types
    if types.is_dictionary(kind):
        if types.is_string_view(kind.value_type) or arrow.is_text(kind.value_type):
            return _from_dictionary(array, use, reading)
        return _from_arrow(array.dictionary_decode(), use, reading)
    if types.is_null(kind):
        return _numeric(np.full(len(array), np.nan))
    if types.is_integer(kind) or types.is_floating(kind) or types.is_boolean(kind):
        return _numeric(to_numpy(array), arrow.nulls(array), role=use.role)
    if types.is_temporal(kind) and not types.is_interval(kind):
        dates = types.is_date(kind) or types.is_timestamp(kind)
        if types.is_timestamp(kind) and use.role in TIME_ROLES:
            stored = to_numpy(array.view(pa.int64()))
            return Numeric(stored, arrow.nulls(array), dates, per_second=PER_SECOND[kind.unit])
        return Numeric(seconds(array), arrow.nulls(array), dates)
    if types.is_decimal(kind) and use.role != "group":
        texts = array.cast(pa.string())
        if use.role in LABEL_ROLES and not too_varied(texts) and _outrun_floats(texts):
            texts = pc.replace_substring(texts, ".", reading.decimal or ".")
            return _from_text(arrow.as_text(texts), use, reading)
        floats = texts.cast(pa.float64())
        return _numeric(to_numpy(floats), arrow.nulls(floats))
    if isinstance(kind, pa.BaseExtensionType) and kind.extension_name == "arrow.uuid":
        array = arrow.strings([str(value or "") for value in array.to_pylist()])
    return _from_text(arrow.as_text(array), use, reading)


def _outrun_floats(decimals: pa.Array) -> bool:
    """Whether any has over 15 significant digits, so that it could be one float with another."""
    texts = pc.unique(decimals).drop_null().to_pylist()
    return any(len(text.partition("E")[0].replace(".", "").strip("-0")) > 15 for text in texts)


def _from_dictionary(array: pa.Array, use: Field, reading: ReadOptions) -> Chunk:
    texts, codes = arrow.as_text(array.dictionary), to_numpy(array.indices)
    if len(texts) > max(len(array), MAX_CLASSES):
        return _from_text(arrow.as_text(texts.take(array.indices)), use, reading)
    if (nulls := arrow.nulls(array.indices)) is not None:
        codes = np.where(nulls, len(texts), codes.astype(np.int64))
        texts = pa.concat_arrays([texts, arrow.strings([""]).cast(texts.type)])
    codes = codes.astype(np.min_scalar_type(len(texts)), copy=False)
    missing = _missing_texts(texts, use, reading)
    return Text(texts, codes, None if missing is None else _any(missing.take(codes)))


def _from_text(texts: pa.Array, use: Field, reading: ReadOptions) -> Chunk:
    if use.role in LABEL_ROLES and not too_varied(texts):
        encoded = _single_digits(texts) or texts.dictionary_encode()
        if len(encoded.dictionary) <= MAX_CLASSES + len(USUAL_MISSING):
            return _from_dictionary(encoded, use, reading)
    missing = _missing_texts(texts, use, reading)
    if use.role == KNOWN:
        return Text(texts, None, missing)
    if use.role == "group":
        whole = _whole_numbers(texts)
        return Text(texts, None, missing) if whole is None else Numeric(whole, missing)
    if use.role in (*TIME_ROLES, "by") and reading.date_format:
        return Text(texts, None, missing)
    filled = texts if missing is None else arrow.with_nulls(texts, missing)
    plain = plain_numbers(filled, reading.decimal)
    if plain is None:
        # The texts are kept, for a refusal to quote and in case they turn out to be labels.
        return Text(texts, None, missing, None if reading.decimal == "." else comma_numbers(filled))
    # 1.234 stays text, since rows yet to come may show that it means 1234.
    if "either." in plain[1] and not reading.decimal:
        return Text(texts, None, missing)
    chunk = _numeric(plain[0])
    # Arrow reads more spellings as NaN than count as missing here.
    if chunk.missing is not None and (missing is None or (chunk.missing != missing).any()):
        return Text(texts, None, missing)
    return replace(chunk, spelling=plain[1])


def _single_digits(texts: pa.Array) -> pa.Array | None:
    """Labels such as 0 and 1 are their own codes, and need no hashing."""
    starts, data = arrow.text_bytes(texts)
    if not len(texts) or starts[-1] - starts[0] != len(texts) or (starts[1:] == starts[:-1]).any():
        return None
    codes = data[starts[0] : starts[-1]] - np.uint8(ord("0"))
    if (top := int(codes.max())) > 9:
        return None
    digits = arrow.strings([str(digit) for digit in range(top + 1)])
    return pa.DictionaryArray.from_arrays(to_arrow(codes), digits, safe=False)


def _whole_numbers(texts: pa.Array) -> Array | None:
    """The texts as integers, where each would be written back just the same."""
    starts, data = arrow.text_bytes(texts)
    lengths = np.diff(starts)
    if not len(texts) or lengths.min() == 0 or lengths.max() > 18:
        return None
    if (data[starts[0] : starts[-1]] - np.uint8(ord("0"))).max() > 9:
        return None
    if ((data[starts[:-1]] == ord("0")) & (lengths > 1)).any():
        return None
    return to_numpy(texts.cast(pa.int64()))


def _missing_texts(texts: pa.Array, use: Field, reading: ReadOptions) -> Array | None:
    usual = () if use.role == "series" else USUAL_MISSING  # NA may be North America
    given = usual if reading.missing is None else reading.missing
    spellings = ["", *(text.strip().lower() for text in given)]
    if use.role not in (*LABEL_ROLES, KNOWN, "group", *NAMING_ROLES):
        spellings += ["nan", "-nan", "none", "nat"] if reading.missing is None else ["nan"]
    if len(texts) <= 64:
        return _any(np.array([t.strip().lower() in spellings for t in texts.to_pylist()], bool))
    starts, data = arrow.text_bytes(texts)
    if not len(data):
        return _any(np.ones(len(texts), bool))
    # Only a text that starts like a missing value is worth trimming and looking up.
    opens = np.zeros(256, bool)
    opens[:33] = opens[128:] = True
    opens[[case.encode()[0] for text in spellings if text for case in (text, text.upper())]] = True
    missing: Array = opens.take(data.take(starts[:-1], mode="clip")) | (starts[1:] == starts[:-1])
    if missing.any():
        suspects = pc.utf8_lower(pc.utf8_trim_whitespace(texts.filter(to_arrow(missing))))
        known = arrow.strings(spellings).cast(texts.type)
        missing[missing.copy()] = to_numpy(pc.is_in(suspects, value_set=known))
    return _any(missing)

"""Read dates in the usual spellings, one spelling to a column."""

import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howgood.data.blocks import Array
from howgood.errors import InputError
from howgood.inputs.arrow import first_text, nulls, to_numpy
from howgood.wording import printable, quoted

ISO = "ISO 8601"
PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_CLOCK = re.compile(
    r"(?P<lead>T|,? )\d{1,2}:\d\d(?P<seconds>:\d\d)?(?P<fraction>\.\d+)?"
    r"(?P<half> ?[AaPp][Mm])?(?P<zone> ?(?:Z|[-+]\d\d:?\d\d)| UTC| GMT)?$"
)
# In a format, 1 and 2 stand for the punctuation that the pattern's groups found.
_DAYS = (
    (r"\d{4}([-/.])\d\d?([-/.])\d\d?", ("%Y1%m2%d",)),
    (r"\d\d?([-/.])\d\d?([-/.])\d{4}", ("%d1%m2%Y", "%m1%d2%Y")),
    (r"\d\d([-/.])\d\d?([-/.])\d\d", ("%d1%m2%y", "%m1%d2%y", "%y1%m2%d")),
    (r"\d\d?([-/.])\d\d?([-/.])\d\d", ("%d1%m2%y", "%m1%d2%y")),
    (r"\d\d([-/.])\d\d?([-/.])\d", ("%y1%m2%d",)),
    (r"\d\d?(\.? |[-/]?)[A-Za-z]{3,9}(,? |[-/]?)\d{4}", ("%d1%b2%Y", "%d1%B2%Y")),
    (r"\d\d?([-/ ])[A-Za-z]{3,9}([-/ ])\d\d", ("%d1%b2%y", "%d1%B2%y")),
    (r"[A-Za-z]{3,9}([- ])\d\d?(,? |-)\d{4}", ("%b1%d2%Y", "%B1%d2%Y")),
    (r"\d{4}([-/])()\d\d", ("%Y1%m",)),
    (r"[A-Za-z]{3,9}([- ])()\d{4}", ("%b1%Y", "%B1%Y")),
)


@dataclass(frozen=True)
class DateFacts:
    """The formats that fit every text of a column, and a text that none fits."""

    formats: tuple[str, ...]
    example: str
    misfit: str | None = None

    def merge(self, other: "DateFacts") -> "DateFacts":
        formats = tuple(f for f in self.formats if f in other.formats)
        misfit = None if formats else self.misfit or other.misfit or other.example
        return DateFacts(formats, self.example, misfit)

    @property
    def ambiguous(self) -> bool:
        return len({f.replace("%B", "%b") for f in self.formats if f != ISO}) > 1


def seconds(array: pa.Array) -> Array:
    """Arrow dates, times or durations as seconds, with NaN for a null."""
    if pa.types.is_date(array.type):
        array = array.cast(pa.timestamp("ms"))
    ticks = to_numpy(array.view(pa.int32() if array.type.bit_width == 32 else pa.int64()))
    values = in_seconds(ticks, PER_SECOND[array.type.unit])
    if (missing := nulls(array)) is not None:
        values[missing] = np.nan
    return values


def in_seconds(ticks: Array, per_second: int) -> Array:
    """Whole seconds first, so that the unit a date was stored in cannot change its value."""
    whole = ticks // per_second
    values: Array = whole.astype(np.float64)
    whole *= per_second
    if (whole != ticks).any():
        values += (ticks - whole) / per_second
    return values


def survey_dates(texts: pa.Array, date_format: str | None) -> DateFacts:
    """Try the formats that the first text suggests on all of them."""
    example = str(texts[0].as_py())
    formats = [date_format] if date_format else _formats_like(example.strip())
    fits, misfit, furthest = [], example, 0
    for candidate in formats:
        if candidate == ISO and _strict_iso(pc.utf8_trim_whitespace(texts)) is not None:
            return DateFacts(tuple(formats), example)
        failed = np.isnan(parse_dates(texts, candidate))
        if not failed.any():
            fits.append(candidate)
        elif failed.argmax() > furthest:
            furthest, misfit = int(failed.argmax()), first_text(texts, failed)
    return DateFacts(tuple(fits), example, None if fits else misfit)


def _formats_like(text: str) -> list[str]:
    clock = ""
    if found := _CLOCK.search(text):
        text, half, zone = text[: found.start()], found["half"] or "", found["zone"] or ""
        clock = found["lead"] + ("%I:%M" if half else "%H:%M")
        clock += (":%S" if found["seconds"] else "") + (".%f" if found["fraction"] else "")
        clock += re.sub(r"\w+", "%p", half)
        clock += zone if zone in (" UTC", " GMT") else re.sub(r"\S+", "%z", zone)
    iso = [ISO] if re.match(r"\d{4}-\d\d-\d\d($|[T ]\d)", text) else []
    for pattern, formats in _DAYS:
        if day := re.fullmatch(pattern, text):
            return iso + [f.replace("1", day[1]).replace("2", day[2]) + clock for f in formats]
    return iso


def _strict_iso(texts: pa.Array) -> Array | None:
    for unit, zone in product(("us", "ns"), (None, "UTC")):
        with suppress(pa.ArrowInvalid):
            texts[:8].cast(pa.timestamp(unit, zone))
            return seconds(texts.cast(pa.timestamp(unit, zone)))
    return None


def parse_dates(texts: pa.Array, date_format: str) -> Array:
    """Seconds since 1970, with NaN where a text does not fit. No time zone means UTC."""
    texts = pc.utf8_trim_whitespace(texts)
    if date_format == ISO and (values := _strict_iso(texts)) is not None:
        return values
    # Arrow's strptime turns 30 February into March.
    import pandas as pd

    coded = texts.dictionary_encode()
    distinct = [None if text in ("now", "today") else text for text in coded.dictionary.to_pylist()]
    try:
        spelled = "ISO8601" if date_format == ISO else date_format
        read = pd.to_datetime(distinct, format=spelled, errors="coerce", utc=True)
    except (ValueError, re.error) as error:
        raise InputError(
            f"{quoted(date_format)} is not a date format: {printable(str(error))}.",
            fix="Give --date-format in strptime's notation, such as '%d/%m/%Y'.",
        ) from None
    parsed: Array = seconds(pa.array(read))[to_numpy(coded.indices)]
    return parsed

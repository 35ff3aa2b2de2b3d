"""Read numbers as people write them, and keep the evidence of how they were written."""

import re
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howgood.data.blocks import Array
from howgood.inputs import arrow
from howgood.inputs.arrow import first_text, matches, string_like, text_bytes, to_arrow, to_numpy

Spelling: TypeAlias = dict[str, str]
"""The first value of each kind in a column.

number, boolean, text, error    what the value is; an error is a spreadsheet's
point, comma                    it makes sense with only that decimal mark
either.  either,                it holds that mark, and makes sense both ways: 1,234. These may be
                                left out where another value shows that mark to be decimal
unit, unit%, unit$ ...          the sign it carries; plain "unit" is a bare number other than 0
"""

NUMBER_LIKE = re.compile(r"\W{0,3}\d[\d\W]*")
_UNIT = r"(?:%|(?:US|R|A|C|CA|AU|NZ|HK)?\p{Sc}|USD|EUR|GBP|CHF)"
_PARTS = (
    rf"^(?P<sign>[-+]?)(?P<before>{_UNIT}?) ?(?P<inner>-?)"
    rf"(?P<digits>[\d.,](?:[\d.,' ]*[\d.,])?)(?P<power>(?:[eE][-+]?\d+)?) ?(?P<after>{_UNIT}?)$"
)
_GROUPED = r"\d+|[1-9]\d{0,2}(?:(?: \d{3})+|(?:'\d{3})+|(?:MARK\d{3})+)"
_POINT = rf"^(?:(?:{_GROUPED.replace('MARK', ',')}|[1-9]\d?(?:,\d\d)+,\d{{3}})(?:\.\d*)?|\.\d+)$"
_COMMA = rf"^(?:(?:{_GROUPED.replace('MARK', '[.]')})(?:,\d+)?|,\d+)$"
_EITHER_POINT = r"^[-+]?[1-9]\d{0,2}\.\d{3}$"
_EITHER_COMMA = r"^[-+]?[1-9]\d{0,2},\d{3}(?:[eE]|$)"
_GLANCE = 128
_SHEET_ERROR = r"^(?:#(?:N/A|NV|[A-ZÀ-Ü/0_]+[!?]|#+)|Err:\d+)$"


def _cast(texts: pa.Array) -> Array | None:
    try:
        # A failed cast is slow, so try a few values first.
        texts[:_GLANCE].cast(pa.float64())
        cast = texts.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    missing = arrow.nulls(cast)
    return to_numpy(cast) if missing is None else np.where(missing, np.nan, to_numpy(cast))


def plain_numbers(texts: pa.Array, decimal: str | None) -> tuple[Array, Spelling] | None:
    """The quick way, for text that any program would read. Nulls become NaN."""
    if (values := _cast(texts)) is None:
        return None
    if not len(texts := texts.drop_null() if texts.null_count else texts):
        return values, {}
    spelling = {"number": texts[0].as_py()} | _point_evidence(texts)
    if decimal == "," and len(spelling) > 1:
        return None
    for some in (values[:32], values):
        if (bare := np.isfinite(some) & (some != 0)).any():
            spelling["unit"] = repr(float(some[bare.argmax()]))
            break
    return values, spelling


def _point_evidence(texts: pa.Array) -> Spelling:
    for text in texts[:16].to_pylist():
        whole, point, decimals = text.partition(".")
        if point and (len(decimals) != 3 or whole == "0"):
            return {"point": text}
    starts, data = text_bytes(texts)
    if not (data[starts[0] : starts[-1]] == ord(".")).any():
        return {}
    pointed = to_numpy(pc.match_substring(texts, "."))
    sure = pointed & ~matches(texts, _EITHER_POINT)
    if sure.any():
        return {"point": first_text(texts, sure)}
    return {"either.": first_text(texts, pointed)}


def comma_numbers(texts: pa.Array) -> Array | None:
    """The same for text that would be plain with a point for its comma. Nulls become NaN."""
    data = arrow.bytes_of(texts)
    if not len(data) or (data == ord(".")).any():
        return None
    values = _cast(arrow.swapped(texts, ",", "."))
    if values is None or np.count_nonzero(np.isfinite(values)) < len(texts) - texts.null_count:
        return None
    # A point may end the digits, as in 5. and 5.e3, but a comma may not.
    ends = text_bytes(texts)[0][1:] - text_bytes(texts)[0][0]
    commas = data == ord(",")
    if commas.take(ends - 1).any() or (commas[:-1] & (data[1:] > ord("9"))).any():
        return None
    return values


def comma_spelling(texts: pa.Array, values: Array, decimal: str | None) -> Spelling | None:
    """Of what `comma_numbers` read, without nulls. None unless the comma is surely decimal."""
    if decimal == "." or not len(texts):
        return None
    spelling = {"number": texts[0].as_py()}
    if (bare := values != 0).any():
        spelling["unit"] = first_text(texts, bare)
    if decimal == ",":
        return spelling | {"comma": spelling["number"]}
    for text in texts[:16].to_pylist():
        if "," in text and not re.match(_EITHER_COMMA, text):
            return spelling | {"comma": text}
    for some in (texts[: 16 * _GLANCE], texts):
        if (sure := matches(some, ",") & ~matches(some, _EITHER_COMMA)).any():
            return spelling | {"comma": first_text(some, sure)}
    return None


def parse_numbers(texts: pa.Array, decimal: str | None) -> tuple[Array, Spelling]:
    """Read each text, with NaN where it is no number.

    With no `decimal`, the values assume a point unless these texts alone prove a comma.
    """
    plain = plain_numbers(texts, decimal)
    if plain is not None and not np.isnan(plain[0]).any():
        return plain
    quick = None if decimal == "." or texts.null_count else comma_numbers(texts)
    if quick is not None and (spelling := comma_spelling(texts, quick, decimal)):
        return quick, spelling
    return _like_the_first(texts, decimal) or _any_numbers(texts, decimal)


def _like_the_first(texts: pa.Array, decimal: str | None) -> tuple[Array, Spelling] | None:
    """A quicker way, where all have the decimal mark and the unit that the first few show."""
    if len(texts) <= 16 * _GLANCE or texts.null_count:
        return None
    spelling = _any_numbers(texts[:_GLANCE], decimal)[1]
    units = [kind.removeprefix("unit") for kind in spelling if kind.startswith("unit")]
    if len(units) != 1 or "text" in spelling or ("point" in spelling) == ("comma" in spelling):
        return None
    digits, thousands = (_POINT[1:-1], ",") if "point" in spelling else (_COMMA[1:-1], ".")
    unit = re.escape(units[0])
    before = f"|(?:-?{unit} ?|{unit} ?-){digits}" * (units[0] not in ("", "%"))
    if not matches(texts, f"^(?:-?{digits} ?{unit}{before})$").all():
        return None
    data = arrow.bytes_of(texts)
    for mark in (thousands, " ", "'", *filter(None, units)):
        if (data == mark.encode()[0]).any():
            texts = pc.replace_substring(texts, mark, "e-2" if mark == "%" else "")
    return to_numpy(arrow.swapped(texts, ",", ".").cast(pa.float64())), spelling


def _any_numbers(texts: pa.Array, decimal: str | None) -> tuple[Array, Spelling]:
    tidy = _tidy(texts)
    parts = pc.extract_regex(tidy, _PARTS)
    empty = string_like("", tidy)
    sign, before, inner, digits, power, after = (pc.coalesce(p, empty) for p in parts.flatten())
    unit = pc.binary_join_element_wise(before, after, empty)
    percent = to_numpy(pc.match_substring(unit, "%"))
    sound = ~(_filled(sign) & _filled(inner)) & ~(_filled(before) & _filled(after))
    point = matches(digits, _POINT) & sound & (decimal != ",")
    comma = matches(digits, _COMMA) & sound & (decimal != ".")
    use_comma = decimal == "," or ((comma & ~point).any() and not (point & ~comma).any())

    # A column with both marks is refused later, but each value is still a number.
    as_comma = comma & (use_comma | ~point)
    values = np.full(len(texts), np.nan)
    for where, drop in ((point & ~as_comma, "[, ']"), (as_comma, "[. ']")):
        if where.any():
            keep = to_arrow(where)
            bare = pc.replace_substring_regex(digits.filter(keep), drop, "")
            bare = pc.replace_substring(bare, ",", ".")
            values[where] = _scaled(bare, power.filter(keep), percent[where])
    values[matches(sign, "-") | matches(inner, "-")] *= -1

    kinds = {"point": point & ~comma, "comma": comma & ~point}
    for mark in ".,":
        kinds[f"either{mark}"] = point & comma & to_numpy(pc.match_substring(digits, mark))
    for symbol in pc.unique(unit).to_pylist():
        carries = to_numpy(pc.equal(unit, string_like(symbol, unit))) & (point | comma)
        kinds[f"unit{symbol}"] = carries if symbol else carries & (values != 0)
    if not (point | comma).all():
        kinds |= _words(tidy, values)
    kinds["number"] = point | comma
    return values, {kind: first_text(texts, at) for kind, at in kinds.items() if at.any()}


def _tidy(texts: pa.Array) -> pa.Array:
    texts = pc.utf8_trim_whitespace(texts)
    if matches(texts, r"[^ -~]|\(|  ").any():
        for old, new in (("[\u00a0\u202f\u2009]", " "), ("\u2212", "-"), ("\u2019", "'")):
            texts = pc.replace_substring_regex(texts, old, new)
        texts = pc.replace_substring_regex(texts, r"^\((.*)\)$", r"-\1")
        # Accounting formats leave the unit outside the brackets.
        outside = rf"^({_UNIT}?) *\(([\d.,' ]+)\) ?({_UNIT}?)$"
        texts = pc.replace_substring_regex(texts, outside, r"-\1\2\3")
        texts = pc.replace_substring_regex(texts, rf"^(-?{_UNIT})  +", r"\1")
    return texts


def is_accounting_zero(text: str) -> bool:
    """Whether a text is a unit and a dash, as in `$-`."""
    return bool(matches(arrow.strings([text.strip()]), rf"^(?:{_UNIT} *-|- *{_UNIT})$")[0])


def _filled(texts: pa.Array) -> Array:
    return np.diff(text_bytes(texts)[0]) > 0


def _scaled(digits: pa.Array, power: pa.Array, percent: Array) -> Array:
    """Shift a percentage by its exponent: 13.4 / 100 is not the float nearest to 0.134."""
    shift = percent & ~_filled(power)
    power = pc.if_else(to_arrow(shift), string_like("e-2", power), power)
    joined = pc.binary_join_element_wise(digits, power, string_like("", digits))
    return to_numpy(joined.cast(pa.float64())) / np.where(percent & ~shift, 100, 1)


def _words(texts: pa.Array, values: Array) -> dict[str, Array]:
    """Fill in the values that are written as words, and sort out the rest."""
    words = {r"\+?(inf|infinity|∞)": np.inf, "-(inf|infinity|∞)": -np.inf, "true": 1, "false": 0}
    for word, value in words.items():
        values[matches(texts, f"(?i)^{word}$")] = value
    return {
        "boolean": matches(texts, "(?i)^(true|false)$"),
        "text": np.isnan(values),
        "error": matches(texts, _SHEET_ERROR),
    }


def decimal_mark(spelling: Spelling, *, doubt_points: bool) -> str | None:
    """The mark that a column's own values prove, or None where they conflict or prove nothing.

    `1.234` is taken as it stands, unless the file gives cause to `doubt_points`.
    """
    if "comma" in spelling:
        return None if "point" in spelling else ","
    if "point" in spelling:
        return "."
    return None if "either," in spelling or ("either." in spelling and doubt_points) else "."

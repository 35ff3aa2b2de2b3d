"""How a label is shown, and what it is compared by."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from functools import lru_cache
from typing import Any

from howgood.inputs.arrow import strings
from howgood.inputs.layout import Label
from howgood.inputs.parse.numbers import parse_numbers
from howgood.wording import natural

PAIRS: tuple[tuple[Label, Label], ...] = ((0, 1), (-1, 1), ("no", "yes"), ("false", "true"))
"""Negative, then positive."""


def fold(text: str) -> str:
    """Text apart from its case, surrounding spaces and Unicode form."""
    if text.isascii():
        return text.strip().lower()
    # Under an ASCII locale, an argument's UTF-8 bytes arrive undecoded.
    with suppress(UnicodeError):
        text = text.encode(errors="surrogateescape").decode()
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold()).strip()


def shown(label: Label) -> str:
    """A label as it was typed. A stored 1.0 is 1."""
    if isinstance(label, float) and label.is_integer() and abs(label) < 1e16:
        return str(int(label))
    return str(label).strip()


def value_of(label: Label, decimal: str | None = None) -> Label:
    """A label's number; or its folded text, where it has none."""
    if not isinstance(label, str):
        return label
    text = fold(label)
    if text in ("true", "false"):
        return int(text == "true")
    if decimal != "," and "_" not in text and len(text) < 100:
        # Exact, since neighbouring 19-digit codes are one float.
        with suppress(InvalidOperation):
            exact = Decimal(text)
            if exact.is_finite() and exact.adjusted() < 100:
                return int(exact) if exact == exact.to_integral_value() else _fraction(exact)
    if not re.fullmatch(r"[^\d_]{0,5}\d[^_]*", text):
        return text
    number = _written(label, decimal)
    return text if number is None else number


@lru_cache(4096)
def _written(label: str, decimal: str | None) -> float | None:
    """Arrow compiles its patterns anew for each call, which takes milliseconds."""
    values, spelling = parse_numbers(strings([label]), decimal)
    return None if "text" in spelling else float(values[0])


def _fraction(exact: Decimal) -> Any:
    """The float that was printed this way; or, where no float was, the exact value."""
    digits = len("".join(map(str, exact.as_tuple().digits)).rstrip("0"))
    nearest = float(exact)
    printed = (f"{nearest:.{digits - 1}e}", repr(nearest))
    return nearest if exact in map(Decimal, printed) else exact


def identities(
    labels: Iterable[Label], *, by_value: bool, decimal: str | None
) -> dict[Label, Label]:
    """What each label is compared by."""
    if by_value:
        return {label: value_of(label, decimal) for label in labels}
    return {label: fold(shown(label)) for label in labels}


def spellings(rows: Mapping[Label, float], identity: Mapping[Label, Label]) -> dict[Label, str]:
    """Each identity's commonest spelling, whatever the order of the rows."""
    totals: dict[tuple[Label, str], float] = {}
    for label, count in rows.items():
        spelled = identity[label], shown(label)
        totals[spelled] = totals.get(spelled, 0) + count
    names: dict[Label, str] = {}
    for same, text in sorted(totals, key=lambda pair: (-totals[pair], pair[1])):
        names.setdefault(same, text)
    return names


def in_order(found: Iterable[Label]) -> list[Label]:
    return sorted(found, key=lambda same: (isinstance(same, str), same))


def in_natural_order(found: Iterable[Label]) -> list[Label]:
    """For segments. Classes keep the plain order, which a matrix of scores follows."""
    ordered = in_order(found)
    texts = [same for same in ordered if isinstance(same, str)]
    return [*ordered[: len(ordered) - len(texts)], *sorted(texts, key=natural)]


def pair_of(found: Iterable[Label]) -> tuple[Label, Label] | None:
    """The usual pair that holds all of these identities."""
    present = set(found)
    return next((pair for pair in PAIRS if present <= set(pair)), None)

"""The one notation for numbers. numbers.js follows it, and a test holds the two together."""

import math
import re
from collections.abc import Iterable
from decimal import ROUND_FLOOR, Context, Decimal, localcontext

SUFFIXES = {
    "M": (6, "millions"),
    "B": (9, "billions"),
    "T": (12, "trillions"),
    "µ": (-6, "millionths"),
    "n": (-9, "billionths"),
    "p": (-12, "trillionths"),
    "f": (-15, "quadrillionths"),
}
_BY_POWER = {power: suffix for suffix, (power, _) in SUFFIXES.items()}
_IN_FULL = range(-5, 6)
"""The magnitudes that are written out: from 0.00001 to 999,999."""
_MOST_DIGITS = 15
_MOST_AFTER_POINT = 4
"""5,000,000,138 is easier to read than 5.000000138B."""


def magnitude(value: float) -> int:
    """The power of ten of the first digit, and 0 for 0."""
    return math.floor(math.log10(abs(value))) if value else 0


def _usual_decimals(value: float) -> int:
    size = magnitude(value)
    return max(2 - size, 0) if size in _IN_FULL else 2 - size


def number(
    value: float, decimals: int | None = None, *, trim: bool = False, short: bool = True
) -> str:
    """A number to the given decimals (negative: tens, hundreds), or to three or more digits.

    Unless `short` is off, one that is very large or small takes a suffix, and past the last
    suffix an exponent. `trim` drops the zeros that end a fraction.
    """
    if not math.isfinite(value):
        return str(value)
    if decimals is None:
        decimals, trim = _usual_decimals(value), True
    if short:
        decimals = min(decimals, _MOST_DIGITS - 1 - magnitude(value))
    # Rounding up the very largest would overflow.
    rounded = round(float(value), decimals) + 0.0 if abs(value) < 1e308 else value
    digits, _, exponent = f"{rounded:.{_MOST_DIGITS - 1}e}".partition("e")
    size = int(exponent)

    def written(power: int, suffix: str = "") -> str:
        text = f"{float(f'{digits}e{size - power}'):,.{max(decimals + power, 0)}f}"
        return (text.rstrip("0").rstrip(".") if trim and "." in text else text) + suffix

    if short and not rounded and -decimals < _IN_FULL.start:
        return "0"
    if not short or size in _IN_FULL:
        return written(0)
    power = size - size % 3
    brief = written(power, _BY_POWER[power]) if power in _BY_POWER else written(size, f"e{size}")
    if 0 < size < _MOST_DIGITS and len(brief.partition(".")[2]) - 1 > _MOST_AFTER_POINT:
        return written(0)
    return min(written(0), brief, key=len)


def as_read(text: str) -> float:
    """What a reader takes a written number for."""
    plain = text.replace(",", "").removesuffix("%")
    suffixed = plain[-1] in SUFFIXES and plain[-2].isdigit()
    return float(f"{plain[:-1]}e{SUFFIXES[plain[-1]][0]}" if suffixed else plain)


def suffixes_in(figures: Iterable[str]) -> str:
    """A key to the suffixes among these figures: 'M is millions, B billions.'"""
    used = {*re.findall(rf"\d([{''.join(SUFFIXES)}])\b", " ".join(figures))}
    meanings = [f"{x} {meaning}" for x, (_, meaning) in SUFFIXES.items() if x in used]
    return ", ".join(meanings).replace(" ", " is ", 1) + "." * bool(used)


def significant(value: float, digits: int = 3) -> str:
    return number(value, digits - 1 - magnitude(value), trim=True)


def apart(*values: float) -> list[str]:
    """Numbers that will be read together, with the digits that it takes to show how they differ."""

    def written(value: float) -> str:
        size = abs(value)
        near = [x for other in values if 1e-12 * size < (x := abs(value - other)) < size / 10]
        if not near:
            return number(value)
        return number(value, max(1 - magnitude(min(near)), _usual_decimals(value)), trim=True)

    return [*map(written, values)]


def whole(count: float) -> str:
    """A count is always exact."""
    return f"{round(count):,}"


def plural(count: float, noun: str, nouns: str = "") -> str:
    """'1 row', '1,200 rows'."""
    return f"{whole(count)} {noun if round(count) == 1 else nouns or noun + 's'}"


def percent(share: float, decimals: int = 0, *, trim: bool = False) -> str:
    """A share as a percentage, never rounded to 0% or 100% unless it is that."""
    while decimals < 10 and share not in (0, 1) and round(100 * share, decimals) in (0, 100):
        decimals += 1
    if abs(100 * share) >= 10**_IN_FULL.stop:
        return number(100 * share) + "%"
    return number(100 * share, decimals, trim=trim, short=False) + "%"


def rough_thresholds(*thresholds: float) -> list[str]:
    """To a few digits, though never so few that 0.9996 becomes 1."""
    return [threshold_text(as_read(text)) for text in apart(*thresholds, 1)[:-1]]


def threshold_text(threshold: float | str, next_score: float | str | None = None) -> str:
    """A threshold that can be typed back in, and then flags the same rows.

    Given the nearest score that it leaves unflagged, it is the shortest such number.
    """
    value = float(threshold)
    if not math.isfinite(value):
        return str(value)
    if next_score is not None and float(next_score) > value:  # the lower scores are flagged
        turned = threshold_text(-value, -float(next_score))
        return turned[1:] if turned[0] == "-" else turned if turned == "0" else f"-{turned}"
    with localcontext(Context()):  # whatever precision the caller has set
        exact = Decimal(repr(value + 0.0)).normalize()
        found = [exact]
        floor = math.inf if next_score is None else float(next_score)
        for digits in range(len(exact.as_tuple().digits) - 1, 0, -1):
            lower = exact.quantize(Decimal(1).scaleb(exact.adjusted() + 1 - digits), ROUND_FLOOR)
            if float(lower) <= floor:
                break
            found.append(lower.normalize())
        texts = (f"{x:f}" if -8 < x.adjusted() < _MOST_DIGITS else f"{x:e}" for x in found)
        return min(texts, key=len)

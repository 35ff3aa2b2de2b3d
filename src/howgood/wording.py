"""How numbers and users' text are written in sentences and tables."""

import math
import unicodedata
from collections.abc import Sequence

from msgspec.structs import replace

from howgood.records import Estimate, Gain

_UNPRINTABLE = {"Cc", "Cs", "Zl", "Zp"}
_DIRECTION_MARKS = set("\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def printable(text: str) -> str:
    """Spell out control characters, so that a label cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(
        char.encode("unicode_escape").decode()
        if unicodedata.category(char) in _UNPRINTABLE or char in _DIRECTION_MARKS
        else char
        for char in text
    )


def quoted(text: str, limit: int = 60) -> str:
    """A label or a column's name as it stands in a sentence."""
    shown = text if len(text) <= limit else text[: limit - 3] + "..."
    return f"'{printable(shown)}'"


def option(keyword: str) -> str:
    """A keyword as the command line spells it."""
    return "--" + keyword.replace("_", "-")


def whole(count: float) -> str:
    return f"{round(count):,}"


def plural(count: float, noun: str, nouns: str = "") -> str:
    """'1 row', '1,200 rows'."""
    return f"{whole(count)} {noun if round(count) == 1 else nouns or noun + 's'}"


def listed(items: Sequence[str], most: int = 5) -> str:
    """'a, b and c', or 'a, b and 7 more'."""
    shown = [*items[:most], f"{len(items) - most:,} more"] if len(items) > most else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def percent(share: float, decimals: int = 0) -> str:
    """A share as a percentage, never rounded to 0% or 100% unless it is that."""
    while decimals < 10 and share not in (0, 1) and round(100 * share, decimals) in (0, 100):
        decimals += 1
    return f"{100 * share:,.{decimals}f}%"


def _magnitude(value: float) -> int:
    return math.floor(math.log10(abs(value)))


def number(value: float, decimals: int | None = None) -> str:
    """A number to the given decimals (negative: tens, hundreds), or to three or more digits."""
    if value and not 1e-6 <= abs(value) < 1e15:
        digits = 3
        if decimals is not None and math.isfinite(value):
            digits = min(max(decimals + 1 + _magnitude(value), 3), 12)
        return f"{value:.{digits}g}"
    if decimals is None:
        digits = max(0, 2 - _magnitude(value)) if value else 0
        text = f"{value:,.{digits}f}"
        return text.rstrip("0").rstrip(".") if digits else text
    return f"{round(value, decimals) + 0.0:,.{max(decimals, 0)}f}"


def threshold_text(threshold: float | str) -> str:
    """A threshold in full: typed back in, it flags the same rows."""
    return repr(float(threshold)).removesuffix(".0")


def _noise(decimals: int) -> float:
    """Beside figures with these decimals, less than this is rounding error."""
    return 10.0 ** -(decimals + 9)


def _places(value: float, decimals: int) -> int:
    """A wide interval must not round a value to nothing, or up to a perfect 1."""
    if abs(value) <= _noise(decimals):
        return decimals
    places = max(decimals, 1 - _magnitude(value))
    if abs(value) < 10.0**-decimals:
        places = min(places, decimals + 1)
    while not round(value, places) or (0 < value < 1 and round(value, places) == 1):
        places += 1
    return places


def decimals_for(estimate: Estimate, *, share: bool) -> int | None:
    """The last decimal that an interval leaves meaningful.

    Digits are added where rounding would hide which side of the baseline a figure is on.
    """
    low, high, mark = estimate.low, estimate.high, estimate.baseline
    decimals = 2 if share else None
    # An interval narrower than this is rounding error.
    if low is not None and high is not None and 1e-9 * abs(high) < high - low < math.inf:
        decimals = max(-math.floor(math.log10((high - low) / 3)), 2 if share else -400)
    if mark is None or (decimals is None and not mark):
        return min(decimals, 6) if share and decimals else decimals

    def rounded(value: float, places: int) -> float:
        return round(value, places if share else _places(value, places))

    places = usual = 2 - _magnitude(mark) if decimals is None else decimals
    shown = [x for x in (estimate.value, low, high) if x is not None]
    near = [x for x in shown if not math.isclose(x, mark, abs_tol=_noise(usual))]
    while any(rounded(x, places) == rounded(mark, places) for x in near):
        places += 1
    if share:
        return min(places, 6)
    return decimals if places == usual else places


def figures(estimate: Estimate, *, share: bool) -> tuple[str, str, str]:
    """An estimate's value, interval and baseline as text; empty where one is missing."""
    decimals = decimals_for(estimate, share=share)

    def write(value: float | None) -> str:
        if value is None:
            return ""
        if share:
            return percent(value, (decimals or 2) - 2)
        if decimals is None:
            return number(value)
        return number(value * (abs(value) > _noise(decimals)), _places(value, decimals))

    low, high = write(estimate.low), write(estimate.high)
    if not (low and high):
        interval = f"{low} or more" if low else high and f"{high} or less"
    elif share and not low.startswith("-"):
        interval = f"{low.removesuffix('%')}-{high}"
    else:
        interval = f"{low} to {high}"
    return write(estimate.value), interval, write(estimate.baseline)


def side_by_side(first: Estimate, second: Estimate, *, share: bool) -> tuple[str, str]:
    """Two values, each with its own digits unless those would hide which is the larger."""
    ours, theirs = (figures(each, share=share)[0] for each in (first, second))
    a, b = (float(each.replace(",", "").rstrip("%")) for each in (ours, theirs))
    gap = (first.value or 0) - (second.value or 0)
    if (a > b, a < b) == (gap > 0, gap < 0):
        return ours, theirs
    return figures(replace(first, baseline=second.value), share=share)[::2]


def likely(estimate: Estimate, *, share: bool) -> str:
    """'65% (likely 47-79%)'."""
    value, interval, _ = figures(estimate, share=share)
    return f"{value} (likely {interval})" if interval else value


def likely_gap(estimate: Estimate, *, share: bool) -> str:
    """A difference: '3 points (likely 1-5)'."""
    value, interval, _ = figures(estimate, share=share)
    value = value.replace("%", " point" if value.lstrip("-") == "1%" else " points")
    return f"{value} (likely {interval.replace('%', '')})" if interval else value


def gained(gain: Gain, *, share: bool) -> str:
    """'a gain of 3 points (likely 1-5)'."""
    beside_zero = Estimate(gain.value, gain.low, gain.high, baseline=0.0)
    return f"a gain of {likely_gap(beside_zero, share=share)}"


def share_like(estimate: Estimate, value: float) -> tuple[str, str]:
    """A share, with the digits that an estimate's interval allows, and that interval."""
    interval = figures(estimate, share=True)[1]
    shown = percent(value, (decimals_for(estimate, share=True) or 2) - 2)
    return shown, interval and f"likely {interval}"


def bracketed(*parts: str) -> str:
    return f" ({', '.join(filter(None, parts))})" if any(parts) else ""

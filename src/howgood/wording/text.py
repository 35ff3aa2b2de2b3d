"""Users' text, made safe to show and put in order."""

import re
import unicodedata
from collections.abc import Sequence

_UNPRINTABLE = {"Cc", "Cs", "Zl", "Zp"}
_DIRECTION_MARKS = set("\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")

FENCES = "\u200e\u2068", "\u2069\u200e"
"""An isolate, with a left-to-right mark outside it for terminals that know only those."""

_BACKWARDS = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
_INSIDE_A_WORD = r"(?<=\w)['\"](?=\w)"
# A label in quotes, or else a run of right-to-left words with the numbers that are part of it.
# Two spaces part the columns of a terminal's table.
_LABEL = re.compile(
    rf"(?<![^\s(])'(?:[^']|(?<=\w)'(?=\w)){{1,400}}'(?!\w)"
    rf"|(?:(?:^|(?<=  ))\d[\d.:/-]* ?)?{_BACKWARDS}"
    rf"(?:(?:[^\w\s()'\"]|[\d_]| (?! )|{_INSIDE_A_WORD}){{0,40}}?{_BACKWARDS})*"
    r"(?:[ _-]?\d+(?:[.:/-]\d+)*)?"
)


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


def isolated(text: str) -> str:
    """Fence off Arabic and Hebrew, which would otherwise reorder the figures beside them."""

    def fenced(found: re.Match[str]) -> str:
        return found[0].join(FENCES) if re.search(_BACKWARDS, found[0]) else found[0]

    return _LABEL.sub(fenced, text) if re.search(_BACKWARDS, text) else text


def natural(label: str) -> list[tuple[int, str]]:
    """A sort key that puts 'shop 2' before 'shop 10'."""
    parts = re.split(r"([0-9]+)", label.casefold())
    return [(len(x.lstrip("0")), x.lstrip("0")) if i % 2 else (0, x) for i, x in enumerate(parts)]


def quoted(text: str, limit: int = 120) -> str:
    """A label or a column's name as it stands in a sentence."""
    # The middle goes, because long names often differ only in how they end.
    tail = limit // 3
    shown = text if len(text) <= limit else f"{text[: limit - tail - 3]}...{text[-tail:]}"
    return f"'{printable(shown)}'"


def option(keyword: str) -> str:
    """A keyword as the command line spells it."""
    return "--" + keyword.replace("_", "-")


def listed(items: Sequence[str], most: int = 5) -> str:
    """'a, b and c', or 'a, b and 7 more'."""
    shown = [*items[:most], f"{len(items) - most:,} more"] if len(items) > most else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def bracketed(*parts: str) -> str:
    return f" ({', '.join(filter(None, parts))})" if any(parts) else ""


def with_article(word: str) -> str:
    return f"{'an' if word[:1] in 'aeiou' else 'a'} {word}"

"""Find columns by name."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from contextlib import suppress

from howgood.errors import InputError, suggest
from howgood.wording import listed, quoted

USUAL = {
    "truth": ("truth", "actual", "y_true", "label", "target", "obs"),
    "prediction": ("prediction", "predicted", "y_pred", "pred", ".pred", ".pred_class"),
    "score": ("score", "probability", "proba", "y_score"),
}
_CLASS_PREFIX = re.compile(r"(\.?pred|score|prob|proba|probability|p)[_ .](.+)", re.I | re.S)


def fold(text: str) -> str:
    """Text apart from its case, surrounding spaces and Unicode form."""
    if text.isascii():
        return text.strip().lower()
    # Under an ASCII locale, an argument's UTF-8 bytes arrive undecoded.
    with suppress(UnicodeError):
        text = text.encode(errors="surrogateescape").decode()
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold()).strip()


def name_key(name: str) -> str:
    return "_".join(fold(name).split())


def option(role: str) -> str:
    return "--" + role.replace("_", "-")


def split_prefix(name: str) -> tuple[str, str]:
    """Split `prob_cat` into its prefix and its class. A bare name has the prefix ""."""
    match = _CLASS_PREFIX.fullmatch(name.strip())
    return (match[1].lower(), match[2]) if match else ("", name)


def fitting(header: Sequence[str], name: str) -> list[str]:
    """The columns that a name could mean: those spelled exactly so, else apart from case."""
    key = name_key(name)
    return [c for c in header if c == name] or [c for c in header if name_key(c) == key]


def find_column(header: Sequence[str], name: str, role: str = "", place: str = "") -> str:
    """The one column that `name` means, as the header spells it."""
    fits = fitting(header, name)
    inside = f" in {place}" if place else ""
    if not fits:
        purpose = f" for {option(role)}" if role else ""
        raise InputError(
            f"There is no column {quoted(name)}{inside}{purpose}.",
            fix=suggest(name, header) + columns_are(header),
        )
    if len(fits) > 1:
        raise InputError(
            f"The header{inside} has {len(fits)} columns named {quoted(name)}.",
            fix="Rename or remove all but one.",
        )
    return fits[0]


def find_usual(header: Sequence[str], role: str, taken: Collection[str] = ()) -> str | None:
    """The column with one of the role's usual names, if there is one."""
    fits = [c for c in header if name_key(c) in USUAL[role] and c not in taken]
    if len({name_key(c) for c in fits}) > 1 or len(set(fits)) > 1:
        raise InputError(
            f"Columns {listed([quoted(c) for c in fits])} could each be the {role}.",
            fix=f"Name one with {option(role)}.",
        )
    return find_column(header, fits[0]) if fits else None


def columns_are(header: Sequence[str]) -> str:
    named = [quoted(name) for name in header if name]
    if len(header) == 1 and re.search(r"\w\W+\w", header[0]):
        return (
            f"The only column is {named[0]}. If that is several, name the mark between them with "
            "--separator."
        )
    return f"The columns are {listed(named, 12)}." if named else "The table has no named columns."

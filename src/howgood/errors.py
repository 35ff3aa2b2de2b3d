"""The one error that bad input raises."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """The data or the options cannot be used. The message gives the cause, then the fix."""

    def __init__(self, cause: str, fix: str = "") -> None:
        super().__init__(cause, fix)
        self.cause = cause
        self.fix = fix

    def __str__(self) -> str:
        return f"{self.cause} {self.fix}".strip()


def suggest(typed: str, known: Iterable[str]) -> str:
    """Return "Did you mean 'x'? " for the nearest known name, or nothing if none is near."""
    by_folded = {name.casefold(): name for name in known}
    nearest = get_close_matches(typed.casefold(), by_folded, n=1)
    return f"Did you mean {by_folded[nearest[0]]!r}? " if nearest else ""

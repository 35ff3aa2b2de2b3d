"""The options that settle an ambiguous file."""

from dataclasses import dataclass, replace
from typing import Any

from howgood.errors import InputError
from howgood.wording import quoted

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    missing: tuple[str, ...] | None = None
    """The only spellings of a missing value besides an empty cell. None: the usual ones."""
    decimal: str | None = None
    encoding: str | None = None
    separator: str | None = None
    quote: str | None = None
    """'"' where quotes enclose values, whatever lines they span; "none" where they never do."""
    sheet: str | None = None
    date_format: str | None = None
    progress: bool = False
    """Show a long read's progress, if standard error is a terminal."""

    def checked(self) -> "ReadOptions":
        """The options in their plain forms."""
        if self.decimal not in (None, ".", ","):
            raise InputError(
                f"{quoted(str(self.decimal))} is not a decimal mark.",
                fix="Pass --decimal '.' or --decimal ','.",
            )
        if (mark := self.separator) is not None:
            mark = _SEPARATOR_NAMES.get(mark, mark)
            if len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0':
                raise InputError(
                    f"{quoted(mark)} cannot separate columns.",
                    fix="Pass one character as --separator, or the word tab.",
                )
        if self.quote not in (None, '"', "none"):
            raise InputError(
                f"--quote cannot be {quoted(str(self.quote))}.",
                fix="Pass --quote none, or --quote '\"'.",
            )
        missing: Any = self.missing
        if missing is not None:
            spellings = missing if isinstance(missing, list | tuple | set) else [missing]
            missing = tuple(map(str, spellings))
        return replace(self, separator=mark, missing=missing)

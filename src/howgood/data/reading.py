"""The options that settle an ambiguous file."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    missing: tuple[str, ...] | None = None
    """The only spellings of a gap besides an empty cell. None: the usual ones."""
    decimal: str | None = None
    encoding: str | None = None
    separator: str | None = None
    quote: str | None = None
    """'"' where quotes enclose values, whatever lines they span; "none" where they never do."""
    sheet: str | None = None
    date_format: str | None = None
    progress: bool = False
    """Show a long read's progress, if standard error is a terminal."""

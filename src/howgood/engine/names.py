"""Match a label that a user typed, or that another report holds, to those of a report."""

from collections.abc import Collection

from howgood.inputs import fold, value_of


def same_name(typed: str, names: Collection[str]) -> str | None:
    """Exactly; else apart from case and spaces; else as the same number."""
    if typed in names:
        return typed
    for key in (fold, value_of):
        if len(fits := [name for name in names if key(name) == key(typed)]) == 1:
            return fits[0]
    return None

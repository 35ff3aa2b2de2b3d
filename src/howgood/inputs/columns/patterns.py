"""Names with a star, which stand for a column for each tag or class."""

import re
from collections.abc import Iterable, Sequence

from howgood.inputs.columns.names import fitting


def is_pattern(header: Sequence[str], given: object) -> bool:
    return isinstance(given, str) and given.count("*") == 1 and not fitting(header, given)


def matching(header: Sequence[str], pattern: str, others: Iterable[object] = ()) -> dict[str, str]:
    """Columns by what the star stands for. One that `others` name more exactly is theirs."""
    if not is_pattern(header, pattern):
        return {}
    taken: set[str] = set()
    for other in others:
        if isinstance(other, str) and not is_pattern(header, other):
            taken.update(fitting(header, other))
        elif isinstance(other, str) and len(other) > len(pattern):
            taken.update(matching(header, other).values())
    sides = (r"[_\s]".join(map(re.escape, re.split("[_ ]", side))) for side in pattern.split("*"))
    fits = re.compile("(.+)".join(sides), re.I | re.S)
    found = ((fits.fullmatch(column.strip()), column) for column in header if column not in taken)
    return {match[1]: column for match, column in found if match}

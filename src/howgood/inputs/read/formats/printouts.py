"""What is printed around a table: a rule under the header, a count of the rows, or a fence."""

import re
from collections.abc import Sequence

from howgood.errors import InputError

_COUNT = re.compile(rb"\((\d{1,18}) rows?(?:\(s\))?(?: affected)?\)|(\d{1,18}) rows? selected\.")
END_BYTES = 512


def is_rule(line: str, separator: str, header: Sequence[str] = ()) -> bool:
    """Whether a line underlines the header. A dash in each cell may be a missing value."""
    if "-" not in line or line.strip("-+ \r\n" + separator):
        return False
    return "---" in line or 0 < sum(len(name.strip()) for name in header) <= line.count("-")


def stated_count(line: bytes) -> int | None:
    """The number in a line such as "(40 rows)"."""
    match = _COUNT.fullmatch(line.strip())
    return int(match[1] or match[2]) if match else None


def split_footer(block: bytes) -> tuple[bytes, int | None]:
    """The block without a count of rows on its last line, and that count."""
    end = block[-END_BYTES:]
    text = end.rstrip()
    start = max(text.rfind(b"\n"), text.rfind(b"\r")) + 1
    count = stated_count(text[start:])
    return (block if count is None else block[: len(block) - len(end) + start]), count


def refuse_fence(line: bytes, file: str, place: str) -> None:
    if re.fullmatch(rb"\s*(```+|~~~+) ?\w*\s*", line):
        raise InputError(
            f"In {file}, {place} is a Markdown code fence, and not a row of the table.",
            fix="Remove the fences, and any text outside them.",
        ) from None

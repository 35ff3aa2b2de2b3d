"""Find a delimited file's header line, and the mark between its columns."""

import re
from collections import Counter
from collections.abc import Collection

from howgood.errors import InputError
from howgood.inputs.read.formats.files import File
from howgood.inputs.read.formats.printouts import is_rule, stated_count
from howgood.inputs.read.formats.rows import find_header, header_fit

_QUOTED = re.compile(r'"[^"]*"')


def header_line(
    lines: list[str], wanted: Collection[str], separator: str | None
) -> tuple[int | None, str]:
    """The header's position, and the marks that may part its names."""

    def split(marks: str) -> list[list[str]]:
        pattern = f"[{re.escape(marks)}]"
        return [[c.strip().strip('"') for c in re.split(pattern, line)] for line in lines]

    marks = separator or ",;\t|"
    rows = split(marks)
    if not separator and not any(header_fit(row, wanted) for row in rows):
        spaced = [[c.strip('"') or c for c in re.findall(r'"[^"]*"|\S+', line)] for line in lines]
        at = find_header(spaced, wanted)
        if at is not None and len(spaced[at]) > 1:
            # Spaces are offered where they part known names, or where no usual mark is in use.
            bare = [set(marks).intersection(_QUOTED.sub("", line)) for line in lines]
            if not any(bare) or (not bare[at] and header_fit(spaced[at], wanted) > 1):
                return at, " "
    at = find_header(rows, wanted)
    if at is not None and header_fit(rows[at], wanted) > 1:
        return at, marks
    # The header is told by its width, to which decimal commas and marks in text must not add.
    lines = [_QUOTED.sub(lambda text: re.sub(r"[,;\t|]", " ", text[0]), line) for line in lines]
    return find_header(split(max(reversed(marks), key=lambda m: _steady(lines, m))), wanted), marks


def _steady(lines: list[str], mark: str) -> int:
    """The most lines that have this mark equally often."""
    counts = Counter(line.count(mark) for line in lines if mark in line)
    return max(counts.values(), default=0)


def find_separator(file: File, lines: list[str], marks: str) -> str:
    import clevercsv

    possible = [mark for mark in marks if mark in lines[0]]
    rows = [r for r in lines[:30] if not is_rule(r, marks) and stated_count(r.encode()) is None]
    sample = "".join(row.rstrip("\r\n")[:2000] + "\n" for row in rows if row.strip())
    try:
        found = clevercsv.Detector().detect(sample.replace("\0", ""), delimiters=possible or [","])
    except clevercsv.Error:
        found = None
    if found is not None and found.delimiter in possible:
        return str(found.delimiter)
    if len(possible) == 1 and all(possible[0] in row for row in sample.splitlines()):
        return possible[0]
    if possible:
        raise InputError(
            f"It is unclear what separates the columns of {file.shown}.",
            fix="Name it with --separator, as in --separator ';'.",
        )
    return ","

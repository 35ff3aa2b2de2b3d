"""Tell the header from the title above it, and find the mark between its names."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from howgood.errors import InputError
from howgood.inputs.columns.names import name_key
from howgood.inputs.parse.numbers import NUMBER_LIKE
from howgood.inputs.read.formats.files import File
from howgood.inputs.read.formats.printouts import is_rule, stated_count

_QUOTED = re.compile(r'"[^"]*"')


def header_fit(cells: Sequence[str], wanted: Collection[str]) -> int:
    """How many of the wanted names, given as their `name_key`, a row holds."""
    return len({name_key(cell) for cell in cells if len(cell) < 1000}.intersection(wanted))


def find_header(rows: Sequence[Sequence[str]], wanted: Collection[str]) -> int | None:
    """The row with the most wanted names; with none, the first full one. None if all are blank."""
    widths = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(widths):
        return None
    least = min(max(widths), 2)
    fits = [header_fit(row, wanted) if widths[i] >= least else 0 for i, row in enumerate(rows)]
    words = 0
    for i, row in enumerate(rows if max(fits) == 1 else ()):
        if not any(NUMBER_LIKE.fullmatch(cell.strip()) for cell in row):
            words = max(words, widths[i])
        elif widths[i] <= words:
            fits[i] = 0  # among numbers, below as wide a row of words, "target" is just a value
    if most := max(fits):
        # A line such as "target, churn" above the table is narrower than the header.
        tied = [i for i, fit in enumerate(fits) if fit == most]
        return next((i for i in tied if 2 * widths[i] > max(widths[j] for j in tied)), tied[0])
    usual = sorted(w for w in widths if w)[sum(map(bool, widths)) // 2]
    return next(i for i, width in enumerate(widths) if width >= max(usual - 1, min(usual, 2)))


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

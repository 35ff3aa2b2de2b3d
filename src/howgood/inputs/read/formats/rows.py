"""Tell the header from the title above it, and a totals row from the data."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from howgood.errors import InputError
from howgood.inputs.arrow import strings
from howgood.inputs.columns.names import name_key
from howgood.inputs.parse.labels import fold
from howgood.inputs.parse.numbers import parse_numbers
from howgood.wording import quoted

_TOTAL = re.compile(
    r"(grand |sub-?|overall )?totals?( général| general)?|sum|summe|gesamt(summe|ergebnis)?"
    r"|totaa?le?|suma|somme|итого|合计|合計"
)
_AVERAGE = re.compile(r"average|avg|mean|median|overall|all|mittelwert|moyenne")
NUMBER_LIKE = re.compile(r"\W{0,3}\d[\d\W]*")


def header_fit(cells: Sequence[str], wanted: Collection[str]) -> int:
    """How many of the wanted names, given as their `name_key`, a row holds."""
    return len({name_key(cell) for cell in cells if len(cell) < 1000}.intersection(wanted))


def find_header(rows: Sequence[Sequence[str]], wanted: Collection[str]) -> int | None:
    """The row with the most wanted names; with none, the first full one. None if all are blank."""
    widths = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(widths):
        return None
    fits = [
        header_fit(row, wanted) if w > 1 or max(widths) == 1 else 0
        for row, w in zip(rows, widths, strict=True)
    ]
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


def find_totals(rows: Sequence[Sequence[str]]) -> tuple[int, str] | None:
    """Among a table's last rows, the position of one that sums up the others, and its label."""
    for index in range(max(len(rows) - 3, 1), len(rows)):
        if label := _totals_label(rows[index], rows[:index], first=False):
            return index, label
    return None


def leading_totals(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str | None:
    """The label of a first row that sums up those below it."""
    label = _totals_label(rows[0], rows[1:], first=True) if len(rows) > 2 else None
    # In a cost matrix, each row is named after a column.
    return None if label and fold(label) in map(fold, header[1:]) else label


def _totals_label(row: Sequence[str], rest: Sequence[Sequence[str]], *, first: bool) -> str | None:
    if not any(NUMBER_LIKE.fullmatch(cell.strip()) for cell in row):
        return None
    for i, cell in enumerate(row):
        word = fold(cell).rstrip(":. ")
        total = _TOTAL.fullmatch(word)
        if not (total or _AVERAGE.fullmatch(word)):
            continue
        holes = any(
            not own.strip() and 2 * sum(bool(c.strip()) for c in _column(rest, j)) > len(rest)
            for j, own in enumerate(row)
        )
        # "Total" may be a class of damage and "average" a rating, so the word is not enough.
        others = [fold(other) for other in _column(rest, i) if other.strip()]
        out_of_place = bool(others) and all(NUMBER_LIKE.fullmatch(other) for other in others)
        leads = not any(before.strip() for before in row[:i])
        unique = word not in others
        if leads and (out_of_place or (unique and (holes or (total and _sums(row, rest, first))))):
            return cell.strip()
        if total and unique and holes:
            return cell.strip()
    return None


def _column(rows: Sequence[Sequence[str]], index: int) -> list[str]:
    return [row[index] if index < len(row) else "" for row in rows]


def _sums(row: Sequence[str], rest: Sequence[Sequence[str]], first: bool) -> bool:
    """Whether a number in this row is larger than any in the rest, as a sum would be."""
    for i in range(len(row)):
        values = parse_numbers(strings(_column([*rest, row], i)), None)[0]
        own, others = abs(values[-1]), values[:-1][np.isfinite(values[:-1])]
        # The first row of a sorted table is the largest too, but falls short of the sum.
        enough = not first or own >= 0.99 * abs(others.sum())
        if len(others) and own > np.abs(others).max() and enough:
            return True
    return False


def totals_error(place: str, label: str) -> InputError:
    return InputError(
        f"There is a totals row at {place} ({quoted(label)}), which would be counted as a case.",
        fix="Remove that row.",
    )

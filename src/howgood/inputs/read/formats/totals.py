"""Tell a totals row from the data."""

import re
from collections.abc import Sequence

import numpy as np

from howgood.errors import InputError
from howgood.inputs.arrow import strings
from howgood.inputs.parse.labels import fold
from howgood.inputs.parse.numbers import NUMBER_LIKE, parse_numbers
from howgood.wording import quoted

_TOTAL = re.compile(
    r"(grand |sub-?|overall )?totals?( général| general)?|sum|summe|gesamt(summe|ergebnis)?"
    r"|totaa?le?|suma|somme|итого|合计|合計"
)
_AVERAGE = re.compile(r"average|avg|mean|median|overall|all|mittelwert|moyenne")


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

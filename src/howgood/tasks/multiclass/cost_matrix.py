"""The cost of each pair of true and predicted class, matched to the classes by name."""

import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np

from howgood.data.blocks import Array
from howgood.data.rows import ReadOptions, Setup
from howgood.errors import InputError
from howgood.inputs import fold, read_table, value_of
from howgood.wording import quoted

_SHAPE = (
    "Give a row for each true class, named in the first column, and a column for each predicted "
    "class; in Python, also {truth: {prediction: cost}}."
)
_ROLE_WORD = re.compile(
    r"(?P<prediction>pred|guess|forecast|decision|decided|assigned|classified|y_?hat|output)"
    r"|(?P<truth>tru(e|th)|actual|real|obs|gold|reference|target)"
)
_OF_COLUMNS = re.compile(r"\w+\s*(→|->|\(col)")

_Rows: TypeAlias = list[tuple[Any, list[tuple[Any, Any]]]]


def read_cost_matrix(given: Any, setup: Setup) -> Array:
    """A row for each true class. A right answer is free unless stated; a mistake needs a cost."""
    # The options that settle the predictions' file need not suit a matrix that is clear as it is.
    asked = setup.reading
    settled = ReadOptions(decimal=asked.decimal, encoding=asked.encoding, separator=asked.separator)
    if settled != ReadOptions():
        with suppress(InputError):
            return _costs(_as_rows(given, ReadOptions()), setup.classes)
    return _costs(_as_rows(given, settled), setup.classes)


def _costs(rows: _Rows, classes: tuple[str, ...]) -> Array:
    costs = {}
    for truth, row in _matched(rows, classes, "row").items():
        for guess, cost in _matched(row, classes, "column").items():
            if not isinstance(cost, int | float) and not hasattr(cost, "__float__"):
                raise InputError(f"The cost matrix holds {cost!r}, not a number.", fix=_SHAPE)
            if not math.isnan(cost):
                costs[truth, guess] = float(cost)
    for truth in classes:
        costs.setdefault((truth, truth), 0.0)
        for guess in classes:
            if not math.isfinite(costs.get((truth, guess), math.nan)):
                raise InputError(
                    f"The cost matrix has no cost for taking {quoted(truth)} for {quoted(guess)}.",
                    fix=_SHAPE,
                )
    return np.array([[costs[truth, guess] for guess in classes] for truth in classes])


def _refuse_turned(rows: Any, columns: Any = None) -> None:
    """The titles may say that the rows are the predictions. In a corner, the rows' comes first."""
    for title, misplaced in ((rows, "prediction"), (columns, "truth")):
        said = _ROLE_WORD.search(_OF_COLUMNS.sub("", fold(str(title or ""))))
        if said and said.lastgroup == misplaced:
            raise InputError(
                f"The cost matrix has the title {quoted(str(title))}, so its rows seem to be the "
                "predicted classes, and its columns the true ones.",
                fix="Transpose it, so that each row is a true class and each column a predicted "
                "one, and put 'truth' in its corner.",
            )


def _as_rows(given: Any, reading: ReadOptions) -> _Rows:
    if hasattr(given, "iloc") and given.shape[0] == given.shape[1]:  # pandas, named by its index
        _refuse_turned(given.index.name, given.columns.name)
        return [(truth, list(row.items())) for truth, row in given.iterrows()]
    if isinstance(given, Mapping) and all(isinstance(row, Mapping) for row in given.values()):
        return [(truth, list(row.items())) for truth, row in given.items()]
    if isinstance(given, Mapping) and not all(isinstance(name, str) for name in given):
        raise InputError("The cost matrix is a mapping of another shape.", fix=_SHAPE)
    table = read_table(given, reading)
    _refuse_turned(next(iter(table.data.column_names), None))
    guesses = table.data.column_names[1:]
    columns = [table.numbers(guess).tolist() for guess in guesses]
    return [
        (truth, [(guess, column[i]) for guess, column in zip(guesses, columns, strict=True)])
        for i, truth in enumerate(table.data.column(0).to_pylist())
    ]


def _matched(
    named: Iterable[tuple[Any, Any]], classes: tuple[str, ...], kind: str
) -> dict[str, Any]:
    by_value = all(not isinstance(value_of(label), str) for label in classes)
    identity = value_of if by_value else fold
    known, found = {identity(label): label for label in classes}, {}
    for name, item in named:
        if (label := known.get(identity(str(name)))) in found:
            raise InputError(
                f"The cost matrix has two {kind}s for {quoted(str(name))}.", fix=_SHAPE
            )
        if label is not None:
            found[label] = item
    return found

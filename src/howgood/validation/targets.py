"""Find the truth, and tell from it alone whether it holds classes or quantities."""

from typing import Any

import numpy as np

from howgood.data.reading import ReadOptions
from howgood.errors import InputError, suggest
from howgood.inputs import Table, read_table
from howgood.inputs.columns.names import find_usual
from howgood.inputs.columns.roles import TASKS
from howgood.records import Task
from howgood.validation.features import read_feature
from howgood.wording import quoted

_SURELY_CLASSES = 10
_MAYBE_CLASSES = 20


def truth_column(table: Table, given: Any) -> tuple[Table, str] | None:
    """The truth as a column of a table: this one, or one made for an array."""
    if given is None:
        name = find_usual(table.data.column_names, "truth")
        return None if name is None else (table, name)
    return column_for(table, given, "truth")


def column_for(table: Table, given: Any, role: str) -> tuple[Table, str]:
    if isinstance(given, str):
        return table, table.find(given, role)
    own = read_table({role: given}, ReadOptions(date_format=table.reading.date_format))
    if own.data.num_rows != table.data.num_rows:
        raise InputError(
            f"The table has {table.data.num_rows:,} rows, but {role} has {own.data.num_rows:,}.",
            fix="Pass one value for each row.",
        )
    return own, role


def task_of(table: Table, name: str, asked: str | None) -> Task | None:
    """None where whole numbers could as well be codes as amounts."""
    if asked is not None:
        if asked not in TASKS:
            raise InputError(
                f"There is no task {quoted(str(asked))}.",
                fix=f"{suggest(str(asked), TASKS)}The tasks are {', '.join(TASKS)}.",
            )
        return asked  # type: ignore[return-value]
    truth = read_feature(table, name, strict=False)
    if truth.kind == "text":
        if truth.distinct > _MAYBE_CLASSES and truth.numerals().of_rows > 0.5:
            return "regression"  # reading it as numbers will name the stray word
        return "multiclass" if len(table.labels(name)[1]) > 2 else "binary"
    values, counts = np.unique(truth.values[~np.isnan(truth.values)], return_counts=True)
    if not truth.is_whole:
        return "regression"
    if len(values) <= 2:
        return "binary"
    if len(values) > counts.sum() / 2:
        return "regression"
    if len(values) <= _SURELY_CLASSES:
        return "multiclass"
    numbered = values[0] in (0, 1) and np.ptp(values) + 1 == len(values)
    even = counts.min() >= 5 and counts.max() <= 2 * counts.min()
    return None if len(values) <= _MAYBE_CLASSES or (numbered and even) else "regression"

"""Find the truth, and tell from it alone whether it holds classes or amounts."""

from typing import Any

import numpy as np

from howgood.data.rows import MANY_CLASSES, SOME_AMOUNTS, TWO_CLASSES, ReadOptions, Target
from howgood.errors import InputError
from howgood.inputs import Table, read_table
from howgood.inputs.columns.names import find_usual
from howgood.inputs.columns.series import beside_ds
from howgood.validation.features import read_feature

_SURELY_CLASSES = 10
_MAYBE_CLASSES = 20


def truth_column(table: Table, given: Any) -> tuple[Table, str] | None:
    """The truth as a column of a table: this one, or one made for an array."""
    if given is None:
        name = find_usual(table.data.column_names, "truth") or beside_ds(table.data.column_names)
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


def target_of(table: Table, name: str, asked: Target | None) -> Target | None:
    """None where whole numbers could as well be codes as amounts."""
    if asked and not asked.is_single:
        raise InputError(
            f"Rows are split, and models fitted, only for one class or amount in each row, so "
            f"--task cannot be {asked.task}.",
            fix="Make the predictions yourself, and pass them to `howgood evaluate`.",
        )
    if asked:
        return asked
    truth = read_feature(table, name, strict=False)
    if truth.kind == "text":
        if truth.distinct > _MAYBE_CLASSES and truth.numerals().of_rows > 0.5:
            return SOME_AMOUNTS  # reading it as numbers will name the stray word
        return MANY_CLASSES if len(table.labels(name)[1]) > 2 else TWO_CLASSES
    values, counts = np.unique(truth.values[~np.isnan(truth.values)], return_counts=True)
    if not truth.is_whole:
        return SOME_AMOUNTS
    if len(values) <= 2:
        return TWO_CLASSES
    if len(values) > counts.sum() / 2:
        return SOME_AMOUNTS
    if len(values) <= _SURELY_CLASSES:
        return MANY_CLASSES
    numbered = values[0] in (0, 1) and np.ptp(values) + 1 == len(values)
    even = counts.min() >= 5 and counts.max() <= 2 * counts.min()
    return None if len(values) <= _MAYBE_CLASSES or (numbered and even) else SOME_AMOUNTS

"""Dates written as whole numbers, such as 20200321. They sort well, but do not subtract."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from howgood.data.blocks import Array

FORMAT = "%Y%m%d"


def are_day_numbers(values: Array) -> bool:
    found = np.unique(values)
    if not len(found) or not ((found >= 17e6) & (found < 22e6) & (found == found.round())).all():
        return False
    texts = found.astype(np.int64).astype(str)
    return bool(pd.to_datetime(texts, format=FORMAT, errors="coerce").notna().all())


def for_reader(column: Any, date_format: str | None) -> Any:
    """Day numbers as text if their format was given, since the reader applies it only to text."""
    if date_format != FORMAT:
        return column
    values = np.asarray(column)
    if values.dtype.kind not in "iuf" or not are_day_numbers(values):
        return column
    return pa.array(values.astype(np.int64)).cast(pa.string())

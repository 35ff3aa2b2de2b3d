"""Refuse a file that would not fit in memory, before the system kills the process for it."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from howgood.errors import InputError
from howgood.inputs import Request, describe_files, estimate_rows
from howgood.inputs.collapse import only_labels
from howgood.inputs.limits import MAX_CLASSES
from howgood.inputs.sources import list_parts, paths_in

_SURELY_FITS = 1 << 22
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def available_bytes() -> int:
    import psutil

    limits = [int(psutil.virtual_memory().available)]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # no such file, or "max"
            limits.append(int(Path(path).read_text()) - psutil.Process().memory_info().rss)
    return min(limits)


def refuse_if_too_large(data: Any, request: Request) -> None:
    names = [name for path in paths_in(data) or () for name, _ in list_parts(path)]
    if not all(map(os.path.isfile, names)) or sum(map(os.path.getsize, names)) < _SURELY_FITS:
        return
    rows, available = estimate_rows(data, request.reading), available_bytes()
    if rows * 16 * MAX_CLASSES < available:
        return
    try:
        files, layout = describe_files(data, request)
    except InputError:  # a join, or a fault that reading will report: assume a few columns
        columns, models = 4, 1
    else:
        values = [value for name in layout.columns for value in files.sample(name)]
        if only_labels(layout) and len(set(values)) < len(values) / 4:
            return  # labels alone are counted as they stream past
        columns, models = len(layout.fields), len(layout.models)
    # Eight bytes for each column, and the sorted copies: more where an order must be kept.
    with_order = models > 1 or columns > 2
    needed = rows * (8 * columns + models * (56 if with_order else 16))
    if needed > available:
        raise InputError(
            f"About {rows:,} rows need roughly {needed / 1e9:.1f} GB of memory, and "
            f"{available / 1e9:.1f} GB is free.",
            fix="Add --scheduler local to work through them in parts, spilling to disk.",
        )

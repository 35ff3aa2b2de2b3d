"""Refuse rows that would not fit in memory, before the system kills the process for them."""

from contextlib import suppress

from howgood.errors import InputError
from howgood.inputs.layout import Layout
from howgood.threads import CONTROL_GROUPS

LEAST_ROW_BYTES = 32
"""What a truth and one score need, with their sorted copies."""
_SURELY_FITS = 1 << 24


def available_bytes() -> int:
    import psutil

    limits = [int(psutil.virtual_memory().available)]
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):  # no such file, or "max"
            limit = int((CONTROL_GROUPS / name).read_text())
            limits.append(limit - psutil.Process().memory_info().rss)
    return min(limits)


def fits(needed: float) -> bool:
    return needed < _SURELY_FITS or needed <= available_bytes()


def bytes_per_row(layout: Layout) -> int:
    """Eight bytes for each column, and the sorted copies: more where an order must be kept."""
    columns, models = len(layout.fields), len(layout.models)
    return 8 * columns + models * (56 if models > 1 or columns > 2 else 16)


def require_room(rows: int, each: int, fix: str) -> None:
    if not fits(rows * each):
        raise InputError(
            f"About {rows:,} rows need roughly {rows * each / 1e9:.1f} GB of memory, and "
            f"{available_bytes() / 1e9:.1f} GB is free.",
            fix,
        )

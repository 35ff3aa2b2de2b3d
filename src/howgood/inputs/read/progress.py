"""Show a long read's progress on a terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

PATIENCE = 1.0
"""Seconds before a bar is worth showing."""


@contextmanager
def reading_progress(wanted: bool, total: int) -> Iterator[Callable[[int], None]]:
    """Give a function to call with the bytes read so far."""
    wanted = wanted and sys.stderr is not None and sys.stderr.isatty()
    started = time.monotonic()
    bar: Any = None

    def update(done: int) -> None:
        nonlocal bar
        if bar is None and wanted and time.monotonic() - started >= PATIENCE:
            from rich.console import Console
            from rich.progress import Progress

            bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            stack.enter_context(bar)
            bar.add_task("Reading", total=total)
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done)

    with ExitStack() as stack:
        yield update

"""Paths as users type them."""

import os
from pathlib import Path
from typing import TypeAlias

PathLike: TypeAlias = str | os.PathLike[str]


def located(typed: PathLike) -> Path:
    """The path that is meant: `~` is the home folder, unless a file has that very name."""
    return Path(typed if os.path.lexists(typed) else os.path.expanduser(typed))

"""Where an output may go, and who may read it."""

import os
import stat
import sys
from collections.abc import Iterable
from pathlib import Path

from howgood.errors import InputError
from howgood.paths import PathLike, located
from howgood.wording import quoted


def _stored(source: PathLike) -> os.stat_result | None:
    """The file or folder behind an input, which standard input may have too."""
    try:
        found = os.fstat(sys.stdin.fileno()) if source == "-" else located(source).stat()
    except (OSError, ValueError, AttributeError):  # no such file, or no standard input
        return None
    return found if stat.S_ISREG(found.st_mode) or stat.S_ISDIR(found.st_mode) else None


def check_destinations(outputs: Iterable[PathLike], inputs: Iterable[PathLike]) -> None:
    """Refuse, before any work is done, outputs that cannot or must not be written."""
    seen: dict[Path, PathLike] = {}
    for output in outputs:
        place, name = Path(os.path.realpath(located(output))), quoted(os.fspath(output), 200)
        if place in seen:
            raise InputError(f"Two outputs are named {name}.", fix="Name them apart.")
        if os.path.isdir(place):
            raise InputError(f"{name} is a folder.", fix="Give a file's name.")
        if not os.path.isdir(place.parent):
            raise InputError(
                f"The folder {quoted(str(Path(output).parent), 200)} does not exist.",
                fix="Create it, or write somewhere else.",
            )
        seen[place] = output
    stored = [(source, found) for source in inputs if (found := _stored(source))]
    for place, output in seen.items():
        around = [*filter(None, map(_stored, (place, *place.parents)))]
        for source, found in stored:
            if any(os.path.samestat(found, each) for each in around):
                what = "standard input" if source == "-" else quoted(os.fspath(source), 200)
                raise InputError(
                    f"{quoted(os.fspath(output), 200)} would be written over or into the input, "
                    f"{what}.",
                    fix="Choose another name for the output.",
                )


def widest_mode(inputs: Iterable[PathLike]) -> int:
    """Permissions that give others no access which one of the inputs denies them."""
    mode = 0o777
    for found in filter(None, map(_stored, inputs)):
        mode &= found.st_mode | 0o700
    return mode

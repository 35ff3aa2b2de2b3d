"""Write files whole or not at all, and never over an input."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from howgood.errors import InputError


def check_destinations(outputs: Iterable[str | os.PathLike[str]], inputs: Iterable[Path]) -> None:
    """Refuse, before any work is done, outputs that cannot or must not be written."""
    sources = [path for path in inputs if path.exists()]
    seen: set[Path] = set()
    for output in map(Path, outputs):
        place = output.resolve()
        for source in sources:
            if (place.exists() and place.samefile(source)) or source.resolve() in place.parents:
                raise InputError(
                    f"{str(output)!r} would be written over or into the input {str(source)!r}.",
                    fix="Choose another name for the output.",
                )
        if place in seen:
            raise InputError(f"Two outputs are named {str(output)!r}.", fix="Name them apart.")
        if place.is_dir():
            raise InputError(f"{str(output)!r} is a folder.", fix="Give a file's name.")
        if not place.parent.is_dir():
            raise InputError(
                f"The folder {str(output.parent)!r} does not exist.",
                fix="Create it, or write somewhere else.",
            )
        seen.add(place)


@contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a draft's path. The draft takes the place of `path` only if the block succeeds."""
    target = Path(path).resolve()
    draft = target.with_name(f".{secrets.token_hex(4)}-{target.name}")
    try:
        yield draft
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise InputError(
            f"Could not write {os.fspath(path)!r}: {error.strerror or error}.",
            fix="Check that the folder exists, may be written to and has space.",
        ) from error
    finally:
        draft.unlink(missing_ok=True)


def spreadsheet_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    risky = text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(("=", "+", "-", "@"))
    is_number = text.removeprefix("-").replace(".", "", 1).isdecimal()
    return f"'{text}" if risky and not is_number else text

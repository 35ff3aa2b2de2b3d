"""Results go to standard output, errors to standard error, and gates to the exit status."""

import os
import shutil
import sys
from typing import TextIO

from howgood.api.results import Application, Comparison, Report
from howgood.errors import InputError
from howgood.wording import printable

DONE, FAILED, BAD_INPUT, INCONCLUSIVE, INTERNAL_ERROR = 0, 1, 2, 3, 4


def write(content: str | bytes) -> None:
    """Print bytes as they are, or text with whatever the terminal's encoding lacks spelled out."""
    try:
        if isinstance(content, bytes):
            sys.stdout.flush()
            sys.stdout.buffer.write(content)
        else:
            encoding = sys.stdout.encoding or "utf-8"
            sys.stdout.write(content.encode(encoding, "backslashreplace").decode(encoding))
        sys.stdout.flush()
    except OSError as error:
        _abandon(sys.stdout)
        if isinstance(error, BrokenPipeError):
            raise
        raise InputError(
            f"Could not write to standard output: {error.strerror}.",
            fix="Check that the file that it goes to has space.",
        ) from None


def complain(cause: str, fix: str) -> None:
    message = f"howgood: {printable(cause)}\n{printable(fix)}"
    try:
        print(message.rstrip(), file=sys.stderr, flush=True)
    except OSError:
        _abandon(sys.stderr)


def _abandon(stream: TextIO) -> None:
    """Python tries a failed write again as it exits, and would then change the exit status."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def show(result: Report | Comparison | Application, *, json: bool, everything: bool) -> int:
    """Print a result, and return the exit status that its requirements call for."""
    if json:
        write(result.to_json().encode())
    else:
        from howgood.render.terminal import as_text

        terminal = sys.stdout.isatty()
        colour = terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        width = min(shutil.get_terminal_size().columns, 100) if terminal else 80
        write(as_text(result, everything=everything, width=max(width, 40), colour=colour))
    statuses = {requirement.status for requirement in result.requirements}
    return FAILED if "failed" in statuses else INCONCLUSIVE if "inconclusive" in statuses else DONE

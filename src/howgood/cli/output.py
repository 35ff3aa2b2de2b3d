"""Results go to standard output, errors to standard error, and gates to the exit status."""

import os
import shutil
import sys

from howgood.results import Comparison, Report
from howgood.wording import printable

DONE, FAILED, BAD_INPUT, INCONCLUSIVE = 0, 1, 2, 3


def write(text: str) -> None:
    """Print text, spelling out whatever the terminal's encoding lacks."""
    encoding = sys.stdout.encoding or "utf-8"
    sys.stdout.write(text.encode(encoding, "backslashreplace").decode(encoding))


def complain(cause: str, fix: str) -> None:
    print(f"howgood: {printable(cause)}\n{printable(fix)}".rstrip(), file=sys.stderr)


def show(result: Report | Comparison, *, json: bool, everything: bool) -> int:
    """Print a result, and return the exit status that its requirements call for."""
    if json:
        sys.stdout.flush()
        sys.stdout.buffer.write(result.to_json().encode())
    else:
        from howgood.render.terminal import as_text

        terminal = sys.stdout.isatty()
        colour = terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        width = min(shutil.get_terminal_size().columns, 100) if terminal else 80
        write(as_text(result, everything=everything, width=max(width, 40), colour=colour))
    statuses = {requirement.status for requirement in result.requirements}
    return FAILED if "failed" in statuses else INCONCLUSIVE if "inconclusive" in statuses else DONE

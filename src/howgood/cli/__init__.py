"""The `howgood` command."""

import traceback
from collections.abc import Sequence
from pathlib import Path

from cyclopts import App, CycloptsError, Parameter

from howgood.cli.commands import COMMANDS
from howgood.cli.output import BAD_INPUT, INTERNAL_ERROR, complain, write
from howgood.errors import InputError
from howgood.outputs import unwinding_on_signals
from howgood.version import VERSION

app = App(
    name="howgood",
    help="Is this model any good?",
    version=VERSION,
    help_format="plaintext",
    default_parameter=Parameter(negative=(), show_default=False),
    result_action="return_value",
)
for order, command in enumerate(COMMANDS):
    app.command(command, sort_key=order)


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        with unwinding_on_signals():
            status: int | None = app(arguments, exit_on_error=False, print_error=False)
        write("")
    except InputError as error:
        complain(error.cause, error.fix)
        return BAD_INPUT
    except CycloptsError as error:
        complain(str(error), "Add --help to see the options.")
        return BAD_INPUT
    except MemoryError:
        complain("The rows do not fit in memory.", "Run again with --scheduler local.")
        return BAD_INPUT
    except BrokenPipeError:  # the reader, such as `head`, has all it wants
        return 141
    except Exception as error:  # Python's own status for this, 1, would read as a failed gate
        place = traceback.extract_tb(error.__traceback__)[-1]
        complain(
            f"Internal error: {type(error).__name__}: {str(error)[:300]} "
            f"({Path(place.filename).name}, line {place.lineno}).",
            "Please report this, with the command that you ran.",
        )
        return INTERNAL_ERROR
    return status or 0

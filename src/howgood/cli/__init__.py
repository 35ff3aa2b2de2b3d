"""The `howgood` command."""

import os
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from howgood.cli import commands, fitting_commands
from howgood.cli.output import BAD_INPUT, complain
from howgood.errors import InputError
from howgood.version import VERSION

app = App(
    name="howgood",
    help="Is this model any good?",
    version=VERSION,
    help_format="plaintext",
    default_parameter=Parameter(negative=(), show_default=False),
    result_action="return_value",
)
_IN_ORDER = [*commands.COMMANDS[:2], *fitting_commands.COMMANDS, *commands.COMMANDS[2:]]
for order, command in enumerate(_IN_ORDER):
    app.command(command, sort_key=order)


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        status: int | None = app(arguments, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except InputError as error:
        complain(error.cause, error.fix)
        return BAD_INPUT
    except CycloptsError as error:
        complain(str(error), "Add --help to see the options.")
        return BAD_INPUT
    except MemoryError:
        complain("The rows do not fit in memory.", "Run again with --scheduler local.")
        return BAD_INPUT
    except BrokenPipeError:
        # The reader, such as `head`, has all it wants. Stop Python complaining as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return status or 0

"""The commands."""

import inspect
import textwrap
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
from cyclopts import Parameter

from howgood.api import results
from howgood.api.applying import apply
from howgood.api.config import with_config
from howgood.api.evaluating import compare, evaluate
from howgood.api.saving import Destinations
from howgood.api.validating import split, split_table, validate
from howgood.cli.options import Texts, command_for, help_for
from howgood.cli.output import show, write
from howgood.outputs import check_destinations
from howgood.render.explain import explain as explanation
from howgood.wording import listed, percent, plural, printable, quoted, whole

if TYPE_CHECKING:
    from howgood.validation.splits.splitting import Summary

_TOPIC = Parameter(help="A metric, a check or a problem. Without one, all are listed.")


def _report(
    function: Callable[..., Any], /, *, all: bool = False, json: bool = False, **options: Any
) -> int:
    return show(function(**options), json=json, everything=all)


def _split(*, data: list[str], json: bool = False, **options: Any) -> None:
    options = with_config("split", inspect.signature(split).parameters, options)
    summary = split_table(data, options, write=True).summary
    write(msgspec.json.format(msgspec.json.encode(summary)) + b"\n" if json else _as_text(summary))


def _as_text(summary: "Summary") -> str:
    lines = [f"{summary.scheme} (seed {summary.seed})."]
    for name, side in summary.sides.items():
        facts = [f"{plural(side.rows, 'row')} ({percent(side.rows / summary.rows['read'])})"]
        facts += [f"in {plural(side.groups, 'group')}"] if side.groups else []
        facts += [f"from {side.period[0]} to {side.period[1]}"] if side.period else []
        shares = [f"{quoted(label)} {percent(share, 1)}" for label, share in side.classes.items()]
        lines += ["", f"{name.capitalize()}: {printable(side.file or '')}", f"  {' '.join(facts)}"]
        lines += [f"  {listed(shares, 10)}"] if shares else []
    causes = [f"{whole(rows)} {cause}" for cause, rows in summary.left_out_by_cause.items()]
    left_out = f"left out {listed(causes)}" if causes else "none left out"
    lines += ["", f"{plural(summary.rows['read'], 'row')} read; {left_out}.", *summary.notes]
    return "".join(textwrap.fill(line, 80, break_long_words=False) + "\n" for line in lines)


def explain(topic: Annotated[str | None, _TOPIC] = None, /) -> None:
    """What does this metric or check mean, and which metric suits my problem?"""
    write(explanation(topic) + "\n")


def render(
    file: Annotated[str, Parameter(help="The saved report.")],
    /,
    *,
    all: Annotated[bool, help_for("render", "all")] = False,
    json: Annotated[bool, help_for("render", "json")] = False,
    output: Annotated[Texts, help_for("render", "output", repeatable=True)] = None,
) -> int:
    """Show a report that was saved as JSON, or save it in another form."""
    destinations = Destinations(file, {"output": output or ()})
    result = results.load(file)
    check_destinations(destinations.reports, results.inputs_of(result))
    destinations.write(result)
    return show(result, json=json, everything=all)


COMMANDS: list[Callable[..., int | None]] = [
    command_for(evaluate, partial(_report, evaluate), "all", "json"),
    command_for(compare, partial(_report, compare), "all", "json"),
    command_for(split, _split, "json"),
    command_for(validate, partial(_report, validate), "all", "json"),
    command_for(apply, partial(_report, apply), "all", "json"),
    explain,
    render,
]

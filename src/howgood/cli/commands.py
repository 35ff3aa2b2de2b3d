"""One function for each command."""

from collections.abc import Callable
from typing import Annotated

from cyclopts import Parameter

from howgood import results
from howgood.api import evaluating
from howgood.api.saving import Destinations
from howgood.cli.options import (
    OUTPUT,
    Columns,
    Cutting,
    Judging,
    Outputs,
    Reading,
    Showing,
    Text,
    Texts,
    keywords,
)
from howgood.cli.output import show, write
from howgood.errors import InputError
from howgood.outputs import check_destinations
from howgood.render.explain import explain as explanation


def files_or_error(files: tuple[str, ...]) -> list[str]:
    if not files:
        raise InputError("No file was given.", fix="Name one, or - for standard input.")
    return list(files)


def evaluate(
    *files: str,
    columns: Columns | None = None,
    outputs: Outputs | None = None,
    cutting: Cutting | None = None,
    judging: Judging | None = None,
    showing: Showing | None = None,
    flagged: Annotated[Text, Parameter(group=OUTPUT)] = None,
    reading: Reading | None = None,
) -> int:
    """How good is this model, and where should I cut?

    Parameters
    ----------
    files
        Tables of truths and predictions, a folder of them, or - for standard input.
    flagged
        Write the rows to act on to this .csv, .tsv or .parquet file, best first.
    """
    options = keywords(columns, outputs, cutting, judging, showing, reading)
    report = evaluating.evaluate(files_or_error(files), flagged=flagged, **options)
    showing = showing or Showing()
    return show(report, json=showing.json, everything=showing.all)


def compare(
    *files: str,
    columns: Columns | None = None,
    outputs: Outputs | None = None,
    cutting: Cutting | None = None,
    judging: Judging | None = None,
    showing: Showing | None = None,
    reading: Reading | None = None,
) -> int:
    """Is one model really better than another?

    Parameters
    ----------
    files
        One table, with --score or --prediction repeated for each model; or a file for each model,
        joined on --id.
    """
    options = keywords(columns, outputs, cutting, judging, showing, reading)
    comparison = evaluating.compare(files_or_error(files), **options)
    showing = showing or Showing()
    return show(comparison, json=showing.json, everything=showing.all)


def explain(topic: str | None = None, /) -> None:
    """What does this metric or check mean, and which metric suits my problem?

    Parameters
    ----------
    topic
        A metric, a check or a problem. Without one, all are listed.
    """
    write(explanation(topic) + "\n")


def render(file: str, /, *, all: bool = False, json: bool = False, output: Texts = None) -> int:
    """Show a report that was saved as JSON, or save it in another form.

    Parameters
    ----------
    file
        The saved report.
    all
        Show every metric and table.
    json
        Print the whole report as JSON.
    output
        Save the report as .html, .md or .json. Repeatable.
    """
    destinations = Destinations(file, {"output": output or ()})
    result = results.load(file)
    check_destinations(destinations.reports, result.source.files)
    destinations.write(result)
    return show(result, json=json, everything=all)


COMMANDS: list[Callable[..., int | None]] = [evaluate, compare, explain, render]

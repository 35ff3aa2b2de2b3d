"""The commands that start from a raw table."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import msgspec
from cyclopts import Group, Parameter

from howgood.api import validating
from howgood.cli.commands import files_or_error
from howgood.cli.options import (
    COLUMNS,
    OUTPUT,
    Columns,
    Cutting,
    Judging,
    Reading,
    Showing,
    Text,
    Texts,
    keywords,
)
from howgood.cli.output import show, write
from howgood.wording import listed, percent, plural, printable, quoted, whole

if TYPE_CHECKING:
    from howgood.validation.splits.splitting import Summary

HOLDING_OUT = Group("Holding out", sort_key=1.5)


@Parameter(name="*", group=COLUMNS)
@dataclass(kw_only=True)
class Features:
    features: Texts = None
    """The features, separated by commas. The default is every column without another role."""
    ignore: Texts = None
    """Columns that are not features."""


@Parameter(name="*", group=COLUMNS)
@dataclass(kw_only=True)
class SplitColumns:
    truth: Text = None
    """The outcome. Each side gets the same share of each of its classes."""
    task: Text = None
    """binary, multiclass or regression. A regression is not stratified."""
    id: Text = None
    """The rows' names. Rows that differ only in these are identical."""
    group: Text = None
    """Rows that belong together, and so stay on one side."""
    time: Text = None
    """Train on the past and test on the future."""


@Parameter(name="*", group=HOLDING_OUT)
@dataclass(kw_only=True)
class Sizes:
    test_size: Text = None
    """The share of the rows to test on. The default is 20%."""
    validation_size: Text = None
    """The share for a third side, between the other two."""
    gap: Text = None
    """With --time, leave out this much before each later side: days, 12h, 2w, or plain units."""
    seed: Text = None
    """Changes how rows are dealt. The default is 0."""


@Parameter(name="*", group=OUTPUT)
@dataclass(kw_only=True)
class SplitFiles:
    train: Text = None
    """Where to write the training rows. The default is NAME_train in the current directory."""
    validation: Text = None
    """Where to write validation rows."""
    test: Text = None
    """Where to write the test rows."""
    overwrite: bool = False
    """Replace files that exist."""
    json: bool = False
    """Print the summary as JSON."""


@Parameter(name="*", group=HOLDING_OUT)
@dataclass(kw_only=True)
class Fitting:
    model: Texts = None
    """linear (the default), trees or module:name. Repeat it to compare models."""
    folds: Text = None
    """How many folds. The default is 5."""
    test_size: Text = None
    """Hold out this share of the rows once, in place of folds."""
    gap: Text = None
    """With --time, do not train on this much before each fold: days, 12h, 2w, or plain units."""
    train: Text = None
    """Train on this file, and test on the rows of the other."""
    fitted: bool = False
    """The model is fitted already: test it as it is. With --train, also check for leaks."""


def split(
    *files: str,
    columns: SplitColumns | None = None,
    features: Features | None = None,
    sizes: Sizes | None = None,
    outputs: SplitFiles | None = None,
    reading: Reading | None = None,
) -> None:
    """How do I hold out test rows without a leak?

    Parameters
    ----------
    files
        The table to split.
    """
    options = keywords(columns, features, sizes, outputs, reading)
    summary = validating.split_table(files_or_error(files), options, write=True).summary
    if outputs and outputs.json:
        write(msgspec.json.format(msgspec.json.encode(summary)) + b"\n")
    else:
        write(_as_text(summary))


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


def validate(
    *files: str,
    columns: Columns | None = None,
    features: Features | None = None,
    fitting: Fitting | None = None,
    cutting: Cutting | None = None,
    judging: Judging | None = None,
    showing: Showing | None = None,
    predictions: Annotated[Text, Parameter(group=OUTPUT)] = None,
    flagged: Annotated[Text, Parameter(group=OUTPUT)] = None,
    reading: Reading | None = None,
) -> int:
    """How will a model trained on this data do on new rows?

    Parameters
    ----------
    files
        A table of features and the truth, or - for standard input.
    predictions
        Write each held-out row's fold, truth and prediction to this .csv, .tsv or .parquet file.
    flagged
        Write the rows to act on to this .csv, .tsv or .parquet file, best first.
    """
    options = keywords(columns, features, fitting, cutting, judging, showing, reading)
    if len(options.get("model", ())) == 1:
        options["model"] = options["model"][0]
    data = files_or_error(files)
    result = validating.validate(data, predictions=predictions, flagged=flagged, **options)
    showing = showing or Showing()
    return show(result, json=showing.json, everything=showing.all)


COMMANDS: list[Callable[..., int | None]] = [split, validate]

"""A second table of truths, which is read apart from the first: a history, or judgments."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from howgood.data.rows import AMOUNTS, Setup
from howgood.errors import InputError
from howgood.inputs.columns.inherited import with_inherited
from howgood.inputs.columns.names import fitting
from howgood.inputs.columns.segmenting import read_bins
from howgood.inputs.layout import Request, is_texts

_OF_QUERIES = ("weight", "group", "time", "by", "required_by")


def history_request(setup: Setup) -> Request:
    """A role that was given as an array is looked for under the role's own name."""
    names = {role: role for role in setup.arrays} | setup.source.columns
    truth, time, series = (names.get(role) for role in ("truth", "time", "series"))
    reading = setup.reading
    return Request(
        truth=truth, time=time, series=series, target=AMOUNTS, truth_only=True, reading=reading
    )


def has_truths_apart(request: Request) -> bool:
    """Such truths meet the rows by example or query, and not in a join of row to row."""
    return request.truth_file is not None and bool(request.target and request.target.in_units)


def divided_between(request: Request, header: Sequence[str]) -> tuple[Request, Request]:
    """The requests for the outputs, and for the truths, whose table has this header.

    Every judged query counts, so what describes the queries is best read with the judgments.
    """
    assert request.target
    of_queries = _OF_QUERIES if request.target.in_queries else ()
    roles = ("truth", *of_queries)
    there = {role: given for role, given in request.inherited.items() if role in roles}
    here = {role: given for role, given in request.inherited.items() if role != "truth"}
    request = replace(with_inherited(replace(request, inherited=there), header), inherited=here)
    theirs: dict[str, Any] = {}
    ours: dict[str, Any] = {}
    for role in of_queries:
        given = getattr(request, role)
        names = [given] if isinstance(given, str) else [*given] if is_texts(given) else []
        if held := [name for name in names if fitting(header, name)]:
            theirs[role], ours[role] = held, [x for x in names if x not in held] or None
    binned = read_bins(request.bins)
    names = [*theirs.get("by", ()), *theirs.get("required_by", ())]
    theirs["bins"] = {name: edges for name, edges in binned.items() if fitting(names, name)}
    ours["bins"] = {name: edges for name, edges in binned.items() if not fitting(names, name)}
    for each in (ours, theirs):
        each |= {"required_by": tuple(each["required_by"] or ())} if "required_by" in each else {}
    for role in ("query", "id"):
        name = getattr(request, role)
        theirs[role] = name if isinstance(name, str) and fitting(header, name) else None
    truths = Request(
        **theirs,
        truth=request.truth,
        positive=request.positive,
        target=request.target,
        truth_only=True,
        reading=request.reading,
    )
    return replace(request, truth=None, **ours), truths


@contextmanager
def _in(table: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"In {table}: {error.cause}", error.fix) from None


of_history = partial(_in, "the history")
of_truth_file = partial(_in, "the --truth-file")

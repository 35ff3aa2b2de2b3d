"""A second table of truths, under the column names of the first."""

from collections.abc import Iterator
from contextlib import contextmanager

from howgood.data.rows import AMOUNTS, Setup
from howgood.errors import InputError
from howgood.inputs.layout import Request


def history_request(setup: Setup) -> Request:
    """A role that was given as an array is looked for under the role's own name."""
    names = {role: role for role in setup.arrays} | setup.source.columns
    truth, time, series = (names.get(role) for role in ("truth", "time", "series"))
    reading = setup.reading
    return Request(
        truth=truth, time=time, series=series, target=AMOUNTS, truth_only=True, reading=reading
    )


@contextmanager
def of_history() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"In the history: {error.cause}", error.fix) from None

"""A totals row with no label shows only in that its numbers are the sums of the rest."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, chain, groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array, Block
from howgood.data.dataset import Dataset, added
from howgood.data.rows import Setup
from howgood.inputs.read.formats.totals import totals_error
from howgood.inputs.read.join_sides import Side
from howgood.inputs.read.sources import Files

_FORMATS = ("csv", "xlsx")


class _End(NamedTuple):
    row: int
    values: Array


class _Run(NamedTuple):
    """Consecutive rows of one file. Arrays have an entry for the truth and for each prediction."""

    file: int
    rows: int
    sums: Array
    nonzero: Array
    first: _End
    last: _End


def refuse_bare_totals(rows: Dataset, setup: Setup, files: Files) -> None:
    """Where the first or last row adds up the whole table, or its own file."""
    are_text = [reader.format in _FORMATS for reader in files.readers]
    _refuse(rows, setup, are_text, files.sizes, partial(files.locate, name_file=True))


def refuse_joined_totals(
    rows: Dataset, setup: Setup, sides: list[Side], locate: Callable[[int], str]
) -> None:
    """Where the tables' totals rows have an id in common, and so were joined."""
    files = [side.source for side in sides if isinstance(side.source, Files)]
    is_text = any(reader.format in _FORMATS for each in files for reader in each.readers)
    _refuse(rows, setup, [is_text], [sys.maxsize], locate)


def _refuse(
    rows: Dataset,
    setup: Setup,
    are_text: list[bool],
    sizes: list[int],
    locate: Callable[[int], str],
) -> None:
    if setup.target.has_classes or not setup.target.is_single or not any(are_text):
        return
    keys = ["truth", *(model.prediction for model in setup.models if model.prediction)]
    runs = rows.fold(partial(_runs_in, keys, [*accumulate(sizes, initial=0)]), _by_file)
    alone = [found for run in runs for found in _sums_of([run])] if len(keys) > 1 else []
    # Among many short files, a few add up by chance.
    for file, end in (*_sums_of(runs), *(alone if 10 * len(alone) >= len(runs) else ())):
        if are_text[file]:
            raise totals_error(locate(end.row), f"{end.values[0]:g}")


def _runs_in(keys: list[str], starts: list[int], block: Block) -> list[_Run]:
    """`starts` are the files' first rows, and the end of the last."""
    rows = block["row"]
    if isinstance(rows, range):
        cuts = (np.array(starts) - rows.start).clip(0, len(rows))
    else:
        cuts = np.searchsorted(rows, starts)
    runs = []
    for file, (low, high) in enumerate(pairwise(cuts.tolist())):
        if low < high:
            columns = [block[key][low:high] for key in keys]
            with np.errstate(over="ignore", invalid="ignore"):
                sums = np.array([values.sum() for values in columns])
            nonzero = np.array([np.count_nonzero(values) for values in columns])
            first, last = (
                _End(int(rows[at]), np.array([block[key][at] for key in keys]))
                for at in (low, high - 1)
            )
            runs.append(_Run(file, high - low, sums, nonzero, first, last))
    return runs


def _by_file(parts: list[list[_Run]]) -> list[_Run]:
    found = []
    for file, same in groupby(chain(*parts), attrgetter("file")):
        _, rows, sums, nonzero, firsts, lasts = zip(*same, strict=True)
        with np.errstate(over="ignore", invalid="ignore"):
            found.append(
                _Run(file, sum(rows), added([*sums]), added([*nonzero]), firsts[0], lasts[-1])
            )
    return found


def _sums_of(runs: list[_Run]) -> Iterator[tuple[int, _End]]:
    """Those of the last and the first row that are the sum of the rest, each with its file."""
    if sum(run.rows for run in runs) < 6 or np.min(sum(run.nonzero for run in runs)) <= 4:
        return
    for file, end in ((runs[-1].file, runs[-1].last), (runs[0].file, runs[0].first)):
        with np.errstate(over="ignore", invalid="ignore"):
            off = np.abs(2 * end.values - sum(run.sums for run in runs))
        if (off < 1e-5 * np.abs(end.values)).all():
            yield file, end

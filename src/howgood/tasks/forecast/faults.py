"""Rows that cannot be forecasts of series. A worker finds them, and the caller words them."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from howgood.data.blocks import Array, Block, length
from howgood.data.local import Loaded
from howgood.engine.binning import moment
from howgood.errors import InputError
from howgood.tasks.forecast.known import Known
from howgood.wording import apart, plural, quoted

_SINGLE_PRECISION = 1e-6
_SCATTER = np.uint64(0x9E3779B97F4A7C15)
_OR_PLAIN = "To judge the rows as a plain regression, pass --task regression."


class Cited(NamedTuple):
    """A row of one of the tables, which count from the first history."""

    table: int
    row: int
    value: float


class Fault(NamedTuple):
    """Ordered so that the least is the same however the rows were divided."""

    kind: Literal["cutoff", "disagreement", "horizon", "twice"]
    own: Cited
    other: Cited | None
    series: int
    time: float


def _first(
    kind: Literal["cutoff", "horizon"], rows: Block, wrong: Array, values: Array
) -> Fault | None:
    if not wrong.any():
        return None
    at = int(np.flatnonzero(wrong)[np.asarray(rows["row"])[wrong].argmin()])
    own = Cited(-1, int(rows["row"][at]), float(values[at]))
    return Fault(kind, own, None, int(rows["series"][at]), float(rows["time"][at]))


def late_cutoff(rows: Block) -> Fault | None:
    return _first("cutoff", rows, rows["cutoff"] >= rows["time"], rows["cutoff"])


def misfit(rows: Block, ahead: Array | int) -> Fault | None:
    """Of horizons that were given beside the cutoffs."""
    if "cutoff" not in rows or "horizon" not in rows:
        return None
    return _first("horizon", rows, rows["horizon"] != ahead, np.asarray(ahead))


def disagreeing(known: Known, blocks: Sequence[Block]) -> Fault | None:
    """Two truths for one time. One may have been saved in single precision."""
    if len(known.truth) == len(known.given):
        return None
    kept = known.truth.take(known.places)
    at = np.flatnonzero(kept != known.given)
    at = at[~np.isclose(kept[at], known.given[at], rtol=_SINGLE_PRECISION, atol=0)]
    if not len(at):
        return None
    tables = np.repeat(np.arange(-len(blocks), 0), [*map(length, blocks)])
    rows = np.concatenate([np.asarray(block["row"], np.int64) for block in blocks])
    first = int(at[np.lexsort((rows[at], tables[at]))[0]])
    place = known.places[first]
    own, other = (
        Cited(int(tables[i]), int(rows[i]), float(known.given[i]))
        for i in (first, known.sources[place])
    )
    return Fault("disagreement", own, other, int(known.series[place]), float(known.time[place]))


def made_twice(known: Known, places: Array, rows: Block) -> Fault | None:
    """Two forecasts of one time, from one cutoff or with none."""
    if (places[1:] > places[:-1]).all():
        return None
    given: Any = rows.get("cutoff", rows.get("horizon", np.zeros(len(places))))
    origins = given + 0.0  # without -0.0
    prints = np.sort(places.view(np.uint64) * _SCATTER ^ origins.view(np.uint64))
    if (prints[1:] != prints[:-1]).all():
        return None
    order = np.lexsort((origins, places))
    again = np.flatnonzero((np.diff(places[order]) == 0) & (np.diff(origins[order]) == 0))
    if not len(again):
        return None
    positions = np.asarray(rows["row"])
    at = again[positions[order[again + 1]].argmin()]
    other, own = (Cited(-1, int(positions[i]), 0.0) for i in order[at : at + 2])
    place = places[order[at]]
    return Fault("twice", own, other, int(known.series[place]), float(known.time[place]))


def refusal(fault: Fault, loaded: Loaded, tables: Sequence[Loaded]) -> InputError:
    """`tables` are those that the fault's rows count in."""
    setup, keys = loaded.setup, loaded.rows.keys

    def name(role: str) -> str:
        return quoted(setup.source.columns.get(role, role))

    def where(cited: Cited) -> str:
        table = tables[cited.table]
        return table.locate(cited.row) + " of the history" * (not table.setup.models)

    time = moment(fault.time, dates=setup.time_is_dates)
    if loaded.series is not None:
        time += f" in {quoted(loaded.series[fault.series].as_py())}"
    if fault.kind == "cutoff":
        cutoff = moment(fault.own.value, dates=setup.time_is_dates)
        return InputError(
            f"Column {name('cutoff')} has {cutoff} at {where(fault.own)}, which is "
            f"{'after' if fault.own.value > fault.time else 'the same as'} that row's time, "
            f"{time}.",
            fix="A cutoff is the last time that was known, so it comes before the time that is "
            f"forecast. Check --cutoff and --time, or remove such rows. {_OR_PLAIN}",
        )
    if fault.other is None:
        return InputError(
            f"By column {name('cutoff')}, {where(fault.own)} was forecast "
            f"{plural(fault.own.value, 'step')} ahead, which is not what {name('horizon')} says.",
            fix="Leave out --horizon: the cutoffs settle it.",
        )
    first, second = where(fault.other), where(fault.own)
    several = "If the table holds several series, name their column with --series. "
    several *= loaded.series is None
    if fault.kind == "twice":
        cause = f"There are several forecasts of {time}, at {first} and {second}"
        if keys & {"cutoff", "horizon"}:
            return InputError(
                f"{cause}, and they were made as far ahead.",
                fix=f"{several}Otherwise keep one; give each model a column of its own.",
            )
        return InputError(
            f"{cause}, and nothing says when each was made.",
            fix="Name the column of the last times known with --cutoff, or that of the steps ahead "
            f"with --horizon. {several}{_OR_PLAIN}",
        )
    theirs, ours = apart(fault.other.value, fault.own.value)
    cause = f"{name('truth')} for {time} is {theirs} at {first}, but {ours} at {second}."
    if tables[fault.other.table].setup.models or not tables[fault.own.table].setup.models:
        clocks = "If the clocks went back then, write the times with their zone. "
        return InputError(
            f"One time has two truths: {cause}",
            fix=f"{several}{clocks * (setup.time_is_dates and fault.time % 86_400 > 0)}"
            f"Otherwise keep one. {_OR_PLAIN}",
        )
    return InputError(
        f"The history disagrees with the truth: {cause}",
        fix=f"{several}Give both in the same units and revision, or end the history before the "
        "forecasts start.",
    )

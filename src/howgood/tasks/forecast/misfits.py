"""Refuse a history or a number of steps that does not fit the times of the forecasts."""

from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array, Block
from howgood.engine.binning import moment
from howgood.errors import InputError
from howgood.tasks.forecast.spacing import DAY, Spacing, Step, gaps_in, spacing_in
from howgood.wording import option, plural

_HOUR = 3600.0
_CYCLES = {"day": "week", "hour": "day"}


def check_history(spacing: Spacing) -> None:
    """Its truths would be looked up at the wrong steps."""
    own, dates = spacing.sample, spacing.step.dates
    for other in spacing.of_histories:
        ours, theirs = spacing_in(own, dates=dates), spacing_in(other, dates=dates)
        if not (theirs.regular and len((pairs := _nearest(own, other)).ours)):
            continue
        ratio = ours.step.length / theirs.step.length
        if ours.regular and not 2 / 3 < ratio < 3 / 2 and (pairs.ours != pairs.theirs).all():
            if spacing.by_cutoffs:
                continue
            raise InputError(
                f"The forecasts' times are {ours.step.words} apart and the history's "
                f"{theirs.step.words}, so they may be totals of different periods.",
                fix="Give a history with the forecasts' spacing. If it is the same series, let it "
                "cover the forecasts' times too.",
            )
        if (off := _out_of_step(pairs, theirs.step, other)).mean() > 0.5:
            first, second = (moment(float(x[off][0]), dates=dates) for x in pairs)
            raise InputError(
                f"The history's times are out of step with the forecasts': it has {second}, they "
                f"have {first}, and a step is {theirs.step.words}.",
                fix="Date each period the same way in both, such as by its first day, and in the "
                "same time zone.",
            )


class _Pairs(NamedTuple):
    ours: Array
    theirs: Array


def _nearest(own: Block, other: Block) -> _Pairs:
    """Each series' first time, with the nearest that the other table has of that series."""
    firsts = np.unique(own["series"], return_index=True)[1][:200]
    pairs = []
    for series, time in zip(own["series"][firsts], own["time"][firsts], strict=True):
        if len(times := other["time"][other["series"] == series]):
            pairs.append((time, times[abs(times - time).argmin()]))
    return _Pairs(*np.reshape(pairs, (-1, 2)).T)


def _out_of_step(pairs: _Pairs, step: Step, other: Block) -> Array:
    """None are if the history keeps to no exact times itself."""
    apart = abs(pairs.ours - pairs.theirs)
    if step.in_units[1] in ("month", "quarter", "year"):
        days = [_day_of_month(each) for each in pairs]
        twice = (apart > 0) & (apart < step.length / 2)
        return np.asarray((twice | (abs(days[0] - days[1]) > 14)) & _keeps_its_day(other))

    def is_off(spans: Array) -> Array:
        off = abs(spans - np.rint(spans / step.length) * step.length)
        clocks_changed = (off == _HOUR) & (spans > _HOUR) & (step.dates and step.length >= DAY)
        return np.asarray((off > 1e-6 * step.length) & ~clocks_changed)

    return np.asarray(is_off(apart) & (is_off(gaps_in(other)).mean() < 0.05))


def _day_of_month(seconds: Array) -> Array:
    """Midnight in any zone falls on its own day."""
    days = np.floor(seconds + 13 * _HOUR * (seconds % _HOUR % 900 == 0)).astype("datetime64[s]")
    return np.asarray((days.astype("datetime64[D]") - days.astype("datetime64[M]")).astype(int))


def _keeps_its_day(rows: Block) -> bool:
    days = _day_of_month(rows["time"])
    return bool(np.mean(abs(days - np.median(days)) <= 3) > 0.9)


def open_steps(spacing: Spacing) -> int | None:
    """How many days of the week or hours of the day ever have a time, if not all do."""
    step, time = spacing.step, spacing.sample["time"]
    cycle = step.usual_season if step.unit in _CYCLES else None
    if not (cycle and spacing.regular and np.ptp(time) >= 3 * cycle * step.length):
        return None
    used = len(np.unique(np.rint((time - time.min()) / step.length) % cycle))
    return used if 1 < used < cycle else None


def check_counts(spacing: Spacing, **counts: object) -> None:
    """Steps follow the calendar, so on working days 5 is surely meant as a week."""
    if (used := open_steps(spacing)) is None:
        return
    unit, cycle = spacing.step.unit, spacing.step.usual_season or 1
    for name, count in counts.items():
        if isinstance(count, int) and count % used == 0 and count % cycle:
            raise InputError(
                f"The times fall on only {used} of the {cycle} {unit}s of a {_CYCLES[unit]}, but "
                f"steps count all of them, so {option(name)} {count} is not "
                f"{plural(count // used, _CYCLES[unit])}.",
                fix=f"For that, pass {option(name)} {count // used * cycle}. To count only the "
                f"{unit}s that are there, number them and pass that column as --time.",
            )

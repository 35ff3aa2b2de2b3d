"""Settle the columns that only amounts have: those that place them in series, and their bands."""

from dataclasses import replace

from howgood.errors import InputError
from howgood.inputs.columns.names import name_key
from howgood.inputs.infer.inquiry import Inquiry
from howgood.inputs.infer.side_columns import check_filled, settle_time
from howgood.wording import listed

_IN_SERIES = ("time", "series", "cutoff")
_SPELLED_DATES = ((1900_01, 2100_12), (1900_01_01, 2100_12_31), (1e9, 5e12))
"""Numbers that are months, days, or seconds or milliseconds since 1970."""


class AmountsAfterAll(Exception):
    """The truth began like classes, so columns that amounts need were not read."""


def _found(ask: Inquiry, *keys: str) -> list[str]:
    return [key for key in keys if key in ask.layout.fields and ask.layout.fields[key].optional]


def forget_unless_amounts(ask: Inquiry) -> None:
    ask.forget(*_found(ask, *_IN_SERIES))
    for model in ask.layout.models:
        if model.bands:
            ask.change_model(replace(model, bands={}), survey=False)


def settle_found_time(ask: Inquiry) -> None:
    """A time that nobody named is set aside if it cannot be read, with all that rests on it."""
    if not _found(ask, "time"):
        return
    facts, notes = ask["time"], len(ask.notes)
    try:
        check_filled(ask, "time")
        settle_time(ask)
    except InputError as error:
        del ask.notes[notes:]
        ask.notes.append(f"{error.cause} So it was not used as the time; --time would insist.")
        ask.forget(*_found(ask, *_IN_SERIES))
        return
    spelled = any(low <= facts.low and facts.high <= high for low, high in _SPELLED_DATES)
    is_ds = name_key(ask.layout.fields["time"].name) == "ds"
    if not ("time" in ask.date_formats or is_ds or (spelled and facts.fraction is None)):
        ask.notes.append(
            f"Column {ask.name('time')} holds plain numbers, so it was not used as the time. If "
            "it is that, name it with --time."
        )
        ask.forget(*_found(ask, *_IN_SERIES))


def settle_series(ask: Inquiry) -> None:
    """Once the time is settled."""
    fields, dated = ask.layout.fields, "time" in ask.date_formats
    if _found(ask, "series") and ask["series"].missing:
        ask.notes.append(f"Column {ask.name('series')} has gaps, so it was not used as the series.")
        ask.forget("series")
    if _found(ask, "cutoff") and not (ask["cutoff"].values and ask.has_dates("cutoff") == dated):
        ask.forget("cutoff")  # such as a pass mark
    for key in ("series", "cutoff", "horizon"):
        check_filled(ask, key)
    settle_time(ask, "cutoff")
    if "cutoff" in ask.layout.fields and dated != ("cutoff" in ask.date_formats):
        kinds = ("dates", "plain numbers") if dated else ("plain numbers", "dates")
        raise InputError(
            f"Column {ask.name('time')} holds {kinds[0]}, but {ask.name('cutoff')} {kinds[1]}.",
            fix="Write the cutoffs as the times are written. For a number of steps, use --horizon.",
        )
    if "horizon" in fields:
        ask.require_numbers("horizon", hint=" A horizon is a number of steps.")
        facts = ask["horizon"]
        stray = facts.low if facts.low < 1 else facts.high if facts.high > 1e9 else facts.fraction
        if stray is not None:
            raise InputError(
                f"Column {ask.name('horizon')} holds horizons, which are whole numbers of steps "
                f"from 1, but has {ask.cite('horizon', stray)}.",
                fix="Count the first step ahead as 1. For the last time known, use --cutoff.",
            )


def settle_bands(ask: Inquiry) -> None:
    """Found bands serve if they leave out no row, and at the levels that every model's have."""
    usable = {}
    for model in ask.layout.models:
        try:
            for key in model.bands.values():
                _require_whole(ask, key)
            usable[model.name] = model.quantiles or model.bands
        except InputError as error:
            ask.notes.append(f"{error.cause} So its band was set aside; --quantile would insist.")
            usable[model.name] = {}
    having = [{*levels} for levels in usable.values() if levels]
    shared = set.intersection(*having) if having else set()
    for model in ask.layout.models:
        own = usable[model.name]
        if spare := [ask.name(key) for level, key in own.items() if level not in shared]:
            if model.quantiles:
                raise InputError(
                    f"Not every model has a quantile at the level of {listed(spare)}.",
                    fix="Give the same levels for each, since their losses differ.",
                )
            ask.notes.append(f"Set aside, as not every model has those levels: {listed(spare)}.")
        kept = {level: key for level, key in own.items() if level in shared}
        ask.change_model(replace(model, quantiles=kept, bands={}), survey=False)


def _require_whole(ask: Inquiry, key: str) -> None:
    if ask[key].missing:
        raise InputError(f"Column {ask.name(key)} has gaps.")
    ask.require_numbers(key)

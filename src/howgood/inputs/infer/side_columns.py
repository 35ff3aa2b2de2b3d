"""Check the columns that go with each row: weights, counts, groups, times and costs."""

import math

from howgood.data.rows import COSTS, MODEL, UNIT
from howgood.errors import InputError
from howgood.inputs.infer.inquiry import Inquiry
from howgood.inputs.limits import MAX_COUNT
from howgood.wording import option, plural, quoted

_HOLDS = {key: f"{key}s" for key in ("weight", "count", "group", "time", "cutoff", "horizon")}
_HOLDS["series"] = "the names of series"
_HOLDS |= {UNIT: "the names of examples or queries", MODEL: "the names of models"}
_TAME = 60
"""Weights within 2 to this power either way can be squared twice without harm."""


def check_filled(ask: Inquiry, key: str) -> None:
    """Refuse missing values, and in columns of amounts anything below zero."""
    if key not in ask.layout.fields:
        return
    facts, named = ask[key], option(ask.layout.fields[key].option)
    holds = f"Column {ask.name(key)} holds {_HOLDS.get(key, 'amounts')}"
    if facts.missing:
        hint = ""
        if key in ("group", UNIT) and facts.na and ask.layout.reading.missing is None:
            what = "a group" if key == "group" else "a name"
            hint = f" If {quoted(str(next(iter(facts.na))))} is {what}, pass --missing ''."
        raise InputError(
            f"{holds}, but they are missing in {plural(facts.missing, 'row')} "
            f"(first: {ask.where(key, None)}).",
            fix=f"Fill in or remove those rows, or leave out {named}.{hint}",
        )
    if key in ("weight", "count", *COSTS):
        ask.require_numbers(key)
        if facts.low < 0:
            raise InputError(
                f"{holds}, which cannot be negative, but has {ask.cite(key, facts.low)}.",
                fix=f"Correct that row, or leave out {named}.",
            )


def check_weights(ask: Inquiry) -> float:
    """Check weights and counts, and return the power of two to divide the weights by."""
    check_filled(ask, "weight")
    check_filled(ask, "count")
    if "count" in ask.layout.fields:
        facts = ask["count"]
        stray = facts.high if facts.high > MAX_COUNT else facts.fraction
        if stray is not None:
            raise InputError(
                f"Column {ask.name('count')} holds counts, which are whole numbers up to "
                f"{MAX_COUNT:.0e}, but has {ask.cite('count', stray)}.",
                fix="Correct that row, or pass the column as --weight.",
            )
    if "weight" in ask.layout.fields and ask["weight"].high > 0:
        power = math.frexp(ask["weight"].high)[1] - 1
        if abs(power) > _TAME:
            return math.ldexp(1.0, power)
    return 1.0


def settle_time(ask: Inquiry, key: str = "time") -> None:
    """A field of times gets a date format, unless it holds plain numbers."""
    if key not in ask.layout.fields:
        return
    facts = ask[key]
    dates = facts.text_dates
    starts_with_number = dates is None or dates.example != facts.spelling.get("text")
    dated = bool(dates and (dates.formats or ask.layout.reading.date_format))
    if facts.stored_dates or dated or not starts_with_number:
        ask.settle_dates(key)
        return
    ask.require_numbers(key)
    if facts.low >= 20_000 and facts.high <= 80_000:
        ask.notes.append(
            f"Column {ask.name(key)} was read as plain numbers, not dates. If they are a "
            "spreadsheet's serial dates, their order is the same."
        )

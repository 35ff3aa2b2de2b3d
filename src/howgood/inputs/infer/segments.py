"""Decide how each column to report by is read."""

import math
import re
from dataclasses import replace

from howgood.data.rows import Segmenting
from howgood.errors import InputError
from howgood.inputs.infer.inquiry import Inquiry
from howgood.inputs.limits import MAX_PROTECTED, MAX_SEGMENTS
from howgood.inputs.parse.labels import identities, in_natural_order, spellings

_FEW_NUMBERS = 12
_MOST_SEARCHED = 100


def settle_segment(ask: Inquiry, key: str) -> Segmenting | None:
    """None for a column that `--by auto` picked up but that is of no use."""
    use, facts = ask.layout.fields[key], ask[key]
    binned = Segmenting(name=use.name, key=key, labels=None, searched=use.optional)
    if use.edges:
        ask.require_numbers(key, hint=" --bins divides only numbers.")
        return replace(binned, edges=use.edges)
    if ask.has_dates(key):
        if use.optional and facts.text_dates and facts.text_dates.ambiguous:
            return None
        ask.settle_dates(key)
        return replace(binned, dates=True)
    rows = facts.labels
    # A leading zero marks a code, such as a postcode, and not an amount.
    padded = any(isinstance(t, str) and re.match(r"\s*0\d", t) for t in rows or ())
    # So do whole numbers that floats cannot tell apart.
    long = len(rows or ()) > _FEW_NUMBERS and 2**53 < max(facts.low, -facts.high) < math.inf
    numeric = "text" not in facts.spelling and not padded and not long
    if numeric and not ask.is_numeric(key) and use.optional:
        return None
    if rows is not None and not numeric and ask.layout.reading.missing is None:
        # Among text, NA may be North America. As a segment of its own it is right either way.
        rows = rows | facts.na
    identity = identities(rows or (), by_value=numeric, decimal=use.decimal)
    distinct = in_natural_order(set(identity.values()))
    if numeric and (rows is None or len(distinct) > _FEW_NUMBERS):
        serial = facts.fraction is None and facts.high - facts.low + 1 == facts.values
        if use.optional and serial and (rows is None or len(distinct) == facts.values):
            return None
        try:
            ask.require_numbers(key)
        except InputError:
            if use.optional:
                return None
            raise
        return replace(binned, uppers=use.uppers)
    if use.optional and not 2 <= len(distinct) <= min(_MOST_SEARCHED, facts.values / 2):
        return None
    most, option = (MAX_PROTECTED, "--protected") if use.protected else (MAX_SEGMENTS, "--by")
    if rows is None or len(distinct) > most:
        if facts.fraction is not None:
            ask.require_numbers(key)
        raise InputError(
            f"Column {ask.name(key)} has more than {most:,} different values, which is the "
            f"limit for {option}.",
            fix="Report by a coarser column. For rows that belong together, use --group.",
        )
    names = spellings(rows, identity)
    note_lookalikes(ask, key, list(names.values()))
    ask.code_labels(key, identity, distinct)
    return replace(binned, labels=tuple(names[same] for same in distinct))


def note_lookalikes(ask: Inquiry, key: str, names: list[str]) -> None:
    """A stray full stop makes a new label, which the user should hear of."""
    known = set(names)
    if stray := next((n for n in names if n.endswith(".") and n[:-1] in known), None):
        ask.notes.append(
            f"Column {ask.name(key)} has {stray!r} as well as {stray[:-1]!r}; they count as "
            "different labels."
        )

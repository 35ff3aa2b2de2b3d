"""Refuse tables that cannot be joined, or that disagree, from what each share of the ids shows."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howgood.data.blocks import Array
from howgood.errors import InputError
from howgood.inputs.arrow import to_numpy
from howgood.inputs.layout import BASELINE, Field, Layout
from howgood.inputs.parse.chunks import Numeric, make_chunk
from howgood.inputs.parse.groups import fold_texts, id_texts
from howgood.inputs.parse.lists import is_list
from howgood.inputs.parse.numbers import parse_numbers
from howgood.inputs.read.join_shares import Cited, Held, Matching, Share, printed
from howgood.inputs.read.join_sides import Side
from howgood.wording import plural, quoted

_IF_THEY_DIFFER = {
    "truth": "Errors on different targets do not compare. Give every model the same truth, or one "
    "--truth-file.",
    BASELINE: "Keep the column for --baseline in one table, and rename or remove it in the others.",
}


def merged(shares: Sequence[Matching]) -> Matching:
    """One side's, over all shares."""

    def least(examples: Iterable[Cited | None]) -> Cited | None:
        return min(filter(None, examples), default=None)

    rows, lacking, meets, *examples = zip(*shares, strict=True)
    return Matching(sum(rows), sum(lacking), any(meets), *map(least, examples))


def require_matching(sides: list[Side], names: list[str], matchings: list[Matching]) -> None:
    """`names` are those of each side's column of ids."""
    for side, name, own in zip(sides, names, matchings, strict=True):
        if own.empty:
            raise InputError(
                f"Column {quoted(name)} has no id at {side.locate(own.empty.place)}.",
                fix="Give every row an id, since the tables are joined on it.",
            )
        if again := own.duplicate:
            raise InputError(
                f"Column {quoted(name)} has the duplicate id {quoted(again.key)}, at "
                f"{side.locate(again.earlier)} and at {side.locate(again.place)}.",
                fix="Keep one row for each id, since the tables are joined on it.",
            )
    for side, own in zip(sides, matchings, strict=True):
        if not (own.first and matchings[0].first):
            raise InputError(f"{side.shown} has no rows.", fix="Check that it was saved in full.")
        if not own.meets_first_side:
            raise InputError(
                f"{sides[0].shown} and {side.shown} share no id: one has ids like "
                f"{quoted(matchings[0].first.key)}, the other like {quoted(own.first.key)}.",
                fix="Check --id, and write the ids the same way in both.",
            )


def join_note(sides: list[Side], name: str, matchings: list[Matching]) -> str:
    lacking = [
        f"{side.shown} lacks {own.lacking:,}, such as {quoted(own.lacked.key)}"
        for side, own in zip(sides, matchings, strict=True)
        if own.lacked
    ]
    rest = "; ".join(lacking) or "every row has a partner"
    ids = matchings[0].rows + matchings[0].lacking
    return f"Joined on {quoted(name)}: of {plural(ids, 'id')}, {rest}."


class _Values(NamedTuple):
    filled: Array
    numbers: Array
    texts: pa.Array
    kinds: frozenset[str]
    """Those of `Spelling`, and "word" if a value is no number."""


class _Difference(NamedTuple):
    """The first id whose values differ, each value with its row, and how many ids there are."""

    id: Cited
    values: tuple[tuple[str, int], ...]
    ids: int


class _Compared(NamedTuple):
    """Whether a whole column holds numbers is not known in a share, so it compares both ways."""

    kinds: dict[Held, frozenset[str]]
    as_texts: dict[tuple[Held, Held], _Difference]
    as_numbers: dict[tuple[Held, Held], _Difference]


def require_same(
    sides: list[Side],
    homes: Mapping[str, Sequence[Held]],
    layout: Layout,
    over_shares: Callable[[Callable[[Share], Any]], list[Any]],
) -> None:
    """Hold each table's truths and baselines against those of every table before it."""
    for role in (role for role in _IF_THEY_DIFFER if role in layout.fields):
        for held in (homes[column] for column in layout.fields[role].columns):
            if len(held) < 2:
                continue
            compare = partial(_compared, held, Field("", layout.fields[role].name, role), layout)
            found = over_shares(partial(compare, {}))
            kinds = {x: frozenset[str]().union(*(share.kinds[x] for share in found)) for x in held}
            # 1,234 is read by the rest of its column, which may lie in other shares.
            marks = {
                column: "." if "point" in own else ","
                for column, own in kinds.items()
                if "comma" in own and own & {"either.", "either,"}
            }
            if marks:
                found = over_shares(partial(compare, marks))
            for pair in _pairs(held):
                words = any("word" in share.kinds[x] for share in found for x in pair)
                ways = (share.as_texts if words else share.as_numbers for share in found)
                if differences := [way[pair] for way in ways if pair in way]:
                    raise _differing(role, [sides[side] for side, _ in pair], differences)


def _pairs(held: Sequence[Held]) -> list[tuple[Held, Held]]:
    return [(first, last) for at, last in enumerate(held) for first in held[:at]]


def _differing(role: str, sides: list[Side], differences: list[_Difference]) -> InputError:
    example, count = min(differences), sum(each.ids for each in differences)
    first, second = (
        f"{quoted(text)} at {side.locate(row)}"
        for side, (text, row) in zip(sides, example.values, strict=True)
    )
    return InputError(
        f"The {role}s differ for {plural(count, 'id')}: id {quoted(example.id.key)} has {first}, "
        f"but {second}.",
        fix=_IF_THEY_DIFFER[role],
    )


def _compared(
    held: Sequence[Held], use: Field, layout: Layout, marks: Mapping[Held, str], share: Share
) -> _Compared:
    found = _Compared({}, {}, {})

    @cache
    def values(column: Held) -> _Values:
        cells = share.joined(*column)
        cells = printed(cells) if is_list(cells.type) else cells
        reading = replace(layout.reading, decimal=marks.get(column, layout.reading.decimal))
        chunk = make_chunk(cells, use, reading)
        filled = np.ones(len(cells), bool) if chunk.missing is None else ~chunk.missing
        numbers = chunk.numbers(reading.decimal)
        if isinstance(chunk, Numeric):
            kinds = {*chunk.spelling}
        else:
            kinds = {*parse_numbers(chunk.texts, reading.decimal)[1]}
        kinds |= {"word"} if np.isnan(numbers[filled]).any() else set()
        return _Values(filled, numbers, fold_texts(id_texts(cells)), frozenset(kinds))

    for pair in _pairs(held):
        first, last = map(values, pair)
        unlike = first.filled & last.filled & ~to_numpy(pc.equal(first.texts, last.texts))
        unequal = unlike.copy()
        unequal[unlike] = ~_are_close(last.numbers[unlike], first.numbers[unlike])
        for way, differs in ((found.as_texts, unlike), (found.as_numbers, unequal)):
            if differs.any():
                row = int(differs.argmax())
                rows = share.rows_of(row)
                shown = tuple((values(x).texts[row].as_py(), rows[x[0]] or 0) for x in pair)
                way[pair] = _Difference(share.cited(row), shown, int(differs.sum()))
    found.kinds.update({column: values(column).kinds for column in held})
    return found


def _are_close(numbers: Array, others: Array) -> Array:
    """A fraction may have been saved in single precision; whole numbers must be equal."""
    whole = (numbers == np.floor(numbers)) & (others == np.floor(others))
    return np.where(whole, numbers == others, np.isclose(numbers, others, rtol=1e-7, atol=0))

"""Each row's tags, from cells that list them or from a flag for each."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howgood.data.blocks import Array
from howgood.data.ragged import Ragged
from howgood.data.rows import ReadOptions
from howgood.errors import InputError
from howgood.inputs import arrow
from howgood.inputs.arrow import one_array, to_numpy
from howgood.inputs.layout import Field
from howgood.inputs.parse.chunks import Chunk, Column, Numeric, either, make_chunk
from howgood.inputs.parse.groups import id_texts
from howgood.inputs.parse.labels import fold, shown, value_of
from howgood.inputs.parse.lists import is_list, is_nested, items_of, printed_items
from howgood.wording import printable, quoted

_YES_AND_NO = {"yes": 1, "no": 0}
_MARKS, _RARER_MARKS = "|;,", " +/"


class Stray(NamedTuple):
    """The first flag that is neither 0 nor 1."""

    row: int
    column: str
    text: str


@dataclass(frozen=True)
class Tagged:
    """`rows` index `labels`, of which some may be unused or stand for the same tag."""

    rows: Ragged
    labels: Sequence[str]
    missing: Array | None = None
    stray: Stray | None = None

    def counted(self, skipped: Array | None) -> dict[str, int]:
        values = (self.rows if skipped is None else self.rows[~skipped]).values
        counts = np.bincount(values, minlength=len(self.labels)).tolist()
        return {label: count for label, count in zip(self.labels, counts, strict=True) if count}

    def coded(self, codes: Mapping[str, int], skipped: Array | None) -> Ragged:
        rows = self.rows if skipped is None else self.rows[~skipped]
        lookup = np.array([codes.get(label, 0) for label in self.labels], np.int32)
        return Ragged(rows.starts, lookup.take(rows.values)).as_sets(int(lookup.max(initial=0)) + 1)


def tags_of(columns: Mapping[str, Column] | pa.Table, use: Field, reading: ReadOptions) -> Tagged:
    if use.flags:
        return _of_flags([columns[name] for name in use.flags], use, reading)
    cells = one_array(columns[use.column])
    if use.width:
        return _of_flags(items_of(cells, use.width), use, reading)
    # A null is an empty cell, unless a join or a matrix has made it for a row that is not there.
    absent = arrow.nulls(cells) if use.files is not None or use.tags else None
    if is_list(cells.type):
        return replace(_of_lists(cells, use), missing=absent)
    found = _of_texts(id_texts(cells), reading)
    return replace(found, missing=either(found.missing, absent))


def _of_flags(columns: Sequence[Column], use: Field, reading: ReadOptions) -> Tagged:
    missing, strays, flags = None, [], []
    for column, name in zip(columns, use.flags or [use.column] * use.width, strict=True):
        chunk = make_chunk(column, replace(use, name=name), reading)
        values, missing = _flag_values(chunk, reading), either(missing, chunk.missing)
        flags.append(values == 1)
        odd = ~flags[-1] & (values != 0)
        if (odd := odd if chunk.missing is None else odd & ~chunk.missing).any():
            row = int(odd.argmax())
            strays.append(Stray(row, name, shown(one_array(column)[row].as_py())))
    rows = Ragged.of_columns(flags, len(columns[0]))
    return Tagged(rows, use.tags or (), missing, min(strays, default=None))


def _flag_values(chunk: Chunk, reading: ReadOptions) -> Array:
    if isinstance(chunk, Numeric):
        return chunk.values
    labels, codes = chunk.coded()
    same = (value_of(label, reading.decimal) for label in labels)
    values = [_YES_AND_NO.get(each, 2) if isinstance(each, str) else each for each in same]
    return np.array(values, np.float64).take(codes)


def _of_lists(cells: pa.Array, use: Field) -> Tagged:
    sizes, values = to_numpy(pc.list_value_length(cells)), cells.flatten()
    sizes = sizes if (absent := arrow.nulls(cells)) is None else sizes * ~absent
    if use.tags:
        return Tagged(Ragged.of_sizes(sizes, to_numpy(values)), use.tags)
    if pa.types.is_nested(values.type):
        raise InputError(
            f"Column {quoted(use.name)} holds {printable(str(cells.type))} values.",
            fix="Give it a list of tags, as texts or numbers, for each row.",
        )
    return _named(sizes, id_texts(values))


def _named(sizes: Array, texts: pa.Array) -> Tagged:
    coded = texts.dictionary_encode()
    labels, rows = coded.dictionary.to_pylist(), Ragged.of_sizes(sizes, to_numpy(coded.indices))
    return Tagged(rows.keeping(rows.values != labels.index("")) if "" in labels else rows, labels)


def _of_texts(texts: pa.Array, reading: ReadOptions) -> Tagged:
    """Each different cell is read once."""
    coded = texts.dictionary_encode()
    cells, at = coded.dictionary.to_pylist(), to_numpy(coded.indices)
    spelled = {fold(text) for text in reading.missing or ()} - {""}
    gaps = np.array([fold(cell) in spelled for cell in cells], bool)
    lists = [[] if gap else _tags_in(x, reading.tags) for x, gap in zip(cells, gaps, strict=True)]
    flat = arrow.strings([tag.strip() for tags in lists for tag in tags])
    found = _named(np.array([len(tags) for tags in lists], np.int64), flat)
    return Tagged(found.rows.take(at), found.labels, gaps.take(at) if gaps.any() else None)


def _tags_in(cell: str, mark: str | None) -> list[str]:
    """Tags may have brackets of their own, as in (a)|(b)."""
    items = printed_items(cell)
    is_bare = mark and not any(quote in cell for quote in "'\"")
    if items is not None and not (
        is_bare and len(items) == 1 and str(mark).strip() and str(mark) in items[0]
    ):
        return items
    return cell.split(mark) if mark and not is_nested(cell) else [cell]


def joining_mark(labels: Collection[str]) -> tuple[str, str] | None:
    """What joins tags in these labels, if they look like that, and one such label."""
    texts = {fold(label): label for label in sorted(labels) if label.strip()}
    for mark in _MARKS + _RARER_MARKS:
        joined = {text: [x.strip() for x in text.split(mark)] for text in texts if mark in text}
        joined = {text: parts for text, parts in joined.items() if all(parts)}
        alone = {text for text in texts if mark not in text}
        are_numbers = mark == "," and all(re.fullmatch(r"[^a-z]*(e.\d+)?", x) for x in joined)
        test = _are_joined_numbers if are_numbers else _are_joined_words
        test = _are_surely_joined if mark in _RARER_MARKS else test
        if joined and test([*joined.values()], alone, mark):
            return mark, texts[next(iter(joined))]
    return None


def _are_joined_words(joined: list[list[str]], alone: set[str], mark: str) -> bool:
    """A class may well be called "Salem, OR", but "OR" then is no class, nor ever comes first."""
    firsts = alone | {parts[0] for parts in joined}
    known = sum(any(part in firsts for part in parts[1:]) for parts in joined)
    return 2 * known >= len(joined) or (mark == "|" and any(x[0] in alone for x in joined))


def _are_surely_joined(joined: list[list[str]], alone: set[str], mark: str) -> bool:
    """Many a class has a space in its name, and a large number may have one too."""
    if len(joined) < 2 or all(re.fullmatch(r"\d{3}([.,]\d*)?", parts[-1]) for parts in joined):
        return False
    if sum(alone.issuperset(parts) for parts in joined) >= 0.8 * len(joined):
        return True
    words, sizes = {part for parts in joined for part in parts}, {*map(len, joined)}
    return len(sizes) > 2 and len(joined) > 1.5 * len(words)


def _are_joined_numbers(joined: list[list[str]], alone: set[str], mark: str) -> bool:
    """Decimals and thousands have leading zeros, repeats and parts that never come first."""
    if not all(re.fullmatch(r"0|[1-9]\d*", part) for parts in joined for part in parts):
        return False
    if any(len(parts) > 2 and any(len(x) != 3 for x in parts[-1:]) for parts in joined):
        return True
    if any(len({*parts}) < len(parts) for parts in joined):
        return False
    numbers, later = {part for parts in joined for part in parts}, {x[-1] for x in joined}
    rising = len(joined) > 3 and all(Decimal(parts[0]) < Decimal(parts[-1]) for parts in joined)
    known = len(later & (alone | {parts[0] for parts in joined})) >= 0.7 * len(later)
    stand_alone = len(numbers & alone) >= 0.6 * len(numbers)
    return bool(alone) and len(later) > 1 and (stand_alone or (rising and known))


def joined_tags(name: str, cited: str, mark: str) -> InputError:
    return InputError(
        f"Column {name} has {cited}, which looks like several tags.",
        fix=f"Pass --tags '{mark}' if a row may have many. Otherwise name the --task, such as "
        "multiclass or regression.",
    )


def nested_cell(name: str, cited: str) -> InputError:
    return InputError(
        f"Column {name} has {cited}, which is neither one value nor a plain list.",
        fix="Name a field inside it with a dot, as in result.label. For tags, give a list of them, "
        "or a column for each.",
    )

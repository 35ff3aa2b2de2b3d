"""The columns that a model learns from, and what their names and values suggest."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howgood.data.blocks import Array
from howgood.errors import InputError
from howgood.inputs import Table
from howgood.inputs.arrow import as_text, one_array, take_rows
from howgood.inputs.columns.names import is_id_name
from howgood.inputs.columns.nested import holders
from howgood.inputs.columns.to_act_on import names_in
from howgood.inputs.parse.labels import fold
from howgood.inputs.parse.numbers import parse_numbers
from howgood.wording import percent, quoted

_ENTITY = re.compile(
    r"(patient|subject|participant|person|customer|client|user|member|student|employee|account"
    r"|household|family|device|session|speaker|author|group|cluster)"
    r"([\W_]?(no|nr|num|number|code|key|name|id))?|[psu]id",
    re.IGNORECASE,
)
_DATE = r"^\d{4}[-/]\d\d?[-/]\d\d?($|[T ])|^\d\d?[-/.]\d\d?[-/.]\d{4}($|[T ])"
_NEARLY_ALL = 0.9
_MOST_STRAYS = 5


class Numerals(NamedTuple):
    """How much of a text column reads as numbers, missing values apart."""

    of_rows: float
    of_values: float
    strays: list[str]


@dataclass(frozen=True)
class Feature:
    name: str
    kind: Literal["number", "date", "text"]
    values: Array
    """float64 (dates in seconds), or objects for text. A missing value is NaN in both."""
    codes: Array
    """Each value's rank among the different values, so the order of rows has no effect."""

    @staticmethod
    def of_numbers(name: str, values: Array, *, dates: bool = False) -> "Feature":
        return Feature(name, "date" if dates else "number", values, codes_of(values))

    def take(self, rows: Array) -> "Feature":
        return Feature(self.name, self.kind, self.values[rows], codes_of(self.codes[rows]))

    @property
    def distinct(self) -> int:
        return int(self.codes.max(initial=-1)) + 1

    @property
    def is_whole(self) -> bool:
        known = self.values[~np.isnan(self.values)] if self.kind == "number" else None
        return known is not None and bool((known == known.round()).all())

    @property
    def named_as_id(self) -> bool:
        """Whether the name says that the values name things, and the values allow that."""
        named = is_id_name(self.name) or bool(_ENTITY.fullmatch(self.name.strip()))
        return named and (self.kind == "text" or self.is_whole)

    @property
    def looks_like_codes(self) -> bool:
        """Whether the values are single words with digits in them, such as P017."""
        if self.kind != "text":
            return False
        sample = self.values[np.unique(self.codes, return_index=True)[1][:200]]
        fits = [bool(re.fullmatch(r"\S*\d\S*", str(text))) for text in sample]
        return bool(np.mean(fits) >= _NEARLY_ALL)

    @property
    def names_rows(self) -> bool:
        """Whether this is a row number or a key, which tells even copies of a row apart."""
        if self.distinct < len(self.codes):
            return False
        serial = self.is_whole and np.ptp(self.values) + 1 == self.distinct
        return bool(serial or self.named_as_id or self.looks_like_codes)

    @property
    def folded(self) -> Array:
        """The values, with one spelling for the texts that share a code."""
        if self.kind != "text":
            return self.values
        spelled: dict[int, Any] = {}
        for code, text in zip(self.codes.tolist(), self.values, strict=True):
            spelled[code] = min(spelled.get(code, text), text)
        return np.array([spelled[code] for code in range(self.distinct)], object)[self.codes]

    def numerals(self) -> Numerals:
        """By the reader's own rules, so that $1,200 and 5% are numbers."""
        known = pa.array(self.values, pa.string(), from_pandas=True).drop_null()
        if not len(known):
            return Numerals(0.0, 0.0, [])
        texts, rows = pc.value_counts(known).flatten()
        numeric = ~np.isnan(parse_numbers(texts, None)[0])
        # Among numbers NA and its like are missing values, so any other word is to blame first.
        strays = sorted(
            texts.filter(pa.array(~numeric)).to_pylist(),
            key=lambda text: (fold(text) in ("na", "n/a", "nan", "null"), text),
        )
        share = np.average(numeric, weights=rows.to_numpy())
        return Numerals(float(share), float(numeric.mean()), strays)

    def share_matching(self, pattern: str) -> float:
        """The share of the texts, missing ones apart, that match."""
        texts = pa.array(self.values, pa.large_string(), from_pandas=True)
        return float(pc.mean(pc.match_substring_regex(texts, pattern)).as_py() or 0.0)


def codes_of(values: Array) -> Array:
    """Each value's rank among the different values, from 0."""
    return np.unique(values, return_inverse=True)[1]


def ranks_of(texts: pa.Array) -> Array:
    found: Array = pc.rank(texts, tiebreaker="dense").to_numpy().astype(np.int64) - 1
    return found


def _one_spelling(texts: pa.Array) -> pa.Array:
    """Texts that would be the same label all get the first of their spellings."""
    coded = texts.dictionary_encode()
    typed = coded.dictionary.to_pylist()
    first = {fold(text): text for text in sorted(typed, reverse=True)}
    return pa.array([first[fold(text)] for text in typed], texts.type).take(coded.indices)


def as_texts(table: Table, name: str) -> Feature:
    column = one_array(table.data.column(name))
    try:
        texts = as_text(column)
    except pa.ArrowException:  # lists, structs and bytes, which only a user's own pipeline can use
        texts = pa.array(["" if each is None else repr(each) for each in column.to_pylist()])
    texts = pc.utf8_trim_whitespace(texts)
    missing = pc.is_in(texts, pa.array(["", *(table.reading.missing or ())], texts.type))
    values = np.where(missing.to_numpy(False), np.nan, texts.to_numpy(False))
    texts = pc.if_else(missing, "", texts)
    # Keys may differ in case alone.
    codes = ranks_of(texts if is_id_name(name) else _one_spelling(texts))
    return Feature(name, "text", values, codes)


def _is_spoilt(texts: Feature) -> bool:
    """Whether a few words such as "?", in any number of rows, keep a column from being amounts."""
    if texts.distinct <= 20 or texts.named_as_id:
        return False
    found = texts.numerals()
    return found.of_values >= _NEARLY_ALL and 0 < len(found.strays) <= _MOST_STRAYS


def read_feature(table: Table, name: str, *, strict: bool = True) -> Feature:
    """A column as numbers, dates or text. Unless `strict`, one that is in doubt is text."""
    column = table.data.column(name)
    if pa.types.is_floating(column.type) and table.reading.missing is None:
        return Feature.of_numbers(name, column.to_numpy().astype(np.float64))
    if pa.types.is_nested(column.type) or pa.types.is_binary(column.type):
        return as_texts(table, name)
    try:
        kind = table.kind(name)
        if kind == "number":
            values = table.numbers(name)
            # Keys of 16 digits or more would run together as floats.
            if not (is_id_name(name) and (np.abs(values) > 2**53).any()):
                return Feature.of_numbers(name, values)
        texts = as_texts(table, name)
        # One bad date must not turn the column into categories, and hide it from time-leak.
        if kind == "date" or texts.share_matching(_DATE) >= _NEARLY_ALL:
            return Feature.of_numbers(name, table.times(name, allow_missing=True)[0], dates=True)
        if table.source.files and _is_spoilt(texts):
            table.numbers(name)  # refuses, naming the word and its line
    except InputError:
        if strict:
            raise
        return as_texts(table, name)
    return texts


def notes_on(features: Sequence[Feature]) -> list[str]:
    """A stray word makes categories of a column of numbers, which the user should hear of."""
    notes = []
    for each in features:
        found = each.numerals() if each.kind == "text" else None
        if found and found.strays and (found.of_rows > 0.5 or found.of_values >= _NEARLY_ALL):
            notes.append(
                f"Column {quoted(each.name)} has numbers, but was read as text because it also "
                f"has {quoted(found.strays[0])}. If that marks a gap, name it with --missing."
            )
    return notes


def unseen_notes(
    features: Sequence[Feature], splits: Sequence[tuple[Array, Array]], *, folded: bool
) -> list[str]:
    """Name the text features whose held-out values are mostly new to the model."""
    notes = []
    for each in features:
        if each.kind != "text" or not len(splits[0][0]):
            continue
        known = each.values == each.values
        codes = each.codes if folded else ranks_of(pa.array(np.where(known, each.values, "")))
        new = np.concatenate([~np.isin(codes[b], codes[a])[known[b]] for a, b in splits])
        if new.sum() > len(new) / 2:
            notes.append(
                f"In column {quoted(each.name)}, {percent(new.mean())} of the held-out values were "
                "never seen in training. Check that both sides spell them alike, or --ignore it."
            )
    return notes


def feature_names(table: Table, roles: dict[str, str], features: Any, ignore: Any) -> list[str]:
    """Those asked for, or else every column without a role. `roles` maps roles to columns."""
    header = table.data.column_names
    ignored = {table.find(name, "ignore") for name in names_in(ignore or (), header)}
    if features is None:
        spoken_for = {*roles.values(), *table.index, *table.paths, *holders(table.paths.values())}
        chosen = [table.find(name) for name in header if name not in spoken_for]
    else:
        chosen = [table.find(name, "features") for name in names_in(features, header)]
    if roles.get("truth") in chosen:
        raise InputError(
            f"Column {quoted(roles['truth'])} is the truth, so it cannot be a feature too.",
            fix="Take it out of --features.",
        )
    return [name for name in dict.fromkeys(chosen) if name not in ignored]


def rows_of(frame: Any, rows: Array) -> Any:
    """Some rows of a pandas, Polars or Arrow table or an array, in the same type."""
    if hasattr(frame, "iloc"):
        return frame.iloc[rows]
    return take_rows(frame, rows) if isinstance(frame, pa.Table | pa.RecordBatch) else frame[rows]

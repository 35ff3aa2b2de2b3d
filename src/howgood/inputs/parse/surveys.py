"""Small, mergeable facts about rows: all that is needed to settle how they are read."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache, reduce

import numpy as np

from howgood.data.blocks import Array
from howgood.data.rows import MODEL
from howgood.inputs.arrow import strings, to_arrow
from howgood.inputs.layout import (
    AHEAD_ROLES,
    BASELINE,
    KNOWN,
    NAMING_ROLES,
    OUTPUT_ROLES,
    TIME_ROLES,
    Field,
    Label,
    Layout,
)
from howgood.inputs.limits import MAX_CLASSES, MAX_TAGS
from howgood.inputs.parse.chunks import (
    LABEL_ROLES,
    Chunk,
    Numeric,
    Text,
    either,
    rows_in,
    too_varied,
)
from howgood.inputs.parse.dates import DateFacts, in_seconds, survey_dates
from howgood.inputs.parse.matches import Decisions, Hits, decisions_of, merged_decisions
from howgood.inputs.parse.numbers import Spelling, comma_spelling, parse_numbers
from howgood.inputs.parse.parts import Faults, Part, Unlabelled, find_faults, repeats, without
from howgood.inputs.parse.tags import Stray
from howgood.threads import parallel_map

_MOST_LABELS = 2 * MAX_CLASSES
"""Spellings, of which a class may have several."""


@dataclass(slots=True)
class Facts:
    """What one field holds, in the rows where it matters."""

    values: int = 0
    missing: int = 0
    labels: dict[Label, float] | None = field(default_factory=dict)
    """Rows by value; None where there are too many values, or they cannot be labels."""
    na: dict[Label, float] = field(default_factory=dict)
    """Rows by each text, such as NA, that was taken for a missing value."""
    low: float = math.inf
    high: float = -math.inf
    fraction: float | None = None
    """The first number that is not whole."""
    spelling: Spelling = field(default_factory=dict)
    stored_dates: int = 0
    text_dates: DateFacts | None = None
    tags: Counter[str] = field(default_factory=Counter)
    """Rows by tag, of which there may be many more than of labels."""

    def merge(self, other: "Facts") -> "Facts":
        labels = None
        if self.labels is not None and other.labels is not None:
            labels = _added(self.labels, other.labels)
        first, second = self.text_dates, other.text_dates
        return Facts(
            self.values + other.values,
            self.missing + other.missing,
            labels if labels is None or len(labels) <= _MOST_LABELS else None,
            _added(self.na, other.na),
            min(self.low, other.low),
            max(self.high, other.high),
            other.fraction if self.fraction is None else self.fraction,
            other.spelling | self.spelling,
            self.stored_dates + other.stored_dates,
            first.merge(second) if first and second else first or second,
            self.tags + other.tags if len(self.tags) <= MAX_TAGS else self.tags,
        )


@dataclass(slots=True)
class Survey:
    """Facts about some rows. Merge surveys in row order, so that errors name the right line."""

    size: int = 0
    with_truth: int = 0
    used: int = 0
    facts: dict[str, Facts] = field(default_factory=dict)
    filled: frozenset[str] = frozenset()
    """The fields that have a value in any row."""
    off_one: frozenset[str] = frozenset()
    """The models whose class scores do not sum to 1."""
    hits: Hits = field(default_factory=Hits)
    decisions: Decisions = field(default_factory=dict)
    """These two only where the layout asks."""
    found: int | None = None
    """The row that the layout seeks."""
    unlabelled: Unlabelled = field(default_factory=Unlabelled)
    stray: Stray | None = None

    def merge(self, other: "Survey") -> "Survey":
        shared = {k: f.merge(other.facts[k]) for k, f in self.facts.items() if k in other.facts}
        later = None if other.found is None else self.size + other.found
        return Survey(
            self.size + other.size,
            self.with_truth + other.with_truth,
            self.used + other.used,
            self.facts | other.facts | shared,
            self.filled | other.filled,
            self.off_one | other.off_one,
            self.hits.merge(other.hits),
            merged_decisions(self.decisions, other.decisions),
            later if self.found is None else self.found,
            self.unlabelled.merge(other.unlabelled),
            self.stray or (other.stray and other.stray._replace(row=self.size + other.stray.row)),
        )


def _added(first: dict[Label, float], second: dict[Label, float]) -> dict[Label, float]:
    return first | {label: first.get(label, 0) + rows for label, rows in second.items()}


def survey_parts(parts: Iterable[Part], layout: Layout) -> Survey:
    return reduce(Survey.merge, parallel_map(lambda part: survey_part(part, layout), parts))


def survey_part(part: Part, layout: Layout) -> Survey:
    faults = find_faults(part, layout)
    if layout.seek:
        return Survey(part.size, found=_seek(part, layout, faults, *layout.seek))
    counts = repeats(part, layout)
    keys = [key for key, use in layout.fields.items() if use.role not in ("id", "keep", KNOWN)]
    size = part.size
    survey = Survey(size, size - rows_in(faults.no_truth), size - rows_in(faults.unused))
    for key in keys:
        use, chunk, skip = layout.fields[key], part.chunks[key], _skipped(key, layout, faults)
        facts = survey.facts[key] = _facts(without(chunk, skip), use, layout, _kept(counts, skip))
        if tagged := part.tags.get(key):
            facts.tags = Counter(tagged.counted(either(skip, tagged.missing)))
            survey.stray = survey.stray or tagged.stray
        if key in ("weight", "count") and facts.missing:
            facts.missing = rows_in(without(chunk, faults.no_truth).missing)
        if use.role == "score" and isinstance(chunk, Text) and skip is not None:
            # Text among scores betrays a row that is not data, even where that row is left out.
            every = _facts(without(chunk, faults.weightless), use, layout, None)
            facts.spelling = every.spelling | facts.spelling
    survey.unlabelled = Unlabelled.of(part, faults, counts)
    survey.filled = frozenset(k for k in keys if rows_in(part.chunks[k].missing) < size)

    def numbers(key: str) -> Array:
        return without(part.chunks[key], faults.unused).numbers(layout.fields[key].decimal)

    scored = [model for model in layout.models if model.class_scores and layout.may_have_classes]
    survey.off_one = frozenset(m.name for m in scored if not _sum_to_one([*map(numbers, m.scores)]))
    if layout.count_hits:
        kept = _kept(counts, faults.unused)
        survey.hits = Hits.of(numbers("truth"), numbers(layout.predictions[0]), kept)
    if layout.decisions_by:
        scores = [*map(numbers, layout.models[0].scores)]
        labels, codes = without(part.chunks[layout.decisions_by], faults.unused).coded()
        survey.decisions = decisions_of(labels, codes, scores)
    return survey


def _kept(counts: Array | None, skipped: Array | None) -> Array | None:
    return counts if counts is None or skipped is None else counts[~skipped]


def _skipped(key: str, layout: Layout, faults: Faults) -> Array | None:
    """The rows in which a field's values do not matter."""
    if key in ("weight", "count"):
        return None
    if key == "truth":
        return faults.weightless
    is_output = key in (BASELINE, *AHEAD_ROLES) or layout.fields[key].role in OUTPUT_ROLES
    return faults.unused if is_output else faults.no_truth


def _facts(chunk: Chunk, use: Field, layout: Layout, counts: Array | None) -> Facts:
    facts = Facts(missing=rows_in(chunk.missing))
    if chunk.missing is not None:
        if isinstance(chunk, Text):
            spelled = _tally(chunk.take(chunk.missing), counts=None, facts=None) or {}
            facts.na = {str(t).strip(): n for t, n in spelled.items() if str(t).strip()}
        counts = _kept(counts, chunk.missing)
        chunk = chunk.take(~chunk.missing)
    if isinstance(chunk, Numeric):
        facts.values = len(chunk.values)
    else:
        facts.values = len(chunk.texts if chunk.codes is None else chunk.codes)
    if not facts.values or use.role in ("group", *NAMING_ROLES) or use.tags is not None:
        return facts

    if isinstance(chunk, Numeric):
        values = chunk.values
        if chunk.per_second:
            values = in_seconds(np.array([values.min(), values.max()]), chunk.per_second)
        facts.stored_dates = facts.values if chunk.dates else 0
        kind = "boolean" if values.dtype.kind == "b" else "number"
        facts.spelling = chunk.spelling or {kind: str(values[0])}
    else:
        values = _read_texts(chunk, use, layout, facts)
    if len(values):
        span = chunk.span if isinstance(chunk, Numeric) else None
        facts.low, facts.high = map(float, span or (values.min(), values.max()))
        if use.role in (*LABEL_ROLES, "count", "horizon") or use.optional:
            facts.fraction = _first_fraction(values)
    classes_asked = layout.target is not None or layout.positive is not None
    has_marks = layout.in_units and (layout.positive is not None or isinstance(chunk, Text))
    wanted = use.role in ("by", MODEL) or (
        use.role in LABEL_ROLES
        and (layout.may_have_classes or has_marks)
        and (facts.fraction is None or classes_asked or isinstance(chunk, Text))
    )
    facts.labels = _tally(chunk, counts, facts) if wanted else None
    return facts


def _read_texts(chunk: Text, use: Field, layout: Layout, facts: Facts) -> Array:
    """Note how the texts are written, and return the numbers among them."""
    texts = chunk.texts
    if chunk.codes is not None:
        texts = texts.filter(to_arrow(chunk.totals() > 0))
    if use.role in (*TIME_ROLES, "by"):
        facts.text_dates = survey_dates(texts, layout.reading.date_format)
        if facts.text_dates.formats:
            facts.spelling = {"text": facts.text_dates.example}
            return np.empty(0)
    quick = chunk.with_commas
    if quick is not None and (spelling := comma_spelling(texts, quick, use.decimal)):
        facts.spelling = spelling
        return quick
    if chunk.codes is None and use.optional and len(texts) > 64:
        # Nobody named this column, and its first values show that it holds no numbers.
        facts.spelling = parse_numbers(texts[:64], use.decimal)[1]
        if "text" in facts.spelling and "number" not in facts.spelling:
            return np.empty(0)
    if len(texts) <= 64:
        values, facts.spelling = _parse_few(tuple(texts.to_pylist()), use.decimal)
    else:
        values, facts.spelling = parse_numbers(texts, use.decimal)
    numbers: Array = values[~np.isnan(values)]
    return numbers


@lru_cache(maxsize=16)
def _parse_few(texts: tuple[str, ...], decimal: str | None) -> tuple[Array, Spelling]:
    """Part after part has the same few labels."""
    return parse_numbers(strings(texts), decimal)


def _first_fraction(values: Array) -> float | None:
    if values.dtype.kind == "f":
        for some in (values[:64], values):
            if (broken := some != np.floor(some)).any():
                return float(some[broken.argmax()])
    return None


def _tally(chunk: Chunk, counts: Array | None, facts: Facts | None) -> dict[Label, float] | None:
    if isinstance(chunk, Numeric):
        values = chunk.values
        pair = facts and facts.fraction is None and facts.high - facts.low <= 1
        if facts and pair and counts is None and abs(facts.low) < 2**52:
            low, high = int(facts.low), int(facts.high)
            is_bool = values.dtype.kind == "b"
            highs = rows_in(values if is_bool and high else values == high)
            rows = {low: len(values) - highs, high: highs}
            return {str(bool(v)) if is_bool else v: n for v, n in rows.items()}
        if too_varied(values):
            return None
    elif chunk.codes is None and too_varied(chunk.texts):
        return None
    labels, codes = chunk.coded()
    if isinstance(chunk, Text) and chunk.codes is not None and counts is None:
        totals = chunk.totals()
    else:
        totals = np.bincount(codes, counts, len(labels))
    if np.count_nonzero(totals) > _MOST_LABELS:
        return None
    return {label: n for label, n in zip(labels, totals.tolist(), strict=True) if n}


def _sum_to_one(columns: list[Array]) -> bool:
    """Whether each row does, within what rounding to its own number of decimals explains."""
    with np.errstate(invalid="ignore", over="ignore"):
        total = np.zeros(len(columns[0]))
        for column in columns:
            total += column
        error = np.abs(total - 1)
        # Half-precision softmax alone can be this far out.
        rows = np.flatnonzero(~(error <= 0.0101))
        if not (error[rows] <= 0.25).all():
            return False
        for scale in (1e2, 1e3, 1e4):
            explained = error[rows] <= 0.5001 * len(columns) / scale
            for column in columns if len(rows) else ():
                steps = column[rows] * scale
                explained &= np.abs(steps - np.rint(steps)) < 1e-3
            rows = rows[~explained]
    return not len(rows)


def _seek(part: Part, layout: Layout, faults: Faults, key: str, value: Label | None) -> int | None:
    chunk, skip = part.chunks[key], _skipped(key, layout, faults)
    if (tagged := part.tags.get(key)) and value is not None:
        wanted = np.array([label == value for label in tagged.labels], bool)
        at: Array | None = tagged.rows.totals(wanted.take(tagged.rows.values)) > 0
    elif value is None:
        at, skip = chunk.missing, skip if key in ("truth", *AHEAD_ROLES) else faults.no_truth
    elif isinstance(chunk, Text) and isinstance(value, str):
        labels, codes = chunk.coded()
        skip = faults.weightless if layout.fields[key].role == "score" else skip
        at = np.array([str(label).strip() == value.strip() for label in labels], bool)[codes]
    else:
        try:
            number = float({"True": 1, "False": 0}.get(str(value), value))
        except ValueError:
            return None
        at = chunk.numbers(layout.fields[key].decimal) == number
    if at is not None and skip is not None:
        at = at & ~skip
    return int(at.argmax()) if at is not None and at.any() else None

"""Turn parts into blocks, by a plan."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from howgood.data.blocks import Array, Block
from howgood.data.ragged import Ragged
from howgood.data.rows import MODEL, UNIT, Predictions
from howgood.inputs.arrow import gathered, to_arrow
from howgood.inputs.infer.planning import Plan
from howgood.inputs.layout import BASELINE, KNOWN, NAMING_ROLES, OUTPUT_ROLES, Label
from howgood.inputs.parse.chunks import Chunk, Numeric, either, rows_in
from howgood.inputs.parse.dates import parse_dates
from howgood.inputs.parse.groups import gather_ids, hashed_groups, number_groups
from howgood.inputs.parse.labels import PAIRS, value_of
from howgood.inputs.parse.parts import (
    Faults,
    Part,
    find_faults,
    lacking_baseline,
    lacking_truth,
    repeats,
    without,
)
from howgood.inputs.parse.series import number_series
from howgood.threads import parallel_map


def encode_parts(
    parts: list[Part], plan: Plan, offset: int = 0, whole: Mapping[str, Any] | None = None
) -> Predictions:
    """Encode the parts, emptying them on the way so that no column is held twice.

    `whole` has the columns that the parts are slices of; one that is right already is not copied.
    """
    layout = plan.layout
    faults = parallel_map(lambda part: find_faults(part, layout), parts)
    lacking = [lacking_baseline(*each) for each in zip(parts, faults, strict=True)]
    setup = replace(plan.setup, **_row_counts(parts, faults, lacking, plan))
    # Rows with a truth are encoded together, and the unscored ones then split off.
    dropped = [either(fault.no_truth, rows) for fault, rows in zip(faults, lacking, strict=True)]
    unused = [either(fault.unused, rows) for fault, rows in zip(faults, lacking, strict=True)]
    gone = _joined(parts, dropped)
    unscored = _joined(parts, unused)
    size = sum(part.size for part in parts)
    rows: Block = {"row": range(offset, offset + size)}
    if gone is not None:
        rows["row"] = np.flatnonzero(~gone) + offset
        unscored = None if unscored is None else unscored[~gone]

    unlabelled = _unlabelled(parts, faults, plan, offset)
    models = [*setup.models, *filter(None, [setup.baseline])]
    outputs = {BASELINE, *(key for model in models for key in model.keys)}
    arrays = {name: each for name, each in (whole or {}).items() if isinstance(each, np.ndarray)}
    labels: dict[str, Any] = {}
    if "truth" not in layout.fields:
        rows["truth"] = _have_a_truth(parts, gone)
    for key, use in layout.fields.items():
        source = arrays.get(use.column)
        if key == "id":
            ids = gather_ids([part.ids for part in parts])
            rows[key] = ids if gone is None else ids.filter(to_arrow(~gone))
        elif use.role == "keep":
            values = gathered([part.kept.pop(key) for part in parts])
            rows[key] = values if gone is None else _rows(values, ~gone)
        elif key == "group":
            chunks = [without(p.chunks.pop(key), d) for p, d in zip(parts, dropped, strict=True)]
            rows[key], labels["groups"] = number_groups(chunks, source if gone is None else None)
            del chunks
        elif key in NAMING_ROLES:
            chunks = [without(p.chunks.pop(key), d) for p, d in zip(parts, dropped, strict=True)]
            rows[key], labels["series"] = number_series(chunks, exact=key == UNIT)
            del chunks
        elif use.tags is not None:
            rows[key] = _tags(key, parts, unused if key in outputs else dropped, plan)
        elif key in outputs:
            rows[key] = _column(key, parts, unused, plan, source)
        elif use.role not in (*OUTPUT_ROLES, KNOWN):
            rows[key] = _column(key, parts, dropped, plan, source)
    if unscored is None or not unscored.any():
        return Predictions(setup=setup, rows=rows, unlabelled=unlabelled, **labels)
    rows["row"] = np.arange(offset, offset + size) if gone is None else rows["row"]
    rest: Block = {}
    for key in [key for key in rows if key not in outputs]:
        rest[key], rows[key] = _rows(rows[key], unscored), _rows(rows[key], ~unscored)
    return Predictions(setup=setup, rows=rows, unscored=rest, unlabelled=unlabelled, **labels)


def _have_a_truth(parts: list[Part], gone: Array | None) -> Array:
    """In place of the truth, for rows that need none."""
    masks = [p.chunks[KNOWN].missing if KNOWN in p.chunks else np.ones(p.size, bool) for p in parts]
    lacking = _joined(parts, masks)
    known = np.ones(sum(part.size for part in parts), bool) if lacking is None else ~lacking
    return known if gone is None else known[~gone]


def _rows(column: Any, where: Array) -> Any:
    return column.filter(to_arrow(where)) if isinstance(column, pa.Array) else column[where]


def _joined(parts: list[Part], masks: list[Array | None]) -> Array | None:
    if all(mask is None for mask in masks):
        return None
    pairs = zip(parts, masks, strict=True)
    return np.concatenate([np.zeros(p.size, bool) if m is None else m for p, m in pairs])


def _row_counts(
    parts: list[Part], faults: list[Faults], lacking: list[Array | None], plan: Plan
) -> dict[str, Any]:
    read = weightless = no_truth = unused = no_baseline = 0
    for part, fault, lacks in zip(parts, faults, lacking, strict=True):
        counts = repeats(part, plan.layout)
        read += part.size if counts is None else int(counts.sum())
        weightless += rows_in(fault.weightless, counts)
        no_truth += rows_in(fault.no_truth, counts)
        unused += rows_in(fault.unused, counts)
        no_baseline += rows_in(lacks, counts)
    causes = {
        "no truth": no_truth - weightless,
        "no prediction": unused - no_truth,
        "no baseline": no_baseline,
        "weight 0": weightless,
    }
    left_out = {cause: rows for cause, rows in causes.items() if rows}
    return {"rows_read": read, "rows_used": read - unused - no_baseline, "left_out": left_out}


def _column(
    key: str, parts: list[Part], dropped: list[Array | None], plan: Plan, source: Array | None
) -> Array:
    use, codes = plan.layout.fields[key], plan.codes.get(key)
    code_type = np.int32 if use.role in ("by", MODEL) else plan.setup.target.dtype
    dtype = np.float64 if codes is None else code_type
    flags = dtype is np.bool_
    unit = plan.setup.weight_unit if key == "weight" else 1.0
    if source is not None and source.dtype == dtype and all(rows is None for rows in dropped):
        right = unit == 1 and not plan.layout.reading.missing
        if codes is not None:
            right = flags and codes.get("True", 1) == 1 and codes.get("False", 0) == 0
        if right:
            return np.ascontiguousarray(source)

    def encoded(index: int) -> Array:
        chunk = without(parts[index].chunks.pop(key), dropped[index])
        if codes is not None and dtype is np.float64:
            return np.array([0, 1, np.nan]).take(label_codes(chunk, codes))
        if codes is not None:
            return _flags(chunk, codes) if flags else label_codes(chunk, codes)
        values = numbers_in(chunk, use.decimal, plan.date_formats.get(key))
        # A weight that is tiny beside the largest must still be above 0.
        return values if unit == 1 else np.maximum(values / unit, np.finfo(float).tiny)

    if len(parts) == 1:
        return np.ascontiguousarray(encoded(0), dtype)
    sizes = [part.size - rows_in(rows) for part, rows in zip(parts, dropped, strict=True)]
    ends = np.cumsum(sizes)
    column = np.empty(ends[-1], dtype)

    def fill(index: int) -> None:
        column[ends[index] - sizes[index] : ends[index]] = encoded(index)
        if source is None and index % 16 == 15:
            pa.default_memory_pool().release_unused()

    parallel_map(fill, range(len(parts)))
    return column


def _tags(key: str, parts: list[Part], dropped: list[Array | None], plan: Plan) -> Ragged:
    codes = {str(label): code for label, code in plan.codes[key].items()}
    each = parallel_map(
        lambda i: parts[i].tags.pop(key).coded(codes, dropped[i]), range(len(parts))
    )
    return Ragged.joined(each)


def numbers_in(chunk: Chunk, decimal: str | None, date_format: str | None) -> Array:
    """Numbers, or dates as seconds, with NaN for a missing value."""
    if date_format is None or isinstance(chunk, Numeric):
        return chunk.numbers(decimal)
    texts = chunk.texts if chunk.codes is None else chunk.texts.take(to_arrow(chunk.codes))
    if chunk.missing is None:
        return parse_dates(texts, date_format)
    values = np.full(len(texts), np.nan)
    values[~chunk.missing] = parse_dates(texts.filter(to_arrow(~chunk.missing)), date_format)
    return values


def label_codes(chunk: Chunk, codes: dict[Label, int]) -> Array:
    """Each row's code, with -1 for a missing value."""
    labels, rows = chunk.coded()
    lookup = [codes.get(label, codes.get(str(label).strip(), -1)) for label in labels]
    coded: Array = np.array(lookup, np.int32).take(rows)
    if isinstance(chunk, Numeric) and chunk.missing is not None:
        coded[chunk.missing] = -1
    return coded


def _flags(chunk: Chunk, codes: dict[Label, int]) -> Array:
    if isinstance(chunk, Numeric) and chunk.values.dtype.kind != "b":
        positive = [v for v, code in codes.items() if code == 1 and not isinstance(v, str)]
        if len(positive) == 1:
            flags: Array = chunk.values == positive[0]
            return flags
    labels, rows = chunk.coded()
    positives = np.array([codes.get(label) == 1 for label in labels], bool)
    return rows == int(positives.argmax()) if positives.sum() == 1 else positives.take(rows)


def _unlabelled(parts: list[Part], faults: list[Faults], plan: Plan, offset: int) -> Block | None:
    """See `Predictions.unlabelled`. Nothing in these rows is refused: junk counts as missing."""
    if not plan.unlabelled:
        return None
    masks = [lacking_truth(*each) for each in zip(parts, faults, strict=True)]
    starts = np.cumsum([offset, *(part.size for part in parts)])[:-1]
    found = [(p, m, at) for p, m, at in zip(parts, masks, starts, strict=True) if m is not None]
    if not found:
        return None
    positions = np.concatenate([np.flatnonzero(mask) + start for _, mask, start in found])
    block: Block = {"truth": np.zeros(len(positions), bool), "row": positions}
    pieces = [_some_rows(part, mask, plan) for part, mask, _ in found]
    for key in plan.unlabelled:
        if key == "id":
            block[key] = gather_ids([piece.ids for piece in pieces])
        elif key == "group":
            block |= hashed_groups([piece.chunks[key] for piece in pieces])
        else:
            block[key] = np.concatenate([_or_nan(piece, key, plan) for piece in pieces])
    return block


def _some_rows(part: Part, mask: Array, plan: Plan) -> Part:
    chunks = {key: chunk.take(mask) for key, chunk in part.chunks.items() if key in plan.unlabelled}
    ids = part.ids.filter(to_arrow(mask)) if part.ids is not None else None
    return Part(int(np.count_nonzero(mask)), chunks, ids)


def _or_nan(part: Part, key: str, plan: Plan) -> Array:
    if key == "count" and (counts := repeats(part, plan.layout)) is not None:
        return counts
    if key in plan.codes:
        return _codes_or_nan(part.chunks[key], key, plan)
    values = part.chunks[key].numbers(plan.layout.fields[key].decimal)
    if key == "weight":
        return np.maximum(values / plan.setup.weight_unit, np.finfo(float).tiny)
    return values if plan.setup.target.has_classes else np.where(np.isinf(values), np.nan, values)


def _codes_or_nan(chunk: Chunk, key: str, plan: Plan) -> Array:
    """A class may be predicted, or spelled in some way, in these rows alone."""
    setup, codes, decimal = plan.setup, plan.codes[key], plan.layout.fields[key].decimal
    known: dict[Label, int] = {value_of(name, decimal): i for i, name in enumerate(setup.classes)}
    known |= {value_of(label, decimal): code for label, code in codes.items()}
    for pair in PAIRS if setup.target.has_positive else ():
        for one, other in (pair, pair[::-1]):
            if one in known and other not in known and other != -1:
                known[other] = 1 - known[one]
    labels, rows = chunk.coded()
    lookup = [codes.get(label, known.get(value_of(label, decimal), np.nan)) for label in labels]
    values: Array = np.array(lookup, np.float64).take(rows)
    return values if chunk.missing is None else np.where(chunk.missing, np.nan, values)

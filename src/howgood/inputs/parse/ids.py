"""Notice ids that repeat, and make groups of them."""

from collections.abc import Container
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import structs

from howgood.data.blocks import Array, mix
from howgood.data.rows import UNIT, Predictions, ReadOptions, Setup
from howgood.inputs import arrow
from howgood.inputs.arrow import to_arrow, to_numpy
from howgood.inputs.layout import Field
from howgood.inputs.parse.chunks import Chunk, Numeric, make_chunk
from howgood.inputs.parse.groups import hashed_groups, id_texts, number_groups, without_point
from howgood.wording import quoted

_WORD = 8
_FIRST_BYTES = np.array([(1 << 8 * size) - 1 for size in range(_WORD + 1)], np.uint64)


class IdSurvey(NamedTuple):
    """What some rows show alone. `span` holds the least and greatest id, if all are integers."""

    repeat: bool
    span: tuple[int, int] | None

    @staticmethod
    def of(ids: pa.Array, reading: ReadOptions) -> "IdSurvey":
        chunk, span = _as_chunk(ids, reading), None
        if isinstance(chunk, Numeric):
            span = int(chunk.values.min()), int(chunk.values.max())
        return IdSurvey(ids_repeat(ids, reading), span)


def ids_repeat(ids: pa.Array, reading: ReadOptions) -> bool:
    """Whether two of these gathered ids are the same, missing ones apart."""
    if pa.types.is_integer(ids.type):
        if _are_distinct(to_numpy(ids)):
            return False
    elif _are_distinct(_fingerprints(without_point(ids))):
        return False
    keys = present_ids(ids, reading)
    return len(pc.unique(keys)) < len(keys)


def present_ids(ids: pa.Array, reading: ReadOptions) -> pa.Array:
    """The ids that are not missing, as text. Their case is kept: keys may differ in it alone."""
    texts = without_point(id_texts(ids))
    missing = _as_chunk(texts, reading).missing
    return texts if missing is None else texts.filter(to_arrow(~missing))


def group_labels(ids: pa.Array, positions: Array | range, reading: ReadOptions) -> pa.Array:
    """The ids, with a label of its own for each row that lacks one."""
    ids = ids if pa.types.is_integer(ids.type) else without_point(ids)
    if (missing := _as_chunk(ids, reading).missing) is None:
        return ids
    names = arrow.strings([f"(row {at + 1})" for at in np.asarray(positions)[missing].tolist()])
    return pc.replace_with_mask(id_texts(ids), to_arrow(missing), names.cast(pa.large_string()))


def may_group_by_id(roles: Container[str]) -> bool:
    return "id" in roles and "group" not in roles and UNIT not in roles


def grouped_by_id(found: Predictions) -> Predictions:
    """The rows as --group would have read them from the same column."""
    reading = found.setup.reading
    blocks = {name: block for name in ("rows", "unscored") if (block := getattr(found, name))}
    labels = [group_labels(block["id"], block["row"], reading) for block in blocks.values()]
    codes, groups = number_groups([_as_chunk(each, reading) for each in labels])
    pieces = np.split(codes, np.cumsum([len(each) for each in labels])[:-1])
    grouped = {
        name: block | {"group": own}
        for (name, block), own in zip(blocks.items(), pieces, strict=True)
    }
    if rest := found.unlabelled:
        chunk = _as_chunk(group_labels(rest["id"], rest["row"], reading), reading)
        grouped["unlabelled"] = rest | hashed_groups([chunk])
    return replace(found, setup=noting_id_groups(found.setup), groups=groups, **grouped)


def noting_id_groups(setup: Setup) -> Setup:
    source = setup.source
    name = source.columns.get("id")
    columns = source.columns if name is None else source.columns | {"group": name}
    notes = (*source.notes, id_groups_note(name))
    return replace(setup, source=structs.replace(source, columns=columns, notes=notes))


def id_groups_note(column: str | None) -> str:
    where = "" if column is None else f" in column {quoted(column)}"
    return f"Ids repeat{where}, so --id acts as --group: rows with the same id belong together."


def _as_chunk(ids: pa.Array, reading: ReadOptions) -> Chunk:
    return make_chunk(ids, Field("", "id", "group"), reading)


def _are_distinct(values: Array) -> bool:
    if (values[1:] > values[:-1]).all():
        return True
    ordered = np.sort(values)
    return bool((ordered[1:] != ordered[:-1]).all())


def _fingerprints(texts: pa.Array) -> Array:
    """Of each text's first and last bytes. Sorting these is far quicker than hashing the texts."""
    starts, data = arrow.text_bytes(texts)
    padded = np.concatenate([data, np.zeros(_WORD, np.uint8)])
    words = np.ndarray(len(data) + 1, "<u8", padded, strides=(1,))
    lengths = np.diff(starts)
    first: Array = words[starts[:-1]] & _FIRST_BYTES.take(lengths, mode="clip")
    if lengths.max(initial=0) <= _WORD:
        return first
    last = words[np.maximum(starts[1:] - _WORD, 0)] * (lengths > _WORD)
    both: Array = mix(first) + last
    return both

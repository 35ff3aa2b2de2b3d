"""Notice files that hold the same rows, such as two models' predictions, before they are pooled."""

import hashlib
import math
import zlib
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howgood.data.blocks import Array
from howgood.data.rows import MODEL
from howgood.errors import InputError
from howgood.inputs.arrow import matches, one_array, take_values, to_arrow, to_numpy
from howgood.inputs.columns.names import find_column
from howgood.inputs.layout import ARRAY, Layout
from howgood.inputs.parse.chunks import Numeric, make_chunk
from howgood.inputs.parse.groups import without_point
from howgood.inputs.parse.labels import value_of
from howgood.inputs.parse.parts import Part
from howgood.inputs.read.join_keys import keys_of
from howgood.inputs.read.sources import Files
from howgood.wording import quoted

_PROBES = 20_000
_FIRST_ROWS = 20_000
_BY_CHANCE = 0.01


def refuse_same_ids(files: Files, layout: Layout, each: Callable[..., list[Any]]) -> None:
    """Some ids, evenly spread over each file, are looked for in all the others.

    `each` is `Partitions.each_placed`. Which rows are drawn does not depend on the partitions.
    """
    if len(files.readers) < 2 or "id" not in layout.fields or "group" in layout.fields:
        return
    if layout.file_models or (layout.target and layout.target.in_queries):
        return
    if MODEL in layout.fields and not layout.fields[MODEL].optional:
        return
    only_ids = Layout(fields={"id": layout.fields["id"]})

    def over_ids(work: Callable[[pa.Array, int], Any]) -> list[Any]:
        def of_parts(parts: list[Part], start: int) -> Any:
            return work(one_array(pa.chunked_array(part.ids for part in parts)), start)

        return each(of_parts, only_ids)

    most, ends = max(_PROBES // len(files.sizes), 16), np.cumsum(files.sizes)
    spread = zip(ends, files.sizes, strict=True)
    drawn = [np.linspace(end - size, end - 1, min(size, most)).round() for end, size in spread]
    rows = np.concatenate(drawn).astype(np.int64)
    if not len(rows):
        return
    probes = pa.concat_arrays(over_ids(partial(_at_rows, rows)))
    owner = np.searchsorted(ends, rows, side="right")
    totals = np.bincount(owner)
    encoded = probes.dictionary_encode()
    distinct, codes = encoded.dictionary, to_numpy(encoded.indices)
    named = ~matches(probes, "^$")
    found: dict[int, list[Array]] = {}
    for start, some in over_ids(lambda ids, start: (start, _among(ids, distinct))):
        found.setdefault(int(np.searchsorted(ends, start, side="right")), []).append(some)
    for file, pieces in found.items():
        held = np.zeros(len(distinct), bool)
        held[np.concatenate(pieces)] = True
        again = held[codes] & named & (owner != file)
        if (mostly := 2 * np.bincount(owner, again) > totals).any():
            other = int(mostly.argmax())
            example = probes[int((again & (owner == other)).argmax())].as_py()
            name = layout.fields["id"].name
            raise InputError(
                f"Most ids in column {quoted(name)} of {files.readers[other].file.shown}, such as "
                f"{quoted(example)}, are also in {files.readers[file].file.shown}, so as one "
                "table the files would count those cases twice.",
                fix="If each file is a model, use `howgood compare`. If the cases were measured "
                f"again, pass --group {quoted(name)}. If each file numbers its own rows, leave "
                "out --id.",
            )


def _at_rows(rows: Array, ids: pa.Array, start: int) -> pa.Array:
    own = rows[(start <= rows) & (rows < start + len(ids))] - start
    return _keys(take_values(ids, to_arrow(own)))


def _among(ids: pa.Array, probes: pa.Array) -> Array:
    """The positions of the probes that occur among the ids."""
    return to_numpy(pc.unique(pc.index_in(_keys(ids), probes).drop_null()))


def _keys(ids: pa.Array) -> pa.Array:
    return without_point(keys_of(ids))


def refuse_same_truths(files: Files, layout: Layout) -> None:
    """Without ids. Most files part ways within their first rows, so only the others are read."""
    truth = layout.fields.get("truth")
    if len(files.readers) < 2 or truth is None or truth.column.startswith(ARRAY):
        return
    is_folder_key = truth.column not in files.readers[0].header
    # With counts, a file lists the cells of a table, which are the same for any rows.
    if is_folder_key or truth.tags is not None or layout.fields.keys() & {"id", "group", "count"}:
        return

    def numbers(table: pa.Table) -> Array:
        """Single precision, which a file may have been saved in."""
        chunk = make_chunk(table.column(0), truth, layout.reading)
        if isinstance(chunk, Numeric):
            values = chunk.numbers(None)
        else:
            labels, codes = chunk.coded()
            same = [value_of(label, layout.reading.decimal) for label in labels]
            each = [zlib.crc32(v.encode()) if isinstance(v, str) else v for v in same]
            values = np.array(each, np.float64).take(codes)
        values = values if chunk.missing is None else np.where(chunk.missing, np.inf, values)
        with np.errstate(over="ignore"):
            return values.astype(np.float32)

    @cache
    def first_rows(index: int) -> bytes:
        found = b""
        for values in files.only(index).batches([truth.column], numbers):
            found += values[:_FIRST_ROWS].tobytes()
            if len(found) >= 4 * _FIRST_ROWS:
                break
        return found[: 4 * _FIRST_ROWS]

    def digest(index: int) -> bytes:
        hashed = hashlib.sha256()
        for values in files.only(index).batches([truth.column], numbers):
            hashed.update(values.tobytes())
        return hashed.digest()

    def start(index: int) -> Hashable:
        one = files.only(index)
        sample = one.sample(find_column(one.header, truth.column, place=one.readers[0].file.shown))
        values = map(value_of, sample[:20])
        return tuple(each if isinstance(each, str) else f"{float(each):.4g}" for each in values)

    def suspects() -> Iterator[Sequence[int]]:
        for group in _alike(range(len(files.readers)), start):
            # One file may stop short of the other, or run on into a third's rows.
            for shorter, longer in pairwise(sorted(group, key=first_rows)):
                head = first_rows(shorter)
                values = np.frombuffer(head, np.float32)
                if first_rows(longer).startswith(head) and _is_irregular(values):
                    yield shorter, longer
            for same in _alike(group, first_rows):
                yield from _alike(same, digest)

    pairs = math.comb(len(files.readers), 2)
    for first, second, *_ in suspects():
        if _chance(np.frombuffer(first_rows(first), np.float32)) * pairs < _BY_CHANCE:
            raise InputError(
                f"{files.readers[first].file.shown} and {files.readers[second].file.shown} have "
                "the same truths in the same order, so they may be the same cases, which one "
                "table would count twice.",
                fix="If each file is a model, give the rows ids and use `howgood compare` with "
                "--id. If they are different cases, name their ids with --id, or join the files.",
            )


def _alike(items: Iterable[int], key: Callable[[int], Hashable]) -> list[list[int]]:
    groups: dict[Hashable, list[int]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return [group for group in groups.values() if len(group) > 1]


def _is_irregular(values: Array) -> bool:
    """Sorted or repeating truths start alike in files of different rows."""
    if (values[1:] >= values[:-1]).all() or np.count_nonzero(values[1:] != values[:-1]) < 15:
        return False
    periods = range(1, min(len(values) // 2, 1000) + 1)
    return not any((values[period:] == values[:-period]).all() for period in periods)


def _chance(values: Array) -> float:
    """That other rows with the same mix of values would agree with these throughout."""
    counts = np.unique(values, return_counts=True)[1]
    return math.exp(float(counts @ np.log(counts / max(len(values), 1))))

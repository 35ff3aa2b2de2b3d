"""Number the series, and keep their names as typed."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howgood.data.blocks import Array, run_starts
from howgood.inputs import arrow
from howgood.inputs.arrow import to_arrow, to_numpy
from howgood.inputs.parse.chunks import Chunk, Column, Text
from howgood.inputs.parse.groups import composed, fold_texts, id_texts, without_point
from howgood.threads import parallel_map

_GLANCE = 64


def as_series(column: Column) -> pa.Array:
    """Any column of names as a dictionary of texts."""
    names = arrow.one_array(column)
    if pa.types.is_dictionary(names.type):
        coded = names
    else:
        plain = arrow.is_text(names.type) or pa.types.is_integer(names.type)
        coded = _coded(names if plain and not names.null_count else id_texts(names))
    return pa.DictionaryArray.from_arrays(coded.indices, id_texts(coded.dictionary), safe=False)


def _coded(names: pa.Array) -> pa.Array:
    """A series' rows mostly stand together, and then only the first of each run is hashed."""
    if len(names) <= _GLANCE or len(pc.unique(names[:_GLANCE])) > _GLANCE // 4:
        return names.dictionary_encode()
    starts = run_starts(to_numpy(pc.not_equal(names[1:], names[:-1])))
    runs = names.take(to_arrow(starts)).dictionary_encode()
    codes = np.repeat(to_numpy(runs.indices), np.diff(starts, append=len(names)))
    return pa.DictionaryArray.from_arrays(to_arrow(codes), runs.dictionary, safe=False)


def merged_series(
    names: Sequence[pa.Array], *, exact: bool = False
) -> tuple[pa.Array, list[Array]]:
    """Each name once, in order of appearance, and for each list the places of its own.

    They are matched as groups are, and 12.0 is 12. Of several spellings the first in the alphabet
    is kept, so that the order of the rows changes nothing. `exact` names, being keys, may differ in
    their case alone.
    """
    typed = pa.concat_arrays([each.cast(pa.large_string()) for each in names])
    spelled = typed.dictionary_encode()
    spellings = without_point(spelled.dictionary)
    keys = (composed if exact else fold_texts)(spellings)
    codes = np.arange(len(keys), dtype=np.int32)
    if not keys.equals(spelled.dictionary):
        codes = to_numpy(keys.dictionary_encode().indices)
    if len(codes) and codes.max() + 1 < len(codes):
        order = to_numpy(pc.sort_indices(spellings)).astype(np.intp)
        spellings = spellings.take(to_arrow(order[np.unique(codes[order], return_index=True)[1]]))
    places = codes.take(to_numpy(spelled.indices))
    return spellings, np.split(places, np.cumsum([len(each) for each in names])[:-1])


def number_series(chunks: list[Chunk], *, exact: bool = False) -> tuple[Array, pa.Array]:
    """Each row's series, and the names of those that have rows."""

    def in_use(chunk: Chunk) -> tuple[pa.Array, Array, Array]:
        assert isinstance(chunk, Text)
        if chunk.codes is None:
            return chunk.texts, np.ones(len(chunk.texts), bool), np.arange(len(chunk.texts))
        used = np.zeros(len(chunk.texts), bool)
        used[chunk.codes.astype(np.intp)] = True
        return chunk.texts.filter(to_arrow(used)), used, chunk.codes

    found = parallel_map(in_use, chunks)
    names, places = merged_series([names for names, _, _ in found], exact=exact)
    ends = np.cumsum([len(codes) for _, _, codes in found])
    column = np.empty(ends[-1], np.int32)

    def fill(index: int) -> None:
        _, used, codes = found[index]
        lookup = np.zeros(len(used), np.int32)
        lookup[used] = places[index]
        lookup.take(codes, out=column[ends[index] - len(codes) : ends[index]], mode="wrap")

    parallel_map(fill, range(len(found)))
    return column, names

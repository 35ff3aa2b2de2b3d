"""Notice files that hold the same cases, such as two models' predictions, before they are pooled.

Some ids, evenly spread over each piece of each file, are looked for in all the others.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howgood.errors import InputError
from howgood.inputs.arrow import Array, matches, one_array, take_values, to_arrow, to_numpy
from howgood.inputs.groups import join_keys
from howgood.inputs.layout import Layout
from howgood.inputs.sources import Files
from howgood.wording import quoted

_PROBES = 20_000


def may_repeat(files: Files, layout: Layout) -> bool:
    return len(files.readers) > 1 and "id" in layout.fields and "group" not in layout.fields


def refuse_repeats(
    files: Files,
    layout: Layout,
    owners: Sequence[int],
    over_ids: Callable[[Callable[[pa.Array], Any]], list[Any]],
) -> None:
    """`over_ids` applies a function to each piece's ids, and `owners` has each piece's file."""
    most = max(_PROBES // max(len(owners), 1), 16)
    drawn = over_ids(lambda ids: (_spread(ids, most), len(ids)))
    lengths = [len(some) for some, _ in drawn]
    if not sum(lengths):
        return
    probes = pa.concat_arrays([some for some, _ in drawn])
    owner = np.repeat(owners, lengths)
    weights = np.repeat([size / max(len(some), 1) for some, size in drawn], lengths)
    totals = np.bincount(owner, weights)
    encoded = probes.dictionary_encode()
    distinct, codes = encoded.dictionary, to_numpy(encoded.indices)
    named = ~matches(probes, "^$")
    found: dict[int, list[Array]] = {}
    for file, some in zip(owners, over_ids(lambda ids: _among(ids, distinct)), strict=True):
        found.setdefault(file, []).append(some)
    for file, pieces in found.items():
        held = np.zeros(len(distinct), bool)
        held[np.concatenate(pieces)] = True
        again = held[codes] & named & (owner != file)
        if (mostly := 2 * np.bincount(owner, weights * again) > totals).any():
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


def _spread(ids: pa.Array, most: int) -> pa.Array:
    at = np.linspace(0, len(ids) - 1, min(len(ids), most)).round().astype(np.int64)
    return join_keys(take_values(one_array(ids), to_arrow(at)))


def _among(ids: pa.Array, probes: pa.Array) -> Array:
    """The positions of the probes that occur among the ids."""
    return to_numpy(pc.unique(pc.index_in(join_keys(one_array(ids)), probes).drop_null()))

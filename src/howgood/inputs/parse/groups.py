"""Number the groups, and gather the ids."""

import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howgood.data.blocks import Array, Block, label_hashes
from howgood.inputs import arrow
from howgood.inputs.arrow import to_arrow, to_numpy
from howgood.inputs.parse.chunks import Chunk, Numeric


def number_groups(chunks: list[Chunk], whole: Array | None = None) -> tuple[Array, pa.Array]:
    """Each row's group and the groups' labels. The chunks may be views of `whole`."""
    stored = [c for c in chunks if isinstance(c, Numeric) and c.values.dtype.kind in "iu"]
    if len(stored) == len(chunks) and len({c.values.dtype for c in stored}) == 1:
        values = np.concatenate([c.values for c in stored]) if whole is None else whole
        ends = [
            int(x)
            for c in stored
            if len(c.values)
            for x in c.span or (c.values.min(), c.values.max())
        ]
        if ends and min(ends) >= 0 and (top := max(ends)) < len(values) + 1024:
            fits = values.dtype in (np.int32, np.int64)
            codes = np.ascontiguousarray(values, values.dtype if fits else np.int64)
            return codes, to_arrow(np.arange(top + 1))
        encoded = to_arrow(values).dictionary_encode()
        return to_numpy(encoded.indices), encoded.dictionary

    # One pass over all the texts, or over the dictionaries of those that are coded already.
    pieces = [_distinct(chunk) for chunk in chunks]
    texts = pa.chunked_array([texts.cast(pa.large_string()) for texts, _ in pieces])
    encoded = arrow.one_array(texts.dictionary_encode())
    indices, labels = to_numpy(encoded.indices), encoded.dictionary
    folded = fold_texts(labels)
    if not folded.equals(labels):
        merged = folded.dictionary_encode()
        labels = merged.dictionary
        if len(labels) < len(folded):
            indices = to_numpy(merged.indices).take(indices)
    if all(codes is None for _, codes in pieces):
        return indices, labels
    own = np.split(indices, np.cumsum([len(texts) for texts, _ in pieces])[:-1])
    pairs = zip(own, pieces, strict=True)
    rows = [i if codes is None else i.take(codes) for i, (_, codes) in pairs]
    return np.concatenate(rows), labels


def hashed_groups(chunks: list[Chunk]) -> Block:
    """The columns for rows whose groups' labels are not kept."""
    codes, labels = number_groups(chunks)
    return {"group": codes, "group_hash": label_hashes(id_texts(labels)).take(codes)}


def _distinct(chunk: Chunk) -> tuple[pa.Array, Array | None]:
    if not isinstance(chunk, Numeric):
        return chunk.texts, chunk.codes
    # Adding 0 turns -0.0 into 0.0.
    values = chunk.values + 0 if chunk.values.dtype.kind == "f" else chunk.values
    encoded = to_arrow(values).dictionary_encode()
    return id_texts(encoded.dictionary), to_numpy(encoded.indices)


def fold_texts(texts: pa.Array) -> pa.Array:
    """Texts apart from case, surrounding spaces and Unicode form."""
    return pc.utf8_lower(composed(pc.utf8_trim_whitespace(texts)))


def composed(texts: pa.Array) -> pa.Array:
    if arrow.is_ascii(texts):
        return texts
    normal = [unicodedata.normalize("NFKC", text) for text in texts.to_pylist()]
    return arrow.strings(normal).cast(texts.type)


def id_texts(ids: pa.Array) -> pa.Array:
    """Ids as text, with "" where missing. A whole number stored as a float loses its point."""
    if pa.types.is_dictionary(ids.type):
        return arrow.as_text(id_texts(ids.dictionary).take(ids.indices))
    if pa.types.is_floating(ids.type):
        values = to_numpy(ids).astype(np.float64)
        if (nulls := arrow.nulls(ids)) is not None:
            values[nulls] = np.nan
        whole = (values == np.floor(values)) & (np.abs(values) < 2.0**63)
        integers = to_arrow(np.where(whole, values, 0).astype(np.int64), ~whole)
        others = to_arrow(values, np.isnan(values))
        ids = pc.coalesce(integers.cast(pa.large_string()), others.cast(pa.large_string()))
    elif pa.types.is_nested(ids.type) or isinstance(ids.type, pa.BaseExtensionType):
        ids = arrow.strings(["" if value is None else str(value) for value in ids.to_pylist()])
    try:
        texts = arrow.as_text(ids)
    except pa.ArrowInvalid:
        texts = arrow.strings([(value or b"").hex() for value in ids.to_pylist()])
    return pc.utf8_trim_whitespace(texts).cast(pa.large_string())


def without_point(texts: pa.Array) -> pa.Array:
    """12.0 is 12 in every stretch of rows, whatever the other ids there look like."""
    if not (arrow.text_bytes(texts)[1] == ord(".")).any():
        return texts
    return pc.replace_substring_regex(texts, r"^(-?\d+)\.0$", r"\1")


def have_points(texts: pa.Array) -> bool:
    """Where a column has a missing value, pandas writes 12 as 12.0."""
    return arrow.all_match(texts, r"^(-?\d+\.0)?$")


def gather_ids(pieces: list[pa.Array]) -> pa.Array:
    integers = all(pa.types.is_integer(piece.type) and not piece.null_count for piece in pieces)
    if not integers or len({piece.type for piece in pieces}) > 1:
        pieces = [id_texts(piece) for piece in pieces]
    ids = pieces[0] if len(pieces) == 1 else pa.concat_arrays(pieces)
    pointed = arrow.is_text(ids.type) and have_points(ids)
    return pc.replace_substring(ids, ".0", "") if pointed else ids

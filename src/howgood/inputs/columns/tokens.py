"""Labels for each token of each sequence become one row for each token."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from howgood.data.blocks import Array
from howgood.errors import InputError
from howgood.inputs.columns.batches import Pieces
from howgood.inputs.columns.frames import as_column, is_from
from howgood.inputs.columns.given import OUTPUTS, noting, with_each
from howgood.inputs.layout import Request
from howgood.wording import plural, quoted


def padding_codes(request: Request) -> list[float]:
    """The numbers among --missing."""
    return [float(text) for text in request.reading.missing or () if _is_code(text)]


def _is_code(text: str) -> bool:
    with suppress(ValueError):
        return bool(np.isfinite(float(text)))
    return False


@dataclass(frozen=True)
class _Tokens:
    """`kept` has a row for each sequence, as wide as the widest, and `widths` each one's own."""

    kept: Array
    widths: Array

    @cached_property
    def sequence(self) -> Array:
        """That of each token that is kept."""
        return np.repeat(np.arange(len(self.kept)), self.kept.sum(axis=1))

    def flat(self, value: Any, role: str) -> Any:
        rows = len(self.kept)
        if isinstance(value, str):
            raise InputError(
                f"The truth has a label for each token, but {role} names the column "
                f"{quoted(value)}.",
                fix="Pass its values, with one for each sequence or for each token.",
            )
        if isinstance(value, Pieces) and value.ndim > 0:
            of_sequences = value.ndim == 1 and sum(value.sizes) == rows and role not in OUTPUTS
            if not of_sequences:
                return self._of_tokens(value.blocks(rows), role)
            value = value.joined()
        value = value.given if isinstance(value, Pieces) else value
        if not hasattr(value, "__len__") or (isinstance(value, list | tuple) and not value):
            return value
        is_wide = isinstance(value, np.ndarray) and value.shape not in ((rows,), (rows, 1))
        if is_wide or role in OUTPUTS or len(value) != rows:
            return self._of_tokens([value if is_wide else np.empty(len(value))], role)
        return _taken(value, self.sequence, role)

    def _of_tokens(self, blocks: Sequence[Array], role: str) -> Array:
        if any(x.ndim not in (2, 3) for x in blocks) or sum(map(len, blocks)) != len(self.kept):
            raise self._misfit(blocks[0], role, 0)
        starts = np.cumsum([0, *map(len, blocks)])[:-1].tolist()
        placed = [(x, at) for x, at in zip(blocks, starts, strict=True) if x.size]
        axis = self._axis(placed, role)
        return np.concatenate(
            [
                np.moveaxis(x, axis, 1)[self.kept[at : at + len(x), : x.shape[axis]]]
                for x, at in placed
            ]
        )

    def _axis(self, placed: list[tuple[Array, int]], role: str) -> int:
        """The one that runs along the tokens. PyTorch's losses take the classes before it."""

        def fits(block: Array, at: int, axis: int) -> bool:
            if axis >= block.ndim or (block.ndim == 3 and role != "score"):
                return False
            width, own = block.shape[axis], self.widths[at : at + len(block)]
            return bool(width == self.kept.shape[1] or (own == width).all())

        def classes(axis: int) -> set[tuple[int, ...]]:
            return {np.moveaxis(block, axis, 1).shape[2:] for block, _ in placed}

        axes = [
            x for x in (1, 2) if all(fits(*each, x) for each in placed) and len(classes(x)) == 1
        ]
        if not axes:
            block, at = next((x for x in placed if not (fits(*x, 1) or fits(*x, 2))), placed[-1])
            raise self._misfit(block, role, at)
        if len(axes) > 1 and self.kept.shape[1] > 1:
            raise InputError(
                f"The scores have shape {placed[0][0].shape}, which could be (rows, length, "
                "classes) or (rows, classes, length).",
                fix="Name the classes: score={k: x[:, :, k] for k in range(K)} if they come last, "
                "or with x[:, k] if they come first.",
            )
        return axes[0]

    def _misfit(self, block: Array, role: str, at: int) -> InputError:
        shapes = {
            "score": "(rows, length, classes) or (rows, length)",
            "prediction": "(rows, length)",
        }
        return InputError(
            f"The truth has {plural(len(self.kept), 'sequence')} of token labels, such as one of "
            f"length {self.widths[at]:,}, and {quoted(role)} does not fit them: it has an array of "
            f"shape {block.shape}.",
            fix=f"Pass it in shape {shapes.get(role, '(rows,) or (rows, length)')}, padded as the "
            "truth is.",
        )


def _taken(column: Any, at: Array, role: str) -> Any:
    if is_from("pandas", column, "Series", "DataFrame"):
        return column.iloc[at]
    if is_from("polars", column, "Series", "DataFrame"):
        return column[at]
    is_table = isinstance(column, pa.Table | pa.RecordBatch)
    return (column if is_table else as_column(column, role)).take(at)


def _share_ids(given: Any, rows: int) -> bool:
    """Whether sequences share an id, which then makes the groups, as it would of rows."""
    if isinstance(given, Pieces):
        given = given.joined() if given.ndim == 1 and sum(given.sizes) == rows else None
    if given is None or np.shape(given) not in ((rows,), (rows, 1)):
        return False
    column = as_column(given, "id")
    values = column.tolist() if isinstance(column, np.ndarray) else column.to_pylist()
    return None not in values and len({*values}) < rows


def by_token(request: Request, truth: Sequence[Array]) -> Request:
    """`truth` holds batches of sequences. Those of one batch have one length."""
    widths = np.repeat([each.shape[1] for each in truth], [*map(len, truth)])
    kept, codes, at = np.zeros((len(widths), widths.max()), bool), padding_codes(request), 0
    labels = []
    for block in truth:
        own = kept[at : at + len(block), : block.shape[1]] = ~np.isin(block, codes)
        labels += [block[own]] * bool(own.any())
        at += len(block)
    if not labels:
        raise InputError("Every token of the truth is padding.", fix="Check --missing.")
    tokens, ids = _Tokens(kept, widths), request.id
    request = replace(with_each(request, tokens.flat), truth=np.concatenate(labels))
    size, sequences = len(tokens.sequence), plural(len(widths), "sequence")
    note = f"The rows are the {plural(size, 'token')} of {sequences}, in order"
    note += f", without {padding:,} of padding." if (padding := widths.sum() - size) else "."
    if request.group is None and not _share_ids(ids, len(widths)):
        request, note = replace(request, group=tokens.sequence), f"{note} Each sequence is a group."
    # The padding is gone, and elsewhere its number is an ordinary prediction, score or group.
    words = tuple(x for x in request.reading.missing or () if not _is_code(x))
    reading = replace(request.reading, missing=words or None) if codes else request.reading
    return noting(replace(request, reading=reading), note)

"""Arrays as a training loop holds them become plain columns and matrices."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from msgspec import structs

from howgood.data.rows import Predictions
from howgood.errors import InputError
from howgood.inputs.columns.batches import JOIN, Pieces, fitted, held, only_0_and_1
from howgood.inputs.columns.given import OUTPUTS, noting, of_models, with_each
from howgood.inputs.columns.matrices import from_matrix, is_one_hot, is_sparse, sums_to_one
from howgood.inputs.columns.tokens import by_token, padding_codes
from howgood.inputs.layout import BASELINE, Request
from howgood.wording import plural


def unpacked(request: Request) -> Request:
    """Tensors become arrays and batches are joined. A truth of two dimensions is told apart."""
    request, truth = with_each(request, held), held(request.truth, "truth")
    if request.target and request.target.in_units:
        return _of_units(request, truth)
    if isinstance(truth, Pieces):
        return _of_pieces(request, truth)
    return _of_array(request, truth)


def with_notes(found: Predictions, request: Request) -> Predictions:
    """With what `unpacked` has to say of how it read the arrays."""
    source = structs.replace(found.setup.source, notes=(*request.notes, *found.setup.source.notes))
    return replace(found, setup=replace(found.setup, source=source))


def _rows_of(value: Any) -> int | None:
    """Where a value alone shows that."""
    if isinstance(value, str | Mapping | Pieces) or not hasattr(value, "__len__"):
        return None
    if shape := getattr(value, "shape", None):
        return int(shape[0])
    return len(value) if shape is None else None


def _of_array(request: Request, truth: Any) -> Request:
    is_dense = type(truth) is np.ndarray and truth.ndim == 2 and truth.dtype.kind in "biuf"
    if (is_dense or is_sparse(truth)) and truth.shape[0] and truth.shape[1] > 1:
        return from_matrix(request, truth)
    rows, of_tags = _rows_of(truth), bool(request.target and request.target.has_tags)

    def plain(value: Any, role: str) -> Any:
        if rows is not None or not isinstance(value, Pieces):
            return fitted(value, rows or 0)
        # The truth is in a table, and so is the number of rows.
        may_be_wide = role in (*OUTPUTS, BASELINE) and not request.to_act_on and value.ndim == 1
        by_row = value.plain or (may_be_wide and (of_tags or value.even))
        return value.by_row() if by_row else value.joined()

    return replace(with_each(request, plain), truth=truth)


def _of_pieces(request: Request, truth: Pieces) -> Request:
    target = request.target
    of_tags = bool(target and target.has_tags)
    if not truth.numeric:
        are_batches = not truth.plain and (truth.ndim < 0 or (target and target.has_classes))
        return _of_batches(request, truth) if are_batches else _of_array(request, truth.by_row())
    if truth.ndim > 1:
        if truth.ndim == 2 and len({each.shape[1] for each in truth.arrays}) > 1 and not of_tags:
            return by_token(request, truth.arrays)
        return _of_array(request, truth.joined())
    if of_tags:
        is_matrix = truth.even and only_0_and_1(truth.arrays)
        return _of_array(request, truth.arrays if is_matrix else [*truth.by_row()])
    if truth.even and (truth.plain or truth.sizes[0] < 2 or _are_rows(request, truth)):
        return _of_array(request, truth.arrays)
    if truth.plain:
        return _of_ragged_lists(request, truth)
    if np.isin(truth.joined(), padding_codes(request)).any():
        raise InputError(
            f"The truth is a list of {plural(len(truth), 'array')} with padding, which could each "
            "be a sequence of tokens, or a batch of rows.",
            fix=f"For sequences, pass each as x[None]. For batches, {JOIN}.",
        )
    return _of_batches(request, truth)


def _are_rows(request: Request, truth: Pieces) -> bool:
    """Whether vectors of one length are a matrix's rows, as opposed to batches."""
    outputs = of_models(request, *OUTPUTS)
    if rows := [size for each in outputs if (size := _rows_of(each))]:
        return rows[0] == len(truth)
    if any(isinstance(each, Pieces) and each.ndim > 1 for each in outputs):
        return False
    if is_one_hot(truth.arrays) or sums_to_one(truth.arrays):
        return True
    if request.target or request.positive is not None or not only_0_and_1(truth.arrays):
        return False
    raise InputError(
        f"The truth is a list of {plural(len(truth), 'array')} of {truth.sizes[0]:,} values that "
        "are 0 or 1, which could each be a batch of rows, or one row's tags.",
        fix='Pass task="binary" for batches, or task="multilabel" for tags.',
    )


def _of_ragged_lists(request: Request, truth: Pieces) -> Request:
    """A loader's batches have one size, but for the last. A row has no tag twice."""
    if padding_codes(request):
        return by_token(request, truth.blocks(len(truth)))
    *most, last = truth.sizes
    from_a_loader = len({*most}) == 1 and last < most[0]
    no_tags = request.target or any(len({*each}) < len(each) for each in truth.given)
    if (from_a_loader and no_tags) or (truth.joined() % 1 > 0).any():
        return _of_batches(request, truth)
    raise InputError(
        f"The truth is {plural(len(truth), 'list')} of differing lengths, which could each be a "
        "batch of rows, a sequence of tokens, or the numbers of one row's tags.",
        fix=f"For batches, {JOIN}. For sequences pass missing=-100, and for tags "
        'task="multilabel".',
    )


def _of_batches(request: Request, truth: Pieces) -> Request:
    note = f"The rows were joined from {plural(len(truth), 'batch', 'batches')}."
    if len({*truth.sizes[:-1]}) > 1:  # unlike a loader's
        note += " If each is a sequence, pass it as x[None], so that the intervals allow for that."
    return _of_array(noting(request, note), truth.joined())


def _of_units(request: Request, truth: Any) -> Request:
    """Only an outcome may have several values in a row: the trials of one example."""

    def flat(value: Any, role: str) -> Any:
        if not isinstance(value, Pieces) or (role == "outcome" and value.ndim == 1):
            return value
        return value.given if value.plain else value.joined()

    request = replace(with_each(request, flat), truth=flat(truth, "truth"))
    beside = (request.truth, request.id, request.group, request.weight, request.model_column)
    rows = next(filter(None, map(_rows_of, beside)), None)

    def outcome(value: Any, role: str) -> Any:
        if not isinstance(value, Pieces):
            return value
        if value.plain or len(value) == rows:
            return value.arrays if value.even and value.numeric else value.by_row()
        if rows is None and value.even and len(value) > 1 and value.sizes[0] > 1:
            raise InputError(
                f"The outcome is a list of {len(value):,} arrays of {value.sizes[0]:,} values, "
                "which could each be a batch of examples, or one example's trials.",
                fix=f"For batches, {JOIN}; for trials, with np.stack or torch.stack.",
            )
        return value.joined()

    return _by_trial(with_each(request, outcome))


def _by_trial(request: Request) -> Request:
    """A matrix of outcomes has a row for each example, and a column for each trial."""
    shapes: set[tuple[int, ...]] = {
        getattr(each, "shape", ()) for each in of_models(request, "outcome")
    }
    if not any(len(shape) == 2 and shape[1] > 1 for shape in shapes):
        return request
    if len(shapes) > 1:
        raise InputError(
            "The models' outcomes differ in shape.",
            fix="Pass a row for each example and a column for each trial, with NaN for any gap.",
        )
    ((examples, trials),) = shapes

    def flat(value: Any, role: str) -> Any:
        if value is None or isinstance(value, str | Real):
            return value
        if getattr(value, "shape", ()) == (examples, trials):
            return np.asarray(value).ravel()
        return np.repeat(np.asarray(value), trials) if len(value) == examples else value

    ids = np.arange(1, examples + 1) if request.id is None else request.id
    return replace(with_each(replace(request, id=ids), flat), truth=flat(request.truth, "truth"))

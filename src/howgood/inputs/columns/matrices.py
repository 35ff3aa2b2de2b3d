"""Tell whether a truth of several columns holds one-hot classes, tags or token labels."""

from dataclasses import replace
from typing import Any

import numpy as np

from howgood.data.blocks import Array
from howgood.data.rows import MANY_CLASSES, TAGS, TWO_CLASSES
from howgood.errors import InputError
from howgood.inputs.columns.batches import Pieces, fitted, only_0_and_1
from howgood.inputs.columns.frames import is_frame
from howgood.inputs.columns.given import OUTPUTS, noting, of_models, with_each
from howgood.inputs.columns.tokens import by_token, padding_codes
from howgood.inputs.layout import BASELINE, Request
from howgood.wording import quoted

_SUM_SLACK = 0.0101
"""How far from 1 a softmax in half precision can sum."""
_PADDING = -100


def is_sparse(value: Any) -> bool:
    return hasattr(value, "tocsr") and len(value.shape) == 2


def is_one_hot(matrix: Any) -> bool:
    values = matrix.tocsr().data if is_sparse(matrix) else matrix
    return only_0_and_1(values) and bool((matrix.sum(axis=1) == 1).all())


def sums_to_one(scores: Any) -> bool:
    """Whether a matrix holds probabilities of classes."""
    values = np.asarray(scores) if is_frame(scores) else scores
    if not (isinstance(values, np.ndarray) and values.ndim == 2 and values.dtype.kind in "biuf"):
        return False
    off = np.abs(values.sum(axis=1, dtype=np.float64) - 1) > _SUM_SLACK
    return values.shape[1] > 1 and not (off.any() or (values < 0).any())


def from_matrix(request: Request, truth: Any) -> Request:
    """`truth` is numeric, dense or sparse, and has two columns or more."""
    target, (rows, width) = request.target, truth.shape
    whole = with_each(request, lambda value, role: _whole(value, role, truth.shape))
    as_tags = replace(whole, truth=truth, target=target or TAGS)
    if target and target.has_tags:
        return as_tags
    of_classes = request.positive is not None or bool(target and target.has_classes)
    codes, deep = padding_codes(request), any(_ndim(x) == 3 for x in of_models(whole, *OUTPUTS))
    if is_one_hot(truth) and not deep:
        # No two classes are one-hot in more columns, so with padding those are tokens.
        of_tokens = codes and width > 2 and target and target.has_positive
        if (of_classes and not of_tokens) or (not target and _show_classes(whole)):
            return _as_classes(whole, truth)
        if not (target or codes):
            raise InputError(
                f"The truth has one 1 in each of its {rows:,} rows, so its {width:,} columns could "
                "be one-hot classes, or tags of which no row has two.",
                fix='Pass task="multiclass" for classes, or task="multilabel" for tags.',
            )
    if is_sparse(truth):
        return as_tags if not target else replace(whole, truth=truth)
    labels = truth[~np.isin(truth, codes)] if codes else truth
    if only_0_and_1(labels) and not deep:
        return _of_0_and_1(request, as_tags, truth)
    whole_numbers = truth.dtype.kind != "f" or bool((labels[labels == labels] % 1 == 0).all())
    if deep or codes or (whole_numbers and (of_classes or (truth == _PADDING).any())):
        return by_token(request, [truth])
    if target or not whole_numbers:
        return replace(whole, truth=truth)  # it is refused as no column
    raise InputError(
        f"The truth is a matrix of shape {truth.shape} with numbers besides 0 and 1, which could "
        "be the labels of each row's tokens, or the numbers of its tags.",
        fix='Pass task="multiclass" for tokens. For tags, pass a matrix of 0 and 1, or a list of '
        'each row\'s numbers with task="multilabel".',
    )


def _of_0_and_1(request: Request, as_tags: Request, truth: Array) -> Request:
    target, padded = request.target, bool(padding_codes(request))
    if target is None:
        if not padded:
            return as_tags
        raise InputError(
            f"The truth is a matrix of 0 and 1 of shape {truth.shape}, which could be the labels "
            "of each row's tokens, or its tags.",
            fix='Pass task="binary" for tokens, or task="multilabel" for tags.',
        )
    if padded or (truth.shape[1] > 2 and target.has_positive):
        return by_token(request, [truth])
    if not target.has_classes:
        return replace(as_tags, target=target)  # it is refused as no column
    at = int((truth.sum(axis=1) != 1).argmax())
    raise InputError(
        f"The truth is a matrix of 0 and 1, but not one-hot: position {at} has "
        f"{int(truth[at].sum())} ones.",
        fix='Correct such rows. For tags pass task="multilabel", and for tokens missing=-100.',
    )


def _whole(value: Any, role: str, shape: tuple[int, int]) -> Any:
    """Lists of numbers become a matrix too, where that is as wide as the truth or is deeper."""
    of_outputs = isinstance(value, Pieces) and value.plain and role in (*OUTPUTS, BASELINE)
    if of_outputs and len(value) == shape[0] and value.even and value.numeric:
        return value.arrays if value.sizes[0] == shape[1] or value.ndim > 1 else value.given
    return fitted(value, shape[0])


def _ndim(value: Any) -> int:
    shape = getattr(value, "shape", None)
    if shape is None:
        flat = isinstance(value, list | tuple) and value and np.isscalar(value[0])
        return 1 if flat and not isinstance(value[0], str) else 0
    return 1 if shape[1:] == (1,) else len(shape)


def _show_classes(request: Request) -> bool:
    """Whether the outputs, too, allow a row only one class."""
    scores, predictions = of_models(request, "score"), of_models(request, "prediction")
    outputs = [*scores, *predictions]
    return bool(outputs) and all(_ndim(each) == 1 or sums_to_one(each) for each in outputs)


def _classes_of(matrix: Any) -> Array:
    return np.asarray(matrix.argmax(axis=1)).ravel()


def _as_classes(request: Request, truth: Any) -> Request:
    width = truth.shape[1]

    def coded(value: Any, role: str) -> Any:
        is_matrix = (type(value) is np.ndarray or is_sparse(value)) and _ndim(value) == 2
        if not (is_matrix and role in (*OUTPUTS, BASELINE)):
            return value
        if value.shape[1] != width:
            raise InputError(
                f"The truth is one-hot in {width:,} columns, but {quoted(role)} has "
                f"{value.shape[1]:,}.",
                fix="Give both one column for each class, in the same order.",
            )
        if role != "score" and not is_one_hot(value):
            raise InputError(
                f"The truth is one-hot, but {quoted(role)} is a matrix that is not.",
                fix='Pass probabilities or logits as score=; for tags, pass task="multilabel".',
            )
        return value if role == "score" else _classes_of(value)

    target = request.target or (TWO_CLASSES if width == 2 else MANY_CLASSES)
    request = replace(with_each(request, coded), truth=_classes_of(truth), target=target)
    return noting(request, f"The truth is one-hot: its columns are the classes 0 to {width - 1}.")

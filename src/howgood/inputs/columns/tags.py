"""The columns of rows that each have any number of tags."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from howgood.data.blocks import Array
from howgood.data.ragged import Ragged
from howgood.errors import InputError
from howgood.inputs.arrow import to_arrow
from howgood.inputs.columns import frames, names
from howgood.inputs.columns.frames import is_frame
from howgood.inputs.columns.matrices import is_sparse
from howgood.inputs.columns.outputs import model_of, outputs_by_model, whose
from howgood.inputs.columns.patterns import is_pattern
from howgood.inputs.layout import BASELINE, SIDE_ROLES, Layout, Outputs, is_given
from howgood.inputs.limits import MAX_TAGS
from howgood.inputs.parse.labels import shown, value_of
from howgood.inputs.parse.lists import is_nested, lists_in
from howgood.inputs.parse.tags import joined_tags, joining_mark, nested_cell
from howgood.threads import parallel_map
from howgood.wording import quoted

if TYPE_CHECKING:
    from howgood.inputs.columns.roles import Roles

_STRIP_CELLS = 1 << 20
_TAG_NAMES = {"truth": ("tags", "true_tags"), "prediction": ("predicted_tags", "pred_tags")}


def holds_tags(roles: "Roles", truth: Any) -> bool:
    """By the truth's form or its first values. Tags that are joined in text are never guessed."""
    if is_pattern(roles.header or (), truth) or isinstance(truth, Mapping) or is_sparse(truth):
        return True
    if is_frame(truth) or roles.are_names(truth):
        return len(roles.items(truth)) > 1
    if len(getattr(truth, "shape", ())) > 1:
        return False
    first, name = roles.head(truth), quoted(truth if isinstance(truth, str) else "truth")
    if first and all(map(is_nested, filter(None, first))) and any(x[:1] == "{" for x in first):
        raise nested_cell(name, quoted(next(filter(None, first))))
    lists = lists_in(first)
    if lists and all(text.lstrip()[:1] in "[{s" or len({*map(len, lists)}) > 1 for text in first):
        sizes, listed = {*map(len, lists)}, isinstance(truth, list | tuple)
        if _are_ranges(first, lists) or (listed and sizes == {1} and _nested(truth)):
            return False
        if not _flags_in_lists(first) and any(len({*each}) < len(each) for each in lists):
            raise InputError(
                f"A row of {name} lists a label twice, so each list could be a sequence's token "
                "labels, or a row's tags.",
                fix="For tokens, give each a row of its own, with its sequence as --group. For "
                "tags, pass --task multilabel.",
            )
        return True
    if (found := joining_mark(first)) and found[0] != roles.request.reading.decimal:
        raise joined_tags(name, quoted(found[1]), found[0])
    return False


def _nested(truth: Sequence[Any]) -> bool:
    """A list of shape (n, 1) is a column."""
    return not isinstance(truth[0], set | frozenset)


def _are_ranges(first: list[str], lists: list[list[str]]) -> bool:
    """Classes may be called "[0, 10)" and "[10, 20]", or "[CLS]"."""
    unquoted = not any(mark in text for text in first for mark in "'\"")
    words = unquoted and all(len(x) == 1 and isinstance(value_of(x[0]), str) for x in lists)
    return words or len(lists) < sum(text.lstrip().startswith(("[", "(")) for text in first) - 1


def layout_of_tags(roles: "Roles", models: Sequence[Outputs] | None) -> Layout:
    request = roles.request
    roles.refuse_given("quantile", "positive", "history")
    for role in SIDE_ROLES:
        if role != BASELINE and is_given(given := getattr(request, role)):
            roles.add(role, role, given)
    truth = request.truth if is_given(request.truth) else _usual(roles, "truth")
    if truth is None and roles.header is None:
        raise InputError("There is no truth.", fix="Pass a table, or truth=values.")
    if truth is None:
        raise names.no_usual("truth", roles.header or ())
    _add_tags(roles, "truth", "truth", truth)
    if is_given(request.baseline):
        _add_tags(roles, BASELINE, BASELINE, request.baseline)
    return roles.finished(tag_models(roles, "model") if models is None else models)


def _usual(roles: "Roles", role: str) -> str | None:
    header, taken = roles.header or (), roles.taken()
    own = (x for x in header if names.name_key(x) in _TAG_NAMES.get(role, ()) and x not in taken)
    return names.find_usual(header, role, taken) or next(own, None)


def tag_models(roles: "Roles", name: str) -> list[Outputs]:
    request = roles.request
    if request.several_models:
        return [_model(roles, *each) for each in outputs_by_model(roles)]
    prediction, score = request.prediction, request.score
    if not (is_given(prediction) or is_given(score)):
        prediction, score = _usual(roles, "prediction"), _usual(roles, "score")
        # Beside a prediction, a single number is some confidence in it as a whole.
        score = score if score and (not prediction or lists_in(roles.head(score))) else None
    if not (is_given(prediction) or is_given(score)):
        raise InputError(
            "There are no predicted tags, nor scores for them.",
            fix="Name them with --prediction or --score; a star stands for each tag, as in "
            f"--score 'p_*'. {names.columns_are(roles.header) if roles.header else ''}",
        )
    return [_model(roles, name, prediction, score)]


def _model(roles: "Roles", name: str, prediction: Any, score: Any) -> Outputs:
    if is_sparse(score):
        raise InputError(
            "The scores are a sparse matrix, and nothing says how the tags that it omits rank.",
            fix="Pass the tags to predict, as in prediction=scores >= 0.5; or scores.toarray().",
        )
    model = model_of(roles, name, None, score)
    if model.score:
        raise InputError(
            f"Column {quoted(roles.fields[model.score].name)} has no list of numbers in each row, "
            "but every tag needs its own score.",
            fix="Give a column for each tag, as in --score 'p_*', or a list in each cell.",
        )
    if not is_given(prediction):
        return model
    key, owner = f"prediction{len(roles.fields)}{roles.suffix}", whose(roles, name)
    _add_tags(roles, key, "prediction", prediction, f"{owner}prediction")
    return replace(model, prediction=key)


def _add_tags(roles: "Roles", key: str, role: str, given: Any, name: str = "") -> None:
    items, name = roles.items(given, role), name or role
    if items[0][0] is not None or len(items) > 1:
        tags = tuple(str(tag or column) for tag, column in items)
        keys = [roles.add(f"{key}.{i}", role, x, name) for i, (_, x) in enumerate(items)]
        flags = [roles.fields.pop(each) for each in keys]
        whole = given if isinstance(given, str) else name
        columns = tuple(each.column for each in flags)
        roles.fields[key] = replace(flags[0], name=whole, tags=tags, flags=columns)
        return
    given, width, places = items[0][1], 0, 0
    if is_sparse(given) or len(getattr(given, "shape", ())) == 2:
        given, places = _listed(given, name), given.shape[1]
    elif isinstance(given, list | tuple):
        given = np.fromiter(map(_as_list, given), object, len(given))
    if not places:
        places = width = _flags_in_lists(roles.head(given))
    roles.add(key, role, given, name)
    roles.fields[key] = replace(roles.fields[key], tags=(*map(str, range(places)),), width=width)


def _as_list(cell: Any) -> Any:
    """As text, so that one row's 1 is another's "1"."""
    is_many = isinstance(cell, list | tuple | set | frozenset | np.ndarray)
    return (
        [shown(x) for x in np.asarray([*cell], object).tolist() if x is not None]
        if is_many
        else cell
    )


def _flags_in_lists(first: list[str]) -> int:
    """Lists of one length that hold only 0 and 1 cannot be meant as the numbers of tags."""
    lists = lists_in(first) or [[]]
    values = {value_of(item) for item in {item for items in lists for item in items}}
    alike = len({*map(len, lists)}) == 1 and len(lists[0]) > 1
    fractions = any(isinstance(value, float) and 0 < value < 1 for value in values)
    return len(lists[0]) if alike and (values <= {0, 1} or fractions) else 0


def _listed(matrix: Any, name: str) -> pa.Array:
    """The places of each row's flags, with a null for a row that has a gap."""
    if matrix.shape[1] > MAX_TAGS:
        raise InputError(
            f"{quoted(name)} has {matrix.shape[1]:,} tags, and the limit is {MAX_TAGS:,}.",
            fix="Pass a row for each case and a column for each tag, of fewer tags.",
        )
    if is_sparse(matrix):
        stored = matrix.tocsr(copy=True)
        stored.sum_duplicates()
        found = Ragged(stored.indptr.astype(np.int64), stored.indices.astype(np.int32))
        values = stored.data
    else:
        found, values = _filled_cells(frames.as_matrix(matrix) if matrix.shape[1] > 1 else matrix)
    gaps = values != values
    if (odd := (values != 1) & (values != 0) & ~gaps).any():
        at = int(odd.argmax())
        raise InputError(
            f"{quoted(name)} should hold 0 or 1 for each tag, but has {shown(values[at].item())} "
            f"at position {found.owners[at]}, for tag {found.values[at]}.",
            fix="Pass scores as score=. Mark a row that is not known with NaN.",
        )
    absent = to_arrow(found.totals(gaps) > 0) if gaps.any() else None
    found = found if (values == 1).all() else found.keeping(values == 1)
    return pa.LargeListArray.from_arrays(
        to_arrow(found.starts), to_arrow(found.values), mask=absent
    )


def _filled_cells(matrix: Any) -> tuple[Ragged, Array]:
    matrix = np.ma.filled(matrix.astype(float), np.nan) if np.ma.isMaskedArray(matrix) else matrix
    matrix = np.asarray(matrix)
    if matrix.dtype.kind not in "biuf":
        raise InputError(
            f"A matrix of tags should hold 0 or 1, but this one holds {matrix.dtype} values.",
            fix="Pass numbers or booleans, or a list of the tags of each row.",
        )
    rows = max(_STRIP_CELLS // max(matrix.shape[1], 1), 1)

    def of_strip(start: int) -> tuple[Ragged, Array]:
        strip = matrix[start : start + rows]
        found = Ragged.of_flags(strip != 0)
        if np.count_nonzero(strip == 1) == len(found.values):
            return found, np.ones(len(found.values), strip.dtype)
        return found, strip[found.owners, found.values]

    places, values = zip(*parallel_map(of_strip, range(0, len(matrix), rows) or [0]), strict=True)
    return Ragged.joined(places), np.concatenate(values)

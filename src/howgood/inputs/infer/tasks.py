"""Tell classes from amounts, and predicted labels from scores."""

import math
from collections.abc import Iterable
from dataclasses import replace

from howgood.data.rows import MANY_CLASSES, TWO_CLASSES, Target
from howgood.errors import InputError
from howgood.inputs.arrow import strings
from howgood.inputs.infer.classes import find_classes
from howgood.inputs.infer.inquiry import Inquiry
from howgood.inputs.layout import Label, Outputs
from howgood.inputs.parse.labels import fold, identities, pair_of, shown, value_of
from howgood.inputs.parse.matches import Hits
from howgood.inputs.parse.numbers import parse_numbers
from howgood.wording import percent

_FEW_CLASSES = 20
_FAR_BELOW = -9
_USUAL_PADDING = (-99, -100, -999, -1000, -9999)


def _unclear(ask: Inquiry, why: str, classes: Target = MANY_CLASSES) -> InputError:
    return InputError(
        f"It is unclear whether column {ask.name('truth')} holds classes or quantities: {why}.",
        fix=f"Pass --task {classes.task} or --task regression.",
    )


def _values(ask: Inquiry, key: str) -> dict[Label, float] | None:
    """Rows by what their label is compared by, if the labels are few enough to be known."""
    labels, decimal = ask[key].labels, ask.layout.fields[key].decimal
    if labels is None:
        return None
    rows: dict[Label, float] = {}
    for label, same in identities(labels, by_value=ask.is_numeric(key), decimal=decimal).items():
        rows[same] = rows.get(same, 0) + labels[label]
    return rows


def move_scores(ask: Inquiry) -> None:
    """Beside a truth of two classes, fractional predictions are scores."""
    layout, numeric = ask.layout, ask.is_numeric("truth")
    if not layout.may_have_positive or (numeric and ask["truth"].fraction is not None):
        return
    for model in layout.models:
        key = model.prediction
        if key is None or ask[key].fraction is None:
            continue
        truth = _values(ask, "truth")
        if truth is None or len(truth) > 2:
            return
        if not numeric and truth.keys() & (_values(ask, key) or {}).keys():
            continue
        if numeric and len(truth) == 1 and layout.target is None and layout.positive is None:
            if not pair_of(truth):
                return
            if ask[key].low < 0 or ask[key].high > 1:
                raise _unclear(ask, "it has one value throughout", TWO_CLASSES)
        if model.scores:
            raise InputError(
                f"Column {ask.name(key)} holds scores such as "
                f"{ask.cite(key, ask[key].fraction or 0)}, not labels, and there are other scores.",
                fix="Name only the column to evaluate, with --score.",
            )
        ask.notes.append(f"Column {ask.name(key)} holds fractions, so it was read as scores.")
        ask.change_model(replace(model, prediction=None, score=key), survey=False)


def holds_amounts(ask: Inquiry) -> bool:
    layout = ask.layout
    if layout.target is not None:
        return not layout.target.has_classes
    if any(model.class_scores for model in layout.models):
        return False
    keys = ["truth", *layout.predictions]
    _refuse_text_among_numbers(ask, keys)
    if layout.positive is not None or any("text" in ask[key].spelling for key in keys):
        return False
    for key in keys:
        ask.require_numbers(key, finite=False)
    if any(ask[key].fraction is not None for key in keys):
        return True
    if not layout.predictions:
        return False
    return any(math.isinf(ask[k].high - ask[k].low) for k in keys) or _are_amounts(ask)


def _refuse_text_among_numbers(ask: Inquiry, keys: list[str]) -> None:
    """Numbers and words are classes together only if truth and predictions share such a word."""
    mixed = [k for k in keys if {"text", "number"} <= ask[k].spelling.keys()]
    if not mixed:
        return
    spelled = {key: _words(ask[key].labels or ()) for key in keys}
    words = [{fold(text) for text in spelled[key]} for key in keys]
    if len(keys) == 1:
        classes = len(_values(ask, "truth") or range(3)) <= 2
    else:
        classes = bool(words[0] & set().union(*words[1:]))
    few = all(ask[key].labels is not None for key in keys)
    if classes and few and _mostly_known(ask, keys):
        return
    # Among words, a number is just one more label.
    for key in mixed:
        labels = ask[key].labels
        wordy = sum(n for t, n in (labels or {}).items() if t in spelled[key])
        if labels is None or 2 * wordy <= sum(labels.values()):
            ask.require_numbers(key, hint=" If it is a class, pass --task multiclass.")


def _words(labels: Iterable[Label]) -> set[str]:
    """The labels that are no number in any notation."""
    texts = [label for label in labels if isinstance(label, str)]
    values = parse_numbers(strings(texts), None)[0] if texts else ()
    pairs = zip(texts, values, strict=True)
    return {text for text, value in pairs if math.isnan(value) or fold(text) in ("true", "false")}


def _mostly_known(ask: Inquiry, keys: list[str]) -> bool:
    """Whether at least half of the predictions are labels that occur in the truth."""
    classes = find_classes(ask, keys)
    truth = classes.of("truth")
    margin = sum(
        rows if classes.identity[key][label] in truth else -rows
        for key in keys[1:]
        for label, rows in (ask[key].labels or {}).items()
    )
    return margin >= 0


def _are_amounts(ask: Inquiry) -> bool:
    """Whether whole numbers on both sides are amounts rather than the codes of classes."""
    truth = _values(ask, "truth")
    columns = [_values(ask, key) for key in ask.layout.predictions]
    known = [column for column in columns if column is not None]
    if truth is None or len(known) < len(columns):
        if truth is not None and pair_of(truth):
            raise _strange_predictions(ask)
        hits = ask.surveyed(count_hits=True).hits
        if hits.mostly_exact:
            raise _unclear(ask, "it has very many values, yet most predictions are exact")
        _refuse_exact_matches(ask, hits)
        return True
    both = set(truth).union(*known)
    if pair_of(both) or (len(both) == 2 and len(truth) == 2):
        return False
    if pair_of(truth) and all(pair_of(column) for column in known):
        return False
    if sum(n if value in truth else -n for rows in known for value, n in rows.items()) < 0:
        if pair_of(truth) and len(truth) == 2:
            raise _strange_predictions(ask)
        _refuse_exact_matches(ask, ask.surveyed(count_hits=True).hits)
        return True
    if len(truth) == 2 and any(len(c) == 2 and c.keys() != truth.keys() for c in known):
        raise _unclear(ask, "it has two values, and the predictions have a different two")
    span = max(map(float, both)) - min(map(float, both)) + 1
    seldom_repeat = len(truth) > max(3, sum(truth.values()) / 2)
    if seldom_repeat and len(both) > len(truth) and span > 2 * len(both):
        raise _unclear(ask, "its values are whole numbers that seldom repeat")
    if len(truth) > _FEW_CLASSES and not ask.surveyed(count_hits=True).hits.mostly_exact:
        raise _unclear(ask, f"it has {len(truth):,} whole numbers, and few predictions are exact")
    return False


def _refuse_exact_matches(ask: Inquiry, hits: Hits) -> None:
    """An amount is hit about as often as it is off by one step, either way. An id is not."""
    exact, share = hits.exact - hits.zeros, hits.exact / (hits.exact + hits.wrong)
    if exact > 5 * (hits.narrow / 2 + 1) and exact >= 0.01 * (exact + hits.wrong):
        why = f"{percent(share)} of the predictions are exact, far more than near misses explain"
        raise _unclear(ask, why)


def refuse_padding(ask: Inquiry) -> None:
    """A code such as -100 marks the rows that training ignores, and is no class."""
    layout, truth = ask.layout, ask["truth"]
    if not layout.may_have_classes or "" in (layout.reading.missing or ()):
        return
    if not ask.is_numeric("truth") or truth.fraction is not None or not truth.low <= _FAR_BELOW:
        return
    values = _values(ask, "truth")
    of_two = values is not None and values.keys() - {truth.low} == {0, 1}
    for key in ask.layout.predictions:
        whole = ask[key].fraction is None and ask.is_numeric(key)
        if ask[key].low < 0 or not (whole or (of_two and ask[key].high <= 1)):
            return
    if any(value_of(text) == truth.low for model in layout.models for text in model.class_scores):
        return
    if values is None:
        is_padding = truth.low in _USUAL_PADDING
    else:
        rest = [float(value) for value in values if float(value) > _FAR_BELOW]
        lowest = min([*rest, *(ask[key].low for key in ask.layout.predictions)], default=-1)
        is_padding = len(rest) >= max(len(values) - 2, 2) and 0 <= lowest <= 1
    if is_padding:
        raise InputError(
            f"Column {ask.name('truth')} has {ask.cite('truth', truth.low)}, far below its other "
            "values, as padding or a code for no label would be.",
            fix=f"Pass --missing {shown(truth.low)} to leave those rows out. If it is a class, "
            "pass --missing ''; if these are amounts, --task regression.",
        )


def _strange_predictions(ask: Inquiry) -> InputError:
    return InputError(
        f"Column {ask.name('truth')} has two classes, but most predictions in "
        f"{ask.name(ask.layout.predictions[0])} are other numbers.",
        fix="Pass them as --score if they are scores, write them with the truth's labels, or "
        "pass --task regression.",
    )


def drop_score(ask: Inquiry, model: Outputs, why: str, fix: str) -> None:
    """One score is of no use to this task: refuse it if it was named, or is all there is."""
    key = model.scores[0]
    if not (model.found and model.prediction):
        raise InputError(f"Column {ask.name(key)} holds scores, but {why}.", fix)
    ask.notes.append(f"Column {ask.name(key)} was not used: {why}.")
    ask.change_model(replace(model, score=None, class_scores={}))

"""Notice a model's own decision, such as PyCaret's `Label`, that has a usual name for the truth."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from howgood.errors import InputError
from howgood.inputs.arrow import strings
from howgood.inputs.candidates import is_named_after, likely_classes
from howgood.inputs.inquiry import Inquiry
from howgood.inputs.labels import pair_of, value_of
from howgood.inputs.layout import Field, Label, Outputs
from howgood.inputs.names import fold
from howgood.inputs.numbers import parse_numbers
from howgood.inputs.surveys import decisions_by_label
from howgood.wording import listed, quoted

_MOST_COLUMNS = 500
_FEW_ROWS = 20


def _one_to_one(pairs: Collection[tuple[Label, int]]) -> bool:
    same = {(value_of(label), decision) for label, decision in pairs}
    return bool(same) and all(len(set(side)) == len(same) for side in zip(*same, strict=True))


def find_rivals(
    fields: Mapping[str, Field],
    model: Outputs,
    others: Sequence[str],
    sample: Callable[[str], list[str]],
) -> tuple[str, ...]:
    """Those of the `others` that could be the truth, if the first rows give cause to ask."""
    truths = sample(fields["truth"].column)
    if len(set(truths)) > len(model.candidates) + len(model.class_scores) + 3:
        return ()
    classes = likely_classes(truths)
    by_class = [key for key in model.candidates if is_named_after(fields[key].name, classes)]
    for keys in ([model.score or model.prediction], [*model.class_scores.values(), *by_class]):
        columns = [fields[key].column for key in keys if key]
        if _starts_as_decisions(truths, [sample(column) for column in columns]):
            return could_be_truths(truths, [c for c in others if c not in columns], sample)
    return ()


def _starts_as_decisions(truths: Sequence[str], scores: Sequence[Sequence[str]]) -> bool:
    """Whether the first truths are what the first scores decide."""
    labels: list[Label] = [*dict.fromkeys(truths)]
    if not scores or len(labels) > len(scores) + 2 or {*map(len, scores)} != {len(truths)}:
        return False
    codes = np.array([labels.index(text) for text in truths], np.int64)
    numbers = [parse_numbers(strings(sample), None)[0] for sample in scores]
    pairs = decisions_by_label(labels, codes, numbers)
    return _one_to_one([pair for pair in pairs if str(pair[0]).strip()])


def could_be_truths(
    truths: Sequence[str], columns: Sequence[str], sample: Callable[[str], Sequence[str]]
) -> tuple[str, ...]:
    """The columns whose first values are as many classes as the truth's, or some of the same."""

    def classes(texts: Iterable[str]) -> set[Label]:
        return {value_of(text) for text in set(texts) if text.strip()}

    known = classes(truths)

    def fits(found: set[Label]) -> bool:
        if not all(isinstance(each, str | int) for each in found):
            return False
        return len(found) == max(len(known), 2) or bool(
            found and (found <= known or pair_of(found))
        )

    return tuple(name for name in columns[:_MOST_COLUMNS] if fits(classes(sample(name))))


def refuse_own_decisions(ask: Inquiry) -> None:
    model, rivals = ask.layout.models[:1], ask.layout.rivals
    if not (rivals and model and (model[0].score or model[0].class_scores)):
        return
    # On a few rows any good model may be perfect, so there the name itself must be in doubt.
    if ask.survey.used < _FEW_ROWS and fold(ask.layout.fields["truth"].name) != "label":
        return
    if _one_to_one(ask.surveyed(replace(ask.layout, list_decisions=True)).decisions):
        keys = [model[0].score] if model[0].score else [*model[0].class_scores.values()]
        rule = f"{ask.name(keys[0])} cut at 0.5" if len(keys) == 1 else "the top-scoring class"
        raise InputError(
            f"Column {ask.name('truth')} has a usual name for the truth, but in every row it is "
            f"just {rule}, so it may be the model's own prediction.",
            fix=f"Name the truth with --truth: it could be {listed([*map(quoted, rivals)], 3)}. "
            f"If the model is truly perfect, pass --truth {ask.name('truth')}.",
        )

"""Notice a model's own decision, such as PyCaret's `Label`, that has a usual name for the truth."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from howgood.inputs.arrow import strings
from howgood.inputs.columns.candidates import Sampler, is_named_after, likely_classes
from howgood.inputs.layout import Field, Label, Outputs
from howgood.inputs.parse.labels import fold, pair_of, value_of
from howgood.inputs.parse.matches import TIED, Decisions, Span, decisions_of
from howgood.inputs.parse.numbers import parse_numbers

_MOST_COLUMNS = 500
_FEW_ROWS = 20


def likeness(decisions: Decisions, name: str, *, one_score: bool) -> str | None:
    """How a truth of this name follows from the scores in every row, if it does."""
    by_label: dict[Label, Span] = {}
    pairs = set()
    for (label, decision), span in decisions.items():
        if (same := value_of(label)) != "":
            by_label[same] = by_label.get(same, Span()).merge(span)
            pairs |= {(same, decision)} if decision != TIED else set()
    # Any good model may be perfect on a few rows, and `label` is the name that tools misuse.
    many, doubtful = sum(s.rows for s in by_label.values()) >= _FEW_ROWS, fold(name) == "label"
    one_to_one = pairs and all(len(set(side)) == len(pairs) for side in zip(*pairs, strict=True))
    if one_to_one and (many or doubtful):
        return "it is just {} cut at 0.5" if one_score else "it is just the top-scoring class"
    if not (one_score and many and doubtful and len(by_label) == 2):
        return None
    lower, upper = sorted(by_label.values(), key=lambda span: span.low)
    if lower.high <= upper.low < upper.high:
        return "it is just {} cut at one value"
    is_confidence = lower.low >= 0.5 and 0.9 < min(lower.high, upper.high) <= 1
    return "{} is 0.5 or more, like confidence in it" if is_confidence else None


def find_rivals(
    fields: Mapping[str, Field], model: Outputs, others: list[str], sample: Sampler
) -> tuple[str, ...]:
    """Those of the `others` that could be the truth, if the first rows give cause to ask."""
    truths = sample(fields["truth"].column)
    if len(set(truths)) > len(model.candidates) + len(model.class_scores) + 3:
        return ()
    classes = likely_classes(truths)
    by_class = [key for key in model.candidates if is_named_after(fields[key].name, classes)]
    for keys in ([model.score or model.prediction], [*model.class_scores.values(), *by_class]):
        columns = [fields[key].column for key in keys if key]
        if _starts_alike(fields["truth"].name, truths, [sample(column) for column in columns]):
            return could_be_truths(truths, [c for c in others if c not in columns], sample)
    return ()


def _starts_alike(name: str, truths: Sequence[str], scores: Sequence[Sequence[str]]) -> bool:
    labels: list[Label] = [*dict.fromkeys(truths)]
    if not scores or len(labels) > len(scores) + 2 or {*map(len, scores)} != {len(truths)}:
        return False
    codes = np.array([labels.index(text) for text in truths], np.int64)
    numbers = [parse_numbers(strings(sample), None)[0] for sample in scores]
    decisions = decisions_of(labels, codes, numbers)
    return bool(likeness(decisions, name, one_score=len(scores) == 1))


def could_be_truths(truths: list[str], columns: list[str], sample: Sampler) -> tuple[str, ...]:
    """The columns whose first values are as many classes as the truth's, or some of the same."""

    def classes(texts: Iterable[str]) -> set[Label]:
        return {value_of(text) for text in set(texts) if text.strip()}

    known = classes(truths)

    def fits(found: set[Label]) -> bool:
        alike = len(found) == max(len(known), 2) or found <= known or pair_of(found)
        return bool(found and alike) and all(isinstance(each, str | int) for each in found)

    return tuple(name for name in columns[:_MOST_COLUMNS] if fits(classes(sample(name))))

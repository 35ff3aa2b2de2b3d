"""Pick, from the header and the first rows, the columns that may hold the scores of classes."""

import re
from collections.abc import Callable, Collection
from itertools import islice

from howgood.inputs.columns.names import OUTPUT_WORD, name_key
from howgood.inputs.layout import Label
from howgood.inputs.parse.labels import fold, value_of

Sampler = Callable[[str], list[str]]
"""From a column to its first values, as text."""

_OF_SCORES = re.compile(
    r"([\W_]*(pred(ict(ed|ions?)?)?|prob(a|abilit(y|ies))?|score|logit|oof|conf(idence)?|softmax"
    r"|y_?hat|y|model|class|label)s?)+[\W_]*"
)
_CLASS_PREFIX = re.compile(r"(\.?pred|score|prob|proba|probability|p)[_ .](.+)", re.I | re.S)
_PREFIX_END = re.compile(r"(?<=.[_ .:=(\[-])(?=.)|(?<=[^\W\d_])(?=\d)")


def split_prefix(name: str) -> tuple[str, str]:
    """Split `prob_cat` into its prefix and its class. A bare name has the prefix ""."""
    match = _CLASS_PREFIX.fullmatch(name.strip())
    return (match[1].lower(), match[2]) if match else ("", name)


def prefix_splits(name: str) -> list[tuple[str, str]]:
    """Each way to read a name as a prefix and a class, as in `oof_prob_0`, `p1` or `P(cat)`."""
    name = name.strip()
    places = [found.start() for found in islice(_PREFIX_END.finditer(name), 20)]
    return [
        (fold(name[:at]), name[at:-1] if name[at - 1] + name[-1] in ("()", "[]") else name[at:])
        for at in places
    ]


def says_scores(prefix: str) -> bool:
    """Whether a prefix speaks only of a model's scores: `oof_prob_`, but not `credit_score_`."""
    of_label = prefix.startswith("label") or len(prefix) > 60
    return bool(OUTPUT_WORD.search(prefix) and not of_label and _OF_SCORES.fullmatch(prefix))


def likely_classes(texts: Collection[str]) -> set[Label]:
    return {value_of(name_key(text)) for text in set(texts)}


def is_named_after(column: str, classes: Collection[Label]) -> bool:
    texts = [column, *(text for _, text in prefix_splits(column))]
    return any(value_of(name_key(text)) in classes for text in texts)


def may_be_class_scores(free: list[str], classes: set[Label], sample: Sampler) -> list[str]:
    """Not all of the classes need be in the first rows, so a column's fellows count too."""
    if any(value_of(name_key(column)) in classes for column in free):
        return [c for c in free if free.count(c) == 1 or value_of(name_key(c)) in classes]
    families: dict[str, list[str]] = {}
    named: dict[str, str] = {}
    for column in free:
        for prefix, text in prefix_splits(column):
            families.setdefault(prefix, []).append(column)
            if prefix not in named and value_of(name_key(text)) in classes:
                named[prefix] = column
    chosen = {
        column
        for prefix, first in named.items()
        if says_scores(prefix) or (len(families[prefix]) > 1 and _are_shares(sample(first)))
        for column in families[prefix]
    }
    return [c for c in free if split_prefix(c)[0] or (c in chosen and free.count(c) == 1)]


def _are_shares(sample: list[str]) -> bool:
    """Numbered features, of which there may be thousands, are not read just in case."""
    values = [value_of(text.replace(",", ".")) for text in sample[:20]]
    return all(isinstance(value, str) or 0 <= value <= 1 for value in values)

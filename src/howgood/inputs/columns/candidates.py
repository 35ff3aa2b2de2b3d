"""Pick, from the header and the first rows, the columns that may hold the scores of classes."""

import re
from collections.abc import Callable, Collection, Sequence

from howgood.inputs.columns.names import name_key, prefix_splits, says_scores, split_prefix
from howgood.inputs.layout import Label
from howgood.inputs.parse.labels import value_of


def likely_classes(texts: Collection[str]) -> set[Label]:
    return {value_of(name_key(text)) for text in set(texts)}


def is_named_after(column: str, classes: Collection[Label]) -> bool:
    texts = [column, *(text for _, text in prefix_splits(column))]
    return any(value_of(name_key(text)) in classes for text in texts)


def may_be_class_scores(
    free: Sequence[str], classes: Collection[Label], sample: Callable[[str], list[str]]
) -> list[str]:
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
    values = [value_of(re.sub(",", ".", text)) for text in sample[:20]]
    return all(isinstance(value, str) or 0 <= value <= 1 for value in values)

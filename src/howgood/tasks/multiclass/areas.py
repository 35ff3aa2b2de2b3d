"""ROC areas for many classes: one ranking for each class's score."""

from dataclasses import dataclass

import numpy as np

from howgood.data.blocks import Array, Column, column_of, row_weight, times
from howgood.data.dataset import Dataset
from howgood.data.score_table import Marks, ScoreTable
from howgood.stats.ranking import Place, Ranking
from howgood.tasks.classification.areas import Areas, Levels, Steps, areas_of


@dataclass(frozen=True)
class ClassAreas:
    """Each class against the rest, and Hand and Till's mean over pairs of classes."""

    labels: tuple[str, ...]
    by_class: dict[int, Areas]
    left_out: tuple[str, ...]
    hand_till: float
    in_pairs: Array
    """Each class's mean area over the pairs that it is in."""
    macro_influence: Column
    hand_till_influence: Column
    distinct: int
    """The most distinct values in any one class's scores."""
    only_0_and_1: bool


def class_areas_of(
    data: Dataset, keys: tuple[str, ...], labels: tuple[str, ...], actual: Array, prefix: str
) -> tuple[ClassAreas, Dataset]:
    """The areas, and the rows with the columns that their influences read."""
    ranked = [k for k, key in enumerate(keys) if key and 0 < actual[k] < actual.sum()]
    share = np.zeros(len(labels))
    share[ranked] = 1 / actual[ranked]
    macro_key, pairs_key, evened_key = (prefix + name for name in ("macro", "pairs", "evened"))
    by_class, distinct, only_0_and_1 = {}, 0, True
    # Weights under which every class weighs the same.
    marked = weighed = data.derive(lambda b: {evened_key: times(share[b["truth"]], row_weight(b))})
    for k in ranked:
        extra = {"evened": column_of(evened_key)}
        ranking = Ranking(weighed, keys[k], _is_class(k), extra, traceable=True)
        areas = by_class[k] = areas_of(ranking, with_precision=False)
        distinct = max(distinct, ranking.distinct)
        only_0_and_1 &= ranking.distinct <= 2 and {ranking.highest, ranking.lowest} <= {0, 1}

        def marks(table: ScoreTable, place: Place, areas: Areas = areas) -> Marks:
            roc, even = Steps(table, place).roc(), Steps(table, place, "evened")
            pairs = Levels(even.negatives - even.fp + 0.5 * even.tied, roc.tied, roc.between)
            return {
                macro_key: roc.mark((-areas.roc, -areas.roc), areas.roc_scales),
                pairs_key: pairs.mark((0, 0), (1, 1)),
            }

        marked = marked.mark(ranking.ranges, marks, ranking.places)
        del ranking  # its memory serves the next class

    pairs = len(ranked) * (len(ranked) - 1)
    means = np.zeros(len(labels))
    if pairs:
        means = marked.summed(
            lambda block: np.bincount(
                block["truth"], block[pairs_key] * block[evened_key], len(labels)
            )
        )
    parts = share / max(pairs, 1)
    left_out = [labels[k] for k in range(len(labels)) if k not in by_class and actual[k]]
    left_out += [labels[k] for k, key in enumerate(keys) if key and not actual[k]]
    # Each ordered pair is counted once from either of its rows.
    hand_till = min(round(float(means.sum()) / (2 * pairs), 14), 1.0) if pairs else np.nan
    found = ClassAreas(
        labels,
        by_class,
        tuple(left_out),
        hand_till,
        means / max(2 * (len(ranked) - 1), 1),
        lambda block: block[macro_key] / len(ranked),
        lambda block: (block[pairs_key] - means.take(block["truth"])) * parts.take(block["truth"]),
        distinct,
        only_0_and_1 and bool(ranked),
    )
    return found, marked


def _is_class(k: int) -> Column:
    return lambda block: block["truth"] == k

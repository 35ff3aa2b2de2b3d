"""Each tag's own precision, recall and F1, the weakest tag first."""

from functools import cache, partial

import numpy as np

from howgood.data.blocks import Block, column_of, take
from howgood.data.dataset import Dataset
from howgood.records import ClassFigures, Estimate
from howgood.stats.cells import Cells, Together
from howgood.tasks.classification.counts import Counts, Table
from howgood.tasks.classification.task import measures_of_class
from howgood.tasks.multilabel.counts import TagTable
from howgood.tasks.multilabel.summary import Tagged

_SAMPLING = ("weight", "count", "group", "group_hash", "tick")
_NEVER_TRUE = Estimate(reason="it is never in the truth")


def weakest_first(table: TagTable) -> list[int]:
    """By F1. Of equals the commoner tag comes first, and those without positives come last."""
    counts = table.weight
    f1 = (counts.hits / np.maximum(counts.actual + counts.predicted, 1e-300)).round(12)
    found: list[int] = np.lexsort((-table.rows.actual, f1, counts.actual == 0)).tolist()
    return found


def tag_table(summary: Tagged) -> dict[str, ClassFigures]:
    table, task, data = summary.table, summary.task, summary.data
    level, unit = task.settings.confidence, task.setup.weight_unit
    cells = np.stack([each.cells for each in (table.rows, table.weight, table.square)], axis=1)

    def figures(own: np.ndarray, rows: Dataset, together: Together | None) -> ClassFigures:
        counts = Counts(*own[1].tolist())
        support = counts.positives * unit if rows.weighted else round(counts.positives)
        if not counts.positives:
            none = _NEVER_TRUE
            return ClassFigures(precision=none, recall=none, f1=none, support=support)
        measures = measures_of_class(Table(counts, Cells(*own), rows, together))
        precision, recall, f1 = (each.estimate(level) for each in measures.values())
        return ClassFigures(precision=precision, recall=recall, f1=f1, support=support)

    @cache
    def independent(own: bytes) -> ClassFigures:
        """Among thousands of tags, many have the same counts."""
        return figures(np.frombuffer(own).reshape(3, 4), data, None)

    def of_tag(rows: Dataset) -> ClassFigures:
        tag = int(rows.greatest(lambda block: block["tag"][0]))
        return figures(cells[tag], rows, Together.of(rows, column_of("truth"), 4))

    found: list[ClassFigures | None] = [None] * len(cells)
    if data.dependent:
        entries = data.remade(partial(_entries, table.keys, len(cells)))
        found = entries.segments(column_of("tag"), len(cells), of_tag) if entries.stored else found
    labels = summary.labels
    return {labels[k]: found[k] or independent(cells[k].tobytes()) for k in weakest_first(table)}


def _entries(keys: tuple[str, str, str], tags: int, block: Block) -> Block:
    """A row for each tag that is true or predicted, whose "truth" is its cell."""
    truths, predictions = (block[key].keys(tags) for key in keys[1:])
    both = np.union1d(truths, predictions)
    cell = 2 * np.isin(both, truths) + np.isin(both, predictions)
    owners, tag = np.divmod(both, tags)
    sampling = take({key: block[key] for key in _SAMPLING if key in block}, owners)
    return sampling | {"truth": cell, "tag": tag}

"""The list of rows to act on."""

import heapq
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from howgood.data.blocks import Block, Column, take
from howgood.data.dataset import Dataset
from howgood.data.rows import KEPT, Model, Setup
from howgood.engine.task import Evaluation
from howgood.engine.worst_rows import row_names
from howgood.errors import InputError
from howgood.tasks.binary.summary import TwoClasses
from howgood.wording import plural


class _Row(NamedTuple):
    """They sort best first, and then by id, so that the order of the input does not matter."""

    negated: float
    order: str | int
    position: int
    name: str
    flagged: bool
    stands_for: int
    kept: tuple[Any, ...]


def flagged_table(evaluation: Evaluation[Any]) -> dict[str, list[Any]]:
    model, data, summary = evaluation.task.model, evaluation.data, evaluation.summary
    flagged = summary.flagged if isinstance(summary, TwoClasses) else None
    if flagged is None or not (model.score or "id" in data.keys):
        raise InputError(
            "--flagged needs two classes and a cut, and scores or --id to list the rows by.",
            fix="Give --score, with --threshold or --capacity unless the scores are probabilities.",
        )
    return listing(data, model, flagged.flags.column, flagged.point.tied_score)


def left_off(setup: Setup) -> Iterator[str]:
    if rows := setup.left_out.get("no truth"):
        yield (
            f"The list leaves out the {plural(rows, 'row')} without a truth. To list those, save "
            "this report as JSON and use `howgood apply`."
        )


def listing(
    data: Dataset, model: Model, flags: Column, tied: float | None, most: int | None = None
) -> dict[str, list[Any]]:
    """The flagged rows, best first, then any rows of the `tied` score that did not fit."""
    key, counted = model.score, "count" in data.keys

    def of_block(block: Block) -> tuple[list[str], list[_Row]]:
        chosen, kept = flags(block), [name for name in block if name.startswith(KEPT)]
        at = np.flatnonzero(chosen if tied is None or key is None else block[key] >= tied)
        if key and most is not None and len(at) > most:
            at = (
                at[block[key][at] >= np.partition(block[key][at], -most)[-most]] if most else at[:0]
            )
        rows = take(block, at)
        names, positions = row_names(rows), np.asarray(rows["row"]).tolist()
        values = zip(*(rows[name].to_pylist() for name in kept), strict=True)
        found = map(
            _Row,
            (-rows[key]).tolist() if key else [0.0] * len(at),
            names if "id" in rows else positions,
            positions,
            names,
            chosen[at].tolist(),
            rows["count"].astype(np.int64).tolist() if counted else [1] * len(at),
            values if kept else [()] * len(at),
        )
        return kept, list(found) if most is None else heapq.nsmallest(most, found)

    def merged(parts: list[tuple[list[str], list[_Row]]]) -> tuple[list[str], list[_Row]]:
        return parts[0][0] if parts else [], sorted(row for _, some in parts for row in some)[:most]

    kept, listed = data.fold(of_block, merged)
    ranks, rank, passed, last = [], 0, 0, None
    for row in listed:
        rank = rank if row.negated == last else passed + 1
        passed, last = passed + row.stands_for, row.negated
        ranks.append(rank)
    table: dict[str, list[Any]] = {
        "rank": ranks,
        "id": [row.name for row in listed],
        "score": [model.as_given(0.0 - row.negated) if key else None for row in listed],
        "flagged": ["yes" if row.flagged else "no" for row in listed],
        "tied_at_cut": ["no" if row.flagged else "yes" for row in listed],
    }
    table |= {"count": [row.stands_for for row in listed]} if counted else {}
    for i, name in enumerate(each.removeprefix(KEPT) for each in kept):
        values = [row.kept[i] for row in listed]
        # Only NaN differs from itself.
        table[f"{name} (kept)" if name in table else name] = [x if x == x else None for x in values]
    return table

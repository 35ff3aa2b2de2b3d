"""The list of rows to act on."""

from typing import Any

import numpy as np

from howgood.data.blocks import Block, take
from howgood.engine.task import Evaluation
from howgood.engine.worst_rows import row_names
from howgood.errors import InputError
from howgood.tasks.binary.summary import TwoClasses

Listed = tuple[float, str | int, str, bool, int]


def flagged_table(evaluation: Evaluation[Any]) -> dict[str, list[Any]]:
    """The flagged rows, best first, then any tied rows that did not fit the capacity."""
    key, data, summary = evaluation.task.model.score, evaluation.data, evaluation.summary
    flagged = summary.flagged if isinstance(summary, TwoClasses) else None
    if flagged is None or not (key or "id" in data.keys):
        raise InputError(
            "--flagged needs two classes and a cut, and scores or --id to list the rows by.",
            fix="Give --score, with --threshold or --capacity unless the scores are probabilities.",
        )
    flags, tied, counted = flagged.flags.column, flagged.point.tied_score, "count" in data.keys

    def of_block(block: Block) -> list[Listed]:
        chosen = flags(block)
        at = np.flatnonzero(chosen if tied is None or key is None else block[key] >= tied)
        rows = take(block, at)
        names = row_names(rows)
        return list(
            zip(
                (-rows[key]).tolist() if key else [0.0] * len(at),
                names if "id" in rows else np.asarray(rows["row"]).tolist(),
                names,
                chosen[at].tolist(),
                rows["count"].astype(np.int64).tolist() if counted else [1] * len(at),
                strict=True,
            )
        )

    listed = sorted(row for part in data.collect(of_block) for row in part)
    ranks, rank, passed, last = [], 0, 0, None
    for negated, *_, count in listed:
        rank, passed, last = rank if negated == last else passed + 1, passed + count, negated
        ranks.append(rank)
    table: dict[str, list[Any]] = {
        "rank": ranks,
        "id": [row[2] for row in listed],
        "score": [0.0 - row[0] if key else None for row in listed],
        "flagged": ["yes" if row[3] else "no" for row in listed],
        "tied_at_cut": ["no" if row[3] else "yes" for row in listed],
    }
    return table | {"count": [row[4] for row in listed]} if counted else table

"""The list of rows to act on."""

from typing import Any

import numpy as np

from howgood.analysis.figures import Figures
from howgood.analysis.misses import row_names
from howgood.data.blocks import take
from howgood.data.rows import Block
from howgood.errors import InputError

Listed = tuple[float, str | int, str, bool, int]


def flagged_table(figures: Figures) -> dict[str, list[Any]]:
    """The flagged rows, best first, then any tied rows that did not fit the capacity."""
    key, cut, flags = figures.job.model.score, figures.cut, figures.predicted
    counted = "count" in figures.data.keys
    if cut is None or flags is None or not (key or "id" in figures.data.keys):
        raise InputError(
            "--flagged needs two classes and a cut, and scores or --id to list the rows by.",
            fix="Give --score, with --threshold or --capacity unless the scores are probabilities.",
        )
    tied = cut.tied_score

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

    listed = sorted(row for part in figures.data.collect(of_block) for row in part)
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

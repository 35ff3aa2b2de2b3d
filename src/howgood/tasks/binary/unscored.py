"""The rows that have a truth but no prediction. They are never flagged."""

from typing import NamedTuple

import numpy as np

from howgood.engine.assessment import Assessment
from howgood.engine.task import Evaluation
from howgood.stats.cells import tally_cells
from howgood.tasks.binary.summary import TwoClasses


class Scored(NamedTuple):
    """The scored rows' shares, by weight, of all that have a truth."""

    of_rows: float = 1.0
    of_positives: float = 1.0
    positives_left_out: int = 0

    def recall(self, of_scored: float) -> float:
        return round(of_scored * self.of_positives, 14)  # rounding error must not tip a half

    def share_flagged(self, of_scored: float) -> float:
        return round(of_scored * self.of_rows, 14)


def has_unscored(found: Evaluation[TwoClasses]) -> bool:
    return isinstance(found, Assessment) and found.unscored is not None


def scored_shares(found: Evaluation[TwoClasses]) -> Scored:
    if not (isinstance(found, Assessment) and found.unscored):
        return Scored()
    left_out = tally_cells(found.unscored.data, lambda block: block["truth"].view(np.uint8), 2)
    scored = found.summary.by_class.weight
    both = scored + left_out.weight
    of_positives = float(scored[1] / both[1]) if both[1] else 1.0
    return Scored(float(scored.sum() / both.sum()), of_positives, round(left_out.rows[1]))

"""What a model flags at its operating point, and what to expect of that on new rows."""

from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Column
from howgood.data.dataset import Dataset
from howgood.engine.settings import Settings
from howgood.stats.cells import Together
from howgood.stats.ranking import Ranking
from howgood.tasks.binary.crossfit import cross_fitted
from howgood.tasks.binary.metrics import FORMULAS
from howgood.tasks.binary.outcomes import Outcome, outcome_of
from howgood.tasks.binary.thresholds import OperatingPoint, rate_near
from howgood.tasks.classification.counts import Counts, Pinned, Table, cell_of
from howgood.tasks.classification.of_counts import Flags


class Flagged(NamedTuple):
    point: OperatingPoint
    outcome: Outcome
    table: Table
    flags: Flags
    held_out: Counts | None = None
    """Where the truth chose the threshold: the counts on rows that had no say, if there are any."""

    @property
    def filled(self) -> Counts | None:
        """The counts with a capacity's spare places filled at random from the tied rows."""
        counts, fill = self.table.counts, self.point.tie_fill
        if fill is None:
            return None
        flagged = fill.share_flagged * counts.total
        tp = min(flagged * fill.precision, counts.positives)
        fp = min(flagged - tp, counts.negatives)
        return counts.with_cells([counts.negatives - fp, fp, counts.positives - tp, tp])


def flag(
    data: Dataset,
    column: Column,
    point: OperatingPoint,
    settings: Settings,
    on: Ranking | None,
    counted: Dataset | None = None,
) -> Flagged:
    """The point was found `on` this ranking of the same rows, or else given.

    `counted` has the same cells and costs as `data`, in fewer rows.
    """
    outcome, cells = outcome_of(counted or data, column, settings)
    counts = outcome.counts(point.affordable).with_cells(cells.weight.tolist())
    at_capacity = at_target = held_out = None
    if on and point.rule == "capacity" and _moves_freely(on, outcome.rows_flagged):
        rate = rate_near(on, outcome.rows_flagged)
        at_capacity = Pinned(lambda c: c.flagged / c.total, rate)
    if on and point.objective and (floor := settings.floor):
        rate = rate_near(on, outcome.rows_flagged)
        at_target = Pinned(FORMULAS[floor[0]], rate)
    if on and point.objective and (pooled := cross_fitted(data, on, point.objective)):
        held_out = pooled.counts(point.affordable)
    together = Together.of(data, cell_of(column), 4) if data.dependent else None
    flags = Flags(column, counts, at_capacity or at_target, bool(on and point.objective))
    table = Table(counts, cells, data, together, at_capacity)
    return Flagged(point, outcome, table, flags, held_out)


def _moves_freely(ranking: Ranking, flagged: float) -> bool:
    """Whether other rows would move the threshold. At the edge of a large tie it stays."""
    if not 0 < flagged < sum(ranking.whole["rows"]):
        return False
    reached = ranking.stops(rows=[flagged]).both("rows")
    at = int(np.searchsorted(reached, flagged))
    return bool((reached[at + 1] - reached[at - 1]) / 2 <= max(flagged**0.5, 1))

"""A model of two classes on some rows: its ranking, and its flags at a threshold."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array, Block, Column, column_of, row_weight, times
from howgood.data.dataset import added, side_by_side
from howgood.engine.checks import ENOUGH_ROWS
from howgood.engine.metric import Metric, by_name
from howgood.engine.task import measure
from howgood.stats.losses import Losses
from howgood.stats.measure import Measure, Undefined
from howgood.stats.ranking import Ranking
from howgood.tasks.binary.curves import Tradeoffs, tradeoffs
from howgood.tasks.binary.flags import Flagged
from howgood.tasks.binary.thresholds import score_noun
from howgood.tasks.classification.areas import Areas
from howgood.tasks.classification.calibration import Calibrated, calibrate
from howgood.tasks.classification.counts import Counts, Table
from howgood.tasks.classification.of_counts import Flags, OfCounts
from howgood.tasks.classification.summary import NO_SCORES, Classified, Probabilities
from howgood.wording import threshold_text

_NO_THRESHOLD = "the scores are not probabilities, so there is no default cut: give --threshold"


class UnderCurves(NamedTuple):
    """The influences are there where rows are dependent or models are to be compared."""

    areas: Areas
    on_roc: Column | None = None
    on_precision: Column | None = None


@dataclass(frozen=True, kw_only=True)
class TwoClasses(Classified):
    enough_in_each = ENOUGH_ROWS
    not_probabilities = "are not all between 0 and 1"

    ranking: Ranking | None
    order: Ranking | None
    """The same but that, with logits, it parts the rows whose probabilities round alike."""
    under_curves: UnderCurves | None
    flagged: Flagged | None

    def table(self) -> tuple[Table, Flags]:
        if self.flagged is None:
            raise Undefined(_NO_THRESHOLD, "input")
        return self.flagged.table, self.flagged.flags

    def losses(self) -> Losses[Probabilities]:
        if self.task.model.lower_is_positive:
            raise Undefined("it needs probabilities, and here lower scores are positive", "input")
        return super().losses()

    def areas(self) -> UnderCurves:
        if self.under_curves is None:
            raise Undefined(NO_SCORES, "input")
        return self.under_curves

    def measures_at(self, counts: Counts) -> dict[str, Measure]:
        """The metrics of labels on other counts, as uncertain as on these rows."""
        flagged = self.flagged and self.flagged._replace(
            table=replace(self.flagged.table, assumed=counts)
        )
        return measure(replace(self, flagged=flagged), self.of_counts.values())

    @property
    def of_counts(self) -> dict[str, Metric]:
        """The measured metrics that depend on the threshold."""
        return by_name(*(x for x in self.task.measured if isinstance(x.estimator, OfCounts)))

    @cached_property
    def filled(self) -> dict[str, Measure]:
        """With a capacity's spare places filled from the tied rows; empty where none are spare."""
        counts = self.flagged and self.flagged.filled
        return self.measures_at(counts) if counts else {}

    @cached_property
    def tradeoffs(self) -> Tradeoffs | None:
        if not (self.ranking and self.task.in_full):
            return None
        return tradeoffs(self.task, self.data, self.ranking, self.flagged)

    @cached_property
    def calibrated(self) -> Calibrated | None:
        if not (self.ranking and self.tradeoffs and self.task.model.probabilities):
            return None
        return calibrate(self.data, self.ranking, self.tradeoffs.drawn, self.task.model)

    def stated(self) -> tuple[str, Column]:
        return self.task.model.score or "", column_of("truth")

    @cached_property
    def stated_ranking(self) -> Ranking:
        return self.ranking or Ranking(self.data, *self.stated())

    def stated_units(self) -> Array:
        return self.units

    def expected_classes(self) -> Array:
        return np.ones(2, bool)

    def sameness(self) -> tuple[bool, str] | None:
        if not (self.ranking and self.order):
            return None
        score = threshold_text(self.task.model.as_given(self.ranking.highest))
        return self.order.distinct == 1, f"Every {score_noun(self.task.model)[0]} is {score}."

    def only_labels(self) -> bool | None:
        if (ranking := self.order) is None:
            return None
        usual = (0, 1), (-1, 1), (1, 2), (0, 100)
        ends = sorted(map(self.task.model.as_given, (ranking.lowest, ranking.highest)))
        return ranking.distinct == 2 and tuple(ends) in usual

    def is_confidence(self, measures: Mapping[str, Measure]) -> bool:
        ranking, prediction, area = self.ranking, self.task.model.prediction, measures["roc_auc"]
        if not (ranking and self.task.model.probabilities):
            return False
        score = ranking.key
        if ranking.lowest < 0.5 or ranking.distinct < 2:
            return False
        if prediction is None:
            ends = area.bounds(0.95)
            enough = min(ranking.whole["rows"]) >= 10 and ranking.highest > 0.9
            return bool(ends and ends[0] <= 0.5 and enough and self.shares[1] < 0.6)

        def of_block(block: Block) -> list[float]:
            flags, scores = block[prediction], block[score]
            weighted = times(scores, row_weight(block))
            sums = [weighted[~flags & (block["truth"] == side)].sum() for side in (False, True)]
            return [scores[~flags].max(initial=0), scores[flags].min(initial=math.inf), *sums]

        merged = side_by_side(np.max, np.min, added, added)
        cleared, flagged, of_negatives, of_positives = self.data.fold(of_block, merged)
        counts, ranks_well = self.table()[0].counts, (area.value or 0) > 0.7
        # Confidence is lower where the prediction is wrong; a false negative's chance is higher.
        if ranks_well and of_positives * counts.tn > of_negatives * counts.fn:
            return False
        return bool(cleared > flagged)

"""A model of many classes on some rows: its confusion table, and each class's ranking."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from howgood.data.blocks import Column
from howgood.engine.checks import ENOUGH_IN_EACH_OF_MANY
from howgood.stats.losses import Losses
from howgood.stats.measure import Undefined
from howgood.stats.ranking import Ranking, outline
from howgood.tasks.classification.calibration import Calibrated, calibrate
from howgood.tasks.classification.logits import MAY_BE_LOGITS
from howgood.tasks.classification.summary import NO_SCORES, Classified, Predicted, Probabilities
from howgood.tasks.multiclass.areas import ClassAreas
from howgood.tasks.multiclass.counts import ClassTable


@dataclass(frozen=True, kw_only=True)
class ManyClasses(Classified):
    enough_in_each = ENOUGH_IN_EACH_OF_MANY
    not_probabilities = "are outside 0 to 1 or do not sum to 1"

    predicted: Predicted
    table: ClassTable
    ranked: ClassAreas | None
    place: str | None
    """The key of how many classes outscore each row's true one, where a metric needs that."""

    def areas(self) -> ClassAreas:
        if self.ranked is None:
            raise Undefined(NO_SCORES if self.task.model.margins else MAY_BE_LOGITS, "input")
        return self.ranked

    def losses(self) -> Losses[Probabilities]:
        if not self.task.model.margins:
            why = f"it needs probabilities, and these scores {self.not_probabilities}"
            raise Undefined(f"{why}; if they are logits, pass --logits", "input")
        return super().losses()

    def sameness(self) -> tuple[bool, str] | None:
        return (
            (self.ranked.distinct == 1, "Every row has the same scores.") if self.ranked else None
        )

    def only_labels(self) -> bool | None:
        return self.ranked.only_0_and_1 if self.ranked else None

    def stated(self) -> tuple[str, Column]:
        choice = self.task.key("choice")
        return self.task.key("top"), lambda block: block[choice] == block["truth"]

    @cached_property
    def calibrated(self) -> Calibrated | None:
        """Of the probability of the top class."""
        if not (self.probabilities and self.task.in_full):
            return None
        ranking = Ranking(self.data, *self.stated())
        stops, drawn = outline(ranking, np.zeros(0), [])
        return calibrate(self.data, ranking, stops.score[drawn], self.task.model)

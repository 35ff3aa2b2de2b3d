"""One model's tags, and its scores for them, on some rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from howgood.data.blocks import Array, Block, mix
from howgood.data.dataset import Dataset
from howgood.engine.checks import ENOUGH_IN_EACH_OF_MANY, crowded, worth
from howgood.engine.task import Summary, Task
from howgood.stats.class_units import ClassUnits, class_units
from howgood.stats.measure import Undefined
from howgood.stats.ranking import Ranking
from howgood.tasks.classification.area_intervals import OfRanks
from howgood.tasks.classification.summary import NO_SCORES
from howgood.tasks.multilabel.areas import TagAreas
from howgood.tasks.multilabel.counts import TagTable, in_both, tally
from howgood.wording import plural, quoted

_SET = "set of tags"


@dataclass(frozen=True, kw_only=True)
class Tagged(Summary):
    actual: list[Array]
    """By tag: the rows that have it, their weight, and the sum of their squared weights."""
    predicted: TagTable | None
    ranked: TagAreas | None

    @property
    def labels(self) -> tuple[str, ...]:
        return self.task.setup.classes

    @property
    def table(self) -> TagTable:
        if self.predicted is None:
            raise Undefined("it needs a --threshold, as the scores are no probabilities", "input")
        return self.predicted

    @property
    def areas(self) -> TagAreas:
        if self.ranked is None:
            raise Undefined(NO_SCORES, "input")
        return self.ranked

    @cached_property
    def class_units(self) -> ClassUnits:
        return class_units(self.data, self.actual[1], self.actual[2])

    @property
    def units(self) -> Array:
        return self.class_units.net

    @cached_property
    def commonest_set(self) -> float:
        """Its `set_hash`. Of equals, the highest."""
        rows = self.data.only({"truth", "weight", "count"}).derive(lambda b: {_SET: set_hash(b)})
        ranking = Ranking(rows, _SET, lambda block: np.zeros(len(block[_SET]), bool))
        total = self.data.size.weight
        _, found = ranking.fold(
            lambda table, _: _commonest(table.score, table.side("weight", False), total),
            lambda each: max(each),
        )
        return found

    def sameness(self) -> tuple[bool, str]:
        if self.ranked and self.ranked.by_tag:
            return not self.ranked.varied, "Each tag has the same score in every row."
        rows = self.predicted.rows if self.predicted else None
        same = rows is not None and bool(np.isin(rows.predicted, (0, rows.total)).all())
        return same, "Every row is given the same tags."

    def could_show_a_leak(self) -> bool:
        rows = self.actual[0]
        return (
            self.data.size.rows >= 50 and np.minimum(rows, self.data.size.rows - rows).sum() >= 20
        )

    def crowding(self) -> str | None:
        return crowded(self.class_units, "tag", self.labels)

    def scarcity(self) -> str | None:
        rows, weight, square = self.actual
        least = ENOUGH_IN_EACH_OF_MANY
        effective = np.divide(weight**2, square, out=0 * weight, where=weight > 0)
        if not len(short := np.flatnonzero((effective.round() < least) & (rows > 0))):
            return self._nearly_always()
        k = short[effective[short].round(6).argmin()]
        more = f", and {plural(len(short) - 1, 'other tag')} fewer than {least}" * (len(short) > 1)
        return f"The tag {quoted(self.labels[k])} has {worth(rows[k], effective[k])}{more}."

    def _nearly_always(self) -> str | None:
        """A tag's areas rest on the rows that lack it too."""
        by_tag = self.ranked.by_tag if self.ranked else {}
        k = min(by_tag, key=lambda tag: round(by_tag[tag].effective_negatives, 6), default=None)
        if k is None or round(effective := by_tag[k].effective_negatives) >= ENOUGH_IN_EACH_OF_MANY:
            return None
        lacking = worth(self.data.size.rows - self.actual[0][k], effective)
        return f"The tag {quoted(self.labels[k])} is absent from {lacking}."


def _commonest(hashes: Array, weights: Array, total: float) -> tuple[float, float]:
    shares = (weights / total).round(12)
    return float(shares.max()), float(hashes[shares.argmax()])


def set_hash(block: Block) -> Array:
    """53 bits for each row's true tags, which a float holds exactly."""
    truth = block["truth"]
    running = np.zeros(len(truth.values) + 1, np.uint64)
    of_tags = mix(np.arange(1, truth.values.max(initial=0) + 2, dtype=np.uint64))
    np.cumsum(of_tags.take(truth.values), out=running[1:])
    return np.asarray(np.diff(running.take(truth.starts)) >> np.uint64(11), np.float64)


def summarize(task: Task[Tagged], data: Dataset) -> Tagged:
    model, labels = task.model, task.setup.classes
    tags, table, areas = len(labels), None, None
    if predicted := model.prediction:
        hits = task.key("hits")
        data = data.derive(lambda block: {hits: in_both(block["truth"], block[predicted], tags)})
        table = TagTable.of(data, (hits, "truth", predicted), tags)
        actual = [each.actual for each in (table.rows, table.weight, table.square)]
    else:
        actual = [each[0] for each in tally(data, ("truth",), tags)]
    ranked = [x.name for x in task.measured if isinstance(x.estimator, OfRanks)]
    if model.class_scores and ranked:
        keys = [task.key("roc"), *[task.key("precision")] * ("average_precision_macro" in ranked)]
        areas = TagAreas.of(data, model.class_scores, labels, actual[0], keys)
        data = areas.data
    return Tagged(task=task, data=data, actual=actual, predicted=table, ranked=areas)

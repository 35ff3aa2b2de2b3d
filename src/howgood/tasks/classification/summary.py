"""What the summaries of two classes and of many have in common."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from howgood.data.blocks import Array, Column, column_of
from howgood.engine.checks import crowded, worth
from howgood.engine.task import Summary
from howgood.records.decisions import Rule
from howgood.stats.cells import Cells
from howgood.stats.class_units import ClassUnits, class_units, effective_units
from howgood.stats.losses import Line, Loss, Losses
from howgood.stats.measure import Measure, Undefined
from howgood.stats.ranking import Ranking
from howgood.tasks.classification.calibration import Calibrated
from howgood.wording import plural, quoted

_TRUTH = column_of("truth")


class Probabilities(NamedTuple):
    """With a truth of booleans, the one column is the positive class's. Else each class has one."""

    truth: Array
    columns: Sequence[Array | float]
    log_odds: Sequence[Array | float] = ()
    """Of the columns, where those came from logits."""

    def surprise(self) -> Array:
        """Minus the logarithm of `of_truth`. From log odds, it is finite where that rounds to 0."""
        if not self.log_odds:
            logs: Array = np.log(self.of_truth())
            return np.negative(logs, out=logs)
        if self.truth.dtype == bool:
            own = np.where(self.truth, self.log_odds[0], -self.log_odds[0])
        else:
            own = np.empty(len(self.truth))
            for k, column in enumerate(self.log_odds):
                np.copyto(own, column, where=self.truth == k)
        return np.logaddexp(0.0, -own)

    def of_truth(self) -> Array:
        """The probability that each row gave to its true class."""
        if self.truth.dtype == bool:
            # |p - 0| for a positive and |p - 1| for a negative, without a branch.
            given: Array = self.columns[0] - ~self.truth
            return np.abs(given, out=given)
        given = np.zeros(len(self.truth))
        for k, column in enumerate(self.columns):
            given += column * (self.truth == k)
        return given

    def residuals(self) -> Iterator[Array]:
        """For each column, the probability minus the outcome."""
        for k, column in enumerate(self.columns):
            yield column - (self.truth if self.truth.dtype == bool else self.truth == k)


class _ByClass(Losses[Probabilities]):
    """Where a row's loss depends only on its class. The view has one row for each."""

    def _by_class(self, loss: Loss[Probabilities]) -> Array:
        with np.errstate(divide="ignore"):
            return loss(self.view({}))

    def column(self, loss: Loss[Probabilities]) -> Column:
        losses = self._by_class(loss)
        return lambda block: losses.take(block["truth"])

    def line(self, loss: Loss[Probabilities]) -> Line:
        losses = self._by_class(loss)
        if len(losses) == 2 and np.isfinite(losses).all():
            return Line(_TRUTH, float(losses[1] - losses[0]), float(losses[0]))
        return super().line(loss)


NO_SCORES = "it needs scores, and only predicted labels were given"


class Predicted(NamedTuple):
    """Each row's predicted class, the cells of the confusion table, and what decided them."""

    column: Column
    cells: Cells
    rule: Rule = "given"
    spare: bool = False
    """A capacity has places that these leave empty."""


@dataclass(frozen=True, kw_only=True)
class Classified(Summary):
    enough_in_each: ClassVar[int]
    not_probabilities: ClassVar[str]
    """What is wrong with scores that are not probabilities."""

    by_class: Cells
    predicted: Predicted | None
    probabilities: Losses[Probabilities] | None

    @abstractmethod
    def only_labels(self) -> bool | None:
        """Whether the scores are decisions in disguise; None where they were not ranked."""

    @cached_property
    @abstractmethod
    def calibrated(self) -> Calibrated | None: ...

    @abstractmethod
    def stated(self) -> tuple[str, Column]:
        """The key of the probability that calibration is about, and whether it came true."""

    @cached_property
    def stated_ranking(self) -> Ranking:
        return Ranking(self.data, *self.stated())

    def stated_units(self) -> Array:
        """The effective units in which that did not come true, and in which it did."""
        whole = self.stated_ranking.whole
        return effective_units(np.array(whole["weight"]), np.array(whole["square"]))

    def is_confidence(self, measures: Mapping[str, Measure]) -> bool:
        """Whether the scores seem to be confidence in the predicted label."""
        return False

    @property
    def labels(self) -> tuple[str, ...]:
        return self.task.setup.classes

    @property
    def shares(self) -> Array:
        shares: Array = self.by_class.weight / self.by_class.weight.sum()
        return shares

    @cached_property
    def class_units(self) -> ClassUnits:
        return class_units(self.data, self.by_class.weight, self.by_class.square)

    @property
    def units(self) -> Array:
        return self.class_units.net

    @property
    def imbalanced(self) -> bool:
        shares = self.shares[self.shares > 0]
        return len(shares) < 2 or bool(shares.max() > 2 * shares.min() * (1 + 1e-9))

    def losses(self) -> Losses[Probabilities]:
        if self.probabilities:
            return self.probabilities
        if self.task.model.score or self.task.model.class_scores:
            why = f"it needs probabilities, and these scores {self.not_probabilities}"
            raise Undefined(why, "input")
        raise Undefined(NO_SCORES, "input")

    @cached_property
    def of_base_rate(self) -> Losses[Probabilities]:
        shares, kind = self.shares.tolist(), self.task.setup.target.dtype
        # Rounding must not rule out negatives that weigh next to nothing.
        columns = [min(shares[1], 1 - 1e-16 * bool(shares[0]))] if kind == np.bool_ else shares
        classes = Probabilities(np.arange(len(shares)).astype(kind), columns)
        return _ByClass(self.data, lambda _: classes)

    def could_show_a_leak(self) -> bool:
        rows = self.data.size.rows
        return bool(rows >= 50 and rows - self.by_class.rows.max() >= 20)

    def crowding(self) -> str | None:
        return crowded(self.class_units, "class", self.labels)

    def scarcity(self) -> str | None:
        rows, weight, square = self.by_class
        least = self.enough_in_each
        effective = np.divide(weight**2, square, out=0 * weight, where=weight > 0)
        short = np.flatnonzero((effective.round() < least) & self.expected_classes())
        if not len(short):
            return None
        k = short[effective[short].round(6).argmin()]
        more = f", and {plural(len(short) - 1, 'other class', 'other classes')} fewer than {least}"
        more *= len(short) > 1
        return f"The class {quoted(self.labels[k])} has {worth(rows[k], effective[k])}{more}."

    def expected_classes(self) -> Array:
        """Which classes ought to have rows in the truth."""
        return self.by_class.rows > 0


def true_classes(cells: Cells, classes: int) -> Cells:
    """A confusion table's totals for each true class."""
    return Cells(*(each.reshape(classes, classes).sum(axis=1) for each in cells))

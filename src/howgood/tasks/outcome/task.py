"""The task of examples that each have their own result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from howgood.data.blocks import Array, Block, Column, column_of
from howgood.data.dataset import Dataset
from howgood.data.local import Loaded
from howgood.data.rows import OUTCOMES
from howgood.engine.probe import Probe
from howgood.engine.settings import Settings
from howgood.engine.task import Evaluation, Options, Task
from howgood.engine.worst_rows import foremost_rows
from howgood.records import Estimate, Example, Judge, Outcomes, ReportRecord, TaskName
from howgood.stats.clock import Clock
from howgood.stats.moments import mean_of
from howgood.tasks.outcome.arranging import ABSENT, EXAMPLES, Keys, Scale, by_example
from howgood.tasks.outcome.metrics import MEAN, METRICS, pass_at
from howgood.tasks.outcome.sentences import of_outcomes
from howgood.tasks.outcome.summary import Examples
from howgood.tasks.units.spread import histogram_of

_TRIES = (1, 2, 3, 4, 5, 10, 20, 50, 100)
_LEAST_SHARE, _LEAST_DEVIATIONS = 0.05, 0.2
"""By how much a segment must trail the others to be weak."""


@dataclass(frozen=True, kw_only=True)
class Outcome(Task[Examples]):
    name: ClassVar[TaskName] = "outcome"
    target = OUTCOMES
    unit = EXAMPLES
    metrics = METRICS
    headline = grounds = ("mean",)
    own_baseline_counts = False
    options = Options(
        purpose="outcomes",
        implying=("outcome",),
        instead={"lower_is_positive": "A higher outcome counts as better, so negate the column."},
    )
    sentences = staticmethod(of_outcomes)

    marked: str = MEAN.name
    """The metric that a baseline which is one number is meant for: the lead."""

    @classmethod
    def arrange(cls, loaded: Loaded, settings: Settings, clock: Clock) -> Loaded:
        return by_example(loaded) if loaded.setup.task == cls.name else loaded

    @property
    def scale(self) -> Scale:
        found: Scale = self.setup.arranged
        return found

    def summarize(self, data: Dataset) -> Examples:
        return Examples(task=self, data=data, keys=Keys.of(self.model), scale=self.scale)

    def lead(self, models: Sequence[Evaluation[Examples]], offered: list[str]) -> tuple[str, str]:
        return MEAN.name, "it is what one try at an example gives, on average"

    def led_by(self, evaluation: Evaluation[Examples], lead: str) -> Self:
        return (
            self if self.setup.mark is None or lead == self.marked else replace(self, marked=lead)
        )

    @property
    def given_baselines(self) -> tuple[str, ...]:
        return () if self.setup.mark is None else (self.marked,)

    def against(self, name: str) -> str:
        return "your baseline" * (name in self.given_baselines)

    @classmethod
    def more_of(cls, report: ReportRecord) -> str:
        is_judged = report.outcomes and report.outcomes.judge
        return "examples, with the same share of them checked," if is_judged else "examples"

    def caveats(
        self, winner: Evaluation[Examples], rival: Evaluation[Examples], lead: str
    ) -> list[str]:
        return ["A higher outcome counts as better."] * (not self.scale.pass_or_fail)

    def comparable_output(self) -> Column:
        return column_of(Keys.of(self.model).value)

    def probes(self, evaluation: Evaluation[Examples], lead: str) -> list[Probe]:
        metric, scale = self.metrics[lead], self.scale
        if evaluation.measures[lead].value is None:
            metric = MEAN
        if metric is MEAN:
            metric = replace(MEAN, bounds=scale.ends)
        if scale.is_share:
            return [Probe(metric, _LEAST_SHARE, least_units=9.5)]
        values = self.comparable_output()
        centre = mean_of(evaluation.data, values).value
        variance = mean_of(evaluation.data, lambda block: np.square(values(block) - centre)).value
        return [Probe(metric, _LEAST_DEVIATIONS * variance**0.5, least_units=9.5)]

    def assuming(
        self, evaluation: Evaluation[Examples], unscored: Dataset, right: bool
    ) -> Evaluation[Examples]:
        """Numbers have no worst case, so the lowest that was seen stands in."""
        keys, filler = Keys.of(self.model), self.scale.ends[right]
        tries = max(evaluation.summary.trials[0], 1)

        def filled(block: Block) -> Block:
            known, lost = block[keys.trials], block[keys.lost]
            lost = np.maximum(lost, tries * (known == 0))
            trials = known + lost
            value = (block[keys.value] * known + filler * lost) / trials
            found = {keys.value: value, keys.trials: trials}
            if keys.checked:
                shares = keys.checked, keys.truth, keys.mark, keys.product
                found |= {key: block[key] * known / trials for key in shares}
            return found

        data, absent = evaluation.data.derive(filled), unscored.where(column_of(ABSENT))
        if absent.stored:
            return self.extended(data, absent, filled)
        return self.evaluate(data.only(self.inputs))

    def details(self, evaluation: Evaluation[Examples]) -> dict[str, Any]:
        summary, values = evaluation.summary, self.comparable_output()
        keys, scale, data = summary.keys, self.scale, evaluation.data

        def described(rows: Block, ids: list[str]) -> list[Example]:
            each = zip(ids, rows[keys.value].tolist(), rows[keys.trials].tolist(), strict=True)
            return [Example(id=name, value=value, trials=round(n)) for name, value, n in each]

        def shortfall(block: Block) -> Array:
            return np.asarray(scale.ends[1] - values(block))

        varied = self.in_full and (scale.repeated or not scale.pass_or_fail)
        found = Outcomes(
            pass_or_fail=scale.pass_or_fail,
            trials=summary.trials,
            histogram=histogram_of(data, values, scale.ends) if varied else None,
            by_trials=self._by_trials(summary) if self.in_full else {},
            worst=foremost_rows(data, self, shortfall, described),
            judge=self._judge(summary),
        )
        return {"outcomes": found}

    def _by_trials(self, summary: Examples) -> dict[str, Estimate]:
        fewest = summary.trials[0]
        if fewest < 2 or summary.checked or not self.scale.pass_or_fail:
            return {}
        plain = replace(summary, task=replace(self, marked=""))
        return {
            each.name: each.estimator.measure(plain, (0, 1)).estimate(self.settings.confidence)
            for each in map(pass_at, sorted({fewest, *(k for k in _TRIES if k < fewest)}))
        }

    def _judge(self, summary: Examples) -> Judge | None:
        if not (checked := summary.checked) or not checked.rows:
            return None
        level = self.settings.confidence
        return Judge(
            checked=checked.rows,
            marks=summary.as_marked.estimate(level),
            checked_alone=checked.corrected(0.0).estimate(level),
            too_high=checked.too_high,
            too_low=checked.too_low,
        )

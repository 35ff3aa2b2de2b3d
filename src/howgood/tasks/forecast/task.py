"""The task of forecasting series in time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from howgood.data.blocks import Column
from howgood.data.dataset import Dataset
from howgood.data.local import Loaded
from howgood.data.rows import FORECASTS
from howgood.engine.assessment import Assessment
from howgood.engine.probe import Probe
from howgood.engine.settings import Settings
from howgood.engine.task import Claim, Evaluation, Options, Part, T
from howgood.records import NaiveName
from howgood.stats.clock import Clock
from howgood.stats.estimators import mean_losses
from howgood.stats.measure import Measure
from howgood.tasks.forecast.arranging import Arranged, arranged
from howgood.tasks.forecast.details import forecast_of
from howgood.tasks.forecast.metrics import METRICS, AsModel, OfTotal, OnMatchedRows, Scaled
from howgood.tasks.forecast.naive import best_of
from howgood.tasks.forecast.parts import parts_by_tick
from howgood.tasks.forecast.sentences import has_ratio, of_forecasts
from howgood.tasks.forecast.summary import NAIVE, Forecasts, lacks_none, losses_of
from howgood.tasks.regression.probes import probes
from howgood.tasks.regression.summary import with_rank_correlations
from howgood.tasks.regression.task import Regression
from howgood.wording import plural


def _probes(evaluation: Evaluation[Any], lead: str) -> list[Probe]:
    """A naive forecast is not fitted to a segment's rows, so they do not flatter it."""
    return [
        each._replace(flattery=lambda _: 0.0, excuse=None) if each.flattery else each
        for each in probes(evaluation, lead)
    ]


@dataclass(frozen=True, kw_only=True)
class Forecasting(Regression):
    name = "forecast"
    target = FORECASTS
    metrics = METRICS
    headline = ("mae", "wape", "mase", "rmse", "bias")
    options = Options(
        ("horizon", "season"),
        "forecasts",
        instead=Regression.options.instead,
        implying=("series", "horizon", "cutoff", "season", "history"),
    )

    probes = staticmethod(_probes)
    sentences = staticmethod(of_forecasts)

    chosen: NaiveName | None = None
    """The naive forecast to beat, where the lead picks another than MAE does."""

    @classmethod
    def arrange(cls, loaded: Loaded, settings: Settings, clock: Clock) -> Loaded:
        return arranged(loaded, settings, clock)

    @property
    def arranged(self) -> Arranged:
        found: Arranged = self.setup.arranged
        return found

    @property
    def naive(self) -> NaiveName | None:
        return self.chosen or self.arranged.best_on_mae

    @property
    def inputs(self) -> set[str]:
        scaled = self.arranged.per_unit.any() and any(x.name == "mase" for x in self.measured)
        return super().inputs | {*filter(None, [self.naive, "series" * bool(scaled)])}

    def summarize(self, data: Dataset) -> Forecasts:
        key, complete = self.model.prediction or "", lacks_none(data, self.naive)
        inner = [each.of for each in self.estimators if isinstance(each, OnMatchedRows)]
        wanted = mean_losses(inner)
        for each in inner:
            if isinstance(each, OfTotal) or (isinstance(each, Scaled) and "series" in data.keys):
                wanted |= each.losses(self.arranged)
        together = wanted if complete else dict.fromkeys(wanted)
        naive = self.naive if complete and self.naive else key
        alike = [each.of for each in inner if isinstance(each, AsModel)]
        data, ranked = with_rank_correlations(self, data, alike, key, naive)
        losses = losses_of(data, key, together)
        return Forecasts(
            task=self, data=data, key=key, of_model=losses, naive=naive, rank_correlations=ranked
        )

    def in_parts(
        self,
        evaluation: Evaluation[Any],
        names: Sequence[str],
        key: str,
        code: Column,
        count: int,
        read: Callable[[Part], T],
    ) -> list[T | None]:
        if (parts := parts_by_tick(evaluation, names, code, count)) is None:
            return super().in_parts(evaluation, names, key, code, count, read)
        return [each and read(each) for each in parts]

    def measured_against(
        self, found: Evaluation[Any], metric: str, name: NaiveName, also: NaiveName | None = None
    ) -> Measure:
        """One metric with this naive forecast as its baseline, on the rows that have any `also`."""
        task = replace(self.alone(), chosen=name).asking([metric])
        rows = found.data.only({*task.inputs, also or name})
        if also and self.arranged.errors.rows_with(also) < rows.stored:
            rows = rows.where(lambda block: ~np.isnan(block[also]))
        return task.evaluate(rows).measures[metric] if rows.stored else Measure()

    def beside(
        self, found: Evaluation[Any], lead: str, name: NaiveName, also: NaiveName | None = None
    ) -> tuple[float | None, float | None]:
        """The model's value and a naive forecast's, on the rows that have it and any `also`."""
        errors = self.arranged.errors
        if lead == "mae" and not also:
            return errors.mae(found.summary.key, name), errors.mae(name)
        measure = self.measured_against(found, lead, name, also)
        return measure.compared, measure.baseline.value if measure.baseline else None

    def best_on(
        self, evaluation: Evaluation[Any], lead: str, names: Sequence[NaiveName]
    ) -> NaiveName | None:
        errors, metric = self.arranged.errors, self.metrics[lead]

        def loss(name: NaiveName, other: NaiveName) -> float | None:
            value = self.beside(evaluation, lead, name, other)[1]
            return None if value is None else metric.loss(value)

        return best_of(names, errors, errors.mae if lead == "mae" or not metric.direction else loss)

    def led_by(self, evaluation: Evaluation[Any], lead: str) -> Self:
        best = self.best_on(evaluation, lead, self.arranged.naive)
        if best == self.naive:
            return self
        rule = replace(self.rule, chosen=best) if isinstance(self.rule, Forecasting) else None
        return replace(self, chosen=best, rule=rule)

    def against(self, name: str) -> str:
        usual = super().against(name)
        if self.naive is None:
            return usual.replace(NAIVE.against, "a naive forecast")
        return usual.replace(NAIVE.against, self.arranged.words(self.naive))

    def claim(self, evaluation: Evaluation[Any], lead: str, /) -> Claim:
        claim = Claim(measure := evaluation.judged[lead])
        if self.serves:  # the user's baseline is set against the model on every row
            return claim
        if measure.matched:
            rows = plural(evaluation.summary.rows_with_baseline, "row")
            claim = Claim(measure.on_matched_rows(), f"on the {rows} with a baseline, ")
        if not has_ratio(evaluation, lead, claim.measure):
            return claim
        own = evaluation.rule and lead in evaluation.rule.measures
        return claim._replace(against=evaluation.against(lead) if own else NAIVE.against)

    def details(self, evaluation: Evaluation[Any]) -> dict[str, Any]:
        assert isinstance(evaluation, Assessment)
        found = forecast_of(evaluation, evaluation.lead.metric)
        return super().details(evaluation) | {"forecast": found}

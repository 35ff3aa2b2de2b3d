"""The task of predicting amounts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from howgood.data.blocks import Array, Block, Column, column_of, row_weight, total
from howgood.data.dataset import Dataset
from howgood.data.rows import AMOUNTS, Setup
from howgood.engine.output_bins import OutputBins
from howgood.engine.settings import Settings
from howgood.engine.task import Evaluation, Options, Task
from howgood.engine.worst_rows import worst_rows
from howgood.records import ReportRecord, TaskName
from howgood.stats.grids import bin_of, merged_evenly
from howgood.stats.moments import extremes
from howgood.tasks.regression.metrics import METRICS
from howgood.tasks.regression.probes import probes
from howgood.tasks.regression.residuals import absolute, signed
from howgood.tasks.regression.sentences import of_amounts
from howgood.tasks.regression.summary import Amounts, summarize
from howgood.wording import percent, significant


@dataclass(frozen=True, kw_only=True)
class Regression(Task[Amounts]):
    name: ClassVar[TaskName] = "regression"
    target = AMOUNTS
    metrics = METRICS
    headline = ("mae", "rmse", "r2", "median_absolute_error", "bias")
    beside_lead = ("bias",)
    grounds = ("r2", "mae")
    problems = {"delivery-time": ("rmse", "mae", "bias"), "price": ("mae", "mape", "bias")}
    options = Options(
        instead={"order": "Leave it out; or, if both columns hold grades, pass --task multiclass."}
    )
    probes = staticmethod(probes)
    sentences = staticmethod(of_amounts)

    @classmethod
    def prepare(cls, setup: Setup, settings: Settings) -> Settings:
        quantiles = max((model.quantiles for model in setup.models), key=len)
        return replace(settings, quantiles=tuple(level for level, _ in quantiles))

    def summarize(self, data: Dataset) -> Amounts:
        assert self.model.prediction is not None
        return summarize(self, data, self.model.prediction)

    def lead(self, models: Sequence[Evaluation[Amounts]], offered: list[str]) -> tuple[str, str]:
        return "mae", "it is the average miss, in the target's own units"

    def in_place_of(self, evaluation: Evaluation[Amounts], lead: str) -> tuple[str, str] | None:
        if lead != "mae" or "rmse" not in self.shown or evaluation.summary.truth_range[0] != 0:
            return None
        data = evaluation.data
        zeros = data.summed(lambda block: total(block["truth"] == 0, row_weight(block))).item()
        share = round(zeros / data.size.weight, 12)
        if share < 0.5:
            return None
        how_much = percent(share) + " of the truth" + " by weight" * data.weighted
        return "rmse", f"{how_much} is 0, so the average miss would reward always predicting 0"

    def assuming(
        self, evaluation: Evaluation[Amounts], unscored: Dataset, right: bool
    ) -> Evaluation[Amounts]:
        """A residual has no worst case, so the largest that was seen stands in."""
        keys, residual = self.model.keys, evaluation.summary.of_model.column(signed)
        off = 0.0 if right else max(extremes(evaluation.data, residual), key=abs)
        return self.extended(
            evaluation.data, unscored, lambda b: dict.fromkeys(keys, b["truth"] + off)
        )

    def comparable_output(self) -> Column | None:
        return column_of(self.model.prediction or "")

    def output_bins(
        self, evaluation: Evaluation[Amounts], reference: ReportRecord
    ) -> OutputBins | str:
        """The reference's grid of predictions against truths has equal bins, which are merged."""
        if reference.errors is None:
            return "The reference holds no histogram of its predictions, as with --metrics."
        edges, key = np.array(reference.errors.density.edges), evaluation.summary.key
        places, _, weights = zip(*reference.errors.density.cells, strict=True)
        shares = np.bincount(places, weights, len(edges) - 1) / sum(weights)
        starts = merged_evenly(shares * reference.rows.used, 10)

        def code(block: Block) -> Array:
            fine = bin_of(block[key], edges[0], edges[-1], len(edges) - 1)
            return starts[1:].searchsorted(fine, "right")

        ends = [significant(end, 12) for end in edges[starts[1:]]]
        return OutputBins.between(
            "predictions", ends, np.add.reduceat(shares, starts).tolist(), code
        )

    def details(self, evaluation: Evaluation[Amounts]) -> dict[str, Any]:
        summary, key = evaluation.summary, evaluation.summary.key

        def describe(rows: Block) -> tuple[list[float], list[float], Array]:
            return rows["truth"].tolist(), rows[key].tolist(), rows[key] - rows["truth"]

        largest = worst_rows(evaluation, summary.of_model.column(absolute), describe)
        quantiles = summary.bands.record(self.settings.confidence) if self.model.quantiles else None
        return {"misses": largest, "errors": summary.profile, "quantiles": quantiles}

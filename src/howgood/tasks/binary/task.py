"""The task of two classes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from howgood.data.blocks import Block, Column, column_of, length
from howgood.data.dataset import Dataset
from howgood.data.local import Loaded, LocalDataset
from howgood.data.rows import TWO_CLASSES
from howgood.engine.assessment import Assessment
from howgood.engine.metric import by_name
from howgood.engine.output_bins import OutputBins
from howgood.engine.settings import THRESHOLD_OPTIONS, Settings
from howgood.engine.task import Evaluation, Incumbent, Options
from howgood.errors import InputError
from howgood.records import ClassFigures, Miss, ReportRecord
from howgood.stats.cells import tally_cells
from howgood.stats.clock import Clock
from howgood.stats.estimators import mean_losses
from howgood.stats.losses import Losses
from howgood.stats.measure import Measure, Undefined
from howgood.stats.ranking import Ranking
from howgood.tasks.binary.arranging import at_prevalence, lowest_first
from howgood.tasks.binary.bands import FEWEST_ROWS, banded_influences
from howgood.tasks.binary.decision import decision_of
from howgood.tasks.binary.default_cut import wasted_by_default
from howgood.tasks.binary.fairness import fairness_of
from howgood.tasks.binary.flags import Flagged, flag
from howgood.tasks.binary.metrics import OF_LABELS
from howgood.tasks.binary.outcomes import cost_columns, flags_at
from howgood.tasks.binary.probes import probes
from howgood.tasks.binary.ranking_metrics import AVERAGE_PRECISION, ROC_AUC
from howgood.tasks.binary.review_metrics import FOR_REVIEWS
from howgood.tasks.binary.score_drift import score_bins
from howgood.tasks.binary.sentences import caveats, claim_of, of_flags
from howgood.tasks.binary.summary import TwoClasses, UnderCurves
from howgood.tasks.binary.thresholds import OperatingPoint, choose_threshold
from howgood.tasks.classification.area_intervals import OfRanks
from howgood.tasks.classification.areas import areas_of, with_influences
from howgood.tasks.classification.logits import with_scores_settled
from howgood.tasks.classification.metrics import BRIER, LOG_LOSS
from howgood.tasks.classification.of_counts import OfCounts
from howgood.tasks.classification.summary import Predicted, Probabilities, true_classes
from howgood.tasks.classification.task import Classification, class_table, mistakes
from howgood.wording import listed, quoted

_RARE_AND_COSTLY = ("cost", "f1", "average_precision", "roc_auc")
_NO_FOLDS = "the rows cannot be divided into folds to test the cut on"


@dataclass(frozen=True, kw_only=True)
class Binary(Classification[TwoClasses]):
    name = "binary"
    target = TWO_CLASSES
    metrics = by_name(*OF_LABELS, ROC_AUC, AVERAGE_PRECISION, LOG_LOSS, BRIER, *FOR_REVIEWS)
    headline = ("recall", "precision", "roc_auc", "f1", "average_precision", "accuracy")
    grounds = ("roc_auc", "mcc", "balanced_accuracy", "recall", "specificity")
    problems = {
        "screening": ("recall", "precision", "specificity"),
        "spam": ("precision", "recall", "specificity"),
        "fraud": _RARE_AND_COSTLY,
        "loan-default": _RARE_AND_COSTLY,
        "retention": ("recall", "precision", "roc_auc"),
        "balanced": ("accuracy", "f1"),
        "ranking": ("roc_auc", "average_precision"),
    }
    options = Options(
        (*THRESHOLD_OPTIONS, "beta", "lower_is_positive", "prevalence", "protected", "logits"),
        "two classes",
        instead={
            "order": "Leave it out; or, if these are two of more grades, pass --task multiclass."
        },
    )
    # Average precision barely sees the foot of the list, which is where unscored rows would be.
    witnesses = {"average_precision": "roc_auc"}
    counterparts = {
        "recall": "precision",
        "precision": "recall",
        "specificity": "npv",
        "npv": "specificity",
    }
    by_class = {
        "precision": ("npv", "precision"),
        "recall": ("specificity", "recall"),
        "f1": ("", "f1"),
    }
    probes = staticmethod(probes)
    claim, sentences = staticmethod(claim_of), staticmethod(of_flags)
    caveats = staticmethod(caveats)

    point: OperatingPoint | None = None
    """One that was settled on other rows, and is applied as it is."""

    @classmethod
    def arrange(cls, loaded: Loaded, settings: Settings, clock: Clock) -> Loaded:
        if loaded.setup.task != cls.name:
            return loaded
        loaded = with_scores_settled(loaded, settings)
        loaded = lowest_first(loaded) if settings.lower_is_positive else loaded
        return at_prevalence(loaded, settings.prevalence) if settings.prevalence else loaded

    @classmethod
    def at_the_cut(cls, name: str) -> bool:
        return isinstance(cls.metrics[name].estimator, OfCounts)

    def summarize(self, data: Dataset) -> TwoClasses:
        model, settings = self.model, self.settings
        of_ranks = any(isinstance(each, OfRanks) for each in self.estimators)
        exact = self.paired or bool(self.rule) or data.grouped
        banded = data.timed and not exact and data.size.rows >= FEWEST_ROWS
        traceable, choosing = of_ranks and (exact or data.timed) and not banded, self.point is None
        ranking = order = flagged = predicted = under_curves = None
        if model.score and (
            of_ranks or (choosing and settings.rule not in ("default", "threshold"))
        ):
            costs = cost_columns(settings) if choosing else {}
            truth, as_is = column_of("truth"), not (of_ranks and model.log_odds)
            ranking = Ranking(data, model.score, truth, costs, traceable=traceable and as_is)
            order = (
                ranking if as_is else Ranking(data, model.log_odds[0], truth, traceable=traceable)
            )
        few = _as_counts(data, ranking) if ranking and not model.log_odds else None
        if point := self.point or self._choose(ranking):
            given = model.prediction if point.rule == "given" else None
            flags = column_of(given) if given else flags_at(model.score or "", point.threshold)
            counted = None if given or cost_columns(settings) else few
            flagged = flag(data, flags, point, settings, ranking if choosing else None, counted)
            predicted = Predicted(flags, flagged.table.cells, point.rule, bool(point.tie_fill))
            by_class = true_classes(predicted.cells, 2)
        else:
            by_class = tally_cells(data, lambda block: block["truth"].view(np.uint8), 2)
        if order and of_ranks:
            names = ["roc_auc", *(m.name for m in self.measured if m.name == "average_precision")]
            areas = areas_of(order, with_precision=len(names) > 1)
            keys = [self.key(name) for name in names if traceable and areas.defined]
            data = with_influences(data, order, areas, keys) if keys else data
            influences = [*map(column_of, keys)]
            if banded and areas.defined:
                data, influences = banded_influences(data, order, self.key("band"), len(names))
            under_curves = UnderCurves(areas, *influences)
        return TwoClasses(
            task=self,
            data=data,
            by_class=by_class,
            predicted=predicted,
            probabilities=self._losses(few or data),
            ranking=ranking,
            order=order,
            under_curves=under_curves,
            flagged=flagged,
        )

    def _choose(self, ranking: Ranking | None) -> OperatingPoint | None:
        """A baseline gets its own threshold for the same goal, if it can meet that."""
        model, settings = self.model, self.settings
        if self.serves is None:
            return choose_threshold(model, settings, ranking)
        if model.prediction:
            return OperatingPoint("given")
        if settings.rule == "threshold" and not (model.probabilities and self.serves.probabilities):
            return None  # it is a number on the model's scale
        try:
            return choose_threshold(model, settings, ranking)
        except InputError:
            return None

    def _losses(self, data: Dataset) -> Losses[Probabilities] | None:
        key, odds, wanted = self.model.score, self.model.log_odds, mean_losses(self.estimators)
        if not (key and self.model.probabilities):
            return None
        return Losses(
            data, lambda b: Probabilities(b["truth"], [b[key]], [b[x] for x in odds]), wanted
        )

    def evaluate_alone(self, data: Dataset) -> Evaluation[TwoClasses]:
        found = super().evaluate_alone(data)
        flagged = found.summary.flagged
        if not (flagged and flagged.flags.chosen):
            return found
        if flagged.held_out is None:
            units = [f"--{key}" for key in ("time", "group") if key in data.keys]
            why = f", as there are too few values of {listed(units)}" * bool(units)
            lacking = Measure(undefined=Undefined(_NO_FOLDS + why))
            return replace(found, expected=dict.fromkeys(found.summary.of_counts, lacking))
        expected = found.summary.measures_at(flagged.held_out)
        return replace(found, expected={x: m.by("cross-fitted") for x, m in expected.items()})

    def decided(self, evaluation: Evaluation[TwoClasses]) -> Self:
        flagged = evaluation.summary.flagged
        return replace(super().decided(evaluation), point=flagged.point if flagged else None)

    def assuming(
        self, evaluation: Evaluation[TwoClasses], unscored: Dataset, right: bool
    ) -> Evaluation[TwoClasses]:
        given = self.point and OperatingPoint("given", limit=self.point.limit)
        return Classification.assuming(replace(self, point=given), evaluation, unscored, right)

    def extended(
        self, data: Dataset, unscored: Dataset, outputs: Callable[[Block], Block]
    ) -> Evaluation[TwoClasses]:
        """A capacity is spent on the scored rows, so the others are never flagged."""
        key = self.model.prediction
        if not (key and self.point and self.point.limit):
            return super().extended(data, unscored, outputs)
        return super().extended(
            data, unscored, lambda block: outputs(block) | {key: np.zeros(length(block), bool)}
        )

    def lead(self, models: Sequence[Evaluation[TwoClasses]], offered: list[str]) -> tuple[str, str]:
        summary = models[0].summary
        if "cost" in self.shown:
            return super().lead(models, offered)
        if summary.flagged and (objective := summary.flagged.point.objective):
            return objective.metric, "the cut was chosen to make it as high as it can be"
        if self.settings.capacity:
            return "recall", "with a fixed capacity, what counts is how many cases are reached"
        undecided = all(
            x.predicted is None or (x.predicted.rule == "default" and not x.only_labels())
            for x in (each.summary for each in models)
        )
        if "accuracy" in offered and not undecided:
            return super().lead(models, offered)
        if _has_rare_positives(summary):
            why = "cases are rare and no cut was set, so the top of the list counts most"
            return "average_precision", why
        return "roc_auc", "no cut was set, so the order of the scores is what can be judged"

    def in_place_of(self, evaluation: Evaluation[TwoClasses], lead: str) -> tuple[str, str] | None:
        if self.at_the_cut(lead) and wasted_by_default(evaluation):
            whose = f"the scores of {quoted(self.model.name)}" if self.paired else "these scores"
            why = f"nobody chose the cut of 0.5, and it does not suit {whose}"
            rare = _has_rare_positives(evaluation.summary)
            return "average_precision" if rare else "roc_auc", why
        if self.settings.maximize and not self.settings.problem:
            return None  # the user named that metric
        return super().in_place_of(evaluation, lead)

    def common_ground(
        self, evaluation: Evaluation[TwoClasses], rule: Incumbent[TwoClasses]
    ) -> str | None:
        flagged = rule.evaluation.summary.flagged
        if self.model.score and flagged and (rows := round(flagged.outcome.rows_flagged)):
            chosen = self.settings.lead or self.settings.problem or self.settings.metrics
            if self.settings.rule == "default" and not chosen:
                return f"flag as many rows as it does, with --capacity {rows}"
        return super().common_ground(evaluation, rule)

    def comparable_output(self) -> Column | None:
        key = self.model.score
        return column_of(key) if key and self.model.probabilities else None

    def classes(self, evaluation: Evaluation[TwoClasses]) -> dict[str, ClassFigures]:
        summary = evaluation.summary
        if not ((flagged := summary.flagged) and summary.predicted):
            return {}
        # The negative class's table is the positive one's, turned around.
        turned = summary.data, flagged.table.together and flagged.table.together.turned()
        known = {} if evaluation.rule else {1: evaluation.measures}
        return class_table(summary, summary.predicted, lambda _: turned, known)

    def output_bins(
        self, evaluation: Evaluation[TwoClasses], reference: ReportRecord
    ) -> OutputBins | str:
        if self.model.score and reference.curves:
            return score_bins(reference, self.model)
        return super().output_bins(evaluation, reference)

    def details(self, evaluation: Evaluation[TwoClasses]) -> dict[str, Any]:
        summary = evaluation.summary
        found = super().details(evaluation) | {"positive": self.setup.classes[True]}
        found["lower_is_positive"] = self.model.lower_is_positive
        found |= summary.tradeoffs.tables if summary.tradeoffs else {}
        if isinstance(evaluation, Assessment):
            found["fairness"] = fairness_of(evaluation)
        if flagged := summary.flagged:
            found["decision"] = decision_of(evaluation, flagged)
            found["misses"] = self._mistakes(evaluation, flagged)
        return found

    def _mistakes(self, evaluation: Evaluation[TwoClasses], flagged: Flagged) -> tuple[Miss, ...]:
        key, flags, threshold = self.model.score, flagged.flags.column, flagged.point.threshold
        if key and self.model.probabilities:
            curves, hint = evaluation.summary.tradeoffs, None
            if curves and flagged.point.rule != "given" and "count" not in evaluation.data.keys:
                hint = curves.most_mistaken(self.settings.misses)
            return mistakes(evaluation, flags, lambda b: b[key] - b["truth"], hint=hint)
        if key and threshold is not None and np.isfinite(threshold):
            as_given = self.model.as_given
            return mistakes(evaluation, flags, lambda block: as_given(block[key] - threshold))
        return ()


def _as_counts(data: Dataset, ranking: Ranking) -> Dataset | None:
    """Where few scores are shared by many plain rows, a table of counts stands for them."""
    distinct = ranking.distinct
    if data.weighted or data.dependent or distinct > min(data.stored // 10, 100_000):
        return None
    stops = ranking.stops(every=True)
    count = np.diff(stops.sides["rows"]).ravel()
    at = np.flatnonzero(count)
    score = stops.score[1:].take(at % distinct)
    return LocalDataset({"truth": at >= distinct, ranking.key: score, "count": count[at]})


def _has_rare_positives(summary: TwoClasses) -> bool:
    return bool(0 < summary.shares[1] < 0.1 - 1e-12)  # rounding must not decide at just a tenth

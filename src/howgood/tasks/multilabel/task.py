"""The task of giving each row any number of tags."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np

from howgood.data.blocks import Array, Block
from howgood.data.dataset import Dataset
from howgood.data.local import Loaded
from howgood.data.ragged import Ragged
from howgood.data.rows import TAGS
from howgood.engine.probe import Probe, against_chance, against_picked
from howgood.engine.settings import Settings
from howgood.engine.task import Evaluation, Options, Task
from howgood.engine.worst_rows import worst_rows
from howgood.records import ClassFigures, Decision, Miss, Tags, TaskName
from howgood.records.base import as_threshold
from howgood.stats.clock import Clock
from howgood.tasks.classification.area_intervals import OfRanks
from howgood.tasks.multilabel.areas import has_tag
from howgood.tasks.multilabel.arranging import with_cut
from howgood.tasks.multilabel.checks import is_cut_by_default, wastes_ranking
from howgood.tasks.multilabel.each_tag import tag_table
from howgood.tasks.multilabel.metrics import METRICS, wrong_tags
from howgood.tasks.multilabel.sentences import of_tags, without_positives
from howgood.tasks.multilabel.summary import Tagged, summarize
from howgood.wording import listed, threshold_text

_AREA = "roc_auc_macro"


@dataclass(frozen=True, kw_only=True)
class Multilabel(Task[Tagged]):
    name: ClassVar[TaskName] = "multilabel"
    target = TAGS
    metrics = METRICS
    headline = (
        "f1_micro",
        "f1_macro",
        "precision_micro",
        "recall_micro",
        _AREA,
        "subset_accuracy",
        "average_precision_macro",
    )
    grounds = ("f1_micro", _AREA, "subset_accuracy")
    counterparts = {
        f"{one}_{average}": f"{other}_{average}"
        for average in ("micro", "macro")
        for one, other in (("precision", "recall"), ("recall", "precision"))
    }
    options = Options(("threshold", "logits"), "tags", implying=("tags",))
    sentences = staticmethod(of_tags)

    @classmethod
    def arrange(cls, loaded: Loaded, settings: Settings, clock: Clock) -> Loaded:
        return with_cut(loaded, settings) if loaded.setup.task == cls.name else loaded

    def summarize(self, data: Dataset) -> Tagged:
        return summarize(self, data)

    def lead(self, models: Sequence[Evaluation[Tagged]], offered: list[str]) -> tuple[str, str]:
        if "f1_micro" in offered or _AREA not in offered:
            return "f1_micro", "it counts every missed tag and every wrong one"
        return _AREA, "no cut has been set, so what counts is how the scores rank the rows"

    def in_place_of(self, evaluation: Evaluation[Tagged], lead: str) -> tuple[str, str] | None:
        if self.at_the_cut(lead) and _AREA in self.shown and wastes_ranking(evaluation):
            return _AREA, "nobody chose the cut of 0.5, and it wastes scores that rank well"
        return None

    @classmethod
    def at_the_cut(cls, name: str) -> bool:
        return name not in cls.metrics or not isinstance(cls.metrics[name].estimator, OfRanks)

    def probes(self, evaluation: Evaluation[Tagged], lead: str) -> list[Probe]:
        metric = self.metrics[lead]
        if metric.direction > 0:
            weak = Probe(metric, 0.05, least_units=29.5)
        else:
            weak = Probe(metric, least_ratio=1.15, least_units=29.5)
        return [weak, against_picked(metric) if self.at_the_cut(lead) else against_chance(metric)]

    def assuming(
        self, evaluation: Evaluation[Tagged], unscored: Dataset, right: bool
    ) -> Evaluation[Tagged]:
        """A wrong row misses all of its tags, and is given one that it lacks."""
        model, tags = self.model, len(self.setup.classes)

        def outputs(block: Block) -> Block:
            truth: Ragged = block["truth"]
            lacked = truth.totals(truth.values == truth.places - 1).astype(np.int32)
            wrong = Ragged.of_sizes(lacked < tags, lacked[lacked < tags])
            scores = {
                key: np.where(has_tag(tag)(block) == right, np.inf, -np.inf)
                for tag, key in enumerate(model.class_scores)
                if key
            }
            return scores | (
                {model.prediction: truth if right else wrong} if model.prediction else {}
            )

        return self.extended(evaluation.data, unscored, outputs)

    def classes(self, evaluation: Evaluation[Tagged]) -> dict[str, ClassFigures]:
        wanted = evaluation.summary.predicted and (self.in_full or self.gates_classes)
        return tag_table(evaluation.summary) if wanted else {}

    def details(self, evaluation: Evaluation[Tagged]) -> dict[str, Any]:
        summary, level = evaluation.summary, self.settings.confidence
        table, areas, total = summary.predicted, summary.ranked, evaluation.data.size.weight
        by_tag = areas.by_tag if areas and self.in_full else {}
        tags = Tags(
            count=len(summary.labels),
            per_row=float(summary.actual[1].sum()) / total,
            predicted_per_row=float(table.weight.predicted.sum()) / total if table else None,
            without_positives=without_positives(summary),
            roc_auc={
                summary.labels[k]: summary.areas.roc_of(k).estimate(level)
                for k in sorted(by_tag, key=lambda k: round(by_tag[k].roc, 12))
            },
        )
        found: dict[str, Any] = {"tags": tags, "classes": self.classes(evaluation)}
        if table:
            found |= {"decision": self._decision(evaluation), "misses": self._misses(evaluation)}
        return found

    def _decision(self, evaluation: Evaluation[Tagged]) -> Decision | None:
        if (threshold := self.setup.arranged.get(self.model.name)) is None:
            return None
        by_default = is_cut_by_default(evaluation)
        what = "the sigmoid of its score" if self.settings.logits else "its score"
        return Decision(
            threshold=as_threshold(threshold),
            flagged=round(evaluation.summary.table.rows.predicted.sum()),
            rule="default" if by_default else "threshold",
            description=f"A tag is given where {what} is at least {threshold_text(threshold)}"
            + (", the default." if by_default else "."),
        )

    def _misses(self, evaluation: Evaluation[Tagged]) -> tuple[Miss, ...]:
        keys, labels = evaluation.summary.table.keys, self.setup.classes

        def named(rows: Ragged) -> list[str]:
            values = rows.values.tolist()
            each = (values[start:end] for start, end in pairwise(rows.starts.tolist()))
            return [listed([labels[k] for k in tags], 10) for tags in each]

        def describe(rows: Block) -> tuple[list[str], list[str], Array]:
            return named(rows["truth"]), named(rows[keys[2]]), wrong_tags(keys, rows)

        return worst_rows(evaluation, lambda block: wrong_tags(keys, block), describe)

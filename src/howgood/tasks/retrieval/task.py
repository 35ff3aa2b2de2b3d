"""The task of ranking documents for queries."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from howgood.data.blocks import Array, Block, Column, column_of
from howgood.data.dataset import Dataset
from howgood.data.local import Loaded
from howgood.data.rows import GRADES
from howgood.engine.probe import Probe
from howgood.engine.settings import Settings
from howgood.engine.task import Evaluation, Options, Task
from howgood.engine.worst_rows import foremost_rows
from howgood.records import Estimate, Query, Retrieval, TaskName
from howgood.stats.clock import Clock
from howgood.stats.moments import extremes
from howgood.tasks.retrieval.arranging import QUERIES, by_query
from howgood.tasks.retrieval.checks import unjudged_in_words
from howgood.tasks.retrieval.metrics import METRICS, of_queries, recall_at
from howgood.tasks.retrieval.ranking import Keys
from howgood.tasks.retrieval.summary import Queries, summarize
from howgood.tasks.units.spread import histogram_of
from howgood.wording import likely, listed, whole

_DEPTHS = (1, 3, 5, 10, 20, 50, 100, 1000)
_USUAL_LEAD = "ndcg@10"


@dataclass(frozen=True, kw_only=True)
class Retrieving(Task[Queries]):
    name: ClassVar[TaskName] = "retrieval"
    target = GRADES
    unit = QUERIES
    metrics = METRICS
    headline = (_USUAL_LEAD, "mrr", "map", "precision@10", "recall@100")
    grounds = (_USUAL_LEAD,)
    # Of two first stages, the one that returns only good documents has the harder baseline.
    own_baseline_counts = False
    options = Options(("lower_is_positive",), "queries", implying=("query",))

    leading: str = _USUAL_LEAD
    """The metric by which queries are the worst, or differ most."""

    @classmethod
    def arrange(cls, loaded: Loaded, settings: Settings, clock: Clock) -> Loaded:
        return by_query(loaded, settings) if loaded.setup.task == cls.name else loaded

    def summarize(self, data: Dataset) -> Queries:
        return summarize(self, data)

    def lead(self, models: Sequence[Evaluation[Queries]], offered: list[str]) -> tuple[str, str]:
        return _USUAL_LEAD, "it rewards better documents higher up on the first page"

    def led_by(self, evaluation: Evaluation[Queries], lead: str) -> Self:
        return self if lead == self.leading else replace(self, leading=lead)

    def comparable_output(self) -> Column:
        return of_queries(self.leading).column(Keys.of(self.model))

    def probes(self, evaluation: Evaluation[Queries], lead: str) -> list[Probe]:
        return [Probe(self.metrics[lead], 0.05, least_units=9.5)]

    def assuming(
        self, evaluation: Evaluation[Queries], unscored: Dataset, right: bool
    ) -> Evaluation[Queries]:
        """No query is unscored: one without results scores 0."""
        return evaluation

    def sentences(self, evaluation: Evaluation[Queries], lead: str, room: int) -> list[str]:
        summary, depth = evaluation.summary, of_queries(lead).top
        kinds = {
            "without results": summary.without_results,
            "without a relevant document": summary.without_relevant,
        }
        zeros = listed([f"the {whole(count)} {kind}" for kind, count in kinds.items() if count])
        queries = f"That is the mean over {QUERIES.counted(evaluation.data.size.rows)}"
        sentences = [queries + f", with 0 for {zeros}" * bool(zeros) + "."]
        if share := summary.unjudged(depth).value:
            sentences.insert(0 if room < 2 else 1, unjudged_in_words(share, depth))
        name = "precision@10"
        if name != lead and name in self.shown:
            found = evaluation.measures[name].estimate(self.settings.confidence)
            sentences.append(f"Relevant results fill {likely(found, share=True)} of the top 10.")
        return sentences

    def details(self, evaluation: Evaluation[Queries]) -> dict[str, Any]:
        summary, lead, data = evaluation.summary, of_queries(self.leading), evaluation.data
        keys, values = summary.keys, summary.columns(lead)[0]

        def shortfall(block: Block) -> Array:
            """Of equals, the query with the most to find. One with nothing to find is no fault."""
            short = 1 - values(block).round(12)
            return np.asarray(
                (short > 0) * (block["truth"] > 0) * (short + 1e-13 * np.log1p(block["truth"]))
            )

        def described(rows: Block, ids: list[str]) -> list[Query]:
            ranks, found = rows[keys.ranks], values(rows)
            return [
                Query(
                    id=name,
                    value=float(found[i]),
                    results=round(rows[keys.results][i]),
                    relevant=round(rows["truth"][i]),
                    first=int(ranks.values[ranks.starts[i]]) if ranks.sizes[i] else None,
                )
                for i, name in enumerate(ids)
            ]

        found = Retrieval(
            depth=lead.top,
            unjudged=summary.unjudged(lead.top).estimate(self.settings.confidence),
            without_results=summary.without_results,
            without_relevant=summary.without_relevant,
            histogram=histogram_of(data, values, (0, 1)) if self.in_full else None,
            by_depth=self._by_depth(summary) if self.in_full else {},
            worst=foremost_rows(data, self, shortfall, described),
        )
        return {"retrieval": found}

    def _by_depth(self, summary: Queries) -> dict[str, Estimate]:
        longest = extremes(summary.data, column_of(summary.keys.results))[1]
        depths = [k for k, last in zip(_DEPTHS, (0, *_DEPTHS), strict=False) if last < longest]
        task = self.alone().asking(recall_at(k).name for k in depths)
        return task.estimates(task.evaluate(summary.data.only(task.inputs)).measures)

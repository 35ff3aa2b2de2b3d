"""How often the true class is among those with the highest scores."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from howgood.data.blocks import Array, Block, length
from howgood.engine.metric import Metric
from howgood.stats.measure import Bounds, Measure, Undefined
from howgood.stats.moments import Mean
from howgood.stats.shares import against, of_share
from howgood.tasks.classification.summary import NO_SCORES
from howgood.tasks.multiclass.summary import ManyClasses
from howgood.wording import plural

NOWHERE = np.iinfo(np.int32).max
"""The place of a class that has no score."""


def place_of_truth(keys: tuple[str, ...], block: Block) -> Array:
    """How many classes come before the true one. Of equals the later does, as in scikit-learn."""
    truth, own = block["truth"], np.full(length(block), np.nan)
    scored = {k: block[key] for k, key in enumerate(keys) if key}
    for k, scores in scored.items():
        np.copyto(own, scores, where=truth == k)
    place = np.zeros(len(own), np.int32)
    for k, scores in scored.items():
        place += (scores > own) | ((scores == own) & (truth < k))
    place[np.isnan(own)] = NOWHERE
    return place


@dataclass(frozen=True)
class AmongTop:
    count: int

    @property
    def against(self) -> str:
        commonest = f"{self.count} commonest classes" if self.count > 1 else "commonest class"
        return f"always naming the {commonest}"

    def measure(self, summary: ManyClasses, bounds: Bounds) -> Measure:
        data, key, count, shares = summary.data, summary.place, self.count, summary.shares
        if key is None:
            raise Undefined(NO_SCORES, "input")
        found = of_share(data, lambda block: (block[key] < count) * 1.0, all_or_none=True)
        named: Array = np.zeros(len(shares))
        named[np.argsort(-shares.round(12), kind="stable")[:count]] = 1
        mark = 1 - float(shares[named == 0].sum())  # just 1 where no class is left out
        rule = Mean(lambda block: named[block["truth"]], mark, data.size.weight)
        remark = f"there are only {plural(len(shares), 'class', 'classes')}"
        return against(found, rule, data)._replace(remark=remark if count >= len(shares) else None)


@cache
def top_k_accuracy(count: int) -> Metric:
    return Metric(
        name=f"top_{count}_accuracy", title=f"Top-{count} accuracy", better="higher",
        bounds=(0, 1), share=True, on_request=True,
        question=f"How often is the true class among the top {count} by score?",
        formula=f"the share of rows where fewer than {count} of the classes come before the true "
        "one by score; of two with equal scores, the one that sorts later comes first",
        example="The true classes come 1st, 3rd and 7th: top_5_accuracy is 2/3.",
        misleads="With few classes, or a few common ones, it is high without any skill.",
        symmetric=True, family=top_k_accuracy,
        estimator=AmongTop(count),
    )  # fmt: skip

"""The metrics of examples that each have their own result."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from howgood.data.blocks import Array, Block, row_count, total
from howgood.engine.metric import Metric, by_name
from howgood.stats.measure import Bounds, Measure, Undefined, constant
from howgood.stats.shares import of_share
from howgood.tasks.outcome.summary import Examples
from howgood.wording import plural, whole


def _marked(found: Measure, summary: Examples, name: str) -> Measure:
    """With the user's number as its baseline, if that is meant for this metric."""
    task = summary.task
    mark = task.setup.mark if name in task.given_baselines else None
    baseline = None if mark is None else constant(mark)
    return found._replace(baseline=baseline, perfect=summary.scale.ends[1])


class _OfMean:
    against = ""

    def measure(self, summary: Examples, bounds: Bounds) -> Measure:
        checked = summary.checked
        found = checked.corrected(checked.trust) if checked else summary.as_marked
        return _marked(found, summary, "mean")


MEAN = Metric(
    name="mean", title="Mean outcome", better="higher", bounds=(-math.inf, math.inf),
    question="How well does it do on a typical example? For pass or fail, this is the pass rate.",
    formula="the mean over examples of each one's mean over its trials; with a truth for some "
    "rows, the truths' mean there, corrected by how a judge's marks differ between those and all",
    example="One example passes 3 of 4 trials and another 0 of 1: (0.75 + 0) / 2 = 0.375.",
    misleads="It holds only for examples like these, and says nothing of whether the model saw "
    "them in training.",
    estimator=_OfMean(),
)  # fmt: skip


def any_passes(trials: Array, passes: Array, tries: int) -> Array:
    """The chance that so many of the trials, drawn without replacement, hold a pass."""
    from scipy.special import gammaln

    fails = trials - passes
    spare = np.maximum(fails - tries, 0)
    ways = gammaln(fails + 1) - gammaln(spare + 1) - gammaln(trials + 1)
    none = np.exp(ways + gammaln(trials - tries + 1))
    return np.where(fails < tries, 1.0, np.where(passes > 0, 1 - none, 0.0))


@dataclass(frozen=True)
class _OfTries:
    tries: int
    against = ""

    def measure(self, summary: Examples, bounds: Bounds) -> Measure:
        keys, data, tries = summary.keys, summary.data, self.tries
        if not summary.scale.pass_or_fail:
            raise Undefined("it needs outcomes that are pass or fail", "input")
        if summary.checked:
            raise Undefined("a judge's marks are corrected only for the mean", "input")
        if summary.trials[0] < tries:
            short = data.summed(lambda b: total(b[keys.trials] < tries, row_count(b))).item()
            have = "has" if short == 1 else "have"
            why = f"{plural(short, 'example')} {have} fewer than {whole(tries)} trials"
            raise Undefined(why + ", which are rows with one --id" * (summary.trials[1] == 1))

        def passed(block: Block) -> Array:
            trials = block[keys.trials]
            return any_passes(trials, np.rint(block[keys.value] * trials), tries)

        found = of_share(data, passed, all_or_none=summary.trials[1] == tries)
        return _marked(found, summary, f"pass@{tries}")


@lru_cache(256)
def pass_at(tries: int) -> Metric:
    return Metric(
        name=f"pass@{tries}", title=f"Pass@{tries}", better="higher", bounds=(0, 1), share=True,
        question=f"If it may try an example {tries} times, how often does at least one try pass?",
        formula="the mean over examples of 1 - C(fails, K) / C(trials, K), which is unbiased",
        example="An example passes 1 of 4 trials. Half of all pairs hold that one: pass@2 is 0.5.",
        misleads="It supposes that something can pick out the try that passed. Where nothing can, "
        "the mean is what users get.",
        on_request=True, family=pass_at, estimator=_OfTries(tries),
    )  # fmt: skip


METRICS = by_name(MEAN, pass_at(5))

"""The checks on judgments, ties and the order of results."""

import numpy as np

from howgood.engine.assessment import Assessment
from howgood.engine.check import CheckInfo, failed, not_checked, passed
from howgood.engine.levels import level_of
from howgood.engine.task import Evaluation
from howgood.records import Check
from howgood.stats.contrast import contrast
from howgood.stats.moments import extremes
from howgood.tasks.retrieval.metrics import of_queries
from howgood.tasks.retrieval.summary import Queries
from howgood.wording import apart, percent

_STRICT = 0.99
_MANY_UNJUDGED = 0.2
_MATERIAL = 0.01
_NEEDS_QUERIES = "It needs the results of queries."
_GROUND = "ndcg@10"


@CheckInfo(
    code="unjudged-results",
    question="Did anybody judge the results that the model puts first?",
    rule=f"Fails when {_MANY_UNJUDGED:.0%} or more of the top results have no judgment: the first "
    "K of the lead metric, or else 10, and at most 100.",
    example="The judgments were made for older systems, and a new one finds other documents.",
    misleads="Where each query has one known answer and no other judgments, it always fails.",
    needs=Queries,
    otherwise=_NEEDS_QUERIES,
)
def unjudged_results(found: Assessment[Queries]) -> Check:
    depth = of_queries(found.lead.metric).top
    if (share := found.summary.unjudged(depth).value) is None:
        return not_checked("No judged query has a result.")
    saw = unjudged_in_words(share, depth)
    if share < _MANY_UNJUDGED - 1e-12:
        return passed(saw)
    return failed(
        saw,
        "They count as not relevant, which may wrong a model that finds new documents.",
        "Have them judged, above all before comparing models.",
    )


def unjudged_in_words(share: float, depth: int) -> str:
    top = f"top {depth} results" if depth > 1 else "top result"
    if not share:
        return f"Every query's {top} {'were all' if depth > 1 else 'was'} judged."
    return f"Nobody judged {percent(share)} of the average query's {top}."


@CheckInfo(
    code="tied-scores",
    question="Does the result owe much to how equal scores were put in order?",
    rule=f"Fails when another order of the ties moves the lead metric by {_MATERIAL} or more, "
    "beyond chance at 99%, or takes away both half of the gain and its clearness. That order is "
    "a fixed shuffle or, without ids, the one in the model's favour.",
    example="Scores are whole stars, and the relevant documents were added last, with high ids.",
    misleads="Ties that are broken by id in use as well do no harm.",
    needs=Queries,
    otherwise=_NEEDS_QUERIES,
    urgency=2,
)
def tied_scores(found: Assessment[Queries]) -> Check:
    name, task, level = found.lead.metric, found.task, found.task.settings.confidence
    if not found.summary.has_ties:
        return passed("No two results of a query have the same score.")
    metric, own = task.metrics[name], found.usual[name]
    other = found.summary.with_other_ties(of_queries(name))
    assert own.value is not None
    assert other.value is not None
    gap, gain = own.value - other.value, own.gain(level)
    is_clear = (contrast(own, other, _STRICT, found.data).p_uncorrected or 0) < 1 - _STRICT
    levels = [level_of(metric, each, level) for each in (own, other)]
    decides = levels[0] != levels[1] and "beats_baseline" in levels
    decides = decides and gain is not None and 2 * abs(gap) >= abs(gain.value)
    if not (decides or (abs(gap) >= _MATERIAL and is_clear and found.data.size.varies)):
        return passed(f"The order of equal scores does not clearly move {metric.spoken}.")
    now, then = (percent(x) for x in (own.value, other.value))
    now, then = (now, then) if metric.share and now != then else apart(own.value, other.value)
    has_ids = task.setup.arranged.has_ids
    how = "in a shuffled order, and not by id" if has_ids else "in the model's favour"
    return failed(
        f"With equal scores put {how}, {metric.spoken} would be {then} and not {now}.",
        "That much of the figure is the work of the ties' order, and not of the model.",
        "Give finer scores" + ("." if has_ids else ", or name the documents with --id."),
        limits=decides and gap > 0,
        excuses=decides and gap < 0,
    )


@CheckInfo(
    code="short-lists",
    question="Are the lists so short that their order cannot matter to the lead metric?",
    rule="Fails when every query scores just what a random order of its results would, and some "
    "score above 0.",
    example="Only the top 10 were saved, so any order of them has the same recall@10.",
    misleads="A list that is a little longer passes, and its baseline is still a hard one.",
    needs=Queries,
    otherwise=_NEEDS_QUERIES,
)
def short_lists(found: Assessment[Queries]) -> Check:
    name = found.lead.metric
    value, at_random = found.summary.columns(of_queries(name))
    spoken = found.task.metrics[name].spoken
    most = extremes(found.data, lambda block: np.abs(value(block) - at_random(block)))[1]
    if most > 1e-12 or not found.usual[name].value:
        return passed(f"The lists leave room for their order to move {spoken}.")
    return failed(
        f"On these lists a random order has the same {spoken}, query for query.",
        "The baseline cannot show whether the model chose the right documents to list.",
        "Save longer lists, with their results that are not relevant; or compare another system.",
        excuses=found.rule is None,
    )


@CheckInfo(
    code="reversed-score",
    question="",
    rule="For queries, it fails when nDCG@10 is under nine tenths of a random order's, beyond "
    "chance at 99%, however ties are broken.",
    example="Ranks or distances were given as scores.",
    misleads="",
    needs=Queries,
)
def reversed_results(found: Evaluation[Queries]) -> Check | None:
    summary, lowest = found.summary, found.task.settings.lower_is_positive
    orders = [found.usual[_GROUND]]
    orders += [summary.with_other_ties(of_queries(_GROUND))] if summary.has_ties else []
    best = max(orders, key=lambda each: each.value or 0)
    gain, mark = best.gain(_STRICT), best.baseline.value if best.baseline else None
    if gain is None or gain.high is None or mark is None:
        return None
    if gain.high >= 0 or gain.value > -mark / 10:
        return passed("Relevant results do not get the worse scores.")
    ours, theirs = apart(orders[0].value or 0.0, mark)
    return failed(
        f"The results seem to be in reverse: nDCG@10 is {ours}, where a random order has {theirs}.",
        "The figures describe the worst results, and not the best.",
        "If higher scores come first, leave out --lower-is-positive."
        if lowest
        else "If the scores are ranks or distances, pass --lower-is-positive.",
        voids=True,
    )

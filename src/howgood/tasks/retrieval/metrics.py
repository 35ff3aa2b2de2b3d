"""The metrics of ranked results, as trec_eval -c defines them."""

import math
from functools import lru_cache

from howgood.engine.metric import Metric, by_name
from howgood.tasks.retrieval import formulas
from howgood.tasks.retrieval.summary import OfQueries


@lru_cache(256)
def ndcg_at(depth: int) -> Metric:
    return Metric(
        name=(name := f"ndcg@{depth}"), title=f"nDCG@{depth}", better="higher", bounds=(0, 1),
        question=f"How near are a query's first {depth} results to the best that they could be?",
        formula="the mean over queries of the sum of grade / log2(rank + 1) down to rank K, over "
        "the same sum for the best order of all judged documents",
        example="The one relevant document comes third: (1 / log2(4)) / 1 = 0.5.",
        misleads="Results that nobody judged count as not relevant, however good they are.",
        on_request=depth != 10, family=ndcg_at,
        estimator=OfQueries(name, formulas.ndcg, formulas.ndcg_at_random, depth),
    )  # fmt: skip


@lru_cache(256)
def precision_at(depth: int) -> Metric:
    return Metric(
        name=(name := f"precision@{depth}"), title=f"Precision@{depth}", better="higher",
        bounds=(0, 1), share=True,
        question=f"How many of a query's first {depth} results are relevant?",
        formula="the mean over queries of the relevant results down to rank K, over K",
        example="3 of the first 10 results are relevant: 30%.",
        misleads="A query with one relevant document can score no more than 1 in K.",
        on_request=depth != 10, family=precision_at,
        estimator=OfQueries(name, formulas.precision, formulas.precision_at_random, depth),
    )  # fmt: skip


@lru_cache(256)
def recall_at(depth: int) -> Metric:
    return Metric(
        name=(name := f"recall@{depth}"), title=f"Recall@{depth}", better="higher", bounds=(0, 1),
        share=True,
        question=f"How many of a query's relevant documents are among its first {depth} results?",
        formula="the mean over queries of the relevant results down to rank K, over all of the "
        "query's relevant documents",
        example="3 of a query's 4 relevant documents are in the first 10: 75%.",
        misleads="It knows only the judged documents. Where they all come from the model's own "
        "results, it cannot see what the model missed.",
        on_request=depth not in (10, 100), family=recall_at,
        estimator=OfQueries(name, formulas.recall, formulas.recall_at_random, depth),
    )  # fmt: skip


@lru_cache(256)
def mrr_at(depth: float) -> Metric:
    at, cut = f"@{depth}" * (depth < math.inf), " down to rank K" * (depth < math.inf)
    return Metric(
        name=f"mrr{at}", title=f"MRR{at}", better="higher", bounds=(0, 1),
        question=f"How soon does the first relevant result come{cut and f', within {depth}'}?",
        formula=f"the mean over queries of 1 / the rank of the first relevant result{cut}, or 0",
        example="The first relevant results of two queries are at ranks 1 and 4: 0.625.",
        misleads="It ignores every result after that one.",
        on_request=bool(at), family=mrr_at if at else None,
        estimator=OfQueries(
            f"mrr{at}", formulas.reciprocal_rank, formulas.reciprocal_rank_at_random, depth
        ),
    )  # fmt: skip


@lru_cache(256)
def map_at(depth: float) -> Metric:
    at, cut = f"@{depth}" * (depth < math.inf), " down to rank K" * (depth < math.inf)
    return Metric(
        name=f"map{at}", title=f"MAP{at}", better="higher", bounds=(0, 1),
        question=f"Do all of a query's relevant documents come early{cut and f', within {depth}'}?",
        formula=f"the mean over queries of the sum of the precisions at each relevant result{cut}, "
        "over all of the query's relevant documents",
        example="Two relevant documents come at ranks 1 and 4: (1/1 + 2/4) / 2 = 0.75.",
        misleads="It takes all grades above 0 alike, and rewards results that nobody scrolls to.",
        on_request=bool(at), family=map_at if at else None,
        estimator=OfQueries(
            f"map{at}", formulas.average_precision, formulas.average_precision_at_random, depth
        ),
    )  # fmt: skip


METRICS = by_name(
    *(ndcg_at(10), mrr_at(math.inf), map_at(math.inf), precision_at(10), recall_at(10)),
    *(recall_at(100), mrr_at(10), map_at(10)),
)


def of_queries(name: str) -> OfQueries:
    found = METRICS[name].estimator
    assert isinstance(found, OfQueries)
    return found

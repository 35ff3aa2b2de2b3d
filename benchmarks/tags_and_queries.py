"""Reports on tags and on queries, beside scikit-learn and pytrec_eval in the same run."""

import sys

import numpy as np
import pyarrow as pa
import pytrec_eval
from in_memory import against, report
from scipy import sparse
from scipy.special import expit, logit
from sklearn import metrics as sk


def tag_metrics(truth, scores):
    flags, found = scores >= 0.5, {}
    for average in ("micro", "macro"):
        values = sk.precision_recall_fscore_support(truth, flags, average=average)[:3]
        found |= {
            f"{x}_{average}": v for x, v in zip(("precision", "recall", "f1"), values, strict=True)
        }
    return found | {
        "roc_auc_macro": sk.roc_auc_score(truth, scores),
        "average_precision_macro": sk.average_precision_score(truth, scores),
        "hamming_loss": sk.hamming_loss(truth, flags),
        "subset_accuracy": sk.accuracy_score(truth, flags),
    }


def agreeing(ours, theirs):
    """The peer's work, which also checks that both give the same values."""
    mine = ours().metrics

    def work():
        for name, value in theirs().items():
            assert abs(mine[name].value - value) < 1e-9, name

    return work


def tags(rows=1_000_000, count=50):
    rng, rates = np.random.default_rng(0), np.geomspace(0.3, 0.005, count)
    truth = (rng.random((rows, count)) < rates).astype(np.int8)
    scores = expit(2 * (2 * truth + rng.normal(size=truth.shape) - 1) + logit(rates))
    ours = report(truth=truth, score=scores, task="multilabel")
    theirs = agreeing(ours, lambda: tag_metrics(truth, scores))
    against(f"{rows:,} rows of {count} tags, with scores", ours, "scikit-learn", theirs, 2)


def sparse_tags(rows=1_000_000, count=5000):
    rng = np.random.default_rng(0)

    def matrix(columns):
        found = sparse.csr_array(
            (np.ones(columns.size), (np.arange(rows).repeat(3), columns)), (rows, count)
        )
        return (found > 0).astype(np.int8)

    true, noise = ((count * rng.random(3 * rows) ** 3).astype(int) for _ in range(2))
    truth, flags = matrix(true), matrix(np.where(rng.random(3 * rows) < 0.7, true, noise))

    def theirs():
        for average in ("micro", "macro", None):
            sk.precision_recall_fscore_support(truth, flags, average=average, zero_division=0)
        return sk.hamming_loss(truth, flags), sk.accuracy_score(truth, flags)

    ours = report(truth=truth, prediction=flags)
    against(f"{rows:,} rows of {count:,} sparse tags", ours, "scikit-learn", theirs, 2)


TREC_NAMES = {
    "ndcg@10": "ndcg_cut_10",
    "mrr": "recip_rank",
    "map": "map",
    "precision@10": "P_10",
    "recall@10": "recall_10",
    "recall@100": "recall_100",
}


def queries(count=10_000, results=1000):
    """Ids are text and the results are in no order. A tenth of them are judged."""
    rng, rows = np.random.default_rng(0), count * results
    grades = np.where(rng.random(rows) < 0.1, rng.choice(4, rows, p=[0.7, 0.15, 0.1, 0.05]), -1)
    # pytrec_eval keeps scores in single precision.
    scores = (rng.normal(size=rows) + grades.clip(0)).astype(np.float32).astype(np.float64)
    numbers = np.tile(np.arange(results) * 8000, count) + rng.integers(0, 8000, rows)
    table = pa.table(
        {
            "query": [f"q{i}" for i in np.arange(count).repeat(results).tolist()],
            "document": [f"doc{i}" for i in numbers.tolist()],
            "score": scores,
            "grade": grades,
        }
    )
    judged = table.filter(grades >= 0).drop_columns("score")
    ours = report(data=table.drop_columns("grade"), truth_file=judged, query="query")

    def nested(rows, key):
        found = {}
        for query, document, value in zip(
            *(rows[x].to_pylist() for x in ("query", "document", key)), strict=True
        ):
            found.setdefault(query, {})[document] = value
        return found

    run, qrels = nested(table, "score"), nested(judged, "grade")

    def theirs():
        each = pytrec_eval.RelevanceEvaluator(qrels, {*TREC_NAMES.values()}).evaluate(run).values()
        return {name: np.mean([x[own] for x in each]) for name, own in TREC_NAMES.items()}

    against(
        f"{count:,} queries of {results:,} results", ours, "pytrec_eval", agreeing(ours, theirs), 3
    )


if __name__ == "__main__":
    print("| Work | howgood (s) | Peer | Peer (s) | Ratio |\n|-|-|-|-|-|")
    for work in (tags, sparse_tags, queries):
        if work.__name__ in sys.argv[1:] or not sys.argv[1:]:
            work()

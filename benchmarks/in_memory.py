"""Arrays in memory to a finished report, beside the peers in the same run."""

import sys
import time

import numpy as np
import peers
import polars as pl
import polars_ds
import pyarrow as pa
import rapidstats
from samples import scored

import howgood

ROWS = 10_000_000


def seconds(work, repeats=5):
    """The best of several runs, which is the least disturbed."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def show(work, ours, peer, theirs, *, faster=None, at_most=None):
    """One row of the table. The target is `faster` times quicker, or `at_most` times slower."""
    slower = at_most is not None or (faster is None and ours > theirs)
    ratio = ours / theirs if slower else theirs / ours
    met = (
        ""
        if faster is at_most is None
        else "yes"
        if (ratio <= at_most if slower else ratio >= faster)
        else "NO"
    )
    target = f"{faster}x faster" if faster else f"at most {at_most}x" if at_most else ""
    found = f"{ratio:.1f}x {'its time' if slower else 'faster'}"
    print(
        f"| {work} | {ours:.3g} | {peer} | {theirs:.3g} | {found} | {target} | {met} |", flush=True
    )


def quicker_peer(truth, score):
    frame = pl.DataFrame({"truth": truth, "score": score})

    def with_rapidstats():
        found = rapidstats.metrics
        (
            found.roc_auc(truth, score),
            found.average_precision(truth, score),
            found.brier_loss(truth, score),
        )
        found.confusion_matrix(truth, score >= 0.5)

    times = {
        "polars-ds": seconds(
            lambda: frame.select(polars_ds.query_binary_metrics("truth", "score")), 3
        ),
        "rapidstats": seconds(with_rapidstats, 3),
    }
    return min(times.items(), key=lambda item: item[1])


def report(**options):
    return seconds(lambda: howgood.evaluate(**options))


def headline(truth, score):
    plain = report(truth=truth, score=score)
    theirs = seconds(lambda: peers.nine_metrics(truth, score), 2)
    show("Default binary report", plain, "scikit-learn, nine metrics", theirs, faster=30)
    show("Default binary report", plain, *quicker_peer(truth, score), faster=4)
    show("Default binary report", plain, "`np.sort` of the scores", seconds(lambda: np.sort(score)))
    alone = report(truth=truth, score=score, metrics=["roc_auc"])
    theirs = seconds(lambda: rapidstats.metrics.roc_auc(truth, score), 3)
    show("ROC-AUC alone", alone, "rapidstats", theirs, faster=2)
    return plain


def options(truth, score, plain):
    rng = np.random.default_rng(1)
    regions = pa.array([f"region {i}" for i in range(50)]).take(rng.integers(0, 50, ROWS))
    for work, extra, limit in [
        ("With weights", {"weight": rng.lognormal(size=ROWS)}, 4),
        ("With 10,000 groups", {"group": rng.integers(0, 10_000, ROWS)}, 4),
        ("With 1M groups", {"group": rng.integers(0, 1_000_000, ROWS)}, 4),
        ("By 50 text segments", {"by": {"region": regions}}, 4),
        ("At a capacity", {"capacity": "5%"}, 2),
        ("At the cheapest cut", {"cost_fp": 1, "cost_fn": 8}, 2),
    ]:
        show(
            work, report(truth=truth, score=score, **extra), "default report", plain, at_most=limit
        )
    both = {"old": score * rng.uniform(0.5, 1, ROWS), "new": score}
    show(
        "Comparing two models",
        seconds(lambda: howgood.compare(truth=truth, score=both)),
        "default report",
        plain,
        at_most=5,
    )


def shapes(truth, score):
    for work, (truths, scores) in {
        "1% positives": scored(ROWS, 0.01),
        "50% positives": scored(ROWS, 0.5),
        "101 distinct scores": (truth, score.round(2)),
        "float32 scores": (truth, score.astype(np.float32)),
    }.items():
        show(work, report(truth=truths, score=scores), *quicker_peer(truths, scores))
    labels = pa.array(["no", "yes"]).take(truth)
    frame = pl.DataFrame({"truth": pl.from_arrow(labels), "score": score})
    query = polars_ds.query_binary_metrics((pl.col("truth") == "yes").cast(pl.Int8), "score")
    show(
        "Text labels",
        report(truth=labels, score=score),
        "polars-ds",
        seconds(lambda: frame.select(query), 3),
    )


def other_tasks(truth, score):
    rng = np.random.default_rng(2)
    classes = rng.integers(0, 10, ROWS // 5)
    odds = np.exp(rng.normal(size=(len(classes), 10)) + 2 * np.eye(10)[classes])
    odds /= odds.sum(axis=1, keepdims=True)
    theirs = seconds(lambda: peers.class_metrics(classes, odds), 2)
    show(
        "Ten classes, 2M rows", report(truth=classes, score=odds), "scikit-learn", theirs, faster=10
    )
    amounts = rng.normal(50, 10, ROWS)
    predicted = amounts + rng.normal(0, 3, ROWS)
    theirs = seconds(lambda: peers.regression_metrics(amounts, predicted))
    show(
        "Regression", report(truth=amounts, prediction=predicted), "scikit-learn", theirs, faster=1
    )
    few = {"truth": truth[:1000], "score": score[:1000]}
    ours, theirs = (
        seconds(lambda: howgood.evaluate(**few), 50),
        seconds(lambda: peers.nine_metrics(**few), 50),
    )
    show("1,000 rows", ours, "scikit-learn, nine metrics", theirs, faster=1)


def main():
    print("| Work | Seconds | Against | Its seconds | Ratio | Target | Met |\n|-|-|-|-|-|-|-|")
    truth, score = scored(ROWS)
    truth = truth.astype(np.int64)
    plain = headline(truth, score)
    if "--headline" not in sys.argv:
        options(truth, score, plain)
        shapes(truth, score)
        other_tasks(truth, score)


if __name__ == "__main__":
    main()

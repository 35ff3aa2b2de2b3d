"""Arrays in memory to a finished report, beside the peers in the same run."""

import sys
import time
from functools import partial

import numpy as np
import peers
import polars as pl
import polars_ds
import pyarrow as pa
import rapidstats
from samples import backtest, scored

import howgood

ROWS = 10_000_000


def seconds(*works, repeats=5):
    """Each one's best time. They take turns, so that a busy moment slows them all alike."""

    def once(work):
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return [
        min(times) for times in zip(*([*map(once, works)] for _ in range(repeats)), strict=True)
    ]


def show(work, ours, peer, theirs):
    ratio, how = (ours / theirs, "its time") if ours > theirs else (theirs / ours, "faster")
    found = f"{ratio:.{1 if ratio > 2 else 2}f}x {how}"
    print(f"| {work} | {ours:.3g} | {peer} | {theirs:.3g} | {found} |", flush=True)


def report(**options):
    return partial(howgood.evaluate, **options)


def against_the_quicker(work, truth, score, labels=None):
    frame = pl.DataFrame({"truth": truth if labels is None else labels, "score": score})
    is_positive = pl.col("truth") if labels is None else (pl.col("truth") == "yes").cast(pl.Int8)
    query = polars_ds.query_binary_metrics(is_positive, pl.col("score").cast(pl.Float64))

    def with_rapidstats():
        found = rapidstats.metrics
        for metric in (found.roc_auc, found.average_precision, found.brier_loss):
            metric(truth, score)
        found.confusion_matrix(truth, score >= 0.5)

    ours = report(truth=truth if labels is None else labels, score=score)
    ours, *theirs = seconds(ours, lambda: frame.select(query), with_rapidstats, repeats=4)
    show(work, ours, ("polars-ds", "rapidstats")[np.argmin(theirs)], min(theirs))


def against(work, ours, peer, theirs, repeats=5):
    ours, theirs = seconds(ours, theirs, repeats=repeats)
    show(work, ours, peer, theirs)


def headline(truth, score):
    work, plain = "Default binary report", report(truth=truth, score=score)
    nine = partial(peers.nine_metrics, truth, score)
    against(work, plain, "scikit-learn, nine metrics", nine, 3)
    against_the_quicker(work, truth, score)
    against(work, plain, "`np.sort` of the scores", partial(np.sort, score))
    alone = report(truth=truth, score=score, metrics=["roc_auc"])
    theirs = partial(rapidstats.metrics.roc_auc, truth, score)
    against("ROC-AUC alone", alone, "rapidstats", theirs)


def options(truth, score):
    rng, plain = np.random.default_rng(1), report(truth=truth, score=score)
    regions = pa.array([f"region {i}" for i in range(50)]).take(rng.integers(0, 50, ROWS))
    both = {"old": score * rng.uniform(0.5, 1, ROWS), "new": score}
    for work, ours in [
        ("With weights", partial(plain, weight=rng.lognormal(size=ROWS))),
        ("With 10,000 groups", partial(plain, group=rng.integers(0, 10_000, ROWS))),
        ("With 1M groups, scattered", partial(plain, group=rng.integers(0, 10**6, ROWS))),
        ("With times, in order", partial(plain, time=np.arange(ROWS) * 3.0)),
        ("With 365 days, shuffled", partial(plain, time=rng.integers(0, 365, ROWS))),
        ("By 50 text segments", partial(plain, by={"region": regions})),
        ("At a capacity", partial(plain, capacity="5%")),
        ("At the cheapest threshold", partial(plain, cost_fp=1, cost_fn=8)),
        ("Comparing two models", partial(howgood.compare, truth=truth, score=both)),
    ]:
        against(work, ours, "default report", plain)


def shapes(truth, score):
    against_the_quicker("1% positives", *scored(ROWS, 0.01))
    against_the_quicker("50% positives", *scored(ROWS, 0.5))
    against_the_quicker("101 distinct scores", truth, score.round(2))
    against_the_quicker("float32 scores", truth, score.astype(np.float32))
    against_the_quicker("Text labels", truth, score, pl.Series(["no", "yes"]).gather(truth))


def other_tasks(truth, score):
    rng = np.random.default_rng(2)
    classes = rng.integers(0, 10, ROWS // 5)
    odds = np.exp(rng.normal(size=(len(classes), 10)) + 2 * np.eye(10)[classes])
    odds /= odds.sum(axis=1, keepdims=True)
    ours, theirs = report(truth=classes, score=odds), partial(peers.class_metrics, classes, odds)
    against("Ten classes, 2M rows", ours, "scikit-learn", theirs, 2)

    amounts = rng.normal(50, 10, ROWS)
    predicted = amounts + rng.normal(0, 3, ROWS)
    ours = report(truth=amounts, prediction=predicted)
    theirs = partial(peers.regression_metrics, amounts, predicted)
    against("Regression", ours, "scikit-learn", theirs, 9)
    prices = rng.lognormal(10, 1, ROWS)
    skewed = {"truth": prices, "prediction": prices * rng.lognormal(0, 0.3, ROWS)}
    of_prices = partial(peers.regression_metrics, *skewed.values())
    against("Regression of skewed amounts", report(**skewed), "scikit-learn", of_prices, 9)
    in_order, shuffled = np.arange(ROWS) * 3.0, rng.integers(0, 365, ROWS)
    timed = partial(ours, task="regression")
    against("Regression with times, in order", partial(timed, time=in_order), "without", ours)
    against("Regression with 365 days, shuffled", partial(timed, time=shuffled), "without", ours)
    without_charts = partial(ours, metrics=list(ours().metrics))
    against("Regression, metrics and intervals only", without_charts, "scikit-learn", theirs, 9)

    few = {"truth": truth[:1000], "score": score[:1000]}
    theirs = partial(peers.nine_metrics, **few)
    against("1,000 rows", report(**few), "scikit-learn, nine metrics", theirs, 50)


def forecasts(*_):
    table, history = backtest()
    plain = report(data=table, truth="y", prediction="model", task="regression")
    full = report(data=table, history=history, season=7)
    flat = table.drop_columns("cutoff")
    by_time = partial(full, data=table.sort_by("ds"))
    for name, ours in [
        ("With cutoffs and a history", full),
        ("The same, sorted by time", by_time),
        ("With cutoffs that overlap by half", partial(full, data=backtest(every=10)[0])),
        ("With cutoffs and no history", report(data=table, season=7)),
        ("One step ahead, with a history", partial(full, data=flat, horizon=1)),
        ("With no option", report(data=flat)),
    ]:
        against(name, ours, "regression report", plain, 7)
    seven = {"metrics": "mae,mse,rmse,mape,bias,wape,mase", "horizon": 1}
    for library, convert in (("polars", pl.from_arrow), ("pandas", pa.Table.to_pandas)):
        for name, rows, options, repeats in [
            ("With cutoffs", table, {}, 3),
            ("One step ahead", flat, {"horizon": 1}, 7),
            ("One step ahead, those seven metrics alone", flat, seven, 7),
        ]:
            frame, past = convert(rows), convert(history)
            ours = partial(full, data=frame, history=past, **options)
            theirs = partial(peers.forecast_metrics, frame, past)
            against(f"{name}, from {library}", ours, "utilsforecast", theirs, repeats)


def main():
    print("| Work | Seconds | Against | Its seconds | Ratio |\n|-|-|-|-|-|")
    truth, score = scored(ROWS)
    truth = truth.astype(np.int64)
    asked = sys.argv[1:]
    for part in (headline, options, shapes, other_tasks, forecasts):
        if not asked or part.__name__ in asked:
            part(truth, score)


if __name__ == "__main__":
    main()

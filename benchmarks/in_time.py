"""Do intervals and tests hold on rows in time?

    python benchmarks/in_time.py [--runs 2000] [--only TEXT]

Prints the Markdown tables of docs/methods.md, with and without `time`. The true values are those of
one very long series from the same process.
"""

from functools import partial

import numpy as np
from scipy.signal import lfilter
from simulations import expit, run_tables, task_of

import howgood

POPULATION = 3_000_000


def wandering(rng, steps, memory):
    """An AR(1) series of variance 1."""
    shocks = rng.normal(size=steps)
    shocks[1:] *= np.sqrt(1 - memory**2)
    return lfilter([1], [1, -memory], shocks)


def amounts(rng, times, *, each=1, memory=0.0, shared=1.0, own=0.0, by_shop=0.0):
    """Residuals are a shock that each time's rows share, their own noise, and their shop's."""
    time, rows = np.arange(times).repeat(each), times * each
    error = shared * wandering(rng, times, memory)[time] + own * rng.normal(size=rows)
    columns = {"truth": rng.normal(50, 5, rows), "time": time}
    if by_shop:
        # A population needs ever new shops.
        columns["group"] = np.arange(rows) % each + each * (time // 100)
        error += by_shop * rng.normal(size=rows)[columns["group"]]
    return columns | {"prediction": columns["truth"] + error}


def labels(rng, times, *, each, memory, drift, classes=2):
    """The chance of being right drifts about 80%."""
    time, rows = np.arange(times).repeat(each), times * each
    truth = rng.integers(0, classes, rows)
    right = rng.random(rows) < expit(1.4 + drift * wandering(rng, times, memory))[time]
    wrong = (truth + rng.integers(1, classes, rows)) % classes
    return {"truth": truth, "prediction": np.where(right, truth, wrong), "time": time}


def scores(rng, times, *, each, memory, drift):
    """Both the share of positives and the strength of the signal drift."""
    time, rows = np.arange(times).repeat(each), times * each
    rate, signal = (drift * wandering(rng, times, memory)[time] for _ in range(2))
    truth = rng.random(rows) < expit(rate - 1)
    score = expit(rng.normal(size=rows) + (1.2 + signal) * (truth - 0.5) - 0.7)
    return {"truth": truth, "score": score, "time": time}


SHOPS = partial(amounts, each=20, own=1.0)
DRIFTING = partial(scores, each=20, memory=0.8, drift=0.4)
DEPENDENT = {
    "MAE, AR(0.5) errors, 365 days": (partial(amounts, memory=0.5), 365, "mae"),
    "MAE, AR(0.9) errors, 365 days": (partial(amounts, memory=0.9), 365, "mae"),
    "MAE, AR(0.9) errors, 60 days": (partial(amounts, memory=0.9), 60, "mae"),
    "Median error, AR(0.9), 365 days": (partial(amounts, memory=0.9), 365, "median_absolute_error"),
    "RMSE, AR(0.9) errors, 365 days": (partial(amounts, memory=0.9), 365, "rmse"),
    "R², AR(0.9) errors, 365 days": (partial(amounts, memory=0.9), 365, "r2"),
    "Bias, 20 shops by 100 days, a shared daily shock": (SHOPS, 100, "bias"),
    "The same, with an AR(0.8) shock": (partial(SHOPS, memory=0.8), 100, "bias"),
    "The same, with an AR(0.9) shock": (partial(SHOPS, memory=0.9), 100, "bias"),
    "A daily shock, a bias by shop, and `--group`": (partial(SHOPS, by_shop=0.5), 100, "bias"),
    "Bias, a shared shock in 12 months": (partial(SHOPS, each=100, shared=0.3), 12, "bias"),
    "Bias, a shared shock in 3 months": (partial(SHOPS, each=300, shared=0.3), 3, "bias"),
    "Accuracy, a new level each day, 100 days": (
        partial(labels, each=50, memory=0.0, drift=1.0), 100, "accuracy",
    ),
    "Accuracy, AR(0.9) drift, 365 days": (
        partial(labels, each=20, memory=0.9, drift=0.4), 365, "accuracy",
    ),
    "Accuracy, AR(0.9) drift, 100 days": (
        partial(labels, each=30, memory=0.9, drift=0.4), 100, "accuracy",
    ),
    "Accuracy, AR(0.99) drift, 2,000 single rows": (
        partial(labels, each=1, memory=0.99, drift=0.6), 2000, "accuracy",
    ),
    "Macro F1 of 4 classes, AR(0.8) drift, 200 days": (
        partial(labels, each=20, memory=0.8, drift=0.5, classes=4), 200, "f1_macro",
    ),
    "ROC-AUC, AR(0.8) drift, 200 days": (DRIFTING, 200, "roc_auc"),
    "Average precision, the same": (DRIFTING, 200, "average_precision"),
    "Precision, the same": (DRIFTING, 200, "precision"),
    "Log loss, the same": (DRIFTING, 200, "log_loss"),
}  # fmt: skip


def without_time(columns):
    return {name: values for name, values in columns.items() if name != "time"}


def measured(columns, name):
    return howgood.evaluate(**columns, task=task_of(columns), metrics=[name]).metrics[name]


def holds(found, true):
    return found.low is None or found.high is None or found.low <= true.value <= found.high


def coverage(runs, scenario):
    (draw, times, name), rng = scenario, np.random.default_rng(0)
    rows_a_time = len(draw(rng, times)["truth"]) // times
    population = draw(rng, POPULATION // rows_a_time)
    true = measured({k: v for k, v in without_time(population).items() if k != "group"}, name)
    held = []
    for _ in range(runs):
        columns = draw(rng, times)
        ignoring, found = measured(without_time(columns), name), measured(columns, name)
        held.append([holds(ignoring, true), holds(found, true)])
        held[-1] += [holds(found.gain, true.gain)] if true.gain else []
    titles = "without `--time`", "with it", "its gain"
    return dict(zip(titles, 100 * np.mean(held, axis=0), strict=False))


NOISE = partial(amounts, shared=0.0, own=1.0)
INDEPENDENT = {
    "MAE, 365 days": (NOISE, 365, "mae"),
    "MAE, 60 days": (NOISE, 60, "mae"),
    "MAE, 5,000 single times": (NOISE, 5000, "mae"),
    "Bias, 20 shops by 100 days": (partial(NOISE, each=20), 100, "bias"),
    "Bias, 12 months": (partial(NOISE, each=100), 12, "bias"),
    "Bias, 3 months": (partial(NOISE, each=300), 3, "bias"),
    "Accuracy, 100 days": (partial(labels, each=20, memory=0.0, drift=0.0), 100, "accuracy"),
    "ROC-AUC, 100 days": (partial(scores, each=20, memory=0.0, drift=0.0), 100, "roc_auc"),
}


def widths(runs, scenario):
    (draw, times, name), rng, ratios = scenario, np.random.default_rng(0), []
    for _ in range(runs):
        columns = draw(rng, times)
        found, plain = measured(columns, name), measured(without_time(columns), name)
        ratios.append((found.high - found.low) / (plain.high - plain.low))
    return {
        "mean width, %": 100 * np.mean(ratios),
        "wider, %": 100 * np.mean(np.array(ratios) > 1.02),
    }


def forecasts(rng, times, steps=12):
    """Each error is the sum of the shocks since its forecast was made."""
    truth = rng.normal(100, 20, times)

    def error():
        return np.convolve(rng.normal(size=times + steps - 1), np.ones(steps), "valid")

    return {"truth": truth, "prediction": {name: truth + error() for name in "ab"}}, "mae"


def classifiers(rng, times, name):
    time = np.arange(times).repeat(20)
    truth = rng.random(len(time)) < 0.4

    def score():
        signal = 1.2 + 0.4 * wandering(rng, times, 0.8)[time]
        return expit(rng.normal(size=len(time)) + signal * (truth - 0.5))

    return {"truth": truth, "score": {"a": score(), "b": score()}}, name


EQUAL = {
    "12-step forecasts, 200 times": (forecasts, 200),
    "12-step forecasts, 100 times": (forecasts, 100),
    "ROC-AUC, AR(0.8) drift, 200 days": (partial(classifiers, name="roc_auc"), 200),
    "Accuracy, AR(0.8) drift, 200 days": (partial(classifiers, name="accuracy"), 200),
}


def false_winners(runs, scenario):
    (draw, times), rng, named = scenario, np.random.default_rng(0), []
    for _ in range(runs):
        columns, name = draw(rng, times)
        time = np.arange(times).repeat(len(columns["truth"]) // times)
        options = columns | {"metrics": [name], "task": task_of(columns)}
        both = (howgood.compare(**options, time=each) for each in (None, time))
        named.append([found.pairs[0].metrics[name].winner is not None for found in both])
    return dict(zip(["without `--time`", "with it"], 100 * np.mean(named, axis=0), strict=True))


if __name__ == "__main__":
    run_tables(
        __doc__,
        [
            ("Coverage in time, %", coverage, DEPENDENT),
            ("Independent rows, with `--time` over without", widths, INDEPENDENT),
            ("Equal models in time get a winner, %", false_winners, EQUAL),
        ],
    )

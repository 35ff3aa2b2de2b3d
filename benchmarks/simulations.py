"""How often do the 95% intervals hold the true value, and how often are there false findings?

    python benchmarks/simulations.py [--runs 2000] [--only TEXT]

Prints the Markdown tables of docs/methods.md. The true values are those of a sample 4 million rows
large from the same process.
"""

import argparse
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

import howgood

POPULATION = 4_000_000


def expit(values):
    return 1 / (1 + np.exp(-values))


def two_classes(rng, rows, *, rate=0.1, signal=1.5, digits=None, weights=None, group_size=1):
    """Calibrated scores. Rows of a group share their class and half of their noise."""
    group = np.arange(rows) // group_size
    truth = (rng.random(rows) < rate)[group]
    noise = rng.normal(size=rows)
    if group_size > 1:
        noise = (noise + rng.normal(size=rows)[group]) / np.sqrt(2)
    score = expit(signal * (noise + signal * (truth - 0.5)) + np.log(rate / (1 - rate)))
    if digits:
        score = (np.floor(score * 10**digits) + 0.5) / 10**digits
    columns = {"truth": truth, "score": score}
    if weights == "lognormal":
        columns["weight"] = rng.lognormal(0, 0.7, rows)
    elif weights == "thinned negatives":
        columns["weight"] = np.where(truth, 1.0, 10.0)
    return columns | ({"group": group} if group_size > 1 else {})


def many_classes(rng, rows, *, shares=(0.5, 0.25, 0.15, 0.1), group_size=1):
    group, size = np.arange(rows) // group_size, len(shares)
    truth = rng.choice(size, rows, p=shares)[group]
    noise = rng.normal(size=(rows, size))
    if group_size > 1:
        noise = (noise + rng.normal(size=(rows, size))[group]) / np.sqrt(2)
    odds = shares * np.exp(1.5 * (noise + 1.5 * np.eye(size)[truth]))
    columns = {"truth": truth, "score": dict(enumerate((odds / odds.sum(axis=1, keepdims=True)).T))}
    return columns | ({"group": group} if group_size > 1 else {})


def amounts(rng, rows, *, errors="normal", group_size=1):
    group, truth = np.arange(rows) // group_size, rng.normal(50, 5, rows)
    error = (
        rng.lognormal(0, 1, rows) - np.exp(0.5) if errors == "lognormal" else rng.normal(0, 2, rows)
    )
    if errors == "t":
        error = rng.standard_t(3, rows)
    if errors == "prices":  # the truth is a lognormal multiple of a lognormal prediction
        prediction = rng.lognormal(0, 0.7, rows)
        return {"truth": prediction * rng.lognormal(0, 0.4, rows), "prediction": prediction}
    if group_size == 1:
        return {"truth": truth, "prediction": truth + error}
    return {
        "truth": truth,
        "prediction": truth + error + rng.normal(0, 2, rows)[group],
        "group": group,
    }


# Two classes get these only where an option names them. The other averages equal a plain metric.
AVERAGES = [f"{name}_{mean}>0" for name in ("precision", "f1") for mean in ("macro", "weighted")]
# The other baselines are the same on any rows, or their gains follow from these.
GAINS = {
    *("accuracy", "precision", "recall", "f1", "average_precision", "log_loss", "f1_macro"),
    *("mae", "rmse", "mape", "median_absolute_error"),
}
AT_A_CUT = {"threshold": 0.25}
COVERAGE = {
    "Two classes": {
        "10 positives": (two_classes, 100, AT_A_CUT),
        "30": (two_classes, 300, AT_A_CUT),
        "100": (two_classes, 1000, AT_A_CUT),
        "300": (two_classes, 3000, AT_A_CUT),
        "30 of 60 rows": (partial(two_classes, rate=0.5), 60, {}),
        "30, AUC 0.98": (partial(two_classes, signal=2.9), 300, AT_A_CUT),
        "100, ties": (partial(two_classes, digits=1), 1000, AT_A_CUT),
        "100, weights": (partial(two_classes, weights="lognormal"), 1000, AT_A_CUT),
        "150, thinned": (partial(two_classes, rate=0.3, weights="thinned negatives"), 500, {}),
        "100 groups": (partial(two_classes, rate=0.3, group_size=8), 800, {}),
        "30, capacity": (two_classes, 300, {"capacity": "10%"}),
        "300, capacity": (two_classes, 3000, {"capacity": "10%"}),
    },
    "Many classes": {
        "100 rows": (many_classes, 100, {}),
        "300": (many_classes, 300, {}),
        "1,000": (many_classes, 1000, {}),
        "100 groups": (partial(many_classes, group_size=6), 600, {}),
    },
    "Regression": {
        "30 rows": (amounts, 30, {}),
        "300": (amounts, 300, {}),
        "10, lognormal": (partial(amounts, errors="lognormal"), 10, {}),
        "30, lognormal": (partial(amounts, errors="lognormal"), 30, {}),
        "300, lognormal": (partial(amounts, errors="lognormal"), 300, {}),
        "3,000, lognormal": (partial(amounts, errors="lognormal"), 3000, {}),
        "30, t(3)": (partial(amounts, errors="t"), 30, {}),
        "300, t(3)": (partial(amounts, errors="t"), 300, {}),
        "30, prices": (partial(amounts, errors="prices"), 30, {}),
        "300, prices": (partial(amounts, errors="prices"), 300, {}),
        "50 groups": (partial(amounts, group_size=8), 400, {}),
    },
}


def estimates(report):
    found = dict(report.metrics)
    if report.task == "binary" and report.calibration:
        found |= {"intercept": report.calibration.intercept, "slope": report.calibration.slope}
    return found


def coverage(runs, scenario):
    draw, rows, options = scenario
    rng = np.random.default_rng(0)
    population = {name: column for name, column in draw(rng, POPULATION).items() if name != "group"}
    if getattr(draw, "func", draw) is two_classes:
        options = options | {"require": AVERAGES}
    true = estimates(howgood.evaluate(**population, **options))
    held, gains = defaultdict(list), defaultdict(list)
    for _ in range(runs):
        for name, found in estimates(howgood.evaluate(**draw(rng, rows), **options)).items():
            if found.low is not None and found.high is not None:
                held[name].append(found.low <= true[name].value <= found.high)
            if name in GAINS and (gain := found.gain) and None not in (gain.low, gain.high):
                gains[f"gain in {name}"].append(gain.low <= true[name].gain.value <= gain.high)
    if "rmse" in held:
        held["rmse has both bounds"] = [len(held["rmse"]) / runs]
    held |= gains
    return {name: 100 * np.mean(each) for name, each in held.items()}


CHEAPEST = {"30 positives": 300, "300": 3000}


def cross_fitted_coverage(runs, rows):
    """The true value is what the chosen threshold does on the population."""
    rng = np.random.default_rng(0)
    truth, score = two_classes(rng, POPULATION).values()
    positives, negatives = np.sort(score[truth]), np.sort(score[~truth])
    held, bias, flattery = [], [], []
    for _ in range(runs):
        report = howgood.evaluate(**two_classes(rng, rows), cost_fp=1, cost_fn=8, metrics=["cost"])
        threshold, expected = report.decision.threshold, report.decision.expected["cost"]
        true = (
            8 * np.searchsorted(positives, threshold)
            + len(negatives)
            - np.searchsorted(negatives, threshold)
        ) / POPULATION
        held.append(expected.low <= true <= expected.high)
        bias.append(expected.value / true - 1)
        flattery.append(report.metrics["cost"].value / true - 1)
    return {
        "coverage": 100 * np.mean(held),
        "cross-fitted bias": 100 * np.mean(bias),
        "in-sample bias": 100 * np.mean(flattery),
    }


def equal_models(rng, rows, task, count=2, group_size=1):
    group = np.arange(rows) // group_size

    def noise():
        return (rng.normal(size=rows) + rng.normal(size=rows)[group]) / np.sqrt(2)

    shared, grouping = noise(), {"group": group} if group_size > 1 else {}
    if task == "regression":
        truth = rng.normal(50, 5, rows)
        return {
            "truth": truth,
            "prediction": {f"m{i}": truth + shared + noise() for i in range(count)},
        }
    truth = rng.random(rows) < 0.2
    scores = {f"m{i}": expit(shared + noise() + 2 * truth - 2) for i in range(count)}
    return {"truth": truth, "score": scores, **grouping}


WINNERS = {
    "ROC-AUC, 150 rows": (150, "binary", {}, {}),
    "ROC-AUC, 1,000 rows": (1000, "binary", {}, {}),
    "ROC-AUC, 100 groups": (800, "binary", {"group_size": 8}, {}),
    "ROC-AUC, four models": (500, "binary", {"count": 4}, {}),
    "Average precision": (500, "binary", {}, {"lead": "average_precision"}),
    "Balanced accuracy": (500, "binary", {}, {"threshold": 0.5}),
    "F1": (500, "binary", {}, {"lead": "f1"}),
    "Recall at a capacity": (500, "binary", {}, {"capacity": "20%"}),
    "Cost at the cheapest threshold": (500, "binary", {}, {"cost_fp": 1, "cost_fn": 4}),
    "Precision at a minimum recall": (500, "binary", {}, {"min_recall": 0.8}),
    "MAE": (200, "regression", {}, {}),
    "RMSE": (200, "regression", {}, {"lead": "rmse"}),
}


def false_winners(runs, scenario):
    rows, task, shape, options = scenario
    rng, named = np.random.default_rng(0), 0
    for _ in range(runs):
        found = howgood.compare(**equal_models(rng, rows, task, **shape), **options)
        named += any(pair.metrics[found.verdict.lead_metric].winner for pair in found.pairs)
    return {"a winner, %": 100 * named / runs}


def without_signal(rng, rows, rate=0.1, classes=2):
    if classes > 2:
        return {name: rng.integers(0, classes, rows) for name in ("truth", "prediction")}
    truth = rng.random(rows) < rate
    truth[:2] = True, False
    return {"truth": truth, "score": rng.random(rows)}


def as_good_as_a_constant(rng, rows, errors="normal"):
    """The residuals are spread just as the truth is about its centre."""
    truth, error = rng.normal(size=(2, rows))
    if errors == "lognormal":
        truth, error = (np.sign(each) * rng.lognormal(0, 1, rows) for each in (truth, error))
    return {"truth": truth, "prediction": truth + error}


HEAVY = partial(as_good_as_a_constant, errors="lognormal")
USELESS = {
    "ROC-AUC, 10 positives": (without_signal, 100, "roc_auc", {}),
    "Average precision, 10 positives": (without_signal, 100, "average_precision", {}),
    "Average precision, 200": (without_signal, 2000, "average_precision", {}),
    "Recall at a capacity of 20 in 1,000": (without_signal, 1000, "recall", {"capacity": 20}),
    "Precision of about 5 flags": (without_signal, 500, "precision", {"threshold": 0.99}),
    "Cost at a capacity of 20": (
        without_signal, 1000, "cost", {"capacity": 20, "cost_fp": 5, "cost_fn": 100},
    ),
    "Accuracy, even classes": (partial(without_signal, rate=0.5), 100, "accuracy", {}),
    "Macro F1, 5 classes": (partial(without_signal, classes=5), 200, "f1_macro", {}),
    "MAE, 30 rows": (as_good_as_a_constant, 30, "mae", {}),
    "RMSE, 300 rows": (as_good_as_a_constant, 300, "rmse", {}),
    "Median error, 100 rows": (as_good_as_a_constant, 100, "median_absolute_error", {}),
    "MAE, lognormal, 30 rows": (HEAVY, 30, "mae", {}),
    "RMSE, lognormal, 30 rows": (HEAVY, 30, "rmse", {}),
    "RMSE, lognormal, 300 rows": (HEAVY, 300, "rmse", {}),
}  # fmt: skip


def false_gains(runs, scenario):
    (draw, rows, name, options), rng = scenario, np.random.default_rng(0)
    reports = (howgood.evaluate(**draw(rng, rows), metrics=[name], **options) for _ in range(runs))
    return {"beats it, %": 100 * np.mean([x.verdict.level == "beats_baseline" for x in reports])}


NOISE = {
    "Two classes, 2 segments": (two_classes, 1000, [2]),
    "Two classes, 3 columns": (two_classes, 1000, [2, 5, 12]),
    "Many classes, 10 segments": (many_classes, 600, [10]),
    "Regression, 2 segments": (amounts, 200, [2]),
    "Regression, lognormal, 10 segments": (partial(amounts, errors="lognormal"), 600, [10]),
}


def false_weakness(runs, scenario):
    draw, rows, sizes = scenario
    rng, fired = np.random.default_rng(0), 0
    for _ in range(runs):
        by = {f"x{size}": rng.integers(0, size, rows) for size in sizes}
        fired += (
            howgood.evaluate(**draw(rng, rows), by=by).checks["weak-segment"].status == "failed"
        )
    return {"fires, %": 100 * fired / runs}


def print_table(title, results, *, by_row):
    columns = list(dict.fromkeys(name for found in results.values() for name in found))
    cells = [[title, *columns]]
    cells += [
        [row, *(f"{found[c]:.1f}" if c in found else "" for c in columns)]
        for row, found in results.items()
    ]
    cells = cells if by_row else list(zip(*cells, strict=True))
    for line in [cells[0], ["-"] * len(cells[0]), *cells[1:]]:
        print("| " + " | ".join(line) + " |")
    print(flush=True)


def task_of(columns):
    """So that amounts in time are not taken for forecasts."""
    return "regression" if np.asarray(columns["truth"]).dtype == float else None


def run_tables(description, tables, by_column=()):
    """Each table is a title, a simulation, and its scenarios by name."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--only", default="", help="run just the tables with this in their title")
    options = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        for title, simulate, scenarios in tables:
            if options.only in title:
                found = pool.map(partial(simulate, options.runs), scenarios.values())
                results = dict(zip(scenarios, found, strict=True))
                print_table(title, results, by_row=title not in by_column)


if __name__ == "__main__":
    run_tables(
        __doc__,
        [
            *((title, coverage, scenarios) for title, scenarios in COVERAGE.items()),
            ("Cost at the cheapest threshold, %", cross_fitted_coverage, CHEAPEST),
            ("Equal models", false_winners, WINNERS),
            ("Models no better than the baseline", false_gains, USELESS),
            ("Segments of pure noise", false_weakness, NOISE),
        ],
        by_column=COVERAGE,
    )

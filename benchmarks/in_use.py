"""Do the intervals and checks of a model in use hold?

    python benchmarks/in_use.py [--runs 2000] [PART...]

Prints the Markdown tables of docs/methods.md for the reviewers' figures, a set prevalence,
protected groups, changes since a reference, drift, and what to expect of a list. True values come
from two million rows of the same kind, or are exact.
"""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

import howgood

POPULATION = 2_000_000
OF_CLASSES = ["gini", "ks", "lr_positive", "lr_negative", "oe_ratio", "calibration_slope", "ece"]
OF_AMOUNTS = ["rmsle", "spearman"]
AT_A_RATE = ["precision", "npv", "accuracy", "f1", "mcc", "average_precision", "log_loss", "brier"]
AT_A_RATE += ["lr_positive", "lr_negative", "oe_ratio", "calibration_slope", "ece"]
GAPS = ["flag_rate_ratio", "pass_rate_ratio", "recall_gap", "false_positive_rate_gap"]


def expit(logit):
    return 1 / (1 + np.exp(-logit))


def scored(rng, rows, centre=-1.2, spread=1.3, tilt=1.0, lift=0.0, digits=None, **design):
    """The score's logit is `tilt` times that of the real `chance`, plus `lift`."""
    logit, columns, shared = centre + spread * rng.normal(size=rows), {}, 0.0
    if size := design.get("group_size"):
        columns["group"] = np.arange(rows) // size
        common = rng.normal(size=(2, rows // size))[:, columns["group"]]
        logit, shared = centre + (logit - centre + spread * common[0]) / 2**0.5, 0.7 * common[1]
    if design.get("weights"):
        columns["weight"] = rng.lognormal(0, 0.7, rows)
    score, chance = expit(tilt * logit + lift), expit(logit + shared)
    score = score if digits is None else score.round(digits).clip(0.02, 0.98)
    return columns | {"truth": rng.random(rows) < chance, "score": score, "chance": chance}


def amounts(rng, rows, noise=0.5, step=None, **design):
    size, columns, shared = rng.normal(3, 1, rows), {}, 0.0
    if each := design.get("group_size"):
        columns["group"] = np.arange(rows) // each
        common = rng.normal(size=(2, rows // each))[:, columns["group"]]
        size, shared = size + common[0], noise * common[1]
    if design.get("weights"):
        columns["weight"] = rng.lognormal(0, 0.7, rows)
    truth = np.exp(size + shared + noise * rng.normal(size=rows))
    truth = truth if step is None else (truth / step).round().clip(0, 8) * step
    return columns | {"truth": truth, "prediction": np.exp(size), "task": "regression"}


def evaluated(columns, **options):
    given = {name: values for name, values in columns.items() if name != "chance"}
    return howgood.evaluate(**given, **options, misses=0)


def true_values(sampler, names, **options):
    columns = sampler(np.random.default_rng(0), POPULATION)
    columns = {name: x for name, x in columns.items() if name not in ("group", "weight")}
    found = {
        x: own.value for x, own in evaluated(columns, metrics=names, **options).metrics.items()
    }
    if "ece" in names:  # without the noise of outcomes, which would keep it above 0
        bins = np.searchsorted(np.arange(1, 10) / 10, columns["score"])
        off = np.bincount(bins, columns["score"] - columns["chance"])
        found["ece"] = np.abs(off).sum() / POPULATION
    return found


def covers(estimate, true):
    """None where there is no interval."""
    return None if estimate.low is None else estimate.low - 1e-12 <= true <= estimate.high + 1e-12


def shares(runs, one_run):
    found = np.array([one_run(np.random.default_rng([1, run])) for run in range(runs)], float)
    return np.nanmean(found, axis=0)


def of_metrics(sampler, rows, names, options, runs):
    true = true_values(sampler, names, **options)

    def one_run(rng):
        metrics = evaluated(sampler(rng, rows), metrics=names, **options).metrics
        return [covers(metrics[name], true[name]) for name in names]

    return shares(runs, one_run)


def at_a_rate(rate, each, runs):
    """Samples hold as many rows of each class."""

    def sampled(rng, rows):
        truth = np.arange(rows) % 2 == 1
        logit = 1.3 * (rng.normal(size=rows) + 1.3 * (truth - 0.5))
        chance = expit(logit + np.log(rate / (1 - rate)))
        return {"truth": truth, "score": chance, "chance": chance}

    return of_metrics(sampled, 2 * each, AT_A_RATE, {"prevalence": rate, "threshold": rate}, runs)


def of_groups(sizes, shifts, runs, centre=-0.8, **design):
    """Each group's logits are moved by its shift. Also how often each gap, or any, is claimed."""

    def sampled(rng, counts):
        parts = [scored(rng, n, centre + x, **design) for n, x in zip(counts, shifts, strict=True)]
        for i, part in enumerate(parts):
            part["protected"] = np.full(len(part["truth"]), f"g{i}")
            part |= {"group": part["group"] * len(parts) + i} if "group" in part else {}
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    rates = []
    for shift in set(shifts):
        own = scored(np.random.default_rng(0), POPULATION, centre + shift, **design)
        flags, chance = own["score"] >= 0.4, own["chance"]
        rates.append([np.average(flags, weights=x) for x in (None, chance, 1 - chance)])
    low, high = np.min(rates, axis=0), np.max(rates, axis=0)
    true = [low[0] / high[0], (1 - high[0]) / (1 - low[0]), *(high - low)[1:]]

    def one_run(rng):
        report = evaluated(sampled(rng, sizes), threshold=0.4, metrics="recall")
        found = report.fairness["protected"]
        return [*map(covers, (getattr(found, name) for name in GAPS), true), bool(found.clear)]

    return shares(runs, one_run)


def of_changes(then, now, rows, names, options, runs):
    before, after = (true_values(each, names, **options) for each in (then, now))

    def one_run(rng):
        reference = evaluated(then(rng, rows[0]), metrics=names, **options)
        found = evaluated(now(rng, rows[1]), metrics=names, reference=reference).reference.metrics
        return [covers(found[name], after[name] - before[name]) for name in names]

    return shares(runs, one_run)


def of_drift(rows, shift, runs, **design):
    """How often PSI's interval holds its value for the reference's bins, and the check fails."""
    populations = [
        np.sort(scored(np.random.default_rng(0), POPULATION, x, **design)["score"])
        for x in (-1.2, -1.2 + shift)
    ]

    def one_run(rng):
        before = scored(rng, rows[0], **design)
        new = {"score": scored(rng, rows[1], -1.2 + shift, **design)["score"]}
        found = howgood.apply(new, reference=evaluated(before, threshold=0.5), top=0)
        reached = np.cumsum([each.then for each in found.drift.bins])[:-1]
        edges = np.sort(before["score"])[np.round(reached * rows[0]).astype(int)]
        then, now = (np.diff([0, *x.searchsorted(edges), len(x)]) / len(x) for x in populations)
        true = (now - then) @ np.log(now / then)
        return [covers(found.drift.psi, true), found.checks["score-drift"].status == "failed"]

    return shares(runs, one_run)


def of_lists(rows, options, runs, **design):
    """Whether the list's own precision and recall, once known, are inside what was expected."""

    def one_run(rng):
        reference, new = (
            evaluated(scored(rng, rows[0], **design), **options),
            scored(rng, rows[1], **design),
        )
        found = howgood.apply({"score": new["score"]}, reference=reference, top=0)
        if not (listed := new["truth"][new["score"] >= float(found.decision.threshold)]).size:
            return [None, None]
        true = listed.mean(), listed.sum() / max(new["truth"].sum(), 1)
        return [*map(covers, (found.expected["precision"], found.expected["recall"]), true)]

    return shares(runs, one_run)


def _classes(rows, threshold=0.3, **design):
    options = {"threshold": threshold}
    return partial(of_metrics, partial(scored, **design), rows, OF_CLASSES, options)


def _amounts(rows, **design):
    return partial(of_metrics, partial(amounts, **design), rows, OF_AMOUNTS, {})


def _changes(rows, now, **design):
    names, then = ["roc_auc", "recall", "precision", "brier"], partial(scored, **design)
    return partial(of_changes, then, partial(then, **now), rows, names, {"threshold": 0.3})


PARTS = {
    "classes": (
        OF_CLASSES,
        {
            "300 rows, calibrated": _classes(300),
            "3,000 rows, calibrated": _classes(3000),
            "300 rows, too extreme": _classes(300, tilt=1.6),
            "3,000 rows, a little too high": _classes(3000, lift=0.15),
            "3,000 rows, 4% positive, too high": _classes(3000, 0.1, centre=-3.9, lift=0.5),
            "1,000 rows, weak": _classes(1000, spread=0.5, lift=0.3),
            "1,000 rows, strong": _classes(1000, spread=3, tilt=0.7),
            "1,000 rows, scores to one decimal": _classes(1000, digits=1, lift=0.3),
            "1,000 rows, lognormal weights": _classes(1000, weights=True, lift=0.3),
            "200 groups of 10": _classes(2000, group_size=10, lift=0.3),
        },
    ),
    "amounts": (
        OF_AMOUNTS,
        {
            "50 rows": _amounts(50),
            "500 rows": _amounts(500),
            "500 rows, weak": _amounts(500, noise=3),
            "500 rows, nine tied truths": _amounts(500, step=20),
            "500 rows, lognormal weights": _amounts(500, weights=True),
            "100 groups of 10": _amounts(1000, group_size=10),
        },
    ),
    "prevalence": (
        AT_A_RATE,
        {
            "200 of each, 5%": partial(at_a_rate, 0.05, 200),
            "2,000 of each, 5%": partial(at_a_rate, 0.05, 2000),
            "2,000 of each, 0.5%": partial(at_a_rate, 0.005, 2000),
            "500 of each, 30%": partial(at_a_rate, 0.3, 500),
        },
    ),
    "groups": (
        [*GAPS, "A difference is claimed"],
        {
            "Equal: 2 of 500": partial(of_groups, [500] * 2, [0] * 2),
            "Equal: 5 of 200": partial(of_groups, [200] * 5, [0] * 5),
            "Equal: 20 of 30": partial(of_groups, [30] * 20, [0] * 20),
            "Equal: 1 of 2,000 and 9 of 15": partial(of_groups, [2000] + [15] * 9, [0] * 10),
            "Equal: 10 of 100, rare flags": partial(of_groups, [100] * 10, [0] * 10, centre=-2.6),
            "Equal: 4 of 400, in groups of 10": partial(
                of_groups, [400] * 4, [0] * 4, group_size=10
            ),
            "Equal: 4 of 300, weighted": partial(of_groups, [300] * 4, [0] * 4, weights=True),
            "Apart: 2 of 500": partial(of_groups, [500] * 2, [0, 0.6]),
            "Apart: 500, 3,000 and 130": partial(of_groups, [500, 3000, 130], [0.7, 0, -0.6]),
            "One of 5 of 300 apart": partial(of_groups, [300] * 5, [0, 0, 0, 0, 0.7]),
            "Evenly apart: 8 of 200": partial(of_groups, [200] * 8, [*np.linspace(-0.5, 0.5, 8)]),
        },
    ),
    "changes": (
        ["roc_auc", "recall", "precision", "brier"],
        {
            "300 and 300 rows, no change": _changes((300, 300), {}),
            "3,000 and 300 rows, worse": _changes((3000, 300), {"spread": 0.8}),
            "2,000 and 2,000 rows, worse": _changes((2000, 2000), {"spread": 0.8}),
            "200 groups of 10 each, no change": _changes((2000, 2000), {}, group_size=10),
        },
    ),
    "drift": (
        ["psi", "score-drift fails"],
        {
            "150 and 100 rows, no shift": partial(of_drift, (150, 100), 0.0),
            "600 and 300 rows, no shift": partial(of_drift, (600, 300), 0.0),
            "3,000 each, scores to one decimal, no shift": partial(
                of_drift, (3000, 3000), 0.0, digits=1
            ),
            "30,000 each, PSI 0.02": partial(of_drift, (30_000, 30_000), 0.2),
            "600 and 300 rows, PSI 0.27": partial(of_drift, (600, 300), 0.7),
            "3,000 each, PSI 0.27": partial(of_drift, (3000, 3000), 0.7),
        },
    ),
    "lists": (
        ["precision", "recall"],
        {
            "900 and 300 rows, the top 40": partial(of_lists, (900, 300), {"capacity": 40}),
            "3,000 each, the top 10%": partial(of_lists, (3000, 3000), {"capacity": "10%"}),
            "3,000 each, a set threshold": partial(of_lists, (3000, 3000), {"threshold": 0.35}),
            "600 and 3,000 rows, the best F1": partial(of_lists, (600, 3000), {"maximize": "f1"}),
            "200 groups of 10 each, a set threshold": partial(
                of_lists, (2000, 2000), {"threshold": 0.35}, group_size=10
            ),
        },
    ),
}


def _run(work, runs):
    os.environ["HOWGOOD_THREADS"] = "1"
    return work(runs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--runs", type=int, default=2000)
    args = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        for names, designs in (PARTS[part] for part in args.parts or PARTS):
            print("\n| Design | " + " | ".join(names) + " |\n|-|" + "-|" * len(names))
            results = pool.map(partial(_run, runs=args.runs), designs.values())
            for title, found in zip(designs, results, strict=True):
                print(
                    f"| {title} | " + " | ".join(f"{100 * x:.1f}" for x in found) + " |", flush=True
                )

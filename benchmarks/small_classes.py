"""Comparisons of two models where a class or tag has only a few rows, groups or times.

    python benchmarks/small_classes.py [--runs 2000]

Prints a table of docs/methods.md. The models share half of their noise. The true difference is
taken to be the mean of the runs.
"""

from collections import defaultdict
from functools import partial

import numpy as np
from scipy.special import expit, softmax
from simulations import run_tables

import howgood

AREAS = "roc_auc", "average_precision"
AVERAGES = "recall_macro", "precision_macro", "f1_macro", "roc_auc_macro"


def margins(rng, truth, group_size, gap):
    """The first model's signal is stronger by `gap`."""
    group = np.arange(len(truth)) // group_size

    def noise():
        return (rng.normal(size=truth.shape) + rng.normal(size=truth.shape)[group]) / 2

    shared = noise()
    return {name: (1.5 + more) * truth + shared + noise() for name, more in [("a", gap), ("b", 0)]}


def two_classes(positives, rng, group_size, gap):
    truth = np.arange(400) < positives
    found = margins(rng, truth, group_size, gap)
    return {"truth": truth, "score": {k: expit(x - 0.75) for k, x in found.items()}}, AREAS


def at_a_recall(*given):
    return two_classes(*given)[0] | {"min_recall": 0.8}, ("precision", "balanced_accuracy")


def many_classes(sizes, rng, group_size, gap):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    found = margins(rng, np.eye(len(sizes))[truth], group_size, gap)
    scores = {name: softmax(each, axis=1) for name, each in found.items()}
    return {"truth": truth, "score": scores, "task": "multiclass"}, (*AVERAGES, "roc_auc_hand_till")


def tags(sizes, rng, group_size, gap):
    by_group = [rng.permutation(400 // group_size) < size // group_size for size in sizes]
    truth = np.array(by_group).T.repeat(group_size, axis=0)
    scores = {k: expit(x - 0.75) for k, x in margins(rng, truth, group_size, gap).items()}
    return {"truth": truth, "score": scores}, (*AVERAGES, "average_precision_macro")


CASES = {
    **{f"{k} of 400 rows positive": (partial(two_classes, k), 1) for k in (1, 2, 5, 10, 20)},
    "The positives in 1 of 50 groups": (partial(two_classes, 8), 8),
    "In 6 of 50 groups": (partial(two_classes, 48), 8),
    "In 1 of 50 times": (partial(two_classes, 8), 8, "time"),
    "In 6 of 50 times": (partial(two_classes, 48), 8, "time"),
    "3 positives, at a recall of 80%": (partial(at_a_recall, 3), 1),
    **{f"{k} positives, at that recall": (partial(at_a_recall, k), 1) for k in (15, 30)},
    "Classes of 100, 100 and 1": (partial(many_classes, [100, 100, 1]), 1),
    "Of 100, 100 and 3": (partial(many_classes, [100, 100, 3]), 1),
    "Of 100, 100 and 10": (partial(many_classes, [100, 100, 10]), 1),
    "Two of 25, and ten of 1": (partial(many_classes, [25, 25, *[1] * 10]), 1),
    "Two of 25, and ten of 2": (partial(many_classes, [25, 25, *[2] * 10]), 1),
    "In 20, 20, 2, 1 and 1 groups": (partial(many_classes, [160, 160, 16, 8, 8]), 8),
    "Tags on 100, 60 and 2 of 400 rows": (partial(tags, [100, 60, 2]), 1),
    "One on 200, and eleven on 1": (partial(tags, [200, *[1] * 11]), 1),
    "In 20, 10, 2, 1 and 1 of 50 groups": (partial(tags, [160, 80, 16, 8, 8]), 8),
}


def differences(runs, gap, make, group_size, role="group"):
    """By metric, each run's difference, its two ends, and whether there is a winner."""
    rng, found = np.random.default_rng(0), defaultdict(list)
    for _ in range(runs):
        given, names = make(rng, group_size, gap)
        if group_size > 1:
            given[role] = np.arange(len(given["truth"])) // group_size
        (pair,) = howgood.compare(**given, metrics=names, misses=0).pairs
        for name in names:
            each = pair.metrics[name]
            found[name].append((each.value, each.low, each.high, each.winner is not None))
    return [np.array(rows, float).T for rows in found.values()]


def compared(runs, case):
    equal, unequal = (differences(runs, gap, *case) for gap in (0, 1))
    covered = [
        1 - np.mean((low > np.nanmean(value)) | (high < np.nanmean(value)))
        for value, low, high, _ in unequal
    ]
    return {
        "equal: a winner": 100 * max(won.mean() for *_, won in equal),
        "unequal: a winner": 100 * unequal[0][3].mean(),
        "least coverage": 100 * min(covered),
    }


if __name__ == "__main__":
    run_tables(__doc__, [("Small classes, %", compared, CASES)])

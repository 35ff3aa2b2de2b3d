"""How often does `missing-rows` fail where some rows have no truth?

    python benchmarks/open_outcomes.py [--runs 1000]

Prints a Markdown table of docs/methods.md. Outcomes are open at random (false alarms), or more
often where the model's output is high or middling (power).
"""

import argparse
from functools import partial

import numpy as np
from simulations import expit, many_classes, two_classes

import howgood


def labels(rng, rows, **options):
    columns = two_classes(rng, rows, **options)
    columns["prediction"] = columns.pop("score") >= 0.5
    return columns


def prices(rng, rows):
    prediction = rng.lognormal(0, 2, rows)
    return {"truth": prediction * rng.lognormal(0, 0.5, rows), "prediction": prediction}


def grouped(size):
    return partial(two_classes, group_size=size, rate=0.3)


CASES = {  # sampler, rows, the share that is open, and whether whole groups are
    "Scores, 40 rows": (partial(two_classes, rate=0.3), 40, 0.25, False),
    "Scores, 300 rows": (two_classes, 300, 0.2, False),
    "Scores, 2,000 rows": (two_classes, 2000, 0.12, False),
    "Scores to one decimal, 500 rows": (partial(two_classes, digits=1), 500, 0.2, False),
    "Lognormal weights, 500 rows": (partial(two_classes, weights="lognormal"), 500, 0.2, False),
    "Rare flags, 200 rows": (labels, 200, 0.15, False),
    "Rare flags, 2,000 rows": (labels, 2000, 0.2, False),
    "Class scores, 500 rows": (many_classes, 500, 0.2, False),
    "Lognormal amounts, 60 rows": (prices, 60, 0.2, False),
    "Lognormal amounts, 500 rows": (prices, 500, 0.2, False),
    "20 groups of 50, rows open": (grouped(50), 1000, 0.2, False),
    "20 groups of 50, groups open": (grouped(50), 1000, 0.2, True),
    "200 groups of 10, groups open": (grouped(10), 2000, 0.2, True),
    "Flags, 100 groups of 10, groups open": (partial(labels, group_size=10), 1000, 0.2, True),
}
PULLS = {
    "False alarms": lambda rank: 0 * rank,
    "Power: high ones open": lambda rank: 3 * rank,
    "Power: middling ones open": lambda rank: -6 * np.abs(rank - 0.5),
}


def fails(rng, sampler, rows, share, by_group, pull):
    """The logit of being open rises by `pull` of the output's rank, from 0 to 1."""
    columns = sampler(rng, rows)
    output = columns.get("score", columns.get("prediction"))
    output = output[0] if isinstance(output, dict) else output
    unit = columns["group"] if by_group else np.arange(rows)
    means = np.bincount(unit, output) / np.bincount(unit)
    ordered = np.sort(means)
    rank = sum(np.searchsorted(ordered, means, side) for side in ("left", "right")) / 2 / len(means)
    urge = expit(pull(rank) + rng.logistic(size=len(means)))
    is_open = (urge > np.quantile(urge, 1 - share))[unit]
    columns["truth"] = np.where(is_open, np.nan, columns["truth"])
    return howgood.evaluate(**columns, misses=0).checks["missing-rows"].status == "failed"


def table(runs):
    print(f"| Data | No truth | {' | '.join(PULLS)} |\n|-|-|-|-|-|")
    for seed, (name, case) in enumerate(CASES.items()):
        rng = np.random.default_rng(seed)
        # Power needs less precision than a rate that must stay under 5%.
        counts = zip(PULLS.values(), (runs, runs // 5, runs // 5), strict=True)
        rates = [np.mean([fails(rng, *case, pull) for _ in range(n)]) for pull, n in counts]
        print(f"| {name} | {case[2]:.0%} | {' | '.join(f'{rate:.1%}' for rate in rates)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    table(parser.parse_args().runs)

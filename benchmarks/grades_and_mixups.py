"""Quadratic kappa's coverage, and how often `off-scale` and `reversed-score` fail.

python benchmarks/grades_and_mixups.py [--runs 1000] [--only TEXT]
"""

import argparse
from functools import partial

import numpy as np

import howgood

POPULATION = 2_000_000


def shared_noise(rng, rows, group_size):
    """Half of it is shared within a group."""
    own, common = rng.normal(size=(2, rows))
    return own if group_size == 1 else (own + common[np.arange(rows) // group_size]) / np.sqrt(2)


def design(rng, rows, weighted, group_size):
    columns = {"weight": rng.lognormal(0, 0.7, rows)} if weighted else {}
    return columns | ({"group": np.arange(rows) // group_size} if group_size > 1 else {})


def grades(rng, rows, *, size=5, noise=0.8, wild=0.0, decay=1.0, weighted=False, group_size=1):
    """Two equally good graders. A share `wild` of their grades is random."""
    group, shares = np.arange(rows) // group_size, decay ** np.arange(size)
    truth = rng.choice(size, rows, p=shares / shares.sum())[group]

    def grader():
        near = np.rint(truth + noise * shared_noise(rng, rows, group_size)).clip(0, size - 1)
        return np.where(rng.random(rows)[group] < wild, rng.integers(0, size, rows), near)

    columns = {"truth": truth, "prediction": {"a": grader(), "b": grader()}}
    return columns | design(rng, rows, weighted, group_size)


GRADES = {
    "Near misses, 30 rows": (30, {}),
    "Near misses, 100 rows": (100, {}),
    "Near misses, 1,000 rows": (1000, {}),
    "85% exact, 100 rows": (100, {"noise": 0.35}),
    "5% wild guesses, 100 rows": (100, {"noise": 0.5, "wild": 0.05}),
    "No skill, 100 rows": (100, {"wild": 1.0}),
    "Rare high grades, 100 rows": (100, {"decay": 0.45}),
    "Weighted, 100 rows": (100, {"weighted": True, "noise": 1.2}),
    "40 groups of 5": (200, {"group_size": 5, "noise": 1.2}),
}


def kappa_table(runs):
    print("| Quadratic kappa | Covered | Equal models get a winner |\n|-|-|-|")
    for name, (rows, how) in GRADES.items():
        rng, covered, winners = np.random.default_rng(0), 0, 0
        everyone = grades(rng, POPULATION, **how)
        truth, guess = everyone["truth"], everyone["prediction"]["a"]
        wanted = 1 - np.mean((truth - guess) ** 2) / (
            truth.var() + guess.var() + (truth.mean() - guess.mean()) ** 2
        )
        for _ in range(runs):
            found = howgood.compare(
                **grades(rng, rows, **how),
                task="multiclass",
                order=range(5),
                metrics="kappa_quadratic",
            )
            for report in found.models.values():
                kappa = report.metrics["kappa_quadratic"]
                covered += kappa.low is not None and kappa.low <= wanted <= kappa.high
            winners += found.pairs[0].metrics["kappa_quadratic"].winner is not None
        print(f"| {name} | {covered / runs / 2:.1%} | {winners / runs:.1%} |")


def amounts(rng, rows, *, kind="prices", skill=0.9, slip=None, weighted=False, group_size=1):
    """The prediction is the truth's expected value, until it is put through `slip`."""
    known = skill * shared_noise(rng, rows, group_size)
    rest = np.sqrt(1 - skill**2)
    both = known + rest * shared_noise(rng, rows, group_size)
    if kind == "demand":
        prediction = np.exp(1.2 * known - 1.5)
        truth = rng.poisson(prediction)
    elif kind in ("prices", "claims"):
        tail = 0.6 if kind == "prices" else 1.8
        truth, prediction = (
            np.exp(9 + tail * both),
            np.exp(9 + tail * known + (tail * rest) ** 2 / 2),
        )
    else:
        centre = 50 if kind == "normal" else 0
        truth, prediction = centre + 10 * both, centre + 10 * known
    columns = {"truth": truth, "prediction": slip(prediction) if slip else prediction}
    return columns | design(rng, rows, weighted, group_size) | {"task": "regression"}


def classes(rng, rows, *, size=10, right=0.8, decay=1.0, slip=None, weighted=False, group_size=1):
    """A group's rows share their class and their prediction."""
    group, shares = np.arange(rows) // group_size, decay ** np.arange(size)
    truth = rng.choice(size, rows, p=shares / shares.sum())
    guess = np.where(rng.random(rows) < right, truth, rng.integers(0, size, rows))
    guess = slip(rng, guess) if slip else guess
    columns = {"truth": truth[group], "prediction": guess[group], "task": "multiclass"}
    return columns | design(rng, rows, weighted, group_size)


def recoded(*codes):
    return lambda _, guess: np.r_[codes, len(codes) : 1000].astype(int)[guess]


def confused(rng, guess):
    return np.where(guess < 2, rng.integers(0, 2, len(guess)), guess)


def off_by_one(rng, guess):
    return (guess + rng.choice([-1, 0, 1], len(guess), p=[0.45, 0.1, 0.45])).clip(0, 9)


def drawn_in(rng, guess):
    return np.rint(4.5 + 0.6 * (guess - 4.5) + rng.normal(0, 0.6, len(guess))).clip(0, 9)


a, c = partial(partial, amounts), partial(partial, classes)
SAMPLES = {
    "off-scale": {
        "Sound: prices": a(),
        "Sound: heavy tails": a(kind="claims", skill=0.7),
        "Sound: heavy tails, weighted": a(kind="claims", skill=0.7, weighted=True),
        "Sound: heavy tails, groups of 10": a(kind="claims", group_size=10),
        "Sound: heavy tails, predicts the median": a(
            kind="claims", skill=0.7, slip=lambda p: p * 0.44
        ),
        "Sound: mostly zeros": a(kind="demand"),
        "Sound: weak, about 0": a(kind="centred", skill=0.12),
        "Sound: half a deviation too high": a(kind="normal", slip=lambda p: p + 5),
        "Sound: 20% too low": a(slip=lambda p: 0.8 * p),
        "Sound: shrunk to a fifth": a(kind="normal", slip=lambda p: 40 + p / 5),
        "Log of prices": a(slip=np.log),
        "Log of prices, weak model": a(skill=0.5, slip=np.log),
        "Log10 of heavy tails": a(kind="claims", slip=np.log10),
        "Log of prices, groups of 10": a(slip=np.log, group_size=10),
        "Log1p of mostly zeros": a(kind="demand", slip=np.log1p),
        "In thousands": a(slip=lambda p: p / 1000),
        "Times 2.2, weighted": a(slip=lambda p: p * 2.2, weighted=True),
        "Plus 273": a(kind="normal", slip=lambda p: p + 273),
        "Standardised": a(kind="normal", slip=lambda p: (p - 50) / 10),
    },
    "reversed-score": {
        "Sound: 10 classes": c(),
        "Sound: no skill, 3 classes": c(size=3, right=0),
        "Sound: no skill, 30 classes, weighted": c(size=30, right=0, weighted=True),
        "Sound: no skill, 4 classes, groups of 10": c(size=4, right=0, group_size=10),
        "Sound: weak, uneven classes": c(right=0.2, decay=0.6),
        "Sound: cannot tell two apart": c(slip=confused),
        "Sound: never predicts the commonest": c(decay=0.6, slip=recoded(1, 1)),
        "Sound: mostly one grade off": c(right=1, slip=off_by_one),
        "Sound: grades drawn to the middle": c(right=1, slip=drawn_in),
        "Two of 10 swapped": c(slip=recoded(1, 0)),
        "Two of 3 swapped, weak model": c(size=3, right=0.4, slip=recoded(1, 0)),
        "Three of 10 rotated, weighted": c(slip=recoded(1, 2, 0), weighted=True),
        "Two rare classes swapped": c(size=5, decay=0.6, slip=recoded(0, 1, 2, 4, 3)),
        "Shifted by one": c(slip=lambda _, guess: guess + 1),
        "Sorted as text": c(size=12, slip=recoded(0, 1, 4, 5, 6, 7, 8, 9, 10, 11, 2, 3)),
    },
}
SIZES = (30, 300, 3000)


def check_table(code, runs):
    print(f"| `{code}` fails | " + " | ".join(f"{n:,} rows" for n in SIZES) + " |\n|-|-|-|-|")
    for name, sample in SAMPLES[code].items():
        rng, shares = np.random.default_rng(0), []
        lead = "accuracy" if code == "reversed-score" else "mae"
        for rows in SIZES:
            failures = 0
            for _ in range(runs):
                try:
                    report = howgood.evaluate(**sample(rng, rows), metrics=lead)
                except howgood.InputError:  # a tiny sample's columns may share no label
                    continue
                failures += report.checks[code].status == "failed"
            shares.append(f"{failures / runs:.1%}")
        print(f"| {name} | " + " | ".join(shares) + " |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    tables = {"kappa": kappa_table} | {code: partial(check_table, code) for code in SAMPLES}
    for name, table in tables.items():
        if options.only in name:
            table(options.runs)
            print()


if __name__ == "__main__":
    main()

"""How often the 95% intervals of top-3 accuracy, and of its gain, hold the true value.

python benchmarks/top_k.py [RUNS]
"""

import sys

import numpy as np

import howgood

SHARES = np.array([0.3, 0.2, 0.15, 0.1, 0.1, 0.05, 0.05, 0.05])
NAME = "top_3_accuracy"


def sample(rng, rows, signal, design):
    """In groups, ten rows share how well the model knows them."""
    truth, size = rng.choice(len(SHARES), rows, p=SHARES), 10 if design == "groups" else 1
    skill = np.repeat(rng.normal(signal, 1, rows // size), size)
    score = rng.normal(size=(rows, len(SHARES)))
    score[np.arange(rows), truth] += skill
    sides = {
        "weights": {"weight": rng.lognormal(size=rows)},
        "groups": {"group": np.arange(rows) // size},
    }
    return {"truth": truth, "score": score, **sides.get(design, {})}


def main(runs):
    rng = np.random.default_rng(0)
    print("design    rows  true value  value  gain")
    for signal in (1.0, 3.0):
        many = sample(rng, 2_000_000, signal, "plain")
        true = howgood.evaluate(**many, metrics=NAME).metrics[NAME].value
        gain = true - SHARES[:3].sum()
        for design, rows in (("plain", 50), ("plain", 300), ("weights", 300), ("groups", 300)):
            reports = (
                howgood.evaluate(**sample(rng, rows, signal, design), metrics=NAME)
                for _ in range(runs)
            )
            found = [report.metrics[NAME] for report in reports]
            of_value = np.mean([x.low <= true <= x.high for x in found])
            of_gain = np.mean([x.gain.low <= gain <= x.gain.high for x in found])
            print(f"{design:8} {rows:5} {true:11.3f} {of_value:6.1%} {of_gain:5.1%}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)

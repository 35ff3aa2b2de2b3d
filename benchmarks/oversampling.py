"""How often `train-test-overlap` finds interpolated rows, in natural and in oversampled tables.

    python benchmarks/oversampling.py [--runs 20]

It needs the `bench` extra and imbalanced-learn, which howgood does not depend on. No model is
fitted, as the rule needs none. A natural table's class is drawn in two ways: at random, and from
its features.
"""

import argparse
from contextlib import suppress

import numpy as np
import pandas as pd
from false_alarms import CLEAN, LEAKY, UNSEEN, of_scikit_learn, tables
from imblearn import over_sampling as over

from howgood.inputs import Request
from howgood.validation.leakage.interpolation import interpolated
from howgood.validation.study import read_study


def alarms(table, train=None):
    study = read_study(table, train, Request(truth="y"), None, None)
    held = np.arange(study.size) if train is None else np.flatnonzero(~study.is_training)
    return interpolated(study, held, 0) is not None


def framed(values, truth):
    return pd.DataFrame(values).add_prefix("x").assign(y=np.asarray(truth, int))


def normal(rng, rows=500, columns=8, rate=0.1):
    truth = np.arange(rows) < rate * rows
    return framed(rng.normal(size=(rows, columns)) + 0.3 * truth[:, None], truth)


def smote(table, rng, sampler=over.SMOTE, **options):
    features, truth = sampler(random_state=int(rng.integers(1e9)), **options).fit_resample(
        table.drop(columns="y"), table["y"]
    )
    return features.join(truth).sample(frac=1, random_state=0)


def mixed(rng):
    table = normal(rng, columns=3).round(2)
    return table.assign(
        age=rng.integers(18, 80, 500),
        income=rng.lognormal(10, 1, 500).astype(int),
        member=rng.integers(0, 2, 500),
    )


def with_categories(rng):
    table = normal(rng, columns=3).assign(
        plan=rng.choice(list("abc"), 500), shop=rng.integers(0, 40, 500)
    )
    return smote(table, rng, over.SMOTENC, categorical_features=["plan", "shop"]).round(4)


def split_after(rng, *, only_real):
    real = normal(rng).round(4)
    table = smote(real, rng).round(4)
    held = (rng.random(len(table)) < 0.25) & (table.x0.isin(real.x0) | (not only_real))
    return table[held], table[~held]


def scaled(rng):
    return normal(rng, columns=5) * [1e5, 100, 1, 0.01, 1e-4, 1]


OVERSAMPLED = {
    "8 features, 4 decimals": lambda r: smote(normal(r), r).round(4),
    "8 features, 2 decimals": lambda r: smote(normal(r), r).round(2),
    "8 features, 1 decimal": lambda r: smote(normal(r), r).round(1),
    "2 features, unrounded": lambda r: smote(normal(r, columns=2), r),
    "2 features, 4 decimals": lambda r: smote(normal(r, columns=2), r).round(4),
    "3 features, 3 decimals": lambda r: smote(normal(r, columns=3), r).round(3),
    "3 features, 2 decimals": lambda r: smote(normal(r, columns=3), r).round(2),
    "200 features, 2 decimals": lambda r: smote(normal(r, columns=200), r).round(2),
    "60 rows": lambda r: smote(normal(r, 60, rate=0.2), r).round(4),
    "20,000 rows, 0.2% rare": lambda r: smote(normal(r, 20_000, rate=0.002), r).round(3),
    "45% rare": lambda r: smote(normal(r, rate=0.45), r).round(4),
    "Scales from 0.0001 to 100,000; 5 digits": lambda r: smote(scaled(r), r).map(
        lambda value: float(f"{value:.5g}")
    ),
    "Single precision": lambda r: smote(normal(r).astype(np.float32), r),
    "Whole numbers and 0/1 too": lambda r: smote(mixed(r), r).round(2),
    "Whole numbers only": lambda r: smote(
        (normal(r) * ([20] * 8 + [1])).astype(int), r
    ),
    "SMOTE-NC, with text and codes": with_categories,
    "Four classes": lambda r: smote(
        normal(r).assign(y=r.choice(4, 500, p=[0.6, 0.2, 0.1, 0.1])), r
    ).round(4),
    "ADASYN": lambda r: smote(normal(r), r, over.ADASYN).round(4),
    "Borderline-1": lambda r: smote(normal(r), r, over.BorderlineSMOTE).round(4),
    "Borderline-2": lambda r: smote(
        normal(r), r, over.BorderlineSMOTE, kind="borderline-2"
    ).round(4),
    "SVM-SMOTE": lambda r: smote(normal(r), r, over.SVMSMOTE).round(4),
    "Split afterwards, with `--train`": lambda r: split_after(r, only_real=False),
    "The same, testing only real rows": lambda r: split_after(r, only_real=True),
}  # fmt: skip


def waves(rng, rows):
    time = np.linspace(0, rng.uniform(3, 60), rows)[:, None]
    return np.sin(time * rng.uniform(0.3, 1, 4) + rng.uniform(0, 6, 4))


def priced(rng, rows):
    amount = rng.lognormal(3, 1, rows)
    price = amount * rng.choice(rng.uniform(1, 9, rng.integers(1, 12)), rows)
    return np.c_[price, amount, 0.2 * price]


NATURAL = {
    "Normal, 1 to 8 features": lambda r, n: r.normal(size=(n, r.integers(1, 9))),
    "Normal, 2 features": lambda r, n: r.normal(size=(n, 2)),
    "Heavy tails": lambda r, n: r.lognormal(0, 2, (n, r.integers(2, 5))),
    "Grids": lambda r, n: r.integers(0, 25, (n, r.integers(2, 5))) * 0.25,
    "Logarithmic grids": lambda r, n: 1.5 ** r.integers(0, 25, (n, r.integers(2, 4))),
    "Counts": lambda r, n: r.negative_binomial(1, 0.05, (n, r.integers(2, 7))),
    "Mostly zeros": lambda r, n: r.lognormal(size=(n, 8)) * (r.random((n, 8)) < 0.2),
    "6 columns derived from 1 or 2": lambda r, n: (
        r.normal(size=(n, k := r.integers(1, 3))) @ r.normal(size=(k, 6))
    ),
    "Amounts at a few prices": priced,
    "Smooth series": waves,
    "Random walks": lambda r, n: r.normal(size=(n, 3)).cumsum(axis=0).cumsum(axis=0),
}


def natural(make, rng):
    values = make(rng, rng.choice([60, 300, 2000])).round(rng.choice([1, 2, 3, 4, 12]))
    key = values[:, 0] if rng.random() < 0.5 else rng.random(len(values))
    return framed(values, key.argsort().argsort() >= rng.choice([0.5, 0.85]) * len(key))


def real_tables():
    """With amounts cut into two classes; then those that SMOTE-NC can take, oversampled."""
    as_they_are, oversampled = [], []
    for _, table, truth in [*of_scikit_learn(), *tables(CLEAN + UNSEEN + LEAKY)]:
        table = table.dropna(subset=truth).head(5000)
        known = table.pop(truth)
        if known.nunique() > 10:
            known = known > known.quantile(0.8)
        table = table.assign(y=pd.factorize(known)[0])
        as_they_are.append(alarms(table))
        table, sizes = table.dropna(), table.dropna().y.value_counts()
        texts = [*table.select_dtypes(exclude="number")]
        options = {"sampler": over.SMOTENC, "categorical_features": texts} if texts else {}
        if sizes.max() > 1.5 * sizes.min() > 9:
            with suppress(ValueError):  # a table without numbers
                oversampled.append(alarms(smote(table, np.random.default_rng(0), **options)))
    return as_they_are, oversampled


def main(runs):
    def line(title, found):
        print(f"| {title} | {sum(found)} of {len(found)} |", flush=True)

    rng, (real, real_oversampled) = np.random.default_rng(0), real_tables()
    print("| Natural tables | Failed |\n|-|-|")
    for title, make in NATURAL.items():
        line(title, [alarms(natural(make, rng)) for _ in range(4 * runs)])
    in_training = [alarms(normal(rng, 200), smote(normal(rng), rng)) for _ in range(runs)]
    line("SMOTE in the `--train` table only", in_training)
    line("Real tables", real)
    print("\n| Oversampled before the split | Failed |\n|-|-|")
    for title, make in OVERSAMPLED.items():
        made = (make(rng) for _ in range(runs))
        line(title, [alarms(*each) if isinstance(each, tuple) else alarms(each) for each in made])
    line("Real tables", real_oversampled)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    main(parser.parse_args().runs)

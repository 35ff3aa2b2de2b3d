"""Rows that were interpolated before the split, and natural rows that only look so."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import howgood
from howgood.inputs import Request
from howgood.validation.leakage.interpolation import interpolated
from howgood.validation.study import read_study


def framed(values, truth):
    return pd.DataFrame(values).add_prefix("x").assign(truth=np.asarray(truth, int))


def real(columns=6, seed=0, shares=(0.88, 0.12)):
    rng = np.random.default_rng(seed)
    return framed(rng.normal(size=(300, columns)), rng.choice(len(shares), 300, p=shares))


def smote(table):
    rng, parts = np.random.default_rng(0), [table]
    for label, rows in table.groupby("truth"):
        values, more = rows.iloc[:, :-1].to_numpy(), table.truth.value_counts().max() - len(rows)
        nearest = np.linalg.norm(values[:, None] - values, axis=2).argsort(axis=1)
        first = rng.integers(len(rows), size=more)
        step = values[nearest[first, rng.integers(1, 6, more)]] - values[first]
        parts.append(framed(values[first] + rng.random((more, 1)) * step, [label] * more))
    return pd.concat(parts, ignore_index=True)


def finding(table):
    study = read_study(table, None, Request(truth="truth"), None, None)
    check = interpolated(study, np.arange(study.size), 0)
    return check and check.finding


def overlap(table, **options):
    return howgood.validate(table, **options).checks["train-test-overlap"]


def test_oversampling_before_the_split_voids_any_model(command):
    smote(real()).round(3).to_csv("rows.csv", index=False)
    report = howgood.validate("rows.csv")
    check = report.checks["train-test-overlap"]
    assert report.verdict.level == "untrustworthy"
    assert "class '1'" in check.finding
    assert "SMOTE" in report.verdict.text
    assert "Oversample only the training rows" in check.message


@pytest.mark.parametrize(
    "make",
    [
        lambda: smote(real(2)),
        lambda: smote(real(60)).round(2),
        lambda: smote(real(shares=(0.7, 0.2, 0.1))).round(4),
        lambda: smote(real(4) * [1e5, 1, 1e-4, 30, 1]).map(lambda value: float(f"{value:.5g}")),
        lambda: (smote(real(4)) * [1e5, 1, 1e-4, 30, 1]).astype(np.float32),
        lambda: (smote(real()) * ([100] * 6 + [1])).astype(int),
        lambda: smote(real(3)).assign(
            shop=lambda t: t.index * 7 % 40, plan=lambda t: np.where(t.index % 3, "a", "b")
        ),
    ],
)
def test_its_relatives_are_found_in_any_order(make):
    table = make()
    assert finding(table)
    assert finding(table.sample(frac=1, random_state=0)) == finding(table)


@pytest.mark.parametrize(
    "make",
    [
        lambda rng: rng.normal(size=(400, 1)),
        lambda rng: rng.normal(size=(400, 2)).round(2),
        lambda rng: rng.integers(0, 25, (400, 3)) / 4,
        lambda rng: rng.negative_binomial(1, 0.05, (400, 4)),
        lambda rng: rng.normal(size=(400, 1)) * [1, 2, -3],
        lambda rng: (rng.normal(size=(400, 2)) @ rng.normal(size=(2, 6))).round(3),
        lambda rng: np.sin(np.linspace(0, 9, 400)[:, None] * [1, 0.7, 0.4]).round(3),
        lambda rng: np.r_[rng.normal(size=(300, 3)), rng.normal(size=(100, 1)) * [1, 2, 3]],
    ],
)
def test_natural_rows_pass(make):
    assert not finding(framed(make(np.random.default_rng(0)), np.arange(400) >= 300))


def test_only_the_training_table_may_be_oversampled():
    assert overlap(real(seed=1), train=smote(real())).status == "passed"
    table = smote(real())
    for held in (table.index % 4 == 0, table.index < 150):  # the second has real rows only
        assert overlap(table[held], train=table[~held]).voids


def test_made_up_test_rows_are_seen_without_the_training_rows():
    train = real(seed=1)
    model = LogisticRegression().fit(train.iloc[:, :-1], train.truth)
    assert overlap(smote(real()), model=model, fitted=True).voids

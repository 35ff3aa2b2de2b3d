"""Tiny, degenerate tables under random options give a sound report or a clear refusal."""

import json
import re

import numpy as np
import pytest

import howgood
from howgood.engine.catalog import METRICS

CUTS = [
    {}, {}, {"threshold": 0.5}, {"threshold": "inf"}, {"capacity": 2}, {"capacity": "50%"},
    {"cost_fp": 1, "cost_fn": 3},
    {"cost_fp": "loan", "cost_fn": 0, "benefit": "loan", "capacity": 1},
    {"min_recall": 0.6}, {"min_precision": 0.4}, {"maximize": "mcc"},
    {"maximize": "fbeta", "beta": 2},
    {"problem": "spam"}, {"problem": "fraud"}, {"lead": "log_loss"}, {"require": "f1>baseline"},
]  # fmt: skip
SCORES = [[0.5], [0, 1], [0.1, 0.5, 0.9], [-np.inf, -2, 0, 3, np.inf], [0, 1e-300, 0.3, 0.7, 1]]
AMOUNTS = [[0.0], [0, 1.5], [-1e150, 1e150, 2.5], [1e-200, 3e-200], [1e300, -1e300], [3.1, 4, 5, 9]]


def random_call(rng):
    rows = int(rng.choice([1, 2, 3, 5, 12, 60]))

    def pick(pool, gaps=0.0):
        values = rng.choice(np.array(pool, float), rows)
        return np.where(rng.random(rows) < gaps, np.nan, values)

    def one_of(choices):
        return choices[rng.integers(len(choices))]

    task, gaps = one_of(["binary", "binary", "multiclass", "regression"]), one_of([0, 0, 0.2])
    columns = {
        "w": pick([0.5, 1, 40]),
        "n": pick([1, 2, 1e6]),
        "g": pick([1, 2, 3]),
        "loan": pick([0, 5, 9]),
    }
    sides = {"weight": "w", "count": "n", "group": "g", "time": "loan", "by": "g"}
    options = {name: column for name, column in sides.items() if rng.random() < 0.25} | {
        "task": task
    }
    if task == "binary":
        columns["truth"], options = pick(one_of([[0], [1], [0, 1], [0, 1]])), options | one_of(CUTS)
        role, pool = one_of(
            [("score", one_of(SCORES))] * 3 + [("prediction", one_of([[0], [0, 1]]))]
        )
        models = [pick(pool, gaps) for _ in range(2)]
    elif task == "multiclass":
        columns["truth"], role = (
            pick(one_of([[0], [0, 1], [0, 1, 2]])),
            one_of(["score", "prediction"]),
        )
        models = [pick([0, 1, 2], gaps) for _ in range(2)]
        if role == "score":
            shares = [np.array([pick([0, 1, 3]) + (k == 0) for k in range(3)]) for _ in range(2)]
            models = [dict(enumerate(each / one_of([each.sum(axis=0), 1]))) for each in shares]
    else:
        pool, role = one_of(AMOUNTS), "prediction"
        columns["truth"], models = pick(pool), [pick(pool, gaps) for _ in range(2)]
    if rng.random() < 0.3:
        return howgood.compare, columns, options | {role: dict(zip("ab", models, strict=True))}
    return howgood.evaluate, columns, options | {role: models[0]}


def estimates_in(found, name=None):
    if isinstance(found, dict):
        if "baseline" in found and "method" in found:
            yield name, found
        for key, value in found.items():
            yield from estimates_in(value, key)
    elif isinstance(found, list):
        for value in found:
            yield from estimates_in(value)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.usefixtures("one_thread")
@pytest.mark.slow
def test_a_sound_report_or_a_clear_refusal(seed, tmp_path):
    rng, reported = np.random.default_rng(seed), 0
    for _ in range(50):
        run, columns, options = random_call(rng)
        try:
            report = run(columns, **options)
        except howgood.InputError:
            continue
        reported += 1
        for name, estimate in estimates_in(json.loads(report.to_json())):
            least, most = METRICS[name].bounds if name in METRICS else (-np.inf, np.inf)
            if estimate["value"] is None or estimate["low"] is None:
                assert estimate["reason"]
            else:
                assert least <= estimate["low"] <= estimate["value"] <= estimate["high"] <= most, (
                    name
                )
        assert not re.search(r"\b(nan|None)\b|  ", report.verdict.text.replace("None of", "0 of"))
        assert 2 <= len(re.findall(r"\.(?: |$)", report.verdict.text)) <= 4, report.verdict.text
        report.save(tmp_path / "report.json")
        assert howgood.load(tmp_path / "report.json") == report
        if reported % 4 == 0:
            assert max(map(len, report.to_text(everything=True).splitlines())) <= 80
    assert reported >= 25

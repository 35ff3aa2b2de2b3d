"""A class's letter does not complete a usual name, as in prob_a and score_s."""

import numpy as np
import pytest

import howgood


@pytest.mark.parametrize(
    ("prefix", "first", "second"),
    [("prob_", "A", "B"), ("pred_prob_", "a", "b"), ("score_", "s", "m"), ("pred_", "S", "L")],
)
def test_the_positive_class_is_judged_by_its_own_score(prefix, first, second):
    score = np.array([0.9, 0.2, 0.7, 0.4, 0.6, 0.1])
    table = {"truth": [second, first] * 3, prefix + first: 1 - score, prefix + second: score}
    assert howgood.evaluate(table, positive=second).metrics["roc_auc"].value == 1


def test_three_classes():
    scores = dict(zip(("prob_a", "prob_b", "prob_c"), np.eye(3) * 0.7 + 0.1, strict=True))
    assert howgood.evaluate({"truth": [*"abc"], **scores}).metrics["accuracy"].value == 1

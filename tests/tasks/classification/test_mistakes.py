"""The rows and the classes that a classifier gets most wrong."""

import numpy as np
import pytest
from support import class_rows

import howgood


def test_the_most_confident_mistakes():
    report = howgood.evaluate(truth=[0, 1, 1, 0, 1], score=[0.7, 0.1, 0.55, 0.45, 0.4])
    found = [(miss.id, miss.truth, miss.prediction) for miss in report.misses]
    assert found == [("row 2", "1", "0"), ("row 1", "0", "1"), ("row 5", "1", "0")]


def test_the_most_confused_classes():
    report = howgood.evaluate(class_rows(500))
    table, worst = np.array(report.confusion.counts), report.confused[0]
    assert worst.count == (table - np.diag(table.diagonal())).max()
    assert worst.share == worst.count / report.classes[worst.truth].support
    assert all(miss.truth != miss.prediction for miss in report.misses)
    assert [miss.error for miss in report.misses] == sorted(
        (m.error for m in report.misses), reverse=True
    )


def test_a_thousand_classes():
    truth = np.arange(5000) % 1000
    report = howgood.evaluate(
        truth=truth, prediction=np.where(np.arange(5000) < 1000, (truth + 1) % 1000, truth)
    )
    assert report.metrics["f1_macro"].value == pytest.approx(0.8)
    assert len(report.to_text().splitlines()) < 35


def test_unscored_rows_are_all_wrong_or_all_right_though_a_class_has_no_score():
    truth = ["a", "b", "c", "a", "c", "b"]
    scores = {"a": [0.9, 0.2, 0.6, None, None, None], "b": [0.1, 0.8, 0.4, None, None, None]}
    found = howgood.evaluate(truth=truth, score=scores, task="multiclass").unscored
    assert (found.worst["accuracy"].value, found.best["accuracy"].value) == (2 / 6, 5 / 6)

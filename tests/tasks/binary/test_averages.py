"""Macro and weighted averages over two classes."""

import pytest
from sklearn import metrics as theirs
from support import binary_rows

import howgood

ROWS = binary_rows(400)
SAID = (ROWS["score"] >= 0.5) * 1


@pytest.mark.parametrize("mean", ["macro", "micro", "weighted"])
@pytest.mark.parametrize("name", ["precision", "recall", "f1"])
def test_averages_of_two_classes(name, mean):
    given = {"truth": ROWS["truth"], "prediction": SAID, "weight": ROWS["other"]}
    found = howgood.evaluate(**given, lead=f"{name}_{mean}").metrics[f"{name}_{mean}"]
    score = getattr(theirs, f"{name}_score")
    expected = score(ROWS["truth"], SAID, average=mean, sample_weight=ROWS["other"])
    as_many = howgood.evaluate(**given, task="multiclass").metrics[f"{name}_{mean}"]
    assert (found.value, found.baseline) == pytest.approx((expected, as_many.baseline))
    assert f"{name}_{mean}" not in howgood.evaluate(**given).metrics


def test_an_average_of_two_classes_names_one_that_it_leaves_out():
    report = howgood.evaluate(truth=[0, 0, 0, 1], prediction=[0] * 4, metrics=["precision_macro"])
    found = report.metrics["precision_macro"]
    assert (found.value, found.reason) == (0.75, "leaves out the positive class: never predicted")

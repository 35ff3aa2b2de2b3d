"""Classes in an order."""

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score
from support import amount_rows, binary_rows

import howgood

RNG = np.random.default_rng(0)
TRUTH = RNG.integers(1, 8, 400)
NEAR = (TRUTH + RNG.choice([-1, 0, 1], 400, p=[0.4, 0.2, 0.4])).clip(1, 7)
FAR = np.where(RNG.random(400) < 0.4, TRUTH, RNG.integers(1, 8, 400))
MODELS = {"near": NEAR, "far": FAR}
WORDS = {"truth": ["low", "mid", "high", "high"], "prediction": ["low", "high", "high", "low"]}


@pytest.mark.parametrize("order", ["low,mid,high", ["Low", " MID", "high"], ["low, mid, high"]])
def test_grades_lead_with_kappa_and_say_how_far_the_misses_are(order):
    report = howgood.evaluate(WORDS, order=order)
    assert report.verdict.lead_metric == "kappa_quadratic"
    assert "50% of the rows, and is within one grade for 75%; at worst it is 2" in (
        report.verdict.text
    )
    assert report.confusion.labels == tuple(report.classes) == ("low", "mid", "high")
    assert report.confusion.counts == ((1, 0, 0), (0, 0, 1), (1, 0, 1))


@pytest.mark.parametrize(
    ("table", "order", "error"),
    [
        (WORDS, "low,high", "leaves out 'mid'"),
        (WORDS, "low,med,high", "leaves out 'mid', and names 'med'"),
        (WORDS, "low,mid,LOW,high", "names 'LOW' twice"),
        (WORDS, "low,,mid,high", "empty name"),
        (WORDS, {"low", "mid", "high"}, "has no order"),
        (WORDS, "numeric", "needs classes that are numbers"),
        (amount_rows(50), "numeric", "regression task.*--task multiclass"),
        (binary_rows(50), "numeric", "binary task.*--task multiclass"),
    ],
)
def test_an_order_that_does_not_fit_is_refused(table, order, error):
    with pytest.raises(howgood.InputError, match=error):
        howgood.evaluate(table, order=order)


def test_unrounded_predictions_and_two_classes_are_no_grades():
    for guess, error in (([1, 2.31, 2.9], "look like amounts"), ([1, 2, 1], "three grades")):
        with pytest.raises(howgood.InputError, match=error):
            howgood.evaluate(truth=[1, 2, 2], prediction=guess, task="multiclass", order="numeric")


def test_uneven_numbers_are_one_grade_apart_unless_the_gaps_are_listed():
    truth, guess = (np.array([0, 1, 2, 3, 4, 5, 9, 10])[each] for each in (TRUTH, FAR))
    for order, labels in (("numeric", None), (np.arange(11.0), np.arange(11))):
        found = howgood.evaluate(truth=truth, prediction=guess, order=order).metrics
        wanted = cohen_kappa_score(truth, guess, weights="quadratic", labels=labels)
        assert found["kappa_quadratic"].value == pytest.approx(wanted)
        assert bool(found["kappa_quadratic"].reason) == (labels is None)


def test_the_paired_error_is_the_jackknifes():
    def kappa(t, p):
        return 1 - np.mean((t - p) ** 2) / (t.var() + p.var() + (t.mean() - p.mean()) ** 2)

    kept = ~np.eye(400, dtype=bool)
    gaps = [kappa(TRUTH[k], NEAR[k]) - kappa(TRUTH[k], FAR[k]) for k in kept]
    pair = howgood.compare(truth=TRUTH, prediction=MODELS, order="numeric").pairs[0]
    found = pair.metrics["kappa_quadratic"]
    assert found.high - found.value == pytest.approx(1.966 * np.sqrt(399 * np.var(gaps)), rel=0.01)


def test_perfect_and_constant_graders():
    perfect, constant = (
        howgood.evaluate(truth=TRUTH, prediction=each, order="numeric")
        for each in (TRUTH, 0 * TRUTH + 4)
    )
    assert 0.9 < perfect.metrics["kappa_quadratic"].low < 1
    assert (constant.metrics["kappa_quadratic"].value, constant.verdict.level) == (0, "no_better")


@pytest.mark.parametrize(
    ("options", "winner"),
    [
        ({}, None),
        ({"metrics": "accuracy"}, None),
        ({"weight": np.where(TRUTH == 3, 3, 1)}, None),  # balanced accuracy leads
        ({"group": np.arange(400) // 4}, None),
        ({"order": "numeric"}, "near"),
        ({"lead": "accuracy"}, "far"),
    ],
)
def test_far_misses_do_not_win_on_whole_numbers(options, winner):
    verdict = howgood.compare(truth=TRUTH, prediction=MODELS, **options).verdict
    assert verdict.winner == winner
    assert ("--order" in verdict.text) == (winner is None)


def test_words_are_not_taken_for_grades():
    names = np.array(list("_abcdefg"))
    models = {name: names[each] for name, each in MODELS.items()}
    assert howgood.compare(truth=names[TRUTH], prediction=models).verdict.winner == "far"


def test_validate_gates_on_it():
    table = {"x": NEAR + RNG.normal(size=400), "truth": TRUTH}
    report = howgood.validate(table, order="numeric", require="kappa_quadratic>=0.5")
    assert report.verdict.lead_metric == "kappa_quadratic"
    assert report.requirements[0].status == "passed"

import math
import pickle

import numpy as np
import pytest
from sklearn.datasets import load_diabetes, load_iris
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV

import howgood
from howgood import InputError


@pytest.fixture
def fitted(customers):
    table = customers()
    features, truth = table[list("abcd")], table.truth
    return LogisticRegression().fit(features, truth), features, truth


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("auc", "roc_auc"), ("f1", "f1"), ("log_loss", "neg_log_loss"), ("brier", "neg_brier_score")],
)
def test_values_and_signs_are_scikit_learns(fitted, ours, theirs):
    scorer = pickle.loads(pickle.dumps(howgood.scorer(ours)))
    assert scorer(*fitted) == pytest.approx(get_scorer(theirs)(*fitted))


def test_many_classes_and_amounts():
    features, truth = load_iris(return_X_y=True)
    given = LogisticRegression(max_iter=500).fit(features, truth), features, truth
    assert howgood.scorer("roc_auc_macro")(*given) == pytest.approx(
        get_scorer("roc_auc_ovr")(*given)
    )
    features, truth = load_diabetes(return_X_y=True)
    search = GridSearchCV(Ridge(), {"alpha": [1e4, 0.1]}, scoring=howgood.scorer("rmse"))
    assert search.fit(features, truth).best_params_ == {"alpha": 0.1}
    for shift in (-5, 5):
        assert howgood.scorer("bias")(search, features, truth + shift) == pytest.approx(-5)


def test_recall_at_a_capacity_and_cost(fitted):
    model, features, truth = fitted
    scores = model.predict_proba(features)[:, 1]
    reached = truth[np.argsort(-scores)[:30]].sum() / truth.sum()
    assert howgood.scorer("recall", capacity="10%")(*fitted) == pytest.approx(reached)
    cost = np.where(scores >= 0.3, 1 - truth, 4 * truth).mean()
    priced = howgood.scorer("cost", cost_fp=1, cost_fn=4, threshold=0.3)
    assert priced(*fitted) == pytest.approx(-cost)


@pytest.mark.parametrize(
    ("metric", "options"), [("recall", {"capacity": "20%"}), ("cost", {"cost_fp": 1, "cost_fn": 2})]
)
def test_a_search_picks_the_model_with_skill(fitted, metric, options):
    _, features, truth = fitted
    grid = {"C": [1e-4, 1.0]}  # the first has every coefficient at 0
    model = LogisticRegression(l1_ratio=1, solver="liblinear")
    search = GridSearchCV(model, grid, scoring=howgood.scorer(metric, positive="left", **options))
    assert search.fit(features, np.where(truth, "left", "stayed")).best_params_ == {"C": 1.0}


def test_an_undefined_value_is_not_zero(fitted):
    _, features, truth = fitted
    never = DummyClassifier().fit(features, truth)
    assert math.isnan(howgood.scorer("precision")(never, features, truth))


@pytest.mark.parametrize(
    ("metric", "options"), [("recal", {}), ("cost", {}), ("cost", {"cost_fp": 1, "cost_fn": "x"})]
)
def test_mistakes_are_refused_before_any_fit(metric, options):
    with pytest.raises(InputError):
        howgood.scorer(metric, **options)


@pytest.mark.parametrize(
    "metric", ["accuracy", "balanced_accuracy", "mcc", "kappa", "roc_auc", "log_loss", "brier"]
)
def test_even_handed_metrics_need_no_positive_class(fitted, metric):
    _, features, truth = fitted
    words = np.where(truth, "go", "stay")
    found = howgood.scorer(metric)(LogisticRegression().fit(features, words), features, words)
    assert found == pytest.approx(howgood.scorer(metric)(*fitted))


@pytest.mark.parametrize(("metric", "options"), [("f1", {}), ("accuracy", {"threshold": 0.2})])
def test_the_others_ask_for_it_as_a_keyword(fitted, metric, options):
    _, features, truth = fitted
    words = np.where(truth, "go", "stay")
    with pytest.raises(InputError, match=rf"scorer\('{metric}', positive=\.\.\.\)"):
        howgood.scorer(metric, **options)(
            LogisticRegression().fit(features, words), features, words
        )

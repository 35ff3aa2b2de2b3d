"""top_K_accuracy."""

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import top_k_accuracy_score

import howgood
from howgood.cli import main

pytestmark = pytest.mark.usefixtures("one_thread")
RNG = np.random.default_rng(0)
TRUTH = RNG.choice(6, 400, p=[0.05, 0.3, 0.1, 0.25, 0.2, 0.1])
TIED, OTHER = (RNG.integers(0, 4, (400, 6)) + np.eye(6)[TRUTH] for _ in range(2))


@pytest.mark.parametrize("logits", [None, True])
@pytest.mark.parametrize("weight", [None, RNG.lognormal(size=400)])
def test_it_is_scikit_learns_ties_included(weight, logits):
    names = [f"top_{k}_accuracy" for k in range(1, 6)]
    found = howgood.evaluate(truth=TRUTH, score=TIED, weight=weight, logits=logits, metrics=names)
    shares = np.sort(np.bincount(TRUTH, weight))[::-1] / np.bincount(TRUTH, weight).sum()
    for k, name in enumerate(names, 1):
        wanted = top_k_accuracy_score(TRUTH, TIED, k=k, sample_weight=weight)
        assert found.metrics[name].value == pytest.approx(wanted)
        assert found.metrics[name].baseline == pytest.approx(shares[:k].sum())


def test_wilson_and_mcnemar():
    both = howgood.compare(truth=TRUTH, score={"a": TIED, "b": OTHER}, metrics="top_2_accuracy")
    a, b = ((x.argsort(1, kind="stable")[:, -2:] == TRUTH[:, None]).any(1) for x in (TIED, OTHER))
    own, ends = both.models["a"].metrics["top_2_accuracy"], binomtest(a.sum(), 400)
    assert (own.low, own.high) == pytest.approx(ends.proportion_ci(method="wilson"))
    wanted = binomtest((a & ~b).sum(), (a != b).sum()).pvalue
    assert both.pairs[0].metrics["top_2_accuracy"].p_value == pytest.approx(wanted)


def test_unscored_rows_count_as_misses_at_worst_and_segments_have_their_own():
    score, half = np.where(np.arange(400)[:, None] < 40, np.nan, TIED), np.arange(400) % 2
    found = howgood.evaluate(truth=TRUTH, score=score, by={"half": half}, metrics="top_5_accuracy")
    hits = top_k_accuracy_score(TRUTH[40:], TIED[40:], k=5, normalize=False)
    assert found.unscored.worst["top_5_accuracy"].value == pytest.approx(hits / 400)
    assert found.unscored.best["top_5_accuracy"].value == pytest.approx((hits + 40) / 400)
    odd = top_k_accuracy_score(TRUTH[41::2], TIED[41::2], k=5)
    assert found.slices["half"]["1"].metrics["top_5_accuracy"].value == pytest.approx(odd)


def test_too_few_classes_and_no_scores():
    found = howgood.evaluate(truth=TRUTH, score=TIED, metrics="top_9_accuracy")
    own = found.metrics["top_9_accuracy"]
    assert (own.value, own.baseline, own.reason) == (1, 1, "there are only 6 classes")
    assert found.verdict.level == "no_better"
    found = howgood.evaluate(truth=TRUTH, prediction=TRUTH, also="top_3_accuracy")
    assert "needs scores" in found.metrics["top_3_accuracy"].reason


def test_it_is_explained_gated_saved_and_logged(capsys, tmp_path):
    assert not main(["explain", "top_3_accuracy"])
    assert "top_K_accuracy" in capsys.readouterr().out
    found = howgood.evaluate(truth=TRUTH, score=TIED, require="top_3_accuracy>0.5")
    assert found.requirements[0].status == "passed"
    found.save(tmp_path / "r.json")
    saved = howgood.load(tmp_path / "r.json")
    assert "Top-3 accuracy" in saved.to_text(everything=True)
    values = saved.values("val/")
    assert values["val/top_3_accuracy_low"] == found.metrics["top_3_accuracy"].low
    assert "val/log_loss" not in values
    assert {type(each) for each in values.values()} == {float}

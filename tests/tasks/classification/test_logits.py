"""--logits, --no-logits, and what holds without either."""

import numpy as np
import pytest
from scipy.special import expit, log_softmax, softmax
from sklearn import metrics as sk
from sklearn.svm import LinearSVC
from support import assert_same

import howgood
from howgood import InputError, evaluate
from howgood.tasks.classification.logits import sigmoid, softmax_log_odds

pytestmark = pytest.mark.usefixtures("one_thread")
BUT = ["transform"]


def logits_of(classes, rows=300, seed=0):
    """Each row has an offset of its own, which a softmax takes out."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(0, classes, rows)
    noise = rng.normal(size=(rows, classes)) + 3 * rng.normal(size=(rows, 1))
    return truth, noise + 1.5 * np.eye(classes)[truth]


@pytest.mark.parametrize(
    "sides", [{}, {"weight": np.arange(300) % 4 + 1, "group": np.arange(300) // 5}]
)
def test_many_logits_are_their_softmax(sides, use_small_pieces):
    truth, z = logits_of(4)
    truth = np.where(np.arange(300) % 7, truth, np.nan)
    z[5] = np.nan
    wanted = evaluate(truth=truth, score=softmax(z, axis=1), also="top_2_accuracy", **sides)
    use_small_pieces(150, threads=False)
    found = evaluate(truth=truth, score=z, logits=True, also="top_2_accuracy", **sides)
    assert_same(found, wanted, but=BUT, tolerance=1e-6)
    assert found.transform == "softmax"


def test_one_logit_and_two_are_a_sigmoid():
    truth, z = logits_of(2)
    z[5] = np.nan
    apart = z[:, 1] - z[:, 0]
    wanted = evaluate(truth=truth, score=expit(apart), also="ks")
    for score in (apart, z):
        found = evaluate(truth=truth, score=score, logits=True, also="ks")
        assert_same(found, wanted, but=[*BUT, "decision"], tolerance=1e-6)
        assert found.decision.description.startswith("Flag probabilities of 0.5 and above")
        assert "Thresholds are on the positive class's probability." in found.source.notes[0]


def test_huge_logits_keep_their_order_and_a_finite_loss():
    truth, z = logits_of(2)
    apart = 1000 * (z[:, 1] - z[:, 0])
    found = evaluate(truth=truth, score=apart, logits=True)
    assert found.values()["roc_auc"] == pytest.approx(sk.roc_auc_score(truth, apart))
    assert found.values()["average_precision"] == pytest.approx(
        sk.average_precision_score(truth, apart)
    )
    assert found.values()["log_loss"] == pytest.approx(
        np.logaddexp(0, apart * (1 - 2 * truth)).mean()
    )
    assert "too near 0" in found.calibration.slope.reason
    ends = int(np.isin(expit(apart), (0, 1)).sum())
    assert found.source.notes[1].startswith(f"In {ends} rows the probability rounds to 0 or 1")

    truth, z = logits_of(3)
    z *= 1000
    found = evaluate(truth=truth, score=z, logits=True, also="top_2_accuracy").values()
    margins = [z[:, k] - np.logaddexp(*np.delete(z, k, 1).T) for k in range(3)]
    areas = [sk.roc_auc_score(truth == k, margins[k]) for k in range(3)]
    assert found["roc_auc_macro"] == pytest.approx(np.mean(areas))
    assert found["log_loss"] == pytest.approx(-log_softmax(z, 1)[range(300), truth].mean())
    assert found["top_2_accuracy"] == pytest.approx(sk.top_k_accuracy_score(truth, z, k=2))


def test_ties_and_infinite_logits():
    rows = [
        [1, 1, 0],
        [2, 2, 2],
        [-np.inf, 0, 1],
        [np.inf, 0, 1],
        [np.inf, np.inf, 0],
        [-np.inf] * 3,
    ]
    wanted = [*softmax(rows[:3], axis=1), [1, 0, 0], [0.5, 0.5, 0], [1 / 3] * 3]
    found = sigmoid(np.array(softmax_log_odds(np.array(rows).T))).T
    np.testing.assert_allclose(found, wanted, rtol=1e-14)


def test_two_columns_rank_by_their_difference():
    truth, z = logits_of(2)
    found, area = evaluate(truth=truth, score=z), sk.roc_auc_score(truth, z[:, 1] - z[:, 0])
    assert found.metrics["roc_auc"].value == pytest.approx(area)
    assert found.metrics["accuracy"].value == pytest.approx((z.argmax(1) == truth).mean())
    assert found.metrics["log_loss"].value is None
    assert found.decision.description.startswith("Flag score differences of 0 and above")
    as_many = evaluate(truth=truth, score=z, task="multiclass")
    assert as_many.metrics["roc_auc_macro"].value == pytest.approx(area)
    margins = evaluate(truth=truth, score=z, logits=False)
    assert margins.metrics["roc_auc"].value == pytest.approx(sk.roc_auc_score(truth, z[:, 1]))


def test_logits_are_never_guessed():
    truth, z = logits_of(3)
    found = evaluate(truth=truth, score=z)
    assert found.metrics["accuracy"].value == pytest.approx((z.argmax(1) == truth).mean())
    assert found.metrics["roc_auc_macro"].value is None
    assert "--no-logits" in found.metrics["roc_auc_hand_till"].reason
    assert "--logits" in found.metrics["log_loss"].reason
    area = np.mean([sk.roc_auc_score(truth == k, z[:, k]) for k in range(3)])
    assert evaluate(truth=truth, score=z, logits=False).values()["roc_auc_macro"] == pytest.approx(
        area
    )


def test_a_scorer_ranks_margins_as_they_stand():
    truth, z = logits_of(3)
    model = LinearSVC().fit(z, truth)
    margins = model.decision_function(z)
    area = np.mean([sk.roc_auc_score(truth == k, margins[:, k]) for k in range(3)])
    assert howgood.scorer("roc_auc_macro")(model, z, truth) == pytest.approx(area)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"prediction": [0, 1, 1]}, "needs scores"),
        ({"score": [-1, 2, 3.5], "lower_is_positive": True}, "conflict"),
        ({"score": [[0.2, 0.8], [0.5, 0.5], [1, 0]]}, "probabilities and not logits"),
        ({"prediction": [0.1, 2, 3], "task": "regression"}, "is for two classes or many classes"),
    ],
)
def test_logits_that_cannot_be(options, words):
    with pytest.raises(InputError, match=words):
        evaluate(truth=[0, 1, 0], logits=True, **options)


def test_a_reference_passes_logits_on():
    truth, z = logits_of(2)
    apart = z[:, 1] - z[:, 0]
    first = evaluate({"truth": truth, "z": apart}, score="z", logits=True, maximize="f1")
    again = evaluate({"truth": truth, "z": apart}, reference=first)
    served = evaluate(truth=truth, score=expit(apart), reference=first, logits=False)
    applied = howgood.apply({"z": apart}, reference=first)
    flagged = int((expit(apart) >= first.decision.threshold).sum())
    assert [x.decision.flagged for x in (first, again, served, applied)] == [flagged] * 4
    assert applied.psi == again.reference.psi == pytest.approx(0, abs=1e-9)
    with pytest.raises(InputError, match="on probabilities, but here they would be on a score"):
        evaluate(truth=truth, score=apart, reference=first, logits=False)


def test_a_reference_on_another_scale_is_refused():
    truth, z = logits_of(2)
    as_given = evaluate(truth=truth, score=z, logits=False, threshold=0.4)
    with pytest.raises(InputError, match="on a score as given, but here they would be on prob"):
        evaluate(truth=truth, score=z, reference=as_given, logits=True)
    with pytest.raises(InputError, match="apply reads one column"):
        howgood.apply({"score": z[:, 1]}, reference=evaluate(truth=truth, score=z))

"""Tensors, batches, one-hot classes and tokens. benchmarks/frameworks.py uses the real things."""

import numpy as np
import pandas as pd
import pytest
from numpy._core._rational_tests import rational
from scipy import sparse
from scipy.special import softmax

import howgood
from howgood import InputError
from howgood.data.rows import OUTCOMES, TAGS, ReadOptions
from howgood.inputs import Request
from howgood.inputs.columns.training_loop import unpacked

pytestmark = pytest.mark.usefixtures("one_thread")


class Tensor:
    """As JAX's and TensorFlow's."""

    def __init__(self, values):
        self.values = np.asarray(values)
        self.shape = self.values.shape

    def __array__(self, dtype=None, copy=None):
        return self.values

    def __len__(self):
        return len(self.values)


class Torch(Tensor):
    """In bfloat16, with a gradient."""

    def __init__(self, values, grad=True, half=True):
        super().__init__(values)
        self.grad, self.half = grad, half

    def __array__(self, dtype=None, copy=None):
        if self.grad:
            raise RuntimeError("Can't call numpy() on Tensor that requires grad.")
        if self.half:
            raise TypeError("Got unsupported ScalarType BFloat16")
        return self.values

    def detach(self):
        return Torch(self.values, False, self.half)

    def cpu(self):
        return self

    def float(self):
        return Torch(self.values, self.grad, False)


RNG = np.random.default_rng(0)
Y = RNG.integers(0, 3, 60)
P = softmax(RNG.normal(size=(60, 3)) + np.eye(3)[Y], axis=1)
W, GROUP = RNG.lognormal(size=60), np.arange(60) // 4
LABELS = np.where(np.arange(5) < RNG.integers(2, 6, (12, 1)), Y.reshape(12, 5), -100)
KEPT = LABELS != -100
SEQUENCE, CUBE = np.nonzero(KEPT)[0], P.reshape(12, 5, 3)
MATRIX = (RNG.random((60, 3)) < 0.5) * 1


def figures(**options):
    metrics = "accuracy,log_loss" if "score" in options else "accuracy"
    return howgood.evaluate(metrics=metrics, **options).values()


def batches(values, at=(25, 50), kind=Torch):
    return [kind(each) for each in np.split(values, at)]


@pytest.mark.parametrize(
    "hold",
    [
        Torch,
        Tensor,
        batches,
        lambda x: batches(x, (20, 40)),
        lambda x: batches(x, (7, 50), np.array),
        lambda x: batches(x, (25, 50), np.ndarray.tolist),
        lambda x: [Torch(each) for each in x],
        lambda x: [Torch(x[:59]), Torch(x[59])],
        lambda x: batches(x, range(1, 60)),
    ],
)
def test_tensors_and_batches(hold):
    columns = {"truth": Y, "score": P, "weight": W, "group": GROUP}
    assert figures(**{role: hold(x) for role, x in columns.items()}) == figures(**columns)


def test_a_type_that_a_library_adds_to_numpy():
    added = np.array([rational(each, 8) for each in range(8)])
    truth = [0, 0, 1, 0, 1, 0, 1, 1]
    for score in (added, Tensor(added), [*added]):
        assert figures(truth=truth, score=score) == figures(truth=truth, score=np.arange(8) / 8)


def test_in_a_comparison_and_in_a_dict_table():
    other = P[::-1]
    wanted = howgood.compare(truth=Y, score={"model 1": P, "model 2": other}, metrics="log_loss")
    for score in ({"model 1": batches(P), "model 2": Torch(other)}, [Torch(P), batches(other)]):
        assert (
            howgood.compare(truth=batches(Y), score=score, metrics="log_loss").pairs == wanted.pairs
        )
    truth, score = Y == 1, P[:, 1]
    for hold in (Torch, batches):
        table = {"truth": hold(truth), "score": hold(score)}
        found = howgood.evaluate(table, metrics="accuracy,log_loss").values()
        assert found == figures(truth=truth, score=score)
    with pytest.raises(InputError, match="batches of rows, or each one row's tags"):
        howgood.evaluate({"truth": batches(truth, (30,)), "score": batches(score, (30,))})


def test_one_hot_classes():
    hot, guess = np.eye(3)[Y], P.argmax(1)
    for truth in (hot, hot.tolist(), batches(hot), sparse.csr_array(hot), [*hot]):
        assert figures(truth=truth, score=P) == figures(truth=Y, score=P)
    for prediction in (guess, guess.tolist(), np.eye(3)[guess]):
        assert figures(truth=hot, prediction=prediction) == figures(truth=Y, prediction=guess)
    found = figures(truth=hot, score=np.log(P), logits=True, task="multiclass")
    assert found == pytest.approx(figures(truth=Y, score=P))


def test_tokens_in_any_layout():
    wanted = figures(truth=LABELS[KEPT], score=CUBE[KEPT], group=SEQUENCE)
    lengths = KEPT.sum(axis=1)

    def trimmed(values):
        return [Torch(values[i : i + 2, : lengths[i : i + 2].max()]) for i in range(0, 12, 2)]

    for truth, score in [
        (Tensor(LABELS), Torch(CUBE)),
        (LABELS, CUBE.transpose(0, 2, 1)),
        (LABELS, {k: CUBE[:, :, k] for k in range(3)}),
        (LABELS.tolist(), CUBE.tolist()),
        (trimmed(LABELS), trimmed(CUBE)),
        (trimmed(LABELS), CUBE),
        (
            [x[:n].tolist() for x, n in zip(LABELS, lengths, strict=True)],
            [x[:n] for x, n in zip(CUBE, lengths, strict=True)],
        ),
    ]:
        assert figures(truth=truth, score=score, missing=-100) == wanted


def test_a_sequence_is_the_unit_and_padding_is_no_row():
    zone, before = pd.Series(["a", "b"] * 6, name="zone"), LABELS.copy()
    common = {"truth": LABELS, "prediction": CUBE.argmax(2), "missing": -100}
    found = howgood.evaluate(**common, by=zone, weight=W[:12], id=[*"abcdefghijkl"])
    assert (found.rows.read, found.rows.used, found.rows.groups) == (KEPT.sum(), KEPT.sum(), 12)
    assert found.checks["missing-rows"].status == "passed"
    assert found.slices["zone"]["a"].rows == KEPT[::2].sum()
    right = (CUBE.argmax(2) == LABELS)[KEPT]
    assert found.values()["accuracy"] == pytest.approx(np.average(right, weights=W[SEQUENCE]))
    assert found.source.notes[0] == (
        f"The rows are the {KEPT.sum()} tokens of 12 sequences, in order, without "
        f"{(~KEPT).sum()} of padding. Each sequence is a group."
    )
    for role in ("group", "id"):
        assert (
            howgood.evaluate(**common, **{role: batches(np.arange(12) // 3, (5,))}).rows.groups == 4
        )
    np.testing.assert_array_equal(LABELS, before)


def test_tokens_and_even_batches_of_two_classes():
    truth, score = np.where(KEPT, LABELS == 1, -100), CUBE[:, :, 1]
    wanted = figures(truth=truth[KEPT], score=score[KEPT], group=SEQUENCE)
    assert figures(truth=truth, score=score, missing=-100, task="binary") == wanted
    found = figures(truth=batches(Y == 1, (30,)), score=batches(P[:, 1], (30,)), task="binary")
    assert found == figures(truth=Y == 1, score=P[:, 1])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (
            {"truth": LABELS[:, :3], "score": CUBE[:, :3], "missing": -100},
            "or .rows, classes, length",
        ),
        ({"truth": np.eye(3)[Y], "score": np.log(P)}, 'task="multiclass".*task="multilabel"'),
        ({"truth": MATRIX, "score": P, "missing": -100}, 'task="binary".*task="multilabel"'),
        (
            {"truth": batches(Y == 1, (30,)), "score": batches(W, (30,))},
            "batch of rows, or one row's",
        ),
        (
            {"truth": [[0, 1], [2], [0, 1, 2]], "prediction": [[0, 1], [2], [0, 1, 2]]},
            "a sequence of",
        ),
        (
            {"truth": [*LABELS], "prediction": [*LABELS], "missing": -100},
            "sequence of tokens, or a",
        ),
        ({"truth": Y.reshape(12, 5), "prediction": Y.reshape(12, 5)}, "tokens, or the numbers"),
        ({"truth": LABELS, "score": CUBE}, "--missing -100"),
        ({"truth": LABELS, "score": CUBE[:, :4], "missing": -100}, r"shape \(12, 4, 3\)"),
        (
            {"truth": LABELS, "score": CUBE, "weight": W[:7], "missing": -100},
            "'weight' does not fit",
        ),
        ({"truth": MATRIX, "score": P, "task": "multiclass"}, "not one-hot: position"),
        ({"truth": np.eye(4)[Y], "score": P}, "one-hot in 4 columns"),
        ({"truth": Y, "score": [P[:30], P[30:, :2]]}, "do not fit together"),
        ({"truth": P, "prediction": P}, r"an array of shape \(60, 3\)"),
    ],
)
def test_a_shape_that_cannot_be_told_is_refused(options, words):
    with pytest.raises(InputError, match=f"(?s){words}"):
        howgood.evaluate(**options)


def test_tags_are_handed_on_as_matrices():
    for truth in (Torch(MATRIX), MATRIX.tolist(), batches(MATRIX), MATRIX.astype(bool)):
        found = unpacked(Request(truth=truth, score=batches(P), prediction=MATRIX.tolist()))
        assert found.target == TAGS
        for own, wanted in ((found.truth, MATRIX), (found.score, P), (found.prediction, MATRIX)):
            assert type(own) is np.ndarray
            np.testing.assert_array_equal(own, wanted)
    thin = sparse.csr_matrix(MATRIX)
    assert unpacked(Request(truth=thin, score=P)).truth is thin
    padded = Request(
        truth=np.eye(3), score=P[:3], target=TAGS, reading=ReadOptions(missing=("-100",))
    )
    assert unpacked(padded).truth.shape == (3, 3)


@pytest.mark.parametrize(
    ("tags", "target"),
    [
        ([{"a"}, set()], None),
        ([["a", "b"], []], None),
        ([[0, 2], [1]], TAGS),
        ([[0, 2], [1, 3]], TAGS),
    ],
)
def test_lists_of_tags_are_left_alone(tags, target):
    found = unpacked(Request(truth=tags, prediction=tags, target=target))
    assert (found.truth, found.prediction, found.target) == (tags, tags, target)


def test_outcomes():
    def shape(**roles):
        return unpacked(Request(target=OUTCOMES, **roles)).outcome.shape

    assert shape(outcome=batches(W)) == shape(outcome=batches(W, (30,)), id=Torch(Y)) == (60,)
    assert shape(outcome=Torch(MATRIX)) == shape(outcome=MATRIX.tolist()) == (180,)
    with pytest.raises(InputError, match="batch of examples, or one example's trials"):
        shape(outcome=batches(W, (30,)))


def test_padding_of_0_is_an_ordinary_number_outside_the_truth():
    truth, guesses = np.array([[1, 2, 3, 0]] * 10), np.array([[1, 0, 3, 1]] * 10)
    report = howgood.evaluate(truth=truth, prediction=guesses, missing=0)
    assert (report.rows.groups, report.metrics["accuracy"].value) == (10, pytest.approx(2 / 3))

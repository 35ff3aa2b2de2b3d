"""From a saved report or a training table to the list to act on."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier
from support import amount_rows, binary_rows, expit

import howgood
from howgood.cli import main

pytestmark = pytest.mark.usefixtures("one_thread")
PAST, LATER = binary_rows(2000), binary_rows(1000, 1)
NEW = {"id": [f"c{i}" for i in range(1000)], "score": LATER["score"]}


def listed(result):
    return [
        x
        for x, flag in zip(*map(result.table.get, ("id", "flagged")), strict=True)
        if flag == "yes"
    ]


def top(rows, scores=NEW["score"]):
    return [f"c{i}" for i in np.argsort(-scores)[:rows]]


@pytest.mark.parametrize(
    "cut", [{}, {"threshold": 0.3}, {"min_recall": 0.8}, {"cost_fp": 1, "cost_fn": 3}], ids=str
)
def test_a_threshold_stays_where_it_was(cut):
    then = howgood.evaluate(PAST, **cut)
    found = howgood.apply(NEW, reference=then, id="id")
    flags = LATER["score"] >= then.decision.threshold
    assert (found.decision.threshold, listed(found)) == (then.decision.threshold, top(flags.sum()))
    own = (then.decision.expected or then.metrics)["precision"]
    precision, recall, cases = found.expected.values()
    assert precision.value == own.value
    assert precision.low < own.low
    assert cases.low < LATER["truth"][flags].sum() < cases.high
    assert recall.low < flags[LATER["truth"] == 1].mean() < recall.high


@pytest.mark.parametrize(
    ("then", "now", "rows"),
    [
        ({"capacity": 40}, {}, 40),
        ({"capacity": "10%"}, {}, 100),
        ({"threshold": 0.3}, {"capacity": 7}, 7),
        ({"capacity": 40, "cost_fp": 1, "cost_fn": 9, "score": PAST["score"] / 2}, {}, 40),
    ],
)
def test_a_capacity_is_filled_anew_and_never_exceeded(then, now, rows):
    found = howgood.apply(NEW, reference=howgood.evaluate(PAST, **then), id="id", **now)
    assert (found.decision.flagged, listed(found)) == (rows, top(rows))
    assert [x.id for x in found.first] == top(min(rows, 10))


def test_what_is_expected_at_another_cut_is_what_the_reference_had_there():
    found = howgood.apply(NEW, reference=howgood.evaluate(PAST), threshold=0.7)
    wanted = PAST["truth"][PAST["score"] >= 0.7].mean()
    assert found.expected["precision"].value == pytest.approx(wanted, abs=0.005)


@pytest.mark.parametrize("cut", [{"capacity": 5000}, {"capacity": "100%"}, {"threshold": 0}])
def test_every_row_may_be_flagged(cut):
    found = howgood.apply(NEW, reference=howgood.evaluate(PAST), **cut)
    assert (found.decision.flagged, found.expected["recall"].value) == (1000, pytest.approx(1))


def test_the_list_does_not_follow_later_changes_to_the_scores():
    scores, then = NEW["score"].copy(), howgood.evaluate(PAST)
    found, none = (howgood.apply(score=scores, reference=then, threshold=x) for x in (0.5, 2))
    scores[:] = 9
    assert found.table["score"] == sorted(NEW["score"][NEW["score"] >= 0.5], reverse=True)
    assert none.table["id"] == []


def test_evaluate_says_that_its_list_lacks_the_rows_without_a_truth(tmp_path):
    rows = PAST | {"truth": np.where(np.arange(2000) < 1500, PAST["truth"], np.nan)}
    assert "500 rows without a truth" in howgood.evaluate(rows, flagged=tmp_path / "a.csv").notes[0]


def test_scores_on_another_scale_are_drift():
    found = howgood.apply({"score": 100 * NEW["score"] + 1}, reference=howgood.evaluate(PAST))
    assert found.to_text().startswith("1,000 of 1,000 rows flagged, but the scores have shifted")


def test_rows_without_a_score_can_overturn_a_gate_on_recall():
    def status(unscored):
        new = {"score": np.where(np.arange(1000) < unscored, np.nan, NEW["score"])}
        found = howgood.apply(new, reference=howgood.evaluate(PAST), require="recall>=0.3")
        return found.requirements[0].status

    assert [status(5), status(600)] == ["passed", "inconclusive"]


def test_a_reference_without_curves_serves_at_its_own_threshold():
    then = howgood.evaluate(PAST, threshold=0.4, metrics="recall")
    wanted = PAST["truth"][PAST["score"] >= 0.4].mean()
    assert howgood.apply(NEW, reference=then).expected["precision"].value == pytest.approx(wanted)
    assert "no curves" in howgood.apply(NEW, reference=then, capacity=9).expected["recall"].reason


def test_a_tie_is_not_split_and_is_listed_after_the_flagged_rows():
    new = {"score": [0.9, 0.5, 0.5, 0.5, 0.1], "id": [*"edcba"]}
    found = howgood.apply(new, reference=howgood.evaluate(PAST), capacity=2, id="id")
    assert (found.decision.flagged, found.decision.tied_at_cut) == (1, 3)
    assert found.table["id"] == ["e", "b", "c", "d"]
    assert found.table["rank"] == [1, 2, 2, 2]
    assert "1 place spare" in found.text


def test_files_keep_their_text_and_unscored_rows_are_counted(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    past = pd.DataFrame({"who": range(2000), "y": PAST["truth"], "p": PAST["score"]})
    howgood.evaluate(past, truth="y", score="p", id="who", threshold=0.6, output="may.json")
    text = "who;p;phone;rank\n007;0,9;=1+1;x\n008;;0123;y\n009;0,7;0456;z\n010;0,1;;w\n"
    (tmp_path / "new.csv").write_text(text)
    command = "apply new.csv --reference may.json --keep phone,rank --flagged calls.csv --json"
    assert main([*command.split(), "--output", "list.json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["rows"]["used"], found["rows"]["left_out_by_cause"]) == (3, {"no prediction": 1})
    assert "phone" not in json.dumps(found["first"])
    assert (tmp_path / "calls.csv").read_text().splitlines() == [
        "rank,id,score,flagged,tied_at_cut,phone,rank (kept)",
        "1,007,0.9,yes,no,'=1+1,x",
        "2,009,0.7,yes,no,0456,z",
    ]
    assert howgood.load("list.json").to_dict() == found
    for victim in ("--output may.json", "--flagged new.csv"):
        assert main(f"apply new.csv --reference may.json {victim}".split()) == 2


def test_it_needs_neither_pandas_nor_scikit_learn(tmp_path):
    howgood.evaluate(PAST, output=tmp_path / "may.json")
    (tmp_path / "new.csv").write_text("score,x\n0.9,a\n0.2,b\n")
    code = (
        "import howgood, sys; howgood.apply('new.csv', reference='may.json', keep='x').table\n"
        "assert not {'pandas', 'sklearn'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


def test_lower_scores_come_first_if_the_reference_says_so():
    then = howgood.evaluate(PAST, score=-PAST["score"], lower_is_positive=True, capacity=200)
    found = howgood.apply(NEW | {"score": -NEW["score"]}, reference=then, id="id")
    assert listed(found) == top(200)
    assert found.checks["score-drift"].status == "passed"
    assert found.expected["precision"].value > 0.6


def test_nothing_is_expected_of_scores_that_have_shifted():
    options = {"reference": howgood.evaluate(PAST), "require": ["psi<0.25", "precision>0.1"]}
    found = howgood.apply(NEW | {"score": NEW["score"] ** 0.3}, **options)
    assert found.checks["score-drift"].status == "failed"
    assert found.expected["precision"].value is None
    assert [x.status for x in found.requirements] == ["failed", "failed"]
    assert [x.status for x in howgood.apply(NEW, **options).requirements] == ["passed", "passed"]


def customers(rows, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "id": np.arange(rows) + 10_000 * seed,
            "x": rng.normal(size=rows),
            "plan": rng.choice(["Basic", "Plus"], rows),
            "since": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 99, rows), "D"),
        }
    )
    risk = 1.5 * frame["x"] + 2 * (frame["plan"] == "Plus") - 2
    return frame.assign(churn=(rng.random(rows) < expit(risk)).astype(int))


HISTORY, CURRENT = customers(400, 0), customers(150, 1).drop(columns="churn")
TRAINING = {"truth": "churn", "id": "id", "folds": 3}


def test_a_model_of_your_own_is_refitted_on_all_the_rows():
    own, options = LogisticRegression(), TRAINING | {"features": "x"}
    wanted = LogisticRegression().fit(HISTORY[["x"]], HISTORY["churn"])
    report = howgood.validate(HISTORY, model=own, **options)
    own.set_params(C=1e-9)
    assert report.model.coef_ == pytest.approx(wanted.coef_)
    assert not hasattr(own, "coef_")
    found = howgood.apply(
        CURRENT, train=HISTORY, model=LogisticRegression(), capacity=20, **options
    )
    scores = wanted.predict_proba(CURRENT[["x"]])[:, 1]
    assert found.table["score"] == pytest.approx(np.sort(scores)[::-1][:20])
    assert (found.validation.rows.used, found.validation.misses) == (400, ())
    assert not hasattr(pickle.loads(pickle.dumps(report)), "model")


def test_new_rows_are_read_as_the_training_rows_were(tmp_path):
    wanted = howgood.apply(CURRENT, train=HISTORY, capacity=20, **TRAINING)
    other = CURRENT.assign(plan=CURRENT["plan"].str.upper(), extra=1).iloc[::-1, ::-1]
    other.to_csv(tmp_path / "new.csv", index=False, sep=";", decimal=",")
    for new in (tmp_path / "new.csv", pl.from_pandas(other)):
        found = howgood.apply(new, train=HISTORY, capacity=20, **TRAINING)
        assert found.table["id"] == wanted.table["id"]
        assert found.table["score"] == pytest.approx(wanted.table["score"])
    assert wanted.model.predict_proba(other)[:, 1].max() == pytest.approx(wanted.first[0].score)


def test_a_refitted_tree_is_not_taken_for_drift():
    options = TRAINING | {"model": DecisionTreeClassifier(max_depth=2), "features": "x"}
    new = customers(1000, 2).drop(columns="churn")
    found = [howgood.apply(x, train=HISTORY, **options) for x in (new, new.assign(x=new["x"] + 1))]
    assert [each.checks["score-drift"].status for each in found] == ["passed", "failed"]


def test_one_table_may_hold_both(tmp_path):
    both, path = pd.concat([HISTORY, CURRENT]), tmp_path / "calls.csv"
    with pytest.raises(howgood.InputError, match="howgood apply"):
        howgood.validate(both, capacity=20, flagged=path, **TRAINING)
    found = howgood.apply(both, train=both, capacity=20, **TRAINING)
    assert (found.rows.used, found.rows.left_out_by_cause) == (150, {"a truth already": 400})
    assert found.table == howgood.apply(CURRENT, train=HISTORY, capacity=20, **TRAINING).table
    one_gap = HISTORY.assign(churn=HISTORY["churn"].mask(HISTORY["id"] == 7))
    howgood.validate(one_gap, capacity=20, flagged=path, **TRAINING)
    assert path.exists()


def test_a_leak_makes_the_list_untrustworthy():
    leaky = HISTORY.assign(closed=HISTORY["churn"] * 5 + 0.01 * HISTORY["x"])
    found = howgood.apply(CURRENT.assign(closed=np.nan), train=leaky, capacity=20, **TRAINING)
    assert found.checks["target-leak"].voids
    assert found.expected["precision"].value is None
    assert found.to_text().startswith("Untrustworthy")
    assert "'closed' is empty in 100%" in " ".join(found.source.notes)


REFERENCE = {"reference": howgood.evaluate(PAST)}
TRAIN = TRAINING | {"train": HISTORY}


@pytest.mark.parametrize(
    ("rows", "options", "words"),
    [
        (NEW, {}, "one of --reference and --train"),
        (NEW, REFERENCE | {"train": HISTORY}, "not both"),
        (NEW, REFERENCE | {"min_recall": 0.8}, "for --train"),
        (NEW, REFERENCE | {"keep": "idd"}, "Did you mean 'id'"),
        (NEW, REFERENCE | {"require": "roc_auc>0.7"}, "Without a truth"),
        (NEW, {"reference": howgood.evaluate(amount_rows(50))}, "regression task"),
        (NEW, {"reference": howgood.evaluate(PAST, score=PAST["score"] * 9)}, "no cut"),
        ({"score": ["0.4", "high"]}, REFERENCE, "'high'"),
        ({"score": [np.nan]}, REFERENCE, "No row can be used"),
        (CURRENT, REFERENCE, "pass --train"),
        (CURRENT.drop(columns="x"), TRAIN, "lack 'x'"),
        (CURRENT.assign(x="high"), TRAIN, "should hold numbers"),
        (CURRENT.assign(since=5), TRAIN, "held dates in training"),
        (CURRENT, TRAIN | {"truth": "x"}, "regression task"),
    ],
)
def test_refusals(rows, options, words):
    with pytest.raises(howgood.InputError, match=words):
        howgood.apply(rows, **options)

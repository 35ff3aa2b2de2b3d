"""Several models, and a truth from another table."""

import numpy as np
import pandas as pd

WIDE = "truth,a,b,la,lb\n1,0.9,0.8,1,1\n0,0.2,,0,1\n0,0.3,0.4,1,0\n"


def scores(got):
    return {model.name: got.rows[model.score].tolist() for model in got.setup.models}


def test_each_column_is_a_model(read, refused):
    got = read(WIDE, score=["A", "new=b"], several_models=True)
    assert scores(got) == {"a": [0.9, 0.3], "new": [0.8, 0.4]}
    assert got.unscored["row"].tolist() == [1]
    paired = read(WIDE, score=["a", "b"], prediction=["la", "lb"], several_models=True)
    assert [paired.rows[m.prediction].tolist() for m in paired.setup.models] == [[1, 1], [1, 0]]
    refused(["two or more"], WIDE, score=["a"], several_models=True)
    refused(["Two models are named 'a'"], WIDE, score=["a", "a"], several_models=True)


def test_models_from_a_mapping(read):
    proba = np.eye(3)
    models = {"old": proba, "new": {2: proba[0], 1: proba[1], 0: proba[2]}}
    got = read(truth=[0, 1, 2], score=models, several_models=True)
    old, new = ([got.rows[key].tolist() for key in m.class_scores] for m in got.setup.models)
    assert (old, new) == (proba.tolist(), proba[::-1].tolist())


def test_each_file_is_a_model(read, refused, save):
    old = save("id,truth,score,w\n1,1,0.9,1\n2,0,0.2,2\n3,1,0.5,3\n", "old.csv")
    new = save("proba;ID;truth;w\n0,1;2;0,0;2\n0,7;4;1;4\n0,8;1;1;1\n", "new.v2.csv")
    got = read([old, new], id="id", weight="w", several_models=True)
    assert scores(got) == {"old": [0.9, 0.2], "new.v2": [0.8, 0.1]}
    assert (got.unscored["id"].to_pylist(), got.unscored["weight"].tolist()) == (["3", "4"], [3, 4])
    other = save("id,truth,score\n2,1,0.1\n1,1,0.8\n", "other.csv")
    words = ["truths differ", "id '2'", "line 3 of", "line 2 of"]
    refused(words, [old, other], id="id", several_models=True)
    refused(["--id"], [old, new], several_models=True)
    bad = save("id,score\n2,0.1\n1,oops\n", "bad.csv")
    refused(["'oops' at line 3 of", "bad.csv"], [old, bad], id="id", several_models=True)


def test_truth_file(read, plain, save):
    truths = save("id,churn\n3.0,no\n1.0,yes\n9.0,yes\n")
    text = "id,score\n1,0.9\n2,0.5\n3,0.1\n"
    for data in (text, pd.DataFrame({"id": [1, 2, 3], "score": [0.9, 0.5, 0.1]})):
        got = read(data, truth="churn", id="id", truth_file=truths)
        assert (plain(got)["truth"], plain(got)["score"]) == ([True, False], [0.9, 0.1])
        assert got.setup.left_out == {"no truth": 1, "no prediction": 1}
        assert got.unscored["id"].to_pylist() == ["9"]
        assert "of 4 ids" in got.setup.source.notes[0]


def test_the_truth_file_overrules_a_stale_truth(read, plain, save):
    got = read("id,truth,score\na,0,0.9\n", id="id", truth_file=save("id,label\na,1\n"))
    assert plain(got)["truth"] == [True]


def test_bad_joins(refused, save):
    text = "id,score,g\na,0.9,x\nb,0.5,y\n"
    for words, truths in [
        (["duplicate id 'a'", "line 2 of", "line 4 of"], "id,truth\na,1\nb,0\na,1\n"),
        (["no id at line 3"], "id,truth\na,1\n,0\n"),
        (["share no id"], "id,truth\nA1,1\n"),
        (["no column 'id'"], "key,truth\na,1\n"),
        (["--truth"], "id,other\na,1\n"),
        (["missing", "line 3 of", "whose id is not in"], "id,truth\na,1\nc,0\n"),
    ]:
        refused(words, text, id="id", group="g", truth_file=save(truths))
    refused(["--id"], text, truth_file=save("id,truth\na,1\n"))

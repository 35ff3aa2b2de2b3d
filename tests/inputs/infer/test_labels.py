"""Finding columns, inferring the task, and matching labels and class scores."""

import numpy as np
import pandas as pd
import pytest


def table(truth, prediction):
    pairs = zip(truth.split(","), prediction.split(","), strict=True)
    return "truth,pred\n" + "".join(f"{t},{p}\n" for t, p in pairs)


@pytest.mark.usefixtures("any_blocks")
@pytest.mark.parametrize(
    ("truth", "prediction", "options", "task", "classes", "codes"),
    [
        ("1,0,1", "1.0,False,TRUE", {}, "binary", ("0", "1"), [1, 0, 1]),
        ("-1,1", "1,1", {}, "binary", ("-1", "1"), [1, 1]),
        ("No,No", "no, NO", {}, "binary", ("No", "Yes"), [0, 0]),
        ("0,0", "1,1", {}, "binary", ("0", "1"), [1, 1]),
        ("yes,no", "0,1", {}, "binary", ("no", "yes"), [0, 1]),
        ("0,1", "-1,1", {"task": "binary"}, "binary", ("0", "1"), [0, 1]),
        ("0,1", "0,0", {"positive": 0}, "binary", ("1", "0"), [1, 1]),
        ("1,2", "2,2", {"positive": "2.0"}, "binary", ("1", "2"), [1, 1]),
        ("é,b", "E\u0301,b", {"positive": "É"}, "binary", ("b", "é"), [1, 0]),
        ("é,b", "é,b", {"positive": "\udcc3\udca9"}, "binary", ("b", "é"), [1, 0]),
        ("x,x", "x,x", {"positive": "x"}, "binary", ("not x", "x"), [1, 1]),
        ("1,0,NA", "1,NA,0", {}, "binary", ("0", "1"), [1]),
        ("10,9,2,2", "2,9,10,2", {}, "multiclass", ("2", "9", "10"), [0, 1, 2, 0]),
        ("07,7,misc", "7,07,misc", {}, "multiclass", ("07", "7", "misc"), [1, 0, 2]),
        ("a,b,None", "a,c,None", {}, "multiclass", ("a", "b", "c", "None"), [0, 2, 3]),
        ("a,b,NA", "a,b,NA", {"missing": ("",)}, "multiclass", ("a", "b", "NA"), [0, 1, 2]),
        ("a,b,c,", "a,b,,z", {}, "multiclass", ("a", "b", "c"), [0, 1]),
        ("0.5,1", "1,0.5", {"task": "multiclass"}, "multiclass", ("0.5", "1"), [1, 0]),
        ("10,20,30", "11,20,31", {}, "regression", (), [11, 20, 31]),
        ("1,2,3", "1,2,2.5", {}, "regression", (), [1, 2, 2.5]),
        ("0,1", "0.2,0.7", {"task": "regression"}, "regression", (), [0.2, 0.7]),
    ],
)
def test_tasks_and_classes(truth, prediction, options, task, classes, codes, read, plain):
    got = read(table(truth, prediction), **options)
    assert (got.setup.task, got.setup.classes, plain(got)["prediction"]) == (task, classes, codes)


@pytest.mark.usefixtures("any_blocks")
@pytest.mark.parametrize(
    ("truth", "prediction", "options", "words"),
    [
        ("1,2", "1,2", {}, ["--positive"]),
        ("ok,fraud", "ok,ok", {"positive": "frad"}, ["Did you mean 'fraud'"]),
        ("ok,ok", "ok,ok", {"positive": "fraud"}, ["not in column"]),
        ("cat,dog", "0,1", {}, ["share no label"]),
        ("0,1", "-1,1", {}, ["--task binary"]),
        ("1,2,1", "0,1,1", {}, ["--task"]),
        ("0,1,1", "12,80,1", {}, ["--score", "--task"]),
        ("3,15,27,40,52", "3,15,28,40,51", {}, ["--task"]),
        ("0,0", "3.5,-1.5", {}, ["--task"]),
        ("a,b,a", "a,b,bb", {"positive": "a"}, ["'bb' at line 4"]),
        ("yes,no,NA", "yes,no,no", {}, ["'NA' at line 4", "--missing"]),
        ("10,20,tbd", "11,21,31", {}, ["'tbd' at line 4"]),
        ("1,0,?,1", "1,0,1,1", {}, ["'?' at line 4", "--task"]),
        ("1,0,1", "0.2,0.7,oops", {}, ["'oops' at line 4"]),
        ("a,b,#REF!", "a,b,a", {}, ["spreadsheet error", "line 4"]),
        ("1.5,2", "1,inf", {}, ["finite", "line 3"]),
        ("1,0", ",", {}, ["No row can be used", "'pred'"]),
        ("1,0", "1,0", {"task": "regresion"}, ["Did you mean 'regression'"]),
        ("1,0", "1,0", {"task": "regression", "positive": 1}, ["no positive class"]),
        ("1,0", "1,0", {"truth": "truht"}, ["Did you mean 'truth'"]),
    ],
)
def test_unclear_labels(truth, prediction, options, words, refused):
    refused(words, table(truth, prediction), **options)


def test_long_codes_stay_apart(read):
    codes = ",".join(str(2**62 + i) for i in range(3))
    assert len(read(table(codes, codes)).setup.classes) == 3


def test_row_order_changes_no_name(read):
    rows = ["Cat,cat", "cat,dog", "DOG,eel", "Dog,Eel", "cat,cat"]
    for ordered in (rows, rows[::-1]):
        assert read("\n".join(["truth,pred", *ordered])).setup.classes == ("cat", "DOG", "Eel")


def test_usual_names(read, refused):
    text = "Y True,y_pred,proba,weight\n1,1,0.9,5\n0,1,0.6,1\n"
    assert list(read(text).setup.source.columns.values()) == ["Y True", "y_pred", "proba"]
    assert read(text, score="proba").setup.models[0].prediction is None
    refused(["'label' and 'target'", "--truth"], "label,target,score\n1,1,0.5\n")
    refused(["--truth", "'a' and 'score'"], "a,score\n1,0.5\n")
    refused(["--prediction or --score"], "truth,a\n1,0.5\n")
    refused(["howgood compare"], text, score=["proba", "weight"])


def test_a_found_score_gives_way(read, refused):
    text = "truth,pred,score\na,a,0.9\nb,c,\nc,c,0.5\n"
    got = read(text).setup
    assert (got.task, got.rows_used, got.models[0].score) == ("multiclass", 3, None)
    assert "not used" in got.source.notes[0]
    refused(["LABEL=COLUMN"], text, prediction="pred", score="score")
    assert read("truth,pred,score\n1,1,\n0,1,\n").setup.rows_used == 2
    assert read("truth,pred,score\n1.5,1,high\n2,3,low\n").setup.task == "regression"


def test_limits_on_classes_and_segments(read, refused):
    names = [f"c{i}" for i in range(5000)]
    for labels in (names[:1000], np.arange(1000)):
        assert len(read(truth=labels, prediction=labels).setup.classes) == 1000
    refused(["more than 2,000", "id"], truth=names, prediction=names)
    refused(["more than 2,000"], truth=np.arange(5000), score=np.full(5000, 0.5))
    refused(["--task"], truth=np.arange(5000), prediction=np.arange(5000))
    ages = np.arange(300) % 60
    refused(["--task"], truth=ages, prediction=np.roll(ages, 1))
    refused(["more than 1,000"], truth=[0, 1] * 600, score=[0.5] * 1200, by=names[:1200])


def class_scores(got):
    model = got.setup.models[0]
    return [got.rows[key].tolist() if key else None for key in model.class_scores]


@pytest.mark.parametrize("prefix", ["", "score_", "prob_", ".pred_"])
def test_class_scores_are_matched_by_name(prefix, read):
    header = ",".join(prefix + name for name in ("eel", "Cat", "big_dog"))
    got = read(f"truth,age,{header}\ncat,,.1,.7,.2\nbig dog,x,.33,.33,.33\neel,3,1,0,0\n")
    assert got.setup.classes == ("big dog", "cat", "eel")
    assert class_scores(got) == [[0.2, 0.33, 0], [0.7, 0.33, 0], [0.1, 0.33, 1]]
    assert got.setup.models[0].probabilities


def test_scores_may_know_other_classes_than_the_truth(read):
    assert read("truth,a,b,c\na,.5,.3,.2\nb,.1,.2,.7\n").setup.classes == ("a", "b", "c")
    got = read("truth,a,b,rate\na,.7,.3,.2\nb,.1,.9,.7\n", positive="b")
    assert got.rows[got.setup.models[0].score].tolist() == [0.3, 0.9]
    unseen = read(truth=["a", "b", "c"], score={"a": [0.5] * 3, "b": [0.5] * 3})
    assert class_scores(unseen)[2] is None


def test_given_class_scores(read, refused):
    truth, proba = ["b", "a", "c"], np.array([[0.2, 0.7, 0.1], [0.6, 0.3, 0.1], [0.1, 0.1, 0.8]])
    frame = pd.DataFrame(proba[:, ::-1], columns=["c", "b", "a"])
    for got in (
        read(truth=truth, score=frame),
        read(truth=truth, score=frame.add_prefix("prob_")),
        read(truth=truth, score=dict(zip("abc", proba.T, strict=True))),
        read(truth=[1, 0, 1], score=proba),
        read(frame.assign(truth=truth), score=["c=c", "A=a", "b=b"]),
    ):
        assert class_scores(got) == proba.T.tolist()
    assert not read(truth=[1, 0, 2], score=proba * 0.9).setup.models[0].probabilities
    for labels in (truth, [1, 2, 3]):
        refused(["dict(zip(model.classes_, proba.T))"], truth=labels, score=proba)
    refused(["none for 'c'", "'cc'"], truth=truth, score=frame.rename(columns={"c": "cc"}))
    refused(["never flipped"], "truth,prob_no\nyes,0.2\nno,0.9\n")


def test_two_class_scores_give_the_positive_one(read, plain):
    proba = [[0.2, 0.8], [0.6, 0.4]]
    assert plain(read(truth=[True, False], score=proba))["score"] == [0.8, 0.4]
    assert plain(read(truth=[1, 0], score=proba, positive=0))["score"] == [0.2, 0.6]
    assert plain(read(truth=["a", "b"], prediction=[0.8, 0.4], positive="a"))["score"] == [0.8, 0.4]

import numpy as np
import pytest
from support import SAMPLES, assert_same, class_rows, differences

import howgood
from howgood.data.rows import Model
from howgood.inputs import Request
from howgood.validation.study import read_study

LABELS, SCORES = Model(name="rule", prediction="baseline"), Model(name="rule", score="baseline")
PROBABILITIES = Model(name="rule", score="baseline", probabilities=True)


def table(truth, prediction, rule):
    rows = zip(*(column.split(",") for column in (truth, prediction, rule)), strict=True)
    return "truth,prediction,rule\n" + "".join(",".join(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("columns", "options", "model", "values"),
    [
        (("1.5,2,3", "1,2,4", "$1,$2,$2"), {}, LABELS, [1, 2, 2]),
        (("1,0,1", "0.9,0.2,0.4", "1.0,1,0"), {}, LABELS, [1, 1, 0]),
        (("1,0,1", "1,0,0", "True,True,False"), {"positive": 0}, LABELS, [0, 0, 1]),
        (("1,0,1", "1,0,0", "Yes,no,no"), {}, LABELS, [1, 0, 0]),
        (("no,yes,no", "no,yes,yes", "0,0,0"), {}, LABELS, [0, 0, 0]),
        (("1,0,1", "1,0,0", "-1,1,1"), {"task": "binary"}, LABELS, [0, 1, 1]),
        (("a,b,a", "a,b,b", " A,NA,b"), {"positive": "a"}, LABELS, [1, 0]),
        (("1,0,1", "1,0,0", "0.5,1,0"), {}, PROBABILITIES, [0.5, 1, 0]),
        (("1,0,1", "1,0,0", "3,0,1"), {}, SCORES, [3, 0, 1]),
        (("1,0,1", "1,0,0", "inf,-0.5,1"), {}, SCORES, [np.inf, -0.5, 1]),
        (("a,b,c", "a,b,b", "C,a,a"), {}, LABELS, [2, 0, 0]),
        (("1,2,3", "1,2,2", "3.0,0,1"), {}, LABELS, [2, 3, 0]),
    ],
)
def test_it_is_read_like_a_models_output(read, any_blocks, columns, options, model, values):
    found = read(table(*columns), baseline="rule", **options)
    assert found.setup.baseline == model
    assert found.rows["baseline"].tolist() == values
    assert found.rows["baseline"].dtype == (found.rows["truth"].dtype if model is LABELS else float)
    assert found.setup.task == read(table(*columns), **options).setup.task
    assert found.setup.source.columns["baseline"] == "rule"


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        (("1.5,2,3", "1,2,4", "1,soon,2"), ["'rule'", "'soon' at line 3"]),
        (("1.5,2,3", "1,2,4", "1,inf,2"), ["finite", "line 3"]),
        (("1.5,2,3", "1,2,", ",,2"), ["no value"]),
        (("no,yes,no", "no,yes,yes", "no,yes,maybe"), ["'maybe' at line 4", "not a class"]),
        (("1,0,1", "1,0,0", "0.2,?,1"), ["'?' at line 3"]),
        (("1,0,1", "1,0,0", "-1,1,1"), ["--task binary"]),
        (("a,b,c", "a,b,b", "0,1,2"), ["shares no label"]),
        (("a,b,c", "a,b,b", "a,NA,b"), ["--missing"]),
        (("1,2,3", "1,2,2", "1,2.5,3"), ["2.5 at line 3", "holds labels"]),
    ],
)
def test_what_cannot_be_a_baseline(refused, columns, words):
    refused(words, table(*columns), baseline="rule")


def test_it_has_a_column_of_its_own(read, refused):
    text = "truth,pred,score,zone\n1,0,0.9,a\n0,0,0.1,a\n1,1,0.3,b\n0,1,0.3,b\n"
    setup = read(text, baseline="pred", by="auto").setup
    columns = {"truth": "truth", "baseline": "pred", "score": "score", "by": "zone"}
    assert setup.source.columns == columns
    refused(["--baseline"], text, baseline="truth")
    refused(["both --baseline and --truth"], text, baseline="truth", truth="truth")
    refused(["both --baseline and --score"], text, baseline="score", score="score")


def test_rows_that_lack_only_the_baseline_are_left_out(read, any_blocks):
    text = "truth,pred,rule,n\n1.5,1,,2\n2,,,3\n3,,junk,1\n,1,,1\n4,5,6,1\n5,5,7,4\n"
    found = read(text, baseline="rule", count="n")
    assert found.setup.left_out == {"no truth": 1, "no prediction": 4, "no baseline": 2}
    assert (found.setup.rows_used, found.rows["row"].tolist()) == (5, [4, 5])
    assert found.unscored["truth"].tolist() == [2, 3]
    assert "only the baseline 'rule' is missing" in found.setup.source.notes[0]


def test_rows_left_out_for_it_still_settle_the_task(read):
    assert read(table("1,0,1", "0.5,0,1", ",1,1"), baseline="rule").setup.models[0].score


def values(report):
    return {name: [each.value, each.low, each.high] for name, each in report.metrics.items()}


@pytest.mark.parametrize("task", SAMPLES)
def test_the_models_figures_are_those_of_the_rows_that_are_kept(task):
    columns = SAMPLES[task](200)
    report = howgood.evaluate(columns, baseline=[None, *columns["truth"][:-1].tolist()])
    assert values(report) == values(howgood.evaluate({k: v[1:] for k, v in columns.items()}))
    assert report.rows.left_out_by_cause == {"no baseline": 1}
    assert (report.unscored, report.options["baseline"]) == (None, "<list>")


@pytest.mark.parametrize("sides", [{}, {"group": np.arange(200) // 4, "weight": np.arange(1, 201)}])
def test_a_label_that_only_the_baseline_has_moves_no_figure(sides):
    columns = class_rows(200)
    rule = np.where(np.arange(200) % 3, "c1", "another")
    report = howgood.evaluate(columns, baseline=rule, **sides)
    assert not [*differences(values(report), values(howgood.evaluate(columns, **sides)), 1e-12)]
    assert "Only the baseline 'baseline' predicts 'another'" in str(report)


def test_in_a_join_it_is_in_any_table_and_copies_must_agree(read, refused, save):
    bare, ruled = save("id,score\n2,0.1\n1,0.8\n"), save("id,score,pred\n2,0.2,1\n1,0.7,0\n")
    truths = save("id,truth\n1,1\n2,0\n")
    same, other = (save(f"id,truth,pred\n1,1,0\n2,0,{value}\n") for value in ("1.0", "0"))
    for data, truth_file in [(bare, same), (ruled, truths), (ruled, same), ([bare, ruled], truths)]:
        several = isinstance(data, list)
        found = read(data, truth_file=truth_file, id="id", baseline="pred", several_models=several)
        assert found.rows["baseline"].tolist() == [True, False]
        assert not any(model.prediction for model in found.setup.models)
    assert found.setup.source.column_files["baseline"] == (str(ruled),)
    refused(["baselines differ", "id '2'"], ruled, truth_file=other, id="id", baseline="pred")
    refused(["--baseline"], bare, truth_file=same, id="id", baseline="truth")
    refused(["--baseline"], bare, truth_file=same, id="id", baseline="score", score="score")


def test_a_model_may_still_be_named_baseline():
    columns = SAMPLES["binary"](300)
    options = {"score": {"baseline": "other", "new": "score"}, "require": "roc_auc>baseline"}
    both = howgood.compare(columns, baseline=np.arange(300) % 2, **options)
    assert_same(both, howgood.compare(columns, **options), but=["models", "verdict"])


def test_a_study_holds_it_apart_from_the_features():
    data = {"x": [1, 2, 3, 4], "rule": [None, "b", "c", "a"], "truth": ["a", "a", "b", "c"]}
    study = read_study(data, None, Request(baseline="rule"), None, None)
    assert [each.name for each in (*study.features, *study.others)] == ["x"]
    assert (study.setup.baseline, study.rows["baseline"].tolist()) == (LABELS, [1, 2, 0])
    with pytest.raises(howgood.InputError, match="cannot be a feature"):
        read_study(data, None, Request(baseline="rule"), "x,rule", None)
    with pytest.raises(howgood.InputError, match="'z' at position 1"):
        read_study(data, None, Request(baseline=["a", "z", "b", "c"]), None, None)

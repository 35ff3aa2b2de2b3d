import numpy as np
import pandas as pd
import pytest
from support import UNORDERED, assert_same

import howgood
from howgood.inputs import Request
from howgood.validation.study import read_study

PEOPLE = np.arange(120) % 40
NOTE = "Ids repeat in column 'who', so --id acts as --group"


def groups_of(ids, **options):
    truth = np.arange(len(ids)) + 0.5
    return howgood.evaluate(truth=truth, prediction=truth + 1, id=ids, **options).rows.groups


@pytest.mark.parametrize(
    ("ids", "groups"),
    [
        ([1, 2, 3], None),
        ([3, 1, 2], None),
        ([3, 1, 3], 2),
        ([-1, 2**62, -1], 2),
        ([1.0, np.nan, np.nan], None),
        ([1.0, 1.0, np.nan, np.nan], 3),
        (["a", "", "", "NA", "NA", None], None),
        (["a", " a", "", "NA", "NA"], 4),
        (["aB", "Ab", "ab"], None),
        (["07", "7", "007"], None),
        (["12.0", "x", "12"], 2),
        (["short", "a much longer one", "short"], 2),
        (["the same start 1 and the same end", "the same start 2 and the same end"], None),
        (pd.Categorical(["a", "b", "a"]), 2),
        (pd.to_datetime(["2024-01-01", "2024-01-02", "2024-01-01"]), 2),
    ],
)
def test_which_ids_repeat(ids, groups, any_blocks):
    assert groups_of(ids) == groups


def test_missing_says_which_ids_are_missing():
    assert groups_of([-9, -9, 1], missing="-9") is None
    assert groups_of([-9, -9, 1, 1], missing="-9") == 3
    assert groups_of(["NA", "NA", "EU"], missing="") == 2


@pytest.mark.parametrize("task", UNORDERED)
@pytest.mark.parametrize("who", [PEOPLE, np.char.add("P", PEOPLE.astype(str))], ids=["int", "text"])
def test_the_report_is_that_of_group(task, who):
    frame = pd.DataFrame(UNORDERED[task](120)).assign(who=who, n=1 + PEOPLE % 3)
    frame.iloc[:4, 1] = np.nan
    options = {"id": "who", "count": "n"} | ({"maximize": "f1"} if task == "binary" else {})
    report = howgood.evaluate(frame, **options)
    assert_same(report, howgood.evaluate(frame, group="who", **options))
    assert (report.rows.groups, report.source.columns["group"]) == (40, "who")
    assert NOTE in report.source.notes[-1]


def test_group_wins_and_counts_or_left_out_rows_are_no_repeats(read):
    assert groups_of([1, 1, 2, 2], group=[1, 2, 3, 3]) == 3
    assert groups_of([1, 2, 3], count=[5, 1, 2]) is None
    assert groups_of([1, 1, 3], weight=[0, 1, 2]) is None
    found = read("id,truth,score\n1,1,0.9\n1,,0.2\n2,0,0.3\n2,1,\n2,0,\n", id="id")
    assert (found.groups, found.setup.source.notes) == (None, ())


def test_an_id_in_two_files(save):
    files = [save("id,truth,score\n1,1,0.9\n2,0,0.3\n3,0,0.1\n")]
    files += [save("id,truth,score\n3,1,0.8\n4,0,0.2\n5,1,0.6\n")]
    assert howgood.evaluate(files, id="id").rows.groups == 5


def people():
    rng = np.random.default_rng(0)
    return pd.DataFrame({"x": rng.normal(size=120), "truth": PEOPLE % 2, "who": PEOPLE * 1.0})


def test_split_keeps_an_id_on_one_side():
    frame = people()
    sides = howgood.split(frame, id="who")
    assert sides[1].equals(howgood.split(frame, id="who", group="who")[1])
    assert NOTE in sides.summary.notes[-1]
    frame.loc[PEOPLE < 10, "who"] = np.nan
    for given in ("who", frame["who"]):
        train, test = sides = howgood.split(frame, id=given)
        assert sum(side.groups for side in sides.summary.sides.values()) == 60
        assert not {*train["who"].dropna()} & {*test["who"].dropna()}
    with pytest.raises(howgood.InputError, match=NOTE):
        howgood.split(frame.assign(who=1), id="who")


def test_validate_keeps_an_id_in_one_fold(tmp_path):
    frame = people()
    frame.loc[PEOPLE < 10, "who"] = np.nan
    report = howgood.validate(frame, id="who", folds=2, predictions=tmp_path / "held.csv")
    assert (report.rows.groups, report.checks["group-leak"].status) == (60, "passed")
    assert "each 'who' on one side" in report.validation.scheme
    folds = pd.read_csv(tmp_path / "held.csv").groupby("group")["fold"].nunique()
    assert folds.tolist() == [1] * 60
    with pytest.raises(howgood.InputError, match=NOTE):
        howgood.validate(frame.assign(who=PEOPLE % 3), id="who")


def test_two_tables_may_each_number_their_own_rows():
    frame = people()
    assert "group" not in read_study(frame[:40], frame[40:80], Request(id="who"), None, None).rows
    assert "group" in read_study(frame[:40], frame[40:], Request(id="who"), None, None).rows

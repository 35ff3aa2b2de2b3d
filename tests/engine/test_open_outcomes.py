"""`missing-rows` on rows without a truth."""

import numpy as np
import pandas as pd
import pytest
from support import amount_rows, binary_rows, class_rows

import howgood
from howgood.inputs import Request, load

ROWS = 600
AT_RANDOM = np.arange(ROWS) % 4 == 0


def opened(columns, where):
    frame = pd.DataFrame(columns)
    return frame.assign(truth=frame["truth"].mask(where))


def check(frame, **options):
    return howgood.evaluate(frame, **options).checks["missing-rows"]


def kinds():
    two, many, amounts = binary_rows(ROWS), class_rows(ROWS), amount_rows(ROWS)
    flags = {"truth": two["truth"], "prediction": np.where(two["score"] > 0.3, "yes", "no")}
    top = np.array([many[f"c{k}"] for k in range(4)]).argmax(axis=0)
    named = {"truth": many["truth"], "prediction": np.char.add("c", top.astype(str))}
    return {
        "scores": (two, two["score"] > 0.4, "a score in a high range"),
        "middling scores": (two, abs(two["score"] - 0.25) < 0.1, "a score in a"),
        "flags": (flags, two["score"] > 0.3, "100% are predicted as '1'"),
        "classes": (named, top == 3, "100% are predicted as 'c3'"),
        "class scores": (many, top == 3, "100% are predicted as 'c3'"),
        "amounts": (amounts, amounts["prediction"] < 48, "a prediction in a low range"),
    }


@pytest.mark.parametrize(("columns", "where", "words"), kinds().values(), ids=kinds())
def test_it_fails_only_where_the_open_rows_differ(columns, where, words):
    report = howgood.evaluate(opened(columns, where & (np.arange(ROWS) % 3 > 0)))
    found = report.checks["missing-rows"]
    assert (found.status, words in found.finding) == ("failed", True)
    assert found.finding in report.verdict.text
    honest = check(opened(columns, AT_RANDOM))
    assert (honest.status, "150 rows (25%) had no truth" in honest.message) == ("passed", True)


def test_it_needs_a_tenth_of_the_rows():
    columns = binary_rows(ROWS)
    rank = columns["score"].argsort().argsort()
    assert check(opened(columns, rank < 60)).status == "failed"
    assert "under a tenth are not compared" in check(opened(columns, rank < 59)).message
    assert load(opened(columns, rank < 59), Request()).unlabelled is None
    assert check(opened(columns, rank < 59), weight=1.0 * (rank < 590)).status == "failed"
    assert check(opened(columns, rank < 59), count=1 + (rank < 59)).status == "failed"


def test_a_small_gap_is_no_alarm_however_clear():
    cells = {"truth": [1, 0, None, None], "prediction": [1, 0, 1, 0]}
    assert check(cells, count=[5e6, 5e6, 5.5e6, 4.5e6]).status == "passed"
    assert check(cells, count=[5, 5, 7, 3]).status == "passed"
    assert (
        "70% are predicted as '1', against 50%" in check(cells, count=[500, 500, 700, 300]).finding
    )


def test_counts_are_repeats_and_weights_have_no_scale():
    columns = binary_rows(ROWS, decimals=1)
    frame = opened(columns, (columns["score"] > 0.3) & ~AT_RANDOM)
    counts = 1 + np.arange(ROWS) % 3
    assert check(frame, count=counts) == check(frame.loc[frame.index.repeat(counts)][::-1])
    assert check(frame, weight=counts) == check(frame, weight=counts * 1e-200)


@pytest.mark.parametrize("role", ["group", "id", "group, where there is a truth"])
def test_a_few_groups_differ_by_chance(role):
    shop = np.arange(ROWS) // 50
    level = np.array([5, 8, 1, 2, 3, 4, 6, 7, 9, 10, 11, 0])[shop] + np.arange(ROWS) % 50 / 99
    frame = opened({"truth": level + 0.1, "prediction": level}, shop < 2)
    assert check(frame).status == "failed"
    given = {role: shop} if role.isalpha() else {"group": np.where(shop < 2, np.nan, shop)}
    assert check(frame, **given).status == "passed"


def test_weights_that_undo_how_rows_were_picked_for_a_truth():
    columns = binary_rows(6000)
    step = np.where(columns["score"] > 0.5, 4, 20)
    frame = opened(columns, np.arange(6000) % step > 0)
    assert check(frame).status == "failed"
    assert check(frame, weight=np.where(frame["truth"].isna(), np.nan, step)).status == "passed"


def test_a_class_that_is_predicted_only_for_open_rows():
    cells = {"truth": ["yes", "no", None], "prediction": [0, 0, 1]}
    assert "100% are predicted as 'yes'" in check(cells, count=[50, 50, 50]).finding


@pytest.mark.parametrize("known", ["1.5,2\n2.5,2\n", "a,a\nb,c\nc,c\n", "1,1\n0,0\n"])
def test_junk_beside_no_truth_is_accepted(tmp_path, known):
    rows = "".join(f"{line},1,1,g,2024-01-01\n" for line in known.split())
    (path := tmp_path / "open.csv").write_text(
        f"truth,prediction,w,n,g,day\n{rows},?,,,,soon\n,inf,,,,\n,,,,,\n,#N/A,2,1,,\n"
    )
    found = check(path, weight="w", count="n", group="g", time="day")
    assert (found.status, "nor a usable prediction" in found.message) == ("not_checked", True)


def test_each_model_is_checked_on_the_open_rows_that_it_scored():
    columns = binary_rows(ROWS)
    where = columns["score"] > 0.5
    noise = np.random.default_rng(1).random(ROWS)
    frame = opened(columns | {"noise": noise, "idle": np.where(where, np.nan, noise)}, where)
    frame.loc[np.flatnonzero(where)[:5], "score"] = np.nan
    models = howgood.compare(frame, score=["score", "noise", "idle"]).models.values()
    found = [report.checks["missing-rows"] for report in models]
    assert [each.status for each in found] == ["failed", "passed", "not_checked"]
    assert f"among the {where.sum() - 5} with a prediction" in found[0].finding


def test_both_faults_are_told():
    columns = binary_rows(ROWS)
    frame = opened(columns, columns["score"] < 0.1)
    frame.loc[(frame["truth"] == 1) & AT_RANDOM, "score"] = np.nan
    found = check(frame)
    assert "no prediction" in found.finding
    assert "are not like the others" in found.message

"""Columns that could be misread, dropped or mistaken for a leak."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import howgood
from howgood import InputError

pytestmark = pytest.mark.usefixtures("one_thread")


@pytest.mark.parametrize(
    ("form", "word", "every"), [("${:.2f}", "$-", 400), ("{:.2f}", "?", 8), ("{:.2f}%", "tbc", 2)]
)
def test_words_among_amounts_are_refused(customers, tmp_path, form, word, every):
    table, path = customers(400), tmp_path / "t.csv"
    amounts = (100 + 10 * table.a).round(2).where(table.index % every != 1)
    typed = table.assign(a=amounts.map(form.format).where(amounts.notna(), word))
    typed.to_csv(path, index=False)
    with pytest.raises(InputError) as refusal:
        howgood.validate(path)
    assert all(part in str(refusal.value) for part in ("line 3", repr(word), "--missing"))
    expected = howgood.validate(table.assign(a=amounts)).metrics["roc_auc"].value
    found = howgood.validate(path, missing=word).metrics["roc_auc"].value
    assert found == pytest.approx(expected)
    assert any(repr(word) in note for note in howgood.validate(typed).notes)


def test_a_feature_that_the_test_table_lacks_is_refused(customers):
    table = customers(400)
    train, test = table[:300], table[300:].drop(columns="a")
    for options in ({}, {"features": "a,b"}):
        with pytest.raises(InputError, match=r"lacks 'a'.*--ignore or --features"):
            howgood.validate(test, train=train, **options)
    for options in ({"ignore": "a"}, {"features": "b,c,d"}):
        assert howgood.validate(test, train=train, **options).validation.features == tuple("bcd")


@pytest.fixture
def colours(customers):
    table = customers(400)
    table = table.assign(a=np.where(table.a > 0, "red", "blue"))
    return table[:300], table[300:]


def unseen(report):
    return [note for note in report.notes if "never seen" in note]


@pytest.mark.parametrize("model", ["linear", "trees"])
def test_case_and_spaces_make_no_new_category(colours, model):
    train, test = colours
    expected = howgood.validate(test, train=train, model=model)
    found = howgood.validate(test.assign(a=" " + test.a.str.upper()), train=train, model=model)
    assert found.metrics["roc_auc"].value == expected.metrics["roc_auc"].value
    assert not unseen(found)


def test_values_that_training_never_saw_get_a_note(colours):
    train, test = colours
    (note,) = unseen(howgood.validate(test.assign(a=test.a.str[0]), train=train))
    assert "'a', 100%" in note
    # A user's own model gets the text as typed.
    encoder = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["a"]))
    own = make_pipeline(encoder, LogisticRegression())
    report = howgood.validate(test.assign(a=test.a.str.upper()), train=train, model=own)
    assert report.metrics["roc_auc"].value == 0.5
    assert unseen(report)


@pytest.mark.parametrize("seed", range(3))
def test_the_log_of_a_skewed_truth_is_a_giveaway(seed):
    log, noise = np.random.default_rng(seed).normal(size=(2, 400))
    table = {"log_y": log, "noise": noise, "truth": np.exp(1.4 * log)}
    check = howgood.validate(table, model="trees").checks["target-leak"]
    assert check.status == "failed"
    assert "'log_y'" in check.finding
    assert "on ranks is 1" in check.finding


def test_a_passed_target_leak_gives_the_strongest_figure():
    x = np.repeat([0, 1], 100)
    truth = np.where(np.arange(200) % 5, x, 1 - x)
    check = howgood.validate({"x": x, "truth": truth}).checks["target-leak"]
    assert check.status == "passed"
    assert "'x': its balanced accuracy is 0.8" in check.message


def with_effects(customers, name, values):
    table, rng = customers(400), np.random.default_rng(1)
    which = rng.permutation(400) % values
    truth = table.a + 2 * rng.normal(size=values)[which] + rng.normal(size=400)
    return table.assign(**{name: [f"s{i:02}" for i in which]}, truth=truth)


def test_a_useful_category_is_no_group_leak(customers):
    report = howgood.validate(with_effects(customers, "state", 40))
    assert (report.checks["group-leak"].status, report.verdict.level) == (
        "passed",
        "beats_baseline",
    )
    assert "'state'" in report.checks["group-leak"].message


@pytest.mark.parametrize(("name", "values"), [("state", 100), ("patient", 40)])
def test_few_rows_to_a_value_or_an_ids_name_is_still_a_leak(customers, name, values):
    assert howgood.validate(with_effects(customers, name, values)).checks["group-leak"].voids


def test_codes_whose_rows_are_alike_are_still_a_leak():
    rng, who = np.random.default_rng(0), np.repeat(np.arange(40), 10)
    table = pd.DataFrame(rng.normal(size=(40, 3))[who] + rng.normal(0, 0.05, (400, 3)))
    table.columns = list("abc")
    truth = rng.normal(size=40)[who] + rng.normal(0, 0.7, 400)
    report = howgood.validate(table.assign(w=[f"P{i}" for i in who], truth=truth))
    assert report.checks["group-leak"].voids


def test_a_date_of_birth_is_not_said_to_order_the_rows(customers):
    days = pd.to_timedelta(np.random.default_rng(0).integers(0, 9000, 300), "D")
    table = customers().assign(birth_date=pd.Timestamp("1960") + days)
    check = howgood.validate(table).checks["time-leak"]
    assert (check.status, check.voids) == ("passed", False)
    assert "does not follow the order of 'birth_date'" in check.message
    assert "If rows arrive in that order" in check.message


def test_a_new_category_does_not_take_after_one_odd_row():
    rng = np.random.default_rng(0)
    train = {"kind": ["odd", *"ab" * 50], "truth": [100, *rng.normal(size=100)]}
    test = {"kind": ["new"] * 20, "truth": rng.normal(size=20)}
    assert howgood.validate(test, train=train).metrics["mae"].value < 30


def test_advice_on_hard_labels_is_about_the_model(customers):
    check = howgood.validate(customers(), model=DecisionTreeClassifier()).checks["labels-as-scores"]
    assert check.status == "failed"
    assert "min_samples_leaf" in check.message
    assert "--" not in check.message


@pytest.mark.parametrize("as_file", [False, True])
def test_a_gap_on_dates_written_as_numbers_is_in_days(customers, tmp_path, as_file):
    data = customers(200).assign(
        t=pd.date_range("2020", periods=200).strftime("%Y%m%d").astype(int)
    )
    if as_file:
        data.to_csv(tmp_path / "t.csv", index=False)
        data = tmp_path / "t.csv"
    options = {"time": "t", "gap": 30, "test_size": 0.2}
    for run in (howgood.split, howgood.validate):
        with pytest.raises(InputError, match="--date-format '%Y%m%d'"):
            run(data, **options)
    assert howgood.split(data, date_format="%Y%m%d", **options).summary.rows["left_out"] == 30
    report = howgood.validate(data, date_format="%Y%m%d", **options)
    assert report.folds[0].train_rows == 130
    assert report.metrics["roc_auc"].value > 0.6

"""Trials, pass@K, judges and paired models."""

import json
import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import assert_same, trial_rows

import howgood
from howgood import InputError

pytestmark = pytest.mark.usefixtures("one_thread")
TRIALS = pd.DataFrame(trial_rows(60))


def test_one_result_for_each_example_has_wilsons_interval():
    report = howgood.evaluate(outcome=[1] * 33 + [0] * 17)
    found, wanted = report.metrics["mean"], stats.binomtest(33, 50).proportion_ci(method="wilson")
    assert (found.value, found.low, found.high) == pytest.approx((0.66, *wanted))
    assert (report.verdict.level, found.baseline) == ("measured", None)
    assert (
        "0.66 (likely 0.52 to 0.78). That is its pass rate on 50 examples." in report.verdict.text
    )


@pytest.mark.parametrize(
    ("fail", "passed", "options"),
    [
        ("FAIL", "Pass", {}),
        ("I", "C", {}),
        (False, True, {}),
        ("no", "yes", {}),
        ("bad", "good", {"positive": "good"}),
        (1, 2, {"positive": 2}),
    ],
)
def test_marks_in_words(fail, passed, options):
    found = howgood.evaluate(outcome=[passed, passed, fail, passed, None], **options)
    assert (found.metrics["mean"].value, found.rows.left_out) == (0.75, 1)


def test_each_example_counts_once():
    report = howgood.evaluate(outcome=[1, 1, 1, 0, 0], id=["a", "a", "a", "a", "A"])
    assert (report.metrics["mean"].value, report.rows.units) == (0.375, 2)
    assert [(x.id, x.value, x.trials) for x in report.outcomes.worst] == [
        ("A", 0, 1),
        ("a", 0.75, 4),
    ]


def test_trials_as_rows_counts_or_a_matrix_agree():
    rows = howgood.evaluate(TRIALS, outcome="new", id="name", also="pass@3")
    counts = TRIALS.groupby(["name", "new"]).size().rename("n").reset_index()
    assert_same(howgood.evaluate(counts, outcome="new", id="name", count="n", also="pass@3"), rows)
    matrix = TRIALS.new.to_numpy().reshape(-1, 5)
    assert_same(howgood.evaluate(outcome=matrix, id=TRIALS.name[::5], also="pass@3"), rows)


@pytest.mark.parametrize("tries", [1, 2, 5])
def test_pass_at_k_is_the_unbiased_estimate(tries):
    passes = TRIALS.groupby("name").new.sum().astype(int)
    wanted = np.mean([1 - math.comb(5 - c, tries) / math.comb(5, tries) for c in passes])
    report = howgood.evaluate(
        TRIALS, outcome="new", id="name", lead=f"pass@{tries}", baseline="10%"
    )
    found = report.metrics[f"pass@{tries}"]
    assert (found.value, report.outcomes.by_trials[f"pass@{tries}"].value) == pytest.approx(
        (wanted, wanted)
    )
    assert (found.baseline, report.metrics["mean"].baseline) == (0.1, None)


def test_pass_at_k_needs_as_many_trials():
    found = howgood.evaluate(TRIALS[2:], outcome="new", id="name", also="pass@4").metrics["pass@4"]
    assert (found.value, found.reason) == (None, "1 example has fewer than 4 trials")


def test_numbers_have_a_mean_and_a_warning_of_their_direction():
    marks = np.random.default_rng(0).normal(7, 2, 80)
    found = howgood.compare(outcome={"a": marks, "b": marks - 1 + np.resize([1, -1], 80)})
    assert found.pairs[0].metrics["mean"].value == pytest.approx(1)
    assert found.verdict.text.endswith("A higher outcome counts as better.")
    assert howgood.evaluate(outcome=[7] * 9).metrics["mean"].low is None


def test_a_column_as_the_baseline_is_the_only_one():
    text = howgood.evaluate(TRIALS, outcome="new", id="name", baseline="old").verdict.text
    assert text.startswith("The model beats your baseline 'old'")
    assert text.endswith("each counted once over its 5 trials.")


def test_a_usual_id_that_repeats_widens_the_interval_unasked():
    found = howgood.evaluate(TRIALS.rename(columns={"name": "task_id"}), outcome="new")
    wanted = howgood.evaluate(TRIALS, outcome="new", id="name").metrics["mean"]
    assert (found.rows.groups, found.metrics["mean"].low) == (60, pytest.approx(wanted.low))


def test_a_difference_of_rates_is_at_most_one():
    assert howgood.compare(outcome={"a": [1] * 3, "b": [0] * 3}).pairs[0].metrics["mean"].high == 1


def test_two_close_models_get_mcnemars_test_and_a_number_of_examples():
    a, b = np.array([(1, 1)] * 60 + [(0, 0)] * 20 + [(1, 0)] * 12 + [(0, 1)] * 8).T
    found = howgood.compare(outcome={"a": a, "b": b})
    apart = found.pairs[0].metrics["mean"]
    assert (apart.p_value, apart.winner) == (pytest.approx(stats.binomtest(8, 20).pvalue), None)
    assert (
        f"about {apart.rows_needed:,} examples would show it; there are 100" in found.verdict.text
    )
    assert 900 <= apart.rows_needed <= 1100  # 7.85 * 0.2 / 0.04 ** 2 is 981


def stacked(first, second):
    ids = [*first, *second]
    model = ["a"] * len(first) + ["b"] * len(second)
    return {
        "id": ids,
        "model": model,
        "ok": [int(m == "a" or i % 2) for i, m in zip(ids, model, strict=True)],
    }


def test_models_that_answered_different_examples_are_not_paired_silently():
    found = howgood.compare(stacked(range(100), range(50, 150)), outcome="ok", id="id")
    assert (found.rows.units, found.rows.left_out, found.verdict.winner) == (50, 100, None)
    assert "the missing outcomes of 100 examples could overturn that" in found.verdict.text
    with pytest.raises(InputError, match="'a' has ids like '0', and 'b' has ids like '50'"):
        howgood.compare(stacked(range(50), range(50, 99)), outcome="ok", id="id")


def test_two_models_are_not_taken_for_trials_of_one():
    with pytest.raises(InputError, match=r"'model' differs within the example '0'.*compare"):
        howgood.evaluate(stacked(range(9), range(9)), outcome="ok", id="id")


def test_trials_without_an_outcome_can_overturn_a_gate():
    rows = TRIALS.assign(new=TRIALS.new.where((TRIALS.new == 1) | (TRIALS.index % 5 == 0)))
    report = howgood.evaluate(rows, outcome="new", id="name", require="mean>=0.7")
    assert report.metrics["mean"].value == pytest.approx(rows.groupby("name").new.mean().mean())
    assert report.unscored.worst["mean"].value == pytest.approx(TRIALS.new.mean())
    assert report.requirements[0].status == "inconclusive"
    assert report.checks["missing-rows"].status == "failed"


def test_trying_until_a_pass_is_noticed():
    rows = TRIALS[TRIALS.groupby("name").new.cumsum() - TRIALS.new == 0]
    found = howgood.evaluate(rows, outcome="new", id="name").checks["uneven-trials"]
    assert found.finding == "Examples have from 1 to 5 trials, and those with more do worse."


def judged(rows=2000, checked=200):
    rng = np.random.default_rng(0)
    truth = rng.random(rows) < 0.6
    marks = 1.0 * np.where(truth, rng.random(rows) < 0.95, rng.random(rows) < 0.3)
    return pd.DataFrame(
        {"judge": marks, "truth": np.where(np.arange(rows) < checked, truth, np.nan)}
    )


def test_a_judge_is_corrected_by_the_checked_rows():
    rows = judged()
    report, known = howgood.evaluate(rows, outcome="judge", truth="truth"), rows.dropna()
    slope = np.cov(known.truth, known.judge, ddof=0)[0, 1] / rows.judge.var(ddof=0)
    found, judge = report.metrics["mean"], report.outcomes.judge
    wanted = known.truth.mean() + slope * (rows.judge.mean() - known.judge.mean())
    assert found.value == pytest.approx(wanted)
    assert found.low < 0.6 < found.high < judge.marks.low
    assert found.high - found.low < 0.85 * (judge.checked_alone.high - judge.checked_alone.low)
    high, low = (known.judge > known.truth).sum(), (known.judge < known.truth).sum()
    assert f"it marks {high} too high and {low} too low" in report.verdict.text
    apart = howgood.evaluate(
        rows[["judge"]].reset_index(),
        truth_file=known[["truth"]].reset_index(),
        outcome="judge",
        id="index",
    )
    assert apart.metrics["mean"].low == pytest.approx(found.low)
    with pytest.raises(AssertionError, match="with the same share of them checked, would settle"):
        report.require(f"mean>={found.value - 0.01}")


def test_checking_only_the_judges_failures_voids_the_figures():
    rows = judged(checked=600)
    rows = rows.assign(truth=rows.truth.where(rows.judge == 0))
    report = howgood.evaluate(rows, outcome="judge", truth="truth")
    assert (report.verdict.level, report.checks["checked-rows"].status) == (
        "untrustworthy",
        "failed",
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outcome": ["good", "bad"]}, "--positive"),
        ({"outcome": [1, 0], "baseline": 25}, "25 is no pass rate"),
        ({"outcome": [1, 0], "require": "mean>baseline"}, "has no baseline"),
        ({"outcome": [1, 0], "score": [1, 0]}, "--score has no meaning"),
        ({"outcome": [1, 0], "id": [1, 1], "weight": [1, 2]}, "position 0 and position 1"),
        ({"outcome": [1, 0], "id": [1, None]}, "missing in 1 row"),
        ({"outcome": [1, 0], "id": ["NA", "NA"]}, "missing in 2 rows"),
        ({"outcome": [57, 80], "baseline": "60%"}, "without the %"),
        ({"outcome": ["pass", "fail", "error"]}, "has 'error' beside its marks"),
        ({"outcome": ['{"correct": true}'] * 2}, "with a dot"),
        ({"outcome": [1, np.inf]}, "finite"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        howgood.evaluate(**options)


def log(folder, passes, *, metrics=("acc",), filters=("none",), task="arc"):
    folder.mkdir(exist_ok=True)
    path = folder / f"samples_{task}_2026-01-01T00-00-00.jsonl"
    records = (
        {"doc_id": i, "doc": {"label": 1}, "target": "A", "resps": [["A"]], "filtered_resps": ["A"]}
        | {"filter": name, "metrics": metrics, "doc_hash": f"{task}{i:03}ffff"}
        | dict.fromkeys(metrics, float(passed and name == filters[0]))
        for name in filters
        for i, passed in enumerate(passes)
    )
    path.write_text("".join(json.dumps(each) + "\n" for each in records))
    return path


def test_the_logs_of_lm_eval_compare_as_saved(tmp_path):
    files = log(tmp_path / "org__big", [1] * 30), log(tmp_path / "org__small", [1, 0] * 15)
    found = howgood.compare(files)
    assert (found.verdict.winner, found.pairs[0].metrics["mean"].value) == ("org__big", 0.5)
    with pytest.raises(InputError, match="howgood compare"):
        howgood.evaluate(files)
    with pytest.raises(InputError, match="No example has an outcome from every model"):
        howgood.compare([files[0], log(tmp_path / "other", [1] * 30, task="gsm")], id="doc_id")


def test_a_benchmark_of_several_tasks_is_given_by_folder_or_by_its_files(tmp_path):
    folders, files = [tmp_path / name for name in ("big", "small")], []
    for folder, passes in zip(folders, ([1] * 20, [1, 0] * 10), strict=True):
        files += [log(folder, passes, task=task) for task in ("law", "art")]
        (folder / "results_2026.json").write_text("{\n}")
    found = howgood.compare(folders)
    assert (found.verdict.winner, found.rows.units) == ("big", 40)
    assert_same(howgood.compare(files), found)


def test_a_metric_of_the_whole_corpus_is_no_outcome(tmp_path):
    path = log(tmp_path, [1, 0], metrics=("perplexity", "acc"))
    assert howgood.evaluate(path).source.columns["outcome"] == "acc"
    with pytest.raises(InputError, match="whole corpus"):
        howgood.evaluate(path, outcome="perplexity")


def test_a_log_with_several_metrics_or_filters_needs_a_choice(tmp_path):
    path = log(tmp_path, [1, 0, 1, 1], metrics=("acc", "acc_norm"), filters=("strict", "loose"))
    with pytest.raises(InputError, match=r"'strict' and 'loose'.*--filter"):
        howgood.evaluate(path, outcome="acc")
    with pytest.raises(InputError, match=r"'acc' and 'acc_norm'.*--outcome"):
        howgood.evaluate(path, filter="strict")
    found = [howgood.evaluate(path, outcome="acc", filter=x) for x in ("strict", "loose")]
    assert [(x.metrics["mean"].value, x.rows.used) for x in found] == [(0.75, 4), (0, 4)]


def test_groups_that_fail_alike_are_no_more_precise_than_independent_examples():
    passed = np.arange(300) % 10 > 0
    passed[1] = False
    alone = howgood.evaluate(outcome=passed).metrics["mean"]
    grouped = howgood.evaluate(outcome=passed, group=np.arange(300) // 10).metrics["mean"]
    assert grouped.low <= alone.low < alone.high <= grouped.high

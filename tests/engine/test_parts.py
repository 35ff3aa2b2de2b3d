"""The checks on parts of the rows: weak segments, weak periods and pooled segments."""

import numpy as np
import pytest
from support import expit

import howgood
from howgood.engine import binning
from howgood.tasks.binary import task as binary_task

TWO_CLASS_LEADS = ["roc_auc", "average_precision", "recall", "precision", "f1", "accuracy"]
TWO_CLASS_LEADS += ["balanced_accuracy", "cost", "log_loss", "brier"]


def weak(report):
    return [label for label, part in report.slices["x"].items() if part.weak]


def stores(sizes, errors, spreads=None, rows=150):
    rng, store = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), rows)
    spreads = np.abs(sizes) * 0.2 if spreads is None else spreads
    truth = rng.normal(np.take(sizes, store), np.take(spreads, store))
    prediction = rng.normal(truth, np.take(errors, store))
    return {"truth": truth, "prediction": prediction, "by": {"x": store}}


def regions(rates, rows=1000, dead=(), signal=1.5):
    """Calibrated scores, but for the regions where they are `dead`."""
    rng, region = np.random.default_rng(0), np.repeat(np.arange(len(rates)), rows)
    rate = np.take(rates, region)
    truth = rng.random(len(region)) < rate
    seen = np.where(np.isin(region, dead), rng.random(len(region)) < rate, truth)
    odds = 1.5 * (rng.normal(size=len(region)) + signal * (seen - 0.5)) + np.log(rate / (1 - rate))
    return {"truth": truth, "score": expit(odds), "by": {"x": region}}


def led_by(lead):
    return {"lead": lead} | ({"cost_fp": 1, "cost_fn": 2} if lead == "cost" else {})


@pytest.mark.parametrize("lead", ["mae", "rmse", "mse", "median_absolute_error", "r2", "mape"])
@pytest.mark.parametrize("sign", [1, -1])
def test_larger_amounts_are_not_weak_but_larger_errors_are(lead, sign):
    sizes = sign * np.array([10, 100, 1000])
    assert weak(howgood.evaluate(**stores(sizes, [0.5, 5, 50]), lead=lead)) == []
    assert weak(howgood.evaluate(**stores(sizes, [0.5, 5, 150]), lead=lead)) == ["2"]


@pytest.mark.parametrize(("lead", "found"), [("mae", []), ("mape", ["0"]), ("r2", ["0"])])
def test_errors_that_are_large_only_in_proportion_follow_the_lead(lead, found):
    assert weak(howgood.evaluate(**stores([10, 1000], [4, 50]), lead=lead)) == found


def test_amounts_near_zero_hide_nothing_and_a_narrow_truth_is_not_weak():
    assert weak(howgood.evaluate(**stores([0, 0, 0], [1, 1, 3], [9, 9, 9]))) == ["2"]
    assert weak(howgood.evaluate(**stores([0, 50, 50], [1, 1, 4], [0.1, 9, 9]))) == ["2"]
    assert weak(howgood.evaluate(**stores([50, 50], [1, 1], [0.5, 9]), lead="r2")) == []


@pytest.mark.parametrize("lead", TWO_CLASS_LEADS)
def test_base_rates_are_not_weak_but_dead_scores_are(lead):
    honest = howgood.evaluate(**regions([0.05, 0.3, 0.4, 0.7]), **led_by(lead))
    assert weak(honest) == []
    assert honest.checks["pooled-segments"].status == "passed"
    assert weak(howgood.evaluate(**regions([0.3] * 3, dead=[1]), **led_by(lead))) == ["1"]


@pytest.mark.parametrize("lead", [None, "recall", "precision"])
@pytest.mark.parametrize(("side", "metric"), [(False, "specificity"), (True, "recall")])
def test_a_segment_of_one_class_is_judged_on_its_mistakes(lead, side, metric):
    table = regions([0.5] * 3, 400)
    last = table["by"]["x"] == 2
    table["truth"][last] = side
    report = howgood.evaluate(**table, lead=lead)
    part = report.slices["x"]["2"]
    assert part.weak_on == (metric,)
    assert f"{metric} is {part.metrics[metric].value:.0%}" in report.checks["weak-segment"].finding
    header = next(
        line for line in report.to_markdown().splitlines() if "By x" in line and "|" in line
    )
    assert metric.title() in header


def test_false_alarms_do_not_count_where_recall_leads():
    table = regions([0.3] * 3) | {"lead": "recall"}
    extra = (table["by"]["x"] == 0) & ~table["truth"] & (np.arange(3000) % 7 == 0)
    table["score"][extra] = 0.51
    assert weak(howgood.evaluate(**table)) == []
    assert weak(howgood.evaluate(**table | {"lead": "precision"})) == ["0"]


@pytest.mark.parametrize("lead", ["accuracy", "balanced_accuracy", "f1_macro", "kappa"])
def test_more_of_a_hard_class_is_not_weak(lead):
    rng, zone = np.random.default_rng(0), np.repeat([0, 1, 2], 900)
    truth = np.where((zone == 0) & (rng.random(2700) < 0.6), 2, rng.integers(0, 3, 2700))

    def found(wrong):
        guess = (truth + (rng.random(2700) < wrong) * rng.integers(1, 3, 2700)) % 3
        return weak(howgood.evaluate(truth=truth, prediction=guess, by={"x": zone}, lead=lead))

    assert found(np.where(truth == 2, 0.4, 0.05)) == []
    assert found(np.where(zone == 1, 0.6, 0.1)) == ["1"]


def days(dead, count=365, rows=20):
    table = regions([0.35] * count, rows, dead)
    day = table.pop("by")["x"]
    return table | {"time": np.datetime64("2023-01-01") + day}


def test_dead_weeks_are_found_across_two_months():
    table = days(range(80, 101))
    report = howgood.evaluate(**table)
    assert [each.label for each in report.periods if each.weak] == ["2023-03", "2023-04"]
    words = report.checks["weak-period"].finding.replace(",", "").split()
    inside = (table["time"] >= np.datetime64(words[5])) & (table["time"] <= np.datetime64(words[7]))
    assert words[8] == f"({inside.sum()}"
    name = "roc_auc" if words[10] == "ROC-AUC" else words[10]
    for rows, word in ((inside, words[12]), (~inside, words[14])):
        own = howgood.evaluate(truth=table["truth"][rows], score=table["score"][rows])
        quoted = float(word.rstrip("%")) / (100 if "%" in word else 1)
        assert own.metrics[name].value == pytest.approx(quoted, abs=0.005)
    assert all("2023-03 (weak)" in x for x in (str(report), report.to_markdown(), report.to_html()))


def test_the_search_in_time_ignores_row_order_and_honours_counts():
    table = days(range(9, 14), 60)
    count = 1 + np.arange(1200) % 3
    order = np.random.default_rng(0).permutation(np.repeat(np.arange(1200), count))
    repeated = howgood.evaluate(**{name: column[order] for name, column in table.items()})
    assert repeated.checks["weak-period"].status == "failed"
    assert (
        howgood.evaluate(**table, count=count).checks["weak-period"]
        == repeated.checks["weak-period"]
    )


def test_a_busy_season_is_no_breakdown_and_hides_none():
    rng, day = np.random.default_rng(0), np.repeat(np.arange(200), 10)
    truth = rng.normal(50, 10, 2000) * np.exp(2 * np.sin(day / 30))
    for factor, status in ((1, "passed"), (8, "failed")):
        error = rng.normal(0, 0.03, 2000) * np.where((day >= 85) & (day < 100), factor, 1)
        report = howgood.evaluate(truth=truth, prediction=truth * (1 + error), time=day)
        assert report.checks["weak-period"].status == status


@pytest.mark.parametrize("time", [None, np.arange(300) % 2])
def test_weak_period_needs_some_times(time):
    report = howgood.evaluate(**stores([5, 5], [1, 1]), time=time)
    assert report.checks["weak-period"].status == "not_checked"


@pytest.mark.parametrize("lead", ["roc_auc", "average_precision"])
def test_bands_of_scores_allow_for_time_as_the_rows_do(monkeypatch, lead):
    rng, day = np.random.default_rng(0), np.repeat(np.arange(400), 50)
    truth = rng.random(20_000) < 0.3
    score = rng.normal(size=20_000) + truth * rng.normal(1.2, 0.7, 400)[day]
    table = {
        "truth": truth,
        "score": score,
        "time": np.datetime64("2023-01-01") + day,
        "lead": lead,
    }
    exact = howgood.evaluate(**table)
    monkeypatch.setattr(binary_task, "FEWEST_ROWS", 0)
    found = [
        [each.metrics[lead], each.metrics[lead].gain, *(x.estimate for x in each.periods)]
        for each in (exact, howgood.evaluate(**table))
    ]
    for ours, theirs in zip(*found, strict=True):
        assert ours.value == pytest.approx(theirs.value, rel=1e-12)
        assert theirs.high - theirs.low == pytest.approx(ours.high - ours.low, rel=0.1)


@pytest.mark.parametrize("stray", [0.5, 1e12, np.nan])
def test_the_quick_bins_of_many_rows_hold_what_their_labels_say(monkeypatch, stray):
    monkeypatch.setattr(binning, "MANY_ROWS", 0)
    age = np.r_[stray, np.random.default_rng(0).uniform(18, 90, 4999)]
    parts = howgood.evaluate(**stores([5], [1], rows=5000) | {"by": {"x": age}}).slices["x"]
    ends = [float(label.split()[-1]) for label in list(parts)[:4]]
    rows = [part.rows for part in parts.values()][:5]
    assert rows == np.bincount(np.searchsorted(ends, age[~np.isnan(age)])).tolist()
    assert all(850 < each < 1150 for each in rows)


@pytest.mark.parametrize("lead", ["mae", "rmse", "r2", "mape", "median_absolute_error"])
def test_worse_than_each_stores_baseline_limits_the_level(lead):
    table = stores([10, 100, 1000], [2, 20, 200], [0.5, 5, 50]) | {"lead": lead}
    report = howgood.evaluate(**table)
    assert (report.checks["pooled-segments"].status, report.verdict.level) == (
        "failed",
        "inconclusive",
    )
    assert howgood.evaluate(**table, accept="pooled-segments").verdict.level == "beats_baseline"


def test_one_small_segment_does_not_make_up_for_the_rest():
    table = stores([*range(10, 130, 10), 1e5], [3] * 12 + [100], [1] * 12 + [1e4], rows=40)
    finding = howgood.evaluate(**table).checks["pooled-segments"].finding
    assert finding.startswith("Within 12 of the 13 segments of 'x' (leaving out '12'), it is worse")


@pytest.mark.parametrize("lead", ["roc_auc", "average_precision", "recall", "f1"])
def test_a_score_that_knows_only_the_region_fails(lead):
    report = howgood.evaluate(**regions([0.03, 0.3, 0.8], signal=0), lead=lead)
    assert "not clearly better" in report.checks["pooled-segments"].finding
    assert report.verdict.level != "beats_baseline"


@pytest.mark.parametrize("lead", ["mae", "rmse", "median_absolute_error"])
def test_the_true_means_of_many_small_segments_pass(lead):
    table = stores([*range(10, 110)], [0] * 100, [2] * 100, rows=5)
    table |= {"prediction": table["by"]["x"] + 10.001, "metrics": [lead]}
    table["by"] = {"x": table["by"]["x"].astype(str).astype(object) + "s"}
    assert howgood.evaluate(**table).checks["pooled-segments"].status != "failed"


def test_a_column_that_gives_the_truth_away_is_not_a_baseline_to_beat():
    table = regions([0.5], 400)
    report = howgood.evaluate(**table | {"by": {"x": table["truth"]}}, lead="accuracy")
    assert report.checks["pooled-segments"].status == "not_checked"
    truth = np.arange(600) % 3
    guess = np.where(np.arange(600) % 7, truth, (truth + 1) % 3)
    report = howgood.evaluate(truth=truth, prediction=guess, by={"x": truth}, lead="f1_macro")
    assert report.checks["pooled-segments"].status == "not_checked"
    table = stores([50], [5], rows=400)
    table = {"truth": table["truth"], "prediction": table["prediction"], "tax": table["truth"] / 5}
    assert howgood.evaluate(table, by="auto").checks["pooled-segments"].status == "not_checked"

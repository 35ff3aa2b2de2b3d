"""Protected groups: their rates, and that equal groups are seldom set apart."""

import re

import numpy as np
import pytest
from support import binary_rows

import howgood
from howgood.stats.upward import Rates, widest_gap

pytestmark = pytest.mark.usefixtures("one_thread")
TRUTH, SCORE, OTHER = binary_rows(3000).values()
AGE = np.arange(3000) % 60 + 15
TABLE = {"truth": TRUTH, "score": np.where(AGE < 25, np.sqrt(SCORE), SCORE), "age": AGE}
BY_AGE = {"protected": "age", "bins": "age=25,60"}


def test_rates_ratios_and_gaps():
    found, flags = howgood.evaluate(TABLE, **BY_AGE).fairness["age"], TABLE["score"] >= 0.5
    parts = {
        "under 25": AGE < 25,
        "25 to under 60": (AGE >= 25) & (AGE < 60),
        "60 and over": AGE >= 60,
    }
    assert {x: own.rows for x, own in found.groups.items()} == {
        x: at.sum() for x, at in parts.items()
    }
    rate, recall, false_rate = (
        np.array([flags[at & among].mean() for at in parts.values()])
        for among in (TRUTH >= 0, TRUTH == 1, TRUTH == 0)
    )
    assert [x.false_positive_rate.value for x in found.groups.values()] == pytest.approx(false_rate)
    assert found.flag_rate_ratio.value == pytest.approx(rate.min() / rate.max())
    assert found.pass_rate_ratio.value == pytest.approx((1 - rate).min() / (1 - rate).max())
    assert found.recall_gap.value == pytest.approx(np.ptp(recall))
    assert found.false_positive_rate_gap.value == pytest.approx(np.ptp(false_rate))
    assert found.clear == ("flag_rate", "recall", "false_positive_rate")
    assert found.flag_rate_ratio.high < 0.8
    assert found.recall_gap.low > 0.1


@pytest.mark.parametrize("sizes", [[400] * 2, [25] * 20, [2000] + [12] * 9])
def test_equal_groups_are_seldom_set_apart(sizes):
    rng, trials = np.random.default_rng(0), np.array(sizes, float)
    every = [Rates(rng.binomial(sizes, 0.3) / trials, trials) for _ in range(1000)]
    pairs = len(sizes) * (len(sizes) - 1)
    claimed = [x.exceeds(1.0, 0.0, 0.05 * (1 - 0.4 / pairs) / pairs, -1) for x in every]
    assert 0.01 < np.mean(claimed) <= 0.05
    for at in np.argsort(claimed)[[0, 1, -2, -1]]:
        assert (widest_gap(every[at], 0.95, relative=False)[0] > 0) == claimed[at]


def test_a_tiny_group_does_not_hide_a_gap_between_large_ones():
    rates = Rates(np.array([0.2, 0.4, 1.0]), np.array([5000.0, 5000.0, 1.0]))
    assert widest_gap(rates, 0.95, relative=False)[0] > 0.15


def test_many_equal_groups_are_described_without_a_claim():
    report = howgood.evaluate(truth=TRUTH, score=SCORE, protected={"town": [f"t{x}" for x in AGE]})
    found, text = report.fairness["town"], " ".join(report.to_text().split())
    assert found.recall_gap.value > 0.4
    assert (found.recall_gap.low, found.flag_rate_ratio.high, found.clear) == (0, 1, ())
    assert "no more than chance could explain" in text
    assert not re.search(r"\b(is|are) (fair|unfair|lawful)\b", text.replace("what is fair", ""))


def test_rows_without_a_group_and_groups_without_cases_are_left_out_and_named():
    group = np.where(
        AGE < 20, None, np.where((AGE > 70) & (TRUTH == 0), "c", np.where(AGE % 2, "a", "b"))
    )
    found = howgood.evaluate(TABLE, protected={"g": group}).fairness["g"]
    a, b = (found.groups[x].recall.value for x in "ab")
    assert found.unknown == "(missing)"
    assert found.recall_gap.value == pytest.approx(abs(a - b))
    assert "leaves out 'c'" in found.recall_gap.reason


def test_copies_in_one_cluster_add_no_certainty():
    once = howgood.evaluate(TABLE, **BY_AGE).fairness["age"].recall_gap
    copied = {name: np.repeat(x, 4) for name, x in (TABLE | {"who": np.arange(3000)}).items()}
    found = howgood.evaluate(copied, group="who", **BY_AGE).fairness["age"].recall_gap
    assert (found.low, found.high) == pytest.approx((once.low, once.high), abs=0.01)


def test_gates_cover_every_column_or_one():
    rules = ["flag_rate_ratio>=0.75", "flag_rate_ratio[half]>=0.75", "recall_gap[age]<=5%"]
    table = TABLE | {"half": np.arange(3000) // 1500}
    report = howgood.evaluate(table, protected=["age", "half"], bins={"age": [25]}, require=rules)
    assert [x.status for x in report.requirements] == ["failed", "passed", "failed"]


def test_a_group_that_was_mostly_not_scored_cannot_pass_a_gate():
    score = np.where((AGE > 44) & (np.arange(3000) > 1500), np.nan, SCORE)
    options = {"protected": {"old": AGE > 44}, "require": "flag_rate_ratio>=0.7"}
    report = howgood.evaluate(truth=TRUTH, score=score, **options)
    (gate,), ratio = report.requirements, report.fairness["old"].with_unscored["flag_rate_ratio"]
    assert f"the flag rate ratio is {ratio.value:.2f}" in " ".join(report.to_text().split())
    assert gate.status == "inconclusive"
    assert "no prediction could overturn" in gate.message


def test_a_protected_column_is_no_feature_unless_named():
    table, options = {"x": SCORE, "age": AGE, "truth": TRUTH}, BY_AGE | {"folds": 2}
    assert howgood.validate(table, **options).validation.features == ("x",)
    assert howgood.validate(table, features="x,age", **options).validation.features == ("x", "age")


def test_each_model_of_a_comparison_has_its_own():
    both = howgood.compare(TABLE | {"b": OTHER}, score=["score", "b"], **BY_AGE)
    assert [bool(x.fairness["age"].clear) for x in both.models.values()] == [True, False]
    assert "Flag rate ratio" in both.to_markdown()


def test_bins_serve_segments_too_even_for_a_few_numbers():
    report = howgood.evaluate(TABLE | {"age": AGE // 20}, by="age", bins="AGE=1,2.5")
    assert [*report.slices["age"]] == ["under 1", "1 to under 2.5", "2.5 and over"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"protected": "agee"}, "no column 'agee' for --protected"),
        ({"protected": "age", "bins": "age=60,25"}, "rising numbers"),
        ({"protected": "age", "bins": "25,60"}, "names no column"),
        ({"protected": "age", "bins": "aeg=25"}, "Did you mean 'age'"),
        ({"protected": {"g": ["a", "b"] * 1500}, "bins": "g=1"}, "only numbers"),
        ({"protected": {"g": [f"g{x % 300}" for x in range(3000)]}}, "limit for --protected"),
        ({"protected": "age", "score": SCORE * 9}, "no default cut"),
        ({"protected": "age", "truth": OTHER}, "for two classes"),
        ({"require": "recall_gap<=0.1"}, "needs --protected"),
        ({"protected": "age", "require": "recall_gap<baseline"}, "against a number"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(howgood.InputError, match=words):
        howgood.evaluate(TABLE, **options)

"""Every form of a report leads with what decides, and tells one story."""

import re

import numpy as np
import pytest
from matplotlib.figure import Figure
from render.samples import (
    amounts,
    big_tie,
    estimators,
    fraud,
    many_classes,
    models,
    page_of,
    running_high,
    sample,
    scored,
    weights,
)

import howgood
from howgood.render.charts import comparison, grounds, time
from howgood.render.charts.shapes import Line
from howgood.render.page.summary import cards_of
from howgood.render.terminal import as_text
from howgood.tasks.binary import ranking_charts, score_charts
from howgood.tasks.classification import confusions


def lines_of(result, **options):
    """The terminal's lines, with one bar between columns."""
    return [re.sub("  +", "|", line) for line in result.to_text(width=160, **options).splitlines()]


def rows_under(lines, header):
    start = next(i for i, line in enumerate(lines) if line.startswith(header)) + 1
    return [line.split("|") for line in lines[start : lines.index("", start)] if "|" in line]


@pytest.mark.parametrize(
    ("rules", "first", "colour"),
    [
        (["roc_auc>=0.99"], "Requirement failed: roc_auc>=0.99", 31),
        (["roc_auc>=0.82"], "Requirement inconclusive: roc_auc>=0.82", 33),
        (["roc_auc>=0.6", "roc_auc>=0.82", "recall>=0.9"], "Requirement failed: recall>=0.9", 31),
        (["roc_auc>=0.6"], "Beats the baseline", 32),
    ],
)
def test_an_unmet_requirement_is_the_first_line_and_sets_the_colour(rules, first, colour):
    report = howgood.evaluate(**scored(), require=rules)
    text = as_text(report, everything=False, width=200, colour=True)
    assert text.startswith(f"\x1b[1;{colour}m{first}\x1b")
    assert ("32m" in text) == (colour == 32), "nothing is green beside an unmet requirement"
    assert "Beats the baseline" in text
    assert all(each.message in text for each in report.requirements)
    assert report.to_markdown().replace("&gt;", ">").startswith(f"## {first}\n")


def test_so_it_is_in_a_comparison():
    result = howgood.compare(**estimators(2), require="model 2:mae<=1")
    assert lines_of(result)[0] == "Requirement failed: model 2:mae<=1"
    assert result.verdict.winner == "model 2"


def test_a_capacity_inside_a_tie_gives_both_figures_each_labelled():
    report = sample("big tie")
    assert "its recall is 45%" in report.verdict.text
    assert [(row.tag, row.value) for row in cards_of(report)[0].rows] == [
        ("spare places filled", "45%"),
        ("the cut itself", "7%"),
    ]
    assert rows_under(lines_of(report), "Metric")[:2] == [
        ["Recall (leads), spare places filled", "45%", "34-56%", "12%"],
        ["Recall, the cut itself", "7%", "3-15%", "1%"],
    ]
    assert "the cut itself" in confusions.matrix(report, 50).note


def test_gates_segments_and_comparisons_label_the_cut_itself_too():
    report = howgood.evaluate(**big_tie(), require="recall>=0.4", by={"x": np.arange(500) % 2})
    assert report.requirements[0].message.startswith("Recall at the cut itself")
    assert report.to_text().count("These describe the cut itself") == 2
    lines = lines_of(sample("tied models"))
    header = "Rank|Model|Recall, the cut itself|Beside the best|Spare places filled"
    assert rows_under(lines, header)[1] == ["2", "tree", "7% (3-15%)", "worse", "45% (34-56%)"]
    assert "The verdict says why there is no winner." in lines
    assert "The next 120 rows are tied" in sample("tied models").to_text(width=200)
    cut, full = comparison.differences(sample("tied models"), None, 9).rows
    assert full.estimate.low < 0 < cut.estimate.low


def test_the_gain_that_leaves_eight_positives_inconclusive_is_shown():
    report = sample("eight positives")
    recall, (row,) = report.metrics["recall"], grounds.grounds(report).rows
    assert report.verdict.level == "inconclusive"
    assert recall.low > recall.baseline
    assert row.estimate.low <= row.estimate.baseline == 0 < row.estimate.value
    assert rows_under(lines_of(report), grounds.TITLE) == [["Gain in recall", "22 points", "0-53"]]
    assert grounds.TITLE not in sample("failed gate").to_text()


def test_so_are_the_unscored_rows_that_could_overturn_a_clear_gain():
    data = scored()
    report = howgood.evaluate(
        **data | {"score": np.where(np.arange(300) % 2, data["score"], np.nan)}
    )
    chart = grounds.grounds(report)
    assert report.verdict.level == "inconclusive"
    assert "150 rows with no prediction" in chart.sentence
    assert [row.estimate.low > 0 for row in chart.rows] == [True, False, True]


@pytest.mark.parametrize(
    "cut",
    [{"capacity": 150}, {"capacity": "3%"}, {"cost_fp": 1, "cost_fn": 40}, {"min_recall": 0.8}],
    ids=str,
)
@pytest.mark.parametrize("leaning", [0, 9])
def test_the_threshold_shown_is_the_shortest_that_flags_the_same_rows(cut, leaning):
    data = fraud(8000, 0.005, leaning=leaning)
    report, score = howgood.evaluate(**data, **cut), data["score"]
    shown = re.search(r"Flag scores of (\S+)", report.to_text())[1]
    assert (score >= float(shown)).sum() == report.decision.flagged
    decimals = len(shown) - 3
    shorter = np.floor(float(shown) * 10**decimals) / 10**decimals + np.array([0, 10**-decimals])
    assert all((score >= each).sum() != report.decision.flagged for each in shorter)
    assert not re.search(r"\d{10}", report.to_text(everything=True))


def test_the_weakest_of_many_classes_come_first_with_what_they_are_taken_for():
    report, data = sample("120 classes"), many_classes()
    matrix = confusions.matrix(report, 50)
    recalls = [report.classes[label].recall.value for label in matrix.truths]
    assert recalls == sorted(each.recall.value for each in report.classes.values())[:25]
    assert matrix.cells[0][matrix.predictions.index("kind 3")].text == "82"
    for label, cells in zip(matrix.truths, matrix.cells, strict=True):
        answers = data["prediction"][(data["truth"] == label) & (data["prediction"] != label)]
        shown = [
            int(x.amount)
            for x, y in zip(cells, matrix.predictions[:-1], strict=False)
            if y != label
        ]
        assert max(shown) == np.unique(answers, return_counts=True)[1].max()
    assert rows_under(lines_of(report), "Class|Most")[0][:3] == ["kind 107", "kind 3", "82%"]


def test_classes_and_segments_stand_in_natural_order():
    listed = rows_under(lines_of(sample("120 classes"), everything=True), "Class|Support")
    assert [row[0] for row in listed] == [f"kind {i}" for i in range(120)]
    assert confusions.matrix(sample("fifty classes"), 50).truths == [f"kind {i}" for i in range(50)]
    shops = howgood.evaluate(**running_high(12) | {"time": None}).slices["shop"]
    assert [*shops] == [f"shop {i + 1}" for i in range(12)]


@pytest.mark.parametrize(
    ("labels", "options"),
    [(["-10", "-2", "0.5", "3"], {}), (["g10", "g2", "g1"], {"order": "g10,g2,g1"})],
)
def test_numbers_and_grades_keep_their_own_order(labels, options):
    truth = np.resize(labels, 60)
    report = howgood.evaluate(truth=truth, prediction=np.sort(truth), task="multiclass", **options)
    assert confusions.matrix(report, 50).truths == labels


def test_bias_stands_beside_the_lead_by_segment_and_by_period():
    report, data = sample("running high"), running_high()
    error, lines = data["prediction"] - data["truth"], lines_of(report)
    november = data["time"].astype("datetime64[M]") == np.datetime64("2025-11")
    last_shop = np.array(data["by"]["shop"]) == "shop 3"
    assert "By shop|Rows|Mean absolute error|Bias" in lines
    assert rows_under(lines, "By shop")[-1][-1].startswith(f"{error[last_shop].mean():.1f} (")
    assert rows_under(lines, "Period")[-2][-1].startswith(f"{error[november].mean():.1f} (")
    assert report.tables.periods["bias"][-2] == pytest.approx(error[november].mean())
    assert all(f"Bias {x}" in page_of("running high") for x in ("by shop", "over time"))


def test_a_small_segment_that_runs_high_is_not_cut_from_the_short_list():
    data, shop = amounts(3000), np.r_[[11] * 100, np.arange(2900) % 11]
    # Its errors are no larger than the others', so it is not weak.
    prediction = np.where(shop == 11, data["truth"] + 6, data["prediction"] - 2)
    report = howgood.evaluate(**data | {"prediction": prediction}, by={"shop": shop})
    assert not report.slices["shop"]["11"].weak
    assert "11" in [row[0] for row in rows_under(lines_of(report), "By shop")]


def _months(data):
    return data["time"].astype("datetime64[M]").astype(int) % 12 + 1


@pytest.mark.parametrize(
    "times",
    [lambda x: x["time"], _months, lambda x: x["time"].astype(int) % 20089 + 0.5],
    ids=["dates", "months", "days"],
)
def test_time_without_rows_is_a_gap_on_a_true_axis(times):
    data = running_high()
    report = howgood.evaluate(**data | {"time": times(data), "by": None})
    graph = time.trend(report)
    (gap,) = graph.marks[0].boxes
    assert graph.x.place(gap.left) == pytest.approx(3 / 12, abs=0.07)
    assert graph.x.place(gap.right) == pytest.approx(8 / 12, abs=0.07)
    for mark in (each for each in graph.marks if isinstance(each, Line)):
        assert len({x < gap.left for x, *_ in mark.points}) == 1, "no line crosses the gap"
    assert "There are no rows between" in graph.note
    assert rows_under(lines_of(report), "Period").count(["(gap)", "0"]) == 1


def test_steady_rows_have_no_gap_and_models_share_one():
    assert not any(each.after_gap for each in sample("regression").periods)
    data = running_high() | {"by": None}
    both = {"a": data["prediction"], "b": data["prediction"] + 1}
    graph = comparison.trend(howgood.compare(**data | {"prediction": both}))
    assert [mark.label for mark in graph.marks] == ["No rows", "a", "", "b", ""]


@pytest.mark.parametrize(("kind", "suffixes"), [("trillions", "BT"), ("billionths", "pn")])
def test_huge_and_tiny_amounts_have_one_notation(kind, suffixes):
    report = sample(kind)
    assert f"its mean absolute error is 330{suffixes[0]} (likely" in report.verdict.text
    page = re.sub(r"<style>.*</style>|<[^>]*>", " ", page_of(kind), flags=re.S)
    for text in (report.to_text(everything=True), report.to_markdown(), page):
        assert not re.search(r"\d(,\d{3}){2}|0\.0{5}|\de[+-]?(0?\d|1[0-4])\b|\dbn", text)
        assert f"{suffixes[0]} is " in text or f"{suffixes[1]} is " in text
    axes = report.plot.predicted_actual(Figure().subplots())
    labels = axes.xaxis.get_major_formatter().format_ticks(axes.get_xticks())
    assert f"6{suffixes[1]}" in labels
    assert f" 6{suffixes[1]} " in page


@pytest.mark.parametrize("order", [1, -1])
def test_a_difference_has_one_direction_whichever_model_is_named_first(order):
    data = estimators(2)
    data["prediction"] = dict([*data["prediction"].items()][::order])
    result = howgood.compare(**data, require="model 2:mae<model 1")
    said = "3.8 lower (likely 2.8 to 4.7 lower)"
    assert f"for 'model 2', against 10.0 for 'model 1': {said}" in result.verdict.text
    assert said in result.requirements[0].message
    assert f"For 'model 2' it is {said}" in comparison.differences(result, None, 9).sentence
    lines = lines_of(result)
    assert lines[lines.index("'model 2' against 'model 1'") + 2].startswith(
        "Mean absolute error|3.8 lower|2.8 to 4.7 lower"
    )
    assert "-3.8" not in result.to_markdown() + result.to_html()


@pytest.mark.parametrize("data", [estimators(3), models("abc")], ids=["amounts", "probabilities"])
def test_the_rows_where_the_two_leading_models_differ_most_are_listed(data):
    ids = [f"id{i}" for i in range(300)]
    result, outputs = howgood.compare(**data, id=ids), data.get("score") or data["prediction"]
    best, second = result.tables.ranking["model"][:2]
    furthest = np.argsort(-abs(outputs[best] - outputs[second]))[:10]
    assert [(x.id, dict(x.outputs)) for x in result.disagreements] == [
        (ids[i], {best: outputs[best][i], second: outputs[second][i]}) for i in furthest
    ]
    unlisted = howgood.compare(**data, id=ids, misses=0)
    for write in (howgood.Comparison.to_markdown, howgood.Comparison.to_html):
        assert ids[furthest[0]] in write(result)
        assert not re.search(r"\bid\d", write(unlisted))


def test_models_are_ranked_and_those_that_cannot_be_told_from_the_best_are_marked():
    result = sample("thirty models")
    rows = rows_under(lines_of(result), "Rank")
    maes = {name: report.metrics["mae"].value for name, report in result.models.items()}
    best = min(maes, key=maes.get)
    assert [row[1] for row in rows] == sorted(maes, key=maes.get)
    beaten = {
        name
        for pair in result.pairs
        if pair.metrics["mae"].winner == best
        for name in {pair.first, pair.second} - {best}
    }
    assert 5 < len(beaten) < 25
    assert [row[3] for row in rows] == [
        "best" if row[1] == best else "worse" if row[1] in beaten else "cannot tell" for row in rows
    ]
    assert " against '" not in result.to_text().replace(result.verdict.text, "")
    assert len(rows_under(lines_of(result, everything=True), "Mean absolute error|Diff")) == 435


def test_thirty_models_fit_in_ninety_lines_whatever_else_is_asked():
    names = [f"gradient_boosting_depth{i}_rate0.05_subsample0.8" for i in range(30)]
    result = howgood.compare(
        **models(names, 200),
        capacity=30,
        by={"plan": np.arange(200) % 3},
        require=["recall>=0.2", "roc_auc>=0.7"],
        metrics=["recall", "roc_auc"],
    )
    for each in (result, sample("thirty models")):
        assert len(each.to_text().splitlines()) <= 90
    assert [*comparison.names_of(result).values()] == [f"…depth{i}_…" for i in range(30)]


def test_each_validated_model_shows_its_folds():
    result = sample("validated models")
    rows, chart = rows_under(lines_of(result), "Model|Training"), comparison.folds(result, None, 30)
    wanted = [x.metrics["roc_auc"] for report in result.models.values() for x in report.folds]
    assert [float(cell) for row in rows for cell in row[2:]] == pytest.approx(wanted, abs=5e-4)
    assert [row.estimate.value for row in chart.rows] == wanted
    assert result.to_text(everything=True).count("Held-out rows") == 2
    assert "by fold" in page_of("validated models")
    assert {*result.tables.folds["model"]} == {*result.models}


def test_right_to_left_labels_are_isolated_in_text():
    result = sample("right-to-left models")
    for text in (result.to_text(everything=True, width=50), result.to_markdown()):
        for line in text.splitlines():
            assert not re.search("[א-ي]", re.sub("\u2068[^\u2068\u2069]*\u2069", "", line))
            assert not re.search("\u2068[^\u2069]*(%|\\d\\.\\d)", line), "no figure is inside one"
    assert "\u2068منطقة 5\u2069" in result.to_text()
    assert "\u2068" not in result.to_json()


@pytest.mark.parametrize("form", ["%Y%m", "%Y%m%d"])
@pytest.mark.parametrize("days", [200, 900])
def test_numbers_that_spell_dates_have_no_gap_at_new_year(form, days):
    dates = np.datetime64("2023-10-01") + np.arange(days)
    numbers = [int(each.strftime(form)) for each in dates.tolist()]
    spelled, real = (howgood.evaluate(**amounts(days), time=x).periods for x in (numbers, dates))
    assert [(x.rows, x.start, x.after_gap) for x in spelled] == [
        (x.rows, x.start, False) for x in real
    ]


def test_the_roc_curve_names_the_baseline_that_it_quotes():
    data = models(["new", "old"])
    report = howgood.evaluate(
        truth=data["truth"], score=data["score"]["new"], baseline=data["score"]["old"]
    )
    assert "against 0.79 for your baseline" in ranking_charts.roc(report).sentence


def test_totals_of_cost_in_time_are_for_the_same_rows():
    # Positives, and so costs, are far commoner in the later rows, which alone test the cut.
    data = scored(1000)
    late = np.argsort(np.argsort(data["truth"] + np.random.default_rng(0).normal(0, 0.7, 1000)))
    report = howgood.evaluate(**data, cost_fp=1, cost_fn=2, time=late)
    ours, theirs = re.search(r"cost of about (\d+), against (\d+)", report.verdict.text).groups()
    cost = report.decision.expected["cost"]
    assert (int(ours), int(theirs)) == (round(cost.value * 1000), round(cost.baseline * 1000))
    assert int(theirs) > 1.1 * report.decision.costs.nobody
    on_all = howgood.evaluate(**data, cost_fp=1, cost_fn=2, time=late, metrics=["recall"])
    assert f"against {report.decision.costs.nobody:.0f} for flagging nobody" in on_all.verdict.text


@pytest.mark.parametrize("weight", [None, weights()], ids=["rows", "weight"])
def test_the_cost_curve_keeps_within_the_capacity(weight):
    report = howgood.evaluate(**scored(), weight=weight, cost_fp=1, cost_fn=30, capacity="20%")
    graph, decision = score_charts.cost(report), report.decision
    assert min(total for _, total in graph.marks[1].points) == pytest.approx(decision.cost)
    assert decision.costs.everybody < decision.cost
    assert "everybody" not in graph.sentence
    assert "exceed the capacity" in graph.note


def test_long_names_that_differ_in_the_middle_stay_different():
    names = [
        f"xgboost_depth6_lr0.1_features_v2_seed{i}_calibrated_final_2024_03_01" for i in (1, 2)
    ]
    names.append("linear")
    result = howgood.compare(**models(names))
    assert all(name in result.verdict.text for name in names)
    legend = result.plot.roc(Figure().subplots()).get_legend()
    assert len({text.get_text() for text in legend.get_texts()}) == 4
    report = howgood.evaluate(**scored(), by={"x": np.resize([x * 2 for x in names], 300)})
    ticks = report.plot.segments(Figure().subplots()).get_yticklabels()
    assert len({text.get_text() for text in ticks}) == 3


def test_a_check_on_a_cut_above_a_tie_says_so():
    data = big_tie() | {"capacity": 3}
    report = howgood.evaluate(**data)
    assert report.checks["accuracy-trap"].finding.startswith("With the spare places left empty")
    assert report.decision.description == "Flag nobody: no cut fits a capacity of 3."


def test_the_table_of_counts_says_that_it_is_of_the_cut_itself_whatever_the_metrics():
    text = howgood.evaluate(**big_tie(), metrics=["precision"]).to_text()
    assert "These describe the cut itself" in text


def test_markdown_keeps_each_models_requirement_where_the_heading_merges_them():
    result = sample("thirty models")
    markdown = result.to_markdown()
    assert all(markdown.count(each.message) == 1 for each in result.requirements)

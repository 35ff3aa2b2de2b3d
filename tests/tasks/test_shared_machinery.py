"""Outcomes, tags and queries get comparisons, segments, weights and gates like any other task."""

import json
from functools import cache

import numpy as np
import pandas as pd
import pytest
from support import NAMED, assert_same, roles_of

import howgood
from howgood import InputError
from howgood.cli import main
from howgood.engine.catalog import TASKS

pytestmark = [pytest.mark.parametrize("task", NAMED), pytest.mark.usefixtures("one_thread")]
DESIGNS = [{}, {"weight": "w"}, {"weight": "w", "group": "shop", "time": "day"}]


@cache
def table(task):
    return pd.DataFrame(NAMED[task][0](150))


def run(task, rows=None, **options):
    rows = table(task) if rows is None else rows
    return howgood.evaluate(rows, **roles_of(task, "new") | options)


def values(metrics):
    return {name: pytest.approx(each.value) for name, each in metrics.items()}


@pytest.mark.parametrize("design", DESIGNS)
def test_row_order_and_chunking_change_nothing(task, design, use_small_pieces):
    options = design | {"by": "zone", "also": [*TASKS[task].metrics]}
    whole = run(task, **options)
    assert whole.metrics.keys() == TASKS[task].metrics.keys()
    for name, found in whole.metrics.items():
        assert found.low <= found.value <= found.high, name
        assert found.low < found.high, name
    use_small_pieces(140)
    assert_same(run(task, table(task).sample(frac=1, random_state=0), **options), whole)


def test_a_segment_has_the_figures_of_its_own_rows(task):
    rows = table(task)
    found = run(task, by="zone").slices["zone"]["east"]
    assert found.metrics == run(task, rows[rows.zone == "east"]).metrics


def test_weights_count_as_copies_do_and_their_scale_does_not(task):
    rows, unit = table(task), "query" if task == "retrieval" else "name"
    rows = rows.assign(w=1 + rows.shop % 2)
    copies = rows[rows.w == 2].assign(**{unit: lambda some: some[unit] + " again"})
    weighted = run(task, rows, weight="w")
    assert values(weighted.metrics) == values(run(task, pd.concat([rows, copies])).metrics)
    rescaled = run(task, rows.assign(w=rows.w * 1e200), weight="w")
    assert_same(rescaled, weighted, but=["classes", "outcomes", "retrieval"])


def test_copies_in_one_group_add_no_certainty(task):
    rows, unit = table(task), "query" if task == "retrieval" else "name"
    copies = [rows.assign(of=rows[unit], **{unit: rows[unit] + f" {i}"}) for i in range(4)]
    copied = run(task, pd.concat(copies), group="of").metrics
    for name, own in run(task).metrics.items():
        width = copied[name].high - copied[name].low
        assert width == pytest.approx(own.high - own.low, rel=0.15), name


def test_the_better_model_wins_and_serves_as_a_baseline(task):
    found = howgood.compare(table(task), **roles_of(task, "old", "new"))
    lead = found.verdict.lead_metric
    assert found.verdict.winner == "new"
    assert values(found.models["new"].metrics) == values(run(task).metrics)
    if task != "multilabel":
        gain, apart = run(task, baseline="old").metrics[lead].gain, found.pairs[0].metrics[lead]
        assert (gain.low, gain.high) == pytest.approx((-apart.high, -apart.low))


def test_models_one_under_another_or_in_files_compare_the_same(task, tmp_path):
    rows, parts = table(task), {}
    for name in ("new", "old"):
        other = [x for x in rows if x.startswith("old" if name == "new" else "new")]
        parts[name] = rows.drop(columns=other).rename(
            columns=lambda x, n=name: x.replace(n, "p", 1) if x.startswith(n) else x
        )
        parts[name].sample(frac=1, random_state=1).to_csv(tmp_path / f"{name}.csv", index=False)
    wide = howgood.compare(rows, **roles_of(task, "new", "old"), by="zone")
    stacked = pd.concat([part.assign(system=name) for name, part in parts.items()])
    files = [tmp_path / f"{name}.csv" for name in parts]
    for data, options in ((stacked, {"model_column": "system"}), (files, {})):
        found = howgood.compare(data, **roles_of(task, "p"), by="zone", **options)
        assert_same(found, wide, but=["rows"])


def test_gates_and_saved_reports(task, tmp_path):
    report = run(task, by="zone")
    lead = report.verdict.lead_metric
    found = report.metrics[lead]
    rules = [f"{lead}>={x}" for x in (found.low - 0.01, found.value - 0.001, found.high + 0.01)]
    judged = run(task, require=[*rules, f"{lead}[zone=*]>=0.1"]).requirements
    assert [each.status for each in judged] == ["passed", "inconclusive", "failed", "passed"]
    assert f"{TASKS[task].unit.many} would settle it" in judged[1].message
    report.save(tmp_path / "then.json")
    assert howgood.load(tmp_path / "then.json").to_dict() == json.loads(report.to_json())
    again = howgood.evaluate(table(task), reference=tmp_path / "then.json")
    assert {each.value for each in again.reference.metrics.values()} == {0}


def test_fewer_metrics_change_no_figure(task):
    for name, expected in run(task).metrics.items():
        assert run(task, metrics=[name]).metrics == {name: expected}


def test_a_weak_segment_is_named(task):
    rows = table(task).copy()
    scores, east = [x for x in rows if x.startswith("new")], rows.zone == "east"
    rows.loc[east, scores] = (
        np.random.default_rng(0).random((east.sum(), len(scores))).round(1) // 0.9
    )
    found = run(task, rows, by="zone")
    assert "'zone' is 'east'" in found.checks["weak-segment"].finding
    assert run(task, by="zone").checks["weak-segment"].status == "passed"


def test_the_command_fits_80_columns(task, tmp_path, capsys):
    table(task).to_csv(tmp_path / "rows.csv", index=False)
    words = [x for role, name in roles_of(task, "new").items() for x in (f"--{role}", name)]
    assert main(["evaluate", str(tmp_path / "rows.csv"), *words, "--all"]) == 0
    out = capsys.readouterr().out
    assert max(map(len, out.splitlines())) <= 80
    assert task.capitalize() in out


@pytest.mark.parametrize("option", [{"capacity": 5}, {"order": "a,b"}, {"quantile": "0.9=w"}])
def test_another_tasks_option_is_refused(task, option):
    with pytest.raises(InputError, match=next(iter(option))):
        run(task, **option)


def test_no_model_is_fitted_for_it(task):
    with pytest.raises(InputError, match="howgood evaluate"):
        howgood.validate({"x": range(40), "truth": [0, 1] * 20}, task=task)

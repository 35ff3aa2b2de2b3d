"""Tags in every form, against scikit-learn."""

import json
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from scipy.special import logit
from sklearn import metrics as sk
from support import assert_same, tag_rows

import howgood
from howgood import InputError
from howgood.inputs.parse.tags import joining_mark
from howgood.tasks.multilabel import areas, counts

pytestmark = pytest.mark.usefixtures("one_thread")
NAMES = ["big", "old", "red", "wet"]
ROWS = pd.DataFrame(tag_rows(300))
TRUTH, SCORES = (ROWS[[f"{x}_{tag}" for tag in NAMES]].to_numpy() for x in ("true", "new"))
FLAGS = SCORES >= 0.5
LISTS = {
    role: [[tag for tag, has in zip(NAMES, row, strict=True) if has] for row in flags]
    for role, flags in (("truth", TRUTH), ("prediction", FLAGS))
}


def values(report):
    return {name: x.value for name, x in report.metrics.items() if x.value is not None}


def by_scikit_learn(flags, weight=None):
    found = {}
    for average in ("micro", "macro"):
        each = sk.precision_recall_fscore_support(
            TRUTH, flags, average=average, sample_weight=weight, zero_division=0
        )
        found |= {f"{x}_{average}": each[i] for i, x in enumerate(("precision", "recall", "f1"))}
    found["hamming_loss"] = sk.hamming_loss(TRUTH, flags, sample_weight=weight)
    return found | {"subset_accuracy": sk.accuracy_score(TRUTH, flags, sample_weight=weight)}


@pytest.mark.parametrize("weight", [None, ROWS.w.to_numpy()])
def test_values_are_scikit_learns(weight):
    report = howgood.evaluate(truth=TRUTH, score=SCORES, weight=weight)
    ranked = {
        "roc_auc_macro": sk.roc_auc_score(TRUTH, SCORES, sample_weight=weight),
        "average_precision_macro": sk.average_precision_score(TRUTH, SCORES, sample_weight=weight),
    }
    assert values(report) == pytest.approx(by_scikit_learn(FLAGS, weight) | ranked)
    each = sk.f1_score(TRUTH, FLAGS, average=None, sample_weight=weight)
    assert [*report.classes] == [str(k) for k in np.argsort(each)]
    assert [x.f1.value for x in report.classes.values()] == pytest.approx(sorted(each))
    logits = logit(SCORES.clip(1e-9, 1 - 1e-9))
    from_logits = howgood.evaluate(truth=TRUTH, score=logits, weight=weight, logits=True)
    assert values(from_logits) == pytest.approx(values(report))


def test_no_constant_answer_does_better_than_the_baselines():
    every = [by_scikit_learn(np.tile([k >> i & 1 for i in range(4)], (300, 1))) for k in range(16)]
    found = howgood.evaluate(truth=TRUTH, score=SCORES).metrics
    for name, best in (
        ("f1_micro", max),
        ("f1_macro", max),
        ("subset_accuracy", max),
        ("hamming_loss", min),
    ):
        assert found[name].baseline == pytest.approx(best(each[name] for each in every))
    alone = howgood.evaluate(
        truth=TRUTH, score=np.tile(TRUTH.mean(axis=0), (300, 1)), threshold=0.2
    )
    assert all(each.gain.value < 1e-12 for each in alone.metrics.values())
    assert alone.checks["constant-score"].status == "failed"


def written(tmp_path, form):
    path = tmp_path / "tags.csv"
    pd.DataFrame({role: [*map(form, rows)] for role, rows in LISTS.items()}).to_csv(path)
    return path


def test_every_form_gives_the_same_report(tmp_path):
    wanted = howgood.evaluate(**LISTS)
    assert values(wanted) == pytest.approx(by_scikit_learn(FLAGS))
    frame = pd.DataFrame(LISTS)
    frame.to_parquet(tmp_path / "tags.parquet")
    frame.to_json(tmp_path / "tags.jsonl", orient="records", lines=True)
    for data in (frame, pl.DataFrame(LISTS), tmp_path / "tags.parquet", tmp_path / "tags.jsonl"):
        assert_same(howgood.evaluate(data), wanted)
    for form in (
        json.dumps,
        str,
        lambda x: str(frozenset(x)),
        lambda x: f"{{{','.join(x)}}}",
        lambda x: str(set(x)),
        lambda x: str(np.array(x, str)),
    ):
        assert_same(howgood.evaluate(written(tmp_path, form)), wanted)
    for mark in ("|", ", ", " "):
        path = written(tmp_path, lambda tags, mark=mark: mark.join(tags[::-1] + tags[:1]))
        assert_same(howgood.evaluate(path, tags=mark.strip() or "space"), wanted)
    truth, flags = (pd.DataFrame(x, columns=NAMES) for x in (TRUTH, FLAGS))
    assert_same(howgood.evaluate(truth=truth, prediction=flags[NAMES[::-1]]), wanted)
    assert_same(howgood.evaluate(truth=[*map(set, LISTS["truth"])], prediction=flags), wanted)
    wide = pd.concat([truth.add_prefix("y_"), flags.add_prefix("y_hat_")], axis=1)
    for table in (wide, wide.rename(columns=lambda name: name.replace("y_", "Y "))):
        assert_same(howgood.evaluate(table, truth="y_*", prediction="y_hat_*"), wanted)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx"])
def test_a_row_without_any_tags_counts_in_a_file_of_nothing_else(suffix, tmp_path):
    rows = pd.DataFrame(
        {"truth": ["a|b", "", "", "b", "", "a"], "prediction": ["a", "", "", "b", "", ""]}
    )
    if (path := tmp_path / f"tags.{suffix}").suffix == ".xlsx":
        rows.to_excel(path, index=False)
    else:
        path.write_text(rows.to_csv(sep="," if suffix == "csv" else "\t", index=False) + "\n")
    found = howgood.evaluate(path, tags="|")
    assert (found.rows.used, found.metrics["subset_accuracy"].value) == (6, 4 / 6)


def test_numbered_tags_agree_as_matrices_flags_in_lists_and_numbers():
    wanted = howgood.evaluate(truth=TRUTH, score=SCORES)
    assert_same(howgood.evaluate(truth=sparse.csr_array(TRUTH), score=SCORES), wanted)
    for truth in (TRUTH.tolist(), [np.flatnonzero(row).tolist() for row in TRUTH]):
        frame = pd.DataFrame({"labels": truth, "scores": SCORES.tolist()})
        assert_same(howgood.evaluate(frame), wanted)


def test_a_row_that_a_joined_table_lacks_is_not_one_without_tags():
    truths, given = (
        pd.DataFrame({x: ["|".join(row) or None for row in LISTS[x]]}).reset_index() for x in LISTS
    )
    found = howgood.evaluate(given[30:], truth_file=truths, id="index", tags="|")
    assert (found.rows.used, found.unscored.rows) == (270, 30)
    assert values(found) == values(howgood.evaluate(**{x: rows[30:] for x, rows in LISTS.items()}))
    worst, best = (x["f1_micro"].value for x in (found.unscored.worst, found.unscored.best))
    assert worst < found.metrics["f1_micro"].value < best


def test_a_tag_without_positives_is_named_and_not_scored():
    table = ROWS.assign(true_new=0, new_new=0.1)
    report = howgood.evaluate(
        table, truth="true_*", score="new_*", require="recall[class=red]>=0.3"
    )
    plain = howgood.evaluate(ROWS, truth="true_*", score="new_*")
    assert report.tags.without_positives == ("new",)
    assert ([*report.classes][-1], report.classes["new"].f1.value) == ("new", None)
    for name in ("f1_macro", "recall_macro", "roc_auc_macro"):
        assert report.metrics[name].value == pytest.approx(plain.metrics[name].value)
        assert "'new'" in report.metrics[name].reason
    assert "No row truly has 'new'" in report.verdict.text
    assert report.requirements[0].status == "passed"


def test_the_verdict_counts_the_weakest_tags_rows():
    report = howgood.evaluate(**LISTS)
    k = NAMES.index(tag := next(iter(report.classes)))
    hits, wrong = (TRUTH & FLAGS)[:, k].sum(), (FLAGS > TRUTH)[:, k].sum()
    said = f"{tag!r}, which it finds in {hits} of {TRUTH[:, k].sum()} rows and wrongly gives to "
    said += f"{wrong}."
    assert said in report.verdict.text


def test_thousands_of_sparse_tags_need_no_dense_matrix():
    rows, tags = 20_000, 5000
    columns = np.random.default_rng(0).integers(0, tags, (2, rows))
    columns[1, ::2] = columns[0, ::2]
    truth, given = (
        sparse.csr_array((np.ones(rows), (np.arange(rows), x)), (rows, tags)) for x in columns
    )
    tracemalloc.start()
    report = howgood.evaluate(truth=truth, prediction=given, task="multilabel")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert report.metrics["f1_micro"].value == pytest.approx(np.mean(columns[0] == columns[1]))
    assert peak < rows * tags / 4


def test_a_cut_that_nobody_chose_does_not_decide():
    timid = howgood.evaluate(truth=TRUTH, score=SCORES / 2)
    assert (timid.verdict.lead_metric, timid.verdict.level) == ("roc_auc_macro", "beats_baseline")
    assert timid.checks["default-threshold"].status == "failed"
    margins = howgood.evaluate(truth=TRUTH, score=SCORES * 9 - 3)
    assert (margins.metrics["f1_micro"].value, margins.decision) == (None, None)
    assert howgood.evaluate(truth=TRUTH, score=1 - SCORES).verdict.level == "untrustworthy"


@pytest.mark.parametrize(
    "labels",
    [
        ["a|b", "a", "b"],
        ["a; b", "b", "c; a"],
        ["1,2", "2", "3,1", "1"],
        ["1,4,7", "2", "4"],
        ["a b", "a", "b c", "b", "c"],
    ],
)
@pytest.mark.parametrize("plain_rows", [0, 250])
def test_joined_tags_are_never_read_as_classes_or_decimals(labels, plain_rows, tmp_path):
    column = labels[1:2] * plain_rows + labels * 5
    pd.DataFrame({"truth": column, "prediction": column[::-1]}).to_csv(tmp_path / "t.csv")
    with pytest.raises(InputError, match=r"--tags.*--task"):
        howgood.evaluate(tmp_path / "t.csv")


@pytest.mark.parametrize(
    ("labels", "task"),
    [
        (["Salem, OR", "Bend, OR", "Salem, MA", "Rome"], "multiclass"),
        (["1,5", "2", "2,5", "5", "3"], "regression"),
        (["1,2", "2", "3,3", "2,1", "1"], "regression"),
        (["[0, 10)", "[10, 20)", "[20, 30]"], "multiclass"),
        (["very good", "good", "very bad", "bad"], "multiclass"),
        (["[CLS]", "[SEP]", "[PAD]"], "multiclass"),
    ],
)
def test_classes_and_decimal_commas_are_not_taken_for_tags(labels, task):
    assert howgood.evaluate({"truth": labels * 5, "prediction": labels[::-1] * 5}).task == task


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (ROWS.drop(columns="new_red"), {}, "none for 'red'"),
        (ROWS.drop(columns="true_red"), {}, "scores for 'red'"),
        (ROWS.assign(true_red=ROWS.true_red.mask(ROWS.index == 7, 2)), {}, "'2' at position 7"),
        (ROWS, {"score": "p_*"}, r"fits 'p_\*'"),
        (ROWS, {"score": "new_red"}, "every tag needs its own score"),
        (ROWS, {"score": SCORES}, "unnamed"),
        (
            {"t": ["a|b", "NA"], "new_a": [1, 0], "new_b": [1, 0]},
            {"truth": "t", "tags": "|"},
            "--missing",
        ),
        ({"t": [["O", "O", "PER"], ["O"]], "new_O": [1, 0]}, {"truth": "t"}, "token"),
        (
            {"true_a": [1, 0], "true_b": [0, 1], "new_a": [1, 0], "new_b": [0, 1]},
            {},
            "classes or tags",
        ),
    ],
)
def test_refusals(table, options, message):
    with pytest.raises(InputError, match=message):
        howgood.evaluate(table, **{"truth": "true_*", "score": "new_*"} | options)


def test_intervals_are_as_wide_as_the_bootstraps():
    rng, rows = np.random.default_rng(0), len(TRUTH)
    draws = [
        howgood.evaluate(truth=TRUTH, prediction=FLAGS, count=repeats, misses=0).metrics
        for repeats in rng.multinomial(rows, np.full(rows, 1 / rows), 150)
    ]
    for name, found in howgood.evaluate(truth=TRUTH, prediction=FLAGS).metrics.items():
        if found.value is not None:
            for own, part in ((found, lambda x: x), (found.gain, lambda x: x.gain)):
                spread = np.std([part(each[name]).value for each in draws])
                assert own.high - own.low == pytest.approx(3.92 * spread, rel=0.22), name


@pytest.mark.parametrize(("highest", "rows"), [(5, 20), (10, 20), (100, 200), (100, 50)])
def test_amounts_with_one_decimal_do_not_look_like_tags(highest, rows):
    samples = np.random.default_rng(0).uniform(0, highest, (100, rows)).round(1)
    assert not any(joining_mark([f"{x:g}".replace(".", ",") for x in each]) for each in samples)


def test_the_paths_of_large_tables_give_the_same_report(monkeypatch):
    wanted = howgood.evaluate(truth=TRUTH, score=SCORES)
    monkeypatch.setenv("HOWGOOD_THREADS", "2")
    monkeypatch.setattr(areas, "_SIDE_BY_SIDE", range(10**6))
    monkeypatch.setattr(counts, "_WORTH_AN_IMPORT", range(10**6))
    assert_same(howgood.evaluate(truth=TRUTH, score=SCORES), wanted)


def test_tags_with_one_row_each_give_equal_models_no_easy_winner():
    rng, truth = np.random.default_rng(0), np.eye(60, 12, dtype=bool)
    truth[:, 0] = np.arange(60) % 2 == 0

    def has_winner():
        scores = {x: truth + rng.normal(size=truth.shape) for x in "ab"}
        found = howgood.compare(truth=truth, score=scores, metrics="roc_auc_macro", misses=0)
        return found.pairs[0].metrics["roc_auc_macro"].winner is not None

    assert sum(has_winner() for _ in range(40)) <= 4

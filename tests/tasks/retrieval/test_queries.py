"""Ranked results, against the definitions written out plainly."""

import gzip
import math
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from support import assert_same, result_rows

import howgood
from howgood import InputError

pytestmark = pytest.mark.usefixtures("one_thread")
ROWS = pd.DataFrame(result_rows(40)).rename(columns={"name": "doc", "new": "score"})
METRICS = [
    "ndcg@3",
    "ndcg@50",
    "precision@3",
    "precision@50",
    "recall@3",
    "mrr",
    "mrr@2",
    "map",
    "map@3",
]


def of_list(name, grades, judged):
    """`grades` are those of the results in order, and `judged` those of all documents."""
    kind, _, depth = name.partition("@")
    depth, relevant = int(depth or 10**6), sum(each > 0 for each in judged)
    ranks = [rank for rank, each in enumerate(grades[:depth], 1) if each > 0]

    def gained(some):
        return sum(x / math.log2(rank + 1) for rank, x in enumerate(some[:depth], 1) if x > 0)

    if not ranks:
        return 0.0
    return {
        "ndcg": gained(grades) / gained(sorted(judged, reverse=True)),
        "precision": len(ranks) / depth,
        "recall": len(ranks) / relevant,
        "mrr": 1 / ranks[0],
        "map": sum(seen / rank for seen, rank in enumerate(ranks, 1)) / relevant,
    }[kind]


def plainly(rows, ties=("doc", False)):
    lists = [
        (
            own.dropna(subset="score")
            .sort_values(["score", ties[0]], ascending=[False, ties[1]], na_position="first")
            .grade,
            own.grade,
        )
        for _, own in rows.groupby("query")
        if own.grade.notna().any()
    ]
    return {
        name: pytest.approx(np.mean([of_list(name, [*a], [*b.dropna()]) for a, b in lists]))
        for name in METRICS
    }


def values(report):
    return {name: each.value for name, each in report.metrics.items()}


def awkward():
    """A query without results, one without judgments, one without relevant documents, and more."""
    rows = ROWS[["query", "doc", "score", "grade"]].copy()
    rows.loc[(rows["query"] == "q0") | (rows.index % 11 == 0), "score"] = np.nan
    rows.loc[rows["query"] == "q1", "grade"] = np.nan
    rows.loc[rows["query"] == "q2", "grade"] = -1
    return rows


def test_values_follow_trec_eval():
    report = howgood.evaluate(rows := awkward(), query="query", metrics=METRICS)
    assert values(report) == plainly(rows)
    assert (report.rows.units, report.rows.left_out) == (39, 14)
    said = "39 queries, with 0 for the 1 without results and the 1 without a relevant document."
    assert said in report.verdict.text


def test_without_ids_ties_count_against_the_model():
    found = howgood.evaluate(ROWS.drop(columns="doc"), query="query", metrics=METRICS)
    assert values(found) == plainly(ROWS, ties=("grade", True))


def test_whole_number_ids_break_ties_as_text():
    found = howgood.evaluate(query=[1, 1], id=[10, 9], truth=[1, 0], score=[0.5, 0.5])
    assert found.metrics["mrr"].value == 0.5


@pytest.mark.parametrize("grades", [[2, 0, 1, 0, 0], [1], [1, 1, 1, 0], [0, 0, 3]])
def test_the_baseline_is_the_mean_over_every_order(grades):
    size = len(grades)
    found = howgood.evaluate(
        query=[0] * (size + 1), truth=[*grades, 2], score=[*range(size), None], metrics=METRICS
    )
    for name, each in found.metrics.items():
        every = [of_list(name, order, [*grades, 2]) for order in permutations(grades)]
        assert each.baseline == pytest.approx(np.mean(every)), name


def trec_files(folder, rows):
    run, qrels = folder / "system.run.gz", folder / "qrels"
    lines = (
        f"{x.query}\tQ0 {x.doc}  1 {x.score} tag\r\n"
        for x in rows.dropna(subset="score").itertuples()
    )
    run.write_bytes(gzip.compress(("# made by hand\n" + "".join(lines) + "\n").encode()))
    judged = rows.dropna(subset="grade")[::-1]
    qrels.write_text("".join(f"{x.query} 0 {x.doc} {x.grade:.0f}\n" for x in judged.itertuples()))
    return run, qrels


def test_trec_files_and_two_tables_give_the_report_of_one_table(tmp_path, use_small_pieces):
    rows = awkward()
    wanted, (run, qrels) = howgood.evaluate(rows, query="query"), trec_files(tmp_path, rows)
    use_small_pieces(100)
    found = howgood.evaluate(run, truth_file=qrels)
    assert_same(found, wanted, but=["rows"])
    assert found.source.column_files["truth"] == (str(qrels),)
    beir = rows[["query", "doc", "grade"]].set_axis(["query-id", "corpus-id", "score"], axis=1)
    assert_same(then := howgood.evaluate(run, truth_file=beir.dropna()), wanted, but=["rows"])
    assert howgood.evaluate(run, truth_file=beir.dropna(), reference=then).metrics == then.metrics


def test_what_describes_a_query_may_come_with_the_judgments():
    options = {"query": "query", "by": "zone", "weight": "w", "group": "shop"}
    results, judgments = ROWS[["query", "doc", "score"]], ROWS.drop(columns="score")
    found = howgood.evaluate(results, truth_file=judgments, **options)
    assert_same(found, howgood.evaluate(ROWS, **options))
    with pytest.raises(InputError, match="'q0' is judged but has no results"):
        howgood.evaluate(ROWS[14:], truth_file=ROWS[["query", "doc", "grade"]], **options)


def test_unjudged_results_and_the_worst_queries():
    rows = ROWS.assign(grade=ROWS.grade.mask(ROWS.score > 1))
    report = howgood.evaluate(rows, query="query")
    ordered = rows.sort_values(["score", "doc"], ascending=False).groupby("query")
    share = ordered.head(10).grade.isna().mean()
    assert report.retrieval.unjudged.value == pytest.approx(share)
    assert f"Nobody judged {share:.0%} of the average query's top 10" in report.verdict.text
    assert report.checks["unjudged-results"].status == "failed"
    each = {
        q: of_list("ndcg@10", [*x.grade], [*x.grade.dropna()]) for q, x in ordered if x.grade.max()
    }
    worst = report.retrieval.worst
    assert [x.value for x in worst] == pytest.approx(sorted(each.values())[:10])
    assert [x.value for x in worst] == pytest.approx([each[x.id] for x in worst])


def test_ids_that_give_the_answer_away_do_not_beat_the_baseline():
    rows = ROWS.assign(doc=ROWS.grade.fillna(0).astype(str) + ROWS.doc, score=1)
    report = howgood.evaluate(rows, query="query")
    assert (report.metrics["ndcg@10"].value > 0.95, report.verdict.level) == (True, "inconclusive")
    assert report.checks["tied-scores"].status == "failed"
    assert howgood.evaluate(ROWS, query="query").checks["tied-scores"].status == "passed"


def test_ranks_as_scores():
    ranks = ROWS.assign(score=-ROWS.score)
    assert howgood.evaluate(ranks, query="query").verdict.level == "untrustworthy"
    found = howgood.evaluate(ranks, query="query", lower_is_positive=True)
    assert_same(found, howgood.evaluate(ROWS, query="query"))


def test_a_list_too_short_for_its_order_to_matter_is_not_called_useless():
    report = howgood.evaluate(ROWS, query="query", lead="recall@20")
    assert (report.verdict.level, report.checks["short-lists"].status) == ("inconclusive", "failed")


def test_refusals_name_the_lines(tmp_path):
    run, qrels = trec_files(tmp_path, ROWS)
    twice, cut = tmp_path / "twice", tmp_path / "cut"
    twice.write_text("q0 Q0 a 1 2.0 x\nq1 Q0 a 1 2.0 x\n\nq0 Q0 a 2 1.0 x\n")
    cut.write_text("q0 Q0 a 1 2.0 x\nq0 Q0 b 2\n")
    for data, truths, message in [
        (twice, qrels, "'a' is listed twice for the query 'q0', at line 1 and line 4"),
        (cut, qrels, "line 2 has 4 fields"),
        (qrels, run, "Pass the run first"),
        (run, None, "qrels as --truth-file"),
        (
            run,
            {"query": ["x"], "doc": ["a"], "grade": [1]},
            "like 'q0', and the judgments like 'x'",
        ),
        (run, {"query": ["q0"] * 2, "doc": ["a"] * 2, "grade": [1, 0]}, "twice.*--truth-file"),
    ]:
        with pytest.raises(InputError, match=message):
            howgood.evaluate(data, truth_file=truths)
    with pytest.raises(InputError, match="has no id, at position 1"):
        howgood.evaluate(query=[1, 1], id=["a", None], truth=[1, 0], score=[1, 2])

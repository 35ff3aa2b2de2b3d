"""The same input gives the same report, or the same refusal, on a cluster and on one machine."""

import gzip
from contextlib import ExitStack
from dataclasses import replace
from itertools import pairwise

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from support import (
    NAMED,
    SAMPLES,
    amount_rows,
    assert_same,
    binary_rows,
    class_rows,
    loopback_cluster,
    roles_of,
    series_rows,
)

import howgood
import howgood.tasks
from howgood.data.ragged import Ragged
from howgood.data.rows import SOME_AMOUNTS
from howgood.distributed import joins, open_rows, sources, text_blocks
from howgood.engine.catalog import TASKS
from howgood.inputs import Request
from howgood.inputs.parse.groups import id_texts
from howgood.inputs.read import repeats

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def client():
    with loopback_cluster() as connected:
        yield connected


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch, tmp_path):
    monkeypatch.setattr(sources, "PARTITION_BYTES", 2000)
    monkeypatch.setattr(text_blocks, "LAST_BYTES", 300)
    monkeypatch.chdir(tmp_path)


def saved(name, content):
    if isinstance(content, pd.DataFrame) and name.endswith(".parquet"):
        content.to_parquet(name, index=False, row_group_size=40)
    elif isinstance(content, pd.DataFrame) and name.endswith(".xlsx"):
        content.to_excel(name, index=False)
    elif isinstance(content, pd.DataFrame):
        content.to_csv(name, index=False)
    else:
        with open(name, "wb") as file:
            file.write(content if isinstance(content, bytes) else content.encode())
    return name


def in_partitions(frame, *cuts):
    """Unlike `from_pandas`, this keeps any index, every object, and empty partitions."""
    parts = [frame.iloc[a:b] for a, b in pairwise([0, *cuts, len(frame)])]
    with dask.config.set({"dataframe.convert-string": False}):
        return dd.from_delayed([*map(dask.delayed, parts)], meta=frame.iloc[:0], verify_meta=False)


def plain(rows):
    """Every value, in order. Groups are numbered by partition, so they are left to the reports."""
    columns = {}
    for block in rows.collect(lambda block: block) if rows else ():
        for key in block.keys() - {"group", "group_hash"}:
            values = id_texts(x).to_pylist() if isinstance(x := block[key], pa.Array) else x
            values = x.to_bytes() if isinstance(x, Ragged) else values
            columns.setdefault(key, []).extend(map(str, values))
    return columns


def read(data, request, scheduler):
    """The rows and all that is known of them, or the words of the refusal."""
    with ExitStack() as stack:
        try:
            found = stack.enter_context(open_rows(data, request, scheduler))
        except howgood.InputError as error:
            return str(error)
        notes = [x for x in found.setup.source.notes if not x.endswith("divided: 't.csv.gz'.")]
        return {
            "setup": replace(found.setup, source=None),
            "source": (found.setup.source.columns, notes),
            "left_out": [*found.setup.left_out.items()],
            "rows": plain(found.rows),
            "unscored": plain(found.unscored),
            "history": [plain(each.rows) for each in found.history],
        }


@pytest.fixture
def same(client):
    """Reading is all that differs here, and takes far fewer rounds than a report."""

    def both_ways(data, cuts=(0, 7, 50), **options):
        def spread(table):
            return in_partitions(table, *cuts) if isinstance(table, pd.DataFrame) else table

        alone = read(data, request := Request(**options), None)
        request = replace(request, truth_file=spread(request.truth_file))
        assert read(spread(data), request, client) == alone
        return alone

    return both_ways


def case_of(task):
    """A table, the function to call and its options. A task that has no sample fails here."""
    if task in SAMPLES:
        return pd.DataFrame(SAMPLES[task](120)), howgood.evaluate, {}
    sample = NAMED[task][0]
    rows = sample(90, tags=("red", "old")) if task == "multilabel" else sample(90)
    rows, sides = pd.DataFrame(rows).sample(frac=1, random_state=0), {"by": "zone", "group": "shop"}
    if task != "outcome":
        return rows, howgood.evaluate, roles_of(task, "new") | sides
    rows.loc[(rows.name == "e3") | (rows.index % 17 == 0), "old"] = np.nan
    return rows, howgood.compare, roles_of(task, "new", "old") | sides | {"weight": "w"}


@pytest.mark.parametrize("task", TASKS)
def test_every_task(client, task):
    rows, run, options = case_of(task)
    alone = run(rows, **options)
    spread_out = run(in_partitions(rows, 30, 30, 70), **options, scheduler=client)
    assert_same(spread_out, alone)
    assert spread_out.task == task


def test_a_file_for_each_model_with_judgments_apart(client, monkeypatch):
    monkeypatch.setattr(sources, "PARTITION_BYTES", 20_000)
    rows = case_of("retrieval")[0]
    some = rows[rows["query"] != "q5"]
    files = [
        saved(f"{name}.csv", some[["query", "name"]].assign(score=some[name]))
        for name in ("new", "old")
    ]
    judged = saved("judged.parquet", rows[["query", "name", "grade", "zone"]].dropna())
    options = {"truth_file": judged, "query": "query", "id": "name", "by": "zone"}
    options |= {"metrics": "ndcg@10,map"}
    assert_same(
        howgood.compare(files, **options, scheduler=client), howgood.compare(files, **options)
    )


def with_ids(columns):
    rows = pd.DataFrame(columns)
    return rows.assign(id=99_950 + rows.index)


def most_of(rows, seed, *columns):
    return rows[["id", *columns]].sample(frac=0.9, random_state=seed, ignore_index=True)


ROWS = with_ids(binary_rows(100, decimals=1))
SCORES, TRUTHS = most_of(ROWS, 1, "score"), most_of(ROWS, 2, "truth")
IDS = len({*SCORES.id, *TRUTHS.id})


def changed(rows, column, values):
    rows = rows.astype({column: object})
    for row, value in values.items():
        rows.at[row, column] = value
    return rows


def test_a_joined_report_and_its_flagged_rows(client):
    options = {"truth_file": saved("truths.parquet", TRUTHS), "id": "id", "capacity": 20}
    there, here = (
        howgood.evaluate(saved("s.csv", SCORES), **options, scheduler=at, flagged=f"{name}.csv")
        for name, at in (("there", client), ("here", None))
    )
    assert_same(there, here)
    assert there.source == here.source
    pd.testing.assert_frame_equal(pd.read_csv("there.csv"), pd.read_csv("here.csv"))


def test_models_compared_by_a_column_beside_truths_in_memory(client, monkeypatch):
    monkeypatch.setattr(sources, "PARTITION_BYTES", 4000)
    rows = with_ids(amount_rows(100, decimals=0))
    long = pd.concat(most_of(rows, at, "prediction").assign(model=f"m{at}") for at in (10, 2))
    long["prediction"] += np.arange(len(long)) % 3
    options = {"truth_file": rows[["id", "truth"]], "id": "id", "model_column": "model"}
    options |= {"task": "regression", "metrics": "mae"}
    there = howgood.compare(in_partitions(long, 60, 120), **options, scheduler=client)
    assert_same(there, howgood.compare(long, **options))


@pytest.mark.parametrize("most_pairs", [0, 4096], ids=["Dask's shuffle", "a task for each pair"])
def test_no_worker_holds_all_the_ids(same, monkeypatch, most_pairs):
    monkeypatch.setattr("howgood.distributed.shuffles.MOST_PAIRS", most_pairs)
    held, original = [], joins._shuffled

    def recording(cluster, *arguments):
        parts = original(cluster, *arguments)
        held.append(cluster.gather(lambda x: len(x[0] if isinstance(x, dict) else x), parts))
        return parts

    monkeypatch.setattr(joins, "_shuffled", recording)
    found = same(SCORES, truth_file=TRUTHS, id="id")
    assert found["left_out"] == [("no truth", IDS - 90), ("no prediction", IDS - 90)]
    assert [sum(sizes) for sizes in held] == [90, IDS]
    assert max(map(max, held)) < 50


POINTS = SCORES.assign(id=SCORES.id.map("{}.0".format))
EXPONENT = SCORES.assign(id=SCORES.id.astype(str).replace("100000", "1e+05"))
JOINS = {
    "points": (POINTS, TRUTHS, f"of {IDS} ids"),
    "points in most partitions": (changed(POINTS, "id", {80: "x"}), TRUTHS, "share no id"),
    "an exponent": (EXPONENT, TRUTHS, f"of {IDS} ids"),
    "an exponent among codes": (EXPONENT, changed(TRUTHS, "id", {80: "x"}), f"of {IDS + 2} ids"),
    "no id": (SCORES, changed(TRUTHS, "id", {60: None, 85: None}), "no id at position 60"),
    "duplicates": (
        changed(SCORES, "id", {3: 1, 70: 1, 20: 2, 60: 2, 80: 2, 5: 3, 88: 3}),
        TRUTHS,
        "id '2', at position 20 of the predictions and at position 60",
    ),
    "no rows": (SCORES, TRUTHS[:0], "the truth table has no rows"),
    "a bad value": (changed(SCORES, "score", {55: "oops"}), TRUTHS, "'oops' at position 55"),
}


@pytest.mark.parametrize(("scores", "truths", "words"), JOINS.values(), ids=JOINS)
def test_joins(same, scores, truths, words):
    assert words in str(same(scores, truth_file=truths, id="id"))


def test_a_line_is_found_in_the_table_that_has_the_row(same):
    scores = saved("s.csv", SCORES.assign(w=1))
    found = same(scores, truth_file=saved("t.csv", TRUTHS), id="id", weight="w")
    assert "of 't.csv', whose id is not in 's.csv'" in found


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        ({}, {9: "2", 70: "2", 88: "2"}, "truths differ for 3 ids"),
        ({}, {9: "1.0", 70: "1.00"}, "of 100 ids"),
        ({0: "x"}, {0: "x", 9: "1.0", 70: "1.00"}, "truths differ for 2 ids"),
        ({0: "0,5", **dict.fromkeys(range(1, 9), "1,125")}, None, "of 100 ids"),
    ],
    ids=["values", "spellings", "spellings beside a word", "a decimal comma"],
)
def test_truths_are_compared_by_their_whole_columns(same, first, second, words):
    rows = ROWS[["id", "score"]].assign(truth="1")
    second = second or {row: text.replace(",", ".") + "0" for row, text in first.items()}
    files = [
        saved("a.csv", changed(rows, "truth", first)),
        saved("b.csv", changed(rows, "truth", second)[::-1]),
    ]
    assert words in str(same(files, id="id", several_models=True))


def test_a_join_of_files_whose_types_differ(same, tmp_path):
    (tmp_path / "parts").mkdir()
    rows = with_ids(class_rows(100, classes=3))
    rows["truth"] = rows.truth.str[1].astype(int)
    rows["score"] = rows[["c0", "c1", "c2"]].to_numpy().round(3).tolist()
    scores = most_of(rows, 1, "score")
    saved("parts/a.parquet", scores[:50]), saved("parts/b.csv", scores[50:])
    truths = most_of(rows, 2, "truth").astype("category")
    assert same("parts", truth_file=truths, id="id")["setup"].classes == ("0", "1", "2")


def test_a_join_of_tags_on_ids_that_are_bytes(same):
    ids = [b"\xff" * (at == 70) + b"%d" % at for at in range(100)]
    tags = [["a", "b"][: at % 3] if at > 9 else [] for at in range(100)]
    truths = pd.DataFrame({"id": ids, "truth": tags})
    found = same(pd.DataFrame({"id": ids[::-1], "prediction": tags}), truth_file=truths, id="id")
    assert (found["setup"].task, found["setup"].rows_used) == ("multilabel", 100)


def test_a_joined_forecast_with_a_history(same):
    rows = with_ids(series_rows(120))
    past, rows = rows[:20], rows[20:]
    options = {"truth_file": most_of(rows, 2, "truth", "date"), "id": "id", "time": "date"}
    found = same(most_of(rows, 1, "prediction"), **options, history=past[["date", "truth"]])
    assert len(found["history"][0]["truth"]) == 20


AMOUNTS = pd.DataFrame(amount_rows(300, decimals=2))


def with_sums(rows, first=False, **label):
    sums = rows.sum().to_frame().T.assign(**label)
    rows = rows.assign(**dict.fromkeys(label, "a"))
    return pd.concat([sums, rows] if first else [rows, sums])[[*label, "truth", "prediction"]]


@pytest.mark.parametrize("label", [{}, {"name": "Total"}], ids=["bare", "labelled"])
@pytest.mark.parametrize(
    ("name", "first", "beside", "line"),
    [
        ("t.csv", False, False, 302),
        ("t.csv", True, False, 2),
        ("t.csv", False, True, 302),
        ("t.xlsx", False, False, 302),
    ],
)
def test_a_totals_row(same, label, name, first, beside, line):
    rows = with_sums(AMOUNTS, first, **label)
    others = [saved(f"{at}.parquet", rows[at : at + 9]) for at in (1, 20)] if beside else []
    files = [*others[:1], saved(name, rows), *others[1:]]
    assert f"totals row at line {line} of" in same(files)


def test_totals_rows_that_are_joined(same):
    rows = pd.DataFrame(amount_rows(60)).assign(id=range(60))
    rows = pd.concat([rows, rows.sum().to_frame().T]).astype({"id": int})
    truths = saved("truths.csv", rows[["id", "truth"]])
    found = same(saved("p.csv", rows[["id", "prediction"]]), truth_file=truths, id="id")
    assert "totals row at line 62 of" in found


def test_one_of_many_short_files_may_add_up_by_chance(same):
    steps = [1, 1, 1, 1, 1, 1]
    files = [
        saved(f"{n}.csv", pd.DataFrame({"truth": [n, *steps], "prediction": [n, *steps]}) + 0.0)
        for n in range(2, 14)
    ]
    assert same(files, target=SOME_AMOUNTS)["setup"].rows_used == 84
    assert "totals row at line 2 of '6.csv'" in same(files[:6], target=SOME_AMOUNTS)


def test_a_totals_row_past_where_a_block_would_end(same, monkeypatch, tmp_path):
    monkeypatch.undo()
    text = with_sums(AMOUNTS, name="Total").to_csv(index=False)
    monkeypatch.setattr(sources, "PARTITION_BYTES", text.index("Total") - 2)
    assert "totals row at line 302" in same(saved(f"{tmp_path}/t.csv", text + "\n" * 9000))


HEAD, LINES = "note,truth,score\n", "a,1,0.25\na,0,0.75\n" * 150
SPANNING = '"{}",1,0.5\n'.format('some ""words"",\n' * 40)
TEXTS = {
    "values that span blocks": (HEAD + (SPANNING + LINES[:18]) * 9, "rows_read=27"),
    "a value longer than a block": (HEAD + SPANNING.replace("some", "x" * 150) + LINES, "=301"),
    "a bad row after them": (HEAD + SPANNING * 9 + "a,1\n" + LINES, "line 371"),
    "a bad value after them": (HEAD + SPANNING * 9 + "a,1,x\n" + LINES, "'x' at line 371"),
    "an open quote": (HEAD + LINES + '"a,1,0.5\n' + LINES, "line 302 has a quote"),
    "blocks of blank lines": (HEAD + LINES + "\n" * 5000 + LINES + ",,\n" * 900, "rows_read=600"),
    "a count that ends a block": (
        HEAD + LINES[:1980] + "(220 rows)\n" + LINES + "(520 rows)",
        "more",
    ),
    "carriage returns": ((HEAD + LINES * 2 + "a,1,x\n").replace("\n", "\r"), "line 602"),
    "a long title": (("x" * 70 + "\n") * 60 + HEAD + LINES, "header at line 61"),
    "a count in an archive": (gzip.compress(f"{HEAD}{LINES}(300 rows)".encode()), "the count"),
    "Windows-1252": ((HEAD + SPANNING.replace("some", "été") * 9).encode("cp1252"), "rows_read=9"),
}


@pytest.mark.parametrize(("text", "words"), TEXTS.values(), ids=TEXTS)
def test_text(same, text, words):
    assert words in str(
        same(saved("t.csv.gz" if text[0] == 0x1F else "t.csv", text), truth="truth")
    )


def test_a_line_that_is_too_long(same, monkeypatch):
    monkeypatch.setattr(sources, "PARTITION_BYTES", 1 << 20)
    text = HEAD + LINES * 200 + "x" * (9 << 20) + ",1,0.5\n"
    assert "longer than 8 MB" in same(saved("t.csv", text))


def test_a_path_is_never_a_pattern_or_a_url(same, tmp_path):
    (tmp_path / "zip:").mkdir()
    names = ["a::b.csv", "zip://c.csv", "*[1]?{x,y}.csv", "d::e.parquet"]
    for seed, name in enumerate(names):
        saved(f"{tmp_path}/{name}".replace("//", "/"), pd.DataFrame(binary_rows(60, seed)))
    assert same(names)["setup"].rows_read == 4 * 60


def test_files_with_most_ids_in_common(same, monkeypatch):
    monkeypatch.setattr(repeats, "_PROBES", 40)
    rows = with_ids(binary_rows(400))
    files = [saved("a.csv", rows[:150]), saved("b.csv", rows[45:])]
    assert "Most ids in column 'id' of 'a.csv', such as '99997'" in same(files, id="id")


def test_ids_keep_a_point_unless_all_have_one(same):
    rows = ROWS.assign(id=ROWS.id.map("{}.0".format))
    assert same(rows, id="id")["rows"]["id"][0] == "99950"
    assert same(changed(rows, "id", {99: "x"}), id="id")["rows"]["id"][0] == "99950.0"


PAIR = ROWS[["truth", "score"]]
NESTED = pd.DataFrame({"truth": [0, 1] * 600, "out": [{}] * 1100 + [{"p": 0.5}] * 100})
FRAMES = {
    "rows": (ROWS.set_index(["id", "other"]), {}, "rows_read=100"),
    "a named index": (ROWS.set_index("id"), {"id": "id"}, "no column 'id'"),
    "an index named as a column": (ROWS.set_index("truth", drop=False), {}, "rows_read=100"),
    "columns": (
        PAIR.set_axis(pd.MultiIndex.from_tuples([("a", "y"), ("a", "p")]), axis=1),
        {"truth": "('a', 'y')", "score": "('a', 'p')"},
        "rows_read=100",
    ),
    "numbers": (PAIR.set_axis([1, 0], axis=1), {"truth": "1", "score": "0"}, "rows_read=100"),
    "a number for a name": (PAIR.set_axis([1, 0], axis=1), {"truth": 1, "score": 0}, "name"),
    "a name twice": (ROWS.set_axis(["truth", "score", "x", "x"], axis=1), {}, "rows_read=100"),
    "objects": (changed(PAIR, "truth", {3: 0.5, 60: "x"}), {}, "'x' at position 60"),
    "a late key": (NESTED, {"score": "out.p"}, "rows_used=100"),
    "no rows": (PAIR[:0], {}, "no rows"),
}


@pytest.mark.parametrize(("frame", "options", "words"), FRAMES.values(), ids=FRAMES)
def test_frames(same, frame, options, words):
    assert words in str(same(frame, (0, 7, 50, 1050), **options))


def test_the_first_rows_may_lie_in_several_partitions(same):
    rows = pd.DataFrame(
        {"truth": [None] * 7 + [["a"], ["a", "b"]] * 20, "prediction": [["a"]] * 47}
    )
    assert same(rows)["setup"].task == "multilabel"

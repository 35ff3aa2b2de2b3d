"""A dotted name reaches into nested objects and structs."""

import json

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest
from support import assert_same, binary_rows

import howgood
from howgood.inputs import read_table

pytestmark = pytest.mark.usefixtures("one_thread")
FLAT = binary_rows(120)
RECORDS = [
    {
        "gold": {"label": int(truth)},
        "out": None if i == 3 else {"a.b": {"p": float(score)}, "score": 0.5},
        "meta": {"zone": "ab"[i % 2]},
        "x": float(other),
    }
    for i, (truth, score, other) in enumerate(zip(*FLAT.values(), strict=True))
]
ARROW = pa.Table.from_pylist(RECORDS)
NAMES = {"truth": "gold.label", "score": "OUT.a.b.p", "by": "meta.zone"}


def saved(kind, folder):
    path = folder / f"t.{kind}"
    if kind == "jsonl":
        path.write_text("\n".join(map(json.dumps, RECORDS)))
    else:
        (pyarrow.parquet.write_table if kind == "parquet" else pyarrow.feather.write_feather)(
            ARROW, path
        )
    return path


TABLES = {
    "records": lambda: RECORDS,
    "arrow table": lambda: ARROW,
    "dict": ARROW.to_pydict,
    "pandas": lambda: pd.DataFrame(RECORDS),
    "pandas structs": lambda: ARROW.to_pandas(types_mapper=pd.ArrowDtype),
    "polars": lambda: pl.from_arrow(ARROW),
    "lazy": lambda: pl.from_arrow(ARROW).lazy(),
}


@pytest.mark.parametrize("kind", ["jsonl", "parquet", "arrow", *TABLES])
def test_any_table(kind, tmp_path):
    data = TABLES[kind]() if kind in TABLES else saved(kind, tmp_path)
    score = [None if i == 3 else each for i, each in enumerate(FLAT["score"])]
    by = {"meta.zone": ["a", "b"] * 60}
    wanted = howgood.evaluate(truth=FLAT["truth"], score=score, by=by, metrics="roc_auc,f1")
    found = howgood.evaluate(data, **NAMES, metrics="roc_auc,f1")
    assert_same(found, wanted)
    assert found.source.columns["score"] == "out.a.b.p"


def test_a_real_column_wins_and_others_are_not_found(tmp_path):
    table = ARROW.append_column("gold.label", pa.array(1 - FLAT["truth"]))
    pyarrow.parquet.write_table(table, path := tmp_path / "t.parquet")
    for data in (table, path):
        found = howgood.evaluate(data, truth="gold.label", score="out.a.b.p", metrics="roc_auc")
        assert found.metrics["roc_auc"].value < 0.3
    with pytest.raises(howgood.InputError, match="usual name for predictions"):
        howgood.evaluate(ARROW, truth="gold.label")
    with pytest.raises(howgood.InputError, match=r"no column 'gold\.lable'"):
        howgood.evaluate(ARROW, truth="gold.lable", score="x")


def test_what_holds_the_truth_is_no_segment_and_no_feature(tmp_path):
    path = saved("jsonl", tmp_path)
    assert [*howgood.evaluate(path, truth="gold.label", score="x", by="auto").slices] == ["meta"]
    found = howgood.validate(path, truth="gold.label", ignore="out", group="x", by="auto", folds=2)
    assert found.validation.features == ("meta",)
    assert "gold" not in found.slices
    named = howgood.validate(
        pd.DataFrame(RECORDS), truth="gold.label", features="out.a.b.p", folds=2
    )
    assert named.metrics["roc_auc"].value > 0.7


@pytest.mark.parametrize("kind", ["jsonl", "parquet"])
def test_split_writes_the_rows_as_they_were(kind, tmp_path):
    paths = {side: tmp_path / f"{side}.{kind}" for side in ("train", "test")}
    _, test = sides = howgood.split(saved(kind, tmp_path), truth="gold.label", **paths)
    assert set(sides.summary.sides["test"].classes) == {"0", "1"}
    assert read_table(paths["test"]).data.column_names == test.column_names == [*RECORDS[0]]


def test_a_list_in_a_json_cell_is_strict_json(tmp_path):
    (path := tmp_path / "t.jsonl").write_text(
        '{"a": [1, 2.50, "3", NaN, -Infinity, {"b": true}], "n": 7}'
    )
    assert read_table(path).data.to_pylist() == [
        {"a": '[1, 2.50, "3", null, -1e999, {"b": true}]', "n": "7"}
    ]

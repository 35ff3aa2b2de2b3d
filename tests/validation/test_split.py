import csv
import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import howgood
from howgood import InputError


@pytest.mark.parametrize("seed", range(5))
def test_every_row_is_on_one_side_and_classes_keep_their_share(customers, seed):
    table = customers(500, seed)
    sides = howgood.split(table, validation_size="10%", seed=seed)
    assert sorted(i for side in sides for i in side.index) == list(table.index)
    for side, share in zip(sides, (0.7, 0.1, 0.2), strict=True):
        for label in (0, 1):
            assert abs((side.truth == label).sum() - share * (table.truth == label).sum()) <= 1


def test_the_seed_matters_and_the_order_of_rows_does_not(customers):
    table = customers()
    test = howgood.split(table)[1]
    assert howgood.split(table.sample(frac=1, random_state=1))[1].sort_index().equals(test)
    assert not howgood.split(table, seed=1)[1].equals(test)


@pytest.mark.parametrize("seed", range(5))
def test_groups_and_copies_stay_whole(customers, seed):
    table = pd.concat([customers(150, seed)] * 2, ignore_index=True)
    table["home"] = np.random.default_rng(seed).integers(0, 400, 300)
    table["key"] = [f"K{i}" for i in range(300)]
    train, test = howgood.split(table, group="home", seed=seed)
    assert not set(train.home) & set(test.home)
    assert not set(train.a) & set(test.a)
    assert 45 <= len(test) <= 75
    assert abs(test.truth.mean() - table.truth.mean()) < 0.08


def test_a_rare_class_reaches_both_sides():
    table = pd.DataFrame({"x": np.arange(50) / 7, "truth": [1, 1] + [0] * 48})
    assert [side.truth.sum() for side in howgood.split(table)] == [1, 1]


def test_whole_categories_are_not_held_out():
    table = pd.DataFrame({"plan": list("abcde") * 40, "truth": np.arange(200) / 3})
    sides = howgood.split(table)
    assert set(sides[0].plan) == set(sides[1].plan) == set("abcde")
    assert "features of a training row: 40" in sides.summary.notes[0]


def test_time_trains_on_the_past_with_a_gap_and_whole_timestamps(customers):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(301) // 7, unit="D")
    table = customers(301).assign(day=days).sample(frac=1, random_state=0)
    train, test = howgood.split(table, time="day")
    assert train.day.max() < test.day.min()
    assert len(train) + len(test) == 301
    sides = howgood.split(table, time="day", gap="1w")
    assert (sides[1].day.min() - sides[0].day.max()).days == 8
    assert sides.summary.left_out_by_cause == {"in the gap": 49}


def test_time_and_groups_combine_even_when_every_group_spans_all_times(customers):
    table = customers(400).assign(shop=np.arange(400) % 20, week=np.arange(400) // 20)
    sides = howgood.split(table, time="week", group="shop")
    train, test = sides
    assert train.week.max() < test.week.min()
    assert not set(train.shop) & set(test.shop)
    assert (len(train), len(test), sides.summary.rows["left_out"]) == (160, 40, 200)


@pytest.mark.parametrize(
    "convert",
    [
        pd.DataFrame,
        pl.DataFrame,
        pl.LazyFrame,
        pa.table,
        dict,
        lambda columns: pd.DataFrame(columns).to_dict("records"),
    ],
)
def test_tables_come_back_in_their_own_type(convert):
    table = convert({"x": [i / 3 for i in range(20)], "truth": ["cat", "dog"] * 10})
    train, test = howgood.split(table)
    assert type(train) is type(test) is type(table)
    assert len(howgood.split(test, test_size=0.5, task="regression").summary.sides) == 2


def test_csv_values_are_written_as_typed(command):
    rows = [
        [f"{i:03}", f"{i},50", 'Zoë;\r"x"\n', " NA", "ja" if i % 2 else "nee"] for i in range(20)
    ]
    header = ["code", "amount", "note", "gap", "truth"]
    with open("in.csv", "w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([header, *rows])
    status, out, _ = command("split in.csv --json")
    written = []
    for name in ("in_train.csv", "in_test.csv"):
        assert Path(name).read_bytes().startswith(b"\xef\xbb\xbfcode;amount;note;gap;truth\r\n")
        with open(name, encoding="utf-8-sig", newline="") as file:
            written += list(csv.reader(file, delimiter=";"))[1:]
    assert (status, sorted(written)) == (0, rows)
    assert json.loads(out)["sides"]["test"]["classes"] == {"ja": 0.5, "nee": 0.5}


def test_json_lines_parquet_and_workbooks_keep_their_types(command, customers):
    lines = [f'{{"x": {i}.50, "code": "0{i}", "tags": [1], "truth": {i % 2}}}' for i in range(10)]
    Path("a.jsonl").write_text("\n".join(lines))
    table = customers(20).assign(day=pd.date_range("2024-01-01", periods=20), code="007")
    table.to_parquet("b.parquet", index=False)
    table.to_excel("c.xlsx", index=False)
    for name in ("a.jsonl", "b.parquet", "c.xlsx"):
        assert command(f"split {name}")[0] == 0
    sides = ("train", "test")
    assert sorted(x for s in sides for x in Path(f"a_{s}.jsonl").read_text().splitlines()) == lines
    both = pd.concat([pd.read_parquet(f"b_{side}.parquet") for side in sides])
    assert both.sort_values("day", ignore_index=True).equals(table)

    def cells(name):
        return list(openpyxl.load_workbook(name).active.values)[1:]

    assert sorted(cells("c_train.xlsx") + cells("c_test.xlsx")) == sorted(cells("c.xlsx"))


def test_no_file_is_replaced_unasked(command, customers):
    customers().to_csv("in.csv", index=False)
    Path("in_test.csv").write_text("mine")
    status, _, error = command("split in.csv")
    assert (status, Path("in_test.csv").read_text()) == (2, "mine")
    assert "--overwrite" in error
    assert not Path("in_train.csv").exists()
    assert command("split in.csv --train in.csv --overwrite")[0] == 2
    assert command("split in.csv --overwrite")[0] == 0
    assert len(pd.read_csv("in_test.csv")) == 60


def test_a_failed_write_leaves_no_side_behind(command, customers, monkeypatch):
    from howgood.validation.splits import split_files

    customers().to_csv("in.csv", index=False)
    write = split_files._write_csv

    def full_disk(table, rows, path):
        write(table, rows, path)
        if "test" in path.name:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(split_files, "_write_csv", full_disk)
    assert command("split in.csv")[0] == 2
    assert [path.name for path in Path().iterdir()] == ["in.csv"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"test_size": 20}, "--test-size"),
        ({"test_size": 0.6, "validation_size": 0.4}, "no rows to train on"),
        ({"gap": 3}, "--gap needs --time"),
        ({"time": "a", "gap": 99}, "No rows are left for the train side"),
        ({"group": np.zeros(300)}, "1 different group"),
        ({"truth": ["odd"] + ["even"] * 299}, "'odd' has 1 row"),
    ],
)
def test_bad_options_are_refused(customers, options, words):
    with pytest.raises(InputError, match=words):
        howgood.split(customers(), **options)

"""Arrays and frames."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

pytestmark = pytest.mark.usefixtures("any_blocks")
COLUMNS = {"truth": ["no", "yes", None, "yes", "no"], "score": [0.25, 0.5, 0.75, None, 1.0]}


@pytest.mark.parametrize(
    "make",
    [
        dict,
        pa.table,
        pa.record_batch,
        pd.DataFrame,
        pl.DataFrame,
        pl.LazyFrame,
        lambda columns: pd.DataFrame(columns).astype({"truth": "category", "score": "Float32"}),
        lambda columns: pd.DataFrame(columns, dtype=object, index=list("abcde")),
        lambda columns: pl.DataFrame(columns).cast({"truth": pl.Enum(["x", "yes", "no"])}),
        lambda columns: pa.concat_tables([pa.table(columns)] * 2).slice(5),
        lambda columns: pa.table(columns).to_pylist(),
    ],
)
def test_any_table(make, read, plain):
    assert plain(read(make(COLUMNS))) == {
        "truth": [False, True, False],
        "score": [0.25, 0.5, 1.0],
        "row": [0, 1, 4],
        "classes": ("no", "yes"),
        "left_out": {"no truth": 1, "no prediction": 1},
    }


@pytest.mark.parametrize("dtype", ["?", "i1", "u8", "f2", "f4", "g", ">i4", "O", "U1", "S1"])
def test_any_dtype_and_shape(dtype, read):
    values = np.array([1, 0, 0, 1]).astype(dtype)
    got = read(truth=values[:, None], score=values[::-1], by=values, group=values, id=values)
    assert got.rows["truth"].tolist() == [True, False, False, True]
    score = got.rows[got.setup.models[0].score]
    assert (score.tolist(), score.dtype, score.flags.c_contiguous) == ([1, 0, 0, 1], float, True)


def test_narrow_integers_do_not_overflow(read):
    values = np.array([-128, 127, 0, 0], np.int8)
    assert read(truth=values, prediction=values).rows["truth"].tolist() == [0, 2, 1, 1]


@pytest.mark.parametrize(
    "truth",
    [
        np.ma.array([1, 7, 0], mask=[0, 1, 0]),
        pd.array([1, None, 0], "Int64"),
        pd.Series([True, pd.NA, False], dtype="boolean"),
        pl.Series([True, None, False]),
        [1, float("nan"), "0"],
        ["yes", float("nan"), "no"],
        [Decimal(1), None, Decimal("0.0")],
    ],
)
def test_missing_values_of_any_kind(truth, read, plain):
    got = plain(read(truth=truth, score=[0.1, 0.2, 0.3]))
    assert (got["truth"], got["left_out"]) == ([True, False], {"no truth": 1})


def test_inputs_are_neither_copied_nor_changed(read):
    truth, score = np.array([True, False] * 3), np.linspace(0, 1, 6)
    truth.flags.writeable = score.flags.writeable = False
    got = read(pd.DataFrame({"truth": truth, "score": score}, copy=False))
    assert np.shares_memory(got.rows[got.setup.models[0].score], score)
    assert np.shares_memory(got.rows["truth"], truth)
    assert read(truth=truth, score=score, positive=False).rows["truth"].tolist() == [0, 1] * 3


def test_stored_dates(read):
    days = np.array(["1970-01-02", "1969-12-31"], "M8[D]")
    zoned = pd.Series(days).dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")
    for time in (days, days.tolist(), days.astype("M8[ns]"), zoned, pl.Series(days)):
        got = read(truth=[0, 1], score=[0.5, 0.5], time=time)
        assert (got.rows["time"].tolist(), got.setup.time_is_dates) == ([86400, -86400], True)


def test_arrays_beside_a_table(read, plain):
    for table in ({"truth": ["a", "b", "c"]}, "truth\na\nb\nc\n"):
        got = read(table, prediction=np.array(["a", "a", "c"]), by={"k": [1, 1, 2]})
        assert (plain(got)["prediction"], plain(got)["k"]) == ([0, 0, 2], ["1", "1", "2"])
    assert plain(read({"truth": ["a", "b", "c"]}, prediction=["c", "b", "a"]))["prediction"][0] == 2


def test_bad_arrays(refused):
    truth = pd.Series([1, 0, 1])
    refused(["indexes"], truth=truth, score=pd.Series([0.1, 0.2, 0.3], [2, 1, 0]))
    refused(["indexes"], truth.to_frame("truth"), score=pd.DataFrame({0: truth, 1: truth})[::-1])
    refused(["3 rows", "has 2"], truth=truth, score=[0.1, 0.2])
    refused(["shape (3, 2)"], truth=truth, score=truth, weight=np.eye(3, 2))
    refused(["every tag needs its own"], truth=np.eye(3, 2), score=truth)
    refused(["a set"], truth={0, 1}, score=[0.1, 0.2])
    refused(["complex"], truth=truth, score=[1j] * 3)
    refused(["list"], truth=truth, score=pa.array([[[0.5]]] * 3))
    refused(["'x' at position 1"], truth=truth, score=[0.5, "x", 1])
    refused(["no rows"], truth=[], score=[])
    refused(["no table"], truth="y", score=truth)
    refused(["not a table"], np.ones(3), score=truth)
    refused(["nothing to evaluate"], truth=truth)
    refused(["no truth"], score=truth)

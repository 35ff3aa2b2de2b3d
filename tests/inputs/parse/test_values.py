"""Numbers, dates, and the columns that go with each row."""

import datetime
import math

import numpy as np
import pytest

pytestmark = pytest.mark.usefixtures("any_blocks")


def column(*cells, name="x"):
    """A file whose column `name` holds these cells."""
    rows = [f"{i % 2}\t0.5\t{cell}\n" for i, cell in enumerate(cells)]
    return f"truth\tp\t{name}\n" + "".join(rows)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234", "1,300", "2,5"], [1.234, 1.3, 2.5]),
        (["1,234", "1,300", "2.5"], [1234, 1300, 2.5]),
        (["1.234", "1.300", "17", "18", "19", "1.234,5"], [1234, 1300, 17, 18, 19, 1234.5]),
        (["1.234", "12.500"], [1.234, 12.5]),
        (["1,234,567", "12,34,567.5"], [1234567, 1234567.5]),
        (["-$5.50", "$-6", "($1,200.00)", " 7 ", "\u22128"], [-5.5, -6, -1200, 7, -8]),
        (["13.4%", "7 %", "0", "1e1%"], [0.134, 0.07, 0, 0.1]),
        (["1,5E-3", "Inf", "-inf"], [0.0015, math.inf, -math.inf]),
        (["1.5", "NA", " n/a", "NaN", "null", "None", "\\N", " "], [1.5]),
    ],
)
def test_numbers(cells, values, read, plain):
    assert plain(read(column(*cells), score="x"))["score"] == values


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["12", "1,234"], ["'1,234' at line 3", "--decimal"]),
        (["0.5", "1", "1", "1", "0,5"], ["'0.5' at line 2", "'0,5' at line 6"]),
        (["0.5", "1,2,3"], ["'1,2,3' at line 3"]),
        (["0.5", "0x10"], ["'0x10' at line 3"]),
        (["0.5", "nan(1)"], ["'nan(1)' at line 3"]),
        (["0.5", "--1"], ["'--1' at line 3"]),
        (["0.5", "TRUE"], ["'TRUE' at line 3"]),
        (["0.5", "#N/A"], ["spreadsheet error", "--missing '#N/A'"]),
        (["50%", "25"], ["mixes units", "line 2", "line 3"]),
        (["$5", "€5"], ["mixes units"]),
    ],
)
def test_doubtful_numbers(cells, words, refused):
    refused(words, column(*cells), score="x")


def test_a_point_is_doubted_where_commas_are_decimal(refused, read, plain):
    text = "truth;pred\n12.000;13.500\n9.000;950\n"
    refused(["'12.000'", "--decimal"], text)
    assert plain(read(text, decimal=","))["prediction"] == [13500, 950]
    refused(["'2.083'", "--decimal"], "truth\tscore\tw\n1\t0,5\t2.083\n", weight="w")
    refused(["'0.5' at line 2", "--decimal ','"], column("0.5"), score="x", decimal=",")


def test_missing_names_the_only_spellings(read, plain, refused):
    got = plain(read(column("0.5", "-999.0", "?", ""), score="x", missing=("-999", "?")))
    assert (got["score"], got["left_out"]) == ([0.5], {"no prediction": 3})
    refused(["'NA'"], column("0.5", "NA"), score="x", missing=("?",))
    assert read(truth=[1, 0, -9], score=[0.1, 0.2, 0.3], missing=("-9",)).setup.rows_used == 2


@pytest.mark.parametrize(
    ("cells", "last"),
    [
        (["2024-01-02", "2024-03-04 05:06:07.5"], "2024-03-04 05:06:07.5"),
        (["2024-01-02T00:00Z", "2024-03-04T05:06+02:00"], "2024-03-04 03:06"),
        (["2024-01-02 00:00:00 UTC", "2024-03-04 05:06:00 UTC"], "2024-03-04 05:06"),
        (["2024-1-2", "2024-3-4"], "2024-03-04"),
        (["01/02/2024"] * 4 + ["13/02/2024", "04/03/2024"], "2024-03-04"),
        (["1/13/24 1:00 AM", "3/4/24 5:06 PM"], "2024-03-04 17:06"),
        (["04-May-24", "04-Mar-24"], "2024-03-04"),
        (["2024-01", "2024-03"], "2024-03-01"),
    ],
)
def test_dates(cells, last, read):
    got = read(column(*cells), score="p", time="x")
    expected = datetime.datetime.fromisoformat(last).replace(tzinfo=datetime.UTC).timestamp()
    assert (got.setup.time_is_dates, got.rows["time"][-1]) == (True, expected)


def test_date_format(read, refused):
    text = column("01/02/2024", "03/02/2024")
    refused(["'01/02/2024' at line 2", "--date-format '%d/%m/%Y'"], text, score="p", time="x")
    assert np.diff(read(text, score="p", time="x", date_format="%d/%m/%Y").rows["time"]) == 172800
    refused(["not a date format"], text, score="p", time="x", date_format="%Q")
    compact = column("20240131", "20240201")
    assert not read(compact, score="p", time="x").setup.time_is_dates
    assert np.diff(read(compact, score="p", time="x", date_format="%Y%m%d").rows["time"]) == 86400


@pytest.mark.parametrize(
    ("role", "cells", "words"),
    [
        ("time", ["2024-02-28", "2024-02-30"], ["'2024-02-30' at line 3"]),
        ("time", ["13/01/2024", "01/13/2024"], ["'01/13/2024' at line 3"]),
        ("time", ["2024-01-01", "2024-01-02", "45000", "45001"], ["line 4"]),
        ("time", ["soon", "later"], ["'soon' at line 2", "--date-format"]),
        ("time", ["2024-01-01", ""], ["missing", "line 3"]),
        ("weight", ["1", "-1"], ["-1 at line 3", "--weight"]),
        ("weight", ["1", "NA"], ["missing", "line 3"]),
        ("weight", ["1", "inf"], ["finite", "line 3"]),
        ("weight", ["0", "0"], ["No row can be used"]),
        ("count", ["1", "2.5"], ["2.5 at line 3", "--weight"]),
        ("count", ["1", "-2"], ["-2 at line 3"]),
        ("count", ["1", "1e300"], ["line 3"]),
        ("group", ["a", " "], ["missing", "line 3"]),
        ("group", ["EU", "NA"], ["line 3", "--missing ''"]),
        ("cost_fn", ["1", "-3"], ["-3 at line 3", "--cost-fn"]),
        ("benefit", ["1", ""], ["missing", "line 3"]),
    ],
)
def test_bad_side_columns(role, cells, words, refused):
    refused(words, column(*cells), score="p", **{role: "x"})


def test_rows_are_counted_by_cause(read, plain):
    text = "truth,score,w,n,g\n1,.9,1,2,a\nx,.1,0,3,\n,.2,,5,\n0,,2,7,b\n0,.3,1,0,\n0,.4,3,11,a\n"
    got = read(text, weight="w", count="n", group="g", id="g")
    assert (got.setup.rows_read, got.setup.rows_used) == (28, 13)
    assert got.setup.left_out == {"no truth": 5, "no prediction": 7, "weight 0": 3}
    assert (plain(got)["row"], plain(got)["weight"], got.setup.classes) == (
        [0, 5],
        [1, 3],
        ("0", "1"),
    )
    rest = got.unscored
    assert (rest["row"].tolist(), rest["count"].tolist(), rest["id"].to_pylist()) == (
        [3],
        [7],
        ["b"],
    )
    assert got.groups.take(rest["group"]).to_pylist() == ["b"]


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_extreme_weights_are_scaled_exactly(scale, read):
    got = read(truth=[1, 0], score=[0.9, 0.1], weight=[scale, 3 * scale])
    assert (got.rows["weight"] * got.setup.weight_unit).tolist() == [scale, 3 * scale]
    assert 1 <= got.rows["weight"].max() < 2


@pytest.mark.parametrize(
    "groups",
    [
        [7, 3, 7, 0],
        [-1, 2**62, -1, 5],
        [0.5, 1, 0.5, 2],
        ["a", "b", " A", "é"],
        ["7", "07", "7", "x"],
    ],
)
def test_groups(groups, read):
    arrays = read(truth=[0, 1, 0, 1], score=[0.5] * 4, group=groups)
    for got in (arrays, read(column(*groups), score="p", group="x")):
        codes = got.rows["group"]
        assert (codes[0] == codes[2], len(set(codes))) == (True, 3)
        assert codes.max() < len(got.groups)


def test_segments(read, plain):
    def by(*cells):
        return plain(read(column(*cells), score="p", by="x"))["x"]

    assert by("EU", "NA", "", " eu", "EU") == ["EU", "NA", None, "EU", "EU"]
    assert by("1", "1.0", "NA", "1", "2") == ["1", "1", None, "1", "2"]
    assert by(*range(12)) == [str(i) for i in range(12)]
    assert by(*range(13)) == list(range(13))
    assert by(*(f"0{i}" for i in range(13)))[0] == "00"
    np.testing.assert_equal(by("1970-01-02", "NA"), [86400, np.nan])
    got = read(column("North", "North."), score="p", by="x")
    assert "'North.' as well as 'North'" in got.setup.source.notes[-1]


def test_auto_skips_what_is_like_an_id(read):
    n = np.arange(40)
    table = {
        "truth": n % 2,
        "score": n / 40,
        "customer": n + 1,
        "shop_id": n % 3,
        "email": [f"{i}@x" for i in n],
        "same": ["a"] * 40,
        "tags": [[1]] * 40,
        "plan": ["a", "b"] * 20,
        "age": n * 1.5,
    }
    segments = read(table, by="auto").setup.segments
    assert [(s.name, s.searched) for s in segments] == [("plan", True), ("age", True)]

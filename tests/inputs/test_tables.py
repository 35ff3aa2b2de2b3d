"""Whole tables for splitting."""

import numpy as np
import pyarrow as pa
import pytest

from howgood.data.rows import ReadOptions
from howgood.errors import InputError
from howgood.inputs import read_table


def test_read_table(save):
    text = "Export\n;y;n;day;code\n1;Yes;1,50;13.01.1970;007\n\n2;no;NA;01.01.1970;x\n3;;2;;x\n"
    table = read_table(save(text), ReadOptions(), ["Y"])
    assert table.data.to_pylist()[0] == {
        "": "1",
        "y": "Yes",
        "n": "1,50",
        "day": "13.01.1970",
        "code": "007",
    }
    assert (table.format, table.separator, table.locate(1)) == ("csv", ";", "line 5")
    assert [table.kind(name) for name in ("n", "day", "code")] == ["number", "date", "text"]
    np.testing.assert_equal(table.numbers("N"), [1.5, np.nan, 2])
    np.testing.assert_equal(table.times("day", allow_missing=True), ([12 * 86400, 0, np.nan], True))
    np.testing.assert_equal(table.labels("y"), ([1, 0, -1], ("no", "Yes")))
    assert table.groups("code")[0].tolist() == [0, 1, 1]
    for call, name, words in (
        (table.times, "day", "line 6"),
        (table.numbers, "code", "'x' at line 5"),
        (table.find, "cod", "Did you mean 'code'"),
    ):
        with pytest.raises(InputError, match=words):
            call(name)


def test_read_table_keeps_a_frame_s_types():
    table = read_table({"a": np.array([1, 2], np.int8), "b": ["x", None]})
    assert table.data.to_pydict() == {"a": [1, 2], "b": ["x", None]}
    assert table.data.schema.types[0] == pa.int8()

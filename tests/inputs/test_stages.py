"""Loading in partitions, and whole tables for splitting."""

import itertools
import pickle

import numpy as np
import pyarrow as pa
import pytest

from howgood.data.reading import ReadOptions
from howgood.errors import InputError
from howgood.inputs import Request, load, read_table, stages


def shipped(value):
    return pickle.loads(pickle.dumps(value))


def in_stages(tables, layout):
    def surveyed(asked):
        return stages.merged(shipped(stages.survey(table, shipped(asked))) for table in tables)

    plan = shipped(stages.settle(layout, surveyed))
    offsets = itertools.accumulate(map(len, tables), initial=0)
    return [stages.encode(table, plan, at) for table, at in zip(tables, offsets, strict=False)]


@pytest.mark.parametrize("seed", range(12))
def test_partitions_change_nothing(seed):
    rng = np.random.default_rng(seed)
    size = 40
    truth, outputs = [
        (["no", "yes", "NA"], {"score": ["0,25", "1", "0,125", ""]}),
        (["a", "b", "C", "c"], {"pred": ["a", "b", "d"], "p_a": ["1"], "p_b": ["0"], "p_c": ["0"]}),
        (["1.200", "17", "2.000,5"], {"pred": ["3", "4,5", "NA"]}),
    ][seed % 3]
    choices = outputs | {"g": ["1", "2", "x"], "w": ["0", "1", "2"], "s": ["u", "v", ""]}
    choices["t"] = ["01/02/2024", "20/02/2024"]
    table = pa.table(
        {"truth": np.sort(rng.choice(truth, size))}
        | {k: rng.choice(v, size) for k, v in choices.items()}
    )
    request = Request(group="g", weight="w", by="s", time="t")
    cuts = [0, 0, *np.sort(rng.integers(0, size, 6)), size]
    tables = [table.slice(start, end - start) for start, end in itertools.pairwise(cuts)]
    pieces = in_stages(tables, stages.describe_table(table[:3], request))
    whole = load(table, request)

    for fact in ("task", "classes", "models", "segments", "source"):
        assert {repr(getattr(p.setup, fact)) for p in pieces} == {repr(getattr(whole.setup, fact))}
    assert sum(piece.setup.rows_used for piece in pieces) == whole.setup.rows_used
    for key in whole.rows.keys() - {"group"}:
        assert [value for piece in pieces for value in piece.rows[key]] == list(whole.rows[key])

    def groups(got):
        return got.groups.take(got.rows["group"]).to_pylist()

    assert [group for piece in pieces for group in groups(piece)] == groups(whole)


def test_an_error_counts_rows_across_partitions():
    tables = [pa.table({"truth": [0, 1], "score": ["0.5", text]}) for text in ("1", "x")]
    with pytest.raises(InputError, match="'x' at position 3"):
        in_stages(tables, stages.describe_table(tables[0], Request()))


def test_a_survey_stays_small():
    many = np.arange(100_000)
    table = pa.table({"truth": many, "pred": many / 7, "g": many / 7})
    layout = stages.describe_table(table, Request(by="truth", group="g", prediction="pred"))
    assert len(pickle.dumps(stages.survey(table, layout))) < 2000


def test_byte_blocks_of_a_text_file(save, plain):
    content = "Résumé\n\nx;truth;score\né;1;0,9\n;;\né;0;0,2\né;1;0,4".encode("cp1252")
    files, layout = shipped(stages.describe_files(save(content), Request()))
    assert (layout.columns, files.readers[0].splittable) == (["truth", "score"], True)
    cut = content.index(b";;")
    tables = [
        files.read_block(0, content[:cut], layout.columns, first=True, last=False),
        files.read_block(0, content[cut:], layout.columns, first=False, last=True),
    ]
    assert [plain(piece)["score"] for piece in in_stages(tables, layout)] == [[0.9], [0.2, 0.4]]
    assert files.locate(2) == "line 7"
    for block, words in ((b"a;1\n", "2 fields"), (b'a;1;"0\n', "quote")):
        with pytest.raises(InputError, match=words):
            files.read_block(0, block, layout.columns, first=False, last=False)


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
    np.testing.assert_equal(table.times("day", gaps=True), ([12 * 86400, 0, np.nan], True))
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

"""Formats, folders and pipes, and files that are damaged or past a limit."""

import datetime
import gzip
import io
import json
import subprocess
import sys
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest

from howgood.data.rows import ReadOptions
from howgood.inputs import collapse
from howgood.inputs.read import sources
from howgood.inputs.read.formats import files, workbook
from howgood.inputs.read.sources import Files

CLEAN = "truth,score\n1,0.9\n0,0.6\n1,0.4\n"
TABLE = pa.table({"truth": [1, 0, 1], "score": [0.9, 0.6, 0.4]})


def book(**sheets):
    made, content = openpyxl.Workbook(), io.BytesIO()
    made.remove(made.active)
    for name, rows in sheets.items():
        sheet = made.create_sheet(name)
        for row in rows:
            sheet.append(row)
    made.save(content)
    return content.getvalue()


def written(write):
    sink = pa.BufferOutputStream()
    write(sink)
    return sink.getvalue().to_pybytes()


def as_stream(sink):
    with pa.ipc.new_stream(sink, TABLE.schema) as writer:
        writer.write(TABLE)


def zipped(text):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("a.csv", text)
    return content.getvalue()


ROWS = [["truth", "score"], [1, 0.9], [0, 0.6], [1, 0.4]]
SAME = {
    "parquet": written(lambda sink: pq.write_table(TABLE, sink)),
    "feather": written(lambda sink: pyarrow.feather.write_feather(TABLE, sink)),
    "arrow stream": written(as_stream),
    "json lines": "".join(json.dumps(row) + "\n" for row in TABLE.to_pylist()),
    "json array": json.dumps(TABLE.to_pylist(), indent=1),
    "xlsx": book(Notes=[["About the score"]], Data=[["Title"], [], *ROWS]),
    "zip": zipped(CLEAN),
    "zstd": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
    "write.table": '"truth" "score"\n"a" 1 0.9\n"b" 0 0.6\n"c" 1 0.4\n',
    "spaces before quotes": '"n", "truth", "score"\n"a, b", "1", .9\n"c", "0", .6\n"d", 1, .4\n',
    "separators end the rows": "truth,score\n1,0.9,\n0,0.6,\n1,0.4,\n",
    "separators end the header": "truth,score,,\n1,0.9\n0,0.6\n1,0.4\n",
    "a stray quote": 'truth,score,size\n1,0.9,5" pipe\n\n0,0.6,\0\n1,0.4,x\n',
    "an unused name twice": "x,truth,x,score\n,1,,0.9\n,0,,0.6\n,1,,0.4\n",
    "sep line": "sep=;\ntruth;score\n1;0,9\n0;0,6\n1;0,4\n",
}


@pytest.mark.parametrize("kind", SAME)
def test_every_format_gives_the_same_rows(kind, read, plain):
    assert plain(read(SAME[kind])) == plain(read(TABLE))


def test_source_says_how_a_file_was_read(read, save):
    path = save("Report\ntruth;score\n1;0,9\n0;0,6\n".encode("utf-16"))
    source = read(path).setup.source
    assert (source.files, source.columns) == ((str(path),), {"truth": "truth", "score": "score"})
    for word in ("UTF-16", "semicolons", "line 2", "decimal comma"):
        assert word in " ".join(source.notes)
    assert read(CLEAN).setup.source.notes == ()


def test_parts_are_matched_by_name(read, save, plain, tmp_path, refused):
    first = save("truth,score\n1,0.9\n", "parts/part-0.csv")
    save("Score;Truth\n0,6;0\n0,4;1\n", "other.csv")
    save("Score\tTruth\n0.6\t0\n0.4\t1\n", "parts/part-1.tsv")
    for name in ("_SUCCESS", "part-2.csv"):
        save("", f"parts/{name}")
    save("truth,score\n", "parts/part-3.csv")
    save("not a table", "parts/README.md")
    assert plain(read(tmp_path / "parts")) == plain(read(CLEAN))
    refused(["mixes decimal marks", "other.csv"], [first, tmp_path / "other.csv"])
    refused(["line 3 of", "bad.csv"], [first, save("truth,score\n1,1\n0,x\n", "bad.csv")])
    refused(["no column 'score'", "few.csv"], [first, save("truth,x\n1,1\n", "few.csv")])
    refused(["twice"], [first, tmp_path / "parts"])


def test_folder_names_are_columns(read, save, plain, tmp_path):
    save("score\n0.1\n0.2\n", "out/label=0/part-0.csv")
    save("score\n0.9\n", "out/label=1/part-0.csv")
    assert plain(read(tmp_path / "out"))["truth"] == [False, False, True]


def test_brackets_are_no_pattern(read, save):
    save("truth,score\n1,0.5\n", "name1.csv")
    assert read(save(CLEAN, "name[1].csv")).setup.rows_used == 3


def test_standard_input(monkeypatch, read, refused):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SAME["parquet"])))
    assert read("-").setup.rows_used == 3
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode() + b"1,x\n")))
    refused(["line 5"], "-")


def test_workbook_values_are_exact(read, plain):
    day = datetime.datetime(2024, 2, 1, tzinfo=datetime.UTC)
    rows = [
        ["truth", "score", "t"],
        [True, 0.123456789012345, day.date()],
        [False, "0,5", day.date()],
    ]
    got = plain(read(book(a=rows), time="t", decimal=","))
    assert (got["score"], got["time"]) == ([0.123456789012345, 0.5], [day.timestamp()] * 2)
    assert read(book(a=ROWS, b=ROWS[:3]), sheet="B").setup.rows_used == 2


def test_json_labels_stay_as_written(read):
    lines = '{"truth": "2024-01-01", "pred": "2024-01-01"}\n{"truth": "2024-01-02"}\n'
    got = read(lines, task="multiclass").setup
    assert (got.classes, got.left_out) == (("2024-01-01", "2024-01-02"), {"no prediction": 1})


PRICES = "name,truth,pred\n" + "".join(f"r{i},{i}.5,{i}.25\n" for i in range(1, 8))
BROKEN = [
    (["empty"], b"", {}),
    (["no rows"], "truth,score\n", {}),
    (["line 5", "1 field", "cut off"], CLEAN + "1", {}),
    (["line 3", "3 fields"], "truth,score\n1,0.9\n0,0,6\n", {}),
    (["line 2", "3 fields"], "truth,pred\n12,13,5\n14,15,5\n", {}),
    (["line 3", "quote"], 'truth,score,n\n1,0.9,a\n0,0.6,"b\n1,0.4,c\n', {}),
    (["line 2", "quote"], 'truth,score,n\n1,0.9,"a\n0,0.6,"b"\n1,0.4,"c"\n', {}),
    (["line 1", "quote"], 'truth,"score\n1,0.9\n', {}),
    (["2 columns named 'score'"], "truth,score,score\n1,0.9,0.1\n", {}),
    (["header is repeated", "line 3"], "truth,pred\na,b\ntruth,pred\nb,b\n", {}),
    (["totals row", "line 9"], PRICES + "Total,31.5,29.75\n", {}),
    (["totals row", "line 9"], PRICES + ",31.5,29.75\n", {}),
    (["totals row", "line 4"], "id,truth,pred\n1,1,0\n2,1,1\nMean,1,0.5\n", {}),
    (
        ["totals row", "line 5"],
        book(a=[["n", *ROWS[0]], *([1, *r] for r in ROWS[1:]), ["Sum", 2]]),
        {},
    ),
    (["line 3", "--encoding"], b"truth,score\nb,0.9\n\xe9,0.1\n", {"encoding": "utf-8"}),
    (["no encoding"], CLEAN, {"encoding": "klingon"}),
    (["cannot separate"], CLEAN, {"separator": ";;"}),
    (["decimal mark"], CLEAN, {"decimal": "x"}),
    (["cut off"], gzip.compress(CLEAN.encode())[:-9], {}),
    (["cut off"], SAME["parquet"][:-20], {}),
    (["cut off"], SAME["xlsx"][:-200], {}),
    (["not text"], b"\x89PNG\r\n\x1a\n" + bytes(8) + bytes(range(256)), {}),
    (["old xls"], b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", {}),
    (["line 2", "JSON"], '{"truth": 1, "score": 1}\n{"truth": 1, "sc\n', {}),
    (["line 3", "'x'"], '{"truth": 1, "score": 1}\n\n{"truth": 0, "score": "x"}\n', {}),
    (["'score' is there twice"], '{"truth": 1, "score": 1, "score": 0}\n', {}),
    (["'a' and 'b'", "--sheet"], book(a=ROWS, b=ROWS), {}),
    (["no sheet", "'Data'"], SAME["xlsx"], {"sheet": "dat"}),
    (["#DIV/0!", "line 5"], book(a=[*ROWS, [1, "#DIV/0!"]]), {}),
    (["\\x1b"], "truth,\x1b[31mx\n1,1\n", {}),
]


@pytest.mark.usefixtures("any_blocks")
@pytest.mark.parametrize(("words", "content", "options"), BROKEN, ids=[c[0][0] for c in BROKEN])
def test_broken_files(words, content, options, refused):
    refused(words, content, **options)


def test_words_like_total_may_be_data(read):
    assert (
        read("truth,score\npart,0.2\npart,0.9\ntotal,0.8\n", positive="total").setup.rows_used == 3
    )
    assert read("q,truth,pred\ngood,1.5,2\npoor,2,2\naverage,7,9\n").setup.rows_used == 3


def test_missing_paths(refused, save, tmp_path):
    save(CLEAN, "scores.csv")
    refused(["no file", "Did you mean 'scores.csv'"], tmp_path / "score.csv")
    (tmp_path / "none").mkdir()
    refused(["holds no"], tmp_path / "none")


def test_limits(refused, read, monkeypatch):
    refused(["longer than 8 MB"], CLEAN + "1," + "9" * (13 << 20))
    refused(["20,002 columns"], "truth,score" + ",x" * 20_000 + "\n")
    assert read(f"truth,score,note\n1,0.5,{'x' * 2_000_000}\n0,0.5,y\n").setup.rows_used == 2
    monkeypatch.setattr(workbook, "MAX_WORKBOOK_BYTES", 1000)
    refused(["unpacks to"], SAME["xlsx"])


def test_long_label_files_collapse(read, refused, plain, monkeypatch):
    monkeypatch.setattr(collapse, "COLLAPSE_ROWS", 10)
    monkeypatch.setattr(files, "BLOCK_BYTES", 64)
    text = "truth,pred\n" + "a,a\nb,a\nc,\n,b\n" * 30 + "C,c\n"
    got = read(text)
    assert plain(got) == {
        "truth": [0, 1, 2],
        "prediction": [0, 0, 2],
        "count": [30, 30, 1],
        "row": [0, 1, 120],
        "classes": ("a", "b", "c"),
        "left_out": {"no truth": 30, "no prediction": 30},
    }
    assert (got.setup.rows_read, got.unscored["row"].tolist()) == (121, [2])
    refused(["NA", "line 123"], text + "NA,a\n")
    assert len(read("truth,pred\n" + "10,11\n20,21\n" * 30).rows["truth"]) == 60
    assert len(read("truth,pred\n" + "1,1\n0,0\n" * 30 + "1,0.5\n").rows["truth"]) == 61
    with_nulls = pa.table({"truth": [1, 0, None] * 9, "pred": [True, True, False] * 9})
    got = plain(read(written(lambda sink: pq.write_table(with_nulls, sink))))
    assert (got["count"], got["truth"], got["left_out"]) == ([9, 9], [1, 0], {"no truth": 9})


def test_estimate_rows(save):
    def estimate_rows(path):
        return Files([str(path)], ReadOptions(), ()).estimate_rows()

    text = save("truth,score\n" + "1,0.123456\n" * 600_000)
    assert estimate_rows(text) == pytest.approx(600_000, rel=0.02)
    assert estimate_rows(save(SAME["parquet"])) == 3


def test_progress_shows_only_on_a_terminal(read, monkeypatch, capsys):
    monkeypatch.setattr(sources, "PATIENCE", 0)
    monkeypatch.setenv("TERM", "xterm")
    read(CLEAN, progress=True)
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    read(CLEAN, progress=True)
    assert "Reading" in capsys.readouterr().err


def test_a_clean_file_needs_no_heavy_import(save):
    path = save("id,day,g,truth,score\n" + "1,2024-01-01,a,yes,0.9\n2,2024-01-02,b,no,\n" * 500)
    code = (
        "import sys; from howgood.inputs import load, Request\n"
        "load(sys.argv[1], Request(id='id', time='day', group='g', by='g'))\n"
        "print({'pandas', 'scipy', 'sklearn', 'openpyxl', 'rich'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, path], text=True) == "set()\n"

"""No row is lost or changed on its way in."""

import gzip
import io
import lzma
import sys
import zipfile
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.styles import Font
from support import binary_rows

import howgood
from howgood import InputError, threads
from howgood.data.rows import ReadOptions
from howgood.inputs import read_table
from howgood.inputs.read import memory
from howgood.inputs.read.formats import sheets
from howgood.inputs.read.sources import Files

SCORES = pd.DataFrame(binary_rows(40))[["truth", "score"]]


@pytest.mark.parametrize("mark", ["\t", ",", ";"])
@pytest.mark.parametrize("apart", [1, 9])
def test_bare_quotes_swallow_no_rows(read, refused, any_blocks, mark, apart):
    words = ['"' if i in (3, 3 + apart) else f"w{i}" for i in range(20)]
    rows = [mark.join([word, "abc"[i % 3], "abc"[i % 2]]) for i, word in enumerate(words)]
    text = "\n".join([mark.join(["token", "label", "pred"]), *rows, ""])
    refused(["line 5", "--quote none"], text)
    assert read(text, quote="none").setup.rows_used == 20
    assert read(text, quote='"').setup.rows_used == 20 - apart


def test_other_faults_of_bare_quotes_name_the_way_out(read, refused):
    for first, second in (('"', "x"), ('"so', '"')):
        text = f"a\tb\tlabel\tpred\nx\tx\t1\t1\n{first}\tx\t0\t0\nx\t{second}\t1\t0\n"
        refused(["line 3", "--quote none"], text)
        assert read(text, quote="none").setup.rows_used == 3


def test_text_on_several_lines_is_still_one_value(read):
    text = 'note,truth,score\n"one, two, three\nfour",1,0.9\nx,0,0.2\n'
    assert read(text).setup.rows_used == 2


@pytest.mark.parametrize(
    ("encoding", "labels"),
    [
        ("cp932", "ア イ ツ"),
        ("cp932", "犬 猫 鳥"),
        ("cp932", "男 女 他"),
        ("cp932", "はい いいえ"),
        ("euc-kr", "긍정 부정"),
        ("gbk", "正面 负面"),
        ("big5", "是 否"),
        ("cp1251", "да нет"),
        ("cp1253", "ναι όχι"),
        ("cp1250", "Łódź Kraków"),
        ("cp850", "café thé"),
    ],
)
def test_a_guess_that_is_not_western_is_refused(read, refused, encoding, labels):
    rows = "".join(f"{label},{label}\n" for label in labels.split() * 9)
    content = f"truth,prediction\n{rows}x,x\n".encode(encoding)
    refused(["--encoding"], content)
    assert set(read(content, encoding=encoding).setup.classes) == {*labels.split(), "x"}


WESTERN = (
    "José|Zoë|São João|Straße|größe|Ærø|Þórður|l’été|à|Île-de-France|créée|informação|Jyväskylä|"
    "JOSÉ|¿qué?|«sí»|„gut“|5 €|£5|20°C|m²|Nº 5|1ª|œuf|Škoda|café…|A–B|Nestlé®|µg|“x”"
)


def test_western_text_is_read(read):
    labels = WESTERN.split("|")
    content = "truth\tprediction\n" + "".join(f"{label}\t{label}\n" for label in labels)
    assert len(read(content.encode("cp1252")).setup.classes) == len(labels) - 1


def test_a_stray_byte_changes_no_id(read, refused, save):
    truths = save("id,truth\nJosé,1\nAnn,0\nZoë,1\n")
    scores = "id,score,note\nJosé,0.9,x\nAnn,0.2,\udce9\nZoë,0.7,x\n".encode(
        errors="surrogateescape"
    )
    refused(["--encoding", "'id'", "line 2"], scores, truth_file=truths, id="id")
    assert read(scores, truth_file=truths, id="id", encoding="utf-8").setup.rows_used == 3


def test_a_column_that_is_not_used_needs_no_encoding(read):
    content = "truth,score,note\n1,0.9,アイ\n0,0.2,犬\n".encode("cp932")
    assert read(content).setup.rows_used == 2


def workbook(rows, *changes, far=False):
    book = openpyxl.Workbook()
    for line, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            book.active.cell(line, column, value)
        if far:
            book.active.cell(line, 16_384).font = Font(bold=True)
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(changed := io.BytesIO(), "w") as new:
        for name in old.namelist():
            content = old.read(name).replace(b"<v />", b"<v></v>").replace(b"<v/>", b"<v></v>")
            for before, after in changes:
                content = content.replace(before, after)
            new.writestr(name, content)
    return changed.getvalue()


def test_formulas_that_were_never_calculated(read, refused, plain):
    rows = [["truth", "score", "spare"], [1, 0.9, "=1"], [0, "=1/4", 2], [0, 0.3, 3]]
    refused(["'score'", "formula", "line 3"], workbook(rows))
    zeros = b"<v></v>", b"<v>0</v>"
    refused(["'score'", "formula", "line 3"], workbook(rows, zeros))
    calculated = workbook(rows, zeros, (b'fullCalcOnLoad="1"', b""))
    assert plain(read(calculated))["score"] == [0.9, 0, 0.3]
    blank = workbook(rows, (b'<c r="B3">', b'<c r="B3" t="str">'))
    assert read(blank).setup.left_out == {"no prediction": 1}
    rows[2][1] = 0.25
    assert read(workbook(rows)).setup.rows_used == 3


def test_a_workbooks_escapes_are_not_part_of_a_label(read):
    rows = [["truth", "pred_x000D_"], ["cat_x000D_\n", "cat"], ["dog", "dog"], ["a_x1234_", "dog"]]
    assert read(workbook(rows)).setup.classes == ("a_x1234_", "cat", "dog")


def test_a_far_formatted_column_costs_no_cells(save):
    path = save(workbook([["truth", "score"], *SCORES.to_numpy().tolist()], far=True), "far.xlsx")
    (reader,) = Files([str(path)], ReadOptions(), ()).readers
    assert reader.header == ["truth", "score"]
    with sheets.opened_book(reader.file) as book:
        assert [len(cells) for _, cells in sheets.filled_rows(book.active)] == [2] * 41


@pytest.mark.parametrize("day", ["24/01/13", "24.01.13", "24-01-13", "13/1/24 09:30"])
def test_a_date_that_could_start_with_its_year(refused, day):
    refused(
        ["--date-format '%y", "year"], f"truth,score,day\n1,0.9,{day}\n0,0.1,{day}\n", time="day"
    )


def test_two_digit_years_that_can_stand_in_one_place_only(read, plain):
    for first, second in (("12/31/24", "01/01/25"), ("98/12/31", "99/01/01")):
        times = plain(read(f"truth,score,day\n1,0.9,{first}\n0,0.1,{second}\n", time="day"))["time"]
        assert times[1] - times[0] == 86_400


@pytest.mark.parametrize("start", ["1234567890123456789", "0.1234567890123456789"])
@pytest.mark.parametrize("stored", [True, False])
def test_long_decimals_stay_apart(read, start, stored):
    def column(digits):
        texts = [f"{start}{digit}" for digit in digits]
        return pa.array([*map(Decimal, texts)]) if stored else texts

    table = {"truth": column("1234"), "prediction": column("1243"), "shop": column("1122")}
    report = howgood.evaluate(table, by="shop", task="multiclass")
    assert report.metrics["accuracy"].value == 0.5
    assert list(report.slices["shop"]) == [f"{start}1", f"{start}2"]


def test_many_long_codes_are_segments_and_not_bins():
    shops = [Decimal(10**19 + i % 20) for i in range(40)]
    assert len(howgood.evaluate(SCORES.assign(shop=shops), by="shop").slices["shop"]) == 20


def test_a_float_printed_in_full_is_still_itself(read):
    text = "truth,prediction\n0.1,1.000000000000000056e-01\n0.3,0.29999999999999999\n0.5,0.5\n"
    assert len(read(text, task="multiclass").setup.classes) == 3


def test_page_checksums_are_verified(refused, tmp_path):
    path, plain = tmp_path / "t.parquet", {"compression": None, "use_dictionary": False}
    pq.write_table(pa.table(SCORES), path, write_page_checksum=True, **plain)
    score = SCORES.score[7]
    path.write_bytes(path.read_bytes().replace(score.tobytes(), (score / 2).tobytes()))
    refused(["damaged", "checksum"], path)


def test_a_folder_loses_no_part(read, refused, tmp_path):
    for place in ("t/day=1/a.parquet", "t/day=2/000000_0", "t/day=3/b.c000", "far/c.parquet"):
        (tmp_path / place).parent.mkdir(parents=True)
        SCORES.sample(frac=1, random_state=ord(place[6])).to_parquet(tmp_path / place)
    (tmp_path / "t/day=4").symlink_to(tmp_path / "far")
    (tmp_path / "t/README").write_text("About these files")
    (tmp_path / "t/notes.txt").write_text("More about them")
    got = read(tmp_path / "t", by="day")
    assert (got.setup.rows_used, got.setup.segments[0].labels) == (160, ("1", "2", "3", "4"))
    assert "notes.txt" in got.setup.source.notes[0]
    (tmp_path / "t/gone.parquet").symlink_to(tmp_path / "nowhere")
    refused(["no file", "gone.parquet"], tmp_path / "t")
    (tmp_path / "t/again").symlink_to(tmp_path / "t")
    refused(["one folder"], tmp_path / "t")


def test_a_part_may_be_named_like_a_file_about_the_folder(read, save, tmp_path):
    for name in ("success.csv", "failure.csv", "manifest.csv", "LICENSE.txt"):
        save("truth,score\n1,0.9\n0,0.2\n", f"t/{name}")
    assert read(tmp_path / "t").setup.rows_used == 6


def test_a_folders_keys_are_unescaped(read, save, tmp_path, monkeypatch):
    for area in ("1", "a%2Fb"):
        save("truth,score\n1,0.9\n0,0.2\n", f"t/sales%20area={area}/p.csv")
    monkeypatch.setenv("HOME", str(tmp_path))
    assert read("~/t", by="sales area").setup.segments[0].labels == ("1", "a/b")


@pytest.mark.parametrize(
    "row", ["2{0},5;1{0},25;nord", '2{0},"a, b, c",x', "2{0}\tone, two, three\tx", "{0},1.5,target"]
)
def test_the_header_is_not_outranked_by_a_row(save, row):
    mark = next(mark for mark in ";\t," if mark in row)
    text = "\n".join([mark.join("abc"), *(row.format(i) for i in range(9)), ""])
    table = read_table(save(text), needed=["target"]).data
    assert (table.column_names, table.num_rows) == (["a", "b", "c"], 9)


def test_a_json_array_on_one_long_line(save, tmp_path):
    rows = SCORES.assign(text="x" * 250_000)
    path = save(rows.to_json(orient="records"), "all.json")
    assert howgood.evaluate(path).rows.used == 40
    howgood.split(path, train=tmp_path / "a.json", test=tmp_path / "b.json")
    assert len(pd.read_json(tmp_path / "b.json")) == 8


def test_bins_made_by_pandas():
    bands = pd.qcut(SCORES.score, 4)
    months = pd.Series(pd.period_range("2024-01", periods=4, freq="M").repeat(10), dtype="category")
    for by in (bands, bands.array, pd.cut(SCORES.score.mask(SCORES.score > 0.8), 3), months):
        (found,) = howgood.evaluate(SCORES, by=by).slices.values()
        assert len(found) == 4


@pytest.mark.parametrize(
    "text",
    [
        "```csv\ntruth,score\n1,0.9\n0,0.2\n```\n",
        "Here it is:\n\n```\ntruth,score\n1,0.9\n0,0.2\n```\n",
        '```json\n[{"truth": 1, "score": 0.9}]\n```\n',
        '{"truth": 1, "score": 0.9}\n```\n',
    ],
)
def test_a_markdown_fence_is_named(refused, text):
    refused(["Markdown code fence"], text)


def packed(kind):
    rows = b"truth,score\n" + b"1,0.5\n0,0.2\n" * 2_000_000
    if kind == "parquet":
        sink = pa.BufferOutputStream()
        pq.write_table(
            pa.table({"truth": np.arange(4_000_000) % 2, "score": [0.5] * 4_000_000}), sink
        )
        return sink.getvalue().to_pybytes()
    packers = {"gzip": gzip.compress, "xz": lambda data: lzma.compress(data, preset=0)}
    return packers[kind](rows) if kind in packers else pa.compress(rows, kind, asbytes=True)


@pytest.mark.parametrize("kind", ["gzip", "xz", "zstd", "parquet"])
def test_a_small_file_of_too_many_rows(save, monkeypatch, kind):
    path = save(content := packed(kind))
    assert len(content) < 1_000_000
    assert Files([str(path)], ReadOptions(), ()).estimate_rows() == pytest.approx(4e6, rel=0.01)
    monkeypatch.setattr(memory, "available_bytes", lambda: 50_000_000)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    for work, data in ((howgood.evaluate, path), (howgood.evaluate, "-"), (howgood.split, path)):
        with pytest.raises(InputError, match="GB of memory"):
            work(data)


def test_a_json_array_that_would_not_fit(refused, monkeypatch):
    monkeypatch.setattr(memory, "available_bytes", lambda: 50_000_000)
    content = b"[" + b'{"truth":1,"score":0.5},' * 500_000 + b"{}]"
    refused(["too large for the free memory"], gzip.compress(content))


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu.max": "50000 100000\n"}, 1),
        ({"cpu.max": "max 100000\n"}, 64),
        ({"cpu/cpu.cfs_quota_us": "200000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 2),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 64),
    ],
)
def test_threads_keep_to_a_containers_quota(save, tmp_path, monkeypatch, files, expected):
    for name, text in files.items():
        save(text, name)
    monkeypatch.setattr(threads, "CONTROL_GROUPS", tmp_path)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.delenv("HOWGOOD_THREADS", raising=False)
    assert threads.thread_count() == expected

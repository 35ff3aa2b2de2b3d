"""Files as spreadsheets, database clients, R and Spark export them."""

import gzip

import dask.dataframe as dd
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from howgood.errors import InputError
from howgood.inputs.tables import read_table

CLEAN = "truth,score\n1,0.9\n0,0.2\n1,0.6\n"


@pytest.mark.parametrize(
    ("form", "odd"), [("{},5", "n.v."), ("${}.50", "$-"), ("{}.4%", "?"), ("{},010.00", "tbd")]
)
def test_a_word_among_formatted_numbers(refused, form, odd):
    rows = [f"{form.format(i)};{odd if i == 4 else form.format(i)}\n" for i in range(1, 6)]
    refused(["should hold numbers", f"'{odd}' at line 5"], "truth;prediction\n" + "".join(rows))


def test_accounting_formats(save):
    table = read_table(save("a;b\n$(5.00);(2.5)%\n $ (1,200.50) ;(1)%\n$   3.00;4%\n"))
    assert table.kind("a") == "number"
    assert table.numbers("a").tolist() == [-5, -1200.5, 3]
    assert table.numbers("b").tolist() == [-0.025, -0.01, 0.04]


def test_prices_with_a_stray_are_not_categories(save):
    rows = "".join(f"${i}.50,${i % 3}\n" for i in range(30))
    table = read_table(save(f"price,tier\n{rows}$-,free\n"))
    assert (table.kind("price"), table.kind("tier")) == ("number", "text")
    with pytest.raises(InputError, match=r"'\$-' at line 32.*write 0"):
        table.numbers("price")


@pytest.mark.parametrize(
    ("log", "kind", "part"),
    [
        ("_delta_log/0.json", "Delta Lake", "day=1"),
        ("metadata/v1.metadata.json", "Iceberg", "data"),
        (".hoodie/hoodie.properties", "Hudi", "day=1"),
    ],
)
def test_versioned_tables(refused, save, tmp_path, log, kind, part):
    save("{}", f"t/{log}")
    save(CLEAN, f"t/{part}/part-0.csv")
    for folder in (tmp_path, tmp_path / "t", tmp_path / "t" / part):
        refused([kind, "current version"], folder)


@pytest.mark.parametrize(
    "text",
    [
        "truth,score\r\n-----,-----\r\n1,0.9\r\n0,0.2\r\n1,0.6\r\n\r\n(3 rows affected)\r\n",
        " truth | score \n-------+-------\n 1     | 0.9\n 0     | 0.2\n 1     | 0.6\n(3 rows)\n\n",
        "truth|score\n1|0.9\n0|0.2\n1|0.6\n(3 rows)",
    ],
)
def test_database_printouts(read, plain, refused, save, any_blocks, text):
    for content in (text.encode(), text.encode("utf-16"), gzip.compress(text.encode())):
        got = read(content)
        assert plain(got) == plain(read(CLEAN))
        assert "count of rows" in got.setup.source.notes[0]
    assert read_table(save(text)).numbers("score").tolist() == [0.9, 0.2, 0.6]
    refused(["says that it has 4 rows", "has 3"], text.replace("(3", "(4"))
    refused(["is a count of rows"], f"{text}\nDone\n")


def test_lines_are_counted_past_a_rule(refused):
    refused(["'x' at line 4"], "truth,score\n-----,-----\n1,0.9\n0,x\n")


def test_dashes_may_be_missing_values(read):
    assert read("truth,score\n-,-\n1,0.9\n0,0.1\n", missing=("-",)).setup.rows_read == 3


@pytest.mark.parametrize("label", ["Total", ""])
def test_totals_first(refused, label):
    rows = "".join(f"r{i},{i}.5,{i}\n" for i in range(6))
    refused(["totals row at line 2"], f"region,truth,prediction\n{label},18,15\n{rows}")


def test_a_class_named_total_may_come_first(read):
    text = "truth,score\ntotal,0.9\npart,0.8\npart,0.7\n"
    assert read(text, positive="total").setup.rows_used == 3


@pytest.mark.parametrize("needed", [(), ("y",)])
@pytest.mark.parametrize(
    "text",
    [
        '"a" "y"\n"1" "x, y z w" 1\n"2" "u v w" 0\n"3" "t u v" 1\n',
        "a y\n0.5 1\n0.25 0\n2 1\n",
    ],
)
def test_write_table_without_known_names(save, text, needed):
    assert read_table(save(text), needed=needed).numbers("y").tolist() == [1, 0, 1]


def test_an_unknown_separator_is_named(refused):
    refused(["--separator"], '"truth":"score"\n1:0.5\n')
    refused(["--separator"], "truth:score\n1:0.5\n")


@pytest.mark.parametrize(
    ("written", "value"),
    [
        (r'"said \"hi, there\""', 'said "hi, there"'),
        (r'"5\" disk"', '5" disk'),
        (r'"a\",b"', 'a",b'),
        (r'"\"c:\\\""', '"c:\\"'),
        ('"two\nlines \\"x\\""', 'two\nlines "x"'),
    ],
)
@pytest.mark.parametrize("before", [1, 30_000])
def test_backslash_escapes(read, written, value, before):
    pad = "z" * 9
    got = read("truth,prediction\n" + f"{pad},{pad}\n" * before + f"{written},{pad}\n{pad},d:\\\n")
    assert set(got.setup.classes) == {pad, value, "d:\\"}
    assert got.setup.rows_used == before + 2


def test_a_value_may_end_in_a_backslash(read):
    assert read('truth,prediction\n"c:\\",d\nd,d\ne,e\n').setup.classes == ("c:\\", "d", "e")


def test_found_vectors_are_set_aside(read, plain, refused, tmp_path):
    vectors = [{"type": 1, "values": [0.1, 0.9]}] * 2
    table = pa.table({"label": [1.0, 0.0], "prediction": [1.0, 1.0], "probability": vectors})
    pq.write_table(table, path := tmp_path / "ml.parquet")
    for data in (path, table, 'label,prediction,probability\n2,2,"[0.1,0.9]"\n1,2,"[0.2,0.8]"\n'):
        got = read(data, positive=2 if isinstance(data, str) else 1)
        assert (plain(got)["prediction"], got.setup.models[0].score) == ([True, True], None)
        assert "'probability' was not used" in got.setup.source.notes[0]
    listed = read('label,prediction,probability\n1,1,"[0.1,0.9]"\n0,1,"[0.2,0.8]"\n')
    assert listed.rows[listed.setup.models[0].score].tolist() == [0.9, 0.8]
    refused(["'probability' holds"], path, score="probability")


def test_ids_with_exponents(read, plain, save):
    truths = save("id,truth\n1e+05,1\n1.2e+07,0\n7,1\n")
    got = read("id,score\n12000000,0.1\n100000,0.9\n", id="id", truth_file=truths)
    assert (plain(got)["truth"], plain(got)["score"]) == ([False, True], [0.1, 0.9])
    assert "lacks 1, such as '7'" in got.setup.source.notes[0]
    codes = read("id,score\n1e+05,0.9\nx,0.1\n", id="id", truth_file=truths)
    assert plain(codes)["score"] == [0.9]


def test_files_with_the_same_ids(read, refused, save, any_blocks):
    def table(ids):
        return save("id,truth,score\n" + "".join(f"{i},{i % 2},0.5\n" for i in ids))

    same = [table(range(20, 30)), table([]), table(range(8)), table(range(9, 1, -1))]
    refused([same[2].name, same[3].name, "compare", "--group"], same, id="id")
    assert read(same, id="id", group="id").setup.rows_used == 26
    assert read([table(range(8)), table(range(6, 14))], id="id").setup.rows_used == 16


def test_a_dask_frame_on_one_machine():
    with pytest.raises(InputError, match=r"one machine.*\.compute\(\)"):
        read_table(dd.from_pandas(pd.DataFrame({"a": [1]}), 1))


def test_the_truth_given_another_role(refused):
    refused(["'truth' was given as --score"], CLEAN, score="truth")

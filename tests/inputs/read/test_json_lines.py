"""pyarrow reads the lines after the first few, and must not change what they mean."""

import json
import pickle

import pytest

from howgood.data.rows import ReadOptions
from howgood.errors import InputError
from howgood.inputs.read.formats import records
from howgood.inputs.read.sources import Files

USUAL = b'{"n": 1, "s": "a", "o": {"n": 2, "p": {"n": 3}}, "l": [{"n": 4}], "v": [5], "t": ["b"]}\n'


@pytest.fixture
def opened(save, monkeypatch):
    """Files with these lines after two that set the header and the shape."""
    monkeypatch.setattr(records, "_HEADER_ROWS", 2)

    def run(lines, names=(), first=USUAL, **reading):
        path = save(2 * first + lines + b"\n")
        return Files([str(path)], ReadOptions(encoding="utf-8", **reading), names)

    return run


@pytest.fixture
def quickly(opened, monkeypatch):
    """A column's cells after the first two, which pyarrow must read without help."""

    def run(lines, name, **options):
        files = pickle.loads(pickle.dumps(opened(lines, [name], **options)))
        monkeypatch.setattr(records, "decode", None)
        return files.table([name]).column(0).to_pylist()[2:]

    return run


def test_numbers_stay_as_written(quickly):
    written = ["1", "1.0", "1.50", "-0", "1E+05", "9007199254740993", "NaN", "-Infinity"]
    lines = "".join(f'{{"n":{number}}}\r\n' for number in written) + ' {"n": null} \n\n{}'
    assert quickly(lines.encode(), "n") == [*written, "", ""]


@pytest.mark.parametrize(
    ("line", "name", "cell"),
    [
        (b'{"s": "2024-01-31"}', "s", "2024-01-31"),
        (b'{"s": "NaN", "n": NaN}', "s", "NaN"),
        (rb'{"s": "\"n\": 9, {\\", "n": 7}', "n", "7"),
        (b'{"s": "%s", "n": 7}' % (b"\\" * 41 + b'"'), "n", "7"),
        (b'{"l": [{"n": 7.0}], "o": {"n": 7.00}, "n": 7}', "n", "7"),
        (b'{"l": [{"n": 7.0}], "o": {"p": {"n": 7e0}, "n": 7.00}, "n": 7}', "o.n", "7.00"),
        (b'{"o": {"n": 1, "p": {"n": 7e0}}}', "o.p.n", "7e0"),
        (b'{"o": null, "n": 7}', "o.n", ""),
        (b'{"v": [ 1.0,NaN ,\t-Infinity,null]}', "v", "[1.0, null, -1e999, null]"),
        ('{"t": ["é",null,"\\""]}'.encode(), "t", '["\\u00e9", null, "\\""]'),
        (b'{"t": []}', "t", "[]"),
    ],
)
def test_a_cell_is_found_among_its_lookalikes(line, name, cell, quickly):
    assert quickly(line, name) == [cell]


def test_a_decimal_comma_describes_only_numbers_in_quotes(quickly):
    assert quickly(b'{"n": 0.5}', "n", decimal=",") == ["0,5"]


def test_a_log_of_lm_eval_is_filtered_and_its_ids_are_marked(quickly):
    def line(number, name):
        record = {"doc_id": number, "filtered_resps": [], "filter": name, "doc_hash": "abcdef01"}
        return json.dumps(record).encode() + b"\n"

    lines = line(5, "loose") + line(6, "strict")
    assert quickly(lines, "doc_id", first=line(0, "strict"), filter="strict") == ["6 #abcdef"]


@pytest.mark.parametrize(
    ("line", "cell"),
    [
        (b'{"n": "1"}', "1"),
        (b'{"n" : 7}', "7"),
        (rb'{"\u006e": 7, "o": {"n": 7.0}}', "7"),
        (b'{"n": 7, "new": [1, "a"]}', "7"),
        (rb'{"n": 1e999, "s": "\ud800", "\ud800": 1}', "1e999"),
        (b'{"n": %s}' % (b"9" * 30), "9" * 30),
        (b'\xef\xbb\xbf{"n": 7}', "7"),
        (b'{"n": {"a":1}}', '{"a": 1}'),
    ],
)
def test_what_pyarrow_cannot_read_is_still_read(line, cell, opened):
    assert opened(line + b"\n" + USUAL).table(["n"]).column(0).to_pylist() == ["1", "1", cell, "1"]


@pytest.mark.parametrize(
    "line",
    [
        b'{"n": 1} {"n": 2}',
        b'{"n": 1,\n"s": "a"}',
        b'{"n": 1,\r"s": "a"}',
        b'{"n": 1} {"o": {"n": 1}\n}',
        b'{"s": "a", "s": "a"}',
        b'{"l": [{"n": null, "n": 1}]}',
        b'{"s": "\xff"}',
        b'{"s": "\t"}',
        *(b'{"v": [%s]}' % x for x in (b"Inf", b"-NaN", b"1NaN", b"NaN.5", b"--Infinity", b"01")),
        b"null",
        b'{"n": 1}\0',
        b'{"v": %s}' % (b"[" * 100_000),
    ],
    ids=lambda line: repr(line[:30]),
)
def test_what_pyarrow_might_accept_is_refused_with_its_line(line, opened, any_blocks):
    with pytest.raises(InputError, match=r"line 5 is not (valid JSON|a JSON object)"):
        opened(b"\n" + USUAL + line + b"\n" + USUAL).table(["n"])


def test_the_header_ends_at_its_last_record_and_rows_keep_their_lines(save, monkeypatch):
    monkeypatch.setattr(records, "_HEADER_ROWS", 300)
    monkeypatch.setattr(records, "_PIECE_BYTES", 50)
    usual = '{"a": {"b": 1}}\n\n'
    files = Files(
        [str(save(usual * 299 + '{"a": {"c": 1}, "d": 1}\n{"e": 1}\n'))], ReadOptions(), ["a.c"]
    )
    assert files.header == ["a", "d", "a.c"]
    assert files.table(["a.c"]).column(0).to_pylist()[-3:] == ["", "1", ""]
    assert [files.locate(row) for row in (0, 250, 300)] == ["line 1", "line 501", "line 600"]

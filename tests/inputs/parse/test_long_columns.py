"""Columns too varied for labels take quicker ways to their numbers."""

import pytest


@pytest.mark.parametrize(
    ("odd", "words"),
    [
        ("5,", ["should hold numbers", "'5,' at line 2502"]),
        ("5,e3", ["should hold numbers", "'5,e3' at line 2502"]),
        ("0.5", ["mixes decimal marks", "'0.5' at line 2502", "'0,5' at line 2"]),
    ],
)
def test_an_odd_value_among_many_decimal_commas_is_quoted(odd, words, refused):
    rows = "".join(f"{i % 2};{i},5\n" for i in range(2500))
    refused(words, f"truth;score\n{rows}1;{odd}\n")


@pytest.mark.parametrize(
    ("written", "last", "value"),
    [
        ("{},5", "1,000", 1),
        ("{},5", "-1,5e-3", -0.0015),
        ("{},5%", "13,4 %", 0.134),
        ("{},5 €", "-1.234 €", -1234),
        ("${}.5", "$-1,234", -1234),
        ("${}.5", "($7)", -7),
    ],
)
def test_a_long_column_settles_its_last_value(written, last, value, read, plain):
    rows = "".join(f"{i % 2};{written.format(i)}\n" for i in range(2500))
    assert plain(read(f"truth;score\n{rows}1;{last}\n"))["score"][-1] == value


def test_a_missing_code_is_found_among_decimal_commas(read, plain):
    found = plain(read("truth;score\n1;0,5\n0;-999,0\n0;0,25\n", missing=("-999",), decimal=","))
    assert found["score"] == [0.5, 0.25]

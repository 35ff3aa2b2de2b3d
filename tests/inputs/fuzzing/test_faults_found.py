"""Inputs that once gave a traceback, or took minutes."""

import inspect
import sys
from contextlib import suppress

import pytest

from howgood.errors import InputError
from howgood.inputs.parse.lists import printed_items, width_of
from howgood.inputs.parse.tags import joining_mark

LONG = 300_000


def test_a_list_with_a_huge_item_is_no_list(refused):
    rows = f"0,[0.5 0.5 0]\n1,[0.5 0.5 0]\n2,[{'x' * LONG}]\n"
    refused(["'score'", "line 4"], "truth,score\n" + rows)
    assert printed_items(f"[{'x' * LONG}]") is None


@pytest.mark.parametrize("run", ["1", '\\"', "\\'"])
def test_a_long_run_in_a_list_is_read_in_one_pass(run):
    assert width_of([f"[{run * LONG}x]"]) == 0


def test_a_long_run_of_quotes_in_the_header_is_refused(refused):
    refused(["line 1"], "truth,score," + '"' * LONG + "x\n1,0.5,a\n", separator=",")


def test_a_tag_may_have_more_digits_than_python_converts():
    assert joining_mark(["1," + "9" * 5000, "1,2", "1,3", "2,3", "1"]) is None


def test_json_nested_just_short_of_the_recursion_limit(read):
    room = sys.getrecursionlimit() - len(inspect.stack(0))
    for depth in range(room - 50, room):
        with suppress(InputError):
            read(f'{{"truth": {"[" * depth}{"]" * depth}, "score": 1}}\n')

"""A new task that reuses a kind of truth needs no change in the reader."""

from dataclasses import replace

import pytest

from howgood.data.rows import AMOUNTS, MANY_CLASSES, TWO_CLASSES


@pytest.mark.parametrize("known", [TWO_CLASSES, MANY_CLASSES, AMOUNTS], ids=lambda each: each.task)
def test_only_the_attributes_of_a_target_count(read, plain, known):
    text, new = "truth,pred\n0,1\n1,1\n1,0\n", replace(known, task="new")
    got = read(text, target=new)
    assert (got.setup.target, got.setup.task, got.rows["truth"].dtype) == (new, "new", new.dtype)
    assert plain(got) == plain(read(text, task=known.task))


def test_an_unknown_task(refused):
    words = ["no task 'binery'", "Did you mean 'binary'?", "binary, multiclass, regression"]
    refused(words, truth=[0, 1], score=[0.2, 0.7], task="binery")

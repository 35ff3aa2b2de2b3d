"""The names that reports refer to."""

from dataclasses import replace
from typing import get_args

import pytest
from support import NAMED, SAMPLES

from howgood.engine.catalog import TASKS, add_task
from howgood.records import TaskName


def test_every_task_can_be_saved_and_has_sample_rows():
    assert list(TASKS) == list(get_args(TaskName)) == [*SAMPLES, *NAMED]


def test_a_task_cannot_give_a_known_metric_another_meaning():
    class Upside(TASKS["regression"]):
        name = "upside"
        metrics = {"mae": replace(TASKS["regression"].metrics["mae"], better="higher")}  # noqa: RUF012

    with pytest.raises(ValueError, match="another meaning"):
        add_task(Upside)
    assert "upside" not in TASKS

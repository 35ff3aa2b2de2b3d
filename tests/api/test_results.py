"""The report as a Python object, and as a saved file."""

import json
import pickle

import pandas as pd
import polars as pl
import pytest
from support import SAMPLES, binary_rows

import howgood


def test_a_report_cannot_be_changed():
    report = howgood.evaluate(binary_rows(50))
    with pytest.raises(AttributeError):
        report.task = "regression"
    with pytest.raises(TypeError):
        report.metrics["recall"] = None
    with pytest.raises(AttributeError):
        report.metrics["recall"].value = 1
    assert pickle.loads(pickle.dumps(report)) == report
    assert report.to_dict() == json.loads(report.to_json())


@pytest.mark.parametrize("task", SAMPLES)
@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_tables_go_straight_into_a_frame(task, frame):
    report = howgood.evaluate(
        SAMPLES[task](80), by={"half": [0, 1] * 40}, time=range(80), task=task
    )
    names = [name for name in dir(report.tables) if not name.startswith("_")]
    frames = {name: frame(getattr(report.tables, name)) for name in names}
    values = [None if each != each else each for each in frames["metrics"]["value"]]
    assert values == [each.value for each in report.metrics.values()]
    assert len(frames["slices"]) == 2 * len(report.metrics)
    assert len(frames["thresholds"]) > 5 if task == "binary" else len(frames["thresholds"]) == 0


def test_a_comparison_has_tables_and_whole_reports():
    found = howgood.compare(binary_rows(80), score=["score", "other"])
    assert len(pl.DataFrame(found.tables.pairs)) * 2 == len(pd.DataFrame(found.tables.metrics))
    assert isinstance(found.models["other"], howgood.Report)


def test_a_report_holds_none_of_the_arrays_that_it_was_given():
    truth, score, _ = binary_rows(50).values()
    report = howgood.evaluate(truth=list(truth), score=score, by={"name": ["secret"] * 50})
    assert report.options == {"truth": "<list>", "score": "<ndarray>", "by": "<dict>"}

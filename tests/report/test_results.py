"""The report as a Python object, and as a saved file."""

import json
import pickle
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from support import SAMPLES, binary_rows

import howgood

SAVED = sorted((Path(__file__).parent / "saved").glob("*.json"))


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
    report = howgood.evaluate(SAMPLES[task](80), by={"half": [0, 1] * 40}, time=range(80))
    names = [name for name in dir(report.tables) if not name.startswith("_")]
    frames = {name: frame(getattr(report.tables, name)) for name in names}
    assert list(frames["metrics"]["value"]) == [each.value for each in report.metrics.values()]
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


@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.name)
def test_reports_saved_in_every_released_format_open_whole(path):
    def holds(found, saved):
        if isinstance(saved, dict):
            return all(key in found and holds(found[key], value) for key, value in saved.items())
        if isinstance(saved, list):
            return len(found) == len(saved) and all(map(holds, found, saved))
        return found == saved

    opened = howgood.load(path)
    assert holds(opened.to_dict(), json.loads(path.read_text(encoding="utf-8")))
    assert opened.verdict.text[:40] in " ".join(opened.to_text(everything=True).split())


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("truth,score", "not a howgood report"),
        ('{"schema": 1}', "missing"),
        ('{"schema": 99}', "Upgrade"),
    ],
)
def test_a_file_that_is_not_a_report(tmp_path, content, words):
    (tmp_path / "report.json").write_text(content)
    with pytest.raises(howgood.InputError, match=words):
        howgood.load(tmp_path / "report.json")

"""Saved reports open whole, and other files are refused."""

import json
from pathlib import Path

import pytest

import howgood

SAVED = sorted((Path(__file__).parent / "saved").glob("*.json"))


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

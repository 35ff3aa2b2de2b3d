"""Options from a file."""

import json

import pandas as pd
import pytest
from support import binary_rows

import howgood
from howgood.cli import main

ROWS = {"y": binary_rows(300)["truth"], "p": binary_rows(300)["score"]}
COLUMNS = 'truth = "y"\nscore = "p"\n'


@pytest.fixture
def config(tmp_path):
    def written(text, encoding="utf-8"):
        (tmp_path / "gate.toml").write_text(text, encoding)
        return tmp_path / "gate.toml"

    return written


def test_the_command_line_wins(config, tmp_path, capsys):
    pd.DataFrame(ROWS).to_csv(tmp_path / "rows.csv", index=False)
    path = config(
        COLUMNS + 'threshold = 0.9\non_value = true\nrequire = ["roc_auc>=0.99"]', "utf-8-sig"
    )
    command = ["evaluate", str(tmp_path / "rows.csv"), "--config", str(path), "--json"]
    assert main(command) == 1
    assert json.loads(capsys.readouterr().out)["decision"]["threshold"] == 0.9
    assert main([*command, "--threshold", "0.3", "--require", "recall>0.1"]) == 0
    assert json.loads(capsys.readouterr().out)["decision"]["threshold"] == 0.3


@pytest.mark.parametrize(
    ("text", "given", "rule"),
    [
        ("threshold = 0.9", {"capacity": 20}, "capacity"),
        ("cost_fp = 1\ncost_fn = 4", {"min_recall": 0.5}, "min_recall"),
        ("cost_fp = 1\ncost_fn = 4", {"capacity": 20}, "cost"),
        ("min_recall = 0.5", {"cost_fp": 1, "cost_fn": 4}, "cost"),
        ("capacity = '10%'", {"threshold": None}, "capacity"),
    ],
)
def test_a_cut_that_is_given_replaces_the_files_unless_they_combine(config, text, given, rule):
    assert howgood.evaluate(ROWS, config=config(COLUMNS + text), **given).decision.rule == rule


def test_paths_are_beside_the_file_and_it_is_never_written_over(config, tmp_path):
    howgood.evaluate(ROWS, config=config(COLUMNS + 'output = "may.json"'))
    assert howgood.evaluate(ROWS, config=config('reference = "may.json"')).reference.psi == 0
    (tmp_path / "gate.md").write_text(COLUMNS)
    with pytest.raises(howgood.InputError, match="written over"):
        howgood.evaluate(ROWS, config=tmp_path / "gate.md", output=tmp_path / "gate.md")


def test_no_file_is_read_unless_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "howgood.toml").write_text("threshold = 0.9")
    assert howgood.evaluate(binary_rows(50)).decision.threshold == 0.5


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("treshold = 0.3", "Did you mean 'threshold'"),
        ("min-recall = 0.3", "Did you mean 'min_recall'"),
        ("[evaluate]\nthreshold = 0.3", "outside any"),
        ("config = 'other.toml'", "no option of evaluate"),
        ('on_value = "false"', "true or false"),
        ("truth = [1, 0]", "text in quotes"),
        ("threshold = 2024-01-01", "a number or text"),
        ("truth = churn", "line 1"),
        ("#" * (1 << 20) + "\n", "over 1 MB"),
    ],
    ids=lambda text: text[:20],
)
def test_refusals(config, text, words):
    with pytest.raises(howgood.InputError, match=words):
        howgood.evaluate(ROWS, config=config(text))

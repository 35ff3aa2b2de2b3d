"""The command: what it prints, where, and its exit status."""

import json
import os
import subprocess
import sys

import pandas as pd
import pytest
from support import SAMPLES, binary_rows

import howgood
from howgood.cli import main
from howgood.render.explain import topics


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for task, sample in SAMPLES.items():
        pd.DataFrame(sample(500)).to_csv(f"{task}.csv", index=False)

    def run(line, *more):
        status = main([*line.split(), *more])
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize("task", SAMPLES)
def test_one_screen_of_80_columns(run, task):
    status, out, err = run(f"evaluate {task}.csv")
    assert (status, err) == (0, "")
    assert len(out.splitlines()) <= 24
    assert max(map(len, out.splitlines())) <= 80
    assert out.isascii()
    assert "\x1b" not in out
    assert task.capitalize() in out
    assert out == f"{howgood.evaluate(f'{task}.csv')}\n"
    assert len(run(f"evaluate {task}.csv --all")[1].splitlines()) > 40


def test_json_is_the_python_report(run):
    _, out, _ = run("evaluate binary.csv --json --threshold -0.5 --confidence 90% --positive 0")
    found = howgood.evaluate("binary.csv", threshold=-0.5, confidence=0.9, positive=0).to_dict()
    assert json.loads(out) | {"options": None} == found | {"options": None}


def test_a_printed_threshold_flags_the_same_rows(run):
    threshold = run("evaluate binary.csv --capacity 37")[1].split("Flag scores of ")[1].split()[0]
    assert (
        json.loads(run(f"evaluate binary.csv --json --threshold {threshold}")[1])["decision"][
            "flagged"
        ]
        == 37
    )


@pytest.mark.parametrize(
    ("bounds", "status"),
    [([0.6], 0), ([0.99], 1), ([0.85], 3), ([0.6, 0.85], 3), ([0.85, 0.99], 1)],
)
def test_requirements_set_the_exit_status(run, bounds, status):
    assert (
        run("evaluate binary.csv", *(f"--require=roc_auc>={bound}" for bound in bounds))[0]
        == status
    )


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("evaluate", "No file was given"),
        ("evaluate nowhere.csv", "nowhere.csv"),
        ("evaluate binary.csv --score scor", "Did you mean 'score'"),
        ("evaluate binary.csv --treshold 0.2", "--threshold"),
        ("evaluate binary.csv --threshold", "--threshold"),
        ("evaluate binary.csv --threshold high", "--threshold cannot be 'high'"),
        ("evaluate binary.csv --output report.pdf", ".html, .md or .json"),
        ("evaluate binary.csv --output nowhere/report.json", "does not exist"),
        ("evaluate binary.csv --flagged ./binary.csv", "over or into the input"),
        ("evaluate regression.csv --capacity 5", "is for two classes"),
        ("evaluate regression.csv --flagged rows.csv --output report.json", "--flagged needs"),
        ("explain recal", "Did you mean 'recall'"),
    ],
)
def test_bad_input_is_explained_and_writes_nothing(run, line, words):
    before = {name: os.path.getsize(name) for name in os.listdir()}
    status, out, err = run(line)
    assert (status, out) == (2, "")
    assert words in err
    assert {name: os.path.getsize(name) for name in os.listdir()} == before


def test_labels_stay_text(run):
    labels = ["\x1b[2J[bold]a", "b\x07\u202e:smile:"]
    pd.DataFrame({"truth": labels * 3, "prediction": labels * 3}).to_csv("labels.csv", index=False)
    for _, out, err in (
        run("evaluate labels.csv --all --positive", labels[0]),
        run("evaluate labels.csv"),
    ):
        assert r"\x1b[2J[bold]a" in out + err
        assert r"b\x07\u202e:smile:" in out + err
        assert (out + err).replace("\n", "").isprintable()


def test_colour_only_on_a_terminal_without_no_color(run, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[" in run("evaluate binary.csv")[1]
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in run("evaluate binary.csv")[1]


def test_a_saved_comparison_shows_the_same(run):
    shown = run("compare binary.csv --score score --score other --output both.json")
    assert shown[1].startswith("Winner: 'score'")
    assert run("render both.json") == shown


@pytest.mark.parametrize("topic", topics(), ids=lambda topic: topic.name)
def test_explain_covers_every_topic(topic):
    text = howgood.explain(topic.name)
    assert f"  {topic.name} " in howgood.explain()
    assert all(f"\n{part}" in text for part in ("Example", "Misleads"))
    assert "\nFormula" in text or "\nRule" in text
    assert max(map(len, text.splitlines())) <= 80


def test_a_small_file_needs_no_slow_import_and_changes_no_environment(tmp_path):
    pd.DataFrame(binary_rows(1000)).to_csv(tmp_path / "scores.csv", index=False)
    script = (
        "import os, sys; before = dict(os.environ); from howgood.cli import main;"
        "main(['evaluate', 'scores.csv']); assert os.environ == before;"
        "slow = {'sklearn', 'pandas', 'scipy.stats', 'matplotlib', 'dask', 'jinja2'};"
        "sys.exit(', '.join(slow & sys.modules.keys()) or 0)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")

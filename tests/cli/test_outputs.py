"""What is written, where, for whom, and what is left when that fails."""

import csv
import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from support import binary_rows

import howgood
from howgood import InputError
from howgood.api import evaluating
from howgood.cli import main

ROWS = pd.DataFrame(binary_rows(100)).assign(id=[f"=r{i}" for i in range(100)])
COMMAND = [sys.executable, "-m", "howgood"]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    ROWS.to_csv("in.csv", index=False)
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode(name):
    return stat.S_IMODE(os.stat(name).st_mode)


@pytest.mark.parametrize(
    "line",
    [
        "evaluate ~/in.csv --flagged in.csv",
        "evaluate in.csv --flagged ~/in.csv",
        "evaluate - --flagged in.csv",
        "evaluate parts --flagged in.csv",
        "evaluate ~/parts --flagged parts/new.csv",
        "evaluate other.csv --truth-file ~/in.csv --id id --flagged in.csv",
        "validate other.csv --train ~/in.csv --predictions in.csv",
        "split ~/in.csv --test in.csv --overwrite",
        "split - --test in.csv --overwrite",
    ],
)
def test_an_input_is_never_replaced(line, monkeypatch, capsys):
    before = Path("in.csv").read_bytes()
    ROWS.to_csv("other.csv")
    os.mkdir("parts")
    os.symlink("../in.csv", "parts/a.csv")
    with open("in.csv") as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        assert main(line.split()) == 2
    assert "over or into the input" in capsys.readouterr().err
    assert Path("in.csv").read_bytes() == before


def test_rows_are_written_in_the_format_of_their_name():
    for name in ("rows.csv", "rows.tsv", "~/rows.parquet"):
        howgood.evaluate("in.csv", id="id", capacity=5, flagged=name)
    as_csv, stored = pd.read_csv("rows.csv"), pd.read_parquet("rows.parquet")
    assert as_csv.equals(pd.read_csv("rows.tsv", sep="\t"))
    assert stored.id.tolist() == ROWS.nlargest(5, "score").id.tolist()
    assert as_csv.id.tolist() == [f"'{name}" for name in stored.id]
    for name in ("rows.xlsx", "rows.json", "rows.csv.gz"):
        with pytest.raises(InputError, match=r"\.csv, \.tsv or \.parquet"):
            howgood.evaluate("in.csv", flagged=name)


def test_a_pipe_is_written_to_and_stays_a_pipe():
    os.mkfifo("rows.csv")
    with open(os.open("rows.csv", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        howgood.evaluate("in.csv", capacity=5, flagged="rows.csv")
        assert len(reader.readlines()) == 6
    assert stat.S_ISFIFO(os.stat("rows.csv").st_mode)


@pytest.mark.parametrize("given", [0o600, 0o640, 0o644])
def test_rows_are_no_more_open_than_their_source(given):
    os.chmod("in.csv", given)
    Path("b.csv").write_text("open to all")
    howgood.split("in.csv", train="a.csv", test="b.csv", overwrite=True)
    howgood.validate("in.csv", id="id", predictions="c.csv", flagged="d.csv", output="r.html")
    assert [mode(f"{name}.csv") for name in "abcd"] == [given] * 4
    assert mode("r.html") == 0o644


def test_saved_predictions_hold_no_formula_and_read_back():
    table = ROWS.assign(
        truth=[("+x", "-y", "@z")[i % 3] for i in range(100)],
        shop=[f"=Shop{i % 20}" for i in range(100)],
    )
    for name in ("out.csv", "out.parquet"):
        report = howgood.validate(table, id="id", group="shop", predictions=name)
        again = howgood.evaluate(name)
        assert again.metrics["log_loss"].value == pytest.approx(report.metrics["log_loss"].value)
    with open("out.csv") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert "'=Shop7" in cells
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)


def test_options_are_recorded_but_data_is_not():
    labels = ("ill", "well", "well", "ill")
    report = howgood.evaluate(
        {"truth": labels}, prediction=labels, by=list(labels), positive="well", progress=False
    )
    assert report.options == {"prediction": "<tuple>", "by": "<list>", "positive": "well"}
    flags = ROWS.assign(truth=ROWS.truth == 0)
    report = howgood.evaluate(flags, positive=False, by=["other"], on_value=False)
    assert report.options == {"positive": False, "by": ["other"]}


STOPPED_WHILE_WRITING = """
import os, signal, sys, howgood, howgood.cli
from howgood.validation.splits import split_files

write = split_files._write_csv

def stopped(table, rows, path):
    write(table, rows, path)
    if "test" in path.name:
        os.kill(os.getpid(), signal.SIGTERM)

split_files._write_csv = stopped
"""


@pytest.mark.parametrize(
    "call", ["howgood.split('in.csv', train='train.csv')", "howgood.cli.main(['split', '-'])"]
)
def test_sigterm_leaves_nothing_behind(call, tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", STOPPED_WHILE_WRITING + call],
        input=Path("in.csv").read_bytes(),
        env=os.environ | {"TMPDIR": str(tmp_path)},
    )
    assert done.returncode == 128 + signal.SIGTERM
    assert os.listdir() == ["in.csv"]


def test_a_programs_own_signal_handling_is_left_alone():
    for handler in (signal.SIG_IGN, signal.SIG_DFL):
        signal.signal(signal.SIGTERM, handler)
        howgood.evaluate("in.csv", output="r.json")
        assert signal.getsignal(signal.SIGTERM) is handler


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("line", ["evaluate in.csv --require auc>0.99", "evaluate in.csv --json"])
@pytest.mark.slow
def test_a_full_disk_is_not_a_failed_gate(line):
    with open("/dev/full", "w") as full:
        done = subprocess.run([*COMMAND, *line.split()], stdout=full, stderr=subprocess.PIPE)
        assert (done.returncode, done.stderr.count(b"\n")) == (2, 2)
        assert subprocess.run([*COMMAND, *line.split()], stdout=full, stderr=full).returncode == 2


def test_an_internal_error_has_a_status_of_its_own(monkeypatch, capsys):
    monkeypatch.setattr(evaluating, "assess", lambda *_: {}["lost"])
    assert main(["evaluate", "in.csv"]) == 4
    assert capsys.readouterr().err.startswith("howgood: Internal error: KeyError: 'lost'")


def test_a_saved_report_has_a_size_limit(capsys):
    with open("huge.json", "wb") as file:
        file.truncate(1 << 30)
    assert main(["render", "huge.json"]) == 2
    assert "larger than 256 MB" in capsys.readouterr().err
    howgood.evaluate("in.csv", output="r.json")
    size = os.path.getsize("r.json")
    assert howgood.load("~/r.json", max_bytes=size).rows.used == 100
    with pytest.raises(InputError, match="max_bytes"):
        howgood.load("r.json", max_bytes=size - 1)
    Path("deep.json").write_text("[" * 100_000)
    with pytest.raises(InputError, match="not a howgood report"):
        howgood.load("deep.json")

"""The examples in the README and the guides run, and print what they show."""

import doctest
import importlib
import pkgutil
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import howgood
from howgood.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "docs/evaluate.md", *sorted(ROOT.glob("docs/guide-*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"^```(console|python)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    assert blocks
    names = {}
    for kind, block in blocks:
        if kind == "python":
            exec(block, names)
            continue
        for example in re.split(r"^\$ howgood ", block.replace("\\\n", ""), flags=re.M)[1:]:
            command, _, shown = example.partition("\n")
            capsys.readouterr()
            main(shlex.split(command))
            printed = "".join(capsys.readouterr())
            flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            assert doctest.OutputChecker().check_output(shown, printed, flags), (
                f"{command}\n{printed}"
            )


def test_the_examples_of_adding_a_metric_a_check_and_a_task():
    """In a process of their own, since they add to the catalog."""
    page = (ROOT / "docs/development.md").read_text("utf-8")
    blocks = re.findall(r"^```python\n(.*?)^```", page, re.M | re.S)
    assert len(blocks) == 3
    subprocess.run([sys.executable, "-c", "\n".join(blocks)], check=True)


def test_examples_in_docstrings():
    names = [each.name for each in pkgutil.walk_packages(howgood.__path__, "howgood.")]
    results = [doctest.testmod(importlib.import_module(name)) for name in names]
    assert sum(each.attempted for each in results) > 5
    assert not any(each.failed for each in results)


@pytest.mark.parametrize("page", ["reference", "options"])
def test_the_generated_pages_are_current(page):
    made = runpy.run_path(ROOT / "docs/make_reference.py")[page]()
    assert (ROOT / f"docs/{page}.md").read_text("utf-8") == made


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"

"""The functions' keywords: named, typed, described, and the same as the commands' options."""

import inspect
import json
import re
import subprocess
import sys
import typing

import pytest

import howgood
from howgood.api.descriptions import OPTIONS
from howgood.cli import app, main

COMMANDS = [howgood.evaluate, howgood.compare, howgood.split, howgood.validate, howgood.apply]
FUNCTIONS = [*COMMANDS, howgood.scorer]
TABLE = {"truth": [1, 0, 1, 0], "score": [0.9, 0.6, 0.4, 0.2]}


def keywords_of(function):
    return list(inspect.signature(function).parameters.values())[1:]


def parsed(*arguments):
    return app.parse_args(arguments, exit_on_error=False, print_error=False)[1].kwargs


@pytest.mark.parametrize("function", FUNCTIONS)
def test_options_are_named_keywords_that_default_to_not_given(function):
    for keyword in keywords_of(function):
        assert keyword.kind is keyword.KEYWORD_ONLY
        assert keyword.default is (False if keyword.annotation == "bool" else None)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_every_parameter_is_typed_and_described(function):
    hints = typing.get_type_hints(function)
    section = function.__doc__.split("\nParameters\n----------\n")[1].split("\n\n")[0]
    entries = re.findall(r"^(\w+) : (.+)\n((?:    .+\n?)+)", section, re.M)
    assert [name for name, _, _ in entries] == list(inspect.signature(function).parameters)
    for name, kind, text in entries:
        assert name in hints
        assert "Any" not in kind
        assert len(kind) < 60
        assert text.strip().endswith(".")
        assert set(re.findall(r"`(\w+)`", text)) <= hints.keys()


def test_every_description_is_used():
    used = {"all", "json", "split.json"}
    for function in FUNCTIONS:
        for name in inspect.signature(function).parameters:
            used |= {name, f"{function.__name__}.{name}"}
    keys = [key for texts in OPTIONS.values() for key in texts]
    assert len(keys) == len(set(keys))
    assert set(keys) <= used


@pytest.mark.parametrize("function", COMMANDS)
def test_the_command_has_the_same_options(function, capsys):
    assert main([function.__name__, "--help"]) == 0
    shown = capsys.readouterr().out
    flags = {name.replace("-", "_") for name in re.findall(r"^. --([\w-]+)", shown, re.M)}
    assert flags - {"all", "json"} == {each.name for each in keywords_of(function)} - {"progress"}
    assert "Python" not in shown
    assert "`" not in shown


def test_values_stay_text_and_may_repeat_or_be_negative():
    line = "evaluate a.csv --positive -ve --threshold -inf --seed 07 --by [1] --by b --on-value"
    assert parsed(*line.split()) == {
        "positive": "-ve",
        "threshold": "-inf",
        "seed": "07",
        "by": ("[1]", "b"),
        "on_value": True,
    }


@pytest.mark.parametrize("function", FUNCTIONS)
def test_a_misspelt_keyword_gets_a_suggestion(function):
    with pytest.raises(howgood.InputError, match=r"no option 'sede'\. Did you mean 'seed'\?"):
        function("anything", sede=1)


def test_none_means_not_given():
    nothing = {keyword.name: None for keyword in keywords_of(howgood.evaluate)}
    report = howgood.evaluate(data=TABLE, **nothing)
    assert report.options == {}
    assert report.to_dict() == howgood.evaluate(TABLE).to_dict()


def test_options_are_recorded_in_one_order(tmp_path, capsys):
    path = tmp_path / "scores.csv"
    path.write_text("truth,score\n1,0.9\n0,0.6\n1,0.4\n0,0.2\n")
    report = howgood.evaluate(path, seed=0, threshold=0.3, score="score", progress=True)
    assert list(report.options.items()) == [("score", "score"), ("threshold", 0.3), ("seed", 0)]
    main(["evaluate", str(path), "--json", "--seed=0", "--threshold=0.3", "--score=score"])
    recorded = json.loads(capsys.readouterr().out)["options"]
    assert list(recorded.items()) == [("score", "score"), ("threshold", "0.3"), ("seed", "0")]


def test_importing_is_light_and_needs_no_docstrings():
    script = (
        f"import sys, howgood; howgood.evaluate({TABLE});"
        "slow = {'cyclopts', 'pandas', 'sklearn', 'scipy.stats'} & sys.modules.keys();"
        "from howgood.cli import main;"
        "sys.exit(', '.join(slow) or main(['split', '--help']))"
    )
    done = subprocess.run([sys.executable, "-OO", "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "--test-size" in done.stdout

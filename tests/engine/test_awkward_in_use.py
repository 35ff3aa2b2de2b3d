"""Awkward inputs under the options for a model in use give a sound report or a clear refusal.

For more seeds: `PYTHONPATH=tests python tests/engine/test_awkward_in_use.py 0 2000`.
"""

import json
import re
import sys
from contextlib import suppress

import numpy as np
import pytest
from engine.awkward import case_of

import howgood
from howgood.engine.catalog import TASKS


def estimates_in(value):
    if isinstance(value, dict) and value.keys() >= {"value", "low", "high"}:
        yield value
    for inner in value.values() if isinstance(value, dict) else ():
        yield from estimates_in(inner)


def assert_sound(result):
    saved = json.loads(result.to_json())
    for each in estimates_in(saved):
        ends = [each[key] for key in ("low", "value", "high") if each[key] is not None]
        assert ends == pytest.approx(sorted(ends)), each
        assert each["value"] is not None or each.get("reason"), each
    assert not re.search(r"\b(NaN|nan|None(?!\sof))\b", result.to_text(everything=True))
    assert result.to_html()


def check(seed):
    """How many results there were to check."""
    case, rng, found = case_of(seed), np.random.default_rng(seed), []
    case.options["also"] = [x for x, own in TASKS[case.task].metrics.items() if own.on_request]
    case.columns["g"] = rng.choice(["a", "b", "c", None], len(case.truth), p=[0.6, 0.3, 0.05, 0.05])
    case.options["require"] = [f"{case.options['also'][0]}[g=*]>=0.1"]
    if case.task == "binary":
        extras = {"protected": "g", "prevalence": 0.05, "lower_is_positive": True}
        case.options |= {name: x for name, x in extras.items() if rng.random() < 0.35}
    with suppress(howgood.InputError):
        found.append(case.run())
    if found and len(case.outputs) == 1:
        case.outputs["a"] = rng.permutation(case.outputs["a"])
        case.options["reference"] = found[0]
        with suppress(howgood.InputError):  # a least precision may now be out of reach
            found.append(case.run())
        if case.task == "binary":
            with suppress(howgood.InputError):
                found.append(howgood.apply({"a": case.outputs["a"]}, reference=found[0]))
    for result in found:
        assert_sound(result)
    return len(found)


@pytest.mark.usefixtures("one_thread")
def test_awkward_inputs():
    assert sum(map(check, range(25))) > 25


if __name__ == "__main__":
    for seed in range(*map(int, sys.argv[1:])):
        try:
            check(seed)
        except Exception as error:
            print(seed, repr(error)[:200], case_of(seed).options)

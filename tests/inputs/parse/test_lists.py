"""Class scores as a list in each cell, and models one under another."""

import json

import numpy as np
import pandas as pd
import pytest
from support import assert_same, binary_rows

import howgood
from howgood import InputError

pytestmark = pytest.mark.usefixtures("one_thread")
SCORES = np.random.default_rng(0).dirichlet([1, 1, 1], 60).round(4)
TRUTH = np.resize([0, 1, 2], 60)


@pytest.mark.parametrize("form", [json.dumps, lambda x: str(np.array(x)), lambda x: str(tuple(x))])
def test_printed_lists_are_class_scores(form, tmp_path):
    pd.DataFrame({"label": TRUTH, "p": [*map(form, SCORES.tolist())]}).to_csv(tmp_path / "p.csv")
    found = howgood.evaluate(tmp_path / "p.csv", score="p")
    assert_same(found, howgood.evaluate(truth=TRUTH, score=SCORES))
    assert found.source.columns == {"truth": "label", "score": "p"}


def test_stored_lists_are_class_scores_and_a_null_is_unscored():
    table = pd.DataFrame({"label": TRUTH, "scores": [None, *SCORES[1:].tolist()]})
    found = howgood.evaluate(table)
    assert found.metrics == howgood.evaluate(truth=TRUTH[1:], score=SCORES[1:]).metrics
    assert found.unscored.rows == 1


@pytest.mark.parametrize("odd", [[0.5, 0.5], [0.2, "x", 0.3]])
def test_a_list_that_does_not_fit_is_refused_with_its_line(odd, tmp_path):
    records = ({"label": 1, "p": odd if i == 40 else p} for i, p in enumerate(SCORES.tolist()))
    (tmp_path / "p.jsonl").write_text("\n".join(map(json.dumps, records)))
    with pytest.raises(InputError, match=r"line 41.*lists of 3 numbers"):
        howgood.evaluate(tmp_path / "p.jsonl", score="p")


def test_a_model_column_pairs_any_tasks_rows_by_id():
    rows = pd.DataFrame(binary_rows(200)).reset_index()
    long = rows.melt(["index", "truth"], var_name="model", value_name="p")[::-1]
    found = howgood.compare(long, score="p", model_column="model", id="index")
    assert_same(found, howgood.compare(rows, score=["other", "score"], id="index"))
    with pytest.raises(InputError, match="--id"):
        howgood.compare(long, score="p", model_column="model")
    with pytest.raises(InputError, match="truths differ"):
        howgood.compare(
            long.assign(truth=long.index % 3 > 0), score="p", model_column="model", id="index"
        )

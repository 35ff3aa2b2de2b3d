"""Many classes, priced by a matrix."""

import pytest

import howgood


def test_a_cost_matrix(tmp_path):
    (tmp_path / "costs.csv").write_text("truth,Low,high,mid\nlow,0,5,1\nmid,2,1,0\nhigh,10,0,4\n")
    columns = {"truth": ["low", "mid", "high", "high"], "prediction": ["mid", "mid", "low", "high"]}
    report = howgood.evaluate(columns, cost_matrix=tmp_path / "costs.csv")
    assert (report.decision.cost, report.metrics["cost"].baseline) == (11, 6 / 4)
    with pytest.raises(howgood.InputError, match="no cost for taking 'high' for 'low'"):
        howgood.evaluate(columns, cost_matrix={"low": {"mid": 1}})

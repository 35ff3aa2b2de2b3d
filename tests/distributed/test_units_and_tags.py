"""Outcomes, tags and queries on a cluster agree with one machine."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from support import NAMED, assert_same, loopback_cluster, roles_of

import howgood

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def client():
    with loopback_cluster() as connected:
        yield connected


def shuffled(task, **options):
    return pd.DataFrame(NAMED[task][0](90, **options)).sample(frac=1, random_state=0)


def test_outcomes_with_gaps(client):
    rows = shuffled("outcome")
    rows.loc[(rows.name == "e3") | (rows.index % 17 == 0), "old"] = np.nan
    options = roles_of("outcome", "new", "old") | {"by": "zone", "weight": "w", "group": "shop"}
    found = howgood.compare(dd.from_pandas(rows, 2, sort=False), **options, scheduler=client)
    assert_same(found, howgood.compare(rows, **options))


def test_tags(client):
    rows = shuffled("multilabel", tags=("red", "old"))
    options = roles_of("multilabel", "new") | {"by": "zone", "group": "shop"}
    found = howgood.evaluate(dd.from_pandas(rows, 2, sort=False), **options, scheduler=client)
    assert_same(found, howgood.evaluate(rows, **options))


def test_a_file_for_each_model_with_judgments_apart(client, tmp_path):
    rows, files = shuffled("retrieval"), [tmp_path / f"{name}.csv" for name in ("new", "old")]
    for path in files:
        own = rows[rows["query"] != "q5"].rename(columns={path.stem: "score"})
        own[["query", "name", "score"]].to_csv(path, index=False)
    rows[["query", "name", "grade", "zone"]].dropna().to_parquet(tmp_path / "judged.parquet")
    options = {
        "truth_file": tmp_path / "judged.parquet",
        "query": "query",
        "id": "name",
        "by": "zone",
    }
    options |= {"metrics": "ndcg@10,map"}
    assert_same(
        howgood.compare(files, **options, scheduler=client), howgood.compare(files, **options)
    )

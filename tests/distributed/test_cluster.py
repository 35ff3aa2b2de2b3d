"""A real scheduler and two worker processes, on loopback, must agree with one machine."""

import os
import pickle
import socket
import subprocess
import sys

import dask.dataframe as dd
import numpy as np
import pandas as pd
import psutil
import pytest
from support import amount_rows, assert_same, binary_rows, class_rows, loopback_cluster
from tasks.forecast.backtests import backtest_of

import howgood
from howgood.data.local import LocalDataset
from howgood.distributed import cluster, dataset, open_rows, ranges, sources
from howgood.inputs import Request
from howgood.inputs.read import memory

pytestmark = pytest.mark.slow

ROWS = 3000


@pytest.fixture(scope="module")
def client():
    with loopback_cluster() as connected:
        yield connected


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    """Make a small table take the paths of a large one."""
    monkeypatch.setattr(ranges, "ENTRIES_PER_RANGE", 900)
    monkeypatch.setattr(sources, "PARTITION_BYTES", 100_000)


def with_sides(columns, seed=0):
    rng, rows = np.random.default_rng(seed), len(columns["truth"])
    return pd.DataFrame(columns).assign(
        w=rng.lognormal(size=rows),
        n=rng.integers(1, 4, rows),
        shop=[f"s{each}" for each in rng.integers(0, 300, rows)],
        region=rng.choice(["north", "south", "east"], rows, p=[0.8, 0.1, 0.1]),
        age=rng.normal(40, 10, rows),
        day=rng.integers(0, 1000, rows),
        loan=rng.uniform(10, 100, rows),
        name=[f"r{each}" for each in range(rows)],
    )


def as_folder(frame, folder):
    """Four parts, one of them empty."""
    for index, part in enumerate([frame[:900], frame[:0], frame[900:1800], frame[1800:]]):
        part.to_parquet(folder / f"part-{index}.parquet", index=False)
    return folder


def agree(client, data, run=howgood.evaluate, **options):
    spread_out = run(data, scheduler=client.scheduler.address, **options)
    assert_same(spread_out, run(data, **options))
    return spread_out


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"weight": "w", "count": "n", "by": ["region", "age"], "id": "name"},
        {"group": "shop", "weight": "w", "capacity": "10%"},
        {"cost_fp": 5, "cost_fn": "loan", "capacity": 700},
        {"min_recall": 0.8, "time": "day"},
    ],
    ids=str,
)
def test_two_classes(client, tmp_path, options):
    agree(client, as_folder(with_sides(binary_rows(ROWS)), tmp_path), **options)


def test_a_review_and_its_change_since_a_reference(client, tmp_path):
    frame = with_sides(binary_rows(ROWS))
    frame.loc[::50, "score"] = np.nan
    review = {"also": "gini,ks,oe_ratio,calibration_slope,ece", "protected": "region"}
    reference = howgood.evaluate(with_sides(binary_rows(ROWS, 1)), prevalence=0.1, **review)
    rules = ["ks>=reference-0.2", "recall[region=south]>=0.01"]
    report = agree(client, as_folder(frame, tmp_path), reference=reference, require=rules)
    assert report.reference.psi < 0.05
    assert report.fairness["region"].with_unscored


def test_ranks_of_amounts(client, tmp_path):
    folder = as_folder(with_sides(amount_rows(ROWS, decimals=0)), tmp_path)
    agree(client, folder, task="regression", metrics="spearman,rmsle", weight="w")


@pytest.mark.parametrize("trained", [False, True])
def test_apply(client, tmp_path, trained):
    past, new = (with_sides(binary_rows(ROWS, seed, decimals=2)) for seed in (1, 2))
    new.loc[::70, "score"] = np.nan
    (folder := tmp_path / "new").mkdir()
    as_folder(new.drop(columns="truth"), folder)
    options = {"reference": howgood.evaluate(past)}
    if trained:
        options = {"train": past[:600], "features": "score,region", "folds": 2}
    options |= {"id": "name", "keep": "region,loan", "capacity": 100}
    there = howgood.apply(folder, scheduler=client, flagged=tmp_path / "there.csv", **options)
    here = howgood.apply(folder, flagged=tmp_path / "here.csv", **options)
    assert_same(there, here)
    pd.testing.assert_frame_equal(*(pd.read_csv(tmp_path / x) for x in ("there.csv", "here.csv")))
    assert len(there.table["id"]) >= 100


def test_many_rows_in_time_against_the_users_baseline(client, tmp_path, monkeypatch):
    monkeypatch.setattr(ranges, "ENTRIES_PER_RANGE", 30_000)
    monkeypatch.setattr(sources, "PARTITION_BYTES", 10**7)
    table = binary_rows(60_000) | {"day": np.arange(60_000) // 100}
    table["score"][20_000:26_000] = table["other"][:6_000]
    folder = as_folder(pd.DataFrame(table), tmp_path)
    found = agree(client, folder, score="score", time="day", metrics=["roc_auc"])
    assert found.checks["weak-period"].status == "failed"
    agree(client, folder, score="score", baseline="other", time="day", metrics=["recall"])


def test_many_classes(client, tmp_path):
    folder = as_folder(with_sides(class_rows(ROWS, classes=3)), tmp_path)
    agree(client, folder, weight="w", group="shop")


def test_regression(client, tmp_path):
    folder = as_folder(with_sides(amount_rows(ROWS)), tmp_path)
    agree(client, folder, weight="w", group="shop", by="region", id="name")


def test_compare(client, tmp_path):
    folder = as_folder(with_sides(binary_rows(ROWS, decimals=3)), tmp_path)
    agree(client, folder, howgood.compare, score=["score", "other"], group="shop", maximize="f1")


def test_a_class_in_a_few_groups(client, tmp_path):
    frame = with_sides(binary_rows(ROWS))
    frame["truth"] = frame.shop.isin(["s1", "s2", "s3"]) * 1
    folder, options = as_folder(frame, tmp_path), {"group": "shop", "weight": "w", "time": "day"}
    found = agree(client, folder, howgood.compare, score=["score", "other"], **options)
    assert found.pairs[0].metrics["roc_auc"].method.endswith("for small classes")
    agree(client, folder, score="score", baseline="other", by="region", **options)


def test_groups_are_shuffled_when_there_are_many(client, tmp_path, monkeypatch):
    monkeypatch.setattr(dataset, "GROUPS_PER_TASK", 300)
    folder = as_folder(with_sides(binary_rows(ROWS)), tmp_path)
    assert agree(client, folder, group="shop", metrics=["roc_auc", "f1"]).rows.groups == 300


def test_parts_of_one_class_missing_scores_and_one_that_half_the_rows_share(client, tmp_path):
    frame = with_sides(binary_rows(ROWS)).sort_values("truth", ignore_index=True)
    frame.loc[::2, "score"] = 0.25
    frame.loc[5:2900:97, "score"] = np.nan
    report = agree(client, as_folder(frame, tmp_path), capacity=1000)
    assert report.decision.tied_at_cut > 1400
    assert report.unscored.rows == 30


def test_no_process_holds_all_the_scores(client, tmp_path, monkeypatch):
    held, original = [], ranges.ClusterRanges.__init__

    def recording(self, *arguments, **keywords):
        original(self, *arguments, **keywords)
        sizes = self.cluster.gather(lambda r: sum(len(t.score) for t in r.tables), self.ranges)
        held.extend(sizes)

    monkeypatch.setattr(ranges.ClusterRanges, "__init__", recording)
    folder = as_folder(with_sides(binary_rows(ROWS)), tmp_path)
    howgood.evaluate(folder, scheduler=client, metrics=["roc_auc"])
    assert sum(held) == ROWS
    assert max(held) < ROWS / 3


def test_text_is_read_in_blocks_with_the_flagged_rows(client, tmp_path):
    path = tmp_path / "scores[1].csv"
    with_sides(binary_rows(ROWS)).to_csv(path, sep=";", decimal=",", index=False)
    agree(client, path)
    howgood.evaluate(path, scheduler=client, capacity=40, flagged=tmp_path / "a.csv")
    howgood.evaluate(path, capacity=40, flagged=tmp_path / "b.csv")
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "b.csv").read_text()


def test_a_file_that_cannot_be_divided_is_named(client, tmp_path):
    pd.DataFrame(binary_rows(200)).to_csv(tmp_path / "scores.csv.gz", index=False)
    assert "Read whole by one worker" in agree(client, tmp_path / "scores.csv.gz").source.notes[-1]


def test_a_dask_dataframe(client):
    frame = with_sides(binary_rows(ROWS)).assign(truth=lambda f: f.truth.map({0: "no", 1: "yes"}))
    spread_out = howgood.evaluate(dd.from_pandas(frame, 4), scheduler=client, by="region")
    assert_same(spread_out, howgood.evaluate(frame, by="region"))


@pytest.mark.parametrize(
    ("most_pairs", "least_bytes"),
    [(4096, 0), (0, 0), (0, 1 << 60)],
    ids=["a task for each pair", "peer-to-peer", "Dask's task shuffle"],
)
def test_losing_a_worker_changes_nothing(client, tmp_path, monkeypatch, most_pairs, least_bytes):
    monkeypatch.setattr("howgood.distributed.shuffles.MOST_PAIRS", most_pairs)
    monkeypatch.setattr("howgood.distributed.shuffles.P2P_WORKER_BYTES", least_bytes)
    folder = as_folder(with_sides(binary_rows(ROWS)), tmp_path)
    original, ended = ranges.ClusterRanges.__init__, []

    def then_end_a_worker(self, *arguments, **keywords):
        original(self, *arguments, **keywords)
        (holder,), *_ = client.who_has(self.ranges).values()
        ended.append(holder)
        os.kill(client.run(os.getpid, workers=[holder])[holder], 9)

    monkeypatch.setattr(ranges.ClusterRanges, "__init__", then_end_a_worker)
    agree(client, folder, group="shop")
    assert ended[0] not in client.scheduler_info()["workers"]
    client.wait_for_workers(2, timeout=60)


def test_no_scheduler_at_the_address(tmp_path, monkeypatch):
    monkeypatch.setattr("howgood.distributed.connecting.CONNECT_SECONDS", 0.3)
    pd.DataFrame(binary_rows(20)).to_csv(tmp_path / "scores.csv", index=False)
    with socket.socket() as ours:  # bound but not listening, so that nothing else can be there
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(howgood.InputError, match="No Dask scheduler answers"):
            howgood.evaluate(tmp_path / "scores.csv", scheduler=address)


def with_modules(changes):
    """Sent to a worker as code, so it imports for itself."""

    def change():
        import sys

        import howgood

        before = {name: sys.modules.get(name) for name in changes if name != "version"}
        howgood.before = howgood.__version__, before, howgood
        howgood.__version__ = changes.get("version", howgood.__version__)
        sys.modules.update(dict.fromkeys(before), howgood_as_it_was=howgood)

    def undo():
        import sys

        version, before, howgood = sys.modules.pop("howgood_as_it_was").before
        howgood.__version__ = version
        sys.modules.update(before)

    return change, undo


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"version": "0.0.7"}, "has howgood 0.0.7, but the calling process has version"),
        ({"howgood.distributed.editions": None}, f"has howgood {howgood.__version__}, but"),
        ({"howgood": None}, "cannot import howgood"),
    ],
    ids=["another number", "older code under the same number", "none"],
)
def test_a_worker_with_another_version(client, tmp_path, changes, words):
    pd.DataFrame(binary_rows(20)).to_csv(tmp_path / "scores.csv", index=False)
    (change, undo), (*_, worker) = with_modules(changes), client.scheduler_info()["workers"]
    client.run(change, workers=[worker])
    try:
        with pytest.raises(howgood.InputError, match=f"The worker at {worker} {words}"):
            howgood.evaluate(tmp_path / "scores.csv", scheduler=client)
    finally:
        client.run(undo, workers=[worker])


def test_a_worker_that_was_not_there_to_be_asked_its_version(client, monkeypatch):
    monkeypatch.setattr(cluster, "own_edition", lambda: "0.0.7")
    with pytest.raises(howgood.InputError, match=r"A worker has howgood .* has version 0\.0\.7"):
        cluster.Cluster(client).gather(abs, [-1])


@pytest.mark.parametrize("rows_of", [binary_rows, amount_rows])
def test_totals_are_merged_on_the_workers(client, monkeypatch, rows_of):
    monkeypatch.setattr(cluster, "MERGED_AT_ONCE", 3)
    frame, gathered, original = pd.DataFrame(rows_of(ROWS)), [], cluster.Cluster._results

    def recording(self, futures):
        found = original(self, futures)
        gathered[-1] += len(pickle.dumps(found))
        return found

    monkeypatch.setattr(cluster.Cluster, "_results", recording)
    for parts, entries in ((1, 10**6), (10, 300)):
        monkeypatch.setattr(ranges, "ENTRIES_PER_RANGE", entries)
        monkeypatch.setattr(ranges, "_SAMPLES_PER_RANGE", 20)
        gathered.append(0)
        report = howgood.evaluate(dd.from_pandas(frame, parts), scheduler=client)
    assert_same(report, howgood.evaluate(frame))
    assert gathered[0] > 100_000
    assert gathered[1] - gathered[0] < 10 * 4000


def test_tables_in_memory_need_no_cluster():
    rows = binary_rows(200)
    assert_same(howgood.evaluate(rows, scheduler="local"), howgood.evaluate(rows))


def test_a_local_cluster_spills_and_listens_on_loopback_only(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "available_bytes", lambda: 20_000)
    folder = as_folder(pd.DataFrame(binary_rows(ROWS)), tmp_path)
    with open_rows(folder, Request(), "local") as loaded:
        spilled = loaded.rows.cluster.client.run(lambda dask_worker: len(dask_worker.data.slow))
        assert min(spilled.values()) > 0
        sockets = psutil.Process().net_connections()
        assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
    assert_same(howgood.evaluate(folder, scheduler="local"), howgood.evaluate(folder))


def test_without_dask(monkeypatch):
    monkeypatch.setattr("howgood.distributed.find_spec", lambda name: None)
    with pytest.raises(howgood.InputError, match=r"dask extra"):
        howgood.evaluate("scores.csv", scheduler="local")


CLOSING_MID_HEARTBEAT = """
import asyncio, pathlib

async def dask_teardown(worker):
    async def unanswered(**message):
        line = await worker.rpc.connect(worker.scheduler.address)
        pathlib.Path(f"beat-{worker.name}").touch()
        waiting.set()
        await line.read()

    waiting, worker.scheduler.heartbeat_worker = asyncio.Event(), unanswered
    worker.last_beat = asyncio.create_task(worker.heartbeat())
    await waiting.wait()
"""


def test_a_local_cluster_from_the_command(tmp_path, monkeypatch):
    (preload := tmp_path / "preload.py").write_text(CLOSING_MID_HEARTBEAT)
    monkeypatch.setenv("DASK_DISTRIBUTED__WORKER__PRELOAD", repr([str(preload)]))
    piped = pd.DataFrame(binary_rows(200)).to_csv(index=False)
    command = [sys.executable, "-m", "howgood", "evaluate", "-"]
    alone, spread_out = (
        subprocess.run(each, cwd=tmp_path, input=piped, capture_output=True, text=True, check=True)
        for each in (command, [*command, "--scheduler", "local"])
    )
    assert (tmp_path / "beat-0").exists()
    assert (spread_out.stdout, spread_out.stderr) == (alone.stdout, "")


def test_a_file_too_large_for_memory_is_pointed_to_the_cluster(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "_SURELY_FITS", 0)
    monkeypatch.setattr(memory, "available_bytes", lambda: 50_000)
    frame = pd.DataFrame(binary_rows(ROWS)).assign(prediction=lambda f: (f.score > 0.5) * 1)
    frame.to_parquet(tmp_path / "scores.parquet")
    with pytest.raises(howgood.InputError, match="--scheduler local"):
        howgood.evaluate(tmp_path / "scores.parquet")
    labels_alone = howgood.evaluate(tmp_path / "scores.parquet", prediction="prediction")
    assert labels_alone.rows.used == ROWS


def test_workers_verify_page_checksums(client, tmp_path):
    frame, path = pd.DataFrame(binary_rows(50)), tmp_path / "t.parquet"
    frame.to_parquet(path, write_page_checksum=True, compression=None, use_dictionary=False)
    score = frame.score[7]
    path.write_bytes(path.read_bytes().replace(score.tobytes(), (score / 2).tobytes()))
    with pytest.raises(howgood.InputError, match="checksum"):
        howgood.evaluate(path, scheduler=client)


def test_a_partition_of_missing_truths(client, tmp_path):
    for value, scores in {
        1: [0.9, 0.4],
        0: [0.5, 0.1],
        "__HIVE_DEFAULT_PARTITION__": [0.3],
    }.items():
        (folder := tmp_path / f"truth={value}").mkdir()
        pd.DataFrame({"score": scores}).to_parquet(folder / "p.parquet")
    assert agree(client, tmp_path).metrics["roc_auc"].value == 0.75


@pytest.mark.parametrize("bad", ["1,0.5,7", '"1,0.5', r'"a\"b",0.5'])
def test_a_bad_block_names_its_line(client, tmp_path, bad):
    rows = "1,0.75\n0,0.25\n" * 10_000
    (path := tmp_path / "scores.csv").write_text(f"truth,score\n{rows}{bad}\n{rows}")
    with pytest.raises(howgood.InputError, match="line 20002"):
        howgood.evaluate(path, scheduler=client)


def test_a_printout_is_held_to_its_count(client, tmp_path):
    text = "truth,score\n-----,-----\n" + "1,0.75\n0,0.25\n" * 10_000
    (path := tmp_path / "scores.csv").write_text(text + "\n(20000 rows affected)\n")
    assert "count of rows" in agree(client, path).source.notes[0]
    path.write_text(text + "(20001 rows)\n")
    with pytest.raises(howgood.InputError, match="20,001 rows, but it has 20,000"):
        howgood.evaluate(path, scheduler=client)


def test_files_with_the_same_ids(client, tmp_path):
    frame = with_sides(binary_rows(ROWS))
    agree(client, as_folder(frame, tmp_path), id="name")
    frame[:900].to_csv(tmp_path / "again.csv", index=False)
    with pytest.raises(howgood.InputError, match="howgood compare"):
        howgood.evaluate(tmp_path, scheduler=client, id="name")


def test_a_group_is_a_number_in_one_part_and_text_in_another(client, tmp_path):
    frame = pd.DataFrame(binary_rows(200)).assign(shop=[*range(20)] * 10)
    frame[:100].to_parquet(tmp_path / "a.parquet")
    frame[100:].astype({"shop": str}).replace({"0": "x"}).to_parquet(tmp_path / "b.parquet")
    assert agree(client, tmp_path, group="shop", metrics=["roc_auc"]).rows.groups == 21


def test_arrays_cannot_stand_beside_partitions(client, tmp_path):
    pd.DataFrame(binary_rows(20)).to_csv(tmp_path / "scores.csv", index=False)
    with pytest.raises(howgood.InputError, match="cannot be combined with arrays"):
        howgood.evaluate(tmp_path / "scores.csv", scheduler=client, weight=np.ones(20))


def test_open_rows_chooses_where_to_hold_them(client, tmp_path):
    folder = as_folder(pd.DataFrame(binary_rows(ROWS)), tmp_path)
    with open_rows(folder, Request()) as here, open_rows(folder, Request(), client) as there:
        assert (type(here.rows), type(there.rows)) == (LocalDataset, dataset.ClusterDataset)
        assert (here.setup, here.rows.size) == (there.setup, there.rows.size)


@pytest.mark.parametrize(
    ("ids", "groups"),
    [
        (np.arange(ROWS), None),
        (np.arange(ROWS) % 2900, 2900),
        (np.arange(ROWS) * 7 % ROWS, None),
        ([None if at % 9 == 0 else f"P{at % 1800}" for at in range(ROWS)], 1600 + 334),
    ],
    ids=["sorted", "between parts", "interleaved", "missing"],
)
def test_ids_that_repeat_and_a_baseline(client, tmp_path, ids, groups):
    frame = pd.DataFrame(amount_rows(ROWS)).assign(who=ids, last=lambda rows: rows["truth"].shift())
    frame.loc[0, "last"] = 1 if groups else np.nan
    folder, options = as_folder(frame, tmp_path), {"id": "who", "baseline": "last"}
    data = dd.read_parquet(folder)
    report = howgood.evaluate(data, scheduler=client, metrics="mae", **options)
    alone = howgood.evaluate(frame, metrics="mae", **options)
    assert_same(report, alone)
    assert (report.rows.groups, report.source) == (groups, alone.source)


@pytest.mark.parametrize("sides", [{"id": "shop", "count": "n"}, {"group": "shop", "weight": "w"}])
def test_outcomes_still_open(client, tmp_path, sides):
    frame = with_sides(amount_rows(ROWS)).sort_values("prediction", ignore_index=True)
    frame.loc[1700:, "truth"] = np.nan
    frame.loc[2990:, ["prediction", "w"]] = np.nan
    frame.to_csv(path := tmp_path / "open.csv", index=False)
    report = agree(client, path, metrics="mae", **sides)
    assert report.checks["missing-rows"].status == "failed"


@pytest.mark.parametrize("seed", [2, 6, 19])
def test_forecasts(client, tmp_path, seed):
    """The rows of each series lie in every partition, and some have no prediction."""
    case = backtest_of(seed)
    table = case.table().assign(
        name=lambda rows: range(len(rows)), zone=lambda rows: rows.index % 2
    )
    table["other"], table.loc[:4, "model"] = table["model"] * 1.01, np.nan
    options = case.options | {"id": "name", "prediction": ["model", "other"]}
    options |= [{"by": "zone"}, {"group": "unique_id"}, {"lead": "rmse"}][seed % 3]
    if "history" in options:
        options["history"].to_parquet(tmp_path / "history.parquet")
        options["history"] = tmp_path / "history.parquet"
    (folder := tmp_path / "rows").mkdir()
    for index in range(3):
        table[index::3].to_parquet(folder / f"{index}.parquet", index=False)
    assert agree(client, folder, howgood.compare, **options).task == "forecast"


def test_forecasts_are_refused_with_the_same_line(client, tmp_path):
    table = pd.DataFrame({"unique_id": np.arange(9000) % 30, "ds": np.arange(9000) // 30})
    table = table.assign(cutoff=table["ds"] - 1, y=1.5, model=2.5)
    table.loc[[8000, 8001], "cutoff"] = 400
    table.to_csv(tmp_path / "late.csv", index=False)
    for scheduler in (None, client):
        with pytest.raises(howgood.InputError, match="has 400 at line 8002, which is after"):
            howgood.evaluate(tmp_path / "late.csv", scheduler=scheduler)


def test_logits_in_a_struct(client, tmp_path):
    frame = with_sides(class_rows(ROWS))
    logits = np.log(frame[[f"c{k}" for k in range(4)]]).add(frame.age, axis=0)
    frame = frame[["truth", "w", "shop"]].assign(out=logits.to_dict("records"))
    options = {"score": [f"c{k}=out.c{k}" for k in range(4)], "weight": "w", "group": "shop"}
    options |= {"logits": True, "metrics": "log_loss,top_2_accuracy"}
    frame.to_parquet(path := tmp_path / "t.parquet", row_group_size=1000)
    wanted = howgood.evaluate(frame, **options)
    for data in (path, dd.read_parquet(path, dtype_backend="pyarrow").repartition(npartitions=3)):
        assert_same(howgood.evaluate(data, scheduler=client, **options), wanted)

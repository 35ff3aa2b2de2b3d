"""Seeded sample data, and a comparison of whole reports."""

import math
from contextlib import contextmanager
from unittest import mock

import numpy as np


def expit(values):
    return 1 / (1 + np.exp(-values))


def binary_rows(rows, seed=0, *, rate=0.3, signal=1.5, decimals=None):
    """A calibrated model's probabilities, and a weaker model's."""
    rng = np.random.default_rng(seed)
    truth = rng.random(rows) < rate
    noise = rng.normal(size=rows)
    offset = math.log(rate / (1 - rate))
    score = expit(signal * (noise + signal * (truth - 0.5)) + offset)
    other = expit(0.7 * noise + 0.7 * rng.normal(size=rows) + 0.8 * truth + offset)
    if decimals is not None:
        low = 10.0**-decimals
        score, other = (each.round(decimals).clip(low, 1 - low) for each in (score, other))
    return {"truth": truth.astype(int), "score": score, "other": other}


def class_rows(rows, seed=0, *, classes=4, decimals=None):
    """Calibrated probabilities for classes of uneven size, in columns named after them."""
    rng = np.random.default_rng(seed)
    shares = np.arange(1, classes + 1) / (classes * (classes + 1) / 2)
    truth = rng.choice(classes, rows, p=shares)
    truth[:classes] = np.arange(classes)
    odds = shares * np.exp(1.3 * (rng.normal(size=(rows, classes)) + 1.3 * np.eye(classes)[truth]))
    if decimals is not None:
        odds = odds.round(decimals) + 0.1
    names = np.array([f"c{k}" for k in range(classes)])
    scores = odds / odds.sum(axis=1, keepdims=True)
    return {
        "truth": names[truth],
        **{str(name): scores[:, k].copy() for k, name in enumerate(names)},
    }


def amount_rows(rows, seed=0, *, decimals=None):
    rng = np.random.default_rng(seed)
    truth = rng.normal(50, 10, rows)
    columns = {"truth": truth, "prediction": truth + rng.normal(0.5, 4, rows)}
    return {
        name: each if decimals is None else each.round(decimals) for name, each in columns.items()
    }


def series_rows(rows, seed=0, *, decimals=None):
    """One daily series, with a forecast of each day that knows most of its change."""
    rng = np.random.default_rng(seed)
    changes = rng.normal(0, 4, rows)
    truth = 500 + np.cumsum(changes)
    columns = {"truth": truth, "prediction": truth - 0.2 * changes + rng.normal(0.2, 1, rows)}
    return {"date": np.datetime64("2024-01-01") + np.arange(rows)} | {
        name: each if decimals is None else each.round(decimals) for name, each in columns.items()
    }


UNORDERED = {"binary": binary_rows, "multiclass": class_rows, "regression": amount_rows}
"""The tasks whose rows may be repeated, counted and given any times."""
SAMPLES = UNORDERED | {"forecast": series_rows}


def trial_rows(examples, seed=0, *, trials=5):
    """Two models' passes, the second weaker. Each example has one value in the last columns."""
    rng = np.random.default_rng(seed)
    example, ease = np.arange(examples).repeat(trials), rng.normal(0.5, 1, examples)
    passes = {
        name: 1.0 * (rng.random(len(example)) < expit(ease[example] + skill))
        for name, skill in (("new", 0), ("old", -1))
    }
    return {"name": np.char.add("e", example.astype(str)), **passes, **_sides(rng, example)}


def tag_rows(rows, seed=0, *, tags=("red", "old", "big", "wet")):
    """A flag for each tag, and two models' scores for it."""
    rng, rates = np.random.default_rng(seed), np.geomspace(0.4, 0.1, len(tags))
    table = {"name": np.char.add("r", np.arange(rows).astype(str))}
    for tag, rate in zip(tags, rates, strict=True):
        truth = table[f"true_{tag}"] = 1 * (rng.random(rows) < rate)
        for name, skill in (("new", 2.0), ("old", 1.0)):
            table[f"{name}_{tag}"] = expit(rng.normal(size=rows) + skill * truth - 1.2).round(2)
    return table | _sides(rng, np.arange(rows))


def result_rows(queries, seed=0, *, results=14):
    """Two models' scores, with ties, of documents that have grades from 0 to 2, or none."""
    rng, query = np.random.default_rng(seed), np.arange(queries).repeat(results)
    grade = rng.choice(3, len(query), p=[0.7, 0.2, 0.1])
    scores = {
        name: (rng.normal(size=len(query)) + skill * grade).round(1)
        for name, skill in (("new", 1.2), ("old", 0.5))
    }
    numbers = np.concatenate([rng.permutation(3 * results)[:results] for _ in range(queries)])
    return {
        "query": np.char.add("q", query.astype(str)),
        "name": np.char.add("d", numbers.astype(str)),
        "grade": np.where(rng.random(len(query)) < 0.1, np.nan, grade),
        **scores,
        **_sides(rng, query),
    }


def _sides(rng, unit):
    count = unit.max() + 1
    return {
        "w": rng.lognormal(size=count)[unit],
        "shop": rng.integers(0, 40, count)[unit],
        "zone": rng.choice(["east", "west"], count)[unit],
        "day": rng.integers(0, 50, count)[unit],
    }


NAMED = {
    "outcome": (trial_rows, {"id": "name"}, "outcome", "{}"),
    "multilabel": (tag_rows, {"id": "name", "truth": "true_*"}, "score", "{}_*"),
    "retrieval": (result_rows, {"id": "name", "query": "query"}, "score", "{}"),
}
"""The tasks that options name: rows, roles, and the keyword and form of a model's outputs."""


def roles_of(task, *models):
    _, roles, keyword, form = NAMED[task]
    outputs = {name: form.format(name) for name in models}
    return roles | {keyword: outputs if models[1:] else outputs[models[0]]}


QUIET_CLUSTER = {
    "distributed.worker.multiprocessing-method": "forkserver",
    # These watch the processes, for a dashboard, many times a second.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "10s",
}


@contextmanager
def loopback_cluster():
    """A client of two worker processes."""
    import dask
    from distributed import Client, LocalCluster
    from distributed.utils import get_mp_context

    with dask.config.set(QUIET_CLUSTER):  # import once for all workers, and for their replacements
        get_mp_context().set_forkserver_preload(["howgood.distributed.loading"])
    with (
        dask.config.set(QUIET_CLUSTER),
        # Dask holds messages for up to 10 ms to batch them, in each of a report's many rounds.
        mock.patch("distributed.batched.parse_timedelta", return_value=0, create=True),
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def differences(first, second, tolerance, path=""):
    """Every place where two JSON values differ."""
    if isinstance(first, dict) and isinstance(second, dict) and first.keys() == second.keys():
        for key in first:
            yield from differences(first[key], second[key], tolerance, f"{path}/{key}")
    elif isinstance(first, list) and isinstance(second, list) and len(first) == len(second):
        for index, pair in enumerate(zip(first, second, strict=True)):
            yield from differences(*pair, tolerance, f"{path}/{index}")
    elif isinstance(first, int | float) and isinstance(second, int | float):
        if not math.isclose(first, second, rel_tol=tolerance, abs_tol=tolerance / 10):
            yield f"{path}: {first!r} != {second!r}"
    elif first != second:
        yield f"{path}: {str(first)[:300]} != {str(second)[:300]}"


def assert_same(first, second, *, but=(), tolerance=1e-9):
    """Two reports agree in every field, apart from how their input was named and those in `but`."""

    def trimmed(report):
        report = {k: v for k, v in report.items() if k not in {"source", "options", *but}}
        if "models" in report:
            report["models"] = {name: trimmed(each) for name, each in report["models"].items()}
        return report

    found = list(differences(trimmed(first.to_dict()), trimmed(second.to_dict()), tolerance))
    assert not found, "\n".join(found[:10])

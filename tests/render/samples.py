"""Reports of every kind, made once from seeded data. gallery.py takes pictures of them."""

from functools import cache
from pathlib import Path

import numpy as np
import pyarrow
from support import result_rows, roles_of, tag_rows, trial_rows

import howgood

MARKUP = [
    "</script><script>window.ran=1</script>",
    '"><img src=x onerror="window.ran=1">',
    "</svg></td><b>a|b</b> &amp;",
    r"$\nosuch{$ _x_ *y* `z` [a](b)",
]
RIGHT_TO_LEFT = ["שלום", "منطقة 5", "תל אביב, ישראל", "القاهرة"]
LONG = [
    "Customer enquiries about the delivery of " + end
    for end in ("parcels to rural addresses in the north", "Überlängenpakete", "日本語の荷物 📦")
] + ["x" * 150]


def scored(rows=300, *, decimals=None, seed=0):
    random = np.random.default_rng(seed)
    truth = (random.random(rows) < 0.3).astype(int)
    score = 1 / (1 + np.exp(1.5 - 1.3 * truth - random.normal(size=rows)))
    return {"truth": truth, "score": score if decimals is None else score.round(decimals)}


def weights(rows=300):
    return np.random.default_rng(1).lognormal(size=rows)


def classes(labels, rows=400):
    random, names = np.random.default_rng(2), np.array(labels)
    truth = np.arange(rows) % len(names)
    guess = np.where(random.random(rows) < 0.7, truth, random.integers(len(names), size=rows))
    return {"truth": names[truth], "prediction": names[guess]}


def amounts(rows=300, scale=1.0):
    random = np.random.default_rng(3)
    truth = random.normal(100, 20, rows)
    return {"truth": truth * scale, "prediction": (truth + random.normal(2, 8, rows)) * scale}


def models(names, rows=300):
    data, random = scored(rows), np.random.default_rng(4)
    noisy = {
        name: (data["score"] + random.normal(0, 0.1 * i, rows)).clip(0.01, 0.99)
        for i, name in enumerate(names)
    }
    return {"truth": data["truth"], "score": noisy}


def banded():
    """Too narrow, and crossed in a few rows."""
    columns = amounts()
    reach = np.where(np.arange(300) < 5, -1, 4)
    return columns | {
        "quantile": {0.05: columns["prediction"] - reach, 0.95: columns["prediction"] + reach}
    }


def lagging(days=400):
    """A random walk with a pause, and a forecast that trails it by three days."""
    walk = 100 + np.cumsum(np.random.default_rng(6).normal(size=days + 3))
    dates = np.datetime64("2024-01-01") + np.arange(days) + 20 * (np.arange(days) > days - 60)
    return {"date": dates, "actual": walk[3:], "predicted": walk[:-3]}


def shops(names, cutoffs=8, steps=6):
    """A backtest in which the first series is huge, the second flat and the third new."""
    random, count = np.random.default_rng(7), cutoffs * steps
    sizes = np.r_[200, 0, np.ones(len(names))][: len(names), None]
    changes = sizes[:, None] * random.normal(size=(len(names), cutoffs, steps))
    truth = 5000 + changes.reshape(len(names), -1).cumsum(axis=1)
    missed = changes.cumsum(axis=2).reshape(truth.shape) * random.uniform(0.2, 1.3, sizes.shape)
    table = {
        "unique_id": np.repeat(names, count),
        "ds": np.tile(np.datetime64("2025-01-01") + np.arange(count), len(names)),
        "y": truth.ravel(),
        "model": (truth - missed).ravel(),
    }
    table["cutoff"] = table["ds"] - np.arange(truth.size) % steps - 1
    kept = (np.arange(truth.size) // count != 2) | (np.arange(truth.size) % count >= count - steps)
    return {name: values[kept] for name, values in table.items()}


def fraud(rows=60_000, rate=0.002, *, shift=3.0, leaning=0.0):
    """`leaning` pushes the scores towards 1, as class weights do."""
    random = np.random.default_rng(5)
    truth = (random.random(rows) < rate).astype(int)
    logit = shift * (random.normal(size=rows) + shift * (truth - 0.5)) + np.log(rate) + leaning
    return {"truth": truth, "score": 1 / (1 + np.exp(-logit))}


def eight_positives():
    """Of the ten rows flagged, two are among the eight positives."""
    truth = np.isin(np.arange(300), [1, 5, 40, 70, 100, 150, 200, 260]).astype(int)
    return {"truth": truth, "score": np.linspace(0.4, 0.001, 300), "capacity": 10}


def big_tie():
    """Five rows score above a tie of 120, and the capacity is 60."""
    score = np.repeat([0.9, 0.5, 0.1], [5, 120, 375])
    truth = np.r_[[1] * 5, np.arange(120) % 2, np.arange(375) % 50 == 0].astype(int)
    return {"truth": truth, "score": score, "capacity": 60}


def many_classes(rows=6000):
    """Class 107 is mostly taken for class 3, which is itself never mistaken."""
    random, truth = np.random.default_rng(6), np.arange(rows) % 120
    guess = np.where(random.random(rows) < 0.75, truth, random.integers(120, size=rows))
    guess = np.where((truth == 3) | ((truth == 107) & (random.random(rows) < 0.8)), 3, guess)
    names = np.array([f"kind {i}" for i in range(120)])
    return {"truth": names[truth], "prediction": names[guess]}


def running_high(shops=3):
    """Too high in the last shop and in November, with no rows from April to August."""
    days = np.arange("2025-01-01", "2026-01-01", dtype="datetime64[D]")
    days = days[(days < np.datetime64("2025-04-01")) | (days >= np.datetime64("2025-09-01"))]
    random, time = np.random.default_rng(7), np.repeat(days, 6)
    truth, shop = random.normal(100, 20, len(time)), random.integers(shops, size=len(time)) + 1
    high = 6 * (shop == shops) + 7 * (time.astype("datetime64[M]") == np.datetime64("2025-11"))
    return {
        "truth": truth,
        "prediction": truth + random.normal(0, 8, len(time)) + high,
        "by": {"shop": [f"shop {each}" for each in shop]},
        "time": time,
    }


def estimators(count, scale=1.0):
    """Regressions, from the worst to the best."""
    truth, random = amounts()["truth"], np.random.default_rng(8)
    sizes = {f"model {i + 1}": 8 + 4 * (count - 1 - i) / (count - 1) for i in range(count)}
    guesses = {name: (truth + random.normal(0, size, 300)) * scale for name, size in sizes.items()}
    return {"truth": truth * scale, "prediction": guesses}


def _changed(change, **options):
    data = scored()
    return howgood.evaluate(truth=data["truth"], score=change(data["score"]), **options)


def _marked_up():
    data = scored()
    table = {MARKUP[2]: np.array(MARKUP[:2])[data["truth"]], "p": data["score"]}
    table |= {MARKUP[3]: np.resize(MARKUP, 300), "name": [f"{MARKUP[1]}{i}" for i in range(300)]}
    return howgood.evaluate(
        pyarrow.table(table),
        truth=MARKUP[2],
        score="p",
        positive=MARKUP[0],
        by=MARKUP[3],
        id="name",
    )


def _validated(model="linear"):
    data = scored()
    table = pyarrow.table({"truth": data["truth"], "x": data["score"], "z": weights()})
    return howgood.validate(table, truth="truth", model=model)


def _labelled(labels, table=scored):
    data = table()
    return {**data, "by": {labels[-1]: np.resize(labels, 300)}}


def _unscored():
    data = scored()
    return data | {"score": np.where(np.arange(300) % 4, data["score"], np.nan), "capacity": 40}


def _watched():
    worse = scored(3000, seed=3) | {"truth": np.roll(scored(3000, seed=3)["truth"], 1)}
    mixed = {x: np.r_[own[:1500], worse[x][1500:]] for x, own in scored(3000, seed=3).items()}
    reference = howgood.evaluate(**scored(3000), threshold=0.3)
    return howgood.evaluate(**mixed, reference=reference, require="roc_auc>=reference-0.5")


def _scorecard():
    data, age = scored(900), np.arange(900) % 61 + 18
    points = (600 - 150 * data["score"] + 20 * (age > 60)).round()
    return howgood.evaluate(
        truth=data["truth"], score=points, lower_is_positive=True, min_specificity=0.8,
        protected={"age": age}, bins="age=25,60", also="gini,ks,lr_positive",
    )  # fmt: skip


def _list(change=lambda score: score, names=None, **options):
    new = {"score": change(scored(seed=1)["score"])}
    new["id"] = [f"{names[i % 4] if names else 'C'}{i}" for i in range(300)]
    return howgood.apply(new, reference=sample("ties"), id="id", **options)


_DEMAND = Path(__file__).parents[2] / "examples/demand.csv"
_OF_DEMAND = {"season": 12, "history": _DEMAND.with_name("demand_history.csv")}
_SIDES = {
    "by": {"plan": np.resize(["basic", "plus", "family"], 300)},
    "time": np.datetime64("2025-01-01") + np.arange(300),
}
_MAKERS = {
    "binary": lambda: howgood.evaluate(**scored(), **_SIDES, require=["recall>=0.9"]),
    "costs": lambda: howgood.evaluate(**scored(), cost_fp=1, cost_fn=5),
    "weighted": lambda: howgood.evaluate(**scored(), weight=weights(), capacity="20%"),
    "ties": lambda: howgood.evaluate(**scored(decimals=1), capacity=45),
    "thinned": lambda: howgood.evaluate(**scored(5000)),
    "reversed": lambda: _changed(lambda score: 1 - score),
    "constant": lambda: _changed(lambda score: score * 0 + 0.3),
    "no cut": lambda: _changed(lambda score: score * 40 - 7),
    "nobody": lambda: _changed(lambda score: score, threshold=2),
    "infinite": lambda: _changed(lambda s: np.r_[np.inf, -np.inf, 1e308, s[3:]], capacity=1),
    "no cases": lambda: howgood.evaluate(truth=[0] * 300, score=scored()["score"]),
    "only cases": lambda: howgood.evaluate(truth=[1] * 300, score=scored()["score"]),
    "two rows": lambda: howgood.evaluate(truth=[0, 1], score=[0.2, 0.9]),
    "labels": lambda: howgood.evaluate(**classes(["no", "yes"])),
    "given": lambda: howgood.evaluate(**scored(), prediction=scored(seed=1)["truth"]),
    "few metrics": lambda: howgood.evaluate(**scored(), metrics=["roc_auc"]),
    "multiclass": lambda: howgood.evaluate(**classes(["cat", "dog", "emu"])),
    "fifty classes": lambda: howgood.evaluate(**classes([f"kind {i}" for i in range(50)], 3000)),
    "regression": lambda: howgood.evaluate(**amounts(), **_SIDES, task="regression"),
    "perfect": lambda: howgood.evaluate(truth=[1.5] * 9, prediction=[1.5] * 9, task="regression"),
    "huge": lambda: howgood.evaluate(**amounts(scale=1e200), task="regression"),
    "tiny": lambda: howgood.evaluate(**amounts(scale=1e-100)),
    "comparison": lambda: howgood.compare(**models(["new", "old"]), **_SIDES),
    "eight models": lambda: howgood.compare(**models("abcdefgh"), capacity=30),
    "compared amounts": lambda: howgood.compare(
        truth=amounts()["truth"],
        prediction={"a": amounts()["prediction"], "b": amounts()["prediction"]},
    ),
    "validated": _validated,
    "failed gate": lambda: howgood.evaluate(**scored(), require="roc_auc>=0.99"),
    "big tie": lambda: howgood.evaluate(**big_tie()),
    "eight positives": lambda: howgood.evaluate(**eight_positives()),
    "unscored": lambda: howgood.evaluate(**_unscored()),
    "fraud": lambda: howgood.evaluate(**fraud(), capacity=150),
    "weak fraud": lambda: howgood.evaluate(**fraud(shift=1.0), cost_fp=2, cost_fn=300, benefit=20),
    "eager fraud": lambda: howgood.evaluate(**fraud(leaning=9), min_precision=0.5),
    "rare negatives": lambda: howgood.evaluate(**{key: 1 - x for key, x in fraud().items()}),
    "priced capacity": lambda: howgood.evaluate(**scored(), cost_fp=1, cost_fn=30, capacity=60),
    "own baseline": lambda: howgood.evaluate(
        **running_high(), baseline=running_high()["truth"][::-1] - 4
    ),
    "120 classes": lambda: howgood.evaluate(**many_classes()),
    "running high": lambda: howgood.evaluate(**running_high()),
    "trillions": lambda: howgood.evaluate(**amounts(scale=5e10), **_SIDES, task="regression"),
    "billionths": lambda: howgood.evaluate(**amounts(scale=5e-11)),
    "two regressions": lambda: howgood.compare(**estimators(2), **_SIDES, task="regression"),
    "thirty models": lambda: howgood.compare(
        **estimators(30), by=_SIDES["by"], require="mae<=8", metrics=["mae", "rmse", "bias"]
    ),
    "tied models": lambda: howgood.compare(
        **big_tie() | {"score": {"tree": big_tie()["score"], "line": np.linspace(1, 0, 500)}}
    ),
    "fraud models": lambda: howgood.compare(
        truth=fraud()["truth"], score={"new": fraud()["score"], "old": fraud(shift=2.0)["score"]}
    ),
    "trials": lambda: howgood.evaluate(
        trial_rows(80), **roles_of("outcome", "new"), by="zone", baseline=0.4
    ),
    "judge": lambda: howgood.evaluate(
        _DEMAND.with_name("judged_answers.csv"), outcome="judge", truth="checked"
    ),
    "two assistants": lambda: howgood.compare(trial_rows(80), **roles_of("outcome", "new", "old")),
    "tags": lambda: howgood.evaluate(tag_rows(400), **roles_of("multilabel", "new"), by="zone"),
    "marked-up tags": lambda: howgood.evaluate(
        truth=[MARKUP[i % 3 : i % 3 + 2] for i in range(60)],
        prediction=[MARKUP[i % 4 : i % 4 + 2] for i in range(60)],
    ),
    "queries": lambda: howgood.evaluate(result_rows(60), **roles_of("retrieval", "new"), by="zone"),
    "two rankers": lambda: howgood.compare(result_rows(60), **roles_of("retrieval", "new", "old")),
    "bands": lambda: howgood.evaluate(**banded()),
    "forecast": lambda: howgood.evaluate(_DEMAND, prediction="smooth", **_OF_DEMAND),
    "two forecasts": lambda: howgood.compare(_DEMAND, **_OF_DEMAND),
    "lagging forecast": lambda: howgood.evaluate(lagging()),
    "one cutoff": lambda: howgood.evaluate(shops(["only"], cutoffs=1)),
    "many series": lambda: howgood.evaluate(shops([f"item {i}" for i in range(120)], steps=45)),
    "long series": lambda: howgood.evaluate(shops(LONG), season=7, require="mae<baseline"),
    "right-to-left series": lambda: howgood.evaluate(shops(RIGHT_TO_LEFT)),
    "marked-up series": lambda: howgood.evaluate(shops([*MARKUP[:2], "new", *MARKUP[2:]])),
    "validated models": lambda: _validated(["linear", "sklearn.naive_bayes:GaussianNB"]),
    "watched": _watched,
    "watched amounts": lambda: howgood.evaluate(
        **amounts(scale=1.2), reference=howgood.evaluate(**amounts())
    ),
    "scorecard": _scorecard,
    "list": _list,
    "shifted list": lambda: _list(np.sqrt, require="psi<0.25"),
    "marked-up list": lambda: _list(names=MARKUP, case=MARKUP[0]),
    "marked-up groups": lambda: howgood.evaluate(
        **classes(["no", "yes"], 300), protected={MARKUP[3]: np.resize(MARKUP, 300)}
    ),
    "right-to-left segments": lambda: howgood.evaluate(**_labelled(RIGHT_TO_LEFT, amounts)),
    "right-to-left classes": lambda: howgood.evaluate(**classes(RIGHT_TO_LEFT)),
    "right-to-left models": lambda: howgood.compare(**models(RIGHT_TO_LEFT)),
    "long segments": lambda: howgood.evaluate(**_labelled(LONG)),
    "long classes": lambda: howgood.evaluate(**classes(LONG)),
    "long models": lambda: howgood.compare(**models(LONG)),
    "marked-up binary": _marked_up,
    "marked-up classes": lambda: howgood.evaluate(**classes(MARKUP)),
    "marked-up models": lambda: howgood.compare(**models(MARKUP)),
}
KINDS = list(_MAKERS)
MARKED_UP = [kind for kind in KINDS if kind.startswith("marked-up")]


@cache
def sample(kind):
    return _MAKERS[kind]()


@cache
def page_of(kind):
    return sample(kind).to_html()

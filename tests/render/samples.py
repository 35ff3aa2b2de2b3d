"""Reports of every kind, made once from seeded data."""

from functools import cache

import numpy as np
import pyarrow

import howgood

MARKUP = [
    "</script><script>window.ran=1</script>",
    '"><img src=x onerror="window.ran=1">',
    "</svg></td><b>a|b</b> &amp;",
    r"$\nosuch{$ _x_ *y* `z` [a](b)",
]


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


def _validated():
    data = scored()
    table = pyarrow.table({"truth": data["truth"], "x": data["score"], "z": weights()})
    return howgood.validate(table, truth="truth", model="linear")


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
    "regression": lambda: howgood.evaluate(**amounts(), **_SIDES),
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

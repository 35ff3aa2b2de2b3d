"""Do a forecast's verdict, comparison and intervals hold?

    python benchmarks/forecasts.py [--runs 2000] [--only TEXT]

Prints the Markdown tables of docs/methods.md. The series are random walks with a drift, so that a
model can miss as far above as the last value misses below: just as good, yet not the same.
"""

from functools import partial

import numpy as np
from simulations import run_tables

import howgood

HISTORY = 30


def backtest(rng, *, cutoffs, steps, every=1, series=1, shared=0.0, only_last=False, **kind):
    """Tables of forecasts and of history, with `last` and `change` to make models from."""
    drift, tails, sizes = kind.get("drift", 0.3), kind.get("tails"), kind.get("sizes", 0.0)
    times = HISTORY + (cutoffs - 1) * every + steps + 1

    def shocks(*shape):
        return rng.standard_t(tails, shape) if tails else rng.normal(size=shape)

    scale = np.exp(sizes * np.linspace(-1, 1, series))[:, None]
    moves = shared**0.5 * shocks(times) + (1 - shared) ** 0.5 * shocks(series, times)
    truth = scale * (100 + np.cumsum(drift + moves, axis=1))
    ahead = np.arange(steps if only_last else 1, steps + 1)
    which, cutoff, ahead = (
        each.ravel()
        for each in np.meshgrid(
            range(series), HISTORY + every * np.arange(cutoffs), ahead, indexing="ij"
        )
    )
    table = {"unique_id": which, "ds": cutoff + ahead, "cutoff": cutoff}
    table |= {"y": truth[which, cutoff + ahead]}
    history = {"unique_id": np.arange(series).repeat(times), "y": truth.ravel()}
    history["ds"] = np.tile(np.arange(times), series)
    unit = scale[which, 0]
    made = {
        "last": truth[which, cutoff],
        "trend": drift * ahead * unit,
        "spread": ahead**0.5 * unit,
    }
    return table, history, made


def evaluated(table, history, prediction, metrics=("mae",), **options):
    table = table | {"model": prediction}
    return howgood.evaluate(table, prediction="model", history=history, metrics=metrics, **options)


def false_passes(runs, design):
    """Of models as good as the last value, or a little worse; and the power against a better."""
    rng, found = np.random.default_rng(0), []
    for _ in range(runs):
        table, history, made = design(rng)
        last, trend = made["last"], made["trend"]
        noise = 0.1 * made["spread"] * rng.normal(size=len(last))
        better = last + trend + 0.3 * (table["y"] - last - trend)
        levels = [evaluated(table, history, x).verdict.level for x in (last + 2 * trend, better)]
        pair = table | {"low": last + noise, "high": last + 2 * trend - noise}
        both = howgood.compare(pair, prediction=["low", "high"], history=history, metrics="mae")
        found.append([*(x == "beats_baseline" for x in levels), both.verdict.winner is not None])
    names = "As good as naive: beats it", "Better: beats it", "Equal models: a winner"
    return dict(zip(names, 100 * np.mean(found, axis=0), strict=True))


def seasonal(rng, *, months, series=1, named=True):
    """A season and noise. The model repeats the month of two years ago, which is as good."""
    times = np.arange(months + 24)
    truth = 10 * np.sin(times * np.pi / 6) + rng.normal(size=(series, len(times)))
    truth += rng.normal(size=len(times))
    dates = np.datetime64("2000-01") + times
    table = {"unique_id": np.arange(series).repeat(months), "ds": np.tile(dates[24:], series)}
    table |= {"y": truth[:, 24:].ravel(), "yhat": truth[:, :-24].ravel()}
    return howgood.evaluate(table, horizon=1, season=12 if named else None, metrics="mae")


def steady(rng, *, times, series=1):
    """Noise about a level. The model is the mean of a longer history than the table holds."""
    truth = rng.normal(size=(series, times + 200))
    means = np.cumsum(truth, axis=1) / np.arange(1, times + 201)
    table = {"unique_id": np.arange(series).repeat(times), "ds": np.tile(range(times), series)}
    table |= {"y": truth[:, 200:].ravel(), "yhat": means[:, 199:-1].ravel()}
    return howgood.evaluate(table, horizon=1, metrics="mae")


def other_naive(runs, design):
    rng = np.random.default_rng(0)
    return {
        "Beats it": 100
        * np.mean([design(rng).verdict.level == "beats_baseline" for _ in range(runs)])
    }


METRICS = ("mae", "rmse", "pinball", "coverage")


def banded(rng, design):
    table, history, made = design(rng)
    middle, reach = made["last"] + made["trend"], 1.2816 * made["spread"]
    table |= {"model-lo-80": middle - reach, "model-hi-80": middle + reach}
    return evaluated(table, history, middle, METRICS)


def coverage(runs, design):
    """The true values are the means over all the runs; for RMSE, of its square."""
    rng = np.random.default_rng(0)
    reports = [banded(rng, design) for _ in range(runs)]
    estimates = {name: [each.metrics[name] for each in reports] for name in METRICS}
    truths = {}
    for name, found in [*estimates.items()]:
        power = 2 if name == "rmse" else 1
        both = np.array([(each.value, each.baseline) for each in found])
        truths[name], baseline = np.mean(both**power, axis=0) ** (1 / power)
        if name in ("mae", "rmse"):
            estimates[f"gain in {name}"] = [each.gain for each in found]
            truths[f"gain in {name}"] = baseline - truths[name]

    def covered(name, found):
        ends = [(each.low, each.high) for each in found]
        held = [low is None or low <= truths[name] <= (high or np.inf) for low, high in ends]
        return 100 * np.mean(held)

    alarms = 100 * np.mean([each.checks["miscalibrated"].status == "failed" for each in reports])
    return {name: covered(name, x) for name, x in estimates.items()} | {"false alarms": alarms}


def design(cutoffs, steps, every=1, **kind):
    return partial(backtest, cutoffs=cutoffs, steps=steps, every=every, **kind)


DESIGNS = {
    "1 step, 30 times": design(30, 1),
    "1 step, 200 times": design(200, 1),
    "12 steps ahead only, 60 times": design(60, 12, only_last=True),
    "12 steps ahead only, 200 times": design(200, 12, only_last=True),
    "1 to 12 steps, from each of 100 times": design(100, 12),
    "The same, with heavy tails": design(100, 12, tails=3),
    "1 to 12 steps, 3 cutoffs end to end": design(3, 12, 12),
    "1 to 12 steps, 5 cutoffs end to end": design(5, 12, 12),
    "1 to 12 steps, 10 cutoffs end to end": design(10, 12, 12),
    "1 to 12 steps, 6 cutoffs that overlap by half": design(6, 12, 6),
    "30 series that move together, 1 step, 30 times": design(30, 1, series=30, shared=0.5),
    "30 that move together, 5 cutoffs end to end": design(5, 12, 12, series=30, shared=0.5),
    "30 that move together, 6 that overlap": design(6, 12, 6, series=30, shared=0.5),
    "30 of very different sizes, 6 that overlap": design(6, 12, 6, series=30, sizes=3),
    "120 that move together, 6 that overlap": design(6, 12, 6, series=120, shared=0.5),
    "30 that do not move together, 1 cutoff": design(1, 12, series=30),
    "30 that move together, 1 cutoff": design(1, 12, series=30, shared=0.5),
    "30 that move together a little, 1 cutoff": design(1, 12, series=30, shared=0.1),
    "One series, 1 cutoff": design(1, 12),
}
OTHER_NAIVE = {
    "Last year's month, 48 months": partial(seasonal, months=48),
    "The same in 20 series that move together": partial(seasonal, months=48, series=20),
    "The same without --season": partial(seasonal, months=48, series=20, named=False),
    "The mean of a history that the table lacks, 60 times": partial(steady, times=60),
    "The same in 100 series": partial(steady, times=60, series=100),
}

if __name__ == "__main__":
    run_tables(
        __doc__,
        [
            ("Verdicts", false_passes, DESIGNS),
            ("As good as another naive forecast", other_naive, OTHER_NAIVE),
            ("Coverage", coverage, {x: d for x, d in DESIGNS.items() if "tails" not in d.keywords}),
        ],
    )

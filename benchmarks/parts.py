"""How often do weak-segment, weak-period and pooled-segments fire, with and without a fault?

    python benchmarks/parts.py [--runs 200] [--only TEXT]

Prints the Markdown tables of docs/methods.md.
"""

import argparse
from functools import partial

import numpy as np
from simulations import amounts, expit, many_classes, print_table, task_of, two_classes

import howgood


def streaks(rng, count, alike):
    """An AR(1) series of variance 1."""
    found = rng.normal(size=count)
    for i in range(1, count):
        found[i] = alike * found[i - 1] + np.sqrt(1 - alike**2) * found[i]
    return found


def of_noise(rng, draw, rows, count):
    return draw(rng, rows) | {"by": {"x": rng.integers(0, count, rows)}}


def small_counts(rng):
    """The means are right, though each store's median has the lower MAE."""
    store = np.arange(3000) % 6
    mean = np.array([0.6, 0.8, 1.2, 1.6, 2.2, 3.0])[store]
    return {"truth": rng.poisson(mean), "prediction": mean, "by": {"store": store}}


def stores(rng, sizes, rows=60, power=1.0, worse=1.0, noise=0.05, skill=0.15, heavy=False):
    """Errors grow with a power of the store's size. The first store's are `worse` times that."""
    store = np.repeat(np.arange(len(sizes)), rows)
    size = np.take(sizes, store)
    signal = size * (1 + skill * rng.normal(size=len(store)))
    error = rng.standard_t(3, len(store)) if heavy else rng.normal(size=len(store))
    error *= noise * np.abs(size) ** power
    extra = np.sqrt(worse**2 - 1) * rng.permuted(error.reshape(-1, rows), axis=1).ravel()
    prediction = signal + extra * (store == 0)
    return {"truth": signal + error, "prediction": prediction, "by": {"store": store}}


def noisy_stores(rng, sizes, rows, noise):
    columns = stores(rng, sizes, rows, skill=0.0)
    columns["prediction"] *= 1 + noise * rng.normal(size=len(columns["truth"]))
    return columns


def regions(rng, rates, rows=400, signal=1.5, dead=False, shift=0.0, labels=False):
    """Calibrated scores, apart from the first region's if it is `dead` or has a `shift`."""
    region = np.repeat(np.arange(len(rates)), rows)
    rate = np.take(rates, region)
    truth = rng.random(len(region)) < rate
    seen = np.where(dead & (region == 0), rng.permutation(truth), truth)
    evidence = rng.normal(size=len(region)) + signal * (seen - 0.5)
    odds = max(signal, 0.1) * evidence + np.log(rate / (1 - rate)) + shift * (region == 0)
    output = {"prediction": odds > 0} if labels else {"score": expit(odds)}
    return {"truth": truth, "by": {"region": region}} | output


def mixes(rng, shares, rows=300, dead=False):
    parts = [many_classes(rng, rows, shares=each) for each in shares]
    guesses = [np.argmax([*part["score"].values()], axis=0) for part in parts]
    guesses[0] = rng.permutation(guesses[0]) if dead else guesses[0]
    return {
        "truth": np.concatenate([part["truth"] for part in parts]),
        "prediction": np.concatenate(guesses),
        "by": {"x": np.repeat(np.arange(len(shares)), rows)},
    }


def daily(rng, days=365, rows=1, alike=0.0, shared=0.0, worse=(), times=5.0, peak=1.0, **kind):
    """Errors of which a `shared` part is the day's. They are `times` as large on `worse` days."""
    day = np.repeat(np.arange(days), rows)
    own = rng.lognormal(size=len(day)) - 1.65 if kind.get("heavy") else rng.normal(size=len(day))
    error = np.sqrt(shared) * streaks(rng, days, alike)[day] + np.sqrt(1 - shared) * own
    size = np.where(day > 0.9 * days, peak, 1.0)
    truth = rng.normal(50, kind.get("spread", 8), len(day)) * size
    error *= size * np.where(np.isin(day, worse), times, 1.0)
    return {"truth": truth, "prediction": truth + error, "time": day}


def drifting(rng, days=100, rows=40, alike=0.0, drift=0.0, dead=(), rate=0.35, swing=0.0, **kind):
    """Calibrated scores, whose strength may `drift` and whose base rate may `swing`."""
    day = np.repeat(np.arange(days), rows)
    signal = 1.5 * np.exp(drift * streaks(rng, days, alike))[day]
    prior = np.log(rate / (1 - rate)) + swing * np.sin(day / days * 6)
    truth = rng.random(len(day)) < expit(prior)
    seen = np.where(np.isin(day, dead), rng.permutation(truth), truth)
    odds = signal * (rng.normal(size=len(day)) + signal * (seen - 0.5)) + prior
    output = {"prediction": odds > 0} if kind.get("labels") else {"score": expit(odds)}
    return {"truth": truth, "time": day} | output


def in_order(rng, draw, rows):
    return draw(rng, rows) | {"time": np.arange(rows)}


def shops(rng, by_time=False, **kind):
    columns = daily(rng, **kind)
    shop = columns["time"] // 30 if by_time else np.arange(len(columns["time"])) % kind["rows"]
    return columns | {"by": {"shop": shop}}


def level_only(rng, **kind):
    """The model knows the true mean, about which the amounts come in streaks."""
    columns = shops(rng, alike=0.9, shared=0.8, spread=0.01, **kind)
    return columns | {"truth": columns["prediction"], "prediction": columns["truth"]}


def case(draw, *given, lead=None, **named):
    return lambda rng: draw(rng, *given, **named) | {"lead": lead, "metrics": lead and [lead]}


SIZES, RATES = [400, 10, 10, 100, 3000], [0.05, 0.2, 0.4, 0.6]
MIXES = [(0.34, 0.33, 0.33), (0.8, 0.1, 0.1), (0.1, 0.3, 0.6)]
GROUPED, WEIGHTED = partial(amounts, group_size=10), partial(two_classes, weights="lognormal")
HEAVY = partial(amounts, errors="lognormal")
# Scenarios whose name starts with "Fault" measure power.
SCENARIOS = {
    "weak-segment": {
        "Noise, two classes": case(of_noise, two_classes, 1000, 5),
        "Noise, weighted": case(of_noise, WEIGHTED, 1000, 5),
        "Noise, many classes, F1": case(of_noise, many_classes, 600, 5, lead="f1_macro"),
        "Noise, lognormal errors": case(of_noise, HEAVY, 300, 10),
        "Noise, lognormal errors, RMSE": case(of_noise, HEAVY, 300, 5, lead="rmse"),
        "Noise, groups across segments": case(of_noise, GROUPED, 400, 5),
        "Shops with shared streaks": case(shops, days=100, rows=5, alike=0.9, shared=0.5),
        "Months of AR(0.9) errors": case(shops, by_time=True, alike=0.9, shared=1.0),
        "Errors in step with size": case(stores, SIZES),
        "Errors in step with size, R-squared": case(stores, SIZES, lead="r2"),
        "Errors as the root of size": case(stores, SIZES, power=0.5),
        "Base rates of 5% to 60%, F1": case(regions, RATES, lead="f1"),
        "Base rates of 5% to 60%, log loss": case(regions, RATES, lead="log_loss"),
        "Base rates of 5% to 60%, labels": case(regions, RATES, labels=True),
        "Mixes of classes": case(mixes, MIXES),
        "Fault: twice the error, 60 rows": case(stores, [100] * 4, worse=2),
        "Fault: twice the error, in a large store": case(stores, [1000, 10, 100], worse=2),
        "Fault: random scores, F1": case(regions, [0.3] * 4, 200, dead=True, lead="f1"),
        "Fault: random labels": case(regions, [0.3] * 4, 200, dead=True, labels=True),
        "Fault: sunken scores, recall": case(regions, [0.3] * 4, shift=-1.5, lead="recall"),
        "Fault: random classes": case(mixes, MIXES[:1] * 3, 100, dead=True),
    },
    "weak-period": {
        "Independent, 60 rows": case(in_order, amounts, 60),
        "Independent, lognormal errors": case(daily, heavy=True),
        "Independent, weighted, rare positives": case(in_order, WEIGHTED, 1500),
        "Groups, one after another": case(in_order, GROUPED, 600),
        "Many classes": case(in_order, many_classes, 600),
        "AR(0.9) errors, 365 days": case(daily, alike=0.9, shared=1.0),
        "AR(0.9) errors, 100 days": case(daily, 100, alike=0.9, shared=1.0),
        "AR(0.9) shock, 20 shops": case(daily, 100, 20, alike=0.9, shared=0.5),
        "The same, R-squared of 0.75": case(daily, 100, 20, alike=0.9, shared=0.5, spread=2),
        "Daily shock, 20 shops": case(daily, 100, 20, shared=0.5),
        "Weekly shock, 12 weeks": case(daily, 12, 200, shared=0.5),
        "Monthly shock, 3 months": case(daily, 3, 700, shared=0.5),
        "Scores drift over 3 months": case(drifting, 3, 700, drift=0.3),
        "Daily shock and a peak season": case(daily, 100, 20, shared=0.5, peak=4.0),
        "Accuracy drifts by day": case(drifting, drift=0.3, labels=True),
        "Accuracy drifts as AR(0.9)": case(drifting, alike=0.9, drift=0.3, labels=True),
        "Scores drift as AR(0.9)": case(drifting, alike=0.9, drift=0.3),
        "The base rate swings": case(drifting, swing=1.0),
        "Fault: 2 dead weeks of 12": case(drifting, 12, 400, dead=[10, 11]),
        "Fault: 2 dead weeks of 12, apart": case(drifting, 12, 400, dead=[3, 9]),
        "Fault: 1 dead month of 3": case(drifting, 3, 700, dead=[2]),
        "Fault: 1 dead time of 6": case(drifting, 6, 400, dead=[3]),
        "Fault: 3 dead weeks in 2 years": case(drifting, 730, 20, dead=range(354, 375)),
        "Fault: 3 dead weeks, with drift": case(drifting, 180, drift=0.3, dead=range(80, 101)),
        "Fault: 3 dead weeks, with AR(0.9) drift": case(
            drifting, 365, alike=0.9, drift=0.2, dead=range(80, 101)
        ),
        "Fault: dead for the second half": case(drifting, dead=range(50, 100), labels=True),
        "Fault: 5 times the error for 3 weeks": case(daily, worse=range(80, 101)),
        "Fault: 8 times AR(0.9) errors for 3 weeks": case(
            daily, alike=0.9, shared=1.0, worse=range(80, 101), times=8.0
        ),
        "Fault: 3 times the error, daily shock": case(
            daily, 100, 20, shared=0.5, worse=range(40, 54), times=3.0
        ),
    },
    "pooled-segments": {
        "True means of small counts": small_counts,
        "True means, 60 stores of 3": case(stores, [*range(10, 70)], 3, skill=0.0),
        "True means, 40 of 8, median": case(
            stores, [*range(10, 50)], 8, skill=0.0, lead="median_absolute_error"
        ),
        "True means, heavy tails, RMSE": case(stores, SIZES, skill=0.0, heavy=True, lead="rmse"),
        "True rates, 40 of 10, accuracy": case(
            regions, [0.4, 0.6] * 20, 10, signal=0.0, lead="accuracy"
        ),
        "True rates, 40 of 10, log loss": case(
            regions, [0.2, 0.6] * 20, 10, signal=0.0, lead="log_loss"
        ),
        "ROC-AUC of 0.64 within regions": case(regions, RATES, signal=0.5),
        "Mixes of classes": case(mixes, MIXES),
        "Noise, weighted": case(of_noise, WEIGHTED, 300, 5),
        "Noise, groups across segments": case(of_noise, GROUPED, 400, 5),
        "No skill, shops with shared streaks": case(level_only, by_time=False, days=100, rows=5),
        "No skill, months of AR(0.9) amounts": case(level_only, by_time=True),
        "Fault: 1.4 times each store's error": case(noisy_stores, SIZES, 60, 0.05),
        "Fault: 3 times, 40 stores of 5": case(noisy_stores, [*range(10, 50)], 5, 0.14),
        "Fault: the score knows only the region": case(regions, RATES, signal=0.0),
        "Fault: the labels know only the region": case(
            regions, [0.05, 0.1, 0.7], signal=0.0, labels=True
        ),
    },
}


def fires(code, draw, runs):
    rng = np.random.default_rng(0)
    drawn = (draw(rng) for _ in range(runs))
    found = [howgood.evaluate(**x, task=task_of(x)).checks[code].status for x in drawn]
    return {"fires, %": 100 * found.count("failed") / runs}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--only", default="", help="text that the check or scenario must hold")
    asked = parser.parse_args()
    for code, scenarios in SCENARIOS.items():
        chosen = {name: draw for name, draw in scenarios.items() if asked.only in f"{code} {name}"}
        if chosen:
            results = {name: fires(code, draw, asked.runs) for name, draw in chosen.items()}
            print_table(code, results, by_row=True)


if __name__ == "__main__":
    main()

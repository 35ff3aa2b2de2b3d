"""Coverage of the intervals for outcomes, tags and queries, and false winners among equal models.

Each run compares two equally good models. The true values are those of one very large sample.
"""

import argparse
import os
from collections import defaultdict
from functools import partial

import numpy as np
from scipy.special import expit, logit

import howgood


def stacked(*models):
    """Two models' rows, one under the other."""
    table = {key: np.concatenate([each[key] for each in models]) for key in models[0]}
    return table | {"model_column": np.repeat(["a", "b"], len(models[0]["id"]))}


def passes(rng, examples, rate=0.6, trials=1, topic=1, weighted=False):
    ease = logit(rate) + rng.normal(0, 1.2, examples // topic).repeat(topic)
    counts = np.full(examples, trials) if trials else rng.integers(1, 9, examples)
    ids = np.arange(examples).repeat(counts)
    own = (expit(ease + rng.normal(0, 0.7, examples))[ids] for _ in "ab")
    found = {
        "id": ids,
        "outcome": {x: rng.random(len(ids)) < p for x, p in zip("ab", own, strict=True)},
    }
    found |= {"group": ids // topic} if topic > 1 else {}
    found |= {"weight": rng.lognormal(0, 0.7, examples)[ids]} if weighted else {}
    return found | {"also": ["pass@3"] * (trials >= 3)}


def ratings(rng, examples):
    ease = rng.normal(size=examples)
    return {
        "outcome": {
            x: (7.5 + 1.5 * ease + rng.normal(size=examples)).round().clip(1, 10) for x in "ab"
        }
    }


def overlaps(rng, examples):
    ease = rng.normal(size=examples)
    return {"outcome": {x: expit(1.5 * ease + rng.normal(size=examples) - 1) for x in "ab"}}


def judged(rng, examples, share=0.1, rate=0.6, errors=(0.25, 0.05), trials=1):
    ease, ids = rng.normal(0, 1, examples), np.arange(examples).repeat(trials)

    def model():
        truth = rng.random(len(ids)) < expit(logit(rate) + ease[ids])
        marks = truth ^ (rng.random(len(ids)) < np.where(truth, errors[1], errors[0]))
        checked = rng.permutation(len(ids)) < share * len(ids)
        return {"id": ids, "outcome": marks, "truth": np.where(checked, truth, np.nan)}

    return stacked(model(), model())


def tags(rng, rows, count=8, rarest=0.08, skill=1.6, group=1, weighted=False):
    rates, topic = (
        np.geomspace(0.4, rarest, count),
        rng.normal(size=(rows // group, 1)).repeat(group, 0),
    )
    truth = rng.random((rows, count)) < expit(logit(rates) + 0.7 * topic)
    shared = 0.6 * rng.normal(size=(rows // group, 1)).repeat(group, 0)
    noise = (shared + 0.8 * rng.normal(size=truth.shape) for _ in "ab")
    scores = (expit(1.6 * (skill * truth + x - 0.8) + logit(rates)) for x in noise)
    found = {"truth": truth, "score": dict(zip("ab", scores, strict=True)), "threshold": 0.3}
    found |= {"group": np.arange(rows) // group} if group > 1 else {}
    return (
        found
        | {"task": "multilabel"}
        | ({"weight": rng.lognormal(0, 0.7, rows)} if weighted else {})
    )


def queries(rng, count, results=40, relevant=0.15, skill=1.2, weighted=False):
    query = np.arange(count).repeat(results)
    rate = expit(logit(relevant or 0.5) + rng.normal(0, 0.8, count))[query]
    grade = (rng.random(len(query)) < rate) * rng.integers(1, 4, len(query))
    if not relevant:  # one known answer for each
        grade = 1 * (np.arange(len(query)) % results == rng.integers(0, results, count)[query])
    signal = skill * rng.gamma(3, 1 / 3, count)[query] * np.sqrt(grade) + 0.7 * rng.normal(
        size=len(query)
    )
    scores = {x: signal + 0.7 * rng.normal(size=len(query)) for x in "ab"}
    found = {"query": query, "id": np.arange(len(query)), "truth": grade, "score": scores}
    found |= {"weight": rng.lognormal(0, 0.7, count)[query]} if weighted else {}
    return found | {"metrics": "ndcg@10,mrr,map,precision@10,recall@10"}


CASES = {
    "Pass or fail, 50 examples": (passes, 50),
    "Pass or fail, 500 examples": (passes, 500),
    "Pass rate near 95%, 200 examples": (partial(passes, rate=0.975), 200),
    "5 trials of 50 examples": (partial(passes, trials=5), 50),
    "1 to 8 trials of 100 examples": (partial(passes, trials=0), 100),
    "300 examples in 30 groups": (partial(passes, topic=10), 300),
    "200 weighted examples": (partial(passes, weighted=True), 200),
    "Ratings from 1 to 10, 80 examples": (ratings, 80),
    "Numbers from 0 to 1, 80 examples": (overlaps, 80),
    "A judge, 50 of 500 rows checked": (judged, 500),
    "A judge, 300 of 3,000 checked": (judged, 3000),
    "A judge that errs on 3%, 100 of 2,000 checked": (
        partial(judged, share=0.05, errors=(0.03, 0.03)),
        2000,
    ),
    "A judge, 100 of 4 trials of 250 checked": (partial(judged, trials=4), 250),
    "8 tags, 200 rows": (tags, 200),
    "8 tags, 2,000 rows": (tags, 2000),
    "30 tags down to 1%, 2,000 rows": (partial(tags, count=30, rarest=0.01), 2000),
    "8 tags, 1,000 rows in 100 groups": (partial(tags, group=10), 1000),
    "8 tags, 1,000 weighted rows": (partial(tags, weighted=True), 1000),
    "30 tags down to 1%, 300 rows": (partial(tags, count=30, rarest=0.01), 300),
    "25 queries": (queries, 25),
    "50 queries": (queries, 50),
    "300 queries": (queries, 300),
    "100 queries with one answer each": (partial(queries, relevant=0, skill=2), 100),
    "100 weighted queries": (partial(queries, weighted=True), 100),
    "60 tags down to 0.2%, 200 rows": (partial(tags, count=60, rarest=0.002), 200),
}
WITHOUT_SKILL = {
    "8 tags, 200 rows": (partial(tags, skill=0), 200),
    "30 tags down to 1%, 300 rows": (partial(tags, count=30, rarest=0.01, skill=0), 300),
    "50 queries": (partial(queries, skill=0), 50),
    "100 queries with one answer each": (partial(queries, relevant=0, skill=0), 100),
}
FALSE_ALARMS = ("checked-rows", "uneven-trials", "reversed-score", "tied-scores")


def over_its_tags(report, large):
    """Macro precision is of the tags that were predicted, as its reason says."""
    kept = [
        x
        for x in report.classes
        if f"'{x}'" not in (report.metrics["precision_macro"].reason or "")
    ]
    return np.mean([each.classes[tag].precision.value for each in large for tag in kept])


def coverage(sample, size, runs, seed=0, large=400_000):
    """By metric: the share of intervals that cover, and of comparisons that have a winner."""
    rng = np.random.default_rng(seed)
    large //= 5 if getattr(sample, "func", sample) is queries else 1
    both = howgood.compare(**sample(rng, large), misses=0).models.values()
    true = {x: np.mean([each.metrics[x].value for each in both]) for x in next(iter(both)).metrics}
    covered, winners, alarms = defaultdict(list), defaultdict(list), defaultdict(list)
    for _ in range(runs):
        found = howgood.compare(**sample(rng, size), misses=0)
        for name, value in true.items():
            for each in found.models.values():
                mark = over_its_tags(each, both) if name == "precision_macro" else value
                covered[name].append(each.metrics[name].low <= mark <= each.metrics[name].high)
            winners[name].append(found.pairs[0].metrics[name].winner is not None)
        for code in FALSE_ALARMS:
            alarms[code].append(found.models["a"].checks[code].status == "failed")
    return [{x: np.mean(each) for x, each in own.items()} for own in (covered, winners, alarms)]


def false_gains(sample, size, runs, seed=0):
    """By metric: how often a model that knows nothing has a gain whose interval is above 0."""
    rng, clear = np.random.default_rng(seed), defaultdict(list)
    for _ in range(runs):
        for report in howgood.compare(**sample(rng, size), misses=0).models.values():
            for name, each in report.metrics.items():
                clear[name].append(bool(each.gain and (each.gain.low or 0) > 0))
    return {name: np.mean(each) for name, each in clear.items()}


def span(rates):
    low, high = min(rates, key=rates.get), max(rates, key=rates.get)
    ends = dict.fromkeys(f"{rates[x]:.1%}" + f" ({x})" * (len(rates) > 1) for x in (low, high))
    return " to ".join(ends)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--only", default="", help="a part of the cases' names")
    parser.add_argument("--each", action="store_true", help="list every metric")
    asked = parser.parse_args()
    os.environ["HOWGOOD_THREADS"] = "1"
    print("| Data | Coverage | Most winners | Most false alarms |\n|-|-|-|-|")
    for seed, (name, case) in enumerate(CASES.items()):
        if asked.only in name:
            covered, winners, alarms = coverage(*case, asked.runs, seed)
            most = (f"{max(each.values()):.1%}" for each in (winners, alarms))
            print(f"| {name} | {span(covered)} | {' | '.join(most)} |", flush=True)
            for metric in covered if asked.each else ():
                print(f"    {metric}: {covered[metric]:.1%}, {winners[metric]:.1%}")
    print("\n| Model without skill | Beats the baseline |\n|-|-|")
    for seed, (name, case) in enumerate(WITHOUT_SKILL.items()):
        if asked.only in name:
            print(f"| {name} | {span(false_gains(*case, asked.runs // 2, seed))} |", flush=True)

"""Seeded awkward inputs for `evaluate` and `compare`, with the raw rows to check them against."""

from dataclasses import dataclass, field

import numpy as np
from support import expit

import howgood
from howgood.engine.catalog import TASKS

SKILLS = {
    "good": 2.0, "fair": 1.0, "weak": 0.25, "useless": 0.0, "reversed": -1.5, "perfect": 50.0,
}  # fmt: skip


@dataclass
class Case:
    """Classes are held as their place in `labels`, and a missing value as NaN."""

    task: str
    truth: np.ndarray
    labels: list = field(default_factory=list)
    outputs: dict = field(default_factory=dict)
    """Each model's labels, amounts or scores; a column for each class, if there are many."""
    role: str = "prediction"
    columns: dict = field(default_factory=dict)
    options: dict = field(default_factory=dict)

    def typed(self, values):
        if not self.labels:
            return values
        return [None if np.isnan(code) else self.labels[int(code)] for code in values]

    def run(self):
        table, names = {"y": self.typed(self.truth), **self.columns}, [*self.outputs]
        for name, values in self.outputs.items():
            if values.ndim == 2:
                table |= {f"score_{k}": v for k, v in zip(self.labels, values.T, strict=True)}
            else:
                table[name] = self.typed(values) if self.role == "prediction" else values
        options = {"truth": "y", "task": self.task, **self.options}
        if len(names) > 1:
            return howgood.compare(table, **{self.role: names}, **options)
        named = {self.role: names[0]} if values.ndim == 1 else {}
        return howgood.evaluate(table, **named, **options)

    @property
    def count(self):
        return self.columns.get("count", np.ones(len(self.truth)))

    @property
    def weight(self):
        return self.columns.get("weight", 1.0) * self.count

    @property
    def labelled(self):
        return ~np.isnan(self.truth) & (self.weight > 0)

    @property
    def used(self):
        return self.labelled & ~np.isnan(np.column_stack([*self.outputs.values()])).any(axis=1)


class Dice:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def chance(self, share):
        return self.rng.random() < share

    def skill(self):
        return SKILLS[self.pick(*SKILLS, "good", "good", "fair", "fair", "weak")]


def case_of(seed):
    dice = Dice(seed)
    rows = dice.pick(2, 3, 5, 8, 15, 30, 60, 60, 150, 150, 400, 400, 1000, 3000)
    names = dice.pick(["a"], ["a"], ["a"], ["a"], ["a", "b"], ["a", "b", "c"])
    case = dice.pick(_binary, _binary, _multiclass, _regression)(dice, rows, names)
    _add_structure(dice, case, rows)
    _add_gaps(dice, case, rows)
    _add_questions(dice, case)
    return case


def _binary(dice, rows, names):
    rng, rate = dice.rng, dice.pick(0.5, 0.5, 0.5, 0.3, 0.3, 0.3, 0.1, 0.1, 0.02, 0.9, 0.0, 1.0)
    truth = (rng.random(rows) < rate).astype(float)
    forms = {
        "probability": expit,
        "rounded": lambda x: expit(x).round(1),
        "three levels": lambda x: (expit(x) * 2).round() * 0.3 + 0.2,
        "timid": lambda x: expit(x) * 0.3,
        "margin": lambda x: x * 1000 - 3,
        "points": lambda x: x.round() + 600,
        "constant": lambda x: np.full(rows, 0.4),
        "labels": lambda x: (x > 0).astype(float),
    }

    def scores(form):
        prior = np.log((rate + 0.01) / (1.01 - rate)) / 2
        return forms[form](rng.normal(size=rows) + dice.skill() * (truth - 0.5) + prior)

    role = dice.pick("score", "score", "score", "score", "prediction")
    form = dice.pick(*forms, "probability", "rounded") if role == "score" else "labels"
    case = Case("binary", truth, dice.pick([0, 1], ["no", "yes"]), role=role)
    case.outputs = {name: scores(form) for name in names}
    if dice.chance(0.2):
        form = dice.pick(form, "labels", "probability", "points")
        case.columns["rule"] = case.typed(scores(form)) if form == "labels" else scores(form)
    costs = {"cost_fp": dice.pick(1, 1, 0.02, 300), "cost_fn": dice.pick(1, 5, 40, 0, 2500)}
    if dice.chance(0.3):
        costs[dice.pick("cost_fp", "cost_fn")] = "price"
    if dice.chance(0.3):
        costs["benefit"] = dice.pick(3, 100, "price")
    case.columns["price"] = rng.lognormal(2, 1.5, rows).round(2)
    capacity = {"capacity": dice.pick(1, max(rows // 10, 2), rows // 2, rows, "10%", "40%")}
    threshold = {"threshold": dice.pick(0.5, 2.0, float(rng.choice(case.outputs["a"])))}
    cuts = [
        {}, {}, {}, threshold, capacity, capacity, capacity, costs, costs | capacity,
        costs | threshold, {"min_recall": dice.pick(0.5, 0.9, 1)},
        {"min_precision": dice.pick(0.4, 0.8)},
        {"maximize": dice.pick("f1", "youden", "accuracy", "mcc", "kappa")},
    ]  # fmt: skip
    case.options = dict(dice.pick(*cuts) if role == "score" else dice.pick({}, {}, costs))
    return case


def _multiclass(dice, rows, names):
    rng, size = dice.rng, dice.pick(3, 3, 4, 7)
    shares = dice.pick(1.0, 1.0, 0.6, 0.15) ** np.arange(size)
    truth = rng.choice(size, rows, p=shares / shares.sum())
    labels = dice.pick([*range(size)], [f"c{k}" for k in range(size)])
    case = Case("multiclass", truth.astype(float), labels)

    def odds():
        return np.exp(rng.normal(size=(rows, size)) + dice.skill() * np.eye(size)[truth])

    def guesses():
        near = (truth + rng.integers(-1, 2, rows) * (rng.random(rows) < 0.8)).clip(0, size - 1)
        far = np.where(rng.random(rows) < 0.6, truth, (truth < size / 2) * (size - 1))
        odd = dice.pick(near, near, far, far, np.zeros(rows), (truth + 1) % size)
        return (odd if dice.chance(0.4) else odds().argmax(axis=1)).astype(float)

    if len(names) == 1 and dice.chance(0.4):
        scores, case.role = odds(), "score"
        case.outputs["a"] = dice.pick(scores / scores.sum(axis=1, keepdims=True), np.log(scores))
    else:
        case.outputs = {name: guesses() for name in names}
    if dice.chance(0.2):
        case.columns["rule"] = case.typed(guesses())
    if dice.chance(0.25):
        case.options["order"] = "numeric" if labels[0] == 0 else labels
    return case


def _regression(dice, rows, names):
    rng, unit = dice.rng, dice.pick(1, 1, 1, 1, 1e-9, 1e-3, 1e5, 1e16)
    mean = dice.pick(rng.normal(50, 10, rows), rng.normal(0, 1, rows), rng.lognormal(0, 2, rows))
    demand = rng.lognormal(-1.5, 1, rows)
    mean, truth = dice.pick(
        *[(mean, mean + mean.std() * rng.normal(size=rows) / 3)] * 3,
        (mean, mean * rng.lognormal(0, 1, rows)),
        (demand, rng.poisson(demand)),
        (demand * 6, rng.poisson(demand * 6)),
        (mean, np.full(rows, 7.0)),
    )

    def amounts():
        noise = mean.std() * dice.pick(rng.normal(size=rows), rng.standard_t(1.5, rows))
        return unit * dice.pick(
            mean, mean + noise / 5, mean + noise / 5, mean + noise, mean.round(), truth * 1.0,
            truth + 2.0, mean * 0.8, np.zeros(rows), np.full(rows, np.median(truth)),
            rng.permutation(mean), np.log1p(abs(mean)), 0.97 * np.median(truth) + 0.03 * truth,
        )  # fmt: skip

    case = Case("regression", truth * float(unit), outputs={name: amounts() for name in names})
    if dice.chance(0.2):
        case.columns["rule"] = amounts()
    return case


def _add_structure(dice, case, rows):
    rng, columns = dice.rng, case.columns
    if dice.chance(0.2):
        weights = rng.lognormal(0, dice.pick(0.3, 2), rows) * dice.pick(1, 1e-4, 1e6)
        columns["weight"] = weights * (rng.random(rows) >= dice.pick(0, 0, 0.1))
    elif dice.chance(0.2):
        columns["count"] = rng.integers(1, dice.pick(3, 20, 5000), rows)
    if dice.chance(0.2):
        columns[dice.pick("group", "id")] = rng.integers(0, dice.pick(1, 3, 20, 200), rows)
    if dice.chance(0.15):
        columns["time"] = np.arange(rows) // dice.pick(1, 1, 5, 50)
    if dice.chance(0.2):
        by_truth = (case.truth > np.median(case.truth)) * 1
        codes = dice.pick(rng.integers(0, 3, rows), np.arange(rows) * 4 // rows, by_truth)
        columns["by"] = np.array(["north", "south", "east", "west"])[codes]
    if ("by" in columns or "time" in columns) and dice.chance(0.5):
        for values in case.outputs.values():  # the model is dead in the first quarter
            values[: rows // 4] = rng.permutation(values)[: rows // 4]
    named = {"weight", "count", "group", "id", "time", "by"}
    case.options |= {name: name for name in columns if name in named}
    if "rule" in columns:
        case.options["baseline"] = "rule"


def _add_gaps(dice, case, rows):
    if dice.chance(0.2):
        case.outputs["a"][dice.rng.random(rows) < dice.pick(0.01, 0.05, 0.3)] = np.nan
    if dice.chance(0.1):
        output = case.outputs["a"].reshape(rows, -1)[:, 0]
        at_risk = dice.pick(True, output > np.median(np.nan_to_num(output)))
        case.truth[at_risk & (dice.rng.random(rows) < 0.35)] = np.nan


def _add_questions(dice, case):
    task, options = TASKS[case.task], case.options
    metrics = [name for name, metric in task.metrics.items() if not metric.needs]
    if dice.chance(0.2):
        options["lead"] = dice.pick(*metrics)
    elif dice.chance(0.15):
        options["problem"] = dice.pick(*task.problems)
    elif dice.chance(0.1):
        options["metrics"] = [dice.pick(*metrics) for _ in range(3)]
    if dice.chance(0.2):
        options["confidence"] = dice.pick(0.5, 0.8, 0.99, 0.9999)
    if dice.chance(0.25):
        options["accept"] = ["too-good", "reversed-score", "constant-score", "off-scale"]

"""How often the 95% intervals of `validate` hold the true value.

    python benchmarks/validation_coverage.py [--runs 300] [--only TEXT]

The true value is what the folds' models score on new rows. "Refitted" is against what one model,
fitted on all the rows, scores there; "plain" is before allowing for shared training rows. For
speed, the leak checks are skipped, the built-in models go without their preprocessing, and a
forest has 20 trees and a quarter of the runs.
"""

import argparse
import os
from operator import itemgetter
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import howgood
from howgood.validation import running
from howgood.validation.fit.fits import Fitter

NEW_ROWS = 20_000
COSTS = {"cost_fp": 1, "cost_fn": 4}


class Case(NamedTuple):
    classes: int
    """0 for a regression."""
    rows: int
    features: int
    signal: float = 1.2
    trees: bool = False
    extra: str = ""

    def __str__(self):
        task = f"{self.classes} classes" if self.classes else "Amounts"
        parts = [task, f"{self.rows:,} x {self.features}", "no signal" * (not self.signal)]
        return ", ".join(filter(None, [*parts, "trees" * self.trees, self.extra]))

    @property
    def metrics(self):
        if self.extra == "cut by cost":
            return ["cost", "recall"]
        by_classes = {0: ["mae", "r2"], 2: ["roc_auc", "log_loss", "accuracy"]}
        return by_classes.get(self.classes, ["balanced_accuracy", "log_loss"])

    def model(self):
        if self.trees:
            forest = RandomForestClassifier if self.classes else RandomForestRegressor
            return forest(20, min_samples_leaf=3, random_state=0)
        return LogisticRegression(max_iter=1000) if self.classes else Ridge()

    def draw(self, rng, rows, group_size=1):
        """Rows of a group share half of the variance of their features and of their noise."""

        def normal(columns):
            shared = rng.normal(size=(rows, columns))[np.arange(rows) // group_size]
            return (shared + rng.normal(size=(rows, columns))) / np.sqrt(2)

        features, noise = normal(self.features), normal(max(self.classes - 1, 1))
        if self.extra == "in time, AR(0.7)":
            for row in range(1, rows):
                noise[row] = 0.7 * noise[row - 1] + np.sqrt(0.51) * noise[row]
        latent = self.signal * features[:, : noise.shape[1]] * 0.7 + noise
        if not self.classes:
            return features, latent[:, 0]
        return features, np.c_[np.full(rows, 0.4), latent].argmax(axis=1)


CASES = [
    *(
        Case(classes, rows, features, signal)
        for classes in (2, 0)
        for signal in (1.2, 0)
        for rows, features in ((60, 4), (100, 30), (300, 10), (1000, 10))
    ),
    Case(3, 150, 10), Case(3, 600, 10), Case(3, 150, 10, 0),
    Case(2, 300, 10, extra="groups of 5"), Case(2, 300, 10, 0, extra="groups of 5"),
    Case(0, 300, 10, extra="groups of 5"),
    Case(2, 300, 10, extra="in time"), Case(2, 300, 10, 0, extra="in time"),
    Case(0, 300, 10, extra="in time, AR(0.7)"),
    Case(2, 200, 10, extra="cut by cost"), Case(2, 200, 10, 0, extra="cut by cost"),
    Case(2, 200, 10, trees=True), Case(2, 200, 10, 0, True), Case(0, 200, 10, trees=True),
]  # fmt: skip


def validated(case, features, truth, **options):
    """The report, the run, the folds' models and the measures before they were widened."""
    models, seen, fit, widen = [], {}, Fitter._fitted, running.widened

    def fitted(self, rows):
        models.append(fit(self, rows))
        return models[-1]

    def widened(found, run, *rest):
        seen.update(plain=found, run=run)
        return widen(found, run, *rest)

    with (
        patch.object(Fitter, "_fitted", fitted),
        patch.multiple(
            running, training_checks=lambda *_: {}, _values=lambda *_: {}, widened=widened
        ),
    ):
        report = howgood.validate(features, truth=truth, **({"model": case.model()} | options))
    return report, seen["run"], [model for model, _ in models[:5]], seen["plain"].judged


def on_new_rows(case, models, thresholds, features, truth):
    """Each model serves an equal share of the rows."""
    parts = zip(models, np.array_split(features, len(models)), strict=True)
    said = [model.predict_proba(x) if case.classes else model.predict(x) for model, x in parts]
    if case.extra == "cut by cost":
        flags = [p[:, 1] >= (cut or np.inf) for p, cut in zip(said, thresholds, strict=True)]
        outputs = {"prediction": np.concatenate(flags).astype(int), **COSTS}
    elif case.classes:
        scores = np.concatenate(said)
        outputs = {"score": scores[:, 1] if case.classes == 2 else dict(enumerate(scores.T))}
    else:
        outputs = {"prediction": np.concatenate(said)}
    found = howgood.evaluate(truth=truth, metrics=case.metrics, **outputs).metrics
    return {name: found[name].value for name in case.metrics}


def one_run(case, rng, new):
    """For each metric, whether each interval holds its target; and whether the model won."""
    features, truth = case.draw(rng, case.rows, 5 if case.extra == "groups of 5" else 1)
    rows = np.arange(case.rows)
    options = {"groups of 5": {"group": rows // 5}, "cut by cost": COSTS}.get(case.extra, {})
    options = {"time": rows} if case.extra.startswith("in time") else options
    options = options if case.classes else options | {"task": "regression"}
    report, run, models, plain = validated(case, features, truth, **options)
    cut = report.decision.threshold if report.decision else None
    of_folds = on_new_rows(case, models, run.thresholds, *new)
    refitted = on_new_rows(case, [case.model().fit(features, truth)], [cut], *new)
    shown = report.metrics | ((report.decision and report.decision.expected) or {})

    def holds(ends, value):
        return np.nan if value is None or None in (ends or [None]) else ends[0] <= value <= ends[1]

    covered = [
        [
            holds(plain[name].bounds(0.95), of_folds[name]),
            holds((shown[name].low, shown[name].high), of_folds[name]),
            holds((shown[name].low, shown[name].high), refitted[name]),
        ]
        for name in case.metrics
    ]
    return covered, report.verdict.level == "beats_baseline"


def coverage(runs, only):
    print("| Rows x features | Runs | Metrics | Plain | Covered | Refitted | Beats the baseline |")
    print("|-|-|-|-|-|-|-|")
    for seed, case in enumerate(CASES):
        if only in str(case):
            rng, count = np.random.default_rng(seed), runs // 4 if case.trees else runs
            new = case.draw(rng, NEW_ROWS)
            covered, won = zip(*(one_run(case, rng, new) for _ in range(count)), strict=True)
            cells = [", ".join(f"{x:.0%}" for x in each) for each in np.nanmean(covered, axis=0).T]
            cells = [case, count, ", ".join(case.metrics), *cells, f"{np.mean(won):.1%}"]
            print("|", " | ".join(map(str, cells)), "|", flush=True)


def false_winners(runs):
    """Two models that are equally good on average: each sees its own half of the features."""
    print("\n| Rows x features | Runs | Plain | A winner on ROC-AUC |\n|-|-|-|-|")
    for case in (Case(2, 100, 10, 0), Case(2, 100, 10), Case(2, 500, 4)):
        rng, half, plain, won = np.random.default_rng(0), case.features // 2, 0, 0
        models = {
            name: make_pipeline(FunctionTransformer(itemgetter(np.s_[:, side])), case.model())
            for name, side in (("first", np.s_[:half]), ("second", np.s_[half:]))
        }
        for _ in range(runs):
            features = rng.normal(size=(case.rows, case.features))
            truth = 0.7 * case.signal * features[:, ::half].sum(axis=1) > rng.normal(size=case.rows)
            result = validated(case, features, truth, model=models, metrics="roc_auc")[0]
            found = result.pairs[0].metrics["roc_auc"]
            plain += abs(found.value) > (found.high - found.value) / np.sqrt(2)
            won += found.winner is not None
        print(f"| {case} | {runs} | {plain / runs:.1%} | {won / runs:.1%} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=300)
    parser.add_argument("--only", default="")
    asked = parser.parse_args()
    os.environ["HOWGOOD_THREADS"] = "1"  # so that the fits come in the order of the folds
    coverage(asked.runs, asked.only)
    if asked.only in "winners":
        false_winners(asked.runs)

"""Find a feature that all but gives the answer on its own."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from howgood.data.blocks import Array
from howgood.engine.catalog import METRICS
from howgood.engine.check import failed, not_checked, passed
from howgood.inputs import is_id_name
from howgood.records import Check
from howgood.validation.features import Feature, codes_of
from howgood.validation.fit.fits import Run
from howgood.validation.fit.outputs import check_measure, check_metric, skill
from howgood.validation.leakage.checks import GIVEAWAY_ACCURACY, GIVEAWAY_ID, GIVEAWAY_R2
from howgood.validation.leakage.inflation import score_text
from howgood.validation.splits.assignment import assign_units
from howgood.validation.splits.folds import even
from howgood.validation.study import Study
from howgood.wording import quoted

LEAST_ROWS = 30
LEAST_IN_CLASS = 5
_MOST_ROWS = 6_000
_FOLDS = 3
_LAGS = (1, 4, 7, 12, 24, 52, 168)
"""The last value, and the calendar's seasons."""
_USED_SKILL = 0.6
"""With this much skill, a model may be leaning on a feature that gives the answer."""


class _Sample(NamedTuple):
    rows: Array
    truth: Array
    fold: Array
    classes: int
    """0 in a regression."""


def _sample(study: Study, seed: int) -> _Sample | None:
    structure = study.structure
    rows = np.argsort(structure.order)
    if not structure.copies.natural:
        # A copy would vouch for its original.
        rows = rows[np.unique(structure.copies.record[rows], return_index=True)[1]]
    rows = np.random.default_rng(seed).permutation(rows)
    strata = structure.strata[rows]
    sizes = np.bincount(strata)
    kept = np.flatnonzero(sizes >= LEAST_IN_CLASS)
    if len(rows) < LEAST_ROWS or len(kept) < 1 + study.of_classes:
        return None
    most = max(_MOST_ROWS // len(kept), 20)
    rows = np.concatenate([rows[strata == k][:most] for k in kept])
    strata = codes_of(structure.strata[rows])
    if not np.ptp(study.truth[rows]):
        return None
    fold = assign_units(np.arange(len(rows)), strata, even(_FOLDS), seed)
    if study.of_classes:
        return _Sample(rows, strata, fold, len(kept))
    return _Sample(rows, study.truth[rows], fold, 0)


def _by_category(codes: Array, sample: _Sample, train: Array) -> Array:
    """The answer for each row's category. Rare ones share an answer, as free text must."""
    seen = np.bincount(codes[train], minlength=int(codes.max()) + 1)
    codes = np.where(seen[codes] > 1, codes, len(seen))
    size, taught, truth = len(seen) + 1, codes[train], sample.truth[train]
    found: Array
    if sample.classes:
        votes = np.zeros((size, sample.classes))
        np.add.at(votes, (taught, truth), 1 / np.bincount(truth)[truth])
        found = votes.argmax(axis=1)[codes]
    else:
        rows = np.bincount(taught, minlength=size)
        means = np.bincount(taught, truth, size) / np.maximum(rows, 1)
        found = np.where(rows > 0, means, truth.mean())[codes]
    return found


def _by_tree(codes: Array, sample: _Sample, train: Array) -> Array:
    """Ranks stand in for the values, so missing values, infinities and dates need no care."""
    tree = (
        DecisionTreeClassifier(max_leaf_nodes=4 * sample.classes, class_weight="balanced")
        if sample.classes
        else DecisionTreeRegressor(max_leaf_nodes=64)
    )
    column = codes[:, None].astype(np.float32)
    found: Array = tree.fit(column[train], sample.truth[train]).predict(column)
    return found


def _alone(feature: Feature, sample: _Sample) -> tuple[float, bool]:
    """Balanced accuracy or R-squared from this feature alone, and whether that is of ranks."""
    codes, truth = feature.codes[sample.rows], sample.truth
    learn = _by_category if feature.kind == "text" else _by_tree
    said = np.zeros(len(truth))
    for fold in range(_FOLDS):
        held = sample.fold == fold
        said[held] = learn(codes, sample, ~held)[held]
    if sample.classes:
        return float(np.mean(np.bincount(truth, said == truth) / np.bincount(truth))), False
    explained = 1 - float(np.mean((said - truth) ** 2) / truth.var())
    values = feature.values[sample.rows]
    if feature.kind == "text":
        return explained, False
    # A tree cannot follow a long tail, and a straight line can be made by one outlier.
    known = ~np.isnan(values)
    ranks = _straight(rankdata(values[known]), rankdata(truth[known])) * float(known.mean())
    if ranks >= 0.8 and np.isfinite(values).all():
        explained = max(explained, _straight(values, truth))
    return max(explained, ranks), ranks > explained


def _straight(values: Array, truth: Array) -> float:
    """The R-squared of a straight line."""
    if len(values) < 2 or not np.ptp(values) or not np.ptp(truth):
        return 0.0
    # Rounding error must not make a perfect fit read as 0.9999.
    return round(float(np.corrcoef(values, truth)[0, 1] ** 2), 12)


def _last_does_as_well(values: Array, truth: Array, series: Array, *, most: float = np.inf) -> bool:
    """Whether an earlier truth explains nearly as much as the values, leaving at most `most`."""
    steps = [np.sort((truth[x:] - truth[:-x])[series[x:] == series[:-x]] ** 2) for x in _LAGS]
    steps = [each for each in steps if 2 * len(each) >= len(truth)] or [np.diff(truth) ** 2]
    left = min(each[: max(int(0.98 * len(each)), 1)].mean() for each in steps) / truth.var()
    return bool(left <= most and 1 - _straight(values, truth) >= 0.5 * left)


def _carried_over(study: Study, feature: Feature, times: Collection[Feature]) -> bool:
    """Whether the feature is nearer an earlier truth than this row's: a lag, in a slow series."""
    structure = study.structure
    if feature.kind != "number":
        return False
    clocks = [structure.time] if structure.time is not None else [each.values for each in times]
    series = study.rows.get("series", structure.group)
    series = np.zeros(study.size) if series is None else series
    for clock in [*clocks, study.rows["row"]]:
        order = np.lexsort([clock, series])
        values, truth = feature.values[order], study.truth[order]
        steps = np.diff(truth)
        if (steps >= 0).all() or (steps <= 0).all():
            continue
        known = np.isfinite(values)
        values, truth, own = values[known], truth[known], series[order][known]
        # A line fits any curve badly, so the ranks must agree, and show a slow series.
        if (
            len(truth) > 2
            and _last_does_as_well(values, truth, own)
            and _last_does_as_well(rankdata(values), rankdata(truth), own, most=0.5)
        ):
            return True
    return False


def target_leak(run: Run, ids: Collection[str], times: Collection[Feature]) -> Check:
    """Groups and trends are other checks' business."""
    study = run.study
    sample = _sample(study, run.fitter.seed)
    skipped = {*ids, *(each.name for each in times if not study.of_classes), *study.placing}
    features = [each for each in study.features if each.name not in skipped]
    if sample is None or not features:
        return not_checked("It needs 30 rows, a truth that varies, and a feature that is no id.")
    metric = METRICS["balanced_accuracy" if study.of_classes else "r2"]
    least = GIVEAWAY_ACCURACY if study.of_classes else GIVEAWAY_R2
    chance = 1 / sample.classes if sample.classes else 0.0
    own = check_measure(study, run.held_out).value
    used = own is None or skill(study, check_metric(study, run.held_out), own) >= _USED_SKILL

    def judge(feature: Feature, value: float, of_ranks: bool) -> Check:
        name = quoted(feature.name)
        score = f"its {metric.spoken}{' on ranks' * of_ranks} is {score_text(value)}"
        cleared = f"No feature looks like a giveaway. The strongest alone is {name}: {score}"
        # A few numbered values are categories, such as shops, which may well say much.
        if feature.is_whole and is_id_name(feature.name) and feature.distinct >= study.size / 10:
            if value - chance >= GIVEAWAY_ID * (1 - chance):
                return failed(
                    f"Column {name} is named like an id, yet alone {score}.",
                    "The rows were probably numbered in the order of their outcome or their time.",
                    f"Pass it as --id, --group or --time, or --ignore {name}.",
                    voids=used,
                )
        elif value >= least:
            if not study.of_classes and _carried_over(study, feature, times):
                return passed(f"{cleared}, but an earlier truth does about as well.")
            return failed(
                f"Column {name} all but gives the answer: alone, {score}.",
                "Such a column is usually filled in after the outcome, and unknown when it is "
                "needed.",
                f"Unless it is known at the time of predicting, pass --ignore {name}.",
                voids=used,
            )
        return passed(f"{cleared}.")

    found = []
    for each in features:
        value, of_ranks = _alone(each, sample)
        found.append((judge(each, value, of_ranks), value))
    return max(found, key=lambda each: (each[0].status == "failed", each[1]))[0]

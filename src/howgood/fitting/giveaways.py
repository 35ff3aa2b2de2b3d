"""Find a feature that all but gives the answer on its own."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from howgood.checks.of_training import GIVEAWAY_ACCURACY, GIVEAWAY_ID, GIVEAWAY_R2, Giveaway
from howgood.fitting.dealing import deal_units
from howgood.fitting.features import Feature
from howgood.fitting.folds import even
from howgood.fitting.study import Study
from howgood.inputs.segments import is_id_name
from howgood.summaries.blocks import Array

LEAST_ROWS = 30
LEAST_IN_CLASS = 5
_MOST_ROWS = 6_000
_FOLDS = 3


@dataclass(frozen=True)
class _Sample:
    rows: Array
    truth: Array
    fold: Array
    classes: int
    """0 in a regression."""


def _sample(study: Study, seed: int) -> _Sample | None:
    deck = study.deck
    rows = np.argsort(deck.order)
    if not deck.copies.natural:
        # A copy would vouch for its original.
        rows = rows[np.unique(deck.copies.record[rows], return_index=True)[1]]
    rows = np.random.default_rng(seed).permutation(rows)
    strata = deck.strata[rows]
    sizes = np.bincount(strata)
    kept = np.flatnonzero(sizes >= LEAST_IN_CLASS)
    if len(rows) < LEAST_ROWS or len(kept) < 1 + study.of_classes:
        return None
    most = max(_MOST_ROWS // len(kept), 20)
    rows = np.concatenate([rows[strata == k][:most] for k in kept])
    strata = np.unique(deck.strata[rows], return_inverse=True)[1]
    if not np.ptp(study.truth[rows]):
        return None
    fold = deal_units(np.arange(len(rows)), strata, even(_FOLDS), seed)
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
    """Ranks stand in for the values, so that gaps, infinities and dates need no special care."""
    tree = (
        DecisionTreeClassifier(max_leaf_nodes=4 * sample.classes, class_weight="balanced")
        if sample.classes
        else DecisionTreeRegressor(max_leaf_nodes=64)
    )
    column = codes[:, None].astype(np.float32)
    found: Array = tree.fit(column[train], sample.truth[train]).predict(column)
    return found


def _alone(feature: Feature, sample: _Sample) -> float:
    """Held-out balanced accuracy, or R-squared, from this feature alone."""
    codes, truth = feature.codes[sample.rows], sample.truth
    learn = _by_category if feature.kind == "text" else _by_tree
    said = np.zeros(len(truth))
    for fold in range(_FOLDS):
        held = sample.fold == fold
        said[held] = learn(codes, sample, ~held)[held]
    if sample.classes:
        return float(np.mean(np.bincount(truth, said == truth) / np.bincount(truth)))
    explained = 1 - float(np.mean((said - truth) ** 2) / truth.var())
    values = feature.values[sample.rows]
    if feature.kind == "text" or not np.isfinite(values).all() or not np.ptp(values):
        return explained
    # A tree cannot follow a long tail, and a straight line can be made by one outlier.
    ranks = np.corrcoef(rankdata(values), rankdata(truth))[0, 1] ** 2
    line = np.corrcoef(values, truth)[0, 1] ** 2 if ranks >= 0.8 else 0.0
    return float(max(explained, ranks, line))


def _carried_over(study: Study, feature: Feature, times: Collection[Feature]) -> bool:
    """Whether the feature is nearer an earlier truth than this row's: a lag, in a slow series."""
    deck = study.deck
    if feature.kind != "number":
        return False
    clocks = [deck.time] if deck.time is not None else [each.values for each in times]
    for clock in [*clocks, study.rows["row"]]:
        order = np.lexsort([clock] if deck.group is None else [clock, deck.group])
        values, truth = feature.values[order], study.truth[order]
        steps = np.diff(truth)
        if (steps >= 0).all() or (steps <= 0).all():
            continue
        # Knowing the last truth explains as much as this feature does, or nearly.
        known = np.isfinite(values)
        unexplained = 1 - np.corrcoef(values[known], truth[known])[0, 1] ** 2
        typical = np.sort(steps**2)[: max(int(0.98 * len(steps)), 1)].mean()
        if unexplained >= 0.5 * typical / truth.var():
            return True
    return False


def best_single_feature(
    study: Study, ids: Collection[str], times: Collection[Feature], seed: int
) -> Giveaway | None:
    """None where there are too few rows to tell. Groups and trends are other checks' business."""
    sample = _sample(study, seed)
    skipped = {*ids, *(each.name for each in times if not study.of_classes)}
    features = [each for each in study.features if each.name not in skipped]
    if sample is None or not features:
        return None
    least = GIVEAWAY_ACCURACY if study.of_classes else GIVEAWAY_R2
    found = []
    for each in features:
        value = _alone(each, sample)
        lag = value >= least and not study.of_classes and _carried_over(study, each, times)
        metric = "balanced_accuracy" if study.of_classes else "r2"
        chance = 1 / sample.classes if sample.classes else 0.0
        # A few numbered values are categories, such as shops, which may well say much.
        if each.is_whole and is_id_name(each.name) and each.distinct >= study.size / 10:
            telling = value - chance >= GIVEAWAY_ID * (1 - chance)
            found.append(Giveaway(each.name, metric, value, telling, is_id=True))
        else:
            found.append(Giveaway(each.name, metric, value, value >= least and not lag))
    return max(found, key=lambda each: (each.gives_away, each.value))

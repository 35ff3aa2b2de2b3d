"""Look for copies, groups and times that cross from the training rows to the held-out rows."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from howgood.data.blocks import Array
from howgood.engine.check import not_checked, passed
from howgood.inputs import is_id_name
from howgood.records import Check
from howgood.validation.features import Feature
from howgood.validation.leakage import checks as of_training
from howgood.validation.leakage.checks import Suspect
from howgood.validation.leakage.inflation import Trial
from howgood.validation.splits.copies import linked
from howgood.validation.splits.folds import FOLDS, Split, even, splits_of
from howgood.validation.study import Study
from howgood.wording import quoted

MOST_SUSPECTS = 3
_LEAST_NAMED, _LEAST_UNNAMED = 10, 20
_FEW_ROWS, _MANY_VALUES = 5, 60
_CALENDAR = re.compile(r"(.*[\W_])?(date|datetime|timestamp)([\W_].*)?|year", re.IGNORECASE)
_PLACE = re.compile(r"zip|post_?(al)?_?code|city|town|county|neighbou?rhood", re.IGNORECASE)
"""Places have many values too, but new rows come from the same ones."""
_CLOCK = re.compile(r"t|ts|time|day|week|month|quarter|period|step|epoch", re.IGNORECASE)


def _crossing(trial: Trial, codes: Array) -> Array:
    """Which held-out rows have a code that their own training rows have too."""
    found = np.zeros(len(codes), bool)
    for train, test in trial.splits:
        found[test] |= np.isin(codes[test], codes[train])
    return found


def _in_order(trial: Trial, time: Array | None) -> bool:
    if time is None:
        return False
    latest, earliest = np.nan_to_num(time, nan=-np.inf), np.nan_to_num(time, nan=np.inf)
    return all(latest[train].max() <= earliest[test].min() for train, test in trial.splits)


def _keeping_whole(trial: Trial, codes: Array) -> list[Split]:
    """Folds like the trial's, but with these codes on one side."""
    structure = trial.fitter.study.structure
    time = structure.time if _in_order(trial, structure.time) else None
    group = codes if structure.group is None else linked(structure.group, codes)
    if len(np.unique(group)) < FOLDS:
        group = codes
    structure = replace(structure, group=group, time=time)
    return splits_of(structure, even(FOLDS + (time is not None)), trial.fitter.seed)


def overlap(trial: Trial) -> Check:
    study = trial.fitter.study
    copies, tested = study.structure.copies, len(trial.held_out.rows)
    copied = _crossing(trial, copies.record)
    count = int(copied.sum())
    itself = any(np.isin(test, train).any() for train, test in trial.splits)
    if not count:
        return passed("No held-out row has a copy among its training rows.")
    if copies.natural and not itself:
        return passed("Rows repeat across the split, as they must with so few different features.")
    refit = trial.refit(_keeping_whole(trial, copies.pattern), copied, copies.pattern)
    certain = itself or (not copies.by_chance and count >= 0.01 * tested)
    return of_training.overlap(count, tested, refit, certain=certain)


def _scattered(study: Study, feature: Feature) -> bool:
    """Whether the truth goes with each whole number as with a name: neighbours tell nothing."""
    sizes = np.bincount(feature.codes)
    truth = study.truth
    values = truth == np.bincount(truth).argmax() if study.of_classes else truth.argsort().argsort()
    centred = values - values.mean()
    # Each value's mean truth in standard errors: about 1 in size if the value says nothing.
    scores = np.bincount(feature.codes, centred) / np.sqrt(sizes) / (centred.std() or 1.0)
    spread, steps = float(np.mean(scores**2)), float(np.mean(np.diff(scores) ** 2)) / 2
    return steps > 0.6 * spread and steps > 1 + 4 * np.sqrt(2 / len(sizes))


def id_like(study: Study) -> Iterator[tuple[Feature, bool]]:
    """Columns that may name what the rows belong to, and whether their names say so."""
    named_id = study.setup.source.columns.get("id")
    for each in (*study.others, *study.features):
        if each.kind == "date" or not _LEAST_NAMED <= each.distinct < study.size:
            continue
        # No one patient or customer has a large share of the rows, as a common count does.
        known = each.codes[each.values == each.values]
        largest = np.bincount(known).max() / len(known)
        if each.name == named_id or (each.named_as_id and (is_id_name(each.name) or largest < 0.2)):
            yield each, True
        elif largest > 0.1 or _PLACE.search(each.name):
            continue
        elif each.kind == "text":
            small = each.distinct >= _LEAST_UNNAMED and study.size <= 10 * each.distinct
            if small or each.looks_like_codes:
                yield each, False
        elif each.is_whole and each.distinct >= _LEAST_UNNAMED:
            repeats = study.size >= 2 * each.distinct
            if repeats and not _is_time(each) and _scattered(study, each):
                yield each, False


def _between(codes: Array, values: Array) -> float:
    """The share of the values' variance that lies between the codes: 0 by chance, at most 1."""
    sizes = np.bincount(codes)
    within = ((values - (np.bincount(codes, values) / sizes)[codes]) ** 2).sum()
    return float(1 - within / (len(codes) - len(sizes)) / (values.var(ddof=1) or 1.0))


def _is_category(study: Study, feature: Feature) -> bool:
    """Whether this is a predictor such as a state, whose values new rows will have too.

    A refit cannot tell: holding out whole values of any useful category makes a model worse.
    An id has few rows to a value, or rows that are alike in their truth or their other features.
    """
    others = [each for each in study.features if each is not feature]
    most = _FEW_ROWS * (2 if feature.distinct >= _MANY_VALUES else 1)
    if len(others) == len(study.features) or study.size <= most * feature.distinct:
        return False
    if _between(feature.codes, np.unique(study.truth, return_inverse=True)[1]) >= 0.9:
        return False
    alike = [_between(feature.codes, each.codes) >= 0.5 for each in others if each.distinct > 1]
    return not alike or 2 * sum(alike) < len(alike)


def _missing_apart(feature: Feature) -> Array:
    """Rows without a value do not belong together."""
    missing = feature.values != feature.values
    return np.where(missing, feature.distinct + np.cumsum(missing), feature.codes)


def group_leak(trial: Trial) -> tuple[Check, set[str]]:
    """The check, and the features that could tell the truth only by naming a group."""
    study = trial.fitter.study
    structure, tested = study.structure, len(trial.held_out.rows)
    found = list(id_like(study))
    plain = {f.name for f, named in found if not named and _is_category(study, f)}
    columns = [(f.name, _missing_apart(f), named) for f, named in found]
    if structure.group is not None:
        columns.insert(0, (study.named("group"), structure.group, True))
    columns.sort(key=lambda column: not column[2])
    crossed = [(*column, _crossing(trial, column[1])) for column in columns]
    crossed = [each for each in crossed if each[3].sum() > (0.01 if each[2] else 0.2) * tested]
    categories = [each[0] for each in crossed if each[0] in plain and not each[2]]
    crossed = [each for each in crossed if each[2] or each[0] not in plain]
    suspects = []
    for name, codes, named, touched in crossed[:MOST_SUSPECTS]:
        refit = trial.refit(_keeping_whole(trial, codes), touched, codes)
        suspects.append(Suspect(name, named, refit, int(touched.sum())))
        if refit and refit.inflated:
            break
    ids = {each.name for each in study.features if each.kind == "text" and each.named_as_id}
    ids |= {each.column for each in suspects if each.inflates}
    in_order = _in_order(trial, structure.time)
    check = of_training.group_leak(suspects, tested, in_time_order=in_order, categories=categories)
    return check, ids


def _is_time(feature: Feature) -> bool:
    if feature.kind != "number":
        return feature.kind == "date"
    name, steps = feature.name.strip(), np.diff(feature.values)
    # Such names are durations just as often, unless the table is sorted by them.
    sorted_by = (steps >= 0).all() or (steps <= 0).all()
    return bool(_CALENDAR.fullmatch(name) or (_CLOCK.fullmatch(name) and sorted_by))


def time_columns(study: Study) -> list[Feature]:
    found = [f for f in (*study.features, *study.others) if _is_time(f) and f.distinct > 2]
    return sorted(found, key=lambda each: each.kind != "date")


def time_leak(trial: Trial) -> Check:
    study = trial.fitter.study
    structure = study.structure
    if structure.time is None:
        features = {each.name for each in study.features}
        columns = [
            (each.name, each.values, each.kind == "date" and each.name in features)
            for each in time_columns(study)
            # A date that many rows lack, such as that of cancelling, does not order the table.
            if np.isnan(each.values).mean() <= 0.1
        ]
    else:
        columns = [(study.named("time"), structure.time, True)]
    if not columns:
        return passed("No column holds dates that put the rows in order.")
    for name, time, _ in columns:
        if _in_order(trial, time):
            return passed(f"By {quoted(name)}, no training row is later than its held-out rows.")
    suspects = []
    for name, time, named in columns[:MOST_SUSPECTS]:
        filled = np.nan_to_num(time, nan=np.nanmin(time))
        parts = min(FOLDS + 1, len(np.unique(filled)))
        # The first folds have too little to learn from to be a fair comparison.
        honest = splits_of(replace(structure, time=filled), even(parts), trial.fitter.seed)[-3:]
        units = structure.copies.pattern if structure.group is None else structure.group
        units = structure.order if structure.group is None and structure.copies.natural else units
        suspects.append(Suspect(name, named, trial.refit(honest, np.isfinite(filled), units)))
        if suspects[-1].inflates:
            break
    return of_training.time_leak(suspects)


def without_training_rows() -> dict[str, Check]:
    codes = ("train-test-overlap", "group-leak", "time-leak", "overfit")
    return dict.fromkeys(codes, not_checked("It needs the training rows; see --train."))

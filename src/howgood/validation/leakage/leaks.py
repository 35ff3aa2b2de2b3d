"""Check for copies, groups and times that cross to the held-out rows, and for overfitting."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array
from howgood.engine.catalog import METRICS
from howgood.engine.check import failed, not_checked, passed
from howgood.inputs import is_id_name
from howgood.records import Check
from howgood.validation.features import Feature, codes_of
from howgood.validation.fit.fits import Run
from howgood.validation.fit.outputs import check_measure, check_metric, skill
from howgood.validation.leakage.checks import CODES, OVERFIT_KEPT, OVERFIT_LOST
from howgood.validation.leakage.giveaways import target_leak
from howgood.validation.leakage.inflation import Refit, evidence, refit_on, score_text
from howgood.validation.leakage.interpolation import interpolated
from howgood.validation.splits.copies import linked
from howgood.validation.splits.folds import FOLDS, Split, even, splits_of
from howgood.validation.study import Study
from howgood.wording import listed, plural, quoted, whole

MOST_SUSPECTS = 3
_LEAST_NAMED, _LEAST_UNNAMED = 10, 20
_FEW_ROWS, _MANY_VALUES = 5, 60
_CALENDAR = re.compile(r"(.*[\W_])?(date|datetime|timestamp)([\W_].*)?|year", re.IGNORECASE)
_PLACE = re.compile(r"zip|post_?(al)?_?code|city|town|county|neighbou?rhood", re.IGNORECASE)
"""Places have many values too, but new rows come from the same ones."""
_CLOCK = re.compile(r"t|ts|time|day|week|month|quarter|period|step|epoch", re.IGNORECASE)


class _Suspect(NamedTuple):
    """A column that crosses the split. It is `certain` if that is a fault even without evidence."""

    column: str
    certain: bool
    refit: Refit | None
    rows: int = 0

    @property
    def inflates(self) -> bool:
        return self.refit is not None and self.refit.inflated


def training_checks(run: Run) -> dict[str, Check]:
    study = run.study
    checks = dict.fromkeys(CODES, not_checked("It needs the training rows; see --train."))
    if len(run.scheme.splits[0].train):
        suspects, categories = _group_suspects(run)
        # These could tell the truth only by naming a group.
        ids = {each.name for each in study.features if each.kind == "text" and each.named_as_id}
        ids |= {each.column for each in suspects if each.inflates}
        checks["group-leak"] = _group_leak(run, suspects, categories)
        checks["train-test-overlap"] = _overlap(run)
        checks["time-leak"] = _time_leak(run)
        checks["overfit"] = _overfit(run)
    else:
        ids = {each.name for each, _ in _id_like(study) if each.kind == "text"}
    if made_up := interpolated(study, run.held_out.rows, run.fitter.seed):
        checks["train-test-overlap"] = made_up
    return checks | {"target-leak": target_leak(run, ids, _time_columns(study))}


def _crossing(run: Run, codes: Array) -> Array:
    """Which held-out rows have a code that their own training rows have too."""
    found = np.zeros(len(codes), bool)
    for train, test in run.scheme.splits:
        found[test] |= np.isin(codes[test], codes[train])
    return found


def _in_order(run: Run, time: Array | None) -> bool:
    if time is None:
        return False
    latest, earliest = np.nan_to_num(time, nan=-np.inf), np.nan_to_num(time, nan=np.inf)
    return all(latest[train].max() <= earliest[test].min() for train, test in run.scheme.splits)


def _keeping_whole(run: Run, codes: Array) -> list[Split]:
    """Folds like the run's, but with these codes on one side."""
    structure = run.study.structure
    time = structure.time if _in_order(run, structure.time) else None
    group = codes if structure.group is None else linked(structure.group, codes)
    if len(np.unique(group)) < FOLDS:
        group = codes
    structure = replace(structure, group=group, time=time)
    return splits_of(structure, even(FOLDS + (time is not None)), run.fitter.seed)


def _overlap(run: Run) -> Check:
    copies, tested = run.study.structure.copies, len(run.held_out.rows)
    copied = _crossing(run, copies.record)
    count = int(copied.sum())
    itself = any(np.isin(test, train).any() for train, test in run.scheme.splits)
    if not count:
        return passed("No held-out row has a copy among its training rows.")
    if copies.natural and not itself:
        return passed("Rows repeat across the split, as they must with so few different features.")
    refit = refit_on(run, _keeping_whole(run, copies.pattern), copied, copies.pattern)
    certain = itself or (not copies.by_chance and count >= 0.01 * tested)
    inflated, unsettled = bool(refit and refit.inflated), refit is None and count > 0.05 * tested
    saw = (
        f"Of {whole(tested)} held-out rows, {whole(count)} {'has' if count == 1 else 'have'} the "
        "same features and truth as a training row"
    )
    if certain or inflated:
        return failed(
            f"{saw}. {evidence(refit, 'with copies on one side')}",
            "A model can remember such rows, and new rows will not be among them.",
            "Remove the copies, or let howgood make the split.",
            voids=inflated or unsettled,
        )
    if unsettled:
        return not_checked(f"{saw}. That may be chance, and no refit could settle it.")
    return passed(f"{saw}, which is too few to matter or may be chance.")


def _worst(suspects: Sequence[_Suspect]) -> _Suspect | None:
    guilty = [each for each in suspects if each.inflates or each.certain]
    return max(guilty, key=lambda each: each.inflates, default=None)


def _cleared(suspects: Sequence[_Suspect], doubt: str, how: str) -> Check:
    names = listed([quoted(each.column) for each in suspects])
    if any(each.refit is None for each in suspects):
        return not_checked(f"{names} {doubt}, but the model could not be refitted {how}.")
    return passed(f"{names} {doubt}, but a refit {how} is not clearly worse.")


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


def _id_like(study: Study) -> Iterator[tuple[Feature, bool]]:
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
    if _between(feature.codes, codes_of(study.truth)) >= 0.9:
        return False
    alike = [_between(feature.codes, each.codes) >= 0.5 for each in others if each.distinct > 1]
    return not alike or 2 * sum(alike) < len(alike)


def _missing_apart(feature: Feature) -> Array:
    """Rows without a value do not belong together."""
    missing = feature.values != feature.values
    return np.where(missing, feature.distinct + np.cumsum(missing), feature.codes)


def _group_suspects(run: Run) -> tuple[list[_Suspect], list[str]]:
    """The id-like columns that cross the split, and those that are only ordinary categories."""
    study, suspects, categories = run.study, [], []
    found = sorted(_id_like(study), key=lambda each: not each[1])
    plain = {f.name for f, named in found if not named and _is_category(study, f)}
    columns = [(f.name, _missing_apart(f), named) for f, named in found]
    if study.structure.group is not None:
        columns.insert(0, (study.named("group"), study.structure.group, True))
    for name, codes, named in columns:
        touched = _crossing(run, codes)
        if touched.sum() <= (0.01 if named else 0.2) * len(run.held_out.rows):
            continue
        if name in plain and not named:
            categories.append(name)
            continue
        refit = refit_on(run, _keeping_whole(run, codes), touched, codes)
        suspects.append(_Suspect(name, named, refit, int(touched.sum())))
        if suspects[-1].inflates or len(suspects) == MOST_SUSPECTS:
            break
    return suspects, categories


def _group_leak(run: Run, suspects: Sequence[_Suspect], categories: Sequence[str]) -> Check:
    if not suspects and categories:
        return passed(
            f"The values of {listed([*map(quoted, categories)])} repeat across the split, and were "
            "taken for ordinary categories. If new rows will bring new values, pass --group."
        )
    if not suspects:
        return passed("No id-like column repeats across the split in enough rows to matter.")
    if not (worst := _worst(suspects)):
        return _cleared(suspects, "may name groups", "with those on one side")
    name, tested = quoted(worst.column), len(run.held_out.rows)
    in_order = _in_order(run, run.study.structure.time)
    return failed(
        f"Of {whole(tested)} held-out rows, {whole(worst.rows)} share their {name} with a training "
        f"row. {evidence(worst.refit, f'with each {name} on one side')}",
        f"The figures describe a {name} that the model has met before, not a new one.",
        f"{'If it must serve new ones, pass' if in_order else 'Pass'} --group {name}, and keep "
        "each on one side of the split.",
        voids=worst.inflates and not in_order,
    )


def _is_time(feature: Feature) -> bool:
    if feature.kind != "number":
        return feature.kind == "date"
    name, steps = feature.name.strip(), np.diff(feature.values)
    # Such names are durations just as often, unless the table is sorted by them.
    sorted_by = (steps >= 0).all() or (steps <= 0).all()
    return bool(_CALENDAR.fullmatch(name) or (_CLOCK.fullmatch(name) and sorted_by))


def _time_columns(study: Study) -> list[Feature]:
    found = [f for f in (*study.features, *study.others) if _is_time(f) and f.distinct > 2]
    return sorted(found, key=lambda each: each.kind != "date")


def _time_leak(run: Run) -> Check:
    study, structure = run.study, run.study.structure
    if structure.time is None:
        features = {each.name for each in study.features}
        columns = [
            (each.name, each.values, each.kind == "date" and each.name in features)
            for each in _time_columns(study)
            # A date that many rows lack, such as that of cancelling, does not order the table.
            if np.isnan(each.values).mean() <= 0.1
        ]
    else:
        columns = [(study.named("time"), structure.time, True)]
    if not columns:
        return passed("No column holds dates that put the rows in order.")
    for name, time, _ in columns:
        if _in_order(run, time):
            return passed(f"By {quoted(name)}, no training row is later than its held-out rows.")
    suspects = []
    for name, time, named in columns[:MOST_SUSPECTS]:
        filled = np.nan_to_num(time, nan=np.nanmin(time))
        parts = min(FOLDS + 1, len(np.unique(filled)))
        # The first folds have too little to learn from to be a fair comparison.
        honest = splits_of(replace(structure, time=filled), even(parts), run.fitter.seed)[-3:]
        units = structure.copies.pattern if structure.group is None else structure.group
        units = structure.order if structure.group is None and structure.copies.natural else units
        suspects.append(_Suspect(name, named, refit_on(run, honest, np.isfinite(filled), units)))
        if suspects[-1].inflates:
            break
    if not (worst := _worst(suspects)):
        return _cleared(suspects, "may put the rows in time order", "in that order")
    name = quoted(worst.column)
    return failed(
        f"The split does not follow the order of {name}: some training rows have a later value "
        f"than held-out rows. {evidence(worst.refit, 'in that order')}",
        "If rows arrive in that order, the model has learned from the future.",
        f"In that case pass --time {name}, and train on earlier rows only. Otherwise this is no "
        "leak.",
        voids=worst.inflates,
    )


def _overfit(run: Run) -> Check:
    study = run.study
    metric, held = check_metric(study, run.held_out), check_measure(study, run.held_out)
    values = [check_measure(study, fit.train).value for fit in run.fits if fit.train]
    known, ends = [value for value in values if value is not None], held.bounds(0.95)
    if not known or held.value is None or ends is None:
        rows = plural(len(run.held_out.rows), "held-out row")
        return not_checked(f"The model cannot be scored reliably on {rows} like these.")
    trained = float(np.mean(known))
    saw = (
        f"{METRICS[metric].title} is {score_text(trained)} on training rows and "
        f"{score_text(held.value)} on held-out rows."
    )
    learned, kept = skill(study, metric, trained), max(skill(study, metric, held.value), 0.0)
    if not (trained > ends[1] and learned - kept >= OVERFIT_LOST and kept < OVERFIT_KEPT * learned):
        return passed(saw)
    return failed(
        saw,
        "Much of what the model learned does not carry over, which the held-out figures allow for.",
        "A simpler model, more regularisation or more rows may do better.",
    )

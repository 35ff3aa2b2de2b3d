"""Check for copies, groups and times that cross to the held-out rows, and for overfitting."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array
from howgood.engine.catalog import METRICS
from howgood.engine.check import failed, not_checked, passed
from howgood.engine.settings import Settings
from howgood.records import Check
from howgood.validation.features import Feature
from howgood.validation.fit.fits import Run
from howgood.validation.fit.outputs import check_measure, check_metric, skill
from howgood.validation.leakage.checks import CODES, OVERFIT_KEPT, OVERFIT_LOST
from howgood.validation.leakage.columns import id_like, is_category, time_columns
from howgood.validation.leakage.giveaways import target_leak
from howgood.validation.leakage.inflation import Refit, evidence, refit_on, score_text
from howgood.validation.leakage.interpolation import interpolated
from howgood.validation.leakage.lags import short_lag
from howgood.validation.splits.copies import linked
from howgood.validation.splits.folds import FOLDS, Split, even, splits_of
from howgood.validation.splits.origins import origins_of
from howgood.wording import listed, plural, quoted, whole

MOST_SUSPECTS = 3


class _Suspect(NamedTuple):
    """A column that crosses the split. If `certain`, a small or unknown effect alarms too."""

    column: str
    certain: bool
    refit: Refit | None
    rows: int = 0

    @property
    def inflates(self) -> bool:
        return self.refit is not None and self.refit.inflated

    @property
    def alarms(self) -> bool:
        if self.refit is None:
            return self.certain
        return self.inflates or (self.refit.suspect and (self.certain or not self.refit.slight))

    @property
    def cleared(self) -> bool:
        return self.refit is not None and self.refit.seems_slight and not self.alarms

    def without_alarm(self, message: str) -> Check:
        """Only a measurement that found no harm is a pass."""
        return passed(message) if self.cleared else not_checked(message)


def training_checks(run: Run, settings: Settings) -> dict[str, Check]:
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
        ids = {each.name for each, _ in id_like(study) if each.kind == "text"}
    if too_recent := short_lag(study, origins_of(study, settings)):
        checks["time-leak"] = too_recent
    if made_up := interpolated(study, run.held_out.rows, run.fitter.seed):
        checks["train-test-overlap"] = made_up
    return checks | {"target-leak": target_leak(run, ids, time_columns(study))}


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
    suspect, many = _Suspect("", certain, refit), count > 0.05 * tested
    saw = (
        f"Of {whole(tested)} held-out rows, {whole(count)} {'has' if count == 1 else 'have'} the "
        "same features and truth as a training row"
    )
    measured = f"{saw}. {evidence(refit, 'with copies on one side')}"
    if suspect.alarms:
        return failed(
            measured,
            "A model can remember such rows, and new rows will not be among them.",
            "Remove the copies, or let howgood make the split.",
            voids=suspect.inflates or (refit is None and many),
        )
    if certain or many:
        return suspect.without_alarm(measured + " The copies may be chance." * (not certain))
    return passed(f"{saw}, which is too few to matter or may be chance.")


def _telling(suspects: Sequence[_Suspect]) -> _Suspect:
    """The one that sets the status: the most harmful, or else one that is not cleared."""
    return max(suspects, key=lambda each: (each.inflates, each.alarms, not each.cleared))


def _missing_apart(feature: Feature) -> Array:
    """Rows without a value do not belong together."""
    missing = feature.values != feature.values
    return np.where(missing, feature.distinct + np.cumsum(missing), feature.codes)


def _group_suspects(run: Run) -> tuple[list[_Suspect], list[str]]:
    """The id-like columns that cross the split, and those that are only ordinary categories."""
    study, suspects, categories = run.study, [], []
    suspect = (each for each in id_like(study) if each[0].name not in study.placing)
    found = sorted(suspect, key=lambda each: not each[1])
    plain = {f.name for f, named in found if not named and is_category(study, f)}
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
    worst = _telling(suspects)
    name, tested = quoted(worst.column), len(run.held_out.rows)
    in_order = _in_order(run, run.study.structure.time)
    saw = (
        f"Of {whole(tested)} held-out rows, {whole(worst.rows)} share their {name} with a training "
        f"row. {evidence(worst.refit, f'with each {name} on one side')}"
    )
    if not worst.alarms:
        advice = f"If such rows belong together, pass --group {name} and let howgood split them."
        return worst.without_alarm(f"{saw} {advice}")
    return failed(
        saw,
        f"The figures describe a {name} that the model has met before, not a new one.",
        f"{'If it must serve new ones, pass' if in_order else 'Pass'} --group {name}, and keep "
        "each on one side of the split.",
        voids=worst.inflates and not in_order,
    )


def _time_leak(run: Run) -> Check:
    study, structure = run.study, run.study.structure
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
        refit = refit_on(run, honest, np.isfinite(filled), units, filled)
        suspects.append(_Suspect(name, named, refit))
        if suspects[-1].inflates:
            break
    worst = _telling(suspects)
    name = quoted(worst.column)
    saw = (
        f"The split does not follow the order of {name}: some training rows have a later value "
        f"than held-out rows. {evidence(worst.refit, 'in that order')}"
    )
    if not worst.alarms:
        advice = f"If rows arrive in that order, pass --time {name}."
        return worst.without_alarm(f"{saw} {advice}")
    return failed(
        saw,
        "If rows arrive in that order, the model has learned from the future.",
        f"In that case pass --time {name}, and train on earlier rows only. Otherwise this is no "
        "leak.",
        voids=worst.inflates,
    )


def _overfit(run: Run) -> Check:
    study = run.study
    metric, trained = check_metric(study, run.held_out), run.in_training
    held = check_measure(study, run.held_out, with_units=True)
    ends = held.bounds(0.95)
    if trained is None or held.value is None or ends is None:
        rows = plural(len(run.held_out.rows), "held-out row")
        return not_checked(f"The model cannot be scored reliably on {rows} like these.")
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

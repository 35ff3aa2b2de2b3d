"""From a study and its models to a report: fit, measure the held-out rows, and check."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
from msgspec import structs

from howgood.data.blocks import take
from howgood.data.local import Loaded
from howgood.data.rows import Predictions
from howgood.engine.assessment import Assessment, assess
from howgood.engine.check import not_checked, run_checks
from howgood.engine.comparison import comparison_of
from howgood.engine.report import report_on
from howgood.engine.settings import Settings
from howgood.errors import InputError
from howgood.records import Check, ComparisonRecord, Fold, ReportRecord, Validation
from howgood.tasks.binary.task import Binary
from howgood.tasks.binary.thresholds import OperatingPoint
from howgood.validation.features import notes_on, unseen_notes
from howgood.validation.fit import from_training
from howgood.validation.fit.fits import Fit, Fitter
from howgood.validation.fit.models import learners
from howgood.validation.fit.outputs import (
    Outputs,
    check_metric,
    check_value,
    columns_of,
    dataset_of,
    measures_of,
    model_for,
    pooled,
    skill,
)
from howgood.validation.fit.routing import weightless_parts
from howgood.validation.fit.scales import align_scales, too_small_to_rank
from howgood.validation.leakage import checks as of_training
from howgood.validation.leakage import leaks
from howgood.validation.leakage.giveaways import best_single_feature
from howgood.validation.leakage.inflation import Trial
from howgood.validation.splits.folds import Scheme, choose_scheme
from howgood.validation.study import Study
from howgood.wording import listed, plural, printable, quoted, whole

_MANY_COPIES = 0.1
_USED_SKILL = 0.6
# What `evaluate` advises for these is about columns of predictions, which `validate` lacks.
_ADVICE = {
    "too-good": "Usually some feature gives the answer away. See the leak checks, and ask whether "
    "each feature is known in time.",
    "labels-as-scores": "ROC-AUC and the other score metrics then describe one cut. Use a model "
    "that gives graded probabilities; for a tree, set min_samples_leaf or max_depth.",
}
_PULLED_AWAY = (
    "The folds are too small to show whether the model is worse than chance: holding out a row "
    "shifts its fit away from that row's class. Use fewer, larger folds."
)


@dataclass
class Run:
    """One model's fits."""

    fitter: Fitter
    fits: list[Fit]
    thresholds: list[float | None] | None = None

    @property
    def tested(self) -> list[Outputs]:
        return [fit.test for fit in self.fits]


@dataclass(frozen=True)
class Validated:
    result: ReportRecord | ComparisonRecord
    runs: list[Run]
    assessments: list[Assessment[Any]]


def run_validation(
    study: Study, settings: Settings, options: dict[str, Any], described: dict[str, Any]
) -> Validated:
    fit = not options.get("fitted")
    models = learners(options.get("model", "linear"), study, fitted=not fit)
    notes = notes_on(study.features)
    if len(models) > 1 and "flagged" in options:
        raise InputError("--flagged lists the rows of one model.", fix="Validate one at a time.")
    scheme = choose_scheme(study, options, settings.seed)
    notes += unseen_notes(study.features, scheme.splits, folded=all(m.built_in for m in models))
    fitters = [Fitter(study, m, settings.seed, bool(options.get("progress"))) for m in models]
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        runs = [Run(f, f.run(scheme.splits, "fitting", on_training=True, fit=fit)) for f in fitters]
    notes += [note for run in runs if fit for note in _notes_on(run)]
    said = dict.fromkeys(str(each.message).strip().split("\n")[0][:200] for each in warned)
    notes += [f"Fitting gave a warning: {printable(text)}" for text in list(said)[:3]]

    predictions, about_rows = _held_out(study, runs)
    found = assess(Loaded.locally(predictions), settings)
    # Undefined values are reported with a reason, and refits repeat the warnings noted above.
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        found, adjusted = _adjusted(scheme, predictions, runs, found, fit)
        notes += about_rows + adjusted
        reports = [
            _report(run, each, scheme, described, notes)
            for run, each in zip(runs, found, strict=True)
        ]
        return Validated(comparison_of(found, reports) if found[1:] else reports[0], runs, found)


def _notes_on(run: Run) -> list[str]:
    """How the fits differ from what the user may expect."""
    learner = run.fitter.learner
    name, notes = quoted(learner.name), []
    if learner.frozen:
        notes.append(f"The frozen steps of {name} were not refitted, and may have seen these rows.")
    elif learner.is_fitted:
        notes.append(f"Fresh copies of {name} were fitted. To test it as it is, pass --fitted.")
    if "weight" not in run.fitter.study.rows:
        return notes
    if not all(fit.weighted for fit in run.fits):
        notes.append(
            f"{name} takes no weights as a whole, so they count in the figures but not in fitting."
        )
    elif kinds := {type(part).__name__: 0 for part in weightless_parts(learner.estimator)}:
        notes.append(f"Within {name}, no weights can be passed to {listed([*kinds])}.")
    return notes


def _held_out(study: Study, runs: Sequence[Run]) -> tuple[Predictions, list[str]]:
    setup, notes = study.setup, []
    said = [pooled(run.tested) for run in runs]
    models = [model_for(r.fitter.learner.name, s, setup) for r, s in zip(runs, said, strict=True)]
    at = said[0].rows
    rows, groups = take(study.rows, at), study.groups
    for model, outputs in zip(models, said, strict=True):
        rows |= columns_of(model, outputs, setup)
    if sum(len(outputs.rows) for outputs in runs[0].tested) > len(at):
        notes.append("A row that was held out more than once counts once, with its first fold.")

    copies = study.structure.copies
    extra = len(at) - len(np.unique(copies.record[at]))
    if "group" not in rows and not copies.natural and extra >= _MANY_COPIES * len(at):
        # Copies add no information, so they must not narrow the intervals.
        rows["group"], groups = copies.pattern[at], pa.array(np.arange(study.size))
        notes.append(
            f"Of the held-out rows, {whole(extra)} repeat another, so the intervals take rows with "
            "identical features as one group."
        )
    left_out = setup.left_out | {"no turn in a test fold": setup.rows_used - len(at)}
    setup = replace(setup, models=tuple(models), rows_used=len(at), left_out=left_out)
    return Predictions(setup=setup, rows=rows, groups=groups), notes


def _adjusted(
    scheme: Scheme, held: Predictions, runs: Sequence[Run], found: list[Assessment[Any]], fit: bool
) -> tuple[list[Assessment[Any]], list[str]]:
    """Replace whatever `evaluate` would learn from the held-out rows themselves."""
    study = runs[0].fitter.study
    found, notes = align_scales(study, found, [run.tested for run in runs])
    for i, (run, each) in enumerate(zip(runs, found, strict=True)):
        flagged = from_training.flagged_by(each)
        if not (objective := flagged and flagged.point.objective):
            continue
        if fit:
            model = each.task.model
            run.thresholds = from_training.trained_thresholds(run.fitter, scheme, model, objective)
        if run.thresholds is None:
            notes.append("The cut was chosen on the held-out rows, and cross-fitted there.")
            continue
        found[i] = from_training.with_thresholds(each, held, run.tested, run.thresholds)
        notes.append(
            "The expected figures are those of cuts chosen within the training rows. The "
            "threshold shown is the best for all the held-out scores."
        )
    if not len(scheme.splits[0].train):
        return found, [*notes, "Without training rows, the baselines come from the test rows."]
    baselines = from_training.trained_baselines(study, scheme.splits)
    found = [from_training.with_baselines(study, scheme.splits, each, baselines) for each in found]
    if (baselines.get("r2") or 0.0) < -0.1:
        notes.append(
            "The baselines are fitted on the training rows, whose mean does worse here than "
            "the held-out rows' own. A model can beat them with an R-squared below 0."
        )
    return found, list(dict.fromkeys(notes))


def _values(run: Run, found: Assessment[Any], outputs: Outputs | None, fold: int) -> dict[str, Any]:
    if outputs is None:
        return {}
    task = found.task.decided(found).asking(found.task.shown)
    if run.thresholds and isinstance(task, Binary):
        task = replace(task, point=OperatingPoint("threshold", run.thresholds[fold]))
    measures = task.evaluate(dataset_of(run.fitter.study, task.model, outputs)).measures
    return {name: measure.value for name, measure in measures.items()}


def _means(folds: Sequence[dict[str, float | None]]) -> dict[str, float | None]:
    known = {name: [v for fold in folds if (v := fold[name]) is not None] for name in folds[0]}
    return {name: float(np.mean(values)) if values else None for name, values in known.items()}


def _report(
    run: Run, found: Assessment[Any], scheme: Scheme, options: dict[str, Any], notes: Sequence[str]
) -> ReportRecord:
    folds = [
        Fold(
            number=i + 1,
            train_rows=len(split.train),
            test_rows=len(split.test),
            metrics=_values(run, found, fit.test, i),
            train_metrics=_values(run, found, fit.train, i),
        )
        for i, (split, fit) in enumerate(zip(scheme.splits, run.fits, strict=True))
    ]
    validation = Validation(
        model=run.fitter.learner.name,
        scheme=scheme.description,
        features=tuple(run.fitter.learner.columns or (f.name for f in run.fitter.study.features)),
        train=_means([fold.train_metrics for fold in folds]),
        test=_means([fold.metrics for fold in folds]),
    )
    checks, of_predictions = _checks(run, scheme), run_checks(found)
    for code, advice in _ADVICE.items():
        if (check := of_predictions.get(code)) and check.status == "failed":
            of_predictions[code] = structs.replace(check, message=f"{check.finding} {advice}")
    if of_predictions["reversed-score"].status == "failed" and too_small_to_rank(run.tested):
        of_predictions["reversed-score"] = not_checked(_PULLED_AWAY)
        notes = [*notes, _PULLED_AWAY]
    report = report_on(found, options, checks | of_predictions)
    return structs.replace(
        report, folds=tuple(folds), validation=validation, notes=(*report.notes, *notes)
    )


def _checks(run: Run, scheme: Scheme) -> dict[str, Check]:
    study, held_out = run.fitter.study, pooled(run.tested)
    if len(scheme.splits[0].train):
        trial = Trial(run.fitter, scheme.splits, held_out)
        of_groups, ids = leaks.group_leak(trial)
        checks = {
            "train-test-overlap": leaks.overlap(trial),
            "group-leak": of_groups,
            "time-leak": leaks.time_leak(trial),
            "overfit": _overfit(run),
        }
    else:
        checks, ids = (
            leaks.without_training_rows(),
            {f.name for f, _ in leaks.id_like(study) if f.kind == "text"},
        )
    best = best_single_feature(study, ids, leaks.time_columns(study), run.fitter.seed)
    value = check_value(study, held_out)
    used = value is None or skill(study, check_metric(study, held_out), value) >= _USED_SKILL
    checks["target-leak"] = of_training.target_leak(best, used=used)
    return {code: checks[code] for code in of_training.CODES}


def _overfit(run: Run) -> Check:
    study, held_out = run.fitter.study, pooled(run.tested)
    metric = check_metric(study, held_out)
    trained = [
        v for fit in run.fits if fit.train and (v := check_value(study, fit.train)) is not None
    ]
    overall = measures_of(study, held_out, [metric])[metric]
    ends = overall.bounds(0.95)
    if not trained or overall.value is None or ends is None:
        rows = plural(len(held_out.rows), "held-out row")
        return not_checked(f"The model cannot be scored reliably on {rows} like these.")
    values = float(np.mean(trained)), overall.value
    skills = skill(study, metric, values[0]), skill(study, metric, values[1])
    return of_training.overfit(metric, values, skills, clear=values[0] > ends[1])

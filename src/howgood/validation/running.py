"""From a study and its models to a report: fit, measure the held-out rows, and check."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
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
from howgood.records import Fold, ReportRecord, Result, Validation
from howgood.tasks.binary.task import Binary
from howgood.tasks.binary.thresholds import OperatingPoint
from howgood.validation.features import notes_on, unseen_notes
from howgood.validation.fit import from_training
from howgood.validation.fit.fits import Fitter, Run
from howgood.validation.fit.models import learners
from howgood.validation.fit.outputs import Outputs, columns_of, dataset_of, model_for
from howgood.validation.fit.routing import weightless_parts
from howgood.validation.fit.scales import align_scales, too_small_to_rank
from howgood.validation.fit.widening import for_comparison, widened, with_wider_gains
from howgood.validation.leakage.leaks import training_checks
from howgood.validation.splits.folds import choose_scheme
from howgood.validation.splits.origins import with_other_truths
from howgood.validation.study import Study
from howgood.wording import listed, printable, quoted, whole

_MANY_COPIES = 0.1
# scikit-learn says this when a fit on another thread has just reset the warning filters.
_FROM_OUR_THREADS = "`sklearn.utils.parallel.delayed` should be used with"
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


def run_validation(
    study: Study,
    settings: Settings,
    options: dict[str, Any],
    described: dict[str, Any],
    *,
    keep_fits: bool,
) -> tuple[Result, list[Run], list[Assessment[Any]]]:
    fit = not options.get("fitted")
    models = learners(options.get("model", "linear"), study, fitted=not fit)
    notes = notes_on(study.features)
    if len(models) > 1 and "flagged" in options:
        raise InputError("--flagged lists the rows of one model.", fix="Validate one at a time.")
    scheme = choose_scheme(study, options, settings)
    notes += unseen_notes(study.features, scheme.splits, folded=all(m.built_in for m in models))
    progress = bool(options.get("progress"))
    fitters = [Fitter(study, m, settings.seed, progress, keep_fits) for m in models]
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        fits = [each.run(scheme.splits, "fitting", on_training=True, fit=fit) for each in fitters]
    runs = [Run(fitter, scheme, own) for fitter, own in zip(fitters, fits, strict=True)]
    notes += [note for run in runs if fit for note in _notes_on(run)]
    texts = (str(each.message).strip().split("\n")[0][:200] for each in warned)
    said = dict.fromkeys(text for text in texts if not text.startswith(_FROM_OUR_THREADS))
    notes += [f"Fitting gave a warning: {printable(text)}" for text in list(said)[:3]]

    predictions, about_rows = _held_out(study, runs)
    found = assess(Loaded.locally(predictions), settings)
    # Undefined values are reported with a reason, and refits repeat the warnings noted above.
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        found, adjusted = _adjusted(predictions, runs, found, fit)
        notes += about_rows + adjusted
        reports = [
            _report(run, each, described, notes) for run, each in zip(runs, found, strict=True)
        ]
        if not found[1:]:
            return reports[0], runs, found
        return (
            comparison_of([for_comparison(each, runs[0]) for each in found], reports),
            runs,
            found,
        )


def _notes_on(run: Run) -> list[str]:
    """How the fits differ from what the user may expect."""
    learner = run.fitter.learner
    name, notes = quoted(learner.name), []
    if learner.frozen:
        notes.append(f"The frozen steps of {name} were not refitted, and may have seen these rows.")
    elif learner.is_fitted:
        notes.append(f"Fresh copies of {name} were fitted. To test it as it is, pass --fitted.")
    if "weight" not in run.study.rows:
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
    models = [model_for(run.fitter.learner.name, run.held_out, setup) for run in runs]
    at = runs[0].held_out.rows
    rows, groups = take(study.rows, at), study.groups
    for model, run in zip(models, runs, strict=True):
        rows |= columns_of(model, run.held_out, setup)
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
    held = replace(study.read, setup=setup, rows=rows, groups=groups, unlabelled=None)
    return with_other_truths(held, study, at), notes


def _adjusted(
    held: Predictions, runs: Sequence[Run], found: list[Assessment[Any]], fit: bool
) -> tuple[list[Assessment[Any]], list[str]]:
    """Replace whatever `evaluate` would learn from the held-out rows themselves."""
    study, splits = runs[0].study, runs[0].scheme.splits
    found, notes = align_scales(found, runs)
    for i, (run, each) in enumerate(zip(runs, found, strict=True)):
        flagged = from_training.flagged_by(each)
        if not (objective := flagged and flagged.point.objective):
            continue
        if fit:
            run.thresholds = from_training.trained_thresholds(run, each.task.model, objective)
        if not run.thresholds:
            notes.append("The cut was chosen on the held-out rows, and cross-fitted there.")
            continue
        found[i] = from_training.with_thresholds(each, held, run)
        notes.append(
            "The expected figures are those of cuts chosen within the training rows. The "
            "threshold shown is the best for all the held-out scores."
        )
    found = [widened(each, run, found[-1].data) for each, run in zip(found, runs, strict=True)]
    if not len(splits[0].train):
        return found, [*notes, "Without training rows, the baselines come from the test rows."]
    baselines = from_training.trained_baselines(study, splits, found[0])
    found = [from_training.with_baselines(study, splits, each, baselines) for each in found]
    found = [with_wider_gains(each, run) for each, run in zip(found, runs, strict=True)]
    if "r2" in baselines.measures and (baselines.measures["r2"].value or 0.0) < -0.1:
        notes.append(
            "The baselines are fitted on the training rows, whose mean does worse here than "
            "the held-out rows' own. A model can beat them with an R-squared below 0."
        )
    return found, list(dict.fromkeys(notes))


def _values(run: Run, found: Assessment[Any], outputs: Outputs | None, fold: int) -> dict[str, Any]:
    if outputs is None:
        return {}
    task = found.task.decided(found).alone().asking(found.task.shown)
    if run.thresholds and isinstance(task, Binary):
        task = replace(task, point=OperatingPoint("threshold", run.thresholds[fold]))
    measures = task.evaluate(dataset_of(run.study, task.model, outputs)).measures
    return {name: measure.value for name, measure in measures.items()}


def _means(folds: Sequence[dict[str, float | None]]) -> dict[str, float | None]:
    known = {name: [v for fold in folds if (v := fold[name]) is not None] for name in folds[0]}
    return {name: float(np.mean(values)) if values else None for name, values in known.items()}


def _report(
    run: Run, found: Assessment[Any], options: dict[str, Any], notes: Sequence[str]
) -> ReportRecord:
    folds = [
        Fold(
            number=i + 1,
            train_rows=len(split.train),
            test_rows=len(split.test),
            metrics=_values(run, found, fit.test, i),
            train_metrics=_values(run, found, fit.train, i),
        )
        for i, (split, fit) in enumerate(zip(run.scheme.splits, run.fits, strict=True))
    ]
    validation = Validation(
        model=run.fitter.learner.name,
        scheme=run.scheme.description,
        features=tuple(run.fitter.learner.columns or (f.name for f in run.study.features)),
        train=_means([fold.train_metrics for fold in folds]),
        test=_means([fold.metrics for fold in folds]),
    )
    checks, of_predictions = training_checks(run, found.task.settings), run_checks(found)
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

"""Baselines and thresholds that are fitted on each fold's training rows, as the model was."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from howgood.data.blocks import Array, column_of
from howgood.data.local import LocalDataset
from howgood.data.rows import Model, Predictions
from howgood.engine.assessment import Assessment
from howgood.engine.task import Task
from howgood.stats.estimators import Baseline, of_losses
from howgood.stats.measure import Measure
from howgood.stats.ranking import Ranking
from howgood.tasks.binary.flags import Flagged
from howgood.tasks.binary.metrics import FORMULAS
from howgood.tasks.binary.outcomes import cost_columns, cost_of_rows
from howgood.tasks.binary.summary import TwoClasses
from howgood.tasks.binary.task import Binary
from howgood.tasks.binary.thresholds import Objective, OperatingPoint, best_threshold
from howgood.tasks.classification.metrics import BASE_RATE, MAJORITY
from howgood.validation.fit.fits import Run
from howgood.validation.fit.outputs import Outputs, dataset_of, measures_of, pooled
from howgood.validation.splits.folds import Split, can_teach, even, splits_of
from howgood.validation.study import Study

INNER_FOLDS = 3


def _constant(study: Study, rows: Array, answer: Array) -> Outputs:
    """One answer for all the rows: a quantity, or a share for each class."""
    each = np.repeat([answer], len(rows), axis=0)
    if study.of_classes:
        return Outputs(rows, each.argmax(axis=1), each, probabilities=True)
    return Outputs(rows, each)


def trained_baselines(
    study: Study, splits: Sequence[Split], task: Task[Any]
) -> dict[str, float | None]:
    """What the rules without a model score on the held-out rows, by metric."""
    rules: dict[Baseline, list[str]] = {}
    for metric in task.measured:
        if (of := of_losses(metric.estimator)) and metric.better != "zero":
            rules.setdefault(of.baseline, []).append(metric.name)

    def learned(rule: Baseline, rows: Array) -> Any:
        data = LocalDataset({"truth": study.truth[rows], "weight": study.weight[rows]})
        return rule.learn(data, len(study.labels))

    found: dict[str, float | None] = {}
    for rule, names in rules.items():
        parts = [_constant(study, test, learned(rule, train)) for train, test in splits]
        measures = measures_of(type(task), study, pooled(parts), names)
        found |= {name: measure.value for name, measure in measures.items()}
    if not study.of_classes:
        return found
    # Where the folds disagree on the commonest class, each tends to name the one that its held-out
    # rows lack. That scores below chance, so the stricter figure from the held-out rows stays.
    commonest = {int(learned(BASE_RATE, train).argmax()) for train, _ in splits}
    if len(commonest) == 1:
        held = learned(BASE_RATE, np.unique(np.concatenate([split.test for split in splits])))
        names = [each.name for each in task.measured if each.estimator.against == MAJORITY]
        found |= dict.fromkeys(names, float(held[commonest.pop()]))
    return found


def flagged_by(found: Assessment[Any]) -> Flagged | None:
    return found.summary.flagged if isinstance(found.summary, TwoClasses) else None


def _cost_baseline(study: Study, splits: Sequence[Split], found: Assessment[Any]) -> float:
    """The held-out cost per row of the rule without a model that was cheapest in training."""
    settings = found.task.settings
    if settings.cost_matrix is not None:
        rules = [prices[study.truth] for prices in settings.cost_matrix.T]
    else:
        nobody = cost_of_rows(lambda _: np.zeros(study.size, bool), settings)(study.rows)
        everybody = cost_of_rows(lambda _: np.ones(study.size, bool), settings)(study.rows)
        share = flagged.point.affordable if (flagged := flagged_by(found)) else 1.0
        rules = [nobody, nobody + share * (everybody - nobody)]
    parts = []
    for train, test in splits:
        cheapest = np.argmin([costs[train] @ study.weight[train] for costs in rules])
        parts.append(Outputs(test, rules[cheapest][test]))
    costs = pooled(parts)
    return float(np.average(costs.prediction, weights=study.weight[costs.rows]))


def with_baselines(
    study: Study, splits: Sequence[Split], found: Assessment[Any], values: dict[str, float | None]
) -> Assessment[Any]:
    values = dict(values)
    if "cost" in found.measures and found.measures["cost"].available:
        values["cost"] = _cost_baseline(study, splits, found)

    def trained(measures: Mapping[str, Measure]) -> dict[str, Measure]:
        return {
            name: each._replace(baseline=Measure(values[name]))
            if name in values and each.baseline and each.baseline.value is not None
            else each
            for name, each in measures.items()
        }

    return replace(found, measures=trained(found.measures), expected=trained(found.expected))


def trained_thresholds(run: Run, model: Model, objective: Objective) -> list[float | None]:
    """Each fold's threshold, chosen on scores held out within its training rows; or else none.

    A flexible model's scores for its own training rows are far too good to choose one on.
    """
    study, fitter, scheme = run.study, run.fitter, run.scheme
    inner = []
    for train, _ in scheme.splits:
        structure = study.structure.take(train)
        parts = even(INNER_FOLDS + (structure.time is not None))
        within = splits_of(structure, parts, fitter.seed, scheme.gap)
        made = [Split(train[a], train[b]) for a, b in within]
        inner.append([split for split in made if can_teach(study, split)])
        held = [study.truth[split.test] for split in inner[-1]]
        if not held or not np.ptp(np.concatenate(held)):
            return []
    fits = iter(fitter.run([split for each in inner for split in each], "choosing the cut"))
    costs, thresholds = cost_columns(objective.settings), []
    for splits in inner:
        data = dataset_of(study, model, pooled([next(fits).test for _ in splits]))
        ranking = Ranking(data, model.score or "", column_of("truth"), costs)
        thresholds.append(best_threshold(ranking, objective).threshold)
    return thresholds


def with_thresholds(found: Assessment[Any], held: Predictions, run: Run) -> Assessment[Any]:
    """Let the expected figures be those of each fold's own threshold on its held-out rows."""
    parts = [
        Outputs(outputs.rows, outputs.scores[:, 1] >= (np.nan if threshold is None else threshold))
        for outputs, threshold in zip(run.tested, run.thresholds, strict=True)
        if outputs.scores is not None
    ]
    model = Model(name=found.task.model.name, prediction="flagged in its fold")
    rows = LocalDataset(held.rows | {"flagged in its fold": pooled(parts).prediction}, held.groups)
    flagged = found.summary.flagged
    given = OperatingPoint("given", limit=flagged.point.limit)
    task = Binary(setup=held.setup, model=model, settings=found.task.settings, point=given)
    own = task.asking(name for name in found.measures if name in FORMULAS).evaluate(rows)
    counts = own.summary.table()[0].counts
    # Paired tests go by the flags of the threshold that is shown.
    expected = {
        name: own.measures[name]
        ._replace(influence=shown.influence, test=shown.test)
        .by("cut from training rows")
        for name, shown in found.summary.measures_at(counts).items()
    }
    summary = replace(found.summary, flagged=flagged._replace(held_out=counts))
    return replace(found, summary=summary, expected=expected)

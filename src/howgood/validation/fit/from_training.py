"""Baselines and thresholds that are fitted on each fold's training rows, as the model was."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from howgood.data.blocks import Array, Block, Column, column_of
from howgood.data.dataset import Dataset
from howgood.data.local import LocalDataset
from howgood.data.rows import Model, Predictions
from howgood.engine.assessment import Assessment
from howgood.engine.settings import Settings
from howgood.stats.estimators import of_losses
from howgood.stats.gains import paired_by_rows
from howgood.stats.losses import Baseline
from howgood.stats.measure import Measure, point
from howgood.stats.moments import mean_of
from howgood.stats.ranking import Ranking
from howgood.tasks.binary.flags import Flagged
from howgood.tasks.binary.outcomes import cost_at_random, cost_columns
from howgood.tasks.binary.summary import TwoClasses
from howgood.tasks.binary.task import Binary
from howgood.tasks.binary.thresholds import Objective, OperatingPoint, best_threshold
from howgood.tasks.classification.metrics import BASE_RATE, MAJORITY
from howgood.validation.fit.fits import Run
from howgood.validation.fit.outputs import Outputs, columns_of, dataset_of, model_for, pooled
from howgood.validation.splits.folds import Split, can_teach, even, splits_of
from howgood.validation.study import Study

INNER_FOLDS = 3
_COST = "cost of the rule"


def _constant(study: Study, rows: Array, answer: Array) -> Outputs:
    """One answer for all the rows: a quantity, or a share for each class."""
    each = np.repeat([answer], len(rows), axis=0)
    if study.of_classes:
        return Outputs(rows, each.argmax(axis=1), each, probabilities=True)
    return Outputs(rows, each)


class Trained(NamedTuple):
    """What the rules without a model score on the held-out rows, by metric."""

    measures: dict[str, Measure]
    columns: Block
    """Of the held-out rows, for the measures' influences to read."""


def trained_baselines(study: Study, splits: Sequence[Split], found: Assessment[Any]) -> Trained:
    task, rules = found.task, dict[Baseline, list[str]]()
    for metric in task.measured:
        if (of := of_losses(metric.estimator)) and metric.direction:
            rules.setdefault(of.baseline, []).append(metric.name)

    def learned(rule: Baseline, rows: Array) -> Any:
        data = LocalDataset({"truth": study.truth[rows], "weight": study.weight[rows]})
        return rule.learn(data, len(study.labels))

    trained = Trained({}, {})
    for rule, names in rules.items():
        outputs = pooled([_constant(study, test, learned(rule, train)) for train, test in splits])
        model = model_for(f"\0{rule.against}", outputs, study.setup)
        trained.columns.update(columns_of(model, outputs, study.setup))
        posed = type(task)(setup=study.setup, model=model, settings=Settings()).asking(names)
        trained.measures.update(posed.evaluate(_with(found.data, trained.columns)).measures)
    if not study.of_classes:
        return trained
    # Where the folds disagree on the commonest class, each tends to name the one that its held-out
    # rows lack. That scores below chance, so the stricter figure from the held-out rows stays.
    commonest = {int(learned(BASE_RATE, train).argmax()) for train, _ in splits}
    if len(commonest) == 1:
        (answer,) = commonest
        right = _of_mean(found.data, lambda block: (block["truth"] == answer) * 1.0)
        names = [each.name for each in task.measured if each.estimator.against == MAJORITY]
        trained.measures.update(dict.fromkeys(names, right))
    return trained


def _with(data: Dataset, columns: Block) -> LocalDataset:
    assert isinstance(data, LocalDataset)
    return LocalDataset(data.rows | columns, data.groups)


def _of_mean(data: Dataset, values: Column) -> Measure:
    mean = mean_of(data, values)
    return point(mean.value)._replace(influence=mean)


def flagged_by(found: Assessment[Any]) -> Flagged | None:
    return found.summary.flagged if isinstance(found.summary, TwoClasses) else None


def _cost_baseline(study: Study, splits: Sequence[Split], found: Assessment[Any]) -> Array:
    """Each held-out row's cost under the rule without a model that was cheapest in training."""
    settings = found.task.settings
    if settings.cost_matrix is not None:
        rules = [prices[study.truth] for prices in settings.cost_matrix.T]
    else:
        share = flagged.point.affordable if (flagged := flagged_by(found)) else 1.0
        rules = [cost_at_random(each, settings)(study.rows) for each in (0.0, share)]
    parts = []
    for train, test in splits:
        cheapest = np.argmin([costs[train] @ study.weight[train] for costs in rules])
        parts.append(Outputs(test, rules[cheapest][test]))
    return pooled(parts).prediction


def with_baselines(
    study: Study, splits: Sequence[Split], found: Assessment[Any], trained: Trained
) -> Assessment[Any]:
    rules, data = dict(trained.measures), _with(found.data, trained.columns)
    if "cost" in found.measures and found.measures["cost"].available:
        data = _with(data, {_COST: _cost_baseline(study, splits, found)})
        rules["cost"] = _of_mean(data, column_of(_COST))

    def against(name: str, measure: Measure) -> Measure:
        if found.rule and name in found.rule.measures:
            return measure
        if name not in rules or not measure.baseline or (mark := measure.baseline.value) is None:
            return measure
        # Training often picks the very rule that these rows do, whose own interval then stays.
        same = (value := rules[name].value) is not None and math.isclose(mark, value, rel_tol=1e-12)
        return measure if same else paired_by_rows(measure, rules[name], data)

    measures, expected = (
        {name: against(name, measure) for name, measure in each.items()}
        for each in (found.measures, found.expected)
    )
    return replace(found, measures=measures, expected=expected)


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
    rows = _with(found.data, {"flagged in its fold": pooled(parts).prediction})
    flagged = found.summary.flagged
    given = OperatingPoint("given", limit=flagged.point.limit)
    task = Binary(setup=held.setup, model=model, settings=found.task.settings, point=given)
    own = task.asking(found.summary.of_counts).evaluate(rows)
    counts = own.summary.table()[0].counts
    # Paired tests go by the flags of the threshold that is shown.
    expected = {
        name: own.measures[name]
        ._replace(influence=shown.influence, test=shown.test)
        .by("cut from training rows")
        for name, shown in found.summary.measures_at(counts).items()
    }
    summary = replace(found.summary, flagged=flagged._replace(held_out=counts))
    return replace(found, summary=summary, expected=found.against_rule(expected))

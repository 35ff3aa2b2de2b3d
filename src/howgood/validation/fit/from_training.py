"""Baselines and cuts that are fitted on each fold's training rows, as the model was."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from howgood.analysis.binary import rank
from howgood.analysis.cuts import OperatingPoint
from howgood.analysis.figures import Figures, Job
from howgood.analysis.measuring import measure
from howgood.analysis.objectives import best_threshold
from howgood.analysis.outcomes import cost_of_rows
from howgood.data.blocks import Array
from howgood.data.local import LocalDataset
from howgood.data.rows import Model
from howgood.validation.fit.fits import Fitter
from howgood.validation.fit.outputs import Outputs, dataset_of, figures_of, pooled
from howgood.validation.splits.folds import Scheme, Split, can_teach, even, part_of, splits_of
from howgood.validation.study import Study

INNER_FOLDS = 3
_OF_MEAN = ("mse", "rmse", "r2")
_OF_MEDIAN = ("mae", "mape", "median_absolute_error")


def _constant(study: Study, splits: Sequence[Split], answers: Sequence[Array]) -> Outputs:
    """Each fold's answer for all its held-out rows: a quantity, or a share for each class."""
    parts = []
    for split, answer in zip(splits, answers, strict=True):
        each = np.repeat([answer], len(split.test), axis=0)
        parts.append(
            Outputs(split.test, each.argmax(axis=1), each, True)
            if study.of_classes
            else Outputs(split.test, each)
        )
    return pooled(parts)


def _median(values: Array, weights: Array) -> Array:
    halves = [
        sign * np.quantile(sign * values, 0.5, weights=weights, method="inverted_cdf")
        for sign in (1, -1)
    ]
    return np.asarray(sum(halves) / 2)


def _shares(study: Study, rows: Array) -> Array:
    totals = np.bincount(study.truth[rows], study.weight[rows], len(study.labels))
    found: Array = totals / totals.sum()
    return found


def trained_baselines(study: Study, splits: Sequence[Split]) -> dict[str, float | None]:
    """What the rules without a model score on the held-out rows, by metric."""

    def scored(answers: Sequence[Array], metrics: Sequence[str]) -> dict[str, float | None]:
        found = figures_of(study, _constant(study, splits, answers), metrics)
        return {name: found.measures[name].value for name in metrics}

    if not study.of_classes:
        taught = [(study.truth[split.train], study.weight[split.train]) for split in splits]
        means = [np.asarray(np.average(truth, weights=weight)) for truth, weight in taught]
        return scored(means, _OF_MEAN) | scored([_median(*each) for each in taught], _OF_MEDIAN)
    shares = [_shares(study, split.train) for split in splits]
    found = scored(shares, ["log_loss", "brier"])
    # Where the folds disagree on the commonest class, each tends to name the one that its held-out
    # rows lack. That scores below chance, so the stricter figure from the held-out rows stays.
    commonest = {int(each.argmax()) for each in shares}
    if len(commonest) == 1:
        held = _shares(study, np.unique(np.concatenate([split.test for split in splits])))
        found["accuracy"] = float(held[commonest.pop()])
    return found


def _cost_baseline(study: Study, splits: Sequence[Split], figures: Figures) -> float:
    """The held-out cost per row of the rule without a model that was cheapest in training."""
    settings, classes = figures.job.settings, study.setup.classes
    if settings.cost_matrix is not None:
        matrix = settings.cost_matrix
        rules = [np.array([matrix[t, guess] for t in classes])[study.truth] for guess in classes]
    else:
        nobody = cost_of_rows(lambda _: np.zeros(study.size, bool), settings)(study.rows)
        everybody = cost_of_rows(lambda _: np.ones(study.size, bool), settings)(study.rows)
        share = figures.cut.affordable if figures.cut else 1.0
        rules = [nobody, nobody + share * (everybody - nobody)]
    parts = []
    for train, test in splits:
        cheapest = np.argmin([costs[train] @ study.weight[train] for costs in rules])
        parts.append(Outputs(test, rules[cheapest][test]))
    costs = pooled(parts)
    return float(np.average(costs.prediction, weights=study.weight[costs.rows]))


def use_baselines(
    study: Study, splits: Sequence[Split], figures: Figures, baselines: dict[str, float | None]
) -> None:
    baselines = dict(baselines)
    if "cost" in figures.measures and figures.measures["cost"].baseline is not None:
        baselines["cost"] = _cost_baseline(study, splits, figures)
    if "accuracy" in baselines:
        # Micro averages are accuracy under other names.
        same = [name for name in figures.measures if name.endswith("_micro")]
        baselines |= dict.fromkeys(same, baselines["accuracy"])
    for measures in (figures.measures, figures.expected or {}):
        for name in measures.keys() & baselines.keys():
            if measures[name].baseline is not None:
                measures[name] = replace(measures[name], baseline=baselines[name])


def trained_thresholds(
    fitter: Fitter, scheme: Scheme, figures: Figures
) -> list[float | None] | None:
    """Each fold's cut, chosen on scores held out within its training rows; None if there are none.

    A flexible model's scores for its own training rows are far too good to choose a cut on.
    """
    study, job = fitter.study, figures.job
    assert figures.cut is not None
    assert figures.cut.objective is not None
    inner = []
    for train, _ in scheme.splits:
        deck = part_of(study.deck, train)
        parts = even(INNER_FOLDS + (deck.time is not None))
        made = [
            Split(train[a], train[b]) for a, b in splits_of(deck, parts, fitter.seed, scheme.gap)
        ]
        inner.append([split for split in made if can_teach(study, split)])
        held = [study.truth[split.test] for split in inner[-1]]
        if not held or not np.ptp(np.concatenate(held)):
            return None
    fits = iter(fitter.run([split for each in inner for split in each], "choosing the cut"))
    thresholds = []
    for splits in inner:
        data = dataset_of(study, job.model, pooled([next(fits).test for _ in splits]))
        thresholds.append(best_threshold(rank(data, job), figures.cut.objective).threshold)
    return thresholds


def use_thresholds(
    figures: Figures, tested: Sequence[Outputs], cuts: Sequence[float | None]
) -> None:
    """Let the expected figures be those of each fold's own cut on its held-out rows."""
    job, data = figures.job, figures.data
    assert isinstance(data, LocalDataset)
    assert figures.cut is not None
    parts = []
    for outputs, cut in zip(tested, cuts, strict=True):
        assert outputs.scores is not None
        flags = outputs.scores[:, 1] >= (np.nan if cut is None else cut)
        parts.append(Outputs(outputs.rows, flags))
    model = Model(name=job.model.name, prediction="flagged in its fold")
    rows = LocalDataset(data.rows | {"flagged in its fold": pooled(parts).prediction}, data.groups)
    names = tuple(metric.name for metric in job.needing("labels"))
    cut_as_given = OperatingPoint("given", limit=figures.cut.limit)
    setup = replace(job.setup, models=(model,))
    found = measure(rows, Job(setup, model, job.settings, names, cut=cut_as_given))
    figures.expected_counts = found.counts
    figures.expected = {
        name: replace(each, method=each.method and f"cut from training rows; {each.method}")
        for name, each in found.measures.items()
    }

"""Keep the differences between folds' score scales out of the ranking metrics."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from howgood.data.blocks import Array
from howgood.data.local import LocalDataset
from howgood.engine.assessment import Assessment
from howgood.engine.settings import Settings
from howgood.records import WITHIN_FOLDS
from howgood.tasks.classification.area_intervals import OfRanks
from howgood.validation.features import codes_of
from howgood.validation.fit.fits import Run
from howgood.validation.fit.outputs import Outputs, check_measure, columns_of, model_for, pooled
from howgood.wording import number, quoted

TOLERANCE = 0.02
"""How far the pooled ROC-AUC may be from that within the folds."""
_LEAST_ROWS = 10


def _percentiles(scores: Array, weights: Array) -> Array:
    codes = codes_of(scores)
    weight = np.bincount(codes, weights)
    found: Array = ((np.cumsum(weight) - weight / 2) / weight.sum())[codes].round(12)
    return found


def too_small_to_rank(tested: Sequence[Outputs]) -> bool:
    """Whether there are several folds, and they mostly have too few rows to rank among."""
    return len(tested) > 1 and bool(np.median([len(each.rows) for each in tested]) < _LEAST_ROWS)


def _within_folds(run: Run) -> tuple[float, float] | None:
    """The pooled ROC-AUC, and its mean over the folds that have one, weighted by their rows."""
    study, tested = run.study, run.tested
    if len(tested) < 2 or run.held_out.scores is None or too_small_to_rank(tested):
        return None
    areas = [(check_measure(study, each).value, len(each.rows)) for each in tested]
    known = [(area, rows) for area, rows in areas if area is not None]
    whole = check_measure(study, run.held_out).value
    if whole is None or not known:
        return None
    values, sizes = zip(*known, strict=True)
    return whole, float(np.average(values, weights=sizes))


def align_scales(
    models: list[Assessment[Any]], runs: Sequence[Run]
) -> tuple[list[Assessment[Any]], list[str]]:
    """Where pooling distorts any model's ROC-AUC, rank every model's rows within their folds.

    A model with no skill but a different base rate in each fold can otherwise score far from 0.5.
    """
    areas = [_within_folds(run) for run in runs]
    off = [(m, a) for m, a in zip(models, areas, strict=True) if a and abs(a[0] - a[1]) > TOLERANCE]
    if not off:
        return models, []
    study, data, aligned = runs[0].study, models[-1].data, []
    for each, run in zip(models, runs, strict=True):
        ranked = [
            replace(fold, scores=np.apply_along_axis(_percentiles, 0, scores, weights))
            for fold in run.tested
            if (scores := fold.scores) is not None and (weights := study.weight[fold.rows]).any()
        ]
        if ranked and isinstance(data, LocalDataset):
            task, outputs = each.task, replace(pooled(ranked), probabilities=False)
            model = model_for(f"{task.model.name}, ranked within folds", outputs, task.setup)
            names = [m.name for m in task.measured if isinstance(m.estimator, OfRanks)]
            rows = LocalDataset(data.rows | columns_of(model, outputs, task.setup), data.groups)
            found = replace(task, model=model, settings=Settings()).asking(names).evaluate(rows)
            within = {name: found.measures[name].by(WITHIN_FOLDS) for name in names}
            data, each = found.data, replace(each, measures={**each.measures, **within})
        aligned.append(each)
    # Paired tests read every model's working columns from the last one's rows.
    aligned[-1] = replace(aligned[-1], data=data)
    worst, (whole, in_folds) = off[0]
    return aligned, [
        f"Pooling scores mixes their scales: for {quoted(worst.task.model.name)}, "
        f"ROC-AUC is {number(whole, 2)} pooled and {number(in_folds, 2)} within folds. "
        "Ranking metrics therefore use ranks within folds. Curves, cuts and segments use the "
        "scores."
    ]

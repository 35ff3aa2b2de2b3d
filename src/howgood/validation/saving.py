"""Held-out predictions as a table that `evaluate` and `compare` can read."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from howgood.data.blocks import Array, take
from howgood.engine.worst_rows import row_names
from howgood.validation.fit.outputs import Outputs, pooled
from howgood.validation.running import Run
from howgood.validation.study import Study


def _answers(study: Study, values: Array) -> list[Any]:
    found: list[Any] = (
        np.array(study.setup.classes, object)[values] if study.of_classes else values
    ).tolist()
    return found


def predictions_table(
    study: Study, runs: Sequence[Run], spelled: Callable[[str], str]
) -> dict[str, list[Any]]:
    """`spelled` is how the file will spell a class, which the names of its scores must match."""
    numbered = [
        Outputs(each.rows, np.full(len(each.rows), i)) for i, each in enumerate(runs[0].tested, 1)
    ]
    folds = pooled(numbered)
    rows = take(study.rows, folds.rows)
    columns: dict[str, list[Any]] = {"row": (rows["row"] + 1).tolist()}
    if "id" in rows:
        columns["id"] = row_names(rows)
    if "group" in rows:
        columns["group"] = study.group_names.take(folds.rows).to_pylist()
    if "weight" in rows:
        columns["weight"] = (rows["weight"] * study.setup.weight_unit).tolist()
    columns["fold"] = folds.prediction.tolist()
    columns["truth"] = _answers(study, study.truth[folds.rows])
    for run in runs:
        said = pooled(run.tested)
        whose = f"{run.fitter.learner.name} " * (len(runs) > 1)
        if said.decides_for_itself:
            columns[f"{whose}prediction"] = _answers(study, said.prediction)
        if said.scores is not None and study.setup.target.has_positive:
            columns[f"{whose}score"] = said.scores[:, 1].tolist()
        elif said.scores is not None:
            for label, scores in zip(study.setup.classes, said.scores.T, strict=True):
                columns[f"{whose}score_{spelled(label)}"] = scores.tolist()
    return columns

"""Held-out predictions as a table that `evaluate` and `compare` can read."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from howgood.data.blocks import Array, take
from howgood.engine.worst_rows import row_names
from howgood.validation.fit.fits import Run
from howgood.validation.fit.outputs import Outputs, pooled


def predictions_table(runs: Sequence[Run], spelled: Callable[[str], str]) -> dict[str, list[Any]]:
    """`spelled` is how the file will spell a class, which the names of its scores must match."""
    study, tested = runs[0].study, runs[0].tested
    classes = np.array(study.setup.classes, object)

    def answers(values: Array) -> Any:
        return (classes[values] if study.of_classes else values).tolist()

    folds = pooled([Outputs(t.rows, np.full(len(t.rows), i)) for i, t in enumerate(tested, 1)])
    rows = take(study.rows, folds.rows)
    columns: dict[str, list[Any]] = {"row": (rows["row"] + 1).tolist()}
    if "id" in rows:
        columns["id"] = row_names(rows)
    if "group" in rows:
        columns["group"] = study.group_names.take(folds.rows).to_pylist()
    if "weight" in rows:
        columns["weight"] = (rows["weight"] * study.setup.weight_unit).tolist()
    columns["fold"] = folds.prediction.tolist()
    columns["truth"] = answers(study.truth[folds.rows])
    for run in runs:
        said = run.held_out
        whose = f"{run.fitter.learner.name} " * (len(runs) > 1)
        if said.decides_for_itself:
            columns[f"{whose}prediction"] = answers(said.prediction)
        if said.scores is not None and study.setup.target.has_positive:
            columns[f"{whose}score"] = said.scores[:, 1].tolist()
        elif said.scores is not None:
            for label, scores in zip(classes, said.scores.T, strict=True):
                columns[f"{whose}score_{spelled(label)}"] = scores.tolist()
    return columns

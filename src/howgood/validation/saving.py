"""The tables that `validate` writes. `evaluate` and `compare` can read its predictions."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from howgood.data.blocks import Array, take
from howgood.engine.worst_rows import row_names
from howgood.errors import InputError
from howgood.validation.fit.fits import Run
from howgood.validation.fit.outputs import Outputs, pooled
from howgood.validation.study import Study
from howgood.wording import plural

_FEW_GAPS = 0.01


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


def refuse_list_of_history(study: Study) -> None:
    """A few scattered rows without a truth are gaps. More, or a run at one end, are new rows."""
    setup, at = study.setup, np.asarray(study.read.rows["row"])
    lacking = setup.left_out.get("no truth", 0)
    in_one_run = int(at[-1] - at[0]) + 1 == len(at) and lacking > 1
    if lacking and (lacking >= _FEW_GAPS * setup.rows_read or in_one_run):
        raise InputError(
            f"--flagged would list only rows whose outcome is known, and none of the "
            f"{plural(lacking, 'row')} without a truth.",
            fix="To list those, use `howgood apply FILE --train FILE`; the same file can be both. "
            "To list the known rows after all, remove the others.",
        )

"""The rows on which two models differ most."""

from typing import Any

import numpy as np

from howgood.data.blocks import Array, Block
from howgood.data.dataset import Dataset
from howgood.engine.task import Evaluation
from howgood.engine.worst_rows import foremost_rows
from howgood.records import Disagreement


def disagreements(
    first: Evaluation[Any], second: Evaluation[Any], data: Dataset
) -> tuple[Disagreement, ...]:
    """`data` serves them both."""
    ours, theirs = (each.task.comparable_output() for each in (first, second))
    if ours is None or theirs is None:
        return ()
    outputs = {first.task.model.name: ours, second.task.model.name: theirs}
    classes, in_units = first.task.setup.classes, first.task.setup.target.in_units

    def distance(block: Block) -> Array:
        found: Array = np.abs(ours(block) - theirs(block))
        return found

    def describe(rows: Block, ids: list[str]) -> list[Disagreement]:
        given = {name: column(rows).tolist() for name, column in outputs.items()}
        return [
            Disagreement(
                id=ids[i],
                truth="" if in_units else classes[truth] if classes else truth,
                outputs={name: values[i] for name, values in given.items()},
            )
            for i, truth in enumerate(rows["truth"].tolist())
        ]

    return foremost_rows(data, first.task, distance, describe)

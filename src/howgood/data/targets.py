"""What a truth column holds. Readers go by these attributes, and never by the task's name."""

from dataclasses import dataclass

import numpy as np

from howgood.errors import InputError, suggest
from howgood.records import TaskName
from howgood.wording import quoted


@dataclass(frozen=True)
class Target:
    task: TaskName
    dtype: type[np.generic]
    """Of the truth and the predictions in a block."""
    has_classes: bool = False
    has_positive: bool = False
    """There are two classes, and one of them is the positive one."""


TWO_CLASSES = Target("binary", np.bool_, has_classes=True, has_positive=True)
MANY_CLASSES = Target("multiclass", np.int32, has_classes=True)
AMOUNTS = Target("regression", np.float64)


def target_for(task: str | Target | None) -> Target | None:
    """The target that --task names. None leaves it to be inferred."""
    if task is None or isinstance(task, Target):
        return task
    known: dict[str, Target] = {each.task: each for each in (TWO_CLASSES, MANY_CLASSES, AMOUNTS)}
    if not isinstance(task, str) or task not in known:
        raise InputError(
            f"There is no task {quoted(str(task))}.",
            fix=f"{suggest(str(task), known)}The tasks are {', '.join(known)}.",
        )
    return known[task]

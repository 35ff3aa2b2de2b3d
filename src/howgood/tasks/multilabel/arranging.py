"""Cut each tag's scores, once for all the rows."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from howgood.data.blocks import Array, Block, length
from howgood.data.local import Loaded
from howgood.data.ragged import Ragged
from howgood.data.rows import Model
from howgood.engine.settings import Settings
from howgood.errors import InputError
from howgood.stats.moments import extremes
from howgood.tasks.classification.logits import sigmoid
from howgood.wording import quoted

DEFAULT_THRESHOLD = 0.5


def with_cut(loaded: Loaded, settings: Settings) -> Loaded:
    """The setup's `arranged` has each model's threshold, where one gave its tags."""
    setup, rows = loaded.setup, loaded.rows
    _refuse_misfits(loaded, settings)
    models, thresholds = [], {}
    for place, model in enumerate(setup.models):
        threshold = settings.threshold if model.class_scores else None
        bounded = settings.logits or (model.probabilities and settings.logits is None)
        if threshold is None and model.class_scores and bounded and not model.prediction:
            threshold = DEFAULT_THRESHOLD
        if threshold is not None:
            model = replace(model, prediction=f"tags at the cut {place}")
            rows = rows.derive(_cut(model, threshold, bool(settings.logits)))
            thresholds[model.name] = threshold
        models.append(model)
    return replace(
        loaded, rows=rows, setup=replace(setup, models=tuple(models), arranged=thresholds)
    )


def _cut(model: Model, threshold: float, logits: bool) -> Callable[[Block], Block]:
    def flags(block: Block, key: str) -> Array:
        if not key:
            return np.zeros(0, bool)
        # Only the cut needs the sigmoid: it would tie large logits, and changes no order.
        return np.asarray((sigmoid(block[key]) if logits else block[key]) >= threshold)

    def tags(block: Block) -> Block:
        each = (flags(block, key) for key in model.class_scores)
        return {model.prediction or "": Ragged.of_columns(each, length(block))}

    return tags


def _refuse_misfits(loaded: Loaded, settings: Settings) -> None:
    setup = loaded.setup
    for name in settings.given(("threshold", "logits")):
        if not any(model.class_scores for model in setup.models):
            raise InputError(
                f"--{name} needs scores, but there are only predicted tags.",
                fix="Name a score for each tag with --score, or leave it out.",
            )
    if settings.logits and settings.threshold is not None and not 0 <= settings.threshold <= 1:
        raise InputError(
            "With --logits the threshold is a probability, so it lies from 0 to 1.",
            fix="Give one such as 0.3, or leave out --logits to cut the scores as they stand.",
        )
    is_open = setup.target.provisional and len(setup.classes) > 1
    if is_open and extremes(loaded.rows, lambda block: block["truth"].sizes) == (1, 1):
        name = quoted(setup.source.columns.get("truth", "truth"))
        raise InputError(
            f"Every row of {name} has exactly one tag, so these could be classes or tags.",
            fix="For tags, pass --task multilabel. For classes, give the truth as one column "
            "with each row's class.",
        )

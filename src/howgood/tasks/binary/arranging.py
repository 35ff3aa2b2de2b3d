"""What two options do to the rows before anything is measured."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from howgood.data.blocks import Array, Block, times
from howgood.data.local import Loaded
from howgood.data.rows import Model
from howgood.errors import InputError
from howgood.stats.cells import tally_cells
from howgood.wording import percent


def lowest_first(loaded: Loaded) -> Loaded:
    """Negate the scores, so that all that follows can flag the highest."""
    setup = loaded.setup
    keys = [each.score for each in (*setup.models, setup.baseline) if each and each.score]
    if not any(model.score for model in setup.models):
        raise InputError(
            "--lower-is-positive needs scores, but there are only predicted labels.",
            fix="Name a column of scores with --score.",
        )

    def negated(block: Block) -> Block:
        return {key: 0.0 - block[key] for key in keys if key in block}

    def turned(model: Model) -> Model:
        return replace(model, lower_is_positive=True, probabilities=False) if model.score else model

    models, baseline = tuple(map(turned, setup.models)), setup.baseline and turned(setup.baseline)
    return replace(
        loaded,
        setup=replace(setup, models=models, baseline=baseline),
        rows=loaded.rows.derive(negated),
        unlabelled=loaded.unlabelled and loaded.unlabelled.derive(negated),
    )


def class_weights(totals: Array, prevalence: float) -> Array:
    """What brings the negatives and the positives to that rate, and leaves their sum as it is."""
    if not totals.all():
        raise InputError(
            "--prevalence needs both classes in the truth, but there is only one.",
            fix="Leave it out.",
        )
    factors: Array = np.array([1 - prevalence, prevalence]) * (totals.sum() / totals)
    return factors


def at_prevalence(loaded: Loaded, prevalence: float) -> Loaded:
    totals = tally_cells(loaded.rows, lambda block: block["truth"].view(np.uint8), 2).weight
    factors, source = class_weights(totals, prevalence), loaded.setup.source

    def reweighted(block: Block) -> Block:
        truth = block["truth"]
        weight = times(factors.take(truth.view(np.uint8)), block.get("weight"))
        return {"weight": weight, "stratum": truth}

    source = structs.replace(source, notes=(*source.notes, _note(totals, prevalence)))
    return replace(
        loaded.changed(lambda rows: rows.derive(reweighted)),
        setup=replace(loaded.setup, source=source),
    )


def _note(totals: Array, prevalence: float) -> str:
    seen, wanted = percent(float(totals[1] / totals.sum())), percent(prevalence, 6, trim=True)
    said = f"The rows are reweighted so that {wanted} are positive"
    # `validate` has done that already, and fitted its models to it.
    if np.isclose(totals[1], prevalence * totals.sum()):
        return f"{said}."
    return f"{said}, not {seen}; the scores are as given."

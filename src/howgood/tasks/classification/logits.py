"""Logits become probabilities, with log odds beside them that rounding does not tie."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce

import numpy as np
from msgspec import structs

from howgood.data.blocks import Array, Block, row_count, total
from howgood.data.local import Loaded
from howgood.data.rows import Model, Setup
from howgood.engine.settings import Settings
from howgood.errors import InputError
from howgood.wording import listed, plural, quoted

MAY_BE_LOGITS = (
    "the scores may be logits, which rank rows only after a softmax: pass --logits if they are, "
    "or --no-logits to rank them as they stand"
)
_ODDS = "log odds of "
_Step = Callable[[Block], Block]


@np.errstate(over="ignore")
def sigmoid(log_odds: Array) -> Array:
    found: Array = 1 / (1 + np.exp(-log_odds))
    return found


@np.errstate(invalid="ignore", over="ignore")
def difference(first: Array, second: Array) -> Array:
    """Two infinite scores of one sign are a tie."""
    return np.where(first == second, 0.0, first - second)


@np.errstate(invalid="ignore", divide="ignore")
def softmax_log_odds(logits: Sequence[Array]) -> list[Array]:
    """Each class's logit less the logarithm of the others' summed exponentials.

    Its sigmoid is the softmax. The other classes are summed from their own highest logit, since
    the whole sum less a dominant class's share would be 0.
    """
    if len(logits) == 2:
        return [difference(*logits), difference(*logits[::-1])]
    top = second = np.full(len(logits[0]), -np.inf)
    for each in logits:
        top, second = np.maximum(top, each), np.maximum(second, np.minimum(top, each))
    whole = reduce(np.add, (np.exp(difference(each, top)) for each in logits))
    rest = reduce(np.add, (np.exp(difference(np.minimum(x, second), second)) for x in logits)) - 1
    of_top = difference(top, second) - np.log(rest)
    below = (difference(each, top) for each in logits)
    return [np.where(each == 0, of_top, each - np.log(whole - np.exp(each))) for each in below]


def with_scores_settled(loaded: Loaded, settings: Settings) -> Loaded:
    """Apply --logits or --no-logits, or what holds without either."""
    setup = loaded.setup
    if settings.logits:
        _refuse_misuse(setup, settings)
    settled = [_settled(model, settings.logits) for model in setup.models]
    models, steps = tuple(model for model, _ in settled), [step for _, step in settled if step]
    if not steps:
        return replace(loaded, setup=replace(setup, models=models))

    def changed(block: Block) -> Block:
        return {key: values for step in steps for key, values in step(block).items()}

    loaded = replace(
        loaded,
        setup=replace(setup, models=models),
        rows=loaded.rows.derive(changed),
        unlabelled=loaded.unlabelled and loaded.unlabelled.derive(changed),
    )
    source = structs.replace(setup.source, notes=(*setup.source.notes, *_notes(loaded, setup)))
    return replace(loaded, setup=replace(loaded.setup, source=source))


def _refuse_misuse(setup: Setup, settings: Settings) -> None:
    if not any(model.score or model.class_scores for model in setup.models):
        raise InputError(
            "--logits needs scores, but there are only predicted labels.",
            fix="Name the logits with --score.",
        )
    if settings.lower_is_positive:
        raise InputError(
            "--logits and --lower-is-positive conflict: a higher logit is a likelier positive.",
            fix="Leave out one of them. If these are the other class's logits, change --positive.",
        )
    for model in setup.models:
        if model.sum_to_one:
            raise InputError(
                f"The class scores{_whose([model], setup)} lie between 0 and 1 and sum to 1 in "
                "every row, so they are probabilities and not logits.",
                fix="Leave out --logits: a second softmax would flatten them.",
            )


def _settled(model: Model, logits: bool | None) -> tuple[Model, _Step | None]:
    """The model as it is to be evaluated, and what makes its columns."""
    score, other, keys = model.score, model.other_score, model.class_scores
    model = replace(model, other_score=None)
    if logits is False or (model.probabilities and not logits):
        return replace(model, margins=True), None
    if score and logits:
        model = replace(model, probabilities=True, transform="softmax" if other else "sigmoid")
        return replace(model, log_odds=(_ODDS + score,)), partial(_of_two, score, other, True)
    if score and other:
        return replace(model, transform="difference"), partial(_of_two, score, other, False)
    keys_of_odds = tuple(key and _ODDS + key for key in keys)
    if keys and logits:
        model = replace(model, probabilities=True, transform="softmax", log_odds=keys_of_odds)
    elif len(keys) - keys.count("") == 2:
        model = replace(model, transform="difference", log_odds=keys_of_odds)
    else:
        return model, None
    return replace(model, margins=True), partial(_of_many, [*filter(None, keys)], bool(logits))


def _of_two(key: str, other: str | None, logits: bool, block: Block) -> Block:
    log_odds = difference(block[key], block[other]) if other else block[key]
    return {key: sigmoid(log_odds), _ODDS + key: log_odds} if logits else {key: log_odds}


def _of_many(keys: list[str], logits: bool, block: Block) -> Block:
    by_key = dict(zip(keys, softmax_log_odds([block[key] for key in keys]), strict=True))
    found = {_ODDS + key: each for key, each in by_key.items()}
    return found | {key: sigmoid(each) for key, each in by_key.items() if logits}


def _whose(models: Sequence[Model], setup: Setup) -> str:
    return f" of {listed([quoted(model.name) for model in models])}" * (len(setup.models) > 1)


def _notes(loaded: Loaded, before: Setup) -> Iterator[str]:
    setup = loaded.setup
    of_two = setup.target.has_positive
    for transform in dict.fromkeys(filter(None, (model.transform for model in setup.models))):
        whose = _whose([x for x in setup.models if x.transform == transform], setup)
        if transform != "difference":
            on = " Thresholds are on the positive class's probability." * of_two
            yield f"The logits{whose} were made probabilities by the {transform}.{on}"
            continue
        how = "the positive class's less the other's. Thresholds are on that difference"
        yield (
            f"The two class scores{whose} are not probabilities, so rows are ranked by "
            f"{how if of_two else 'their difference'}. If they are logits, pass --logits."
        )
    for model, given in zip(setup.models, before.models, strict=True):
        if given.probabilities and model.transform:
            yield (
                f"Every logit{_whose([model], setup)} is between 0 and 1. If they are "
                "probabilities already, the sigmoid has distorted them."
            )
        if model.score and model.log_odds and (rows := _rounded_off(loaded, model)):
            yield (
                f"In {plural(rows, 'row')} the probability{_whose([model], setup)} rounds to 0 or "
                "1, so a threshold cannot part those at either end."
            )
    if setup.baseline and setup.baseline.score and any(x.log_odds for x in setup.models):
        yield "The baseline's scores are as given: --logits does not apply to them."


def _rounded_off(loaded: Loaded, model: Model) -> int:
    key, (log_odds,) = model.score or "", model.log_odds

    def of_block(block: Block) -> float:
        at_ends = (block[key] == 0) | (block[key] == 1)
        return total(at_ends & np.isfinite(block[log_odds]), row_count(block))

    return round(float(loaded.rows.summed(of_block)))

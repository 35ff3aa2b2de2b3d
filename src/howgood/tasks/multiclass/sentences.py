"""The sentences that say how a model of many classes goes wrong."""

import numpy as np

from howgood.engine.task import Evaluation
from howgood.tasks.multiclass.grades import distances, seem_ordered
from howgood.tasks.multiclass.summary import ManyClasses
from howgood.tasks.multiclass.top_k import AmongTop
from howgood.wording import bracketed, percent, plural, quoted, share_like, whole

_NEAR_MISSES = (
    "Its misses tend to be near the true number, yet count as wholly wrong: for grades pass "
    "--order numeric, and for amounts --task regression."
)


def of_classes(evaluation: Evaluation[ManyClasses], lead: str, room: int) -> list[str]:
    found, level = evaluation.summary, evaluation.task.settings.confidence
    labels, table = found.labels, found.table.counts.table
    estimate = evaluation.measures["accuracy"].estimate(level)
    if order := evaluation.task.settings.order:
        return [_how_far(found, order.places), _weakest(found)]
    hint = [_NEAR_MISSES] * seem_ordered(found)
    if lead == "accuracy":
        return [*hint, _weakest(found)]
    right, rows = float(table.trace()), float(table.sum())
    accuracy, likely = share_like(estimate, min(right / rows, 1.0))
    if found.data.weighted:
        overall = f"{accuracy} by weight{bracketed(likely)}"
    else:
        overall = f"{whole(right)} of {plural(rows, 'row')}{bracketed(accuracy, likely)}"
    common = int(found.shares.round(12).argmax())
    by_default = share_like(estimate, float(found.shares[common]))[0]
    weakest, it = _weakest(found), "it"
    if isinstance(evaluation.task.metrics[lead].estimator, AmongTop):
        weakest, it = f"On its first choice alone, i{weakest[1:]}", "that choice"
    return [
        *hint,
        weakest,
        f"Overall {it} is right for {overall}, where always answering {quoted(labels[common])} "
        f"would be right for {by_default}.",
    ]


def _how_far(found: ManyClasses, places: tuple[int, ...]) -> str:
    by_distance = np.bincount(distances(places).ravel(), found.table.counts.table.ravel(), 2)
    farthest, reached = int(np.flatnonzero(by_distance)[-1]), by_distance.cumsum()
    exact, near = (percent(float(each / reached[-1])) for each in reached[:2])
    right = f"It gives the right grade to {exact} of the rows{' by weight' * found.data.weighted}"
    if farthest < 2:
        return right + ", and is never more than one grade off" * farthest + "."
    return f"{right}, and is within one grade for {near}; at worst it is {farthest} grades off."


def _weakest(found: ManyClasses) -> str:
    labels, table, actual = found.labels, found.table.counts.table, found.table.counts.actual
    wrong = table * ~np.eye(len(labels), dtype=bool)
    if not wrong.any():
        return "It makes no mistake on any class."
    erring = np.flatnonzero(wrong.any(axis=1))
    recalls = (table.diagonal()[erring] / actual[erring]).round(12)
    k = erring[recalls.argmin()]
    shares = (wrong[k] / wrong[k].sum()).round(12)
    most = np.flatnonzero(shares == shares.max())
    mistaken = " or ".join(quoted(labels[j]) for j in most[:2])
    mistaken += ", among others" * (len(most) > 2)
    recall = percent(float(table[k, k] / actual[k]))
    finds = f"{whole(table[k, k])} of {plural(actual[k], 'row')} ({recall})"
    equals = int((recalls == recalls.min()).sum()) - 1
    level_with = f" (level with {plural(equals, 'other')})" if equals else ""
    return (
        f"It is weakest on {quoted(labels[k])}{level_with}, where it finds "
        f"{f'{recall} by weight' if found.data.weighted else finds}; its misses there are most "
        f"often taken for {mistaken}."
    )

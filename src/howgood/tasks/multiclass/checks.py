"""The search for classes whose codes or score columns were mixed up."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from howgood.data.blocks import Array, Block, Column, column_of
from howgood.engine.assessment import Assessment
from howgood.engine.check import failed
from howgood.records import Check
from howgood.stats.cells import tally_cells
from howgood.stats.intervals import critical
from howgood.stats.signs import sign_test
from howgood.tasks.classification import checks as shared
from howgood.tasks.classification.summary import Classified
from howgood.tasks.multiclass.summary import ManyClasses
from howgood.wording import listed, percent, quoted

_OVER_OWN_CLASS = 2
_OVER_RUNNER_UP = 1.5
"""A grader that is off by one either way is not a swap of neighbours."""
_BY_CHANCE = 0.1
_SLACK = 1 - 1e-9


@shared.reversed_score
def reversed_score(found: Assessment[Classified]) -> Check | None:
    """The shared check, after a search that can name the classes."""
    permuted = _permuted(found.summary) if isinstance(found.summary, ManyClasses) else None
    return permuted or (shared.reversed_score.test and shared.reversed_score.test(found))


def _permuted(summary: ManyClasses) -> Check | None:
    model, table, size = summary.task.model, summary.table.counts.table, len(summary.labels)
    found = _mismatch(summary, summary.predicted.column, table, of_scores=not model.prediction)
    if found or not (model.prediction and _ranks_worse_than_it_predicts(summary)):
        return found
    top = column_of(summary.task.key("choice"))
    cells = tally_cells(summary.data, lambda b: b["truth"] * np.int64(size) + top(b), size**2)
    return _mismatch(summary, top, cells.weight.reshape(size, size), of_scores=True)


def _ranks_worse_than_it_predicts(summary: ManyClasses) -> bool:
    """Whether, for two classes, the scores' ROC-AUC is under that of the bare predictions."""
    c, worse = summary.table.counts, 0
    for k, areas in summary.ranked.by_class.items() if summary.ranked else ():
        false_rate = (c.predicted[k] - c.hits[k]) / (c.total - c.actual[k])
        worse += areas.roc < _SLACK * (1 + c.hits[k] / c.actual[k] - false_rate) / 2
    return worse > 1


def _chains(table: Array) -> Iterator[list[int]]:
    """Runs of classes, each mostly taken for the next. A swap is [a, b, a]; a shift is open."""
    shares = table / table.sum()
    sizes = np.sqrt(np.outer(shares.sum(axis=1), shares.sum(axis=0)))
    # The geometric mean of a cell's precision and recall, so that rare classes have their say.
    fit = np.divide(shares, sizes, out=np.zeros_like(shares), where=sizes > 0).round(12)
    best_truth, best_guess = fit.argmax(axis=0).tolist(), fit.argmax(axis=1).tolist()
    taken_for = {
        i: j for i, j in enumerate(best_guess) if i != j and best_truth[j] == i and fit[i, j]
    }
    for start in sorted(taken_for, key=set(taken_for.values()).__contains__):
        chain = [start]
        while chain[-1] in taken_for:
            chain.append(taken_for.pop(chain[-1]))
        # One class that is always taken for another is a weakness, and no mix-up.
        if len(chain) > 2:
            yield chain


def _is_mix_up(summary: ManyClasses, predicted: Column, table: Array, chain: list[int]) -> bool:
    """An open chain is closed, as only a one-to-one matching can be a mix-up of codes."""
    truths = np.array([*dict.fromkeys(chain)])
    guesses, others = np.roll(truths, -1), (table[truths] / table.sum()).round(12)
    others[range(len(truths)), guesses] = -1
    runners_up = others.argmax(axis=1)
    matched, own, second = (table[truths, each].sum() for each in (guesses, truths, runners_up))
    if matched < _SLACK * max(_OVER_OWN_CLASS * own, _OVER_RUNNER_UP * second):
        return False

    def lead_over(rivals: Array) -> float:
        ours, theirs = np.full((2, len(table)), -1)
        ours[truths], theirs[truths] = guesses, rivals

        def votes(block: Block) -> Array:
            truth, guess = block["truth"], predicted(block)
            found: Array = (guess == ours.take(truth)) * 1.0 - (guess == theirs.take(truth))
            return found

        return sign_test(summary.data, votes)

    # Hoeffding's bound on luck, shared out among all the chains as long as this one.
    looks = len(truths) * math.log(len(table)) - math.log(_BY_CHANCE)
    return lead_over(truths) > math.sqrt(2 * looks) and lead_over(runners_up) > critical(0.999)


def _mismatch(
    summary: ManyClasses, predicted: Column, table: Array, *, of_scores: bool
) -> Check | None:
    if (table.diagonal() >= table.max(axis=1)).all():
        return None
    chains = [chain for chain in _chains(table) if _is_mix_up(summary, predicted, table, chain)]
    if not chains:
        return None
    pairs, names = sorted(x for chain in chains for x in pairwise(chain)), summary.labels
    swaps = [f"{quoted(names[guess])} for {quoted(names[truth])}" for truth, guess in pairs]
    matched = sum(table[pair] for pair in pairs)
    matched += np.delete(table.diagonal(), [k for chain in chains for k in chain]).sum()
    now, mended = (percent(min(float(x / table.sum()), 1.0)) for x in (table.trace(), matched))
    if order := summary.task.settings.order:
        steps = {order.places[guess] - order.places[truth] for truth, guess in pairs}
        if steps in ({1}, {-1}):
            return failed(
                f"It mostly gives one grade too {'high' if 1 in steps else 'low'}: "
                f"{listed(swaps, 6)}.",
                "That is a bias, unless the two columns count their grades from different starts.",
                "Check that both columns code the grades the same way.",
            )
    what = "top score picks" if of_scores else "predictions say"
    return failed(
        f"The classes look mixed up: the {what} {listed(swaps, 6)}, and read that way would be "
        f"right for {mended} of the rows, not {now}.",
        "That usually means that the classes were numbered or sorted in another order.",
        "Check that each column scores the class that it is matched to."
        if of_scores
        else "Check that both columns code the classes the same way.",
        voids=True,
    )

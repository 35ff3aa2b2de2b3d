"""The metrics that two classes and many share.

Those in lower case are only prose, which each task completes with its own estimator.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np

from howgood.data.blocks import (
    Array,
    Block,
    column_of,
    row_count,
    row_weight,
    sums_by,
    times,
    total,
)
from howgood.engine.metric import Metric, Needs
from howgood.stats.cells import tally_cells
from howgood.stats.estimators import Estimator, MeanOf
from howgood.stats.gains import paired_by_ends
from howgood.stats.intervals import critical, wilson
from howgood.stats.losses import Baseline, Loss
from howgood.stats.measure import Bounds, Cause, Measure, Undefined, ratio
from howgood.stats.small_classes import ClassParts, PairedByClass
from howgood.tasks.classification.counts import Counts, Formula
from howgood.tasks.classification.of_counts import OfCounts
from howgood.tasks.classification.summary import Classified, Probabilities
from howgood.wording import plural, significant

MAJORITY = "always answering the most common class"
RANDOM_FLAGS = "flagging as many rows at random"
BASE_RATE = Baseline(
    "giving every row the base rate",
    lambda summary: summary.of_base_rate,
    lambda data, classes: tally_cells(data, column_of("truth"), classes).weight / data.size.weight,
)
ONE_CLASS = "the truth has only one class"
ALL_ONE_CLASS = "the truth and the predictions are all one class"
NEVER_PREDICTED = "no class in the truth was ever predicted"
NO_POSITIVES = "the truth has no positive rows"
SAMPLE = "Of 100 rows, 10 are positive; the model flags 12 and 8 of those are right"


def proportion(
    parts: Callable[[Counts], tuple[float, float]],
    baseline: Formula,
    when_empty: str,
    cause: Cause = "rows",
) -> OfCounts:
    """`parts` gives the hits and the trials."""
    return OfCounts(
        lambda c: ratio(*parts(c), when_empty, cause),
        baseline,
        RANDOM_FLAGS,
        parts,
        needs_hits=True,
    )


def f_score(beta: Formula) -> OfCounts:
    def value(c: Counts) -> Any:
        why = "there are no positive rows and nothing was flagged"
        return ratio((1 + beta(c) ** 2) * c.tp, beta(c) ** 2 * c.positives + c.flagged, why)

    def of_all_flagged(c: Counts) -> Any:
        return value(c.with_cells([0.0, c.negatives, 0.0, c.positives]))

    return OfCounts(value, of_all_flagged, "flagging everyone")


OF_PRECISION = proportion(
    lambda c: (c.tp, c.flagged), lambda c: c.positives / c.total, "nothing was flagged", "model"
)
OF_RECALL = proportion(lambda c: (c.tp, c.positives), lambda c: c.flagged / c.total, NO_POSITIVES)
OF_F1 = replace(
    f_score(lambda c: 1.0),
    proportion=lambda c: (c.tp, c.tp + c.fp + c.fn),
    from_proportion=lambda share: 2 * share / (1 + share),
)

accuracy = partial(
    Metric,
    name="accuracy", title="Accuracy", better="higher", bounds=(0, 1), share=True,
    question="What share of the predictions is right?",
    formula="right predictions / all rows",
    example=f"{SAMPLE}: 94 rows are right, so 94%.",
    misleads="When one class is rare. With 2% fraud, never flagging anything scores 98%.",
    symmetric=True,
)  # fmt: skip

balanced_accuracy = partial(
    Metric,
    name="balanced_accuracy", title="Balanced accuracy", better="higher", bounds=(0, 1), share=True,
    question="How often is the model right, if every class counts the same?",
    formula="the mean of each true class's recall",
    example=f"{SAMPLE}: (8 / 10 + 86 / 90) / 2 = 88%.",
    misleads="A class with a handful of rows moves it as much as one with thousands, and it "
    "hides how many flags are false.",
    too_good=0.999, symmetric=True,
)  # fmt: skip

mcc = partial(
    Metric,
    name="mcc", title="Matthews correlation", better="higher", bounds=(-1, 1),
    question="How strongly do the predictions go with the truth?",
    formula="(TP TN - FP FN) / sqrt((TP + FP)(TP + FN)(TN + FP)(TN + FN))",
    example=f"{SAMPLE}: 0.70.",
    misleads="It has no meaning in counts or money, and it shifts with the class balance.",
    eponym=True, symmetric=True,
)  # fmt: skip

kappa = partial(
    Metric,
    name="kappa", title="Cohen's kappa", better="higher", bounds=(-1, 1),
    question="How much of the way from chance agreement to perfect agreement does it get?",
    formula="(accuracy - accuracy by chance) / (1 - accuracy by chance)",
    example=f"{SAMPLE}: (0.94 - 0.804) / (1 - 0.804) = 0.69.",
    misleads="It depends on the class balance, so it does not compare across data sets.",
    eponym=True, symmetric=True,
)  # fmt: skip

cost = partial(
    Metric,
    name="cost", title="Cost per row", better="lower", bounds=(-math.inf, math.inf),
    needs=Needs(
        "--cost-fp and --cost-fn (or --cost-matrix)", "cost_fp and cost_fn",
        lambda settings: settings.priced or settings.cost_matrix is not None,
    ),
    question="What do the model's decisions cost, on average, for each row?",
    formula="(cost of false positives + cost of false negatives - benefit of positives caught) / "
    "all rows",
    example=f"{SAMPLE}: at 10 a false positive and 80 a false negative, (40 + 160) / 100 = 2.",
    misleads="It is only as good as the costs, and assumes that acting on a positive always "
    "works.",
)  # fmt: skip

# Title, the weight of the true rows in the denominator, and the question.
_PER_CLASS = {
    "precision": ("Precision", 0.0, "When it names a class, how often is it right?"),
    "recall": ("Recall", 1.0, "How much of each class does it find?"),
    "f1": ("F1", 0.5, "Are each class's precision and recall both high?"),
}
_AVERAGES = {
    "macro": (
        "Every class counts the same.",
        "the plain mean over classes, or tags, of each one's {}",
        "(0.9 + 0.4 + 0.2) / 3 = 0.50",
        "A class with a handful of rows moves it as much as one with thousands.",
    ),
    "micro": (
        "Every label counts the same.",
        "{} on the counts of all classes or tags added up; with one class a row, that is accuracy",
        "",
        "Common classes or tags hide rare ones.",
    ),
    "weighted": (
        "Classes count by their size.",
        "the mean over classes of each one's {}, weighted by its true rows",
        "0.9 * 0.9 + 0.05 * 0.4 + 0.05 * 0.2 = 0.84",
        "Large classes hide small ones.",
    ),
}


def averaged_metrics(
    estimator: Callable[[float, str], Estimator[Any]], kinds: Iterable[str] = _AVERAGES
) -> Iterator[Metric]:
    """Precision, recall and F1 over classes or tags. `estimator` takes `on_actual` and the kind."""
    for name, (title, on_actual, question) in _PER_CLASS.items():
        for average in kinds:
            counts, formula, working, misleads = _AVERAGES[average]
            example = f"Classes of 90, 5 and 5 rows score 0.9, 0.4 and 0.2 for {name}: {working}."
            yield Metric(
                name=f"{name}_{average}",
                title=f"{title} ({average})",
                better="higher",
                bounds=(0, 1),
                share=name != "f1",
                question=f"{question} {counts}",
                formula=formula.format(name),
                example=example if working else "100 labels are true, 100 given, 84 right: 0.84.",
                misleads=misleads,
                symmetric=True,
                estimator=estimator(on_actual, average),
            )


def averages(
    micro: Estimator[Any], averaged: Callable[[float, bool], Estimator[Any]]
) -> Iterator[Metric]:
    """With one class for each row. `averaged` takes `on_actual` and `weighted`."""
    return averaged_metrics(
        lambda on_actual, kind: (
            micro if kind == "micro" else averaged(on_actual, kind == "weighted")
        )
    )


roc_auc_macro = partial(
    Metric, name="roc_auc_macro", title="ROC-AUC (macro)", better="higher", bounds=(0, 1),
    question="How well does each class's or tag's score set its rows apart from all the rest?",
    formula="the mean over classes, or tags, of the ROC-AUC of each against the rest",
    example="Classes with areas of 0.9, 0.8 and 0.7 give 0.8.",
    misleads="A large, easy class among the rest flatters every other class.",
    too_good=0.9999, symmetric=True,
)  # fmt: skip


def _surprise(rows: Probabilities) -> Array:
    return rows.surprise()


def _with_set_shares(measure: Measure, summary: Classified, loss: Loss[Probabilities]) -> Measure:
    """Where the classes' shares are set, a mean loss is an average over the classes."""
    if not summary.data.stratified:
        return measure

    def figures() -> ClassParts:
        losses, weight = summary.losses().column(loss), summary.by_class.weight
        sums = summary.data.summed(
            lambda b: sums_by(b["truth"].view(np.uint8), times(losses(b), row_weight(b)), 2)
        )
        means = np.divide(sums, weight, out=np.zeros(2), where=weight > 0)
        return ClassParts(means, summary.shares, summary.units)

    return measure._replace(test=PairedByClass(figures))


def _at_the_ends(measure: Measure, summary: Classified) -> Measure:
    measure = _with_set_shares(measure, summary, _surprise)
    if measure.value == 0:
        why = "every row was certain and right, which sets no bound on the loss"
        return measure._replace(interval=None, remark=why)
    if measure.value is not None:
        return measure
    losses = summary.losses()
    surprise = losses.column(_surprise)

    def of_block(block: Block) -> list[float]:
        finite, weight = np.isfinite(found := surprise(block)), row_weight(block)
        rest = np.where(finite, found, 0.0)
        return [total(~finite, row_count(block)), total(rest, weight), total(finite, weight)]

    rows, loss, weight = losses.data.summed(of_block).tolist()
    why = f"{plural(rows, 'row')} gave the true class probability 0"
    why += f"; over the rest it is {significant(loss / weight, 4)}" if weight else ""
    return measure._replace(undefined=Undefined(why, "model"))


LOG_LOSS = Metric(
    name="log_loss", title="Log loss", better="lower", bounds=(0, math.inf),
    question="How surprised are the probabilities by what happened?",
    formula="the mean of -ln(probability given to the true class)",
    example="Probabilities of 0.9 and 0.5 for the true classes: (0.105 + 0.693) / 2 = 0.40.",
    misleads="A few confident mistakes dominate it, and a single probability of 0 for the true "
    "class makes it infinite.",
    symmetric=True,
    estimator=MeanOf(_surprise, BASE_RATE, _at_the_ends),
)  # fmt: skip


def _squared_error(rows: Probabilities) -> Array:
    summed: Array = reduce(np.add, (np.square(each, out=each) for each in rows.residuals()))
    return summed / 2 if len(rows.columns) == 2 else summed


def _one_more_heavy_row(summary: Classified) -> float:
    """What it would add to the Brier score, where the classes' shares are set.

    A sample has few rows of the class that was weighted up among those which look like the other.
    The other's rows show where those would lie, and so how large their loss would be.
    """
    each, view = summary.by_class.typical_weights(), summary.losses().view
    lighter = bool(each.argmin())

    def of_block(block: Block) -> list[float]:
        own = view(block).of_truth()
        met = own * (1 - own) * (block["truth"] == lighter)
        return [total(x, row_weight(block)) for x in (met * own * own, met)]

    loss, met = summary.data.summed(of_block).tolist()
    return float(met and np.ptp(each) / summary.by_class.weight.sum() * loss / met)


def _bounded(measure: Measure, summary: Classified) -> Measure:
    measure = _with_set_shares(measure, summary, _squared_error)
    most = 1.0 if len(summary.labels) == 2 else 2.0
    unseen = 2 * _one_more_heavy_row(summary) if summary.data.stratified else 0.0

    def interval(level: float) -> Bounds | None:
        if measure.value == 0:  # no loss seen does not mean that none can happen
            return 0.0, most * wilson(0, summary.data.size.units, critical(level))[1]
        ends = measure.bounds(level)
        return ends and (ends[0], min(ends[1] + unseen, most))

    if measure.value == 0 and measure.baseline:
        return paired_by_ends(measure._replace(interval=interval), measure.baseline, lambda: 0.0)
    return measure._replace(interval=interval)


BRIER = Metric(
    name="brier", title="Brier score", better="lower", bounds=(0, 2),
    question="How far are the probabilities from what happened?",
    formula="the mean of (probability - outcome)^2, summed over the classes if there are over two",
    example="A positive given 0.9 and a negative given 0.5: (0.01 + 0.25) / 2 = 0.13.",
    misleads="With rare positives it is tiny for any model. Read it against its baseline.",
    eponym=True, symmetric=True,
    estimator=MeanOf(_squared_error, BASE_RATE, _bounded),
)  # fmt: skip

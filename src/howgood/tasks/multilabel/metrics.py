"""The metrics of rows with any number of tags. No baseline can be beaten by frequencies alone."""

from dataclasses import replace
from functools import partial

import numpy as np

from howgood.data.blocks import Array, Block
from howgood.engine.metric import Metric, by_name
from howgood.stats.measure import Bounds, Measure, Undefined
from howgood.stats.moments import mean_of
from howgood.stats.shares import against, of_share
from howgood.tasks.classification import metrics as shared
from howgood.tasks.classification.area_intervals import OfRanks
from howgood.tasks.multilabel.counts import Counts, OfTagCounts, Slopes, summed_by_row
from howgood.tasks.multilabel.summary import Tagged, set_hash
from howgood.wording import listed, quoted

_AT_RANDOM = "giving each tag as often at random"
_NO_TAGS = {
    0.0: "no tag is ever predicted",
    1.0: "no row has a tag",
    0.5: "no tag is true or predicted",
}


def _denominators(on_actual: float, c: Counts) -> Array:
    """An `on_actual` of 1 gives recall, 0 precision and 0.5 F1."""
    found: Array = on_actual * c.actual + (1 - on_actual) * c.predicted
    if not found.any():
        raise Undefined(_NO_TAGS[on_actual], "rows" if on_actual or not c.actual.any() else "model")
    return found


def _micro(on_actual: float, c: Counts) -> Slopes:
    inverse = 1 / float(_denominators(on_actual, c).sum())
    value = float(c.hits.sum()) * inverse
    return Slopes(value, inverse, -value * inverse * on_actual, -value * inverse * (1 - on_actual))


def _macro(on_actual: float, c: Counts) -> Slopes:
    bottoms = _denominators(on_actual, c)
    inverse = np.divide(1, bottoms, out=np.zeros(len(bottoms)), where=bottoms > 0)
    each, parts = c.hits * inverse, inverse / np.count_nonzero(bottoms)
    on_actual_rows = -each * parts * on_actual if on_actual else 0.0
    on_predicted = -each * parts * (1 - on_actual) if on_actual < 1 else 0.0
    return Slopes(float(each[bottoms > 0].mean()), parts, on_actual_rows, on_predicted)


def _at_random(formula: partial[Slopes], c: Counts) -> Slopes:
    """The chain rule, through the hits that guessing would give."""
    actual, predicted = c.actual / c.total, c.predicted / c.total
    at = formula(c._replace(hits=c.actual * predicted))
    on_total = -float(np.sum(at.hits * actual * predicted))
    on_actual, on_predicted = at.actual + at.hits * predicted, at.predicted + at.hits * actual
    return Slopes(at.value, 0.0, on_actual, on_predicted, on_total)


def _always(formula: partial[Slopes], given: Array, c: Counts) -> Slopes:
    """The same for giving every row these tags."""
    at = formula(Counts(c.actual * given, c.actual, c.total * given, c.total))
    on_total = float(np.sum(at.predicted * given))
    return Slopes(at.value, 0.0, at.actual + at.hits * given, 0.0, on_total)


def _best_set(c: Counts) -> Slopes:
    """For micro F1, that is so many of the commonest tags."""
    order = np.argsort(-(c.actual / c.total).round(12), kind="stable")
    scores = np.cumsum(c.actual[order]) / (c.total * np.arange(1, len(order) + 1) + c.actual.sum())
    given = np.zeros(len(order))
    given[order[: scores.round(12).argmax() + 1]] = 1
    return _always(partial(_micro, 0.5), given, c)


def _every_tag(c: Counts) -> Slopes:
    return _always(partial(_macro, 0.5), 1.0 * (c.actual + c.predicted > 0), c)


def _left_out(on_actual: float, c: Counts, labels: tuple[str, ...]) -> str | None:
    names = [quoted(labels[k]) for k in np.flatnonzero(_denominators(on_actual, c) == 0)]
    why = {0.0: "never predicted", 1.0: "never true", 0.5: "never true or predicted"}[on_actual]
    return f"leaves out {listed(names, 20)}: {why}" if names else None


def _averaged(on_actual: float, average: str) -> OfTagCounts:
    is_micro = average == "micro"
    formula = partial(_micro if is_micro else _macro, on_actual)
    found = OfTagCounts(formula, partial(_at_random, formula), _AT_RANDOM)
    if on_actual == 0.5 and is_micro:
        found = OfTagCounts(formula, _best_set, "giving every row the commonest tags")
    elif on_actual == 0.5:
        found = OfTagCounts(formula, _every_tag, "giving every row every tag")
    if is_micro:
        return found
    return replace(found, remark=partial(_left_out, on_actual), macro_of=on_actual)


def wrong_tags(keys: tuple[str, str, str], block: Block) -> Array:
    hits, truth, predicted = (block[key].sizes for key in keys)
    return np.asarray(truth + predicted - 2 * hits, np.float64)


class _OfHamming:
    against = "always giving each tag its commoner answer"

    def measure(self, summary: Tagged, bounds: Bounds) -> Measure:
        table, data, tags = summary.table, summary.data, len(summary.labels)
        keys, given = table.keys, (table.weight.actual / table.weight.total).round(12) > 0.5
        costs, always = (1 - 2.0 * given) / tags, float(given.mean())
        usual = mean_of(data, lambda b: np.asarray(summed_by_row(b["truth"], costs)) + always)
        return against(of_share(data, lambda block: wrong_tags(keys, block) / tags), usual, data)


HAMMING_LOSS = Metric(
    name="hamming_loss", title="Hamming loss", better="lower", bounds=(0, 1), share=True,
    question="What share of all the yes-or-no answers, one for each row and tag, are wrong?",
    formula="(missed tags + wrong tags) / (rows * tags)",
    example="100 rows and 10 tags, with 30 missed and 20 wrongly given: 50 / 1,000 = 5%.",
    misleads="Where tags are rare, giving none at all scores very well.",
    estimator=_OfHamming(),
)  # fmt: skip


class _OfWholeRows:
    against = "always giving the commonest set of tags"

    def measure(self, summary: Tagged, bounds: Bounds) -> Measure:
        keys, data, commonest = summary.table.keys, summary.data, summary.commonest_set
        found = of_share(data, lambda b: 1.0 * (wrong_tags(keys, b) == 0), all_or_none=True)
        return against(found, mean_of(data, lambda b: 1.0 * (set_hash(b) == commonest)), data)


SUBSET_ACCURACY = Metric(
    name="subset_accuracy", title="Subset accuracy", better="higher", bounds=(0, 1), share=True,
    question="How often does a row get exactly its tags, no more and no fewer?",
    formula="rows with every tag right / rows",
    example="40 of 100 rows have no missed and no wrong tag: 40%.",
    misleads="One mistake counts as much as ten, so it falls as tags are added.",
    too_good=0.999, estimator=_OfWholeRows(),
)  # fmt: skip

AVERAGE_PRECISION_MACRO = Metric(
    name="average_precision_macro", title="Average precision (macro)", better="higher",
    bounds=(0, 1),
    question="How pure is the top of each tag's list of rows?",
    formula="the mean over tags of that tag's average precision",
    example="Tags with average precisions of 0.8, 0.5 and 0.2 give 0.5.",
    misleads="A tag with a handful of rows tends to score too high, and counts like any other.",
    estimator=OfRanks(lambda summary: summary.areas.precision(lambda: summary.units)),
)  # fmt: skip


METRICS = by_name(
    *shared.averaged_metrics(_averaged, ("micro", "macro")),
    shared.roc_auc_macro(
        estimator=OfRanks(lambda summary: summary.areas.roc(lambda: summary.units))
    ),
    AVERAGE_PRECISION_MACRO,
    HAMMING_LOSS,
    SUBSET_ACCURACY,
)

"""The metrics of predicted labels, for two classes."""

from dataclasses import dataclass, replace
from typing import Any

from howgood.engine.metric import Metric, Needs
from howgood.stats.gains import paired_by_rows
from howgood.stats.measure import Bounds, Measure, point, ratio
from howgood.stats.moments import Mean, mean_of, spread_of
from howgood.tasks.binary.outcomes import cost_at_random, cost_columns, cost_of_rows
from howgood.tasks.classification import metrics as shared
from howgood.tasks.classification.counts import Counts, Sampling, gradient
from howgood.tasks.classification.metrics import ONE_CLASS, RANDOM_FLAGS, SAMPLE, proportion
from howgood.tasks.classification.of_counts import OfCounts

_RIGHT = OfCounts(
    lambda c: (c.tp + c.tn) / c.total,
    lambda c: (c.positives if c.stakes.mostly_positive else c.negatives) / c.total,
    shared.MAJORITY,
    proportion=lambda c: (c.tp + c.tn, c.total),
)

PRECISION = Metric(
    name="precision", title="Precision", better="higher", bounds=(0, 1), share=True,
    question="Of the rows flagged, how many were real cases?",
    formula="TP / (TP + FP)",
    example=f"{SAMPLE}: 8 / 12 = 67%.",
    misleads="It ignores the positives missed: one safe flag scores 100%. It falls when "
    "positives are rarer in use than in the test rows.",
    estimator=shared.OF_PRECISION,
)  # fmt: skip

RECALL = Metric(
    name="recall", title="Recall", better="higher", bounds=(0, 1), share=True,
    question="Of the real cases, how many were caught?",
    formula="TP / (TP + FN)",
    example=f"{SAMPLE}: 8 / 10 = 80%.",
    misleads="It ignores false positives: flagging everyone scores 100%. Read it against its "
    "baseline, the share of rows flagged.",
    estimator=replace(shared.OF_RECALL, mcnemar_on=(True,)),
)  # fmt: skip

F1 = Metric(
    name="f1", title="F1", better="higher", bounds=(0, 1),
    question="Are precision and recall both high?",
    formula="2 TP / (2 TP + FP + FN)",
    example=f"{SAMPLE}: 16 / 22 = 0.73.",
    misleads="It treats a false negative and a false positive as equally bad, and is high for "
    "free when the positive class is the common one.",
    estimator=shared.OF_F1,
)  # fmt: skip

FBETA = Metric(
    name="fbeta", title="F-beta", better="higher", bounds=(0, 1),
    needs=Needs("--beta", "beta", lambda settings: settings.beta is not None),
    question="Are precision and recall both high, when recall matters beta times as much?",
    formula="(1 + b^2) TP / ((1 + b^2) TP + FP + b^2 FN)",
    example=f"{SAMPLE}: with beta 2, 40 / 52 = 0.77.",
    misleads="Beta is a guess at the costs. If you know them, give --cost-fp and --cost-fn.",
    estimator=shared.f_score(lambda c: c.stakes.beta),
)  # fmt: skip

SPECIFICITY = Metric(
    name="specificity", title="Specificity", better="higher", bounds=(0, 1), share=True,
    question="Of the rows that are not cases, how many were left alone?",
    formula="TN / (TN + FP)",
    example=f"{SAMPLE}: 86 / 90 = 96%.",
    misleads="When positives are rare, 99% can still mean that most flags are false positives.",
    estimator=replace(
        proportion(
            lambda c: (c.tn, c.negatives), lambda c: c.cleared / c.total,
            "the truth has no negative rows",
        ),
        mcnemar_on=(False,),
    ),
)  # fmt: skip

NPV = Metric(
    name="npv", title="Negative predictive value", better="higher", bounds=(0, 1), share=True,
    question="Of the rows left alone, how many really were not cases?",
    formula="TN / (TN + FN)",
    example=f"{SAMPLE}: 86 / 88 = 98%.",
    misleads="When positives are rare it is near 100% for any model.",
    estimator=proportion(
        lambda c: (c.tn, c.cleared), lambda c: c.negatives / c.total,
        "every row was flagged", "model",
    ),
)  # fmt: skip


def _mean_recall(c: Counts) -> Any:
    return (ratio(c.tp, c.positives, ONE_CLASS) + ratio(c.tn, c.negatives, ONE_CLASS)) / 2


def _mcc(c: Counts) -> Any:
    truths, guesses = c.positives * c.negatives, c.flagged * c.cleared
    agreement, most = c.tp * c.tn - c.fp * c.fn, (truths * guesses) ** 0.5
    if isinstance(truths, float) and not truths:
        return ratio(agreement, most, ONE_CLASS)
    return ratio(agreement, most, "every prediction is the same", "model")


def _kappa(c: Counts) -> Any:
    by_chance = c.positives * c.cleared + c.negatives * c.flagged
    return ratio(2 * (c.tp * c.tn - c.fp * c.fn), by_chance, shared.ALL_ONE_CLASS)


def _cost(c: Counts) -> float:
    each = c.stakes
    return (c.fp * each.false_positive + c.fn * each.false_negative - c.tp * each.benefit) / c.total


def _cost_of_rule(c: Counts) -> float:
    share = c.stakes.flagged_by_rule
    cells = (rows * part for rows in (c.negatives, c.positives) for part in (1 - share, share))
    return _cost(c.with_cells(cells))


@dataclass(frozen=True)
class _OfCosts(OfCounts):
    """Costs that differ from row to row vary more than the table of counts shows."""

    def measure(self, summary: Any, bounds: Bounds) -> Measure:
        (table, flags), settings = summary.table(), summary.task.settings
        data, counts = table.data, table.assumed or table.counts
        perfect = -counts.stakes.benefit * counts.positives / counts.total
        if not cost_columns(settings):
            return super().measure(summary, bounds)._replace(perfect=perfect)
        costs = Mean(
            cost_of_rows(flags.column, settings), self.value(flags.counts), data.size.weight
        )
        spread = spread_of(data, costs)
        by_cells = float(gradient(self.value, flags.counts) ** 2 @ table.cells.weight)
        least = Sampling(by_cells and spread.second * data.size.bessel / by_cells, spread.degrees)
        found = self.on(table, bounds, least)._replace(influence=costs, perfect=perfect)
        rule = mean_of(data, cost_at_random(counts.stakes.flagged_by_rule, settings))
        # Cross-fitted figures may leave out the earliest rows, and so must their baseline.
        baseline = point(counts.stakes.cost_of_rule)._replace(influence=rule)
        return paired_by_rows(found, baseline, data)


def _averaged(on_actual: float, weighted: bool) -> OfCounts:
    """A mean over both classes of hits / (a * actual + (1 - a) * predicted), a = `on_actual`."""

    def classes(c: Counts) -> dict[str, tuple[Any, Any, Any]]:
        """Each class's hits, its denominator, and its weight in the mean."""
        sides = {
            "negative": (c.tn, c.negatives, c.cleared),
            "positive": (c.tp, c.positives, c.flagged),
        }
        return {
            side: (hits, on_actual * actual + (1 - on_actual) * said, actual if weighted else 1.0)
            for side, (hits, actual, said) in sides.items()
            if (actual if weighted else actual + said).real
        }

    def value(c: Counts) -> Any:
        defined = [each for each in classes(c).values() if each[1].real]
        total = sum(weight * hits / bottom for hits, bottom, weight in defined)
        return ratio(total, sum(each[2] for each in defined), shared.NEVER_PREDICTED)

    def by_chance(c: Counts) -> Any:
        rows = (a * b / c.total for a in (c.negatives, c.positives) for b in (c.cleared, c.flagged))
        return value(c.with_cells(rows))

    def remark(c: Counts) -> str | None:
        why = "never in the truth" if on_actual else "never predicted"
        lacking = [side for side, (_, bottom, _) in classes(c).items() if not bottom]
        return f"leaves out the {lacking[0]} class: {why}" if lacking else None

    return OfCounts(value, by_chance, RANDOM_FLAGS, remark=remark)


OF_LABELS = (
    shared.accuracy(estimator=replace(_RIGHT, mcnemar_on=(False, True))),
    PRECISION,
    RECALL,
    F1,
    FBETA,
    SPECIFICITY,
    NPV,
    shared.balanced_accuracy(estimator=OfCounts(_mean_recall, 0.5, "guessing")),
    shared.mcc(estimator=OfCounts(_mcc, 0.0, RANDOM_FLAGS)),
    shared.kappa(estimator=OfCounts(_kappa, 0.0, RANDOM_FLAGS)),
    shared.cost(estimator=_OfCosts(_cost, _cost_of_rule, "the cheapest rule without a model")),
    *(replace(metric, on_request=True) for metric in shared.averages(_RIGHT, _averaged)),
)
FORMULAS = {m.name: m.estimator.value for m in OF_LABELS if isinstance(m.estimator, OfCounts)}

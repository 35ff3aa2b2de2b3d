"""Precision, recall and F1, averaged over the classes."""

from dataclasses import replace
from typing import Any

from howgood.metrics.agreement import ACCURACY, NEVER_PREDICTED, class_average
from howgood.metrics.labels import BINARY_ACCURACY, RANDOM_FLAGS
from howgood.metrics.registry import Formula, Metric, define, ratio
from howgood.summaries.cells import Counts

# Title, the weight of the true rows in the denominator, and the question.
_PER_CLASS = {
    "precision": ("Precision", 0.0, "When it names a class, how often is it right?"),
    "recall": ("Recall", 1.0, "How much of each class does it find?"),
    "f1": ("F1", 0.5, "Are each class's precision and recall both high?"),
}
_AVERAGES = {
    "macro": (
        "Every class counts the same.",
        "the plain mean over classes of each one's {}",
        "(0.9 + 0.4 + 0.2) / 3 = 0.50",
        "A class with a handful of rows moves it as much as one with thousands.",
    ),
    "micro": (
        "Every row counts the same.",
        "{} on the counts of all classes added up, which equals accuracy",
        "",
        "It is accuracy under another name, so large classes hide small ones.",
    ),
    "weighted": (
        "Classes count by their size.",
        "the mean over classes of each one's {}, weighted by its true rows",
        "0.9 * 0.9 + 0.05 * 0.4 + 0.05 * 0.2 = 0.84",
        "Large classes hide small ones.",
    ),
}


def _of_two_classes(on_actual: float, *, weighted: bool) -> Formula:
    """`class_average` on a table of two classes."""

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
        return ratio(total, sum(each[2] for each in defined), NEVER_PREDICTED)

    def by_chance(c: Counts) -> Any:
        rows = (a * b / c.total for a in (c.negatives, c.positives) for b in (c.cleared, c.flagged))
        return value(Counts(*rows, c.stakes))  # type: ignore[call-arg, arg-type]

    def remark(c: Counts) -> str | None:
        why = "never in the truth" if on_actual else "never predicted"
        lacking = [side for side, (_, bottom, _) in classes(c).items() if not bottom]
        return f"leaves out the {lacking[0]} class: {why}" if lacking else None

    return Formula("labels", value, by_chance, RANDOM_FLAGS, remark=remark)


for _name, (_title, _on_actual, _question) in _PER_CLASS.items():
    for _average, (_counts, _formula, _sum, _misleads) in _AVERAGES.items():
        _example = (
            f"Classes of 90, 5 and 5 rows score 0.9, 0.4 and 0.2 for {_name}: {_sum}."
            if _sum
            else "84 of 100 rows are given the right class: 0.84."
        )
        _of_two, _of_many = BINARY_ACCURACY, ACCURACY
        if _average != "micro":
            _of_two = _of_two_classes(_on_actual, weighted=_average == "weighted")
            _of_many = class_average(_on_actual, weighted=_average == "weighted")
        define(
            Metric(
                name=f"{_name}_{_average}",
                title=f"{_title} ({_average})",
                better="higher",
                bounds=(0, 1),
                share=_name != "f1",
                question=f"{_question} {_counts}",
                formula=_formula.format(_name),
                example=_example,
                misleads=_misleads,
                tasks={"binary": replace(_of_two, on_request=True), "multiclass": _of_many},
            )
        )

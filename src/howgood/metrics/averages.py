"""Precision, recall and F1, averaged over many classes."""

from howgood.metrics.agreement import ACCURACY, class_average
from howgood.metrics.registry import Metric, define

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

for _name, (_title, _on_actual, _question) in _PER_CLASS.items():
    for _average, (_counts, _formula, _sum, _misleads) in _AVERAGES.items():
        _example = (
            f"Classes of 90, 5 and 5 rows score 0.9, 0.4 and 0.2 for {_name}: {_sum}."
            if _sum
            else "84 of 100 rows are given the right class: 0.84."
        )
        _calculation = class_average(_on_actual, weighted=_average == "weighted")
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
                tasks={"multiclass": ACCURACY if _average == "micro" else _calculation},
            )
        )

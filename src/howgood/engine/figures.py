"""Figures that are no task's metrics, but that `explain` describes and requirements can name."""

import math

from howgood.engine.metric import Figure

_RATIO = "With many small groups, chance alone takes it well below 1, so read its interval."
_GAP = "With many small groups, chance alone takes it well above 0, so read its interval."
_NOT_LAW = "No figure shows that a model is fair or lawful."

OF_PROTECTED = {
    "flag_rate": Figure(
        name="flag_rate_ratio", title="Flag rate ratio", better="higher", bounds=(0, 1),
        question="Are the groups flagged equally often?",
        formula="the lowest group's share of rows flagged / the highest group's",
        example="20% of one group is flagged and 25% of another: 0.8.",
        misleads=f"{_RATIO} Groups may differ in their real cases too. {_NOT_LAW}",
    ),
    "pass_rate": Figure(
        name="pass_rate_ratio", title="Pass rate ratio", better="higher", bounds=(0, 1),
        question="Are the groups left unflagged equally often?",
        formula="the lowest group's share of rows not flagged / the highest group's",
        example="60% of one group's applications pass and 80% of another's: 0.75.",
        misleads=f"{_RATIO} It is near 1 wherever few rows are flagged. {_NOT_LAW}",
    ),
    "recall": Figure(
        name="recall_gap", title="Recall gap", better="lower", bounds=(0, 1), share=True,
        question="Are real cases caught equally often in each group?",
        formula="the highest group's recall - the lowest group's",
        example="80% of one group's cases are caught and 65% of another's: 15 points.",
        misleads=f"{_GAP} It trusts the truth, which may itself be biased. {_NOT_LAW}",
    ),
    "false_positive_rate": Figure(
        name="false_positive_rate_gap", title="False positive rate gap", better="lower",
        bounds=(0, 1), share=True,
        question="Are rows that are not cases flagged equally often in each group?",
        formula="the highest group's false positive rate - the lowest group's",
        example="12% of one group's good payers are turned away and 5% of another's: 7 points.",
        misleads=f"{_GAP} A small gap can be a large ratio. {_NOT_LAW}",
    ),
}  # fmt: skip
"""By the rate that each compares."""
TESTED_RATES = ("flag_rate", "recall", "false_positive_rate")
"""The pass rates differ just where the flag rates do."""

PSI = Figure(
    name="psi", title="Population stability index", better="lower", bounds=(0, math.inf),
    question="How far have the model's outputs moved since the reference?",
    formula="the sum of (now - then) x ln(now / then), over the shares of rows in about ten bins "
    "that were equally full in the reference",
    example="Two halves become 30% and 70%: 0.2 x ln(5/3) + 0.2 x ln(7/5) = 0.17.",
    misleads="Chance alone puts it above 0 on few rows. A model can get worse while its outputs "
    "stay put, and stay good while they move.",
)  # fmt: skip

FIGURES = {each.name: each for each in (*OF_PROTECTED.values(), PSI)}


def source_of(figure: Figure) -> str:
    """The option that has it reported."""
    return "--reference" if figure is PSI else "--protected"

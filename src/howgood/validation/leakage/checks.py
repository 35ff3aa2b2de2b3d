"""Checks that need the data and the model. The other modules here gather their evidence."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from howgood.engine.catalog import METRICS
from howgood.engine.check import CheckInfo, failed, not_checked, passed
from howgood.records import Check
from howgood.wording import listed, number, quoted, whole

GIVEAWAY_ACCURACY = 0.97
GIVEAWAY_R2 = 0.99
GIVEAWAY_ID = 0.5
OVERFIT_LOST = 0.2
OVERFIT_KEPT = 0.6
"""These three are of skill, which runs from 0 for chance to 1 for perfect."""

_VOIDS = "It voids the figures when a refit without the leak is clearly worse."

OF_TRAINING = (
    CheckInfo(
        code="train-test-overlap",
        question="Was the model tested on copies of rows that it was trained on?",
        rule="Fails when held-out rows copy the features and truth of training rows, and that "
        f"cannot be chance or it inflates the score. {_VOIDS}",
        example="Each row is there three times, so a shuffled split takes memory for skill.",
        misleads="Near copies, such as a photo cropped twice, are not seen.",
    ),
    CheckInfo(
        code="group-leak",
        question="Are rows of the same patient, customer or device on both sides of the split?",
        rule="Fails when a column named like an id repeats across the split, or one that only "
        f"looks like an id does and that inflates the score. {_VOIDS} In time order it never "
        "voids them. A feature that is an ordinary category, such as a state, passes.",
        example="Each patient has five scans, and the model learns to recognise the patient.",
        misleads="If the model will only meet the same patients again, the score may be fair.",
    ),
    CheckInfo(
        code="time-leak",
        question="Was the model trained on the future and tested on the past?",
        rule="Fails when a feature or --time holds dates and the folds are not in their order; for "
        f"a column such as 'year', or an ignored one, only if that inflates the score. {_VOIDS}",
        example="Shuffled days let the model fill in between yesterday and tomorrow.",
        misleads="It cannot see an order that no column records, or a feature worked out later.",
    ),
    CheckInfo(
        code="target-leak",
        question="Does one feature all but give the answer?",
        rule=f"Fails when one feature alone reaches a balanced accuracy of {GIVEAWAY_ACCURACY:.0%} "
        f"or an R-squared of {GIVEAWAY_R2} (on values or ranks), unless the previous truth in a "
        "series does about as well; an id need only get half way from chance to perfect. It voids "
        "the figures if the model's own score is high enough to have used it.",
        example="'Reason for leaving' is filled in only for the customers who left.",
        misleads="Some tasks are truly this easy, and a leak spread over features is not seen.",
    ),
    CheckInfo(
        code="overfit",
        question="Does the model do far better on its training rows than on new ones?",
        rule=f"Fails when held-out rows keep under {OVERFIT_KEPT:.0%} of the training skill, "
        f"and lose {OVERFIT_LOST / 2:g} of ROC-AUC or {OVERFIT_LOST:g} of R-squared, by more than "
        "chance. It never voids the figures.",
        example="A deep tree has a ROC-AUC of 1.00 on its training rows and 0.62 on held-out rows.",
        misleads="Forests fit their training rows closely by design, and may still be the best.",
    ),
)
CODES = tuple(info.code for info in OF_TRAINING)


class Refit(NamedTuple):
    """The same held-out rows with a leak, then without it."""

    inflated: bool
    loss: str
    losses: tuple[float, float]
    metric: str
    values: tuple[float | None, float | None]


class Suspect(NamedTuple):
    """A column that crosses the split. It is `certain` if that is a fault even without evidence."""

    column: str
    certain: bool
    refit: Refit | None
    rows: int = 0

    @property
    def inflates(self) -> bool:
        return self.refit is not None and self.refit.inflated


class Giveaway(NamedTuple):
    column: str
    metric: str
    value: float
    gives_away: bool
    is_id: bool = False
    of_ranks: bool = False
    is_lag: bool = False


def _plain(value: float) -> str:
    """Two decimals, never rounded up to a perfect 1."""
    return f"{math.floor(value * 1e4) / 1e4:g}" if 0.995 <= value < 1 else number(value, 2)


def _evidence(refit: Refit | None, how: str) -> str:
    if refit is None:
        return f"The model could not be refitted {how}, so the effect is unknown."
    leaky, fair = refit.values
    change = f"the {refit.loss} goes from {number(refit.losses[0])} to {number(refit.losses[1])}"
    if leaky is not None and fair is not None:
        change += f" and {METRICS[refit.metric].spoken} from {_plain(leaky)} to {_plain(fair)}"
    doubt = ", which is no clear sign of an inflated score" * (not refit.inflated)
    return f"Refitted {how}, {change} on the rows that both runs held out{doubt}."


def overlap(copied: int, tested: int, refit: Refit | None, *, certain: bool) -> Check:
    saw = (
        f"Of {whole(tested)} held-out rows, {whole(copied)} {'has' if copied == 1 else 'have'} the "
        "same features and truth as a training row"
    )
    inflated = refit is not None and refit.inflated
    if not (certain or inflated):
        if refit is None and copied > 0.05 * tested:
            return not_checked(f"{saw}. That may be chance, and no refit could settle it.")
        return passed(f"{saw}, which is too few to matter or may be chance.")
    return failed(
        f"{saw}. {_evidence(refit, 'with copies on one side')}",
        "A model can remember such rows, and new rows will not be among them.",
        "Remove the copies, or let howgood make the split.",
        voids=inflated or (refit is None and copied > 0.05 * tested),
    )


def _worst(suspects: Sequence[Suspect]) -> Suspect | None:
    guilty = [each for each in suspects if each.inflates or each.certain]
    return max(guilty, key=lambda each: each.inflates, default=None)


def _cleared(suspects: Sequence[Suspect], doubt: str, how: str) -> Check:
    names = listed([quoted(each.column) for each in suspects])
    if any(each.refit is None for each in suspects):
        return not_checked(f"{names} {doubt}, but the model could not be refitted {how}.")
    return passed(f"{names} {doubt}, but a refit {how} is not clearly worse.")


def group_leak(
    suspects: Sequence[Suspect], tested: int, *, in_time_order: bool, categories: Sequence[str] = ()
) -> Check:
    """`categories` are features that cross the split, but were not taken for ids."""
    if not suspects and categories:
        return passed(
            f"The values of {listed([quoted(name) for name in categories])} repeat across the "
            "split, and were taken for ordinary categories. If new rows will bring new values, "
            "pass --group."
        )
    if not suspects:
        return passed("No id-like column repeats across the split in enough rows to matter.")
    worst = _worst(suspects)
    if worst is None:
        return _cleared(suspects, "may name groups", "with those on one side")
    name = quoted(worst.column)
    return failed(
        f"Of {whole(tested)} held-out rows, {whole(worst.rows)} share their {name} with a training "
        f"row. {_evidence(worst.refit, f'with each {name} on one side')}",
        f"The figures describe a {name} that the model has met before, not a new one.",
        f"{'If it must serve new ones, pass' if in_time_order else 'Pass'} --group {name}, and "
        "keep each on one side of the split.",
        voids=worst.inflates and not in_time_order,
    )


def time_leak(suspects: Sequence[Suspect]) -> Check:
    worst = _worst(suspects)
    if worst is None:
        return _cleared(suspects, "may put the rows in time order", "in that order")
    name = quoted(worst.column)
    return failed(
        f"The split does not follow the order of {name}: some training rows have a later value "
        f"than held-out rows. {_evidence(worst.refit, 'in that order')}",
        "If rows arrive in that order, the model has learned from the future.",
        f"In that case pass --time {name}, and train on earlier rows only. Otherwise this is no "
        "leak.",
        voids=worst.inflates,
    )


def target_leak(best: Giveaway | None, *, used: bool) -> Check:
    """`used` says that the model scores well enough to be leaning on such a feature."""
    if best is None:
        return not_checked("It needs 30 rows, a truth that varies, and a feature that is no id.")
    name, metric = quoted(best.column), METRICS[best.metric].spoken
    metric += " on ranks" * best.of_ranks
    if not best.gives_away:
        lag = ", but the previous truth does about as well" * best.is_lag
        return passed(
            f"No feature looks like a giveaway. The strongest alone is {name}: its {metric} is "
            f"{_plain(best.value)}{lag}."
        )
    if best.is_id:
        return failed(
            f"Column {name} is named like an id, yet alone its {metric} is {_plain(best.value)}.",
            "The rows were probably numbered in the order of their outcome or their time.",
            f"Pass it as --id, --group or --time, or --ignore {name}.",
            voids=used,
        )
    return failed(
        f"Column {name} all but gives the answer: alone, its {metric} is {_plain(best.value)}.",
        "Such a column is usually filled in after the outcome, and unknown when it is needed.",
        f"Unless it is known at the time of predicting, pass --ignore {name}.",
        voids=used,
    )


def overfit(
    metric: str, values: tuple[float, float], skills: tuple[float, float], *, clear: bool
) -> Check:
    """Each pair is of training rows, then held-out rows. `clear`: they differ beyond chance."""
    saw = (
        f"{METRICS[metric].title} is {_plain(values[0])} on training rows and {_plain(values[1])} "
        "on held-out rows."
    )
    trained, held = skills
    kept = max(held, 0.0)
    if not (clear and trained - kept >= OVERFIT_LOST and kept < OVERFIT_KEPT * trained):
        return passed(saw)
    return failed(
        saw,
        "Much of what the model learned does not carry over, which the held-out figures allow for.",
        "A simpler model, more regularisation or more rows may do better.",
    )

"""The checks that need the data and the model, described without importing scikit-learn."""

from howgood.engine.check import CheckInfo

GIVEAWAY_ACCURACY = 0.97
GIVEAWAY_R2 = 0.99
GIVEAWAY_ID = 0.5
OVERFIT_LOST = 0.2
OVERFIT_KEPT = 0.6
"""These three are of skill, which runs from 0 for chance to 1 for perfect."""

_VOIDS = (
    "A refit without the leak settles it: the check voids the figures if that is clearly worse, "
    "passes if it is about as good, and is not checked if it is worse by what may be noise."
)

OF_TRAINING = (
    CheckInfo(
        code="train-test-overlap",
        question="Was the model tested on copies or blends of rows that it was trained on?",
        rule="Fails when held-out rows copy the features and truth of training rows, and that "
        f"cannot be chance or it inflates the score. {_VOIDS} It also fails, and voids them, "
        "when held-out rows of a class lie in line with two other rows, as SMOTE makes them.",
        example="Each row is there three times, so a shuffled split takes memory for skill.",
        misleads="Near copies, such as a photo cropped twice, are not seen. Nor are blends in "
        "a regression, or among fewer than two finely measured features.",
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
        f"a column such as 'year', or an ignored one, only if that inflates the score. {_VOIDS} "
        "It also voids them where a feature is an earlier truth, lagged by less than the horizon.",
        example="Shuffled days let the model fill in between yesterday and tomorrow.",
        misleads="It cannot see an order that no column records, or a feature worked out later.",
    ),
    CheckInfo(
        code="target-leak",
        question="Does one feature all but give the answer?",
        rule=f"Fails when one feature alone reaches a balanced accuracy of {GIVEAWAY_ACCURACY:.0%} "
        f"or an R-squared of {GIVEAWAY_R2} (on values or ranks), unless an earlier truth in a "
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

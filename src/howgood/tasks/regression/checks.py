"""Checks on a model of amounts."""

import math

from howgood.engine.check import CheckInfo, failed, not_checked, passed
from howgood.engine.task import Evaluation
from howgood.records import Check
from howgood.stats.measure import Measure
from howgood.tasks.regression.summary import Amounts
from howgood.wording import percent, plural, whole

_CLEARLY = 0.99
_POINTS_OFF = 0.05
_TIMES_OFF = 1.5


@CheckInfo(
    code="big-misses",
    question="Do a few rows make up most of a regression's squared error?",
    rule="Fails when the largest 1% of the residuals hold a third or more of it. Under 200 rows, "
    "that must also be too much for normal errors, at the 1% level.",
    example="Seven rents are off by about 1,000 and one by 6,000: 80% of the squared error.",
    misleads="Where the target spans several orders of magnitude, such residuals are natural.",
    needs=Amounts,
    otherwise="It needs the full report of a regression, with five rows or more.",
    urgency=1,
)
def big_misses(found: Evaluation[Amounts]) -> Check | None:
    profile, rows = found.summary.profile, found.data.size.rows
    if profile is None or rows < 5:
        return None
    share, top = profile.top_share or 0.0, profile.top_rows
    if share >= 1 / 3 and rows < 200:
        from scipy.special import betaincc

        # The chance that some set of this many normal errors holds such a share (Cochran's test).
        by_chance = math.comb(rows, top) * float(betaincc(top / 2, (rows - top) / 2, share))
        share = share if by_chance < 0.01 else 0.0
    if share < 1 / 3:
        return passed("No few rows dominate the squared error.")
    return failed(
        f"The largest {'miss' if top == 1 else f'{top:,} misses'} of {rows:,} "
        f"{'holds' if top == 1 else 'hold'} {percent(share)} of the squared error.",
        "RMSE and R-squared mostly describe such rows, and their intervals may be too narrow.",
        "Look at the largest misses for faults in the data, and use MAE for the typical miss.",
    )


def _is_off(least: Measure, most: Measure, stated: float) -> bool:
    """Truths that equal a quantile, as counts do, may be taken to lie on either side of it."""
    rarer = min(stated, 1 - stated)
    allowed = min(_POINTS_OFF, rarer * (_TIMES_OFF - 1))
    sides = (least, 0, 1), (most, 1, -1)
    return any(
        (ends := measure.bounds(_CLEARLY)) is not None
        and sign * (ends[end] - stated) > 0
        and sign * ((measure.value or 0.0) - stated) >= allowed
        for measure, end, sign in sides
    )


@CheckInfo(
    code="miscalibrated",
    question="Does a band hold the truth as often as it says?",
    rule="For quantiles, it fails when the outermost band, or a lone quantile, is off its level by "
    "5 points or by half of the share that should miss, and too far for chance.",
    example="A 90% band holds 41% of the truths.",
    misleads="A band that passes may be too wide in some rows and too narrow in others.",
    needs=Amounts,
    otherwise="For amounts, it needs --quantile.",
)
def band_is_off(found: Evaluation[Amounts]) -> Check | None:
    if not (found.task.model.quantiles and found.data.size.varies):
        return None
    bands = found.summary.bands
    least, most, stated = bands.held(strictly=True), bands.held(), bands.stated
    share, level = percent(most.value or 0.0), percent(stated, 4, trim=True)
    saw = f"The {level} band holds {share} of the truths"
    if len(bands.levels) == 1:
        saw = f"Of the truths, {share} are at or below the {level} quantile"
    if not _is_off(least, most, stated):
        return passed(f"{saw}, which is not clearly far off.")
    if 2 * bands.crossed > found.data.size.rows:
        return not_checked("The quantiles are crossed in most rows.")
    too = ("narrow", "wide") if len(bands.levels) > 1 else ("low", "high")
    return failed(
        f"{saw}.",
        f"It is too {too[(most.value or 0.0) > stated]}, so plans based on it misjudge the risk.",
        "Set it from the errors on rows that the model was not fitted on, as conformal methods do.",
    )


@CheckInfo(
    code="crossed-quantiles",
    question="Is a lower quantile ever predicted above a higher one?",
    rule="Fails when that is so in any row. The figures are of the columns as they were given.",
    example="The 0.1 quantile is 52 and the median 50, from two models that were fitted apart.",
    misleads="Where it is so in most rows, the columns were probably named the wrong way round.",
    needs=Amounts,
    otherwise="It needs two or more of --quantile.",
)
def crossed_quantiles(found: Evaluation[Amounts]) -> Check | None:
    if len(found.task.model.quantiles) < 2:
        return None
    crossed, rows = found.summary.bands.crossed, found.data.size.rows
    if not crossed:
        return passed("The quantiles are in order in every row.")
    return failed(
        f"The quantiles are crossed in {whole(crossed)} of {plural(rows, 'row')}.",
        "A lower one is then above a higher one, and a band that is crossed holds nothing.",
        "Check which column was given to each level."
        if 2 * crossed > rows
        else "Sort each row's quantiles, which cannot raise the pinball loss.",
    )

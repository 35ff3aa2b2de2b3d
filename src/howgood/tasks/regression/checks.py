"""Checks on a model of amounts."""

import math

from howgood.engine.check import CheckInfo, failed, passed
from howgood.engine.task import Evaluation
from howgood.records import Check
from howgood.tasks.regression.summary import Amounts
from howgood.wording import percent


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

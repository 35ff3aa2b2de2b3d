"""The checks on trials, and on the rows by which a judge is corrected."""

import math

from howgood.data.blocks import Array, Block, column_of
from howgood.engine.check import CheckInfo, failed, not_checked, passed
from howgood.engine.task import Evaluation
from howgood.records import Check
from howgood.stats.intervals import critical
from howgood.stats.moments import mean_of, spread_of
from howgood.tasks.outcome.summary import Examples
from howgood.wording import apart, whole

_STRICT, _STRICTER = 0.99, 0.999


@CheckInfo(
    code="checked-rows",
    question="Were the rows that correct a judge picked at random?",
    rule="Fails when the judge's marks on the checked rows differ from its marks on all the rows, "
    "beyond chance at 99.9%.",
    example="People looked only at the answers that the judge failed.",
    misleads="Rows may be picked by something that the marks do not show, such as their length.",
    needs=Examples,
    otherwise="It needs a judge's outcomes, with a truth for some rows.",
)
def checked_rows(found: Evaluation[Examples]) -> Check | None:
    checked, data = found.summary.checked, found.data
    if checked is None or not checked.rows:
        return None
    selection, unchecked = checked.selection, 1 - checked.weight / data.size.weight
    at_random = checked.marks_variance * unchecked / checked.units
    error = math.sqrt(max(at_random, spread_of(data, selection).second * data.size.bessel))
    reach = critical(_STRICTER, max(min(checked.units - 1, data.size.degrees), 1.0)) * error
    if abs(selection.value) <= reach + 1e-9 * abs(checked.marks.value):
        return passed("The judge marks the checked rows much as it does the rest.")
    theirs, overall = apart(checked.mark, checked.marks.value)
    return failed(
        f"The checked rows are no random sample: the judge's marks average {theirs} on them, "
        f"and {overall} on all the rows.",
        "Its mistakes on them need not be those that it makes on the rest.",
        "Check rows that are drawn at random, and leave the truth of any others empty.",
        voids=True,
    )


@CheckInfo(
    code="uneven-trials",
    question="Did an example's outcomes decide how often it was tried?",
    rule="Fails when the examples with more trials have better or worse outcomes, beyond chance "
    "at 99%.",
    example="Failures were tried again until they passed, so no example ends on a failure.",
    misleads="Giving known hard examples more trials in advance does no harm, and looks the same.",
    needs=Examples,
    otherwise="It needs outcomes with repeated trials.",
    urgency=1,
)
def uneven_trials(found: Evaluation[Examples]) -> Check | None:
    summary, data = found.summary, found.data
    (fewest, most), keys = summary.trials, summary.keys
    if most == 1:
        return None
    if fewest == most:
        return passed(f"Every example has {whole(most)} trials.")
    if not data.size.varies:
        return not_checked("It needs more examples.")
    usual, typical = (mean_of(data, column_of(key)).value for key in (keys.trials, keys.value))

    def product(block: Block) -> Array:
        both: Array = (block[keys.trials] - usual) * (block[keys.value] - typical)
        return both

    together = mean_of(data, product)
    spread, size = spread_of(data, together), data.size
    degrees = max(min(size.units - 1, spread.degrees), 1.0)
    # Where one example has all the extra trials, its own share of the spread is all there is.
    error = math.sqrt(spread.second * size.bessel + together.value**2 / size.units)
    if abs(together.value) <= critical(_STRICT, degrees) * error + 1e-12 * abs(usual * typical):
        return passed("The number of trials varies, but not clearly with the outcomes.")
    return failed(
        f"Examples have from {whole(fewest)} to {whole(most)} trials, and those with more do "
        f"{'better' if together.value > 0 else 'worse'}.",
        "Each example counts once; but if trials stopped at a pass, the mean flatters the model.",
        "Fix the number of trials in advance, or keep only each example's first.",
    )

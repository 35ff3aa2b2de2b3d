"""Checks on what the figures can be taken to show."""

import math

import numpy as np

from howgood.analysis.findings import Findings
from howgood.checks.registry import check, failed, not_checked, passed
from howgood.metrics import METRICS
from howgood.records import Check
from howgood.uncertainty.measure import Measure
from howgood.wording import figures as written
from howgood.wording import listed, number, percent, plural, quoted, whole

ENOUGH_ROWS = 30
ENOUGH_IN_EACH_OF_MANY = 10
ENOUGH_GROUPS = 20


def _shown(name: str, value: float) -> str:
    return percent(value) if METRICS[name].share else number(value)


@check(
    "accuracy-trap",
    question="Does accuracy look good only because one class is common?",
    rule="Fails when one class has 70% of the rows or more, accuracy is at least 70%, and under "
    "30% of the rarer rows are recognised. A cut set by capacity, cost or a target passes if it "
    "beats chance.",
    example="With 2% fraud, a model that never flags is 98% accurate and finds nothing.",
    misleads="Passing does not make accuracy a good guide on uneven classes.",
)
def accuracy_trap(findings: Findings) -> Check:
    figures = findings.figures
    if figures.cells is None or np.count_nonzero(figures.class_shares) < 2:
        return not_checked("It needs predicted classes, and two classes in the truth.")
    shares, labels = figures.class_shares, figures.job.setup.classes
    right = figures.cells.weight.reshape(len(labels), -1).diagonal() / figures.cells.weight.sum()
    common, accuracy = int(shares.argmax()), float(right.sum())
    found = float(np.delete(right, common).sum() / np.delete(shares, common).sum())
    on_purpose = figures.cut and figures.cut.rule not in ("default", "threshold", "given")
    useful = on_purpose and found + right[common] / shares[common] > 1
    if min(shares[common], accuracy) < 0.7 or found >= 0.3 or useful:
        return passed("Accuracy is not hiding a failure on the rarer rows.")
    return failed(
        f"Accuracy is {percent(accuracy)}, but always answering {quoted(labels[common])} scores "
        f"{percent(float(shares[common]))}, and the model gets {percent(found)} of the rarer "
        "rows right.",
        "Accuracy here mostly reflects the common class.",
        "Judge it by recall and precision, or by balanced accuracy.",
    )


@check(
    "few-cases",
    question="Are there enough rows for the figures to mean much?",
    rule=f"Fails under {ENOUGH_ROWS} rows in either of two classes, {ENOUGH_IN_EACH_OF_MANY} in "
    f"any of many, {ENOUGH_ROWS} in all, or {ENOUGH_GROUPS} groups. Uneven weights count as fewer.",
    example="With 8 real cases, one more catch moves recall by 12 points.",
    misleads="Enough rows for a rough figure may be far too few to compare two good models.",
)
def few_cases(findings: Findings) -> Check:
    figures = findings.figures
    size, cells, saw = figures.data.size, figures.class_cells, None

    def worth(rows: float, effective: float) -> str:
        fewer = f", worth about {whole(effective)} once weighted" * (round(effective) < round(rows))
        return f"{'only ' * bool(rows)}{plural(rows, 'row')}{fewer}"

    if cells is not None:
        effective = np.divide(
            cells.weight**2, cells.square, out=0 * cells.weight, where=cells.weight > 0
        )
        binary = figures.task == "binary"
        least = ENOUGH_ROWS if binary else ENOUGH_IN_EACH_OF_MANY
        short = np.flatnonzero((effective.round() < least) & ((cells.rows > 0) | binary))
        if len(short):
            k = short[effective[short].round(6).argmin()]
            label = quoted(figures.job.setup.classes[k])
            more = (
                f", and {plural(len(short) - 1, 'other class', 'other classes')} fewer than {least}"
            )
            more *= len(short) > 1
            saw = f"The class {label} has {worth(cells.rows[k], effective[k])}{more}."
    if saw is None and round(size.weight**2 / size.square) < ENOUGH_ROWS:
        saw = f"The data has {worth(size.rows, size.weight**2 / size.square)}."
    if saw is None and size.groups is not None and size.groups < ENOUGH_GROUPS:
        saw = f"The rows come from only {plural(size.groups, 'group')}."
    if saw is None:
        return passed("There are enough rows for the intervals to be relied on.")
    return failed(
        saw,
        "With so few, the figures can swing widely and their intervals are rough.",
        "Read the intervals and not the values, and gather more if you can.",
    )


@check(
    "missing-rows",
    question="Could the rows that got no prediction change the result?",
    rule="Fails when counting them as mistakes moves the lead metric outside its interval. In a "
    "regression, a mistake is the largest miss seen.",
    example="150 of 200 real cases got no score: recall is 80% on the rest, but 20% on all.",
    misleads="Rows that never reached the file cannot be counted.",
)
def missing_rows(findings: Findings) -> Check:
    unscored, name = findings.unscored, findings.lead.metric
    if unscored is None:
        return passed("Every row with a truth has a prediction.")
    figures, metric = findings.figures, METRICS[name]
    seen = figures.judged[name].estimate(figures.job.settings.confidence)
    rows, worst = plural(unscored.rows, "row"), unscored.worst[name].value
    if seen.low is None or seen.high is None:
        return not_checked(f"{rows} had no prediction, but {metric.spoken} has no interval.")
    if worst is not None and seen.low <= worst <= seen.high:
        return passed(f"{rows} had no prediction, too few to move {metric.spoken} much.")
    value = written(seen, share=metric.share)[0]
    moved = "without bound" if worst is None else f"from {value} to {_shown(name, worst)}"
    return failed(
        f"{rows} had a truth but no prediction, and counted as mistakes would move "
        f"{metric.spoken} {moved}.",
        "If those are the hard ones, the figures flatter the model.",
        "Score them, or give them the answer that they would get in use.",
    )


@check(
    "too-good",
    question="Is the result so near perfect that the answer may have leaked into the model?",
    rule="Fails at a ROC-AUC or R-squared of 0.9999, or without scores an accuracy and balanced "
    "accuracy of 99.9%, on at least 50 rows of which 20 are outside the largest class (in a "
    "regression, on 20 rows).",
    example="'Date of cancellation' was a feature in a model of who will cancel.",
    misleads="Some tasks are truly this easy, and most leaks are smaller than this.",
)
def too_good(findings: Findings) -> Check:
    figures = findings.figures
    values = {n: each.value for n, each in figures.measures.items() if each.value is not None}
    rows, cells = figures.data.size.rows, figures.class_cells
    limits = {"roc_auc": 0.9999, "roc_auc_macro": 0.9999, "r2": 0.9999, "balanced_accuracy": 0.999}
    names = [name for name in limits if name in values]
    enough = rows >= 20 if cells is None else rows >= 50 and rows - cells.rows.max() >= 20
    if not (names and enough):
        return not_checked(
            "There are too few rows, or classes, for a perfect result to be suspect."
        )
    perfect = [name for name in names if values[name] >= limits[name]]
    if not perfect:
        return passed("The result is not suspiciously close to perfect.")
    name = perfect[0]
    value = (
        percent(values[name])
        if METRICS[name].share
        else f"{math.floor(values[name] * 1e5) / 1e5:g}"
    )
    return failed(
        f"{METRICS[name].title} is {value} on {whole(rows)} rows, which is suspiciously good.",
        "Usually the model was tested on its training rows, or a feature gives the answer away.",
        "Run 'howgood validate' on the data to look for a leak.",
    )


@check(
    "big-misses",
    question="Do a few rows make up most of a regression's squared error?",
    rule="Fails when the largest 1% of the misses hold a third or more of it. Under 200 rows, that "
    "must also be too much for normal errors, at the 1% level.",
    example="Seven rents are off by about 1,000 and one by 6,000: 80% of the squared error.",
    misleads="Where the target spans several orders of magnitude, such misses are natural.",
)
def big_misses(findings: Findings) -> Check:
    profile, rows = findings.errors, findings.figures.data.size.rows
    if profile is None or rows < 5:
        return not_checked("It needs the full report of a regression, with five rows or more.")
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


def _clearly_outside(
    measure: Measure, ideal: float, tolerance: tuple[float, float], level: float
) -> bool:
    ends = measure.bounds(level)
    if ends is None or measure.value is None:
        return False
    return not (ends[0] <= ideal <= ends[1] or tolerance[0] <= measure.value <= tolerance[1])


@check(
    "miscalibrated",
    question="When the model says 30%, does it happen about 30% of the time?",
    rule="Fails when the calibration intercept is beyond 0.25 either way, the slope is outside 0.8 "
    "to 1.25, or a tenth of the rows is over 10 points off; each must be too far off for chance.",
    example="A model trained on rebalanced classes says 50% for rows of which 10% are cases.",
    misleads="It matters only if the scores are read as chances. Ranking is not affected.",
)
def miscalibrated(findings: Findings) -> Check:
    found, cells = findings.calibrated, findings.figures.class_cells
    if found is None or cells is None:
        return not_checked("It needs the full report, and probabilities.")
    if cells.rows.sum() - cells.rows.max() < 10 or cells.rows.sum() < 40:
        return not_checked("There are too few rows to judge the probabilities.")
    off = [
        (predicted, observed.value or 0.0)
        for _, predicted, observed in found.curve
        if _clearly_outside(observed, predicted, (predicted - 0.1, predicted + 0.1), 0.9995)
    ]
    faults = []
    if _clearly_outside(found.slope, 1, (0.8, 1.25), 0.998):
        slope = found.slope.value or 0
        manner = "reversed" if slope < 0 else "too extreme" if slope < 1 else "too cautious"
        faults.append(f"{manner} (slope {slope:.2f}, ideally 1)")
    if _clearly_outside(found.intercept, 0, (-0.25, 0.25), 0.998):
        intercept = found.intercept.value or 0
        direction = "low" if intercept > 0 else "high"
        faults.append(f"too {direction} (intercept {intercept:.2f}, ideally 0)")
    if off and not faults:
        said, happened = max(off, key=lambda pair: round(abs(pair[0] - pair[1]), 9))
        faults.append(f"off: what is given {percent(said)} happens {percent(happened)} of the time")
    if not faults:
        return passed("The probabilities are not clearly off from what happened.")
    whose = "The top class's" if findings.figures.task == "multiclass" else "The"
    return failed(
        f"{whose} probabilities are {listed(faults)}.",
        "They should not be read as chances, however well they rank.",
        "Recalibrate them on held-out rows, or use only their order.",
    )


@check(
    "weak-segment",
    question="Does the model do clearly worse on some segment than on the others?",
    rule="Sets each segment of --by against the others on ROC-AUC (or specificity) and recall, on "
    "accuracy for many classes, or on MAE, with Bonferroni's correction at 5%. The gap must be 3 "
    "points of ROC-AUC or accuracy, 5 of recall or specificity, or 15% of MAE. With scores, a "
    "lower recall where cases are also rarer is expected, and passes.",
    example="ROC-AUC is 0.55 for customers in their first month, and 0.85 for the rest.",
    misleads="A small segment can be weak and pass. Errors are larger where the target is larger.",
)
def weak_segment(findings: Findings) -> Check:
    found = findings.segments
    if not found.slices:
        return not_checked("No segments were asked for; see --by.")
    if not found.compared:
        return not_checked("No two segments have enough rows to be compared.")
    if not found.weaknesses:
        return passed(f"None of the {found.compared:,} segments is clearly worse than the rest.")
    worst = found.weaknesses[0]
    others = {f"{quoted(each.column)} = {quoted(each.label)}": 0 for each in found.weaknesses}
    also = f" Also weak: {listed(list(others)[1:], 3)}." if len(others) > 1 else ""
    return failed(
        f"Where {quoted(worst.column)} is {quoted(worst.label)} ({plural(worst.rows, 'row')}), "
        f"{METRICS[worst.metric].spoken} is {_shown(worst.metric, worst.value)}, against "
        f"{_shown(worst.metric, worst.others)} in the other segments.",
        f"The overall figures overstate how well it serves those rows.{also}",
        "Look at what sets them apart before relying on it there.",
    )

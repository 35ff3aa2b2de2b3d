"""The sentences that say how a model of many classes, or of amounts, goes wrong."""

import numpy as np

from howgood.analysis.figures import Figures
from howgood.data.blocks import Array
from howgood.records import Estimate
from howgood.report.phrases import bracketed, share_like, with_range
from howgood.wording import figures, percent, plural, quoted, whole


def of_classes(found: Figures, lead: str) -> list[str]:
    assert found.cells is not None
    labels = found.job.setup.classes
    table = found.cells.weight.reshape(len(labels), -1)
    if lead == "accuracy":
        return [_weakest(found, table)]
    right, rows = float(table.trace()), float(table.sum())
    accuracy, likely = share_like(found, "accuracy", min(right / rows, 1.0))
    if found.data.weighted:
        overall = f"{accuracy} by weight{bracketed(likely)}"
    else:
        overall = f"{whole(right)} of {plural(rows, 'row')}{bracketed(accuracy, likely)}"
    common = int(found.class_shares.round(12).argmax())
    by_default = share_like(found, "accuracy", float(found.class_shares[common]))[0]
    return [
        _weakest(found, table),
        f"Overall it is right for {overall}, where always answering {quoted(labels[common])} "
        f"would be right for {by_default}.",
    ]


def _weakest(found: Figures, table: Array) -> str:
    labels, actual = found.job.setup.classes, table.sum(axis=1)
    wrong = table * ~np.eye(len(labels), dtype=bool)
    if not wrong.any():
        return "It makes no mistake on any class."
    erring = np.flatnonzero(wrong.any(axis=1))
    recalls = (table.diagonal()[erring] / actual[erring]).round(12)
    k = erring[recalls.argmin()]
    shares = (wrong[k] / wrong[k].sum()).round(12)
    most = np.flatnonzero(shares == shares.max())
    mistaken = " or ".join(quoted(labels[j]) for j in most[:2])
    mistaken += ", among others" * (len(most) > 2)
    recall = percent(float(table[k, k] / actual[k]))
    finds = f"{whole(table[k, k])} of {plural(actual[k], 'row')} ({recall})"
    equals = int((recalls == recalls.min()).sum()) - 1
    level_with = f" (level with {plural(equals, 'other')})" if equals else ""
    return (
        f"It is weakest on {quoted(labels[k])}{level_with}, where it finds "
        f"{f'{recall} by weight' if found.data.weighted else finds}; its misses there are most "
        f"often taken for {mistaken}."
    )


def of_amounts(found: Figures, lead: str) -> list[str]:
    measured = {name: each for name, each in found.measures.items() if each.value is not None}
    shown, sentences = found.estimates(measured), []
    if "median_absolute_error" in shown:
        column = found.job.setup.source.columns.get("truth")
        units = f", in the units of {quoted(column)}" if column else ""
        typical = figures(shown["median_absolute_error"], share=False)[0]
        sentences.append(f"The typical (median) miss is {typical}{units}.")
    if "mae" in shown and lead != "mae":
        sentences.append(f"The average miss is {with_range('mae', shown['mae'])}.")
    mae, rmse = shown.get("mae", Estimate()), shown.get("rmse", Estimate())
    loses_to_median = lead == "mae" and mae.high and mae.baseline and mae.high >= mae.baseline
    if loses_to_median and rmse.high and rmse.baseline and rmse.high < rmse.baseline:
        sentences.append(
            "It does beat always predicting the mean on RMSE, which suits a model of averages "
            "better (--lead rmse)."
        )
    bias = shown.get("bias", Estimate())
    if bias.value and bias.low and bias.high and (bias.low > 0) == (bias.high > 0):
        size = figures(Estimate(abs(bias.value), bias.low, bias.high), share=False)[0]
        direction = "high" if bias.value > 0 else "low"
        sentences.append(f"On average it predicts {size} too {direction}.")
    return sentences

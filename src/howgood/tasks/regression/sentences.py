"""The sentences that say how far off a model of amounts is."""

from typing import Any

from howgood.engine.task import Evaluation
from howgood.records import Estimate
from howgood.wording import figures, likely, quoted


def of_amounts(found: Evaluation[Any], lead: str, room: int) -> list[str]:
    measured = {name: each for name, each in found.measures.items() if each.value is not None}
    shown, sentences = found.task.estimates(measured), []
    if "median_absolute_error" in shown:
        column = found.task.setup.source.columns.get("truth")
        units = f", in the units of {quoted(column)}" if column else ""
        typical = figures(shown["median_absolute_error"], share=False)[0]
        sentences.append(f"The typical (median) miss is {typical}{units}.")
    if "mae" in shown and lead != "mae":
        sentences.append(f"The average miss is {likely(shown['mae'], share=False)}.")
    beaten = {name for name, each in shown.items() if each.gain and (each.gain.low or 0) > 0}
    if lead == "mae" and "mae" not in beaten and "rmse" in beaten:
        sentences.append(
            f"It does beat {found.against('rmse')} on RMSE, which suits a model of averages "
            "better (--lead rmse)."
        )
    bias = shown.get("bias", Estimate())
    if bias.value and bias.low and bias.high and (bias.low > 0) == (bias.high > 0):
        size = figures(Estimate(abs(bias.value), bias.low, bias.high), share=False)[0]
        direction = "high" if bias.value > 0 else "low"
        sentences.append(f"On average it predicts {size} too {direction}.")
    return sentences

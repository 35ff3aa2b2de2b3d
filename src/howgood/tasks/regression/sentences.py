"""The sentences that say how far off a model of amounts is."""

from typing import Any

from howgood.engine.task import Evaluation
from howgood.records import Estimate
from howgood.wording import figures, likely, percent, quoted


def of_amounts(found: Evaluation[Any], lead: str, room: int) -> list[str]:
    shown, sentences = measured(found), []
    if "median_absolute_error" in shown:
        column = found.task.setup.source.columns.get("truth")
        units = f", in the units of {quoted(column)}" if column else ""
        typical = figures(shown["median_absolute_error"], share=False)[0]
        sentences.append(f"The typical (median) miss is {typical}{units}.")
    sentences += of_band(shown)
    if "mae" in shown and lead != "mae":
        sentences.append(f"The average miss is {likely(shown['mae'], share=False)}.")
    beaten = {name for name, each in shown.items() if each.gain and (each.gain.low or 0) > 0}
    if lead == "mae" and "mae" not in beaten and "rmse" in beaten:
        sentences.append(
            f"It does beat {found.against('rmse')} on RMSE, which suits a model of averages "
            "better (--lead rmse)."
        )
    return sentences + of_bias(shown)


def measured(found: Evaluation[Any]) -> dict[str, Estimate]:
    return found.task.estimates(
        {x: each for x, each in found.measures.items() if each.value is not None}
    )


def of_band(shown: dict[str, Estimate]) -> list[str]:
    if (coverage := shown.get("coverage")) is None:
        return []
    stated = percent(coverage.baseline or 0.0, 4, trim=True)
    return [f"Its {stated} band holds {likely(coverage, share=True)} of the truths."]


def of_bias(shown: dict[str, Estimate], where: str = "") -> list[str]:
    bias = shown.get("bias", Estimate())
    if not (bias.value and bias.low and bias.high and (bias.low > 0) == (bias.high > 0)):
        return []
    size = figures(Estimate(abs(bias.value), bias.low, bias.high), share=False)[0]
    return [f"On average{where} it predicts {size} too {'high' if bias.value > 0 else 'low'}."]

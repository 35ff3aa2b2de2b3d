"""The sentences that say by how much, how far ahead and in which series a forecast helps."""

from typing import Any

from howgood.engine.metric import Metric
from howgood.engine.task import Evaluation
from howgood.records import BySeries, Forecast
from howgood.stats.measure import Measure
from howgood.tasks.forecast.details import forecast_of
from howgood.tasks.forecast.horizons import stopping, worse_up_to
from howgood.tasks.regression.sentences import measured, of_band, of_bias
from howgood.wording import listed, percent, plural, quoted, significant, whole

_PLAIN_ERRORS = ("mae", "wape")
_MANY_TIMES = 3
_NEARLY_ALL = 0.9


def has_ratio(found: Evaluation[Any], lead: str, measure: Measure) -> bool:
    """Whether the lead can be told as a share of the baseline's."""
    losses = found.task.metrics[lead].direction < 0 and found.task.metrics[lead].bounds[0] == 0
    return bool(
        losses and measure.value is not None and measure.baseline and measure.baseline.value
    )


def relative(ratio: float) -> str:
    """Fit to stand between "is" and a baseline."""
    if abs(ratio - 1) < 1e-9:
        return "the same as that of"
    if ratio >= _MANY_TIMES:
        return f"{significant(ratio, 2)} times that of"
    return f"{percent(abs(1 - ratio))} {'smaller' if ratio < 1 else 'larger'} than"


def of_forecasts(found: Evaluation[Any], lead: str, room: int) -> list[str]:
    record, shown, sentences = forecast_of(found, lead), measured(found), []
    claim, metric = found.task.claim(found, lead), found.task.metrics[lead]
    if claim.against and claim.measure.baseline:
        ratio = (claim.measure.value or 0.0) / (claim.measure.baseline.value or 1.0)
        error = "error" if lead in _PLAIN_ERRORS else metric.spoken
        sentences.append(f"Its {error} is {relative(ratio)} {found.against(lead)}.")
    carried = _carried(record.series)
    by_series = [] if carried or not record.series else _ahead(record.series)
    many_lack = found.summary.rows_with_baseline < _NEARLY_ALL * found.data.size.rows
    return [
        *sentences,
        *carried,
        *_by_horizon(record, metric),
        *by_series,
        *of_band(shown),
        *of_bias(shown, " over all the rows" * many_lack),
    ]


def _by_horizon(record: Forecast, metric: Metric) -> list[str]:
    clauses = [stopping(record, metric)] if record.stops_at else []
    if last := worse_up_to(record.horizons):
        clauses.insert(
            0, f"up to {plural(last, record.unit)} ahead it is clearly worse than the baseline"
        )
    said = ", and ".join(clauses)
    return [f"{said[0].upper()}{said[1:]}."] if said else []


def _ahead(series: BySeries) -> list[str]:
    if series.judged < 3:
        return []
    which = {0: "none of the", series.judged: "all"}.get(
        series.ahead, f"{whole(series.ahead)} of the"
    )
    having = " that have one" * (series.judged < series.count)
    worst = f"; the worst is {quoted(series.ranked[0].name)}" * (series.ahead < series.judged)
    return [f"It is ahead of the baseline in {which} {series.judged:,} series{having}{worst}."]


def _carried(series: BySeries | None) -> list[str]:
    if series is None or series.largest_share is None:
        return []
    few, rest = series.largest, series.gain_of_rest
    names = f" ({listed([*map(quoted, few.names)])})" * (few.count <= 2)
    carry = "A large series carries" if few.count == 1 else "A few large series carry"
    holds, of_squares = "holds" if few.count == 1 else "hold", series.metric != "mae"
    said = (
        f"{carry} the total: {few.count:,} of {series.judged:,}{names} {holds} "
        f"{percent(series.largest_share)} of the baseline's {'squared ' * of_squares}error"
    )
    if rest is not None:
        how = relative(1 - rest).removesuffix(" that of")
        said += f", and in the rest the model's {'RMSE' if of_squares else 'error'} is {how} the "
        said += "baseline's"
    return [f"{said}."]

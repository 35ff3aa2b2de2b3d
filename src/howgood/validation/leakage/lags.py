"""Find a feature that repeats a truth which was not yet known at the forecast's cutoff."""

import numpy as np

from howgood.engine.check import failed
from howgood.records import Check
from howgood.validation.splits.origins import Origins
from howgood.validation.study import Study
from howgood.wording import plural, quoted

_LONGEST = 400
_MOST_ROWS = 2_000
_FEWEST_ROWS = 20
_NEARLY_ALL = 0.9


def short_lag(study: Study, origins: Origins | None) -> Check | None:
    if origins is None:
        return None
    series = study.rows.get("series", np.zeros(study.size))
    order = np.lexsort([origins.time, series])
    series, time, truth = series[order], origins.time[order], study.truth[order]
    places = np.arange(study.size)[:: max(study.size // _MOST_ROWS, 1)]
    numbers = [each for each in study.features if each.kind == "number"]
    for lag in range(1, _LONGEST):
        at = places[places > lag]
        at = at[
            (series[at - lag] == series[at]) & (time[at - lag] > origins.known_up_to[order[at]])
        ]
        if not len(at):
            break
        # Where the truth stands still, a fair lag would match it too.
        at = at[(truth[at - lag] != truth[at - lag - 1]) & (time[at - lag] < time[at])]
        for feature in numbers if len(at) >= _FEWEST_ROWS else ():
            same = np.isclose(feature.values[order[at]], truth[at - lag], rtol=1e-6, atol=0)
            if same.mean() >= _NEARLY_ALL:
                return failed(
                    f"Column {quoted(feature.name)} is the truth of {plural(lag, 'row')} earlier "
                    "in its series, which is not yet known at the forecast's cutoff.",
                    "The model is then tested nearer than the horizon, and the baseline is not.",
                    "Lag the features by at least the horizon, or leave it out with --ignore.",
                    voids=True,
                )
    return None

"""The few hundred thresholds that stand for all of them in curves and in calibration."""

import numpy as np

from howgood.data.blocks import Array
from howgood.stats.quantiles import NUDGE
from howgood.stats.ranking import Ranking, Stops

EVERY_THRESHOLD_UP_TO = 1000
TENTHS = np.arange(1, 11) / 10


def outline(
    ranking: Ranking, thresholds: Array, marked: list[float], around: float | None = None
) -> tuple[Stops, Array]:
    """Stops that answer for `thresholds`, and which of them to draw.

    Those drawn are spread over the rows and the positives, are closer at the top of the list and
    `around` a number of rows, and include the `marked` thresholds.
    """
    if ranking.distinct <= EVERY_THRESHOLD_UP_TO:
        stops = ranking.stops(every=True)
        return stops, np.arange(1, len(stops.score))
    rows, positives = sum(ranking.whole["rows"]), ranking.whole["weight"][True]
    offsets = np.geomspace(1, rows, 60)
    nearby = [] if around is None else [around - offsets, around + offsets]
    by_rows = np.concatenate([np.linspace(0, rows, 201), offsets, *nearby]).round().clip(1, rows)
    by_positives = np.linspace(0, positives, 151)[1:] * (1 - NUDGE)
    stops = ranking.stops(
        thresholds=np.concatenate([thresholds, marked]),
        rows=by_rows,
        positives=by_positives,
        weight=TENTHS * sum(ranking.whole["weight"]),
    )
    drawn = np.concatenate(
        [
            np.searchsorted(stops.both("rows"), by_rows),
            np.searchsorted(stops.tp, by_positives),
            stops.at_threshold(marked),
        ]
    )
    return stops, np.unique(drawn.clip(1, len(stops.score) - 1))

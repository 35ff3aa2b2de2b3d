"""A rolling origin: each fold trains only on what was known when its first forecast was due."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array, Block, take
from howgood.data.local import Loaded, LocalDataset
from howgood.data.rows import Predictions
from howgood.engine.settings import Settings
from howgood.records import Source
from howgood.tasks.forecast.arranging import spaced
from howgood.tasks.forecast.tables import as_dates
from howgood.validation.study import Study
from howgood.wording import plural

_SLACK = 0.25
"""Of a step, as months and days differ in length."""


class Origins(NamedTuple):
    time: Array
    known_up_to: Array
    words: str

    def known_for(self, train: Array, test: Array) -> Array:
        found: Array = train[self.time[train] <= self.known_up_to[test].min(initial=np.inf)]
        return found


def origins_of(study: Study, settings: Settings) -> Origins | None:
    """None where the rows before a fold are all known by then."""
    if settings.horizon in (None, 1) and "cutoff" not in study.rows:
        return None
    loaded = as_dates(Loaded.locally(replace(study.read, rows=study.rows)))
    assert isinstance(loaded.rows, LocalDataset)
    rows = loaded.rows.rows
    if "cutoff" in rows:
        return Origins(rows["time"], rows["cutoff"], "up to the earliest cutoff of each")
    step, ahead = spaced(loaded)[1].step, rows.get("horizon", settings.horizon)
    assert ahead is not None
    words = f"as known {plural(ahead, step.unit)} before each" if np.ndim(ahead) == 0 else ""
    known_up_to = rows["time"] - (ahead - _SLACK) * step.length
    return Origins(rows["time"], known_up_to, words or "as known at each row's horizon")


def with_other_truths(held: Predictions, study: Study, at: Array) -> Predictions:
    """The rows that were never held out are the history of those that were."""
    rest = np.setdiff1d(np.arange(study.size), at)
    if not (study.setup.target.may_be_series and "time" in study.rows and len(rest)):
        return held
    known: Block = {
        key: study.rows[key] for key in ("truth", "time", "series", "row") if key in study.rows
    }
    setup = replace(held.setup, source=Source())
    return replace(
        held,
        history=(*held.history, replace(held, setup=setup, rows=take(known, rest), history=())),
    )

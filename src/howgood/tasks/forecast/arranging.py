"""Tell whether amounts are forecasts, and if so look up what was known at each cutoff."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from msgspec import structs

from howgood.data.blocks import Array
from howgood.data.dataset import Dataset
from howgood.data.local import Loaded
from howgood.data.rows import FORECASTS, Setup
from howgood.engine.settings import Settings
from howgood.errors import InputError
from howgood.records import NaiveName, Some
from howgood.stats.clock import Clock, clock_for
from howgood.stats.moments import extremes
from howgood.tasks.forecast.faults import refusal
from howgood.tasks.forecast.lookups import TOO_EARLY, Lookups, Seen
from howgood.tasks.forecast.misfits import check_counts, check_history, open_steps
from howgood.tasks.forecast.naive import NAMES, Errors, best_of, errors_of, in_words
from howgood.tasks.forecast.spacing import FEWEST_GAPS, Spacing, Step, spacing_of
from howgood.tasks.forecast.tables import (
    as_dates,
    as_one_series,
    histories_of,
    noting,
    one_series,
    some_of,
)
from howgood.tasks.forecast.units import FEWEST_WINDOWS, by_series, move_together
from howgood.tasks.regression.residuals import Residuals
from howgood.wording import percent, plural, quoted

_STRAY_REPEATS = 0.01
_KNOWN = ("truth", "time", "series", "row")
_HISTORY = "an earlier time, as history"


@dataclass(frozen=True, kw_only=True, eq=False)
class Arranged:
    """What holds for all the rows."""

    step: Step
    season: int | None
    """As named."""
    tried: int | None
    """The season of the column "last_season": the one named, or else the calendar's."""
    horizon: tuple[int, int] | None
    names: Any
    """Of the series, as a pyarrow array; None where there is one, without a name."""
    series: int
    too_short: Some
    flat: Some
    per_unit: Array
    """For each series, 1 over its scale for MASE; 0 where it has none."""
    errors: Errors
    has_history: bool
    noise_of_mean: float
    """The known mean's variance, on average, as a share of the truth's."""
    few_windows: bool
    series_are_units: bool

    @property
    def naive(self) -> list[NaiveName]:
        return [name for name in NAMES if name != "last_season" or self.season]

    @property
    def best_on_mae(self) -> NaiveName | None:
        return best_of(self.naive, self.errors, self.errors.mae)

    def scaled(self, rows: Residuals) -> Array:
        """The loss of MASE."""
        assert rows.block is not None
        found: Array = abs(rows.residual)
        found *= self.per_unit.take(rows.block["series"])
        return found

    def words(self, name: NaiveName) -> str:
        return in_words(name, self.step, self.tried, self.horizon and self.horizon[1])


def arranged(loaded: Loaded, settings: Settings, clock: Clock) -> Loaded:
    target, keys = loaded.setup.target, loaded.rows.keys
    if not target.may_be_series or "time" not in keys:
        return loaded
    surely = target.in_series or "cutoff" in keys
    if surely and "count" in keys:
        raise InputError(
            "Each row of a forecast is one time of one series, so it cannot have a --count.",
            fix="Pass the column as --weight, or pass --task regression.",
        )
    given, dated = loaded, as_dates(loaded)
    if dated is not loaded:
        clock = clock_for(dated.rows)
        loaded = dated.changed(clock.ticked)
    loaded, spacing = spaced(loaded)
    if not surely and "series" in keys and spacing.gaps < FEWEST_GAPS:  # names of rows, then
        return arranged(as_one_series(given), settings, clock)
    if not (surely or _looks_like_series(loaded, spacing)):
        return _as_regression(given, spacing)
    try:
        return _with_lookups(loaded, settings, clock, spacing, surely=surely)
    except _NoSeries:
        return _as_regression(given, spacing)


class _NoSeries(Exception):
    """Rows that share a time are of different things."""


def spaced(loaded: Loaded) -> tuple[Loaded, Spacing]:
    """With a series for every row, numbered alike in the histories."""
    histories = histories_of(loaded)
    if "series" not in loaded.rows.keys:
        loaded = loaded.changed(lambda rows: rows.derive(one_series))
    loaded = replace(loaded, history=histories)
    others = [each.rows for each in _other_tables(loaded)]
    dates = loaded.setup.time_is_dates
    return loaded, spacing_of(loaded.rows, others, len(histories), loaded.series, dates=dates)


def _other_tables(loaded: Loaded) -> list[Loaded]:
    """Those with more truths: the histories, then the rows without a prediction."""
    tables = [
        *loaded.history,
        *([replace(loaded, rows=loaded.unscored)] if loaded.unscored else []),
    ]
    return [replace(each, rows=each.rows.only(_KNOWN)) for each in tables]


def has_one_row_each(loaded: Loaded) -> bool:
    """Whether the rows are series, with a row for each of mostly evenly spaced times."""
    spacing = spaced(as_dates(loaded))[1]
    return spacing.regular and not spacing.repeated


def _looks_like_series(loaded: Loaded, spacing: Spacing) -> bool:
    """Rows that repeat a time only here and there, or within named series, are then refused."""
    once_each = spacing.repeated <= _STRAY_REPEATS or loaded.series is not None
    return spacing.regular and once_each and "count" not in loaded.rows.keys


def _as_regression(loaded: Loaded, spacing: Spacing) -> Loaded:
    loaded, name = as_one_series(loaded), loaded.setup.source.columns.get("time")
    if not (name and spacing.regular and spacing.repeated):
        return loaded
    note = (
        f"Rows share the times in {quoted(name)}, so this is judged as a plain regression. If they "
        "are forecasts, name their --series or --cutoff."
    )
    return replace(loaded, setup=noting(loaded.setup, note))


def _with_lookups(
    loaded: Loaded, settings: Settings, clock: Clock, spacing: Spacing, *, surely: bool
) -> Loaded:
    check_history(spacing)
    step, keys = spacing.step, loaded.rows.keys
    steps = settings.horizon if isinstance(settings.horizon, int) else None
    check_counts(spacing, season=settings.season, horizon=None if "cutoff" in keys else steps)
    season = None if settings.season == 1 else settings.season
    tried = season if settings.season else step.usual_season
    lookups = Lookups(
        step=step.length,
        clock=clock,
        horizon=steps,
        season=tried,
        lag=season or 1,
        histories=len(loaded.history),
    )
    tables = _other_tables(loaded)
    rows, seen = loaded.rows.by_unit("series", [each.rows for each in tables], lookups)
    if faults := [fault for each in seen for fault in each.faults]:
        if not surely and min(faults).kind == "disagreement" and spacing.repeated > _STRAY_REPEATS:
            raise _NoSeries
        raise refusal(min(faults), loaded, [*tables, loaded])
    horizon = min(each.nearest for each in seen), max(each.furthest for each in seen)
    if "cutoff" in keys and steps not in (None, horizon[1]):
        raise InputError(
            f"By their cutoffs the rows were forecast up to {plural(horizon[1], 'step')} of "
            f"{step.words} ahead, but --horizon is {steps}.",
            fix="Leave out --horizon: the cutoffs settle it.",
        )
    unscored, setup = _unscored(loaded, rows, lookups)
    models = [*setup.models, *filter(None, [setup.baseline])]
    columns = [name for name in NAMES if name in rows.keys]
    outputs = [model.prediction or "" for model in models]
    codes, scales = _joined(seen, "series"), _joined(seen, "scales")
    series, per_unit = len(codes), np.zeros(1 if loaded.series is None else len(loaded.series))
    per_unit[codes] = np.where(scales > 0, 1 / scales, 0.0)
    few_windows = clock.length < FEWEST_WINDOWS * max(rows.size.reach, 1)
    found = Arranged(
        step=step,
        season=season,
        tried=tried,
        horizon=horizon if steps or keys & {"cutoff", "horizon"} else None,
        names=loaded.series,
        series=series,
        too_short=some_of(loaded.series, codes[np.isnan(scales)]),
        flat=some_of(loaded.series, codes[scales == 0]),
        per_unit=per_unit,
        errors=errors_of(rows, [*columns, *outputs]),
        has_history=bool(loaded.history) or _HISTORY in setup.left_out,
        noise_of_mean=sum(each.noise for each in seen) / rows.stored,
        few_windows=few_windows,
        series_are_units=few_windows and series > 1 and not move_together(rows, outputs, series),
    )
    if found.series_are_units:
        rows, unscored = by_series(rows), unscored and by_series(unscored)
    if spacing.gaps >= FEWEST_GAPS and not spacing.regular:
        setup = noting(
            setup,
            f"The times are not evenly spaced: only {percent(spacing.even)} are one step of "
            f"{step.words} apart. Any two count as at least one step apart.",
        )
    if "cutoff" not in keys and horizon[1] > 1 and open_steps(spacing):
        setup = noting(setup, f"The horizon counts every {step.unit}, even those without a row.")
    setup = replace(setup, target=FORECASTS, arranged=found)
    return replace(loaded, setup=_naming_history(setup, loaded), rows=rows, unscored=unscored)


def _joined(seen: Sequence[Seen], field: str) -> Array:
    return np.concatenate([getattr(each, field) for each in seen])


def _unscored(loaded: Loaded, scored: Dataset, lookups: Lookups) -> tuple[Dataset | None, Setup]:
    """Rows before the forecasts start are history, not forecasts that the model failed to make."""
    if loaded.unscored is None:
        return None, loaded.setup
    others = [
        *(each.rows.only(_KNOWN) for each in loaded.history),
        scored.only(_KNOWN),
    ]
    rows = loaded.unscored.by_unit("series", others, lookups.of_unscored)[0]
    start = extremes(scored, lambda block: block["time"])[0]
    rest = rows.where(lambda block: ~(block[TOO_EARLY] | (block["time"] < start)))
    left_out = loaded.setup.left_out | {"no prediction": rest.stored}
    if earlier := rows.stored - rest.stored:
        left_out[_HISTORY] = earlier
    return rest if rest.stored else None, replace(loaded.setup, left_out=left_out)


def _naming_history(setup: Setup, loaded: Loaded) -> Setup:
    """So that a report names its file, and is never saved over it."""
    source = setup.source
    for own in (each.setup.source for each in loaded.history if each.setup.source.files):
        homes = dict.fromkeys(source.columns, source.files) | source.column_files
        source = structs.replace(
            source,
            files=(*source.files, *own.files),
            columns=source.columns | {"history": own.columns["truth"]},
            column_files=homes | {"history": own.files},
            notes=tuple(dict.fromkeys([*source.notes, *own.notes])),
        )
    return replace(setup, source=source)

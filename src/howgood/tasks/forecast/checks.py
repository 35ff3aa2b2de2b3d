"""Checks that a forecast was set against a fair baseline, on enough occasions."""

from howgood.engine.assessment import Assessment
from howgood.engine.check import CheckInfo, failed, passed
from howgood.engine.levels import level_of
from howgood.records import Check, NaiveName
from howgood.tasks.forecast.naive import NAMES
from howgood.tasks.forecast.summary import Forecasts
from howgood.tasks.forecast.units import FEWEST_WINDOWS
from howgood.wording import apart, percent, plural

_NO_FORECAST = "It needs a forecast that is set against the naive ones."
_SOME_ROWS = 0.1
"""A naive forecast on a smaller share of the rows has hardly been tried."""
_FEWEST_ROWS = 8
_MOST_ERROR = 0.5
_AT_MOST_BY_LEANING = 2.5
"""The MAE of the mean is at most twice that of the median, but for chance."""


def _lead(found: Assessment[Forecasts]) -> str:
    """Under `--metrics bias`, which cannot really lead, MAE."""
    name = found.lead.metric
    has_gain = found.task.metrics[name].can_lead and found.measures[name].available
    return name if has_gain else "mae"


def _against_naive(found: Assessment[Forecasts]) -> bool:
    return not (found.rule and _lead(found) in found.rule.measures)


def _is_clear(found: Assessment[Forecasts]) -> bool:
    lead, task = _lead(found), found.task
    level = level_of(task.metrics[lead], found.measures[lead], task.settings.confidence)
    return level == "beats_baseline"


def _clear_of(found: Assessment[Forecasts], name: NaiveName) -> bool:
    """Whether naming this forecast's season would leave the verdict as it is."""
    task, lead = found.summary.task, _lead(found)
    if task.best_on(found, lead, [*task.arranged.naive, name]) != name:
        return True
    measure = task.measured_against(found, lead, name)
    return level_of(task.metrics[lead], measure, task.settings.confidence) == "beats_baseline"


def _beside(found: Assessment[Forecasts], name: NaiveName) -> tuple[bool, str, str] | None:
    """Whether the model's value is the better on that forecast's rows, and the two as text."""
    metric = found.task.metrics[_lead(found)]
    ours, theirs = found.summary.task.beside(found, metric.name, name)
    if ours is None or theirs is None:
        return None
    first, second = map(percent, (ours, theirs), (1, 1)) if metric.share else apart(ours, theirs)
    return metric.beats(ours, theirs), first, second


@CheckInfo(
    code="unknown-horizon",
    question="Is a forecast losing to the previous value only because it was made further ahead?",
    rule="Fails where no horizon or cutoff was given, and the model is better than the known mean "
    "but does not beat the previous value. The level is then inconclusive.",
    example="Sales forecast a month ahead are set against yesterday's, which nobody knew then.",
    misleads="If the forecast was for the next step, the model really is no better: pass "
    "--horizon 1.",
    needs=Forecasts,
    otherwise=_NO_FORECAST,
    urgency=6,
)
def unknown_horizon(found: Assessment[Forecasts]) -> Check | None:
    task = found.summary.task
    if not _against_naive(found):
        return None
    if task.arranged.horizon:
        return passed("It is known how far ahead each row was forecast.")
    previous, mean = _beside(found, "last_value"), _beside(found, "mean")
    if previous is None or mean is None:
        return None
    if not mean[0] or (_is_clear(found) if task.naive == "last_value" else previous[0]):
        return passed("The verdict would be no better if the forecasts were made further ahead.")
    return failed(
        f"It does better than the mean of the known values ({mean[2]}), but "
        f"{'not clearly' if previous[0] else 'not'} than the previous value ({previous[2]}), which "
        "only a forecast of the next step could use: say how many steps ahead it was with "
        "--horizon.",
        "One step ahead, such a model adds nothing; further ahead, it may.",
        "If that differs by row, give a column as --horizon or --cutoff.",
        excuses=True,
    )


@CheckInfo(
    code="weak-baseline",
    question="Might a naive forecast that could not be tried in full be better than the model?",
    rule="Fails where nine rows in ten lack the last season or, with no history, the last value; "
    "where most of the error is in rows with no naive forecast; where the calendar's season (12 "
    "months, 4 quarters, 52 weeks, 7 days, 24 hours) was not named, and the model would not beat "
    "it; where another naive forecast is no worse on its own rows; where its squared error is no "
    "less than the mean's; or where a mean of few values explains the gain. The level is then at "
    "best inconclusive.",
    example="A backtest with one cutoff holds no truth from before it, so no last value.",
    misleads="A season of another length is not looked for.",
    needs=Forecasts,
    otherwise=_NO_FORECAST,
    urgency=5,
)
def weak_baseline(found: Assessment[Forecasts]) -> Check | None:
    task = found.summary.task
    arranged, rows = task.arranged, found.data.size.rows
    if not _against_naive(found):
        return None
    give = "give the earlier truths with --history"
    if task.naive is None:
        return _weak(
            f"No naive forecast can be made, as no truth before a cutoff is known: {give}."
        )
    if arranged.has_history:
        give = "check --season, and that --history has those times"
    for name in (x for x in arranged.naive if x == "last_season" or not arranged.has_history):
        if (some := arranged.errors.rows_with(name)) < _SOME_ROWS * rows:
            which = f"only {some:,}" if some else "none"
            return _weak(
                f"The table lacks the values for {arranged.words(name)}, which could be tried on "
                f"{which} of its {plural(rows, 'row')}: {give}."
            )
    if (unjudged := arranged.errors.share_without(found.summary.key, "mean")) > _MOST_ERROR:
        lacking = plural(rows - arranged.errors.rows_with("mean"), "row")
        return _weak(
            f"{percent(unjudged)} of the model's error is in the {lacking} for which no truth was "
            "known yet, and so no naive forecast: give the earlier truths with --history, or judge "
            "new series apart."
        )
    return (_is_clear(found) and _overlooked(found)) or passed(
        "No other naive forecast would change the verdict for the worse."
    )


def _weak(saw: str) -> Check:
    matters = "The model may be no better than a forecast that anyone could have made."
    return failed(saw, matters, "Until then, do not read its gain as skill.", limits=True)


def _overlooked(found: Assessment[Forecasts]) -> Check | None:
    task, name = found.summary.task, _lead(found)
    arranged, spoken = task.arranged, task.metrics[name].spoken
    for other in NAMES:
        if other == task.naive or (rows := arranged.errors.rows_with(other)) < _FEWEST_ROWS:
            continue
        named = other in arranged.naive
        if (both := _beside(found, other)) and not (both[0] and (named or _clear_of(found, other))):
            return _weak(
                f"It does not clearly beat {arranged.words(other)}: on the {plural(rows, 'row')} "
                f"where that can be tried, its {spoken} is {both[1]}, against {both[2]}"
                f"{f'; pass --season {arranged.tried}' * (not named)}."
            )
    return _favours_the_commonest(found) or _mean_of_few(found)


def _favours_the_commonest(found: Assessment[Forecasts]) -> Check | None:
    """Absolute errors reward that, and none of the naive forecasts does it."""
    task = found.summary.task
    ours, theirs = task.beside(found, "mae", "mean")
    if ours is None or theirs is None or theirs > _AT_MOST_BY_LEANING * ours:
        return None
    ours, theirs = task.beside(found, "mse", "mean")
    if ours is None or theirs is None or ours < theirs:
        return None
    return _weak(
        "On squared errors it is no better than the known mean, so its gain may come only from "
        "favouring the commonest values, as a forecast of 0 does for rare sales."
    )


def _mean_of_few(found: Assessment[Forecasts]) -> Check | None:
    """A mean of n values has an error of its own, which adds 1 / n to the squared error."""
    task = found.summary.task
    if task.naive != "mean" or task.arranged.has_history:
        return None
    squares = task.measured_against(found, "mse", "mean")
    gain = squares.gain(task.settings.confidence)
    mark = squares.baseline.value if squares.baseline else None
    if not (gain and mark) or (gain.low or 0) >= mark * task.arranged.noise_of_mean:
        return None
    return _weak(
        "The known mean rests on so few values that a longer one might match the model: give the "
        "earlier truths with --history."
    )


@CheckInfo(
    code="few-cutoffs",
    question="Was the forecast tested on enough separate stretches of time?",
    rule=f"Fails where the times span under {FEWEST_WINDOWS} of the longest horizon, and there is "
    "one series, or the series' errors lean the same way at the same times. The level is then at "
    "best inconclusive. Series that do not move together are the units instead.",
    example="A year is forecast from one cutoff, and the model happened to lean the way that the "
    "economy went.",
    misleads="From one cutoff, a bias that all the series share looks just like a shock that they "
    "share.",
    needs=Forecasts,
    otherwise="It needs a forecast.",
)
def few_cutoffs(found: Assessment[Forecasts]) -> Check:
    arranged = found.summary.task.arranged
    if not arranged.few_windows:
        return passed("The forecasts cover several stretches of time that do not overlap.")
    if arranged.series_are_units:
        return passed("There are few stretches of time, so each series counts as a group.")
    why = ", and the series move together" * (arranged.series > 1)
    return failed(
        f"The forecasts cover fewer than {FEWEST_WINDOWS} stretches of time that do not overlap"
        f"{why}, so the result may be the luck of those times.",
        "Errors from one cutoff go the same way for many steps, so the intervals are very wide.",
        "Test from more cutoffs, spread over more time.",
        limits=True,
    )

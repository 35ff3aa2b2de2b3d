"""Find the columns that place amounts in time, and the models of a forecasting library's table."""

import re
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from howgood.data.rows import FORECASTS, SOME_AMOUNTS, Target
from howgood.errors import InputError
from howgood.inputs.arrow import strings
from howgood.inputs.columns.names import OUTPUT_WORD, columns_are, is_id_name, name_key
from howgood.inputs.columns.quantiles import has_band, is_band_name
from howgood.inputs.layout import Outputs
from howgood.inputs.parse.dates import survey_dates
from howgood.inputs.parse.labels import value_of
from howgood.wording import listed, quoted

if TYPE_CHECKING:
    from howgood.inputs.columns.roles import Roles

USUAL_TIMES = ("date", "ds", "time", "timestamp", "day", "week", "month")
_USUAL = {"series": "unique_id", "cutoff": "cutoff"}
_NO_MODELS = (*USUAL_TIMES, "cutoff", "horizon", "step", "h", "fold", "window")
_FEW_CLASSES = 20


def _called(header: Sequence[str], *names: str) -> list[str]:
    return [column for column in header if name_key(column) in names]


def beside_ds(header: Sequence[str], taken: Collection[str] = ()) -> str | None:
    """The truth, as Prophet and statsforecast name it."""
    found = [column for column in _called(header, "y") if column not in taken]
    return found[0] if len(found) == 1 and _called(header, "ds") else None


def forecast_columns(roles: "Roles") -> list[str]:
    """A backtest has a column for each model. A table without cutoffs may hold features too."""
    header = roles.header or ()
    if not _called(header, "ds"):
        return []

    def is_model(column: str) -> bool:
        if is_id_name(column) or is_band_name(column) or name_key(column) in _NO_MODELS:
            return False
        named_so = OUTPUT_WORD.search(column) or "model" in column.lower()
        if not (_called(header, "cutoff") or named_so or has_band(column, header)):
            return False
        values = [text for text in roles.first_values(column) if text.strip()]
        return not values or any(re.fullmatch(r"\s*[-+]?[\d.,]+(e.\d+)?\s*", x) for x in values)

    return [column for column in roles.free() if is_model(column)]


def implied_target(roles: "Roles", models: Sequence[Outputs]) -> Target | None:
    """What the request or the header shows of the task, whatever the values look like."""
    request, header = roles.request, roles.header or ()
    if request.quantile is not None and request.target and request.target.has_classes:
        raise InputError(
            f"--quantile is for amounts, but this is a {request.target.task} task.",
            fix="Leave it out, or set --task.",
        )
    if request.target or request.positive is not None or any(each.scores for each in models):
        return request.target
    found_y = request.truth is None and "truth" in roles.fields
    found_y = found_y and roles.fields["truth"].column == beside_ds(header)
    if _called(header, "ds") and _called(header, "cutoff"):
        return FORECASTS
    return SOME_AMOUNTS if found_y or request.quantile is not None else None


def find_series_columns(roles: "Roles", target: Target | None) -> None:
    """They are optional unless the task is known to need them."""
    if roles.request.truth_only or (target and not target.may_be_series):
        return
    needed = bool(target and target.in_series)
    # Ids and groups may well be the times or the series too.
    shared = {use.column for use in roles.fields.values() if use.role in ("id", "group")}
    free = [*roles.free(), *sorted(shared & {*(roles.header or ())})]
    if "time" not in roles.fields:
        times = _called(free, *USUAL_TIMES)
        if len(times) > 1:
            times = _called(times, "ds") or [x for x in times if _starts_with_dates(roles, x)]
        if len(times) == 1:
            roles.add("time", "time", times[0], optional=not needed)
        elif needed:
            raise InputError(
                "A forecast needs to know each row's time.",
                fix=f"Name the column with --time. {columns_are(roles.header or ())}"
                if roles.header
                else "Pass time=.",
            )
        elif times:
            roles.of_amounts.append(
                f"Columns {listed([*map(quoted, times)])} could each be the time, so none was "
                "used. Name one with --time."
            )
    for role, usual in _USUAL.items() if "time" in roles.fields else ():
        if role not in roles.fields and len(found := _called(free, usual)) == 1:
            roles.add(role, role, found[0], optional=not needed)


def _starts_with_dates(roles: "Roles", column: str) -> bool:
    texts = [text for text in roles.first_values(column) if text.strip()]
    return bool(texts and survey_dates(strings(texts), roles.request.reading.date_format).formats)


def looks_like_classes(roles: "Roles", models: Sequence[Outputs]) -> bool:
    """By the first rows alone, so it may be wrong."""
    keys = ["truth", *(each.prediction for each in models if each.prediction)]
    samples = [{*roles.first_values(roles.fields[key].column)} - {""} for key in keys]
    truths, *predictions = ([*map(value_of, sample)] for sample in samples)
    whole = not any(isinstance(x, float) for each in (truths, *predictions) for x in each)
    return 0 < len(truths) <= _FEW_CLASSES and (whole or len(truths) <= 2)

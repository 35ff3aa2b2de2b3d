"""The layout and its survey while facts are being settled, and the checks on single columns."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from howgood.errors import InputError
from howgood.inputs.layout import BASELINE, OUTPUT_ROLES, Label, Layout, Locate, Outputs
from howgood.inputs.parse.dates import ISO
from howgood.inputs.parse.labels import shown
from howgood.inputs.parse.numbers import decimal_mark, is_accounting_zero
from howgood.inputs.parse.surveys import Facts, Survey
from howgood.wording import printable, quoted


class Inquiry:
    """Surveys the rows again whenever what it learns changes how they are read.

    `survey_of` gives the survey of all rows under a layout. Clean input needs one call.
    """

    def __init__(self, layout: Layout, survey_of: Callable[[Layout], Survey], locate: Locate):
        self.layout = layout
        self._survey_of = survey_of
        self.locate = locate
        self.notes: list[str] = []
        self.codes: dict[str, dict[Label, int]] = {}
        self.date_formats: dict[str, str] = {}
        self.survey = survey_of(layout)

    def __getitem__(self, key: str) -> Facts:
        return self.survey.facts[key]

    def surveyed(self, **changes: Any) -> Survey:
        """A new survey, under the layout with these changes."""
        return self._survey_of(replace(self.layout, **changes))

    def change_model(self, model: Outputs, *, survey: bool = True) -> None:
        """Replace the model of that name, and forget the fields that no model uses now."""
        models = tuple(model if m.name == model.name else m for m in self.layout.models)
        used = {key for m in models for key in m.possible_keys}
        used |= {key for key, use in self.layout.fields.items() if use.role not in OUTPUT_ROLES}
        fields = {key: use for key, use in self.layout.fields.items() if key in used}
        self.layout = replace(self.layout, models=models, fields=fields)
        if survey:
            self.survey = self.surveyed()

    def forget(self, *keys: str) -> None:
        fields = {key: use for key, use in self.layout.fields.items() if key not in keys}
        self.layout = replace(self.layout, fields=fields)

    def name(self, key: str) -> str:
        return quoted(self.layout.fields[key].name)

    def where(self, key: str, value: Label | None) -> str:
        """The first place where a field has this value, or a missing one for None."""
        row = self.surveyed(seek=(key, value)).found
        return "some row" if row is None else self.locate(self.layout.fields[key].column, row)

    def cite(self, key: str, value: Label) -> str:
        """ "'abc' at line 25"."""
        text = quoted(shown(value)) if isinstance(value, str) else shown(value)
        return f"{text} at {self.where(key, value)}"

    def settle_decimals(self) -> None:
        """Give each field the decimal mark that its values prove, where they prove one."""
        if self.layout.reading.decimal:
            return
        spellings = {key: facts.spelling for key, facts in self.survey.facts.items()}
        seen = {kind for s in spellings.values() if "text" not in s for kind in s}
        doubt = "comma" in seen or (self.layout.semicolons and "point" not in seen)
        fields, misread = dict(self.layout.fields), False
        for key, spelling in spellings.items():
            if key in fields:
                mark = decimal_mark(spelling, doubt_points=doubt)
                fields[key] = replace(fields[key], decimal=mark)
                misread |= mark == "," and ("either." in spelling or "either," in spelling)
        self.layout = replace(self.layout, fields=fields)
        if misread:
            self.survey = self.surveyed()

    def is_numeric(self, key: str) -> bool:
        facts = self[key]
        settled = self.layout.fields[key].decimal is not None
        return settled and "text" not in facts.spelling and not facts.stored_dates

    def require_numbers(self, key: str, *, finite: bool = True, hint: str = "") -> None:
        facts, name = self[key], self.name(key)
        spelling = facts.spelling
        if facts.stored_dates:
            raise InputError(f"Column {name} holds dates, not numbers.", "Name another column.")
        stray = spelling.get("text")
        if stray is None and "boolean" in spelling and "number" in spelling:
            is_label = self.layout.fields[key].role in ("truth", "prediction", BASELINE)
            if not is_label or facts.fraction is not None or facts.low < 0 or facts.high > 1:
                stray = spelling["boolean"]
        if stray is not None:
            what = "the spreadsheet error " if stray == spelling.get("error") else ""
            if is_accounting_zero(stray):
                hint = " Accounting formats write 0 that way: if so, write 0."
            if width := self.layout.fields[key].width:
                hint += f" Its first rows have lists of {width:,} numbers."
            if mark := self.layout.reading.decimal:
                hint += f" It was read with --decimal '{mark}'."
            raise InputError(
                f"Column {name} should hold numbers, but has {what}{self.cite(key, stray)}.",
                f"Correct it, or pass --missing {quoted(stray.strip())} if it marks a gap.{hint}",
            )
        self._require_one_notation(key)
        for bound in (facts.low, facts.high) if finite and facts.values else ():
            if math.isinf(bound):
                raise InputError(
                    f"Column {name} must be finite, but has {self.cite(key, bound)}.",
                    fix="Correct or remove that row.",
                )

    def _require_one_notation(self, key: str) -> None:
        spelling, name = self[key].spelling, self.name(key)
        mark = self.layout.fields[key].decimal
        if mark is None and "point" in spelling:
            raise InputError(
                f"Column {name} mixes decimal marks: {self.cite(key, spelling['point'])} and "
                f"{self.cite(key, spelling['comma'])}.",
                fix="Write its numbers one way; --decimal says which is meant.",
            )
        if mark is None:
            example = spelling.get("either,") or spelling["either."]
            raise InputError(
                f"Column {name} has {self.cite(key, example)}, and nothing in it shows whether "
                "that mark sets off decimals or thousands.",
                fix="Pass --decimal '.' or --decimal ',' to say which is the decimal mark.",
            )
        units = sorted(kind for kind in spelling if kind.startswith("unit"))
        if "unit%" not in units:
            units = [kind for kind in units if kind != "unit"]
        if len(units) > 1:
            first, second = (self.cite(key, spelling[kind]) for kind in units[:2])
            raise InputError(
                f"Column {name} mixes units: {first} and {second}.",
                fix="Write all of its numbers in one unit.",
            )
        if mark == "," and "comma" in spelling:
            self.notes.append(f"Column {name} was read with a decimal comma.")
        if "unit%" in spelling:
            self.notes.append(f"Column {name} holds percentages, read as fractions: 50% is 0.5.")

    def has_dates(self, key: str) -> bool:
        facts = self[key]
        if facts.text_dates is None:
            return bool(facts.stored_dates) and facts.stored_dates == facts.values
        # Numbers beside the dates were never tried as dates.
        strays = "number" in facts.spelling and not facts.stored_dates
        return bool(facts.text_dates.formats) and not strays

    def settle_dates(self, key: str) -> None:
        """Find the one format that fits every date of a field."""
        dates, name = self[key].text_dates, self.name(key)
        if not self.has_dates(key):
            misfit = (dates and dates.misfit) or self[key].spelling["number"]
            like = f" like {quoted(dates.example)}" if dates and dates.example != misfit else ""
            raise InputError(
                f"Column {name} should hold dates{like}, but has {self.cite(key, misfit)}.",
                fix="Write all its dates one way, and give an unusual one with --date-format, "
                "such as '%d/%m/%Y'.",
            )
        if dates and dates.ambiguous:
            choices = " or ".join(f"--date-format '{f}'" for f in dates.formats)
            other = "year" if any(f.startswith("%y") for f in dates.formats) else "month"
            raise InputError(
                f"Column {name} has {self.cite(key, dates.example)}, and nothing in it shows "
                f"which is the day and which the {other}.",
                fix=f"Pass {choices}.",
            )
        found = self.date_formats[key] = dates.formats[0] if dates else ISO
        if found != ISO:
            self.notes.append(f"Dates in column {name} were read as {printable(found)}.")

    def code_labels(self, key: str, identity: Mapping[Label, Label], order: list[Label]) -> None:
        """Give each of a field's labels the position of its identity in `order`."""
        index = {same: i for i, same in enumerate(order)}
        self.codes[key] = {label: index[same] for label, same in identity.items()}

"""Decide which labels are the same class."""

from collections.abc import Iterable
from dataclasses import dataclass

from howgood.errors import InputError
from howgood.inputs.columns.names import name_key
from howgood.inputs.infer.inquiry import Inquiry
from howgood.inputs.layout import Label
from howgood.inputs.limits import MAX_CLASSES
from howgood.inputs.parse.labels import fold, identities, shown, spellings, value_of
from howgood.wording import listed, quoted


def some(names: Iterable[str]) -> str:
    return listed([quoted(name) for name in sorted(names)])


@dataclass
class Classes:
    """The classes of the truth and the predictions together."""

    by_value: bool
    identity: dict[str, dict[Label, Label]]
    """For each field, what each of its labels is compared by."""
    names: dict[Label, str]

    def of(self, key: str) -> set[Label]:
        return set(self.identity[key].values())

    def identify(self, label: Label) -> Label:
        """The identity of a label that an option or a header gives."""
        return value_of(label) if self.by_value else fold(shown(label))

    def named(self, text: str) -> Label | None:
        """The class that a header names, where a space may have become an underscore."""
        if (same := self.identify(text)) in self.names:
            return same
        key = name_key(text)
        fits = [s for s in self.names if isinstance(s, str) and " " in s and name_key(s) == key]
        return fits[0] if len(fits) == 1 else None


def too_many(ask: Inquiry, key: str) -> InputError:
    if ask[key].fraction is not None and ask.is_numeric(key):
        return InputError(
            f"Column {ask.name(key)} should hold classes, but has numbers such as "
            f"{ask.cite(key, ask[key].fraction or 0)}.",
            fix="Pass scores as --score, or use --task regression for quantities.",
        )
    return InputError(
        f"Column {ask.name(key)} has more than {MAX_CLASSES:,} different values, which is the "
        "limit for classes. It may be an id.",
        fix="Name the column of classes, or pass --task regression for quantities.",
    )


def find_classes(ask: Inquiry, keys: list[str]) -> Classes:
    """Match the labels of these fields. The first one's spellings are preferred."""
    by_value = all(ask.is_numeric(key) for key in keys)
    classes = Classes(by_value, {}, {})
    for key in keys:
        rows, decimal = ask[key].labels, ask.layout.fields[key].decimal
        if rows is None:
            raise too_many(ask, key)
        classes.identity[key] = identities(rows, by_value=by_value, decimal=decimal)
        classes.names = spellings(rows, classes.identity[key]) | classes.names
        if len(classes.names) > MAX_CLASSES:
            raise too_many(ask, key)
    return classes


def refuse_sheet_error(ask: Inquiry, key: str) -> None:
    if error := ask[key].spelling.get("error"):
        raise InputError(
            f"Column {ask.name(key)} has the spreadsheet error {ask.cite(key, error)}.",
            fix=f"Correct it, or pass --missing {quoted(error)} to leave such rows out.",
        )


def refuse_doubtful_na(ask: Inquiry, key: str) -> None:
    if ask[key].na and ask.layout.reading.missing is None:
        text = str(next(iter(ask[key].na)))
        raise InputError(
            f"Column {ask.name(key)} has {ask.cite(key, text)}, which could be a class or a gap.",
            fix=f"Pass --missing {quoted(text)} if it is a gap, or --missing '' if it is a class.",
        )

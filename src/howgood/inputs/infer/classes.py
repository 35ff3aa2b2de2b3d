"""Decide which labels are the same class, and which class is the positive one."""

from collections.abc import Iterable
from dataclasses import dataclass

from howgood.errors import InputError, suggest
from howgood.inputs.columns.names import name_key
from howgood.inputs.infer.inquiry import Inquiry
from howgood.inputs.layout import Label
from howgood.inputs.limits import MAX_CLASSES
from howgood.inputs.parse.labels import fold, identities, pair_of, shown, spellings, value_of
from howgood.wording import listed, quoted

_OPPOSITE = {"yes": "no", "no": "yes", "true": "false", "false": "true"}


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


def labels_in(ask: Inquiry, key: str) -> dict[Label, float]:
    labels = ask[key].labels
    if labels is None:
        raise too_many(ask, key)
    return labels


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
        rows, decimal = labels_in(ask, key), ask.layout.fields[key].decimal
        classes.identity[key] = identities(rows, by_value=by_value, decimal=decimal)
        classes.names = spellings(rows, classes.identity[key]) | classes.names
        if len(classes.names) > MAX_CLASSES:
            raise too_many(ask, key)
    return classes


def match_pairs(ask: Inquiry, keys: list[str]) -> Classes | None:
    """Match yes/no with 1/0 and the like, where the fields each use a usual pair of their own."""
    own = {key: find_classes(ask, [key]) for key in keys}
    pairs = {key: pair for key in keys if (pair := pair_of(own[key].names))}
    if len(pairs) < len(keys) or pair_of(s for key in keys for s in own[key].names):
        return None
    negatives = {pairs[key][0] for key in keys if pairs[key][0] in own[key].names}
    if negatives >= {0, -1} and ask.layout.target is None:
        # Anomaly detectors write -1 for the very rows that a truth marks with 1.
        raise InputError(
            f"Columns {listed([ask.name(key) for key in keys])} mix the labels 0/1 and -1/1.",
            fix="Pass --task binary if -1 means 0, or --task multiclass if they differ; "
            "otherwise recode one column.",
        )
    classes, target = own[keys[0]], pairs[keys[0]]
    for key in keys[1:]:
        mine = own[key].identity[key]
        classes.identity[key] = {label: target[pairs[key].index(s)] for label, s in mine.items()}
        if pairs[key] != target:
            ask.notes.append(
                f"In column {ask.name(key)}, {pairs[key][1]} was taken to mean {target[1]}, and "
                f"{pairs[key][0]} to mean {target[0]}."
            )
    for same in {s for key in keys for s in classes.of(key)} - classes.names.keys():
        classes.names[same] = _absent_name(same, classes.names)
    return classes


def require_overlap(ask: Inquiry, classes: Classes, key: str) -> None:
    """Refuse predictions written in other labels than the truth."""
    truth, predicted = classes.of("truth"), classes.of(key)
    both = truth | predicted
    if truth & predicted or pair_of(both) or (len(both) == 2 and ask.layout.positive is not None):
        return
    hint = " If they are scores, pass them as --score." if ask.is_numeric(key) else ""
    raise InputError(
        f"The predictions in {ask.name(key)} ({some(classes.names[s] for s in predicted)}) share "
        f"no label with the truth in {ask.name('truth')} "
        f"({some(classes.names[s] for s in truth)}).",
        fix=f"Write both columns with the same labels.{hint}",
    )


def binary_order(ask: Inquiry, classes: Classes) -> list[Label]:
    """The negative class, then the positive. One that the rows lack is added to the names."""
    names, given = classes.names, ask.layout.positive
    positive = None if given is None else classes.identify(given)
    pair = pair_of([*names] if positive is None else [*names, positive])
    if positive is None:
        if pair is None:
            hint = " For quantities, pass --task regression." if classes.by_value else ""
            raise InputError(
                f"Column {ask.name('truth')} has the labels {some(names.values())}, and nothing "
                "says which class is the positive one.",
                fix=f"Name the class that you want to find with --positive.{hint}",
            )
        positive = pair[1]
    elif positive not in names and pair is None:
        raise InputError(
            f"The positive class {quoted(shown(given or 0))} is not in column {ask.name('truth')}, "
            f"which has {some(names.values())}.",
            fix=f"{suggest(str(given), names.values())}Pass one of its labels as --positive.",
        )
    negative = next((same for same in (*names, *(pair or ())) if same != positive), None)
    if negative is None:
        negative = f"not {names[positive]}"
        names[negative] = negative
    for same in (negative, positive):
        if same not in names:
            names[same] = _absent_name(same, names)
    return [negative, positive]


def _absent_name(same: Label, names: dict[Label, str]) -> str:
    """Spell the missing half of a usual pair like the half that is there."""
    present = next(iter(names.values()))
    other = _OPPOSITE.get(fold(present))
    if other is None:
        return str(same)
    return other.upper() if present.isupper() else other.title() if present.istitle() else other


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

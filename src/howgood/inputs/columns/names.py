"""Find columns by name."""

import re
from collections.abc import Collection, Sequence

from howgood.errors import InputError, suggest
from howgood.inputs.parse.labels import fold
from howgood.wording import listed, option, quoted

_PREDICTED = ("predicted", "prediction", "pred", "y_pred", "oof", "model")
_SCORE_WORDS = ("score", "probability", "proba", "prob")


def _compounds(firsts: Sequence[str], lasts: Sequence[str]) -> list[str]:
    return [f"{first}_{last}" for first in firsts for last in lasts]


PLAIN = {
    "truth": ("truth", "actual", "y_true", "label", "target", "obs"),
    "prediction": ("prediction", "predicted", "y_pred", "pred"),
    "score": ("score", "probability", "proba", "y_score"),
}
USUAL = {
    "truth": (
        *PLAIN["truth"],
        *("labels", "targets", "actuals", "ground_truth", "gold_standard"),
        *("y_actual", "y_obs", "label_true", "class_true"),
        *_compounds(
            ("true", "actual", "gold", "ground_truth", "observed"),
            ("label", "labels", "class", "value", "y"),
        ),
    ),
    "prediction": (
        *PLAIN["prediction"],
        *(".pred", ".pred_class", "predictions", "preds", "predict", "y_hat", "y_preds"),
        *("y_predicted", "label_pred", "class_pred", "oof_pred", "oof_preds", "oof_prediction"),
        *("model_prediction", "model_pred"),
        *_compounds(_PREDICTED[:3], ("label", "labels", "class", "value", "y")),
    ),
    "score": (
        *PLAIN["score"],
        *("prob", "scores", "probs", "probabilities", "predict_proba"),
        *_compounds((*_PREDICTED, "y"), _SCORE_WORDS),
    ),
}
OUTPUT_WORD = re.compile(r"pred|prob|score|logit|oof|conf|y_?hat|softmax|forecast", re.I)
TRUTH_WORD = re.compile(r"tru(e|th)|actual|gold|obs|real|label|target|human|annot|^y$", re.I)
_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|uuid|guid)|index|row|row_?(name|number)s?|unnamed: \d+|__index_level_\d+__)"
    r"|.*[a-z](Id|ID)|"
)


class NoColumn(InputError):
    """A name, or a role's usual names, fit no column or several."""


def name_key(name: str) -> str:
    return "_".join(fold(name).split())


def is_id_name(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(name.strip()))


def _run_together(name: str) -> str:
    """A last letter stays apart, as it may name a class: `prob_a` is not `proba`."""
    return re.sub(r"(?<=[a-z])[_.-](?=[a-z])(?![a-xz]$)", "", name_key(name))


_ROLES = {_run_together(name): role for role, usual in USUAL.items() for name in usual}


def usual_role(name: str) -> str | None:
    """The role that a name is usual for, however it is joined up: `true label`, `TrueLabel`."""
    return _ROLES.get(_run_together(name))


def fitting(header: Sequence[str], name: str) -> list[str]:
    """The columns that a name could mean: those spelled exactly so, else apart from case."""
    key = name_key(name)
    return [c for c in header if c == name] or [c for c in header if name_key(c) == key]


def find_column(header: Sequence[str], name: str, role: str = "", place: str = "") -> str:
    """The one column that `name` means, as the header spells it."""
    fits = fitting(header, name)
    inside = f" in {place}" if place else ""
    if not fits:
        purpose = f" for {option(role)}" if role else ""
        raise NoColumn(
            f"There is no column {quoted(name)}{inside}{purpose}.",
            fix=suggest(name, header) + columns_are(header),
        )
    if len(fits) > 1:
        raise InputError(
            f"The header{inside} has {len(fits)} columns named {quoted(name)}.",
            fix="Rename or remove all but one.",
        )
    return fits[0]


def find_usual(header: Sequence[str], role: str, taken: Collection[str] = ()) -> str | None:
    """The column with one of the role's usual names, if there is one."""
    fits = [c for c in header if usual_role(c) == role and c not in taken]
    if len(set(fits)) > 1:
        raise NoColumn(
            f"Columns {listed([quoted(c) for c in fits])} could each be the {role}.",
            fix=f"Name one with {option(role)}.",
        )
    return find_column(header, fits[0]) if fits else None


def no_usual(role: str, header: Sequence[str], place: str = "") -> NoColumn:
    """`role` is "truth" or "outputs"."""
    what, usual, how = "the truth", PLAIN["truth"], "it with --truth"
    if role != "truth":
        what, usual = "predictions or scores", PLAIN["prediction"] + PLAIN["score"]
        how = "one with --prediction or --score"
    inside = f" in {place}" if place else ""
    return NoColumn(
        f"No column{inside} has a usual name for {what} ({', '.join(usual)}).",
        fix=f"Name {how}. {columns_are(header)}",
    )


def columns_are(header: Sequence[str]) -> str:
    named = [quoted(name) for name in header if name]
    if len(header) == 1 and re.search(r"\w\W+\w", header[0]):
        return (
            f"The only column is {named[0]}. If that is several, name the mark between them with "
            "--separator."
        )
    return f"The columns are {listed(named, 12)}." if named else "The table has no named columns."

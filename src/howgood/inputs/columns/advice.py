"""Refusals of roles that lack a column of their own."""

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from howgood.data.rows import COSTS, UNIT
from howgood.errors import InputError
from howgood.inputs.columns.names import OUTPUT_WORD, TRUTH_WORD, columns_are
from howgood.inputs.layout import OUTPUT_ROLES, SIDE_ROLES, Field, Request
from howgood.inputs.parse.labels import fold
from howgood.wording import option, printable, quoted

Samples: TypeAlias = Mapping[str, Sequence[str]]
"""The first values of each column that has no role."""

_UNKNOWN = "COLUMN"
_SHARING = ({"id", "group", "time"}, {"id", "group", "series"}, {"id", "group", "time", UNIT})
_MEDIAN = {"prediction", "quantile"}


def refuse_shared_columns(fields: Iterable[Field], header: Sequence[str]) -> None:
    """Segments and costs only describe rows, so they may repeat any column.

    A median may be the prediction too.
    """
    seen: dict[str, Field] = {}
    for use, column in [(each, name) for each in fields for name in each.columns]:
        if use.optional or use.item or use.role in ("by", *COSTS):
            continue
        first = seen.setdefault(column, use)
        pair = {first.role, use.role}
        if first is not use and not any(pair <= each for each in _SHARING) and pair != _MEDIAN:
            roles = dict.fromkeys(option(each.option) for each in (first, use))
            how = "as both" if len(roles) > 1 else "twice as"
            name = column if use.flags else use.name
            raise InputError(
                f"Column {quoted(name)} cannot serve {how} {' and '.join(roles)}.",
                fix=f"Give each a column of its own. {columns_are(header)}",
            )


def refusal(
    faults: Mapping[str, InputError],
    request: Request,
    files: Sequence[str],
    truths: Samples,
    outputs: Samples,
) -> InputError:
    """One refusal for all the faults, with a command to try.

    `faults` are by role, with "outputs" for a model's. The samples are of columns to suggest.
    """
    causes = " ".join(fault.cause for fault in faults.values())
    # Each fix may end with the same list of columns.
    fixes = [part for f in faults.values() for part in re.split(r" (?=The columns are )", f.fix)]
    fix = " ".join(reversed(dict.fromkeys(reversed(fixes))))
    if not faults.keys() & {"truth", "outputs"}:
        return InputError(causes, fix)

    named = {
        role: _UNKNOWN if role in faults else given
        for role in ("truth_file", *SIDE_ROLES, "truth", "prediction", "score")
        if isinstance(given := getattr(request, role), str)
        and not (role in OUTPUT_ROLES and "outputs" in faults)
    }
    outputs = outputs if "outputs" in faults else {}
    truth, output = _guesses(truths if "truth" in faults else {}, outputs)
    if "truth" in faults:
        named["truth"] = truth or _UNKNOWN
    if "outputs" in faults:
        # Beside the truth, a lone column may as well be the real truth or a feature.
        output = output or (_only([*outputs]) if request.truth_file is not None else None)
        is_score = output is not None and _are_probabilities(outputs[output])
        named["score" if is_score else "prediction"] = output or _UNKNOWN
    verb = "compare" if request.several_models else "evaluate"
    if files:
        words = [word for role, name in named.items() for word in (option(role), name)]
        command = shlex.join(["howgood", verb, *files, *words])
    else:
        command = f"howgood.{verb}(table, {', '.join(f'{r}={n!r}' for r, n in named.items())})"
    return InputError(causes, f"{fix} Try: {printable(command)}")


def _only(names: Sequence[str]) -> str | None:
    return names[0] if len(names) == 1 else None


def _are_probabilities(sample: Sequence[str]) -> bool:
    texts = [text.strip() for text in sample if text.strip()]
    fractions = all(re.fullmatch(r"0?[.,]\d+|[01]([.,]0*)?|\d[.\d]*e-\d+", t, re.I) for t in texts)
    return fractions and any(text.strip("0.,") not in ("", "1") for text in texts)


def _guesses(truths: Samples, outputs: Samples) -> tuple[str | None, str | None]:
    """Each column is suggested only where no other fits as well."""
    output = (
        _only([name for name in outputs if OUTPUT_WORD.search(name)])
        or _only([name for name in outputs if fold(name) == "label" and not truths])
        or _only([name for name, sample in outputs.items() if _are_probabilities(sample)])
    )
    varied = [name for name in truths if len({*truths[name]}) > 1]
    rest = [name for name in varied if not (name == output and truths is outputs)]
    truth_like = [name for name in rest if TRUTH_WORD.search(name) and not OUTPUT_WORD.search(name)]
    truth = _only(truth_like) or _only(rest)
    if truth is None and output and _are_probabilities(outputs[output]):
        truth = _only([name for name in rest if len({*truths[name]} - {""}) == 2])
    return truth, output

"""A Python function's keywords as options. Values stay text, so the library's own errors apply."""

import inspect
import re
from collections.abc import Callable
from typing import Annotated, Any, TypeAlias

from cyclopts import Group, Parameter

from howgood.api.descriptions import OPTIONS, description
from howgood.errors import InputError
from howgood.wording import option

Text: TypeAlias = Annotated[str | None, Parameter(metavar="")]
Texts: TypeAlias = Annotated[tuple[str, ...] | None, Parameter(metavar="", json_list=False)]

_GROUPS = {title: Group(title, sort_key=order) for order, title in enumerate(OPTIONS)}
_SWITCHES: dict[str, Any] = {"bool": bool, "bool | None": bool | None}
_SIGNED = ("positive", "threshold")
_ONCE = ("evaluate", "prediction")
"""A repeat is taken only so that the error can point to `compare`."""


def help_for(command: str, name: str, *, repeatable: bool = False) -> Parameter:
    text = description(command, name)[1].partition(" In Python")[0]
    text = re.sub(r"`(\w+)`", lambda found: option(found[1]), text)
    return Parameter(help=text + " Repeatable." * repeatable)


def _parameter(command: str, name: str, annotation: str) -> inspect.Parameter:
    repeatable = annotation.startswith("OneOrMore")
    group = _GROUPS[description(command, name)[0]]
    kind = _SWITCHES.get(annotation, Texts if repeatable else Text)
    hint: Any = Annotated[
        kind,
        Parameter(group=group, allow_leading_hyphen=name in _SIGNED),
        Parameter(negative=f"--no-{name}" if annotation == "bool | None" else ()),
        help_for(command, name, repeatable=repeatable and (command, name) != _ONCE),
    ]
    default = False if annotation == "bool" else None
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=hint)


def _as_keyword(name: str, typed: Any) -> Any:
    """One column or model is passed bare, unless it is a class's LABEL=COLUMN."""
    several = ("model", "prediction", "score", "outcome", "by", "protected")
    if name in several and isinstance(typed, tuple) and len(typed) == 1:
        return typed[0] if name == "model" or "=" not in typed[0] else typed
    return typed


def command_for(
    function: Callable[..., Any], run: Callable[..., int | None], *switches: str
) -> Callable[..., int | None]:
    """The command that has `function`'s keywords and these switches, and passes them to `run`."""

    def command(*files: str, **typed: Any) -> int | None:
        if not files:
            raise InputError("No file was given.", fix="Name one, or - for standard input.")
        options = {name: _as_keyword(name, value) for name, value in typed.items()}
        return run(data=list(files), progress=True, **options)

    title = command.__name__ = function.__name__
    command.__doc__ = (function.__doc__ or "").partition("\n")[0]
    annotations = dict.fromkeys(switches, "bool") | function.__annotations__
    names = [name for name in annotations if name not in ("data", "progress", "return")]
    hint: Any = Annotated[str, help_for(title, "data")]
    parameters = [inspect.Parameter("files", inspect.Parameter.VAR_POSITIONAL, annotation=hint)]
    parameters += [_parameter(title, name, annotations[name]) for name in names]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return command

"""What the public functions share: described keywords, and an error for an unknown one."""

import inspect
from collections.abc import Callable, Mapping
from functools import wraps
from textwrap import wrap
from typing import Any, ParamSpec, TypeVar

from howgood.api.config import with_config
from howgood.api.descriptions import description
from howgood.errors import InputError, suggest

_P = ParamSpec("_P")
_R = TypeVar("_R")


def with_options(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """Describe the parameters in the docstring, and answer a misspelt one with a suggestion."""
    parameters = inspect.signature(function).parameters
    known = [name for name, each in parameters.items() if each.kind is each.KEYWORD_ONLY]

    @wraps(function)
    def checked(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        for name in kwargs:
            if name not in parameters:
                raise InputError(
                    f"There is no option {name!r}.",
                    fix=f"{suggest(name, known)}The options are {', '.join(sorted(known))}.",
                )
        options: Any = with_config(function.__name__, parameters, kwargs)
        return function(*args, **(kwargs | options))

    if function.__doc__:  # python -OO drops it
        prose, _, example = inspect.cleandoc(function.__doc__).partition(">>>")
        lines = [f"{prose}Parameters", "----------"]
        for name, each in parameters.items():
            lines.append(f"{name} : {each.annotation.replace(' | None', ', optional')}")
            lines += [f"    {line}" for line in wrap(description(function.__name__, name)[1])]
        checked.__doc__ = "\n".join([*lines, "", "Examples", "--------", f">>>{example}"])
    return checked


def given(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments that are not None, from a function's `locals()` before it adds to them."""
    return {name: value for name, value in arguments.items() if value is not None}

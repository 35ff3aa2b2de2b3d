"""Options from a TOML file, under those that the call gives."""

import inspect
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from howgood.data.rows import COSTS
from howgood.engine.settings import THRESHOLD_OPTIONS
from howgood.errors import InputError, suggest
from howgood.paths import PathLike, located
from howgood.wording import quoted

MAX_CONFIG_BYTES = 1 << 20
_NOT_IN_A_FILE = ("data", "config", "progress")
_MAPPINGS = ("score", "prediction", "quantile", "bins", "model", "cost_matrix")
_LISTS = ("OneOrMore", "Table", "Folds")
_PRICED_TOO = ("threshold", "capacity")


def with_config(
    command: str, parameters: Mapping[str, inspect.Parameter], given: Mapping[str, Any]
) -> dict[str, Any]:
    given = {name: value for name, value in given.items() if value is not None}
    if (path := given.get("config")) is None:
        return given
    if not isinstance(path, str | os.PathLike):
        raise InputError("config is the path of a TOML file.", fix="Pass options as keywords.")
    name, found = quoted(os.fspath(path), 200), {}
    known = [key for key in parameters if key not in _NOT_IN_A_FILE]
    for key, value in _read(path, name).items():
        if key in ("all", "json"):
            raise InputError(f"{name} has {key}, which only the command takes.", f"Pass --{key}.")
        if key not in known:
            table = "Write the options at the top, outside any [table]. " * isinstance(value, dict)
            raise InputError(
                f"{name} has the key {quoted(key)}, which is no option of {command} in a file.",
                fix=f"{suggest(key, known)}{table}The options are {', '.join(sorted(known))}.",
            )
        kind = str(parameters[key].annotation)
        if wanted := _misfit(key, value, kind):
            raise InputError(
                f"In {name}, {key} cannot be {quoted(str(value))}.", fix=f"Give {wanted}."
            )
        is_path = "PathLike" in kind or kind.startswith("Table")
        found[key] = _beside(Path(path).parent, value) if is_path else value
    return {key: value for key, value in found.items() if not _overruled(key, given)} | given


def _read(path: PathLike, name: str) -> dict[str, Any]:
    import tomllib

    try:
        with located(path).open("rb") as file:
            content = file.read(MAX_CONFIG_BYTES + 1)
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.", "Check the path.") from error
    if len(content) > MAX_CONFIG_BYTES:
        raise InputError(f"{name} is over 1 MB, the limit for --config.", "Check the path.")
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{name} is not TOML in UTF-8: {str(error)[:200]}.",
            fix='Write one option to a line, with text in quotes: truth = "churn".',
        ) from error


def _misfit(key: str, value: Any, kind: str) -> str:
    """What to give instead. TOML's types are kept, so "false" must not count as true."""
    if kind in ("bool", "bool | None"):
        return "" if isinstance(value, bool) else "true or false, without quotes"
    if isinstance(value, dict) and key in _MAPPINGS:
        return ""
    several = any(word in kind for word in _LISTS)
    items = value if isinstance(value, list) and several else [value]
    numeric = any(word in kind for word in ("Number", "int", "float", "Label", "Folds"))
    allowed = (str, int, float) if numeric or key == "missing" else (str,)
    if all(type(x) in allowed or (type(x) is bool and "Label" in kind) for x in items):
        return ""
    return ("a number or text" if numeric else "text in quotes") + ", or a list" * several


def _beside(folder: Path, value: Any) -> Any:
    """A path is taken from the file's own folder, so that a run from anywhere means the same."""
    if isinstance(value, list):
        return [_beside(folder, each) for each in value]
    is_relative = isinstance(value, str) and value != "-" and not value.startswith("~")
    return os.fspath(folder / value) if is_relative else value


def _overruled(key: str, given: Mapping[str, Any]) -> bool:
    """A cut that the call sets takes the place of the file's, however that one is set."""
    cuts = [name for name in THRESHOLD_OPTIONS if name in given]
    if key in COSTS:
        return any(name not in (*_PRICED_TOO, *COSTS) for name in cuts)
    if key in _PRICED_TOO:
        return any(name not in COSTS for name in cuts)
    return key in THRESHOLD_OPTIONS and bool(cuts)

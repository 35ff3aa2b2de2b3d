"""Which files of a folder are parts of its table."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, NoReturn
from urllib.parse import unquote

from howgood.errors import InputError
from howgood.paths import located
from howgood.wording import quoted

# Hive, Athena and Trino write parts without a suffix, and Spark some that end in .c000.
_PART = re.compile(
    r"(.*\.(csv|tsv|tab|jsonl?|ndjson|parquet|parq|pq|arrows?|feather|ipc|xlsx|c\d{3})"
    r"|part-[^.]*(\..*txt)?|[^.]+)(\.(gz|gzip|bz2|xz|zst|zstd|lz4|zip|snappy))?",
    re.I,
)
_ABOUT = re.compile(
    r"readme|licen[cs]e|notice|copying|authors|changelog|version|manifest|success|(make|docker)file",
    re.I,
)
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
_LOGS = {"_delta_log": "a Delta Lake", ".hoodie": "a Hudi"}


class Listing(NamedTuple):
    parts: list[tuple[str, dict[str, str]]]
    """Each file, with the columns that folder names such as `fold=3` give it."""
    skipped: list[str]
    """Files of other kinds, which the user should hear of."""


def list_parts(path: str) -> Listing:
    """A folder's files, or else the path itself."""
    folder = located(path)
    if path == "-" or not os.path.isdir(folder):
        return Listing([(path, {})], [])
    entries = sorted(_entries(folder))
    _refuse_versioned(path, entries)
    found = Listing([], [])
    # lm-eval saves its totals beside its logs.
    logged = {file.parent for file in entries if file.match("samples_*.jsonl")}
    for file in entries:
        is_total = file.parent in logged and file.match("results_*.json")
        if _is_hidden(file.name) or file.is_dir() or _is_about(file) or is_total:
            continue
        if not _PART.fullmatch(file.name):
            found.skipped.append(str(file))
        # A broken link stays, so that reading it says which part is missing.
        elif not file.exists() or (file.is_file() and file.stat().st_size):
            pairs = [s.split("=", 1) for s in file.relative_to(folder).parts[:-1] if "=" in s]
            keys = {unquote(key): unquote(value).replace(_HIVE_NULL, "") for key, value in pairs}
            found.parts.append((str(file), keys))
    if not found.parts:
        raise InputError(
            f"The folder {quoted(path, 200)} holds no CSV, Parquet, Arrow, JSON or xlsx file.",
            fix="Name the files themselves.",
        )
    return found


def with_parts(paths: Iterable[str]) -> list[str]:
    """The paths, and the parts of those that are folders, which links may put elsewhere."""
    return [*dict.fromkeys(n for p in paths for n in (p, *dict(list_parts(p).parts)))]


def _is_hidden(name: str) -> bool:
    """Spark leaves _SUCCESS and checksums beside the parts, and Excel its lock files."""
    return name.startswith((".", "_", "~$")) and "=" not in name


def _is_about(file: Path) -> bool:
    """README or LICENSE.txt. With a table's suffix, success.csv is a part like any other."""
    return bool(_ABOUT.fullmatch(file.stem) and not (file.suffix and _PART.fullmatch(file.name)))


def _entries(folder: Path) -> Iterator[Path]:
    def unreadable(error: OSError) -> NoReturn:
        raise InputError(
            f"The folder {quoted(error.filename, 200)} cannot be read: {error.strerror}.",
            fix="Check its permissions.",
        )

    seen: dict[str, str] = {}
    for place, folders, files in os.walk(folder, onerror=unreadable, followlinks=True):
        if (first := seen.setdefault(os.path.realpath(place), place)) != place:
            raise InputError(
                f"{quoted(first, 200)} and {quoted(place, 200)} are one folder, so its rows would "
                "count twice.",
                fix="Remove the link, or name the files themselves.",
            )
        yield from (Path(place, name) for name in (*folders, *files))
        folders[:] = [name for name in folders if not _is_hidden(name)]


def _refuse_versioned(path: str, entries: list[Path]) -> None:
    """Such a table keeps the files of its earlier versions, and only its log tells them apart."""
    above, folder = [], located(path).resolve()
    # A partition, or Iceberg's data folder, has the log above it.
    while "=" in folder.name or folder.name == "data":
        iceberg, folder = folder.name == "data", folder.parent
        above += [log for name in _LOGS if not iceberg and (log := folder / name).is_dir()]
        above += folder.glob("metadata/*.metadata.json")
    for entry in (*entries, *above):
        iceberg = ".metadata.json" in entry.name and entry.parent.name == "metadata"
        if kind := "an Iceberg" if iceberg else _LOGS.get(entry.name):
            raise InputError(
                f"The folder {quoted(path, 200)} holds files of {kind} table, which may include "
                "rows that were since removed or replaced.",
                fix="Export the table's current version as plain Parquet or CSV, and pass that.",
            )

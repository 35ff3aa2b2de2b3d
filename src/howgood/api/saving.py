"""The files that a call writes: checked before the work, and written together after it."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any

from howgood.api.results import Shown, check_format, write_report
from howgood.inputs import paths_in, with_parts
from howgood.outputs import check_destinations, check_table_name, whole_file, write_table
from howgood.paths import PathLike


class Destinations:
    def __init__(self, data: Any, options: Mapping[str, Any]) -> None:
        wanted = options.get("output", [])
        self.reports = [wanted] if isinstance(wanted, str | os.PathLike) else list(wanted)
        self.tables: dict[str, PathLike] = {
            name: options[name] for name in ("predictions", "flagged") if name in options
        }
        for path in self.reports:
            check_format(path)
        for path in self.tables.values():
            check_table_name(path)
        self.rows_from: list[str] = []
        if outputs := [*self.reports, *self.tables.values()]:
            sources = data, *map(options.get, ("truth_file", "train", "history"))
            self.rows_from = with_parts(path for each in sources for path in paths_in(each) or ())
            others = map(options.get, ("cost_matrix", "reference", "config"))
            read = [path for each in others for path in paths_in(each) or ()]
            check_destinations(outputs, [*self.rows_from, *read])

    def write(self, result: Shown, **tables: Mapping[str, Sequence[Any]]) -> None:
        """Every draft is complete before any takes its place."""
        with ExitStack() as stack:
            for name, path in self.tables.items():
                draft = stack.enter_context(whole_file(path, self.rows_from))
                write_table(tables[name], draft, path)
            for path in self.reports:
                write_report(result, stack.enter_context(whole_file(path)), path)

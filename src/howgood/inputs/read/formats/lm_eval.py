"""Read what lm-eval's --log_samples saves: a record for each example, under each filter."""

import re
from collections.abc import Iterator
from typing import Any

from howgood.errors import InputError
from howgood.inputs.read.formats.records import Records
from howgood.wording import listed, quoted

_OF_THE_EXAMPLE = re.compile(r"doc(_id)?|target|arguments|(filtered_)?resps|filter|metrics|.*_hash")


def is_lm_eval(start: str) -> bool:
    first = start.partition("\n")[0]
    return first.startswith("{") and '"doc_id"' in first and '"filtered_resps"' in first


class LmEvalLog(Records):
    """Every task counts its examples from 0, so an id also gets the start of its example's hash."""

    def __init__(self, *args: Any, chosen: str | None, **options: Any) -> None:
        self.chosen = chosen
        super().__init__(*args, **options)

    @property
    def of_the_corpus(self) -> list[str]:
        """The metrics for which a record holds only what goes into one figure for all of them."""
        first = self.first[0]
        return [x for x in self._metrics if x == "perplexity" or isinstance(first.get(x), list)]

    @property
    def outcomes(self) -> list[str]:
        return [name for name in self._metrics if name not in self.of_the_corpus]

    @property
    def _metrics(self) -> list[str]:
        named = self.first[0].get("metrics")
        if isinstance(named, list):
            return [name for name in named if name in self.header]
        return [name for name in self.first[0] if not _OF_THE_EXAMPLE.fullmatch(name)]

    def _records(self) -> Iterator[tuple[str, dict[str, Any]]]:
        filters: dict[str, None] = {}
        for place, record in super()._records():
            own = str(record.get("filter", "none"))
            filters[own] = None
            if own == (self.chosen or next(iter(filters))):
                if record.get("doc_hash") and record.get("doc_id") is not None:
                    record["doc_id"] = f"{record['doc_id']} #{str(record['doc_hash'])[:6]}"
                yield place, record
        names = listed([*map(quoted, filters)])
        if self.chosen is None and len(filters) > 1:
            raise InputError(
                f"{self.file.shown} has each example under several filters: {names}.",
                fix="Choose one with --filter.",
            )
        if self.chosen is not None and self.chosen not in filters:
            raise InputError(
                f"{self.file.shown} has no filter {quoted(self.chosen)}.", fix=f"It has {names}."
            )

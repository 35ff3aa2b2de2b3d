"""Read what lm-eval's --log_samples saves: a record for each example, under each filter."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howgood.data.blocks import Array
from howgood.errors import InputError
from howgood.inputs.arrow import strings, text_bytes, to_arrow, to_numpy
from howgood.inputs.columns.nested import Path
from howgood.inputs.read.formats.base import table_of
from howgood.inputs.read.formats.json_blocks import JsonBlock, NotVouchedFor
from howgood.inputs.read.formats.json_values import Record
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
        self.kept = chosen or None
        """The filter whose records are read: the first, unless one was chosen."""
        self.filters: set[str] = set()
        """Those met so far."""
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

    def _is_kept(self, name: str) -> bool:
        self.filters.add(name)
        self.kept = name if self.kept is None else self.kept
        return name == self.kept

    def _in(self, text: bytes, offset: int) -> Iterator[tuple[int, Record]]:
        return (each for each in super()._in(text, offset) if self._is_kept(_filter_of(each[1])))

    def _cells(self, records: Sequence[Record], path: Path) -> list[str]:
        if path[0] == "doc_id":
            records = [{"doc_id": _id_of(record)} for record in records]
        return super()._cells(records, path)

    def _kept_rows(self, block: JsonBlock) -> Array:
        if (names := _strings(block, "filter")) is None:
            return np.full(block.rows, self._is_kept("none"))
        coded = names.dictionary_encode()
        kept = [*map(self._is_kept, coded.dictionary.to_pylist())]
        return np.array(kept).take(to_numpy(coded.indices))

    def _count_rows(self, block: JsonBlock) -> int:
        return int(np.count_nonzero(self._kept_rows(block)))

    def _of_block(self, block: JsonBlock, paths: Sequence[Path]) -> pa.Table:
        columns = [
            self._ids(block, path) if path[0] == "doc_id" else block.cells(path, self.decimal)
            for path in paths
        ]
        return table_of(columns).filter(to_arrow(self._kept_rows(block)))

    def _ids(self, block: JsonBlock, path: Path) -> pa.Array:
        ids, hashes = block.field(path[:1]), _strings(block, "doc_hash")
        if ids is None or hashes is None:
            return block.cells(path, self.decimal)
        plain = ids.type in (pa.float64(), pa.string()) and not ids.null_count and not path[1:]
        if not (plain and np.diff(text_bytes(hashes)[0]).all()):
            raise NotVouchedFor
        starts = pc.utf8_slice_codeunits(hashes, 0, 6)
        return pc.binary_join_element_wise(block.cells(path, None), starts, strings([" #"])[0])

    def _check_whole(self) -> None:
        if self.chosen in self.filters or (self.chosen is None and len(self.filters) < 2):
            return
        # Threads meet the filters in any order.
        records = (x for at, text in self._texts() for _, x in Records._in(self, text, at))
        names = listed([*map(quoted, dict.fromkeys(map(_filter_of, records)))])
        if self.chosen is None:
            raise InputError(
                f"{self.file.shown} has each example under several filters: {names}.",
                fix="Choose one with --filter.",
            )
        raise InputError(
            f"{self.file.shown} has no filter {quoted(self.chosen)}.", fix=f"It has {names}."
        )


def _filter_of(record: Record) -> str:
    return str(record.get("filter", "none"))


def _id_of(record: Record) -> Any:
    own, mark = record.get("doc_id"), record.get("doc_hash")
    return f"{own} #{str(mark)[:6]}" if mark and own is not None else own


def _strings(block: JsonBlock, key: str) -> pa.Array | None:
    """A field that lm-eval gives every record or none. Anything else is left to Python."""
    values = block.field((key,))
    if values is not None and (values.type != pa.string() or values.null_count):
        raise NotVouchedFor
    return values

"""Whole tables with their values as typed, and single columns read by the usual rules."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from howgood.data.blocks import Array
from howgood.data.rows import MANY_CLASSES, ReadOptions
from howgood.inputs.arrow import to_arrow
from howgood.inputs.columns.frames import Frame, as_columns
from howgood.inputs.columns.names import find_column, fitting
from howgood.inputs.columns.nested import Path
from howgood.inputs.encoding import label_codes, numbers_in
from howgood.inputs.infer.classes import find_classes, refuse_doubtful_na, refuse_sheet_error
from howgood.inputs.infer.inquiry import Inquiry
from howgood.inputs.infer.side_columns import check_filled, settle_time
from howgood.inputs.layout import Field, Label, Layout, by_position
from howgood.inputs.parse.chunks import Chunk
from howgood.inputs.parse.groups import number_groups
from howgood.inputs.parse.labels import in_order
from howgood.inputs.parse.parts import make_parts, without
from howgood.inputs.parse.surveys import survey_parts
from howgood.inputs.read.formats.columnar import Parquet
from howgood.inputs.read.formats.delimited import Delimited
from howgood.inputs.read.sources import Files, paths_in
from howgood.records import Source

_INDEX = re.compile(r"|Unnamed: 0(\.\d+)?|__index_level_\d+__|__null_dask_index__")


@dataclass(frozen=True, kw_only=True)
class Table:
    """Every column of a table. Those of CSV, JSON Lines and xlsx are text, with "" for no value."""

    data: pa.Table
    format: str = "memory"
    """Of the first file: csv, jsonl, xlsx, parquet or arrow."""
    separator: str | None = None
    encoding: str | None = None
    source: Source = field(default_factory=Source)
    reading: ReadOptions = field(default_factory=ReadOptions)
    locate: Callable[[int], str] = lambda row: by_position("", row)
    """Where the user finds a row, such as "line 25"."""
    typed: frozenset[str] = frozenset()
    """The columns whose types are their own, and not the text that a file spells them in."""
    paths: Mapping[str, Path] = field(default_factory=dict)
    """The columns that are nested fields of others, and were asked for by name."""

    @property
    def stored(self) -> pa.Table:
        """Without the nested fields."""
        return self.data.drop_columns([*self.paths])

    @property
    def index(self) -> set[str]:
        """The columns that hold an index, which pandas or R saved along with the table."""
        saved = (self.data.schema.pandas_metadata or {}).get("index_columns", ())
        return {name for name in self.data.column_names if name in saved or _INDEX.fullmatch(name)}

    def find(self, name: str, role: str = "") -> str:
        """The column that a name means. A wrong name is refused, with a suggestion."""
        return find_column(self.data.column_names, name, role)

    def _inquire(self, name: str, role: str) -> tuple[Inquiry, list[Chunk]]:
        """Survey one column, under the key of its role."""
        name = self.find(name)
        layout = Layout(
            fields={role: Field(name, name, role, decimal=self.reading.decimal)},
            target=MANY_CLASSES,
            reading=self.reading,
            semicolons=self.separator == ";",
        )
        parts = make_parts(self.data, layout)
        ask = Inquiry(layout, lambda asked: survey_parts(parts, asked), lambda _, i: self.locate(i))
        ask.settle_decimals()
        return ask, [part.chunks[role] for part in parts]

    def kind(self, name: str) -> Literal["number", "date", "text"]:
        """What all of a column's values are, missing ones apart. Booleans are numbers.

        So are a file's amounts of money or percentages with a stray word, which `numbers` refuses.
        """
        ask, chunks = self._inquire(name, "by")
        if ask.has_dates("by"):
            return "date"
        spelling = ask["by"].spelling
        if "text" not in spelling:
            return "number"
        has_unit = any(kind.startswith("unit") and kind != "unit" for kind in spelling)
        return "number" if has_unit and self.source.files and _nearly_numbers(chunks) else "text"

    def numbers(self, name: str) -> Array:
        """A column as float64, with NaN for a missing value."""
        ask, chunks = self._inquire(name, "score")
        ask.require_numbers("score", finite=False)
        decimal = ask.layout.fields["score"].decimal
        return np.concatenate([chunk.numbers(decimal) for chunk in chunks])

    def times(self, name: str, *, allow_missing: bool = False) -> tuple[Array, bool]:
        """A column as float64, and whether that is dates, in seconds since 1970, or plain numbers.

        A missing value is refused, unless `allow_missing` lets it be NaN.
        """
        ask, chunks = self._inquire(name, "time")
        if not allow_missing:
            check_filled(ask, "time")
        settle_time(ask)
        date_format, decimal = ask.date_formats.get("time"), ask.layout.fields["time"].decimal
        values = [numbers_in(chunk, decimal, date_format) for chunk in chunks]
        return np.concatenate(values), date_format is not None

    def labels(self, name: str) -> tuple[Array, tuple[str, ...]]:
        """Each row's int32 index among the sorted classes, or -1 if missing, and the classes.

        NA among two other labels is a missing value, as it is beside a score.
        """
        ask, chunks = self._inquire(name, "truth")
        refuse_sheet_error(ask, "truth")
        classes = find_classes(ask, ["truth"])
        if len(classes.names) > 2 and not classes.by_value:
            refuse_doubtful_na(ask, "truth")
        ask.code_labels("truth", classes.identity["truth"], order := in_order(classes.names))
        rows = [label_codes(chunk, ask.codes["truth"]) for chunk in chunks]
        return np.concatenate(rows), tuple(classes.names[same] for same in order)

    def groups(self, name: str) -> tuple[Array, pa.Array]:
        """Each row's index among the groups' labels, of which there may be any number."""
        ask, chunks = self._inquire(name, "group")
        check_filled(ask, "group")
        return number_groups(chunks)


def _nearly_numbers(chunks: list[Chunk]) -> bool:
    """Whether there are too many values for categories, and at most two of them are words."""
    numbers: set[float] = set()
    words: set[Label] = set()
    for chunk in (without(each, each.missing) for each in chunks):
        values, (texts, codes) = chunk.numbers(None), chunk.coded()
        strays = np.isnan(values)
        numbers.update(np.unique(values[~strays])[:21].tolist())
        words.update(texts[code] for code in np.unique(codes[strays])[:3])
    return len(numbers) > 20 and len(words) <= 2


def read_table(data: Any, reading: ReadOptions | None = None, needed: Iterable[str] = ()) -> Table:
    """Read every column of files or a frame. The header is the row that has the `needed` names."""
    reading = (reading or ReadOptions()).checked()
    paths = paths_in(data)
    if paths is None:
        whole = _from_frame(frame := Frame(data, needed))
        typed_all = frozenset(whole.column_names)
        return Table(data=whole, reading=reading, typed=typed_all, paths=frame.paths)
    files = Files(paths, reading, [*needed])
    for reader in files.readers:
        # A column that only a later file has would be lost.
        for name in filter(None, reader.header if reader.header != files.header else ()):
            if not fitting(files.header, name):
                find_column(files.header, name, place=files.readers[0].file.shown)
        if isinstance(reader, Parquet):
            reader.as_stored = True
    first, whole = files.readers[0], files.table(files.header)
    stored = first.schema or pa.schema([])
    typed = [a.name for a, b in zip(stored, whole.schema, strict=False) if a.type == b.type]
    return Table(
        data=whole.replace_schema_metadata(stored.metadata),
        typed=frozenset(typed),
        format=first.format,
        separator=first.separator,
        encoding=first.dialect.encoding if isinstance(first, Delimited) else None,
        source=Source(files.paths, {}, tuple(files.notes)),
        reading=reading,
        locate=files.locate,
        paths=first.paths,
    )


def _from_frame(frame: Frame) -> pa.Table:
    columns = as_columns(frame.all_columns(), {})
    arrays = [to_arrow(c) if isinstance(c, np.ndarray) else c for c in columns.values()]
    metadata = frame.data.schema.metadata if isinstance(frame.data, pa.Table) else None
    return pa.Table.from_arrays(arrays, names=list(columns), metadata=metadata)

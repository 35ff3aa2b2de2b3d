"""Divide files or a Dask DataFrame into partitions that the workers read."""

import glob
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import dask
import dask.dataframe as dd
import pyarrow as pa
from dask.bytes import read_bytes

from howgood.data.blocks import Array, Block, label_hashes, length
from howgood.data.local import Loaded
from howgood.data.rows import UNIT, Predictions
from howgood.distributed.cluster import Cluster
from howgood.distributed.connecting import connected
from howgood.distributed.dataset import ClusterDataset
from howgood.distributed.ids import ids_repeat_across
from howgood.errors import InputError
from howgood.inputs import Request, paths_in, read_table
from howgood.inputs.columns.frames import Frame, field_of
from howgood.inputs.columns.nested import dotted_names, stored_in
from howgood.inputs.encoding import encode_parts
from howgood.inputs.history import (
    divided_between,
    has_truths_apart,
    history_request,
    of_history,
    of_truth_file,
)
from howgood.inputs.infer.planning import Plan
from howgood.inputs.layout import NAMING_ROLES, Layout
from howgood.inputs.loading import (
    Description,
    Partitions,
    T,
    describe,
    load_partitions,
    read_as_needed,
)
from howgood.inputs.parse.groups import id_texts
from howgood.inputs.parse.ids import grouped_by_id, may_group_by_id, noting_id_groups
from howgood.inputs.parse.parts import Part, make_parts
from howgood.inputs.parse.series import merged_series
from howgood.inputs.read.formats.columnar import Parquet
from howgood.inputs.read.formats.delimited import Delimited
from howgood.inputs.read.joins import needs_join
from howgood.inputs.read.recognizing import recognized
from howgood.inputs.read.sources import Files, Select, open_source
from howgood.wording import listed

PARTITION_BYTES = 1 << 25


class _Piece(NamedTuple):
    """A delayed value, what makes it a table of the layout's columns, and its file's position."""

    content: Any
    read: Callable[[Any], pa.Table]
    file: int = 0


class _BadBlock(InputError):
    """A worker cannot tell a line's number, since it sees only its own block of the file."""

    file = 0


@dataclass
class ClusterPartitions(Partitions[Loaded]):
    cluster: Cluster
    pieces: list[_Piece]
    table: Description
    sizes: list[int] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.pieces)

    def _contents_and_readers(self) -> tuple[list[Any], list[Any]]:
        # Read anew for each pass: that is cheaper than keeping, and spilling, the raw text.
        contents = self.cluster.client.compute([piece.content for piece in self.pieces])
        return list(contents), [piece.read for piece in self.pieces]

    def each(self, work: Callable[[list[Part]], T], layout: Layout) -> list[T]:
        def run(content: Any, read: Callable[[Any], pa.Table]) -> tuple[int, T]:
            table = read(content)
            return len(table), work(make_parts(table, layout))

        files = self.table.files
        try:
            found = self.cluster.gather(run, *self._contents_and_readers())
        except _BadBlock as fault:
            if files:  # read here from its start, the file meets the same fault and knows its line
                sum(files.only(fault.file).batches(self.table.layout.columns, len))
            raise InputError(fault.cause, fault.fix) from None
        self.sizes = [size for size, _ in found]
        if files:
            self._count_rows(files)
        return [result for _, result in found]

    def _count_rows(self, files: Files) -> None:
        """No worker sees all the rows that a file's last line counts."""
        files.sizes = [0] * len(files.readers)
        for piece, size in zip(self.pieces, self.sizes, strict=True):
            files.sizes[piece.file] += size
        for reader, size in zip(files.readers, files.sizes, strict=True):
            if isinstance(reader, Delimited):
                reader.check_count(size)

    def encoded(self, plan: Plan) -> Loaded:
        cluster, offsets = self.cluster, [0, *accumulate(self.sizes)][:-1]
        encoded = cluster.each(partial(_encoded, plan), *self._contents_and_readers(), offsets)
        setups = cluster.gather(attrgetter("setup"), encoded)
        setup = replace(
            plan.setup,
            rows_read=sum(each.rows_read for each in setups),
            rows_used=sum(each.rows_used for each in setups),
            left_out=dict(sum((Counter(each.left_out) for each in setups), Counter[str]())),
        )
        used = [part for part, own in zip(encoded, setups, strict=True) if own.rows_used]
        if may_group_by_id(plan.layout.fields) and ids_repeat_across(cluster, used):
            encoded, setup = cluster.each(grouped_by_id, encoded), noting_id_groups(setup)

        series = None
        for key in plan.layout.fields.keys() & NAMING_ROLES:
            names = cluster.gather(attrgetter("series"), encoded)
            series, codes = merged_series(names, exact=key == UNIT)
            encoded = cluster.each(partial(_renumbered, key), encoded, codes)

        def dataset(name: str) -> ClusterDataset:
            return ClusterDataset.of(cluster, cluster.each(partial(_with_hashes, name), encoded))

        unscored = dataset("unscored") if "no prediction" in setup.left_out else None
        unlabelled = dataset("unlabelled") if plan.unlabelled else None
        return Loaded(setup, dataset("rows"), unscored, unlabelled, series, self.table.locate_row)


def _encoded(plan: Plan, content: Any, read: Callable[[Any], pa.Table], offset: int) -> Predictions:
    return encode_parts(make_parts(read(content), plan.layout), plan, offset)


def _renumbered(key: str, found: Predictions, codes: Array) -> Predictions:
    """With the series numbered as in all the partitions."""
    rows, unscored = (
        block and block | {key: codes.take(block[key])} for block in (found.rows, found.unscored)
    )
    return replace(found, rows=rows or {}, unscored=unscored)


def _with_hashes(name: str, found: Predictions) -> Block:
    """Codes and types differ by partition, so each row gets the hash of its group as text."""
    block: Block | None = getattr(found, name)
    if block is None or not length(block):
        return {"truth": ()}
    if "group" not in block or "group_hash" in block:
        return block
    return block | {"group_hash": label_hashes(id_texts(found.groups)).take(block["group"])}


@contextmanager
def loaded_on_cluster(data: Any, request: Request, scheduler: Any) -> Iterator[Loaded]:
    request = replace(request, reading=replace(request.reading.checked(), progress=False))
    request, truths = recognized(data, request), request.truth_file
    load_truths = None
    # Faults in a file's header are found before a cluster is started for it.
    if has_truths_apart(request):
        _refuse_what_cannot_be_divided(truths, Request())
        header = (
            open_source(truths, replace(request, file_models=())).header
            if paths_in(truths)
            else [*truths.columns]
        )
        request, of_truths = divided_between(request, header)
        with of_truth_file():
            load_truths = _loader(truths, of_truths)
    load = _loader(data, request)
    with connected(scheduler) as cluster:
        loaded = load(cluster)
        if load_truths:
            with of_truth_file():
                loaded = replace(loaded, history=(load_truths(cluster),))
        if request.history is not None:
            with of_history():
                history = _loader(request.history, history_request(loaded.setup))(cluster)
            loaded = replace(loaded, history=(history,))
        yield loaded


def _loader(data: Any, request: Request) -> Callable[[Cluster], Loaded]:
    _refuse_what_cannot_be_divided(data, request)
    source = open_source(data, request) if paths_in(data) else None

    def divided(asked: Request) -> tuple[list[_Piece], Description]:
        return _of_files(source, asked) if isinstance(source, Files) else _of_frame(data, asked)

    first = divided(request) if source else None

    def load(cluster: Cluster, asked: Request) -> Loaded:
        pieces, table = first if first and asked is request else divided(asked)
        return load_partitions(ClusterPartitions(cluster, pieces, table), table)

    return lambda cluster: read_as_needed(partial(load, cluster), request)


def _refuse_what_cannot_be_divided(data: Any, request: Request) -> None:
    paths = paths_in(data)
    if paths is None and not isinstance(data, dd.DataFrame):
        raise InputError(
            "A cluster needs files or a Dask DataFrame, and this data is in memory already.",
            fix="Leave out the scheduler, or pass dask.dataframe.from_pandas(frame).",
        )
    if paths and any(path == "-" or Path(path).is_fifo() for path in paths):
        raise InputError("Workers cannot read a pipe.", fix="Save the table to a file first.")
    if needs_join(data, request):
        raise InputError(
            "Files, or the models of a --model-column, cannot be joined on --id with --scheduler.",
            fix="Join them first, so that each row holds its truth and every model's output.",
        )


def _described(source: Files | Frame, request: Request) -> Description:
    table = describe(source, request)
    if table.arrays:
        raise InputError(
            "A table in partitions cannot be combined with arrays or a --truth-file.",
            fix="Put every column in the table, and pass their names.",
        )
    return table


def _of_frame(frame: dd.DataFrame, request: Request) -> tuple[list[_Piece], Description]:
    for index in range(frame.npartitions):
        if len(head := frame.partitions[index].map_partitions(lambda p: p.iloc[:1000]).compute()):
            break
    first = Frame(head, dotted_names(request))
    table, by_text = _described(first, request), {str(name): name for name in frame.columns}
    needed = frame[[by_text[name] for name in stored_in(table.layout.columns, first.paths)]]
    read = partial(_of_partition, table.layout.columns, first.paths)
    return [_Piece(each, read) for each in needed.to_delayed()], table


def _of_partition(names: list[str], paths: Mapping[str, tuple[str, ...]], part: Any) -> pa.Table:
    """The paths are those of the first rows, since no row of this partition need have a key."""
    stored, ways = Frame(part), {name: paths.get(name, (name,)) for name in names}
    columns = {
        x: field_of(stored.raw(way[0]), way[1:]) if way[1:] else stored.raw(x)
        for x, way in ways.items()
    }
    return read_table(columns).data


def _of_files(files: Files, request: Request) -> tuple[list[_Piece], Description]:
    table = _described(files, request)
    columns, pieces, whole = table.layout.columns, [], []
    for index, reader in enumerate(files.readers):
        reader.file.path = reader.file.path.resolve()  # workers have their own working folder
        one = files.only(index)
        if isinstance(reader, Parquet) and not reader.file.compression:
            pieces += _row_groups(reader, *one.selecting(0, columns), index)
        elif isinstance(reader, Delimited) and reader.splittable:
            pieces += _text_blocks(reader, *one.selecting(0, columns), index)
        else:
            pieces.append(_Piece(dask.delayed(columns, traverse=False), one.table, index))
            whole.append(reader.file.shown)
    if whole:
        note = f"Read whole by one worker, as it cannot be divided: {listed(whole, 3)}."
        files.remarks.append(note)
    return pieces, table


def _row_groups(reader: Parquet, stored: list[int], select: Select, file: int) -> list[_Piece]:
    def read(run: list[int]) -> pa.Table:
        return select(reader.read_stretch(run, stored))

    runs = reader.stretches(PARTITION_BYTES)
    return [_Piece(dask.delayed(run, traverse=False), read, file) for run in runs]


def _text_blocks(reader: Delimited, stored: list[int], select: Select, file: int) -> list[_Piece]:
    def read(first: bool, last: bool, block: bytes) -> pa.Table:
        try:
            return select(reader.read_block(block, stored, first=first, last=last))
        except InputError as error:
            fault = _BadBlock(error.cause, error.fix)
            fault.file = file
            raise fault from None

    reader.peek_count()
    path = glob.escape(str(reader.file.path))  # Dask takes brackets and stars for a pattern
    _, (blocks,) = read_bytes([path], delimiter=b"\n", blocksize=PARTITION_BYTES, sample=False)
    last = len(blocks) - 1
    return [_Piece(block, partial(read, i == 0, i == last), file) for i, block in enumerate(blocks)]

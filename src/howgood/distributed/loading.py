"""Read and validate rows on the workers. The classes and the task are settled once, for all."""

import glob
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import accumulate
from operator import itemgetter
from pathlib import Path
from typing import Any

import dask
import dask.dataframe as dd
import pyarrow as pa
from dask.bytes import read_bytes

from howgood.data.blocks import label_hashes, length
from howgood.data.loaded import Loaded
from howgood.data.rows import Block, Predictions
from howgood.distributed.cluster import Cluster, connected
from howgood.distributed.dataset import ClusterDataset
from howgood.errors import InputError
from howgood.inputs import Request, read_table
from howgood.inputs.infer.planning import Plan
from howgood.inputs.layout import Layout, Locate, by_position
from howgood.inputs.loading import is_file_per_model
from howgood.inputs.read.formats.columnar import Parquet
from howgood.inputs.read.formats.delimited import Delimited
from howgood.inputs.read.repeats import may_repeat, refuse_repeats
from howgood.inputs.read.sources import Files, paths_in
from howgood.inputs.stages import describe_files, describe_table, encode, merged, settle, survey
from howgood.records import Source
from howgood.wording import listed

PARTITION_BYTES = 1 << 25


@dataclass(frozen=True)
class _Partitions:
    """Each piece is a delayed value, and `read` makes it a table of the layout's columns."""

    layout: Layout
    pieces: list[Any]
    read: list[Callable[[Any], pa.Table]]
    locate: Locate = by_position
    files: Files | None = None
    owners: list[int] = field(default_factory=list)
    """The file that each piece is from."""


class _BadBlock(InputError):
    """A worker cannot tell a line's number, since it sees only its own block of the file."""

    path = ""


@contextmanager
def loaded_on_cluster(data: Any, request: Request, scheduler: Any) -> Iterator[Loaded]:
    request = replace(request, reading=replace(request.reading, progress=False))
    paths = paths_in(data)
    _refuse_what_cannot_be_divided(data, paths, request)
    # Faults in a file's header are found before a cluster is started for it.
    from_files = _of_files(data, request) if paths else None
    with connected(scheduler) as cluster:
        yield _load(cluster, from_files or _of_frame(data, request))


def _refuse_what_cannot_be_divided(data: Any, paths: list[str] | None, request: Request) -> None:
    if paths is None and not isinstance(data, dd.DataFrame):
        raise InputError(
            "A cluster needs files or a Dask DataFrame, and this data is in memory already.",
            fix="Leave out the scheduler, or pass dask.dataframe.from_pandas(frame).",
        )
    if paths and any(path == "-" or Path(path).is_fifo() for path in paths):
        raise InputError("Workers cannot read a pipe.", fix="Save the table to a file first.")
    if request.truth_file is not None or is_file_per_model(paths, request):
        raise InputError(
            "Files cannot be joined on --id with --scheduler.",
            fix="Join them first, so that one table holds the truth and every model.",
        )


def _from_pandas(frame: Any) -> pa.Table:
    return read_table(frame).data


def _of_frame(frame: dd.DataFrame, request: Request) -> _Partitions:
    for index in range(frame.npartitions):
        if len(head := frame.partitions[index].map_partitions(lambda p: p.iloc[:1000]).compute()):
            break
    layout = describe_table(head, request)
    by_text = {str(name): name for name in frame.columns}
    pieces = frame[[by_text[name] for name in layout.columns]].to_delayed()
    return _Partitions(layout, list(pieces), [_from_pandas] * len(pieces))


def _of_files(data: Any, request: Request) -> _Partitions:
    files, layout = describe_files(data, request)
    pieces, read, whole, owners = [], [], [], []
    for index, reader in enumerate(files.readers):
        reader.file.path = reader.file.path.resolve()  # workers have their own working folder
        one = files.only(index)
        if isinstance(reader, Parquet) and not reader.file.compression:
            found, readers = _parquet_pieces(one, layout.columns)
        elif isinstance(reader, Delimited) and reader.splittable:
            reader.peek_count()
            found, readers = _text_pieces(one, layout.columns)
        else:
            found, readers = [dask.delayed(index)], [_whole_file(one, layout.columns)]
            whole.append(reader.file.shown)
        pieces += found
        read += readers
        owners += [index] * len(found)
    if whole:
        note = f"Read whole by one worker, as it cannot be divided: {listed(whole, 3)}."
        source = layout.source
        layout = replace(layout, source=Source(source.files, source.columns, (*source.notes, note)))
    return _Partitions(layout, pieces, read, lambda _, row: files.locate(row), files, owners)


def _whole_file(file: Files, columns: list[str]) -> Callable[[Any], pa.Table]:
    return lambda _: file.table(columns)


def _parquet_pieces(file: Files, columns: list[str]) -> tuple[list[Any], list[Any]]:
    reader = file.readers[0]
    assert isinstance(reader, Parquet)
    stored, select = file.selecting(0, columns)
    pieces = [dask.delayed(run, traverse=False) for run in reader.stretches(PARTITION_BYTES)]
    return pieces, [lambda run: select(reader.read_stretch(run, stored))] * len(pieces)


def _text_pieces(file: Files, columns: list[str]) -> tuple[list[Any], list[Any]]:
    path = _literal(file.readers[0].file.path)
    _, (pieces,) = read_bytes([path], delimiter=b"\n", blocksize=PARTITION_BYTES, sample=False)

    def reader(first: bool, last: bool) -> Callable[[bytes], pa.Table]:
        def read(block: bytes) -> pa.Table:
            try:
                return file.read_block(0, block, columns, first=first, last=last)
            except InputError as error:
                fault = _BadBlock(error.cause, error.fix)
                fault.path = file.readers[0].file.name
                raise fault from None

        return read

    return list(pieces), [reader(i == 0, i == len(pieces) - 1) for i in range(len(pieces))]


def _literal(path: os.PathLike[str]) -> str:
    """Dask takes brackets and stars in a name for a pattern."""
    return glob.escape(os.fspath(path))


def _load(cluster: Cluster, partitions: _Partitions) -> Loaded:
    sizes: list[int] = []

    def pieces() -> list[Any]:
        # Read anew for each pass: that is cheaper than keeping, and spilling, the raw text.
        return list(cluster.client.compute(partitions.pieces))

    def surveyed(layout: Layout) -> Any:
        found = over_tables(lambda table: survey(table, layout))
        sizes[:] = [each.size for each in found]
        return merged(found)

    def over_tables(work: Callable[[pa.Table], Any]) -> list[Any]:
        try:
            return cluster.gather(lambda piece, read: work(read(piece)), pieces(), partitions.read)
        except _BadBlock as fault:
            raise _with_line(fault, partitions) from None

    files, layout = partitions.files, partitions.layout
    if files and may_repeat(files, layout):
        ids = layout.fields["id"].column
        refuse_repeats(
            files, layout, partitions.owners, lambda work: over_tables(lambda t: work(t[ids]))
        )
    plan = settle(layout, surveyed, partitions.locate)
    source = plan.setup.source
    if files:
        source = _with_counts_checked(source, files, partitions.owners, sizes)
    offsets = [0, *accumulate(sizes)][:-1]
    encoded = cluster.each(
        lambda piece, read, offset: _encoded(read(piece), plan, offset),
        pieces(),
        partitions.read,
        offsets,
    )
    counts = cluster.gather(lambda found: found[0], encoded)
    causes = {cause: 0 for each in counts for cause in each.left_out}
    setup = replace(
        plan.setup,
        source=source,
        rows_read=sum(each.rows_read for each in counts),
        rows_used=sum(each.rows_used for each in counts),
        left_out={cause: sum(each.left_out.get(cause, 0) for each in counts) for cause in causes},
    )
    rows, unscored = (
        ClusterDataset.of(cluster, cluster.each(itemgetter(side), encoded)) for side in (1, 2)
    )
    return Loaded(setup, rows, unscored if unscored.stored else None)


def _with_line(fault: _BadBlock, partitions: _Partitions) -> InputError:
    """Read the file here from its start, which meets the same fault and knows its line."""
    files = partitions.files
    for index, reader in enumerate(files.readers if files else ()):
        if files and reader.file.name == fault.path:
            try:
                sum(files.only(index).batches(partitions.layout.columns, len))
            except InputError as error:
                return error
    return InputError(fault.cause, fault.fix)


def _with_counts_checked(
    source: Source, files: Files, owners: list[int], sizes: list[int]
) -> Source:
    """No worker sees all the rows that a file's last line counts."""
    before, rows = files.notes, [0] * len(files.readers)
    for owner, size in zip(owners, sizes, strict=True):
        rows[owner] += size
    for reader, size in zip(files.readers, rows, strict=True):
        if isinstance(reader, Delimited):
            reader.check_count(size)
    notes = (*files.notes, *(n for n in source.notes if n not in before))
    return Source(source.files, source.columns, notes)


def _encoded(table: pa.Table, plan: Plan, offset: int) -> tuple[Any, Block, Block]:
    found = encode(table, plan, offset)
    return found.setup, _with_hashes(found.rows, found), _with_hashes(found.unscored, found)


def _with_hashes(block: Block | None, found: Predictions) -> Block:
    """Group codes mean nothing outside their partition, so each row also gets its label's hash."""
    if block is None or not length(block):
        return {"truth": ()}
    if found.groups is None:
        return block
    return block | {"group_hash": label_hashes(found.groups).take(block["group"])}

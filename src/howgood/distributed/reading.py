"""Have workers read a table's pieces, and refuse it just where one machine would."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar

import pyarrow as pa

from howgood.distributed.cluster import Cluster
from howgood.distributed.pieces import Piece, WholeFile
from howgood.distributed.schemas import Common, Stored, common_schema, conformed
from howgood.distributed.sources import pieces_of_file, pieces_of_frame
from howgood.distributed.text_blocks import TextBlock, row_spans
from howgood.errors import InputError
from howgood.inputs.arrow import strings
from howgood.inputs.columns.frames import Frame
from howgood.inputs.read.formats.delimited import Delimited
from howgood.inputs.read.sources import Files
from howgood.wording import listed

T = TypeVar("T")


class _Outcome(NamedTuple):
    """Of reading one piece, and of the work on it. Faults are values, so that all are seen."""

    size: int = 0
    result: Any = None
    notes: Sequence[str] = ()
    stored: Stored | None = None
    unread: InputError | None = None
    refused: InputError | None = None


def _attempt(
    work: Callable[[pa.Table], Any], common: Common | None, piece: Piece, content: Any
) -> _Outcome:
    try:
        table = _read(common, piece, content)
    except InputError as error:
        return _Outcome(unread=error.with_traceback(None))
    return _then(work, _Outcome(len(table), table, piece.notes, Stored.of(table)))


def _then(work: Callable[[pa.Table], Any], read: _Outcome) -> _Outcome:
    try:
        return read if read.unread else read._replace(result=work(read.result))
    except InputError as error:
        return read._replace(result=None, refused=error.with_traceback(None))


def _read(common: Common | None, piece: Piece, content: Any) -> pa.Table:
    table = piece.read(content)
    if not len(table):  # its types say nothing, and one machine passes over them
        return pa.Table.from_arrays([strings([])] * table.num_columns, names=table.column_names)
    return table if common is None else conformed(common, table)


class Reading:
    """Some columns of one table. Its first pass settles the pieces, and counts their rows."""

    def __init__(self, cluster: Cluster, source: Files | Frame, names: list[str]) -> None:
        self.cluster, self.source, self.names = cluster, source, names
        self.sizes: list[int] = []
        self._contents: list[Any] = []
        self._recut: set[int] = set()
        self._common: Common | None = None
        if isinstance(source, Files):
            files = range(len(source.readers))
            self._by_file = [pieces_of_file(source.only(index), names) for index in files]
        else:
            pieces, self._contents = pieces_of_frame(source, names)
            self._by_file = [pieces]

    @property
    def starts(self) -> list[int]:
        return [*accumulate(self.sizes, initial=0)][:-1]

    def _arguments(self) -> tuple[list[Piece], list[Any]]:
        # Read anew for each pass: that is cheaper than keeping, and spilling, the raw text.
        pieces = [piece for some in self._by_file for piece in some]
        if self._contents:
            return pieces, [*self.cluster.client.compute(self._contents)]
        return pieces, [None] * len(pieces)

    def gather(self, work: Callable[[pa.Table], T]) -> list[T]:
        while True:
            found = self.cluster.gather(partial(_attempt, work, self._common), *self._arguments())
            if not self._retyped(found) and self._accepts(found):
                return [each.result for each in found]

    def kept(self) -> tuple[list[Any], list[int]]:
        """Futures of tables of one schema, and the row that each starts at. Read in one pass."""
        while True:
            attempt = partial(_attempt, lambda table: table, None)
            read = self.cluster.each(attempt, *self._arguments())
            found = self.cluster.gather(partial(_then, len), read)
            if self._accepts(found):
                break
        filled, starts = [at for at, size in enumerate(self.sizes) if size] or [0], self.starts
        stored = [each for at in filled if (each := found[at].stored)]
        common = common_schema(stored, of_files=isinstance(self.source, Files))
        held = [read[at] for at in filled]
        tables = self.cluster.each(lambda each: conformed(common, each.result), held)
        return tables, [starts[at] for at in filled]

    def placed(
        self, start: Callable[..., list[T]], work: Callable[[pa.Table, int], Any]
    ) -> list[T]:
        """Run a later pass by `Cluster.each` or `gather`. `work` is told its first row's place."""

        common = self._common

        def run(piece: Piece, content: Any, row: int) -> Any:
            return work(_read(common, piece, content), row)

        return start(run, *self._arguments(), self.starts)

    def _retyped(self, found: list[_Outcome]) -> bool:
        """One machine types a frame's column by all its objects, though each file's by itself."""
        stored = [each.stored for each in found if each.size and each.stored]
        if self._common or isinstance(self.source, Files) or all(x == stored[0] for x in stored):
            return False
        self._common = common_schema(stored, of_files=False)
        return True

    def _accepts(self, found: list[_Outcome]) -> bool:
        """False where the pieces had to change, so that the pass is to be made again."""
        rest = iter(found)
        by_file = [[next(rest) for _ in pieces] for pieces in self._by_file]
        if self._moved_cuts([at for at, own in enumerate(by_file) if any(x.unread for x in own)]):
            return False
        if not all(self._accepts_file(index, own) for index, own in enumerate(by_file)):
            return False
        self.sizes = [each.size for each in found]
        if isinstance(files := self.source, Files):
            files.sizes = [sum(each.size for each in own) for own in by_file]
            pairs = zip(files.readers, self._by_file, strict=True)
            if whole := [x.file.shown for x, own in pairs if isinstance(own[0], WholeFile)]:
                note = f"Read whole by one worker, as it cannot be divided: {listed(whole, 3)}."
                files.remarks = [*dict.fromkeys([*files.remarks, note])]
        return True

    def _accepts_file(self, index: int, found: list[_Outcome]) -> bool:
        files = self.source if isinstance(self.source, Files) else None
        for each in found:
            if each.unread and files and not isinstance(self._by_file[index][0], WholeFile):
                # Read here from its start, the file meets the same fault and knows its line.
                sum(files.only(index).batches(self.names, len))
                # It met none, so the fault came of dividing it.
                self._by_file[index] = [WholeFile(files.only(index), self.names)]
                return False
            if fault := each.unread or each.refused:
                raise fault
        if files:
            reader = files.readers[index]
            reader.notes += [note for note in found[0].notes if note not in reader.notes]
            if isinstance(reader, Delimited):  # no worker sees all that its last line counts
                reader.check_count(sum(each.size for each in found))
        return True

    def _moved_cuts(self, faulty: list[int]) -> bool:
        """A block of text is at fault if it was cut inside a quoted value. Most files have none."""
        blocks = {
            index: [piece for piece in self._by_file[index] if isinstance(piece, TextBlock)]
            for index in faulty
            if index not in self._recut and isinstance(self._by_file[index][0], TextBlock)
        }
        self._recut.update(faulty)
        all_but_last = [block for own in blocks.values() for block in own[:-1]]
        endings, moved = iter(self.cluster.gather(TextBlock.endings, all_but_last)), False
        for index, own in blocks.items():
            spans = row_spans(own, [next(endings) for _ in own[:-1]])
            if spans != [(block.start, block.stop) for block in own]:
                self._by_file[index] = [replace(own[0], start=a, stop=b) for a, b in spans]
                moved = True
        return moved

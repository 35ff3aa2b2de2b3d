"""Survey and encode partitions on their workers."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter, itemgetter
from typing import Any

import pyarrow as pa
from dask.sizeof import sizeof

from howgood.data.blocks import Array, Block, label_hashes, length
from howgood.data.local import Loaded
from howgood.data.rows import UNIT, Predictions, Setup
from howgood.distributed.cluster import Cluster
from howgood.distributed.dataset import ClusterDataset
from howgood.distributed.ids import ids_repeat_across, lose_points, with_points
from howgood.distributed.reading import Reading
from howgood.inputs.encoding import encode_parts
from howgood.inputs.infer.planning import Plan
from howgood.inputs.layout import NAMING_ROLES, Layout
from howgood.inputs.loading import Description, Partitions, T
from howgood.inputs.parse.groups import id_texts
from howgood.inputs.parse.ids import grouped_by_id, may_group_by_id, noting_id_groups
from howgood.inputs.parse.parts import Part, make_parts
from howgood.inputs.parse.series import merged_series

_CAUSES = ("no truth", "no prediction", "no baseline", "weight 0")
"""The order in which one machine lists the rows that are left out."""

# A worker spills by this size, and would take an object that it does not know for a few bytes.
sizeof.register(
    Predictions, lambda x: sum(map(sizeof, (x.rows, x.unscored, x.unlabelled, x.groups)))
)


@dataclass(frozen=True)
class JoinedTables:
    """Futures of consecutive stretches of joined rows, which answer as a `Reading` does."""

    cluster: Cluster
    tables: list[Any]
    starts: list[int]

    def gather(self, work: Callable[[pa.Table], T]) -> list[T]:
        return self.cluster.gather(work, self.tables)

    def placed(
        self, start: Callable[..., list[T]], work: Callable[[pa.Table, int], Any]
    ) -> list[T]:
        return start(work, self.tables, self.starts)


@dataclass(frozen=True)
class ClusterPartitions(Partitions[Loaded]):
    rows: Reading | JoinedTables
    table: Description

    def each(self, work: Callable[[list[Part]], T], layout: Layout) -> list[T]:
        return self.rows.gather(lambda table: work(make_parts(table, layout)))

    def each_placed(self, work: Callable[[list[Part], int], T], layout: Layout) -> list[T]:
        gather = self.rows.cluster.gather
        return self.rows.placed(gather, lambda table, row: work(make_parts(table, layout), row))

    def encoded(self, plan: Plan) -> Loaded:
        cluster, fields = self.rows.cluster, plan.layout.fields
        both = self.rows.placed(cluster.each, partial(_encoded, plan))
        found = cluster.gather(lambda pair: (pair[0].setup, pair[1]), both)
        setups, lost = [setup for setup, _ in found], [points for _, points in found]
        setup = _with_counts(plan.setup, setups)
        encoded = cluster.each(itemgetter(0) if all(lost) else _with_points_back, both)
        used = [part for part, own in zip(encoded, setups, strict=True) if own.rows_used]
        may_repeat = may_group_by_id(fields) and not isinstance(self.rows, JoinedTables)
        if may_repeat and ids_repeat_across(cluster, used):
            encoded, setup = cluster.each(grouped_by_id, encoded), noting_id_groups(setup)

        series = None
        for key in fields.keys() & NAMING_ROLES:
            names = cluster.gather(attrgetter("series"), encoded)
            series, codes = merged_series(names, exact=key == UNIT)
            encoded = cluster.each(partial(_renumbered, key), encoded, codes)

        def dataset(name: str) -> ClusterDataset:
            return ClusterDataset.of(cluster, cluster.each(partial(_with_hashes, name), encoded))

        unscored = dataset("unscored") if "no prediction" in setup.left_out else None
        unlabelled = dataset("unlabelled") if plan.unlabelled else None
        return Loaded(setup, dataset("rows"), unscored, unlabelled, series, self.table.locate_row)


def _encoded(plan: Plan, table: pa.Table, start: int) -> tuple[Predictions, bool]:
    """The rows, and whether their ids lost a ".0" because all of this partition's had one."""
    parts = make_parts(table, plan.layout)
    lost = all(part.ids is not None and lose_points(part.ids) for part in parts)
    return encode_parts(parts, plan, start), lost


def _with_points_back(pair: tuple[Predictions, bool]) -> Predictions:
    found, lost = pair
    return with_points(found) if lost else found


def _with_counts(setup: Setup, partitions: list[Setup]) -> Setup:
    left_out = sum((Counter(each.left_out) for each in partitions), Counter[str]())
    return replace(
        setup,
        rows_read=sum(each.rows_read for each in partitions),
        rows_used=sum(each.rows_used for each in partitions),
        left_out={cause: left_out[cause] for cause in sorted(left_out, key=_CAUSES.index)},
    )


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

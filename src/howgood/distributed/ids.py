"""What only all the ids show: whether one repeats, and whether every one ends in ".0"."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howgood.data.blocks import Block, label_hashes
from howgood.data.rows import Predictions
from howgood.distributed.cluster import Cluster
from howgood.distributed.dataset import ClusterDataset
from howgood.inputs.parse.groups import have_points, id_texts
from howgood.inputs.parse.ids import IdSurvey, present_ids


def ids_repeat_across(cluster: Cluster, parts: list[Any]) -> bool:
    """`parts` are futures of `Predictions` with rows. Ids are shuffled only as a last resort."""
    surveys = cluster.gather(
        lambda found: IdSurvey.of(found.rows["id"], found.setup.reading), parts
    )
    if any(each.repeat for each in surveys):
        return True
    spans = sorted(each.span for each in surveys if each.span)
    apart = len(spans) == len(parts) and all(a[1] < b[0] for a, b in pairwise(spans))
    if apart or len(parts) == 1:
        return False
    ids = ClusterDataset.of(cluster, cluster.each(_each_id_a_group, parts))
    return ids.stored > 0 and ids.size.groups != ids.stored


def _each_id_a_group(found: Predictions) -> Block:
    hashes = label_hashes(present_ids(found.rows["id"], found.setup.reading))
    places = np.arange(len(hashes))
    return {"truth": places, "group": places, "group_hash": hashes}


def lose_points(ids: pa.Array) -> bool:
    """Whether encoding takes a ".0" from each, as it should only if all partitions' have one."""
    return all(have_points(id_texts(some)) for some in (ids[:8], ids))


def with_points(found: Predictions) -> Predictions:
    def restored(block: Block | None) -> Block | None:
        if not block or not len(block["id"]):
            return block
        return block | {"id": pc.replace_substring_regex(block["id"], r"^(.+)$", r"\1.0")}

    return replace(found, rows=restored(found.rows) or {}, unscored=restored(found.unscored))

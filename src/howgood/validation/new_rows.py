"""Read rows that a model is to score, before it is fitted, so that their faults show at once."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from msgspec import structs

from howgood.data.blocks import Block, take
from howgood.data.local import Loaded
from howgood.data.rows import FEATURE
from howgood.inputs import Request, Table, is_frame, paths_in
from howgood.inputs.arrow import is_text
from howgood.validation.native import table_of
from howgood.validation.refit import FeatureReader, Refit
from howgood.validation.study import Study
from howgood.wording import percent, quoted

Open: TypeAlias = Callable[[Any, Request], AbstractContextManager[Loaded]]
Pending: TypeAlias = tuple[Loaded, Callable[[Refit], Loaded]]
"""The rows without their scores, and what adds those."""


@contextmanager
def on_this_machine(
    data: Any, request: Request, study: Study, open_rows: Open
) -> Iterator[Pending]:
    reader = FeatureReader.of(study)
    table = table_of(data, request.reading, reader.kinds)
    notes = [*table.source.notes, *_unlike(table, reader, study)]
    # The frame itself, so that a Series given as the ids is checked against its index.
    source = data if is_frame(data) else table.data
    with open_rows(source, replace(request, score=np.zeros(table.data.num_rows))) as rows:
        own = rows.setup.source
        named = structs.replace(own, files=table.source.files, notes=(*notes, *own.notes))
        rows = replace(rows, setup=replace(rows.setup, source=named))

        def scored(refit: Refit) -> Loaded:
            scores = refit.scorer()(table, None if paths_in(data) else data)
            found = rows.rows.derive_whole(lambda block: take(scores, np.asarray(block["row"])))
            return replace(
                rows, rows=found, setup=replace(rows.setup, arrays=rows.setup.arrays - {"score"})
            )

        yield rows, scored


@contextmanager
def on_a_cluster(data: Any, request: Request, study: Study, open_rows: Open) -> Iterator[Pending]:
    """Each worker reads the features of its own partition."""
    names, reading = tuple(each.name for each in study.features), request.reading.checked()
    with open_rows(data, replace(request, to_score_from=names)) as rows:

        def scored(refit: Refit) -> Loaded:
            scorer = refit.scorer()

            def of_partition(block: Block) -> Block:
                part = pa.table({name: block[FEATURE + name] for name in names})
                typed = frozenset(x.name for x in part.schema if not is_text(x.type))
                at = block["row"]
                table = Table(
                    data=part, reading=reading, typed=typed, locate=lambda i: f"row {at[i] + 1}"
                )
                return scorer(table)

            found = rows.rows.derive_whole(of_partition)
            return replace(
                rows, rows=found.only([x for x in found.keys if not x.startswith(FEATURE)])
            )

        yield rows, scored


def _unlike(table: Table, reader: FeatureReader, study: Study) -> Iterator[str]:
    """Faults that a model would pass over in silence."""
    frame = reader.frame(reader.features(reader.named(table)))
    for name, kind in reader.kinds.items():
        now, then = frame[name], study.frame[name]
        empty = float(now.isna().mean())
        if empty > 0.5 and empty > 2 * then.isna().mean():
            yield (
                f"Column {quoted(name)} is empty in {percent(empty)} of the new rows, but in "
                f"{percent(float(then.isna().mean()))} of the training rows."
            )
        elif kind == "text" and (new := float((~now.dropna().isin(then)).mean())) > 0.5:
            yield (
                f"In column {quoted(name)}, {percent(new)} of the new values were never seen in "
                "training. Check that both tables spell them alike, or --ignore it."
            )

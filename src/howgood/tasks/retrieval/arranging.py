"""Make one row for each judged query, with where each model put its relevant documents."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from howgood.data.blocks import Array, Block, label_hashes, take
from howgood.data.local import Loaded
from howgood.data.rows import MODEL, UNIT, Model
from howgood.engine.settings import Settings
from howgood.errors import InputError
from howgood.tasks.retrieval.ranking import (
    IDEAL,
    NO_ID,
    TWICE,
    TWO_GRADES,
    Keys,
    Source,
    graded,
    ranked,
)
from howgood.tasks.units import gathering
from howgood.tasks.units.gathering import Clash, Clashes
from howgood.wording import Unit, option, plural, quoted

QUERIES = Unit("query", "queries", all_scored="A judged query without results scores 0.")
_UNKNOWN = "unknown "


@dataclass(frozen=True)
class Arranged:
    has_ids: bool
    unjudged_queries: int
    """They have results but no judgments, and are left out."""


class _Found(NamedTuple):
    clashes: Clashes
    unjudged_queries: int
    their_rows: int
    shared_queries: int


def by_query(loaded: Loaded, settings: Settings) -> Loaded:
    own_names = loaded.series
    loaded = gathering.with_truths(loaded)
    setup, rows, truths = loaded.setup, loaded.rows, [each.rows for each in loaded.history]
    models = [*setup.models, *filter(None, [setup.baseline])]
    stacked = MODEL in rows.keys and len(setup.models) > 1
    count = len(setup.models) if stacked else 1
    sources = [
        Source(x.score or "", i if stacked else None, Keys(*(f"{k} {i}" for k in Keys._fields)))
        for i, x in enumerate(models)
    ]
    if settings.lower_is_positive:
        rows = rows.derive(lambda block: {x.column: -block[x.column] for x in sources})
    sides = [gathering.side_keys(setup, each) for each in (rows, *truths)]
    sides[0] = [key for key in sides[0] if key != MODEL]
    seeds = label_hashes(loaded.series)

    def of_queries(block: Block, others: list[Block]) -> tuple[Block, _Found]:
        found = graded(block, others[0] if others else None, count)
        columns: Block = {UNIT: found.queries, "row": found.queries.astype(np.int64)}
        columns |= {"truth": found.ideal.sizes.astype(np.float64), IDEAL: found.ideal}
        clashes = found.clashes
        for place, (table, keys) in enumerate(zip([block, *others], sides, strict=True)):
            own, odd = gathering.sides_of(table, keys, among_truths=bool(place))
            spread, unknown = _for_all(own, found.queries, found.judged)
            columns, clashes = spread | columns, clashes | odd | unknown
        for source in sources:
            columns |= ranked(block, found, source, seeds)
        listed = np.bincount(found.owners, minlength=len(found.queries))
        left_out, shared = listed[~found.judged], np.count_nonzero(listed[found.judged])
        counts = int(np.count_nonzero(left_out)), int(left_out.sum()), int(shared)
        return take(columns, np.flatnonzero(found.judged)), _Found(clashes, *counts)

    queries, found = rows.per_unit(UNIT, truths, of_queries)
    clashes = gathering.first_clashes(each.clashes for each in found)
    _refuse(loaded, clashes)
    if not sum(each.shared_queries for each in found):
        ours, theirs = (quoted(str(x[0].as_py())) for x in (own_names, loaded.history[0].series))
        raise InputError(
            f"No query has both results and judgments: the results have queries like {ours}, and "
            f"the judgments like {theirs}.",
            fix="Check that they belong together, and write the queries the same way in both.",
        )
    setup = gathering.settled_sides(loaded, clashes, QUERIES)
    setup = gathering.with_left_out(setup, {"no judged query": sum(x.their_rows for x in found)})
    arranged = Arranged("id" in rows.keys, sum(each.unjudged_queries for each in found))
    notes = setup.source.notes
    if count := arranged.unjudged_queries:
        notes += (f"Left out {plural(count, 'query', 'queries')} with results but no judgments.",)
    gathered = [
        Model(name=model.name, gathered=(*source.keys, IDEAL))
        for model, source in zip(models, sources, strict=True)
    ]
    setup = replace(
        setup,
        models=tuple(gathered[: len(setup.models)]),
        baseline=gathered[-1] if setup.baseline else None,
        source=structs.replace(setup.source, notes=notes),
        arranged=arranged,
    )
    queries = gathering.named_and_ticked(queries, loaded.series)
    return replace(loaded, setup=setup, rows=queries, history=())


def _for_all(own: Block, queries: Array, judged: Array) -> tuple[Block, Clashes]:
    """One table's columns, for the queries of both. A segment alone may be unknown."""
    at, found = np.searchsorted(queries, own[UNIT]), {}
    lacking = np.setdiff1d(queries[judged], own[UNIT], assume_unique=True)
    unknown = {}
    for key in own.keys() - {UNIT, "row"}:
        values = own[key]
        gap = np.nan if values.dtype.kind == "f" else -1 if values.dtype.kind == "i" else 0
        found[key] = np.full(len(queries), gap, values.dtype)
        found[key][at] = values
        if len(lacking) and key in ("weight", "group", "time"):
            unknown[_UNKNOWN + key] = Clash(int(lacking[0]), 0, int(lacking[0]))
    return found, unknown


def _refuse(loaded: Loaded, clashes: Clashes) -> None:
    for kind, clash in clashes.items():
        query, document = gathering.name_of(loaded, clash.unit), quoted(clash.text)
        table = loaded.history[0] if clash.among_truths else loaded
        if kind == NO_ID or (kind == TWICE and not clash.text):
            inside = " of the --truth-file" * clash.among_truths
            raise InputError(
                f"A document of the query {query} has no id, at {table.locate(clash.earlier)}"
                f"{inside}.",
                fix="Fill it in. A judged query needs no row to say that it has no results.",
            )
        if kind == TWICE:
            several = "model_column" in loaded.setup.source.columns and len(loaded.setup.models) < 2
            raise InputError(
                f"The document {document} is listed twice for the query {query}, at "
                f"{gathering.places_of(loaded, clash)}.",
                fix="The table holds several models, so use `howgood compare`."
                if several
                else "Keep one row for each. Passages of one document need ids of their own.",
            )
        if kind == TWO_GRADES and TWICE not in clashes:
            raise InputError(
                f"The document {document} has two different grades for the query {query}, at "
                f"{gathering.places_of(loaded, clash)}.",
                fix="Give every model the same judgments, or one --truth-file.",
            )
        if kind.startswith(_UNKNOWN):
            raise InputError(
                f"The query {query} is judged but has no results, so nothing gives it a value for "
                f"{option(kind.removeprefix(_UNKNOWN))}.",
                fix="Put that column in the --truth-file.",
            )

"""Put the results of some whole queries in order, and find their grades."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howgood.data.blocks import Array, Block, label_hashes, mix, take
from howgood.data.ragged import Ragged
from howgood.data.rows import GRADE, MODEL, UNIT, Model
from howgood.inputs.arrow import text_bytes, to_numpy
from howgood.inputs.parse.groups import id_texts
from howgood.tasks.units.gathering import Clash, Clashes, unit_starts

IDEAL = "ideal gains"
"""The grades of all of a query's relevant documents, highest first."""
TWICE, TWO_GRADES, NO_ID = "listed twice", "graded twice", "without an id"
DEEPEST = 100
"""How far down a list the results without a judgment are kept."""
_HASHED_ROWS = 1 << 13


class Keys(NamedTuple):
    """One model's columns. `ranks` and `gains` are those of the relevant results.

    The `other_` two have ties in an order that owes nothing to the ids; or, without ids, in the
    model's favour. `levels` counts the different scores.
    """

    ranks: str
    gains: str
    other_ranks: str
    other_gains: str
    unjudged: str
    results: str
    levels: str

    @staticmethod
    def of(model: Model) -> "Keys":
        return Keys(*model.gathered[: len(Keys._fields)])


class Source(NamedTuple):
    column: str
    model: int | None
    """Its code, where each row is of one."""
    keys: Keys


class Graded(NamedTuple):
    """`owners` and `grades` are of each result, and the rest of each query."""

    queries: Array
    owners: Array
    grades: Array
    judged: Array
    ideal: Ragged
    clashes: Clashes


def graded(results: Block, judgments: Block | None, models: int) -> Graded:
    """Without `judgments`, the results have their own grades. Each is of one of so many models."""
    tables = [results] if judgments is None else [results, judgments]
    starts = [unit_starts(each) for each in tables]
    firsts = [each[UNIT].take(at) for each, at in zip(tables, starts, strict=True)]
    queries = np.unique(np.concatenate(firsts))
    owners = [
        np.repeat(np.searchsorted(queries, codes), np.diff(at, append=len(table[UNIT])))
        for table, at, codes in zip(tables, starts, firsts, strict=True)
    ]
    grades, holders, clashes = tables[-1][GRADE], owners[-1], Clashes()
    known, own = ~np.isnan(grades), grades
    if "id" in results:
        documents, width = _numbered([each["id"] for each in tables], owners)
        keys = [each * width + codes for each, codes in zip(owners, documents, strict=True)]
        clashes = _without_id(tables)
        listed = keys[0] * models + results[MODEL] if models > 1 else keys[0]
        clashes |= _twice(results, listed, among_truths=False)
        if judgments is not None:
            clashes = _twice(judgments, keys[1], among_truths=True) | clashes
        if judgments is not None or models > 1:
            at = np.flatnonzero(known)
            at = at[np.argsort(keys[-1][at], kind="stable")]
            again = keys[-1][at[1:]] == keys[-1][at[:-1]]
            differ = again & (grades[at[1:]] != grades[at[:-1]])
            clashes |= _first(TWO_GRADES, tables[-1], at[1:][differ], at[:-1][differ], False)
            known = at[np.append(True, ~again)[: len(at)]]
            own = _looked_up(keys[0], keys[-1][known], grades[known])
    grades, holders = grades[known], holders[known]
    relevant = np.flatnonzero(grades > 0)
    relevant = relevant[_best_first(holders[relevant], grades[relevant])]
    ideal = Ragged.of_owners(holders[relevant], grades[relevant], len(queries))
    judged = np.bincount(holders, minlength=len(queries)) > 0
    return Graded(queries, owners[0], own, judged, ideal, clashes)


def _numbered(ids: list[pa.Array], owners: list[Array]) -> tuple[list[Array], int]:
    """Numbers from 0 that tell the documents of a query apart, and one that is above them all."""
    if all(pa.types.is_signed_integer(each.type) for each in ids):
        values = [to_numpy(each).astype(np.int64, copy=False) for each in ids]
        low = min(int(each.min(initial=0)) for each in values)
        if (width := max(int(each.max(initial=0)) for each in values) - low + 1) < 1 << 32:
            return [each - low for each in values], width
    if len({each.type for each in ids}) > 1:
        ids = [id_texts(each) for each in ids]
    # A few queries at a time, whose hash table stays in cache.
    firsts = np.unique(owners[0][::_HASHED_ROWS])[1:]
    edges = [pairwise([0, *each.searchsorted(firsts).tolist(), len(each)]) for each in owners]
    codes = [np.empty(len(each), np.int32) for each in ids]
    for spans in zip(*edges, strict=True):
        pieces = [each[start:end] for each, (start, end) in zip(ids, spans, strict=True)]
        found = to_numpy(pa.concat_arrays(pieces).dictionary_encode().indices)
        for own, (start, end) in zip(codes, spans, strict=True):
            own[start:end], found = found[: end - start], found[end - start :]
    return codes, sum(map(len, ids)) + 1


def _without_id(tables: list[Block]) -> Clashes:
    found: Clashes = {}
    for place, table in enumerate(tables):
        if not pa.types.is_integer(table["id"].type):
            at = np.flatnonzero(np.diff(text_bytes(table["id"])[0]) == 0)
            found = _first(NO_ID, table, at, at, bool(place)) | found
    return found


def _twice(table: Block, keys: Array, *, among_truths: bool) -> Clashes:
    ordered = np.sort(keys)
    if (ordered[1:] != ordered[:-1]).all():
        return {}
    order = np.argsort(keys, kind="stable")
    again = np.flatnonzero(ordered[1:] == ordered[:-1])
    return _first(TWICE, table, order[again + 1], order[again], among_truths)


def _first(kind: str, table: Block, later: Array, earlier: Array, among_truths: bool) -> Clashes:
    if not len(later):
        return {}
    rows = np.asarray(table["row"])
    pick = rows[later].argmin()
    at, document = int(later[pick]), str(table["id"][int(later[pick])].as_py())
    clash = Clash(int(rows[at]), int(rows[earlier[pick]]), table[UNIT][at], among_truths, document)
    return {kind: clash}


def _looked_up(keys: Array, known: Array, grades: Array) -> Array:
    at = np.searchsorted(known, keys)
    return np.where(np.append(known, -1).take(at) == keys, np.append(grades, 0).take(at), np.nan)


def _best_first(owners: Array, values: Array) -> Array:
    """The order within each query. The queries are in order already."""
    if ((values[1:] <= values[:-1]) | (owners[1:] != owners[:-1])).all():
        return np.arange(len(values))
    order = np.argsort(values)[::-1]
    narrow = owners.astype(np.min_scalar_type(owners[-1]))  # it sorts by radix
    return order.take(np.argsort(narrow.take(order), kind="stable"))


def ranked(results: Block, found: Graded, source: Source, seeds: Array) -> Block:
    """One model's columns for each query. `seeds` are hashes of the queries' names."""
    scores, keys, count = results[source.column], source.keys, len(found.queries)
    listed = ~np.isnan(scores)
    if source.model is not None:
        listed &= results[MODEL] == source.model
    if listed.all():
        owners, order = found.owners, _best_first(found.owners, scores)
    else:
        at = np.flatnonzero(listed)
        order = at.take(_best_first(owners := found.owners.take(at), scores.take(at)))
    scores, grades = scores.take(order), found.grades.take(order)
    lists = Ragged(np.searchsorted(owners, np.arange(count + 1)), grades)
    tied = np.flatnonzero((scores[1:] == scores[:-1]) & (owners[1:] == owners[:-1]))
    other = grades
    if len(at := _mixed_ties(tied, grades)):
        runs = np.cumsum(np.isin(at - 1, tied, assume_unique=True, invert=True))
        if "id" in results:
            texts = id_texts(take({"id": results["id"]}, order.take(at))["id"])
            first = to_numpy(pc.rank(texts, sort_keys="descending"))
            second = mix(label_hashes(texts) + seeds.take(found.queries).take(owners.take(at)))
        else:
            first = np.nan_to_num(grades.take(at), nan=-np.inf)
            second = -first
        other, own = grades.copy(), grades.take(at)
        grades[at], other[at] = (own.take(np.lexsort((each, runs))) for each in (first, second))
    ranks, gains = _relevant(lists, owners, grades)
    others = (ranks, gains) if other is grades else _relevant(lists, owners, other)
    unjudged = _ranks(lists, owners, np.flatnonzero(np.isnan(grades)))
    sizes = lists.sizes.astype(np.float64)
    levels = sizes - np.bincount(owners.take(tied), minlength=count)
    columns = ranks, gains, *others, unjudged.keeping(unjudged.values <= DEEPEST), sizes, levels
    return dict(zip(keys, columns, strict=True))


def _mixed_ties(tied: Array, grades: Array) -> Array:
    """The places in runs of equal scores whose order matters. Each of `tied` equals the next."""
    runs = np.cumsum(np.diff(tied, prepend=-2) > 1)
    a, b = grades.take(tied), grades.take(tied + 1)
    differ = (a != b) & ~(np.isnan(a) & np.isnan(b))
    inside = tied[np.bincount(runs, differ, 1).take(runs) > 0]
    places = np.zeros(len(grades), bool)
    places[inside] = places[inside + 1] = True
    return np.flatnonzero(places)


def _ranks(lists: Ragged, owners: Array, at: Array) -> Ragged:
    ranks = at + 1 - lists.starts.take(owners.take(at))
    return Ragged(np.searchsorted(at, lists.starts), ranks.astype(np.int32))


def _relevant(lists: Ragged, owners: Array, grades: Array) -> tuple[Ragged, Ragged]:
    ranks = _ranks(lists, owners, at := np.flatnonzero(grades > 0))
    return ranks, Ragged(ranks.starts, grades.take(at))

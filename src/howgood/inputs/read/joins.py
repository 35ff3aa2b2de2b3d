"""Join tables on their ids: predictions with a truth file, or one file for each model.

The steps are the same on one machine and on a cluster; a `Site` says where each is done.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howgood.errors import InputError
from howgood.inputs.arrow import one_array, string_like, take_values, to_arrow, to_numpy
from howgood.inputs.columns.names import find_column
from howgood.inputs.layout import Layout, Locate, Request, is_texts
from howgood.inputs.parse.groups import id_texts
from howgood.inputs.read.join_checks import join_note, merged, require_matching, require_same
from howgood.inputs.read.join_keys import IdStyle, are_numbers, keys_of
from howgood.inputs.read.join_shares import KEY, ROW, Combining, Held, Share, Tables, never_null
from howgood.inputs.read.join_sides import Side, joined_layout
from howgood.inputs.read.join_site import Site, Stretch
from howgood.inputs.read.sources import Files, paths_in
from howgood.records import Source

_ENDINGS = re.compile(r"(\.[a-z]+)?(\.(gz|bz2|xz|zst|lz4|zip))?$", re.I)


def needs_join(data: Any, request: Request) -> bool:
    if request.target and request.target.in_units:
        return False
    apart = request.truth_file is not None or request.model_column is not None
    return apart or _is_file_per_model(paths_in(data), request)


def _is_file_per_model(paths: list[str] | None, request: Request) -> bool:
    """Whether several files are each a model, rather than parts of a table that holds them all."""
    if not request.several_models or paths is None or len(paths) < 2:
        return False
    if request.model_column is not None:
        return False
    options = (request.prediction, request.score)
    if any(is_texts(given) and sum("=" not in text for text in given) > 1 for given in options):
        return False
    lists = [given for given in options if is_texts(given) or isinstance(given, Mapping)]
    return request.id is not None or all(len(given) < 2 for given in lists)


def model_names(paths: Sequence[str]) -> list[str]:
    """The shortest kind of name that tells the files apart."""
    bare = [_ENDINGS.sub("", Path(path).name) for path in paths]
    for names in (bare, [Path(path).name for path in paths], list(paths)):
        if len(set(names)) == len(names) and all(names):
            return names
    raise InputError("The same file is given twice.", fix="Name one file for each model.")


@dataclass(frozen=True)
class Joined:
    """Tables that were matched, and found to agree."""

    shares: list[Stretch]
    layout: Layout
    combining: Combining
    sides: list[Side]


def locator(
    sides: list[Side], combining: Combining, rows_of: Callable[[int], list[int | None]]
) -> Locate:
    """How to find a joined row in its own table. `rows_of` is as in `Share`, for all the rows."""

    def locate(column: str, row: int) -> str:
        own, rows = [side for side, _ in combining.homes[column]], rows_of(row)
        side = next(side for side in (*own, *range(len(sides))) if rows[side] is not None)
        lacks = "" if side in own else f", whose id is not in {sides[own[0]].shown}"
        return sides[side].locate(rows[side] or 0) + lacks

    return locate


@dataclass(frozen=True)
class Join:
    """The tables, opened. `models` are the names of the `outputs`, where each is one model."""

    site: Site
    outputs: list[Side]
    truths: Side | None
    models: list[str] | None

    @staticmethod
    def of(data: Any, request: Request, site: Site) -> "Join":
        if request.model_column is not None and (not isinstance(request.id, str) or data is None):
            raise InputError(
                "With --model-column, the models' rows are paired by a column of ids, but none was "
                "named.",
                fix="Name the table's column of ids with --id.",
            )
        if not isinstance(request.id, str) or data is None:
            raise InputError(
                "Tables are joined on a column of ids, but none was named.",
                fix="Name the column that they share with --id. If they have none, add one to "
                "each.",
            )
        paths = paths_in(data)
        per_model = paths if _is_file_per_model(paths, request) else None
        sides = [Side.open(one, request, "the predictions", site) for one in per_model or [data]]
        models = per_model and model_names(per_model)
        if request.model_column is not None:
            by_model = sides[0].by_model(request.model_column, site)
            models, sides = [*by_model], [*by_model.values()]
        truths = None
        if request.truth_file is not None:
            truths = Side.open(request.truth_file, request, "the truth table", site)
        return Join(site, sides, truths, models)

    @property
    def sides(self) -> list[Side]:
        return [*self.outputs, self.truths] if self.truths else self.outputs

    def matched(self, request: Request) -> Joined:
        site, sides = self.site, self.sides
        ids = [find_column(s.source.header, request.id, "id", s.shown) for s in sides]
        layout, found = joined_layout(self.outputs, self.truths, request, self.models)
        homes = {x: [(sides.index(side), name) for side, name in at] for x, at in found.items()}
        listing = {x.column for x in layout.fields.values() if x.tags == () or x.width}
        combining = Combining(layout.fields["id"].column, homes, listing)
        needed = [each for column in homes if column != combining.id for each in homes[column]]
        tagged = {each for x in layout.fields.values() if x.tags == () for each in homes[x.column]}

        stretches = self._stretches(ids, needed, tagged)
        shared = site.shared_out(partial(_with_plain_keys, self._styles(stretches)), stretches)
        shares = site.each(Share.of, shared)
        del stretches, shared  # so that workers can let go of them
        by_share = site.gather(attrgetter("matchings"), shares)
        matchings = [merged(own) for own in zip(*by_share, strict=True)]
        require_matching(sides, ids, matchings)
        require_same(sides, homes, layout, lambda work: site.gather(work, shares))

        files = [*dict.fromkeys(s.source for s in sides if isinstance(s.source, Files))]
        notes = [note for source in files for note in source.notes]
        notes.append(join_note(sides, request.id, matchings))
        source = Source(tuple(p for source in files for p in source.paths), {}, tuple(notes))
        layout = replace(layout, source=source, semicolons=any(x.semicolons for x in files))
        return Joined(shares, layout, combining, sides)

    def _stretches(self, ids: list[str], needed: list[Held], tagged: set[Held]) -> list[Stretch]:
        """Each holds `Tables`. A table is read once, however many models it holds."""
        stretches, sides = [], self.sides
        for source in dict.fromkeys(side.source for side in sides):
            models = {at: side.model for at, side in enumerate(sides) if side.source is source}
            own = [each for each in needed if each[0] in models]
            name = ids[min(models)]
            names = [name, *(x for _, x in own), *(x[0] for x in models.values() if x)]
            tables, starts = self.site.read(source, [*dict.fromkeys(names)])
            stretches += self.site.each(partial(_keyed, name, models, own, tagged), tables, starts)
        return stretches

    def _styles(self, stretches: list[Stretch]) -> list[IdStyle]:
        """Each side's. Exponents are spelled out only where every side's ids are all numbers."""

        def over_keys(work: Callable[[pa.Array], Any]) -> list[dict[int, Any]]:
            return self.site.gather(partial(_of_keys, work), stretches)

        found = over_keys(IdStyle.of)
        sides = range(len(self.sides))
        styles = [IdStyle.merged(x[side] for x in found if side in x) for side in sides]
        some = any(style.exponents for style in styles)
        if some and not all(all(each.values()) for each in over_keys(are_numbers)):
            return [style._replace(exponents=False) for style in styles]
        return styles


def _keyed(
    id_name: str,
    models: Mapping[int, tuple[str, str] | None],
    needed: Sequence[Held],
    tagged: Collection[Held],
    table: pa.Table,
    start: int,
) -> Tables:
    """The sides in a stretch of one table, each with its needed columns, its keys and its rows."""
    columns = {name: one_array(table[name]) for name in table.column_names}
    columns |= {KEY: keys_of(columns[id_name]), ROW: to_arrow(np.arange(start, start + len(table)))}
    labels = {x: id_texts(columns[x]) for x in {model[0] for model in models.values() if model}}
    tables = {}
    for side, model in models.items():
        own = {x: columns[x] for x in (KEY, ROW, *(name for at, name in needed if at == side))}
        if model:
            texts = labels[model[0]]
            rows = np.flatnonzero(to_numpy(pc.equal(texts, string_like(model[1], texts))))
            own = {name: take_values(values, to_arrow(rows)) for name, values in own.items()}
        cells = [never_null(x) if (side, name) in tagged else x for name, x in own.items()]
        tables[side] = pa.Table.from_arrays(cells, names=[*own])
    return tables


def _of_keys(work: Callable[[pa.Array], Any], tables: Tables) -> dict[int, Any]:
    return {side: work(one_array(table[KEY])) for side, table in tables.items()}


def _with_plain_keys(styles: list[IdStyle], tables: Tables) -> Tables:
    return {
        side: table.set_column(0, KEY, styles[side].plain(one_array(table[KEY])))
        for side, table in tables.items()
    }
